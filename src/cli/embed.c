/* weft embed: prints the vector of a text, or of each line of a file. */
#include "base/error.h"
#include "cli/changes.h"
#include "cli/console.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/placement.h"
#include "cli/text.h"
#include "cli/watch.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { GROUP = 256 }; /* lines that are read before any is embedded, so a file of any size takes the same memory */

typedef struct embed_state {
    weft_model *model;
    weft_embedder *embedder;
    cli_lines lines;
    cli_bytes texts; /* the group's, end to end */
    weft_passage passages[GROUP];
    size_t token_counts[GROUP];
    float *vectors;
    size_t done, cut, first_cut; /* counts of texts, and the number of one */
} embed_state;

static weft_status open_embedder(embed_state *state, const cli_arguments *arguments, weft_error *error)
{
    static const char *const poolings[] = {
        [WEFT_EMBED_MEAN] = "mean", [WEFT_EMBED_CLS] = "cls", [WEFT_EMBED_LAST] = "last"};
    weft_embedder_options options = {
        .size = sizeof options,
        .longest = (int32_t)arguments->context,
        .batch = (int32_t)arguments->batch,
        .no_normalize = strcmp(arguments->normalization, "-1") == 0,
        .parse_special = !arguments->no_parse_special,
        .no_pack = arguments->no_pack,
        .progress = cli_progress(),
        .tracer = cli_tracer(),
    };
    for (weft_embed_pooling pooling = WEFT_EMBED_MEAN; arguments->pooling && pooling <= WEFT_EMBED_LAST; pooling++)
        if (strcmp(arguments->pooling, poolings[pooling]) == 0) options.pooling = pooling;
    state->model = cli_open_model(arguments, error);
    state->embedder = weft_embedder_new(state->model, &options, error);
    cli_clear_progress();
    if (!state->embedder) {
        cli_advise_on_memory(arguments, error);
        return error->code;
    }
    cli_note_weights_loaded(arguments);
    const weft_embedder_info *info = weft_embedder_describe(state->embedder);
    weft_log(WEFT_LOG_INFO, "%s pooling, over at most %d tokens", poolings[info->pooling], info->longest);
    state->vectors = weft_allocate(GROUP, (size_t)info->width * sizeof(float), error);
    return state->vectors ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status print_vector(const embed_state *state, const float *vector, size_t width, weft_error *error)
{
    for (size_t i = 0; i < width; i++)
        if (!isfinite(vector[i]))
            return WEFT_FAIL(error, WEFT_CORRUPT,
                             "%s: the vector of text %zu is not finite, so the weights are damaged",
                             weft_model_describe(state->model)->path, state->done);
    for (size_t i = 0; i < width; i++) printf("%s%.9g", i ? ", " : "[", (double)vector[i]);
    puts("]");
    return WEFT_OK;
}

static weft_status embed_group(embed_state *state, size_t count, weft_error *error)
{
    const weft_embedder_info *info = weft_embedder_describe(state->embedder);
    WEFT_TRY(weft_embed(state->embedder, state->passages, count, state->vectors, state->token_counts, error));
    for (size_t i = 0; i < count; i++) {
        state->done++;
        if (state->token_counts[i] > (size_t)info->longest && !state->cut++) state->first_cut = state->done;
        WEFT_TRY(print_vector(state, state->vectors + i * (size_t)info->width, (size_t)info->width, error));
    }
    return cli_flush(error);
}

static weft_status read_group(embed_state *state, size_t *count, weft_error *error)
{
    enum { MOST_BYTES = 1 << 24 };
    size_t most = isatty(state->lines.file) ? 1 : GROUP; /* a person waits for each answer */
    state->texts.count = 0;
    for (*count = 0; *count < most && state->texts.count < MOST_BYTES; ++*count) {
        const char *line = NULL;
        WEFT_TRY(cli_next_line(&state->lines, &line, error));
        if (!line) break;
        state->passages[*count].length = strlen(line);
        WEFT_TRY(cli_append(&state->texts, line, strlen(line), error));
    }
    for (size_t i = 0, start = 0; i < *count; start += state->passages[i++].length)
        state->passages[i].text = state->texts.items + start;
    return WEFT_OK;
}

static weft_status embed_all(embed_state *state, const cli_arguments *arguments, weft_error *error)
{
    if (!arguments->prompt) WEFT_TRY(cli_open_lines(&state->lines, arguments->prompt_file, error));
    if (open_embedder(state, arguments, error) != WEFT_OK || !state->vectors) return error->code;
    int32_t longest = weft_embedder_describe(state->embedder)->longest;
    cli_begin_phase("embedding");
    if (arguments->prompt) {
        state->passages[0] = (weft_passage){arguments->prompt, strlen(arguments->prompt)};
        WEFT_TRY(embed_group(state, 1, error));
        if (state->cut)
            weft_log(WEFT_LOG_WARNING, "the text has %zu tokens, and was cut to %d", state->token_counts[0], longest);
        return WEFT_OK;
    }
    for (size_t count = 1; count;) {
        WEFT_TRY(read_group(state, &count, error));
        WEFT_TRY(embed_group(state, count, error));
    }
    if (state->cut)
        weft_log(WEFT_LOG_WARNING, "%zu line%s cut to %d tokens; the first is line %zu", state->cut,
                 state->cut == 1 ? " was" : "s were", longest, state->first_cut);
    return WEFT_OK;
}

static weft_status embed(const cli_arguments *arguments, weft_error *error)
{
    embed_state state = {0};
    weft_status status = embed_all(&state, arguments, error);
    weft_free(state.vectors);
    weft_free(state.texts.items);
    cli_close_lines(&state.lines);
    weft_embedder_free(state.embedder);
    weft_model_free(state.model);
    return status;
}

const cli_command cli_embed = {"embed", EMBED, "-m MODEL (-p TEXT | -f FILE) [FLAGS]",
                               "Print the embedding of a text, or of each line of a file", embed};
