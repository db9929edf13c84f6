/* The plugin's devices, what they accept, and what they do with weights and plans. */
#include "rig.h"

static float matrix[COLUMNS * DEPTH], x[DEPTH], added[COLUMNS];

typedef struct layer {
    tensor *weight, *input, *residual, *product, *sum;
} layer;

static layer add_layer(rig *test)
{
    layer made = {.weight = place(add_leaf(test->own, GGML_TYPE_F32, SIZES(DEPTH, COLUMNS)), test->weights, 64)};
    made.input = add_leaf(test->own, GGML_TYPE_F32, SIZES(DEPTH));
    made.residual = add_leaf(test->own, GGML_TYPE_F32, SIZES(COLUMNS));
    made.product = add_node(test->own, GGML_OP_MUL_MAT, SIZES(COLUMNS), made.weight, made.input);
    made.sum = add_node(test->own, GGML_OP_ADD, SIZES(COLUMNS), made.product, made.residual);
    return made;
}

static void load(rig *test, const layer *made)
{
    place_rest(test->own, test->scratch, 0);
    fill_randomly(test, made->weight, matrix);
    fill_randomly(test, made->input, x);
    fill_randomly(test, made->residual, added);
}

TEST(the_devices_that_are_named_are_listed_once_and_a_wrong_name_is_reported)
{
    ggml_backend_reg_t family = load_plugin();
    assert_non_null(strstr(last_message, "WEFT_GGML_DEVICES"));
    assert_non_null(strstr(last_message, "loom"));
    assert_int_equal(family->iface.get_device_count(family), 1);
    ggml_backend_dev_t device = family->iface.get_device(family, 0);
    struct ggml_backend_dev_props properties;
    device->iface.get_props(device, &properties);
    assert_string_equal(properties.name, "weft-cpu");
    assert_true(properties.memory_free > 0 && properties.memory_free <= properties.memory_total);
    ggml_backend_buffer_type_t type = device->iface.get_buffer_type(device);
    assert_null(type->iface.alloc_buffer(type, (size_t)1 << 60));
    assert_non_null(strstr(last_message, "out of memory"));
}

TEST(what_weft_lacks_is_not_supported_and_fails_by_name_if_it_comes_anyway)
{
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_COMPUTE);
    layer made = add_layer(&test);
    load(&test, &made);
    assert_true(test.device->iface.supports_op(test.device, made.product));
    for (int way = 0; way < 4; way++) {
        tensor product = *made.product, weight = *made.weight;
        if (way == 0) made.product->op = GGML_OP_SSM_SCAN;
        if (way == 1) made.weight->type = GGML_TYPE_IQ2_XXS;
        if (way == 2) made.weight->nb[1]++;
        if (way == 3) made.product->src[1] = NULL;
        assert_false(test.device->iface.supports_op(test.device, made.product));
        assert_int_equal(compute_part(&test, 0, 2), GGML_STATUS_FAILED);
        assert_non_null(strstr(last_message, made.product->name));
        *made.product = product;
        *made.weight = weight;
    }
    compute(&test);
    assert_true(is_product(made.sum, matrix, x, added));
    close_rig(&test);
}

TEST(memory_that_is_missing_or_foreign_fails_only_a_node_that_computes)
{
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_ANY);
    layer made = add_layer(&test);
    load(&test, &made);
    struct ggml_backend_buffer_type other_type = {0};
    struct ggml_backend_buffer other = {.buft = &other_type};
    made.input->buffer = &other;
    assert_int_equal(compute_part(&test, 0, 2), GGML_STATUS_FAILED);
    assert_non_null(strstr(last_message, "another device's memory"));
    made.input->data = NULL;
    assert_int_equal(compute_part(&test, 0, 2), GGML_STATUS_FAILED);
    assert_non_null(strstr(last_message, "has no memory"));
    test.own->graph.nodes[0] = made.input;
    assert_int_equal(compute_part(&test, 0, 1), GGML_STATUS_SUCCESS);
    close_rig(&test);
}

TEST(a_node_is_fused_away_only_if_nothing_else_could_read_it)
{
    enum { PRIVATE, FLAGGED, READ_LATER, VIEWED_LATER, WATCHED, BUILT_BY_HAND, IN_PLAIN_BUFFER, WAYS };
    for (int way = 0; way < WAYS; way++) {
        rig test = open_rig(way == IN_PLAIN_BUFFER ? GGML_BACKEND_BUFFER_USAGE_ANY : GGML_BACKEND_BUFFER_USAGE_COMPUTE);
        layer made = add_layer(&test);
        if (way == FLAGGED) made.product->flags |= GGML_TENSOR_FLAG_OUTPUT;
        tensor *read = made.product;
        if (way == VIEWED_LATER) read = lay_over(add_node(test.own, GGML_OP_VIEW, SIZES(8), read, NULL), read, 0);
        int end = test.own->graph.n_nodes;
        if (way == READ_LATER || way == VIEWED_LATER) add_node(test.own, GGML_OP_SQR, read->ne, read, NULL);
        if (way != BUILT_BY_HAND) count_uses(test.own);
        if (way == WATCHED) test.own->graph.size = 0;
        load(&test, &made);
        assert_int_equal(compute_part(&test, 0, end), GGML_STATUS_SUCCESS);
        assert_true(is_product(made.sum, matrix, x, added));
        assert_int_equal(plans.steps, way == PRIVATE ? 1 : 2);
        assert_int_equal(is_product(made.product, matrix, x, NULL), way != PRIVATE);
        close_rig(&test);
    }
}

TEST(a_plan_that_drops_a_result_does_not_serve_a_buffer_of_another_usage)
{
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_COMPUTE);
    layer made = add_layer(&test);
    count_uses(test.own);
    load(&test, &made);
    compute(&test);
    assert_false(is_product(made.product, matrix, x, NULL));
    test.scratch->usage = GGML_BACKEND_BUFFER_USAGE_ANY;
    compute(&test);
    assert_true(is_product(made.product, matrix, x, NULL));
    close_rig(&test);
}

TEST(a_node_that_the_graph_has_deselected_does_not_run)
{
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_COMPUTE);
    layer made = add_layer(&test);
    count_uses(test.own);
    load(&test, &made);
    made.product->flags = made.sum->flags = 0;
    compute(&test);
    assert_int_equal(plans.count, 0);
    close_rig(&test);
}

TEST(a_packed_weight_can_still_be_looked_up_viewed_read_and_written)
{
    enum { LOOKED_UP, VIEWED, READ, WRITTEN, CLEARED, WAYS };
    for (int way = 0; way < WAYS; way++) {
        rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_ANY);
        layer made = add_layer(&test);
        tensor *index = add_leaf(test.own, GGML_TYPE_I32, SIZES(1));
        tensor *looked_up = add_node(test.own, GGML_OP_GET_ROWS, SIZES(DEPTH), made.weight, index);
        tensor *view = lay_over(add_leaf(test.own, GGML_TYPE_F32, SIZES(DEPTH)), made.weight, 5 * sizeof x);
        tensor *copied = add_node(test.own, GGML_OP_CONT, SIZES(DEPTH), view, NULL);
        load(&test, &made);
        write_tensor(index, &(int32_t){5});
        assert_int_equal(compute_part(&test, 0, 2), GGML_STATUS_SUCCESS);
        assert_int_equal(plans.packed_bytes, sizeof matrix);

        float row[DEPTH];
        if (way == LOOKED_UP || way == VIEWED)
            assert_int_equal(compute_part(&test, 2 + way, 3 + way), GGML_STATUS_SUCCESS);
        if (way == CLEARED) test.weights->iface.clear(test.weights, 0);
        if (way == CLEARED) fill_randomly(&test, made.weight, matrix);
        if (way == WRITTEN) fill_randomly(&test, view, matrix + 5 * DEPTH);
        if (way != CLEARED) read_tensor(way == LOOKED_UP ? looked_up : way == VIEWED ? copied : view, row);
        if (way != CLEARED) assert_memory_equal(row, matrix + 5 * DEPTH, sizeof row);

        fill_randomly(&test, made.input, x);
        assert_int_equal(compute_part(&test, 0, 2), GGML_STATUS_SUCCESS);
        assert_true(is_product(made.sum, matrix, x, added));
        assert_int_equal(plans.packed_bytes, way == LOOKED_UP || way == CLEARED ? sizeof matrix : 0);
        close_rig(&test);
    }
}

TEST(a_plan_serves_again_until_anything_in_the_structure_changes)
{
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_ANY);
    tensor *whole = add_leaf(test.own, GGML_TYPE_F32, SIZES(DEPTH));
    tensor *view = lay_over(add_leaf(test.own, GGML_TYPE_F32, SIZES(4)), whole, 0);
    tensor *scaled = add_node(test.own, GGML_OP_SCALE, SIZES(4), view, NULL);
    place_rest(test.own, test.scratch, 0);
    fill_randomly(&test, whole, x);
    for (int turn = 0; turn < 32; turn++) {
        size_t factor = 2 + (turn & 1), step = 1 + (turn >> 1 & 1), first = turn >> 2 & 1;
        set_float_parameter(scaled, 0, (float)factor);
        view->nb[0] = step * sizeof(float);
        view->view_offs = first * sizeof(float);
        place(scaled, test.scratch, turn & 8 ? 1024 : 2048);
        place_rest(test.own, test.scratch, 0);
        test.own->graph.uid = (uint64_t)turn;
        compute(&test);
        float found[4];
        read_tensor(scaled, found);
        for (size_t i = 0; i < 4; i++) assert_true(found[i] == (float)factor * x[first + i * step]);
    }
    assert_int_equal(plans.count, 16);

    /* The same uid promises the same graph, so it is not even looked at. */
    scaled->op = GGML_OP_SSM_SCAN;
    compute(&test);
    close_rig(&test);
}

TEST(the_cache_is_bounded_and_keeps_what_is_in_use)
{
    enum { MANY = 1500 };
    rig test = open_rig(GGML_BACKEND_BUFFER_USAGE_ANY);
    tensor *scaled = add_node(test.own, GGML_OP_SCALE, SIZES(4), add_leaf(test.own, GGML_TYPE_F32, SIZES(4)), NULL);
    place_rest(test.own, test.scratch, 0);
    for (int turn = 0; turn < 2 * MANY; turn++) {
        set_float_parameter(scaled, 0, turn % 2 ? (float)turn : 0);
        compute(&test);
    }
    assert_int_equal(plans.count, 1 + MANY);
    set_float_parameter(scaled, 0, 1);
    compute(&test);
    assert_int_equal(plans.count, 2 + MANY);
    close_rig(&test);
}

int main(void)
{
    setenv("WEFT_GGML_DEVICES", "weft-cpu, cpu,loom", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_devices_that_are_named_are_listed_once_and_a_wrong_name_is_reported),
        cmocka_unit_test(what_weft_lacks_is_not_supported_and_fails_by_name_if_it_comes_anyway),
        cmocka_unit_test(memory_that_is_missing_or_foreign_fails_only_a_node_that_computes),
        cmocka_unit_test(a_node_is_fused_away_only_if_nothing_else_could_read_it),
        cmocka_unit_test(a_plan_that_drops_a_result_does_not_serve_a_buffer_of_another_usage),
        cmocka_unit_test(a_node_that_the_graph_has_deselected_does_not_run),
        cmocka_unit_test(a_packed_weight_can_still_be_looked_up_viewed_read_and_written),
        cmocka_unit_test(a_plan_serves_again_until_anything_in_the_structure_changes),
        cmocka_unit_test(the_cache_is_bounded_and_keeps_what_is_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
