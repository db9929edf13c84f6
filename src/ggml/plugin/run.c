/* Running a session under a program's abort callback. No device calls back between its steps, so while a run lasts, a
 * thread asks in their place. */
#include "base/error.h"
#include "base/thread.h"
#include "ggml/plugin/plugin.h"

#include <time.h>

typedef struct watch {
    weft_session *session;
    weft_ggml_abort abort;
    pthread_mutex_t lock; /* guards `is_over` */
    pthread_cond_t ended;
    bool is_over;
    bool is_aborted;
} watch;

static void *keep_asking(void *argument)
{
    enum { PAUSE_NANOSECONDS = 2000000, SECOND = 1000000000 };
    watch *own = argument;
    pthread_mutex_lock(&own->lock);
    while (!own->is_over) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + PAUSE_NANOSECONDS) / SECOND;
        until.tv_nsec = (until.tv_nsec + PAUSE_NANOSECONDS) % SECOND;
        if (pthread_cond_timedwait(&own->ended, &own->lock, &until) == 0) continue;
        own->is_aborted = own->is_aborted || own->abort.callback(own->abort.user);
        /* Again and again, since the run may not have begun. */
        if (own->is_aborted) weft_cancel(own->session);
    }
    pthread_mutex_unlock(&own->lock);
    return NULL;
}

weft_status weft_ggml_run(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_ggml_abort abort,
                          weft_error *error)
{
    if (!abort.callback) return weft_run(session, inputs, outputs, error);
    watch own = {
        session, abort, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false, abort.callback(abort.user)};
    weft_status status = WEFT_OK;
    if (!own.is_aborted) {
        pthread_t thread;
        WEFT_TRY(weft_start_thread(&thread, keep_asking, &own, error));
        status = weft_run(session, inputs, outputs, error);
        pthread_mutex_lock(&own.lock);
        own.is_over = true;
        pthread_cond_signal(&own.ended);
        pthread_mutex_unlock(&own.lock);
        pthread_join(thread, NULL);
    }
    return own.is_aborted ? WEFT_FAIL(error, WEFT_CANCELLED, "the program aborted the graph") : status;
}
