/* The tokens as a file spells them, by id and by spelling. */
#ifndef WEFT_LLM_TEXT_VOCABULARY_H
#define WEFT_LLM_TEXT_VOCABULARY_H

#include <weft/tokenizer.h>

#include "llm/text/strings.h"

/* Merges have the same limit as tokens. */
enum { WEFT_MOST_TOKENS = 1 << 22, WEFT_LONGEST_TOKEN = 16384 };

typedef enum weft_token_kind {
    WEFT_TOKEN_NORMAL,
    WEFT_TOKEN_ADDED,   /* found in the text before it is split */
    WEFT_TOKEN_CONTROL, /* the same, but only where the caller allows it; no model ever makes one from text */
    WEFT_TOKEN_BYTE,    /* <0xNN>, for characters that have no token */
    WEFT_TOKEN_UNUSED,
} weft_token_kind;

/* The flags say how an added or control token is found. */
typedef struct weft_token_traits {
    unsigned char kind : 3;
    bool strips_left : 1, strips_right : 1; /* it takes the spaces beside it */
    bool whole_word : 1;
    bool normalized : 1; /* it is sought after the normalizer has run */
} weft_token_traits;

/* All zeros is an empty vocabulary. */
typedef struct weft_vocabulary {
    int32_t count;
    weft_strings spellings;
    weft_token_traits *traits;
    uint32_t *slots; /* 8 bits of the hash over id + 1, or 0 for a free slot */
    size_t slot_mask;
} weft_vocabulary;

/* Makes room for all the tokens, whose spellings total about `bytes`. */
weft_status weft_vocabulary_reserve(weft_vocabulary *vocabulary, size_t count, size_t bytes, weft_error *error);
/* Gives the next id to a token. WEFT_CORRUPT if another has its spelling. */
weft_status weft_vocabulary_add(weft_vocabulary *vocabulary, weft_string spelling, weft_token_traits traits,
                                weft_error *error);
void weft_vocabulary_clear(weft_vocabulary *vocabulary);

/* WEFT_NO_TOKEN if there is none. */
int32_t weft_vocabulary_find(const weft_vocabulary *vocabulary, weft_string spelling);
/* The token that is spelled as one part and then the other. */
int32_t weft_vocabulary_find_joined(const weft_vocabulary *vocabulary, weft_string left, weft_string right);

static inline weft_string weft_vocabulary_spelling(const weft_vocabulary *vocabulary, int32_t token)
{
    return weft_strings_at(&vocabulary->spellings, (size_t)token);
}

/* `token` if a model may make it from text, and otherwise WEFT_NO_TOKEN. */
static inline int32_t weft_vocabulary_if_text(const weft_vocabulary *vocabulary, int32_t token)
{
    return token != WEFT_NO_TOKEN && vocabulary->traits[token].kind <= WEFT_TOKEN_ADDED ? token : WEFT_NO_TOKEN;
}

typedef WEFT_ARRAY(int32_t) weft_token_list;

#endif
