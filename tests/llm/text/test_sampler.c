/* The sampler, against the stages done plainly and one after another. */
#include <weft/sampler.h>

#include "base/memory.h"
#include "support/allocations.h"

#include <float.h>
#include <math.h>

#define SAMPLING(...) WEFT_OPTIONS(weft_sampler_options, __VA_ARGS__)

enum { TOKENS = 48, HISTORY = 12 };

static weft_sampler *make_sampler(int32_t token_count, const weft_sampler_options *options)
{
    weft_error error = {0};
    weft_sampler *sampler = weft_sampler_new(token_count, options, &error);
    ASSERT_MADE(sampler);
    return sampler;
}

static int32_t pick(weft_sampler *sampler, const float *logits)
{
    weft_error error = {0};
    int32_t token = -1;
    ASSERT_OK(weft_sampler_pick(sampler, logits, &token, &error));
    return token;
}

typedef struct candidate {
    int token;
    double logit, probability;
} candidate;

static int likeliest_first(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    return a->logit == b->logit ? a->token - b->token : a->logit < b->logit ? 1 : -1;
}

static void softmax(candidate *sorted, int count, double temperature)
{
    double total = 0;
    for (int i = 0; i < count; i++) total += exp((sorted[i].logit - sorted[0].logit) / temperature);
    for (int i = 0; i < count; i++)
        sorted[i].probability = exp((sorted[i].logit - sorted[0].logit) / temperature) / total;
}

static void expected_probabilities(const weft_sampler_options *options, const float *logits, const int32_t *history,
                                   double *probabilities)
{
    candidate all[TOKENS];
    for (int token = 0; token < TOKENS; token++) {
        bool recent = false;
        for (int age = 0; age < HISTORY && (age < options->repeat_window || options->repeat_window < 0); age++)
            recent |= history[HISTORY - 1 - age] == token;
        double factor = !recent ? 1 : logits[token] > 0 ? 1 / options->repeat_penalty : options->repeat_penalty;
        all[token] = (candidate){token, logits[token] * factor, 0};
    }
    for (size_t i = 0; i < options->banned_count; i++) all[options->banned[i]].logit = -INFINITY;
    qsort(all, TOKENS, sizeof *all, likeliest_first);
    int count = options->top_k > 0 && options->top_k < TOKENS ? options->top_k : TOKENS;
    softmax(all, count, 1);
    double mass = 0;
    for (int i = 0; i < count && options->top_p > 0; i++) {
        mass += all[i].probability;
        if (mass >= options->top_p) count = i + 1;
    }
    while (count > 1 && all[count - 1].probability < options->min_p * all[0].probability) count--;
    softmax(all, count, options->temperature);
    for (int i = 0; i < TOKENS; i++) probabilities[all[i].token] = i < count ? all[i].probability : 0;
}

static void check_distribution(weft_sampler_options options, test_random *random)
{
    enum { DRAWS = WEFT_EMULATED ? 2000 : 20000 };
    float logits[TOKENS];
    int32_t history[HISTORY];
    for (int i = 0; i < TOKENS; i++) logits[i] = i % 8 == 7 ? logits[i - 3] : 3 * random_float(random);
    for (int i = 0; i < HISTORY; i++) history[i] = (int32_t)random_between(random, 0, TOKENS - 1);
    double expected[TOKENS];
    expected_probabilities(&options, logits, history, expected);

    int counts[TOKENS] = {0};
    for (int draw = 0; draw < DRAWS;) {
        options.seed = random_bits(random);
        weft_sampler *sampler = make_sampler(TOKENS, &options);
        /* A window without end would come to hold the picks too. */
        for (int left = options.repeat_window < 0 ? 1 : 500; left > 0; left--, draw++) {
            REQUIRE(weft_sampler_accept(sampler, history, HISTORY, NULL) == WEFT_OK);
            counts[pick(sampler, logits)]++;
        }
        weft_sampler_free(sampler);
    }
    for (int token = 0; token < TOKENS; token++) {
        double mean = expected[token] * DRAWS;
        double allowed = mean > 0 ? 5 * sqrt(mean * (1 - expected[token])) + 2 : 0;
        if (fabs(counts[token] - mean) > allowed) FAIL("token %d came %d times, not %.1f", token, counts[token], mean);
    }
}

TEST(picks_follow_the_plain_distribution)
{
    static const int32_t banned[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, TOKENS - 1};
    const weft_sampler_options cases[] = {
        *SAMPLING(.temperature = 1),
        *SAMPLING(.temperature = 0.3F, .top_k = -1, .top_p = 1),
        *SAMPLING(.temperature = 4, .top_k = 5),
        *SAMPLING(.temperature = 1, .top_k = 1000),
        *SAMPLING(.temperature = 4, .top_p = 0.6F),
        *SAMPLING(.temperature = 4, .min_p = 0.2F),
        *SAMPLING(.temperature = 3, .top_k = 20, .top_p = 0.7F, .min_p = 0.3F),
        *SAMPLING(.temperature = 3, .top_p = 0.5F, .min_p = 0.4F),
        *SAMPLING(.temperature = 1, .top_p = FLT_MIN),
        *SAMPLING(.temperature = 1, .min_p = 1),
        *SAMPLING(.temperature = 1, .repeat_penalty = 2, .repeat_window = 5),
        *SAMPLING(.temperature = 1, .repeat_penalty = 0.5F, .repeat_window = -1, .top_k = 10),
        *SAMPLING(.temperature = 2, .banned = banned, .banned_count = WEFT_COUNT(banned), .top_p = 0.9F),
    };
    test_random random = {1};
    for (size_t i = 0; i < 3 * WEFT_COUNT(cases); i++) check_distribution(cases[i / 3], &random);
}

TEST(greedy_picks_the_first_of_the_greatest)
{
    weft_sampler *sampler = make_sampler(5, NULL);
    assert_int_equal(pick(sampler, (float[]){-3, -1, -2, -1, -5}), 1);
    assert_int_equal(pick(sampler, (float[]){NAN, -INFINITY, -FLT_MAX, NAN, -INFINITY}), 2);
    assert_int_equal(pick(sampler, (float[]){1, 2, NAN, 3, INFINITY}), 4);
    weft_sampler_free(sampler);
}

TEST(a_picked_token_is_penalized_until_it_leaves_the_window)
{
    const float logits[] = {4, 3.9F, 3.8F, 3.7F};
    weft_sampler *sampler = make_sampler(4, SAMPLING(.repeat_penalty = 1.5F, .repeat_window = 2));
    for (int i = 0; i < 8; i++) assert_int_equal(pick(sampler, logits), i % 3);
    weft_sampler_reset(sampler);
    assert_int_equal(pick(sampler, logits), 0);
    weft_error error = {0};
    ASSERT_FAILS(weft_sampler_accept(sampler, (int32_t[]){1, 4}, 2, &error), WEFT_INVALID, "token 4 is outside");
    assert_int_equal(pick(sampler, logits), 1);
    weft_sampler_free(sampler);
}

/* A bit for each token that ever came. */
static unsigned picked_set(const weft_sampler_options *options, const float logits[4])
{
    weft_sampler *sampler = make_sampler(4, options);
    unsigned set = 0;
    for (int i = 0; i < 200; i++) set |= 1U << pick(sampler, logits);
    weft_sampler_free(sampler);
    return set;
}

TEST(extreme_logits_and_temperatures_give_sound_picks)
{
    const weft_sampler_options cases[] = {
        *SAMPLING(.temperature = 1),
        *SAMPLING(.temperature = FLT_TRUE_MIN),
        *SAMPLING(.temperature = FLT_MAX),
        *SAMPLING(.temperature = 0.8F, .top_k = 3, .top_p = 0.95F, .min_p = 0.05F),
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        assert_int_equal(picked_set(&cases[i], (float[]){NAN, 0, -INFINITY, -0.0F}), 0xa);
        assert_int_equal(picked_set(&cases[i], (float[]){INFINITY, FLT_MAX, INFINITY, NAN}), 0x5);
    }
    assert_int_equal(picked_set(&cases[0], (float[]){-FLT_MAX, FLT_MAX, FLT_MAX, 0}), 0x6);
    const float nearly_none[] = {NAN, NAN, -FLT_MAX, -INFINITY};
    assert_int_equal(picked_set(SAMPLING(.repeat_penalty = 2, .repeat_window = 1), nearly_none), 0x4);

    weft_error error = {0};
    int32_t token = 0;
    weft_sampler *sampler = make_sampler(4, SAMPLING(.temperature = 1, .banned = (int32_t[]){2}, .banned_count = 1));
    ASSERT_FAILS(weft_sampler_pick(sampler, nearly_none, &token, &error), WEFT_INVALID, "no token can be picked");
    weft_sampler_free(sampler);
}

static uint64_t flip_coins(weft_sampler *sampler)
{
    uint64_t flips = 0;
    for (int i = 0; i < 64; i++) flips = flips << 1 | (uint64_t)pick(sampler, (float[]){0, 0});
    return flips;
}

TEST(a_seed_repeats_its_picks_without_allocating)
{
    weft_sampler_options options = weft_sampler_defaults();
    assert_true(options.top_k == 40 && options.top_p == 0.95F && options.min_p == 0.05F && options.temperature == 0.8F);
    options.repeat_penalty = 1.1F;
    start_counting_allocations();
    enum { SAMPLERS = 3 };
    weft_sampler *samplers[SAMPLERS];
    for (size_t i = 0; i < SAMPLERS; i++) {
        options.seed = i / 2;
        samplers[i] = make_sampler(2, &options);
    }
    long made = allocations_made();
    uint64_t first = flip_coins(samplers[0]);
    assert_int_equal(flip_coins(samplers[1]), first);
    assert_int_not_equal(flip_coins(samplers[1]), first);
    assert_int_not_equal(flip_coins(samplers[2]), first);
    weft_sampler_reset(samplers[0]);
    assert_int_equal(flip_coins(samplers[0]), first);
    for (size_t i = 0; i < SAMPLERS; i++) weft_sampler_free(samplers[i]);
    assert_int_equal(allocations_made(), made);
    stop_counting_allocations();
}

static weft_status make_largest_sampler(weft_error *error)
{
    weft_sampler *sampler = weft_sampler_new(4, SAMPLING(.repeat_penalty = 2, .repeat_window = -1), error);
    weft_status status = sampler ? WEFT_OK : error->code;
    weft_sampler_free(sampler);
    return status;
}

TEST(any_allocation_may_fail)
{
    fail_each_allocation(make_largest_sampler);
}

TEST(an_option_out_of_range_is_named)
{
    const struct {
        const weft_sampler_options *options;
        const char *words;
    } cases[] = {
        {SAMPLING(.temperature = NAN), "temperature"},
        {SAMPLING(.top_p = 1.5F), "top-p must be from 0 to 1, not 1.5"},
        {SAMPLING(.min_p = -0.1F), "min-p"},
        {SAMPLING(.repeat_penalty = -1), "repeat penalty"},
        {SAMPLING(.repeat_window = -2), "repeat window"},
        {SAMPLING(.banned = (int32_t[]){4}, .banned_count = 1), "token 4"},
    };
    weft_error error = {0};
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        assert_null(weft_sampler_new(4, cases[i].options, &error));
        ASSERT_ERROR(WEFT_INVALID, cases[i].words);
    }
    assert_null(weft_sampler_new(0, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "number of logits");
}

TEST(the_defaults_fill_options_of_an_older_or_a_newer_size)
{
    weft_sampler_options older = {offsetof(weft_sampler_options, seed), .seed = 5};
    weft_sampler_fill_defaults(&older);
    assert_true(older.size == offsetof(weft_sampler_options, seed) && older.top_k == 40 && older.seed == 5);
    struct {
        weft_sampler_options known;
        uint64_t added;
    } newer = {{.size = sizeof newer}, 5};
    weft_sampler_fill_defaults(&newer.known);
    assert_true(newer.known.size == sizeof newer && newer.known.top_k == 40 && newer.added == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(picks_follow_the_plain_distribution),
        cmocka_unit_test(greedy_picks_the_first_of_the_greatest),
        cmocka_unit_test(a_picked_token_is_penalized_until_it_leaves_the_window),
        cmocka_unit_test(extreme_logits_and_temperatures_give_sound_picks),
        cmocka_unit_test(a_seed_repeats_its_picks_without_allocating),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(an_option_out_of_range_is_named),
        cmocka_unit_test(the_defaults_fill_options_of_an_older_or_a_newer_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
