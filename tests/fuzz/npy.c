/* libFuzzer's target for .npy files. An input is tried as it is, and with its header's length mended to end at the
 * first line break. What opens must be aligned and whole, and the same once it is written and read again. */
#include "fuzz/files.h"

#include <weft/npy.h>

enum { VERSION_OFFSET = 6, LENGTH_OFFSET = 8, LONGEST_PREAMBLE = 12 };

static void check_writing(const weft_tensor *tensor)
{
    weft_error error;
    const char *path = memory_file();
    ASSERT_OK(weft_npy_write(path, tensor, &error));
    weft_npy *again = weft_npy_open(path, &error);
    ASSERT_MADE(again);
    REQUIRE(weft_npy_tensor(again)->mapped && !weft_npy_is_rounded(again));
    check_same_tensor(tensor, weft_npy_tensor(again));
    weft_npy_close(again);
}

static void try_file(const uint8_t *data, size_t bytes)
{
    weft_error error;
    weft_npy *npy = weft_npy_open_memory(data, bytes, "input", &error);
    if (!npy) {
        check_refusal(&error, "input");
        return;
    }
    const weft_tensor *tensor = weft_npy_tensor(npy);
    REQUIRE(!tensor->column_major &&
            (uintptr_t)tensor->data % (size_t)weft_type_describe(tensor->type)->alignment == 0);
    check_writing(tensor);
    weft_npy_close(npy);
}

static void try_mended(const uint8_t *data, size_t bytes)
{
    size_t field = data[VERSION_OFFSET] == 1 ? 2 : 4, start = LENGTH_OFFSET + field;
    const uint8_t *end = memchr(data + start, '\n', bytes - start);
    if (!end) return;
    uint32_t length = (uint32_t)((size_t)(end - data) + 1 - start);
    uint8_t *mended = malloc(bytes);
    REQUIRE(mended);
    memcpy(mended, data, bytes);
    memcpy(mended + LENGTH_OFFSET, &length, field);
    if (memcmp(mended, data, start) != 0) try_file(mended, bytes);
    free(mended);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    try_file(data, bytes);
    if (bytes > LONGEST_PREAMBLE) try_mended(data, bytes);
    return 0;
}
