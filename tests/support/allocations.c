/* An allocator that counts, and fails on demand. */
#include "support/allocations.h"

#include <weft/runtime.h>

#include <stdatomic.h>

static atomic_long made, held, failing;
static atomic_size_t bytes_asked;

static void *allocate(void *user __attribute__((unused)), size_t bytes)
{
    bytes_asked += bytes;
    void *memory = ++made == failing ? NULL : malloc(bytes);
    if (memory) held++;
    return memory;
}

static void release(void *user __attribute__((unused)), void *memory)
{
    held--;
    free(memory);
}

void start_counting_allocations(void)
{
    made = held = failing = 0;
    bytes_asked = 0;
    weft_set_allocator(&(weft_allocator){allocate, release, NULL});
}

long allocations_made(void)
{
    return made;
}

long allocations_held(void)
{
    return held;
}

void stop_counting_allocations(void)
{
    weft_set_allocator(NULL);
    if (held) FAIL("%ld allocations leak when number %ld fails", (long)held, (long)failing);
}

void fail_each_allocation_saying(watched_work *work, const void *argument, const char *words)
{
    for (long turn = 1;; turn++) {
        weft_error error = {0};
        start_counting_allocations();
        failing = turn;
        weft_status status = work(argument, &error);
        stop_counting_allocations();
        bool met = made >= turn;
        if (status != WEFT_OK && !(met && status == WEFT_NO_MEMORY && error.code == status && error.message[0]))
            FAIL("when allocation %ld of %ld fails, the status is %d: %s", turn, (long)made, status, error.message);
        if (status != WEFT_OK) ASSERT_ERROR(WEFT_NO_MEMORY, words);
        if (met) continue;
        REQUIRE(turn > 1);
        return;
    }
}

typedef weft_status plain_work(weft_error *error);

static weft_status call_plain(const void *work, weft_error *error)
{
    return (*(plain_work *const *)work)(error);
}

void fail_each_allocation(plain_work *work)
{
    fail_each_allocation_saying(call_plain, &work, "");
}

weft_status count_allocated_bytes(watched_work *work, const void *argument, size_t *bytes, weft_error *error)
{
    start_counting_allocations();
    weft_status status = work(argument, error);
    stop_counting_allocations();
    *bytes = bytes_asked;
    return status;
}
