/* Reads "KEY=VALUE,...". */
#include "drivers/opencl/settings.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

#include "drivers/gpu/kernels/parameters.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SIZE_WORDS "a whole size above 0, such as 4096, 512M or 2G"

static const struct {
    const char *key;
    size_t offset;
    uint64_t least, most;
    bool power_of_two;
    const char *words;
} keys[] = {
    {"separate_memory", offsetof(opencl_settings, separate_memory), 0, 1, false, "0 or 1"},
    {"cache", offsetof(opencl_settings, cache), 0, 1, false, "0 or 1"},
    {"group_size", offsetof(opencl_settings, group_size), GPU_LEAST_GROUP, GPU_MOST_GROUP, true,
     "a power of two from 8 to 256"},
    {"largest_buffer", offsetof(opencl_settings, largest_buffer), 1, UINT64_MAX, false, SIZE_WORDS},
    {"memory", offsetof(opencl_settings, memory), 1, UINT64_MAX, false, SIZE_WORDS},
};

/* Digits, then perhaps K, M, G or T, which count in 1024s, and "B" or "iB". */
static bool read_size(const char *text, const char *end, uint64_t *size)
{
    static const char units[] = "kmgt";
    const char *first = text;
    for (*size = 0; text < end && *text >= '0' && *text <= '9'; text++)
        if (!WEFT_CHECKED_MUL(*size, 10, size) || !WEFT_CHECKED_ADD(*size, *text - '0', size)) return false;
    if (text == first) return false;
    const char *unit = text < end ? strchr(units, *text | ' ') : NULL;
    if (!unit) return text == end;
    size_t rest = (size_t)(end - ++text);
    return rest <= 2 && strncasecmp(text, &"ib"[2 - rest], rest) == 0 &&
           WEFT_CHECKED_MUL(*size, (uint64_t)1 << 10 * (unit - units + 1), size);
}

static weft_status read_setting(const char *text, size_t length, opencl_settings *settings, weft_error *error)
{
    size_t key_length = strcspn(text, "=, ");
    for (size_t i = 0; i < WEFT_COUNT(keys); i++) {
        if (strlen(keys[i].key) != key_length || strncmp(text, keys[i].key, key_length) != 0) continue;
        uint64_t value = 0;
        if (text[key_length] != '=' || !read_size(text + key_length + 1, text + length, &value) ||
            value < keys[i].least || value > keys[i].most || (keys[i].power_of_two && (value & (value - 1))))
            return WEFT_FAIL(error, WEFT_INVALID, "'%.*s': %s must be %s", (int)length, text, keys[i].key,
                             keys[i].words);
        memcpy((char *)settings + keys[i].offset, &value, sizeof value);
        return WEFT_OK;
    }
    return WEFT_FAIL(error, WEFT_INVALID,
                     "'%.*s' is unknown; the keys are separate_memory, cache, group_size, largest_buffer and memory",
                     (int)key_length, text);
}

static weft_status read_list(const char *text, const char *source, opencl_settings *settings, weft_error *error)
{
    for (size_t length = 0; text && *(text += strspn(text, ", ")); text += length) {
        length = strcspn(text, ", ");
        WEFT_TRY(weft_prefix_error(error, read_setting(text, length, settings, error), "%s", source));
    }
    return WEFT_OK;
}

weft_status opencl_read_settings(const char *given, opencl_settings *settings, weft_error *error)
{
    *settings = (opencl_settings){.cache = 1, .largest_buffer = UINT64_MAX, .memory = UINT64_MAX};
    WEFT_TRY(read_list(getenv("WEFT_OPENCL"), "WEFT_OPENCL", settings, error));
    return read_list(given, "OpenCL settings", settings, error);
}
