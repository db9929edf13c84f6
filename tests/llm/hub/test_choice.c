/* Which names are taken, and which of a repository's files each brings. */
#include "mock_hub.h"

#include "base/memory.h"

#include <stdio.h>

#define ADD_FILES(...) add_files((const char *[]){__VA_ARGS__, NULL})

static weft_error error;

static void add_files(const char *const *paths)
{
    for (; *paths; paths++) add_weights(*paths, 100);
}

static void assert_resolves(const char *model, const char *expected)
{
    const char *path = resolve(model, NULL, &error);
    ASSERT_MADE(path);
    assert_string_equal(path, expected);
}

TEST(a_path_is_copied_as_it_is)
{
    assert_false(weft_hub_is_name("./hf:owner/model"));
    assert_false(weft_hub_is_name(NULL));
    char *path = weft_hub_resolve("./hf:owner/model", NULL, &error);
    assert_string_equal(path, "./hf:owner/model");
    weft_free(path);
    assert_null(weft_hub_resolve(NULL, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "NULL");
}

TEST(a_malformed_name_is_refused_before_any_request)
{
    char long_name[200];
    snprintf(long_name, sizeof long_name, "hf:owner/%097d", 0);
    const char *names[] = {
        "hf:",       "hf:gpt2",  "hf:/a",    "hf:a/",     "hf:a/b:",   "hf:a/b/c", "hf:../b", "hf:a/..",
        "hf:a--b/c", "hf:a/b c", "hf:a/b?x", "hf:a/b\nc", "hf:a/b..c", "hf:a/-b",  long_name};
    for (size_t i = 0; i < WEFT_COUNT(names); i++) {
        assert_null(resolve(names[i], NULL, &error));
        ASSERT_ERROR(WEFT_INVALID, "hf:OWNER/NAME");
    }
    assert_int_equal(hub.requests, 0);
}

TEST(the_default_is_q4_k_m_and_nothing_else_comes)
{
    ADD_FILES("m-Q8_0.gguf", "mmproj-m-Q4_K_M.gguf", "m-Q4_K_M.gguf", "model.safetensors", "config.json");
    assert_resolves(MODEL, SNAPSHOT "/m-Q4_K_M.gguf");
    assert_string_equal(files_under(SNAPSHOT), "m-Q4_K_M.gguf");
}

TEST(a_quant_is_a_whole_word_in_either_case)
{
    ADD_FILES("m-BF16.gguf", "m.f16.gguf", "m-Q4_K_M.gguf", "m-Q4_K_S.gguf", "m-Q4_0_4_4.gguf", "m_q4_0.gguf",
              "m-UD-Q4_K_S.gguf", "m-UD-Q2_K_XL.gguf", "Q6_K/m.gguf");
    const char *cases[][2] = {
        {MODEL ":F16", SNAPSHOT "/m.f16.gguf"},   {MODEL ":bf16", SNAPSHOT "/m-BF16.gguf"},
        {MODEL ":Q4_0", SNAPSHOT "/m_q4_0.gguf"}, {MODEL ":Q2_K_XL", SNAPSHOT "/m-UD-Q2_K_XL.gguf"},
        {MODEL ":Q6_K", SNAPSHOT "/Q6_K/m.gguf"}, {MODEL ":m-Q4_K_S.gguf", SNAPSHOT "/m-Q4_K_S.gguf"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) assert_resolves(cases[i][0], cases[i][1]);
    assert_null(resolve(MODEL ":Q4_K", NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "no Q4_K file");
    assert_null(resolve(MODEL ":Q4_K_S", NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "QUANT: m-Q4_K_S.gguf, m-UD-Q4_K_S.gguf");
}

TEST(a_miss_lists_quants_that_each_work)
{
    ADD_FILES("Big-7B-Q8_0.gguf", "Big-7B-UD-Q8_0.gguf", "F16/Big-7B-F16-00001-of-00002.gguf",
              "F16/Big-7B-F16-00002-of-00002.gguf", "mmproj-F16.gguf", "imatrix.gguf");
    assert_null(resolve(MODEL, NULL, &error));
    assert_string_equal(error.message, MODEL ": there is no Q4_K_M file; QUANT may be Q8_0, UD-Q8_0, F16");
    assert_resolves(MODEL ":Q8_0", SNAPSHOT "/Big-7B-Q8_0.gguf");
    assert_resolves(MODEL ":UD-Q8_0", SNAPSHOT "/Big-7B-UD-Q8_0.gguf");
    assert_resolves(MODEL ":F16", SNAPSHOT "/F16/Big-7B-F16-00001-of-00002.gguf");
    assert_holds(SNAPSHOT "/F16/Big-7B-F16-00002-of-00002.gguf", &hub.files[3]);
}

TEST(a_long_list_of_quants_is_cut_with_a_mark)
{
    static char paths[40][64];
    for (int i = 0; i < 40; i++) {
        snprintf(paths[i], sizeof paths[i], "%d-%040d.gguf", i, 0);
        add_weights(paths[i], 10);
    }
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "...");
}

TEST(a_lone_gguf_needs_no_quant_and_may_have_any_name)
{
    const mock_file *file = add_weights("my model #1 (100%?) é.gguf", 100);
    assert_resolves(MODEL, SNAPSHOT "/my model #1 (100%?) é.gguf");
    assert_holds(SNAPSHOT "/my model #1 (100%?) é.gguf", file);
}

TEST(a_whole_file_is_taken_over_its_shards)
{
    ADD_FILES("m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m-00002-of-00002.gguf", "m-q4_k_m.gguf");
    assert_resolves(MODEL, SNAPSHOT "/m-q4_k_m.gguf");
    assert_int_equal(hub.downloads, 1);
}

TEST(a_missing_shard_is_named_before_any_download)
{
    ADD_FILES("m-Q4_K_M-00001-of-00003.gguf", "m-Q4_K_M-00003-of-00003.gguf");
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "m-Q4_K_M-00002-of-00003.gguf");
    assert_int_equal(hub.downloads, 0);
}

TEST(a_folder_gets_its_tokenizer_alone_or_with_its_weights)
{
    ADD_FILES("README.md", "pytorch_model.bin", "onnx/config.json", "onnx/model.safetensors", "m-Q8_0.gguf",
              "tokenizer.json", "model.safetensors", "config.json", "tokenizer_config.json");
    hub.page_size = 2;
    ASSERT_MADE(resolve(MODEL, WEFT_OPTIONS(weft_hub_options, .tokenizer_only = true), &error));
    assert_string_equal(files_under(SNAPSHOT), "config.json tokenizer.json tokenizer_config.json");
    assert_resolves(MODEL, SNAPSHOT);
    assert_string_equal(files_under(SNAPSHOT), "config.json model.safetensors tokenizer.json tokenizer_config.json");
    assert_int_equal(hub.downloads, 4);
}

TEST(an_index_names_the_shards)
{
    ADD_FILES("config.json", "consolidated.safetensors", "a.safetensors", "b.safetensors");
    add_text("model.safetensors.index.json",
             "{\"weight_map\": {\"x\": \"a.safetensors\", \"y\": \"b.safetensors\", \"z\": \"a.safetensors\"}}");
    assert_resolves(MODEL, SNAPSHOT);
    assert_string_equal(files_under(SNAPSHOT), "a.safetensors b.safetensors config.json model.safetensors.index.json");

    setenv("HF_HUB_OFFLINE", "1", 1);
    assert_resolves(MODEL, SNAPSHOT);
    REQUIRE(remove(blob_path(&hub.files[3], "")) == 0);
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "b.safetensors is missing");
}

TEST(a_repository_without_a_model_says_what_it_lacks)
{
    ADD_FILES("pytorch_model.bin");
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "neither a GGUF file nor model.safetensors");
    assert_null(resolve(MODEL, WEFT_OPTIONS(weft_hub_options, .tokenizer_only = true), &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "no tokenizer.json");
    ADD_FILES("model.safetensors");
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "no config.json");
    assert_null(resolve(MODEL ":Q8_0", NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "leave out :Q8_0");
    assert_int_equal(hub.downloads, 0);
}

TEST(no_name_from_the_server_leaves_the_cache)
{
    ADD_FILES("../../../../m-Q4_K_M.gguf", "/m-Q4_K_M.gguf", "a/../../m-Q4_K_M.gguf", "./m-Q4_K_M.gguf");
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "neither a GGUF");

    mock_file *file = add_weights("m-Q8_0.gguf", 100);
    memcpy(file->hash, "../../../", strlen("../../../"));
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_DENIED, "withholds its hash");

    hub.commit = "../../../9abcdef0123456789abcdef01234567";
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "names no commit");
    assert_string_equal(files_under("."), "");

    hub.commit = COMMIT;
    ADD_FILES("config.json", "../../../../x.safetensors");
    add_text("model.safetensors.index.json", "{\"weight_map\": {\"x\": \"../../../../x.safetensors\"}}");
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "x.safetensors is missing");
    assert_null(strstr(files_under("."), "x.safetensors"));
}

/* Progress reports and the model's path would carry it to a terminal. */
TEST(a_file_whose_name_cannot_be_shown_is_passed_over)
{
    ADD_FILES("m\u2028-Q4_K_M.gguf",
              "m\xc2\x9b"
              "2J-Q4_K_M.gguf",
              "caf\u00e9-Q8_0.gguf");
    assert_resolves(MODEL, SNAPSHOT "/caf\u00e9-Q8_0.gguf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(a_path_is_copied_as_it_is),
        HUB_TEST(a_malformed_name_is_refused_before_any_request),
        HUB_TEST(the_default_is_q4_k_m_and_nothing_else_comes),
        HUB_TEST(a_quant_is_a_whole_word_in_either_case),
        HUB_TEST(a_miss_lists_quants_that_each_work),
        HUB_TEST(a_long_list_of_quants_is_cut_with_a_mark),
        HUB_TEST(a_lone_gguf_needs_no_quant_and_may_have_any_name),
        HUB_TEST(a_whole_file_is_taken_over_its_shards),
        HUB_TEST(a_missing_shard_is_named_before_any_download),
        HUB_TEST(a_folder_gets_its_tokenizer_alone_or_with_its_weights),
        HUB_TEST(an_index_names_the_shards),
        HUB_TEST(a_repository_without_a_model_says_what_it_lacks),
        HUB_TEST(no_name_from_the_server_leaves_the_cache),
        HUB_TEST(a_file_whose_name_cannot_be_shown_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
