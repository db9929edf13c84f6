/* Rules of the ops that treat each element alone. They compute in F32. */
#include "ggml/translate/rules.h"

#include <math.h>

static weft_value with(weft_graph *graph, weft_binary_function function, weft_value x, double number)
{
    return weft_binary(graph, function, x, weft_ggml_number(graph, number));
}

static weft_value is_positive(weft_graph *graph, weft_value x)
{
    return weft_binary(graph, WEFT_LESS, weft_ggml_number(graph, 0), x);
}

/* exp(x) - 1, in a form that keeps its digits near zero. */
static weft_value growth(weft_graph *graph, weft_value x)
{
    weft_value half_tangent = weft_unary(graph, WEFT_TANH, weft_scale(graph, x, 0.5));
    return weft_mul(graph, half_tangent, with(graph, WEFT_ADD, weft_unary(graph, WEFT_EXP, x), 1));
}

static weft_value elu(weft_graph *graph, weft_value x)
{
    return weft_select(graph, is_positive(graph, x), x, growth(graph, x));
}

/* xIELU: a line, plus a parabola above zero and an exponential below. */
static weft_value integrated_elu(weft_graph *graph, const struct ggml_tensor *node, weft_value x)
{
    enum { BELOW = 1, ABOVE, SLOPE, LIMIT };
    weft_value above = weft_scale(graph, weft_unary(graph, WEFT_SQUARE, x), weft_ggml_float_parameter(node, ABOVE));
    weft_value below = growth(graph, with(graph, WEFT_MINIMUM, x, weft_ggml_float_parameter(node, LIMIT)));
    below = weft_scale(graph, weft_sub(graph, below, x), weft_ggml_float_parameter(node, BELOW));
    weft_value line = weft_scale(graph, x, weft_ggml_float_parameter(node, SLOPE));
    return weft_add(graph, weft_select(graph, is_positive(graph, x), above, below), line);
}

static weft_value sigmoid_weighted(weft_graph *graph, weft_value x, double steepness)
{
    return weft_mul(graph, x, weft_unary(graph, WEFT_SIGMOID, weft_scale(graph, x, steepness)));
}

static weft_value quick_gelu(weft_graph *graph, weft_value x)
{
    return sigmoid_weighted(graph, x, 1.702);
}

static weft_value hard_sigmoid(weft_graph *graph, weft_value x)
{
    return weft_clamp(graph, with(graph, WEFT_DIV, with(graph, WEFT_ADD, x, 3), 6), 0, 1);
}

static weft_value hard_swish(weft_graph *graph, weft_value x)
{
    return weft_mul(graph, x, hard_sigmoid(graph, x));
}

/* In a form that cannot overflow. */
static weft_value softplus(weft_graph *graph, weft_value x)
{
    weft_value small = weft_unary(graph, WEFT_EXP, weft_unary(graph, WEFT_NEGATE, weft_unary(graph, WEFT_ABS, x)));
    return weft_add(graph, weft_relu(graph, x), weft_unary(graph, WEFT_LOG, with(graph, WEFT_ADD, small, 1)));
}

static weft_value floor_of_size(weft_graph *graph, weft_value x, double added)
{
    weft_value size = weft_unary(graph, WEFT_FLOOR, with(graph, WEFT_ADD, weft_unary(graph, WEFT_ABS, x), added));
    return weft_mul(graph, size, weft_unary(graph, WEFT_SIGN, x));
}

static weft_value round_to_zero(weft_graph *graph, weft_value x)
{
    return floor_of_size(graph, x, 0);
}

/* Halves go away from zero. Adding a whole half would carry the float just below one over too. */
static weft_value round_to_nearest(weft_graph *graph, weft_value x)
{
    return floor_of_size(graph, x, nextafterf(0.5F, 0));
}

/* One of weft's functions, or a recipe; all zeros is neither. */
typedef struct activation {
    weft_unary_function function;
    weft_value (*recipe)(weft_graph *graph, weft_value x);
} activation;

static const activation unaries[GGML_UNARY_OP_COUNT] = {
    [GGML_UNARY_OP_ABS] = {.function = WEFT_ABS},
    [GGML_UNARY_OP_SGN] = {.function = WEFT_SIGN},
    [GGML_UNARY_OP_NEG] = {.function = WEFT_NEGATE},
    [GGML_UNARY_OP_STEP] = {.recipe = is_positive},
    [GGML_UNARY_OP_TANH] = {.function = WEFT_TANH},
    [GGML_UNARY_OP_ELU] = {.recipe = elu},
    [GGML_UNARY_OP_RELU] = {.function = WEFT_RELU},
    [GGML_UNARY_OP_SIGMOID] = {.function = WEFT_SIGMOID},
    [GGML_UNARY_OP_GELU] = {.function = WEFT_GELU_TANH},
    [GGML_UNARY_OP_GELU_QUICK] = {.recipe = quick_gelu},
    [GGML_UNARY_OP_SILU] = {.function = WEFT_SILU},
    [GGML_UNARY_OP_HARDSWISH] = {.recipe = hard_swish},
    [GGML_UNARY_OP_HARDSIGMOID] = {.recipe = hard_sigmoid},
    [GGML_UNARY_OP_EXP] = {.function = WEFT_EXP},
    [GGML_UNARY_OP_SOFTPLUS] = {.recipe = softplus},
    [GGML_UNARY_OP_GELU_ERF] = {.function = WEFT_GELU},
    [GGML_UNARY_OP_FLOOR] = {.function = WEFT_FLOOR},
    [GGML_UNARY_OP_CEIL] = {.function = WEFT_CEIL},
    [GGML_UNARY_OP_ROUND] = {.recipe = round_to_nearest},
    [GGML_UNARY_OP_TRUNC] = {.recipe = round_to_zero},
    [GGML_UNARY_OP_EXPM1] = {.recipe = growth},
};

static const activation gates[GGML_GLU_OP_COUNT] = {
    [GGML_GLU_OP_REGLU] = {.function = WEFT_RELU},      [GGML_GLU_OP_GEGLU] = {.function = WEFT_GELU_TANH},
    [GGML_GLU_OP_SWIGLU] = {.function = WEFT_SILU},     [GGML_GLU_OP_GEGLU_ERF] = {.function = WEFT_GELU},
    [GGML_GLU_OP_GEGLU_QUICK] = {.recipe = quick_gelu},
};

static weft_value activate(weft_ggml_translator *translator, const activation *table, size_t count, int32_t chosen,
                           weft_value x)
{
    activation entry = (size_t)chosen < count ? table[chosen] : (activation){0};
    if (entry.recipe) return entry.recipe(translator->graph, x);
    if (entry.function != WEFT_IDENTITY) return weft_unary(translator->graph, entry.function, x);
    return weft_ggml_decline(translator, "weft lacks its function");
}

weft_value weft_ggml_function(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    return weft_unary(translator->graph, (weft_unary_function)variant, weft_ggml_read_floats(translator, node->src[0]));
}

weft_value weft_ggml_unary(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_value x = weft_ggml_read_floats(translator, node->src[0]);
    if (node->op_params[0] == GGML_UNARY_OP_XIELU) return integrated_elu(translator->graph, node, x);
    return activate(translator, unaries, WEFT_COUNT(unaries), node->op_params[0], x);
}

weft_value weft_ggml_leaky_relu(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_graph *graph = translator->graph;
    weft_value x = weft_ggml_read_floats(translator, node->src[0]);
    return weft_select(graph, is_positive(graph, x), x, weft_scale(graph, x, weft_ggml_float_parameter(node, 0)));
}

/* The gate and the factor are two sources, or the halves of one's rows. */
weft_value weft_ggml_glu(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    enum { FUNCTION, SWAPPED, STEEPNESS, LIMIT };
    weft_graph *graph = translator->graph;
    weft_value gate = weft_ggml_read_floats(translator, node->src[0]), factor;
    if (node->src[1]) {
        factor = weft_ggml_read_floats(translator, node->src[1]);
    } else {
        int64_t width = node->ne[0], gate_at = node->op_params[SWAPPED] ? width : 0, factor_at = width - gate_at;
        factor = weft_slice(graph, gate, -1, weft_fixed(factor_at), weft_fixed(factor_at + width));
        gate = weft_slice(graph, gate, -1, weft_fixed(gate_at), weft_fixed(gate_at + width));
    }
    if (node->op_params[FUNCTION] != GGML_GLU_OP_SWIGLU_OAI)
        return weft_mul(graph, activate(translator, gates, WEFT_COUNT(gates), node->op_params[FUNCTION], gate), factor);
    float limit = weft_ggml_float_parameter(node, LIMIT);
    gate = sigmoid_weighted(graph, with(graph, WEFT_MINIMUM, gate, limit), weft_ggml_float_parameter(node, STEEPNESS));
    return weft_mul(graph, gate, with(graph, WEFT_ADD, weft_clamp(graph, factor, -limit, limit), 1));
}

weft_value weft_ggml_binary(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    weft_value whole_norm = weft_ggml_finish_norm(translator, node);
    if (whole_norm.node) return whole_norm;
    weft_value a = weft_ggml_read_floats(translator, node->src[0]);
    weft_value b = weft_ggml_read_floats(translator, node->src[1]);
    b = weft_ggml_tile(translator->graph, b, weft_ggml_shape_of(node));
    return weft_binary(translator->graph, (weft_binary_function)variant, a, b);
}

weft_value weft_ggml_add_by_index(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_value table = weft_ggml_read_as(translator, node->src[1], 2);
    weft_value rows = weft_gather_rows(translator->graph, table, weft_ggml_read_as(translator, node->src[2], 2));
    return weft_add(translator->graph, weft_ggml_read_floats(translator, node->src[0]), rows);
}

weft_value weft_ggml_scale(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    weft_value x = weft_ggml_read_floats(translator, node->src[0]);
    x = weft_scale(translator->graph, x, weft_ggml_float_parameter(node, 0));
    float bias = weft_ggml_float_parameter(node, 1);
    return bias == 0 ? x : with(translator->graph, WEFT_ADD, x, bias);
}

weft_value weft_ggml_clamp(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    return weft_clamp(translator->graph, weft_ggml_read_floats(translator, node->src[0]),
                      weft_ggml_float_parameter(node, 0), weft_ggml_float_parameter(node, 1));
}

weft_value weft_ggml_fill(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    return weft_full(translator->graph, WEFT_F32, weft_ggml_shape_of(node), weft_ggml_float_parameter(node, 0));
}

weft_value weft_ggml_arange(weft_ggml_translator *translator, const struct ggml_tensor *node, int variant)
{
    (void)variant;
    enum { START, STOP, STEP };
    weft_graph *graph = translator->graph;
    weft_value counts = weft_arange(graph, WEFT_F32, weft_fixed(0), weft_fixed(node->ne[0]));
    return with(graph, WEFT_ADD, weft_scale(graph, counts, weft_ggml_float_parameter(node, STEP)),
                weft_ggml_float_parameter(node, START));
}
