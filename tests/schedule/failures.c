/* Fails each device call or allocation of some work in turn. The counting allocator stands on malloc, so it may come
 * and go while older objects live, as long as the work frees none of them. */
#include "schedule/failures.h"

#include "device/device.h"
#include "support/allocations.h"

typedef struct held {
    uint64_t buffers, bytes, programs, references;
} held;

static held count_held(const rig *r)
{
    held sum = {0};
    for (size_t i = 0; i < r->count; i++) {
        const mock *one = &r->mocks[i];
        if (one->breach) FAIL("on mock %zu, %s", i, one->breach);
        for (int job = 0; job < MOCK_QUEUE; job++) REQUIRE(!one->jobs[job].open);
        sum.buffers += one->counts.buffers;
        sum.bytes += one->counts.bytes;
        sum.programs += one->counts.programs;
    }
    for (size_t i = 0; i <= r->count; i++) sum.references += (uint64_t)r->devices[i]->references;
    return sum;
}

static void require_recovery(const rig *r, held before, rig_work *work, void *argument)
{
    weft_error error;
    held after = count_held(r);
    assert_memory_equal(&before, &after, sizeof after);
    ASSERT_OK(work(argument, &error));
}

enum { MOST_CALLS = 32 };

static const char *failed_calls[MOCK_FAILURE_COUNT][MOST_CALLS];

/* Its place among those that have failed, or else the first free one. */
static const char **find_call(const char *call, mock_failure manner)
{
    const char **at = failed_calls[manner];
    while (*at && strcmp(*at, call) != 0) at++;
    return at;
}

bool has_failed_call(const char *call, mock_failure manner)
{
    return *find_call(call, manner) != NULL;
}

/* False once the work makes fewer calls than `turn`. */
static bool fail_device_call(const rig *r, rig_work *work, void *argument, long turn, mock_failure manner)
{
    weft_error error = {0};
    held before = count_held(r);
    start_counting_allocations();
    mock_fail_call(turn, manner);
    weft_status status = work(argument, &error);
    const char *call = mock_failed_call();
    mock_fail_call(0, MOCK_FAILS_ONCE);
    stop_counting_allocations();
    if (!call) {
        ASSERT_OK(status);
        return false;
    }
    const char *words = manner == MOCK_FAILS_SILENTLY ? "the driver gave no reason" : "the mock fails";
    if (status != WEFT_DEVICE_LOST || error.code != status || !strstr(error.message, words))
        FAIL("when call %ld (%s) fails in manner %d, the status is %d: %s", turn, call, manner, status, error.message);
    *find_call(call, manner) = call;
    require_recovery(r, before, work, argument);
    return true;
}

long fail_each_device_call(const rig *r, rig_work *work, void *argument)
{
    long failures = 0;
    for (mock_failure manner = 0; manner < MOCK_FAILURE_COUNT; manner++)
        for (long turn = 1; fail_device_call(r, work, argument, turn, manner); turn++) failures++;
    return failures;
}

typedef struct attempt {
    const rig *rig;
    rig_work *work;
    void *argument;
    long *failures;
} attempt;

static weft_status attempt_and_repeat(const void *argument, weft_error *error)
{
    const attempt *self = argument;
    held before = count_held(self->rig);
    weft_status status = self->work(self->argument, error);
    if (status == WEFT_OK) return status;
    ++*self->failures;
    require_recovery(self->rig, before, self->work, self->argument);
    return status;
}

long fail_each_allocation_beside(const rig *r, rig_work *work, void *argument)
{
    long failures = 0;
    fail_each_allocation_saying(attempt_and_repeat, &(attempt){r, work, argument, &failures}, "memory");
    return failures;
}
