/* The first inputs of the npy fuzzer: every dtype, in each version, order and byte order. */
#include "base/memory.h"
#include "fuzz/seeds.h"

#include <stdio.h>

enum { DATA_BYTES = 96 };

static void write_array(const char *descr, size_t variant)
{
    static const char *const shapes[] = {"2, 3", "", "5,", "2L, 1, 3, 2", "0, 7"};
    char text[128];
    uint32_t length =
        (uint32_t)snprintf(text, sizeof text, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr,
                           variant / 2 % 2 ? "True" : "False", shapes[variant % WEFT_COUNT(shapes)]);
    int version = (int)(variant % 3) + 1;
    FILE *seed = fopen(next_seed_path(), "wb");
    REQUIRE(seed);
    fprintf(seed, "\x93NUMPY%c%c", version, 0);
    fwrite(&length, version == 1 ? 2 : 4, 1, seed);
    fputs(text, seed);
    for (int i = 0; i < DATA_BYTES; i++) fputc(i % 61, seed);
    REQUIRE(!ferror(seed) && fclose(seed) == 0);
}

void write_seeds(void)
{
    static const char *const codes[] = {"f2", "f4", "f8", "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "c8"};
    for (size_t i = 0; i < 2 * WEFT_COUNT(codes); i++) {
        char descr[8];
        snprintf(descr, sizeof descr, "%c%s", "<>"[i % 2], codes[i / 2]);
        write_array(descr, i);
    }
}
