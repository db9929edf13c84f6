/* Fits a K block in three steps. Each group of weights finds its best evenly spaced grid by least squares, from several
 * starts. The coarsest grid sets the block's scales. Then each group tries the integer scales around its ideal ones,
 * since rounding a scale moves the whole grid. Groups are worked on four at a time, one to a vector lane. */
#include "tensor/k_fit.h"

#include "base/memory.h"
#include "tensor/codecs.h"
#include "tensor/half.h"

#include <math.h>

enum { LANES = 4, MOST_PANELS = 4, LONGEST_GROUP = 32 };

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t lane_mask __attribute__((vector_size(sizeof(lanes))));

typedef struct format {
    bool has_minimums;
    int group_size;
    float lowest_code, highest_code;
    float lowest_scale, highest_scale;
} format;

/* Code q stands for step * q - offset. */
typedef struct grid {
    lanes step, offset;
} grid;

/* Four groups, transposed. Every sum is weighted by importance. */
typedef struct panel {
    lanes values[LONGEST_GROUP];
    lanes importance[LONGEST_GROUP];
    lanes least, most; /* the least is at most zero, since an offset cannot be negative */
    lanes sum_1, sum_x, sum_xx;
    grid ideal;
} panel;

static lanes all(float value)
{
    return (lanes){value, value, value, value};
}

static lanes pick(lane_mask mask, lanes yes, lanes no)
{
    return (lanes)((mask & (lane_mask)yes) | (~mask & (lane_mask)no));
}

static grid pick_grid(lane_mask mask, grid yes, grid no)
{
    return (grid){pick(mask, yes.step, no.step), pick(mask, yes.offset, no.offset)};
}

static lanes magnitude(lanes x)
{
    return (lanes)((lane_mask)x & INT32_MAX);
}

/* Zero where the divisor is too small to mean anything. */
static lanes quotient(lanes x, lanes divisor)
{
    lane_mask usable = magnitude(divisor) > 0x1p-80F;
    return pick(usable, x / pick(usable, divisor, all(1)), all(0));
}

static lanes nearest_within(lanes x, float low, float high)
{
    x = pick(x > low, x, all(low));
    x = pick(x < high, x, all(high));
    /* Floats this large have no fraction. */
    return x + 0x1.8p23F - 0x1.8p23F;
}

static lanes code_of(const format *f, lanes value, lanes offset, lanes inverse_step)
{
    return nearest_within((value + offset) * inverse_step, f->lowest_code, f->highest_code);
}

static void load_panel(const format *f, const float *values, panel *p)
{
    float limit = WEFT_HALF_MAX * (f->has_minimums ? f->highest_scale : f->highest_scale * f->highest_code);
    lanes typical = all(0);
    p->most = all(-INFINITY);
    p->least = p->sum_1 = p->sum_x = p->sum_xx = all(0);
    for (int i = 0; i < f->group_size; i++) {
        lanes x = all(0);
        for (int lane = 0; lane < LANES; lane++) x[lane] = weft_tame(values[lane * f->group_size + i], limit);
        p->values[i] = x;
        p->least = pick(x < p->least, x, p->least);
        p->most = pick(x > p->most, x, p->most);
        typical += magnitude(x) / (float)f->group_size;
    }
    /* A model suffers more from an error in a large weight, so plain least squares would clip too much. */
    for (int i = 0; i < f->group_size; i++) {
        lanes x = p->values[i];
        p->importance[i] = 1 + quotient(magnitude(x), typical);
        p->sum_1 += p->importance[i];
        p->sum_x += p->importance[i] * x;
        p->sum_xx += p->importance[i] * x * x;
    }
}

/* Keeps the codes that `start` gives, and moves the grid to where they fit best. */
static grid refit(const format *f, const panel *p, grid start, lanes *error)
{
    lanes inverse = quotient(all(1), start.step);
    lanes sum_q = all(0), sum_qq = all(0), sum_qx = all(0);
    for (int i = 0; i < f->group_size; i++) {
        lanes code = code_of(f, p->values[i], start.offset, inverse);
        lanes weighted = p->importance[i] * code;
        sum_q += weighted;
        sum_qq += weighted * code;
        sum_qx += weighted * p->values[i];
    }
    grid best = {quotient(sum_qx, sum_qq), all(0)};
    if (f->has_minimums) {
        lanes step = quotient(p->sum_1 * sum_qx - sum_q * p->sum_x, p->sum_1 * sum_qq - sum_q * sum_q);
        lanes offset = (step * sum_q - p->sum_x) / p->sum_1;
        best = pick_grid((offset > 0) & (step >= 0), (grid){step, offset}, best);
    }
    *error = p->sum_xx - best.step * sum_qx + best.offset * p->sum_x;
    return best;
}

/* A grid that spans the group, but for so many steps cut off at its low and high ends. A grid without an offset has
 * only one end to move, the one at its peak. */
static grid starting_grid(const format *f, const panel *p, float low_cut, float high_cut)
{
    if (f->has_minimums) {
        lanes step = (p->most - p->least) / (f->highest_code + low_cut + high_cut);
        return (grid){step, -p->least - step * low_cut};
    }
    lanes peak = pick(p->most > -p->least, p->most, p->least);
    return (grid){peak / (f->lowest_code - 2 * low_cut - high_cut / 2), all(0)};
}

static grid ideal_grid(const format *f, const panel *p)
{
    static const float cuts[] = {0, -0.3F, 0.3F, 0.6F};
    grid best = {all(0), all(0)};
    lanes least_error = all(INFINITY);
    for (size_t low = 0; low < WEFT_COUNT(cuts); low++)
        for (size_t high = 0; high < WEFT_COUNT(cuts); high++) {
            lanes error;
            grid tried = refit(f, p, starting_grid(f, p, cuts[low], cuts[high]), &error);
            best = pick_grid(error < least_error, tried, best);
            least_error = pick(error < least_error, error, least_error);
        }
    return best;
}

/* Rounds away from zero, so that the group which set a scale can still reach its values where halves are sparse. */
static uint16_t covering_half(float scale)
{
    scale = weft_tame(scale, WEFT_HALF_MAX);
    uint16_t half = weft_float_to_half(scale);
    return fabsf(weft_half_to_float(half)) < fabsf(scale) ? (uint16_t)(half + 1) : half;
}

static lanes error_of(const format *f, const panel *p, grid g)
{
    lanes inverse = quotient(all(1), g.step);
    lanes error = all(0);
    for (int i = 0; i < f->group_size; i++) {
        lanes miss = g.step * code_of(f, p->values[i], g.offset, inverse) - g.offset - p->values[i];
        error += p->importance[i] * miss * miss;
    }
    return error;
}

/* The best grid near the ideal one, in whole multiples of `unit`. */
static grid integer_grid(const format *f, const panel *p, grid unit)
{
    grid ideal = {quotient(p->ideal.step, unit.step), quotient(p->ideal.offset, unit.offset)};
    grid best = {all(0), all(0)};
    lanes least_error = all(INFINITY);
    int reach = f->has_minimums ? 1 : 0;
    for (int step = -2 + reach; step <= 2 - reach; step++)
        for (int offset = -reach; offset <= reach; offset++) {
            grid tried = {nearest_within(ideal.step + (float)step, f->lowest_scale, f->highest_scale),
                          nearest_within(ideal.offset + (float)offset, 0, f->highest_scale)};
            lanes error = error_of(f, p, (grid){tried.step * unit.step, tried.offset * unit.offset});
            best = pick_grid(error < least_error, tried, best);
            least_error = pick(error < least_error, error, least_error);
        }
    return best;
}

static void store_panel(const format *f, const panel *p, int first_group, weft_k_block *block)
{
    grid unit = {all(weft_half_to_float(block->scale)), all(weft_half_to_float(block->minimum_scale))};
    grid whole = integer_grid(f, p, unit);
    lanes inverse = quotient(all(1), whole.step * unit.step);
    for (int lane = 0; lane < LANES; lane++) {
        block->scales[first_group + lane] = (uint8_t)(int)whole.step[lane];
        block->minimums[first_group + lane] = (uint8_t)whole.offset[lane];
    }
    for (int i = 0; i < f->group_size; i++) {
        lanes code = code_of(f, p->values[i], whole.offset * unit.offset, inverse) - f->lowest_code;
        for (int lane = 0; lane < LANES; lane++)
            block->codes[(first_group + lane) * f->group_size + i] = (uint8_t)code[lane];
    }
}

void weft_fit_k_block(const float *values, int code_bits, bool has_minimums, weft_k_block *block)
{
    float codes = (float)(1 << code_bits);
    const format f = has_minimums ? (format){true, 32, 0, codes - 1, 0, 63}
                                  : (format){false, 16, -codes / 2, codes / 2 - 1, -128, 127};
    int panel_count = WEFT_K_BLOCK_SIZE / (LANES * f.group_size);
    panel panels[MOST_PANELS];
    float widest_step = 0;
    float widest_offset = 0;
    for (int i = 0; i < panel_count; i++) {
        load_panel(&f, values + i * LANES * f.group_size, &panels[i]);
        grid ideal = panels[i].ideal = ideal_grid(&f, &panels[i]);
        for (int lane = 0; lane < LANES; lane++) {
            if (fabsf(ideal.step[lane]) > fabsf(widest_step)) widest_step = ideal.step[lane];
            if (ideal.offset[lane] > widest_offset) widest_offset = ideal.offset[lane];
        }
    }
    block->scale = covering_half(widest_step / (has_minimums ? f.highest_scale : f.lowest_scale));
    block->minimum_scale = covering_half(widest_offset / f.highest_scale);
    for (int i = 0; i < panel_count; i++) store_panel(&f, &panels[i], i * LANES, block);
}
