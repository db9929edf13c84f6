/* What the targets for file formats share: inputs of several files, a file in memory, and checks. */
#ifndef WEFT_TESTS_FUZZ_FILES_H
#define WEFT_TESTS_FUZZ_FILES_H

#include "support/test.h"

#include <weft/tensor.h>

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Parts one file of an input from the next. */
#define NEXT_FILE "\n-next-\n"

enum { MOST_FILES = 4 };

typedef struct span {
    const uint8_t *data;
    size_t bytes;
} span;

static inline size_t split_files(span input, span files[MOST_FILES])
{
    size_t count = 0;
    for (const uint8_t *end;
         count + 1 < MOST_FILES && (end = memmem(input.data, input.bytes, NEXT_FILE, strlen(NEXT_FILE)));) {
        files[count] = (span){input.data, (size_t)(end - input.data)};
        input = (span){end + strlen(NEXT_FILE), input.bytes - files[count++].bytes - strlen(NEXT_FILE)};
    }
    files[count++] = input;
    return count;
}

/* The path of a file in memory, which this empties. Writers go to it directly, and wait for no disk. */
static inline const char *memory_file(void)
{
    static char path[32];
    static int descriptor = -1;
    if (descriptor < 0) descriptor = memfd_create("fuzz", MFD_CLOEXEC);
    REQUIRE(ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

/* A refusal blames the file, names it, and is safe to print. */
static inline void check_refusal(const weft_error *error, const char *name)
{
    REQUIRE(error->code != WEFT_OK && error->code != WEFT_NO_MEMORY && strstr(error->message, name));
    for (const char *at = error->message; *at; at++) REQUIRE((unsigned char)*at >= ' ' && *at != 0x7f);
}

static inline void check_within(const weft_tensor *tensor, span file)
{
    uintptr_t offset = (uintptr_t)tensor->data - (uintptr_t)file.data;
    REQUIRE(offset <= file.bytes && tensor->bytes <= file.bytes - offset);
}

/* Reads every byte of both. Names are not compared. */
static inline void check_same_tensor(const weft_tensor *a, const weft_tensor *b)
{
    size_t bytes = 0;
    REQUIRE(a && b && a->type == b->type && a->rank == b->rank && a->bytes == b->bytes);
    REQUIRE(memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0);
    REQUIRE(!a->bytes || memcmp(a->data, b->data, a->bytes) == 0);
    if (weft_type_describe(a->type)) REQUIRE(weft_tensor_bytes(a, &bytes, NULL) == WEFT_OK && bytes == a->bytes);
}

#endif
