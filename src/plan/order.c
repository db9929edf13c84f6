/* Which nodes run, and in what order. */
#include "base/error.h"
#include "plan/draft.h"

/* For each node, a list of other nodes. */
typedef struct link {
    uint32_t node;
    uint32_t next; /* one more than an index; 0 ends the list */
} link;

typedef struct lists {
    uint32_t *first;
    WEFT_ARRAY(link) links;
} lists;

static weft_status add_link(lists *all, uint32_t owner, uint32_t node, weft_error *error)
{
    link added = {node, all->first[owner]};
    WEFT_TRY(WEFT_APPEND(all->links, added, error));
    all->first[owner] = (uint32_t)all->links.count;
    return WEFT_OK;
}

/* Runs a pass with empty lists and room for one number for each node, twice. */
static weft_status with_lists(weft_draft *draft, weft_status (*pass)(weft_draft *, lists *, uint32_t *))
{
    lists all = {.first = weft_allocate(draft->now.nodes.count, sizeof *all.first, draft->error)};
    uint32_t *numbers = weft_allocate(draft->now.nodes.count, 2 * sizeof *numbers, draft->error);
    weft_status status = all.first && numbers ? pass(draft, &all, numbers) : WEFT_NO_MEMORY;
    weft_free(all.first);
    weft_free(all.links.items);
    weft_free(numbers);
    return status;
}

static void reach(weft_draft *draft, uint32_t node, uint32_t *stack, size_t *count)
{
    if (!node || weft_facts_of(draft, node)->live) return;
    weft_facts_of(draft, node)->live = true;
    stack[(*count)++] = node;
}

static weft_status mark_live(weft_draft *draft, lists *earlier, uint32_t *stack)
{
    for (size_t i = 0; i < draft->graph->edges.count; i++) {
        weft_edge edge = draft->graph->edges.items[i];
        weft_facts_of(draft, edge.earlier)->has_edge = weft_facts_of(draft, edge.later)->has_edge = true;
        WEFT_TRY(add_link(earlier, edge.later, edge.earlier, draft->error));
    }
    size_t count = 0;
    for (uint32_t i = 1; i < draft->now.nodes.count; i++) {
        const weft_node *node = weft_node_in(draft, i);
        if (weft_op_table[node->op].destination || (node->named && node->op != WEFT_OP_WEIGHT))
            reach(draft, i, stack, &count);
    }
    while (count) {
        uint32_t node = stack[--count];
        for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
            uint32_t origin = weft_node_in(draft, weft_node_in(draft, node)->sources[i])->origin;
            weft_facts_of(draft, origin)->reads++;
            reach(draft, origin, stack, &count);
        }
        for (uint32_t at = earlier->first[node]; at; at = earlier->links.items[at - 1].next)
            reach(draft, earlier->links.items[at - 1].node, stack, &count);
    }
    return WEFT_OK;
}

weft_status weft_mark_live(weft_draft *draft)
{
    return with_lists(draft, mark_live);
}

/* The nodes that could run now, as a heap with the earliest built on top. So a graph runs as it was written wherever
 * it can, and its author decides what is alive together. */
typedef struct ready_nodes {
    uint32_t *items;
    size_t count;
} ready_nodes;

static void push(ready_nodes *ready, uint32_t node)
{
    size_t at = ready->count++;
    for (; at > 0 && ready->items[(at - 1) / 2] > node; at = (at - 1) / 2)
        ready->items[at] = ready->items[(at - 1) / 2];
    ready->items[at] = node;
}

static uint32_t pop(ready_nodes *ready)
{
    uint32_t top = ready->items[0];
    uint32_t last = ready->items[--ready->count];
    size_t at = 0;
    for (size_t child = 1; child < ready->count; at = child, child = 2 * at + 1) {
        child += child + 1 < ready->count && ready->items[child + 1] < ready->items[child];
        if (ready->items[child] > last) break;
        ready->items[at] = ready->items[child];
    }
    ready->items[at] = last;
    return top;
}

static weft_status list_successors(weft_draft *draft, lists *later)
{
    for (uint32_t node = 1; node < draft->now.nodes.count; node++) {
        for (int i = 0; i < WEFT_MAX_SOURCES && weft_facts_of(draft, node)->live; i++) {
            uint32_t origin = weft_node_in(draft, weft_node_in(draft, node)->sources[i])->origin;
            uint32_t writer = weft_node_in(draft, origin)->writer;
            if (origin) WEFT_TRY(add_link(later, origin, node, draft->error));
            if (writer && writer != node) WEFT_TRY(add_link(later, node, writer, draft->error));
        }
    }
    for (size_t i = 0; i < draft->graph->edges.count; i++) {
        weft_edge edge = draft->graph->edges.items[i];
        if (weft_facts_of(draft, edge.later)->live) WEFT_TRY(add_link(later, edge.earlier, edge.later, draft->error));
    }
    return WEFT_OK;
}

static weft_status order(weft_draft *draft, lists *later, uint32_t *waits)
{
    WEFT_TRY(list_successors(draft, later));
    for (size_t i = 0; i < later->links.count; i++) waits[later->links.items[i].node]++;
    ready_nodes ready = {waits + draft->now.nodes.count, 0};
    for (uint32_t node = 1; node < draft->now.nodes.count; node++)
        if (weft_facts_of(draft, node)->live && !waits[node]) push(&ready, node);
    while (ready.count) {
        uint32_t node = pop(&ready);
        WEFT_TRY(WEFT_APPEND(draft->now.order, node, draft->error));
        for (uint32_t at = later->first[node]; at; at = later->links.items[at - 1].next)
            if (--waits[later->links.items[at - 1].node] == 0) push(&ready, later->links.items[at - 1].node);
    }
    for (uint32_t node = 1; node < draft->now.nodes.count; node++)
        if (waits[node])
            return WEFT_FAIL(draft->error, WEFT_INVALID,
                             "no order can run %s (node %u): it waits on a cycle, made by weft_after or by reading a "
                             "version of a state after that version is written",
                             weft_op_name(weft_node_in(draft, node)->op), node);
    return WEFT_OK;
}

weft_status weft_order(weft_draft *draft)
{
    return with_lists(draft, order);
}
