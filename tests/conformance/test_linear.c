/* Matrix products, below, at and above each tile, for every type of weight. */
#include "operands.h"

#include "base/memory.h"

TRIAL(panels_and_token_tiles)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(columns, 1, 7, 8, 9, 16, 17, 31, 32, 33, 64, 75);
    RERUN(1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 13, 25);
    int64_t depth = whole_blocks(type, 67);
    expect(linear(input(exact_activations(SIZES(ROWS, depth))), weight(random_weights(type, SIZES(columns, depth)))));
}

TRIAL(depths_in_whole_blocks)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(least_depth, 0, 32, 64, 288, 576, 1024, 1056, 2080, 5632);
    ANY(columns, 32, 35);
    RERUN(1, 2, 7);
    int64_t depth = whole_blocks(type, least_depth);
    expect(linear(input(exact_activations(SIZES(ROWS, depth))), weight(random_weights(type, SIZES(columns, depth)))));
}

TRIAL(floats_take_any_depth)
{
    EACH_TYPE(type, FLOATS);
    EACH(depth, 1, 2, 3, 7, 8, 9, 15, 17, 31, 33, 255, 257, 1027);
    ANY(columns, 32, 37);
    RERUN(1, 3, 8);
    array *x = input(uniform(WEFT_F32, SIZES(ROWS, depth), -2, 2));
    expect(linear(x, weight(random_weights(type, SIZES(columns, depth)))));
}

TRIAL(many_tokens_or_many_columns)
{
    const int64_t cases[][3] = {{530, 32, 32}, {150, 40, 1024}, {1, 1040, 256}, {19, 275, 256}, {3, 0, 256}};
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH_BELOW(which, WEFT_COUNT(cases));
    int64_t rows = cases[which][0], columns = cases[which][1], depth = whole_blocks(type, cases[which][2]);
    expect(linear(input(exact_activations(SIZES(rows, depth))), weight(random_weights(type, SIZES(columns, depth)))));
}

/* With this many columns, a CPU thread takes two or three distant panels together. */
TRIAL(few_tokens_and_many_panels)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(columns, 9 * 32, 20 * 32 + 5);
    RERUN(1, 2, 3, 4, 6);
    int64_t depth = whole_blocks(type, 300);
    expect(linear(input(exact_activations(SIZES(ROWS, depth))), weight(random_weights(type, SIZES(columns, depth)))));
}

/* Random data would never fill a 16-bit sum. */
TRIAL(extreme_codes_do_not_saturate)
{
    EACH_TYPE(type, QUANTIZED);
    RERUN(1, 7);
    int64_t depth = 3 * weft_type_describe(type)->block_size;
    array *x = zeros(WEFT_F32, SIZES(ROWS, depth));
    for (int64_t i = 0; i < x->count; i++) x->values[i] = i / depth % 2 ? 127 : -127;
    array *matrix = weight(extreme_weights(type, depth));
    expect(linear(input(x), matrix));
    expect(linear(unary(WEFT_NEGATE, x), matrix));
}

TRIAL(activations_of_any_magnitude)
{
    /* Past F16's range on both sides, since a block's scale and sum must not be kept in one. */
    const double magnitudes[] = {1, 0, 1e-12, 1e12, 1e-30};
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH_BELOW(magnitude, WEFT_COUNT(magnitudes));
    RERUN(1, 6);
    array *x = uniform(WEFT_F32, SIZES(ROWS, 256), -magnitudes[magnitude], magnitudes[magnitude]);
    for (int64_t i = 32; i < 64; i++) x->values[i] = 0;
    expect(linear(input(x), weight(random_weights(type, SIZES(32, 256)))));
}

/* With one weight in a row the bound on rounding is tight, so truncating or a wider block would show. */
TRIAL(activations_round_to_nearest_in_blocks_of_32)
{
    EACH(type, WEFT_Q4_0, WEFT_Q8_0, WEFT_Q6_K);
    RERUN(1, 9);
    array *x = uniform(WEFT_F32, SIZES(ROWS, 256), -1, 1), *identity = zeros(type, SIZES(256, 256));
    for (int64_t i = 0; i < x->count; i += 100) x->values[i] *= 1000;
    for (int64_t i = 0; i < 256; i++) identity->values[i * 257] = 1;
    expect(linear(input(x), weight(identity)));
}

TRIAL(a_nan_spoils_its_own_row_and_no_other)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(position, 0, 77, 255);
    RERUN(1, 7);
    array *x = exact_activations(SIZES(ROWS, 256));
    x->values[resolve(ROWS) / 2 * 256 + position] = NAN;
    expect(linear(input(x), weight(random_weights(type, SIZES(32, 256)))));
}

TRIAL(activations_of_any_rank_and_layout)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_Q4_0, WEFT_Q6_K);
    EACH_BELOW(layout, FORM_COUNT);
    RERUN(3, 1, 0);
    int64_t depth = whole_blocks(type, 40);
    array *matrix = weight(random_weights(type, SIZES(32, depth)));
    expect(linear(laid_out(layout, input, exact_activations(SIZES(depth))), matrix));
    expect(linear(laid_out(layout, input, exact_activations(SIZES(ROWS, depth))), matrix));
    expect(linear(laid_out(layout, input, exact_activations(SIZES(2, ROWS, 2, depth))), matrix));
    expect(linear(broadcast(input(exact_activations(SIZES(depth))), SIZES(ROWS, depth)), matrix));
}

TRIAL(weights_that_are_views_or_inputs)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    RERUN(1, 6);
    int64_t depth = whole_blocks(type, 40);
    array *x = input(exact_activations(SIZES(ROWS, depth)));
    array *joined = weight(random_weights(type, SIZES(64, depth)));
    expect(linear(x, slice(joined, 0, 32, 64)));
    expect(linear(x, slice(joined, 0, 3, ROWS + 11)));
    expect(linear(x, joined));
    expect(linear(x, slice(weight(random_weights(type, SIZES(32, 2 * depth))), 1, depth, 2 * depth)));
    expect(linear(x, reshape(weight(random_weights(type, SIZES(16, 2 * depth))), SIZES(32, depth))));
    expect(linear(x, input(random_weights(type, SIZES(ROWS, depth)))));
    if (is_kind(type, WEFT_QUANTIZED)) return;
    expect(linear(x, laid_out(REVERSED, weight, random_weights(type, SIZES(32, depth)))));
    expect(linear(x, laid_out(STEPPED, weight, random_weights(type, SIZES(9, depth)))));
}

/* As in a model whose output layer is its embedding table: packing must suit every use. */
TRIAL(one_weight_serves_several_ops)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(columns, 32, 37);
    EACH(copied, false, true);
    RERUN(1, 40);
    int64_t depth = whole_blocks(type, copied ? 70 : 600);
    array *table = weight(random_weights(type, SIZES(columns, depth)));
    expect(gather_rows(table, input(uniform(WEFT_I32, SIZES(ROWS), 0, (double)columns - 1))));
    expect(linear(input(exact_activations(SIZES(ROWS, depth))), table));
    if (copied) expect(cast(table, WEFT_F32));
}

static const sizes batches[][2] = {
    {{1, {3}}, {1, {3}}}, {{0, {0}}, {1, {3}}},       {{2, {2, 3}}, {0, {0}}},
    {{1, {2}}, {1, {1}}}, {{2, {2, 1}}, {2, {1, 3}}}, {{4, {2, 1, 2, 1}}, {3, {2, 2, 2}}},
    {{1, {0}}, {1, {0}}},
};

static sizes matrices(sizes batch, int64_t rows, int64_t columns)
{
    batch.of[batch.rank++] = rows;
    batch.of[batch.rank++] = columns;
    return batch;
}

TRIAL(batches_of_weights_broadcast)
{
    EACH(type, WEFT_F32, WEFT_BF16, WEFT_Q5_0, WEFT_Q4_K, WEFT_MXFP4);
    EACH_BELOW(batch, WEFT_COUNT(batches));
    ANY(columns, 5, 32);
    RERUN(1, 5);
    int64_t depth = whole_blocks(type, 37);
    array *x = input(exact_activations(matrices(batches[batch][0], ROWS, depth)));
    expect(linear(x, weight(random_weights(type, matrices(batches[batch][1], columns, depth)))));
}

TRIAL(matmul_of_any_floats_and_layouts)
{
    EACH_TYPE(left_type, FLOATS);
    EACH_TYPE(right_type, FLOATS);
    EACH_BELOW(batch, WEFT_COUNT(batches));
    ANY(left_layout, DENSE, PADDED, REVERSED, STEPPED);
    ANY(right_layout, DENSE, DENSE, PADDED, REVERSED, STEPPED);
    ANY(symbolic_axis, 0, 1, 2);
    RERUN(1, 0, 17);
    int64_t lengths[] = {5, 11, 19};
    lengths[symbolic_axis] = ROWS;
    array *a = uniform(left_type, matrices(batches[batch][0], lengths[0], lengths[1]), -1, 1);
    array *b = uniform(right_type, matrices(batches[batch][1], lengths[1], lengths[2]), -1, 1);
    expect(matmul(laid_out(left_layout, input, a), laid_out(right_layout, input, b)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(panels_and_token_tiles),
        cmocka_unit_test(depths_in_whole_blocks),
        cmocka_unit_test(floats_take_any_depth),
        cmocka_unit_test(many_tokens_or_many_columns),
        cmocka_unit_test(few_tokens_and_many_panels),
        cmocka_unit_test(extreme_codes_do_not_saturate),
        cmocka_unit_test(activations_of_any_magnitude),
        cmocka_unit_test(activations_round_to_nearest_in_blocks_of_32),
        cmocka_unit_test(a_nan_spoils_its_own_row_and_no_other),
        cmocka_unit_test(activations_of_any_rank_and_layout),
        cmocka_unit_test(weights_that_are_views_or_inputs),
        cmocka_unit_test(one_weight_serves_several_ops),
        cmocka_unit_test(batches_of_weights_broadcast),
        cmocka_unit_test(matmul_of_any_floats_and_layouts),
    };
    return RUN_TRIALS(tests);
}
