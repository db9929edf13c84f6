/* Dimensions: one form for equal polynomials, the right values at a run, and no silent overflow. */
#include "support/graphs.h"

static bool same(weft_dim a, weft_dim b)
{
    return a.constant == b.constant && a.expression == b.expression;
}

static void assert_refused(weft_graph *g, const char *words)
{
    weft_error error;
    ASSERT_FAILS(weft_graph_status(g, &error), WEFT_INVALID, words);
    weft_graph_free(g);
}

TEST(equal_polynomials_have_equal_fields)
{
    weft_graph *g = weft_graph_new();
    weft_dim a = weft_symbol(g, "a", 0, 100), b = weft_symbol(g, "b", 0, 100);
    weft_dim sum = weft_dim_add(g, a, b), difference = weft_dim_sub(g, a, b), half = weft_dim_div(g, a, 2);
    assert_true(same(sum, weft_dim_add(g, b, a)));
    assert_true(same(weft_dim_mul(g, a, b), weft_dim_mul(g, b, a)));
    assert_true(same(weft_dim_mul(g, sum, difference), weft_dim_sub(g, weft_dim_mul(g, a, a), weft_dim_mul(g, b, b))));
    assert_true(same(weft_dim_add(g, sum, difference), weft_dim_mul(g, weft_fixed(2), a)));
    assert_true(same(weft_dim_sub(g, sum, b), a));
    assert_true(same(weft_dim_sub(g, weft_dim_add(g, a, weft_fixed(7)), a), weft_fixed(7)));
    assert_true(same(weft_dim_mul(g, sum, weft_fixed(0)), weft_fixed(0)));
    assert_true(same(half, weft_dim_div(g, a, 2)));
    assert_true(same(weft_dim_div(g, a, 1), a));
    assert_true(same(weft_dim_div(g, weft_dim_mul(g, a, weft_fixed(6)), 3), weft_dim_add(g, a, a)));
    assert_false(same(a, b));
    assert_false(same(weft_dim_add(g, half, half), a));
    assert_int_equal(weft_graph_status(g, NULL), WEFT_OK);
    weft_graph_free(g);
}

TEST(division_rounds_down)
{
    weft_graph *g = weft_graph_new();
    assert_true(same(weft_dim_div(g, weft_fixed(7), 2), weft_fixed(3)));
    assert_true(same(weft_dim_div(g, weft_fixed(-7), 2), weft_fixed(-4)));
    assert_true(same(weft_dim_div(g, weft_fixed(-8), 2), weft_fixed(-4)));
    weft_graph_free(g);
}

enum { TERMS = 14, SAMPLES = 6 };

typedef struct term {
    weft_dim dim;
    int64_t samples[SAMPLES];
    int degree;
} term;

static term random_term(weft_graph *g, test_random *random, const term *terms, int count)
{
    const term *a = &terms[random_between(random, 0, count - 1)], *b = &terms[random_between(random, 0, count - 1)];
    int64_t op = random_between(random, 0, a->degree + b->degree <= 3 ? 3 : 2), divisor = random_between(random, 1, 6);
    term made = {.degree = op == 3 ? a->degree + b->degree : a->degree > b->degree ? a->degree : b->degree};
    made.dim = op == 0   ? weft_dim_add(g, a->dim, b->dim)
               : op == 1 ? weft_dim_sub(g, a->dim, b->dim)
               : op == 2 ? weft_dim_div(g, a->dim, divisor)
                         : weft_dim_mul(g, a->dim, b->dim);
    for (int i = 0; i < SAMPLES; i++) {
        int64_t x = a->samples[i], y = b->samples[i], remainder = (x % divisor + divisor) % divisor;
        made.samples[i] = op == 0 ? x + y : op == 1 ? x - y : op == 2 ? (x - remainder) / divisor : x * y;
    }
    return made;
}

TEST(random_expressions_evaluate_as_integers_do)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        test_random random = {seed};
        weft_graph *g = weft_graph_new();
        term terms[TERMS] = {{weft_symbol(g, "a", 0, 9), {0, 9, 0, 9, 4, 7}, 1},
                             {weft_symbol(g, "b", 2, 13), {2, 2, 13, 13, 5, 6}, 1},
                             {weft_fixed(-3), {-3, -3, -3, -3, -3, -3}, 1}};
        weft_value all = weft_full(g, WEFT_I64, FIXED(0), 0);
        for (int i = 0; i < TERMS; i++) {
            if (i >= 3) terms[i] = random_term(g, &random, terms, i);
            all = weft_concat(g, all, weft_arange(g, WEFT_I64, terms[i].dim, weft_fixed(1)), 0);
        }
        weft_output(g, "all", all);
        weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
        for (int sample = 0; sample < SAMPLES; sample++) {
            weft_error error;
            int64_t values[TERMS];
            ASSERT_OK(weft_session_set_symbol(session, "a", terms[0].samples[sample], &error));
            ASSERT_OK(weft_session_set_symbol(session, "b", terms[1].samples[sample], &error));
            ASSERT_OK(weft_run(session, WEFT_NO_TENSORS, WEFT_TENSORS(OUTPUT("all", values)), &error));
            for (int i = 0; i < TERMS; i++) assert_int_equal(values[i], terms[i].samples[sample]);
        }
        weft_session_free(session);
    }
}

/* n (10 - n) is largest in the middle of n's range, and 10 - n at its start. */
TEST(memory_is_planned_for_the_largest_size_wherever_that_lies)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 0, 10), rest = weft_dim_sub(g, weft_fixed(10), n);
    weft_output(g, "hill", weft_full(g, WEFT_F32, WEFT_SHAPE(weft_dim_mul(g, n, rest)), 1));
    weft_output(g, "slope", weft_full(g, WEFT_F32, WEFT_SHAPE(rest), 1));
    weft_plan *plan = planned(g, NULL);
    assert_in_range(weft_plan_find_port(plan, "hill")->shape[0], 25, 100);
    assert_int_equal(weft_plan_find_port(plan, "slope")->shape[0], 10);
    weft_plan_free(plan);
}

TEST(symbols_need_a_name_and_ordered_bounds)
{
    const weft_symbol_range wrong[] = {{"tokens", -1, 4}, {"tokens", 5, 4}, {NULL, 0, 4}, {"", 0, 4}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        weft_graph *g = weft_graph_new();
        weft_symbol(g, wrong[i].name, wrong[i].minimum, wrong[i].maximum);
        assert_refused(g, i < 2 ? "tokens" : "name");
    }
    weft_graph *g = weft_graph_new();
    weft_symbol(g, "tokens", 1, 4);
    weft_symbol(g, "tokens", 1, 5);
    assert_refused(g, "tokens");
}

TEST(divisors_are_positive)
{
    for (int64_t divisor = -1; divisor <= 0; divisor++) {
        weft_graph *g = weft_graph_new();
        weft_dim_div(g, weft_fixed(INT64_MIN), divisor);
        assert_refused(g, "divi");
    }
}

TEST(constants_and_coefficients_do_not_overflow)
{
    const struct {
        weft_dim (*op)(weft_graph *, weft_dim, weft_dim);
        int64_t a, b;
    } cases[] = {
        {weft_dim_add, INT64_MAX, 1},  {weft_dim_sub, INT64_MIN, 1},         {weft_dim_sub, 0, INT64_MIN},
        {weft_dim_mul, INT64_MIN, -1}, {weft_dim_mul, 1LL << 32, 1LL << 31},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int symbolic = 0; symbolic < 2; symbolic++) {
            weft_graph *g = weft_graph_new();
            weft_dim unit = symbolic ? weft_symbol(g, "n", 0, 1) : weft_fixed(1);
            cases[i].op(g, weft_dim_mul(g, unit, weft_fixed(cases[i].a)),
                        weft_dim_mul(g, unit, weft_fixed(cases[i].b)));
            assert_refused(g, "overflow");
        }
}

TEST(sizes_that_could_overflow_are_refused_by_the_plan_at_the_latest)
{
    for (int which = 0; which < 6; which++) {
        weft_graph *g = weft_graph_new();
        weft_dim n = weft_symbol(g, "n", 1, 1LL << 32);
        weft_shape shapes[] = {WEFT_SHAPE(n, n), FIXED(1LL << 32, 1LL << 32), FIXED(1LL << 62),
                               FIXED(INT64_MAX), FIXED(1LL << 61, 2),         WEFT_SHAPE(n, weft_fixed(1LL << 30))};
        weft_output(g, "y", weft_full(g, WEFT_F32, shapes[which], 0));
        weft_error error;
        assert_null(weft_plan_new(g, NULL, &error));
        if (error.code != WEFT_NO_MEMORY) ASSERT_ERROR(WEFT_INVALID, "");
        weft_graph_free(g);
    }
}

TEST(an_expression_that_the_graph_never_made_is_refused)
{
    weft_graph *g = weft_graph_new();
    weft_dim_add(g, (weft_dim){0, 1000}, weft_fixed(1));
    assert_refused(g, "graph");
    g = weft_graph_new();
    weft_input(g, "x", WEFT_F32, WEFT_SHAPE((weft_dim){0, 1000}));
    assert_refused(g, "graph");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_polynomials_have_equal_fields),
        cmocka_unit_test(division_rounds_down),
        cmocka_unit_test(random_expressions_evaluate_as_integers_do),
        cmocka_unit_test(memory_is_planned_for_the_largest_size_wherever_that_lies),
        cmocka_unit_test(symbols_need_a_name_and_ordered_bounds),
        cmocka_unit_test(divisors_are_positive),
        cmocka_unit_test(constants_and_coefficients_do_not_overflow),
        cmocka_unit_test(sizes_that_could_overflow_are_refused_by_the_plan_at_the_latest),
        cmocka_unit_test(an_expression_that_the_graph_never_made_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
