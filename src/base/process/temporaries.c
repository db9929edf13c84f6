/* A table of paths that needs no lock, since a signal handler reads it. */
#include "base/process/temporaries.h"

#include "base/memory.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static const char *_Atomic paths[256];
static atomic_int removers;
static weft_commit_guard *_Atomic commit_guard;

static void replace_first(const char *old, const char *next)
{
    for (size_t i = 0; i < WEFT_COUNT(paths); i++) {
        const char *expected = old;
        if (paths[i] == old && atomic_compare_exchange_strong(&paths[i], &expected, next)) return;
    }
}

void weft_record_temporary(const char *path)
{
    replace_first(NULL, path);
}

void weft_forget_temporary(const char *path)
{
    replace_first(path, NULL);
    while (removers) sched_yield(); /* one of them may have the pointer in hand */
}

void weft_remove_temporaries(void)
{
    removers++;
    for (size_t i = 0; i < WEFT_COUNT(paths); i++) {
        const char *path = paths[i];
        if (path) unlink(path);
    }
    removers--;
}

void weft_set_commit_guard(weft_commit_guard *guard)
{
    commit_guard = guard;
}

weft_status weft_ask_commit_guard(weft_error *error)
{
    weft_commit_guard *guard = commit_guard;
    return guard ? guard(error) : WEFT_OK;
}
