/* Times the opening of an exported model, and its graph against the one that its source builds in memory. */
#include "base/clock.h"

#include <weft/llm.h>
#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 21, PROMPT = 32 };

static void require(bool condition, const weft_error *error)
{
    if (condition) return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static int compare_seconds(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Leaves the values sorted. */
static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare_seconds);
    return values[ROUNDS / 2];
}

static void time_opening(const char *path)
{
    weft_error error;
    double opening[ROUNDS], decoding[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = weft_seconds();
        weft_archive *archive = weft_archive_open(path, NULL, &error);
        opening[round] = weft_seconds() - start;
        require(archive, &error);
        const weft_gguf_value *encoded = weft_gguf_find(weft_archive_describe(archive)->file, "weft.graph");
        start = weft_seconds();
        weft_graph *graph = weft_graph_decode(encoded->items, encoded->count, &error);
        decoding[round] = weft_seconds() - start;
        weft_graph_free(graph);
        weft_archive_close(archive);
    }
    double first = opening[0], middle = median(opening), graph = median(decoding);
    printf("opening: %.2f ms the first time; least %.2f ms, median %.2f ms, of which the graph takes %.2f ms\n",
           first * 1e3, opening[0] * 1e3, middle * 1e3, graph * 1e3);
}

static double time_run(weft_context *context, size_t count, float *logits)
{
    static const int32_t tokens[PROMPT];
    weft_error error;
    require(weft_sequence_trim(context, 0, 0, &error) == WEFT_OK, &error);
    double start = weft_seconds();
    require(weft_context_decode(context, &(weft_span){0, tokens, count, 1}, 1, logits, &error) == WEFT_OK, &error);
    return weft_seconds() - start;
}

/* The two take turns, and turns at going first, so that whatever else the machine does falls on both. */
static void compare_runs(weft_context *contexts[2], size_t count, float *logits)
{
    double seconds[2][ROUNDS], ratios[ROUNDS];
    for (int side = 0; side < 2; side++) time_run(contexts[side], count, logits);
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = round; turn < round + 2; turn++)
            seconds[turn % 2][round] = time_run(contexts[turn % 2], count, logits);
        ratios[round] = seconds[1][round] / seconds[0][round];
    }
    printf("a batch of %zu: %.2f ms built in memory, %.2f ms from the file; median ratio %.3f\n", count,
           median(seconds[0]) * 1e3, median(seconds[1]) * 1e3, median(ratios));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: bench-archive MODEL FILE.weft, where the file was exported from the model\n", stderr);
        return 2;
    }
    weft_error error;
    time_opening(argv[2]);
    weft_context *contexts[2];
    float *logits = NULL;
    for (int side = 0; side < 2; side++) {
        weft_model *model = weft_model_open(argv[1 + side], NULL, &error);
        contexts[side] = weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = 512), &error);
        require(contexts[side], &error);
        weft_free(logits);
        logits = weft_allocate((size_t)weft_model_describe(model)->vocabulary, sizeof *logits, &error);
        require(logits, &error);
        weft_model_free(model);
    }
    compare_runs(contexts, 1, logits);
    compare_runs(contexts, PROMPT, logits);
    weft_free(logits);
    for (int side = 0; side < 2; side++) weft_context_free(contexts[side]);
    return 0;
}
