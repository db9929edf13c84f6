/* Small tokenizer files for the tests, and checks on what tokenizers make of text. */
#ifndef WEFT_TESTS_LLM_TEXT_FIXTURES_H
#define WEFT_TESTS_LLM_TEXT_FIXTURES_H

#include <weft/runtime.h>
#include <weft/tokenizer.h>

#include "base/memory.h"
#include "support/test.h"

/* An empty folder for each test that asks, with a space in its name. */
extern char test_folder[1024];
int make_test_folder(void **state);

#define FOLDER_TEST(name) cmocka_unit_test_setup(name, make_test_folder)

void write_bytes(const char *name, const void *bytes, size_t length);
/* Each ` becomes a double quote. */
void write_json(const char *name, const char *format, ...) WEFT_PRINTF(2, 3);

/* Writes tokenizer.json with a BPE of 0 <s>, 1 </s>, 2 a, 3 b, 4 ab, 5 <, 6 s, 7 >, 8 <s and 9 <end>, where the first
 * two and the last are special. `members` each end with a comma. */
void write_small_tokenizer(const char *members);

/* The path of a file in the shared vocabularies, in static storage. Skips the test if it is absent. */
const char *shared_vocabulary(const char *name, const char *suffix);
weft_tokenizer *open_tokenizer(const char *path);

#define ENCODING(...) WEFT_OPTIONS(weft_encode_options, __VA_ARGS__)
#define DECODING(...) WEFT_OPTIONS(weft_decode_options, __VA_ARGS__)

/* `ids` is a list like "1 2 3". */
void assert_encodes(const weft_tokenizer *tokenizer, const char *text, const weft_encode_options *options,
                    const char *ids);

#endif
