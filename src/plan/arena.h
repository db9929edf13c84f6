/* Fits blocks of memory into one arena, so that those alive at the same time do not overlap. */
#ifndef WEFT_PLAN_ARENA_H
#define WEFT_PLAN_ARENA_H

#include <weft/error.h>

typedef struct weft_block {
    uint32_t first_time; /* both ends are included */
    uint32_t last_time;
    uint64_t bytes;
    uint64_t offset;
} weft_block;

/* Sets each block's offset, which is a sum of blocks' sizes. The blocks come in order of `first_time`. */
weft_status weft_fit_blocks(weft_block *blocks, size_t count, uint64_t *arena_bytes, weft_error *error);

#endif
