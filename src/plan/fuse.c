/* Folds what follows a linear into it: function(linear + bias) * factor + residual. */
#include "plan/draft.h"

enum { WEIGHT = 1, BIAS = 2, FACTOR = 3, RESIDUAL = 4 };

/* A fused node reads its sources later than its parts would have, which a write to state might come between. */
static bool reads_state(const weft_draft *draft, const weft_node *node)
{
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        if (draft->nodes[draft->nodes[node->sources[i]].storage].op == WEFT_OP_STATE) return true;
    return false;
}

/* Whether nothing but one reader could tell that this linear's result is gone. */
static bool can_vanish(const weft_draft *draft, uint32_t number)
{
    const weft_node *node = &draft->nodes[number];
    return (node->op == WEFT_OP_LINEAR || node->op == WEFT_OP_FUSED_LINEAR) &&
           draft->nodes[node->sources[WEIGHT]].shape.rank == 2 && !node->named && !draft->facts[number].has_edge &&
           draft->facts[number].reads == 1 && !reads_state(draft, node);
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
    bool dense = weft_node_is_dense(draft->graph, &draft->nodes[other]);
    if (adds && before_function && !fused->sources[BIAS] && repeats_one_row(&draft->nodes[other]))
        fused->sources[BIAS] = other;
    else if (adds && dense) fused->sources[RESIDUAL] = other;
    else if (reader->attributes.function == WEFT_MUL && dense && !fused->sources[FACTOR])
        fused->sources[FACTOR] = other;
    else return false;
    return true;
}

static bool fuse_source(weft_draft *draft, weft_node *reader, int index)
{
    uint32_t linear = reader->sources[index];
    if (!can_vanish(draft, linear)) return false;
    weft_node fused = draft->nodes[linear];
    if (!absorb(draft, &fused, reader, reader->sources[1 - index])) return false;
    reader->op = WEFT_OP_FUSED_LINEAR;
    reader->attributes = fused.attributes;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) reader->sources[i] = fused.sources[i];
    draft->facts[linear].live = false;
    return true;
}

void weft_fuse(weft_draft *draft)
{
    for (size_t i = 1; i < draft->node_count; i++) {
        weft_node *node = &draft->nodes[i];
        bool elementwise = node->op == WEFT_OP_UNARY || node->op == WEFT_OP_BINARY;
        if (draft->facts[i].live && elementwise && !reads_state(draft, node) && !fuse_source(draft, node, 0))
            fuse_source(draft, node, 1);
    }
}
