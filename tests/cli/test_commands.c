/* What each subcommand prints and writes. */
#include "base/memory.h"
#include "process.h"
#include "seeded_gguf.h"

#include <weft/npy.h>

#include <jansson.h>

#include <math.h>
#include <stdio.h>

#define RUN(...) succeeded(WEFT("run", "-m", "model.gguf", "--ignore-eos", "-n", "12", __VA_ARGS__))

TEST(every_command_has_help)
{
    const char *overview = succeeded(WEFT("--help"));
    for (const char **name = WORDS("run", "tokenize", "logits", "bench", "plan", "inspect", "devices"); *name; name++) {
        char usage[64];
        snprintf(usage, sizeof usage, "Usage: weft %s ", *name);
        assert_contains(overview, *name);
        assert_contains(succeeded(WEFT(*name, "--help")), usage);
    }
    assert_contains(succeeded(WEFT("--version")), weft_version());
}

TEST(tokenize_takes_exact_bytes)
{
    assert_string_equal(succeeded(WEFT("tokenize", "-m", "model.gguf", "-p", "ab</s>", "--ids")),
                        "[1, 259, 260, 261, 2]\n");
    assert_string_equal(
        succeeded(WEFT("tokenize", "-m", "model.gguf", "-p", "<s>", "--ids", "--no-bos", "--no-parse-special")),
        "[259, 63, 278, 65]\n");
    assert_string_equal(succeeded(WEFT("tokenize", "-m", "model.gguf", "-p", "", "--ids", "--no-bos")), "[]\n");
    scratch_write("bytes", "\0\xFF\r\n", 4);
    assert_string_equal(succeeded(WEFT("tokenize", "-m", "model.gguf", "-f", "bytes", "--no-bos")),
                        "   259 \" \"\n     3 \"\\u0000\"\n   258 \"\\xFF\"\n    16 \"\\r\"\n    13 \"\\n\"\n");
}

TEST(sampling_follows_the_seed_and_the_flags)
{
    const char *greedy = RUN("-p", "-a b", "--temp", "0");
    assert_true(strlen(greedy) > 0);
    assert_string_equal(RUN("-p", "-a b", "--top-k", "1"), greedy);
    assert_string_equal(RUN("-p", "-a b", "--top-p", "0"), greedy);
    assert_string_equal(RUN("-p", "-a b", "--min-p", "1"), greedy);
    assert_string_not_equal(RUN("-p", "-a b", "--temp", "0", "--repeat-penalty", "0.1"), greedy);
    assert_string_equal(RUN("-s", "7"), RUN("--seed=7"));
    assert_string_not_equal(RUN("-s", "7"), RUN("-s", "8"));
    assert_string_equal(RUN("-n", "0"), "");
}

TEST(a_prompt_file_reads_as_its_editor_shows_it)
{
    const char *expected = RUN("--temp", "0", "-p", "a\nb");
    assert_string_not_equal(RUN("--temp", "0", "-p", "a\r\nb"), expected);
    scratch_write("unix.txt", "a\nb\n", 4);
    scratch_write("windows.txt",
                  "\xEF\xBB\xBF"
                  "a\r\nb\r\n",
                  9);
    scratch_write("utf-16.txt",
                  "\xFF\xFE"
                  "a\0\r\0\n\0b\0",
                  10);
    for (const char **file = WORDS("unix.txt", "windows.txt", "utf-16.txt"); *file; file++)
        assert_string_equal(RUN("--temp", "0", "-f", *file), expected);
    outcome piped = WEFT_WITH(IN(.input = "unix.txt"), "run", "-m", "model.gguf", "--ignore-eos", "-n", "12", "--temp",
                              "0", "-f", "-");
    assert_string_equal(succeeded(piped), expected);
}

TEST(a_full_context_ends_the_text_and_says_so)
{
    outcome result = WEFT("run", "-m", "models/gpt2", "--ignore-eos", "-c", "10");
    succeeded(result);
    assert_contains(result.errors, "the context of 10 tokens is full");
    assert_contains(result.errors, "prompt: 1 token,");
    assert_contains(result.errors, "generated: 10 tokens");
}

enum { LENGTH = 140, LOGIT_COUNT = LENGTH * SEEDED_VOCABULARY };

static void get_logits(const char *threads, const char *batch, float *logits)
{
    weft_error error;
    char tokens[LENGTH * 5] = "1";
    for (unsigned i = 1; i < LENGTH; i++) snprintf(tokens + strlen(tokens), 5, ",%u", i * i % SEEDED_VOCABULARY);
    outcome result = WEFT_WITH(IN(.variable = "WEFT_CPUS=3"), "logits", "-m", "model.gguf", "--tokens", tokens, "-t",
                               threads, "-b", batch, "-o", "logits.npy");
    assert_string_equal(succeeded(result), "");
    weft_npy *npy = weft_npy_open("logits.npy", &error);
    ASSERT_MADE(npy);
    const weft_tensor *tensor = weft_npy_tensor(npy);
    REQUIRE(tensor->type == WEFT_F32 && tensor->rank == 2);
    REQUIRE(tensor->shape[0] == LENGTH && tensor->shape[1] == SEEDED_VOCABULARY);
    memcpy(logits, tensor->data, tensor->bytes);
    weft_npy_close(npy);
}

TEST(logits_have_the_same_bits_on_any_threads_and_agree_across_batches)
{
    static float batched[LOGIT_COUNT], single[LOGIT_COUNT], other[LOGIT_COUNT];
    get_logits("1", "512", batched);
    get_logits("1", "1", single);
    for (const char **threads = WORDS("2", "3"); *threads; threads++) {
        get_logits(*threads, "512", other);
        assert_memory_equal(other, batched, sizeof other);
        get_logits(*threads, "1", other);
        assert_memory_equal(other, single, sizeof other);
    }
    /* A difference in the last bit can change how an activation rounds to 8 bits. */
    double noise = 0, signal = 0;
    for (size_t i = 0; i < LOGIT_COUNT; i++) {
        noise += pow(batched[i] - single[i], 2);
        signal += pow(batched[i], 2);
    }
    assert_true(sqrt(noise / signal) < 0.02);
}

static json_t *parse_array(const char *text)
{
    json_t *array = json_loads(text, 0, NULL);
    if (!json_is_array(array)) FAIL("no JSON array: %s", text);
    return array;
}

TEST(bench_runs_each_combination)
{
    static const int expected[][3] = {{8, 0, 0}, {4, 0, 0}, {0, 2, 0}, {8, 0, 5}, {4, 0, 5}, {0, 2, 5}};
    write_seeded_gguf("a \"b\"\\\n\xFF.gguf", UNCHANGED);
    json_t *results = parse_array(succeeded(WEFT("bench", "-m", "a \"b\"\\\n\xFF.gguf", "-p", "8,0", "-p", "4", "-n",
                                                 "2", "-d", "0,5", "-t", "1,2", "-r", "2", "-o", "json")));
    assert_int_equal(json_array_size(results), 2 * WEFT_COUNT(expected));
    for (size_t i = 0; i < json_array_size(results); i++) {
        int sizes[3];
        double mean = 0, deviation = -1;
        const char *name = NULL;
        REQUIRE(json_unpack(json_array_get(results, i), "{s:i, s:i, s:i, s:f, s:f, s:s}", "n_prompt", &sizes[0],
                            "n_gen", &sizes[1], "n_depth", &sizes[2], "avg_ts", &mean, "stddev_ts", &deviation,
                            "model_filename", &name) == 0);
        assert_memory_equal(sizes, expected[i % WEFT_COUNT(expected)], sizeof sizes);
        assert_true(mean > 0 && deviation >= 0);
        assert_string_equal(name, "a \"b\"\\\n\xEF\xBF\xBD.gguf");
    }
    json_decref(results);
    assert_contains(succeeded(WEFT("bench", "-m", "model.gguf", "-p", "0", "-n", "3", "-d", "2", "-r", "1")),
                    " tg3 @ d2 |");
    assert_string_equal(succeeded(WEFT("bench", "-m", "model.gguf", "-p", "0", "-n", "0", "-o", "json")), "[]\n");
    assert_string_equal(succeeded(WEFT("bench", "-m", "model.gguf", "-p", "0", "-n", "0", "--json")), "[]\n");
}

TEST(devices_lists_the_cpu)
{
    json_t *devices = parse_array(succeeded(WEFT("devices", "--json")));
    const char *name = NULL, *description = NULL, *kind = NULL;
    json_int_t free_bytes = 0, total_bytes = 0;
    REQUIRE(json_unpack(devices, "[{s:s, s:s, s:s, s:I, s:I}]", "name", &name, "description", &description, "kind",
                        &kind, "memory_free", &free_bytes, "memory_total", &total_bytes) == 0);
    assert_string_equal(name, "cpu");
    assert_string_equal(kind, "cpu");
    assert_true(free_bytes > 0 && free_bytes <= total_bytes);
    assert_contains(succeeded(WEFT("devices")), description);
    json_decref(devices);
}

TEST(inspect_shows_each_kind_of_file_and_escapes_its_text)
{
    write_seeded_gguf("named.gguf", (change){"odd\033]0;key", .value = WORD("é\n\033[2J\xC2\x9B\xE2\x80\x8B\xFF\"\0")});
    const char *summary = succeeded(WEFT("inspect", "named.gguf"));
    assert_contains(summary, "model: llama, 0.9 M parameters, 2 layers");
    assert_contains(summary, "odd\\u001b]0;key");
    assert_contains(summary, "string \"é\\n\\u001b[2J\\u009b\\u200b\\xFF\\\"\\u0000\"\n");
    assert_contains(summary, "string[286] \"<unk>\", \"<s>\"");
    assert_contains(summary, "Q6_K      26.2 KiB  [128, 256]\n");

    write_seeded_gguf("other.gguf", (change){"general.architecture", .value = WORD("mamba")});
    assert_contains(succeeded(WEFT("inspect", "other.gguf")), "none that weft runs");
    assert_contains(succeeded(WEFT("inspect", "-m", "models/llama3")), "in 2 files\nmodel: llama");
    assert_contains(succeeded(WEFT("inspect", "models/gpt2/model.safetensors")), "transformer.wpe.weight");
    succeeded(WEFT("logits", "-m", "model.gguf", "--tokens", "[1, 2]", "-o", "two.npy"));
    assert_contains(succeeded(WEFT("inspect", "two.npy")), "[2, 286]");
}

TEST(the_examples_run)
{
    if (WEFT_EMULATED) SKIP("only weft itself is started through the emulator");
    assert_string_equal(succeeded(WEFT_WITH(IN(.program = WEFT_BUILD_DIR "/examples/graph"), NULL)),
                        "14.5 1\n10.5 0\n");
    outcome streamed = WEFT_WITH(IN(.program = WEFT_BUILD_DIR "/examples/stream"), "model.gguf", "abc");
    outcome expected = WEFT("run", "-m", "model.gguf", "-p", "abc", "-n", "64", "--temp", "0");
    assert_true(expected.output_length > 0);
    assert_int_equal(streamed.output_length, expected.output_length + 1);
    assert_memory_equal(succeeded(streamed), succeeded(expected), expected.output_length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help),
        cmocka_unit_test(tokenize_takes_exact_bytes),
        cmocka_unit_test(sampling_follows_the_seed_and_the_flags),
        cmocka_unit_test(a_prompt_file_reads_as_its_editor_shows_it),
        cmocka_unit_test(a_full_context_ends_the_text_and_says_so),
        cmocka_unit_test(logits_have_the_same_bits_on_any_threads_and_agree_across_batches),
        cmocka_unit_test(bench_runs_each_combination),
        cmocka_unit_test(devices_lists_the_cpu),
        cmocka_unit_test(inspect_shows_each_kind_of_file_and_escapes_its_text),
        cmocka_unit_test(the_examples_run),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
