/* The remote driver against a stand-in for a worker: one of a later release, a wrong one, and one past the limits. */
#include "device/device.h"
#include "remote/examples.h"
#include "remote/stand_in.h"
#include "support/allocations.h"

/* What the stand-in will say. */
static weft_writer words;

#define TEXT(text) text, sizeof(text) - 1
#define ANSWER(text) write_request(&words, WEFT_FRAME_ANSWER, NULL, 0, TEXT(text))

/* "heap:0", no description, a CPU, 127 bytes free, in all and in a buffer, an alignment of 1, and all ops and types. */
#define ALL "\xff\xff\xff\xff\x0f"
#define DEVICE "\6heap:0\0\0\x7f\x7f\x7f\1" ALL ALL

static void greet(void)
{
    words.count = 0;
    weft_write_greeting(&words);
}

/* All that opening the device takes. */
static void welcome(void)
{
    greet();
    ANSWER("\0\1" DEVICE);
    ANSWER(DEVICE);
    ANSWER(DEVICE);
}

static weft_device *open_stand_in(weft_error *error)
{
    return weft_device_open(stand_in_says(words.items, words.count), NULL, error);
}

/* Makes a buffer, reads its four bytes into `argument`, and gives the first failure. */
static weft_status read_a_buffer(const void *argument, weft_error *error)
{
    weft_device *device = open_stand_in(error);
    weft_buffer *buffer = device ? weft_buffer_new(device, 4, error) : NULL;
    weft_status status = buffer ? weft_buffer_read(buffer, 0, (void *)argument, 4, error) : error->code;
    weft_buffer_release(buffer);
    weft_device_release(device);
    stand_in_says(NULL, 0);
    return status;
}

/* The client must refuse what has been said, and ask for no more memory than a connection takes. */
static void assert_refused(weft_status code, const char *cause)
{
    weft_error error;
    char data[4] = "";
    size_t bytes = 0;
    assert_int_equal(count_allocated_bytes(read_a_buffer, data, &bytes, &error), code);
    ASSERT_ERROR(code, cause);
    assert_in_range(bytes, 1, 1 << 20);
}

TEST(a_client_ignores_what_a_later_release_adds)
{
    weft_error error;
    char data[4] = "";
    greet();
    ANSWER("\xfe\x7f\1" DEVICE "more");
    ANSWER("\6heap:0\0\x63\x7f\x7f\x7f\1" ALL ALL "more"); /* of an unknown kind */
    ANSWER(DEVICE "more");
    ANSWER("\7");
    ANSWER("abcd");
    ASSERT_OK(read_a_buffer(data, &error));
    assert_memory_equal(data, "abcd", 4);
    welcome();
    write_request(&words, WEFT_FRAME_FAILURE, FIELDS(99, 1), TEXT("a new trouble"));
    assert_refused(WEFT_IO, "a new trouble");
}

TEST(sizes_and_counts_past_the_limits_are_refused_without_memory)
{
    greet();
    weft_write_frame_start(&words, WEFT_FRAME_ANSWER, NULL, 0, WEFT_MOST_HANDSHAKE_BYTES + 1);
    assert_refused(WEFT_CORRUPT, "limit of 65536");
    greet();
    write_request(&words, WEFT_FRAME_ANSWER, NULL, 0, NULL, 0);
    assert_refused(WEFT_IO, "not a weft worker");
    greet();
    weft_write_frame_start(&words, WEFT_FRAME_ANSWER, NULL, 0, 2 + 65 * (sizeof DEVICE - 1));
    weft_write_bytes(&words, "\0\101", 2);
    for (int i = 0; i < 65; i++) weft_write_bytes(&words, TEXT(DEVICE));
    assert_refused(WEFT_IO, "not a weft worker");
    welcome();
    weft_write_frame_start(&words, WEFT_FRAME_ANSWER, NULL, 0, WEFT_MOST_FRAME_BYTES + 1);
    assert_refused(WEFT_DEVICE_LOST, "limit of 33554432");
    welcome();
    weft_write_frame_start(&words, WEFT_FRAME_FAILURE, FIELDS(WEFT_IO), WEFT_MOST_FRAME_BYTES - 1);
    assert_refused(WEFT_DEVICE_LOST, "not asked for");
}

TEST(answers_that_make_no_sense_are_refused)
{
    greet();
    ANSWER("\0\1" DEVICE);
    ANSWER("\6heap:0\0\0\x7f\x7f\x7f\3" ALL ALL);
    assert_refused(WEFT_IO, "makes no sense");
    welcome();
    ANSWER("\x80");
    assert_refused(WEFT_IO, "makes no sense");
    welcome();
    ANSWER("\7");
    ANSWER("abcde");
    assert_refused(WEFT_DEVICE_LOST, "not asked for");
    welcome();
    write_request(&words, WEFT_FRAME_ALLOC, NULL, 0, NULL, 0);
    assert_refused(WEFT_DEVICE_LOST, "not asked for");
}

TEST(a_workspace_that_would_overflow_a_plan_is_refused)
{
    weft_error error;
    weft_support answer;
    example fill;
    make_example_of(WEFT_OP_FILL, &fill);
    welcome();
    ANSWER("\1\xff\xff\xff\xff\xff\xff\xff\xff\xff\1\0");
    weft_device *device = open_stand_in(&error);
    ASSERT_MADE(device);
    ASSERT_FAILS(device->calls.supports(device->handle, &fill.segment, &answer, &error), WEFT_IO, "makes no sense");
    weft_device_release(device);
}

TEST(a_workers_words_cannot_steer_a_terminal)
{
    greet();
    write_request(&words, WEFT_FRAME_REFUSAL, FIELDS(WEFT_DENIED), TEXT("\33[2J\n\xc2\x9b%s"));
    assert_refused(WEFT_DENIED, "\\x1b[2J\\x0a\\xc2\\x9b%s");
    welcome();
    write_request(&words, WEFT_FRAME_FAILURE, FIELDS(WEFT_INVALID), TEXT("\33]0;\a"));
    assert_refused(WEFT_INVALID, "\\x1b]0;\\x07");

    char long_text[300];
    weft_served_device device;
    words.count = 0;
    weft_write_bytes(&words, TEXT("\5a\33\n\x9b\0\xac\2"));
    weft_write_bytes(&words, memset(long_text, 'x', sizeof long_text), sizeof long_text);
    weft_write_bytes(&words, TEXT("\0\1\1\1\1\1\1"));
    weft_cursor in = weft_cursor_over(words.items, words.count);
    REQUIRE(weft_read_served_device(&in, &device) && strlen(device.description) == 255);
    assert_string_equal(device.name, "a????");
}

/* replay_errand aborts over an unescaped message, and a sanitizer over a stray access. */
TEST(a_conversation_may_be_cut_or_damaged_anywhere)
{
    weft_error error;
    test_random random = {7};
    weft_offer *offer = small_offer(NULL);
    words.count = 0;
    record_errand(offer, &words);
    weft_offer_free(offer);
    ASSERT_OK(replay_errand(words.items, words.count, &error));
    enum { BYTES_BEFORE_THE_RESULTS = 250 };
    int refused = 0;
    for (size_t at = 0; at < BYTES_BEFORE_THE_RESULTS; at += WEFT_EMULATED ? 7 : 1) {
        REQUIRE(replay_errand(words.items, at, &error) != WEFT_OK);
        unsigned char before = words.items[at];
        words.items[at] = (unsigned char)random_bits(&random);
        refused += replay_errand(words.items, words.count, &error) != WEFT_OK;
        words.items[at] = before;
    }
    REQUIRE(refused > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_ignores_what_a_later_release_adds),
        cmocka_unit_test(sizes_and_counts_past_the_limits_are_refused_without_memory),
        cmocka_unit_test(answers_that_make_no_sense_are_refused),
        cmocka_unit_test(a_workspace_that_would_overflow_a_plan_is_refused),
        cmocka_unit_test(a_workers_words_cannot_steer_a_terminal),
        cmocka_unit_test(a_conversation_may_be_cut_or_damaged_anywhere),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    stand_in_says(NULL, 0);
    weft_free(words.items);
    return failed;
}
