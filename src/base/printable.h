/* Which characters of a name from a file or a peer may be shown as they are. */
#ifndef WEFT_BASE_PRINTABLE_H
#define WEFT_BASE_PRINTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads the UTF-8 character that begins `length` bytes, and gives its bytes. That is 0 if none begins there: also for
 * one that is cut short, is spelled too long or is a surrogate. */
static inline size_t weft_read_character(const char *text, size_t length, uint32_t *code)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *at = (const unsigned char *)text;
    *code = length ? *at : 0;
    if (!length || *at < 0xc0 || *at > 0xf4) return length && *at < 0x80;
    size_t bytes = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t read = *at & 0x7fU >> bytes;
    for (size_t i = 1; i < bytes; i++) {
        if (i == length || (at[i] & 0xc0) != 0x80) return 0;
        read = read << 6 | (at[i] & 0x3fU);
    }
    if (read < least[bytes] || read > 0x10ffff || (read >= 0xd800 && read < 0xe000)) return 0;
    *code = read;
    return bytes;
}

/* False for what could command a terminal, break a line or reorder the text around it. All of those are below
 * U+10000. */
static inline bool weft_is_printable(uint32_t code)
{
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
                              code == 0x61c || code == 0x200e || code == 0x200f;
    return !is_control && !breaks_or_reorders;
}

#endif
