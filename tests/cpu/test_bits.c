/* A token's bits do not depend on the tokens beside it, nor in a linear on which instructions multiply the bytes. */
#include "support/graphs.h"
#include "support/kernel_sets.h"

#include "base/memory.h"
#include "drivers/cpu/kernels.h"

/* A whole panel and a part of one; more than one chunk of columns; and every size of tile, alone and after others. */
enum { ROWS = 37, COLUMNS = 768, TOKENS = 13 };

static const char *const sets[] = {KERNEL_SETS};
static float x[TOKENS][COLUMNS];
static _Alignas(64) uint8_t blocks[ROWS * COLUMNS * sizeof(float)];

/* Gives false for a number that is no type of weight. */
static bool draw_operands(weft_type type)
{
    const weft_type_info *info = weft_type_describe(type);
    if (!info || info->kind == WEFT_INTEGER) return false;
    static float values[ROWS * COLUMNS];
    test_random random = {type};
    for (size_t i = 0; i < WEFT_COUNT(values); i++) values[i] = random_float(&random);
    for (int i = 0; i < TOKENS * COLUMNS; i++) x[i / COLUMNS][i % COLUMNS] = random_float(&random);
    REQUIRE(weft_quantize(type, values, blocks, WEFT_COUNT(values), NULL) == WEFT_OK);
    return true;
}

static weft_session *start_linear(const char *set, weft_type type)
{
    weft_error error;
    weft_device *cpu = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = 1, .kernels = set), &error);
    ASSERT_MADE(cpu);
    weft_graph *g = weft_graph_new();
    weft_value tokens = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(g, "n", 1, TOKENS), weft_fixed(COLUMNS)));
    weft_output(g, "y", weft_linear(g, tokens, weft_weight(g, "w", type, FIXED(ROWS, COLUMNS))));
    size_t bytes = (size_t)weft_bytes_of(weft_type_describe(type), ROWS * COLUMNS);
    weft_session *session = started(planned(g, WEFT_OPTIONS(weft_plan_options, .device = cpu, .pack = true)),
                                    WEFT_TENSORS({"w", type, 2, {ROWS, COLUMNS}, blocks, .bytes = bytes}));
    weft_device_release(cpu);
    return session;
}

static void multiply(weft_session *session, int first, int tokens, float y[][ROWS])
{
    weft_error error;
    weft_tensor input = {
        .name = "x", .rank = 2, .shape = {tokens, COLUMNS}, .data = x[first], .bytes = (size_t)tokens * sizeof *x};
    ASSERT_OK(weft_run(session, WEFT_TENSORS(input),
                       WEFT_TENSORS({.name = "y", .data = y, .bytes = (size_t)tokens * sizeof *y}), &error));
}

static bool same_bits(const void *a, const void *b, int tokens)
{
    return memcmp(a, b, (size_t)tokens * ROWS * sizeof(float)) == 0;
}

static void check_set(const char *set, weft_type type, float alone[TOKENS][ROWS])
{
    weft_session *session = start_linear(set, type);
    for (int token = 0; token < TOKENS; token++) multiply(session, token, 1, &alone[token]);
    for (int tokens = 2; tokens <= TOKENS; tokens++) {
        float together[TOKENS][ROWS];
        multiply(session, TOKENS - tokens, tokens, together);
        if (!same_bits(together, alone[TOKENS - tokens], tokens))
            FAIL("%s, %s: %d tokens differ from each alone", set, weft_type_describe(type)->name, tokens);
    }
    weft_session_free(session);
}

TEST(any_number_of_tokens_and_any_fusing_set_give_the_same_bits)
{
    for (weft_type type = 0; type < (weft_type)CPU_TYPE_LIMIT; type++) {
        if (!draw_operands(type)) continue;
        float results[WEFT_COUNT(sets)][TOKENS][ROWS];
        size_t model = 0;
        for (size_t i = 0; i < WEFT_COUNT(sets); i++) {
            if (!cpu_choose_kernels(sets[i], NULL)) continue;
            if (type == WEFT_F32) print_message("checking %s\n", sets[i]);
            check_set(sets[i], type, results[i]);
            if (!model) model = i;
            else if (!same_bits(results[i], results[model], TOKENS))
                FAIL("%s: %s differs from %s", weft_type_describe(type)->name, sets[i], sets[model]);
        }
    }
}

enum { KEYS = 60, WIDTH = 32 };

/* The rows are the last of the keys. Their windows begin apart, so alone, a row has its keys in other lanes. */
static void attend(const char *set, int window, int first, int count, float y[][WIDTH])
{
    weft_error error;
    weft_device *cpu = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = 1, .kernels = set), &error);
    ASSERT_MADE(cpu);
    weft_graph *g = weft_graph_new();
    weft_value cache = weft_input(g, "cache", WEFT_F32, FIXED(1, KEYS, 1, WIDTH));
    weft_value queries = weft_input(g, "queries", WEFT_F32, FIXED(count, 1, WIDTH));
    weft_output(g, "y",
                weft_attention(g, queries, cache, cache, weft_input(g, "ranges", WEFT_I32, FIXED(count, 3)), NULL));
    weft_session *session = started(planned(g, WEFT_OPTIONS(weft_plan_options, .device = cpu)), WEFT_NO_TENSORS);
    int32_t ranges[TOKENS][3] = {0};
    for (int row = 0; row < count; row++) {
        ranges[row][2] = KEYS - TOKENS + first + row + 1;
        ranges[row][1] = ranges[row][2] - window;
    }
    size_t bytes = (size_t)count * sizeof *y;
    weft_tensors inputs =
        WEFT_TENSORS({"cache", WEFT_F32, 4, {1, KEYS, 1, WIDTH}, x[1], .bytes = KEYS * sizeof *y},
                     {"queries", WEFT_F32, 3, {count, 1, WIDTH}, &x[0][first * WIDTH], .bytes = bytes},
                     {"ranges", WEFT_I32, 2, {count, 3}, ranges, .bytes = (size_t)count * sizeof *ranges});
    ASSERT_OK(weft_run(session, inputs, WEFT_TENSORS({.name = "y", .data = y, .bytes = bytes}), &error));
    weft_session_free(session);
    weft_device_release(cpu);
}

static bool same_row(const void *a, const void *b)
{
    return memcmp(a, b, WIDTH * sizeof(float)) == 0;
}

TEST(a_row_attends_to_its_window_alike_in_any_company)
{
    REQUIRE(draw_operands(WEFT_F32));
    for (size_t i = 0; i < WEFT_COUNT(sets); i++) {
        if (!cpu_choose_kernels(sets[i], NULL)) continue;
        for (int window = 16; window <= KEYS - TOKENS; window += 3) {
            float together[TOKENS][WIDTH], alone[1][WIDTH];
            attend(sets[i], window, 0, TOKENS, together);
            for (int row = 0; row < TOKENS; row++) {
                attend(sets[i], window, row, 1, alone);
                if (!same_row(alone[0], together[row]))
                    FAIL("%s, window %d: row %d differs alone", sets[i], window, row);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_tokens_and_any_fusing_set_give_the_same_bits),
        cmocka_unit_test(a_row_attends_to_its_window_alike_in_any_company),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
