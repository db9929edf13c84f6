/* Tokenizers: text to token ids and back. Part of libweft-llm. A tokenizer never changes once open, so any number of
 * threads may use one at once. Text is any bytes, with a length: it may hold NUL and invalid UTF-8. */
#ifndef WEFT_TOKENIZER_H
#define WEFT_TOKENIZER_H

#include <weft/error.h>

WEFT_BEGIN_DECLARATIONS

struct weft_gguf;
typedef struct weft_tokenizer weft_tokenizer;

#define WEFT_NO_TOKEN (-1)

/* `path` is a GGUF or .weft file, which needs no tensors, or a Hugging Face folder. Errors name the file:
 * WEFT_UNSUPPORTED for a model, normalizer or pre-tokenizer that weft lacks, and WEFT_CORRUPT for contents that
 * contradict each other. */
WEFT_API weft_tokenizer *weft_tokenizer_open(const char *path, weft_error *error);
/* The same from an open file, which may be closed afterwards. WEFT_NOT_FOUND if it holds no tokenizer. A NULL file
 * gives NULL and leaves `error` as it is. */
WEFT_API weft_tokenizer *weft_tokenizer_from_gguf(const struct weft_gguf *gguf, weft_error *error);
WEFT_API void weft_tokenizer_free(weft_tokenizer *tokenizer);

typedef struct weft_tokenizer_info {
    int32_t token_count; /* ids are below this; a model's logits may be padded to more */
    int32_t bos, eos;    /* or WEFT_NO_TOKEN */
    bool adds_bos, adds_eos;
    const int32_t *end_tokens; /* all that end a generation, in rising order */
    size_t end_token_count;
} weft_tokenizer_info;

/* Borrowed until the tokenizer is freed. */
WEFT_API const weft_tokenizer_info *weft_tokenizer_describe(const weft_tokenizer *tokenizer);
/* Whether `token` ends a generation. False for an id outside the vocabulary. */
WEFT_API bool weft_token_is_end(const weft_tokenizer *tokenizer, int32_t token);
/* The bytes that a token stands for within a text, or a control token's name, borrowed until the tokenizer is freed.
 * They have no zero byte after them, and may be part of a character. NULL for an id outside the vocabulary. */
WEFT_API const char *weft_token_bytes(const weft_tokenizer *tokenizer, int32_t token, size_t *length);

typedef struct weft_encode_options {
    size_t size;
    bool no_bos;        /* add neither the BOS nor the EOS that the model asks for */
    bool parse_special; /* a control token's name becomes that token; otherwise it stays text */
} weft_encode_options;

/* Gives `*count` ids, to release with weft_free, or NULL on failure. No BOS is added to a text that begins with one.
 * WEFT_INVALID for 1 GiB or more. A character that the vocabulary has no way to spell, not even as an unknown token, is
 * left out, and a warning in the log says so. */
WEFT_API int32_t *weft_tokenizer_encode(const weft_tokenizer *tokenizer, const char *text, size_t length,
                                        const weft_encode_options *options, size_t *count, weft_error *error);

typedef struct weft_decode_options {
    size_t size;
    bool show_special; /* write control tokens' names; otherwise they give nothing */
    bool continues;    /* the tokens follow others, as a reply follows its prompt, so a first space is real */
} weft_decode_options;

/* Gives `*length` bytes with a zero after them, to release with weft_free, or NULL on failure. `length` may be NULL.
 * WEFT_INVALID for an id outside the vocabulary. */
WEFT_API char *weft_tokenizer_decode(const weft_tokenizer *tokenizer, const int32_t *tokens, size_t count,
                                     const weft_decode_options *options, size_t *length, weft_error *error);

/* Decodes token by token, and never splits a UTF-8 character. One thread at a time uses a decoder. */
typedef struct weft_decoder weft_decoder;

/* The tokenizer must outlive the decoder. */
WEFT_API weft_decoder *weft_decoder_new(const weft_tokenizer *tokenizer, const weft_decode_options *options,
                                        weft_error *error);
WEFT_API void weft_decoder_free(weft_decoder *decoder);
/* Gives the text that `token` completes, which may be empty, with a zero after it, borrowed until the decoder's next
 * call. Bytes that can begin no character pass as they are. Allocates nothing. NULL with WEFT_INVALID for an id outside
 * the vocabulary. */
WEFT_API const char *weft_decoder_push(weft_decoder *decoder, int32_t token, size_t *length, weft_error *error);
/* Gives the unfinished character that is held back, if any, in the same way, and starts a new text. */
WEFT_API const char *weft_decoder_finish(weft_decoder *decoder, size_t *length);

WEFT_END_DECLARATIONS

#endif
