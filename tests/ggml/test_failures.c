/* The plugin when memory cannot be had. */
#include "rig.h"
#include "support/allocations.h"

#include <weft/runtime.h>

static float matrix[COLUMNS * DEPTH], x[DEPTH];

static weft_status lack_of_memory(weft_error *error)
{
    return weft_fail(error, WEFT_NO_MEMORY, "%s", last_message);
}

/* A graph that fails is tried again, and must then work. Gives whether the first try did. */
static bool compute_at_last(const rig *test, int node)
{
    enum ggml_status status = compute_part(test, node, node + 1);
    if (status == GGML_STATUS_SUCCESS) return true;
    assert_int_equal(status, GGML_STATUS_ALLOC_FAILED);
    if (compute_part(test, node, node + 1) != GGML_STATUS_SUCCESS) FAIL("%s", last_message);
    return false;
}

/* The product has the weight packed, and the sum has it restored. */
static weft_status pack_and_restore(rig *test, weft_error *error)
{
    static float doubled[COLUMNS * DEPTH];
    tensor *weight = place(add_leaf(test->own, GGML_TYPE_F32, SIZES(DEPTH, COLUMNS)), test->weights, 0);
    tensor *input = add_leaf(test->own, GGML_TYPE_F32, SIZES(DEPTH));
    tensor *product = add_node(test->own, GGML_OP_MUL_MAT, SIZES(COLUMNS), weight, input);
    tensor *sum = add_node(test->own, GGML_OP_ADD, SIZES(DEPTH, COLUMNS), weight, weight);
    place_rest(test->own, test->scratch, 0);
    fill_randomly(test, weight, matrix);
    fill_randomly(test, input, x);
    bool multiplies = compute_at_last(test, 0);
    assert_true(plans.packed_bytes > 0 && is_product(product, matrix, x, NULL));
    bool adds = compute_at_last(test, 1);
    read_tensor(sum, doubled);
    for (int i = 0; i < COLUMNS * DEPTH; i++) REQUIRE(doubled[i] == 2 * matrix[i]);
    return multiplies && adds ? WEFT_OK : lack_of_memory(error);
}

static weft_status use_backend(const void *unused __attribute__((unused)), weft_error *error)
{
    ggml_backend_reg_t family = load_plugin();
    rig test = {.device = family->iface.get_device(family, 0), .own = new_sketch(8), .random = {7}};
    ggml_backend_buffer_type_t type = test.device->iface.get_buffer_type(test.device);
    *last_message = 0;
    test.backend = test.device->iface.init_backend(test.device, NULL);
    if (test.backend) test.weights = type->iface.alloc_buffer(type, 1 << 16);
    if (test.weights) test.scratch = type->iface.alloc_buffer(type, 1 << 16);
    if (test.weights) test.weights->usage = GGML_BACKEND_BUFFER_USAGE_WEIGHTS;
    weft_status status = test.scratch ? pack_and_restore(&test, error) : lack_of_memory(error);
    if (test.scratch) free_buffer(test.scratch);
    if (test.weights) free_buffer(test.weights);
    if (test.backend) test.backend->iface.free(test.backend);
    free_sketch(test.own);
    return status;
}

TEST(any_allocation_may_fail_and_the_graph_then_works_with_its_weight_whole)
{
    /* The device's own handle lasts as long as the process. */
    weft_error error;
    ASSERT_OK(use_backend(NULL, &error));
    fail_each_allocation_saying(use_backend, NULL, "out of memory");
}

static void *refuse(void *user __attribute__((unused)), size_t bytes __attribute__((unused)))
{
    return NULL;
}

static void release(void *user __attribute__((unused)), void *memory)
{
    free(memory);
}

TEST(a_write_that_is_lost_fails_every_graph_until_its_buffer_is_cleared_or_freed)
{
    for (int clears = 0; clears < 2; clears++) {
        rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_ANY);
        tensor *weight = place(add_leaf(test.own, GGML_TYPE_F32, SIZES(DEPTH, COLUMNS)), test.weights, 0);
        tensor *input = add_leaf(test.own, GGML_TYPE_F32, SIZES(DEPTH));
        tensor *product = add_node(test.own, GGML_OP_MUL_MAT, SIZES(COLUMNS), weight, input);
        place_rest(test.own, test.scratch, 0);
        fill_randomly(&test, input, x);
        compute(&test);

        /* The weight is packed by now, and restoring it takes memory. */
        weft_set_allocator(&(weft_allocator){refuse, release, NULL});
        fill_randomly(&test, weight, matrix);
        weft_set_allocator(NULL);
        for (int turn = 0; turn < 2; turn++) assert_int_equal(compute_part(&test, 0, 1), GGML_STATUS_FAILED);
        assert_non_null(strstr(last_message, "an earlier transfer to or from weft-cpu failed"));

        if (clears) {
            test.weights->iface.clear(test.weights, 0);
        } else {
            free_buffer(test.weights);
            place(weight, test.weights = new_buffer(test.device, 1 << 16, GGML_BACKEND_BUFFER_USAGE_WEIGHTS), 0);
        }
        fill_randomly(&test, weight, matrix);
        compute(&test);
        assert_true(is_product(product, matrix, x, NULL));
        close_rig(&test);
    }
}

TEST(a_name_reaches_the_log_as_one_line_of_text)
{
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_ANY);
    tensor *homeless = add_node(test.own, GGML_OP_FILL, SIZES(1), NULL, NULL);
    memset(homeless->name, 'a', sizeof homeless->name);
    memcpy(homeless->name, "\033[2J\n\xff", 6);
    assert_int_equal(compute_part(&test, 0, 1), GGML_STATUS_FAILED);
    assert_non_null(strstr(last_message, "'\\x1b[2J\\x0a\\xffaaa"));
    close_rig(&test);
}

int main(void)
{
    setenv("WEFT_GGML_DEVICES", "cpu", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail_and_the_graph_then_works_with_its_weight_whole),
        cmocka_unit_test(a_write_that_is_lost_fails_every_graph_until_its_buffer_is_cleared_or_freed),
        cmocka_unit_test(a_name_reaches_the_log_as_one_line_of_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
