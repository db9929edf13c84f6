/* Making, viewing, converting and gathering elements. */
#include "reference.h"

#include "base/memory.h"

TRIAL(full_and_arange)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    RERUN(9, 0, 1, 700);
    weft_graph *graph = current->graph;
    const double numbers[] = {0, -2.7, 1e12, 16777217, -INFINITY};
    for (size_t i = 0; i < WEFT_COUNT(numbers); i++) {
        array *filled = listed(type, SIZES(3, ROWS), &numbers[i], 1);
        filled->value = weft_full(graph, type, to_shape(filled->declared), numbers[i]);
        expect(settle(filled));
    }
    const int64_t firsts[] = {0, -5, ROWS, 16777215};
    for (size_t i = 0; i < WEFT_COUNT(firsts); i++) {
        array *counted = result(weft_arange(graph, type, to_dim(firsts[i]), to_dim(ROWS)), type, SIZES(ROWS));
        for (int64_t j = 0; j < counted->count; j++) counted->values[j] = (double)(resolve(firsts[i]) + j);
        expect(settle(counted));
    }
}

TRIAL(views_of_views)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    RERUN(3, 1, 0, 8);
    array *x = input(uniform(type, SIZES(ROWS, 4, 6), -100, 100));
    expect(reshape(x, SIZES(2 * ROWS, 12)));
    expect(permute(x, SIZES(2, 0, 1)));
    expect(slice(slice(x, -1, 1, 5), 1, 2, 4));
    expect(slice(x, 1, 2, 2));
    expect(broadcast(slice(x, 1, 3, 4), SIZES(2, ROWS, 5, 6)));
    expect(slice(reshape(x, SIZES(24 * ROWS)), 0, 2 * ROWS, 5 * ROWS));
    expect(transpose(reshape(slice(x, 2, 2, 6), SIZES(ROWS, 2, 2, 2, 1, 2)), 1, -1));
    /* No strides express these three. */
    expect(reshape(transpose(x, 0, 2), SIZES(24 * ROWS)));
    expect(reshape(slice(x, 2, 0, 3), SIZES(ROWS, 12)));
    expect(reshape(broadcast(x, SIZES(2, ROWS, 4, 6)), SIZES(8 * ROWS, 6)));
}

TRIAL(windows_may_overlap_and_move)
{
    RERUN(3, 1, 10);
    array *x = input(uniform(WEFT_F32, SIZES(100), -1, 1));
    expect(view(x, 0, SIZES(ROWS, 5), SIZES(1, 1)));
    expect(view(x, ROWS, SIZES(4, 3), SIZES(2 * ROWS, 0)));
    expect(view(x, 0, SIZES(ROWS), SIZES(ROWS + 1)));
    expect(view(x, 99, SCALAR, SCALAR));
    expect(view(slice(x, 0, 40, 100), 7, SIZES(2, ROWS), SIZES(30, 2)));
}

TRIAL(casts_between_floats_and_integers)
{
    const double edges[] = {NAN,      INFINITY, -INFINITY,  0.99,        -0.99,  -1.5,   2.5,     65519,
                            65520,    2049,     2051,       257,         259,    6e-8,   2.9e-8,  1e-40,
                            16777217, 0x1p31,   0x1p31 - 1, -0x1p31 - 1, 0x1p40, 0x1p63, -0x1p63, FLT_MAX};
    EACH_TYPE(from, FLOATS | INTEGERS);
    EACH_TYPE(to, FLOATS | INTEGERS);
    EACH_BELOW(layout, FORM_COUNT);
    RERUN(19, 0, 1, 8, 530);
    expect(cast(laid_out(layout, input, uniform(from, SIZES(3, ROWS), -300, 300)), to));
    expect(cast(laid_out(layout, input, listed(from, SIZES(2, 27), edges, WEFT_COUNT(edges))), to));
}

/* Apart from the casts into blocks, some of which a GPU declines, and with them the whole graph. */
TRIAL(casts_from_blocks)
{
    EACH_TYPE(blocks, QUANTIZED);
    EACH(other, WEFT_F32, WEFT_F16, WEFT_I32, WEFT_Q8_0);
    EACH(layout, DENSE, PADDED);
    int64_t width = 9 * 32 / weft_type_describe(blocks)->block_size * weft_type_describe(blocks)->block_size;
    expect(cast(laid_out(layout, weight, uniform(blocks, SIZES(3, 2 * width), -20, 20)), other));
}

TRIAL(casts_into_blocks)
{
    EACH_TYPE(blocks, QUANTIZED);
    EACH(other, WEFT_F32, WEFT_F16, WEFT_I32, WEFT_Q8_0);
    EACH(layout, DENSE, PADDED);
    RERUN(2, 0);
    int64_t width = 9 * 32 / weft_type_describe(blocks)->block_size * weft_type_describe(blocks)->block_size;
    form source = is_kind(other, WEFT_QUANTIZED) || layout == DENSE ? layout : REVERSED;
    expect(cast(laid_out(source, input, uniform(other, SIZES(ROWS, width), -20, 20)), blocks));
}

TRIAL(concat_along_each_axis)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    EACH(axis, 0, 1, -1);
    EACH_BELOW(layout, FORM_COUNT);
    RERUN(5, 0, 1);
    sizes shape = SIZES(3, 4, 9), other = shape;
    other.of[(axis + 3) % 3] = ROWS;
    array *a = input(uniform(type, shape, -99, 99)), *b = laid_out(layout, input, uniform(type, other, -99, 99));
    expect(concat(a, b, (int)axis));
    expect(concat(concat(b, b, (int)axis), a, (int)axis));
}

TRIAL(rows_are_gathered_from_any_table)
{
    EACH_TYPE(type, FLOATS | INTEGERS | QUANTIZED);
    EACH_TYPE(index_type, INTEGERS);
    EACH(layout, DENSE, PADDED);
    RERUN(7, 0, 1, 40);
    int64_t width = 3 * weft_type_describe(type)->block_size;
    array *indices = laid_out(layout, input, uniform(index_type, SIZES(ROWS), 0, 18));
    expect(gather_rows(laid_out(layout, weight, uniform(type, SIZES(19, width), -9, 9)), indices));
    array *deep = weight(uniform(type, SIZES(5, 2, width), -9, 9));
    expect(gather_rows(deep, laid_out(REVERSED, input, uniform(index_type, SIZES(2, 3), 0, 4))));
    expect(gather_rows(deep, input(listed(index_type, SCALAR, LIST(double, 4)))));
}

TRIAL(rows_are_gathered_from_vectors_and_transposed_tables)
{
    EACH(type, WEFT_F32, WEFT_BF16, WEFT_I64);
    array *indices = input(uniform(WEFT_I32, SIZES(9), 0, 5));
    expect(gather_rows(input(uniform(type, SIZES(6), -9, 9)), indices));
    expect(gather_rows(laid_out(REVERSED, input, uniform(type, SIZES(6, 3, 11), -9, 9)), indices));
}

TRIAL(gather_along_each_axis)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    EACH(axis, 0, 1, -1);
    EACH_TYPE(index_type, INTEGERS);
    ANY(layout, DENSE, PADDED, REVERSED, STEPPED);
    ANY(index_layout, DENSE, PADDED, REVERSED, STEPPED);
    RERUN(9, 0, 1);
    sizes shape = SIZES(3, 4, 5), picked = shape;
    picked.of[(axis + 3) % 3] = ROWS;
    array *indices =
        laid_out(index_layout, input, uniform(index_type, picked, 0, (double)shape.of[(axis + 3) % 3] - 1));
    expect(gather(laid_out(layout, input, uniform(type, shape, -99, 99)), indices, (int)axis));
}

TRIAL(a_bad_index_fails_one_run)
{
    EACH_BELOW(op, 4);
    EACH(bad, -1, 6, INT32_MAX, INT32_MIN, (int64_t)1 << 32, INT64_MIN);
    RERUN(3, 500, 3);
    array *indices = input(uniform(bad == (int32_t)bad ? WEFT_I32 : WEFT_I64, SIZES(ROWS), 0, 5));
    array *table = uniform(op == 0 ? WEFT_Q8_0 : WEFT_F32, op == 2 ? SIZES(6) : SIZES(6, 64), -1, 1);
    if (op < 2) expect(gather_rows(weight(table), indices));
    else if (op == 2) expect(gather(input(table), indices, 0));
    else expect(scatter_rows(state(table), input(uniform(WEFT_F32, SIZES(ROWS, 64), -1, 1)), indices));
    spoil(indices, 499, bad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_and_arange),
        cmocka_unit_test(views_of_views),
        cmocka_unit_test(windows_may_overlap_and_move),
        cmocka_unit_test(casts_between_floats_and_integers),
        cmocka_unit_test(casts_from_blocks),
        cmocka_unit_test(casts_into_blocks),
        cmocka_unit_test(concat_along_each_axis),
        cmocka_unit_test(rows_are_gathered_from_any_table),
        cmocka_unit_test(rows_are_gathered_from_vectors_and_transposed_tables),
        cmocka_unit_test(gather_along_each_axis),
        cmocka_unit_test(a_bad_index_fails_one_run),
    };
    return RUN_TRIALS(tests);
}
