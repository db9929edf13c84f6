/* Times the planner on large graphs, and compares the arenas of seeded graphs with the most bytes alive at once. */
#include <weft/ops.h>
#include <weft/plan.h>

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <time.h>

enum { DEVICES = 3, WIDTH = 16, MOST_NODES = 100000, NAME_BYTES = 12, GRAPHS = 200 };

static weft_device *devices[DEVICES];
static char names[MOST_NODES][NAME_BYTES];
static weft_placement placements[MOST_NODES];
static weft_value values[MOST_NODES];

static weft_value chain(weft_graph *g, weft_value x, int nodes)
{
    for (int i = 0; i < nodes; i++) {
        if (i % 100 == 99) weft_begin_layer(g);
        x = weft_relu(g, x);
    }
    return x;
}

/* Each weight begins a layer. */
static weft_value linears(weft_graph *g, weft_value x, int nodes)
{
    weft_shape square = WEFT_SHAPE(weft_fixed(WIDTH), weft_fixed(WIDTH));
    for (int i = 0; i < nodes / 2; i++) x = weft_linear(g, x, weft_weight(g, names[i], WEFT_F32, square));
    return x;
}

/* Half of the values are alive at once. */
static weft_value wide(weft_graph *g, weft_value x, int nodes)
{
    for (int i = 0; i < nodes / 2; i++) values[i] = weft_relu(g, x);
    for (int i = 0; i < nodes / 2; i++) x = weft_add(g, x, values[i]);
    return x;
}

typedef struct workload {
    const char *name;
    weft_value (*build)(weft_graph *g, weft_value x, int nodes);
    size_t device_count;
    bool alternates; /* every step is on another device than the one before */
    bool searches;   /* memory limits decide the layers' devices */
} workload;

/* The process's own time, which other work on the machine disturbs less than it does the clock's. */
static weft_status time_plan(const workload *work, int nodes, weft_error *error)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_fixed(1), weft_fixed(WIDTH)));
    weft_output(g, "y", work->build(g, x, nodes));
    uint64_t limit = (uint64_t)nodes / 2 * WIDTH * WIDTH * sizeof(float) / DEVICES;
    weft_plan_options options = {sizeof options, .devices = devices, .device_count = work->device_count,
                                 .placements = placements, .placement_count = work->alternates ? (size_t)nodes / 2 : 0};
    const uint64_t memory[DEVICES] = {limit, limit};
    const double shares[DEVICES] = {1, 1};
    if (work->searches) options.memory = memory;
    else options.shares = shares;
    clock_t start = clock();
    weft_plan *plan = weft_plan_new(g, &options, error);
    if (plan) printf(" %8.1f", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
    weft_status status = plan ? WEFT_OK : error->code;
    weft_plan_free(plan);
    weft_graph_free(g);
    return status;
}

static weft_status time_plans(weft_error *error)
{
    static const int sizes[] = {MOST_NODES / 10, 3 * MOST_NODES / 10, MOST_NODES};
    static const workload workloads[] = {
        {"chain", chain, 1, false, false},
        {"chain", chain, DEVICES, false, false},
        {"linears", linears, 1, false, false},
        {"linears, fitted", linears, DEVICES, false, true},
        {"alternating", linears, DEVICES, true, false},
        {"wide", wide, 1, false, false},
    };
    printf("%-16s %7s %8d %8d %8d nodes, in ms\n", "graph", "devices", sizes[0], sizes[1], sizes[2]);
    for (size_t i = 0; i < WEFT_COUNT(workloads); i++) {
        printf("%-16s %7zu", workloads[i].name, workloads[i].device_count);
        for (size_t size = 0; size < WEFT_COUNT(sizes); size++) WEFT_TRY(time_plan(&workloads[i], sizes[size], error));
        putchar('\n');
    }
    return WEFT_OK;
}

static int below(uint64_t *seed, int count)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)count);
}

/* Each value is 1 to 64 KiB, and is made from the last one and from another of the last `reach`. */
static weft_graph *seeded_graph(uint64_t seed, int reach)
{
    enum { STEPS = 300, UNIT = 256 };
    weft_graph *g = weft_graph_new();
    values[0] = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_fixed(UNIT)));
    for (int i = 1; i < STEPS; i++) {
        weft_shape shape = WEFT_SHAPE(weft_fixed(1 + below(&seed, 64)), weft_fixed(UNIT));
        weft_shape strides = WEFT_SHAPE(weft_fixed(0), weft_fixed(1));
        weft_value other = values[i - 1 - below(&seed, i < reach ? i : reach)];
        values[i] = weft_add(g, weft_view(g, values[i - 1], weft_fixed(0), shape, strides),
                             weft_view(g, other, weft_fixed(0), shape, strides));
    }
    weft_output(g, "y", values[STEPS - 1]);
    return g;
}

static weft_status measure_arenas(int reach, weft_error *error)
{
    double sum = 0;
    double worst = 0;
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        weft_graph *g = seeded_graph(seed, reach);
        weft_plan *plan = weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .device = devices[0]), error);
        weft_graph_free(g);
        if (!plan) return error->code;
        weft_memory_use use = weft_plan_memory(plan, 0);
        weft_plan_free(plan);
        double excess = 100 * ((double)use.arena / (double)use.alive - 1);
        sum += excess;
        if (excess > worst) worst = excess;
    }
    printf("reach %3d: the arena exceeds what is alive by %.1f%% on average, %.1f%% at worst\n", reach, sum / GRAPHS,
           worst);
    return WEFT_OK;
}

static weft_status measure(weft_error *error)
{
    for (int i = 0; i < DEVICES; i++)
        if (!(devices[i] = weft_device_open("cpu", NULL, error))) return error->code;
    for (int i = 0; i < MOST_NODES; i++) {
        snprintf(names[i], NAME_BYTES, "w%d", i);
        placements[i] = (weft_placement){names[i], devices[i % DEVICES]};
    }
    WEFT_TRY(time_plans(error));
    for (int reach = 2; reach <= 128; reach *= 4) WEFT_TRY(measure_arenas(reach, error));
    return WEFT_OK;
}

int main(void)
{
    weft_error error = {0};
    weft_status status = measure(&error);
    if (status != WEFT_OK) fprintf(stderr, "bench-plan: %s\n", error.message);
    for (int i = 0; i < DEVICES; i++) weft_device_release(devices[i]);
    return status != WEFT_OK;
}
