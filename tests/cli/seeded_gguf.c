/* Writes the seeded model. */
#include "seeded_gguf.h"

#include "base/memory.h"
#include "support/test.h"

#include <stdio.h>

enum { WIDTH = 256, KEY_WIDTH = 128, FIRST_BYTE = 3, SPACE = 259 };

#define VECTOR(name)                                                                                                   \
    {                                                                                                                  \
        name ".weight", WEFT_F32, 1, {WIDTH}, .data = NULL                                                             \
    }
#define MATRIX(name, type, rows)                                                                                       \
    {                                                                                                                  \
        name ".weight", type, 2, {rows, WIDTH}, .data = NULL                                                           \
    }

/* clang-format off */
static weft_tensor tensors[] = {
    MATRIX("token_embd", WEFT_Q4_0, SEEDED_VOCABULARY),
    VECTOR("blk.0.attn_norm"), MATRIX("blk.0.attn_q", WEFT_Q4_K, WIDTH), MATRIX("blk.0.attn_k", WEFT_Q5_K, KEY_WIDTH),
    MATRIX("blk.0.attn_v", WEFT_Q6_K, KEY_WIDTH), MATRIX("blk.0.attn_output", WEFT_Q5_0, WIDTH),
    VECTOR("blk.0.ffn_norm"), MATRIX("blk.0.ffn_gate", WEFT_Q4_0, WIDTH), MATRIX("blk.0.ffn_up", WEFT_Q4_0, WIDTH),
    MATRIX("blk.0.ffn_down", WEFT_Q8_0, WIDTH),
    VECTOR("blk.1.attn_norm"), MATRIX("blk.1.attn_q", WEFT_F16, WIDTH), MATRIX("blk.1.attn_k", WEFT_BF16, KEY_WIDTH),
    MATRIX("blk.1.attn_v", WEFT_F32, KEY_WIDTH), MATRIX("blk.1.attn_output", WEFT_Q8_0, WIDTH),
    VECTOR("blk.1.ffn_norm"), MATRIX("blk.1.ffn_gate", WEFT_Q8_0, WIDTH), MATRIX("blk.1.ffn_up", WEFT_Q5_0, WIDTH),
    MATRIX("blk.1.ffn_down", WEFT_Q4_0, WIDTH),
    VECTOR("output_norm"), MATRIX("output", WEFT_Q8_0, SEEDED_VOCABULARY),
};
/* clang-format on */

/* Each has room for the largest type, so that a test can change it. */
static float storage[WEFT_COUNT(tensors)][SEEDED_VOCABULARY * WIDTH];

static void fill_tensors(void)
{
    static float values[WEFT_COUNT(storage[0])];
    weft_error error;
    test_random random = {1};
    for (size_t i = 0; i < WEFT_COUNT(tensors); i++) {
        weft_tensor *tensor = &tensors[i];
        int64_t count = tensor->rank == 1 ? WIDTH : tensor->shape[0] * WIDTH;
        for (int64_t j = 0; j < count; j++)
            values[j] = (tensor->rank == 1 ? 1.0F : 0.0F) + 0.1F * random_float(&random);
        ASSERT_OK(weft_quantize(tensor->type, values, storage[i], count, &error));
        tensor->data = storage[i];
        tensor->bytes = sizeof storage[i];
    }
}

static void spell_tokens(weft_gguf_string *tokens, int32_t *kinds)
{
    enum { NORMAL = 1, UNKNOWN = 2, CONTROL = 3, BYTE = 6 };
    static char spellings[SEEDED_VOCABULARY][8] = {"<unk>", "<s>", "</s>", [SPACE] = "\xE2\x96\x81"};
    for (int i = 0; i < SEEDED_VOCABULARY; i++) {
        kinds[i] = i == 0 ? UNKNOWN : i < FIRST_BYTE ? CONTROL : i < SPACE ? BYTE : NORMAL;
        if (kinds[i] == BYTE) snprintf(spellings[i], sizeof spellings[i], "<0x%02X>", (unsigned char)(i - FIRST_BYTE));
        if (i > SPACE) spellings[i][0] = (char)('a' + i - SPACE - 1);
        tokens[i] = (weft_gguf_string){spellings[i], strlen(spellings[i])};
    }
}

static void write_changed(const char *path, weft_gguf_metadata metadata, change changed)
{
    weft_error error;
    weft_gguf_entry entries[32];
    weft_tensor kept[WEFT_COUNT(tensors)];
    size_t entry_count = 0, kept_count = 0, zero_bytes = (size_t)changed.vocabulary * 2 * WIDTH + 1;
    void *zeros = calloc(zero_bytes, 1);
    for (size_t i = 0; i < metadata.count; i++)
        if (!changed.key || strcmp(changed.key, metadata.items[i].key) != 0) entries[entry_count++] = metadata.items[i];
    if (changed.value.items) entries[entry_count++] = (weft_gguf_entry){changed.key, changed.value};
    for (size_t i = 0; i < WEFT_COUNT(tensors); i++) {
        bool is_changed = changed.tensor && strcmp(changed.tensor, tensors[i].name) == 0;
        kept[kept_count] = tensors[i];
        if (is_changed) kept[kept_count].type = changed.type;
        if (changed.vocabulary && tensors[i].shape[0] == SEEDED_VOCABULARY) {
            kept[kept_count].shape[0] = changed.vocabulary;
            kept[kept_count].data = zeros;
            kept[kept_count].bytes = zero_bytes;
        }
        kept_count += !is_changed || changed.type != WEFT_F32;
    }
    ASSERT_OK(
        weft_gguf_write(path, (weft_gguf_metadata){entries, entry_count}, (weft_tensors){kept, kept_count}, &error));
    free(zeros);
}

void write_seeded_gguf(const char *path, change changed)
{
    static const float scores[SEEDED_VOCABULARY];
    weft_gguf_string tokens[SEEDED_VOCABULARY];
    int32_t kinds[SEEDED_VOCABULARY];
    spell_tokens(tokens, kinds);
    if (!tensors[0].data) fill_tensors();
    const weft_gguf_entry entries[] = {
        {"general.architecture", WORD("llama")},
        {"llama.block_count", COUNT(2)},
        {"llama.context_length", COUNT(SEEDED_CONTEXT)},
        {"llama.embedding_length", COUNT(WIDTH)},
        {"llama.feed_forward_length", COUNT(WIDTH)},
        {"llama.attention.head_count", COUNT(4)},
        {"llama.attention.head_count_kv", COUNT(2)},
        {"llama.attention.layer_norm_rms_epsilon", REAL(1e-5F)},
        {"tokenizer.ggml.model", WORD("llama")},
        {"tokenizer.ggml.tokens", WEFT_GGUF_ITEMS(WEFT_GGUF_STRING, tokens, SEEDED_VOCABULARY)},
        {"tokenizer.ggml.scores", WEFT_GGUF_ITEMS(WEFT_GGUF_F32, scores, SEEDED_VOCABULARY)},
        {"tokenizer.ggml.token_type", WEFT_GGUF_ITEMS(WEFT_GGUF_I32, kinds, SEEDED_VOCABULARY)},
    };
    write_changed(path, (weft_gguf_metadata){entries, WEFT_COUNT(entries)}, changed);
}
