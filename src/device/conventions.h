/* What a step means alike on every device: the numbers behind its attributes, and the words for bad data. */
#ifndef WEFT_DEVICE_CONVENTIONS_H
#define WEFT_DEVICE_CONVENTIONS_H

#include "base/arithmetic.h"
#include "base/error.h"

#include <weft/segment.h>

#include <math.h>

/* What a fill gives a type of integers. */
static inline int64_t weft_filling_integer(const weft_attributes *fill)
{
    if (fabs(fill->value) < 0x1p63) return (int64_t)fill->value;
    return isnan(fill->value) ? 0 : fill->value < 0 ? INT64_MIN : INT64_MAX;
}

static inline float weft_scale_of_scores(const weft_attributes *attention, int64_t key_width)
{
    float scale = attention->attention.scale;
    return scale != 0 ? scale : 1 / sqrtf((float)weft_max(1, key_width));
}

static inline weft_status weft_fail_index(weft_error *error, weft_op op, long long position, long long index,
                                          long long limit)
{
    return WEFT_FAIL(error, WEFT_INVALID, "%s: index %lld, at position %lld, is outside an axis of %lld",
                     weft_op_name(op), index, position, limit);
}

static inline weft_status weft_fail_sequence(weft_error *error, long long row, long long sequence, long long limit)
{
    return WEFT_FAIL(error, WEFT_INVALID, "attention: row %lld is of sequence %lld, outside the %lld sequences", row,
                     sequence, limit);
}

static inline weft_status weft_fail_range(weft_error *error, long long row, long long begin, long long end,
                                          long long limit)
{
    return WEFT_FAIL(error, WEFT_INVALID, "attention: row %lld has the range %lld to %lld, outside the %lld positions",
                     row, begin, end, limit);
}

static inline weft_status weft_fail_page(weft_error *error, long long row, long long page, long long limit)
{
    return WEFT_FAIL(error, WEFT_INVALID, "attention: row %lld reads page %lld, outside the %lld pages", row, page,
                     limit);
}

#endif
