/* Seeded graphs over seeded devices and options, each against a plain plan on one device and the host's model. */
#include "schedule/rig.h"
#include "support/random_graph.h"

enum { GRAPHS = WEFT_EMULATED ? 40 : 500, VALUE_BYTES = RANDOM_SIDE * RANDOM_SIDE * 4 };

typedef struct trial {
    test_random random;
    rig rig;
    uint64_t memory[MOCK_DEVICES + 1];
    double shares[MOCK_DEVICES + 1];
    weft_placement placements[3];
} trial;

/* How many plans did each thing that this test is for. */
typedef struct coverage {
    uint64_t planned;
    uint64_t on_three;
    uint64_t offloading;
    uint64_t overlapping;
    uint64_t moving_state;
} coverage;

static int64_t below(trial *t, int64_t count)
{
    return random_between(&t->random, 0, count - 1);
}

static void choose_devices(trial *t)
{
    mock_traits traits[MOCK_DEVICES] = {0};
    size_t count = (size_t)below(t, MOCK_DEVICES) + 1;
    for (mock_traits *one = traits; one < traits + count; one++) {
        int64_t rarity = (int64_t[]){2, 5, 12, 1000}[below(t, 4)];
        for (int op = 0; op < WEFT_OP_COUNT; op++) one->lacks |= (uint64_t)(below(t, rarity) == 0) << op;
        if (below(t, 3) == 0) one->lacks |= LACKS(FUSED_LINEAR);
        one->alignment = (uint64_t[]){8, 32, 256, 4096}[below(t, 4)];
        one->largest_buffer = (uint64_t[]){0, 0, 20000, 5000, 3 * VALUE_BYTES + 7, VALUE_BYTES, 100}[below(t, 7)];
        one->memory = below(t, 4) ? 0 : (uint64_t)(2000 + below(t, 40000));
        one->eager = below(t, 2);
        one->no_aside = below(t, 4) == 0;
        one->remote = below(t, 3) == 0;
        one->peers = below(t, 2);
    }
    open_rig(&t->rig, traits, count);
}

static void choose_options(trial *t)
{
    static const char *const names[] = {"s", "t", "w0", "w1", "w2", "w3"};
    weft_plan_options *options = &t->rig.options;
    for (size_t i = 0; i < t->rig.count; i++) {
        t->shares[i] = (double)below(t, 4) + (i == 0);
        uint64_t most = t->rig.mocks[i].traits.memory;
        t->memory[i] = below(t, 3) || most < 1 << 20 ? 0 : (uint64_t)below(t, 30000);
    }
    options->shares = below(t, 3) ? t->shares : NULL;
    options->memory = t->memory;
    options->device_layers = below(t, 2) ? 0 : (int)below(t, 9) - 1;
    options->placements = t->placements;
    options->placement_count = (size_t)below(t, 4);
    for (size_t i = 0; i < options->placement_count; i++)
        t->placements[i] = (weft_placement){names[below(t, 6)], t->rig.devices[below(t, (int64_t)t->rig.count + 1)]};
    options->no_fusion = below(t, 8) == 0;
    options->no_reuse = below(t, 8) == 0;
    options->depth = below(t, 2) ? RANDOM_RUNS : 1;
    options->pack = below(t, 2);
    options->offload_symbol = "n";
    options->offload_rows = below(t, 2) ? below(t, RANDOM_SIDE) + 1 : 0;
}

static void note_coverage(const trial *t, const weft_plan *plan, coverage *seen)
{
    bool moves_state = false, overlaps = false;
    size_t busy = 0;
    for (size_t i = 0; i < t->rig.count; i++) {
        busy += t->rig.mocks[i].counts.launches > 0;
        overlaps |= t->rig.mocks[i].counts.bytes_overlapped > 0;
    }
    for (size_t i = 0; weft_plan_stage(plan, 0, i); i++) {
        const char *port = weft_plan_stage(plan, 0, i)->port;
        moves_state |= port && weft_plan_find_port(plan, port)->role == WEFT_ROLE_STATE;
    }
    seen->planned++;
    seen->on_three += busy == MOCK_DEVICES;
    seen->offloading += weft_plan_stage(plan, 1, 0) != NULL;
    seen->overlapping += overlaps;
    seen->moving_state += moves_state;
}

static void check_plan(trial *t, const random_graph *graph, weft_plan *plan, int seed)
{
    weft_error error;
    weft_session *session = weft_session_new(plan, random_graph_weights(), &error);
    if (!session) FAIL("seed %d: %s", seed, error.message);
    for (size_t i = 0; i < t->rig.count; i++) {
        uint64_t held = t->rig.mocks[i].counts.bytes;
        if (held > total_bytes(plan, i) || (t->memory[i] && held > t->memory[i]))
            FAIL("seed %d: mock %zu holds %d bytes, and %d were planned", seed, i, (int)held,
                 (int)total_bytes(plan, i));
    }
    if (!(t->rig.options.depth > 1 ? random_graph_matches_in_flight : random_graph_matches)(graph, session))
        FAIL("seed %d differs", seed);
    weft_session_free(session);
}

TEST(any_sharing_of_a_graph_computes_what_one_device_does)
{
    coverage seen = {0};
    uint64_t graphs = getenv("WEFT_TEST_LONG") ? 20 * GRAPHS : GRAPHS;
    for (uint64_t seed = 0; seed < graphs; seed++) {
        weft_error error;
        trial t = {.random = {seed}};
        choose_devices(&t);
        choose_options(&t);
        random_graph *graph = random_graph_new(seed);
        weft_device *host = t.rig.devices[t.rig.count];
        weft_plan *plain =
            weft_plan_new(random_graph_of(graph),
                          WEFT_OPTIONS(weft_plan_options, .device = host, .no_fusion = true, .no_reuse = true), &error);
        ASSERT_MADE(plain);
        weft_session *session = started(plain, random_graph_weights());
        REQUIRE(random_graph_matches(graph, session));
        weft_session_free(session);

        weft_plan *plan = weft_plan_new(random_graph_of(graph), &t.rig.options, &error);
        /* Only a stated number of layers or a placement can ask for too much. */
        bool insists = t.rig.options.device_layers > 0 || t.rig.options.placement_count;
        if (!plan && !(insists && error.code == WEFT_NO_MEMORY)) FAIL("seed %d: %s", (int)seed, error.message);
        if (plan) check_plan(&t, graph, plan, (int)seed);
        if (plan) note_coverage(&t, plan, &seen);
        weft_plan_free(plan);
        random_graph_free(graph);
        close_rig(&t.rig);
    }
    print_message("%d planned: %d on three mocks, %d offload, %d overlap, %d move state\n", (int)seen.planned,
                  (int)seen.on_three, (int)seen.offloading, (int)seen.overlapping, (int)seen.moving_state);
    REQUIRE(seen.planned > graphs / 2 && seen.on_three && seen.offloading && seen.overlapping && seen.moving_state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sharing_of_a_graph_computes_what_one_device_does),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
