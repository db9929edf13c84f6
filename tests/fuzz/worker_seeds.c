/* Writes the worker's fuzzer's first inputs into a folder: a script of requests for each example, a whole connection,
 * and the first words of other protocols. */
#include "fuzz/seeds.h"
#include "remote/examples.h"

void write_seeds(void)
{
    example each;
    weft_writer seed = {0};
    for (size_t i = 0; make_example(i, &each); i++) {
        write_script(&each, &seed);
        write_seed(seed.items, seed.count);
        seed.count = 0;
    }
    /* One of four lengths meets a worker with a key. */
    static const char strangers[][16] = {"GET / HTTP/1.1", "\26\3\1\0\4\1"};
    make_example_of(WEFT_OP_FILL, &each);
    for (size_t padding = 0; padding < 4; padding++) {
        weft_write_greeting(&seed);
        write_request(&seed, WEFT_FRAME_HELLO, FIELDS(2000), NULL, 0);
        write_script(&each, &seed);
        weft_write_bytes(&seed, "\0\0\0", padding);
        write_seed(seed.items, seed.count);
        seed.count = 0;
        write_seed(strangers[padding % 2], sizeof *strangers - padding / 2);
    }
    weft_free(seed.items);
}
