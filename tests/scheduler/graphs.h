/* A small network as a ggml graph, with its result worked out by hand. */
#ifndef WEFT_TESTS_SCHEDULER_GRAPHS_H
#define WEFT_TESTS_SCHEDULER_GRAPHS_H

#include "ggml-cpu.h"
#include "support/test.h"

enum { WIDTH = 32, ROWS = 3, LAYERS = 4 };

struct ggml_context *new_context(void);

/* Each layer is x + relu(matrix * x). */
typedef struct network {
    struct ggml_context *contexts[LAYERS];
    ggml_backend_buffer_t buffers[LAYERS];
    struct ggml_tensor *matrices[LAYERS];
    float input[ROWS * WIDTH];
    float expected[LAYERS][ROWS * WIDTH]; /* after each layer */

    struct ggml_context *context;
    struct ggml_cgraph *graph;
    struct ggml_tensor *x, *products[LAYERS], *sums[LAYERS];
} network;

/* The first half of the layers is in one kind of buffer, and the rest in the other. Its graph has no memory yet. */
network *new_network(ggml_backend_buffer_type_t first, ggml_backend_buffer_type_t second);
void free_network(network *net);
void feed(const network *net);
void assert_holds(const struct ggml_tensor *tensor, const float *expected);

/* A group's set-up. It keeps the latest error of the log in `logged`, and counts all its messages. */
int listen_to_log(void **state);
extern char logged[1200];
extern _Atomic int messages;

#endif
