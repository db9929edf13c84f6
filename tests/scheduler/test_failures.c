/* The drop-in when memory, a thread or a file cannot be had, in the calls whose signatures can say so. */
#include "faults/calls.h"
#include "ggml-backend-impl.h"
#include "gguf.h"
#include "scheduler/graphs.h"
#include "support/child.h"
#include "support/scratch.h"

#include <weft/runtime.h>

typedef enum way { WITH_GRAPH_ALLOCATOR, WITH_SCHEDULER, WITH_CALLBACKS, WAYS } way;

/* Builders cannot fail, so the model is built once. It goes through most kinds of rule. */
static struct {
    struct ggml_context *weights, *nodes;
    struct ggml_cgraph *graph;
    struct ggml_tensor *y;
    float expected[ROWS * WIDTH];
    bool is_known;
} model;

static void negate(struct ggml_tensor *y, const struct ggml_tensor *x, int task, int tasks, void *user)
{
    (void)user;
    for (int i = task; i < ggml_nelements(x); i += tasks) ggml_set_f32_1d(y, i, -ggml_get_f32_1d(x, i));
}

static void build_model(void)
{
    struct ggml_context *weights = model.weights = new_context(), *nodes = model.nodes = new_context();
    struct ggml_tensor *matrix = ggml_new_tensor_2d(weights, GGML_TYPE_F32, WIDTH, WIDTH);
    struct ggml_tensor *gains = ggml_new_tensor_1d(weights, GGML_TYPE_F32, WIDTH);
    struct ggml_tensor *kernel = ggml_new_tensor_2d(weights, GGML_TYPE_F32, 3, 3);
    struct ggml_tensor *table = ggml_new_tensor_2d(weights, GGML_TYPE_F32, WIDTH, ROWS);
    struct ggml_tensor *positions = ggml_cast(nodes, ggml_arange(nodes, 0, ROWS, 1), GGML_TYPE_I32);
    struct ggml_tensor *x = ggml_mul(nodes, ggml_rms_norm(nodes, ggml_get_rows(nodes, table, positions), 1e-5F), gains);
    x = ggml_reshape_3d(nodes, ggml_mul_mat(nodes, matrix, x), WIDTH, 1, ROWS);
    x = ggml_reshape_2d(nodes, ggml_rope(nodes, x, positions, WIDTH, GGML_ROPE_TYPE_NEOX), WIDTH, ROWS);
    struct ggml_tensor *keys = ggml_set_rows(nodes, ggml_cast(nodes, table, GGML_TYPE_F16), x, positions);
    x = ggml_reshape_2d(nodes, ggml_flash_attn_ext(nodes, x, keys, keys, NULL, 0.1F, 0, 0), WIDTH, ROWS);
    x = ggml_map_custom1(nodes, ggml_swiglu_split(nodes, x, ggml_soft_max(nodes, x)), negate, GGML_N_TASKS_MAX, NULL);
    model.y = ggml_group_norm(nodes, ggml_conv_2d_s1_ph(nodes, kernel, x), 1, 1e-5F);
    model.graph = ggml_new_graph(nodes);
    ggml_build_forward_expand(model.graph, model.y);
}

static void forget_memory(struct ggml_context *context)
{
    for (struct ggml_tensor *tensor = ggml_get_first_tensor(context); tensor;
         tensor = ggml_get_next_tensor(context, tensor))
        tensor->data = tensor->buffer = NULL;
}

/* The CPU's kind of buffer in which matrices are packed. */
static ggml_backend_buffer_type_t packing_type(void)
{
    ggml_backend_dev_get_extra_bufts_t extra_types = NULL;
    void *address = ggml_backend_reg_get_proc_address(ggml_backend_cpu_reg(), "ggml_backend_dev_get_extra_bufts");
    memcpy(&extra_types, &address, sizeof extra_types);
    return extra_types(ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0))[0];
}

static void load_weights(ggml_backend_buffer_t buffer)
{
    test_random random = {1};
    ggml_backend_buffer_set_usage(buffer, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    for (struct ggml_tensor *tensor = ggml_get_first_tensor(model.weights); tensor;
         tensor = ggml_get_next_tensor(model.weights, tensor)) {
        float values[WIDTH * WIDTH];
        for (int i = 0; i < ggml_nelements(tensor); i++) values[i] = random_float(&random);
        ggml_backend_tensor_set(tensor, values, 0, ggml_nbytes(tensor));
    }
}

static bool never_abort(void *user)
{
    (void)user;
    return false;
}

static bool watch_products(struct ggml_tensor *node, bool ask, void *user)
{
    (void)user;
    return !ask || node->op == GGML_OP_MUL_MAT;
}

static bool compute(ggml_backend_t backend, ggml_gallocr_t allocator, ggml_backend_sched_t scheduler)
{
    bool is_allocated =
        scheduler ? ggml_backend_sched_reserve(scheduler, model.graph) &&
                        ggml_backend_sched_alloc_graph(scheduler, model.graph)
                  : ggml_gallocr_reserve(allocator, model.graph) && ggml_gallocr_alloc_graph(allocator, model.graph);
    if (!is_allocated) return false;
    enum ggml_status status = scheduler ? ggml_backend_sched_graph_compute(scheduler, model.graph)
                                        : ggml_backend_graph_compute(backend, model.graph);
    if (status == GGML_STATUS_ALLOC_FAILED) return false;
    if (status != GGML_STATUS_SUCCESS) FAIL("%s", logged);
    if (!model.is_known) ggml_backend_tensor_get(model.y, model.expected, 0, sizeof model.expected);
    model.is_known = true;
    assert_holds(model.y, model.expected);
    return true;
}

/* A graph that fails is tried again, and must then give what it gives where nothing fails. */
static weft_status use_model(const void *argument, weft_error *error)
{
    way how = *(const way *)argument;
    forget_memory(model.weights);
    forget_memory(model.nodes);
    ggml_backend_t backend = ggml_backend_cpu_init();
    ggml_backend_buffer_t buffer =
        backend ? ggml_backend_alloc_ctx_tensors_from_buft(model.weights, packing_type()) : NULL;
    ggml_gallocr_t allocator = NULL;
    ggml_backend_sched_t scheduler = NULL;
    if (buffer && how == WITH_GRAPH_ALLOCATOR) allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    else if (buffer) scheduler = ggml_backend_sched_new(&backend, NULL, 1, GGML_DEFAULT_GRAPH_SIZE, false, false);
    if (scheduler && how == WITH_CALLBACKS) {
        ggml_backend_cpu_set_abort_callback(backend, never_abort, NULL);
        ggml_backend_sched_set_eval_callback(scheduler, watch_products, NULL);
    }
    bool works = false;
    if (allocator || scheduler) {
        ggml_backend_cpu_set_n_threads(backend, 2);
        load_weights(buffer);
        *logged = 0;
        works = compute(backend, allocator, scheduler);
        if (!works && !(*logged && compute(backend, allocator, scheduler))) FAIL("a second try fails: %s", logged);
    }
    ggml_backend_sched_free(scheduler);
    ggml_gallocr_free(allocator);
    ggml_backend_buffer_free(buffer);
    ggml_backend_free(backend);
    return works ? WEFT_OK : weft_fail(error, WEFT_NO_MEMORY, "the model failed: %s", logged);
}

static long allocations_left;

static void *allocate_but_once(void *user, size_t bytes)
{
    (void)user;
    return --allocations_left == 0 ? NULL : malloc(bytes);
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static int start_short_of_memory(long turn)
{
    allocations_left = turn;
    weft_set_allocator(&(weft_allocator){allocate_but_once, release, NULL});
    ggml_backend_free(ggml_backend_init_best());
    bool has_failed = allocations_left <= 0;
    allocations_left = 0;
    REQUIRE(!has_failed || *logged);
    REQUIRE(ggml_backend_reg_by_name("CPU") && ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU));
    weft_error error;
    ASSERT_OK(use_model(&(way){WITH_SCHEDULER}, &error));
    return has_failed;
}

/* The registry and the devices' own handles last as long as the process, so this comes first. */
TEST(a_start_that_lacks_memory_can_be_made_again)
{
    long turn = 1;
    while (run_in_child(start_short_of_memory, turn)) turn++;
    assert_true(turn > 4);
}

TEST(a_graph_that_fails_for_any_allocation_mapping_or_thread_works_the_next_time)
{
    for (way how = 0; how < WAYS; how++) {
        assert_true(fail_each_call(use_model, &how) >= 2);
        fail_each_allocation_saying(use_model, &how, "");
    }
}

static struct gguf_context *header;

static weft_status write_and_read(const void *unused __attribute__((unused)), weft_error *error)
{
    struct ggml_context *context = NULL;
    const char *path = scratch_path("files/model.gguf");
    *logged = 0;
    struct gguf_context *read = gguf_write_to_file(header, path, false)
                                    ? gguf_init_from_file(path, (struct gguf_init_params){false, &context})
                                    : NULL;
    /* What fails leaves the file of an earlier turn, and nothing beside it. */
    assert_int_equal(scratch_count("files"), 1);
    if (!read) return weft_fail(error, WEFT_NO_MEMORY, "%s", logged);
    assert_string_equal(gguf_get_val_str(read, gguf_find_key(read, "key")), "value");
    assert_true(ggml_get_f32_1d(ggml_get_tensor(context, "vector"), 7) == 3);
    gguf_free(read);
    ggml_free(context);
    return WEFT_OK;
}

TEST(a_file_that_cannot_be_written_or_read_gives_its_cause)
{
    struct ggml_context *context = ggml_init((struct ggml_init_params){4096, NULL, false});
    header = gguf_init_empty();
    gguf_set_val_str(header, "key", "value");
    gguf_add_tensor(header, ggml_set_name(ggml_set_f32(ggml_new_tensor_1d(context, GGML_TYPE_F32, 8), 3), "vector"));
    scratch_folder("files");
    assert_true(fail_each_call(write_and_read, NULL) >= 4);
    fail_each_allocation_saying(write_and_read, NULL, "memory");
    gguf_free(header);
    ggml_free(context);
}

static bool refuse_copy(ggml_backend_buffer_t buffer, const struct ggml_tensor *from, struct ggml_tensor *to)
{
    (void)buffer, (void)from, (void)to;
    return false;
}

TEST(a_copy_through_the_host_needs_no_memory)
{
    enum { COUNT = 3000 };
    static int32_t sent[COUNT], received[COUNT];
    for (int i = 0; i < COUNT; i++) sent[i] = i;
    struct ggml_context *context = new_context();
    struct ggml_tensor *from = ggml_new_tensor_1d(context, GGML_TYPE_I32, COUNT), *to = ggml_dup_tensor(context, from);
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors_from_buft(context, packing_type());
    buffer->iface.cpy_tensor = refuse_copy;
    ggml_backend_tensor_set(from, sent, 0, sizeof sent);
    allocations_left = 1;
    weft_set_allocator(&(weft_allocator){allocate_but_once, release, NULL});
    ggml_backend_tensor_copy(from, to);
    weft_set_allocator(NULL);
    assert_int_equal(allocations_left, 0);
    ggml_backend_tensor_get(to, received, 0, sizeof received);
    assert_memory_equal(received, sent, sizeof sent);
    ggml_backend_buffer_free(buffer);
    ggml_free(context);
}

int main(void)
{
    build_model();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_start_that_lacks_memory_can_be_made_again),
        cmocka_unit_test(a_graph_that_fails_for_any_allocation_mapping_or_thread_works_the_next_time),
        cmocka_unit_test(a_file_that_cannot_be_written_or_read_gives_its_cause),
        cmocka_unit_test(a_copy_through_the_host_needs_no_memory),
    };
    int failures = cmocka_run_group_tests(tests, listen_to_log, NULL);
    ggml_free(model.weights);
    ggml_free(model.nodes);
    return failures;
}
