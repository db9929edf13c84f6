/* Files built byte by byte, and readers that touch all that they are given. */
#include "format/samples.h"

#include <weft/npy.h>
#include <weft/safetensors.h>

void add_bytes(sample *s, const void *bytes, size_t length)
{
    REQUIRE(length <= sizeof s->bytes - s->length);
    memcpy(s->bytes + s->length, bytes, length);
    s->length += length;
}

void add_number(sample *s, uint64_t number, size_t bytes)
{
    add_bytes(s, &number, bytes);
}

void add_padding(sample *s, size_t alignment)
{
    while (s->length % alignment) add_number(s, 0, 1);
}

void add_data(sample *s, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) add_number(s, i % 255 + 1, 1);
}

void add_gguf_string(sample *s, const char *text)
{
    add_number(s, strlen(text), 8);
    add_bytes(s, text, strlen(text));
}

void add_gguf_key(sample *s, const char *key, uint32_t type)
{
    add_gguf_string(s, key);
    add_number(s, type, 4);
}

void add_gguf_array(sample *s, uint32_t type, uint64_t count)
{
    add_number(s, type, 4);
    add_number(s, count, 8);
}

void add_gguf_tensor(sample *s, const char *name, uint32_t type, uint64_t rows, uint64_t columns, uint64_t offset)
{
    add_gguf_string(s, name);
    add_number(s, 2, 4);
    add_number(s, columns, 8);
    add_number(s, rows, 8);
    add_number(s, type, 4);
    add_number(s, offset, 8);
}

sample gguf_start(uint64_t tensor_count, uint64_t entry_count)
{
    sample s = {0};
    add_bytes(&s, "GGUF\3\0\0\0", 8);
    add_number(&s, tensor_count, 8);
    add_number(&s, entry_count, 8);
    return s;
}

sample gguf_sample(void)
{
    static const struct {
        const char *key;
        weft_gguf_type type;
        size_t bytes;
        uint64_t bits;
    } numbers[] = {
        {"u8", WEFT_GGUF_U8, 1, 255},
        {"i8", WEFT_GGUF_I8, 1, 0x80},
        {"u16", WEFT_GGUF_U16, 2, 65535},
        {"i16", WEFT_GGUF_I16, 2, 0xfffe},
        {"u32", WEFT_GGUF_U32, 4, UINT32_MAX},
        {"i32", WEFT_GGUF_I32, 4, 0xfffffffd},
        {"u64", WEFT_GGUF_U64, 8, UINT64_MAX},
        {"i64", WEFT_GGUF_I64, 8, INT64_MAX},
        {"f32", WEFT_GGUF_F32, 4, 0x3fc00000},         /* 1.5 */
        {"f64", WEFT_GGUF_F64, 8, 0x40b0000000000000}, /* 4096 */
        {"bool", WEFT_GGUF_BOOL, 1, 1},
    };
    sample s = gguf_start(3, 16);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        add_gguf_key(&s, numbers[i].key, numbers[i].type);
        add_number(&s, numbers[i].bits, numbers[i].bytes);
    }
    add_gguf_key(&s, "text", WEFT_GGUF_STRING);
    add_gguf_string(&s, "llama");
    add_gguf_key(&s, "words", WEFT_GGUF_ARRAY);
    add_gguf_array(&s, WEFT_GGUF_STRING, 3);
    add_gguf_string(&s, "warp");
    add_gguf_string(&s, "");
    add_bytes(&s, "\3\0\0\0\0\0\0\0\xff\0z", 11);
    add_gguf_key(&s, "sizes", WEFT_GGUF_ARRAY);
    add_gguf_array(&s, WEFT_GGUF_I16, 2);
    add_number(&s, 0xffff0007, 4);
    add_gguf_key(&s, "none", WEFT_GGUF_ARRAY);
    add_gguf_array(&s, WEFT_GGUF_I32, 0);
    add_gguf_key(&s, "nested", WEFT_GGUF_ARRAY);
    add_gguf_array(&s, WEFT_GGUF_ARRAY, 2);
    add_gguf_array(&s, WEFT_GGUF_U8, 1);
    add_number(&s, 9, 1);
    add_gguf_array(&s, WEFT_GGUF_STRING, 1);
    add_gguf_string(&s, "inner");

    add_gguf_tensor(&s, "blocks", WEFT_Q8_0, 2, 32, 0);
    add_gguf_tensor(&s, "empty", WEFT_F16, 0, 5, 96);
    add_gguf_tensor(&s, "floats", WEFT_F32, 2, 8, 96);
    add_padding(&s, 32);
    add_data(&s, 68);
    add_padding(&s, 32);
    add_data(&s, 64);
    return s;
}

sample npy_sample(const char *header, const void *data, size_t bytes)
{
    sample s = {0};
    add_bytes(&s, "\x93NUMPY\1\0", 8);
    add_number(&s, strlen(header), 2);
    add_bytes(&s, header, strlen(header));
    add_bytes(&s, data, bytes);
    return s;
}

sample safetensors_sample(const char *header, size_t data_bytes)
{
    sample s = {0};
    add_gguf_string(&s, header);
    add_data(&s, data_bytes);
    return s;
}

static volatile size_t touched;

static void touch(const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) touched += ((const unsigned char *)data)[i];
}

static void touch_tensors(const weft_tensor *tensors, size_t count)
{
    for (const weft_tensor *tensor = tensors; count--; tensor++) {
        size_t bytes = 0;
        if (weft_type_describe(tensor->type))
            REQUIRE(weft_tensor_bytes(tensor, &bytes, NULL) == WEFT_OK && bytes == tensor->bytes);
        touch(tensor->data, tensor->bytes);
    }
}

static void touch_value(const weft_gguf_value *value) /* NOLINT(misc-no-recursion): the reader bounds the depth */
{
    for (size_t i = 0; i < value->count; i++) {
        int64_t integer = 0;
        weft_gguf_integer_at(value, i, &integer);
        if (value->type == WEFT_GGUF_ARRAY) touch_value((const weft_gguf_value *)value->items + i);
        if (value->type != WEFT_GGUF_STRING) continue;
        weft_gguf_string string = ((const weft_gguf_string *)value->items)[i];
        REQUIRE(string.text[string.length] == '\0');
    }
}

static weft_status finish_gguf(weft_gguf *gguf, const weft_error *error)
{
    if (!gguf) return error->code;
    const weft_gguf_info *info = weft_gguf_describe(gguf);
    for (size_t i = 0; i < info->metadata.count; i++) touch_value(weft_gguf_find(gguf, info->metadata.items[i].key));
    touch_tensors(info->tensors.items, info->tensors.count);
    weft_gguf_close(gguf);
    return WEFT_OK;
}

static weft_status finish_npy(weft_npy *npy, const weft_error *error)
{
    if (!npy) return error->code;
    touch_tensors(weft_npy_tensor(npy), 1);
    weft_npy_close(npy);
    return WEFT_OK;
}

static weft_status finish_safetensors(weft_safetensors *set, const weft_error *error)
{
    if (!set) return error->code;
    weft_tensors tensors = weft_safetensors_describe(set)->tensors;
    touch_tensors(tensors.items, tensors.count);
    weft_safetensors_close(set);
    return WEFT_OK;
}

/* A sample is read from memory of its exact size, so that a sanitizer sees any read past the end. */
#define DEFINE_READERS(format)                                                                                         \
    weft_status try_##format##_path(const void *argument, weft_error *error)                                           \
    {                                                                                                                  \
        return finish_##format(weft_##format##_open(argument, error), error);                                          \
    }                                                                                                                  \
    weft_status try_##format(const void *argument, weft_error *error)                                                  \
    {                                                                                                                  \
        const sample *s = argument;                                                                                    \
        void *copy = s->length ? memcpy(malloc(s->length), s->bytes, s->length) : NULL;                                \
        weft_status status = finish_##format(weft_##format##_open_memory(copy, s->length, "sample", error), error);    \
        free(copy);                                                                                                    \
        return status;                                                                                                 \
    }

DEFINE_READERS(gguf)
DEFINE_READERS(npy)
DEFINE_READERS(safetensors)
