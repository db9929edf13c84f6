/* A temporary folder for each test program, removed when it ends. Any failure here fails the test. */
#ifndef WEFT_TESTS_SCRATCH_H
#define WEFT_TESTS_SCRATCH_H

#include <stddef.h>

/* The path of `name` within the folder. It stays valid for the next 15 calls. */
const char *scratch_path(const char *name);

/* These give the path of what they made. */
const char *scratch_write(const char *name, const void *data, size_t bytes);
const char *scratch_write_text(const char *name, const char *text);
const char *scratch_folder(const char *name);

/* The file's bytes and a zero; release them with free. `bytes` may be NULL. */
char *scratch_read(const char *name, size_t *bytes);

/* How many names a folder lists, hidden ones too. */
int scratch_count(const char *folder);

#endif
