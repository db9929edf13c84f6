/* The layout of a GGUF file, and the limits that its reader and writer share. Numbers are little-endian.
 *
 *   "GGUF"  u32 version  u64 tensor count  u64 entry count
 *   each entry:   string key, u32 type, value
 *   each tensor:  string name, u32 rank, u64 sizes (innermost first), u32 type, u64 offset into the data
 *   zeros up to the alignment
 *   the data: each tensor's bytes, then zeros up to the alignment
 *
 * A string is a u64 length and that many bytes. An array is a u32 type, a u64 count and that many values. */
#ifndef WEFT_FORMAT_GGUF_LAYOUT_H
#define WEFT_FORMAT_GGUF_LAYOUT_H

#include <weft/gguf.h>

enum {
    WEFT_GGUF_MOST_HEADER_BYTES = 256 << 20,
    WEFT_GGUF_MOST_RECORDS = 1 << 20, /* of tensors in all shards, of entries, and of arrays inside arrays */
    WEFT_GGUF_MOST_DEPTH = 8,
    WEFT_GGUF_MOST_ALIGNMENT = 16 << 20, /* a tiny file can ask for it, and its copy would be padded to it */
};

/* The bytes of a number or a flag, in the file and in memory. Zero for anything else. */
size_t weft_gguf_number_bytes(weft_gguf_type type);

/* weft_tensor_bytes for any type of GGUF's. WEFT_UNSUPPORTED if the type's size is unknown. */
weft_status weft_gguf_tensor_bytes(const weft_tensor *tensor, size_t *bytes, weft_error *error);

/* The alignment that the entries ask for. WEFT_INVALID unless it is a u32 and a power of two within the limit. */
weft_status weft_gguf_alignment(weft_gguf_metadata metadata, uint32_t *alignment, weft_error *error);

#endif
