/* Two automatic GPUs, "card:0" and "card:1", that accept everything and compute nothing, as fast as a test likes. */
#ifndef WEFT_TESTS_LLM_MODEL_CARD_H
#define WEFT_TESTS_LLM_MODEL_CARD_H

#include <weft/driver.h>

typedef struct card_state {
    size_t count; /* how many of them open */
    uint64_t memory;
    long launch_microseconds;
    long launches, allocations; /* so far */
} card_state;

extern card_state cards;
extern const weft_driver card_driver;

#endif
