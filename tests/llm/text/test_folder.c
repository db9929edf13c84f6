/* Tokenizers from Hugging Face folders: the settings, files as people save them, and what is refused. */
#include "fixtures.h"

#include "support/allocations.h"

#include <stdio.h>

#define BOS_TEMPLATE(ids)                                                                                              \
    "`post_processor`: {`type`: `TemplateProcessing`, `special_tokens`: {`<s>`: {`ids`: " ids "}},"                    \
    "`single`: [{`SpecialToken`: {`id`: `<s>`}}, {`Sequence`: {`id`: `A`}}]},"
#define SPLIT(pattern) "`pre_tokenizer`: {`type`: `Split`, `pattern`: {`Regex`: `" pattern "`}},"
#define MODEL(vocabulary, merges) "`model`: {`type`: `BPE`, `vocab`: {" vocabulary "}, `merges`: [" merges "]}"
#define AB "`a`: 0, `b`: 1, `ab`: 2"

typedef struct refusal {
    const char *json;
    weft_status code;
    const char *words;
} refusal;

static void assert_refused(const char *file, refusal expected)
{
    weft_error error = {0};
    assert_null(weft_tokenizer_open(test_folder, &error));
    ASSERT_ERROR(expected.code, expected.words);
    ASSERT_ERROR(expected.code, test_folder);
    ASSERT_ERROR(expected.code, file);
    assert_null(weft_tokenizer_open(test_folder, NULL));
}

static void assert_folder_encodes(const char *text, const char *ids)
{
    weft_tokenizer *tokenizer = open_tokenizer(test_folder);
    assert_encodes(tokenizer, text, ENCODING(.parse_special = true), ids);
    weft_tokenizer_free(tokenizer);
}

TEST(text_never_merges_into_a_control_token)
{
    write_small_tokenizer("");
    weft_tokenizer *tokenizer = open_tokenizer(test_folder);
    assert_encodes(tokenizer, "ab<s>", ENCODING(.parse_special = true), "4 0");
    assert_encodes(tokenizer, "ab<s>", NULL, "4 8 7");
    weft_tokenizer_free(tokenizer);
}

TEST(settings_override_the_template)
{
    write_small_tokenizer(BOS_TEMPLATE("[0]"));
    assert_folder_encodes("ab", "0 4");
    assert_folder_encodes("<s>ab", "0 4");
    write_json("tokenizer_config.json", "{`add_bos_token`: false, `add_eos_token`: true, `eos_token`: `</s>`}");
    assert_folder_encodes("ab", "4 1");
    write_small_tokenizer("");
    write_json("tokenizer_config.json", "{`add_bos_token`: true, `add_eos_token`: null, `bos_token`: null,"
                                        "`added_tokens_decoder`: {`0`: {`content`: `<s>`}, `11`: {`content`: `ba`}}}");
    write_json("special_tokens_map.json", "{`bos_token`: {`content`: `<end>`}}");
    write_json("config.json", "{`bos_token_id`: 0, `eos_token_id`: -1}");
    assert_folder_encodes("aba", "9 2 11");
}

TEST(every_named_eos_ends_a_generation)
{
    write_small_tokenizer("");
    write_json("generation_config.json", "{`eos_token_id`: [9, 3.0, 9]}");
    write_json("config.json", "{`eos_token_id`: 7, `bos_token_id`: 0}");
    weft_tokenizer *tokenizer = open_tokenizer(test_folder);
    const weft_tokenizer_info *info = weft_tokenizer_describe(tokenizer);
    assert_true(info->token_count == 10 && info->bos == 0 && info->eos == 9 && !info->adds_bos && !info->adds_eos);
    assert_int_equal(info->end_token_count, 4);
    assert_memory_equal(info->end_tokens, ((int32_t[]){1, 3, 7, 9}), 4 * sizeof(int32_t));
    for (int32_t token = -1; token <= 10; token++)
        assert_int_equal(weft_token_is_end(tokenizer, token), token == 1 || token == 3 || token == 7 || token == 9);
    weft_tokenizer_free(tokenizer);
}

TEST(a_file_reads_the_same_however_it_is_saved)
{
    static const char *const forms[] = {
        "\xef\xbb\xbf{" MODEL(AB, "`a b`") "}",
        "\r\n{\t`model` :\r\n{ `merges` : [ [ `a` , `b` ] ] ,\r\n`vocab` : { `ab` : 2 , `b` : 1 , `a` : 0 } } }\r\n",
        "{`note`: [`}\\`{`, {`model`: {`vocab`: {}}}, NaN], `normalizer`: null, " MODEL(AB, "`a b`") "}",
        "{`\\u006dodel`: {`vocab`: {`\\u0061`: 0, `b`: 1, `a\\u0062`: 2}, `merges`: [`a\\u0020b`]}}",
    };
    for (size_t i = 0; i < WEFT_COUNT(forms); i++) {
        write_json("tokenizer.json", "%s", forms[i]);
        assert_folder_encodes("bab", "1 2");
    }
    static const uint16_t wide[] =
        u"\ufeff{\"model\": {\"vocab\": {\"é\": 0, \"🦙\": 1, \"é🦙\": 2}, \"merges\": [\"é 🦙\"]}}";
    write_bytes("tokenizer.json", wide, sizeof wide - sizeof *wide);
    assert_folder_encodes("🦙é🦙", "1 2");
}

TEST(a_model_that_contradicts_itself_is_refused)
{
    static const refusal cases[] = {
        {MODEL(AB, "`a c`"), WEFT_CORRUPT, "second part of merge 0"},
        {MODEL(AB, "`a b`, [`c`, `a`]"), WEFT_CORRUPT, "first part of merge 1"},
        {MODEL(AB, "`b a`"), WEFT_CORRUPT, "result of merge 0"},
        {MODEL(AB, "`ab`"), WEFT_CORRUPT, "is not two tokens"},
        {MODEL(AB, "[`a`, `b`, `a`]"), WEFT_CORRUPT, "pairs"},
        {MODEL(AB, "[`a b`, ``]"), WEFT_CORRUPT, "pairs"},
        {MODEL(AB ", `c`: 1", ""), WEFT_CORRUPT, "\"b\" and \"c\" both have the id 1"},
        {MODEL(AB ", `a`: 3", ""), WEFT_CORRUPT, "tokens 0 and 3 are both \"a\""},
        {MODEL(AB ", `c`: 2000000000", ""), WEFT_CORRUPT, "2000000000, is far outside"},
        {MODEL(AB ", `c`: -1", ""), WEFT_CORRUPT, "ids from 0 up"},
        {MODEL(AB ", `c`: 99999999999", ""), WEFT_CORRUPT, "ids from 0 up"},
        {MODEL("", ""), WEFT_CORRUPT, "model.vocab"},
        {MODEL(AB, "") ", `added_tokens`: [{`id`: 1, `content`: `<s>`}]", WEFT_CORRUPT, "both have the id 1"},
        {MODEL(AB, "") ", `added_tokens`: [{`content`: `<s>`}]", WEFT_CORRUPT, "needs an id"},
        {MODEL(AB, "") ",\n\n,", WEFT_CORRUPT, "line 3"},
        {"`model`: {`type`: `BPE`, `vocab`: {`a`: 0}}", WEFT_CORRUPT, "list of merges"},
        {"`model`: {`type`: `WordPiece`, `vocab`: {`a`: 0}, `unk_token`: `?`}", WEFT_CORRUPT, "unk_token, \"?\""},
        {"`model`: {`type`: `Unigram`, `vocab`: [[`a`, -1.5]]}", WEFT_UNSUPPORTED, "\"Unigram\""},
        {"`model`: {`vocab`: {`a`: 0}, `merges`: [], `dropout`: 0.1}", WEFT_UNSUPPORTED, "dropout"},
        {"`model`: {`vocab`: {`a`: 0}, `merges`: [], `end_of_word_suffix`: `</w>`}", WEFT_UNSUPPORTED, "end_of_word"},
        {"", WEFT_CORRUPT, "\"model\""},
    };
    assert_refused("tokenizer.json", (refusal){.code = WEFT_NOT_FOUND, .words = "No such file"});
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_json("tokenizer.json", "{%s}", cases[i].json);
        assert_refused("tokenizer.json", cases[i]);
    }
}

TEST(a_file_cut_anywhere_is_refused)
{
    static const char whole[] = "{`x`: [`\\\\`], " MODEL(AB, "[`a`, `\\u0062`]") "}";
    for (int length = 0; length < (int)strlen(whole); length++) {
        write_json("tokenizer.json", "%.*s", length, whole);
        assert_refused("tokenizer.json", (refusal){.code = WEFT_CORRUPT, .words = ""});
    }
}

TEST(an_unknown_step_is_named)
{
    static const refusal cases[] = {
        {"`normalizer`: {`type`: `Precompiled`},", WEFT_UNSUPPORTED, "normalizer: the type \"Precompiled\""},
        {"`pre_tokenizer`: {`type`: `Sequence`, `pretokenizers`: [{`type`: `Digits`}, {`type`: `UnicodeScripts`}]},",
         WEFT_UNSUPPORTED, "pre_tokenizer: the type \"UnicodeScripts\""},
        {"`post_processor`: {`type`: `Novel`},", WEFT_UNSUPPORTED, "\"Novel\""},
        {"`pre_tokenizer`: {`type`: `Punctuation`, `behavior`: `Odd`},", WEFT_UNSUPPORTED, "behavior \"Odd\""},
        {"`pre_tokenizer`: {`type`: `Metaspace`, `replacement`: `_`},", WEFT_UNSUPPORTED, "replacement \"_\""},
        {"`pre_tokenizer`: {`type`: `ByteLevel`, `use_regex`: 1},", WEFT_CORRUPT,
         "\"use_regex\" must be true or false"},
        {"`normalizer`: {`type`: `Sequence`},", WEFT_CORRUPT, "\"normalizers\""},
        {"`normalizer`: 3,", WEFT_CORRUPT, "\"type\" is missing"},
        {SPLIT("(a"), WEFT_UNSUPPORTED, "\"(a\": it does not compile"},
        {SPLIT("[a-z&&[^b]]"), WEFT_UNSUPPORTED, "\"&&\""},
        {SPLIT("a{1,3}+"), WEFT_UNSUPPORTED, "\"}+\""},
        {BOS_TEMPLATE("[10]"), WEFT_CORRUPT, "10, outside the vocabulary of 10"},
        {BOS_TEMPLATE("[0, 1]"), WEFT_UNSUPPORTED, "more than one token"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_small_tokenizer(cases[i].json);
        assert_refused("tokenizer.json", cases[i]);
    }
}

TEST(settings_that_contradict_the_vocabulary_are_refused)
{
    static const refusal cases[] = {
        {"{`eos_token_id`: [1, 10]}", WEFT_CORRUPT, "eos_token_id is 10, outside the vocabulary of 10"},
        {"{`bos_token_id`: `0`}", WEFT_CORRUPT, "bos_token_id must be"},
        {"{`bos_token`: `<bos>`}", WEFT_CORRUPT, "\"<bos>\", is not in the vocabulary"},
        {"{`add_bos_token`: true}", WEFT_CORRUPT, "no file names a BOS"},
        {"<!DOCTYPE html><html>", WEFT_CORRUPT, "HTML"},
    };
    write_small_tokenizer("");
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_json("tokenizer_config.json", "%s", cases[i].json);
        assert_refused("tokenizer_config.json", cases[i]);
    }
}

TEST(a_repeated_group_may_be_long_but_a_search_may_not_explode)
{
    enum { LENGTH = 50000 };
    static char text[LENGTH];
    memset(text, 'a', LENGTH);
    text[LENGTH - 1] = 'b';
    weft_error error = {0};
    size_t count = 0;
    write_small_tokenizer(SPLIT("(?:[ab]s*)+"));
    weft_tokenizer *tokenizer = open_tokenizer(test_folder);
    int32_t *tokens = weft_tokenizer_encode(tokenizer, text, LENGTH, NULL, &count, &error);
    ASSERT_MADE(tokens);
    REQUIRE(count == LENGTH - 1 && tokens[count - 1] == 4);
    weft_free(tokens);
    weft_tokenizer_free(tokenizer);

    write_small_tokenizer(SPLIT("(?:a|aa)+$"));
    tokenizer = open_tokenizer(test_folder);
    assert_null(weft_tokenizer_encode(tokenizer, text + LENGTH - 100, 100, NULL, &count, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "match limit");
    weft_tokenizer_free(tokenizer);
}

static void keep_warning(void *user, weft_log_level level, const char *message)
{
    if (level == WEFT_LOG_WARNING) snprintf(user, 200, "%s", message);
}

TEST(a_character_with_no_token_is_left_out_with_a_warning)
{
    char warning[200] = "";
    write_small_tokenizer("`pre_tokenizer`: {`type`: `ByteLevel`, `add_prefix_space`: false, `use_regex`: false},");
    weft_set_log(keep_warning, warning);
    assert_folder_encodes("ab", "4");
    assert_string_equal(warning, "");
    assert_folder_encodes("a\1\4b", "4");
    weft_set_log(NULL, NULL);
    assert_true(strstr(warning, "the byte 0x04") && strstr(warning, "2 in all"));
}

TEST(wrong_calls_are_refused)
{
    write_small_tokenizer("");
    weft_tokenizer *tokenizer = open_tokenizer(test_folder);
    weft_error error = {0};
    size_t count = 1;
    assert_null(weft_tokenizer_encode(tokenizer, "a", (size_t)1 << 30, NULL, &count, &error));
    ASSERT_ERROR(WEFT_INVALID, "1 GiB");
    assert_int_equal(count, 0);
    assert_null(weft_tokenizer_encode(tokenizer, NULL, 1, NULL, &count, &error));
    ASSERT_ERROR(WEFT_INVALID, "NULL");
    assert_null(weft_tokenizer_decode(tokenizer, (int32_t[]){2, -1}, 2, NULL, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "token -1 is outside");
    assert_null(weft_token_bytes(tokenizer, 10, &count));
    assert_null(weft_tokenizer_open(NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "NULL");
    weft_tokenizer_free(tokenizer);
}

static weft_status open_encode_and_decode(weft_error *error)
{
    static const char text[] = "a<end>be\xcc\xa3\xcc\x81";
    const weft_encode_options *options = ENCODING(.parse_special = true);
    size_t count = 0;
    weft_tokenizer *tokenizer = weft_tokenizer_open(test_folder, error);
    int32_t *tokens = tokenizer ? weft_tokenizer_encode(tokenizer, text, strlen(text), options, &count, error) : NULL;
    char *decoded = tokens ? weft_tokenizer_decode(tokenizer, tokens, count, NULL, NULL, error) : NULL;
    weft_status status = decoded ? WEFT_OK : error->code;
    if (decoded) assert_string_equal(decoded, "ab\xe1\xba\xb9\xcc\x81");
    weft_free(decoded);
    weft_free(tokens);
    weft_tokenizer_free(tokenizer);
    return status;
}

TEST(any_allocation_may_fail)
{
    write_small_tokenizer(BOS_TEMPLATE("[0]") SPLIT("b+") "`normalizer`: {`type`: `NFC`},");
    write_json("tokenizer_config.json", "{`added_tokens_decoder`: {`10`: {`content`: `e\\u0301\\u0323`}}}");
    fail_each_allocation(open_encode_and_decode);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(text_never_merges_into_a_control_token),
        FOLDER_TEST(settings_override_the_template),
        FOLDER_TEST(every_named_eos_ends_a_generation),
        FOLDER_TEST(a_file_reads_the_same_however_it_is_saved),
        FOLDER_TEST(a_model_that_contradicts_itself_is_refused),
        FOLDER_TEST(a_file_cut_anywhere_is_refused),
        FOLDER_TEST(an_unknown_step_is_named),
        FOLDER_TEST(settings_that_contradict_the_vocabulary_are_refused),
        FOLDER_TEST(a_repeated_group_may_be_long_but_a_search_may_not_explode),
        FOLDER_TEST(a_character_with_no_token_is_left_out_with_a_warning),
        FOLDER_TEST(wrong_calls_are_refused),
        FOLDER_TEST(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
