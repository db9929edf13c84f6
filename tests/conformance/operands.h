/* Operands for matrix products, made so that results can be checked tightly. */
#ifndef WEFT_TESTS_OPERANDS_H
#define WEFT_TESTS_OPERANDS_H

#include "reference.h"

/* Host arrays, as from `uniform`. */

/* F32 that loses nothing when rounded to 8 bits in blocks of 32. The blocks' steps differ. */
array *exact_activations(sizes shape);

/* Floats, or random bytes as blocks, with scales of either sign. The weights are of the order of one. */
array *random_weights(weft_type type, sizes shape);

/* Quantized [256, depth]: the codes of row r are the byte r throughout, so that every extreme is there. */
array *extreme_weights(weft_type type, int64_t depth);

/* The least depth that the type allows and is no less than `depth`. */
int64_t whole_blocks(weft_type type, int64_t depth);

#endif
