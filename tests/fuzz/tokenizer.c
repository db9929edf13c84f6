/* libFuzzer's target for tokenizer data. An input is a GGUF file, or else a folder's files with a form feed after each,
 * and then a text. What opens must give ids in its vocabulary, and decode them alike at once and as a stream. */
#include "base/checksum.h"
#include "base/writer.h"
#include "llm/text/folder.h"
#include "llm/text/keys.h"
#include "llm/text/strings.h"
#include "support/test.h"

#include <weft/chat.h>
#include <weft/gguf.h>

enum { LONGEST_TEXT = 200, MOST_DECODED = 40 };

static void put_number(weft_writer *out, uint64_t number, size_t bytes)
{
    weft_write_bytes(out, &number, bytes);
}

static void put_string(weft_writer *out, weft_string string)
{
    put_number(out, string.length, 8);
    weft_write_bytes(out, string.text, string.length);
}

/* An exported model keeps a folder's files as entries, which spares the disk here. An empty file stands for none. */
static void wrap_folder(weft_string input, weft_writer *out)
{
    weft_write_bytes(out, "GGUF\3\0\0\0", 8);
    put_number(out, 0, 8);
    put_number(out, WEFT_FOLDER_FILE_COUNT, 8);
    for (size_t i = 0; i < WEFT_FOLDER_FILE_COUNT; i++) {
        const char *end = memchr(input.text, '\f', input.length);
        weft_string file = {input.text, end ? (size_t)(end - input.text) : input.length};
        put_string(out, weft_string_from(weft_string_of(weft_folder_keys[i]), file.length ? 0 : 1));
        put_number(out, WEFT_GGUF_STRING, 4);
        put_string(out, file);
        input = weft_string_from(input, file.length + (end != NULL));
    }
    while (out->count % 32) put_number(out, 0, 1);
}

static char *decode_both_ways(const weft_tokenizer *tokenizer, const int32_t *tokens, size_t count, bool special,
                              size_t *length)
{
    weft_error error;
    const weft_decode_options options = {sizeof options, .show_special = special, .continues = count % 2};
    char *whole = weft_tokenizer_decode(tokenizer, tokens, count, &options, length, &error);
    ASSERT_MADE(whole);
    weft_decoder *decoder = weft_decoder_new(tokenizer, &options, &error);
    ASSERT_MADE(decoder);
    size_t done = 0;
    for (size_t i = 0, more = 0; i <= count; i++, done += more) {
        const char *text =
            i < count ? weft_decoder_push(decoder, tokens[i], &more, &error) : weft_decoder_finish(decoder, &more);
        REQUIRE(text && more <= *length - done && memcmp(text, whole + done, more) == 0 && !text[more]);
    }
    REQUIRE(done == *length);
    weft_decoder_free(decoder);
    return whole;
}

/* A file's patterns and replacements may go past a limit on any text. */
static void check_tokens(const weft_tokenizer *tokenizer, int32_t *tokens, size_t count, const weft_error *error)
{
    size_t length = 0;
    if (tokens) weft_free(decode_both_ways(tokenizer, tokens, count, count % 3, &length));
    else REQUIRE(error->code == WEFT_UNSUPPORTED);
    weft_free(tokens);
}

static void try_text(const weft_tokenizer *tokenizer, weft_string text, bool special)
{
    weft_error error;
    size_t count = 0;
    if (text.length > LONGEST_TEXT) text = weft_string_from(text, text.length - LONGEST_TEXT);
    const weft_encode_options options = {sizeof options, .no_bos = text.length % 2, .parse_special = special};
    int32_t *tokens = weft_tokenizer_encode(tokenizer, text.text, text.length, &options, &count, &error);
    check_tokens(tokenizer, tokens, count, &error);
}

static void try_chat(const weft_tokenizer *tokenizer, weft_string text)
{
    weft_error error;
    size_t count = 0;
    weft_message message = {"user", text.text, text.length < LONGEST_TEXT ? text.length : LONGEST_TEXT};
    weft_chat_template *format = weft_chat_template_new(tokenizer, "{{ bos_token + messages[0].content }}", &error);
    ASSERT_MADE(format);
    int32_t *tokens = weft_chat_encode(format, &message, 1, NULL, &count, &error);
    check_tokens(tokenizer, tokens, count, &error);
    weft_chat_template_free(format);
}

static void try_tokenizer(const weft_tokenizer *tokenizer, weft_string input)
{
    const weft_tokenizer_info *info = weft_tokenizer_describe(tokenizer);
    REQUIRE(info->bos < info->token_count && info->eos < info->token_count);
    for (size_t i = 0; i < info->end_token_count; i++)
        REQUIRE(info->end_tokens[i] < info->token_count && weft_token_is_end(tokenizer, info->end_tokens[i]));

    /* A text of the vocabulary's own tokens meets its merges and its additions. */
    int32_t own[MOST_DECODED];
    size_t length = 0;
    for (int32_t i = 0; i < MOST_DECODED; i++) own[i] = (i + (int32_t)(input.length % 4096)) % info->token_count;
    char *spelled = decode_both_ways(tokenizer, own, MOST_DECODED, true, &length);
    try_text(tokenizer, (weft_string){spelled, length}, input.length % 4);
    if (input.length % 8 == 0) try_chat(tokenizer, (weft_string){spelled, length});
    weft_free(spelled);
    try_text(tokenizer, input, true);
    try_text(tokenizer, weft_string_of(" Ab's 12\n\u00c9e\u0301\u0323\ufdfa\u4e2d\u1112\u1161\xff\xf0\x9f "), false);
}

/* What converting does with a folder's tokenizer, whose embedding may have more rows or fewer. */
static void try_keys(const weft_tokenizer *tokenizer, int64_t rows)
{
    weft_error error = {0};
    weft_tokenizer_keys keys = {0};
    weft_status status = weft_tokenizer_keys_make(&keys, tokenizer, rows, &error);
    REQUIRE(status == error.code && status != WEFT_NO_MEMORY);
    weft_tokenizer_keys_clear(&keys);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    weft_string input = {(const char *)data, bytes}, file = input;
    weft_writer wrapped = {0};
    if (!weft_string_starts_with(input, weft_string_of("GGUF"))) {
        wrap_folder(input, &wrapped);
        file = (weft_string){(const char *)wrapped.items, wrapped.count};
    }
    weft_error error = {0};
    weft_gguf *gguf = weft_gguf_open_memory(file.text, file.length, "input", &error);
    REQUIRE(gguf || !wrapped.count);
    weft_tokenizer *tokenizer = weft_tokenizer_from_gguf(gguf, &error);
    /* The tokenizer must borrow nothing from its file. */
    weft_gguf_close(gguf);
    weft_free(wrapped.items);
    if (tokenizer) try_tokenizer(tokenizer, input);
    else REQUIRE(error.code != WEFT_OK && error.code != WEFT_NO_MEMORY && strncmp(error.message, "input", 5) == 0);
    /* That is as slow as a hundred other inputs. */
    uint64_t choice = weft_checksum_of(data, bytes);
    if (tokenizer && wrapped.count && choice % 64 == 0) try_keys(tokenizer, 1 + (int64_t)(choice / 64 % 16));
    weft_tokenizer_free(tokenizer);
    return 0;
}
