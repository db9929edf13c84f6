/* A GGUF header's life, and its tensors. */
#include "ggml/dropin/gguf/gguf_context.h"

#include "base/arithmetic.h"
#include "base/error.h"

gguf_context *gguf_init_empty(void)
{
    gguf_context *gguf = weft_allocate(1, sizeof *gguf, NULL);
    WEFT_GGML_REQUIRE(gguf, "out of memory");
    gguf->version = GGUF_VERSION;
    gguf->alignment = GGUF_DEFAULT_ALIGNMENT;
    return gguf;
}

void gguf_free(gguf_context *gguf)
{
    if (!gguf) return;
    for (size_t i = 0; i < gguf->entries.count; i++) weft_free(gguf->entries.items[i].memory);
    weft_free(gguf->entries.items);
    weft_free(gguf->listings.items);
    weft_map_clear(&gguf->listing_of_name);
    weft_gguf_close(gguf->parsed);
    weft_free(gguf);
}

uint32_t gguf_get_version(const gguf_context *gguf)
{
    return gguf->version;
}

size_t gguf_get_alignment(const gguf_context *gguf)
{
    return gguf->alignment;
}

size_t gguf_get_data_offset(const gguf_context *gguf)
{
    return gguf->data_offset;
}

size_t weft_ggml_offset_after(const gguf_context *gguf, size_t count)
{
    if (!count) return 0;
    const weft_ggml_listing *last = &gguf->listings.items[count - 1];
    return last->offset + weft_align_up(ggml_nbytes(&last->tensor), gguf->alignment);
}

weft_status weft_ggml_list_tensor(gguf_context *gguf, const ggml_tensor *tensor, weft_error *error)
{
    weft_ggml_listing listing = {*tensor, weft_ggml_offset_after(gguf, gguf->listings.count)};
    WEFT_TRY(weft_map_put_name(&gguf->listing_of_name, tensor->name, (uint32_t)gguf->listings.count, error));
    return WEFT_APPEND(gguf->listings, listing, error);
}

static weft_ggml_listing *listing_at(const gguf_context *gguf, int64_t index)
{
    if ((uint64_t)index >= gguf->listings.count)
        weft_ggml_stop("gguf", "there is no tensor %lld among %zu", (long long)index, gguf->listings.count);
    return &gguf->listings.items[index];
}

static size_t index_of(const gguf_context *gguf, const char *name)
{
    int64_t index = gguf_find_tensor(gguf, name);
    if (index < 0) weft_ggml_stop("gguf", "there is no tensor '%s'", name);
    return (size_t)index;
}

int64_t gguf_get_n_tensors(const gguf_context *gguf)
{
    return (int64_t)gguf->listings.count;
}

int64_t gguf_find_tensor(const gguf_context *gguf, const char *name)
{
    uint32_t index = weft_map_get_name(&gguf->listing_of_name, name);
    return index == WEFT_MAP_ABSENT ? -1 : (int64_t)index;
}

const char *gguf_get_tensor_name(const gguf_context *gguf, int64_t index)
{
    return listing_at(gguf, index)->tensor.name;
}

enum ggml_type gguf_get_tensor_type(const gguf_context *gguf, int64_t index)
{
    return listing_at(gguf, index)->tensor.type;
}

size_t gguf_get_tensor_offset(const gguf_context *gguf, int64_t index)
{
    return listing_at(gguf, index)->offset;
}

size_t gguf_get_tensor_size(const gguf_context *gguf, int64_t index)
{
    return ggml_nbytes(&listing_at(gguf, index)->tensor);
}

void gguf_add_tensor(gguf_context *gguf, const ggml_tensor *tensor)
{
    WEFT_GGML_REQUIRE(gguf_find_tensor(gguf, tensor->name) < 0, "there is a tensor '%s' already", tensor->name);
    weft_status status = weft_ggml_list_tensor(gguf, tensor, NULL);
    WEFT_GGML_REQUIRE(status == WEFT_OK, "out of memory");
}

void gguf_set_tensor_type(gguf_context *gguf, const char *name, enum ggml_type type)
{
    size_t index = index_of(gguf, name);
    ggml_tensor *tensor = &gguf->listings.items[index].tensor;
    WEFT_GGML_REQUIRE(weft_ggml_type_exists(type) && tensor->ne[0] % ggml_blck_size(type) == 0,
                      "the rows of '%s' are not whole blocks of %s", name, ggml_type_name(type));
    tensor->type = type;
    weft_ggml_set_dense_strides(tensor);
    while (++index < gguf->listings.count) gguf->listings.items[index].offset = weft_ggml_offset_after(gguf, index);
}

void gguf_set_tensor_data(gguf_context *gguf, const char *name, const void *data)
{
    ggml_tensor *tensor = &gguf->listings.items[index_of(gguf, name)].tensor;
    tensor->data = (void *)data;
    tensor->buffer = NULL;
    tensor->view_src = NULL;
}
