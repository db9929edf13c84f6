/* Makes an archive's header checksum fit its bytes again, as a writer that is newer, faulty or hostile would. */
#ifndef WEFT_TESTS_ARCHIVE_SEAL_H
#define WEFT_TESTS_ARCHIVE_SEAL_H

#include "base/checksum.h"

#include <weft/gguf.h>

#include <string.h>

static inline void seal(void *file, size_t bytes)
{
    enum { CHECKSUM_OFFSET = 77 };
    weft_gguf *gguf = weft_gguf_open_memory(file, bytes, NULL, NULL);
    uint64_t header = gguf ? weft_gguf_describe(gguf)->data_offset : 0, checksum = 0;
    weft_gguf_close(gguf);
    if (header > bytes || header < CHECKSUM_OFFSET + sizeof checksum) return;
    memcpy((char *)file + CHECKSUM_OFFSET, &checksum, sizeof checksum);
    checksum = weft_checksum_of(file, header);
    memcpy((char *)file + CHECKSUM_OFFSET, &checksum, sizeof checksum);
}

#endif
