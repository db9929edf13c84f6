/* Fails each device call or allocation of some work in turn, while a rig and what was made on it stay alive. */
#ifndef WEFT_TESTS_SCHEDULE_FAILURES_H
#define WEFT_TESTS_SCHEDULE_FAILURES_H

#include "schedule/rig.h"

/* It checks its own numbers, and releases what it takes. */
typedef weft_status rig_work(void *argument, weft_error *error);

/* Each failure must come back as an error that names it, and leave the host and the mocks holding what they held
 * before. The same work must then succeed. These give the number of failures. The first goes through every manner. */
long fail_each_device_call(const rig *r, rig_work *work, void *argument);
long fail_each_allocation_beside(const rig *r, rig_work *work, void *argument);

/* Whether a call of that name has been failed in that manner yet. */
bool has_failed_call(const char *call, mock_failure manner);

#endif
