/* Fits blocks of memory into arenas, so that those alive at the same time do not overlap. */
#ifndef WEFT_PLAN_ARENA_H
#define WEFT_PLAN_ARENA_H

#include <weft/error.h>

typedef struct weft_block {
    uint32_t first_time; /* both ends are included */
    uint32_t last_time;
    uint64_t bytes;
    uint64_t offset;
} weft_block;

/* These two set each block's offset, in a space that is cut into arenas at each multiple of `limit`. No block is larger
 * than that, and none crosses a cut. Blocks come in order of `first_time`. */
weft_status weft_fit_blocks(weft_block *blocks, size_t count, uint64_t limit, weft_error *error);
/* With no reuse at all. */
void weft_stack_blocks(weft_block *blocks, size_t count, uint64_t limit);

/* The largest total of the blocks that are alive at one time. */
weft_status weft_most_alive(const weft_block *blocks, size_t count, uint64_t *bytes, weft_error *error);

#endif
