/* Cuts the order wherever the device changes, and brings each split what it needs from other devices.
 *
 * A value goes to a device once, whole, just before the first split there that reads it or a view of it. A weight that
 * is streamed begins a split of its own, and travels during the device's split before: so the next weight arrives while
 * this one is at work, and only two are there at a time. Experts wait for their indices instead, and only the
 * chosen ones travel.
 *
 * To and from a worker, and wherever runs may overlap, values are relayed by the host. They then leave their device
 * right after the split that made them: in the same round trip, and never behind a later run's split. */
#include "base/error.h"
#include "plan/draft.h"

typedef struct transfer {
    uint32_t node;
    size_t next; /* one more than an index; 0 ends the list */
} transfer;

/* Lists of the transfers that precede a time, each with its last first. */
typedef struct gap {
    size_t departures, arrivals; /* in this order */
} gap;

typedef struct splitter {
    weft_draft *draft;
    WEFT_ARRAY(transfer) transfers;
    gap *before;       /* for each time */
    size_t *split_end; /* for each of the graph's nodes that computes, the time at which the next split begins */
    /* For each device, one more than the time at which its latest split began, and the one before that. */
    size_t latest[WEFT_MAX_DEVICES + 1];
    size_t previous[WEFT_MAX_DEVICES + 1];
} splitter;

static uint32_t find_twin(const weft_draft *draft, uint32_t node, uint8_t device)
{
    uint32_t twin = weft_facts_of(draft, node)->next_twin;
    while (twin && weft_facts_of(draft, twin)->device != device) twin = weft_facts_of(draft, twin)->next_twin;
    return twin;
}

static weft_status add_twin(weft_draft *draft, uint32_t original, weft_node node, uint8_t device, uint32_t *twin)
{
    weft_facts *facts = weft_facts_of(draft, original);
    weft_facts added = {.live = true, .device = device, .bytes = facts->bytes, .next_twin = facts->next_twin};
    added.is_transfer = node.op == WEFT_OP_COPY;
    *twin = facts->next_twin = (uint32_t)draft->now.nodes.count;
    if (added.is_transfer) node.origin = node.storage = *twin;
    WEFT_TRY(WEFT_APPEND(draft->now.facts, added, draft->error));
    return WEFT_APPEND(draft->now.nodes, node, draft->error);
}

static bool must_travel(const weft_draft *draft, uint32_t origin, uint8_t device)
{
    return origin && weft_facts_of(draft, origin)->device != device && !find_twin(draft, origin, device);
}

/* The weight that this node needs streamed to it, or 0. */
static uint32_t streamed_weight(const weft_draft *draft, uint32_t number)
{
    const weft_node *node = weft_node_in(draft, number);
    uint32_t weight = weft_source_storage(draft, node, 1);
    bool is_linear =
        node->op == WEFT_OP_LINEAR || node->op == WEFT_OP_FUSED_LINEAR || node->op == WEFT_OP_EXPERT_LINEAR;
    bool streams = is_linear && weft_node_in(draft, weight)->op == WEFT_OP_WEIGHT &&
                   must_travel(draft, weight, weft_facts_of(draft, number)->device);
    return streams ? weight : 0;
}

/* Copies `source`, which is `origin` or its twin, to a device. */
static weft_status add_transfer(splitter *split, uint32_t origin, uint32_t source, uint8_t device, size_t *list)
{
    weft_draft *draft = split->draft;
    const weft_node *value = weft_node_in(draft, origin);
    weft_node copy = {.op = WEFT_OP_COPY, .type = value->type, .sources = {source}, .shape = value->shape};
    for (int axis = 0; axis < copy.shape.rank; axis++) copy.strides[axis] = value->strides[axis];
    transfer added = {.next = *list};
    WEFT_TRY(add_twin(draft, origin, copy, device, &added.node));
    WEFT_TRY(WEFT_APPEND(split->transfers, added, draft->error));
    *list = split->transfers.count;
    return WEFT_OK;
}

static weft_status relay(splitter *split, uint32_t origin, uint8_t device)
{
    weft_draft *draft = split->draft;
    uint8_t host = weft_host_of(draft->plan);
    gap *now = &split->before[split->latest[device] - 1];
    gap *soonest = split->split_end[origin] ? &split->before[split->split_end[origin]] : now;
    if (!find_twin(draft, origin, host)) WEFT_TRY(add_transfer(split, origin, origin, host, &soonest->departures));
    return device == host ? WEFT_OK
                          : add_transfer(split, origin, find_twin(draft, origin, host), device, &now->arrivals);
}

/* As weft_stage has it. The copy would have holes, so nothing else may read it. */
static int64_t experts_per_row(const weft_draft *draft, const weft_node *reader, uint32_t weight)
{
    const weft_node *stack = weft_node_in(draft, weight);
    bool may_choose = reader->op == WEFT_OP_EXPERT_LINEAR && weft_facts_of(draft, weight)->reads == 1 &&
                      weft_nodes_coincide(weft_node_in(draft, reader->sources[1]), stack) &&
                      weft_dim_value(stack->shape.dims[0], draft->plan->maximums) <= WEFT_MOST_STREAMED_EXPERTS;
    return may_choose ? weft_dim_value(reader->shape.dims[1], draft->plan->maximums) : 0;
}

static weft_status send(splitter *split, uint32_t origin, uint32_t reader, bool streamed)
{
    weft_draft *draft = split->draft;
    uint8_t device = weft_facts_of(draft, reader)->device;
    int64_t chosen = streamed ? experts_per_row(draft, weft_node_in(draft, reader), origin) : 0;
    uint8_t home = weft_facts_of(draft, origin)->device;
    bool is_relayed =
        draft->plan->depth > 1 || weft_is_remote(draft->plan, home) || weft_is_remote(draft->plan, device);
    if (is_relayed && home != weft_host_of(draft->plan)) return relay(split, origin, device);
    bool overlaps = streamed && !chosen && split->previous[device];
    gap *at = &split->before[(overlaps ? split->previous : split->latest)[device] - 1];
    WEFT_TRY(add_transfer(split, origin, origin, device, &at->arrivals));
    weft_facts_of(draft, find_twin(draft, origin, device))->overlaps = overlaps;
    weft_facts_of(draft, find_twin(draft, origin, device))->experts_per_row = chosen;
    return WEFT_OK;
}

/* Points a node's source at the same elements on the node's own device. */
static weft_status localize(splitter *split, uint32_t number, int index, uint32_t streamed)
{
    weft_draft *draft = split->draft;
    uint8_t device = weft_facts_of(draft, number)->device;
    uint32_t source = weft_node_in(draft, number)->sources[index];
    uint32_t origin = weft_node_in(draft, source)->origin;
    if (!source || weft_facts_of(draft, origin)->device == device) return WEFT_OK;
    if (must_travel(draft, origin, device)) WEFT_TRY(send(split, origin, number, origin == streamed));
    uint32_t twin = find_twin(draft, source, device);
    if (!twin) {
        weft_node view = *weft_node_in(draft, source);
        view.sources[0] = view.origin = view.storage = find_twin(draft, origin, device);
        WEFT_TRY(add_twin(draft, source, view, device, &twin));
    }
    weft_node_in(draft, number)->sources[index] = twin;
    return WEFT_OK;
}

static weft_status cut(splitter *split)
{
    weft_draft *draft = split->draft;
    int current = -1;
    for (size_t time = 0; time < draft->now.order.count; time++) {
        uint32_t number = draft->now.order.items[time];
        if (!weft_op_computes(weft_node_in(draft, number)->op)) continue;
        uint8_t device = weft_facts_of(draft, number)->device;
        uint32_t streamed = streamed_weight(draft, number);
        if (device != current || streamed) {
            weft_facts_of(draft, number)->begins_split = true;
            for (size_t past = current < 0 ? time : split->latest[current] - 1; past < time; past++)
                if (weft_op_computes(weft_node_in(draft, draft->now.order.items[past])->op))
                    split->split_end[draft->now.order.items[past]] = time;
            split->previous[device] = split->latest[device];
            split->latest[device] = time + 1;
            current = device;
        }
        for (int i = 0; i < WEFT_MAX_SOURCES; i++) WEFT_TRY(localize(split, number, i, streamed));
    }
    return WEFT_OK;
}

/* Works from the end, so that the order can grow where it lies. */
static weft_status insert_transfers(splitter *split)
{
    weft_schedule *now = &split->draft->now;
    WEFT_TRY(WEFT_RESERVE(now->order, split->transfers.count, split->draft->error));
    size_t time = now->order.count;
    now->order.count += split->transfers.count;
    for (size_t place = now->order.count; place > time;) {
        now->order.items[--place] = now->order.items[--time];
        size_t lists[] = {split->before[time].arrivals, split->before[time].departures};
        for (size_t i = 0; i < WEFT_COUNT(lists); i++)
            for (size_t at = lists[i]; at; at = split->transfers.items[at - 1].next)
                now->order.items[--place] = split->transfers.items[at - 1].node;
    }
    return WEFT_OK;
}

weft_status weft_split(weft_draft *draft)
{
    splitter split = {
        .draft = draft,
        .before = weft_allocate(draft->now.order.count, sizeof(gap), draft->error),
        .split_end = weft_allocate(draft->now.nodes.count, sizeof(size_t), draft->error),
    };
    weft_status status = split.before && split.split_end ? cut(&split) : WEFT_NO_MEMORY;
    if (status == WEFT_OK) status = insert_transfers(&split);
    weft_free(split.before);
    weft_free(split.split_end);
    weft_free(split.transfers.items);
    return status;
}
