/* Writes to state: what they convert, where they land and what they leave alone. */
#include "reference.h"

TRIAL(writes_convert_and_broadcast)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    EACH_TYPE(source_type, FLOATS | INTEGERS);
    ANY(layout, DENSE, PADDED, REVERSED, STEPPED);
    RERUN(2, 0, 5);
    array *memory = state(uniform(type, SIZES(6, 19), -9, 9));
    memory = write_state(slice(memory, 0, 1, ROWS + 1),
                         laid_out(layout, input, uniform(source_type, SIZES(ROWS, 19), -99, 99)));
    memory = write_state(slice(memory, 1, ROWS, ROWS + 3), input(uniform(source_type, SIZES(6, 1), -99, 99)));
    memory = write_state(slice(transpose(memory, 0, 1), 0, 17, 19), input(uniform(source_type, SIZES(6), -99, 99)));
    expect(write_state(view(memory, 3, SIZES(4), SIZES(20)), input(uniform(source_type, SCALAR, -99, 99))));
}

TRIAL(writes_quantize)
{
    EACH_TYPE(type, QUANTIZED);
    EACH(source_type, WEFT_F32, WEFT_F16);
    RERUN(2, 0, 3);
    int64_t block = weft_type_describe(type)->block_size;
    array *window = slice(slice(state(uniform(type, SIZES(4, 3 * block), -1, 1)), 0, 0, ROWS), 1, block, 3 * block);
    expect(write_state(window, input(uniform(source_type, SIZES(ROWS, 2 * block), -5, 5))));
}

TRIAL(a_write_may_read_the_memory_that_it_changes)
{
    EACH_BELOW(move, 4);
    EACH(side, 5, 150);
    array *memory = state(uniform(WEFT_F32, SIZES(side, side), -1, 1));
    array *top = slice(memory, 0, 0, side - 1), *bottom = slice(memory, 0, 1, side);
    if (move == 0) expect(write_state(memory, transpose(memory, 0, 1)));
    else if (move == 1) expect(write_state(bottom, top));
    else if (move == 2) expect(write_state(top, unary(WEFT_NEGATE, bottom)));
    else expect(scatter_rows(memory, top, input(uniform(WEFT_I32, SIZES(side - 1), 0, (double)side - 1))));
}

TRIAL(scattered_rows_convert_and_the_last_wins)
{
    EACH_TYPE(type, FLOATS | INTEGERS | QUANTIZED);
    EACH_TYPE(index_type, INTEGERS);
    ANY(layout, DENSE, PADDED, REVERSED, STEPPED);
    RERUN(1, 0, 12);
    int64_t block = weft_type_describe(type)->block_size, width = block == 1 ? 21 : block;
    array *indices = laid_out(layout, input, uniform(index_type, SIZES(ROWS), 0, 6));
    array *rows = laid_out(layout, input, uniform(WEFT_F32, SIZES(ROWS, 2, width), -50, 50));
    expect(scatter_rows(state(uniform(type, SIZES(7, 2, width), -1, 1)), rows, indices));
}

TRIAL(the_last_of_equal_rows_wins_among_threads)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_Q8_0);
    EACH(slots, 3, 300);
    array *indices = input(uniform(WEFT_I32, SIZES(400), 0, (double)slots - 1));
    array *rows = input(uniform(WEFT_F32, SIZES(400, 256), -1, 1));
    expect(scatter_rows(state(zeros(type, SIZES(slots, 256))), rows, indices));
}

TRIAL(single_elements_scatter_as_rows_do)
{
    EACH_TYPE(type, FLOATS | INTEGERS);
    EACH(count, 700, 70000);
    ANY(index_type, WEFT_I32, WEFT_I64);
    ANY(layout, DENSE, PADDED, STEPPED);
    array *indices = laid_out(layout, input, uniform(index_type, SIZES(count), 0, 899));
    array *elements = laid_out(layout, input, uniform(WEFT_F32, SIZES(count, 1), -50, 50));
    expect(scatter_rows(state(zeros(type, SIZES(900, 1))), elements, indices));
}

TRIAL(rows_scatter_into_views)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_I64);
    RERUN(3, 0, 1);
    array *indices = input(uniform(WEFT_I32, SIZES(ROWS), 0, 7));
    array *rows = input(uniform(type, SIZES(ROWS, 6), -50, 50));
    array *pages = state(uniform(type, SIZES(2, 4, 6), -9, 9)), *columns = state(uniform(type, SIZES(6, 10), -9, 9));
    expect(scatter_rows(reshape(pages, SIZES(8, 6)), rows, indices));
    expect(scatter_rows(slice(transpose(columns, 0, 1), 0, 2, 10), rows, indices));
    expect(scatter_rows(state(zeros(type, SIZES(8))), input(uniform(type, SIZES(ROWS), -50, 50)), indices));
}

TRIAL(the_last_write_wins_where_a_view_overlaps_itself)
{
    EACH(stride, 0, 3);
    EACH(scattered, false, true);
    array *windows = view(state(zeros(WEFT_F32, SIZES(2000))), 0, SIZES(400, 256), SIZES(stride, 1));
    array *rows = input(uniform(WEFT_F32, SIZES(400, 256), -1, 1));
    expect(scattered ? scatter_rows(windows, rows, input(uniform(WEFT_I32, SIZES(400), 0, 399)))
                     : write_state(windows, rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_convert_and_broadcast),
        cmocka_unit_test(writes_quantize),
        cmocka_unit_test(a_write_may_read_the_memory_that_it_changes),
        cmocka_unit_test(scattered_rows_convert_and_the_last_wins),
        cmocka_unit_test(the_last_of_equal_rows_wins_among_threads),
        cmocka_unit_test(single_elements_scatter_as_rows_do),
        cmocka_unit_test(rows_scatter_into_views),
        cmocka_unit_test(the_last_write_wins_where_a_view_overlaps_itself),
    };
    return RUN_TRIALS(tests);
}
