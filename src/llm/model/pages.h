/* Which pages of the KV cache each sequence holds, and the tokens in them. No device memory is touched here. */
#ifndef WEFT_LLM_MODEL_PAGES_H
#define WEFT_LLM_MODEL_PAGES_H

#include "llm/model/network.h"

typedef struct weft_pages {
    weft_network_sizes sizes;
    int32_t *table;  /* [sequences, pages of one] */
    int32_t *tokens; /* [sequences, pages of one * page size] */
    size_t *lengths; /* [sequences] */
    size_t total;    /* of the lengths */
    /* A stack, so that a page whose memory is already committed is used again before a fresh one. */
    int32_t *spare;
    size_t spare_count;
} weft_pages;

/* Close them after a failure too. */
weft_status weft_pages_open(weft_pages *pages, weft_network_sizes sizes, weft_error *error);
void weft_pages_close(weft_pages *pages);

int32_t *weft_pages_tokens(const weft_pages *pages, int32_t sequence);
/* Adds a token for which there is room, and gives its page. */
int32_t weft_pages_append(weft_pages *pages, int32_t sequence, int32_t token);
void weft_pages_trim(weft_pages *pages, int32_t sequence, size_t length);

#endif
