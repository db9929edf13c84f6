/* GGUF's tables of value types and tensor types. */
#include "format/gguf_layout.h"

#include "base/error.h"
#include "base/memory.h"
#include "tensor/types.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    size_t bytes;
} value_types[] = {
    [WEFT_GGUF_U8] = {"u8", 1},       [WEFT_GGUF_I8] = {"i8", 1},     [WEFT_GGUF_U16] = {"u16", 2},
    [WEFT_GGUF_I16] = {"i16", 2},     [WEFT_GGUF_U32] = {"u32", 4},   [WEFT_GGUF_I32] = {"i32", 4},
    [WEFT_GGUF_U64] = {"u64", 8},     [WEFT_GGUF_I64] = {"i64", 8},   [WEFT_GGUF_F32] = {"f32", 4},
    [WEFT_GGUF_F64] = {"f64", 8},     [WEFT_GGUF_BOOL] = {"bool", 1}, [WEFT_GGUF_STRING] = {"string", 0},
    [WEFT_GGUF_ARRAY] = {"array", 0},
};

#define LACKED(number, type_name, size, bytes, nearest)                                                                \
    [number] = {{.name = (type_name), .block_size = (size), .block_bytes = (bytes)}, WEFT_##nearest}

/* The tensor types that weft lacks. No size is given for those that were withdrawn, or on which readers differ. */
static const struct {
    weft_type_info info;
    weft_type nearest; /* in size, of those that weft has */
} lacked_types[] = {
    LACKED(4, "Q4_2", 0, 0, Q4_0),          LACKED(5, "Q4_3", 0, 0, Q4_1),
    LACKED(9, "Q8_1", 0, 0, Q8_0),          LACKED(15, "Q8_K", 256, 292, Q8_0),
    LACKED(16, "IQ2_XXS", 256, 66, Q2_K),   LACKED(17, "IQ2_XS", 256, 74, Q2_K),
    LACKED(18, "IQ3_XXS", 256, 98, Q3_K),   LACKED(19, "IQ1_S", 256, 50, Q2_K),
    LACKED(21, "IQ3_S", 256, 110, Q3_K),    LACKED(22, "IQ2_S", 256, 82, Q2_K),
    LACKED(24, "I8", 1, 1, Q8_0),           LACKED(25, "I16", 1, 2, F16),
    LACKED(28, "F64", 1, 8, F32),           LACKED(29, "IQ1_M", 256, 56, Q2_K),
    LACKED(31, "Q4_0_4_4", 0, 0, Q4_0),     LACKED(32, "Q4_0_4_8", 0, 0, Q4_0),
    LACKED(33, "Q4_0_8_8", 0, 0, Q4_0),     LACKED(34, "TQ1_0", 256, 54, Q2_K),
    LACKED(35, "TQ2_0", 256, 66, Q2_K),     LACKED(36, "IQ4_NL_4_4", 0, 0, IQ4_NL),
    LACKED(37, "IQ4_NL_4_8", 0, 0, IQ4_NL), LACKED(38, "IQ4_NL_8_8", 0, 0, IQ4_NL),
    LACKED(40, "NVFP4", 64, 36, Q4_K),      LACKED(41, "Q1_0", 128, 18, Q2_K),
    LACKED(42, "Q2_0", 64, 18, Q2_K),       LACKED(43, "F8_E4M3", 0, 0, Q8_0),
};

const char *weft_gguf_type_name(weft_gguf_type type)
{
    return (size_t)type < WEFT_COUNT(value_types) ? value_types[type].name : NULL;
}

size_t weft_gguf_number_bytes(weft_gguf_type type)
{
    return (size_t)type < WEFT_COUNT(value_types) ? value_types[type].bytes : 0;
}

static const weft_type_info *tensor_type(weft_type type)
{
    static const weft_type_info unknown;
    const weft_type_info *info = weft_type_describe(type);
    return info ? info : (size_t)type < WEFT_COUNT(lacked_types) ? &lacked_types[type].info : &unknown;
}

const char *weft_gguf_tensor_type_name(weft_type type)
{
    return tensor_type(type)->name;
}

const weft_type_info *weft_gguf_nearest_type(const char *name)
{
    for (size_t i = 0; name && i < WEFT_COUNT(lacked_types); i++)
        if (lacked_types[i].info.name && strcasecmp(lacked_types[i].info.name, name) == 0)
            return weft_type_describe(lacked_types[i].nearest);
    return NULL;
}

weft_status weft_gguf_tensor_bytes(const weft_tensor *tensor, size_t *bytes, weft_error *error)
{
    const weft_type_info *info = tensor_type(tensor->type);
    if (info->block_size) return weft_shape_bytes(info, tensor->rank, tensor->shape, bytes, error);
    /* The shape must make sense even so. */
    size_t elements = 0;
    const weft_type_info byte = {.block_size = 1, .block_bytes = 1};
    WEFT_TRY(weft_shape_bytes(&byte, tensor->rank, tensor->shape, &elements, error));
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the size of type %u is unknown", (unsigned)tensor->type);
}

weft_status weft_gguf_alignment(weft_gguf_metadata metadata, uint32_t *alignment, weft_error *error)
{
    *alignment = 32;
    for (size_t i = 0; i < metadata.count; i++) {
        const weft_gguf_value *value = &metadata.items[i].value;
        if (strcmp(metadata.items[i].key, "general.alignment") != 0) continue;
        if (value->type != WEFT_GGUF_U32 || value->is_array)
            return WEFT_FAIL(error, WEFT_INVALID, "general.alignment is not a u32");
        *alignment = *(const uint32_t *)value->items;
        if (!*alignment || *alignment & (*alignment - 1))
            return WEFT_FAIL(error, WEFT_INVALID, "general.alignment is %u, which is no power of two", *alignment);
        if (*alignment > WEFT_GGUF_MOST_ALIGNMENT)
            return WEFT_FAIL(error, WEFT_INVALID, "general.alignment is %u, over the limit of %d MiB", *alignment,
                             WEFT_GGUF_MOST_ALIGNMENT >> 20);
    }
    return WEFT_OK;
}
