/* For programs whose files may change while weft has them open.
 *
 * weft maps the files that it reads. One may be renamed, removed or replaced by a rename at any time. But if it is
 * written to, weft sees the new bytes, and if it is cut short, the system sends SIGBUS to a thread that reads past the
 * new end. That may be one of weft's own threads, which never block it. weft installs no handler. */
#ifndef WEFT_MAPPED_H
#define WEFT_MAPPED_H

#include <weft/error.h>

WEFT_BEGIN_DECLARATIONS

/* Whether `address`, such as a signal's si_addr, lies in a file that weft has mapped. If so, `path` gets that file's
 * present name, not escaped, cut to `room` bytes with the zero, and empty if the system does not tell it. Only 1,024
 * files are known at a time. Any thread, and safe in a signal handler, which must then end the process: the call that
 * met the fault cannot go on, and may hold locks. */
WEFT_API bool weft_mapped_path(const void *address, char *path, size_t room);

/* WEFT_IO, naming the file, if the size or the time of modification of one has changed while weft had it mapped. What
 * came from it since may be wrong. Each change is told once, and of files that are closed again, only the first. Any
 * thread. */
WEFT_API weft_status weft_check_mapped_files(weft_error *error);

WEFT_END_DECLARATIONS

#endif
