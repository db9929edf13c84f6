/* Random graphs survive saving and loading, with the same bytes and results. */
#include "support/random_graph.h"
#include "support/scratch.h"

#include <weft/archive.h>

static char *saved(const char *name, const weft_graph *graph, weft_tensors weights, size_t *bytes)
{
    weft_error error;
    ASSERT_OK(
        weft_archive_save(scratch_path(name), graph, WEFT_OPTIONS(weft_save_options, .weights = weights), &error));
    return scratch_read(name, bytes);
}

TEST(random_graphs_keep_their_bytes_and_results)
{
    weft_error error;
    uint64_t count = getenv("WEFT_TEST_LONG") ? 3000 : WEFT_EMULATED ? 40 : 200;
    for (uint64_t seed = 1; seed <= count; seed++) {
        size_t bytes = 0, again_bytes = 0;
        random_graph *built = random_graph_new(seed);
        char *first = saved("first.weft", random_graph_of(built), random_graph_weights(), &bytes);
        weft_archive *archive = weft_archive_open(scratch_path("first.weft"), NULL, &error);
        ASSERT_MADE(archive);
        const weft_archive_info *info = weft_archive_describe(archive);
        char *again = saved("again.weft", info->graph, info->weights, &again_bytes);
        if (again_bytes != bytes || memcmp(first, again, bytes) != 0) FAIL("seed %d gives other bytes", (int)seed);

        weft_plan *plan = weft_plan_new(info->graph, WEFT_OPTIONS(weft_plan_options, .verify = true), &error);
        ASSERT_MADE(plan);
        weft_session *session = started(plan, info->weights);
        if (!random_graph_matches(built, session)) FAIL("seed %d gives other results", (int)seed);
        weft_session_free(session);
        weft_archive_close(archive);
        random_graph_free(built);
        free(first);
        free(again);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_keep_their_bytes_and_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
