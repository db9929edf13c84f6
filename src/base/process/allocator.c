/* The process's one allocator. */
#include <weft/runtime.h>

#include <stdlib.h>
#include <string.h>

static weft_allocator custom;

void weft_set_allocator(const weft_allocator *allocator)
{
    bool complete = allocator && allocator->allocate && allocator->release;
    custom = complete ? *allocator : (weft_allocator){0};
}

static void *allocate_zeroed(size_t bytes)
{
    if (!custom.allocate) return calloc(1, bytes);
    void *memory = custom.allocate(custom.user, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *weft_allocate(size_t count, size_t item_bytes, weft_error *error)
{
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(count, item_bytes, &bytes) && bytes <= PTRDIFF_MAX;
    void *memory = fits ? allocate_zeroed(bytes ? bytes : 1) : NULL;
    if (!memory)
        weft_fail(error, WEFT_NO_MEMORY, "out of memory: cannot allocate %.0f bytes",
                  (double)count * (double)item_bytes);
    return memory;
}

void weft_free(void *memory)
{
    if (!custom.release) free(memory);
    else if (memory) custom.release(custom.user, memory);
}
