/* Linears that may run as one job give the bits that they give in turn, wherever their operands meet in memory. */
#include "support/test.h"

#include "base/memory.h"
#include "drivers/cpu/step.h"

enum { X, WEIGHT, BIAS, FACTOR, RESIDUAL, RESULT };

/* Each panel is a task, and packed ones go three together, so the linears take turns many times. */
enum { TOKENS = 4, DEPTH = 64, ROWS = 8 * CPU_PANEL, FEWER_ROWS = 5 * CPU_PANEL + 3 };

typedef struct operands {
    _Alignas(CPU_ALIGNMENT) float x[TOKENS * DEPTH];
    float weights[2][(ROWS + 1) * DEPTH];
    float others[2][RESULT - WEIGHT][(TOKENS + 1) * ROWS];
} operands;

/* The result of linear `writer` starts `shift` floats into what the other has as `role`. */
typedef struct meeting {
    int writer, role, shift;
    int64_t rows[2];
    bool packed[2];
} meeting;

static operands drawn, joined, in_turn;

static cpu_view matrix_at(float *data, int64_t rows, int64_t columns)
{
    const int64_t bytes = sizeof *data;
    return (cpu_view){weft_type_lookup(WEFT_F32), (uint8_t *)data, false, 2, {rows, columns}, {columns * bytes, bytes}};
}

static cpu_view *view_of(cpu_step *step, int role)
{
    return role == RESULT ? &step->result : &step->sources[role];
}

static void lay_out(const meeting *how, operands *memory, cpu_step steps[2])
{
    *memory = drawn;
    for (int i = 0; i < 2; i++) {
        steps[i].sources[X] = matrix_at(memory->x, TOKENS, DEPTH);
        steps[i].sources[WEIGHT] = matrix_at(memory->weights[i], how->rows[i], DEPTH);
        steps[i].sources[WEIGHT].packed = how->packed[i];
        for (int role = BIAS; role <= RESULT; role++)
            *view_of(&steps[i], role) =
                matrix_at(memory->others[i][role - BIAS], role == BIAS ? 1 : TOKENS, how->rows[i]);
    }
    steps[how->writer].result.data = view_of(&steps[!how->writer], how->role)->data + how->shift * sizeof(float);
}

static bool same_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(operands)) == 0;
}

/* Returns whether they were joined. */
static bool check_meeting(const meeting *how, weft_pool *pool)
{
    static _Alignas(CPU_ALIGNMENT) uint8_t workspace[1 << 20];
    const weft_attributes attributes = {.function = WEFT_IDENTITY};
    cpu_step steps[2] = {{pool, cpu_choose_kernels(NULL, NULL), .attributes = &attributes, .workspace = workspace}};
    steps[1] = steps[0];
    lay_out(how, &joined, steps);
    REQUIRE(cpu_linear_workspace(steps) <= (int64_t)sizeof workspace);
    if (!cpu_may_join_linears(steps, 2)) return false;
    cpu_linears(steps, 2);
    lay_out(how, &in_turn, steps);
    for (int i = 0; i < 2; i++) cpu_linear(&steps[i]);
    if (!same_bytes(&joined, &in_turn))
        FAIL("linear %d writes %d floats into operand %d of the other, with %d and %d rows, packed %d and %d",
             how->writer, how->shift, how->role, (int)how->rows[0], (int)how->rows[1], how->packed[0], how->packed[1]);
    return true;
}

TEST(joined_linears_give_the_bits_that_they_give_in_turn)
{
    test_random random = {1};
    for (size_t at = 0; at < sizeof drawn; at += sizeof(float))
        memcpy((uint8_t *)&drawn + at, &(float){random_float(&random)}, sizeof(float));
    int joins = 0;
    for (int threads = 1; threads <= 2; threads++) {
        weft_pool *pool = weft_pool_new(threads, NULL);
        REQUIRE(pool);
        for (int role = WEIGHT; role <= RESULT; role++) {
            for (int bits = 0; bits < 64; bits++) {
                meeting how = {.writer = bits & 1,
                               .role = role,
                               .shift = bits & 2 ? CPU_PANEL : 0,
                               .rows = {bits & 4 ? FEWER_ROWS : ROWS, bits & 8 ? FEWER_ROWS : ROWS},
                               .packed = {bits & 16, bits & 32}};
                joins += check_meeting(&how, pool);
            }
        }
        weft_pool_release(pool);
    }
    /* A gate must still join the linear that it multiplies. */
    assert_true(joins > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(joined_linears_give_the_bits_that_they_give_in_turn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
