/* weft export, the commands that take its files, and the example that decodes from one. */
#include "process.h"
#include "seeded_gguf.h"

#include <stdio.h>
#include <unistd.h>

static void assert_same_files(const char *name, const char *other_name)
{
    size_t length = 0, other_length = 0;
    const char *one = read_file(name, &length), *other = read_file(other_name, &other_length);
    REQUIRE(length == other_length && memcmp(one, other, length) == 0);
}

static void assert_same_model(const char *source, const char *file, const char *cache)
{
    succeeded(WEFT("logits", "-m", source, "--tokens", "1,50,9,200", "-ctk", cache, "-o", "source.npy"));
    succeeded(WEFT("logits", "-m", file, "--tokens", "1,50,9,200", "--verify", "-o", "file.npy"));
    assert_same_files("source.npy", "file.npy");
    assert_string_equal(succeeded(WEFT("run", "-m", file, "-p", "a cat", "-n", "12", "--temp", "0", "--no-mmap")),
                        succeeded(WEFT("run", "-m", source, "-p", "a cat", "-n", "12", "--temp", "0", "-ctk", cache)));
    assert_string_equal(succeeded(WEFT("tokenize", "-m", file, "-p", "the cat")),
                        succeeded(WEFT("tokenize", "-m", source, "-p", "the cat")));
}

TEST(an_export_serves_as_its_model_and_is_the_same_each_time)
{
    for (const char *const *source = WORDS("model.gguf", "models/gpt2"); *source; source++) {
        assert_contains(succeeded(WEFT("export", "-m", *source, "-o", "one.weft", "--verify")), "verified");
        succeeded(WEFT("export", "-m", *source, "-o", "two.weft"));
        assert_same_files("one.weft", "two.weft");
        assert_same_model(*source, "one.weft", "f16");
    }
}

TEST(the_cache_type_is_chosen_at_export)
{
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "wide.weft", "-ctk", "f32"));
    assert_same_model("model.gguf", "wide.weft", "f32");
    assert_contains(succeeded(WEFT("bench", "-m", "wide.weft", "-p", "4", "-n", "0", "-r", "1", "-o", "json")),
                    "\"type_k\": \"f32\", \"type_v\": \"f16\"");
    assert_refused(WEFT("run", "-m", "wide.weft", "-p", "a", "-ctk", "f16"), 1, "wide.weft", "with a cache of F32");
}

TEST(external_weights_stay_in_their_file)
{
    size_t inside = 0, outside = 0;
    write_seeded_gguf("weights.gguf", UNCHANGED);
    assert_contains(succeeded(WEFT("export", "-m", "weights.gguf", "-o", "thin.weft", "--external-weights")),
                    "weights.gguf");
    assert_same_model("weights.gguf", "thin.weft", "f16");
    char *weights = read_file("weights.gguf", &outside);
    read_file("thin.weft", &inside);
    REQUIRE(inside < outside / 10);

    weights[outside - 100] ^= 1;
    scratch_write("weights.gguf", weights, outside);
    assert_refused(WEFT("run", "-m", "thin.weft", "-p", "a", "--verify"), 1, "weights.gguf", "data's checksum differs");
    write_seeded_gguf("weights.gguf", (change){"llama.context_length", .value = COUNT(64)});
    assert_refused(WEFT("run", "-m", "thin.weft", "-p", "a"), 1, "thin.weft", "external weights have changed");
    REQUIRE(remove("weights.gguf") == 0);
    assert_refused(WEFT("run", "-m", "thin.weft", "-p", "a"), 1, "weights.gguf", "No such file");
}

TEST(a_bad_export_is_refused_and_loses_nothing)
{
    const char *no_model = WEFT_SOURCE_DIR "/tests/archive/version1/every_op.weft";
    size_t length = 0;
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "good.weft"));
    const char *good = read_file("good.weft", &length);
    scratch_write("cut.weft", good, length / 2);
    assert_refused(WEFT("export", "-m", "model.gguf"), 2, "-o", "needed");
    assert_refused(WEFT("export", "-m", "model.gguf", "-o", "./model.gguf"), 1, "model.gguf", "replace the model");
    assert_refused(WEFT("export", "-m", "model.gguf", "-o", "absent/a.weft"), 1, "absent/a.weft", "No such file");
    assert_refused(WEFT("export", "-m", "good.weft", "-o", "again.weft"), 1, "good.weft", "exported already");
    assert_refused(WEFT("export", "-m", "models/llama", "-o", "a.weft", "--external-weights"), 1, "llama", "a folder");
    assert_refused(WEFT_WITH(IN(.file_limit = length / 2), "export", "-m", "model.gguf", "-o", "good.weft"), 1,
                   "good.weft", "too large");
    assert_memory_equal(read_file("good.weft", &length), good, length);
    assert_refused(WEFT("run", "-m", "cut.weft", "-p", "a"), 1, "cut.weft", "cut short");
    assert_refused(WEFT("run", "-m", no_model, "-p", "a"), 1, "every_op.weft", "no exported language model");
}

static void assert_spared(const char *model, const char *file)
{
    size_t length = 0, length_after = 0;
    const char *before = read_file(file, &length);
    assert_refused(WEFT("logits", "-m", model, "--tokens", "1", "-o", file), 1, file, "would replace");
    assert_refused(WEFT("run", "-m", model, "-p", "a", "-n", "1", "--trace", file), 1, file, "would replace");
    if (!strstr(model, ".weft")) assert_refused(WEFT("export", "-m", model, "-o", file), 1, file, "would replace");
    const char *after = read_file(file, &length_after);
    REQUIRE(length == length_after && memcmp(before, after, length) == 0);
}

TEST(no_output_replaces_a_file_that_the_model_reads)
{
    write_seeded_gguf("outside.gguf", UNCHANGED);
    succeeded(WEFT("export", "-m", "outside.gguf", "-o", "outside.weft", "--external-weights"));
    REQUIRE(symlink("outside.gguf", "link.npy") == 0);
    assert_spared("outside.weft", "outside.gguf");
    assert_spared("outside.weft", "link.npy");

    const char *const *names =
        WORDS("config.json", "generation_config.json", "tokenizer.json", "model.safetensors.index.json",
              "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors");
    char path[128];
    scratch_folder("shards");
    for (const char *const *name = names; *name; name++) {
        size_t length = 0;
        snprintf(path, sizeof path, "models/llama3/%s", *name);
        const char *bytes = read_file(path, &length);
        snprintf(path, sizeof path, "shards/%s", *name);
        scratch_write(path, bytes, length);
    }
    for (const char *const *name = names; *name; name++) {
        snprintf(path, sizeof path, "shards/%s", *name);
        assert_spared("shards", path);
    }
    for (int twice = 0; twice < 2; twice++) succeeded(WEFT("export", "-m", "shards", "-o", "shards/model.weft"));
}

TEST(the_device_flags_are_taken_and_change_nothing)
{
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "plain.weft"));
    succeeded(
        WEFT("export", "-m", "model.gguf", "-o", "placed.weft", "-ngl", "99", "-dev", "cpu", "-t", "1", "--no-mmap"));
    assert_same_files("plain.weft", "placed.weft");
    assert_contains(succeeded(WEFT("export", "--help")), "a GGUF file, a Hugging Face folder");
}

/* The example's tokens are greedy if each is the largest of the model's own logits after those before it. */
TEST(the_example_decodes_greedily_past_the_first_page)
{
    if (WEFT_EMULATED) SKIP("examples are not started under an emulator");
    enum { PROMPT = 3, COUNT = 140 };
    succeeded(WEFT("export", "-m", "model.gguf", "-o", "model.weft"));
    const char *printed =
        succeeded(WEFT_WITH(IN(.program = WEFT_BUILD_DIR "/examples/decode"), "model.weft", "140", "1", "50", "9"));
    char list[8 * COUNT];
    snprintf(list, sizeof list, "1,50,9,%.*s", (int)strcspn(printed, "\n"), printed);
    for (char *space; (space = strchr(list, ' '));) *space = ',';
    succeeded(WEFT("logits", "-m", "model.gguf", "--tokens", list, "-b", "1", "--no-repack", "-o", "all.npy"));

    size_t length = 0;
    float row[SEEDED_VOCABULARY];
    const char *file = read_file("all.npy", &length), *rows = file + length - (PROMPT + COUNT) * sizeof row;
    for (size_t i = 0; i < COUNT; i++) {
        char *end = NULL;
        long token = strtol(printed, &end, 10), best = 0;
        memcpy(row, rows + (PROMPT - 1 + i) * sizeof row, sizeof row);
        for (long other = 1; other < SEEDED_VOCABULARY; other++) best = row[other] > row[best] ? other : best;
        assert_int_equal(token, best);
        printed = end;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_serves_as_its_model_and_is_the_same_each_time),
        cmocka_unit_test(the_cache_type_is_chosen_at_export),
        cmocka_unit_test(external_weights_stay_in_their_file),
        cmocka_unit_test(a_bad_export_is_refused_and_loses_nothing),
        cmocka_unit_test(the_example_decodes_greedily_past_the_first_page),
        cmocka_unit_test(no_output_replaces_a_file_that_the_model_reads),
        cmocka_unit_test(the_device_flags_are_taken_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
