/* Starting the library's own threads. */
#include "base/thread.h"

#include <signal.h>

weft_status weft_start_thread(pthread_t *thread, void *(*function)(void *), void *argument, weft_error *error)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    /* A fault belongs to the thread that caused it, and a blocked one would bypass the program's handler. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? weft_fail(error, WEFT_NO_MEMORY, "cannot start a thread: the system allows no more") : WEFT_OK;
}
