/* Where a model goes, on cards that only pretend to compute. */
#include "card.h"
#include "fixture.h"
#include "support/allocations.h"
#include "support/scratch.h"

#include <glob.h>
#include <stdio.h>

#define WISHES(...) WEFT_OPTIONS(weft_placer_options, .devices = both, __VA_ARGS__)
#define ON_ONE(...) WISHES(.device_count = 1, __VA_ARGS__)
#define LIMITED(bytes, ...) ON_ONE(.limits = &(weft_memory_limit){"card:0", bytes}, .limit_count = 1, __VA_ARGS__)
#define NO_OFFLOAD .offload_batch = WEFT_NO_OFFLOAD

static const char *const both[] = {"card:0", "card:1"};
static char warnings[2000];

static void keep_warning(void *user __attribute__((unused)), weft_log_level level, const char *message)
{
    size_t length = strlen(warnings);
    if (level == WEFT_LOG_WARNING) snprintf(warnings + length, sizeof warnings - length, "%s\n", message);
}

static int reset(void **state __attribute__((unused)))
{
    cards = (card_state){.count = 2, .memory = 1U << 30};
    warnings[0] = 0;
    weft_set_log(keep_warning, NULL);
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    return weft_driver_register(&card_driver, NULL);
}

/* The model has an embedding, two blocks and an output head, and was trained on 2,048 positions. */
static weft_model *open_model(const weft_placer_options *wishes, weft_error *error)
{
    weft_placer *placer = wishes ? weft_placer_new(wishes, error) : NULL;
    if (wishes && !placer) return NULL;
    weft_model *model =
        weft_model_open(MODELS "llama-biased", WEFT_OPTIONS(weft_model_options, .placer = placer), error);
    weft_placer_free(placer);
    return model;
}

typedef struct summary {
    char layers[5]; /* a card's number or 'h' for the host */
    weft_context_info info;
    uint64_t card_bytes;
    int64_t offload;
} summary;

static char letter_of(weft_device *device)
{
    weft_device_info info = {.size = sizeof info};
    REQUIRE(weft_device_query(device, &info, NULL) == WEFT_OK);
    return (char)(info.kind == WEFT_DEVICE_CPU ? 'h' : info.name[5]);
}

static summary place_with(const weft_placer_options *wishes, const weft_context_options *options)
{
    weft_error error;
    summary result = {.offload = 0};
    weft_model *model = open_model(wishes, &error);
    weft_plan *plan = weft_model_plan(model, options, &result.info, &error);
    ASSERT_MADE(plan);
    for (size_t i = 0; i < 4; i++) result.layers[i] = letter_of(weft_plan_layer_device(plan, i));
    assert_null(weft_plan_layer_device(plan, 4));
    weft_memory_use use = weft_plan_memory(plan, 0);
    result.card_bytes = use.weights + use.state + use.scratch;
    result.offload = weft_plan_offload_rows(plan);
    weft_plan_free(plan);
    weft_model_free(model);
    return result;
}

#define ASSERT_LAYERS(wishes, expected)                                                                                \
    do {                                                                                                               \
        summary placed = place_with(wishes, NULL);                                                                     \
        assert_string_equal(placed.layers, expected);                                                                  \
    } while (0)

TEST(by_default_the_automatic_devices_take_all_that_fits)
{
    ASSERT_LAYERS(NULL, "0000");
    assert_int_equal(cards.allocations, 0);
    assert_string_equal(warnings, "");
    cards.count = 0;
    ASSERT_LAYERS(NULL, "hhhh");
    REQUIRE(strstr(warnings, "card:1 is not used: ") && strstr(warnings, "unplugged"));
}

TEST(layers_are_counted_from_the_output_head_and_dealt_by_shares)
{
    ASSERT_LAYERS(ON_ONE(NO_OFFLOAD, .layers = WEFT_NO_LAYERS), "hhhh");
    ASSERT_LAYERS(ON_ONE(NO_OFFLOAD, .layers = 1), "hhh0");
    ASSERT_LAYERS(ON_ONE(NO_OFFLOAD, .layers = 3), "h000");
    ASSERT_LAYERS(ON_ONE(.layers = WEFT_ALL_LAYERS), "0000");
    ASSERT_LAYERS(WISHES(.device_count = 2, .layers = WEFT_ALL_LAYERS), "0011");
    ASSERT_LAYERS(WISHES(.device_count = 2, .shares = (double[]){3, 1}, .share_count = 2), "0001");
    ASSERT_LAYERS(WISHES(.device_count = 2, .shares = (double[]){1}, .share_count = 1), "0000");
}

/* Sixteen sequences make the default capacity 32,768. */
TEST(the_context_shrinks_before_a_layer_leaves_the_card)
{
    enum { SEQUENCES = 16 };
    weft_context_options free_choice = {.size = sizeof free_choice, .sequences = SEQUENCES, .batch = 8};
    weft_context_options fixed = free_choice;
    fixed.capacity = 8192;
    uint64_t room = place_with(ON_ONE(NO_OFFLOAD), &fixed).card_bytes;
    summary shrunk = place_with(LIMITED(room, NO_OFFLOAD), &free_choice);
    REQUIRE(shrunk.info.capacity == 8192 && shrunk.info.device_layers == 3);
    REQUIRE(strstr(warnings, "8192 tokens instead of 32768"));

    summary least = place_with(LIMITED(room / 2, NO_OFFLOAD), &free_choice);
    REQUIRE(least.info.capacity == 4096 && least.info.device_layers == 2 && least.card_bytes <= room / 2);
    fixed.capacity = 12000;
    summary chosen = place_with(LIMITED(room, NO_OFFLOAD), &fixed);
    REQUIRE(chosen.info.capacity == 12000 && chosen.info.device_layers == 2);
}

TEST(the_context_shrinks_no_further_than_gains_a_layer)
{
    weft_context_options free_choice = {.size = sizeof free_choice, .sequences = 16, .batch = 8}, fixed = free_choice;
    fixed.capacity = 4096;
    uint64_t head = place_with(ON_ONE(NO_OFFLOAD, .layers = 1), &fixed).card_bytes;
    for (int32_t layers = 0; layers < 2; layers++) {
        summary kept = place_with(LIMITED(layers ? 2 * head : head / 2, NO_OFFLOAD), &free_choice);
        assert_int_equal(kept.info.device_layers, layers);
        assert_int_equal(kept.info.capacity, 32768);
    }
    assert_string_equal(warnings, "");
}

TEST(a_model_that_cannot_fit_says_what_is_missing_before_it_loads)
{
    weft_error error;
    char words[64];
    uint64_t needed = place_with(ON_ONE(NO_OFFLOAD, .layers = 3), NULL).card_bytes;
    weft_model *model = open_model(LIMITED(needed - 777, NO_OFFLOAD, .layers = 3), &error);
    assert_null(weft_context_new(model, NULL, &error));
    snprintf(words, sizeof words, "%s lacks 777 bytes", both[0]);
    ASSERT_ERROR(WEFT_NO_MEMORY, words);
    assert_int_equal(cards.allocations, 0);
    weft_model_free(model);
}

TEST(a_limit_holds_for_all_contexts_together)
{
    weft_error error;
    weft_model *model = open_model(LIMITED(place_with(ON_ONE(NO_OFFLOAD), NULL).card_bytes, NO_OFFLOAD), &error);
    weft_context *first = weft_context_new(model, NULL, &error);
    ASSERT_MADE(first);
    assert_null(weft_context_new(model, NULL, &error));
    ASSERT_ERROR(WEFT_NO_MEMORY, "card:0 lacks");
    weft_context_free(first);
    weft_model_free(model);
}

static bool note_first_report(void *user, const char *what __attribute__((unused)), uint64_t done, uint64_t total)
{
    uint64_t *to_load = user;
    if (*to_load == UINT64_MAX) *to_load = total - done;
    return true;
}

/* The first streams weights that the second, with its small batch, would rather pack. */
TEST(a_second_context_loads_nothing_however_the_card_has_filled)
{
    weft_error error;
    uint64_t to_load = UINT64_MAX;
    weft_model *model = open_model(ON_ONE(.layers = 2, .offload_batch = 32), &error);
    weft_context *first = weft_context_new(model, NULL, &error);
    ASSERT_MADE(first);
    assert_int_equal(weft_plan_offload_rows(weft_context_plan(first)), 32);
    cards.memory = weft_plan_memory(weft_context_plan(first), 0).weights - 1;
    weft_context *second = weft_context_new(
        model, WEFT_OPTIONS(weft_context_options, .capacity = 1, .progress = {note_first_report, &to_load}), &error);
    ASSERT_MADE(second);
    assert_int_equal(to_load, 0);
    assert_int_equal(weft_context_describe(second)->device_layers, 2);
    weft_context_free(first);
    weft_context_free(second);
    weft_model_free(model);
}

TEST(the_first_override_that_matches_counts_and_an_idle_one_is_reported_once)
{
    weft_error error;
    const weft_override overrides[] = {{"blk\\.1\\.ffn_up", "Card1"}, {"ffn_(up|down)", "CPU"}, {"exps", "cpu"}};
    weft_model *model =
        open_model(WISHES(.device_count = 2, NO_OFFLOAD, .overrides = overrides, .override_count = 3), &error);
    weft_plan_free(weft_model_plan(model, NULL, NULL, &error));
    weft_plan *plan = weft_model_plan(model, NULL, NULL, &error);
    ASSERT_MADE(plan);
    assert_int_equal(letter_of(weft_plan_find_port(plan, "blk.1.ffn_up.weight")->device), '1');
    assert_int_equal(letter_of(weft_plan_find_port(plan, "blk.0.ffn_up.weight")->device), 'h');
    assert_int_equal(letter_of(weft_plan_find_port(plan, "blk.1.ffn_down.weight")->device), 'h');
    assert_int_equal(letter_of(weft_plan_find_port(plan, "blk.1.ffn_gate.weight")->device), '0');
    assert_string_equal(warnings, "the pattern \"exps\" matches no weight\n");
    weft_plan_free(plan);
    weft_model_free(model);
}

/* Gives the threshold, and whether the card was measured for it. */
static int64_t threshold(bool *measured)
{
    cards.launches = 0;
    int64_t offload = place_with(ON_ONE(.layers = 1), NULL).offload;
    *measured = cards.launches > 0;
    return offload;
}

TEST(rates_are_measured_once_and_only_a_fast_card_gets_offload)
{
    bool measured = false;
    if (WEFT_EMULATED) SKIP("an emulated host is slower than any card that a test could wait for");
    setenv("XDG_CACHE_HOME", scratch_path("fast"), 1);
    REQUIRE(threshold(&measured) == 32 && measured);
    REQUIRE(threshold(&measured) == 32 && !measured);

    glob_t kept;
    REQUIRE(glob(scratch_path("fast/weft/rates/*"), 0, NULL, &kept) == 0 && kept.gl_pathc == 1);
    FILE *file = fopen(kept.gl_pathv[0], "r+b");
    REQUIRE(file && fseek(file, 8, SEEK_SET) == 0 && fputs("damage", file) >= 0 && fclose(file) == 0);
    globfree(&kept);
    cards.launch_microseconds = 500000; /* 0.5 GFLOPS */
    REQUIRE(threshold(&measured) == 0 && measured);
    REQUIRE(threshold(&measured) == 0 && !measured);
    assert_int_equal(place_with(ON_ONE(.layers = 1, .offload_batch = 100), NULL).offload, 100);
}

TEST(rates_that_cannot_be_kept_or_measured_do_no_harm)
{
    bool measured = false;
    setenv("XDG_CACHE_HOME", scratch_write_text("a file", ""), 1);
    REQUIRE(threshold(&measured) == 32 && measured);
    cards.launch_microseconds = -1;
    REQUIRE(threshold(&measured) == 0 && measured);
    assert_string_equal(warnings, "");
}

TEST(bad_wishes_are_named)
{
    weft_error error;
    const struct {
        const weft_placer_options *wishes;
        weft_status code;
        const char *words;
    } cases[] = {
        {WEFT_OPTIONS(weft_placer_options, .devices = (const char *[]){"CUDA0"}, .device_count = 1), WEFT_NOT_FOUND,
         "no device 'CUDA0'; the devices are cpu, "},
        {WEFT_OPTIONS(weft_placer_options, .devices = (const char *[]){"card", "gpu"}, .device_count = 2), WEFT_INVALID,
         "card:0 is named twice"},
        {ON_ONE(.overrides = &(weft_override){"x", "card:1"}, .override_count = 1), WEFT_NOT_FOUND,
         "card:1 is not among the devices in use, which are card:0, cpu"},
        {ON_ONE(.overrides = &(weft_override){"ffn_(", "cpu"}, .override_count = 1), WEFT_UNSUPPORTED, "ffn_("},
        {ON_ONE(.overrides = &(weft_override){NULL, "cpu"}, .override_count = 1), WEFT_INVALID, "NULL"},
        {ON_ONE(.shares = (double[]){1, 1}, .share_count = 2), WEFT_INVALID, "2 shares"},
        {ON_ONE(.limit_count = 1), WEFT_INVALID, "NULL"},
        {LIMITED(0, NO_OFFLOAD), WEFT_INVALID, "is 0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_null(weft_placer_plan(weft_placer_new(cases[i].wishes, &error), NULL, NULL, &error));
        ASSERT_ERROR(cases[i].code, cases[i].words);
    }
}

static weft_status place_a_small_graph(weft_error *error)
{
    weft_graph *graph = weft_graph_new();
    weft_value x = weft_input(graph, "x", WEFT_F32, WEFT_SHAPE(weft_symbol(graph, "rows", 1, 64), weft_fixed(8)));
    weft_value weight = weft_weight(graph, "weight", WEFT_F32, WEFT_SHAPE(weft_fixed(8), weft_fixed(8)));
    weft_output(graph, "y", weft_linear(graph, x, weight));
    weft_placer *placer =
        weft_placer_new(ON_ONE(.overrides = &(weft_override){"^w", "cpu"}, .override_count = 1), error);
    weft_plan *plan = weft_placer_plan(placer, graph, WEFT_OPTIONS(weft_plan_options, .offload_symbol = "rows"), error);
    weft_status status = plan ? WEFT_OK : error->code;
    weft_plan_free(plan);
    weft_placer_free(placer);
    weft_graph_free(graph);
    return status;
}

TEST(any_allocation_may_fail_and_nothing_leaks)
{
    weft_error error;
    ASSERT_OK(place_a_small_graph(&error)); /* so that the rates are on disk */
    fail_each_allocation(place_a_small_graph);
}

#define FRESH(test) cmocka_unit_test_setup(test, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(by_default_the_automatic_devices_take_all_that_fits),
        FRESH(layers_are_counted_from_the_output_head_and_dealt_by_shares),
        FRESH(the_context_shrinks_before_a_layer_leaves_the_card),
        FRESH(a_model_that_cannot_fit_says_what_is_missing_before_it_loads),
        FRESH(a_limit_holds_for_all_contexts_together),
        FRESH(a_second_context_loads_nothing_however_the_card_has_filled),
        FRESH(the_first_override_that_matches_counts_and_an_idle_one_is_reported_once),
        FRESH(rates_are_measured_once_and_only_a_fast_card_gets_offload),
        FRESH(rates_that_cannot_be_kept_or_measured_do_no_harm),
        FRESH(bad_wishes_are_named),
        FRESH(any_allocation_may_fail_and_nothing_leaks),
        FRESH(the_context_shrinks_no_further_than_gains_a_layer),
    };
    /* The machine's own cards must not come before these. */
    setenv("OCL_ICD_VENDORS", scratch_folder("no vendors"), 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
