/* The sizes of tensors, and copies of their rows. */
#include "support/test.h"
#include "tensor/types.h"

#define BYTES(...) weft_tensor_bytes(&(weft_tensor){.name = "t", __VA_ARGS__}, &bytes, &error)

TEST(sizes_follow_the_shape)
{
    weft_error error;
    size_t bytes = 0;
    ASSERT_OK(BYTES(WEFT_I64, 0));
    assert_int_equal(bytes, 8);
    ASSERT_OK(BYTES(WEFT_Q6_K, 3, {2, 3, 512}));
    assert_int_equal(bytes, 12 * 210);
    ASSERT_OK(BYTES(WEFT_F32, 2, {INT64_C(1) << 40, 0}));
    assert_int_equal(bytes, 0);
}

TEST(impossible_shapes_are_refused)
{
    weft_error error;
    size_t bytes = 0;
    ASSERT_FAILS(BYTES(WEFT_F32, 7), WEFT_INVALID, "rank 7");
    ASSERT_FAILS(BYTES(WEFT_F32, -1), WEFT_INVALID, "rank -1");
    ASSERT_FAILS(BYTES(WEFT_F32, 2, {0, -2}), WEFT_INVALID, "negative");
    ASSERT_FAILS(BYTES(WEFT_Q4_K, 2, {256, 576}), WEFT_INVALID, "rows of 576");
    ASSERT_FAILS(BYTES(WEFT_Q4_0, 0), WEFT_INVALID, "rows of 1");
    ASSERT_FAILS(BYTES(WEFT_F32, 1, {INT64_C(1) << 61}), WEFT_INVALID, "overflows");
    ASSERT_FAILS(BYTES(WEFT_F32, 3, {0, INT64_C(1) << 32, INT64_C(1) << 32}), WEFT_INVALID, "overflows");
    ASSERT_FAILS(BYTES(WEFT_Q8_0, 2, {2, 32}, .column_major = true), WEFT_INVALID, "column-major");
    ASSERT_FAILS(BYTES((weft_type)5, 0), WEFT_INVALID, "unknown type 5");
}

/* Where the block that is `index`th in row-major order lies. */
static int64_t stored_index(const weft_tensor *tensor, int64_t index)
{
    if (!tensor->column_major) return index;
    int64_t stored = 0;
    for (int axis = tensor->rank - 1; axis >= 0; index /= tensor->shape[axis--]) {
        int64_t stride = 1;
        for (int faster = 0; faster < axis; faster++) stride *= tensor->shape[faster];
        stored += index % tensor->shape[axis] * stride;
    }
    return stored;
}

static void check_rows(const weft_tensor *tensor, int64_t first, int64_t count, weft_type type)
{
    const weft_type_info *info = weft_type_describe(tensor->type);
    int64_t row_blocks = weft_tensor_row_length(tensor) / info->block_size;
    size_t block_bytes = (size_t)weft_bytes_of(weft_type_describe(type), info->block_size);
    char *rows = malloc((size_t)(count * row_blocks) * block_bytes + (count * row_blocks == 0));
    REQUIRE(rows);
    weft_tensor_copy_rows(tensor, first, count, type, rows);
    for (int64_t i = 0; i < count * row_blocks; i++) {
        const char *block = (char *)tensor->data + stored_index(tensor, first * row_blocks + i) * info->block_bytes;
        float expected[256];
        if (type == tensor->type) memcpy(expected, block, block_bytes);
        else weft_dequantize(tensor->type, block, expected, info->block_size, NULL);
        assert_memory_equal(rows + (size_t)i * block_bytes, expected, block_bytes);
    }
    free(rows);
}

TEST(rows_are_copied_from_any_order_and_address)
{
    static const int64_t longest[] = {0, 100, 70, 12, 5};
    test_random random = {1};
    weft_error error;
    for (int trial = 0; trial < 550; trial++) {
        const weft_type_info *info = weft_type_at((size_t)trial % 11);
        bool has_blocks = info->block_size > 1;
        weft_tensor tensor = {.type = info->type, .rank = (int)random_between(&random, has_blocks, 4)};
        for (int axis = 0; axis < tensor.rank; axis++)
            tensor.shape[axis] = random_between(&random, 0, has_blocks ? 3 : longest[tensor.rank]);
        if (has_blocks) tensor.shape[tensor.rank - 1] *= info->block_size;
        else tensor.column_major = random_between(&random, 0, 3) > 0;
        ASSERT_OK(weft_tensor_bytes(&tensor, &tensor.bytes, &error));
        unsigned char *memory = malloc(tensor.bytes + 1);
        REQUIRE(memory);
        /* Without that bit no float is a NaN, whose bits arithmetic may change. */
        for (size_t i = 0; i <= tensor.bytes; i++) memory[i] = random_bits(&random) & 0xbf;
        tensor.data = memory + 1;
        int64_t rows = weft_tensor_row_count(&tensor);
        int64_t first = random_between(&random, 0, rows);
        check_rows(&tensor, 0, rows, tensor.type);
        check_rows(&tensor, first, random_between(&random, 0, rows - first), WEFT_F32);
        free(memory);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_follow_the_shape),
        cmocka_unit_test(impossible_shapes_are_refused),
        cmocka_unit_test(rows_are_copied_from_any_order_and_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
