/* The table of ops, with the shape rule of each. */
#include "graph/ops.h"

static const weft_node *source(const weft_call *call, const weft_node *node, int index)
{
    return weft_node_at(call, node->sources[index]);
}

static bool expect_floats(weft_call *call, const weft_node *x)
{
    return weft_expect(call, weft_is_kind(x->type, WEFT_FLOAT), "it takes only floats");
}

static bool expect_numbers(weft_call *call, const weft_node *x)
{
    return weft_expect(call, !weft_is_kind(x->type, WEFT_QUANTIZED),
                       "it takes floats or integers, not a quantized type");
}

static bool expect_indices(weft_call *call, const weft_node *indices)
{
    return weft_expect(call, weft_is_kind(indices->type, WEFT_INTEGER), "indices must be I32 or I64");
}

static bool expect_an_axis(weft_call *call, const weft_node *x)
{
    return weft_expect(call, x->shape.rank > 0, "a scalar has no axis");
}

static weft_dim last_size(const weft_node *x)
{
    return x->shape.dims[x->shape.rank - 1];
}

/* `free_axis` may differ; -1 for none. */
static bool expect_same_shape(weft_call *call, weft_shape a, weft_shape b, int free_axis, const char *why)
{
    if (!weft_expect(call, a.rank == b.rank, why)) return false;
    for (int axis = 0; axis < a.rank; axis++)
        if (axis != free_axis && !weft_expect_equal(call, a.dims[axis], b.dims[axis], why)) return false;
    return true;
}

/* Passes if the source is absent. */
static bool expect_source(weft_call *call, const weft_node *node, int index, weft_type type, weft_shape shape,
                          const char *why)
{
    const weft_node *x = source(call, node, index);
    return !node->sources[index] ||
           (weft_expect(call, x->type == type, why) && expect_same_shape(call, x->shape, shape, -1, why));
}

static bool expect_function(weft_call *call, const weft_node *node, uint32_t count)
{
    return weft_expect(call, node->attributes.function < count, "the function is unknown");
}

static bool take_after(weft_node *node, const weft_node *x)
{
    node->type = x->type;
    node->shape = x->shape;
    return true;
}

static bool leaf_rule(weft_call *call, weft_node *node)
{
    return weft_expect(call, weft_type_describe(node->type) != NULL, "the type is unknown");
}

static bool view_rule(weft_call *call, weft_node *node)
{
    node->type = source(call, node, 0)->type;
    node->origin = source(call, node, 0)->origin;
    node->storage = source(call, node, 0)->storage;
    return true;
}

static bool generator_rule(weft_call *call, weft_node *node)
{
    return leaf_rule(call, node) && expect_numbers(call, node);
}

static bool arange_rule(weft_call *call, weft_node *node)
{
    weft_dim_add(call->graph, node->attributes.first, last_size(node)); /* fails the graph if counting could overflow */
    return generator_rule(call, node);
}

static bool copy_rule(weft_call *call, weft_node *node)
{
    node->shape = source(call, node, 0)->shape;
    return leaf_rule(call, node);
}

static bool next_version(weft_call *call, weft_node *node, const weft_node *destination)
{
    const weft_node *state = weft_node_at(call, destination->storage);
    bool reads_own = false;
    for (int i = 0; i < weft_op_table[node->op].destination; i++)
        reads_own |= source(call, node, i)->storage == destination->storage;
    node->storage = destination->storage;
    return weft_expect(call, state->op == WEFT_OP_STATE, "the destination is not state") &&
           weft_expect(call, !reads_own, "it reads the state that it writes") &&
           weft_expect(call, !weft_node_at(call, destination->origin)->writer,
                       "this version of the state is already written; write to the version which that write gave") &&
           take_after(node, state);
}

static bool write_rule(weft_call *call, weft_node *node)
{
    const weft_node *destination = source(call, node, 1);
    return expect_same_shape(call, source(call, node, 0)->shape, destination->shape, -1, "the shapes differ") &&
           next_version(call, node, destination);
}

static bool scatter_rows_rule(weft_call *call, weft_node *node)
{
    const weft_node *rows = source(call, node, 0);
    const weft_node *indices = source(call, node, 1);
    const weft_node *destination = source(call, node, 2);
    bool quantized = weft_is_kind(destination->type, WEFT_QUANTIZED) || weft_is_kind(rows->type, WEFT_QUANTIZED);
    return expect_indices(call, indices) && expect_an_axis(call, destination) &&
           weft_expect(call, !quantized || destination->shape.rank > 1, "a quantized row must be whole blocks") &&
           expect_same_shape(call, rows->shape, destination->shape, 0, "the rows' shape is not the destination's") &&
           expect_same_shape(call, indices->shape, WEFT_SHAPE(rows->shape.dims[0]), -1, "each row needs one index") &&
           next_version(call, node, destination);
}

static bool gather_rows_rule(weft_call *call, weft_node *node)
{
    const weft_node *table = source(call, node, 0);
    const weft_node *indices = source(call, node, 1);
    if (!expect_indices(call, indices) || !expect_an_axis(call, table) ||
        !weft_expect(call, table->shape.rank > 1 || !weft_is_kind(table->type, WEFT_QUANTIZED),
                     "a quantized row must be whole blocks") ||
        !weft_expect(call, indices->shape.rank + table->shape.rank - 1 <= WEFT_MAX_RANK, "the rank would pass 6"))
        return false;
    node->type = weft_is_kind(table->type, WEFT_INTEGER) ? table->type : WEFT_F32;
    node->shape = indices->shape;
    for (int axis = 1; axis < table->shape.rank; axis++) node->shape.dims[node->shape.rank++] = table->shape.dims[axis];
    return true;
}

static bool gather_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = source(call, node, 0);
    const weft_node *indices = source(call, node, 1);
    node->type = x->type;
    node->shape = indices->shape;
    return expect_numbers(call, x) && expect_indices(call, indices) && expect_an_axis(call, x) &&
           expect_same_shape(call, x->shape, indices->shape, x->shape.rank - 1, "the other axes differ");
}

static bool concat_rule(weft_call *call, weft_node *node)
{
    const weft_node *a = source(call, node, 0);
    const weft_node *b = source(call, node, 1);
    int axis = node->attributes.axis;
    if (!weft_expect(call, axis >= 0 && axis < a->shape.rank, "there is no such axis") || !expect_numbers(call, a) ||
        !weft_expect(call, a->type == b->type, "the types differ") ||
        !expect_same_shape(call, a->shape, b->shape, axis, "the other axes differ"))
        return false;
    take_after(node, a);
    node->shape.dims[axis] = weft_dim_add(call->graph, a->shape.dims[axis], b->shape.dims[axis]);
    return true;
}

static bool unary_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = source(call, node, 0);
    return expect_function(call, node, WEFT_UNARY_COUNT) && expect_floats(call, x) && take_after(node, x);
}

static bool expect_alike(weft_call *call, const weft_node *a, const weft_node *b)
{
    return expect_numbers(call, a) && weft_expect(call, a->type == b->type, "the types differ") &&
           expect_same_shape(call, a->shape, b->shape, -1, "the shapes differ");
}

static bool binary_rule(weft_call *call, weft_node *node)
{
    const weft_node *a = source(call, node, 0);
    bool floats_only = node->attributes.function == WEFT_DIV || node->attributes.function == WEFT_POW;
    return expect_function(call, node, WEFT_BINARY_COUNT) && expect_alike(call, a, source(call, node, 1)) &&
           (!floats_only || expect_floats(call, a)) && take_after(node, a);
}

static bool select_rule(weft_call *call, weft_node *node)
{
    const weft_node *condition = source(call, node, 0);
    const weft_node *a = source(call, node, 1);
    return expect_numbers(call, condition) && expect_alike(call, a, source(call, node, 2)) &&
           expect_same_shape(call, condition->shape, a->shape, -1, "the shapes differ") && take_after(node, a);
}

static bool row_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = source(call, node, 0);
    return expect_floats(call, x) && expect_an_axis(call, x) && take_after(node, x);
}

static bool reduce_rule(weft_call *call, weft_node *node)
{
    if (!expect_function(call, node, WEFT_REDUCTION_COUNT) || !row_rule(call, node)) return false;
    node->shape.dims[--node->shape.rank] = weft_fixed(0);
    return true;
}

static bool positions_rule(weft_call *call, weft_node *node, weft_dim count, const char *why_too_short)
{
    if (!row_rule(call, node)) return false;
    node->type = WEFT_I32;
    return weft_expect_order(call, count, last_size(node), why_too_short) &&
           weft_expect_order(call, last_size(node), weft_fixed(INT32_MAX), "positions on the axis do not fit I32");
}

static bool argmax_rule(weft_call *call, weft_node *node)
{
    if (!positions_rule(call, node, weft_fixed(1), "the axis is empty")) return false;
    node->shape.dims[--node->shape.rank] = weft_fixed(0);
    return true;
}

/* The node comes with a shape whose last size is k. */
static bool top_k_rule(weft_call *call, weft_node *node)
{
    weft_dim k = last_size(node);
    if (!weft_expect_order(call, weft_fixed(0), k, "k is negative") ||
        !positions_rule(call, node, k, "k is larger than the axis"))
        return false;
    node->shape.dims[node->shape.rank - 1] = k;
    return true;
}

static bool expect_activations(weft_call *call, const weft_node *x)
{
    return weft_expect(call, x->type == WEFT_F32, "activations must be F32") && expect_an_axis(call, x);
}

static bool norm_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = source(call, node, 0);
    return expect_activations(call, x) &&
           weft_expect(call, node->attributes.epsilon >= 0, "epsilon must be a number, and not negative") &&
           expect_source(call, node, 1, WEFT_F32, WEFT_SHAPE(last_size(x)), "the weight must be one F32 row") &&
           expect_source(call, node, 2, WEFT_F32, WEFT_SHAPE(last_size(x)), "the bias must be one F32 row") &&
           take_after(node, x);
}

static bool linear_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = source(call, node, 0);
    const weft_node *weight = source(call, node, 1);
    int rank = weight->shape.rank;
    if (!expect_activations(call, x) ||
        !weft_expect(call, !weft_is_kind(weight->type, WEFT_INTEGER), "the weight must be floats or quantized") ||
        !weft_expect(call, rank == 2 || (rank > 2 && rank == x->shape.rank),
                     "the weight must be a matrix or a batch") ||
        !weft_expect_equal(call, last_size(x), last_size(weight), "the inner sizes differ"))
        return false;
    for (int axis = 0; axis < rank - 2; axis++)
        if (!weft_expect_equal(call, x->shape.dims[axis], weight->shape.dims[axis], "the batches differ")) return false;
    take_after(node, x);
    node->shape.dims[x->shape.rank - 1] = weight->shape.dims[rank - 2];
    return true;
}

static bool expert_linear_rule(weft_call *call, weft_node *node)
{
    const weft_node *x = source(call, node, 0), *weights = source(call, node, 1), *indices = source(call, node, 2);
    weft_shape chosen = WEFT_SHAPE(x->shape.dims[0], x->shape.dims[1]);
    if (!weft_expect(call, x->type == WEFT_F32 && x->shape.rank == 3, "x must be F32 [rows, chosen or 1, K]") ||
        !weft_expect(call, !weft_is_kind(weights->type, WEFT_INTEGER) && weights->shape.rank == 3,
                     "the weights must be floats or quantized, [experts, N, K]") ||
        !weft_expect_order(call, weights->shape.dims[0], weft_fixed(INT32_MAX), "the experts do not fit I32") ||
        !weft_expect_equal(call, last_size(x), last_size(weights), "the inner sizes differ") ||
        !expect_indices(call, indices) ||
        !expect_same_shape(call, indices->shape, chosen, -1, "indices must be [rows, chosen]"))
        return false;
    take_after(node, x);
    node->shape.dims[2] = weights->shape.dims[1];
    return true;
}

static bool rope_rule(weft_call *call, weft_node *node)
{
    static const char bad_tables[] = "cosines and sines must both be F32 [rows, pairs]";
    const weft_node *x = source(call, node, 0);
    weft_dim pairs = source(call, node, 1)->shape.dims[1];
    weft_shape table = WEFT_SHAPE(x->shape.dims[0], pairs);
    return weft_expect(call, node->attributes.function < WEFT_ROPE_PAIRING_COUNT, "the pairing is unknown") &&
           weft_expect(call, x->type == WEFT_F32 && x->shape.rank == 3, "x must be F32 [rows, heads, width]") &&
           expect_source(call, node, 1, WEFT_F32, table, bad_tables) &&
           expect_source(call, node, 2, WEFT_F32, table, bad_tables) &&
           weft_expect_order(call, weft_dim_add(call->graph, pairs, pairs), last_size(x),
                             "the pairs are wider than a head") &&
           take_after(node, x);
}

static bool expect_cache(weft_call *call, const weft_node *queries, const weft_node *keys, const weft_node *values)
{
    static const char bad_groups[] = "the heads must be a multiple of the key heads, which are a constant";
    weft_dim key_heads = keys->shape.dims[2];
    return weft_expect(call, queries->type == WEFT_F32 && queries->shape.rank == 3,
                       "queries must be F32 [rows, heads, width]") &&
           weft_expect(call, keys->shape.rank == 4, "keys must be [pages, page size, heads, width]") &&
           weft_expect(call, !weft_is_kind(keys->type, WEFT_INTEGER) && !weft_is_kind(values->type, WEFT_INTEGER),
                       "keys and values must be floats or quantized") &&
           expect_same_shape(call, keys->shape, values->shape, 3, "keys and values may differ only in width") &&
           weft_expect_equal(call, last_size(queries), last_size(keys), "queries and keys differ in width") &&
           weft_expect(call, !key_heads.expression && key_heads.constant > 0, bad_groups) &&
           weft_expect_multiple(call, queries->shape.dims[1], key_heads.constant, bad_groups);
}

static bool attention_rule(weft_call *call, weft_node *node)
{
    const weft_node *queries = source(call, node, 0);
    const weft_node *values = source(call, node, 2);
    const weft_node *pages = source(call, node, 4);
    const weft_node *mask = source(call, node, 5);
    weft_dim rows = queries->shape.dims[0];
    weft_shape heads = WEFT_SHAPE(queries->shape.dims[1]);
    float scale = node->attributes.attention.scale;
    float softcap = node->attributes.attention.softcap;
    if (!expect_cache(call, queries, source(call, node, 1), values) ||
        !weft_expect(call, scale - scale == 0 && softcap - softcap == 0, "the scale and softcap must be finite") ||
        !expect_source(call, node, 3, WEFT_I32, WEFT_SHAPE(rows, weft_fixed(3)), "ranges must be I32 [rows, 3]") ||
        !expect_source(call, node, 4, WEFT_I32, WEFT_SHAPE(pages->shape.dims[0], pages->shape.dims[1]),
                       "pages must be I32 [sequences, pages of one]") ||
        !expect_source(call, node, 5, mask->type == WEFT_F16 ? WEFT_F16 : WEFT_F32,
                       WEFT_SHAPE(rows, mask->shape.dims[1]), "the mask must be F32 or F16 [rows, positions]") ||
        !expect_source(call, node, 6, WEFT_F32, heads, "sinks must be F32 [heads]") ||
        !expect_source(call, node, 7, WEFT_F32, heads, "slopes must be F32 [heads]") ||
        !expect_source(call, node, 8, WEFT_I32, WEFT_SHAPE(rows), "positions must be I32 [rows]") ||
        !weft_expect(call, !node->sources[7] || node->sources[8], "slopes need positions"))
        return false;
    take_after(node, queries);
    node->shape.dims[2] = last_size(values);
    return true;
}

static const char *const unary_names[WEFT_UNARY_COUNT] = {
    "identity", "negate", "abs", "sign",  "square", "sqrt",  "rsqrt",   "reciprocal", "exp",  "log",  "sin",
    "cos",      "tanh",   "erf", "floor", "ceil",   "round", "sigmoid", "relu",       "silu", "gelu", "gelu_tanh"};
static const char *const binary_names[WEFT_BINARY_COUNT] = {"add",     "sub",     "mul",   "div",  "pow",
                                                            "minimum", "maximum", "equal", "less", "less_equal"};
static const char *const reduction_names[WEFT_REDUCTION_COUNT] = {"sum", "mean", "min", "max"};
static const char *const rope_names[WEFT_ROPE_PAIRING_COUNT] = {"rope", "rope_halves"};
static const char *const pooling_names[WEFT_POOLING_COUNT] = {"max_pool", "mean_pool", "mean_pool_inside"};
static const char *const filter_names[WEFT_FILTER_COUNT] = {"resize_nearest",         "resize_bilinear",
                                                            "resize_bicubic",         "resize_bilinear_corners",
                                                            "resize_bicubic_corners", "resize_antialiased"};

/* clang-format off */
#define S WEFT_SOURCE
#define FIELD(kind, member) {WEFT_FIELD_##kind, offsetof(weft_node, member), #member}
#define TYPE FIELD(TYPE, type)
#define SHAPE FIELD(SHAPE, shape)
#define LAST_SIZE FIELD(LAST_SIZE, shape)
#define EPSILON FIELD(BITS_32, attributes.epsilon)
#define CHOICE FIELD(CHOICE, attributes.function)
#define CHOICES(names) .choices = (names), .choice_count = WEFT_COUNT(names)
#define ONE_OF(names) .fields = {CHOICE}, CHOICES(names)
#define PAIR(member) FIELD(BITS_32, attributes.member[0]), FIELD(BITS_32, attributes.member[1])
#define WINDOW PAIR(window.kernel), PAIR(window.stride), PAIR(window.padding), PAIR(window.dilation)

const weft_op_entry weft_op_table[WEFT_OP_COUNT] = {
    [WEFT_OP_INPUT] = {"input", leaf_rule, .fields = {TYPE, SHAPE}},
    [WEFT_OP_WEIGHT] = {"weight", leaf_rule, .fields = {TYPE, SHAPE}},
    [WEFT_OP_STATE] = {"state", leaf_rule, .fields = {TYPE, SHAPE}},
    [WEFT_OP_VIEW] = {"view", view_rule, 1, .fields = {SHAPE, FIELD(STRIDES, strides), FIELD(DIM, offset)}},
    [WEFT_OP_FILL] = {"fill", generator_rule, .fields = {TYPE, SHAPE, FIELD(BITS_64, attributes.value)}},
    [WEFT_OP_ARANGE] = {"arange", arange_rule, .fields = {TYPE, LAST_SIZE, FIELD(DIM, attributes.first)}},
    [WEFT_OP_COPY] = {"copy", copy_rule, 1, .fields = {TYPE}},
    [WEFT_OP_WRITE] = {"write", write_rule, 2, .destination = 1},
    [WEFT_OP_SCATTER_ROWS] = {"scatter_rows", scatter_rows_rule, 3, .destination = 2},
    [WEFT_OP_GATHER_ROWS] = {"gather_rows", gather_rows_rule, .required = 2},
    [WEFT_OP_GATHER] = {"gather", gather_rule, .required = 2},
    [WEFT_OP_CONCAT] = {"concat", concat_rule, 2, .fields = {FIELD(BITS_32, attributes.axis)}},
    [WEFT_OP_UNARY] = {"unary", unary_rule, 1, ONE_OF(unary_names), .in_place = S(0)},
    [WEFT_OP_BINARY] = {"binary", binary_rule, 2, ONE_OF(binary_names), .in_place = S(0) | S(1)},
    [WEFT_OP_SELECT] = {"select", select_rule, 3, .in_place = S(0) | S(1) | S(2)},
    [WEFT_OP_REDUCE] = {"reduce", reduce_rule, 1, ONE_OF(reduction_names)},
    [WEFT_OP_ARGMAX] = {"argmax", argmax_rule, .required = 1},
    [WEFT_OP_TOP_K] = {"top_k", top_k_rule, 1, .fields = {LAST_SIZE}},
    [WEFT_OP_SOFTMAX] = {"softmax", row_rule, 1, .in_place = S(0)},
    [WEFT_OP_RMS_NORM] = {"rms_norm", norm_rule, 1, .optional = 1, .fields = {EPSILON},
                          .dense_rows = S(0) | S(1), .in_place = S(0)},
    [WEFT_OP_LAYER_NORM] = {"layer_norm", norm_rule, 1, .optional = 2, .fields = {EPSILON},
                            .dense_rows = S(0) | S(1) | S(2), .in_place = S(0)},
    [WEFT_OP_LINEAR] = {"linear", linear_rule, 2, .dense_rows = S(0) | S(1)},
    [WEFT_OP_ROPE] = {"rope", rope_rule, 3, ONE_OF(rope_names), .dense_rows = S(0) | S(1) | S(2), .in_place = S(0)},
    [WEFT_OP_ATTENTION] = {"attention", attention_rule, 4, .optional = 5,
                           .fields = {FIELD(BITS_32, attributes.attention.scale),
                                      FIELD(BITS_32, attributes.attention.softcap)},
                           .dense_rows = S(0) | S(1) | S(2) | S(5)},
    [WEFT_OP_FUSED_LINEAR] = {"fused_linear", linear_rule, 2, .optional = 3, .planned = true, .in_place = S(3) | S(4)},
    [WEFT_OP_EXPERT_LINEAR] = {"expert_linear", expert_linear_rule, 3, .dense_rows = S(0) | S(1)},
    [WEFT_OP_ALL_REDUCE] = {"all_reduce", weft_all_reduce_rule, 1, .in_place = S(0)},
    [WEFT_OP_ALL_GATHER] = {"all_gather", weft_all_gather_rule, 1, .fields = {LAST_SIZE, FIELD(BITS_32, attributes.unit)}},
    [WEFT_OP_PATCHES] = {"patches", weft_patches_rule, 1, .fields = {TYPE, WINDOW}, .dense_rows = S(0)},
    [WEFT_OP_CONVOLVE] = {"convolve", weft_convolve_rule, 2, .optional = 1, .fields = {WINDOW}, .dense_rows = S(0)},
    [WEFT_OP_POOL] = {"pool", weft_pool_rule, 1, .fields = {CHOICE, PAIR(pool.kernel), PAIR(pool.stride), PAIR(pool.padding)},
                      CHOICES(pooling_names), .dense_rows = S(0)},
    [WEFT_OP_RESIZE] = {"resize", weft_resize_rule, 1, .fields = {CHOICE, SHAPE}, CHOICES(filter_names), .dense_rows = S(0)},
};
/* clang-format on */

const char *weft_op_name(weft_op op)
{
    return (unsigned)op < WEFT_OP_COUNT ? weft_op_table[op].name : "unknown";
}

const char *weft_operation_name(weft_op op, uint32_t function)
{
    const weft_op_entry *entry = &weft_op_table[op];
    return function < entry->choice_count ? entry->choices[function] : entry->name;
}
