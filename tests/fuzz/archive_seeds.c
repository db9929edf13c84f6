/* Writes the fuzzer's first inputs into a folder: the sample's file, and the bytes of its graph and of others. */
#include "archive/sample.h"
#include "support/random_graph.h"

#include <stdio.h>

static void write_graph(const char *folder, int number, const weft_graph *graph)
{
    char path[4096];
    size_t bytes = 0;
    snprintf(path, sizeof path, "%s/graph-%d", folder, number);
    void *encoded = weft_graph_encode(graph, &bytes, NULL);
    FILE *file = fopen(path, "wb");
    REQUIRE(encoded && file && fwrite(encoded, 1, bytes, file) == bytes && fclose(file) == 0);
    weft_free(encoded);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: fuzz-seeds FOLDER\n", stderr);
        return 2;
    }
    char path[4096];
    weft_error error;
    snprintf(path, sizeof path, "%s/sample.weft", argv[1]);
    ASSERT_OK(save_sample(path, NULL, &error));
    int count = 0;
    for (const char *const *name = (const char *[]){path, VERSION_1 "llama.weft", NULL}; *name; name++) {
        weft_archive *archive = weft_archive_open(*name, NULL, &error);
        ASSERT_MADE(archive);
        const weft_archive_info *info = weft_archive_describe(archive);
        write_graph(argv[1], count++, info->graph);
        for (size_t i = 0; i < info->default_count; i++) write_graph(argv[1], count++, info->defaults[i]);
        weft_archive_close(archive);
    }
    for (uint64_t seed = 1; seed <= 8; seed++) {
        random_graph *graph = random_graph_new(seed);
        write_graph(argv[1], count++, random_graph_of(graph));
        random_graph_free(graph);
    }
    return 0;
}
