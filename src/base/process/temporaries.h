/* The temporary files of this process, so that its program can remove them at a signal, or keep them from their places.
 * Exported for weft's other libraries and its program alone. Any thread. */
#ifndef WEFT_BASE_PROCESS_TEMPORARIES_H
#define WEFT_BASE_PROCESS_TEMPORARIES_H

#include <weft/error.h>

/* `path` is borrowed until that same pointer is forgotten. Past 256 at once, a file just goes unrecorded. */
WEFT_API void weft_record_temporary(const char *path);
/* Does nothing for one that is not recorded. */
WEFT_API void weft_forget_temporary(const char *path);

/* Safe in a signal handler. */
WEFT_API void weft_remove_temporaries(void);

/* Asked, on any thread, before a temporary takes its place. If it fails, so does the commit. `error` may be NULL. */
typedef weft_status weft_commit_guard(weft_error *error);
WEFT_API void weft_set_commit_guard(weft_commit_guard *guard);
WEFT_API weft_status weft_ask_commit_guard(weft_error *error);

#endif
