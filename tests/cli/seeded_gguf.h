/* A small Llama of seeded noise, with every weight type, and with one thing changed if a test likes. Its vocabulary is
 * <unk>, <s>, </s>, the 256 bytes, a space and the 26 letters. */
#ifndef WEFT_TESTS_CLI_SEEDED_GGUF_H
#define WEFT_TESTS_CLI_SEEDED_GGUF_H

#include <weft/gguf.h>

enum { SEEDED_VOCABULARY = 286, SEEDED_CONTEXT = 256 };

typedef struct change {
    const char *key; /* set to `value`, or left out if that has no items */
    weft_gguf_value value;
    const char *tensor; /* given `type` if that is not F32, or else left out */
    weft_type type;
    int64_t vocabulary; /* of the two tensors that have one, which are then zeros */
} change;

#define UNCHANGED ((change){0})
#define COUNT(number) WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, number)
#define REAL(number) WEFT_GGUF_SCALAR(WEFT_GGUF_F32, float, number)
#define WORD(text) WEFT_GGUF_TEXT(text, sizeof(text) - 1)

void write_seeded_gguf(const char *path, change changed);

#endif
