/* Files built byte by byte, apart from weft's writers, and readers that touch all that they are given. */
#ifndef WEFT_TESTS_FORMAT_SAMPLES_H
#define WEFT_TESTS_FORMAT_SAMPLES_H

#include "support/allocations.h"
#include "support/scratch.h"
#include "support/test.h"

#include <weft/gguf.h>

typedef struct sample {
    size_t length;
    unsigned char bytes[8192];
} sample;

void add_bytes(sample *s, const void *bytes, size_t length);
void add_number(sample *s, uint64_t number, size_t bytes);
void add_padding(sample *s, size_t alignment);
/* The bytes 1, 2, 3 and so on, none of them zero. */
void add_data(sample *s, size_t bytes);

void add_gguf_string(sample *s, const char *text);
void add_gguf_key(sample *s, const char *key, uint32_t type);
void add_gguf_array(sample *s, uint32_t type, uint64_t count);
/* A matrix, with its sizes in NumPy's order. */
void add_gguf_tensor(sample *s, const char *name, uint32_t type, uint64_t rows, uint64_t columns, uint64_t offset);
sample gguf_start(uint64_t tensor_count, uint64_t entry_count);

/* Every kind of value, and three tensors, of which the last ends the file. */
sample gguf_sample(void);
sample npy_sample(const char *header, const void *data, size_t bytes);
sample safetensors_sample(const char *header, size_t data_bytes);

/* Each opens its argument, a path or a sample, reads all that it hands out, and closes it. */
watched_work try_gguf_path, try_npy_path, try_safetensors_path;
watched_work try_gguf, try_npy, try_safetensors;

#endif
