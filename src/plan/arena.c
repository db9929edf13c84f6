/* Greedy by size: the largest block goes first, each into the tightest gap among the placed blocks that it meets. */
#include "plan/arena.h"

#include <weft/runtime.h>

#include <stdlib.h>
#include <string.h>

/* A block that meets this many is crowded, and is not searched for, which keeps very wide graphs quick to plan. */
enum { CROWD = 512 };

typedef struct fitting {
    weft_block *blocks;
    uint64_t limit;
    size_t leaves; /* a power of two */
    /* A binary tree over the blocks: one more than the latest last_time of the placed blocks below, or 0. */
    uint32_t *ends;
    weft_block **neighbours;
    uint64_t top; /* of all placed blocks */
} fitting;

static int larger_first(const void *left, const void *right)
{
    const weft_block *a = *(weft_block *const *)left;
    const weft_block *b = *(weft_block *const *)right;
    if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
    return (a > b) - (a < b);
}

static int larger_then_ending_first(const void *left, const void *right)
{
    const weft_block *a = *(weft_block *const *)left;
    const weft_block *b = *(weft_block *const *)right;
    if (a->bytes != b->bytes || a->last_time == b->last_time) return larger_first(left, right);
    return a->last_time < b->last_time ? -1 : 1;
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
    for (size_t at = 1; at && count < CROWD;) {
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

/* The first place from `offset` on where a block crosses no cut. */
static uint64_t uncut(uint64_t offset, uint64_t bytes, uint64_t limit)
{
    uint64_t room = limit - offset % limit;
    return bytes <= room ? offset : offset + room;
}

/* Returns false, and places nothing, if the block is crowded. */
static bool place(fitting *fit, weft_block *block)
{
    size_t count = find_neighbours(fit, block);
    if (count == CROWD) return false;
    qsort(fit->neighbours, count, sizeof(weft_block *), lower_first);
    uint64_t top = 0;
    uint64_t tightest = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const weft_block *other = fit->neighbours[i];
        if (other->offset >= top + block->bytes && other->offset - top < tightest) {
            tightest = other->offset - top;
            block->offset = top;
        }
        if (other->offset + other->bytes > top) top = uncut(other->offset + other->bytes, block->bytes, fit->limit);
    }
    if (tightest == UINT64_MAX) block->offset = top;
    if (block->offset + block->bytes > fit->top) fit->top = block->offset + block->bytes;
    for (size_t at = fit->leaves + (size_t)(block - fit->blocks); at && fit->ends[at] <= block->last_time; at /= 2)
        fit->ends[at] = block->last_time + 1;
    return true;
}

/* Crowded blocks go above the rest. Each takes over the place of the one of its size that ended first, if that has
 * ended by then. Both lists have the largest first; within a size one is by start, and the other by end. */
static void place_crowded(fitting *fit, weft_block **by_start, size_t count)
{
    weft_block **by_end = fit->neighbours;
    memcpy(by_end, by_start, count * sizeof(weft_block *));
    qsort(by_end, count, sizeof(weft_block *), larger_then_ending_first);
    for (size_t i = 0, ended = 0; i < count; i++) {
        weft_block *block = by_start[i];
        if (by_end[ended]->bytes != block->bytes) ended = i;
        if (by_end[ended]->last_time < block->first_time) {
            block->offset = by_end[ended++]->offset;
        } else {
            block->offset = uncut(fit->top, block->bytes, fit->limit);
            fit->top = block->offset + block->bytes;
        }
    }
}

weft_status weft_fit_blocks(weft_block *blocks, size_t count, uint64_t limit, weft_error *error)
{
    fitting fit = {.blocks = blocks, .limit = limit, .leaves = 1};
    while (fit.leaves < count) fit.leaves *= 2;
    fit.ends = weft_allocate(2 * fit.leaves, sizeof *fit.ends, error);
    fit.neighbours = weft_allocate(count, sizeof(weft_block *), error);
    weft_block **by_size = weft_allocate(count, sizeof(weft_block *), error);
    weft_status status = fit.ends && fit.neighbours && by_size ? WEFT_OK : WEFT_NO_MEMORY;
    if (status == WEFT_OK) {
        for (size_t i = 0; i < count; i++) by_size[i] = &blocks[i];
        qsort(by_size, count, sizeof(weft_block *), larger_first);
        size_t crowded = 0;
        for (size_t i = 0; i < count; i++)
            if (!place(&fit, by_size[i])) by_size[crowded++] = by_size[i];
        place_crowded(&fit, by_size, crowded);
    }
    weft_free(fit.ends);
    weft_free(fit.neighbours);
    weft_free(by_size);
    return status;
}

void weft_stack_blocks(weft_block *blocks, size_t count, uint64_t limit)
{
    for (size_t i = 0; i < count; i++)
        blocks[i].offset = i ? uncut(blocks[i - 1].offset + blocks[i - 1].bytes, blocks[i].bytes, limit) : 0;
}

weft_status weft_most_alive(const weft_block *blocks, size_t count, uint64_t *bytes, weft_error *error)
{
    uint32_t times = count ? blocks[count - 1].first_time : 0;
    uint64_t *ending = weft_allocate(times, sizeof *ending, error);
    if (!ending) return WEFT_NO_MEMORY;
    uint64_t alive = *bytes = 0;
    for (size_t i = 0, time = 0; i < count; i++) {
        for (; time < blocks[i].first_time; time++) alive -= ending[time];
        if (blocks[i].last_time < times) ending[blocks[i].last_time] += blocks[i].bytes;
        alive += blocks[i].bytes;
        if (alive > *bytes) *bytes = alive;
    }
    weft_free(ending);
    return WEFT_OK;
}
