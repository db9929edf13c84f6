/* What a seeded model is made from, and the two halves of writing one. */
#ifndef WEFT_BENCH_SEEDED_RECIPE_H
#define WEFT_BENCH_SEEDED_RECIPE_H

#include "base/memory.h"

#include <weft/tensor.h>

#include <stdio.h>

enum { GGUF_ALIGNMENT = 32 };

typedef struct model_shape {
    const char *name;
    int64_t layers, width, feed_forward, heads, key_heads, vocabulary, context;
    bool tied;
    int64_t experts, chosen_experts; /* 0 for a dense model; `feed_forward` is the width of one */
} model_shape;

/* The names of the types for most matrices, for the output head, and for the most sensitive matrices. */
typedef struct type_mix {
    const char *name;
    uint32_t file_type;
    const char *most, *head, *sensitive;
} type_mix;

typedef struct model_recipe {
    model_shape shape;
    const type_mix *mix;
    uint64_t seed;
    bool widen; /* store the mix's very weights as F32 */
} model_recipe;

typedef struct seeded_tensor {
    char name[48];
    int64_t rows, columns; /* a norm's gains have one row */
    int64_t experts;       /* among which the rows are divided, or 0 */
    const weft_type_info *rounded_to, *stored;
    uint64_t offset; /* from the header's end */
    float deviation; /* of its values; 0 for the usual one */
} seeded_tensor;

typedef WEFT_ARRAY(seeded_tensor) tensor_list;

static inline uint64_t bytes_of(const weft_type_info *type, int64_t count)
{
    return (uint64_t)(count / type->block_size * type->block_bytes);
}

/* Writes all that comes before the tensors' data. A failure stays in the stream. */
void write_header(FILE *file, const model_recipe *recipe, const tensor_list *tensors);

/* Fills a mapping of the tensors' data, on every CPU. The bytes follow from the seed alone. */
weft_status fill_tensors(char *data, const tensor_list *tensors, uint64_t seed, weft_error *error);

#endif
