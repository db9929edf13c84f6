/* Greedy by size: the largest block goes first, each into the tightest gap among the placed blocks that it meets. */
#include "plan/arena.h"

#include <weft/runtime.h>

#include <stdlib.h>

/* A block that meets more than this many goes above them all, which keeps very wide graphs quick to plan. */
enum { MOST_NEIGHBOURS_SEARCHED = 1024 };

typedef struct fitting {
    weft_block *blocks;
    size_t leaves; /* a power of two */
    /* A binary tree over the blocks: one more than the latest last_time of the placed blocks below, or 0. */
    uint32_t *ends;
    weft_block **neighbours;
} fitting;

static int larger_first(const void *left, const void *right)
{
    const weft_block *a = *(weft_block *const *)left;
    const weft_block *b = *(weft_block *const *)right;
    if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
    return (a > b) - (a < b);
}

static int lower_first(const void *left, const void *right)
{
    const weft_block *a = *(weft_block *const *)left;
    const weft_block *b = *(weft_block *const *)right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Walks the tree from the left, past every subtree that has ended, up to the first block that starts too late. */
static size_t find_neighbours(const fitting *fit, const weft_block *block)
{
    size_t count = 0;
    for (size_t at = 1; at;) {
        if (fit->ends[at] > block->first_time) {
            if (at < fit->leaves) {
                at *= 2;
                continue;
            }
            weft_block *other = &fit->blocks[at - fit->leaves];
            if (other->first_time > block->last_time) break;
            fit->neighbours[count++] = other;
        }
        while (at % 2) at /= 2;
        at += at > 0;
    }
    return count;
}

static void place(fitting *fit, weft_block *block)
{
    size_t count = find_neighbours(fit, block);
    bool search = count <= MOST_NEIGHBOURS_SEARCHED;
    if (search) qsort(fit->neighbours, count, sizeof(weft_block *), lower_first);
    uint64_t top = 0;
    uint64_t tightest = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const weft_block *other = fit->neighbours[i];
        if (search && other->offset >= top + block->bytes && other->offset - top < tightest) {
            tightest = other->offset - top;
            block->offset = top;
        }
        if (other->offset + other->bytes > top) top = other->offset + other->bytes;
    }
    if (tightest == UINT64_MAX) block->offset = top;
    for (size_t at = fit->leaves + (size_t)(block - fit->blocks); at && fit->ends[at] <= block->last_time; at /= 2)
        fit->ends[at] = block->last_time + 1;
}

weft_status weft_fit_blocks(weft_block *blocks, size_t count, uint64_t *arena_bytes, weft_error *error)
{
    fitting fit = {.blocks = blocks, .leaves = 1};
    while (fit.leaves < count) fit.leaves *= 2;
    fit.ends = weft_allocate(2 * fit.leaves, sizeof *fit.ends, error);
    fit.neighbours = weft_allocate(count, sizeof(weft_block *), error);
    weft_block **by_size = weft_allocate(count, sizeof(weft_block *), error);
    weft_status status = fit.ends && fit.neighbours && by_size ? WEFT_OK : WEFT_NO_MEMORY;
    *arena_bytes = 0;
    if (status == WEFT_OK) {
        for (size_t i = 0; i < count; i++) by_size[i] = &blocks[i];
        qsort(by_size, count, sizeof(weft_block *), larger_first);
        for (size_t i = 0; i < count; i++) {
            place(&fit, by_size[i]);
            uint64_t end = by_size[i]->offset + by_size[i]->bytes;
            if (end > *arena_bytes) *arena_bytes = end;
        }
    }
    weft_free(fit.ends);
    weft_free(fit.neighbours);
    weft_free(by_size);
    return status;
}
