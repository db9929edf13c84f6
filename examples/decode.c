/* Continues some token ids greedily with an exported model. It links only libweft, and knows no architecture. */
#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>

enum { PAGES = 2, LONGEST = 256 }; /* a page of the cache holds 128 positions */

/* The first sizes the cache, which is all that the file's defaults need to be told. */
static const weft_symbol_range ranges[] = {{"pages", PAGES, PAGES},
                                           {"pages_of_one", PAGES, PAGES},
                                           {"sequences", 1, 1},
                                           {"tokens", 1, LONGEST},
                                           {"wanted", 1, 1}};

static weft_tensor vector(const char *name, int32_t *items, int count)
{
    return (weft_tensor){name, WEFT_I32, 1, {count}, items, .bytes = (size_t)count * sizeof *items};
}

/* Adds tokens[first] up to tokens[end - 1] to the cache, and picks tokens[end]. */
static bool step(const weft_archive *archive, weft_session *session, int32_t *tokens, int first, int end,
                 weft_error *error)
{
    int32_t positions[LONGEST], count = end - first, last = count - 1;
    for (int i = 0; i < count; i++) positions[i] = first + i;
    weft_tensor given[] = {vector("tokens", tokens + first, count), vector("positions", positions, count),
                           vector("wanted", &last, 1)};
    weft_arguments *all = weft_archive_complete(archive, (weft_tensors){given, 3}, ranges, 1, error);
    bool ok = all && weft_run(session, all->inputs, WEFT_TENSORS(vector("best", tokens + end, 1)), error) == WEFT_OK;
    weft_arguments_free(all);
    return ok;
}

int main(int argc, char **argv)
{
    int32_t tokens[LONGEST];
    long wanted = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    int prompt = argc - 3;
    if (wanted < 1 || wanted > LONGEST - prompt) {
        fprintf(stderr, "Usage: decode FILE.weft COUNT TOKEN..., for at most %d tokens in all\n", LONGEST);
        return 2;
    }
    for (int i = 0; i < prompt; i++) tokens[i] = (int32_t)strtol(argv[3 + i], NULL, 10);

    weft_error error;
    weft_session *session = NULL;
    weft_archive *archive = weft_archive_open(argv[1], NULL, &error);
    if (archive) {
        const weft_archive_info *file = weft_archive_describe(archive);
        weft_output(file->graph, "best", weft_argmax(file->graph, weft_graph_find(file->graph, "logits"), -1));
        weft_plan *plan =
            weft_plan_new(file->graph, WEFT_OPTIONS(weft_plan_options, .ranges = ranges, .range_count = 5), &error);
        session = weft_session_new(plan, file->weights, &error);
        weft_plan_free(plan);
    }
    bool ok = session != NULL;
    for (int first = 0, end = prompt; ok && end < prompt + wanted; first = end++) {
        ok = step(archive, session, tokens, first, end, &error);
        if (ok) printf("%d%c", tokens[end], end + 1 < prompt + wanted ? ' ' : '\n');
    }
    if (!ok) fprintf(stderr, "%s\n", error.message);

    weft_session_free(session);
    weft_archive_close(archive);
    return ok ? 0 : 1;
}
