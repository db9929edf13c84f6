/* The drop-in's devices, buffers and allocators, and computing on one backend. */
#include "ggml-backend-impl.h"
#include "ggml-cuda.h"
#include "ggml-metal.h"
#include "ggml-opencl.h"
#include "scheduler/graphs.h"

#include <weft/device.h>

TEST(the_cpu_is_registered_and_each_of_its_buffer_types_knows_it)
{
    ggml_backend_dev_t cpu = ggml_backend_dev_by_name("cpu");
    assert_ptr_equal(cpu, ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU));
    assert_ptr_equal(ggml_backend_dev_backend_reg(cpu), ggml_backend_reg_by_name("CPU"));
    struct ggml_backend_dev_props properties;
    ggml_backend_dev_get_props(cpu, &properties);
    REQUIRE(properties.type == GGML_BACKEND_DEVICE_TYPE_CPU && properties.caps.buffer_from_host_ptr);
    REQUIRE(properties.memory_free && properties.memory_free <= properties.memory_total);

    ggml_backend_dev_get_extra_bufts_t extra = NULL;
    void *address = ggml_backend_reg_get_proc_address(ggml_backend_cpu_reg(), "ggml_backend_dev_get_extra_bufts");
    memcpy(&extra, &address, sizeof extra);
    char memory[64];
    ggml_backend_buffer_t mapped = ggml_backend_dev_buffer_from_host_ptr(cpu, memory, sizeof memory, 0);
    ggml_backend_buffer_clear(mapped, 5);
    REQUIRE(memory[63] == 5 && ggml_backend_buffer_is_host(mapped) && !ggml_backend_buft_is_host(extra(cpu)[0]));
    assert_ptr_equal(ggml_backend_buft_get_device(ggml_backend_buffer_get_type(mapped)), cpu);
    assert_ptr_equal(ggml_backend_buft_get_device(ggml_backend_cpu_buffer_type()), cpu);
    assert_ptr_equal(ggml_backend_buft_get_device(extra(cpu)[0]), cpu);
    ggml_backend_buffer_free(mapped);
}

static void run_with_graph_allocator(ggml_backend_t backend)
{
    ggml_backend_buffer_type_t type = ggml_backend_get_default_buffer_type(backend);
    network *net = new_network(type, type);
    ggml_set_output(net->sums[0]);
    ggml_gallocr_t allocator = ggml_gallocr_new(type);
    size_t bytes = 0;
    ggml_gallocr_reserve_n_size(allocator, net->graph, NULL, NULL, &bytes);
    REQUIRE(ggml_gallocr_reserve(allocator, net->graph) && !net->x->data);
    for (int turn = 0; turn < 2; turn++) {
        REQUIRE(ggml_gallocr_alloc_graph(allocator, net->graph));
        feed(net);
        assert_int_equal(ggml_backend_graph_compute(backend, net->graph), GGML_STATUS_SUCCESS);
        assert_holds(net->x, net->input);
        assert_holds(net->sums[0], net->expected[0]);
        assert_holds(net->sums[3], net->expected[3]);
    }
    /* The input and the output that is marked, and at any time two sums and a product. */
    assert_int_equal(bytes, 5 * GGML_PAD(sizeof net->input, ggml_backend_get_alignment(backend)));
    assert_int_equal(ggml_gallocr_get_buffer_size(allocator, 0), bytes);
    ggml_gallocr_free(allocator);
    free_network(net);
    ggml_backend_free(backend);
}

TEST(the_graph_allocator_reuses_addresses_but_not_those_of_inputs_and_outputs)
{
    run_with_graph_allocator(ggml_backend_init_best());
}

TEST(direct_calls_give_a_backend_only_where_weft_has_the_device)
{
    ggml_backend_t backends[] = {ggml_backend_cuda_init(0), ggml_backend_metal_init(), ggml_backend_opencl_init()};
    const char *names[] = {"cuda", "metal", "opencl"};
    for (int i = 0; i < 3; i++) {
        weft_device_info info = {.size = sizeof info};
        assert_int_equal(backends[i] != NULL, weft_device_find(names[i], &info, NULL) == WEFT_OK);
    }
    assert_int_equal(ggml_backend_cuda_get_device_count() > 0, ggml_backend_is_cuda(backends[0]));
    REQUIRE(!ggml_backend_cuda_init(-1) && !ggml_backend_cuda_buffer_type(GGML_CUDA_MAX_DEVICES));
    assert_int_equal(ggml_backend_is_opencl(backends[2]), ggml_backend_opencl_buffer_type() != NULL);
    REQUIRE(!ggml_backend_is_metal(backends[2]) && !ggml_backend_is_cpu(backends[2]));
    for (int i = 0; i < 3; i++)
        if (backends[i]) run_with_graph_allocator(backends[i]);
}

TEST(each_node_goes_to_the_buffer_that_was_reserved_for_it)
{
    ggml_backend_buffer_type_t types[] = {ggml_backend_cpu_buffer_type(), ggml_backend_cpu_buffer_type()};
    network *net = new_network(types[0], types[0]);
    ggml_gallocr_t allocator = ggml_gallocr_new_n(types, 2);
    REQUIRE(!ggml_gallocr_alloc_graph(allocator, net->graph) && strstr(logged, "reserved first"));
    int buffers[4 * LAYERS] = {[4] = 1};
    REQUIRE(ggml_gallocr_reserve_n(allocator, net->graph, buffers, NULL) &&
            ggml_gallocr_alloc_graph(allocator, net->graph));
    REQUIRE(net->products[1]->buffer != net->x->buffer && net->products[2]->buffer == net->x->buffer);
    feed(net);
    assert_int_equal(ggml_graph_compute_with_ctx(net->context, net->graph, 1), GGML_STATUS_SUCCESS);
    assert_holds(net->sums[3], net->expected[3]);
    ggml_gallocr_free(allocator);
    free_network(net);
}

TEST(a_graph_that_has_grown_can_be_reserved_and_allocated_again)
{
    ggml_backend_buffer_type_t type = ggml_backend_cpu_buffer_type();
    network *net = new_network(type, type);
    ggml_gallocr_t allocator = ggml_gallocr_new(type);
    REQUIRE(ggml_gallocr_alloc_graph(allocator, net->graph));
    ggml_set_output(net->sums[3]);
    ggml_build_forward_expand(net->graph, ggml_repeat_4d(net->context, net->sums[3], WIDTH, ROWS, 100, 1));
    /* The old buffer is gone, so nothing may still point into it. */
    REQUIRE(ggml_gallocr_reserve(allocator, net->graph) && !net->x->data && !net->x->buffer);
    REQUIRE(ggml_gallocr_alloc_graph(allocator, net->graph));
    feed(net);
    assert_int_equal(ggml_graph_compute_with_ctx(net->context, net->graph, 1), GGML_STATUS_SUCCESS);
    assert_holds(net->sums[3], net->expected[3]);
    ggml_gallocr_free(allocator);
    free_network(net);
}

static size_t one_kibibyte(ggml_backend_buffer_type_t type)
{
    (void)type;
    return 1024;
}

TEST(a_context_is_spread_over_buffers_that_are_no_larger_than_their_type_allows)
{
    struct ggml_backend_buffer_type small = *ggml_backend_cpu_buffer_type();
    small.iface.get_max_size = one_kibibyte;
    struct ggml_context *context = new_context();
    REQUIRE(!ggml_backend_alloc_ctx_tensors_from_buft(context, &small));
    struct ggml_tensor *tensors[5];
    for (int i = 0; i < 5; i++) tensors[i] = ggml_new_tensor_1d(context, GGML_TYPE_I8, 512);
    struct ggml_tensor *view = ggml_view_1d(context, tensors[2], 4, 100);
    assert_int_equal(ggml_backend_alloc_ctx_tensors_from_buft_size(context, &small), 5 * 512);
    ggml_backend_buffer_t whole = ggml_backend_alloc_ctx_tensors_from_buft(context, &small);
    assert_int_equal(ggml_backend_buffer_get_size(whole), 5 * 512);
    REQUIRE(tensors[0]->buffer == tensors[1]->buffer && tensors[1]->buffer != tensors[2]->buffer);
    ggml_backend_buffer_set_usage(whole, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    assert_int_equal(ggml_backend_buffer_get_usage(tensors[4]->buffer), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    ggml_backend_buffer_clear(whole, 9);
    ggml_backend_tensor_set_2d(tensors[2], "ab-cd", 100, 2, 2, 3, 3);
    assert_memory_equal(view->data, "ab\tc", 4);
    assert_int_equal(ggml_get_i32_1d(tensors[4], 511), 9);

    struct ggml_tallocr allocator = ggml_tallocr_new(tensors[4]->buffer);
    assert_int_equal(ggml_tallocr_alloc(&allocator, ggml_new_tensor_1d(context, GGML_TYPE_I8, 513)),
                     GGML_STATUS_ALLOC_FAILED);
    ggml_backend_buffer_free(whole);
    ggml_free(context);
}

TEST(an_older_program_computes_in_its_contexts_own_memory)
{
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, false});
    struct ggml_tensor *halves = ggml_set_f32(ggml_new_tensor_2d(context, GGML_TYPE_F16, 3, 2), 1.5F);
    ggml_set_i32_nd(halves, 2, 0, 0, 0, -4);
    struct ggml_tensor *scaled = ggml_mul(context, ggml_cast(context, halves, GGML_TYPE_F32), ggml_new_f32(context, 2));
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, scaled);
    struct ggml_cplan plan = ggml_graph_plan(graph, 2, NULL);
    assert_int_equal(ggml_graph_compute(graph, &plan), GGML_STATUS_SUCCESS);
    struct ggml_tensor *turned = ggml_transpose(context, scaled);
    for (int i = 0; i < 6; i++) assert_int_equal(ggml_get_i32_1d(turned, i), i == 4 ? -8 : 3);
    ggml_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_is_registered_and_each_of_its_buffer_types_knows_it),
        cmocka_unit_test(the_graph_allocator_reuses_addresses_but_not_those_of_inputs_and_outputs),
        cmocka_unit_test(direct_calls_give_a_backend_only_where_weft_has_the_device),
        cmocka_unit_test(each_node_goes_to_the_buffer_that_was_reserved_for_it),
        cmocka_unit_test(a_graph_that_has_grown_can_be_reserved_and_allocated_again),
        cmocka_unit_test(a_context_is_spread_over_buffers_that_are_no_larger_than_their_type_allows),
        cmocka_unit_test(an_older_program_computes_in_its_contexts_own_memory),
    };
    return cmocka_run_group_tests(tests, listen_to_log, NULL);
}
