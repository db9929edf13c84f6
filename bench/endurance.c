/* Prints resident memory through 10,000 cycles of loading, running and freeing a model, and 100,000 generated tokens.
 */
#include <weft/llm.h>

#include "base/clock.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CYCLES = 10000, TOKENS = 100000, REPORTS = 10, ROUND = 250 };

#define CONTEXT WEFT_OPTIONS(weft_context_options, .capacity = 2 * (int64_t)ROUND)

static void report(const char *what, long count, double start)
{
    char line[200] = "", *resident = line;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file && fgets(line, sizeof line, file)) strtol(line, &resident, 10);
    if (file) fclose(file);
    printf("%6ld %s  %8ld KiB resident  %6.1f s\n", count, what, strtol(resident, NULL, 10) * (getpagesize() / 1024),
           weft_seconds() - start);
    fflush(stdout);
}

static weft_status load_run_and_free(const char *path, weft_error *error)
{
    weft_model *model = weft_model_open(path, NULL, error);
    weft_context *context = weft_context_new(model, CONTEXT, error);
    const weft_generate_options *briefly = WEFT_OPTIONS(weft_generate_options, .limit = 2);
    weft_status status = context ? weft_generate(context, &(int32_t){1}, 1, briefly, NULL, error) : error->code;
    weft_context_free(context);
    weft_model_free(model);
    return status;
}

static weft_status run_cycles(const char *path, weft_error *error)
{
    double start = weft_seconds();
    for (long cycle = 1; cycle <= CYCLES; cycle++) {
        WEFT_TRY(load_run_and_free(path, error));
        if (cycle == 1 || cycle % (CYCLES / REPORTS) == 0) report("cycles", cycle, start);
    }
    return WEFT_OK;
}

static weft_status generate_rounds(weft_context *context, weft_sampler *sampler, weft_error *error)
{
    double start = weft_seconds();
    const weft_generate_options *options = WEFT_OPTIONS(weft_generate_options, .limit = ROUND, .sampler = sampler);
    for (long count = ROUND; count <= TOKENS; count += ROUND) {
        weft_generation result;
        WEFT_TRY(weft_sequence_trim(context, 0, 0, error));
        WEFT_TRY(weft_generate(context, &(int32_t){1}, 1, options, &result, error));
        if (result.count != ROUND) return WEFT_FAIL(error, WEFT_INVALID, "the model has no room for %d tokens", ROUND);
        if (count == ROUND || count % (TOKENS / REPORTS) == 0) report("tokens", count, start);
    }
    return WEFT_OK;
}

static weft_status run_tokens(const char *path, weft_error *error)
{
    weft_model *model = weft_model_open(path, NULL, error);
    weft_context *context = weft_context_new(model, CONTEXT, error);
    const weft_tokenizer *tokenizer = context ? weft_model_tokenizer(model, error) : NULL;
    weft_sampler *sampler = NULL;
    if (tokenizer) {
        weft_sampler_options options = weft_sampler_defaults();
        options.banned = weft_tokenizer_describe(tokenizer)->end_tokens;
        options.banned_count = weft_tokenizer_describe(tokenizer)->end_token_count;
        sampler = weft_sampler_new(weft_model_describe(model)->token_count, &options, error);
    }
    weft_status status = sampler ? generate_rounds(context, sampler, error) : error->code;
    weft_sampler_free(sampler);
    weft_context_free(context);
    weft_model_free(model);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: bench-endurance MODEL\n", stderr);
        return 2;
    }
    weft_error error;
    if (run_cycles(argv[1], &error) == WEFT_OK && run_tokens(argv[1], &error) == WEFT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
