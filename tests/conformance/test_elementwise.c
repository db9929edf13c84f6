/* Ops that work element by element, at every vector tail, layout and awkward number. */
#include "reference.h"

#include "base/memory.h"

#define TAILS 0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 67

static const double awkward[] = {
    NAN,  INFINITY, -INFINITY, 0,    -0.0,  1,     -1,     0.5,     -0.5,  1.5,   2.5,     -2.5,     0.49999997,
    3,    10,       -10,       20,   -20,   87,    -87,    88.5,    -88.5, 89,    -104,    1e-4,     -1e-4,
    1e-8, 1e-20,    1e-40,     1e10, -1e10, 65504, -65504, 8388609, 1e30,  -1e30, FLT_MAX, -FLT_MAX,
};

TRIAL(unary_functions_at_each_length)
{
    EACH_BELOW(function, WEFT_UNARY_COUNT);
    EACH_TYPE(type, FLOATS);
    RERUN(TAILS, 1031);
    expect(unary(function, input(uniform(type, SIZES(ROWS), -9, 9))));
}

TRIAL(unary_functions_of_awkward_numbers)
{
    EACH_BELOW(function, WEFT_UNARY_COUNT);
    EACH_TYPE(type, FLOATS);
    /* Repeated, so that each number meets both a whole vector and a tail. */
    expect(unary(function, input(listed(type, SIZES(3, WEFT_COUNT(awkward)), awkward, WEFT_COUNT(awkward)))));
}

TRIAL(unary_functions_of_strided_operands)
{
    EACH_BELOW(layout, FORM_COUNT);
    EACH_TYPE(type, FLOATS);
    RERUN(5, 0, 1);
    expect(unary(WEFT_SILU, laid_out(layout, input, uniform(type, SIZES(3, ROWS, 19), -4, 4))));
    expect(unary(WEFT_NEGATE, laid_out(layout, input, uniform(type, SIZES(2, 1, 3, 2, 2, ROWS), -4, 4))));
    expect(unary(WEFT_EXP, broadcast(input(uniform(type, SIZES(ROWS, 1), -4, 4)), SIZES(2, ROWS, 11))));
    expect(unary(WEFT_ABS, input(uniform(type, SCALAR, -4, 4))));
}

static weft_binary_function for_type(weft_binary_function function, weft_type type)
{
    bool floats_only = function == WEFT_DIV || function == WEFT_POW;
    return floats_only && is_kind(type, WEFT_INTEGER) ? WEFT_SUB : function;
}

TRIAL(binary_functions_at_each_length)
{
    EACH_BELOW(function, WEFT_BINARY_COUNT);
    EACH_TYPE(type, FLOATS | INTEGERS);
    RERUN(TAILS, 1031);
    array *a = input(uniform(type, SIZES(ROWS), -3, 3)), *b = input(uniform(type, SIZES(ROWS), -3, 3));
    array *scalar = input(uniform(type, SCALAR, 1, 3));
    expect(binary(for_type(function, type), a, b));
    expect(binary(for_type(function, type), a, a));
    expect(binary(for_type(function, type), a, scalar));
    expect(binary(for_type(function, type), scalar, b));
}

TRIAL(binary_functions_of_every_awkward_pair)
{
    EACH_BELOW(function, WEFT_BINARY_COUNT);
    EACH_TYPE(type, FLOATS);
    const int64_t count = WEFT_COUNT(awkward);
    array *square = input(listed(type, SIZES(count, count), awkward, count));
    expect(binary(function, square, input(listed(type, SIZES(count, 1), awkward, count))));
    expect(binary(function, cast(transpose(square, 0, 1), type), square));
}

TRIAL(binary_operands_broadcast_and_stride)
{
    const sizes shapes[][2] = {
        {SIZES(ROWS, 19), SIZES(ROWS, 19)}, {SIZES(ROWS, 19), SIZES(19)},
        {SIZES(ROWS, 1), SIZES(ROWS, 19)},  {SIZES(ROWS, 1), SIZES(1, 9)},
        {SIZES(2, 1, ROWS), SIZES(3, 1)},   {SIZES(2, 1, 3, 1, 2, ROWS), SIZES(2, 1, 3, 1, 1)},
        {SIZES(ROWS, 0, 4), SIZES(1, 4)},   {SIZES(ROWS, 1), SCALAR},
    };
    EACH_BELOW(pair, WEFT_COUNT(shapes));
    EACH_TYPE(type, FLOATS | INTEGERS);
    EACH_BELOW(layout, FORM_COUNT);
    ANY(other_layout, DENSE, PADDED, REVERSED, STEPPED);
    RERUN(4, 1, 0);
    array *a = laid_out(layout, input, uniform(type, shapes[pair][0], -50, 50));
    array *b = laid_out(other_layout, input, uniform(type, shapes[pair][1], -50, 50));
    expect(binary(WEFT_SUB, a, b));
    expect(binary(WEFT_LESS, b, a));
}

TRIAL(large_operands_are_shared_among_threads)
{
    const sizes shapes[] = {SIZES(70001), SIZES(263, 257), SIZES(3, 23001), SIZES(23001, 3)};
    EACH_BELOW(shape, WEFT_COUNT(shapes));
    ANY(layout, DENSE, PADDED, REVERSED);
    array *a = laid_out(layout, input, uniform(WEFT_F32, shapes[shape], -4, 4));
    expect(binary(WEFT_MUL, unary(WEFT_GELU_TANH, a), input(uniform(WEFT_F32, SIZES(last_size(a)), -4, 4))));
}

TRIAL(integers_wrap)
{
    EACH(function, WEFT_ADD, WEFT_SUB, WEFT_MUL, WEFT_MINIMUM, WEFT_LESS);
    EACH_TYPE(type, INTEGERS);
    double top = type == WEFT_I32 ? 0x1p31 : 0x1p63, step = type == WEFT_I32 ? 1 : 1024;
    const double ends[] = {-top, top - step, top / 2, -top / 2, step, -step, 0, 65536, 16777217};
    expect(binary(function, input(listed(type, SIZES(9, 1), ends, 9)), input(listed(type, SIZES(9), ends, 9))));
}

/* The reference's doubles cannot hold 2^60 + n, so the large part is added and taken away again inside the graph. */
TRIAL(large_integers_keep_every_bit)
{
    weft_graph *graph = current->graph;
    array *a = input(uniform(WEFT_I64, SIZES(3, 11), -9, 9)), *b = input(uniform(WEFT_I64, SIZES(3, 11), -9, 9));
    array *indices = input(uniform(WEFT_I32, SIZES(3, 11), 0, 2));
    weft_value large = weft_full(graph, WEFT_I64, WEFT_SCALAR_SHAPE, 0x1p60);
    array *raised_a = stretched(a, a->shape), *raised_b = stretched(b, b->shape);
    raised_a->value = weft_add(graph, a->value, large);
    raised_b->value = weft_add(graph, b->value, large);
    array *results[] = {
        binary(WEFT_MAXIMUM, raised_a, raised_b),
        select_where(binary(WEFT_LESS, raised_a, raised_b), raised_a, raised_b),
        cast(transpose(raised_a, 0, 1), WEFT_I64),
        concat(raised_a, raised_b, 1),
        gather(raised_a, indices, 0),
        gather_rows(raised_b, indices),
        NULL,
    };
    for (size_t i = 0; results[i]; i++) {
        results[i]->value = weft_sub(graph, results[i]->value, large);
        expect(results[i]);
    }
}

TRIAL(scale_and_clamp_round_their_numbers_first)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    RERUN(TAILS);
    array *x = input(uniform(type, SIZES(2, ROWS), -9, 9));
    expect(scale(x, 2.7));
    expect(clamp(x, -1.3, 4.1));
    expect(clamp(x, -INFINITY, 0));
    if (is_kind(type, WEFT_FLOAT))
        expect(clamp(input(listed(type, SIZES(WEFT_COUNT(awkward)), awkward, WEFT_COUNT(awkward))), -2, 2));
}

TRIAL(select_takes_any_condition)
{
    EACH_TYPE(condition_type, FLOATS | INTEGERS);
    EACH_TYPE(type, FLOATS | INTEGERS);
    ANY(layout, DENSE, PADDED, REVERSED, STEPPED);
    RERUN(17, 0, 1, 600);
    const double conditions[] = {0, 1, -0.0, -2, 0, 0x1p32, NAN, 0, 0.25, 1e-7, 0};
    array *condition = laid_out(layout, input, listed(condition_type, SIZES(3, ROWS), conditions, 11));
    array *a = input(uniform(type, SIZES(2, 1, ROWS), -9, 9));
    expect(select_where(condition, a, input(uniform(type, SIZES(3, 1), -9, 9))));
    expect(select_where(condition, input(listed(type, SCALAR, LIST(double, -INFINITY))), a));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unary_functions_at_each_length),
        cmocka_unit_test(unary_functions_of_awkward_numbers),
        cmocka_unit_test(unary_functions_of_strided_operands),
        cmocka_unit_test(binary_functions_at_each_length),
        cmocka_unit_test(binary_functions_of_every_awkward_pair),
        cmocka_unit_test(binary_operands_broadcast_and_stride),
        cmocka_unit_test(large_operands_are_shared_among_threads),
        cmocka_unit_test(integers_wrap),
        cmocka_unit_test(large_integers_keep_every_bit),
        cmocka_unit_test(scale_and_clamp_round_their_numbers_first),
        cmocka_unit_test(select_takes_any_condition),
    };
    return RUN_TRIALS(tests);
}
