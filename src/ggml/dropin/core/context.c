/* Contexts: one block of memory, filled from the front with objects that each follow a header. Programs size a context
 * to the byte, so the header's size and the padding are part of the ABI. */
#include "ggml/dropin/core/core.h"

#include "base/arithmetic.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct ggml_object {
    _Alignas(GGML_MEM_ALIGN) struct ggml_object *next;
    size_t offset; /* of the content */
    size_t bytes;
    enum ggml_object_type type;
};
_Static_assert(sizeof(struct ggml_object) == 32, "the header is as large as ggml's");

struct ggml_context {
    char *memory;
    size_t capacity;
    bool owns_memory;
    bool no_alloc;
    struct ggml_object *first;
    struct ggml_object *last;
};

/* Programs ask for gigabytes that they never touch, and weft_allocate would clear them. */
void *ggml_aligned_malloc(size_t bytes)
{
    void *memory = NULL;
    return bytes && posix_memalign(&memory, 64, bytes) == 0 ? memory : NULL;
}

void ggml_aligned_free(void *memory, size_t bytes)
{
    (void)bytes;
    free(memory);
}

ggml_context *weft_ggml_try_context(struct ggml_init_params params)
{
    ggml_context *context = weft_allocate(1, sizeof *context, NULL);
    if (!context) return NULL;
    *context = (ggml_context){params.mem_buffer,
                              params.mem_size ? params.mem_size : GGML_MEM_ALIGN,
                              !params.mem_buffer,
                              params.no_alloc,
                              NULL,
                              NULL};
    if (context->owns_memory) {
        context->capacity = weft_align_up(context->capacity, GGML_MEM_ALIGN);
        context->memory = ggml_aligned_malloc(context->capacity);
    }
    if (context->memory) return context;
    weft_free(context);
    return NULL;
}

ggml_context *ggml_init(struct ggml_init_params params)
{
    WEFT_GGML_REQUIRE((uintptr_t)params.mem_buffer % GGML_MEM_ALIGN == 0, "the memory is not aligned to %d bytes",
                      GGML_MEM_ALIGN);
    ggml_context *context = weft_ggml_try_context(params);
    WEFT_GGML_REQUIRE(context, "%zu bytes of memory cannot be had", params.mem_size);
    return context;
}

void ggml_free(ggml_context *context)
{
    if (context && context->owns_memory) ggml_aligned_free(context->memory, context->capacity);
    weft_free(context);
}

void ggml_reset(ggml_context *context)
{
    if (context) context->first = context->last = NULL;
}

size_t ggml_used_mem(const ggml_context *context)
{
    return context->last ? context->last->offset + context->last->bytes : 0;
}

size_t ggml_get_mem_size(const ggml_context *context)
{
    return context->capacity;
}

void *ggml_get_mem_buffer(const ggml_context *context)
{
    return context->memory;
}

bool ggml_get_no_alloc(ggml_context *context)
{
    return context->no_alloc;
}

void ggml_set_no_alloc(ggml_context *context, bool no_alloc)
{
    context->no_alloc = no_alloc;
}

size_t weft_ggml_object_bytes(size_t bytes)
{
    return bytes > SIZE_MAX / 2 ? SIZE_MAX : sizeof(struct ggml_object) + weft_align_up(bytes, GGML_MEM_ALIGN);
}

void *weft_ggml_new_object(ggml_context *context, enum ggml_object_type type, size_t bytes)
{
    size_t used = ggml_used_mem(context);
    size_t needed = weft_ggml_object_bytes(bytes);
    if (!weft_range_fits(used, needed, context->capacity))
        weft_ggml_stop("ggml_context", "not enough space: %zu bytes are needed, and %zu of %zu are left", needed,
                       context->capacity - used, context->capacity);
    struct ggml_object *object = (void *)(context->memory + used);
    *object = (struct ggml_object){NULL, used + sizeof *object, needed - sizeof *object, type};
    *(context->last ? &context->last->next : &context->first) = object;
    context->last = object;
    return object + 1;
}

size_t ggml_tensor_overhead(void)
{
    return weft_ggml_object_bytes(sizeof(ggml_tensor));
}

void *ggml_new_buffer(ggml_context *context, size_t bytes)
{
    return weft_ggml_new_object(context, GGML_OBJECT_TYPE_WORK_BUFFER, bytes);
}

static ggml_tensor *first_tensor_from(struct ggml_object *object)
{
    while (object && object->type != GGML_OBJECT_TYPE_TENSOR) object = object->next;
    return object ? (ggml_tensor *)(object + 1) : NULL;
}

ggml_tensor *ggml_get_first_tensor(const ggml_context *context)
{
    return first_tensor_from(context->first);
}

ggml_tensor *ggml_get_next_tensor(const ggml_context *context, ggml_tensor *tensor)
{
    (void)context;
    return first_tensor_from(((struct ggml_object *)(void *)tensor - 1)->next);
}

ggml_tensor *ggml_get_tensor(ggml_context *context, const char *name)
{
    ggml_tensor *tensor = ggml_get_first_tensor(context);
    while (tensor && strcmp(tensor->name, name) != 0) tensor = ggml_get_next_tensor(context, tensor);
    return tensor;
}

size_t ggml_get_max_tensor_size(const ggml_context *context)
{
    size_t most = 0;
    for (ggml_tensor *tensor = ggml_get_first_tensor(context); tensor; tensor = ggml_get_next_tensor(context, tensor))
        if (ggml_nbytes(tensor) > most) most = ggml_nbytes(tensor);
    return most;
}

void ggml_print_object(const struct ggml_object *object)
{
    static const char *const kinds[] = {"tensor", "graph", "buffer"};
    GGML_LOG_INFO("%s of %zu bytes at %zu\n", kinds[object->type], object->bytes, object->offset);
}

void ggml_print_objects(const ggml_context *context)
{
    GGML_LOG_INFO("context with %zu of %zu bytes used\n", ggml_used_mem(context), context->capacity);
    for (const struct ggml_object *object = context->first; object; object = object->next) ggml_print_object(object);
}
