/* A stand-in for a worker, on a Unix socket in this process, which says whatever it is told to. One thread at a time.
 */
#ifndef WEFT_TESTS_REMOTE_STAND_IN_H
#define WEFT_TESTS_REMOTE_STAND_IN_H

#include "worker/offer.h"

/* To each connection from now on, it says the first 12 bytes as its greeting, and then a frame for each request that
 * has an answer, with the heartbeats before it. It hangs up after the last byte. The bytes are borrowed until the next
 * call, which waits for the connection to end. Gives the name of its device, which it serves as the heap driver's. */
const char *stand_in_says(const void *answers, size_t bytes);

/* Appends all that a real worker says to the client of errand.h. */
void record_errand(weft_offer *offer, weft_writer *answers);

/* Runs that errand against any bytes, and gives its first failure. It aborts if a message has a control character. */
weft_status replay_errand(const void *answers, size_t bytes, weft_error *error);

#endif
