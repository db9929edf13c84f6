/* Seeded numbers (SplitMix64). */
#include "support/test.h"

uint64_t random_bits(test_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int64_t random_between(test_random *random, int64_t low, int64_t high)
{
    return low + (int64_t)(random_bits(random) % (uint64_t)(high - low + 1));
}

float random_float(test_random *random)
{
    return (float)(random_bits(random) >> 40) * 0x1p-23F - 1;
}
