/* The device flags and `weft plan`, on OpenCL devices that act as if their memory were separate. */
#include "base/memory.h"
#include "process.h"
#include "seeded_gguf.h"

#include <weft/device.h>
#include <weft/npy.h>

#include <jansson.h>

#include <math.h>
#include <stdio.h>

enum { LENGTH = 40, MOST_LOGITS = LENGTH * SEEDED_VOCABULARY };

#define PLAN(...) parse(succeeded(WEFT("plan", "-m", "model.gguf", "--json", __VA_ARGS__)))

static void need_device(const char *name)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    if (weft_device_find(name, &info, &error) != WEFT_OK) SKIP("%s", error.message);
}

static json_t *parse(const char *text)
{
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    if (!value) FAIL("%s in: %s", error.text, text);
    return value;
}

static json_t *item(const json_t *object, const char *list, size_t index, const char *key)
{
    json_t *value = json_object_get(json_array_get(json_object_get(object, list), index), key);
    if (!value) FAIL("there is no %s[%zu].%s", list, index, key);
    return value;
}

#define NUMBER(...) json_integer_value(item(__VA_ARGS__))
#define TEXT(...) json_string_value(item(__VA_ARGS__))

/* The first batch is large enough to be offloaded, and the second, which reads the first's cache, is not. */
static size_t get_logits(const char *model, const char *const *flags, float *logits)
{
    weft_error error;
    char tokens[LENGTH * 5] = "1";
    for (unsigned i = 1; i < LENGTH; i++) snprintf(tokens + strlen(tokens), 5, ",%u", i * 7 % 250);
    const char *words[32] = {"logits", "-m", model,  "--tokens", tokens, "-o", "logits.npy",
                             "-b",     "36", "-ctk", "f32",      "-ctv", "f32"};
    for (size_t i = 0; flags[i]; i++) words[13 + i] = flags[i];
    succeeded(finish(start(IN(0), words)));
    weft_npy *npy = weft_npy_open("logits.npy", &error);
    ASSERT_MADE(npy);
    size_t bytes = weft_npy_tensor(npy)->bytes;
    memcpy(logits, weft_npy_tensor(npy)->data, bytes);
    weft_npy_close(npy);
    return bytes / sizeof *logits;
}

/* Tolerances are for the error's root mean square, as a share of the logits'. In floats only the order of sums differs.
 * Before a quantized product the CPU rounds activations to 8 bits, which moves its own logits 2 to 3% from exact ones;
 * two such errors together stay under 5%. */
static const struct {
    const char *path;
    double tolerance;
} models[] = {{"models/gpt2", 1e-5}, {"models/llama3", 1e-5}, {"model.gguf", 0.05}};

static void assert_like_the_cpu(const char *const *flags, bool same_bits)
{
    static float expected[MOST_LOGITS], actual[MOST_LOGITS];
    for (size_t m = 0; m < WEFT_COUNT(models); m++) {
        size_t count = get_logits(models[m].path, WORDS("-dev", "none"), expected);
        assert_int_equal(get_logits(models[m].path, flags, actual), count);
        double noise = 0, signal = 0;
        for (size_t i = 0; i < count; i++) {
            noise += pow(actual[i] - expected[i], 2);
            signal += pow(expected[i], 2);
        }
        /* No difference at all means that the CPU did the work. */
        double share = sqrt(noise / signal);
        if (!(share <= models[m].tolerance) || (share == 0) != same_bits)
            FAIL("%s is off by %g of its logits", models[m].path, share);
    }
}

TEST(no_layers_half_and_all_give_the_logits_of_the_cpu)
{
    need_device("opencl:0");
    assert_like_the_cpu(WORDS("-dev", "opencl:0", "-ngl", "0", "--offload-batch", "0"), true);
    assert_like_the_cpu(WORDS("-dev", "opencl:0", "-ngl", "2", "--offload-batch", "0"), false);
    assert_like_the_cpu(WORDS("-dev", "opencl:0", "-ngl", "all"), false);
}

TEST(two_devices_give_the_logits_of_the_cpu)
{
    need_device("opencl:1");
    assert_like_the_cpu(WORDS("-dev", "opencl:0,opencl:1", "-ngl", "all", "--no-mmap"), false);
    json_t *plan = PLAN("-dev", "OpenCL0,OpenCL1", "-ts", "1/3");
    assert_string_equal(TEXT(plan, "layers", 0, "device"), "opencl:0");
    assert_string_equal(TEXT(plan, "layers", 1, "device"), "opencl:1");
    json_decref(plan);
}

TEST(forced_offload_and_overrides_give_the_logits_of_the_cpu)
{
    need_device("opencl:0");
    assert_like_the_cpu(WORDS("-dev", "opencl:0", "-ngl", "0", "--offload-batch", "8"), false);
    assert_like_the_cpu(WORDS("-dev", "opencl:0", "-ot", "ffn_(up|down)=CPU", "--offload-batch", "8"), false);
}

TEST(weights_that_are_read_give_the_bits_of_mapped_ones)
{
    assert_like_the_cpu(WORDS("-dev", "none", "--no-mmap"), true);
}

TEST(all_layers_leave_the_cpu_no_split)
{
    need_device("opencl:0");
    for (size_t m = 0; m < WEFT_COUNT(models); m++) {
        json_t *plan = parse(succeeded(WEFT("plan", "-m", models[m].path, "--json", "-dev", "opencl", "-ngl", "99")));
        REQUIRE(NUMBER(plan, "runs", 0, "splits") == 1 && NUMBER(plan, "runs", 0, "most_bytes") == 0);
        REQUIRE(NUMBER(plan, "devices", 1, "weights") == 0 && NUMBER(plan, "devices", 1, "scratch") == 0);
        json_decref(plan);
    }
}

/* The model's width is 256, and a block's cache is keys and values of 128 halves at each of 256 positions. */
TEST(a_plan_counts_what_lives_on_each_device_and_what_moves)
{
    need_device("opencl:0");
    json_t *plan =
        PLAN("-dev", "opencl", "-ngl", "1", "--offload-batch", "16", "-ot", "blk\\.\\d{1,2}\\.attn_norm=opencl:0");
    assert_string_equal(TEXT(plan, "layers", 2, "name"), "blk.1");
    assert_string_equal(TEXT(plan, "layers", 2, "device"), "cpu");
    assert_string_equal(TEXT(plan, "layers", 3, "device"), "opencl:0");
    assert_int_equal(NUMBER(plan, "devices", 0, "weights"), SEEDED_VOCABULARY * 256 / 32 * 34 + 3 * 256 * 4);
    assert_int_equal(NUMBER(plan, "devices", 1, "cache"), 2 * 2 * 128 * 2 * SEEDED_CONTEXT);
    REQUIRE(NUMBER(plan, "runs", 1, "weight_bytes") > NUMBER(plan, "runs", 0, "weight_bytes"));
    json_decref(plan);

    plan = PLAN("-dev", "opencl", "-ngl", "1", "--offload-batch", "0");
    REQUIRE(NUMBER(plan, "runs", 0, "splits") == 2 &&
            NUMBER(plan, "runs", 0, "most_bytes") == 256 * 4 * SEEDED_CONTEXT);
    json_decref(plan);
    const char *text =
        succeeded(WEFT("plan", "-m", "model.gguf", "-dev", "opencl", "-ngl", "1", "--offload-batch", "0"));
    assert_contains(text, "cpu          embedding to blk.1\nopencl:0     output\n");
    assert_contains(text, "has 2 splits");
}

TEST(a_processor_under_opencl_is_used_only_when_named)
{
    weft_device_info info = {.size = sizeof info};
    if (weft_device_automatic(1, &info, NULL) == WEFT_OK) SKIP("this machine has %s", info.name);
    outcome result = WEFT("plan", "-m", "model.gguf", "-ngl", "99");
    assert_contains(succeeded(result), "0 of 3 layers off the CPU");
    assert_contains(result.errors, "no GPU was found");
    assert_contains(WEFT("plan", "-m", "model.gguf", "--offload-batch", "32").errors, "no GPU was found, so no batch");
}

TEST(bench_reports_the_placement)
{
    need_device("opencl:0");
    json_t *results = parse(succeeded(WEFT("bench", "-m", "model.gguf", "-p", "8", "-n", "0", "-r", "1", "-o", "json",
                                           "-dev", "opencl", "-ngl", "0,2", "--offload-batch", "4")));
    int layers = 0, offload = 0;
    const char *cpu = NULL, *shared = NULL;
    REQUIRE(json_unpack(results, "[{ss}{sisiss}!]", "placement", &cpu, "n_gpu_layers", &layers, "offload_batch",
                        &offload, "placement", &shared) == 0);
    REQUIRE(layers == 2 && offload == 4);
    assert_string_equal(cpu, "cpu 3");
    assert_string_equal(shared, "cpu 1, opencl:0 2");
    json_decref(results);
}

TEST(the_ceilings_of_the_cpu_give_no_share_to_other_devices)
{
    need_device("opencl:0");
    outcome result = WEFT("bench", "-m", "model.gguf", "-p", "0", "-n", "2", "-r", "1", "--limits", "-dev", "opencl",
                          "-ngl", "0,2", "--offload-batch", "0");
    const char *shared = strstr(succeeded(result), "opencl:0 2");
    REQUIRE(shared && strchr(result.output, '%') && !strchr(shared, '%'));
    assert_contains(shared, "|        - |                - |\n");
    assert_contains(result.errors, "get no shares");
}

TEST(a_model_that_cannot_fit_names_the_flags_that_would_help)
{
    assert_refused(WEFT("run", "-m", "model.gguf", "-dev", "none", "--memory", "CPU=0.5MiB"), 1, "it may use 0.5 MiB",
                   "a larger --memory; a smaller context with -c");
    need_device("opencl:0");
    assert_refused(
        WEFT_WITH(IN(.variable = "WEFT_OPENCL=memory=1M"), "plan", "-m", "model.gguf", "-dev", "opencl", "-ngl", "all"),
        1, "opencl:0 lacks", "fewer layers with -ngl");
}

TEST(malformed_device_flags_are_wrong_calls)
{
    static const char *const calls[][2] = {
        {"-ngl", "half"},       {"-ngl", "-3"},           {"-ngl", "1,2"},          {"-ngl", ""},
        {"-dev", "cpu,"},       {"-ts", "3:1"},           {"-ts", "1,-1"},          {"-ts", "nan"},
        {"-ot", "ffn"},         {"-ot", "ffn="},          {"--memory", "4G"},       {"--memory", "cpu=0"},
        {"--memory", "cpu=4X"}, {"--memory", "cpu=1e30"}, {"--offload-batch", "x"},
    };
    for (size_t i = 0; i < WEFT_COUNT(calls); i++)
        assert_refused(WEFT("run", "-m", "model.gguf", calls[i][0], calls[i][1]), 2, calls[i][0], "takes");
    assert_refused(WEFT("plan", "-m", "model.gguf", "-ot", "ffn=abacus"), 1, "abacus", "the devices are cpu");
    succeeded(WEFT("tokenize", "-m", "model.gguf", "-p", "a", "-ngl", "99", "--no-mmap"));
}

TEST(a_verbose_plan_lists_each_weight_and_stage)
{
    need_device("opencl:0");
    const char *text =
        succeeded(WEFT("plan", "-m", "model.gguf", "-v", "-dev", "opencl", "-ngl", "1", "--offload-batch", "16"));
    assert_contains(text, "opencl:0        1.0 KiB output_norm.weight\n");
    assert_contains(text, " steps on cpu\n  up to ");
    assert_contains(text, " from cpu to opencl:0: blk.0.ffn_down.weight");
}

TEST(wishes_that_need_a_device_get_a_warning_on_the_cpu_alone)
{
    assert_contains(WEFT("plan", "-m", "model.gguf", "-dev", "cpu", "-ngl", "5").errors,
                    "every layer stays on the CPU");
    assert_contains(WEFT("plan", "-m", "model.gguf", "-dev", "none", "--offload-batch", "32").errors,
                    "no batch is offloaded");
    assert_string_equal(WEFT("plan", "-m", "model.gguf", "-dev", "cpu", "-ngl", "0", "--offload-batch", "0").errors,
                        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_layers_half_and_all_give_the_logits_of_the_cpu),
        cmocka_unit_test(two_devices_give_the_logits_of_the_cpu),
        cmocka_unit_test(forced_offload_and_overrides_give_the_logits_of_the_cpu),
        cmocka_unit_test(weights_that_are_read_give_the_bits_of_mapped_ones),
        cmocka_unit_test(all_layers_leave_the_cpu_no_split),
        cmocka_unit_test(a_plan_counts_what_lives_on_each_device_and_what_moves),
        cmocka_unit_test(a_processor_under_opencl_is_used_only_when_named),
        cmocka_unit_test(bench_reports_the_placement),
        cmocka_unit_test(the_ceilings_of_the_cpu_give_no_share_to_other_devices),
        cmocka_unit_test(a_model_that_cannot_fit_names_the_flags_that_would_help),
        cmocka_unit_test(malformed_device_flags_are_wrong_calls),
        cmocka_unit_test(a_verbose_plan_lists_each_weight_and_stage),
        cmocka_unit_test(wishes_that_need_a_device_get_a_warning_on_the_cpu_alone),
    };
    setenv("POCL_DEVICES", "pthread pthread", 1);
    setenv("WEFT_OPENCL", "separate_memory=1", 1);
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
