/* XXH64, in pieces of any size. */
#include "base/checksum.h"

#include "base/cursor.h"

#include <string.h>

#define PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PRIME_3 UINT64_C(0x165667B19E3779F9)
#define PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define PRIME_5 UINT64_C(0x27D4EB2F165667C5)

static uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static uint64_t stir(uint64_t lane, uint64_t word)
{
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static void add_stripes(weft_checksum *checksum, const unsigned char *data, size_t count)
{
    uint64_t a = checksum->lanes[0], b = checksum->lanes[1], c = checksum->lanes[2], d = checksum->lanes[3];
    for (size_t i = 0; i < count; i++) {
        uint64_t words[4];
        memcpy(words, data + i * sizeof words, sizeof words);
        a = stir(a, words[0]);
        b = stir(b, words[1]);
        c = stir(c, words[2]);
        d = stir(d, words[3]);
    }
    memcpy(checksum->lanes, (uint64_t[]){a, b, c, d}, sizeof checksum->lanes);
}

weft_checksum weft_checksum_start(void)
{
    return (weft_checksum){.lanes = {PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1}};
}

void weft_checksum_add(weft_checksum *checksum, const void *data, size_t bytes)
{
    for (const unsigned char *next = data; bytes;) {
        size_t held = checksum->length % WEFT_CHECKSUM_STRIPE;
        size_t taken = bytes - bytes % WEFT_CHECKSUM_STRIPE;
        if (taken && !held) {
            add_stripes(checksum, next, taken / WEFT_CHECKSUM_STRIPE);
        } else {
            taken = bytes < WEFT_CHECKSUM_STRIPE - held ? bytes : WEFT_CHECKSUM_STRIPE - held;
            memcpy(checksum->rest + held, next, taken);
            if (held + taken == WEFT_CHECKSUM_STRIPE) add_stripes(checksum, checksum->rest, 1);
        }
        checksum->length += taken;
        next += taken;
        bytes -= taken;
    }
}

void weft_checksum_pad(weft_checksum *checksum, uint32_t alignment)
{
    while (checksum->length % alignment) weft_checksum_add(checksum, "", 1);
}

uint64_t weft_checksum_value(const weft_checksum *checksum)
{
    const uint64_t *lanes = checksum->lanes;
    uint64_t value = PRIME_5;
    if (checksum->length >= WEFT_CHECKSUM_STRIPE) {
        value = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
        for (int i = 0; i < 4; i++) value = (value ^ stir(0, lanes[i])) * PRIME_1 + PRIME_4;
    }
    value += checksum->length;

    weft_cursor rest = weft_cursor_over(checksum->rest, checksum->length % WEFT_CHECKSUM_STRIPE);
    while (weft_cursor_holds(&rest, 1, 8))
        value = rotate(value ^ stir(0, weft_cursor_u64(&rest)), 27) * PRIME_1 + PRIME_4;
    if (weft_cursor_holds(&rest, 1, 4))
        value = rotate(value ^ weft_cursor_u32(&rest) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    while (weft_cursor_holds(&rest, 1, 1)) value = rotate(value ^ weft_cursor_number(&rest, 1) * PRIME_5, 11) * PRIME_1;

    value = (value ^ value >> 33) * PRIME_2;
    value = (value ^ value >> 29) * PRIME_3;
    return value ^ value >> 32;
}

uint64_t weft_checksum_of(const void *data, size_t bytes)
{
    weft_checksum checksum = weft_checksum_start();
    weft_checksum_add(&checksum, data, bytes);
    return weft_checksum_value(&checksum);
}
