/* A binary heap of 64-bit keys, least first, in memory that the caller has made large enough. */
#ifndef WEFT_LLM_TEXT_HEAP_H
#define WEFT_LLM_TEXT_HEAP_H

#include <stdint.h>
#include <string.h>

typedef struct weft_heap {
    uint64_t *keys;
    size_t count;
} weft_heap;

static inline void weft_heap_push(weft_heap *heap, uint64_t key)
{
    size_t at = heap->count++;
    for (; at > 0 && heap->keys[(at - 1) / 2] > key; at = (at - 1) / 2) heap->keys[at] = heap->keys[(at - 1) / 2];
    heap->keys[at] = key;
}

/* The heap is not empty. */
static inline uint64_t weft_heap_pop(weft_heap *heap)
{
    uint64_t least = heap->keys[0];
    uint64_t moved = heap->keys[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->keys[child + 1] < heap->keys[child];
        if (heap->keys[child] >= moved) break;
        heap->keys[at] = heap->keys[child];
    }
    heap->keys[at] = moved;
    return least;
}

/* A part of a key that is ordered as the numbers are. `number` is not NaN. */
static inline uint32_t weft_key_of_float(float number)
{
    uint32_t bits = 0;
    if (number != 0) memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static inline float weft_float_of_key(uint32_t key)
{
    uint32_t bits = key >> 31 ? key & 0x7fffffffU : ~key;
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
