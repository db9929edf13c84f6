/* Writes a file so that it appears whole or not at all. */
#ifndef WEFT_BASE_ATOMIC_FILE_H
#define WEFT_BASE_ATOMIC_FILE_H

#include <weft/error.h>

typedef struct weft_atomic_file weft_atomic_file;

/* A symbolic link is followed, and a file that is replaced keeps its permissions. What cannot be replaced, such as a
 * pipe or /dev/stdout, is written directly. Errors name `path`. */
weft_atomic_file *weft_atomic_file_new(const char *path, weft_error *error);

/* Buffered. The first failure sticks: later writes do nothing and give it again, as does the commit. So a caller may
 * make many small writes with a NULL `error`, and check only the last. NULL data writes zeros. */
weft_status weft_atomic_file_write(weft_atomic_file *file, const void *data, size_t bytes, weft_error *error);

/* Syncs the file and puts it in place. */
weft_status weft_atomic_file_commit(weft_atomic_file *file, weft_error *error);

/* Discards what was not committed. Accepts NULL. */
void weft_atomic_file_free(weft_atomic_file *file);

#endif
