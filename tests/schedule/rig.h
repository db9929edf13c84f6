/* Some mocks and a host to plan for, and a small model to plan. */
#ifndef WEFT_TESTS_RIG_H
#define WEFT_TESTS_RIG_H

#include "schedule/mock.h"

#define LACKS(op) (UINT64_C(1) << WEFT_OP_##op)

typedef struct rig {
    size_t count; /* of mocks, which is the host's index */
    mock mocks[MOCK_DEVICES];
    weft_device *devices[MOCK_DEVICES + 1];
    weft_plan_options options; /* with the devices and the verifier */
} rig;

/* Close the rig even if this fails. */
weft_status try_open_rig(rig *r, const mock_traits *traits, size_t count, weft_error *error);
/* Fails the test if a mock has noted a breach, or is still in use. */
void close_rig(rig *r);

/* Takes the traits of each mock. */
#define OPEN_RIG(r, ...)                                                                                               \
    open_rig(r, (mock_traits[]){__VA_ARGS__}, sizeof((mock_traits[]){__VA_ARGS__}) / sizeof(mock_traits))
void open_rig(rig *r, const mock_traits *traits, size_t count);

uint64_t total_bytes(const weft_plan *plan, size_t device);
/* The plan has these layers' devices, as digits that index its own. */
void assert_layers(const weft_plan *plan, const char *expected);
size_t count_transfers(const weft_plan *plan, size_t variant);

/* The tower: from x ["rows", WIDTH], each layer i adds relu(linear(x, "w<i>")) and writes the sum to state "s<i>". The
 * last sum is y. Its numbers are whole, so every plan must give the same bits. */
enum { LAYERS = 8, WIDTH = 64, MOST_ROWS = 8, WEIGHT_BYTES = WIDTH * WIDTH * 4, ROW_BYTES = WIDTH * 4 };

typedef struct tower_run {
    float x[MOST_ROWS][WIDTH];
    float y[MOST_ROWS][WIDTH];
    weft_tensor input;
    weft_tensor output;
} tower_run;

weft_graph *tower_graph(void);
weft_tensors tower_weights(void);
weft_plan *plan_tower(const weft_plan_options *options, weft_error *error);
void prepare_tower_run(tower_run *run, int rows);
/* Against plain loops. */
void check_tower_run(const tower_run *run);
/* Runs, and checks the result if that succeeds. */
weft_status run_tower(weft_session *session, int rows, weft_error *error);

#endif
