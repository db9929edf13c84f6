/* Small tokenizer files for the tests, and checks on what tokenizers make of text. */
#include "fixtures.h"

#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char test_folder[1024];
static char folder_name[32];

int make_test_folder(void **state)
{
    static int made;
    (void)state;
    snprintf(folder_name, sizeof folder_name, "model %d", made++);
    snprintf(test_folder, sizeof test_folder, "%s", scratch_folder(folder_name));
    return 0;
}

void write_bytes(const char *name, const void *bytes, size_t length)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", folder_name, name);
    scratch_write(path, bytes, length);
}

void write_json(const char *name, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = strchr(text, '`'); quote; quote = strchr(quote, '`')) *quote = '"';
    write_bytes(name, text, strlen(text));
}

void write_small_tokenizer(const char *members)
{
    write_json("tokenizer.json",
               "{%s `added_tokens`: [{`id`: 0, `content`: `<s>`, `special`: true},"
               "{`id`: 1, `content`: `</s>`, `special`: true}, {`id`: 9, `content`: `<end>`, `special`: true}],"
               "`model`: {`type`: `BPE`, `merges`: [`a b`, [`<`, `s`], `<s >`], `vocab`:"
               "{`<s>`: 0, `</s>`: 1, `a`: 2, `b`: 3, `ab`: 4, `<`: 5, `s`: 6, `>`: 7, `<s`: 8}}}",
               members);
}

const char *shared_vocabulary(const char *name, const char *suffix)
{
    static char path[1024];
    const char *folder = getenv("WEFT_VOCABULARIES");
    if (!folder || !*folder) folder = WEFT_SOURCE_DIR "/../shared/vocab";
    snprintf(path, sizeof path, "%s/ggml-vocab-%s.gguf%s", folder, name, suffix);
    if (access(path, R_OK) != 0) SKIP("%s is absent", path);
    return path;
}

weft_tokenizer *open_tokenizer(const char *path)
{
    weft_error error = {0};
    weft_tokenizer *tokenizer = weft_tokenizer_open(path, &error);
    ASSERT_MADE(tokenizer);
    return tokenizer;
}

void assert_encodes(const weft_tokenizer *tokenizer, const char *text, const weft_encode_options *options,
                    const char *ids)
{
    weft_error error = {0};
    size_t count = 0;
    int32_t *tokens = weft_tokenizer_encode(tokenizer, text, strlen(text), options, &count, &error);
    ASSERT_MADE(tokens);
    for (size_t i = 0; i <= count; i++) {
        char *end = NULL;
        long id = strtol(ids, &end, 10);
        if (end == ids) id = WEFT_NO_TOKEN;
        int32_t token = i < count ? tokens[i] : WEFT_NO_TOKEN;
        if (token != id) FAIL("token %zu of \"%s\" is %d, not %ld", i, text, token, id);
        ids = end;
    }
    weft_free(tokens);
}
