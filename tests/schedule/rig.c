/* Some mocks and a host to plan for, and a small model to plan. */
#include "schedule/rig.h"

#include "base/error.h"

weft_status try_open_rig(rig *r, const mock_traits *traits, size_t count, weft_error *error)
{
    *r = (rig){.count = count};
    r->options =
        (weft_plan_options){sizeof r->options, .devices = r->devices, .device_count = count + 1, .verify = true};
    for (size_t i = 0; i < count; i++) {
        r->mocks[i].traits = traits[i];
        if (!(r->devices[i] = mock_open(&r->mocks[i], i, error))) return error->code;
    }
    r->devices[count] = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = 1), error);
    return r->devices[count] ? WEFT_OK : error->code;
}

void open_rig(rig *r, const mock_traits *traits, size_t count)
{
    weft_error error;
    ASSERT_OK(try_open_rig(r, traits, count, &error));
}

void close_rig(rig *r)
{
    for (size_t i = 0; i <= r->count; i++) weft_device_release(r->devices[i]);
    for (size_t i = 0; i < r->count; i++) {
        const mock *closed = &r->mocks[i];
        if (closed->breach) FAIL("on mock %zu, %s", i, closed->breach);
        REQUIRE(!closed->counts.buffers && !closed->counts.programs && (closed->closing || !r->devices[i]));
    }
}

uint64_t total_bytes(const weft_plan *plan, size_t device)
{
    weft_memory_use use = weft_plan_memory(plan, device);
    return use.weights + use.state + use.scratch;
}

void assert_layers(const weft_plan *plan, const char *expected)
{
    char actual[LAYERS + 1] = {0};
    for (size_t layer = 0; layer < LAYERS && weft_plan_layer_device(plan, layer); layer++)
        for (size_t i = 0; weft_plan_device(plan, i); i++)
            if (weft_plan_device(plan, i) == weft_plan_layer_device(plan, layer)) actual[layer] = (char)('0' + i);
    assert_string_equal(actual, expected);
}

size_t count_transfers(const weft_plan *plan, size_t variant)
{
    size_t count = 0;
    for (size_t i = 0; weft_plan_stage(plan, variant, i); i++) count += weft_plan_stage(plan, variant, i)->from != NULL;
    return count;
}

static const char *const weight_names[LAYERS] = {"w0", "w1", "w2", "w3", "w4", "w5", "w6", "w7"};
static const char *const state_names[LAYERS] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"};

weft_graph *tower_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim rows = weft_symbol(g, "rows", 1, MOST_ROWS);
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(rows, weft_fixed(WIDTH)));
    for (int i = 0; i < LAYERS; i++) {
        if (i) weft_begin_layer(g);
        x = weft_add(g, weft_relu(g, weft_linear(g, x, weft_weight(g, weight_names[i], WEFT_F32, FIXED(WIDTH, WIDTH)))),
                     x);
        weft_value memory = weft_state(g, state_names[i], WEFT_F32, FIXED(MOST_ROWS, WIDTH));
        weft_write(g, weft_slice(g, memory, 0, weft_fixed(0), rows), x);
    }
    weft_output(g, "y", weft_unary(g, WEFT_IDENTITY, x));
    return g;
}

/* Each row of a weight adds one column and subtracts another. */
static int column_of(int layer, int row, bool adds)
{
    return (adds ? 7 * row + 3 * layer : 5 * row + layer + 1) % WIDTH;
}

weft_tensors tower_weights(void)
{
    static float weights[LAYERS][WIDTH][WIDTH];
    static weft_tensor tensors[LAYERS];
    for (int i = 0; i < LAYERS && !tensors[i].name; i++) {
        for (int row = 0; row < WIDTH; row++) {
            weights[i][row][column_of(i, row, true)]++;
            weights[i][row][column_of(i, row, false)]--;
        }
        tensors[i] = TENSOR(weight_names[i], WEFT_F32, weights[i], WIDTH, WIDTH);
    }
    return (weft_tensors){tensors, LAYERS};
}

weft_plan *plan_tower(const weft_plan_options *options, weft_error *error)
{
    weft_graph *g = tower_graph();
    weft_plan *plan = weft_plan_new(g, options, error);
    weft_graph_free(g);
    return plan;
}

void prepare_tower_run(tower_run *run, int rows)
{
    test_random random = {(uint64_t)rows};
    *run = (tower_run){.input = TENSOR("x", WEFT_F32, run->x, rows, WIDTH), .output = OUTPUT("y", run->y)};
    for (int i = 0; i < rows * WIDTH; i++) run->x[i / WIDTH][i % WIDTH] = (float)random_between(&random, -9, 9);
}

void check_tower_run(const tower_run *run)
{
    for (int row = 0; row < run->input.shape[0]; row++) {
        float sum[WIDTH], before[WIDTH];
        memcpy(sum, run->x[row], sizeof sum);
        for (int layer = 0; layer < LAYERS; layer++) {
            memcpy(before, sum, sizeof sum);
            for (int i = 0; i < WIDTH; i++) {
                float product = before[column_of(layer, i, true)] - before[column_of(layer, i, false)];
                sum[i] += product > 0 ? product : 0;
            }
        }
        for (int i = 0; i < WIDTH; i++)
            if (run->y[row][i] != sum[i]) FAIL("y[%d][%d] is %g, not %g", row, i, run->y[row][i], sum[i]);
    }
}

weft_status run_tower(weft_session *session, int rows, weft_error *error)
{
    tower_run run;
    prepare_tower_run(&run, rows);
    WEFT_TRY(weft_run(session, (weft_tensors){&run.input, 1}, (weft_tensors){&run.output, 1}, error));
    check_tower_run(&run);
    return WEFT_OK;
}
