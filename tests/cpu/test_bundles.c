/* A linear's bits do not depend on how many panels go together. With many threads each goes alone, as those in the
 * file's layout always do, so this shows on any machine what a large one would give. */
#include "support/graphs.h"
#include "support/kernel_sets.h"

#include "base/memory.h"
#include "drivers/cpu/panels.h"

/* One thread takes up to three panels together and two threads two, with whole ones and a part left over. */
enum { ROWS = 10 * CPU_PANEL + 5, COLUMNS = 768, MOST_TOKENS = MOST_FOR_BUNDLES };

static const char *const sets[] = {KERNEL_SETS};
static const int token_counts[] = {1, 2, CPU_TILE, CPU_TILE + 1, MOST_TOKENS};
static float x[MOST_TOKENS][COLUMNS];
static _Alignas(64) uint8_t blocks[ROWS * COLUMNS * sizeof(float)];

typedef float results[WEFT_COUNT(token_counts)][MOST_TOKENS][ROWS];

static void multiply(const char *set, weft_type type, int threads, bool pack, results y)
{
    weft_error error;
    weft_device *cpu =
        weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = threads, .kernels = set), &error);
    ASSERT_MADE(cpu);
    weft_graph *g = weft_graph_new();
    weft_shape shape = WEFT_SHAPE(weft_symbol(g, "n", 1, MOST_TOKENS), weft_fixed(COLUMNS));
    weft_value tokens = weft_input(g, "x", WEFT_F32, shape);
    weft_output(g, "y", weft_linear(g, tokens, weft_weight(g, "w", type, FIXED(ROWS, COLUMNS))));
    size_t bytes = (size_t)weft_bytes_of(weft_type_describe(type), ROWS * COLUMNS);
    weft_session *session = started(planned(g, WEFT_OPTIONS(weft_plan_options, .device = cpu, .pack = pack)),
                                    WEFT_TENSORS({"w", type, 2, {ROWS, COLUMNS}, blocks, .bytes = bytes}));
    for (size_t i = 0; i < WEFT_COUNT(token_counts); i++) {
        weft_tensor input = {"x", WEFT_F32, 2, {token_counts[i], COLUMNS}, x, .bytes = token_counts[i] * sizeof *x};
        ASSERT_OK(weft_run(session, WEFT_TENSORS(input), WEFT_TENSORS(OUTPUT("y", y[i])), &error));
    }
    weft_session_free(session);
    weft_device_release(cpu);
}

static void check_set(const char *set, weft_type type)
{
    static results alone, bundled;
    multiply(set, type, 1, false, alone);
    for (int threads = 1; threads <= 2; threads++) {
        multiply(set, type, threads, true, bundled);
        assert_memory_equal(bundled, alone, sizeof alone);
    }
}

TEST(bundles_give_the_bits_of_lone_panels)
{
    test_random random = {1};
    for (int i = 0; i < MOST_TOKENS * COLUMNS; i++) x[i / COLUMNS][i % COLUMNS] = random_float(&random);
    /* The rows repeat, at a period that no panel shares, since quantizing is slow under an emulator. */
    enum { PERIOD = 13 };
    static float values[PERIOD * COLUMNS];
    for (size_t i = 0; i < WEFT_COUNT(values); i++) values[i] = random_float(&random);
    for (weft_type type = 0; type < (weft_type)CPU_TYPE_LIMIT; type++) {
        const weft_type_info *info = weft_type_describe(type);
        if (!info || info->kind == WEFT_INTEGER) continue;
        REQUIRE(weft_quantize(type, values, blocks, WEFT_COUNT(values), NULL) == WEFT_OK);
        size_t row_bytes = (size_t)weft_bytes_of(info, COLUMNS);
        for (size_t row = PERIOD; row < ROWS; row++)
            memcpy(blocks + row * row_bytes, blocks + row % PERIOD * row_bytes, row_bytes);
        for (size_t i = 0; i < WEFT_COUNT(sets); i++)
            if (cpu_choose_kernels(sets[i], NULL)) check_set(sets[i], type);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bundles_give_the_bits_of_lone_panels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
