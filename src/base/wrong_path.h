/* Advice for a path that only just misses a model. */
#ifndef WEFT_BASE_WRONG_PATH_H
#define WEFT_BASE_WRONG_PATH_H

#include <weft/error.h>

/* After `path` failed to open as a model: if it is a folder with a GGUF file and no safetensors, or a safetensors file
 * without its folder, the message becomes what to pass instead. The code stays, and `error` may be NULL. */
void weft_advise_on_path(const char *path, weft_error *error);

#endif
