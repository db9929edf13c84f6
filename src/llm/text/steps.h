/* The steps from a text to the words that a model turns into tokens. Normalizers and pre-tokenizers are both lists of
 * these, and each step takes a list of pieces to another. */
#ifndef WEFT_LLM_TEXT_STEPS_H
#define WEFT_LLM_TEXT_STEPS_H

#include <weft/tokenizer.h>

#include "llm/text/pattern.h"
#include "llm/text/unicode.h"

typedef enum weft_step_kind {
    WEFT_STEP_SPLIT,    /* at `pattern`, by `rule`; a step with only a pattern isolates each match */
    WEFT_STEP_REPLACE,  /* each match of `pattern` by `text` */
    WEFT_STEP_SURROUND, /* each match of `pattern` with `text` */
    WEFT_STEP_PREPEND,  /* `text` to each piece */
    WEFT_STEP_NORMALIZE,
    WEFT_STEP_LOWERCASE,
    WEFT_STEP_SPELL_BYTES,
} weft_step_kind;

/* What becomes of a match. */
typedef enum weft_split_rule {
    WEFT_SPLIT_ISOLATE,
    WEFT_SPLIT_REMOVE,
    WEFT_SPLIT_JOIN_PREVIOUS,
    WEFT_SPLIT_JOIN_NEXT,
    WEFT_SPLIT_JOIN_MATCHES,
} weft_split_rule;

typedef struct weft_text_step {
    weft_step_kind kind;
    const char *pattern;
    bool literal; /* `pattern` is plain text */
    bool invert;  /* matches and gaps trade places */
    weft_split_rule rule;
    const char *text;
    bool unless_present; /* prepend only to a piece that does not begin with `text` */
    bool first_only;     /* prepend only where the whole text begins */
    weft_normal_form form;
} weft_text_step;

typedef struct weft_compiled_step {
    weft_text_step step; /* without the two strings, which it had only borrowed */
    weft_pattern *pattern;
    weft_bytes text;
} weft_compiled_step;

/* All zeros is an empty list. */
typedef WEFT_ARRAY(weft_compiled_step) weft_steps;

weft_status weft_steps_add(weft_steps *steps, weft_text_step step, weft_error *error);
void weft_steps_clear(weft_steps *steps);

/* Text, or an added token that was found in it and which steps pass over. */
typedef struct weft_piece {
    uint32_t start, length;
    int32_t token; /* WEFT_NO_TOKEN for text */
    bool first;    /* it begins where the whole text does */
} weft_piece;

typedef WEFT_ARRAY(weft_piece) weft_piece_list;

/* A text on its way through steps. */
typedef struct weft_pieces {
    weft_string text; /* the caller's, or `owned` once a step has rewritten it */
    weft_piece_list current, next;
    weft_bytes owned, rewritten;
    uint64_t longest; /* that steps may make the text */
    weft_matcher *matcher;
} weft_pieces;

/* Starts again with a borrowed text under 4 GiB. `pieces` is all zeros or was used before. */
weft_status weft_pieces_start(weft_pieces *pieces, weft_string text, weft_error *error);
void weft_pieces_clear(weft_pieces *pieces);

static inline weft_string weft_piece_text(const weft_pieces *pieces, weft_piece piece)
{
    return (weft_string){pieces->text.text + piece.start, piece.length};
}

/* Adds a part of `whole` to the next list, unless it is empty. */
weft_status weft_pieces_keep(weft_pieces *pieces, weft_piece whole, weft_string part, weft_error *error);

typedef weft_status weft_piece_visitor(const void *user, weft_pieces *pieces, weft_piece piece, weft_error *error);

/* Replaces each piece of text by what `visit` adds to the next list. */
weft_status weft_pieces_map(weft_pieces *pieces, weft_piece_visitor *visit, const void *user, weft_error *error);

weft_status weft_steps_run(const weft_steps *steps, weft_pieces *pieces, weft_error *error);

#endif
