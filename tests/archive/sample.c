/* A graph with every op up to attention. */
#include "sample.h"

#define VIEW_OF_HEADS(g, x, rows) weft_reshape(g, x, WEFT_SHAPE(rows, weft_fixed(2), weft_fixed(16)))

static weft_value attend(weft_graph *g, weft_value x, weft_value cache, weft_dim rows, weft_dim kept)
{
    weft_value counted = weft_arange(g, WEFT_F32, weft_fixed(1), weft_dim_mul(g, rows, weft_fixed(4)));
    weft_value angles = weft_reshape(g, counted, WEFT_SHAPE(rows, weft_fixed(4)));
    weft_value queries = weft_rope(g, VIEW_OF_HEADS(g, x, rows), weft_unary(g, WEFT_COS, angles),
                                   weft_unary(g, WEFT_SIN, angles), WEFT_ROPE_HALVES);
    weft_value ends = weft_reshape(g, weft_arange(g, WEFT_I32, weft_fixed(1), rows), WEFT_SHAPE(rows, weft_fixed(1)));
    weft_value ranges = weft_concat(g, weft_full(g, WEFT_I32, WEFT_SHAPE(rows, weft_fixed(2)), 0), ends, 1);
    weft_value keys = VIEW_OF_HEADS(g, cache, kept);
    weft_attention_options options = {sizeof options, .scale = 0.2F, .softcap = 3,
                                      .sinks = weft_full(g, WEFT_F32, FIXED(2), -0.5)};
    return weft_reshape(g, weft_attention(g, queries, keys, keys, ranges, &options), weft_shape_of(g, x));
}

weft_graph *sample_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim rows = weft_symbol(g, "rows", 1, 8), kept = weft_symbol(g, "kept", 1, 16),
             width = weft_fixed(SAMPLE_WIDTH);
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(rows, width));
    weft_value indices = weft_input(g, "indices", WEFT_I32, WEFT_SHAPE(rows));
    weft_value gain = weft_weight(g, "gain", WEFT_F32, WEFT_SHAPE(width));
    weft_value matrix = weft_weight(g, "matrix", WEFT_Q8_0, WEFT_SHAPE(width, width));
    x = weft_add(g, weft_layer_norm(g, x, WEFT_NO_VALUE, gain, 1e-3F), weft_gather_rows(g, matrix, indices));
    x = weft_label(g, "hidden", weft_silu(g, weft_linear(g, weft_rms_norm(g, x, gain, 1e-2F), matrix)));

    weft_begin_layer(g);
    weft_value cache = weft_scatter_rows(g, weft_state(g, "cache", WEFT_F16, WEFT_SHAPE(kept, width)), x, indices);
    x = attend(g, x, cache, rows, kept);
    weft_value total = weft_state(g, "total", WEFT_F32, WEFT_SHAPE(width));
    weft_value half = weft_slice(g, cache, 0, weft_fixed(0), weft_dim_div(g, weft_dim_add(g, rows, weft_fixed(1)), 2));
    weft_value sum = weft_reduce(g, WEFT_SUM, weft_cast(g, half, WEFT_F32), 0);
    weft_output(g, "cache_sum", weft_write(g, total, weft_add(g, total, sum)));

    weft_begin_layer(g);
    weft_value second =
        weft_slice(g, weft_gather(g, x, weft_top_k(g, x, weft_fixed(2), -1), -1), 1, weft_fixed(1), weft_fixed(2));
    weft_value y = weft_select(g, weft_binary(g, WEFT_LESS, x, second), weft_softmax(g, x, -1), weft_scale(g, x, -1.5));
    weft_output(g, "y", y);
    weft_output(g, "best", weft_after(g, weft_argmax(g, x, -1), y));
    return g;
}

weft_graph *sample_defaults(void)
{
    weft_graph *g = weft_graph_new();
    weft_output(g, "indices", weft_arange(g, WEFT_I32, weft_fixed(0), weft_symbol(g, "rows", 1, 8)));
    weft_output(g, WEFT_SYMBOL_PREFIX "kept", weft_full(g, WEFT_I64, WEFT_SCALAR_SHAPE, 4));
    return g;
}

/* Values that every type holds exactly, with 127 sixty-fourths in each block so that Q8_0 does too. */
static void fill(weft_type type, void *data, int count, int step)
{
    float values[SAMPLE_WIDTH * SAMPLE_WIDTH];
    for (int i = 0; i < count; i++) values[i] = (float)(i % SAMPLE_WIDTH ? i * step % 61 - 30 : 127) / 64;
    REQUIRE(weft_quantize(type, values, data, count, NULL) == WEFT_OK);
}

weft_tensors sample_weights(void)
{
    static uint16_t gain[SAMPLE_WIDTH], matrix[SAMPLE_WIDTH * 17];
    static weft_tensor tensors[2];
    fill(WEFT_F16, gain, SAMPLE_WIDTH, 7);
    fill(WEFT_Q8_0, matrix, SAMPLE_WIDTH * SAMPLE_WIDTH, 23);
    tensors[0] = TENSOR("matrix", WEFT_Q8_0, matrix, SAMPLE_WIDTH, SAMPLE_WIDTH);
    tensors[1] = TENSOR("gain", WEFT_F16, gain, SAMPLE_WIDTH);
    return (weft_tensors){tensors, 2};
}

weft_tensor sample_input(void)
{
    static float x[SAMPLE_ROWS * SAMPLE_WIDTH];
    fill(WEFT_F32, x, SAMPLE_ROWS * SAMPLE_WIDTH, 11);
    return TENSOR("x", WEFT_F32, x, SAMPLE_ROWS, SAMPLE_WIDTH);
}

weft_status save_sample(const char *path, const char *external, weft_error *error)
{
    weft_graph *graph = sample_graph(), *defaults = sample_defaults();
    weft_gguf_entry note = {"note", WEFT_GGUF_TEXT("kept", 4)};
    weft_save_options options = {sizeof options,      sample_weights(), {&note, 1}, (const weft_graph *[]){defaults}, 1,
                                 .external = external};
    weft_status status = weft_archive_save(path, graph, &options, error);
    weft_graph_free(graph);
    weft_graph_free(defaults);
    return status;
}

sample_results run_sample(const weft_graph *graph, weft_tensors weights)
{
    weft_error error;
    sample_results results = {0};
    int32_t indices[] = {0, 1, 2};
    weft_symbol_range kept = {"kept", 4, 4};
    weft_plan *plan = weft_plan_new(graph, WEFT_OPTIONS(weft_plan_options, .ranges = &kept, .range_count = 1), &error);
    ASSERT_MADE(plan);
    weft_session *session = started(plan, weights);
    weft_tensors inputs = WEFT_TENSORS(sample_input(), TENSOR("indices", WEFT_I32, indices, SAMPLE_ROWS));
    weft_tensors outputs =
        WEFT_TENSORS(OUTPUT("y", results.y), OUTPUT("cache_sum", results.cache_sum), OUTPUT("best", results.best));
    for (int run = 0; run < 2; run++) ASSERT_OK(weft_run(session, inputs, outputs, &error));
    weft_session_free(session);
    return results;
}
