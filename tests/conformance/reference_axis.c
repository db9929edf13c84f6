/* The reference for ops along one axis: reductions, rankings, softmax and norms. */
#include "reference.h"

static sizes without_axis(sizes shape, int axis)
{
    shape.rank--;
    for (int i = axis; i < shape.rank; i++) shape.of[i] = shape.of[i + 1];
    return shape;
}

static double lane_value(const array *x, lanes around, int64_t lane, int64_t position)
{
    return x->values[lane_place(around, around.length, lane, position)];
}

array *reduce(weft_reduction reduction, array *x, int axis)
{
    lanes around = lanes_of(x, axis);
    array *y =
        result(weft_reduce(current->graph, reduction, x->value, axis), x->type, without_axis(x->shape, around.axis));
    for (int64_t lane = 0; lane < y->count; lane++) {
        double sum = 0, magnitude = 0, least = INFINITY, most = -INFINITY;
        for (int64_t i = 0; i < around.length; i++) {
            double number = lane_value(x, around, lane, i);
            sum += number;
            magnitude += fabs(number);
            if (isnan(number) || number < least) least = number;
            if (isnan(number) || number > most) most = number;
        }
        double divisor = reduction == WEFT_MEAN ? (double)around.length : 1;
        y->values[lane] = reduction == WEFT_MIN ? least : reduction == WEFT_MAX ? most : sum / divisor;
        if (reduction <= WEFT_MEAN && isfinite(y->values[lane]))
            y->slack[lane] = sum_error(around.length) * magnitude / divisor;
    }
    return settle(y);
}

static bool outranks(double a, double b)
{
    return a > b || (isnan(b) && !isnan(a));
}

static array *ranked(array *y, const array *x, lanes around, int64_t k)
{
    for (int64_t lane = 0; lane < around.outer * around.inner; lane++) {
        bool *taken = trial_allocate((size_t)around.length, sizeof *taken);
        for (int64_t rank = 0; rank < k; rank++) {
            int64_t best = -1;
            for (int64_t i = 0; i < around.length; i++)
                if (!taken[i] &&
                    (best < 0 || outranks(lane_value(x, around, lane, i), lane_value(x, around, lane, best))))
                    best = i;
            REQUIRE(best >= 0);
            taken[best] = true;
            y->values[lane_place(around, k, lane, rank)] = (double)best;
        }
    }
    return y;
}

array *argmax(array *x, int axis)
{
    lanes around = lanes_of(x, axis);
    weft_value value = weft_argmax(current->graph, x->value, axis);
    return ranked(result(value, WEFT_I32, without_axis(x->shape, around.axis)), x, around, 1);
}

array *top_k(array *x, int64_t k, int axis)
{
    lanes around = lanes_of(x, axis);
    sizes shape = x->shape;
    shape.of[around.axis] = k;
    weft_value value = weft_top_k(current->graph, x->value, to_dim(k), axis);
    return ranked(result(value, WEFT_I32, shape), x, around, resolve(k));
}

array *softmax(array *x, int axis)
{
    lanes around = lanes_of(x, axis);
    array *y = result(weft_softmax(current->graph, x->value, axis), x->type, x->shape);
    for (int64_t lane = 0; lane < around.outer * around.inner; lane++) {
        double most = -INFINITY, sum = 0;
        for (int64_t i = 0; i < around.length; i++) most = fmax(most, lane_value(x, around, lane, i));
        if (most == -INFINITY) continue;
        for (int64_t i = 0; i < around.length; i++) sum += exp(lane_value(x, around, lane, i) - most);
        for (int64_t i = 0; i < around.length; i++) {
            int64_t place = lane_place(around, around.length, lane, i);
            double gap = most - x->values[place];
            y->values[place] = exp(-gap) / sum;
            if (isfinite(gap))
                y->slack[place] = y->values[place] * (sum_error(around.length) + (8 + gap) * FLT_EPSILON) + LEAST_SHARE;
        }
    }
    return settle(y);
}

static array *normalize(weft_value value, const array *x, const array *gain, const array *bias, float epsilon,
                        bool centred)
{
    array *y = result(value, WEFT_F32, x->shape);
    int64_t width = last_size(x);
    for (int64_t start = 0; start < x->count; start += width) {
        const double *row = x->values + start;
        double mean = 0, magnitude = 0, variance = 0, doubt = 0;
        for (int64_t i = 0; i < width; i++) {
            mean += centred ? row[i] / (double)width : 0;
            magnitude += fabs(row[i]) / (double)width;
            doubt = fmax(doubt, x->slack[start + i]);
        }
        for (int64_t i = 0; i < width; i++) variance += (row[i] - mean) * (row[i] - mean) / (double)width;
        /* An error in the elements or their mean moves both an element and the deviation by as much. */
        if (centred) doubt = 2 * doubt + sum_error(width) * magnitude;
        double deviation = sqrt(variance + epsilon);
        for (int64_t i = 0; i < width; i++) {
            double unit = (row[i] - mean) / deviation, factor = gain ? gain->values[i] : 1;
            y->values[start + i] = unit * factor + (bias ? bias->values[i] : 0);
            y->slack[start + i] = fabs(factor) * (fabs(unit) * sum_error(width) + (1 + fabs(unit)) * doubt / deviation);
        }
    }
    return settle(y);
}

array *rms_norm(array *x, array *gain, float epsilon)
{
    return normalize(weft_rms_norm(current->graph, x->value, value_of(gain), epsilon), x, gain, NULL, epsilon, false);
}

array *layer_norm(array *x, array *gain, array *bias, float epsilon)
{
    weft_value value = weft_layer_norm(current->graph, x->value, value_of(gain), value_of(bias), epsilon);
    return normalize(value, x, gain, bias, epsilon, true);
}
