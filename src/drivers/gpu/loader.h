/* Finding the functions of a GPU's runtime, which is loaded only when it is met. */
#ifndef WEFT_DRIVERS_GPU_LOADER_H
#define WEFT_DRIVERS_GPU_LOADER_H

#include <weft/error.h>

typedef struct gpu_symbol {
    const char *name;
    void *place; /* the address of a pointer to a function */
} gpu_symbol;

/* Fills every place, with NULL where the library lacks the name. Gives the first such name, or NULL. */
const char *gpu_find_symbols(void *library, const gpu_symbol *symbols, size_t count);

/* WEFT_NOT_FOUND, for an index past a runtime's `count` devices. `reason` is why it has none. */
weft_status gpu_fail_to_find(const char *runtime, size_t count, const char *reason, weft_error *error);

#endif
