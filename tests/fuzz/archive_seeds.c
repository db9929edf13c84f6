/* The first inputs of the loader's fuzzer: the sample's file, and the bytes of its graph and of others. */
#include "archive/sample.h"
#include "fuzz/seeds.h"
#include "support/random_graph.h"

static void write_graph(const weft_graph *graph)
{
    size_t bytes = 0;
    void *encoded = weft_graph_encode(graph, &bytes, NULL);
    REQUIRE(encoded);
    write_seed(encoded, bytes);
    weft_free(encoded);
}

static void write_graphs_of(const char *path)
{
    weft_error error;
    weft_archive *archive = weft_archive_open(path, NULL, &error);
    ASSERT_MADE(archive);
    const weft_archive_info *info = weft_archive_describe(archive);
    write_graph(info->graph);
    for (size_t i = 0; i < info->default_count; i++) write_graph(info->defaults[i]);
    weft_archive_close(archive);
}

void write_seeds(void)
{
    weft_error error;
    const char *path = next_seed_path();
    ASSERT_OK(save_sample(path, NULL, &error));
    write_graphs_of(path);
    write_graphs_of(VERSION_1 "llama.weft");
    for (uint64_t seed = 1; seed <= 8; seed++) {
        random_graph *graph = random_graph_new(seed);
        write_graph(random_graph_of(graph));
        random_graph_free(graph);
    }
}
