/* Rules of softmax and attention. ggml has attention as one op, and spelled out as a product, a softmax and a product.
 * Either becomes weft's op, which skips what the mask hides, wherever that op can express it. */
#include "ggml/translate/rules.h"

#include <math.h>

/* The axes of ggml's queries, keys and scores. */
enum { WIDTH, ROWS, HEADS, SEQUENCES };

typedef struct scoring {
    float scale;
    float most_bias; /* if positive, each head scales the mask by its ALiBi slope */
    float softcap;
    const struct ggml_tensor *mask;  /* or NULL; it may be larger than it need be */
    const struct ggml_tensor *sinks; /* or NULL */
} scoring;

static scoring scoring_of_softmax(const struct ggml_tensor *node)
{
    return (scoring){weft_ggml_float_parameter(node, 0), weft_ggml_float_parameter(node, 1), 0, node->src[1],
                     node->src[2]};
}

/* As many heads as the largest power of two fall geometrically to 2^-most_bias, and the rest lie between those. */
static weft_value slopes_of(weft_graph *graph, int64_t heads, float most_bias)
{
    int64_t main_heads = 1;
    while (main_heads <= heads / 2) main_heads *= 2;
    weft_value steps = weft_arange(graph, WEFT_F32, weft_fixed(1), weft_fixed(main_heads));
    weft_value between = weft_arange(graph, WEFT_F32, weft_fixed(0), weft_fixed(heads - main_heads));
    steps = weft_concat(graph, steps, weft_add(graph, between, weft_ggml_number(graph, 0.5)), 0);
    weft_value slopes = weft_unary(graph, WEFT_EXP, weft_scale(graph, steps, -most_bias * log(2) / (double)main_heads));
    return weft_reshape(graph, slopes, WEFT_GGML_SHAPE(heads, 1, 1));
}

static weft_value read_mask(weft_ggml_translator *translator, const struct ggml_tensor *mask, int64_t rows,
                            int64_t positions)
{
    if (mask->ne[ROWS] < rows || mask->ne[WIDTH] < positions)
        return weft_ggml_decline(translator, "its mask is too small");
    return WEFT_GGML_WINDOW(translator, mask, 0, weft_ggml_axis_of(translator, mask, SEQUENCES),
                            weft_ggml_axis_of(translator, mask, HEADS),
                            {rows, weft_ggml_axis_of(translator, mask, ROWS).stride},
                            {positions, weft_ggml_axis_of(translator, mask, WIDTH).stride});
}

/* From scores [sequences, heads, rows, positions] to shares. */
static weft_value weigh(weft_ggml_translator *translator, weft_value scores, const scoring *how)
{
    weft_graph *graph = translator->graph;
    weft_shape shape = weft_shape_of(graph, scores);
    int64_t heads = shape.dims[1].constant;
    if (how->softcap != 0) {
        scores = weft_unary(graph, WEFT_TANH, weft_scale(graph, scores, how->scale / how->softcap));
        scores = weft_scale(graph, scores, how->softcap);
    } else if (how->scale != 1) {
        scores = weft_scale(graph, scores, how->scale);
    }
    if (how->mask) {
        weft_value bias = read_mask(translator, how->mask, shape.dims[2].constant, shape.dims[3].constant);
        bias = weft_ggml_tile(graph, weft_ggml_as_type(graph, bias, WEFT_F32), shape);
        if (how->most_bias > 0) bias = weft_mul(graph, bias, slopes_of(graph, heads, how->most_bias));
        scores = weft_add(graph, scores, bias);
    }
    if (!how->sinks) return weft_softmax(graph, scores, -1);

    weft_shape column = shape;
    column.dims[3] = weft_fixed(1);
    weft_value sinks = weft_reshape(graph, weft_ggml_read_floats(translator, how->sinks), WEFT_GGML_SHAPE(heads, 1, 1));
    weft_value shares = weft_softmax(graph, weft_concat(graph, scores, weft_broadcast(graph, sinks, column), -1), -1);
    return weft_cast(graph, weft_slice(graph, shares, -1, weft_fixed(0), shape.dims[3]), WEFT_F32);
}

weft_value weft_ggml_softmax(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    scoring how = scoring_of_softmax(node);
    return weigh(translator,
                 weft_ggml_as_type(translator->graph, weft_ggml_read_as(translator, node->src[0], 4), WEFT_F32), &how);
}

/* weft's op has one mask for all heads, and its own meaning for a scale of 0. */
static bool is_one_op(const struct ggml_tensor *keys, const struct ggml_tensor *values, const scoring *how)
{
    bool heads_differ = how->mask && (how->most_bias > 0 || how->mask->ne[HEADS] != 1);
    return !heads_differ && how->scale != 0 && how->softcap >= 0 && !weft_ggml_is_empty(keys) &&
           keys->ne[HEADS] == values->ne[HEADS] && keys->ne[SEQUENCES] == values->ne[SEQUENCES];
}

/* As [sequences, positions, heads, width]. Positions lie along one of the first two axes, and the width along the
 * other. */
static weft_value read_heads(weft_ggml_translator *translator, const struct ggml_tensor *tensor, int positions)
{
    return WEFT_GGML_WINDOW(translator, tensor, 0, weft_ggml_axis_of(translator, tensor, SEQUENCES),
                            weft_ggml_axis_of(translator, tensor, positions),
                            weft_ggml_axis_of(translator, tensor, HEADS),
                            weft_ggml_axis_of(translator, tensor, 1 - positions));
}

/* In these two, the rows of all sequences follow each other. One sequence needs only one view. */
static weft_value read_queries(weft_ggml_translator *translator, const struct ggml_tensor *queries)
{
    if (queries->ne[SEQUENCES] == 1)
        return WEFT_GGML_WINDOW(translator, queries, 0, weft_ggml_axis_of(translator, queries, ROWS),
                                weft_ggml_axis_of(translator, queries, HEADS),
                                weft_ggml_axis_of(translator, queries, WIDTH));
    weft_shape shape =
        WEFT_GGML_SHAPE(queries->ne[SEQUENCES] * queries->ne[ROWS], queries->ne[HEADS], queries->ne[WIDTH]);
    return weft_reshape(translator->graph, read_heads(translator, queries, ROWS), shape);
}

static weft_value read_shared_mask(weft_ggml_translator *translator, const struct ggml_tensor *mask, int64_t sequences,
                                   int64_t rows, int64_t positions)
{
    if (sequences == 1 && mask->ne[ROWS] == rows && mask->ne[WIDTH] == positions)
        return weft_ggml_read_as(translator, mask, 2);
    weft_graph *graph = translator->graph;
    weft_shape each = WEFT_GGML_SHAPE(sequences, 1, rows, positions);
    weft_value masks =
        weft_broadcast(graph, weft_ggml_tile(graph, read_mask(translator, mask, rows, positions), each), each);
    return weft_reshape(graph, masks, WEFT_GGML_SHAPE(sequences * rows, positions));
}

/* For each row of a mask, where the positions that it shows begin and end: F32 [rows, 2]. */
static weft_value bounds_of(weft_graph *graph, weft_value mask, int64_t rows, int64_t positions)
{
    weft_value shown =
        weft_binary(graph, WEFT_LESS, weft_ggml_number(graph, -INFINITY), weft_ggml_as_type(graph, mask, WEFT_F32));
    weft_value all = weft_ggml_number(graph, (double)positions);
    weft_value up_to = weft_arange(graph, WEFT_F32, weft_fixed(1), weft_fixed(positions));
    weft_value from_on = weft_sub(graph, all, weft_arange(graph, WEFT_F32, weft_fixed(0), weft_fixed(positions)));
    weft_value ends = weft_reduce(graph, WEFT_MAX, weft_mul(graph, shown, up_to), -1);
    weft_value begins = weft_sub(graph, all, weft_reduce(graph, WEFT_MAX, weft_mul(graph, shown, from_on), -1));
    weft_shape column = WEFT_GGML_SHAPE(rows, 1);
    return weft_concat(graph, weft_reshape(graph, weft_binary(graph, WEFT_MINIMUM, begins, ends), column),
                       weft_reshape(graph, ends, column), -1);
}

/* Reading the mask once here spares each head of each layer from looking through what it hides. */
static weft_value ranges_of(weft_graph *graph, const weft_ggml_sight *sight)
{
    enum { LAST_EXACT_FLOAT = 1 << 24 };
    int64_t rows = sight->sequences * sight->rows;
    weft_shape column = WEFT_GGML_SHAPE(rows, 1);
    weft_value bounds = sight->masking && sight->positions <= LAST_EXACT_FLOAT
                            ? weft_cast(graph, bounds_of(graph, sight->mask, rows, sight->positions), WEFT_I32)
                            : weft_concat(graph, weft_full(graph, WEFT_I32, column, 0),
                                          weft_full(graph, WEFT_I32, column, (double)sight->positions), -1);
    weft_value sequences = weft_arange(graph, WEFT_I32, weft_fixed(0), weft_fixed(sight->key_sequences));
    sequences = weft_reshape(graph, sequences, WEFT_GGML_SHAPE(sight->key_sequences, 1));
    sequences = weft_broadcast(graph, sequences, WEFT_GGML_SHAPE(sight->key_sequences, rows / sight->key_sequences));
    return weft_concat(graph, weft_reshape(graph, sequences, column), bounds, -1);
}

static weft_ggml_sight sight_of(weft_ggml_translator *translator, const struct ggml_tensor *queries,
                                const struct ggml_tensor *keys, const struct ggml_tensor *mask)
{
    weft_ggml_sight sight = {.sequences = queries->ne[SEQUENCES],
                             .key_sequences = keys->ne[SEQUENCES],
                             .rows = queries->ne[ROWS],
                             .positions = keys->ne[ROWS],
                             .masking = mask};
    if (mask) sight.version = weft_ggml_content_of(translator, mask)->value;
    for (const weft_ggml_sight *made = translator->sights; made < translator->sights + WEFT_GGML_REMEMBERED; made++)
        if (made->sequences == sight.sequences && made->key_sequences == sight.key_sequences &&
            made->rows == sight.rows && made->positions == sight.positions && made->masking == mask &&
            made->version.node == sight.version.node)
            return *made;
    if (mask) sight.mask = read_shared_mask(translator, mask, sight.sequences, sight.rows, sight.positions);
    sight.ranges = ranges_of(translator->graph, &sight);
    return translator->sights[translator->sights_made++ % WEFT_GGML_REMEMBERED] = sight;
}

/* Gives [sequences * rows, heads, width]. */
static weft_value attend(weft_ggml_translator *translator, const struct ggml_tensor *queries,
                         const struct ggml_tensor *keys, weft_value values, const scoring *how)
{
    weft_graph *graph = translator->graph;
    weft_ggml_sight sight = sight_of(translator, queries, keys, how->mask);
    weft_attention_options options = {
        .size = sizeof options, .scale = how->scale, .softcap = how->softcap, .mask = sight.mask};
    if (how->sinks) options.sinks = weft_ggml_read_floats(translator, how->sinks);
    weft_value all_queries = weft_ggml_as_type(graph, read_queries(translator, queries), WEFT_F32);
    return weft_attention(graph, all_queries, read_heads(translator, keys, ROWS), values, sight.ranges, &options);
}

static weft_value swap_rows_and_heads(weft_graph *graph, weft_value x)
{
    return weft_cast(graph, weft_transpose(graph, x, 1, 2), WEFT_F32);
}

weft_value weft_ggml_attention(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    const struct ggml_tensor *queries = node->src[0], *keys = node->src[1], *values = node->src[2];
    scoring how = {weft_ggml_float_parameter(node, 0), weft_ggml_float_parameter(node, 1),
                   weft_ggml_float_parameter(node, 2), node->src[3], node->src[4]};
    if (is_one_op(keys, values, &how))
        return attend(translator, queries, keys, read_heads(translator, values, ROWS), &how);

    weft_value scores = weft_ggml_read_as(translator, queries, 4);
    scores = weft_ggml_multiply(graph, scores, weft_ggml_read_as(translator, keys, 4));
    weft_value shares = weigh(translator, scores, &how);
    weft_value floats = weft_ggml_as_type(graph, weft_ggml_read_as(translator, values, 4), WEFT_F32);
    return swap_rows_and_heads(graph, weft_ggml_multiply(graph, shares, weft_transpose(graph, floats, 2, 3)));
}

weft_value weft_ggml_finish_attention(weft_ggml_translator *translator, const struct ggml_tensor *node)
{
    /* These values lie transposed. Turning them costs more than the op saves on fewer rows. */
    enum { FEWEST_ROWS = 8 };
    const struct ggml_tensor *values = node->src[0], *shares = node->src[1];
    if (node->ne[ROWS] < FEWEST_ROWS || !weft_ggml_is_fresh(translator, shares, GGML_OP_SOFT_MAX) ||
        !weft_ggml_is_fresh(translator, shares->src[0], GGML_OP_MUL_MAT))
        return WEFT_NO_VALUE;
    const struct ggml_tensor *keys = shares->src[0]->src[0], *queries = shares->src[0]->src[1];
    const weft_type_info *value_type = weft_type_describe((weft_type)values->type);
    scoring how = scoring_of_softmax(shares);
    if (!is_one_op(keys, values, &how) || !value_type || value_type->kind != WEFT_FLOAT) return WEFT_NO_VALUE;

    weft_graph *graph = translator->graph;
    weft_value result = attend(translator, queries, keys, read_heads(translator, values, WIDTH), &how);
    weft_shape by_rows = WEFT_GGML_SHAPE(node->ne[SEQUENCES], node->ne[ROWS], node->ne[HEADS], node->ne[WIDTH]);
    return swap_rows_and_heads(graph, weft_reshape(graph, result, by_rows));
}
