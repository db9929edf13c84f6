/* Graphs: their room in a context, copies and look-ups. */
#include "ggml/dropin/core/core.h"

#include "base/arithmetic.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>

/* Where each array lies, in bytes from the start of the graph. */
typedef struct {
    size_t slots;
    size_t nodes, leaves, use_counts, keys, gradients, accumulators, used, end;
} graph_layout;

static graph_layout lay_out(size_t size, bool gradients)
{
    if (size > INT_MAX) weft_ggml_stop("ggml_cgraph", "a graph holds at most %d nodes, not %zu", INT_MAX, size);
    const size_t pointer = sizeof(ggml_tensor *);
    graph_layout at = {.slots = ggml_hash_size(2 * size), .nodes = sizeof(ggml_cgraph)};
    at.leaves = at.nodes + size * pointer;
    at.use_counts = at.leaves + size * pointer;
    at.keys = weft_align_up(at.use_counts + at.slots * sizeof(int32_t), pointer);
    at.gradients = at.keys + at.slots * pointer;
    at.accumulators = at.gradients + (gradients ? at.slots * pointer : 0);
    at.used = at.accumulators + (gradients ? at.slots * pointer : 0);
    at.end = at.used + ggml_bitset_size(at.slots) * sizeof(ggml_bitset_t);
    return at;
}

static void clear_gradients(ggml_cgraph *graph)
{
    for (size_t slot = 0; graph->grads && slot < graph->visited_hash_set.size; slot++)
        graph->grads[slot] = graph->grad_accs[slot] = NULL;
}

ggml_cgraph *ggml_new_graph_custom(ggml_context *context, size_t size, bool gradients)
{
    graph_layout at = lay_out(size, gradients);
    char *memory = weft_ggml_new_object(context, GGML_OBJECT_TYPE_GRAPH, at.end);
    ggml_cgraph *graph = (void *)memory;
    *graph = (ggml_cgraph){
        .size = (int)size,
        .nodes = (void *)(memory + at.nodes),
        .leafs = (void *)(memory + at.leaves),
        .grads = gradients ? (void *)(memory + at.gradients) : NULL,
        .grad_accs = gradients ? (void *)(memory + at.accumulators) : NULL,
        .use_counts = (void *)(memory + at.use_counts),
        .visited_hash_set = {at.slots, (void *)(memory + at.used), (void *)(memory + at.keys)},
    };
    ggml_graph_clear(graph);
    clear_gradients(graph);
    return graph;
}

ggml_cgraph *ggml_new_graph(ggml_context *context)
{
    return ggml_new_graph_custom(context, GGML_DEFAULT_GRAPH_SIZE, false);
}

size_t ggml_graph_overhead_custom(size_t size, bool gradients)
{
    return weft_ggml_object_bytes(lay_out(size, gradients).end);
}

size_t ggml_graph_overhead(void)
{
    return ggml_graph_overhead_custom(GGML_DEFAULT_GRAPH_SIZE, false);
}

void ggml_graph_clear(ggml_cgraph *graph)
{
    graph->n_nodes = graph->n_leafs = 0;
    graph->uid = 0; /* the same number would promise the same nodes */
    ggml_hash_set_reset(&graph->visited_hash_set);
}

uint64_t ggml_graph_next_uid(void)
{
    static _Atomic uint64_t last;
    return atomic_fetch_add(&last, 1) + 1;
}

ggml_cgraph ggml_graph_view(ggml_cgraph *graph, int begin, int end)
{
    return (ggml_cgraph){.n_nodes = end - begin,
                         .nodes = graph->nodes + begin,
                         .use_counts = graph->use_counts,
                         .visited_hash_set = graph->visited_hash_set,
                         .order = graph->order};
}

void ggml_graph_cpy(ggml_cgraph *from, ggml_cgraph *to)
{
    const struct ggml_hash_set *set = &from->visited_hash_set;
    WEFT_GGML_REQUIRE(to->size >= from->n_nodes && to->size >= from->n_leafs && to->visited_hash_set.size >= set->size,
                      "a graph of size %d cannot take a copy of one of size %d", to->size, from->size);
    WEFT_GGML_REQUIRE(to->grads || !from->grads, "the copy has no room for gradients");
    if (from == to) return;
    ggml_graph_clear(to);
    clear_gradients(to);
    to->order = from->order;
    for (; to->n_nodes < from->n_nodes; to->n_nodes++) to->nodes[to->n_nodes] = from->nodes[to->n_nodes];
    for (; to->n_leafs < from->n_leafs; to->n_leafs++) to->leafs[to->n_leafs] = from->leafs[to->n_leafs];
    for (size_t slot = 0; slot < set->size; slot++) {
        if (!ggml_bitset_get(set->used, slot)) continue;
        size_t new_slot = ggml_hash_find_or_insert(&to->visited_hash_set, set->keys[slot]);
        to->use_counts[new_slot] = from->use_counts[slot];
        if (!from->grads) continue;
        to->grads[new_slot] = from->grads[slot];
        to->grad_accs[new_slot] = from->grad_accs[slot];
    }
}

ggml_cgraph *ggml_graph_dup(ggml_context *context, ggml_cgraph *graph, bool force_gradients)
{
    ggml_cgraph *copy = ggml_new_graph_custom(context, (size_t)graph->size, force_gradients || graph->grads);
    ggml_graph_cpy(graph, copy);
    return copy;
}

int ggml_graph_size(ggml_cgraph *graph)
{
    return graph->size;
}

int ggml_graph_n_nodes(ggml_cgraph *graph)
{
    return graph->n_nodes;
}

ggml_tensor **ggml_graph_nodes(ggml_cgraph *graph)
{
    return graph->nodes;
}

ggml_tensor *ggml_graph_node(ggml_cgraph *graph, int index)
{
    WEFT_GGML_REQUIRE(index >= -graph->n_nodes && index < graph->n_nodes, "there is no node %d among %d", index,
                      graph->n_nodes);
    return graph->nodes[index < 0 ? index + graph->n_nodes : index];
}

static ggml_tensor *find_name(ggml_tensor *const *tensors, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(tensors[i]->name, name) == 0) return tensors[i];
    return NULL;
}

ggml_tensor *ggml_graph_get_tensor(const ggml_cgraph *graph, const char *name)
{
    ggml_tensor *leaf = find_name(graph->leafs, graph->n_leafs, name);
    return leaf ? leaf : find_name(graph->nodes, graph->n_nodes, name);
}

static ggml_tensor *by_slot(const ggml_cgraph *graph, ggml_tensor *const *array, const ggml_tensor *node)
{
    const struct ggml_hash_set *set = &graph->visited_hash_set;
    return array && ggml_hash_contains(set, node) ? array[ggml_hash_find(set, node)] : NULL;
}

ggml_tensor *ggml_graph_get_grad(const ggml_cgraph *graph, const ggml_tensor *node)
{
    return by_slot(graph, graph->grads, node);
}

ggml_tensor *ggml_graph_get_grad_acc(const ggml_cgraph *graph, const ggml_tensor *node)
{
    return by_slot(graph, graph->grad_accs, node);
}
