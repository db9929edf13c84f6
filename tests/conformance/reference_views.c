/* The reference for views: each is a strided walk over its operand's row-major elements. */
#include "reference.h"

static int from_end(const array *x, int axis)
{
    return axis < 0 ? axis + x->shape.rank : axis;
}

static sizes dense_strides(sizes shape)
{
    sizes strides = shape;
    int64_t stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        strides.of[axis] = stride;
        stride *= resolve(shape.of[axis]);
    }
    return strides;
}

static array *walk(weft_value value, const array *x, int64_t offset, sizes shape, sizes strides)
{
    array *y = result(value, x->type, shape);
    y->base = x->base ? x->base : x;
    y->places = trial_allocate((size_t)y->count, sizeof *y->places);
    for (int64_t i = 0; i < y->count; i++) {
        int64_t place = resolve(offset), rest = i;
        for (int axis = shape.rank - 1; axis >= 0; axis--) {
            place += rest % y->shape.of[axis] * resolve(strides.of[axis]);
            rest /= y->shape.of[axis];
        }
        REQUIRE(place < x->count);
        y->values[i] = x->values[place];
        y->slack[i] = x->slack[place];
        y->places[i] = x->places ? x->places[place] : place;
    }
    return y;
}

array *view(array *x, int64_t offset, sizes shape, sizes strides)
{
    weft_value value = weft_view(current->graph, x->value, to_dim(offset), to_shape(shape), to_shape(strides));
    return walk(value, x, offset, shape, strides);
}

array *reshape(array *x, sizes shape)
{
    return walk(weft_reshape(current->graph, x->value, to_shape(shape)), x, 0, shape, dense_strides(shape));
}

static array *reordered(const array *x, sizes axes)
{
    sizes shape = x->shape, strides = x->shape, dense = dense_strides(x->shape);
    for (int i = 0; i < axes.rank; i++) {
        shape.of[i] = x->shape.of[from_end(x, (int)axes.of[i])];
        strides.of[i] = dense.of[from_end(x, (int)axes.of[i])];
    }
    return walk(WEFT_NO_VALUE, x, 0, shape, strides);
}

array *permute(array *x, sizes axes)
{
    int order[WEFT_MAX_RANK] = {0};
    for (int i = 0; i < axes.rank; i++) order[i] = (int)axes.of[i];
    array *y = reordered(x, axes);
    y->value = weft_permute(current->graph, x->value, order, axes.rank);
    return y;
}

array *swapped(const array *x, int axis, int other_axis)
{
    sizes axes = {x->shape.rank, {0, 1, 2, 3, 4, 5}};
    axes.of[from_end(x, axis)] = other_axis;
    axes.of[from_end(x, other_axis)] = axis;
    return reordered(x, axes);
}

array *transpose(array *x, int axis, int other_axis)
{
    array *y = swapped(x, axis, other_axis);
    y->value = weft_transpose(current->graph, x->value, axis, other_axis);
    return y;
}

array *slice(array *x, int axis, int64_t begin, int64_t end)
{
    sizes shape = x->shape, strides = dense_strides(x->shape);
    shape.of[from_end(x, axis)] = end - begin;
    weft_value value = weft_slice(current->graph, x->value, axis, to_dim(begin), to_dim(end));
    return walk(value, x, resolve(begin) * strides.of[from_end(x, axis)], shape, strides);
}

sizes broadcast_sizes(sizes a, sizes b)
{
    sizes longer = a.rank > b.rank ? a : b, shorter = a.rank > b.rank ? b : a;
    int added = longer.rank - shorter.rank;
    for (int axis = 0; axis < shorter.rank; axis++)
        if (longer.of[added + axis] == 1) longer.of[added + axis] = shorter.of[axis];
    return longer;
}

array *stretched(const array *x, sizes shape)
{
    sizes strides = {.rank = shape.rank}, dense = dense_strides(x->shape);
    for (int axis = 0; axis < x->shape.rank; axis++)
        strides.of[shape.rank - x->shape.rank + axis] = x->shape.of[axis] == 1 ? 0 : dense.of[axis];
    return walk(WEFT_NO_VALUE, x, 0, shape, strides);
}

array *broadcast(array *x, sizes shape)
{
    array *y = stretched(x, shape);
    y->value = weft_broadcast(current->graph, x->value, to_shape(shape));
    return y;
}

lanes lanes_of(const array *x, int axis)
{
    lanes around = {from_end(x, axis), 1, x->shape.of[from_end(x, axis)], 1};
    for (int i = 0; i < around.axis; i++) around.outer *= x->shape.of[i];
    for (int i = around.axis + 1; i < x->shape.rank; i++) around.inner *= x->shape.of[i];
    return around;
}

array *laid_out(form layout, array *(*leaf)(array *), array *x)
{
    const sizes shape = x->declared;
    if (layout == DENSE || shape.rank == 0) return leaf(x);

    int last = shape.rank - 1;
    int64_t block = weft_type_describe(x->type)->block_size, offset = 0;
    sizes outer = shape, backwards = shape;
    for (int axis = 0; axis <= last; axis++) backwards.of[axis] = last - axis;
    if (layout == PADDED) {
        outer.of[last] += 3 * block;
        offset = block;
    } else if (layout == STEPPED) {
        outer.of[last] *= 2;
    } else {
        for (int axis = 0; axis <= last; axis++) outer.of[axis] = shape.of[last - axis];
    }
    sizes dense = dense_strides(outer), strides = dense;
    if (layout == STEPPED) strides.of[last] = 2;
    if (layout == REVERSED)
        for (int axis = 0; axis <= last; axis++) strides.of[axis] = dense.of[last - axis];

    array *whole = listed(x->type, outer, LIST(double, is_kind(x->type, WEFT_FLOAT) ? NAN : -30000));
    const array *inside = walk(WEFT_NO_VALUE, whole, offset, shape, strides);
    for (int64_t i = 0; i < x->count; i++) whole->values[inside->places[i]] = x->values[i];
    weft_graph *graph = current->graph;
    leaf(whole);
    if (layout == PADDED) return slice(whole, last, block, block + shape.of[last]);
    if (layout == REVERSED) return permute(whole, backwards);

    weft_shape steps = {.rank = shape.rank};
    steps.dims[last] = weft_fixed(2);
    for (int axis = last; axis > 0; axis--)
        steps.dims[axis - 1] = weft_dim_mul(graph, steps.dims[axis], to_dim(shape.of[axis]));
    return walk(weft_view(graph, whole->value, weft_fixed(0), to_shape(shape), steps), whole, 0, shape, strides);
}
