/* Runs the steps that rewrite and split a text. */
#include "llm/text/steps.h"

#include "base/error.h"

/* Steps multiply each other's growth. The most that real ones reach is 26 times, on a ligature that NFKD spells out. */
enum { MOST_STEPS = 64, MOST_GROWTH = 64, SPARE_BYTES = 256 };

weft_status weft_steps_add(weft_steps *steps, weft_text_step step, weft_error *error)
{
    if (steps->count == MOST_STEPS) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "it has over %d steps", MOST_STEPS);
    WEFT_TRY(WEFT_APPEND(*steps, (weft_compiled_step){.step = step}, error));
    weft_compiled_step *compiled = &steps->items[steps->count - 1];
    compiled->step.pattern = compiled->step.text = NULL;
    if (step.text) WEFT_TRY(weft_bytes_append(&compiled->text, weft_string_of(step.text), error));
    return step.pattern ? weft_pattern_new(step.pattern, step.literal, &compiled->pattern, error) : WEFT_OK;
}

void weft_steps_clear(weft_steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        weft_pattern_free(steps->items[i].pattern);
        weft_free(steps->items[i].text.items);
    }
    weft_free(steps->items);
    *steps = (weft_steps){0};
}

weft_status weft_pieces_start(weft_pieces *pieces, weft_string text, weft_error *error)
{
    if (!pieces->matcher) pieces->matcher = weft_matcher_new(error);
    if (!pieces->matcher) return WEFT_NO_MEMORY;
    pieces->text = text;
    pieces->longest = MOST_GROWTH * (uint64_t)text.length + SPARE_BYTES;
    pieces->current.count = 0;
    weft_piece whole = {0, (uint32_t)text.length, WEFT_NO_TOKEN, true};
    return text.length ? WEFT_APPEND(pieces->current, whole, error) : WEFT_OK;
}

void weft_pieces_clear(weft_pieces *pieces)
{
    weft_free(pieces->current.items);
    weft_free(pieces->next.items);
    weft_free(pieces->owned.items);
    weft_free(pieces->rewritten.items);
    weft_matcher_free(pieces->matcher);
    *pieces = (weft_pieces){0};
}

weft_status weft_pieces_keep(weft_pieces *pieces, weft_piece whole, weft_string part, weft_error *error)
{
    if (!part.length) return WEFT_OK;
    uint32_t start = (uint32_t)(part.text - pieces->text.text);
    weft_piece piece = {start, (uint32_t)part.length, WEFT_NO_TOKEN, whole.first && start == whole.start};
    return WEFT_APPEND(pieces->next, piece, error);
}

weft_status weft_pieces_map(weft_pieces *pieces, weft_piece_visitor *visit, const void *user, weft_error *error)
{
    pieces->next.count = 0;
    for (size_t i = 0; i < pieces->current.count; i++) {
        weft_piece piece = pieces->current.items[i];
        if (piece.token == WEFT_NO_TOKEN) WEFT_TRY(visit(user, pieces, piece, error));
        else WEFT_TRY(WEFT_APPEND(pieces->next, piece, error));
    }
    weft_piece_list spent = pieces->current;
    pieces->current = pieces->next;
    pieces->next = spent;
    return WEFT_OK;
}

typedef struct splitting {
    const weft_text_step *step;
    weft_pieces *pieces;
    weft_piece whole;
    weft_string open; /* the part that later stretches may still join */
    bool after_match;
} splitting;

static weft_status split_stretch(void *user, weft_string stretch, weft_stretch_kind kind, weft_error *error)
{
    /* Whether a stretch joins the part before it, by whether the last stretch and this one are matches. */
    static const bool joins[][2][2] = {
        [WEFT_SPLIT_JOIN_PREVIOUS][false][true] = true,
        [WEFT_SPLIT_JOIN_NEXT][true][false] = true,
        [WEFT_SPLIT_JOIN_MATCHES] = {{true, false}, {false, true}},
    };
    splitting *state = user;
    bool match = kind != WEFT_STRETCH_INVALID && (kind == WEFT_STRETCH_MATCH) != state->step->invert;
    if (!joins[state->step->rule][state->after_match][match]) {
        WEFT_TRY(weft_pieces_keep(state->pieces, state->whole, state->open, error));
        state->open = (weft_string){stretch.text, 0};
    }
    if (!match || state->step->rule != WEFT_SPLIT_REMOVE) state->open.length += stretch.length;
    state->after_match = match;
    return WEFT_OK;
}

static weft_status split_piece(const void *user, weft_pieces *pieces, weft_piece piece, weft_error *error)
{
    const weft_compiled_step *compiled = user;
    weft_string text = weft_piece_text(pieces, piece);
    splitting state = {&compiled->step, pieces, piece, {text.text, 0}, false};
    WEFT_TRY(weft_pattern_scan(compiled->pattern, pieces->matcher, text, split_stretch, &state, error));
    return weft_pieces_keep(pieces, piece, state.open, error);
}

static weft_status check_growth(const weft_pieces *pieces, size_t extra, weft_error *error)
{
    if (pieces->rewritten.count + extra <= pieces->longest) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the tokenizer's steps make a text over %d times as long", MOST_GROWTH);
}

typedef struct replacing {
    weft_string text;
    bool surround;
    weft_pieces *pieces;
} replacing;

static weft_status replace_stretch(void *user, weft_string stretch, weft_stretch_kind kind, weft_error *error)
{
    const replacing *state = user;
    weft_bytes *out = &state->pieces->rewritten;
    if (kind != WEFT_STRETCH_MATCH) return weft_bytes_append(out, stretch, error);
    WEFT_TRY(check_growth(state->pieces, state->text.length, error));
    if (state->surround) {
        WEFT_TRY(weft_bytes_append(out, state->text, error));
        WEFT_TRY(weft_bytes_append(out, stretch, error));
    }
    return weft_bytes_append(out, state->text, error);
}

static weft_status rewrite(const weft_compiled_step *compiled, weft_pieces *pieces, weft_piece piece, weft_error *error)
{
    const weft_text_step *step = &compiled->step;
    weft_string text = weft_piece_text(pieces, piece);
    weft_string addition = weft_bytes_string(&compiled->text);
    weft_bytes *out = &pieces->rewritten;
    switch (step->kind) {
    case WEFT_STEP_NORMALIZE: return weft_normalize(text, step->form, out, error);
    case WEFT_STEP_LOWERCASE: return weft_lowercase(text, out, error);
    case WEFT_STEP_SPELL_BYTES: return weft_spell_bytes(text, out, error);
    case WEFT_STEP_PREPEND:
        if ((piece.first || !step->first_only) && !(step->unless_present && weft_string_starts_with(text, addition)))
            WEFT_TRY(weft_bytes_append(out, addition, error));
        return weft_bytes_append(out, text, error);
    default:
        return weft_pattern_scan(compiled->pattern, pieces->matcher, text, replace_stretch,
                                 &(replacing){addition, step->kind == WEFT_STEP_SURROUND, pieces}, error);
    }
}

/* Rewriting keeps the order of the pieces and adds none, so the list is changed in place. */
static weft_status rewrite_pieces(const weft_compiled_step *compiled, weft_pieces *pieces, weft_error *error)
{
    size_t kept = 0;
    pieces->rewritten.count = 0;
    for (size_t i = 0; i < pieces->current.count; i++) {
        weft_piece piece = pieces->current.items[i];
        uint32_t start = (uint32_t)pieces->rewritten.count;
        if (piece.token == WEFT_NO_TOKEN) WEFT_TRY(rewrite(compiled, pieces, piece, error));
        WEFT_TRY(check_growth(pieces, 0, error));
        piece.start = start;
        piece.length = (uint32_t)pieces->rewritten.count - start;
        if (piece.length || piece.token != WEFT_NO_TOKEN) pieces->current.items[kept++] = piece;
    }
    pieces->current.count = kept;
    weft_bytes spent = pieces->owned;
    pieces->owned = pieces->rewritten;
    pieces->rewritten = spent;
    pieces->text = weft_bytes_string(&pieces->owned);
    return WEFT_OK;
}

weft_status weft_steps_run(const weft_steps *steps, weft_pieces *pieces, weft_error *error)
{
    for (size_t i = 0; i < steps->count; i++) {
        const weft_compiled_step *compiled = &steps->items[i];
        if (compiled->step.kind == WEFT_STEP_SPLIT) WEFT_TRY(weft_pieces_map(pieces, split_piece, compiled, error));
        else WEFT_TRY(rewrite_pieces(compiled, pieces, error));
    }
    return WEFT_OK;
}
