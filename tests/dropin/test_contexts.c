/* Contexts, tensors and types in the drop-in, and what a wrong call says. The sizes are ggml 0.12.0's. */
#include "dropin/reports.h"

#include "ggml-backend.h"

#include "ggml-opt.h"

#include <math.h>
#include <weft/tensor.h>

TEST(a_context_sized_exactly_holds_that_and_no_more)
{
    assert_int_equal(ggml_tensor_overhead(), 368);
    assert_int_equal(ggml_graph_overhead_custom(1, false), 176);
    size_t bytes = 3 * ggml_tensor_overhead() + ggml_graph_overhead_custom(1, false);
    struct ggml_context *context = new_context(bytes, true);
    for (int i = 0; i < 3; i++) assert_null(ggml_new_tensor_1d(context, GGML_TYPE_F32, 1000)->data);
    ggml_new_graph_custom(context, 1, false);
    assert_int_equal(ggml_used_mem(context), bytes);
    ASSERT_ABORTS(ggml_new_buffer(context, 1), "48 bytes are needed, and 0 of 1280 are left");
    ggml_reset(context);
    assert_int_equal(ggml_used_mem(context), 0);
    assert_null(ggml_get_first_tensor(context));
    ggml_free(context);
}

TEST(tensors_lie_in_the_callers_memory_and_are_found_in_order)
{
    static _Alignas(16) char memory[4096];
    memset(memory, 1, sizeof memory);
    struct ggml_context *context = ggml_init((struct ggml_init_params){sizeof memory, memory, false});
    struct ggml_tensor *first = ggml_set_name(ggml_new_tensor_2d(context, GGML_TYPE_F32, 3, 3), "first");
    ggml_new_buffer(context, 5);
    struct ggml_tensor *row = ggml_view_1d(context, ggml_view_1d(context, first, 6, 12), 3, 12);
    assert_ptr_equal(first->data, memory + ggml_tensor_overhead());
    assert_ptr_equal(row->view_src, first);
    ggml_set_zero(row);
    assert_true(ggml_get_data_f32(first)[5] != 0 && ggml_get_data_f32(first)[6] == 0);
    assert_ptr_equal(ggml_get_next_tensor(context, first), row->src[0]);
    assert_ptr_equal(ggml_get_tensor(context, "first (view) (view)"), row);
    assert_null(ggml_get_tensor(context, "second"));
    assert_int_equal(ggml_get_max_tensor_size(context), 36);
    int64_t column = 0, line = 0;
    ggml_unravel_index(first, 7, &column, &line, NULL, NULL);
    assert_true(column == 1 && line == 2);
    assert_int_equal(strlen(ggml_format_name(first, "%s%100s", first->name, "")->name), GGML_MAX_NAME - 1);
    assert_memory_equal(first->name, "first ", 6);
    ggml_free(context);
}

TEST(strides_past_32_bits_survive_a_permutation)
{
    struct ggml_context *context = new_context(4096, true);
    struct ggml_tensor *large = ggml_new_tensor_3d(context, GGML_TYPE_F32, 1 << 16, 1 << 16, 2);
    assert_int_equal(ggml_permute(context, large, 0, 2, 1, 3)->nb[1], UINT64_C(1) << 34);
    ASSERT_ABORTS(ggml_set_1d(context, large, ggml_view_1d(context, large, 4, 0), UINT64_C(1) << 32), "below 2 GiB");
    ggml_free(context);
}

TEST(a_wrong_call_names_its_cause)
{
    struct ggml_context *context = new_context(4096, false);
    struct ggml_tensor *weights = ggml_set_name(ggml_new_tensor_2d(context, GGML_TYPE_F16, 4, 2), "weights");
    struct ggml_tensor *x = ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_F32, 5), "x");
    ASSERT_ABORTS(ggml_mul_mat(context, weights, x),
                  "MUL_MAT: needs rows of one length; it has 'weights' f16 [4, 2, 1, 1], 'x' f32 [5, 1, 1, 1]");
    ASSERT_ABORTS(ggml_view_1d(context, x, 5, 4), "20 bytes from 4 on do not lie within the 20 of 'x'");
    ASSERT_ABORTS(ggml_view_1d(context, x, 1, SIZE_MAX), "do not lie within");
    ASSERT_ABORTS(ggml_new_tensor_2d(context, GGML_TYPE_F32, INT64_C(1) << 31, INT64_C(1) << 31), "not enough space");
    ASSERT_ABORTS(ggml_new_tensor_1d(context, GGML_TYPE_F32, -1), "not enough space");
    ASSERT_ABORTS(ggml_new_tensor_1d(context, (enum ggml_type)4, 32), "there is no type 4");
    ASSERT_ABORTS(ggml_pool_1d(context, x, GGML_OP_POOL_MAX, 2, 0, 0), "POOL_1D: needs positive strides");
    ASSERT_ABORTS(ggml_abort("file.c", 7, "%d", 42), "file.c:7: 42");
    ASSERT_ABORTS(ggml_backend_sched_new(NULL, NULL, 17, 0, false, false), "from 1 to 16 backends");
    ggml_free(context);
}

TEST(what_is_not_implemented_fails_by_name)
{
    static float values[256];
    static char blocks[512];
    ASSERT_ABORTS(ggml_opt_result_init(), "ggml_opt_result_init: weft's ggml does not implement training");
    ASSERT_ABORTS(ggml_opt_default_params(NULL, GGML_OPT_LOSS_TYPE_SUM), "ggml_opt_default_params: ");
    ASSERT_ABORTS(ggml_build_backward_expand(NULL, NULL, NULL), "ggml_build_backward_expand: ");
    ASSERT_ABORTS(ggml_quantize_chunk(GGML_TYPE_TQ1_0, values, blocks, 0, 1, 256, NULL), "quantizing to tq1_0");
    ASSERT_ABORTS(ggml_get_type_traits(GGML_TYPE_IQ2_S)->to_float(blocks, values, 256), "iq2_s: weft's ggml does not");
    ggml_opt_free(NULL);
}

TEST(each_type_of_wefts_converts_as_weft_does)
{
    enum { COUNT = 512 };
    static float values[COUNT], found[COUNT], expected[COUNT];
    static char blocks[2][2 * COUNT];
    test_random random = {1};
    weft_error error;
    for (int i = 0; i < COUNT; i++) values[i] = random_float(&random);
    const weft_type_info *info = NULL;
    for (size_t i = 0; (info = weft_type_at(i)); i++) {
        const struct ggml_type_traits *traits = ggml_get_type_traits((enum ggml_type)info->type);
        assert_int_equal(traits->blck_size, info->block_size);
        assert_int_equal(traits->type_size, info->block_bytes);
        if (info->type == WEFT_F32 || info->kind == WEFT_INTEGER) continue;
        traits->from_float_ref(values, blocks[0], COUNT);
        traits->to_float(blocks[0], found, COUNT);
        ASSERT_OK(weft_quantize(info->type, values, blocks[1], COUNT, &error));
        ASSERT_OK(weft_dequantize(info->type, blocks[1], expected, COUNT, &error));
        assert_memory_equal(found, expected, sizeof found);
    }
}

TEST(rows_are_valid_only_if_whole_and_finite)
{
    static ggml_fp16_t blocks[40][17];
    listen_for_reports(false);
    assert_true(ggml_validate_row_data(GGML_TYPE_Q8_0, blocks, sizeof blocks));
    assert_false(ggml_validate_row_data(GGML_TYPE_Q8_0, blocks, 33));
    assert_false(ggml_validate_row_data(GGML_TYPE_COUNT, blocks, 34));
    blocks[39][0] = ggml_fp32_to_fp16(INFINITY);
    assert_false(ggml_validate_row_data(GGML_TYPE_Q8_0, blocks, sizeof blocks));
    ASSERT_REPORTED("element 1248 is infinite or NaN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_sized_exactly_holds_that_and_no_more),
        cmocka_unit_test(tensors_lie_in_the_callers_memory_and_are_found_in_order),
        cmocka_unit_test(strides_past_32_bits_survive_a_permutation),
        cmocka_unit_test(a_wrong_call_names_its_cause),
        cmocka_unit_test(what_is_not_implemented_fails_by_name),
        cmocka_unit_test(each_type_of_wefts_converts_as_weft_does),
        cmocka_unit_test(rows_are_valid_only_if_whole_and_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
