/* Cancelling takes locks, which a signal handler must not, so the handler only wakes a thread. */
#include "cli/interrupt.h"

#include "base/error.h"
#include "base/thread.h"
#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    weft_context *context;
    cli_activity activity;
    bool has_come;
    int pipe[2];
} watch = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void wake_watcher(int signal_number)
{
    int saved = errno;
    (void)signal_number;
    (void)!write(watch.pipe[1], "", 1);
    errno = saved;
}

static void *watch_for_interrupts(void *unused)
{
    for (char byte; read(watch.pipe[0], &byte, 1) == 1;) {
        pthread_mutex_lock(&watch.lock);
        /* A second one is for a run that would not stop. */
        if (watch.activity == CLI_IDLE || watch.has_come) cli_end_by(SIGINT);
        watch.has_come = true;
        if (watch.activity == CLI_READING_PROMPT) weft_context_cancel(watch.context);
        pthread_mutex_unlock(&watch.lock);
    }
    return unused;
}

weft_status cli_catch_interrupts(weft_context *context, weft_error *error)
{
    pthread_t thread;
    watch.context = context;
    if (pipe(watch.pipe) != 0) return weft_fail_errno(error, errno, "cannot watch for Ctrl-C");
    WEFT_TRY(weft_start_thread(&thread, watch_for_interrupts, NULL, error));
    pthread_detach(thread);
    struct sigaction action = {.sa_flags = SA_RESTART};
    action.sa_handler = wake_watcher;
    sigaction(SIGINT, &action, NULL);
    return WEFT_OK;
}

bool cli_set_activity(cli_activity activity)
{
    pthread_mutex_lock(&watch.lock);
    bool has_come = watch.has_come;
    watch.activity = activity;
    watch.has_come = has_come && activity != CLI_IDLE;
    pthread_mutex_unlock(&watch.lock);
    return has_come;
}
