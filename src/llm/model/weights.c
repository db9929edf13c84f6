/* Names, finds and checks a model's tensors. */
#include "llm/model/weights.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const gguf_parts[WEFT_PART_COUNT] = {
    [WEFT_TOKEN_EMBEDDING] = "token_embd",
    [WEFT_POSITION_EMBEDDING] = "position_embd",
    [WEFT_ROPE_DIVISORS] = "rope_freqs",
    [WEFT_OUTPUT_NORM] = "output_norm",
    [WEFT_OUTPUT_HEAD] = "output",
    [WEFT_ATTENTION_NORM] = "attn_norm",
    [WEFT_QUERY] = "attn_q",
    [WEFT_KEY] = "attn_k",
    [WEFT_VALUE] = "attn_v",
    [WEFT_QUERY_KEY_VALUE] = "attn_qkv",
    [WEFT_ATTENTION_OUTPUT] = "attn_output",
    [WEFT_FEED_FORWARD_NORM] = "ffn_norm",
    [WEFT_GATE] = "ffn_gate",
    [WEFT_UP] = "ffn_up",
    [WEFT_DOWN] = "ffn_down",
};

/* Room for any name from the tables, and for any shape. */
typedef struct label {
    char text[160];
} label;

const char *weft_part_name(weft_part part)
{
    return gguf_parts[part];
}

static bool is_in_layer(weft_part part)
{
    return part >= WEFT_ATTENTION_NORM;
}

static label spell(weft_weight_name name, const char *body, const char *layers, const char *const *parts)
{
    label spelled = {""};
    const char *part = parts[name.part], *kind = name.bias ? "bias" : "weight";
    if (!part) return spelled;
    if (is_in_layer(name.part))
        snprintf(spelled.text, sizeof spelled.text, "%s%s%" PRId64 ".%s.%s", body, layers, name.layer, part, kind);
    else snprintf(spelled.text, sizeof spelled.text, "%s%s.%s", name.part == WEFT_OUTPUT_HEAD ? "" : body, part, kind);
    return spelled;
}

static label gguf_name(weft_weight_name name)
{
    return spell(name, "", "blk.", gguf_parts);
}

static label stored_name(const weft_weights *weights, weft_weight_name name)
{
    const weft_folder_names *folder = weights->folder;
    if (weights->checkpoint->gguf) return gguf_name(name);
    label bare = spell(name, "", folder->layers, folder->parts);
    if (weft_checkpoint_tensor(weights->checkpoint, bare.text, NULL)) return bare;
    return spell(name, folder->body, folder->layers, folder->parts);
}

static label shape_text(const weft_tensor *tensor)
{
    label shape = {""};
    size_t length = 0;
    for (int axis = 0; axis < tensor->rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64, axis ? ", " : "",
                                   tensor->shape[axis]);
    return shape;
}

weft_status weft_weights_open(weft_weights *weights, const weft_checkpoint *checkpoint, const weft_folder_names *folder,
                              weft_error *error)
{
    *weights = (weft_weights){.checkpoint = checkpoint, .folder = folder};
    weights->taken = weft_allocate(checkpoint->tensors.count, sizeof(bool), error);
    return weights->taken ? WEFT_OK : WEFT_NO_MEMORY;
}

void weft_weights_close(weft_weights *weights)
{
    for (size_t i = 0; i < weights->found.count; i++) weft_free((char *)weights->found.items[i].name);
    weft_free(weights->found.items);
    weft_free(weights->taken);
}

const weft_tensor *weft_weights_peek(const weft_weights *weights, weft_weight_name name)
{
    label stored = stored_name(weights, name);
    return stored.text[0] ? weft_checkpoint_tensor(weights->checkpoint, stored.text, NULL) : NULL;
}

weft_status weft_weights_add(weft_weights *weights, weft_tensor *tensor, weft_error *error)
{
    WEFT_TRY(WEFT_RESERVE(weights->found, 1, error));
    tensor->name = weft_copy_string(tensor->name, error);
    if (!tensor->name) return WEFT_NO_MEMORY;
    weights->found.items[weights->found.count++] = *tensor;
    return WEFT_OK;
}

static weft_status check_tensor(const char *path, const weft_tensor *stored, const weft_tensor *expected,
                                weft_error *error)
{
    size_t shape_bytes = (size_t)expected->rank * sizeof *expected->shape;
    if (stored->rank != expected->rank || memcmp(stored->shape, expected->shape, shape_bytes) != 0) {
        label has = shape_text(stored), needs = shape_text(expected);
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: tensor %s has shape [%s], but the model's sizes call for [%s]", path,
                         stored->name, has.text, needs.text);
    }
    const weft_type_info *type = weft_type_describe(stored->type);
    if (type->kind == WEFT_INTEGER || (type->kind == WEFT_QUANTIZED && stored->rank == 1))
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: tensor %s has type %s, where floats are needed", path,
                         stored->name, type->name);
    return WEFT_OK;
}

weft_status weft_weights_take(weft_weights *weights, weft_weight_name name, int64_t rows, int64_t columns,
                              weft_tensor *tensor, weft_error *error)
{
    const weft_checkpoint *checkpoint = weights->checkpoint;
    label wanted = stored_name(weights, name), listed = gguf_name(name);
    const weft_tensor *stored = weft_checkpoint_tensor(checkpoint, wanted.text, error);
    if (!stored && error->code != WEFT_NOT_FOUND) return error->code;
    if (!stored) return WEFT_FAIL(error, WEFT_CORRUPT, "%s: tensor %s is missing", checkpoint->path, wanted.text);

    bool transposed = !checkpoint->gguf && weights->folder->transposed && is_in_layer(name.part) && rows;
    weft_tensor expected = {.rank = rows ? 2 : 1, .shape = {rows ? rows : columns, columns}};
    if (transposed) expected = (weft_tensor){.rank = 2, .shape = {columns, rows}};
    WEFT_TRY(check_tensor(checkpoint->path, stored, &expected, error));
    weights->taken[stored - checkpoint->tensors.items] = true;

    *tensor = *stored;
    tensor->name = listed.text;
    if (transposed) {
        tensor->shape[0] = rows;
        tensor->shape[1] = columns;
        tensor->column_major = true;
    }
    weft_status status = weft_weights_add(weights, tensor, error);
    if (status != WEFT_OK) tensor->name = NULL;
    return status;
}

static bool is_buffer(const weft_folder_names *folder, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < WEFT_COUNT(folder->buffers) && folder->buffers[i]; i++) {
        size_t ending = strlen(folder->buffers[i]);
        if (length >= ending && strcmp(name + length - ending, folder->buffers[i]) == 0) return true;
    }
    return false;
}

weft_status weft_weights_check_all_taken(const weft_weights *weights, weft_error *error)
{
    const weft_checkpoint *checkpoint = weights->checkpoint;
    for (size_t i = 0; i < checkpoint->tensors.count; i++) {
        const char *name = checkpoint->tensors.items[i].name;
        if (!weights->taken[i] && !is_buffer(weights->folder, name))
            return WEFT_FAIL(error, WEFT_CORRUPT, "%s: tensor %.200s has no place in a %s model of these settings",
                             checkpoint->path, name, checkpoint->architecture);
    }
    return WEFT_OK;
}
