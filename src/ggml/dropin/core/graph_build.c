/* Adds tensors to a graph, each after its sources. The walk keeps its own stack, so a chain may be of any length. */
#include "ggml/dropin/core/core.h"

#include "base/memory.h"

typedef struct {
    ggml_tensor *tensor;
    int next_source;
    bool is_new; /* a tensor that the graph already has is entered only to mark what it needs for computing */
} visit;

typedef struct {
    ggml_cgraph *graph;
    bool compute;
    WEFT_ARRAY(visit) stack;
} walk;

static _Noreturn void overflow(const ggml_cgraph *graph)
{
    weft_ggml_stop("ggml_cgraph",
                   "the graph has room for only %d nodes and as many leaves; ggml_new_graph_custom makes a larger one",
                   graph->size);
}

/* The abort callback may jump out and go on, so the stack is released first. */
static _Noreturn void give_up(walk *w)
{
    weft_free(w->stack.items);
    overflow(w->graph);
}

/* Gives the tensor's slot in the graph's set. */
static size_t enter(walk *w, ggml_tensor *tensor)
{
    struct ggml_hash_set *set = &w->graph->visited_hash_set;
    size_t slot = ggml_hash_find(set, tensor);
    if (slot == GGML_HASHSET_FULL) give_up(w);
    bool is_new = !ggml_bitset_get(set->used, slot);
    if (is_new) {
        ggml_bitset_set(set->used, slot);
        set->keys[slot] = tensor;
        w->graph->use_counts[slot] = 0;
    }
    if (w->compute && tensor->op != GGML_OP_NONE) tensor->flags |= GGML_TENSOR_FLAG_COMPUTE;
    if ((is_new || w->compute) && WEFT_APPEND(w->stack, ((visit){tensor, 0, is_new}), NULL) != WEFT_OK)
        weft_ggml_stop("ggml_cgraph", "out of memory");
    return slot;
}

static void append(walk *w, ggml_tensor *tensor)
{
    ggml_cgraph *graph = w->graph;
    bool is_leaf = tensor->op == GGML_OP_NONE && !(tensor->flags & GGML_TENSOR_FLAG_PARAM);
    int *count = is_leaf ? &graph->n_leafs : &graph->n_nodes;
    if (*count >= graph->size) give_up(w);
    if (!tensor->name[0]) ggml_format_name(tensor, "%s_%d", is_leaf ? "leaf" : "node", *count);
    (is_leaf ? graph->leafs : graph->nodes)[(*count)++] = tensor;
}

static void expand(ggml_cgraph *graph, ggml_tensor *root, bool compute)
{
    walk w = {graph, compute, {0}};
    bool reversed = graph->order == GGML_CGRAPH_EVAL_ORDER_RIGHT_TO_LEFT;
    graph->uid = 0;
    enter(&w, root);
    while (w.stack.count) {
        visit *top = &w.stack.items[w.stack.count - 1];
        if (top->next_source == GGML_MAX_SRC) {
            if (top->is_new) append(&w, top->tensor);
            w.stack.count--;
            continue;
        }
        int index = top->next_source++;
        ggml_tensor *source = top->tensor->src[reversed ? GGML_MAX_SRC - 1 - index : index];
        if (source && top->is_new) graph->use_counts[enter(&w, source)]++;
        else if (source && !(source->flags & GGML_TENSOR_FLAG_COMPUTE)) enter(&w, source);
    }
    weft_free(w.stack.items);
}

void ggml_build_forward_expand(ggml_cgraph *graph, ggml_tensor *tensor)
{
    expand(graph, tensor, true);
}

ggml_tensor *ggml_build_forward_select(ggml_cgraph *graph, ggml_tensor **tensors, int count, int chosen)
{
    WEFT_GGML_REQUIRE(chosen >= 0 && chosen < count, "there is no tensor %d among %d", chosen, count);
    for (int i = 0; i < count; i++) expand(graph, tensors[i], i == chosen);
    return tensors[chosen];
}

void ggml_graph_add_node(ggml_cgraph *graph, ggml_tensor *tensor)
{
    if (graph->n_nodes >= graph->size) overflow(graph);
    graph->nodes[graph->n_nodes++] = tensor;
    graph->uid = 0;
}
