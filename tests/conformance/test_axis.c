/* Ops along one axis, and the layers that work a row at a time. */
#include "reference.h"

#define LENGTHS 1, 2, 7, 8, 9, 31, 32, 33, 100

/* [3, 2, 5] with ROWS for one axis. */
static sizes around(int64_t axis)
{
    sizes shape = SIZES(3, 2, 5);
    shape.of[(axis + 3) % 3] = ROWS;
    return shape;
}

/* Row i has `number` at position i, among ordinary ones. The last row has nothing else. */
static array *planted(weft_type type, double number)
{
    enum { WIDTH = 19 };
    array *x = uniform(type, SIZES(WIDTH + 1, WIDTH), -3, 3);
    for (int64_t i = 0; i < WIDTH; i++) x->values[i * WIDTH + i] = x->values[WIDTH * WIDTH + i] = number;
    return input(x);
}

TRIAL(reductions_along_each_axis)
{
    EACH_TYPE(type, FLOATS);
    EACH(axis, 0, 1, -1);
    EACH_BELOW(layout, FORM_COUNT);
    RERUN(0, LENGTHS);
    array *x = laid_out(layout, input, uniform(type, around(axis), -2, 3));
    for (int reduction = 0; reduction < WEFT_REDUCTION_COUNT; reduction++) expect(reduce(reduction, x, (int)axis));
    expect(reduce(WEFT_SUM, x, axis ? 0 : 1));
}

TRIAL(long_and_many_lanes)
{
    EACH(type, WEFT_F32, WEFT_F16);
    EACH(lane_count, 1, 211);
    EACH(axis, 0, 1);
    int64_t length = lane_count == 1 ? 50021 : 301;
    array *x = input(uniform(type, axis ? SIZES(lane_count, length) : SIZES(length, lane_count), -1, 2));
    for (int reduction = 0; reduction < WEFT_REDUCTION_COUNT; reduction++) expect(reduce(reduction, x, (int)axis));
    expect(argmax(x, (int)axis));
    expect(top_k(x, 40, (int)axis));
    expect(softmax(x, (int)axis));
}

TRIAL(nan_and_infinity_in_each_position)
{
    const double numbers[] = {NAN, INFINITY, -INFINITY};
    EACH_TYPE(type, FLOATS);
    EACH_BELOW(number, 3);
    EACH(axis, 0, 1);
    array *x = planted(type, numbers[number]);
    for (int reduction = 0; reduction < WEFT_REDUCTION_COUNT; reduction++) expect(reduce(reduction, x, (int)axis));
    expect(argmax(x, (int)axis));
    expect(top_k(x, 19, (int)axis));
}

TRIAL(rankings_put_the_first_of_equals_first)
{
    EACH_TYPE(type, FLOATS);
    EACH(axis, 0, 1, -1);
    EACH_BELOW(layout, FORM_COUNT);
    RERUN(LENGTHS);
    array *few = uniform(type, around(axis), -3, 3);
    for (int64_t i = 0; i < few->count; i++) few->values[i] = few->values[i] < -2.5 ? NAN : trunc(few->values[i]);
    array *x = laid_out(layout, input, few);
    expect(argmax(x, (int)axis));
    expect(top_k(x, 0, (int)axis));
    expect(top_k(x, 1, (int)axis));
    expect(top_k(x, ROWS - 1, (int)axis));
    expect(gather(x, top_k(x, ROWS, (int)axis), (int)axis));
}

TRIAL(softmax_along_each_axis)
{
    EACH_TYPE(type, FLOATS);
    EACH(axis, 0, 1, -1);
    EACH_BELOW(layout, FORM_COUNT);
    ANY(spread, 1, 10, 200);
    ANY(centre, 0, -1000, 1000);
    RERUN(0, LENGTHS);
    array *x = uniform(type, around(axis), (double)(centre - spread), (double)(centre + spread));
    expect(softmax(laid_out(layout, input, x), (int)axis));
}

TRIAL(softmax_gives_masked_positions_nothing)
{
    EACH_TYPE(type, FLOATS);
    EACH(axis, 0, 1);
    expect(softmax(planted(type, -INFINITY), (int)axis));
}

TRIAL(norms_at_each_width)
{
    EACH(width, LENGTHS, 576, 4099);
    EACH_BELOW(layout, FORM_COUNT);
    RERUN(1, 0, 5);
    array *x = laid_out(layout, input, uniform(WEFT_F32, SIZES(ROWS, width), -2, 3));
    array *gain = laid_out(layout, weight, uniform(WEFT_F32, SIZES(width), -2, 2));
    array *bias = laid_out(layout, input, uniform(WEFT_F32, SIZES(width), -2, 2));
    expect(rms_norm(x, gain, 1e-5F));
    expect(rms_norm(x, NULL, 0.5F));
    expect(layer_norm(x, gain, bias, 1e-5F));
    expect(layer_norm(x, gain, NULL, 0.5F));
    expect(layer_norm(x, NULL, bias, 1e-5F));
    expect(layer_norm(x, NULL, NULL, 1e-5F));
}

TRIAL(norms_of_any_rank_and_magnitude)
{
    /* Far from zero, a variance taken as the mean square less the squared mean is all rounding. */
    const double bounds[][2] = {{0, 0}, {-1e-12, 1e-12}, {-1e12, 1e12}, {999, 1001}};
    const sizes shapes[] = {SIZES(77), SIZES(2, 3, 2, 40), SIZES(300, 130), SIZES(3, 0)};
    EACH_BELOW(range, 4);
    EACH_BELOW(shape, 4);
    array *x = input(uniform(WEFT_F32, shapes[shape], bounds[range][0], bounds[range][1]));
    expect(rms_norm(x, NULL, 1e-6F));
    expect(layer_norm(x, NULL, NULL, 1e-6F));
}

TRIAL(rope_turns_whole_and_partial_heads)
{
    EACH_BELOW(pairing, WEFT_ROPE_PAIRING_COUNT);
    EACH(pairs, 0, 1, 3, 4, 8, 9, 32, 37);
    EACH(untouched, 0, 5);
    ANY(layout, DENSE, DENSE, PADDED, REVERSED, STEPPED);
    ANY(table_layout, DENSE, DENSE, PADDED, REVERSED, STEPPED);
    RERUN(1, 0, 6, pairs == 32 ? 150 : 2);
    array *x = laid_out(layout, input, uniform(WEFT_F32, SIZES(ROWS, 3, 2 * pairs + untouched), -2, 2));
    array *cosines = laid_out(table_layout, input, uniform(WEFT_F32, SIZES(ROWS, pairs), -1, 1));
    array *sines = input(uniform(WEFT_F32, SIZES(ROWS, pairs), -1, 1));
    expect(rope(x, cosines, sines, pairing));
    /* An operand that nothing else reads may be turned in place. */
    expect(unary(WEFT_NEGATE, rope(unary(WEFT_NEGATE, x), cosines, sines, pairing)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_along_each_axis),
        cmocka_unit_test(long_and_many_lanes),
        cmocka_unit_test(nan_and_infinity_in_each_position),
        cmocka_unit_test(rankings_put_the_first_of_equals_first),
        cmocka_unit_test(softmax_along_each_axis),
        cmocka_unit_test(softmax_gives_masked_positions_nothing),
        cmocka_unit_test(norms_at_each_width),
        cmocka_unit_test(norms_of_any_rank_and_magnitude),
        cmocka_unit_test(rope_turns_whole_and_partial_heads),
    };
    return RUN_TRIALS(tests);
}
