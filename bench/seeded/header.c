/* A seeded model's GGUF header. weft_gguf_writer would take the data too, on one thread and with a sync. */
#include "recipe.h"

#include <weft/gguf.h>

#include <string.h>

enum { MARKS = 3, BYTES = 256, LETTERS = 26, VOCABULARY_KEYS = 3, EXPERT_KEYS = 2 };
enum { NORMAL_TOKEN = 1, UNKNOWN_TOKEN = 2, CONTROL_TOKEN = 3, BYTE_TOKEN = 6 };

#define PUT(file, type, number) fwrite(&(type){(type)(number)}, sizeof(type), 1, file)

static void put_text(FILE *file, const char *text)
{
    PUT(file, uint64_t, strlen(text));
    fputs(text, file);
}

static void put_key(FILE *file, const char *key, weft_gguf_type type)
{
    put_text(file, key);
    PUT(file, uint32_t, type);
}

static void begin_array(FILE *file, const char *key, weft_gguf_type type, int64_t count)
{
    put_key(file, key, WEFT_GGUF_ARRAY);
    PUT(file, uint32_t, type);
    PUT(file, uint64_t, count);
}

/* The space and the letters come first, and then each earlier word with each letter after it. */
static void put_word(FILE *file, int64_t rank)
{
    char word[32] = "", *start = word + sizeof word - 1;
    for (; rank > LETTERS; rank = (rank - 1) / LETTERS - 1) *--start = (char)('a' + (rank - 1) % LETTERS);
    if (rank) *--start = (char)('a' + rank - 1);
    else
        for (int i = 2; i >= 0; i--) *--start = "\u2581"[i];
    put_text(file, start);
}

/* As SentencePiece has it: three marks, the bytes, then words. */
static void put_vocabulary(FILE *file, int64_t count)
{
    static const char *const marks[MARKS] = {"<unk>", "<s>", "</s>"};
    begin_array(file, "tokenizer.ggml.tokens", WEFT_GGUF_STRING, count);
    for (int i = 0; i < MARKS; i++) put_text(file, marks[i]);
    for (int i = 0; i < BYTES; i++) {
        char name[8];
        snprintf(name, sizeof name, "<0x%02X>", (unsigned)i);
        put_text(file, name);
    }
    for (int64_t rank = 0; rank < count - MARKS - BYTES; rank++) put_word(file, rank);

    begin_array(file, "tokenizer.ggml.scores", WEFT_GGUF_F32, count);
    for (int64_t i = 0; i < count; i++) PUT(file, float, i < MARKS + BYTES ? 0 : MARKS + BYTES - i);
    begin_array(file, "tokenizer.ggml.token_type", WEFT_GGUF_I32, count);
    PUT(file, int32_t, UNKNOWN_TOKEN);
    for (int64_t i = 1; i < count; i++)
        PUT(file, int32_t, i < MARKS ? CONTROL_TOKEN : i < MARKS + BYTES ? BYTE_TOKEN : NORMAL_TOKEN);
}

static void put_tensor(FILE *file, const seeded_tensor *tensor)
{
    put_text(file, tensor->name);
    PUT(file, uint32_t, tensor->experts ? 3 : tensor->rows > 1 ? 2 : 1);
    PUT(file, uint64_t, tensor->columns);
    if (tensor->rows > 1) PUT(file, uint64_t, tensor->experts ? tensor->rows / tensor->experts : tensor->rows);
    if (tensor->experts) PUT(file, uint64_t, tensor->experts);
    PUT(file, uint32_t, tensor->stored->type);
    PUT(file, uint64_t, tensor->offset);
}

void write_header(FILE *file, const model_recipe *recipe, const tensor_list *tensors)
{
    const model_shape *shape = &recipe->shape;
    char name[64];
    snprintf(name, sizeof name, "Seeded %s %s", shape->name, recipe->mix->name);
    const struct {
        const char *key, *text;
    } texts[] = {{"general.architecture", "llama"}, {"general.name", name}, {"tokenizer.ggml.model", "llama"}};
    const struct {
        const char *key;
        int64_t number;
    } counts[] = {
        {"general.file_type", recipe->widen ? 0 : recipe->mix->file_type},
        {"general.quantization_version", 2},
        {"llama.block_count", shape->layers},
        {"llama.context_length", shape->context},
        {"llama.embedding_length", shape->width},
        {"llama.feed_forward_length", shape->feed_forward},
        {"llama.attention.head_count", shape->heads},
        {"llama.attention.head_count_kv", shape->key_heads},
        {"llama.rope.dimension_count", shape->width / shape->heads},
        {"tokenizer.ggml.unknown_token_id", 0},
        {"tokenizer.ggml.bos_token_id", 1},
        {"tokenizer.ggml.eos_token_id", 2},
        {"llama.expert_count", shape->experts},
        {"llama.expert_used_count", shape->chosen_experts},
    };
    size_t count_keys = WEFT_COUNT(counts) - (shape->experts ? 0 : EXPERT_KEYS);
    const struct {
        const char *key;
        float number;
    } reals[] = {{"llama.attention.layer_norm_rms_epsilon", 1e-5F}, {"llama.rope.freq_base", 10000}};

    fputs("GGUF", file);
    PUT(file, uint32_t, 3);
    PUT(file, uint64_t, tensors->count);
    PUT(file, uint64_t, WEFT_COUNT(texts) + count_keys + WEFT_COUNT(reals) + VOCABULARY_KEYS);
    for (size_t i = 0; i < WEFT_COUNT(texts); i++) {
        put_key(file, texts[i].key, WEFT_GGUF_STRING);
        put_text(file, texts[i].text);
    }
    for (size_t i = 0; i < count_keys; i++) {
        put_key(file, counts[i].key, WEFT_GGUF_U32);
        PUT(file, uint32_t, counts[i].number);
    }
    for (size_t i = 0; i < WEFT_COUNT(reals); i++) {
        put_key(file, reals[i].key, WEFT_GGUF_F32);
        PUT(file, float, reals[i].number);
    }
    put_vocabulary(file, shape->vocabulary);
    for (size_t i = 0; i < tensors->count; i++) put_tensor(file, &tensors->items[i]);
    for (long at = ftell(file); at > 0 && at % GGUF_ALIGNMENT; at++) fputc(0, file);
}
