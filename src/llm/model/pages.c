/* Hands out the pages of a KV cache as sequences grow, and takes them back as they shrink. */
#include "llm/model/pages.h"

#include "base/arithmetic.h"

weft_status weft_pages_open(weft_pages *pages, weft_network_sizes sizes, weft_error *error)
{
    size_t entries = (size_t)(sizes.sequences * sizes.pages_of_one);
    *pages = (weft_pages){
        .sizes = sizes,
        .table = weft_allocate(entries, sizeof(int32_t), error),
        .tokens = weft_allocate(entries, (size_t)sizes.page_size * sizeof(int32_t), error),
        .lengths = weft_allocate((size_t)sizes.sequences, sizeof(size_t), error),
        .spare = weft_allocate((size_t)sizes.pages, sizeof(int32_t), error),
    };
    if (!pages->table || !pages->tokens || !pages->lengths || !pages->spare) return WEFT_NO_MEMORY;
    for (int64_t page = sizes.pages - 1; page >= 0; page--) pages->spare[pages->spare_count++] = (int32_t)page;
    return WEFT_OK;
}

void weft_pages_close(weft_pages *pages)
{
    weft_free(pages->table);
    weft_free(pages->tokens);
    weft_free(pages->lengths);
    weft_free(pages->spare);
}

int32_t *weft_pages_tokens(const weft_pages *pages, int32_t sequence)
{
    return pages->tokens + sequence * pages->sizes.pages_of_one * pages->sizes.page_size;
}

int32_t weft_pages_append(weft_pages *pages, int32_t sequence, int32_t token)
{
    int64_t position = (int64_t)pages->lengths[sequence]++;
    int32_t *page = &pages->table[sequence * pages->sizes.pages_of_one + position / pages->sizes.page_size];
    if (position % pages->sizes.page_size == 0) *page = pages->spare[--pages->spare_count];
    weft_pages_tokens(pages, sequence)[position] = token;
    pages->total++;
    return *page;
}

void weft_pages_trim(weft_pages *pages, int32_t sequence, size_t length)
{
    size_t before = pages->lengths[sequence];
    if (length >= before) return;
    const int32_t *held = &pages->table[sequence * pages->sizes.pages_of_one];
    int64_t kept = weft_ceil_div((int64_t)length, pages->sizes.page_size);
    for (int64_t i = weft_ceil_div((int64_t)before, pages->sizes.page_size); i > kept; i--)
        pages->spare[pages->spare_count++] = held[i - 1];
    pages->lengths[sequence] = length;
    pages->total -= before - length;
}
