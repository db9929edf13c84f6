/* Finding a runtime's functions, and saying why it lacks a device. */
#include "drivers/gpu/loader.h"

#include "base/error.h"

#include <dlfcn.h>
#include <string.h>

const char *gpu_find_symbols(void *library, const gpu_symbol *symbols, size_t count)
{
    const char *missing = NULL;
    for (const gpu_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *function = dlsym(library, symbol->name);
        memcpy(symbol->place, &function, sizeof function);
        if (!function && !missing) missing = symbol->name;
    }
    return missing;
}

weft_status gpu_fail_to_find(const char *runtime, size_t count, const char *reason, weft_error *error)
{
    if (!count) return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s", reason);
    return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s has only %zu device%s", runtime, count, count == 1 ? "" : "s");
}
