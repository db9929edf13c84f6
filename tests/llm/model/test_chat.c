/* A conversation gives the replies that its messages give when they are decoded afresh. */
#include "fixture.h"

#include "base/memory.h"

#define TURNS "{% for m in messages %}{{ m.role[0] + ':' + m.content + eos_token }}{% endfor %}a:"
#define CHAT(...) WEFT_OPTIONS(weft_chat_options, __VA_ARGS__)

typedef struct rig {
    weft_model *model;
    weft_context *context;
    weft_chat_template *format;
    weft_sampler *sampler; /* greedy, among printable ASCII, so that a reply's tokens are those of its text */
    weft_chat *chat;
} rig;

static weft_status open_rig(rig *self, const char *source, int64_t capacity, weft_chat_options options,
                            weft_error *error)
{
    enum { PRINTABLE = 94 };
    int32_t banned[VOCABULARY - PRINTABLE];
    for (size_t i = 0; i < WEFT_COUNT(banned); i++) banned[i] = PRINTABLE + (int32_t)i;
    *self = (rig){.model = weft_model_open(MODELS "llama", NULL, error)};
    self->context =
        weft_context_new(self->model, WEFT_OPTIONS(weft_context_options, F32_CACHE, .capacity = capacity), error);
    if (!self->context) return error->code;
    self->sampler = weft_sampler_new(
        VOCABULARY, WEFT_OPTIONS(weft_sampler_options, .banned = banned, .banned_count = WEFT_COUNT(banned)), error);
    if (!self->sampler) return error->code;
    self->format = weft_chat_template_new(weft_model_tokenizer(self->model, error), source, error);
    options.size = sizeof options;
    options.sampler = self->sampler;
    self->chat = weft_chat_new(self->context, self->format, &options, error);
    return self->chat ? WEFT_OK : error->code;
}

static void close_rig(rig *self)
{
    weft_chat_free(self->chat);
    weft_chat_template_free(self->format);
    weft_sampler_free(self->sampler);
    weft_context_free(self->context);
    weft_model_free(self->model);
}

static rig start(const char *source, int64_t capacity, weft_chat_options options)
{
    weft_error error;
    rig self;
    ASSERT_OK(open_rig(&self, source, capacity, options, &error));
    return self;
}

static weft_reply say(const rig *self, const char *text)
{
    weft_error error;
    weft_reply reply;
    ASSERT_OK(weft_chat_say(self->chat, text, strlen(text), &reply, &error));
    return reply;
}

/* With each end token as a bar. */
static const char *held_text(const rig *self)
{
    static char text[600];
    size_t count = 0, length = 0;
    const int32_t *tokens = weft_sequence_tokens(self->context, 0, &count);
    for (size_t i = 0; i < count; i++)
        text[i] =
            *(tokens[i] == END_TOKEN ? "|"
                                     : weft_token_bytes(weft_model_tokenizer(self->model, NULL), tokens[i], &length));
    text[count] = 0;
    return text;
}

static size_t message_count(const rig *self)
{
    size_t count = 0;
    weft_chat_messages(self->chat, &count);
    return count;
}

/* Each token from `first` on, in the sequence and then `last`, is the pick of a context that has decoded nothing else.
 */
static void assert_fresh_picks(const rig *self, size_t first, int32_t last)
{
    weft_error error;
    size_t count = 0;
    const int32_t *tokens = weft_sequence_tokens(self->context, 0, &count);
    weft_context *fresh = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, F32_CACHE));
    float *logits = decode_all(fresh, 0, tokens, count);
    for (size_t i = first; i <= count; i++) {
        int32_t picked = 0;
        ASSERT_OK(weft_sampler_pick(self->sampler, logits + (i - 1) * VOCABULARY, &picked, &error));
        assert_int_equal(i < count ? tokens[i] : last, picked);
    }
    free(logits);
    weft_context_free(fresh);
}

TEST(each_turn_decodes_only_what_is_new)
{
    rig self = start(TURNS, 512, (weft_chat_options){.system = "be brief", .limit = 30});
    for (size_t turn = 0, held = 0; turn < 5; turn++) { /* past the first page */
        weft_reply reply = say(&self, "hello");
        assert_int_equal(reply.reused_tokens, held);
        assert_int_equal(reply.decoded_tokens, turn ? strlen("?|u:hello|a:") : strlen("s:be brief|u:hello|a:"));
        assert_int_equal(reply.generation.stop, WEFT_STOP_LIMIT);
        assert_int_equal(reply.length, 30);
        held = sequence_length(self.context, 0);
        assert_memory_equal(held_text(&self) + held - 29, reply.text, 29);
        assert_fresh_picks(&self, held - 29, reply.generation.last_token);
    }
    assert_int_equal(message_count(&self), 10);
    weft_chat_clear(self.chat);
    assert_int_equal(say(&self, "again").reused_tokens, strlen("s:be brief|u:"));
    assert_int_equal(message_count(&self), 2);
    close_rig(&self);
}

TEST(a_template_that_rewrites_the_past_is_followed)
{
    rig self = start("{% for m in messages %}{{ m.content if loop.last else m.content[:2] }};{% endfor %}", 512,
                     (weft_chat_options){.limit = 4});
    say(&self, "first");
    weft_reply reply = say(&self, "second");
    assert_int_equal(reply.reused_tokens, 2);
    assert_memory_equal(held_text(&self), "fi;", 3);
    assert_fresh_picks(&self, strlen("fi;??;second;"), reply.generation.last_token);
    close_rig(&self);
}

TEST(a_full_context_forgets_the_oldest_turns_and_goes_on)
{
    enum { CAPACITY = 120 };
    size_t dropped = 0, in_reply = 0, before_reply = 0;
    rig self = start(TURNS, CAPACITY, (weft_chat_options){.system = "S", .limit = 9});
    for (size_t turn = 0; turn < 24; turn++) {
        const char *text = &"abcdefghijklm"[12 - turn * 7 % 13];
        size_t held = sequence_length(self.context, 0);
        weft_reply reply = say(&self, text);
        dropped += reply.dropped_turns;
        assert_int_equal(reply.generation.stop, WEFT_STOP_LIMIT);
        assert_int_equal(reply.length, 9);
        assert_int_equal(message_count(&self), 2 * (turn + 1 - dropped));
        assert_memory_equal(held_text(&self), "s:S|u:", 6);
        held = held + strlen("?|u:|a:") + strlen(text); /* the prompt, if nothing were dropped */
        assert_int_equal(reply.dropped_turns > 0, held + 8 > CAPACITY);
        if (!reply.dropped_turns) continue;
        assert_in_range(sequence_length(self.context, 0), 1, CAPACITY / 2 + 9);
        assert_fresh_picks(&self, sequence_length(self.context, 0), reply.generation.last_token);
        ++*(held < CAPACITY ? &in_reply : &before_reply);
    }
    assert_true(in_reply > 0 && before_reply > 0);
    close_rig(&self);
}

TEST(what_cannot_fit_is_refused_or_cut_short)
{
    weft_error error;
    rig self = start(TURNS, 40, (weft_chat_options){0});
    weft_reply reply = say(&self, "hi");
    assert_int_equal(reply.generation.stop, WEFT_STOP_CONTEXT_FULL);
    assert_int_equal(reply.length, 40 - strlen("u:hi|a:") + 1);
    ASSERT_FAILS(weft_chat_say(self.chat, "0123456789012345678901234567890123456789", 35, NULL, &error), WEFT_INVALID,
                 "a prompt of 40 tokens");
    assert_int_equal(message_count(&self), 2);
    assert_int_equal(say(&self, "more").dropped_turns, 1);

    assert_null(weft_chat_new(self.context, self.format, CHAT(.system = "0123456789012345678901234567890123"), &error));
    ASSERT_ERROR(WEFT_INVALID, "the system prompt");
    assert_null(weft_chat_new(self.context, self.format, CHAT(.sequence = 1), &error));
    ASSERT_ERROR(WEFT_INVALID, "no sequence 1");
    close_rig(&self);
}

TEST(a_system_prompt_with_no_turn_leads_the_first_message)
{
    static const char *const sources[] = {
        "{{ raise_exception('no system') if messages[0].role == 'system' }}" TURNS,
        "{% set messages = messages|rejectattr('role', 'eq', 'system')|list %}" TURNS,
    };
    for (size_t i = 0; i < WEFT_COUNT(sources); i++) {
        rig self = start(sources[i], 512, (weft_chat_options){.system = "S", .limit = 1});
        say(&self, "hi");
        assert_string_equal(held_text(&self), "u:S\n\nhi|a:");
        close_rig(&self);
    }
}

static bool stop_at_third(void *seen, int32_t token, const char *text, size_t length)
{
    (void)token;
    strncat(seen, text, length);
    return strlen(seen) < 3;
}

static bool cancel(void *context, int32_t token, const char *text, size_t length)
{
    (void)token, (void)text, (void)length;
    weft_context_cancel(*(weft_context **)context);
    return true;
}

TEST(a_stopped_reply_is_kept_and_a_failed_one_is_not)
{
    weft_error error;
    char seen[8] = "";
    rig self = start(TURNS, 512, (weft_chat_options){.callback = stop_at_third, .user = seen});
    weft_reply reply = say(&self, "hi");
    assert_int_equal(reply.generation.stop, WEFT_STOP_CALLBACK);
    assert_int_equal(strlen(seen), 3);
    size_t count = 0;
    assert_string_equal(weft_chat_messages(self.chat, &count)[1].text, seen);
    close_rig(&self);

    self = start(TURNS, 512, (weft_chat_options){.callback = cancel, .user = &self.context});
    assert_int_equal(weft_chat_say(self.chat, "hi", 2, NULL, &error), WEFT_CANCELLED);
    assert_int_equal(message_count(&self), 0);
    close_rig(&self);
}

TEST(a_reply_ends_at_an_end_token)
{
    weft_error error;
    int32_t banned[VOCABULARY - 1];
    for (int32_t i = 0; i < VOCABULARY - 1; i++) banned[i] = i + (i >= END_TOKEN);
    rig self = start(TURNS, 512, (weft_chat_options){0});
    weft_sampler *ender = weft_sampler_new(
        VOCABULARY, WEFT_OPTIONS(weft_sampler_options, .banned = banned, .banned_count = VOCABULARY - 1), &error);
    weft_chat_free(self.chat);
    self.chat = weft_chat_new(self.context, self.format, CHAT(.sampler = ender), &error);
    assert_int_equal(say(&self, "<|endoftext|>").generation.stop, WEFT_STOP_END_TOKEN);
    assert_string_equal(say(&self, "b").text, "");
    assert_string_equal(held_text(&self), "u:<|endoftext|>|a:|u:b|a:");
    weft_sampler_free(ender);
    close_rig(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_turn_decodes_only_what_is_new),
        cmocka_unit_test(a_template_that_rewrites_the_past_is_followed),
        cmocka_unit_test(a_full_context_forgets_the_oldest_turns_and_goes_on),
        cmocka_unit_test(what_cannot_fit_is_refused_or_cut_short),
        cmocka_unit_test(a_system_prompt_with_no_turn_leads_the_first_message),
        cmocka_unit_test(a_stopped_reply_is_kept_and_a_failed_one_is_not),
        cmocka_unit_test(a_reply_ends_at_an_end_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
