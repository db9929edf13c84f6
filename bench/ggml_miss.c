/* Times what the ggml plugin adds to a graph of 2,000 nodes, laid out as llama.cpp lays out a Llama. The sizes are
 * tiny, so that running it costs little, and that cost is taken off. */
#include "stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NODES = 2000, WIDTH = 32, CACHE = 512, ROUNDS = 101 };

typedef struct model {
    sketch *own;
    ggml_backend_buffer_t weights;
    size_t used;
    tensor *positions, *slots, *mask;
} model;

static tensor *weight(model *llama, enum ggml_type type, int64_t rows)
{
    tensor *made = place(add_leaf(llama->own, type, SIZES(WIDTH, rows)), llama->weights, llama->used);
    llama->used += (bytes_of(made) + 63) / 64 * 64;
    return made;
}

static tensor *linear(model *llama, tensor *x)
{
    return add_node(llama->own, GGML_OP_MUL_MAT, x->ne, weight(llama, GGML_TYPE_Q8_0, WIDTH), x);
}

static tensor *norm(model *llama, tensor *x)
{
    x = add_node(llama->own, GGML_OP_RMS_NORM, x->ne, x, NULL);
    set_float_parameter(x, 0, 1e-5F);
    return add_node(llama->own, GGML_OP_MUL, x->ne, x, weight(llama, GGML_TYPE_F32, 1));
}

static tensor *view(model *llama, enum ggml_op op, tensor *x, const int64_t *sizes)
{
    return lay_over(add_node(llama->own, op, sizes, x, NULL), x, 0);
}

static tensor *turn(model *llama, tensor *x)
{
    x = add_node(llama->own, GGML_OP_ROPE, x->ne, view(llama, GGML_OP_RESHAPE, x, x->ne), llama->positions);
    x->op_params[1] = WIDTH;
    for (int i = 5; i <= 8; i++) set_float_parameter(x, i, (const float[]){10000, 1, 0, 1}[i - 5]);
    return x;
}

static tensor *remember(model *llama, tensor *rows, int64_t seen)
{
    tensor *cache = weight(llama, GGML_TYPE_F16, CACHE);
    rows = view(llama, GGML_OP_VIEW, rows, rows->ne);
    lay_over(add_node(llama->own, GGML_OP_SET_ROWS, cache->ne, rows, llama->slots), cache, 0)->src[2] = cache;
    return view(llama, GGML_OP_PERMUTE, view(llama, GGML_OP_VIEW, cache, SIZES(WIDTH, 1, seen)), SIZES(WIDTH, seen));
}

static tensor *layer(model *llama, tensor *x, int64_t seen)
{
    tensor *normed = norm(llama, x);
    tensor *queries = turn(llama, linear(llama, normed));
    tensor *values = view(llama, GGML_OP_RESHAPE, linear(llama, normed), x->ne);
    tensor *keys = remember(llama, turn(llama, linear(llama, normed)), seen);
    values = remember(llama, values, seen);
    queries = view(llama, GGML_OP_PERMUTE, view(llama, GGML_OP_VIEW, queries, x->ne), x->ne);
    tensor *attended = add_node(llama->own, GGML_OP_FLASH_ATTN_EXT, x->ne, queries, keys);
    attended->src[2] = values;
    attended->src[3] = llama->mask;
    set_float_parameter(attended, 0, 0.125F);
    x = add_node(llama->own, GGML_OP_ADD, x->ne, linear(llama, view(llama, GGML_OP_RESHAPE, attended, x->ne)), x);

    normed = norm(llama, x);
    tensor *gate = linear(llama, normed);
    tensor *gated = add_node(llama->own, GGML_OP_GLU, x->ne, gate, linear(llama, normed));
    gated->op_params[0] = GGML_GLU_OP_SWIGLU;
    return add_node(llama->own, GGML_OP_ADD, x->ne, linear(llama, gated), x);
}

static sketch *build(ggml_backend_buffer_t weights, ggml_backend_buffer_t scratch, int64_t seen)
{
    model llama = {.own = new_sketch(2 * NODES), .weights = weights};
    llama.positions = add_leaf(llama.own, GGML_TYPE_I32, SIZES(1));
    llama.slots = add_leaf(llama.own, GGML_TYPE_I64, SIZES(1));
    llama.mask = add_leaf(llama.own, GGML_TYPE_F16, SIZES(seen));
    for (tensor *x = add_leaf(llama.own, GGML_TYPE_F32, SIZES(WIDTH)); llama.own->graph.n_nodes < NODES;)
        x = layer(&llama, x, seen);
    place_rest(llama.own, scratch, 0);
    count_uses(llama.own);
    return llama.own;
}

/* Planning is the calling thread's work alone, so its own clock leaves out what else the machine does. */
static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void use_one_thread(ggml_backend_reg_t family, ggml_backend_t backend)
{
    void *address = family->iface.get_proc_address(family, "ggml_backend_set_n_threads");
    ggml_backend_set_n_threads_t set_threads = NULL;
    memcpy(&set_threads, &address, sizeof address);
    set_threads(backend, 1);
}

static double time_run(ggml_backend_t backend, sketch *own, uint64_t uid)
{
    own->graph.uid = uid;
    double start = thread_seconds();
    if (backend->iface.graph_compute(backend, &own->graph) == GGML_STATUS_SUCCESS)
        return (thread_seconds() - start) * 1e3;
    fputs(last_message, stderr);
    exit(1);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_times(const char *what, double *times)
{
    qsort(times, ROUNDS, sizeof *times, compare);
    printf("| %s | %.2f | %.2f |\n", what, times[ROUNDS / 2], times[ROUNDS * 9 / 10]);
}

int main(void)
{
    ggml_backend_reg_t family = load_plugin();
    ggml_backend_dev_t device = family->iface.get_device(family, 0);
    ggml_backend_t backend = device->iface.init_backend(device, NULL);
    use_one_thread(family, backend);
    ggml_backend_buffer_t weights = new_buffer(device, 16 << 20, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    ggml_backend_buffer_t scratch = new_buffer(device, 1 << 20, GGML_BACKEND_BUFFER_USAGE_COMPUTE);
    double misses[ROUNDS], hits[ROUNDS];
    int nodes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        sketch *own = build(weights, scratch, 1 + round);
        uint64_t uid = 2 * (uint64_t)round + 1;
        misses[round] = time_run(backend, own, uid);
        hits[round] = time_run(backend, own, uid + 1);
        double running = time_run(backend, own, uid + 1);
        misses[round] -= running;
        hits[round] -= running;
        nodes = own->graph.n_nodes;
        free_sketch(own);
    }
    printf("%d nodes, of which %d compute, as %d steps; %d plans for %d graphs\n\n", nodes, plans.ops, plans.steps,
           plans.count, ROUNDS);
    printf("| a graph with a new uid | median ms | 90th percentile |\n|---|--:|--:|\n");
    print_times("a miss in the cache", misses);
    print_times("a hit", hits);
    backend->iface.free(backend);
    free_buffer(weights);
    free_buffer(scratch);
    return 0;
}
