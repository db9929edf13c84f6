/* The reference for ops that copy elements: casts, joins, gathers and writes to state. */
#include "reference.h"

static void copy_element(array *to, int64_t to_place, const array *from, int64_t from_place)
{
    REQUIRE(to_place >= 0 && to_place < to->count && from_place >= 0 && from_place < from->count);
    to->values[to_place] = from->values[from_place];
    to->slack[to_place] = from->slack[from_place];
}

/* Rounds what was copied into y, as weft_quantize does if its type has blocks. */
static array *converted(array *y)
{
    if (!is_kind(y->type, WEFT_QUANTIZED)) return settle(y);
    encode(y);
    return y;
}

array *cast(array *x, weft_type type)
{
    array *y = result(weft_cast(current->graph, x->value, type), type, x->shape);
    for (int64_t i = 0; i < y->count; i++) copy_element(y, i, x, i);
    return type == x->type ? y : converted(y);
}

array *concat(array *a, array *b, int axis)
{
    lanes first = lanes_of(a, axis), second = lanes_of(b, axis);
    sizes shape = a->shape;
    int64_t length = shape.of[first.axis] += second.length;
    array *y = result(weft_concat(current->graph, a->value, b->value, axis), a->type, shape);
    for (int64_t lane = 0; lane < first.outer * first.inner; lane++)
        for (int64_t i = 0; i < length; i++) {
            int64_t place = lane_place(first, length, lane, i);
            if (i < first.length) copy_element(y, place, a, lane_place(first, first.length, lane, i));
            else copy_element(y, place, b, lane_place(first, second.length, lane, i - first.length));
        }
    return y;
}

array *gather_rows(array *table, array *indices)
{
    sizes shape = indices->shape;
    for (int axis = 1; axis < table->shape.rank; axis++) shape.of[shape.rank++] = table->shape.of[axis];
    weft_type type = is_kind(table->type, WEFT_INTEGER) ? table->type : WEFT_F32;
    array *y = result(weft_gather_rows(current->graph, table->value, indices->value), type, shape);
    int64_t width = lanes_of(table, 0).inner;
    for (int64_t i = 0; i < y->count; i++)
        copy_element(y, i, table, (int64_t)indices->values[i / width] * width + i % width);
    return y;
}

array *gather(array *x, array *indices, int axis)
{
    lanes around = lanes_of(indices, axis);
    array *y = result(weft_gather(current->graph, x->value, indices->value, axis), x->type, indices->shape);
    for (int64_t lane = 0; lane < around.outer * around.inner; lane++)
        for (int64_t i = 0; i < around.length; i++) {
            int64_t place = lane_place(around, around.length, lane, i);
            copy_element(y, place, x,
                         lane_place(around, x->shape.of[around.axis], lane, (int64_t)indices->values[place]));
        }
    return y;
}

/* The state's next version. Row i of `source` lands on row rows[i] of the destination, or on row i. */
static array *next_version(weft_value value, const array *destination, const array *source, const array *rows)
{
    const array *before = destination->base ? destination->base : destination;
    array *after = result(value, before->type, before->shape), *stored = zeros(before->type, source->shape);
    for (int64_t i = 0; i < after->count; i++) copy_element(after, i, before, i);
    for (int64_t i = 0; i < stored->count; i++) copy_element(stored, i, source, i);
    if (source->type != stored->type) converted(stored);
    int64_t width = rows ? lanes_of(source, 0).inner : 1;
    for (int64_t i = 0; i < stored->count; i++) {
        int64_t place = rows ? (int64_t)rows->values[i / width] * width + i % width : i;
        copy_element(after, destination->places ? destination->places[place] : place, stored, i);
    }
    return after;
}

array *write_state(array *destination, array *source)
{
    weft_value value = weft_write(current->graph, destination->value, source->value);
    return next_version(value, destination, stretched(source, destination->shape), NULL);
}

array *scatter_rows(array *destination, array *rows, array *indices)
{
    weft_value value = weft_scatter_rows(current->graph, destination->value, rows->value, indices->value);
    return next_version(value, destination, rows, indices);
}
