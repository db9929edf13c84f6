/* A conversation. Each turn renders all the messages again and decodes only what the sequence does not hold already, so
 * a template that rewrites earlier turns, as several do, is followed exactly. */
#include "llm/chat/template.h"

#include "base/error.h"
#include "llm/text/parts.h"

struct weft_chat {
    weft_context *context;
    const weft_chat_template *format;
    weft_chat_options options;
    char *system;
    bool system_leads;                 /* it goes before the first message, for lack of a turn of its own */
    WEFT_ARRAY(weft_message) messages; /* the user's and the replies in turn, whose texts are owned */
};

/* One call of weft_chat_say. */
typedef struct turn {
    weft_chat *chat;
    weft_decoder *decoder; /* the turn's own, since a reply may span several generations */
    weft_token_list prompt, picked;
    weft_bytes text;
    weft_reply reply;
    weft_status status; /* of the callback */
    weft_error *error;
} turn;

/* ---- Prompts ---- */

static weft_status lead_with_system(const weft_chat *chat, weft_message *message, weft_bytes *text, weft_error *error)
{
    WEFT_TRY(weft_bytes_append(text, weft_string_of(chat->system), error));
    WEFT_TRY(weft_bytes_append(text, weft_string_of("\n\n"), error));
    WEFT_TRY(weft_bytes_append(text, (weft_string){message->text, message->length}, error));
    *message = (weft_message){message->role, text->items, text->count};
    return WEFT_OK;
}

/* Replaces `prompt` with the tokens of the system prompt and of at least one message. */
static weft_status encode_prompt(const weft_chat *chat, const weft_message *messages, size_t count,
                                 weft_token_list *prompt, weft_error *error)
{
    size_t first = chat->system && !chat->system_leads;
    weft_message *all = weft_allocate(first + count, sizeof *all, error);
    if (!all) return WEFT_NO_MEMORY;
    if (first) all[0] = (weft_message){"system", chat->system, strlen(chat->system)};
    memcpy(all + first, messages, count * sizeof *all);
    weft_bytes joined = {0};
    weft_status status = chat->system && !first ? lead_with_system(chat, all, &joined, error) : WEFT_OK;
    if (status == WEFT_OK) {
        weft_free(prompt->items);
        prompt->items = weft_chat_encode(chat->format, all, first + count, NULL, &prompt->count, error);
        prompt->capacity = prompt->count;
        if (!prompt->items) status = error->code;
    }
    weft_free(joined.items);
    weft_free(all);
    return status;
}

static size_t longest_prompt(const weft_chat *chat)
{
    size_t length = 0;
    weft_sequence_tokens(chat->context, chat->options.sequence, &length);
    return length + weft_sequence_room(chat->context, chat->options.sequence);
}

static weft_status refuse_length(const weft_chat *chat, const char *what, size_t count, weft_error *error)
{
    return WEFT_FAIL(error, WEFT_INVALID,
                     "%s makes a prompt of %zu tokens, which leaves no room for a reply in the context of %zu", what,
                     count, longest_prompt(chat));
}

/* The prompt without the oldest turns, and then the reply so far. */
static weft_status make_prompt(turn *self, size_t dropped)
{
    const weft_chat *chat = self->chat;
    WEFT_TRY(encode_prompt(chat, chat->messages.items + 2 * dropped, chat->messages.count - 2 * dropped, &self->prompt,
                           self->error));
    for (size_t i = 0; i < self->picked.count; i++)
        WEFT_TRY(WEFT_APPEND(self->prompt, self->picked.items[i], self->error));
    return WEFT_OK;
}

/* Whatever follows a dropped turn must be decoded again, so this frees half of the context and is then seldom needed.
 */
static weft_status drop_turns(turn *self)
{
    size_t least = self->reply.dropped_turns, most = self->chat->messages.count / 2;
    while (least < most) {
        size_t middle = (least + most) / 2;
        WEFT_TRY(make_prompt(self, middle));
        if (self->prompt.count <= longest_prompt(self->chat) / 2) most = middle;
        else least = middle + 1;
    }
    self->reply.dropped_turns = most;
    return make_prompt(self, most);
}

/* ---- Replies ---- */

static bool pass_on(turn *self, int32_t token, weft_string text)
{
    const weft_chat_options *options = &self->chat->options;
    self->status = weft_bytes_append(&self->text, text, self->error);
    return self->status == WEFT_OK &&
           (!options->callback || options->callback(options->user, token, text.text, text.length));
}

static bool take_token(void *user, int32_t token, const char *text, size_t length)
{
    turn *self = user;
    if (token == WEFT_NO_TOKEN) return true;
    text = weft_decoder_push(self->decoder, token, &length, self->error);
    if (text) self->status = WEFT_APPEND(self->picked, token, self->error);
    else self->status = self->error->code;
    return self->status == WEFT_OK && pass_on(self, token, (weft_string){text, length});
}

static weft_status generate(turn *self)
{
    const weft_chat *chat = self->chat;
    const weft_chat_options *options = &chat->options;
    size_t held = 0, reused = 0;
    const int32_t *cached = weft_sequence_tokens(chat->context, options->sequence, &held);
    /* The last token is always decoded, for its logits. */
    while (reused < held && reused + 1 < self->prompt.count && cached[reused] == self->prompt.items[reused]) reused++;
    WEFT_TRY(weft_sequence_trim(chat->context, options->sequence, reused, self->error));
    if (options->sampler) WEFT_TRY(weft_sampler_accept(options->sampler, self->prompt.items, reused, self->error));
    weft_generate_options wishes = {
        .size = sizeof wishes,
        .sequence = options->sequence,
        .limit = options->limit ? options->limit - self->picked.count : 0,
        .sampler = options->sampler,
        .callback = take_token,
        .user = self,
    };
    weft_generation part, *whole = &self->reply.generation;
    size_t fresh = self->prompt.count - reused;
    WEFT_TRY(weft_generate(chat->context, self->prompt.items + reused, fresh, &wishes, &part, self->error));
    part.count = self->picked.count;
    part.prompt_seconds += whole->prompt_seconds;
    part.generation_seconds += whole->generation_seconds;
    *whole = part;
    self->reply.decoded_tokens += fresh;
    self->reply.reused_tokens += reused;
    return self->status;
}

static weft_status answer(turn *self)
{
    const weft_chat *chat = self->chat;
    const weft_reply *reply = &self->reply;
    self->decoder = weft_decoder_new(chat->format->tokenizer, NULL, self->error);
    if (!self->decoder) return WEFT_NO_MEMORY;
    WEFT_TRY(make_prompt(self, 0));
    if (self->prompt.count >= longest_prompt(chat)) WEFT_TRY(drop_turns(self));
    if (self->prompt.count >= longest_prompt(chat))
        return refuse_length(chat, "the message", self->prompt.count, self->error);
    WEFT_TRY(generate(self));
    while (reply->generation.stop == WEFT_STOP_CONTEXT_FULL && reply->dropped_turns < chat->messages.count / 2) {
        WEFT_TRY(drop_turns(self));
        if (self->prompt.count > longest_prompt(chat)) break;
        WEFT_TRY(generate(self));
    }
    size_t unfinished = 0;
    weft_decoder_finish(self->decoder, &unfinished);
    if (unfinished && reply->generation.stop != WEFT_STOP_CALLBACK)
        pass_on(self, WEFT_NO_TOKEN, weft_string_of("\ufffd"));
    WEFT_TRY(self->status);
    return weft_bytes_append(&self->text, (weft_string){"", 1}, self->error);
}

static void forget(weft_chat *chat, size_t first, size_t count)
{
    if (!count) return;
    weft_message *gone = chat->messages.items + first;
    for (size_t i = 0; i < count; i++) weft_free((char *)gone[i].text);
    chat->messages.count -= count;
    memmove(gone, gone + count, (chat->messages.count - first) * sizeof *gone);
}

weft_status weft_chat_say(weft_chat *chat, const char *text, size_t length, weft_reply *reply, weft_error *error)
{
    weft_error unread;
    if (length && !text) return WEFT_FAIL(error, WEFT_INVALID, "a text of %zu bytes is NULL", length);
    WEFT_TRY(WEFT_RESERVE(chat->messages, 2, error));
    const char *copy = weft_copy_bytes(length ? text : "", length, error);
    if (!copy) return WEFT_NO_MEMORY;
    chat->messages.items[chat->messages.count++] = (weft_message){"user", copy, length};

    turn self = {.chat = chat, .error = error ? error : &unread};
    weft_status status = answer(&self);
    if (status == WEFT_OK) {
        self.reply.text = self.text.items;
        self.reply.length = self.text.count - 1;
        chat->messages.items[chat->messages.count++] = (weft_message){"assistant", self.reply.text, self.reply.length};
        forget(chat, 0, 2 * self.reply.dropped_turns);
        if (reply) *reply = self.reply;
    } else {
        forget(chat, chat->messages.count - 1, 1);
        weft_free(self.text.items);
    }
    weft_decoder_free(self.decoder);
    weft_free(self.prompt.items);
    weft_free(self.picked.items);
    return status;
}

/* ---- The conversation ---- */

/* Some templates refuse a system message, and some pass over it in silence. */
static weft_status place_system(weft_chat *chat, weft_error *error)
{
    static const char sign[] = "a sign of the system";
    const weft_message messages[] = {{"system", sign, sizeof sign - 1}, {"user", "?", 1}};
    char *text = weft_chat_render(chat->format, messages, WEFT_COUNT(messages), NULL, NULL, error);
    if (!text && error->code != WEFT_INVALID) return error->code;
    chat->system_leads = !text || !strstr(text, sign);
    weft_free(text);
    if (chat->system_leads)
        weft_log(WEFT_LOG_WARNING, "the chat template has no place for a system prompt, so it leads the first message");
    return WEFT_OK;
}

static weft_status open_chat(weft_chat *chat, const weft_chat_options *options, weft_error *error)
{
    const weft_family *family = chat->format->family;
    WEFT_TRY(weft_read_options(&chat->options, sizeof chat->options, options, error));
    WEFT_TRY(weft_sequence_trim(chat->context, chat->options.sequence, SIZE_MAX, error));
    if (chat->options.system) {
        chat->system = weft_copy_string(chat->options.system, error);
        WEFT_TRY(chat->system ? place_system(chat, error) : WEFT_NO_MEMORY);
    }
    if (family && family->turn_end &&
        weft_vocabulary_find(&chat->format->tokenizer->vocabulary, weft_string_of(family->turn_end)) == WEFT_NO_TOKEN)
        weft_log(WEFT_LOG_WARNING, "the model has no token %s, so its replies may not end", family->turn_end);

    weft_token_list prompt = {0};
    weft_status status = encode_prompt(chat, &(weft_message){"user", "", 0}, 1, &prompt, error);
    weft_free(prompt.items);
    if (status != WEFT_OK || prompt.count < longest_prompt(chat)) return status;
    return refuse_length(chat, chat->system ? "the system prompt" : "the template alone", prompt.count, error);
}

weft_chat *weft_chat_new(weft_context *context, const weft_chat_template *format, const weft_chat_options *options,
                         weft_error *error)
{
    weft_chat *chat = context && format ? weft_allocate(1, sizeof *chat, error) : NULL;
    if (!chat) return NULL;
    *chat = (weft_chat){.context = context, .format = format};
    weft_error cause; /* the template may refuse a system message on the way to a success */
    if (open_chat(chat, options, &cause) == WEFT_OK) return chat;
    if (error) *error = cause;
    weft_chat_free(chat);
    return NULL;
}

void weft_chat_free(weft_chat *chat)
{
    if (!chat) return;
    weft_chat_clear(chat);
    weft_free(chat->messages.items);
    weft_free(chat->system);
    weft_free(chat);
}

const weft_message *weft_chat_messages(const weft_chat *chat, size_t *count)
{
    *count = chat->messages.count;
    return chat->messages.items;
}

void weft_chat_clear(weft_chat *chat)
{
    forget(chat, 0, chat->messages.count);
}
