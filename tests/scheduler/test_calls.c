/* The drop-in's smaller calls: single elements, transfers through a backend, plans, events and custom ops. */
#include "scheduler/graphs.h"

#include <math.h>

static struct ggml_context *context_with_memory(void)
{
    return ggml_init((struct ggml_init_params){1 << 20, NULL, false});
}

TEST(an_element_of_any_type_is_found_through_its_strides)
{
    const enum ggml_type types[] = {GGML_TYPE_I8,  GGML_TYPE_I16,  GGML_TYPE_I32,
                                    GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_F32};
    const char *const minus_two[] = {"\xfe", "\xfe\xff", "\xfe\xff\xff\xff", "\0\xc0", "\0\xc0", "\0\0\0\xc0"};
    struct ggml_context *context = context_with_memory();
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        struct ggml_tensor *plain = ggml_set_i32(ggml_new_tensor_2d(context, types[i], 3, 2), 7);
        struct ggml_tensor *turned = ggml_transpose(context, plain);
        ggml_set_f32_nd(turned, 0, 2, 0, 0, -2);
        ggml_set_i32_1d(turned, 1, 5);
        assert_memory_equal((char *)plain->data + 2 * plain->nb[0], minus_two[i], plain->nb[0]);
        assert_int_equal(ggml_get_i32_nd(plain, 0, 1, 0, 0), 5);
        assert_true(ggml_get_f32_nd(plain, 1, 1, 0, 0) == 7 && ggml_get_f32_1d(turned, 4) == -2);
    }
    int32_t integers[4];
    ggml_cpu_fp32_to_i32((const float[]){-2.9F, 1e20F, -INFINITY, NAN}, integers, 4);
    assert_memory_equal(integers, ((const int32_t[]){-2, INT32_MAX, INT32_MIN, 0}), sizeof integers);
    ggml_free(context);
}

TEST(transfers_through_a_backend_have_ended_when_they_return)
{
    ggml_backend_t backend = ggml_backend_cpu_init();
    struct ggml_context *context = new_context(), *older = context_with_memory();
    struct ggml_tensor *held = ggml_new_tensor_1d(context, GGML_TYPE_I8, 8), *loose = ggml_dup_tensor(older, held);
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, backend);
    ggml_backend_tensor_memset(held, '.', 0, 8);
    ggml_backend_tensor_set_async(backend, held, "z", 7, 1);
    ggml_backend_tensor_set_2d_async(backend, held, "ab-cd", 1, 2, 2, 3, 3);
    ggml_backend_tensor_copy_async(backend, backend, held, loose);
    ggml_backend_tensor_memset(loose, '!', 0, 1);
    char whole[9] = "", rows[] = "-----";
    ggml_backend_tensor_get_async(backend, loose, whole, 0, 8);
    ggml_backend_tensor_get_2d_async(backend, held, rows, 2, 1, 3, 2, 2);
    assert_string_equal(whole, "!ab.cd.z");
    assert_string_equal(rows, "b-c-.");
    ggml_backend_buffer_free(buffer);
    ggml_free(context);
    ggml_free(older);
    ggml_backend_free(backend);
}

TEST(a_plan_computes_its_graph_again_and_again)
{
    ggml_backend_t backend = ggml_backend_init_by_name("cpu", NULL);
    struct ggml_context *context = context_with_memory();
    struct ggml_tensor *count = ggml_new_f32(context, 1);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, ggml_scale_inplace(context, count, 3));
    ggml_backend_graph_plan_t plan = ggml_backend_graph_plan_create(backend, graph);
    ggml_backend_event_t event = ggml_backend_event_new(ggml_backend_get_device(backend));
    assert_int_equal(ggml_backend_graph_plan_compute(backend, plan), GGML_STATUS_SUCCESS);
    assert_int_equal(ggml_backend_graph_plan_compute(backend, plan), GGML_STATUS_SUCCESS);
    assert_int_equal(ggml_backend_graph_compute_async(backend, graph), GGML_STATUS_SUCCESS);
    ggml_backend_event_record(event, backend);
    ggml_backend_event_synchronize(event);
    assert_true(ggml_get_f32_1d(count, 0) == 27);
    ggml_backend_event_free(event);
    ggml_backend_graph_plan_free(backend, plan);
    ggml_free(context);
    ggml_backend_free(backend);
}

typedef const struct ggml_tensor *source;

static float value_of(source scalar)
{
    return ggml_get_f32_1d(scalar, 0);
}

static void subtract(struct ggml_tensor *y, source a, source b, int task, int tasks, void *user)
{
    (void)task, (void)tasks, (void)user;
    ggml_set_f32(y, value_of(a) - value_of(b));
}

static void spell(struct ggml_tensor *y, source a, source b, source c, int task, int tasks, void *user)
{
    (void)task, (void)tasks, (void)user;
    ggml_set_f32(y, 100 * value_of(a) + 10 * value_of(b) + value_of(c));
}

static void add_last_source(struct ggml_tensor *y, int task, int tasks, void *user)
{
    (void)task, (void)tasks;
    ggml_set_f32(y, value_of(y->src[1]) + *(const float *)user);
}

TEST(each_kind_of_custom_op_gets_its_sources_in_order)
{
    struct ggml_context *context = context_with_memory();
    struct ggml_tensor *two = ggml_new_f32(context, 2), *nine = ggml_sqr(context, ggml_new_f32(context, 3));
    struct ggml_tensor *seven = ggml_map_custom2(context, nine, two, subtract, 1, NULL);
    struct ggml_tensor *sources[] = {two,
                                     ggml_neg(context, ggml_map_custom3(context, seven, two, nine, spell, 1, NULL))};
    struct ggml_tensor *y =
        ggml_custom_4d(context, GGML_TYPE_F32, 1, 1, 1, 1, sources, 2, add_last_source, 1, &(float){0.5F});
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, y);
    assert_int_equal(ggml_graph_compute_with_ctx(context, graph, 2), GGML_STATUS_SUCCESS);
    assert_true(value_of(y) == -728.5F);
    ggml_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_element_of_any_type_is_found_through_its_strides),
        cmocka_unit_test(transfers_through_a_backend_have_ended_when_they_return),
        cmocka_unit_test(a_plan_computes_its_graph_again_and_again),
        cmocka_unit_test(each_kind_of_custom_op_gets_its_sources_in_order),
    };
    return cmocka_run_group_tests(tests, listen_to_log, NULL);
}
