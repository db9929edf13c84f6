/* The kept files of version 1, which every release must open and run, and files from later releases. */
#include "base/memory.h"
#include "graph/ops.h"
#include "sample.h"
#include "seal.h"
#include "support/scratch.h"

#include <math.h>
#include <stdio.h>

#define VERIFY WEFT_OPTIONS(weft_archive_options, .verify = true)

enum { TYPE_WIDTH = 256, MOST_OUTPUT_BYTES = 4096 };

/* ---- The graph of every_choice.weft, with what every_op.weft lacks. It must stay as it is. Choices are named, so
 * that a changed number shows as a changed result. ---- */

static void add_output(weft_graph *g, weft_value value)
{
    char name[32];
    snprintf(name, sizeof name, "y%u", (unsigned)value.node);
    weft_output(g, name, value);
}

/* Values between 0 and 2 in no order. */
static weft_value waves(weft_graph *g, weft_shape shape, int first)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++) count *= shape.dims[axis].constant;
    weft_value sines = weft_unary(g, WEFT_SIN, weft_arange(g, WEFT_F32, weft_fixed(first), weft_fixed(count)));
    return weft_reshape(g, weft_add(g, sines, weft_full(g, WEFT_F32, WEFT_SCALAR_SHAPE, 1)), shape);
}

static weft_value counting(weft_graph *g, weft_shape shape, int first, int count)
{
    return weft_reshape(g, weft_arange(g, WEFT_I32, weft_fixed(first), weft_fixed(count)), shape);
}

static void add_functions(weft_graph *g)
{
    static const weft_unary_function unary[] = {
        WEFT_IDENTITY, WEFT_NEGATE,  WEFT_ABS,  WEFT_SIGN, WEFT_SQUARE, WEFT_SQRT,     WEFT_RSQRT, WEFT_RECIPROCAL,
        WEFT_EXP,      WEFT_LOG,     WEFT_SIN,  WEFT_COS,  WEFT_TANH,   WEFT_ERF,      WEFT_FLOOR, WEFT_CEIL,
        WEFT_ROUND,    WEFT_SIGMOID, WEFT_RELU, WEFT_SILU, WEFT_GELU,   WEFT_GELU_TANH};
    static const weft_binary_function binary[] = {WEFT_ADD,     WEFT_SUB,     WEFT_MUL,   WEFT_DIV,  WEFT_POW,
                                                  WEFT_MINIMUM, WEFT_MAXIMUM, WEFT_EQUAL, WEFT_LESS, WEFT_LESS_EQUAL};
    static const weft_reduction reductions[] = {WEFT_SUM, WEFT_MEAN, WEFT_MIN, WEFT_MAX};
    weft_value a = waves(g, FIXED(16), 0), difference = weft_sub(g, a, waves(g, FIXED(16), 2));
    /* In places less than a, greater, and the same. */
    weft_value b = weft_concat(g, waves(g, FIXED(8), 0), waves(g, FIXED(8), 3), 0);
    for (size_t i = 0; i < WEFT_COUNT(unary); i++) add_output(g, weft_unary(g, unary[i], difference));
    for (size_t i = 0; i < WEFT_COUNT(binary); i++) add_output(g, weft_binary(g, binary[i], a, b));
    for (size_t i = 0; i < WEFT_COUNT(reductions); i++) add_output(g, weft_reduce(g, reductions[i], a, 0));
}

static void add_layers(weft_graph *g)
{
    weft_value x = waves(g, FIXED(2, 2, 8), 0), row = waves(g, FIXED(8), 5), table = waves(g, FIXED(2, 4), 7);
    add_output(g, weft_layer_norm(g, x, row, waves(g, FIXED(8), 9), 0.5F));
    add_output(g, weft_rope(g, x, table, weft_scale(g, table, 0.5), WEFT_ROPE_ADJACENT));
    add_output(g, weft_expert_linear(g, x, waves(g, FIXED(4, 3, 8), 1), counting(g, FIXED(2, 2), 0, 4)));
    weft_value ranges = weft_broadcast(g, counting(g, FIXED(1, 3), 0, 3), FIXED(2, 3));
    ranges = weft_mul(g, ranges, ranges);
    weft_attention_options options = {sizeof options, .scale = 0.3F, .softcap = 2};
    options.pages = counting(g, FIXED(1, 2), 1, 2);
    options.mask = table;
    options.sinks = waves(g, FIXED(2), 3);
    options.slopes = waves(g, FIXED(2), 6);
    options.positions = counting(g, FIXED(2), 2, 2);
    weft_value keys = waves(g, FIXED(3, 2, 1, 8), 2), values = waves(g, FIXED(3, 2, 1, 8), 4);
    add_output(g, weft_attention(g, x, keys, values, ranges, &options));
    /* No output needs these, so the file runs without a group. */
    weft_label(g, "gathered", weft_all_gather(g, weft_all_reduce(g, x), weft_fixed(24), 4));
}

static void add_images(weft_graph *g)
{
    static const weft_pooling poolings[] = {WEFT_POOL_MAX, WEFT_POOL_MEAN, WEFT_POOL_MEAN_INSIDE};
    static const weft_filter filters[] = {WEFT_NEAREST,          WEFT_BILINEAR,        WEFT_BICUBIC,
                                          WEFT_BILINEAR_CORNERS, WEFT_BICUBIC_CORNERS, WEFT_BILINEAR_ANTIALIASED};
    weft_value image = waves(g, FIXED(1, 2, 7, 9), 0), kernels = waves(g, FIXED(3, 2, 2, 5), 1);
    weft_window_options window = {sizeof window, .kernel = {2, 5}, .stride = {3, 4}, .padding = {1, 2}};
    for (size_t i = 0; i < WEFT_COUNT(poolings); i++) add_output(g, weft_pool_windows(g, poolings[i], image, &window));
    window.dilation[0] = 4;
    add_output(g, weft_patches(g, image, WEFT_F16, &window));
    add_output(g, weft_convolve(g, image, kernels, waves(g, FIXED(3), 2), &window));
    for (size_t i = 0; i < WEFT_COUNT(filters); i++)
        add_output(g, weft_resize(g, filters[i], image, weft_fixed(3), weft_fixed(11)));
}

/* One row of each type, in a weight of the type's name. */
static void add_types(weft_graph *g)
{
    static const char *const names[] = {"F32",  "F16",  "BF16", "I32",  "I64",  "Q4_0", "Q4_1",   "Q5_0",   "Q5_1",
                                        "Q8_0", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K", "IQ4_NL", "IQ4_XS", "MXFP4"};
    for (size_t i = 0; i < WEFT_COUNT(names); i++)
        add_output(
            g, weft_cast(g, weft_weight(g, names[i], weft_type_find(names[i])->type, FIXED(1, TYPE_WIDTH)), WEFT_F32));
}

static weft_graph *choices_graph(void)
{
    weft_graph *g = weft_graph_new();
    add_functions(g);
    add_layers(g);
    add_images(g);
    add_types(g);
    return g;
}

/* What each of its weights was made from. */
static float weight_value(int index)
{
    return (float)(index * 37 % 101 - 50);
}

/* ---- Tests ---- */

static weft_archive *open_kept(const char *path)
{
    weft_error error;
    weft_archive *archive = weft_archive_open(path, VERIFY, &error);
    ASSERT_MADE(archive);
    return archive;
}

/* Gives the bytes of the output at `index` among the outputs, or 0 past the last. */
static size_t run_for_output(const weft_graph *graph, weft_session *session, size_t index, void *data)
{
    weft_error error;
    weft_named_value named;
    for (size_t i = 0; weft_graph_named(graph, i, &named); i++) {
        if (named.role != WEFT_ROLE_OUTPUT || index--) continue;
        weft_tensor output = {named.name, .data = data, .bytes = MOST_OUTPUT_BYTES};
        ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, (weft_tensors){&output, 1}, &error));
        ASSERT_OK(weft_tensor_bytes(&output, &output.bytes, &error));
        return output.bytes;
    }
    return 0;
}

TEST(every_choice_means_what_it_did)
{
    weft_error error;
    weft_archive *archive = open_kept(VERSION_1 "every_choice.weft");
    const weft_archive_info *info = weft_archive_describe(archive);
    weft_graph *built = choices_graph();
    weft_session *kept = started(weft_plan_new(info->graph, NULL, &error), info->weights);
    weft_session *fresh = started(weft_plan_new(built, NULL, &error), info->weights);
    size_t count = 0;
    char expected[MOST_OUTPUT_BYTES], actual[MOST_OUTPUT_BYTES];
    for (size_t bytes; (bytes = run_for_output(built, fresh, count, expected)); count++) {
        assert_int_equal(run_for_output(info->graph, kept, count, actual), bytes);
        if (memcmp(actual, expected, bytes) != 0) FAIL("output %zu differs", count);
    }
    assert_int_equal(count, 69);

    weft_node_info gathered;
    weft_value value = weft_graph_find(info->graph, "gathered");
    REQUIRE(weft_describe_node(info->graph, value, &gathered) && gathered.op == WEFT_OP_ALL_GATHER);
    REQUIRE(gathered.attributes.unit == 4 && weft_size_of(info->graph, value, -1).constant == 24);
    weft_session_free(kept);
    weft_session_free(fresh);
    weft_graph_free(built);
    weft_archive_close(archive);
}

/* Two bits round by a sixth of the range. A wrong layout would be off by a third of it on average. */
TEST(a_weight_of_every_type_holds_what_it_did)
{
    weft_error error;
    weft_archive *archive = open_kept(VERSION_1 "every_choice.weft");
    const weft_gguf *file = weft_archive_describe(archive)->file;
    for (size_t i = 0; weft_type_at(i); i++) {
        const weft_type_info *type = weft_type_at(i);
        const weft_tensor *weight = weft_gguf_find_tensor(file, type->name);
        if (!weight || weight->type != type->type) FAIL("no kept file has a weight of %s", type->name);
        float values[TYPE_WIDTH], tolerance = type->kind == WEFT_QUANTIZED ? 20 : 0;
        ASSERT_OK(weft_dequantize(type->type, weight->data, values, TYPE_WIDTH, &error));
        for (int at = 0; at < TYPE_WIDTH; at++)
            if (!(fabsf(values[at] - weight_value(at)) <= tolerance)) FAIL("%s: %d is %g", type->name, at, values[at]);
    }
    weft_archive_close(archive);
}

/* What a release adds needs a new file in this list. */
TEST(the_kept_files_have_every_op_function_and_source)
{
    static const char *const files[] = {VERSION_1 "every_op.weft", VERSION_1 "every_choice.weft"};
    bool has_function[WEFT_OP_COUNT][64] = {0}, has_source[WEFT_OP_COUNT][WEFT_MAX_SOURCES] = {0};
    for (size_t i = 0; i < WEFT_COUNT(files); i++) {
        weft_archive *archive = open_kept(files[i]);
        const weft_graph *graph = weft_archive_describe(archive)->graph;
        weft_node_info node;
        for (size_t number = 1; weft_describe_node(graph, weft_graph_node(graph, number), &node); number++) {
            has_function[node.op][weft_op_table[node.op].choice_count ? node.attributes.function : 0] = true;
            for (int source = 0; source < WEFT_MAX_SOURCES; source++)
                has_source[node.op][source] |= node.sources[source].node != 0;
        }
        weft_archive_close(archive);
    }
    for (int op = 0; op < WEFT_OP_COUNT; op++) {
        const weft_op_entry *entry = &weft_op_table[op];
        if (entry->planned) continue;
        for (size_t function = 0; !function || function < entry->choice_count; function++)
            if (!has_function[op][function]) FAIL("no kept file has %s, function %zu", entry->name, function);
        for (int source = 0; source < entry->required + entry->optional; source++)
            if (!has_source[op][source]) FAIL("no kept file has %s, source %d", entry->name, source);
    }
}

TEST(a_later_version_is_told_by_its_first_bytes_alone)
{
    static const char start[] = "GGUF\3\0\0\0????????????????\14\0\0\0\0\0\0\0weft.version\4\0\0\0\2\0\0\0anything";
    weft_error error;
    assert_null(weft_archive_open(scratch_write("later", start, sizeof start), NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "later: version 2 of the .weft format is newer than this release reads (1)");
    assert_null(weft_archive_open_memory(start, sizeof start, NULL, NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "memory: version 2 of the .weft format is newer");
    REQUIRE(weft_is_archive(scratch_path("later")));
}

TEST(a_later_type_of_weight_is_named_and_a_later_key_is_ignored)
{
    static const char gain[] = "gain\1\0\0\0\x20\0\0\0\0\0\0\0\1";
    weft_error error;
    size_t bytes = 0;
    ASSERT_OK(save_sample(scratch_path("sample.weft"), NULL, &error));
    char *file = scratch_read("sample.weft", &bytes), *key = memmem(file, bytes, "weft.defaults", 13);
    char *tensor = memmem(file, bytes, gain, sizeof gain);
    REQUIRE(key && tensor);
    key[5] = 'x';
    seal(file, bytes);
    weft_archive *archive = weft_archive_open_memory(file, bytes, NULL, VERIFY, &error);
    ASSERT_MADE(archive);
    REQUIRE(weft_archive_describe(archive)->metadata.count == 1);
    weft_archive_close(archive);

    tensor[sizeof gain - 2] = 99;
    seal(file, bytes);
    assert_null(weft_archive_open_memory(file, bytes, NULL, NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "weight 'gain': type 99 is unknown; it needs a newer release");
    free(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_choice_means_what_it_did),
        cmocka_unit_test(a_weight_of_every_type_holds_what_it_did),
        cmocka_unit_test(the_kept_files_have_every_op_function_and_source),
        cmocka_unit_test(a_later_version_is_told_by_its_first_bytes_alone),
        cmocka_unit_test(a_later_type_of_weight_is_named_and_a_later_key_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
