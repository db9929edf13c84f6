/* Outlining a graph. A program that rebuilds its graph pays for this at every run, so it is one pass. */
#include "ggml/translate/outline.h"

#include "base/error.h"
#include "ggml-backend-impl.h"

#include <weft/tensor.h>

#include <string.h>

enum {
    LAYOUT_WORDS = 1 + 2 * GGML_MAX_DIMS,
    PARAMETER_WORDS = GGML_MAX_OP_PARAMS / sizeof(uint64_t),
    STEP_WORDS = 1 + PARAMETER_WORDS + (1 + GGML_MAX_SRC) * (2 + LAYOUT_WORDS),
    STORAGE_WORDS = 3 + LAYOUT_WORDS,
};

static const struct ggml_tensor *owner_of(const struct ggml_tensor *tensor)
{
    while (tensor->view_src) tensor = tensor->view_src;
    return tensor;
}

/* Some programs move a view by its address alone. */
uint64_t weft_ggml_offset(const struct ggml_tensor *tensor)
{
    const struct ggml_tensor *owner = owner_of(tensor);
    if (tensor->data && owner->data) return (uintptr_t)tensor->data - (uintptr_t)owner->data;
    uint64_t offset = 0;
    for (; tensor != owner; tensor = tensor->view_src) offset += tensor->view_offs;
    return offset;
}

uint64_t weft_ggml_bytes(const struct ggml_tensor *tensor)
{
    const weft_type_info *type = weft_type_describe((weft_type)tensor->type);
    if (!type || weft_ggml_is_empty(tensor)) return 0;
    int64_t blocks = type->block_size > 1 ? tensor->ne[0] / type->block_size : tensor->ne[0];
    uint64_t bytes = (uint64_t)type->block_bytes + (uint64_t)(blocks - 1) * tensor->nb[0];
    for (int axis = 1; axis < GGML_MAX_DIMS; axis++) bytes += (uint64_t)(tensor->ne[axis] - 1) * tensor->nb[axis];
    return bytes;
}

bool weft_ggml_is_dense(const struct ggml_tensor *tensor)
{
    const weft_type_info *type = weft_type_describe((weft_type)tensor->type);
    if (!type) return false;
    uint64_t stride = (uint64_t)type->block_bytes;
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) {
        int64_t steps = axis == 0 && type->block_size > 1 ? tensor->ne[0] / type->block_size : tensor->ne[axis];
        if (steps != 1 && tensor->nb[axis] != stride) return false;
        stride *= (uint64_t)steps;
    }
    return true;
}

static uint32_t *slot_of(const weft_ggml_outline *outline, const struct ggml_tensor *owner)
{
    for (size_t at = (uint64_t)(uintptr_t)owner * 0x9e3779b97f4a7c15U >> 32;; at++) {
        uint32_t *slot = &outline->slots.items[at & (outline->slots.count - 1)];
        if (!*slot || outline->storages.items[*slot - 1].tensor == owner) return slot;
    }
}

weft_ggml_storage *weft_ggml_storage_of(const weft_ggml_outline *outline, const struct ggml_tensor *tensor)
{
    uint32_t slot = *slot_of(outline, owner_of(tensor));
    return slot ? &outline->storages.items[slot - 1] : NULL;
}

/* Keeps the table at most half full once there are `storages`. */
static weft_status size_slots(weft_ggml_outline *outline, size_t storages, weft_error *error)
{
    if (2 * storages <= outline->slots.count) return WEFT_OK;
    size_t count = 32;
    while (count < 2 * storages) count *= 2;
    outline->slots.count = 0;
    WEFT_TRY(WEFT_RESERVE(outline->slots, count, error));
    outline->slots.count = count;
    memset(outline->slots.items, 0, count * sizeof *outline->slots.items);
    for (uint32_t i = 0; i < outline->storages.count; i++) *slot_of(outline, outline->storages.items[i].tensor) = i + 1;
    return WEFT_OK;
}

static void say(weft_ggml_outline *outline, uint64_t word)
{
    outline->key.items[outline->key.count++] = word;
}

static void say_layout(weft_ggml_outline *outline, const struct ggml_tensor *tensor)
{
    say(outline, tensor->type);
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) {
        say(outline, (uint64_t)tensor->ne[axis]);
        say(outline, tensor->nb[axis]);
    }
}

static weft_ggml_storage *meet(weft_ggml_outline *outline, const struct ggml_tensor *tensor)
{
    uint32_t *slot = slot_of(outline, owner_of(tensor));
    if (!*slot) {
        outline->storages.items[outline->storages.count++] = (weft_ggml_storage){.tensor = owner_of(tensor)};
        *slot = (uint32_t)outline->storages.count;
    }
    say(outline, (uint64_t)*slot << 1 | (tensor->view_src != NULL));
    if (tensor->view_src) {
        say(outline, weft_ggml_offset(tensor));
        say_layout(outline, tensor);
    }
    return &outline->storages.items[*slot - 1];
}

static weft_status add_step(weft_ggml_outline *outline, const struct ggml_tensor *node, int index, weft_error *error)
{
    WEFT_TRY(WEFT_RESERVE(outline->key, STEP_WORDS, error));
    WEFT_TRY(WEFT_RESERVE(outline->storages, 1 + GGML_MAX_SRC, error));
    WEFT_TRY(size_slots(outline, outline->storages.count + 1 + GGML_MAX_SRC, error));

    uint64_t parameters[PARAMETER_WORDS], length = PARAMETER_WORDS, present = 0;
    memcpy(parameters, node->op_params, sizeof parameters);
    while (length && !parameters[length - 1]) length--;
    /* A cast names itself as a source. */
    for (int i = 0; i < GGML_MAX_SRC; i++) present |= (uint64_t)(node->src[i] && node->src[i] != node) << i;
    say(outline, (uint64_t)(uint32_t)index << 32 | present << 20 | length << 16 | (uint16_t)node->op);
    for (uint64_t i = 0; i < length; i++) say(outline, parameters[i]);

    bool multiplies = node->op == GGML_OP_MUL_MAT || node->op == GGML_OP_MUL_MAT_ID;
    for (int i = 0; present >> i; i++)
        if (present >> i & 1) meet(outline, node->src[i])->is_multiplied |= multiplies && !i && !node->src[i]->view_src;
    bool in_place = node->view_src || weft_ggml_storage_of(outline, node) || !weft_ggml_is_dense(node);
    weft_ggml_storage *storage = meet(outline, node);
    storage->is_written |= in_place;
    if (!in_place) storage->is_result = storage->is_private = true;
    weft_ggml_step step = {node, index, (uint32_t)(storage - outline->storages.items), in_place};
    return WEFT_APPEND(outline->steps, step, error);
}

/* -1 if the graph does not know the node. */
static int32_t use_count(const struct ggml_cgraph *graph, const struct ggml_tensor *node)
{
    const struct ggml_hash_set *set = &graph->visited_hash_set;
    if (!set->size || !graph->use_counts) return -1;
    size_t at = ((uintptr_t)node >> 4) % set->size;
    for (size_t tried = 0; tried < set->size && set->used[at / 32] >> at % 32 & 1; tried++) {
        if (set->keys[at] == node) return graph->use_counts[at];
        if (++at == set->size) at = 0;
    }
    return -1;
}

/* Each view of a result comes after it, so any reader outside these nodes leaves one use unexplained. A node that
 * nothing reads is there for the program to read. */
static void count_uses(weft_ggml_outline *outline, const struct ggml_cgraph *graph, const struct ggml_tensor *node)
{
    int32_t uses = use_count(graph, node);
    for (int i = 0; i < GGML_MAX_SRC; i++) {
        weft_ggml_storage *source = node->src[i] ? weft_ggml_storage_of(outline, node->src[i]) : NULL;
        if (node->src[i] == node) uses--;
        else if (source) source->uses_elsewhere--;
    }
    weft_ggml_storage *own = weft_ggml_storage_of(outline, node);
    if (!own) return;
    own->uses_elsewhere += uses;
    own->is_private &= uses > 0;
    own->is_output |= (node->flags & GGML_TENSOR_FLAG_OUTPUT) != 0;
}

bool weft_ggml_computes(const struct ggml_tensor *node)
{
    enum ggml_op op = node->op;
    return op != GGML_OP_NONE && op != GGML_OP_RESHAPE && op != GGML_OP_VIEW && op != GGML_OP_PERMUTE &&
           op != GGML_OP_TRANSPOSE && !weft_ggml_is_empty(node);
}

/* A scheduler that stops for a callback hands over a fragment without a uid. The callback may read the sources of the
 * node that it stopped at, which no use count tells. */
static void expose_last_sources(weft_ggml_outline *outline, const struct ggml_cgraph *graph)
{
    const struct ggml_tensor *last = graph->n_nodes > 0 ? graph->nodes[graph->n_nodes - 1] : NULL;
    for (int i = 0; last && !graph->size && !graph->uid && i < GGML_MAX_SRC; i++) {
        weft_ggml_storage *source = last->src[i] ? weft_ggml_storage_of(outline, last->src[i]) : NULL;
        if (source) source->is_private = false;
    }
}

static weft_status begin(weft_ggml_outline *outline, size_t nodes, weft_error *error)
{
    outline->steps.count = outline->storages.count = outline->key.count = outline->slots.count = 0;
    return size_slots(outline, nodes + 1, error);
}

static weft_status finish(weft_ggml_outline *outline, bool with_addresses, weft_error *error)
{
    WEFT_TRY(WEFT_RESERVE(outline->key, 1 + STORAGE_WORDS * outline->storages.count, error));
    for (size_t i = 0; i < outline->storages.count; i++) {
        weft_ggml_storage *storage = &outline->storages.items[i];
        storage->is_private &= !storage->uses_elsewhere && !storage->is_output;
        say_layout(outline, storage->tensor);
        if (!with_addresses) continue;
        /* A buffer's usage decides what is kept, and its address may come again with another. */
        const struct ggml_backend_buffer *buffer = storage->tensor->buffer;
        say(outline,
            (buffer ? (uint64_t)buffer->usage : 0) << 2 | (uint64_t)storage->is_private << 1 | storage->is_output);
        say(outline, (uintptr_t)buffer);
        say(outline, (uintptr_t)storage->tensor->data);
    }
    say(outline, outline->steps.count);
    return WEFT_OK;
}

weft_status weft_ggml_outline_graph(weft_ggml_outline *outline, const struct ggml_cgraph *graph, int first, int end,
                                    weft_error *error)
{
    WEFT_TRY(begin(outline, end > first ? (size_t)(end - first) : 0, error));
    /* In a graph that was built by hand no node has the flag, and every one is meant. */
    bool flags_count = false;
    for (int i = 0; i < graph->n_nodes && !flags_count; i++)
        flags_count = graph->nodes[i] && graph->nodes[i]->flags & GGML_TENSOR_FLAG_COMPUTE;
    for (int i = first; i < end; i++) {
        const struct ggml_tensor *node = graph->nodes[i];
        if (!node) continue;
        bool selected = node->flags & GGML_TENSOR_FLAG_COMPUTE || (!flags_count && use_count(graph, node) < 0);
        if (selected && weft_ggml_computes(node)) WEFT_TRY(add_step(outline, node, i, error));
        count_uses(outline, graph, node);
    }
    expose_last_sources(outline, graph);
    return finish(outline, true, error);
}

weft_status weft_ggml_outline_node(weft_ggml_outline *outline, const struct ggml_tensor *node, weft_error *error)
{
    WEFT_TRY(begin(outline, 1, error));
    if (weft_ggml_computes(node)) {
        WEFT_TRY(add_step(outline, node, 0, error));
        weft_ggml_storage_of(outline, node)->keeping = WEFT_GGML_KEPT;
    }
    return finish(outline, false, error);
}

void weft_ggml_outline_clear(weft_ggml_outline *outline)
{
    weft_free(outline->steps.items);
    weft_free(outline->storages.items);
    weft_free(outline->key.items);
    weft_free(outline->slots.items);
    *outline = (weft_ggml_outline){0};
}
