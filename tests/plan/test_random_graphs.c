/* Seeded graphs on one device, against a model on the host. */
#include "support/random_graph.h"

enum { GRAPHS = WEFT_EMULATED ? 60 : 600 };

TEST(every_kind_of_plan_computes_what_the_model_does)
{
    weft_device *device = weft_device_open(NULL, NULL, NULL);
    uint64_t graphs = getenv("WEFT_TEST_LONG") ? 20 * GRAPHS : GRAPHS;
    for (uint64_t seed = 0; seed < graphs; seed++) {
        random_graph *graph = random_graph_new(seed);
        for (int way = 0; way < 4; way++) {
            weft_error error;
            weft_plan_options options = {sizeof options, device, .no_fusion = way & 1, .no_reuse = way & 2,
                                         .verify = true};
            weft_plan *plan = weft_plan_new(random_graph_of(graph), &options, &error);
            if (!plan) FAIL("seed %d, way %d: %s", (int)seed, way, error.message);
            weft_session *session = started(plan, random_graph_weights());
            if (!random_graph_matches(graph, session)) FAIL("seed %d, way %d differs", (int)seed, way);
            weft_session_free(session);
        }
        random_graph_free(graph);
    }
    weft_device_release(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_plan_computes_what_the_model_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
