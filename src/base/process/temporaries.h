/* The named temporary files of this process, so that a program that a signal ends can remove them. Exported for weft's
 * other libraries and its program alone. Any thread. */
#ifndef WEFT_BASE_PROCESS_TEMPORARIES_H
#define WEFT_BASE_PROCESS_TEMPORARIES_H

#include <weft/api.h>

/* `path` is borrowed until that same pointer is forgotten. Past 256 at once, a file just goes unrecorded. */
WEFT_API void weft_record_temporary(const char *path);
/* Does nothing for one that is not recorded. */
WEFT_API void weft_forget_temporary(const char *path);

/* Safe in a signal handler. */
WEFT_API void weft_remove_temporaries(void);

#endif
