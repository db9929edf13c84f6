/* What a NAME_seeds.c is linked with. The program writes a fuzzer's first inputs into the folder that it is given. */
#ifndef WEFT_TESTS_SEEDS_H
#define WEFT_TESTS_SEEDS_H

#include "support/test.h"

/* Each NAME_seeds.c defines this. */
void write_seeds(void);

/* The path for one more seed, valid until the next call. */
const char *next_seed_path(void);
void write_seed(const void *data, size_t bytes);

#endif
