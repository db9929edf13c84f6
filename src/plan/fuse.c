/* Folds what follows a linear into it: function(linear + bias) * factor + residual. */
#include "plan/draft.h"

enum { WEIGHT = 1, BIAS = 2, FACTOR = 3, RESIDUAL = 4 };

/* A fused node reads its sources later than its parts would have, which a write to state might come between. */
static bool reads_state(const weft_draft *draft, const weft_node *node)
{
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        if (weft_node_in(draft, weft_source_storage(draft, node, i))->op == WEFT_OP_STATE) return true;
    return false;
}

/* Whether nothing but one reader could tell that this linear's result is gone. */
static bool can_vanish(const weft_draft *draft, uint32_t number)
{
    const weft_node *node = weft_node_in(draft, number);
    return (node->op == WEFT_OP_LINEAR || node->op == WEFT_OP_FUSED_LINEAR) &&
           weft_node_in(draft, node->sources[WEIGHT])->shape.rank == 2 && !node->named &&
           !weft_facts_of(draft, number)->has_edge && weft_facts_of(draft, number)->reads == 1 &&
           !reads_state(draft, node);
}

static bool repeats_one_row(const weft_node *node)
{
    int last = node->shape.rank - 1;
    for (int axis = 0; axis < last; axis++)
        if (!weft_dim_is(node->strides[axis], 0) && !weft_dim_is(node->shape.dims[axis], 1)) return false;
    return weft_dim_is(node->strides[last], 1);
}

/* Adds `reader` to `fused` if it comes after every part that is already there. `other` is its second operand. */
static bool absorb(const weft_draft *draft, weft_node *fused, const weft_node *reader, uint32_t other)
{
    if (fused->sources[RESIDUAL]) return false;
    bool before_function = !fused->sources[FACTOR] && fused->attributes.function == WEFT_IDENTITY;
    if (reader->op == WEFT_OP_UNARY) {
        fused->attributes.function = reader->attributes.function;
        return before_function;
    }
    bool adds = reader->attributes.function == WEFT_ADD;
    bool dense = weft_node_is_dense(draft->graph, weft_node_in(draft, other));
    if (adds && before_function && !fused->sources[BIAS] && repeats_one_row(weft_node_in(draft, other)))
        fused->sources[BIAS] = other;
    else if (adds && dense) fused->sources[RESIDUAL] = other;
    else if (reader->attributes.function == WEFT_MUL && dense && !fused->sources[FACTOR])
        fused->sources[FACTOR] = other;
    else return false;
    return true;
}

static bool fuse_source(weft_draft *draft, uint32_t number, int index)
{
    weft_node *reader = weft_node_in(draft, number);
    uint32_t linear = reader->sources[index];
    if (!can_vanish(draft, linear) || weft_facts_of(draft, linear)->device != weft_facts_of(draft, number)->device)
        return false;
    weft_node fused = *weft_node_in(draft, linear);
    if (!absorb(draft, &fused, reader, reader->sources[1 - index])) return false;
    reader->op = WEFT_OP_FUSED_LINEAR;
    reader->attributes = fused.attributes;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) reader->sources[i] = fused.sources[i];
    weft_facts_of(draft, linear)->live = false;
    return true;
}

void weft_fuse(weft_draft *draft)
{
    uint32_t *order = draft->now.order.items;
    for (size_t time = 0; time < draft->now.order.count; time++) {
        const weft_node *node = weft_node_in(draft, order[time]);
        bool elementwise = node->op == WEFT_OP_UNARY || node->op == WEFT_OP_BINARY;
        if (elementwise && draft->takes_fusion & weft_device_bit(weft_facts_of(draft, order[time])->device) &&
            !reads_state(draft, node) && !fuse_source(draft, order[time], 0))
            fuse_source(draft, order[time], 1);
    }
    size_t kept = 0;
    for (size_t time = 0; time < draft->now.order.count; time++)
        if (weft_facts_of(draft, order[time])->live) order[kept++] = order[time];
    draft->now.order.count = kept;
}
