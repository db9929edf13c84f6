/* Conversions to GGUF: what survives, and what a failure leaves behind. */
#include "fixture.h"
#include "support/scratch.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { COUNT = 40 }; /* as far as a window goes */

static weft_status convert(const char *from, const char *name, const weft_convert_options *options, weft_error *error)
{
    weft_model *model = weft_model_open(from, NULL, error);
    weft_status status = model ? weft_model_convert(model, scratch_path(name), options, error) : error->code;
    weft_model_free(model);
    return status;
}

static float *logits_of(const char *path)
{
    int32_t tokens[COUNT];
    random_tokens(3, tokens, COUNT);
    weft_context *context = open_context(path, WEFT_OPTIONS(weft_context_options, F32_CACHE, .capacity = 200));
    float *logits = decode_all(context, 0, tokens, COUNT);
    weft_context_free(context);
    return logits;
}

static void assert_same_logits(const char *path, float *expected, float tolerance)
{
    float *logits = logits_of(path);
    assert_rows_close(logits, expected, COUNT, tolerance);
    free(logits);
    free(expected);
}

TEST(stacked_shifted_transposed_and_interleaved_weights_survive)
{
    weft_error error;
    const char *const folders[] = {MODELS "mixtral",      MODELS "gemma3", MODELS "gpt2",
                                   MODELS "llama-biased", MODELS "llama3", MODELS "phi3"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        ASSERT_OK(convert(folders[i], "model.gguf", NULL, &error));
        assert_same_logits(scratch_path("model.gguf"), logits_of(folders[i]), 2e-4F);
        weft_model *model = weft_model_open(folders[i], NULL, &error);
        ASSERT_OK(
            weft_model_export(model, scratch_path("model.weft"), WEFT_OPTIONS(weft_export_options, F32_CACHE), &error));
        assert_same_logits(scratch_path("model.weft"), logits_of(folders[i]), 0);
        weft_model_free(model);
    }
}

static bool stop_halfway(void *user, const char *what, uint64_t done, uint64_t total)
{
    (void)user, (void)what;
    return done < total / 2;
}

TEST(a_failure_leaves_what_was_there)
{
    weft_error error;
    scratch_folder("out");
    scratch_write_text("out/model.gguf", "precious");
    weft_convert_options *stopping = WEFT_OPTIONS(weft_convert_options, .progress.report = stop_halfway);
    assert_int_equal(convert(MODELS "qwen3", "out/model.gguf", stopping, &error), WEFT_CANCELLED);
    convert(MODELS "qwen3", "out/model.gguf", WEFT_OPTIONS(weft_convert_options, .type = "Q4_0"), &error);
    ASSERT_ERROR(WEFT_INVALID, "not \"Q4_0\"");

    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max}) == 0);
    convert(MODELS "qwen3", "out/model.gguf", NULL, &error);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    ASSERT_ERROR(WEFT_IO, "model.gguf");

    char *kept = scratch_read("out/model.gguf", NULL);
    assert_string_equal(kept, "precious");
    assert_int_equal(scratch_count("out"), 1);
    free(kept);
}

TEST(a_model_keeps_its_own_files_and_needs_no_tokenizer)
{
    weft_error error;
    scratch_folder("in");
    const char *const files[][2] = {{MODELS "qwen2/config.json", "in/config.json"},
                                    {MODELS "qwen2/model.safetensors", "in/model.safetensors"}};
    for (int i = 0; i < 2; i++) {
        size_t bytes = 0;
        REQUIRE(symlink(files[i][0], scratch_path("link")) == 0);
        char *contents = scratch_read("link", &bytes);
        scratch_write(files[i][1], contents, bytes);
        REQUIRE(unlink(scratch_path("link")) == 0);
        free(contents);
    }
    REQUIRE(symlink("in/model.safetensors", scratch_path("link.gguf")) == 0);
    const char *const outputs[] = {"in/config.json", "in/../in/model.safetensors", "link.gguf"};
    for (int i = 0; i < 3; i++) {
        convert(scratch_path("in"), outputs[i], NULL, &error);
        ASSERT_ERROR(WEFT_INVALID, "the model's own file");
    }
    assert_int_not_equal(convert(scratch_path("in"), "in", NULL, &error), WEFT_OK);
    ASSERT_OK(convert(scratch_path("in"), "in/model.gguf", NULL, &error));
    assert_same_logits(scratch_path("in/model.gguf"), logits_of(MODELS "qwen2"), 2e-4F);
    convert(scratch_path("in/model.gguf"), "in/model.gguf", NULL, &error);
    ASSERT_ERROR(WEFT_INVALID, "a GGUF file already");
}

/* Few systems have such a locale installed, but glibc can compile one. */
TEST(a_decimal_comma_changes_nothing)
{
    weft_error error;
    char command[4200];
    scratch_write_text("comma.map", "<code_set_name> TWO\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n");
    scratch_write_text(
        "comma.text", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n");
    snprintf(command, sizeof command, "cd '%s' && localedef -c -f ./comma.map -i ./comma.text ./comma >/dev/null 2>&1",
             scratch_path("."));
    (void)!system(command); /* NOLINT(cert-env33-c): it complains of the missing categories, and writes this one */
    setenv("LOCPATH", scratch_path("."), 1);
    float *expected = logits_of(MODELS "phi3");
    if (!setlocale(LC_NUMERIC, "comma")) {
        free(expected);
        SKIP("localedef made no locale with a decimal comma");
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    ASSERT_OK(convert(MODELS "phi3", "comma.gguf", NULL, &error));
    assert_same_logits(scratch_path("comma.gguf"), logits_of(MODELS "phi3"), 2e-4F);
    assert_same_logits(MODELS "phi3", expected, 0);
    setlocale(LC_NUMERIC, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacked_shifted_transposed_and_interleaved_weights_survive),
        cmocka_unit_test(a_failure_leaves_what_was_there),
        cmocka_unit_test(a_model_keeps_its_own_files_and_needs_no_tokenizer),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
