/* Writes a Llama GGUF of a well-known shape, filled with seeded noise directly in its stored types. */
#include "recipe.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LAYERS = 1000, K_BLOCK = 256, LOUD_EMBEDDING = 16 };

static const model_shape shapes[] = {
    {"1.1B", 22, 2048, 5632, 32, 4, 32000, 2048, .tied = false}, /* TinyLlama */
    {"8B", 32, 4096, 14336, 32, 8, 128256, 8192, .tied = false}, /* Llama 3 */
    {"135M", 30, 576, 1536, 9, 3, 49152, 8192, .tied = true},    /* SmolLM2 */
    {"4M", 4, 256, 768, 4, 2, 1024, 512, .tied = false},         /* the least on which every type occurs */
    /* Mixtral's layout, with many small experts as newer models have them: 1.6B weights, of which a token uses 0.4B. */
    {"MoE", 20, 1024, 768, 16, 4, 32000, 8192, .experts = 32, .chosen_experts = 6},
};

static const type_mix mixes[] = {
    {"Q4_0", 2, "Q4_0", "Q6_K", "Q4_0"},
    {"Q5_0", 8, "Q5_0", "Q6_K", "Q5_0"},
    {"Q8_0", 7, "Q8_0", "Q8_0", "Q8_0"},
    {"Q4_K_M", 15, "Q4_K", "Q6_K", "Q6_K"},
    {"Q5_K_M", 17, "Q5_K", "Q6_K", "Q6_K"},
    {"Q6_K", 18, "Q6_K", "Q6_K", "Q6_K"},
    {"F16", 1, "F16", "F16", "F16"},
    {"BF16", 32, "BF16", "BF16", "BF16"},
    {"F32", 0, "F32", "F32", "F32"},
    {"Q4_1", 3, "Q4_1", "Q6_K", "Q4_1"},
    {"Q5_1", 9, "Q5_1", "Q6_K", "Q5_1"},
    {"Q2_K", 10, "Q2_K", "Q6_K", "Q3_K"},
    {"Q3_K_M", 12, "Q3_K", "Q6_K", "Q4_K"},
    {"IQ4_NL", 25, "IQ4_NL", "Q6_K", "IQ4_NL"},
    {"IQ4_XS", 30, "IQ4_XS", "Q6_K", "IQ4_XS"},
    {"MXFP4", 38, "MXFP4", "Q8_0", "MXFP4"},
};

/* For rows that are no multiple of a K block. */
static const struct {
    const char *wide, *narrow;
} narrow_types[] = {{"Q2_K", "Q4_0"}, {"Q3_K", "Q4_0"}, {"Q4_K", "Q5_0"},
                    {"Q5_K", "Q5_1"}, {"Q6_K", "Q8_0"}, {"IQ4_XS", "IQ4_NL"}};

typedef struct model_layout {
    const model_recipe *recipe;
    tensor_list tensors;
    uint64_t bytes;
} model_layout;

/* `layer` is negative for a tensor outside the blocks. */
static void add(model_layout *layout, int64_t layer, const char *name, int64_t rows, int64_t columns, const char *type)
{
    for (size_t i = 0; columns % K_BLOCK && i < WEFT_COUNT(narrow_types); i++)
        if (strcasecmp(type, narrow_types[i].wide) == 0) type = narrow_types[i].narrow;
    seeded_tensor *tensor = &layout->tensors.items[layout->tensors.count++];
    const weft_type_info *stored = weft_type_find(layout->recipe->widen ? "F32" : type);
    *tensor = (seeded_tensor){"", rows, columns, 0, weft_type_find(type), stored, .offset = layout->bytes};
    if (layer < 0) snprintf(tensor->name, sizeof tensor->name, "%s.weight", name);
    else snprintf(tensor->name, sizeof tensor->name, "blk.%d.%s.weight", (int)layer, name);
    layout->bytes += weft_align_up(bytes_of(tensor->stored, rows * columns), GGUF_ALIGNMENT);
}

static void add_feed_forward(model_layout *layout, int64_t layer, const char *sensitive)
{
    const model_shape *shape = &layout->recipe->shape;
    const char *most = layout->recipe->mix->most;
    const struct {
        const char *name, *of_experts;
        int64_t rows, columns;
        const char *type;
    } matrices[] = {
        {"ffn_gate", "ffn_gate_exps", shape->feed_forward, shape->width, most},
        {"ffn_up", "ffn_up_exps", shape->feed_forward, shape->width, most},
        {"ffn_down", "ffn_down_exps", shape->width, shape->feed_forward, sensitive},
    };
    if (shape->experts) add(layout, layer, "ffn_gate_inp", shape->experts, shape->width, "F32");
    for (size_t i = 0; i < WEFT_COUNT(matrices); i++) {
        add(layout, layer, shape->experts ? matrices[i].of_experts : matrices[i].name,
            weft_max(1, shape->experts) * matrices[i].rows, matrices[i].columns, matrices[i].type);
        layout->tensors.items[layout->tensors.count - 1].experts = shape->experts;
    }
}

static weft_status lay_out(model_layout *layout, weft_error *error)
{
    enum { IN_A_BLOCK = 10, OUTSIDE = 3 };
    const model_shape *shape = &layout->recipe->shape;
    const type_mix *mix = layout->recipe->mix;
    int64_t width = shape->width, key_width = width / shape->heads * shape->key_heads;
    int64_t first = shape->layers / 8, last = 7 * shape->layers / 8;
    WEFT_TRY(WEFT_RESERVE(layout->tensors, (size_t)shape->layers * IN_A_BLOCK + OUTSIDE, error));
    add(layout, -1, "token_embd", shape->vocabulary, width, shape->tied ? mix->head : mix->most);
    /* Layers of noise make all tokens' states alike, and routers would then send them all to the same few experts. */
    if (shape->experts) layout->tensors.items[0].deviation = LOUD_EMBEDDING;
    for (int64_t layer = 0; layer < shape->layers; layer++) {
        /* The first and last eighth of the layers, and every third between them. */
        const char *sensitive = layer < first || layer >= last || (layer - first) % 3 == 2 ? mix->sensitive : mix->most;
        add(layout, layer, "attn_norm", 1, width, "F32");
        add(layout, layer, "attn_q", width, width, mix->most);
        add(layout, layer, "attn_k", key_width, width, mix->most);
        add(layout, layer, "attn_v", key_width, width, sensitive);
        add(layout, layer, "attn_output", width, width, mix->most);
        add(layout, layer, "ffn_norm", 1, width, "F32");
        add_feed_forward(layout, layer, sensitive);
    }
    add(layout, -1, "output_norm", 1, width, "F32");
    if (!shape->tied) add(layout, -1, "output", shape->vocabulary, width, mix->head);
    return WEFT_OK;
}

/* Through a mapping, since a file takes one write at a time. */
static weft_status write_contents(FILE *file, const model_layout *layout, weft_error *error)
{
    write_header(file, layout->recipe, &layout->tensors);
    size_t header_bytes = (size_t)ftell(file), bytes = header_bytes + layout->bytes;
    if (fflush(file) != 0 || ferror(file) || ftruncate(fileno(file), (off_t)bytes) != 0)
        return weft_fail_errno(error, errno, "cannot write");
    char *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    if (mapped == MAP_FAILED) return weft_fail_errno(error, errno, "cannot map");
    /* Otherwise each page that is unmapped is marked as used, one by one, under a lock that all share. */
    madvise(mapped, bytes, MADV_SEQUENTIAL);
    weft_status status = fill_tensors(mapped + header_bytes, &layout->tensors, layout->recipe->seed, error);
    munmap(mapped, bytes);
    return status;
}

static weft_status write_model(const char *path, const model_recipe *recipe, weft_error *error)
{
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) return WEFT_FAIL(error, WEFT_INVALID, "it is no regular file");
    model_layout layout = {.recipe = recipe};
    char *partial = weft_format_string(error, "%s.partial", path);
    weft_status status = partial ? lay_out(&layout, error) : WEFT_NO_MEMORY;
    FILE *file = status == WEFT_OK ? fopen(partial, "w+b") : NULL;
    if (file) {
        status = write_contents(file, &layout, error);
        if (fclose(file) != 0 && status == WEFT_OK) status = weft_fail_errno(error, errno, "cannot write");
        if (status == WEFT_OK && rename(partial, path) != 0) status = weft_fail_errno(error, errno, "cannot replace");
        if (status != WEFT_OK) remove(partial);
    } else if (status == WEFT_OK) {
        status = weft_fail_errno(error, errno, "cannot write");
    }
    weft_free(partial);
    weft_free(layout.tensors.items);
    return status;
}

/* A name and a number on each line: the shape, and what a report needs to count a run's bytes and operations. */
static weft_status print_facts(const model_recipe *recipe, weft_error *error)
{
    const model_shape *shape = &recipe->shape;
    model_layout layout = {.recipe = recipe};
    WEFT_TRY(lay_out(&layout, error));
    int64_t key_width = shape->width / shape->heads * shape->key_heads;
    int64_t feed_forward_rows = shape->experts + 3 * shape->feed_forward * weft_max(1, shape->experts);
    const struct {
        const char *name;
        int64_t number;
    } facts[] = {
        {"layers", shape->layers},
        {"width", shape->width},
        {"feed_forward", shape->feed_forward},
        {"heads", shape->heads},
        {"key_heads", shape->key_heads},
        {"key_width", key_width},
        {"vocabulary", shape->vocabulary},
        {"tied", shape->tied},
        {"experts", shape->experts},
        {"chosen_experts", shape->chosen_experts},
        {"block_weights", shape->layers * shape->width * (2 * shape->width + 2 * key_width + feed_forward_rows)},
        {"head_weights", shape->vocabulary * shape->width},
        {"table_bytes", shape->tied ? 0 : (int64_t)layout.tensors.items[1].offset}, /* which no product reads */
    };
    for (size_t i = 0; i < WEFT_COUNT(facts); i++) printf("%s %" PRId64 "\n", facts[i].name, facts[i].number);
    weft_free(layout.tensors.items);
    return WEFT_OK;
}

static int print_usage(void)
{
    fputs("usage: seeded-model (FILE.gguf | --facts) [--shape SHAPE] [--type TYPE] [--layers N] [--seed N] [--widen]\n"
          "  --facts prints the model's sizes instead of writing it\n"
          "  --widen stores the weights of that type, unchanged, as F32\nshapes:",
          stderr);
    for (size_t i = 0; i < WEFT_COUNT(shapes); i++) fprintf(stderr, " %s", shapes[i].name);
    fputs("\ntypes:", stderr);
    for (size_t i = 0; i < WEFT_COUNT(mixes); i++) fprintf(stderr, " %s", mixes[i].name);
    fputs("\nThe first shape and the first type are the defaults.\n", stderr);
    return 2;
}

/* -1 for anything but a number that is not negative. */
static int64_t read_count(const char *text)
{
    char *end = NULL;
    errno = 0;
    long long count = strtoll(text, &end, 10);
    return end == text || *end || errno || count < 0 ? -1 : count;
}

static bool read_flags(int argc, char **argv, model_recipe *recipe, bool *wants_facts)
{
    static const struct option flags[] = {
        {"shape", required_argument, NULL, 's'},
        {"type", required_argument, NULL, 't'},
        {"layers", required_argument, NULL, 'l'},
        {"seed", required_argument, NULL, 'r'},
        {"widen", no_argument, NULL, 'w'},
        {"facts", no_argument, NULL, 'f'},
        {0},
    };
    const char *shape = shapes[0].name, *mix = mixes[0].name, *layers = NULL, *seed = "0";
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 's') shape = optarg;
        else if (flag == 't') mix = optarg;
        else if (flag == 'l') layers = optarg;
        else if (flag == 'r') seed = optarg;
        else if (flag == 'w') recipe->widen = true;
        else if (flag == 'f') *wants_facts = true;
        else return false;
    }
    for (size_t i = 0; i < WEFT_COUNT(shapes); i++)
        if (strcasecmp(shape, shapes[i].name) == 0) recipe->shape = shapes[i];
    for (size_t i = 0; i < WEFT_COUNT(mixes); i++)
        if (strcasecmp(mix, mixes[i].name) == 0) recipe->mix = &mixes[i];
    if (layers) recipe->shape.layers = read_count(layers);
    recipe->seed = (uint64_t)read_count(seed);
    return argc - optind == !*wants_facts && recipe->shape.name && recipe->mix && read_count(seed) >= 0 &&
           recipe->shape.layers > 0 && recipe->shape.layers <= MOST_LAYERS;
}

int main(int argc, char **argv)
{
    model_recipe recipe = {0};
    bool wants_facts = false;
    if (!read_flags(argc, argv, &recipe, &wants_facts)) return print_usage();
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error, and leaves nothing behind */
    weft_error error = {0};
    if ((wants_facts ? print_facts(&recipe, &error) : write_model(argv[optind], &recipe, &error)) == WEFT_OK) return 0;
    fprintf(stderr, "seeded-model: %s: %s\n", wants_facts ? "--facts" : argv[optind], error.message);
    return 1;
}
