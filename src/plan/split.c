/* Cuts the order wherever the device changes, and brings each split what it needs from other devices.
 *
 * A value goes to a device once, whole, just before the first split there that reads it or a view of it. A weight that
 * is streamed begins a split of its own, and travels during the device's split before: so the next weight arrives while
 * this one is at work, and only two are there at a time. */
#include "base/error.h"
#include "plan/draft.h"

typedef struct transfer {
    uint32_t node;
    size_t next; /* one more than an index; 0 ends the list */
} transfer;

typedef struct splitter {
    weft_draft *draft;
    WEFT_ARRAY(transfer) transfers;
    size_t *before; /* for each time, a list of the transfers that precede it, the last first */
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
    bool is_linear = node->op == WEFT_OP_LINEAR || node->op == WEFT_OP_FUSED_LINEAR;
    bool streams = is_linear && weft_node_in(draft, weight)->op == WEFT_OP_WEIGHT &&
                   must_travel(draft, weight, weft_facts_of(draft, number)->device);
    return streams ? weight : 0;
}

static weft_status send(splitter *split, uint32_t origin, uint8_t device, bool streamed)
{
    weft_draft *draft = split->draft;
    const weft_node *value = weft_node_in(draft, origin);
    weft_node copy = {.op = WEFT_OP_COPY, .type = value->type, .sources = {origin}, .shape = value->shape};
    for (int axis = 0; axis < copy.shape.rank; axis++) copy.strides[axis] = value->strides[axis];
    bool overlaps = streamed && split->previous[device];
    size_t *list = &split->before[(overlaps ? split->previous : split->latest)[device] - 1];
    transfer added = {.next = *list};
    WEFT_TRY(add_twin(draft, origin, copy, device, &added.node));
    weft_facts_of(draft, added.node)->overlaps = overlaps;
    WEFT_TRY(WEFT_APPEND(split->transfers, added, draft->error));
    *list = split->transfers.count;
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
    if (must_travel(draft, origin, device)) WEFT_TRY(send(split, origin, device, origin == streamed));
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
        for (size_t at = split->before[time]; at; at = split->transfers.items[at - 1].next)
            now->order.items[--place] = split->transfers.items[at - 1].node;
    }
    return WEFT_OK;
}

weft_status weft_split(weft_draft *draft)
{
    splitter split = {.draft = draft, .before = weft_allocate(draft->now.order.count, sizeof(size_t), draft->error)};
    weft_status status = split.before ? cut(&split) : WEFT_NO_MEMORY;
    if (status == WEFT_OK) status = insert_transfers(&split);
    weft_free(split.before);
    weft_free(split.transfers.items);
    return status;
}
