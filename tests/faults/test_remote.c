/* A whole remote session, with the client and the worker in this process, while each allocation, each system call and
 * each call of the worker's device fails in turn. */
#include "base/error.h"
#include "base/memory.h"
#include "faults/calls.h"
#include "remote/errand.h"
#include "support/scratch.h"

#include <weft/driver.h>
#include <weft/npy.h>
#include <weft/remote.h>
#include <weft/worker.h>

#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* ---- The worker's device: the CPU, with calls that can fail and tickets that must be awaited ---- */

typedef struct frail_device {
    weft_device *cpu;
    weft_device_calls calls;
    void *handle;
} frail_device;

static atomic_long device_calls, failing_device_call, things_held; /* devices, buffers, programs and tickets */

static weft_status falter(weft_error *error)
{
    static const weft_status codes[] = {WEFT_IO, WEFT_NO_MEMORY, WEFT_DEVICE_LOST};
    long number = ++device_calls;
    return number == failing_device_call ? weft_fail(error, codes[number % 3], "the device faltered") : WEFT_OK;
}

static weft_status hold(weft_status status)
{
    things_held += status == WEFT_OK;
    return status;
}

static weft_status queue(weft_status status, weft_ticket *ticket)
{
    if (hold(status) == WEFT_OK) *ticket = 1;
    return status;
}

#define CPU(call, ...) ((frail_device *)device)->calls.call(((frail_device *)device)->handle, __VA_ARGS__)
#define FRAIL(call, ...) (falter(error) == WEFT_OK ? CPU(call, __VA_ARGS__, error) : error->code)

static weft_status frail_info(void *device, weft_device_info *info, weft_error *error)
{
    (void)device;
    *info = (weft_device_info){.size = sizeof *info,
                               .kind = WEFT_DEVICE_ACCELERATOR,
                               .memory_free = 1 << 30,
                               .memory_total = 1 << 30,
                               .largest_buffer = 1 << 30,
                               .alignment = 64};
    return falter(error);
}

static weft_status frail_enumerate(size_t index, weft_device_info *info, weft_error *error)
{
    return index ? WEFT_NOT_FOUND : frail_info(NULL, info, error);
}

static weft_status frail_open(size_t index, const weft_device_options *options, void **device, weft_error *error)
{
    (void)index;
    WEFT_TRY(falter(error));
    weft_device *cpu = weft_device_open("cpu", options, error);
    if (!cpu) return error->code;
    frail_device *made = *device = malloc(sizeof *made);
    REQUIRE(made);
    made->cpu = cpu;
    made->calls = *weft_device_driver(cpu, &made->handle);
    return hold(WEFT_OK);
}

static void frail_close(void *device)
{
    weft_device_release(((frail_device *)device)->cpu);
    free(device);
    things_held--;
}

static weft_status frail_supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error)
{
    return FRAIL(supports, segment, answers);
}

static weft_status frail_alloc(void *device, uint64_t bytes, weft_memory_kind kind, void **memory, weft_error *error)
{
    return hold(FRAIL(alloc, bytes, kind, memory));
}

static weft_status frail_import(void *device, void *host, uint64_t bytes, void **memory, weft_error *error)
{
    return hold(FRAIL(import, host, bytes, memory));
}

static void frail_free(void *device, void *memory)
{
    CPU(free, memory);
    things_held--;
}

static weft_status frail_write(void *device, weft_address to, const void *data, uint64_t bytes, weft_ticket *ticket,
                               weft_error *error)
{
    return queue(FRAIL(write, to, data, bytes, ticket), ticket);
}

static weft_status frail_read(void *device, weft_address from, void *data, uint64_t bytes, weft_ticket *ticket,
                              weft_error *error)
{
    return queue(FRAIL(read, from, data, bytes, ticket), ticket);
}

static weft_status frail_copy(void *device, weft_address to, weft_address from, uint64_t bytes, weft_ticket *ticket,
                              weft_error *error)
{
    return queue(FRAIL(copy, to, from, bytes, ticket), ticket);
}

static weft_status frail_fill(void *device, weft_address to, uint8_t byte, uint64_t bytes, weft_ticket *ticket,
                              weft_error *error)
{
    return queue(FRAIL(fill, to, byte, bytes, ticket), ticket);
}

static weft_status frail_prepare(void *device, const weft_segment *segment, void **program, weft_error *error)
{
    return hold(FRAIL(prepare, segment, program));
}

static weft_status frail_launch(void *device, void *program, const weft_launch *launch, weft_ticket *ticket,
                                weft_error *error)
{
    return queue(FRAIL(launch, program, launch, ticket), ticket);
}

static weft_status frail_wait(void *device, weft_ticket ticket, weft_error *error)
{
    (void)device, (void)ticket;
    things_held--;
    return falter(error);
}

static void frail_cancel(void *device, void *program, uint64_t run)
{
    CPU(cancel, program, run);
}

static void frail_discard(void *device, void *program)
{
    CPU(discard, program);
    things_held--;
}

static weft_status frail_pack(void *device, const weft_weight_piece *piece, weft_address to, const void *rows,
                              weft_error *error)
{
    return FRAIL(pack, piece, to, rows);
}

static weft_status frail_unpack(void *device, const weft_weight_piece *piece, weft_address from, void *rows,
                                weft_error *error)
{
    return FRAIL(unpack, piece, from, rows);
}

static const weft_device_calls frail_calls = {
    sizeof frail_calls, frail_close, frail_info,   frail_supports, frail_alloc,        frail_import,
    frail_free,         frail_write, frail_read,   frail_copy,     frail_fill,         frail_prepare,
    frail_launch,       frail_wait,  frail_cancel, frail_discard,  .pack = frail_pack, .unpack = frail_unpack};
static const weft_driver frail_driver = {sizeof frail_driver, "frail", frail_enumerate, frail_open,
                                         .calls = &frail_calls};

/* ---- The session ---- */

typedef struct setting {
    char host[256];
    int port; /* kept from the first start on, since a client never forgets an endpoint */
    bool has_key, has_cache;
} setting;

static setting plain, locked = {.host = "127.0.0.77", .has_key = true}, caching = {.has_cache = true};
static setting *const settings[] = {&plain, &caching, &locked};

static bool faults_last;
static long failed_turns;
static weft_error last_outcome;

/* Handshakes are slow, and all else that TLS adds to weft's own calls is a few more of send and recv. */
static bool only_connects(const setting *given)
{
    return given->has_key && !getenv("WEFT_TEST_LONG");
}

static weft_status echo_through_a_copy(const char *name, bool *is_wrong, weft_error *error)
{
    char back[2] = "";
    weft_device *device = weft_device_open(name, NULL, error);
    weft_buffer *from = device ? weft_buffer_new(device, 2, error) : NULL;
    weft_buffer *to = from ? weft_buffer_new(device, 2, error) : NULL;
    bool done = to && weft_buffer_write(from, 0, "a", 1, error) == WEFT_OK &&
                weft_buffer_fill(from, 1, 'b', 1, error) == WEFT_OK &&
                weft_buffer_copy(to, 0, from, 0, 2, error) == WEFT_OK &&
                weft_buffer_read(to, 0, back, 2, error) == WEFT_OK;
    *is_wrong |= done && memcmp(back, "ab", 2) != 0;
    weft_buffer_release(from);
    weft_buffer_release(to);
    weft_device_release(device);
    return done ? WEFT_OK : error->code;
}

/* With a cache, the second errand finds it warm. The weights lie in a file, so that their hashes are remembered. */
static weft_status be_a_client(const setting *given, const weft_worker *worker, weft_error *error)
{
    /* Where faults last, both sides may be left unable to say so. Otherwise nobody may have to wait. */
    weft_remote_options options = {sizeof options, given->has_key ? scratch_path("key") : "", faults_last ? 2 : 60};
    weft_remote_info info = {.size = sizeof info};
    WEFT_TRY(weft_remote_connect(weft_worker_endpoint(worker), &options, error));
    WEFT_TRY(weft_remote_find(weft_worker_endpoint(worker), 0, &info, error));
    if (only_connects(given)) return WEFT_OK;
    weft_npy *file = weft_npy_open(scratch_path("weights.npy"), error);
    if (!file) return error->code;
    bool is_wrong = false;
    const errand_weights *weights = weft_npy_tensor(file)->data;
    weft_status status = run_errand(info.name, weights, &is_wrong, error);
    if (status == WEFT_OK && given->has_cache) status = run_errand(info.name, weights, &is_wrong, error);
    if (status == WEFT_OK && given == &plain) status = echo_through_a_copy(info.name, &is_wrong, error);
    weft_npy_close(file);
    if (is_wrong) FAIL("a call succeeded with a wrong result, after: %s", error->message);
    return status;
}

static void empty_caches(void)
{
    glob_t found = {0};
    glob(scratch_path("cache/*"), 0, NULL, &found);
    glob(scratch_path("home/weft/hashes/*"), GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) unlink(found.gl_pathv[i]);
    globfree(&found);
}

static void check_recovery(const setting *given, const weft_worker *worker, const weft_error *failure)
{
    weft_error error;
    if (strstr(failure->message, "timed out") || strstr(failure->message, "has not answered"))
        FAIL("the client was left waiting: %s", failure->message);
    if (be_a_client(given, worker, &error) != WEFT_OK) FAIL("after \"%s\": %s", failure->message, error.message);
}

/* One side's lack of memory may be the other's lost connection, so this judges the status itself, and gives WEFT_OK. */
static weft_status hold_session(const void *argument, weft_error *error)
{
    setting *given = (setting *)argument;
    weft_worker *worker = weft_worker_start(
        WEFT_OPTIONS(weft_worker_options, .host = given->host, .port = given->port, .devices = "frail",
                     .device_options = WEFT_OPTIONS(weft_device_options, .threads = 1),
                     .key_file = given->has_key ? scratch_path("key") : NULL,
                     .cache_folder = given->has_cache ? scratch_path("cache") : NULL, .handshake_seconds = 600),
        error);
    if (worker && given == &locked) given->port = (int)strtol(strrchr(weft_worker_endpoint(worker), ':') + 1, NULL, 10);
    weft_status status = worker ? be_a_client(given, worker, error) : error->code;
    REQUIRE(worker || status != WEFT_OK);
    REQUIRE(status == WEFT_OK || (error->code == status && error->message[0]));
    last_outcome = status == WEFT_OK ? (weft_error){0} : *error;
    failed_turns += status != WEFT_OK;
    if (worker && status != WEFT_OK && !faults_last) check_recovery(given, worker, error);
    /* The worker lets go of a client's things while it goes on serving, and not only when it ends. */
    for (int waited = 0; things_held && !faults_last; waited++)
        waited < 60000 ? (void)usleep(1000) : FAIL("the worker holds on, after: %s", last_outcome.message);
    weft_worker_free(worker);
    assert_int_equal(things_held, 0);
    empty_caches();
    return WEFT_OK;
}

static void sweep(void (*fail_each)(const setting *given))
{
    for (size_t i = 0; i < (WEFT_EMULATED ? 1 : WEFT_COUNT(settings)); i++) {
        failed_turns = 0;
        fail_each(settings[i]);
        print_message("setting %zu: %ld faults ended in an error\n", i, failed_turns);
        if (last_outcome.code != WEFT_OK) FAIL("with no fault: %s", last_outcome.message);
        REQUIRE(failed_turns > (only_connects(settings[i]) ? 0 : 20));
    }
}

static void fail_allocations(const setting *given)
{
    fail_each_allocation_saying(hold_session, given, "");
}

static void fail_calls(const setting *given)
{
    (faults_last ? fail_calls_from_each : fail_each_call)(hold_session, given);
}

static void fail_device_calls(const setting *given)
{
    do {
        weft_error error = {0};
        device_calls = 0;
        failing_device_call++;
        start_counting_allocations();
        hold_session(given, &error);
        stop_counting_allocations();
        if (last_outcome.code != WEFT_OK && !strstr(last_outcome.message, "the device faltered"))
            FAIL("the cause is not named: %s", last_outcome.message);
    } while (device_calls >= failing_device_call);
    failing_device_call = 0;
}

TEST(any_allocation_may_fail)
{
    sweep(fail_allocations);
}

TEST(any_system_call_may_fail)
{
    sweep(fail_calls);
}

TEST(any_call_of_the_workers_device_may_fail)
{
    sweep(fail_device_calls);
}

TEST(all_system_calls_may_fail_from_any_on)
{
    if (!getenv("WEFT_TEST_LONG")) SKIP("it waits out timeouts, so it needs WEFT_TEST_LONG");
    faults_last = true;
    sweep(fail_calls);
    faults_last = false;
}

static weft_status make_key(const void *path, weft_error *error)
{
    weft_status status = weft_key_generate(path, error);
    assert_int_equal(scratch_count("keys"), status == WEFT_OK);
    unlink(path);
    return status;
}

TEST(a_key_is_written_whole_or_not_at_all)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/key", scratch_folder("keys"));
    REQUIRE(fail_each_call(make_key, path) >= 4);
}

static int set_up(void **state __attribute__((unused)))
{
    static errand_weights weights;
    weft_error error;
    make_errand_weights(&weights);
    weft_tensor all = {.rank = 1, .shape = {sizeof weights / sizeof(float)}, .data = &weights, .bytes = sizeof weights};
    ASSERT_OK(weft_npy_write(scratch_path("weights.npy"), &all, &error));
    ASSERT_OK(weft_key_generate(scratch_path("key"), &error));
    ASSERT_OK(weft_driver_register(&frail_driver, &error));
    setenv("XDG_CACHE_HOME", scratch_folder("home"), 1);
    snprintf(plain.host, sizeof plain.host, "unix:%s", scratch_path("plain"));
    snprintf(caching.host, sizeof caching.host, "unix:%s", scratch_path("caching"));
    /* The registry lists a driver's devices once, and for good. */
    for (size_t i = 0; i < WEFT_COUNT(settings); i++) hold_session(settings[i], &error);
    return 0;
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_system_call_may_fail),
        cmocka_unit_test(any_call_of_the_workers_device_may_fail),
        cmocka_unit_test(all_system_calls_may_fail_from_any_on),
        cmocka_unit_test(a_key_is_written_whole_or_not_at_all),
    };
    if (count > 1) cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, set_up, NULL);
}
