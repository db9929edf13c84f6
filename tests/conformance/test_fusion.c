/* Chains of ops that a planner may fuse, and near misses that it must not. */
#include "operands.h"

static array *matrix(weft_type type, int64_t columns, int64_t depth)
{
    return weight(random_weights(type, SIZES(columns, depth)));
}

static array *vector(int64_t length)
{
    return weight(uniform(WEFT_F32, SIZES(length), -2, 2));
}

/* Both orders of an op that commutes. */
static array *either_way(bool swap, weft_binary_function function, array *a, array *b)
{
    return swap ? binary(function, b, a) : binary(function, a, b);
}

TRIAL(linear_with_bias_activation_gate_and_residual)
{
    EACH(biased, false, true);
    EACH(activation, WEFT_IDENTITY, WEFT_RELU, WEFT_SILU, WEFT_GELU, WEFT_GELU_TANH, WEFT_TANH);
    EACH(gated, false, true);
    EACH(residual, false, true);
    EACH(columns, 32, 53);
    ANY(type, WEFT_F32, WEFT_F16, WEFT_BF16, WEFT_Q4_0, WEFT_Q5_0, WEFT_Q8_0, WEFT_Q4_K, WEFT_Q5_K, WEFT_Q6_K,
        WEFT_Q4_1, WEFT_Q5_1, WEFT_Q2_K, WEFT_Q3_K, WEFT_IQ4_NL, WEFT_IQ4_XS, WEFT_MXFP4);
    ANY(swap, false, true);
    RERUN(1, 2, 9, 0);
    int64_t depth = whole_blocks(type, 64);
    array *x = input(exact_activations(SIZES(ROWS, depth))), *y = linear(x, matrix(type, columns, depth));
    if (biased) y = either_way(swap, WEFT_ADD, y, vector(columns));
    if (activation != WEFT_IDENTITY) y = unary(activation, y);
    if (gated) y = either_way(swap, WEFT_MUL, y, linear(x, matrix(type, columns, depth)));
    if (residual) y = either_way(swap, WEFT_ADD, y, input(uniform(WEFT_F32, SIZES(ROWS, columns), -2, 2)));
    expect(y);
}

TRIAL(several_linears_read_one_input)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(other_type, type, WEFT_F16, WEFT_Q8_0, WEFT_Q6_K);
    RERUN(1, 7);
    array *x = input(exact_activations(SIZES(ROWS, 256)));
    expect(binary(WEFT_ADD, linear(x, matrix(type, 48, 256)), vector(48)));
    expect(linear(x, matrix(type, 16, 256)));
    expect(unary(WEFT_RELU, linear(x, matrix(other_type, 11, 256))));
    expect(
        binary(WEFT_MUL, unary(WEFT_SILU, linear(x, matrix(type, 16, 256))), linear(x, matrix(other_type, 16, 256))));
}

/* A driver may run these together, though the second reads the first, and the last may reuse the memory of either. */
TRIAL(wide_linears_feed_each_other)
{
    EACH(type, WEFT_F16, WEFT_Q4_0, WEFT_Q4_K);
    EACH(other_type, type, WEFT_Q6_K);
    EACH(last_columns, 96, 17 * 32 + 3);
    RERUN(1, 4, 30);
    const int64_t columns = 17 * 32 + 3;
    array *x = input(exact_activations(SIZES(ROWS, 256)));
    array *gate = unary(WEFT_SILU, linear(x, matrix(type, columns, 256)));
    expect(binary(WEFT_MUL, gate, linear(x, matrix(other_type, columns, 256))));
    expect(unary(WEFT_SIGMOID, binary(WEFT_MUL, linear(x, matrix(type, last_columns, 256)), vector(last_columns))));
}

TRIAL(a_linear_may_wait_for_its_sibling)
{
    EACH(type, WEFT_F32, WEFT_Q4_0);
    RERUN(1, 7);
    array *x = input(exact_activations(SIZES(ROWS, 32))), *first = linear(x, matrix(type, 32, 32));
    expect(binary(WEFT_ADD, linear(x, matrix(type, 32, 32)), softmax(unary(WEFT_SIGN, x), -1)));
    expect(binary(WEFT_ADD, linear(x, matrix(type, 32, 32)), rms_norm(first, NULL, 1)));
    expect(binary(WEFT_MUL, linear(x, matrix(type, 32, 32)), linear(first, matrix(WEFT_F32, 32, 32))));
}

TRIAL(values_inside_a_chain_may_have_other_readers)
{
    EACH_BELOW(shown, 3);
    EACH(as_output, false, true);
    RERUN(1, 5);
    array *x = input(exact_activations(SIZES(ROWS, 32))), *steps[3];
    steps[0] = linear(x, matrix(WEFT_Q8_0, 32, 32));
    steps[1] = binary(WEFT_ADD, steps[0], vector(32));
    steps[2] = unary(WEFT_SILU, steps[1]);
    expect(binary(WEFT_ADD, steps[2], x));
    expect(as_output ? steps[shown] : unary(WEFT_NEGATE, transpose(steps[shown], 0, 1)));
}

TRIAL(near_misses_keep_their_meaning)
{
    const sizes shapes[] = {SCALAR, SIZES(16), SIZES(1, 16), SIZES(ROWS, 1), SIZES(ROWS, 16), SIZES(2, ROWS, 16)};
    EACH_BELOW(shape, 6);
    EACH(function, WEFT_ADD, WEFT_MUL, WEFT_SUB);
    EACH_BELOW(layout, FORM_COUNT);
    ANY(swap, false, true);
    RERUN(1, 16);
    array *x = input(exact_activations(SIZES(ROWS, 32))), *w = matrix(WEFT_Q4_0, 16, 32);
    array *other = laid_out(layout, input, uniform(WEFT_F32, shapes[shape], -2, 2));
    expect(unary(WEFT_RELU, either_way(swap, function, linear(x, w), other)));
    expect(binary(WEFT_ADD, either_way(swap, function, unary(WEFT_RELU, linear(x, w)), other), vector(16)));
    expect(binary(WEFT_MUL, either_way(swap, function, linear(x, w), other), other));
    array *twice = linear(x, w);
    expect(binary(function, twice, twice));
    expect(unary(WEFT_ABS, unary(WEFT_SILU, slice(linear(x, w), 1, 3, 9))));
}

/* Deep enough that a kernel would finish some of a row while it still reads the rest. */
TRIAL(a_residual_may_be_the_linears_own_input)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_Q4_0);
    EACH(width, 64, 576);
    RERUN(1, 7);
    array *x = unary(WEFT_NEGATE, input(exact_activations(SIZES(ROWS, width))));
    expect(unary(WEFT_NEGATE, binary(WEFT_ADD, linear(x, matrix(type, width, width)), x)));
}

TRIAL(a_residual_is_added_once_however_deep_the_product)
{
    EACH(type, WEFT_F16, WEFT_Q4_0, WEFT_Q4_K);
    RERUN(1, 5);
    array *residual = unary(WEFT_NEGATE, input(uniform(WEFT_F32, SIZES(ROWS, 32), -9, 9)));
    array *y = linear(input(exact_activations(SIZES(ROWS, 4352))), matrix(type, 32, 4352));
    expect(unary(WEFT_NEGATE, binary(WEFT_ADD, unary(WEFT_RELU, binary(WEFT_ADD, y, vector(32))), residual)));
}

TRIAL(norms_feed_linears)
{
    EACH(type, WEFT_F32, WEFT_BF16, WEFT_Q8_0);
    EACH(centred, false, true);
    RERUN(1, 7);
    array *x = input(uniform(WEFT_F32, SIZES(ROWS, 64), -1, 3));
    array *normed =
        centred ? layer_norm(x, vector(64), vector(64), 1e-5F) : binary(WEFT_MUL, rms_norm(x, NULL, 1e-5F), vector(64));
    array *gate = unary(WEFT_SILU, linear(normed, matrix(type, 48, 64)));
    array *hidden = binary(WEFT_MUL, gate, linear(normed, matrix(type, 48, 64)));
    expect(binary(WEFT_ADD, x, linear(hidden, matrix(WEFT_F32, 64, 48))));
}

TRIAL(keys_are_projected_turned_and_cached)
{
    EACH(cache_type, WEFT_F32, WEFT_F16);
    EACH_BELOW(pairing, WEFT_ROPE_PAIRING_COUNT);
    RERUN(1, 7);
    array *x = input(exact_activations(SIZES(ROWS, 64))), *slots = input(uniform(WEFT_I32, SIZES(ROWS), 0, 11));
    array *cosines = input(uniform(WEFT_F32, SIZES(ROWS, 8), -1, 1));
    array *sines = input(uniform(WEFT_F32, SIZES(ROWS, 8), -1, 1));
    for (int i = 0; i < 2; i++) {
        array *heads = reshape(linear(x, matrix(WEFT_Q4_0, 32, 64)), SIZES(ROWS, 2, 16));
        if (i == 0) heads = rope(heads, cosines, sines, pairing);
        expect(scatter_rows(state(uniform(cache_type, SIZES(12, 2, 16), -1, 1)), heads, slots));
    }
    expect(rope(reshape(linear(x, matrix(WEFT_Q4_0, 64, 64)), SIZES(ROWS, 4, 16)), cosines, sines, pairing));
}

TRIAL(a_chain_spans_many_blocks_of_tokens_and_panels)
{
    EACH(type, WEFT_F32, WEFT_Q4_0);
    RERUN(301, 2);
    array *x = input(exact_activations(SIZES(ROWS, 32))), *gate = linear(x, matrix(type, 70, 32));
    array *y = unary(WEFT_SILU, binary(WEFT_ADD, linear(x, matrix(type, 70, 32)), vector(70)));
    array *residual = unary(WEFT_NEGATE, input(uniform(WEFT_F32, SIZES(ROWS, 70), -2, 2)));
    expect(scale(binary(WEFT_ADD, binary(WEFT_MUL, y, gate), residual), 2));
}

/* A device may keep a linear's prepared input for the next, but not across ops that need the same workspace. */
TRIAL(other_work_may_come_between_two_linears)
{
    EACH_BELOW(between, 4);
    EACH(type, WEFT_F32, WEFT_Q8_0);
    array *x = input(exact_activations(SIZES(2, 40, 64))), *other = input(exact_activations(SIZES(30000)));
    expect(linear(x, matrix(type, 32, 64)));
    if (between == 0) expect(softmax(cast(concat(other, other, 0), WEFT_BF16), 0));
    if (between == 1) expect(linear(slice(x, 1, 1, 40), matrix(type, 32, 64)));
    if (between == 2) expect(linear(x, weight(random_weights(type, SIZES(2, 8, 64)))));
    if (between == 3) expect(linear(reshape(slice(other, 0, 0, 640), SIZES(10, 64)), matrix(type, 32, 64)));
    expect(linear(x, matrix(type, 32, 64)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_with_bias_activation_gate_and_residual),
        cmocka_unit_test(several_linears_read_one_input),
        cmocka_unit_test(wide_linears_feed_each_other),
        cmocka_unit_test(a_linear_may_wait_for_its_sibling),
        cmocka_unit_test(values_inside_a_chain_may_have_other_readers),
        cmocka_unit_test(near_misses_keep_their_meaning),
        cmocka_unit_test(a_residual_may_be_the_linears_own_input),
        cmocka_unit_test(a_residual_is_added_once_however_deep_the_product),
        cmocka_unit_test(norms_feed_linears),
        cmocka_unit_test(keys_are_projected_turned_and_cached),
        cmocka_unit_test(a_chain_spans_many_blocks_of_tokens_and_panels),
        cmocka_unit_test(other_work_may_come_between_two_linears),
    };
    return RUN_TRIALS(tests);
}
