/* --split tensor, under the real mpirun. */
#include "process.h"
#include "seeded_gguf.h"
#include "support/mpirun.h"

#include <weft/device.h>
#include <weft/npy.h>

#include <jansson.h>

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* It has four key heads, and floats, in which only the order of sums differs. */
#define LLAMA "models/llama-biased"

#define RANKS(count, command) "-n", count, WEFT_PROGRAM, command, "--split", "tensor"
#define MPIRUN(...) WEFT_WITH(IN(.program = require_mpirun()), __VA_ARGS__)
#define SHELL(script) WEFT_WITH(IN(.program = "/bin/sh"), "-c", script, WEFT_PROGRAM)
#define GREEDY "-p", "once upon a time", "-n", "24", "--temp", "0", "--ignore-eos"
#define TOKENS "--tokens", "1,263,0,97,130,5,200,64,33", "-b", "4", "-ctk", "f32", "-ctv", "f32"

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

/* As assert_refused, but mpirun may add lines of its own as it ends the job. */
static void assert_told_once(outcome result, int code, const char *subject, const char *cause)
{
    int lines = (strncmp(result.errors, "weft", strlen("weft")) == 0) + occurrences(result.errors, "\nweft");
    if (result.code != code || lines != 1) FAIL("exit %d, with: %s", result.code, result.errors);
    assert_contains(result.errors, subject);
    assert_contains(result.errors, cause);
    assert_string_equal(result.output, "");
}

/* As the error's root mean square, over that of the first file. */
static double difference(const char *path, const char *other_path)
{
    weft_error error;
    weft_npy *file = weft_npy_open(path, &error), *other = weft_npy_open(other_path, &error);
    ASSERT_MADE(file && other);
    assert_int_equal(weft_npy_tensor(file)->bytes, weft_npy_tensor(other)->bytes);
    const float *expected = weft_npy_tensor(file)->data, *actual = weft_npy_tensor(other)->data;
    double noise = 0, signal = 0;
    for (size_t i = 0; i < weft_npy_tensor(file)->bytes / sizeof(float); i++) {
        noise += pow(actual[i] - expected[i], 2);
        signal += pow(expected[i], 2);
    }
    weft_npy_close(file);
    weft_npy_close(other);
    return sqrt(noise / signal);
}

TEST(ranks_print_the_text_of_one_process_once)
{
    outcome alone = WEFT("run", "-m", LLAMA, GREEDY);
    assert_true(strlen(succeeded(alone)) > 0);
    for (const char *const *count = WORDS("1", "2", "3"); *count; count++) {
        outcome split = MPIRUN(RANKS(*count, "run"), "-m", LLAMA, GREEDY, "--profile");
        assert_string_equal(succeeded(split), alone.output);
        assert_int_equal(occurrences(split.errors, "generated: 24 tokens"), 1);
        assert_int_equal(occurrences(split.errors, "all_reduce") > 0, **count != '1');
    }
}

/* With -s, even ranks that each picked for themselves would agree. */
TEST(an_unseeded_run_from_standard_input_is_that_of_its_seed)
{
    surroundings typed = {require_mpirun(), .input = scratch_write_text("prompt", "once upon a time\n")};
    outcome first = WEFT_WITH(typed, RANKS("2", "run"), "-m", LLAMA, "-f", "-", "-n", "40", "--temp", "3", "-v");
    char seed[24];
    succeeded(first);
    assert_int_equal(occurrences(first.errors, "the seed is "), 1);
    REQUIRE(sscanf(strstr(first.errors, "the seed is "), "the seed is %20[0-9]", seed) == 1);
    outcome again =
        MPIRUN(RANKS("2", "run"), "-m", LLAMA, "-p", "once upon a time", "-n", "40", "--temp", "3", "-s", seed);
    assert_string_equal(succeeded(again), first.output);
}

TEST(rank_0_alone_writes_logits_and_traces)
{
    succeeded(WEFT("logits", "-m", LLAMA, TOKENS, "-o", "whole.npy"));
    succeeded(MPIRUN(RANKS("1", "logits"), "-m", LLAMA, TOKENS, "-o", "split.npy", ":", RANKS("2", "logits"), "-m",
                     LLAMA, TOKENS, "-o", "other.npy"));
    assert_true(difference("whole.npy", "split.npy") < 1e-5);
    succeeded(MPIRUN(RANKS("1", "run"), "-m", LLAMA, "-n", "2", "--trace", "trace.json", ":", RANKS("1", "run"), "-m",
                     LLAMA, "-n", "2", "--trace", "other.json"));
    assert_contains(read_file("trace.json", NULL), "all_gather");
    assert_true(access("other.npy", F_OK) != 0 && access("other.json", F_OK) != 0);
}

TEST(bench_prints_one_report_and_ranks_share_the_cpus)
{
    outcome result = MPIRUN("-x", "WEFT_CPUS=2", RANKS("2", "bench"), "-m", "model.gguf", "-p", "8", "-n", "4", "-r",
                            "2", "-t", "0,2", "-o", "json");
    json_t *report = json_loads(succeeded(result), 0, NULL);
    assert_int_equal(json_array_size(report), 4);
    for (size_t i = 0; i < 4; i++) {
        const json_t *test = json_array_get(report, i);
        assert_int_equal(json_integer_value(json_object_get(test, "n_ranks")), 2);
        assert_int_equal(json_integer_value(json_object_get(test, "n_threads")), 1 + i / 2);
        assert_true(json_real_value(json_object_get(test, "avg_ts")) > 0);
    }
    json_decref(report);
}

TEST(each_rank_takes_its_own_device)
{
    weft_error error;
    weft_device_info info = {.size = sizeof info};
    require_mpirun();
    if (weft_device_find("opencl:1", &info, &error) != WEFT_OK) SKIP("%s", error.message);
    succeeded(WEFT("logits", "-m", LLAMA, TOKENS, "-o", "whole.npy"));
    outcome result = MPIRUN(RANKS("2", "logits"), "-m", LLAMA, TOKENS, "-o", "split.npy", "-dev", "opencl:0,opencl:1",
                            "--memory", "opencl:0=1G,opencl:1=1G", "-v");
    succeeded(result);
    assert_contains(result.errors, "weft: the layers are on opencl:0 3\n");
    assert_contains(result.errors, "weft: rank 1: the layers are on opencl:1 3\n");
    assert_true(difference("whole.npy", "split.npy") < 1e-5);

    succeeded(MPIRUN(RANKS("1", "logits"), "-m", LLAMA, TOKENS, "-o", "split.npy", "-dev", "opencl", "-ngl", "2", ":",
                     RANKS("1", "logits"), "-m", LLAMA, TOKENS, "-o", "split.npy"));
    assert_true(difference("whole.npy", "split.npy") < 1e-5);
}

TEST(every_rank_takes_the_context_that_fits_the_smallest)
{
    write_seeded_gguf("long.gguf", (change){"llama.context_length", COUNT(1 << 18), .tensor = NULL});
    outcome result = MPIRUN(RANKS("1", "run"), "-m", "long.gguf", "-n", "2", "-v", ":", RANKS("1", "run"), "-m",
                            "long.gguf", "-n", "2", "--memory", "cpu=30M");
    succeeded(result);
    assert_contains(result.errors, "weft: rank 1: memory is short, so the context is 32768 tokens");
    assert_contains(result.errors, "weft: a context of 32768 tokens");
}

TEST(a_failure_on_one_rank_is_told_once_and_ends_all)
{
#define ENDLESS RANKS("1", "run"), "-m", "model.gguf", "--ignore-eos"
    write_seeded_gguf("other.gguf", (change){.tensor = "blk.1.ffn_down.weight", .type = WEFT_Q8_0});
    assert_told_once(MPIRUN(ENDLESS, ":", ENDLESS, "-m", "absent.gguf"), 1, "rank 1: ", "absent.gguf");
    assert_told_once(MPIRUN(ENDLESS, ":", ENDLESS, "-m", "other.gguf"), 1, "rank 1", "another model than rank 0");
    assert_told_once(MPIRUN(ENDLESS, ":", ENDLESS, "--memory", "cpu=1K"), 1, "rank 1: model.gguf", "(try ");
    assert_told_once(MPIRUN(ENDLESS, "-f", "absent.txt", ":", ENDLESS), 1, "rank 0: ", "absent.txt");
    assert_told_once(MPIRUN(RANKS("2", "logits"), "-m", LLAMA, TOKENS, "-o", "absent/logits.npy"), 1,
                     "rank 0: ", "absent");
    assert_told_once(MPIRUN("-n", "2", "sh", "-c",
                            "exec \"$0\" run --split tensor -m model.gguf --ignore-eos >/dev/full", WEFT_PROGRAM),
                     1, "rank 0: ", "cannot write to standard output");
    outcome uneven = MPIRUN(ENDLESS, ":", ENDLESS, "-n", "3");
    assert_int_equal(uneven.code, 1);
    assert_int_equal(occurrences(uneven.errors, "the ranks are out of step"), 1);
}

/* The kill comes when the first test is reported, and the second has two hundred times the work. */
TEST(a_rank_that_is_killed_ends_the_job)
{
#define LONG_BENCH "exec \"$0\" bench --split tensor -m model.gguf -p 0 -n 1,200 -r 2000"
    const char *first = LONG_BENCH " >results";
    const char *second = "(until [ -s results ]; do sleep 0.01; done; kill -9 $$) & " LONG_BENCH;
    outcome result =
        MPIRUN("-n", "1", "sh", "-c", first, WEFT_PROGRAM, ":", "-n", "1", "sh", "-c", second, WEFT_PROGRAM);
    assert_int_equal(result.code, 128 + 9);
}

TEST(what_cannot_be_split_is_refused_once)
{
    assert_told_once(MPIRUN(RANKS("3", "run"), "-m", "model.gguf"), 1, "3 ranks are too many", "the model has 2");
    assert_told_once(MPIRUN(RANKS("2", "run"), "-m", "model.gguf", "--temp", "hot"), 2, "--temp", "a number");
    assert_told_once(MPIRUN(RANKS("2", "run"), "-m", "model.gguf", "--rpc", "unix:absent"), 2, "--rpc", "not both");
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "model.weft"));
    assert_told_once(MPIRUN(RANKS("2", "run"), "-m", "model.weft"), 1, "model.weft", "cannot be split");
}

TEST(ranks_that_are_started_wastefully_get_advice)
{
    outcome whole = MPIRUN("-n", "2", WEFT_PROGRAM, "run", "-m", "model.gguf", "-n", "1");
    assert_int_equal(occurrences(whole.errors, "without --split tensor"), 1);
    if (weft_cpu_count() < 2) SKIP("one CPU cannot be left idle");
    outcome bound =
        MPIRUN("--use-hwthread-cpus", "--bind-to", "hwthread", RANKS("1", "run"), "-m", "model.gguf", "-n", "1");
    succeeded(bound);
    assert_contains(bound.errors, "--bind-to none");
}

TEST(the_program_starts_without_mpi_and_says_what_it_lacks)
{
    assert_refused(WEFT("run", "--split", "tensor", "-m", "model.gguf"), 1, "--split tensor", "mpirun -n N");
    assert_refused(WEFT("run", "--split", "rows", "-m", "model.gguf"), 2, "--split", "layer|tensor");
    assert_contains(succeeded(WEFT("run", "--split", "tensor", "--help")), "--split");
    if (WEFT_EMULATED) SKIP("the program is behind an emulator's script");
    const char *libraries = succeeded(WEFT_WITH(IN(.variable = "LD_TRACE_LOADED_OBJECTS=1"), "--version"));
    assert_true(strstr(libraries, "libweft.so") && !strstr(libraries, "libmpi"));
    succeeded(SHELL("mkdir -p bare/lib && cp \"$0\" bare && cp -P \"${0%/*}\"/lib/libweft*.so.* bare/lib"));
    assert_refused(WEFT_WITH(IN(.program = "bare/weft", .variable = "PMIX_RANK=0"), "run", "--split", "tensor", "-m",
                             "model.gguf"),
                   1, "libweft-mpi.so", "install Open MPI");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_print_the_text_of_one_process_once),
        cmocka_unit_test(an_unseeded_run_from_standard_input_is_that_of_its_seed),
        cmocka_unit_test(rank_0_alone_writes_logits_and_traces),
        cmocka_unit_test(bench_prints_one_report_and_ranks_share_the_cpus),
        cmocka_unit_test(each_rank_takes_its_own_device),
        cmocka_unit_test(every_rank_takes_the_context_that_fits_the_smallest),
        cmocka_unit_test(a_failure_on_one_rank_is_told_once_and_ends_all),
        cmocka_unit_test(a_rank_that_is_killed_ends_the_job),
        cmocka_unit_test(what_cannot_be_split_is_refused_once),
        cmocka_unit_test(ranks_that_are_started_wastefully_get_advice),
        cmocka_unit_test(the_program_starts_without_mpi_and_says_what_it_lacks),
    };
    setenv("POCL_DEVICES", "pthread pthread", 1);
    setenv("WEFT_OPENCL", "separate_memory=1", 1);
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
