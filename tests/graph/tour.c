/* Calls every builder, and notes the ops that each adds. */
#include "graph/tour.h"

#include <weft/structure.h>

typedef struct guide {
    tour tour;
    size_t seen; /* nodes */
} guide;

static weft_value note(guide *self, const char *name, weft_value result)
{
    tour *t = &self->tour;
    size_t index = 0;
    while (index < t->builder_count && strcmp(t->builders[index].name, name) != 0) index++;
    REQUIRE(index < MOST_BUILDERS);
    t->builder_count += index == t->builder_count;
    t->builders[index].name = name;
    for (weft_node_info info; weft_describe_node(t->graph, weft_graph_node(t->graph, self->seen + 1), &info);
         self->seen++)
        t->builders[index].ops |= UINT64_C(1) << info.op;
    return result;
}

#define BUILD(name, ...) note(self, #name, weft_##name(self->tour.graph, __VA_ARGS__))

static void visit_views_and_state(guide *self, weft_value x, weft_dim n)
{
    weft_dim zero = weft_fixed(0), one = weft_fixed(1), width = weft_fixed(32);
    BUILD(view, x, one, WEFT_SHAPE(n), WEFT_SHAPE(width));
    BUILD(reshape, x, WEFT_SHAPE(weft_dim_mul(self->tour.graph, n, width)));
    BUILD(permute, x, (const int[]){1, 0}, 2);
    BUILD(transpose, x, 0, 1);
    BUILD(broadcast, x, WEFT_SHAPE(weft_fixed(2), n, width));
    BUILD(slice, x, 0, weft_dim_div(self->tour.graph, n, 2), weft_fixed(4));
    weft_value memory = BUILD(state, "memory", WEFT_F16, FIXED(8, 32));
    weft_value rows = BUILD(arange, WEFT_I32, zero, n);
    memory = BUILD(scatter_rows, memory, x, rows);
    weft_value part = BUILD(slice, memory, 0, zero, n);
    weft_value written = BUILD(write, part, x);
    weft_value gathered = BUILD(gather_rows, x, rows);
    BUILD(after, gathered, written);
    BUILD(label, "gathered", gathered);
}

static void visit_elements(guide *self, weft_value x)
{
    BUILD(full, WEFT_F32, FIXED(3), 1.5);
    BUILD(cast, x, WEFT_Q8_0);
    BUILD(concat, x, x, 0);
    BUILD(unary, WEFT_EXP, x);
    BUILD(relu, x);
    BUILD(silu, x);
    BUILD(gelu, x);
    BUILD(binary, WEFT_POW, x, x);
    BUILD(add, x, x);
    BUILD(sub, x, x);
    BUILD(mul, x, x);
    BUILD(div, x, x);
    BUILD(scale, x, 2);
    BUILD(clamp, x, 0, 1);
    BUILD(select, x, x, x);
    BUILD(reduce, WEFT_SUM, x, -1);
    BUILD(argmax, x, -1);
    weft_value best = BUILD(top_k, x, weft_fixed(2), -1);
    BUILD(gather, x, best, -1);
    BUILD(softmax, x, -1);
    BUILD(all_reduce, x);
    BUILD(all_gather, x, weft_fixed(64), 32);
}

static void visit_layers(guide *self, weft_value x, weft_dim n)
{
    weft_value gain = BUILD(weight, "gain", WEFT_F32, FIXED(32));
    weft_value matrix = BUILD(weight, "matrix", WEFT_F16, FIXED(32, 32));
    weft_value experts = BUILD(weight, "experts", WEFT_Q4_0, FIXED(4, 32, 32));
    weft_value ranges = BUILD(input, "ranges", WEFT_I32, WEFT_SHAPE(n, weft_fixed(3)));
    weft_value heads = BUILD(input, "heads", WEFT_F32, WEFT_SHAPE(n, weft_fixed(3), weft_fixed(32)));
    weft_value pages = BUILD(input, "pages", WEFT_F16, FIXED(2, 8, 1, 32));
    weft_value angles = BUILD(input, "angles", WEFT_F32, WEFT_SHAPE(n, weft_fixed(16)));
    BUILD(rms_norm, x, gain, 1e-5F);
    BUILD(layer_norm, x, gain, gain, 1e-5F);
    BUILD(linear, x, matrix);
    BUILD(matmul, x, matrix);
    BUILD(expert_linear, heads, experts, ranges);
    BUILD(rope, heads, angles, angles, WEFT_ROPE_HALVES);
    BUILD(attention, heads, pages, pages, ranges, NULL);
}

static void visit_images(guide *self, weft_dim n)
{
    const weft_window_options window = {sizeof window, .kernel = {3, 3}, .stride = {2, 2}};
    weft_value image = BUILD(input, "image", WEFT_F32, WEFT_SHAPE(weft_fixed(1), weft_fixed(4), n, n));
    weft_value kernel = BUILD(weight, "kernel", WEFT_F32, FIXED(4, 4, 3, 3));
    weft_value bias = BUILD(weight, "bias", WEFT_F32, FIXED(4));
    BUILD(patches, image, WEFT_F16, &window);
    BUILD(convolve, image, kernel, bias, &window);
    BUILD(convolve_transposed, image, kernel, &window);
    BUILD(pool_windows, WEFT_POOL_MAX, image, &window);
    BUILD(resize, WEFT_BILINEAR, image, weft_fixed(5), n);
    for (weft_padding padding = 0; padding < WEFT_PADDING_COUNT; padding++)
        BUILD(pad, padding, image, -1, weft_fixed(2), weft_fixed(1));
    BUILD(group_norm, image, 2, bias, bias, 1e-5F);
}

tour take_tour(void)
{
    guide own = {.tour.graph = weft_graph_new()}, *self = &own;
    weft_dim n = weft_symbol(own.tour.graph, "n", 1, 8);
    weft_value x = BUILD(input, "x", WEFT_F32, WEFT_SHAPE(n, weft_fixed(32)));
    visit_views_and_state(self, x, n);
    visit_elements(self, x);
    weft_begin_layer(own.tour.graph);
    visit_layers(self, x, n);
    visit_images(self, n);
    return own.tour;
}
