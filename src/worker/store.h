/* The weight cache: a folder with a file for each piece of a weight, named by its SHA-256 and a version. Any thread.
 *
 * Nothing that goes wrong here fails a client, which just sends the piece. */
#ifndef WEFT_WORKER_STORE_H
#define WEFT_WORKER_STORE_H

#include "wire/key.h"

#include <time.h>

typedef struct weft_store weft_store;

/* Fails only for lack of memory. A folder that cannot be written is logged, and is still read. */
weft_store *weft_store_open(const char *folder, uint64_t most_bytes, weft_error *error);
void weft_store_close(weft_store *store);

/* The piece, whose hash has been checked, to release with weft_free. NULL if it is missing or damaged. */
void *weft_store_get(weft_store *store, const weft_digest *digest, size_t bytes);

/* Makes room by dropping the pieces that were used longest ago, but none that was used after `since`. So a model that
 * is larger than the cache keeps its first part there, where otherwise each piece would push out one that is needed. */
void weft_store_put(weft_store *store, const void *data, size_t bytes, struct timespec since);

#endif
