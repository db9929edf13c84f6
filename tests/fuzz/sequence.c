/* libFuzzer's target for saved sequences. The checksum is mended, so that damage gets past it. A file that is refused
 * must leave the sequence as it was, and one that is restored must hold tokens of the model. */
#include "base/checksum.h"
#include "support/test.h"

#include <weft/llm.h>

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Gives the path of a file in memory, since a disk would take most of the time. */
static const char *write_mended(const uint8_t *data, size_t bytes)
{
    static char path[32];
    static int file;
    if (!*path) snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", MFD_CLOEXEC));
    REQUIRE(ftruncate(file, (off_t)bytes) == 0 && pwrite(file, data, bytes, 0) == (ssize_t)bytes);
    if (bytes >= 8) REQUIRE(pwrite(file, &(uint64_t){weft_checksum_of(data, bytes - 8)}, 8, (off_t)bytes - 8) == 8);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    enum { CAPACITY = 8, VOCABULARY = 264 };
    static weft_context *context;
    weft_error error = {0};
    if (!context) {
        weft_model *model = weft_model_open(WEFT_SOURCE_DIR "/tests/reference/models/llama", NULL, &error);
        context = weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = CAPACITY), &error);
        weft_model_free(model);
        ASSERT_MADE(context);
    }
    int32_t before[CAPACITY];
    size_t held = 0, count = 0;
    const int32_t *tokens = weft_sequence_tokens(context, 0, &held);
    memcpy(before, tokens, held * sizeof *tokens);
    weft_status status = weft_sequence_restore(context, 0, write_mended(data, bytes), &error);
    tokens = weft_sequence_tokens(context, 0, &count);
    if (status != WEFT_OK)
        REQUIRE(error.code == status && count == held && memcmp(tokens, before, held * sizeof *tokens) == 0);
    REQUIRE(count + weft_sequence_room(context, 0) == CAPACITY);
    for (size_t i = 0; i < count; i++) REQUIRE(tokens[i] >= 0 && tokens[i] < VOCABULARY);
    return 0;
}
