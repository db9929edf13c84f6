/* Growing arrays and copied strings, on the caller's allocator. Release both with weft_free. */
#ifndef WEFT_BASE_MEMORY_H
#define WEFT_BASE_MEMORY_H

#include <weft/runtime.h>

/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array may hold pointers, and the compiler refuses a mere pointer */
#define WEFT_COUNT(array) (sizeof(array) / sizeof *(array))

/* The type of a growing array. All zeros is an empty one. */
#define WEFT_ARRAY(type)                                                                                               \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

/* Makes room for `extra` more zeroed items, which may move the others. Gives a status. */
#define WEFT_RESERVE(array, extra, error)                                                                              \
    weft_reserve(&(array).items, &(array).capacity, (array).count, extra, sizeof *(array).items, error)

/* Gives a status. `item` must not point into the array. */
#define WEFT_APPEND(array, item, error)                                                                                \
    (WEFT_RESERVE(array, 1, error) == WEFT_OK ? ((array).items[(array).count] = (item), (array).count++, WEFT_OK)      \
                                              : WEFT_NO_MEMORY)

weft_status weft_reserve(void *items_address, size_t *capacity, size_t count, size_t extra, size_t item_bytes,
                         weft_error *error);

/* The copy has a zero byte after it. */
void *weft_copy_bytes(const void *bytes, size_t length, weft_error *error);
char *weft_copy_string(const char *text, weft_error *error);
char *weft_format_string(weft_error *error, const char *format, ...) WEFT_PRINTF(2, 3);

#endif
