/* Starting the library's own threads. */
#ifndef WEFT_BASE_THREAD_H
#define WEFT_BASE_THREAD_H

#include <weft/error.h>

#include <pthread.h>

/* The thread blocks every signal, so that the program's handlers run only on the program's threads. */
weft_status weft_start_thread(pthread_t *thread, void *(*function)(void *), void *argument, weft_error *error);

#endif
