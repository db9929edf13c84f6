/* A small, correct segment of one step for each op, whose sizes are symbols, and the requests that would run it. */
#ifndef WEFT_TESTS_REMOTE_EXAMPLES_H
#define WEFT_TESTS_REMOTE_EXAMPLES_H

#include "worker/service.h"

enum { EXAMPLE_SYMBOLS = 4, EXAMPLE_OPERANDS = WEFT_MAX_SOURCES + 2, EXAMPLE_WORKSPACE_BYTES = 256 << 10 };

/* Operand 1 is the result, unless that is a destination, and source i is operand i + 2. Each has the binding of its own
 * number, whose buffer it fills exactly; the workspace follows the last. */
typedef struct example {
    weft_segment segment;
    weft_expression expressions[64];
    int64_t maximums[64];
    weft_operand operands[EXAMPLE_OPERANDS];
    weft_step step;
    int64_t symbols[EXAMPLE_SYMBOLS];
    uint8_t fillings[EXAMPLE_OPERANDS + 1]; /* the byte that a script fills each buffer with */
    uint64_t sizes[EXAMPLE_OPERANDS + 1];
} example;

/* False past the last. The segment points into `made`. */
bool make_example(size_t index, example *made);
/* Makes each buffer fit its operand again, after a change. */
void fit_example(example *changed);
/* The first of that op. */
void make_example_of(weft_op op, example *made);

#define FIELDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

void write_request(weft_writer *out, weft_frame_kind kind, const uint64_t *fields, size_t field_count, const void *data,
                   size_t data_bytes);

/* Opens a device, and gives the example its buffers and its program, runs it and reads it, with handles whose tag is 0.
 */
void write_script(const example *given, weft_writer *out);

typedef struct script_outcome {
    int launches; /* that succeeded */
    int failures;
    weft_error first_failure;
} script_outcome;

/* Hands any bytes to a new service as frames. One whose header says more than is left takes what there is. */
script_outcome play_script(weft_offer *offer, const void *script, size_t bytes);

/* Says any bytes to a new connection, as many as its socket holds, and hangs up. */
void call_worker(weft_offer *offer, const void *words, size_t bytes, bool has_key);

/* Of the heap driver's device, with one thread and little memory, which keeps any input quick. `folder` may be NULL. */
weft_offer *small_offer(const char *cache_folder);

#endif
