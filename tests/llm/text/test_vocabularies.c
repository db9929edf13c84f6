/* Published vocabularies: their test vectors, round trips, streaming and long runs. */
#include "fixtures.h"

#include "base/mapping.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

static const char *const lossless[] = {"llama-spm", "gpt-2"};

static char *read_text(const char *path)
{
    weft_error error = {0};
    weft_mapping mapping = {0};
    ASSERT_OK(weft_mapping_open(&mapping, path, &error));
    char *text = weft_copy_bytes(mapping.data, mapping.bytes, &error);
    ASSERT_MADE(text);
    weft_mapping_close(&mapping);
    return text;
}

static void check_vectors(const char *name)
{
    static const char separator[] = "\n__ggml_vocab_test__\n";
    weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary(name, ""));
    char *texts = read_text(shared_vocabulary(name, ".inp"));
    char *answers = read_text(shared_vocabulary(name, ".out"));
    char *lines = answers;
    int checked = 0;
    for (char *text = texts, *end = NULL; (end = strstr(text, separator)); text = end + strlen(separator), checked++) {
        *end = 0;
        REQUIRE(lines);
        assert_encodes(tokenizer, text, ENCODING(.no_bos = true), strsep(&lines, "\n"));
    }
    assert_true(checked > 40);
    assert_true(!lines || !*lines);
    weft_free(texts);
    weft_free(answers);
    weft_tokenizer_free(tokenizer);
}

TEST(sentencepiece_vectors_match)
{
    check_vectors("llama-spm");
}

TEST(byte_level_vectors_match)
{
    check_vectors("gpt-2");
}

TEST(wordpiece_vectors_match)
{
    check_vectors("bert-bge");
}

static bool survives_round_trip(const weft_tokenizer *tokenizer, const char *text, size_t length)
{
    size_t count = 0;
    size_t decoded_length = 0;
    int32_t *tokens = weft_tokenizer_encode(tokenizer, text, length, NULL, &count, NULL);
    char *decoded = weft_tokenizer_decode(tokenizer, tokens, count, NULL, &decoded_length, NULL);
    bool same = decoded && decoded_length == length && memcmp(decoded, text, length) == 0 && !decoded[length];
    weft_free(tokens);
    weft_free(decoded);
    return same;
}

/* Whole characters, parts of them, overlong forms, surrogates and any single byte. */
static size_t make_rough_text(test_random *random, char text[static 256])
{
    static const char *const parts[] = {" ",  "the",      "\n",       "é",        "你",           "🦙", "\xf0\x9f",
                                        "42", "\xe4\xbd", "\xc0\x80", "\xe0\x80", "\xed\xa0\x80", "<s>",  "\xf4\x90"};
    size_t length = 0;
    for (int64_t left = random_between(random, 0, 40); left > 0; left--) {
        size_t choice = (size_t)random_between(random, 0, WEFT_COUNT(parts) + 3);
        if (choice < WEFT_COUNT(parts)) length = (size_t)(stpcpy(text + length, parts[choice]) - text);
        else text[length++] = (char)(choice == WEFT_COUNT(parts) ? 0 : random_bits(random));
    }
    return length;
}

typedef struct trips {
    const weft_tokenizer *tokenizer;
    test_random random;
    int failures;
} trips;

static void *make_trips(void *user)
{
    trips *work = user;
    char text[256];
    for (int i = 0; i < 500; i++)
        work->failures += !survives_round_trip(work->tokenizer, text, make_rough_text(&work->random, text));
    return NULL;
}

TEST(any_bytes_survive_a_round_trip_on_several_threads)
{
    for (size_t i = 0; i < WEFT_COUNT(lossless); i++) {
        weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary(lossless[i], ""));
        trips work[3];
        pthread_t threads[WEFT_COUNT(work)];
        for (size_t j = 0; j < WEFT_COUNT(work); j++) {
            work[j] = (trips){tokenizer, {j}, 0};
            REQUIRE(pthread_create(&threads[j], NULL, make_trips, &work[j]) == 0);
        }
        for (size_t j = 0; j < WEFT_COUNT(work); j++) pthread_join(threads[j], NULL);
        for (size_t j = 0; j < WEFT_COUNT(work); j++) assert_int_equal(work[j].failures, 0);
        weft_tokenizer_free(tokenizer);
    }
}

TEST(long_runs_survive_a_round_trip)
{
    static const char *const units[] = {" ", "\n", "7", "a", "=", "你", "🦙", "\xff", "\xcc\x81", " \n", "<"};
    enum { REPEATS = WEFT_EMULATED ? 20000 : 200000 };
    static char text[4 * REPEATS + 2];
    for (size_t i = 0; i < WEFT_COUNT(lossless); i++) {
        weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary(lossless[i], ""));
        for (size_t unit = 0; unit < WEFT_COUNT(units); unit++) {
            char *end = text;
            for (int repeat = 0; repeat < REPEATS; repeat++) end = stpcpy(end, units[unit]);
            *end++ = 'x';
            assert_true(survives_round_trip(tokenizer, text, (size_t)(end - text)));
        }
        weft_tokenizer_free(tokenizer);
    }
}

/* By the C library's reading of the whole text. */
static bool is_within_character(const char *text, size_t length, size_t offset)
{
    for (size_t back = 1; back <= 3 && back <= offset; back++) {
        wchar_t code = 0;
        size_t size = mbrtowc(&code, text + offset - back, length - offset + back, &(mbstate_t){0});
        if (size > back && size <= 4 && code <= 0x10ffff) return true;
    }
    return false;
}

static void check_stream(const weft_tokenizer *tokenizer, weft_decoder *decoder, const char *text, size_t length)
{
    weft_error error = {0};
    size_t count = 0;
    size_t done = 0;
    int32_t *tokens = weft_tokenizer_encode(tokenizer, text, length, NULL, &count, &error);
    ASSERT_MADE(tokens);
    for (size_t i = 0; i <= count; i++) {
        size_t size = 0;
        const char *part =
            i < count ? weft_decoder_push(decoder, tokens[i], &size, &error) : weft_decoder_finish(decoder, &size);
        ASSERT_MADE(part);
        REQUIRE(done + size <= length && !part[size] && memcmp(part, text + done, size) == 0);
        done += size;
        assert_false(is_within_character(text, length, done));
    }
    assert_int_equal(done, length);
    weft_free(tokens);
}

TEST(a_stream_gives_the_text_and_splits_no_character)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) SKIP("the locale C.UTF-8 is absent");
    for (size_t i = 0; i < WEFT_COUNT(lossless); i++) {
        weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary(lossless[i], ""));
        weft_decoder *decoder = weft_decoder_new(tokenizer, NULL, NULL);
        REQUIRE(decoder);
        test_random random = {5};
        char text[256];
        for (int round = 0; round < 500; round++)
            check_stream(tokenizer, decoder, text, make_rough_text(&random, text));
        weft_decoder_free(decoder);
        weft_tokenizer_free(tokenizer);
    }
}

TEST(a_stream_holds_back_only_what_can_become_a_character)
{
    enum { FIRST_BYTE_TOKEN = 3 };
    static const struct {
        int byte;
        const char *released;
    } pushes[] = {{0xf0, ""},     {0x9f, ""},     {0xa6, ""},         {0x99, "🦙"}, {0xff, "\xff"},
                  {0x80, "\x80"}, {0xe0, ""},     {0x80, "\xe0\x80"}, {0xed, ""},     {0xa0, "\xed\xa0"},
                  {0xc3, ""},     {'z', "\xc3z"}, {0xe4, ""}};
    weft_error error = {0};
    weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary("llama-spm", ""));
    weft_decoder *decoder = weft_decoder_new(tokenizer, NULL, &error);
    ASSERT_MADE(decoder);
    for (size_t i = 0; i < WEFT_COUNT(pushes); i++)
        assert_string_equal(weft_decoder_push(decoder, FIRST_BYTE_TOKEN + pushes[i].byte, NULL, NULL),
                            pushes[i].released);
    assert_null(weft_decoder_push(decoder, 32000, NULL, &error));
    ASSERT_ERROR(WEFT_INVALID, "token 32000 is outside the vocabulary of 32000");
    assert_string_equal(weft_decoder_finish(decoder, NULL), "\xe4");
    weft_decoder_free(decoder);
    weft_tokenizer_free(tokenizer);
}

static void assert_decodes(const weft_tokenizer *tokenizer, const int32_t tokens[3], const weft_decode_options *options,
                           const char *expected)
{
    char *text = weft_tokenizer_decode(tokenizer, tokens, 3, options, NULL, NULL);
    REQUIRE(text);
    assert_string_equal(text, expected);
    weft_free(text);
}

TEST(options_choose_the_bos_and_the_first_space)
{
    weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary("llama-spm", ""));
    assert_encodes(tokenizer, "", NULL, "1");
    assert_encodes(tokenizer, "", ENCODING(.no_bos = true), "");
    assert_encodes(tokenizer, "Hello", NULL, "1 15043");
    assert_encodes(tokenizer, "<s>Hello</s>", ENCODING(.parse_special = true), "1 15043 2");
    assert_encodes(tokenizer, "<s>", NULL, "1 529 29879 29958");
    const int32_t hello[] = {1, 15043, 3186};
    assert_decodes(tokenizer, hello, NULL, "Hello world");
    assert_decodes(tokenizer, hello, DECODING(.continues = true), " Hello world");
    assert_decodes(tokenizer, hello, DECODING(.show_special = true), "<s> Hello world");
    size_t length = 0;
    assert_memory_equal(weft_token_bytes(tokenizer, 15043, &length), " Hello", 6);
    assert_int_equal(length, 6);
    weft_tokenizer_free(tokenizer);
}

TEST(wordpiece_brackets_a_text_and_joins_its_pieces)
{
    weft_tokenizer *tokenizer = open_tokenizer(shared_vocabulary("bert-bge", ""));
    assert_encodes(tokenizer, "Héllo", NULL, "101 7592 102");
    assert_encodes(tokenizer, "[CLS] hello \xff", ENCODING(.parse_special = true), "101 7592 100 102");
    assert_decodes(tokenizer, (const int32_t[]){7592, 2088, 2015}, NULL, "hello worlds");
    weft_tokenizer_free(tokenizer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sentencepiece_vectors_match),
        cmocka_unit_test(byte_level_vectors_match),
        cmocka_unit_test(wordpiece_vectors_match),
        cmocka_unit_test(any_bytes_survive_a_round_trip_on_several_threads),
        cmocka_unit_test(long_runs_survive_a_round_trip),
        cmocka_unit_test(a_stream_gives_the_text_and_splits_no_character),
        cmocka_unit_test(a_stream_holds_back_only_what_can_become_a_character),
        cmocka_unit_test(options_choose_the_bos_and_the_first_space),
        cmocka_unit_test(wordpiece_brackets_a_text_and_joins_its_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
