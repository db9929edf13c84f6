/* Allocations that are released together, such as all that is read from one file. All zeros holds nothing. */
#ifndef WEFT_BASE_HOLDINGS_H
#define WEFT_BASE_HOLDINGS_H

#include "base/memory.h"

typedef WEFT_ARRAY(void *) weft_holdings;

/* Takes over what weft_allocate or a copy gave, and returns it. NULL if `memory` is, or if it had to be released. */
static inline void *weft_hold(weft_holdings *holdings, void *memory, weft_error *error)
{
    if (memory && WEFT_APPEND(*holdings, memory, error) == WEFT_OK) return memory;
    weft_free(memory);
    return NULL;
}

static inline void weft_holdings_clear(weft_holdings *holdings)
{
    for (size_t i = 0; i < holdings->count; i++) weft_free(holdings->items[i]);
    weft_free(holdings->items);
    *holdings = (weft_holdings){0};
}

#endif
