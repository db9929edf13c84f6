/* Chats: messages in the form that a model was trained on, and conversations that keep their cache. Part of
 * libweft-llm. */
#ifndef WEFT_CHAT_H
#define WEFT_CHAT_H

#include <weft/model.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_message {
    const char *role; /* "system", "user" or "assistant" */
    const char *text; /* any bytes */
    size_t length;
} weft_message;

/* ---- A template never changes once made, so any number of threads may use one at once. ---- */

typedef struct weft_chat_template weft_chat_template;

/* "chatml", "llama2" and so on, in static storage. NULL past the last. */
WEFT_API const char *weft_chat_family(size_t index);

/* The tokenizer must outlive the template. `choice` is one of:
 * - NULL, for the model's own template: WEFT_NOT_FOUND if it has none, and WEFT_UNSUPPORTED if it is of no family;
 * - "own", for the model's own whatever it is;
 * - a family's name, for its plain form;
 * - Jinja source.
 * WEFT_INVALID for any other. WEFT_UNSUPPORTED names a line that weft cannot read. A NULL tokenizer gives NULL and
 * leaves `error` as it is. */
WEFT_API weft_chat_template *weft_chat_template_new(const weft_tokenizer *tokenizer, const char *choice,
                                                    weft_error *error);
WEFT_API void weft_chat_template_free(weft_chat_template *format);
/* As weft_chat_family names it, or NULL. */
WEFT_API const char *weft_chat_template_family(const weft_chat_template *format);

typedef struct weft_render_options {
    size_t size;
    bool closed; /* do not end with the opening of the assistant's reply */
} weft_render_options;

/* Gives `*length` bytes with a zero after them, to release with weft_free, or NULL on failure. `length` may be NULL.
 * WEFT_INVALID, with its words, if the template refuses the messages, and WEFT_UNSUPPORTED if it needs what weft lacks.
 * The text is for people: tokenizing it would let a message forge control tokens. */
WEFT_API char *weft_chat_render(const weft_chat_template *format, const weft_message *messages, size_t message_count,
                                const weft_render_options *options, size_t *length, weft_error *error);
/* The same as `*count` tokens. No part of a message's text becomes a control token. A model that asks for a BOS gets
 * exactly one at the start. */
WEFT_API int32_t *weft_chat_encode(const weft_chat_template *format, const weft_message *messages, size_t message_count,
                                   const weft_render_options *options, size_t *count, weft_error *error);

/* ---- A conversation in one sequence of a context. Only the thread that is using the context may use it. ---- */

typedef struct weft_chat weft_chat;

typedef struct weft_chat_options {
    size_t size;
    int32_t sequence; /* whatever it holds is used again as far as it matches, and replaced from there */
    /* Copied. Where the template has no place for one, it goes before the first message, with a warning. */
    const char *system;
    weft_sampler *sampler; /* these four are as in weft_generate_options, for each reply */
    size_t limit;
    weft_text_callback *callback;
    void *user;
} weft_chat_options;

/* The context, the template and the sampler must outlive the conversation. Fails as weft_chat_encode does, and with
 * WEFT_INVALID for a sequence that does not exist or a system prompt that fills it. A NULL context or template gives
 * NULL and leaves `error` as it is. */
WEFT_API weft_chat *weft_chat_new(weft_context *context, const weft_chat_template *format,
                                  const weft_chat_options *options, weft_error *error);
WEFT_API void weft_chat_free(weft_chat *chat);

typedef struct weft_reply {
    const char *text; /* with a zero after it; borrowed until the conversation next changes */
    size_t length;
    weft_generation generation;
    size_t decoded_tokens; /* of prompts, which were not in the cache */
    size_t reused_tokens;  /* which were */
    size_t dropped_turns;  /* the oldest messages, each with its reply, that were forgotten to make room */
    uint64_t reserved[4];  /* zeros: the caller holds this struct, so what a later release adds must fit here */
} weft_reply;

/* Adds the user's message and generates the reply, which is kept however it stops. When the context fills, the oldest
 * turns are dropped until half of it is free, and the reply goes on; WEFT_STOP_CONTEXT_FULL means that none was left.
 * WEFT_INVALID for a message that would not fit even alone. Otherwise it fails as weft_chat_encode and weft_generate
 * do. After any failure the messages are as they were. `reply` may be NULL. */
WEFT_API weft_status weft_chat_say(weft_chat *chat, const char *text, size_t length, weft_reply *reply,
                                   weft_error *error);
/* The user's messages and the replies, borrowed until the conversation next changes. */
WEFT_API const weft_message *weft_chat_messages(const weft_chat *chat, size_t *count);
/* Forgets those, and keeps the system prompt. */
WEFT_API void weft_chat_clear(weft_chat *chat);

WEFT_END_DECLARATIONS

#endif
