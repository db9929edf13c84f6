/* Small sessions for the tests of sessions. */
#ifndef WEFT_TESTS_SESSION_FIXTURES_H
#define WEFT_TESTS_SESSION_FIXTURES_H

#include "support/graphs.h"

/* Input "x" [n], n from 1 to 4; weight "gain" [4]; state "total" [4]. A run adds x * gain to the first n of the total,
 * and gives the whole total as "y". */
weft_graph *tally_graph(void);

/* The gain 1, 10, 100, 1000. */
weft_tensors tally_weights(void);

/* With those weights. */
weft_session *tally_session(const weft_plan_options *options);

/* Runs a tally on four ones, and gives "y" in static storage. */
const float *tally_ones(weft_session *session);

#endif
