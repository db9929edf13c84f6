/* Each limit of graphs and plans: the last that is allowed works, and the next is refused, all under a memory cap. */
#include "support/graphs.h"

#include "base/writer.h"
#include "graph/codec.h"

#include <weft/structure.h>

#include <stdio.h>

enum { CAP = 128 << 20, HEADER = 16 };

static weft_error error;
static size_t held_bytes;

/* Each block remembers its size before it. */
static void *allocate(void *user __attribute__((unused)), size_t bytes)
{
    char *block = bytes <= CAP - held_bytes ? malloc(HEADER + bytes) : NULL;
    if (!block) return NULL;
    held_bytes += bytes;
    return (char *)memcpy(block, &bytes, sizeof bytes) + HEADER;
}

static void release(void *user __attribute__((unused)), void *memory)
{
    size_t bytes = 0;
    memcpy(&bytes, (char *)memory - HEADER, sizeof bytes);
    held_bytes -= bytes;
    free((char *)memory - HEADER);
}

static void assert_sound(const weft_graph *g)
{
    ASSERT_OK(weft_graph_status(g, &error));
}

/* Frees the graph. */
static void assert_refused(weft_graph *g, const weft_plan_options *options, weft_status code, const char *words)
{
    assert_null(weft_plan_new(g, options, &error));
    weft_graph_free(g);
    ASSERT_ERROR(code, words);
}

static weft_dim numbered_symbol(weft_graph *g, int number, int64_t maximum)
{
    char name[16];
    snprintf(name, sizeof name, "s%d", number);
    return weft_symbol(g, name, 0, maximum);
}

TEST(a_value_has_six_axes)
{
    weft_graph *g = weft_graph_new();
    weft_shape shape = FIXED(1, 1, 1, 1, 1, 1);
    weft_input(g, "x", WEFT_F32, shape);
    assert_sound(g);
    shape.rank++;
    weft_input(g, "y", WEFT_F32, shape);
    assert_refused(g, NULL, WEFT_INVALID, "the rank must be from 0 to 6");
}

TEST(a_dimension_has_48_terms)
{
    weft_graph *g = weft_graph_new();
    weft_dim sum = weft_fixed(0);
    for (int i = 0; i < 48; i++) sum = weft_dim_add(g, sum, numbered_symbol(g, i, 9));
    assert_sound(g);
    weft_dim_add(g, sum, weft_fixed(1));
    assert_refused(g, NULL, WEFT_INVALID, "a dimension has more than 48 terms");
}

TEST(a_term_has_a_degree_of_8)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 0, 2), power = weft_fixed(1);
    for (int i = 0; i < 8; i++) power = weft_dim_mul(g, power, n);
    assert_sound(g);
    weft_dim_mul(g, power, n);
    assert_refused(g, NULL, WEFT_INVALID, "a dimension has a degree above 8");
}

TEST(quotients_nest_without_limit_and_their_text_is_cut)
{
    weft_graph *g = weft_graph_new();
    weft_dim nested = weft_symbol(g, "n", 0, 9);
    for (int i = 0; i < 50000; i++) nested = weft_dim_div(g, weft_dim_add(g, nested, weft_fixed(1)), 2);
    char text[1000];
    int64_t sizes[WEFT_MAX_RANK];
    ASSERT_OK(weft_shape_sizes(g, WEFT_SHAPE(nested), NULL, 0, sizes, &error));
    assert_int_equal(sizes[0], 1);
    assert_non_null(strstr(weft_shape_text(g, WEFT_SHAPE(nested), text, sizeof text), "(..."));
    weft_graph_free(g);
}

TEST(a_graph_has_262144_symbols_and_expressions)
{
    for (int of_symbols = 0; of_symbols < 2; of_symbols++) {
        weft_graph *g = weft_graph_new();
        weft_dim n = weft_symbol(g, "n", 0, 9);
        for (int i = 1; i < 262144; i++) weft_dim_add(g, n, weft_fixed(i));
        weft_dim_add(g, n, weft_fixed(1)); /* which is not new */
        assert_sound(g);
        if (of_symbols) numbered_symbol(g, 0, 9);
        else weft_dim_mul(g, n, n);
        assert_refused(g, NULL, WEFT_INVALID, "more than 262144 symbols and expressions");
    }
}

TEST(a_graph_leaves_65536_conditions_to_each_run)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n", 0, 1 << 20)));
    for (int i = 1; i <= 65536; i++) weft_slice(g, x, 0, weft_fixed(0), weft_fixed(i));
    assert_sound(g);
    weft_slice(g, x, 0, weft_fixed(0), weft_fixed(65537));
    assert_refused(g, NULL, WEFT_INVALID, "more than 65536 conditions");
}

TEST(a_graph_has_1048576_layers_and_a_file_holds_them_all)
{
    weft_graph *g = weft_graph_new();
    for (int i = 1; i < 1048576; i++) weft_begin_layer(g);
    size_t bytes = 0;
    void *data = weft_graph_encode(g, &bytes, &error);
    weft_graph *decoded = weft_graph_decode(data, bytes, &error);
    ASSERT_MADE(decoded);
    weft_free(data);
    weft_graph_free(decoded);
    weft_begin_layer(g);
    assert_refused(g, NULL, WEFT_INVALID, "more than 1048576 layers");
}

/* The input's length has 40 terms, and each concat of 8 bytes adds that length to the one before, which makes 40 new
 * expressions. So 2 MB ask for ten million. */
TEST(a_small_file_cannot_ask_for_endless_expressions)
{
    enum { TERMS = 40, CONCATS = 250000 };
    weft_writer atoms = {0}, nodes = {0}, file = {0};
    weft_write_bytes(&nodes, (uint8_t[]){WEFT_OP_INPUT, 0, 0, 2, WEFT_F32, 1, TERMS}, 7);
    for (int i = 0; i < TERMS; i++) {
        weft_write_bytes(&atoms, (uint8_t[]){WEFT_EXPRESSION_SYMBOL, (uint8_t)('A' + i), 0, 0, 2}, 5);
        weft_write_bytes(&nodes, (uint8_t[]){2, 1, (uint8_t)i}, 3);
    }
    for (uint64_t before = 1; before <= CONCATS; before++) {
        weft_write_bytes(&nodes, (uint8_t[]){WEFT_OP_CONCAT, 0, 2, 1}, 4);
        weft_write_varint(&nodes, before);
        weft_write_varint(&nodes, 0);
    }
    weft_write_bytes(&file, WEFT_GRAPH_MAGIC "\1", 5);
    for (int i = 0; i < 2; i++) {
        const weft_writer *section = i ? &nodes : &atoms;
        weft_write_varint(&file, i ? WEFT_SECTION_NODES : WEFT_SECTION_ATOMS);
        weft_write_varint(&file, section->count);
        weft_write_bytes(&file, section->items, section->count);
        weft_free(section->items);
    }
    assert_null(weft_graph_decode(file.items, file.count, &error));
    weft_free(file.items);
    ASSERT_ERROR(WEFT_CORRUPT, "more than 262144 symbols and expressions");
}

TEST(only_memory_limits_the_nodes)
{
    weft_graph *g = weft_graph_new();
    weft_graph_expect(g, SIZE_MAX);
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(1));
    int count = 0;
    for (; x.node; count++) x = weft_relu(g, x);
    assert_true(count > 100000);
    assert_refused(g, NULL, WEFT_NO_MEMORY, "out of memory");
}

TEST(only_memory_limits_a_name_and_a_message_keeps_its_cause)
{
    static char name[1 << 20];
    memset(name, 'n', sizeof name - 1);
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, name, 0, 9)));
    weft_output(g, name, weft_relu(g, x));
    weft_plan *plan = weft_plan_new(g, NULL, &error);
    assert_true(weft_plan_find_port(plan, name) && !weft_plan_find_port(plan, name + 1));
    weft_plan_free(plan);
    weft_output(g, name, x);
    assert_refused(g, NULL, WEFT_INVALID, "the name is already taken");

    g = weft_graph_new();
    weft_symbol(g, name, 0, 9);
    weft_symbol(g, name, 0, 9);
    assert_refused(g, NULL, WEFT_INVALID, "the name is already taken");

    g = weft_graph_new();
    weft_output(g, "y", weft_relu(g, weft_weight(g, name, WEFT_F32, WEFT_SHAPE(weft_symbol(g, name, 0, 9)))));
    weft_symbol_range range = {name, 0, 10};
    weft_plan_options options = {sizeof options, .ranges = &range, .range_count = 1};
    assert_null(weft_plan_new(g, &options, &error));
    ASSERT_ERROR(WEFT_INVALID, "no range within its bounds");
    assert_null(weft_plan_new(g, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "must fix its size");
    range.maximum = range.minimum = 1;
    plan = weft_plan_new(g, &options, &error);
    assert_null(weft_session_new(plan, WEFT_NO_TENSORS, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "is missing");
    weft_plan_free(plan);
    weft_graph_free(g);
}

static weft_graph *graph_of_inputs(int count, int64_t elements)
{
    weft_graph *g = weft_graph_new();
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "x%d", i);
        weft_input(g, name, WEFT_I64, FIXED(elements));
    }
    return g;
}

TEST(a_value_has_2_to_the_48_elements_and_a_plan_2_to_the_62_bytes)
{
    const int64_t most = INT64_C(1) << 48;
    weft_plan_free(planned(graph_of_inputs(2048, most), NULL));
    assert_refused(graph_of_inputs(1, most + 1), NULL, WEFT_NO_MEMORY, "could pass 2^48 elements");
    assert_refused(graph_of_inputs(2049, most), NULL, WEFT_NO_MEMORY, "could pass 2^62 bytes");
}

TEST(a_window_reaches_2_to_the_20)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_input(g, "x", WEFT_F32, FIXED(1, 1, 1 << 21));
    weft_pool_windows(g, WEFT_POOL_MAX, x, WEFT_OPTIONS(weft_window_options, .kernel = {1 << 20}));
    assert_sound(g);
    weft_pool_windows(g, WEFT_POOL_MAX, x, WEFT_OPTIONS(weft_window_options, .kernel = {(1 << 20) + 1}));
    assert_refused(g, NULL, WEFT_INVALID, "from 1 to 2^20");
}

TEST(a_plan_has_63_devices_and_a_depth_of_1024)
{
    weft_device *devices[64];
    for (int i = 0; i < 64; i++)
        devices[i] = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = 1), NULL);
    weft_plan_options options = {sizeof options, .devices = devices, .device_count = 63, .depth = 1024};
    weft_plan_free(planned(graph_of_inputs(1, 1), &options));
    options.device_count++;
    assert_refused(graph_of_inputs(1, 1), &options, WEFT_INVALID, "at most 63 devices");
    assert_refused(graph_of_inputs(1, 1), WEFT_OPTIONS(weft_plan_options, .depth = 1025), WEFT_INVALID,
                   "from 1 to 1024");
    for (int i = 0; i < 64; i++) weft_device_release(devices[i]);
}

TEST(the_refusals_above_leak_nothing)
{
    assert_int_equal(held_bytes, 0);
}

int main(void)
{
    weft_set_allocator(&(weft_allocator){allocate, release, NULL});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_has_six_axes),
        cmocka_unit_test(a_dimension_has_48_terms),
        cmocka_unit_test(a_term_has_a_degree_of_8),
        cmocka_unit_test(quotients_nest_without_limit_and_their_text_is_cut),
        cmocka_unit_test(a_graph_has_262144_symbols_and_expressions),
        cmocka_unit_test(a_graph_leaves_65536_conditions_to_each_run),
        cmocka_unit_test(a_graph_has_1048576_layers_and_a_file_holds_them_all),
        cmocka_unit_test(a_small_file_cannot_ask_for_endless_expressions),
        cmocka_unit_test(only_memory_limits_the_nodes),
        cmocka_unit_test(only_memory_limits_a_name_and_a_message_keeps_its_cause),
        cmocka_unit_test(a_value_has_2_to_the_48_elements_and_a_plan_2_to_the_62_bytes),
        cmocka_unit_test(a_window_reaches_2_to_the_20),
        cmocka_unit_test(a_plan_has_63_devices_and_a_depth_of_1024),
        cmocka_unit_test(the_refusals_above_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
