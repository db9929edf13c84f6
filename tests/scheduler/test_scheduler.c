/* The drop-in's scheduler, on the CPU and a worker in this process. */
#include "ggml-opencl.h"
#include "ggml-rpc.h"
#include "scheduler/graphs.h"

#include <weft/worker.h>

static weft_worker *worker;
static ggml_backend_t backends[2]; /* the worker's, and the CPU's */
static ggml_backend_sched_t scheduler;
static network *net; /* whose second half is on the worker */

static int set_up(void **state)
{
    (void)state;
    weft_error error;
    ASSERT_MADE(worker =
                    weft_worker_start(&(weft_worker_options){sizeof(weft_worker_options), .devices = "cpu"}, &error));
    REQUIRE(backends[0] = ggml_backend_rpc_init(weft_worker_endpoint(worker), 0));
    backends[1] = ggml_backend_cpu_init();
    scheduler = ggml_backend_sched_new(backends, NULL, 2, GGML_DEFAULT_GRAPH_SIZE, false, true);
    net = new_network(ggml_backend_cpu_buffer_type(), ggml_backend_get_default_buffer_type(backends[0]));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    ggml_backend_sched_free(scheduler);
    free_network(net);
    ggml_backend_free(backends[0]);
    ggml_backend_free(backends[1]);
    weft_worker_free(worker);
    return 0;
}

static enum ggml_status compute(void)
{
    ggml_backend_sched_reset(scheduler);
    REQUIRE(ggml_backend_sched_alloc_graph(scheduler, net->graph));
    feed(net);
    return ggml_backend_sched_graph_compute(scheduler, net->graph);
}

TEST(nodes_follow_their_weights_and_only_inputs_and_outputs_get_addresses)
{
    ggml_set_output(net->sums[2]);
    size_t sizes[2];
    ggml_backend_sched_reserve_size(scheduler, net->graph, sizes);
    REQUIRE(sizes[0] && sizes[1] && ggml_backend_sched_reserve(scheduler, net->graph) && !net->x->data);
    for (int turn = 0; turn < 4; turn++) {
        ggml_backend_cpu_set_n_threads(backends[1], 1 + turn % 2);
        assert_int_equal(compute(), GGML_STATUS_SUCCESS);
        assert_holds(net->sums[2], net->expected[2]);
        assert_holds(net->sums[3], net->expected[3]);
    }
    REQUIRE(!net->sums[0]->data && !net->products[3]->data && ggml_backend_buffer_is_host(net->sums[3]->buffer));
    assert_int_equal(ggml_backend_sched_get_n_splits(scheduler), 2);
    assert_int_equal(ggml_backend_sched_get_buffer_size(scheduler, backends[0]), sizes[0]);
    assert_ptr_equal(ggml_backend_sched_get_tensor_backend(scheduler, net->products[1]), backends[1]);
    assert_ptr_equal(ggml_backend_sched_get_tensor_backend(scheduler, net->sums[3]), backends[0]);
}

TEST(a_result_that_has_memory_on_a_device_is_written_there)
{
    ggml_backend_buffer_t buffer = ggml_backend_alloc_buffer(backends[0], sizeof net->input);
    assert_int_equal(ggml_backend_tensor_alloc(buffer, net->sums[0], ggml_backend_buffer_get_base(buffer)), 0);
    assert_int_equal(compute(), GGML_STATUS_SUCCESS);
    assert_holds(net->sums[0], net->expected[0]);
    assert_holds(net->sums[3], net->expected[3]);
    ggml_backend_buffer_free(buffer);
}

TEST(a_graph_that_works_logs_nothing)
{
    messages = 0;
    assert_int_equal(compute(), GGML_STATUS_SUCCESS);
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, false});
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, ggml_neg(context, net->matrices[0]));
    assert_int_equal(ggml_backend_graph_compute(backends[1], graph), GGML_STATUS_SUCCESS);
    assert_int_equal(messages, 0);
    ggml_free(context);
}

TEST(a_weight_that_changes_after_a_run_is_read_anew)
{
    assert_int_equal(compute(), GGML_STATUS_SUCCESS);
    ggml_backend_tensor_memset(net->matrices[3], 0, 0, ggml_nbytes(net->matrices[3]));
    assert_int_equal(compute(), GGML_STATUS_SUCCESS);
    assert_holds(net->sums[3], net->expected[2]);
}

typedef struct sightings {
    int count, most;
} sightings;

static bool look_at_products(struct ggml_tensor *node, bool ask, void *user)
{
    if (ask) return node->op == GGML_OP_MUL_MAT;
    sightings *seen = user;
    REQUIRE(node == net->products[seen->count] && node->src[0] == net->matrices[seen->count] && node->data);
    assert_holds(node->src[1], seen->count ? net->expected[seen->count - 1] : net->input);
    return ++seen->count < seen->most;
}

TEST(the_eval_callback_sees_nodes_and_their_sources_and_can_stop_the_graph)
{
    for (int most = 1; most <= LAYERS + 1; most++) {
        sightings seen = {0, most};
        ggml_backend_sched_set_eval_callback(scheduler, look_at_products, &seen);
        assert_int_equal(compute(), GGML_STATUS_SUCCESS);
        assert_int_equal(seen.count, most < LAYERS ? most : LAYERS);
        REQUIRE(!net->products[0]->data);
    }
    assert_holds(net->sums[3], net->expected[3]);
}

static bool count_down(void *user)
{
    return --*(int *)user < 0;
}

TEST(the_abort_callback_stops_a_graph_before_it_begins_and_while_it_runs)
{
    int refusals = 0;
    ggml_backend_cpu_set_abort_callback(backends[1], count_down, &refusals);
    assert_int_equal(compute(), GGML_STATUS_ABORTED);
    refusals = INT32_MAX;
    assert_int_equal(compute(), GGML_STATUS_SUCCESS);
    assert_holds(net->sums[3], net->expected[3]);

    /* Seconds of work, if it were all done. */
    struct ggml_context *context = new_context();
    struct ggml_tensor *square = ggml_new_tensor_2d(context, GGML_TYPE_F32, 512, 512), *power = square;
    for (int i = 0; i < 400; i++) power = ggml_mul_mat(context, square, power);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, power);
    ggml_backend_sched_reset(scheduler);
    REQUIRE(ggml_backend_sched_alloc_graph(scheduler, graph));
    ggml_set_f32(square, 0);
    ggml_set_f32(power, 1);
    refusals = 1;
    assert_int_equal(ggml_backend_sched_graph_compute(scheduler, graph), GGML_STATUS_ABORTED);
    REQUIRE(ggml_get_f32_1d(power, 0) == 1);
    ggml_free(context);
}

TEST(what_cannot_run_fails_with_its_cause)
{
    ggml_backend_sched_t alone = ggml_backend_sched_new(backends + 1, NULL, 1, 0, false, false);
    REQUIRE(!ggml_backend_sched_reserve(alone, net->graph) && strstr(logged, "none of the backends can use"));
    ggml_backend_sched_free(alone);

    struct ggml_cgraph *graph = ggml_new_graph_custom(net->contexts[0], 8, false);
    ggml_build_forward_expand(graph, ggml_silu_back(net->contexts[0], net->matrices[0], net->matrices[0]));
    assert_int_equal(ggml_backend_sched_graph_compute(scheduler, graph), GGML_STATUS_FAILED);
    REQUIRE(strstr(logged, "SILU_BACK"));

    assert_int_equal(compute(), GGML_STATUS_SUCCESS);
    weft_worker_free(worker);
    worker = NULL;
    for (int turn = 0; turn < 2; turn++) assert_int_equal(compute(), GGML_STATUS_FAILED);
}

static void note_task(struct ggml_tensor *result, const struct ggml_tensor *x, int task, int tasks, void *seen)
{
    (void)result, (void)x;
    ((int *)seen)[task] = tasks;
}

TEST(a_function_of_the_program_gets_its_tasks_and_only_the_hosts_memory)
{
    ggml_backend_cpu_set_n_threads(backends[1], 3);
    for (int turn = 0; turn < 3; turn++) {
        int seen[4] = {0}, tasks = turn == 1 ? 2 : GGML_N_TASKS_MAX;
        struct ggml_cgraph *graph = ggml_new_graph_custom(net->contexts[0], 8, false);
        ggml_build_forward_expand(graph,
                                  ggml_map_custom1(net->contexts[0], net->matrices[turn], note_task, tasks, seen));
        ggml_backend_sched_reset(scheduler);
        assert_int_equal(ggml_backend_sched_graph_compute(scheduler, graph),
                         turn < 2 ? GGML_STATUS_SUCCESS : GGML_STATUS_FAILED);
        assert_memory_equal(seen, ((const int[][4]){{3, 3, 3}, {2, 2}, {0}})[turn], sizeof seen);
    }
    REQUIRE(strstr(logged, "not in the host's memory"));
}

/* The bytes that a scheduler takes on `device` to multiply the network's input, repeated, by its first matrix. */
static size_t bytes_for_batch(ggml_backend_t device, int repeats, bool op_offload)
{
    ggml_backend_sched_t own =
        ggml_backend_sched_new((ggml_backend_t[]){device, backends[1]}, NULL, 2, 8, false, op_offload);
    struct ggml_context *context = new_context();
    struct ggml_tensor *x = ggml_new_tensor_2d(context, GGML_TYPE_F32, WIDTH, (int64_t)ROWS * repeats);
    struct ggml_tensor *y = ggml_add(context, x, ggml_relu(context, ggml_mul_mat(context, net->matrices[0], x)));
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, y);
    REQUIRE(ggml_backend_sched_alloc_graph(own, graph));
    for (size_t i = 0; i < (size_t)repeats; i++)
        ggml_backend_tensor_set(x, net->input, i * sizeof net->input, sizeof net->input);
    assert_int_equal(ggml_backend_sched_graph_compute(own, graph), GGML_STATUS_SUCCESS);
    assert_holds(y, net->expected[0]);
    size_t bytes = ggml_backend_sched_get_buffer_size(own, device);
    ggml_backend_sched_free(own);
    ggml_free(context);
    return bytes;
}

TEST(a_large_batch_takes_the_hosts_weights_to_a_gpu_but_not_to_a_worker)
{
    assert_int_equal(bytes_for_batch(backends[0], 11, true), 0);
    ggml_backend_t gpu = ggml_backend_opencl_init();
    if (!gpu) SKIP("there is no OpenCL device");
    assert_int_equal(bytes_for_batch(gpu, 10, true), 0);
    assert_int_equal(bytes_for_batch(gpu, 11, false), 0);
    assert_true(bytes_for_batch(gpu, 11, true) >= ggml_nbytes(net->matrices[0]));
    ggml_backend_free(gpu);
}

TEST(a_worker_is_a_family_and_tensors_copy_between_devices)
{
    ggml_backend_reg_t family = ggml_backend_rpc_add_server(weft_worker_endpoint(worker));
    assert_ptr_equal(family, ggml_backend_rpc_add_server(weft_worker_endpoint(worker)));
    size_t before = ggml_backend_dev_count();
    for (int turn = 0; turn < 2; turn++) ggml_backend_register(family);
    assert_int_equal(ggml_backend_dev_count(), before + 1);
    assert_ptr_equal(ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU), ggml_backend_get_device(backends[0]));
    ggml_backend_unload(family);
    assert_int_equal(ggml_backend_dev_count(), before);
    REQUIRE(!ggml_backend_rpc_init(weft_worker_endpoint(worker), 1));
    size_t free_bytes = 0, total_bytes = 0;
    ggml_backend_rpc_get_device_memory(weft_worker_endpoint(worker), 0, &free_bytes, &total_bytes);
    assert_in_range(free_bytes, 1, total_bytes);
    ggml_backend_rpc_get_device_memory(weft_worker_endpoint(worker), 1, &free_bytes, &total_bytes);
    REQUIRE(!free_bytes && !total_bytes);
    ggml_backend_rpc_start_server("127.0.0.1:port", NULL, 1, 0, NULL);
    REQUIRE(strstr(logged, "is not HOST:PORT"));
    REQUIRE(!ggml_backend_rpc_add_server("unix:" WEFT_BUILD_DIR "/no-worker") && strstr(logged, "no-worker"));
    ggml_backend_rpc_start_server(weft_worker_endpoint(worker), NULL, 1, 0, NULL);
    REQUIRE(strstr(logged, "in use"));

    ggml_backend_tensor_copy(net->matrices[0], net->matrices[2]);
    ggml_backend_tensor_copy(net->matrices[2], net->matrices[3]);
    ggml_backend_tensor_copy(net->matrices[3], net->matrices[1]);
    assert_memory_equal(net->matrices[0]->data, net->matrices[1]->data, ggml_nbytes(net->matrices[0]));
}

#define WITH_WORKER(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WORKER(nodes_follow_their_weights_and_only_inputs_and_outputs_get_addresses),
        WITH_WORKER(a_result_that_has_memory_on_a_device_is_written_there),
        WITH_WORKER(a_graph_that_works_logs_nothing),
        WITH_WORKER(a_weight_that_changes_after_a_run_is_read_anew),
        WITH_WORKER(the_eval_callback_sees_nodes_and_their_sources_and_can_stop_the_graph),
        WITH_WORKER(the_abort_callback_stops_a_graph_before_it_begins_and_while_it_runs),
        WITH_WORKER(what_cannot_run_fails_with_its_cause),
        WITH_WORKER(a_function_of_the_program_gets_its_tasks_and_only_the_hosts_memory),
        WITH_WORKER(a_large_batch_takes_the_hosts_weights_to_a_gpu_but_not_to_a_worker),
        WITH_WORKER(a_worker_is_a_family_and_tensors_copy_between_devices),
    };
    return cmocka_run_group_tests(tests, listen_to_log, NULL);
}
