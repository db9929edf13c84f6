/* What the driver makes of the libcuda and the cards that it finds. A process lists them once, so each case has its
 * own. */
#include "fixtures.h"

#include "support/child.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SUMMARY_BYTES = 4096 };

typedef struct machine {
    const char *library; /* instead of the stand-in */
    const char *cards;   /* NULL for no stand-in */
    int driver_version;
    long failing_call;
    bool runs; /* the network, on the first card */
} machine;

static char *summary;

static void summarize(machine given)
{
    weft_error error = {0};
    cuda_stand_in *stand_in = given.cards ? load_stand_in(given.cards) : NULL;
    if (given.library && !dlopen(given.library, RTLD_NOW)) return;
    if (stand_in && given.driver_version) stand_in->driver_version = given.driver_version;
    if (stand_in) stand_in->calls_until_failure = given.failing_call;
    weft_driver_info driver = {.size = sizeof driver};
    weft_driver_find("cuda", &driver, NULL);
    int length = snprintf(summary, SUMMARY_BYTES, "%s", driver.problem ? driver.problem : "");
    for (size_t i = 0; i < driver.device_count; i++) {
        char name[32];
        weft_device_info info = {.size = sizeof info};
        snprintf(name, sizeof name, "cuda:%zu", i);
        if (weft_device_find(name, &info, NULL) == WEFT_OK && info.automatic &&
            info.memory_total == STAND_IN_CARD_BYTES)
            length += snprintf(summary + length, SUMMARY_BYTES - (size_t)length, "%s is %s; ", name, info.description);
    }
    if (stand_in && (stand_in->live_contexts || stand_in->misuses))
        snprintf(summary, SUMMARY_BYTES, "listing opens or misuses a card");
    if (!given.runs) return;
    weft_device *device = weft_device_open("cuda", NULL, &error);
    weft_session *session = device ? open_network(&device, 1, &error) : NULL;
    snprintf(summary, SUMMARY_BYTES, "%s",
             session && run_network(session, 7, 0, &error) == WEFT_OK ? "ran" : error.message);
}

static const char *summary_of(machine given)
{
    *summary = 0;
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        summarize(given);
        _exit(0);
    }
    int status = 0;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    return summary;
}

#define ASSERT_SAYS(words, ...)                                                                                        \
    (strstr(summary_of((machine){__VA_ARGS__}), words) ? (void)0 : FAIL("expected \"%s\", got \"%s\"", words, summary))

TEST(without_libcuda_there_is_a_reason)
{
    if (strstr(summary_of((machine){.library = "libcuda.so.1"}), " ")) SKIP("NVIDIA's driver is installed");
    ASSERT_SAYS("NVIDIA's driver is not installed", .cards = NULL);
}

TEST(an_old_driver_is_named)
{
    ASSERT_SAYS("is for CUDA 11.8", .cards = "90", .driver_version = 11080);
    ASSERT_SAYS("too old: it lacks cu", .library = STAND_IN_FOLDER "/libbare-cuda.so");
    ASSERT_SAYS("cuda:0 is", .cards = "90", .driver_version = 99000);
}

TEST(cards_are_listed_unopened_and_old_ones_are_left_out)
{
    assert_string_equal(summary_of((machine){.cards = "61,86,70,90"}),
                        "cuda:0 is Stand-in sm_86; cuda:1 is Stand-in sm_90; ");
    ASSERT_SAYS("compute capability 6.1", .cards = "61");
    ASSERT_SAYS("no device", .cards = "");
}

static int free_quarters_of(long card)
{
    load_stand_in("86,90");
    REQUIRE(dlopen(STAND_IN_FOLDER "/libstand-in-nvml.so", RTLD_NOW));
    weft_device_info info = {.size = sizeof info};
    REQUIRE(weft_device_find(card ? "cuda:1" : "cuda:0", &info, NULL) == WEFT_OK);
    return (int)(info.memory_free / (STAND_IN_CARD_BYTES / 4));
}

TEST(a_card_that_is_not_open_has_the_free_memory_that_nvml_gives_or_else_all)
{
    assert_int_equal(run_in_child(free_quarters_of, 0), 1);
    assert_int_equal(run_in_child(free_quarters_of, 1), 4);
}

TEST(a_card_that_does_not_answer_costs_only_itself)
{
    ASSERT_SAYS("does not start", .cards = "86,90", .failing_call = 1);
    ASSERT_SAYS("does not start", .cards = "86,90", .failing_call = 2);
    long call = 3;
    while (strcmp(summary_of((machine){.cards = "86,90", .failing_call = call}), "cuda:0 is Stand-in sm_90; ") == 0)
        call++;
    assert_true(call > 10);
    assert_string_equal(summary, "cuda:0 is Stand-in sm_86; ");
}

/* The stand-in refuses an image that a card could not load, such as Hopper's on any other. */
TEST(each_card_gets_kernels_that_it_can_run)
{
    const char *const cards[] = {"80", "89", "90", "100", "120"};
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++) ASSERT_SAYS("ran", .cards = cards[i], .runs = true);
    ASSERT_SAYS(strstr(ARCHITECTURES, "75") ? "ran" : "built without kernels", .cards = "75", .runs = true);
}

int main(void)
{
    summary = mmap(NULL, SUMMARY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_libcuda_there_is_a_reason),
        cmocka_unit_test(an_old_driver_is_named),
        cmocka_unit_test(cards_are_listed_unopened_and_old_ones_are_left_out),
        cmocka_unit_test(a_card_that_is_not_open_has_the_free_memory_that_nvml_gives_or_else_all),
        cmocka_unit_test(a_card_that_does_not_answer_costs_only_itself),
        cmocka_unit_test(each_card_gets_kernels_that_it_can_run),
    };
    return summary == MAP_FAILED || cmocka_run_group_tests(tests, NULL, NULL);
}
