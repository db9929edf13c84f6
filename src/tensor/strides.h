/* What an array's strides say of its memory. They count bytes and are not negative, and along a quantized last axis
 * they lead from block to block. */
#ifndef WEFT_TENSOR_STRIDES_H
#define WEFT_TENSOR_STRIDES_H

#include <weft/tensor.h>

typedef struct weft_strided {
    const weft_type_info *type;
    int rank;
    const int64_t *shape;
    const int64_t *strides;
} weft_strided;

/* From the first position along an axis to the last. */
static inline int64_t weft_reach_along(weft_strided x, int axis)
{
    return (x.shape[axis] / (axis == x.rank - 1 ? x.type->block_size : 1) - 1) * x.strides[axis];
}

/* From its first byte to the end of its last. It must have elements. */
static inline int64_t weft_bytes_spanned(weft_strided x)
{
    int64_t bytes = x.type->block_bytes;
    for (int axis = 0; axis < x.rank; axis++) bytes += weft_reach_along(x, axis);
    return bytes;
}

/* Whether two positions might be the same memory. They are not if each axis steps over all that the axes with strides
 * no longer than its own span. */
static inline bool weft_may_overlap_itself(weft_strided x)
{
    for (int axis = 0; axis < x.rank; axis++) {
        int64_t span = x.type->block_bytes;
        for (int other = 0; other < x.rank; other++)
            if (other != axis && x.strides[other] <= x.strides[axis]) span += weft_reach_along(x, other);
        if (x.shape[axis] > 1 && x.strides[axis] < span) return true;
    }
    return false;
}

#endif
