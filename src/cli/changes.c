/* The library tells of a change once, so it is kept here for the rest of the command. */
#include "cli/changes.h"

#include "base/process/temporaries.h"

#include <weft/mapped.h>

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static weft_error change;
static atomic_bool files_may_change;

weft_status cli_check_files(weft_status status, weft_error *error)
{
    pthread_mutex_lock(&lock);
    if (change.code == WEFT_OK && (!files_may_change || status != WEFT_OK)) weft_check_mapped_files(&change);
    if (change.code != WEFT_OK) {
        status = change.code;
        if (error) *error = change;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static weft_status guard(weft_error *error)
{
    return cli_check_files(WEFT_OK, error);
}

void cli_guard_outputs(void)
{
    weft_set_commit_guard(guard);
}

void cli_note_weights_loaded(const cli_arguments *arguments)
{
    cli_check_files(WEFT_OK, NULL);
    files_may_change = arguments->no_mmap;
}
