/* The limits on devices and on what a client sends. test_answers.c has those on what a worker sends. */
#include "device/device.h"
#include "remote/examples.h"
#include "remote/heap_driver.h"
#include "remote/served.h"
#include "support/allocations.h"

#include <weft/validate.h>

#include <stdio.h>

static weft_offer *offer;

static weft_status play(const void *script, weft_error *error)
{
    const weft_writer *words = script;
    *error = play_script(offer, words->items, words->count).first_failure;
    return error->code;
}

/* Plays a script, which it frees. */
static void assert_refused_without_memory(weft_writer *script, weft_status code, const char *words)
{
    weft_error error;
    size_t bytes = 0;
    count_allocated_bytes(play, script, &bytes, &error);
    ASSERT_ERROR(code, words);
    assert_in_range(bytes, 1, 64 << 10);
    weft_free(script->items);
    *script = (weft_writer){0};
}

TEST(counts_that_a_request_only_claims_cost_no_memory)
{
    weft_writer script = {0}, segment = {0};
    for (uint64_t count = WEFT_MAX_SEGMENT_ITEMS; count <= WEFT_MAX_SEGMENT_ITEMS + 1; count++, segment.count = 0) {
        for (int i = 0; i < 5; i++) weft_write_varint(&segment, count);
        write_request(&script, WEFT_FRAME_OPEN, FIELDS(0), NULL, 0);
        write_request(&script, WEFT_FRAME_PREPARE, NULL, 0, segment.items, segment.count);
        assert_refused_without_memory(&script, WEFT_CORRUPT, count > WEFT_MAX_SEGMENT_ITEMS ? "a count" : "cut short");
    }
    weft_free(segment.items);
    write_request(&script, WEFT_FRAME_OPEN, FIELDS(0), NULL, 0);
    write_request(&script, WEFT_FRAME_ALLOC, FIELDS(1, 0), NULL, 0);
    write_request(&script, WEFT_FRAME_READ, FIELDS(0, 0, WEFT_MOST_FRAME_BYTES, 0), NULL, 0);
    assert_refused_without_memory(&script, WEFT_INVALID, "no part of a buffer");
}

static weft_status call(const void *words, weft_error *error)
{
    (void)error;
    call_worker(offer, ((const weft_writer *)words)->items, ((const weft_writer *)words)->count, false);
    return WEFT_OK;
}

TEST(a_frame_past_the_limit_costs_no_memory_before_or_after_the_hello)
{
    for (int greets = 0; greets < 2; greets++) {
        weft_writer words = {0};
        size_t bytes = 0;
        weft_write_greeting(&words);
        if (greets) write_request(&words, WEFT_FRAME_HELLO, FIELDS(1000), NULL, 0);
        weft_write_frame_start(&words, WEFT_FRAME_HELLO, NULL, 0, WEFT_MOST_FRAME_BYTES + (size_t)greets);
        count_allocated_bytes(call, &words, &bytes, NULL);
        assert_in_range(bytes, 1, 64 << 10);
        weft_free(words.items);
    }
}

static weft_status enumerate_many(size_t index, weft_device_info *info, weft_error *error)
{
    if (index == WEFT_MOST_SERVED_DEVICES) return WEFT_NOT_FOUND;
    weft_status status = weft_device_find(HEAP_DEVICE, info, error);
    info->name = NULL;
    return status;
}

static void assert_no_frame_holds_the_rows(weft_device *device)
{
    weft_error error;
    weft_weight_piece piece = {WEFT_F32, 1, WEFT_PACK_ROWS, WEFT_MOST_FRAME_BYTES / WEFT_PACK_ROWS / 4};
    weft_buffer *buffer = weft_buffer_new(device, 1, &error);
    void *rows = malloc(WEFT_MOST_FRAME_BYTES);
    REQUIRE(buffer && rows);
    ASSERT_FAILS(device->calls.pack(device->handle, &piece, weft_address_of(buffer, 0), rows, &error), WEFT_UNSUPPORTED,
                 "a frame's limit");
    ASSERT_OK(weft_buffer_read(buffer, 0, rows, 1, &error));
    free(rows);
    weft_buffer_release(buffer);
}

TEST(a_worker_serves_64_devices_and_a_client_holds_as_many)
{
    extern const weft_driver weft_cpu_driver;
    static weft_driver many;
    weft_error error;
    many = (weft_driver){sizeof many, "many", enumerate_many, weft_cpu_driver.open, .calls = weft_cpu_driver.calls};
    ASSERT_OK(weft_driver_register(&many, &error));
    char names[1024] = "cpu";
    for (int i = 0; i < WEFT_MOST_SERVED_DEVICES; i++) snprintf(names + strlen(names), 32, ",many:%d", i);
    REQUIRE(!weft_worker_start(WEFT_OPTIONS(weft_worker_options, .devices = names), &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "at most 64 devices");

    served full = SERVE(60, .devices = names + strlen("cpu,"));
    weft_worker *one_more = weft_worker_start(WEFT_OPTIONS(weft_worker_options, .devices = "cpu"), &error);
    ASSERT_MADE(one_more);
    ASSERT_FAILS(weft_remote_connect(weft_worker_endpoint(one_more), NULL, &error), WEFT_UNSUPPORTED,
                 "64 remote devices");
    weft_device *last = weft_device_open("rpc:63", NULL, &error);
    ASSERT_MADE(last);
    assert_no_frame_holds_the_rows(last);
    weft_device_release(last);
    weft_worker_free(one_more);
    weft_worker_free(full.worker);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_that_a_request_only_claims_cost_no_memory),
        cmocka_unit_test(a_frame_past_the_limit_costs_no_memory_before_or_after_the_hello),
        cmocka_unit_test(a_worker_serves_64_devices_and_a_client_holds_as_many),
    };
    offer = small_offer(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    weft_offer_free(offer);
    return failed;
}
