/* The first inputs of the worker's fuzzer: a script of requests for each example. */
#include "fuzz/seeds.h"
#include "remote/examples.h"

void write_seeds(void)
{
    example each;
    for (size_t i = 0; make_example(i, &each); i++) {
        weft_writer script = {0};
        write_script(&each, &script);
        write_seed(script.items, script.count);
        weft_free(script.items);
    }
}
