/* Nodes that call the program's own functions. A graph is cut at each, and the function runs between two plans. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/thread.h"
#include "ggml/dropin/backend/backend.h"

#include <string.h>

typedef struct task {
    ggml_tensor *node;
    int index, count;
    pthread_t thread;
    bool has_thread;
} task;

bool weft_ggml_is_custom(const ggml_tensor *node)
{
    return node->op == GGML_OP_MAP_CUSTOM1 || node->op == GGML_OP_MAP_CUSTOM2 || node->op == GGML_OP_MAP_CUSTOM3 ||
           node->op == GGML_OP_CUSTOM;
}

int weft_ggml_next_custom(const ggml_cgraph *graph, int first)
{
    for (int i = first; i < graph->n_nodes; i++) {
        const ggml_tensor *node = graph->nodes[i];
        if (!node || !weft_ggml_is_custom(node) || ggml_is_empty(node)) continue;
        /* A node that was put in by hand has no flags, and is meant all the same. */
        const struct ggml_hash_set *visited = &graph->visited_hash_set;
        if (node->flags & GGML_TENSOR_FLAG_COMPUTE || !visited->size || !ggml_hash_contains(visited, node)) return i;
    }
    return graph->n_nodes;
}

/* The four kinds of function lie alike among the parameters. */
static struct ggml_custom_op_params parameters_of(const ggml_tensor *node)
{
    struct ggml_custom_op_params parameters;
    memcpy(&parameters, node->op_params, sizeof parameters);
    return parameters;
}

static void *run_task(void *argument)
{
    const task *own = argument;
    ggml_tensor *node = own->node, **sources = node->src;
    struct ggml_custom_op_params parameters = parameters_of(node);
    void (*function)(void) = (void (*)(void))parameters.fun;
    void *user = parameters.userdata;
    if (node->op == GGML_OP_MAP_CUSTOM1) ((ggml_custom1_op_t)function)(node, sources[0], own->index, own->count, user);
    else if (node->op == GGML_OP_MAP_CUSTOM2)
        ((ggml_custom2_op_t)function)(node, sources[0], sources[1], own->index, own->count, user);
    else if (node->op == GGML_OP_MAP_CUSTOM3)
        ((ggml_custom3_op_t)function)(node, sources[0], sources[1], sources[2], own->index, own->count, user);
    else parameters.fun(node, own->index, own->count, user);
    return NULL;
}

static weft_status check_reach(const ggml_tensor *node, ggml_tensor *tensor, weft_error *error)
{
    ggml_backend_buffer_t buffer = tensor ? weft_ggml_owner(tensor)->buffer : NULL;
    if (!tensor || ggml_is_empty(tensor) || (tensor->data && (!buffer || ggml_backend_buffer_is_host(buffer))))
        return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID,
                     "node '%s' calls a function on tensor '%s', which is not in the host's memory", node->name,
                     tensor->name);
}

weft_status weft_ggml_call_custom(ggml_backend_t cpu, ggml_tensor *node, weft_error *error)
{
    WEFT_TRY(check_reach(node, node, error));
    for (int i = 0; i < GGML_MAX_SRC; i++) WEFT_TRY(check_reach(node, node->src[i], error));
    int threads = weft_ggml_threads_of(cpu), wanted = parameters_of(node).n_tasks;
    if (!threads) threads = GGML_DEFAULT_N_THREADS;
    int count = wanted > 0 ? (int)weft_min(wanted, threads) : threads;
    task *tasks = weft_allocate((size_t)count, sizeof *tasks, error);
    if (!tasks) return WEFT_NO_MEMORY;
    for (int i = 0; i < count; i++) {
        tasks[i] = (task){.node = node, .index = i, .count = count};
        tasks[i].has_thread = i > 0 && weft_start_thread(&tasks[i].thread, run_task, &tasks[i], NULL) == WEFT_OK;
    }
    for (int i = 0; i < count; i++)
        if (tasks[i].has_thread) pthread_join(tasks[i].thread, NULL);
        else run_task(&tasks[i]);
    weft_free(tasks);
    return WEFT_OK;
}

enum ggml_status weft_ggml_compute_on_cpu(ggml_backend_t cpu, ggml_cgraph *graph)
{
    for (int first = 0;;) {
        int end = weft_ggml_next_custom(graph, first);
        ggml_cgraph piece = ggml_graph_view(graph, first, end);
        enum ggml_status status = cpu->iface.graph_compute(cpu, piece.n_nodes == graph->n_nodes ? graph : &piece);
        if (status != GGML_STATUS_SUCCESS || end == graph->n_nodes) return status;
        weft_error error;
        if (weft_ggml_call_custom(cpu, graph->nodes[end], &error) != WEFT_OK)
            return weft_ggml_report(ggml_backend_name(cpu), error.code, &error);
        first = end + 1;
    }
}
