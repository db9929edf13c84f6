/* Writes the graphs that several tests share. */
#include "graph_files.h"

#include <weft/archive.h>

void save_graph(const char *path, weft_graph *graph, weft_tensors weights)
{
    weft_error error;
    ASSERT_OK(weft_archive_save(path, graph, WEFT_OPTIONS(weft_save_options, .weights = weights), &error));
    weft_graph_free(graph);
}

int enter_folder_of_graphs(void **state)
{
    enter_scratch_folder(state);
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "model.weft"));

    float gain[] = {10, 100};
    weft_graph *g = weft_graph_new();
    weft_shape shape = WEFT_SHAPE(weft_symbol(g, "n", 1, INT64_C(1) << 40), weft_fixed(2));
    weft_value x = weft_input(g, "x", WEFT_F32, shape), total = weft_state(g, "total", WEFT_F32, shape);
    weft_value scaled = weft_label(g, "scaled", weft_mul(g, x, weft_weight(g, "gain", WEFT_F32, FIXED(2))));
    weft_output(g, "y", weft_write(g, total, weft_add(g, total, scaled)));
    weft_output(g, "steps", weft_arange(g, WEFT_I32, weft_fixed(0), weft_symbol(g, "count", 0, 20)));
    save_graph("tally.weft", g, WEFT_TENSORS(TENSOR("gain", WEFT_F32, gain, 2)));
    return 0;
}

size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}
