/* The first inputs of the GGUF fuzzer: every kind of value, every tensor type, a model, and shards. */
#include "fuzz/files.h"
#include "fuzz/seeds.h"
#include "support/scratch.h"

#include <weft/gguf.h>

#define ENTRIES(...)                                                                                                   \
    ((weft_gguf_metadata){(weft_gguf_entry[]){__VA_ARGS__},                                                            \
                          sizeof((weft_gguf_entry[]){__VA_ARGS__}) / sizeof(weft_gguf_entry)})
#define U32(number) WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, number)
#define MATRIX(name, type, rows, columns)                                                                              \
    {                                                                                                                  \
        name, type, 2, {rows, columns}, values, .bytes = sizeof values                                                 \
    }

/* Finite in every type of float. */
static char values[1024];

static void add_file(FILE *seed, weft_gguf_metadata metadata, weft_tensors tensors)
{
    weft_error error;
    size_t bytes = 0;
    ASSERT_OK(weft_gguf_write(scratch_path("file"), metadata, tensors, &error));
    char *file = scratch_read("file", &bytes);
    REQUIRE(fwrite(file, 1, bytes, seed) == bytes);
    free(file);
}

static void write_file(weft_gguf_metadata metadata, weft_tensors tensors)
{
    FILE *seed = fopen(next_seed_path(), "wb");
    REQUIRE(seed);
    add_file(seed, metadata, tensors);
    REQUIRE(fclose(seed) == 0);
}

static void write_values(void)
{
    const uint64_t ones[] = {0x0101010101010101, 1};
    const weft_gguf_string words[] = {{"warp", 4}, {"", 0}, {"\xff\0z", 3}};
    const weft_gguf_value inner[] = {WEFT_GGUF_ITEMS(WEFT_GGUF_STRING, words, 3),
                                     WEFT_GGUF_ITEMS(WEFT_GGUF_U8, ones, 1)};
    for (weft_gguf_type type = WEFT_GGUF_U8; type <= WEFT_GGUF_F64; type++) {
        const void *items = type == WEFT_GGUF_STRING ? (const void *)words : ones;
        if (type == WEFT_GGUF_ARRAY) write_file(ENTRIES({"nested", WEFT_GGUF_ITEMS(type, inner, 2)}), WEFT_NO_TENSORS);
        else write_file(ENTRIES({"one", {type, false, 1, items}}, {"two", {type, true, 2, items}}), WEFT_NO_TENSORS);
    }
}

static void write_models(void)
{
    const int64_t layers[] = {80, 80};
    write_file(ENTRIES({"general.architecture", WEFT_GGUF_TEXT("llama", 5)},
                       {"llama.block_count", WEFT_GGUF_ITEMS(WEFT_GGUF_I64, layers, 2)}, {"llama.expert_count", U32(8)},
                       {"llama.attention.head_count", U32(8)}, {"llama.attention.head_count_kv", U32(2)}),
               WEFT_TENSORS(MATRIX("token_embd.weight", WEFT_F32, 2, 4), MATRIX("empty", WEFT_F16, 0, 5),
                            MATRIX("blk.12.ffn_down.weight", WEFT_F16, 2, 32), MATRIX("count", WEFT_I32, 1, 1)));
    for (size_t i = 0; weft_type_at(i); i++)
        write_file(ENTRIES({"general.architecture", WEFT_GGUF_TEXT("a", 1)}, {"a.block_count", U32(16)},
                           {"general.alignment", U32(8)}),
                   WEFT_TENSORS(MATRIX("blk.1.attn_v.weight", weft_type_at(i)->type, 2, weft_type_at(i)->block_size)));
}

static void write_shards(uint32_t count)
{
    FILE *seed = fopen(next_seed_path(), "wb");
    REQUIRE(seed);
    for (uint32_t i = 0; i < count; i++) {
        const char name[] = {(char)('a' + i), 0};
        REQUIRE(!i || fputs(NEXT_FILE, seed) >= 0);
        add_file(seed, ENTRIES({"split.no", U32(i)}, {"split.count", U32(count)}, {"split.tensors.count", U32(count)}),
                 WEFT_TENSORS(MATRIX(name, WEFT_F16, 1, 2)));
    }
    REQUIRE(fclose(seed) == 0);
}

void write_seeds(void)
{
    for (size_t i = 0; i < sizeof values; i++) values[i] = (char)(i % 59 + 1);
    write_values();
    write_models();
    write_shards(2);
    write_shards(3);
}
