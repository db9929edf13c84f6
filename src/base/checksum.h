/* XXH64 with a seed of 0: a checksum that runs at the speed of memory. It finds accidents, not forgeries. */
#ifndef WEFT_BASE_CHECKSUM_H
#define WEFT_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

enum { WEFT_CHECKSUM_STRIPE = 32 };

typedef struct weft_checksum {
    uint64_t lanes[4];
    uint64_t length;
    unsigned char rest[WEFT_CHECKSUM_STRIPE]; /* what came after the last whole stripe */
} weft_checksum;

weft_checksum weft_checksum_start(void);
void weft_checksum_add(weft_checksum *checksum, const void *data, size_t bytes);
/* Adds zeros until the length is a multiple of `alignment`. */
void weft_checksum_pad(weft_checksum *checksum, uint32_t alignment);
uint64_t weft_checksum_value(const weft_checksum *checksum);

uint64_t weft_checksum_of(const void *data, size_t bytes);

#endif
