/* Times a tokenizer's loading, its encoding of long runs and of a file, and the sampler over its vocabulary. */
#include <weft/sampler.h>
#include <weft/tokenizer.h>

#include "base/error.h"
#include "base/mapping.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* The process's own time, which other work on the machine disturbs less than it does the clock's. */
static double milliseconds(void)
{
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static weft_status time_encoding(const weft_tokenizer *tokenizer, const char *name, const char *text, size_t length,
                                 weft_error *error)
{
    size_t count = 0;
    double start = milliseconds();
    int32_t *tokens = weft_tokenizer_encode(tokenizer, text, length, NULL, &count, error);
    if (!tokens) return error->code;
    printf("encode %-16s %8.1f ms  %zu bytes, %zu tokens\n", name, milliseconds() - start, length, count);
    weft_free(tokens);
    return WEFT_OK;
}

static weft_status time_runs(const weft_tokenizer *tokenizer, weft_error *error)
{
    enum { REPEATS = 200000 };
    static const struct {
        const char *name, *text;
    } units[] = {{"spaces", " "},          {"newlines", "\n"}, {"digits", "7"},   {"letters", "A"},
                 {"symbols", "<"},         {"CJK", "你"},      {"emoji", "🦙"}, {"combining marks", "\u0f73"},
                 {"invalid bytes", "\xff"}};
    static char text[4 * REPEATS + 1];
    for (size_t i = 0; i < WEFT_COUNT(units); i++) {
        char *end = text;
        for (int repeat = 0; repeat < REPEATS; repeat++) end = stpcpy(end, units[i].text);
        *end++ = '1'; /* a run that stops short of the end makes patterns backtrack */
        WEFT_TRY(time_encoding(tokenizer, units[i].name, text, (size_t)(end - text), error));
    }
    return WEFT_OK;
}

static weft_status time_picks(int32_t token_count, const char *name, const weft_sampler_options *options,
                              weft_error *error)
{
    enum { PICKS = 200 };
    float *logits = weft_allocate((size_t)token_count, sizeof *logits, error);
    weft_sampler *sampler = logits ? weft_sampler_new(token_count, options, error) : NULL;
    weft_status status = sampler ? WEFT_OK : error->code;
    for (uint32_t i = 0; sampler && i < (uint32_t)token_count; i++) logits[i] = (float)(i * 2654435761U) * 0x1p-27F;
    double start = milliseconds();
    int32_t token = 0;
    for (int i = 0; status == WEFT_OK && i < PICKS; i++) status = weft_sampler_pick(sampler, logits, &token, error);
    if (status == WEFT_OK) printf("pick   %-16s %8.3f ms\n", name, (milliseconds() - start) / PICKS);
    weft_sampler_free(sampler);
    weft_free(logits);
    return status;
}

static weft_status time_use(const weft_tokenizer *tokenizer, const weft_mapping *file, weft_error *error)
{
    int32_t token_count = weft_tokenizer_describe(tokenizer)->token_count;
    WEFT_TRY(time_runs(tokenizer, error));
    if (file->bytes) WEFT_TRY(time_encoding(tokenizer, "the file", (const char *)file->data, file->bytes, error));
    weft_sampler_options options = weft_sampler_defaults();
    WEFT_TRY(time_picks(token_count, "greedy", NULL, error));
    WEFT_TRY(time_picks(token_count, "defaults", &options, error));
    options.top_k = 0;
    return time_picks(token_count, "without top-k", &options, error);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fputs("usage: bench-text GGUF_OR_FOLDER [TEXT_FILE]\n", stderr);
        return 2;
    }
    weft_error error = {0};
    weft_mapping file = {0};
    double start = milliseconds();
    weft_tokenizer *tokenizer = weft_tokenizer_open(argv[1], &error);
    weft_status status = tokenizer ? WEFT_OK : error.code;
    if (tokenizer) {
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("load %27.1f ms  %d tokens, peak resident %ld MiB\n", milliseconds() - start,
               weft_tokenizer_describe(tokenizer)->token_count, usage.ru_maxrss / 1024);
    }
    if (status == WEFT_OK && argc == 3) status = weft_mapping_open(&file, argv[2], &error);
    if (status == WEFT_OK) status = time_use(tokenizer, &file, &error);
    if (status != WEFT_OK) fprintf(stderr, "bench-text: %s\n", error.message);
    weft_mapping_close(&file);
    weft_tokenizer_free(tokenizer);
    return status != WEFT_OK;
}
