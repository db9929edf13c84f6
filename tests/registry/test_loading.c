/* When drivers are started: no sooner than they are needed, and once. Each case runs in a child, since a registry
 * starts only once in a process; this one's is never touched. */
#include "fake.h"
#include "shell.h"

#include "base/memory.h"

#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))

FAKE_DRIVER(embedded, false, {.kind = WEFT_DEVICE_GPU, .memory_free = GIB});

static void run_in_child(const char *plugin_folder, void (*work)(void))
{
    REQUIRE(setenv("WEFT_PLUGIN_PATH", scratch_path(plugin_folder), 1) == 0);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        alarm(120);
        work();
        _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
}

static int count_library(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)library, (void)size;
    ++*(int *)count;
    return 0;
}

static int libraries_loaded(void)
{
    int count = 0;
    dl_iterate_phdr(count_library, &count);
    return count;
}

static weft_device_info use(const char *name)
{
    weft_device_info listed = {.size = sizeof listed}, opened = listed;
    CHECK(weft_device_find(name, &listed, NULL) == WEFT_OK);
    weft_device *device = weft_device_open(name, NULL, NULL);
    CHECK(weft_device_query(device, &opened, NULL) == WEFT_OK && opened.name == listed.name && opened.automatic);
    weft_device_release(device);
    return listed;
}

static void use_what_is_at_hand(void)
{
    int before = libraries_loaded();
    CHECK(weft_device_describe(0, &(weft_device_info){.size = sizeof(weft_device_info)}, NULL) == WEFT_OK);
    CHECK(weft_driver_find("cpu", &(weft_driver_info){.size = sizeof(weft_driver_info)}, NULL) == WEFT_OK);
    use(NULL);
    use("cpu");
    CHECK(weft_driver_register(&embedded_driver, NULL) == WEFT_OK);
    CHECK(use("embedded").memory_free == GIB);
    CHECK(libraries_loaded() == before);
}

TEST(the_cpu_and_an_embedded_driver_load_no_library)
{
    install_plugin("unneeded", "card");
    run_in_child("unneeded", use_what_is_at_hand);
    assert_int_equal(plugin_loads("unneeded", "card"), 0);
}

static void meet_skipped_plugins(void)
{
    weft_error error;
    weft_driver_info driver = {.size = sizeof driver};
    CHECK(weft_driver_register(&embedded_driver, NULL) == WEFT_OK);
    CHECK(!weft_device_open("new:0", NULL, &error) && error.code == WEFT_NOT_FOUND);
    CHECK(strstr(error.message, "libweft-driver-new.so: is too new") && strstr(error.message, "the devices are cpu"));
    CHECK(weft_driver_find("new", &driver, NULL) == WEFT_OK && strstr(driver.path, "/mixed/") && driver.problem);
    CHECK(use("embedded").memory_free == GIB);
}

TEST(naming_a_skipped_plugin_gives_its_reason_and_an_embedded_driver_wins)
{
    install_plugin("mixed", "new");
    install_plugin("mixed", "embedded");
    run_in_child("mixed", meet_skipped_plugins);
}

static void list_with_a_signal_stack(void)
{
    static char memory[1 << 15];
    stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
    CHECK(sigaltstack(&stack, NULL) == 0 && weft_device_count() > 0);
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == memory);
}

TEST(starting_the_drivers_leaves_the_threads_signal_stack)
{
    run_in_child("absent", list_with_a_signal_stack);
}

enum { RACERS = 8 };

static pthread_barrier_t start_line;
static atomic_int next_racer;

static void *race(void *unused)
{
    static weft_driver drivers[RACERS];
    static char names[RACERS][16];
    int racer = next_racer++;
    snprintf(names[racer], sizeof names[racer], "racer%d", racer % RACERS);
    drivers[racer] = embedded_driver;
    drivers[racer].name = names[racer];
    pthread_barrier_wait(&start_line);
    for (int turn = racer; turn < racer + 20; turn++) {
        weft_device_info info = {.size = sizeof info};
        weft_driver_info driver = {.size = sizeof driver};
        switch (turn % 5) {
        case 0: CHECK(strcmp(use("cpu").name, "cpu") == 0); break;
        case 1: CHECK(use("nosy:1").memory_total == 24 * GIB && use("card").memory_free == 20 * GIB); break;
        case 2:
            CHECK(weft_driver_register(&drivers[racer], NULL) == WEFT_OK && use(names[racer]).memory_free == GIB);
            break;
        case 3:
            CHECK(weft_device_describe(weft_device_count() - 1, &info, NULL) == WEFT_OK && *info.description);
            break;
        default: CHECK(weft_driver_describe(weft_driver_count() - 1, &driver, NULL) == WEFT_OK && *driver.name);
        }
    }
    return unused;
}

static void race_from_the_start(void)
{
    pthread_t threads[RACERS];
    pthread_barrier_init(&start_line, NULL, RACERS);
    for (size_t i = 0; i < WEFT_COUNT(threads); i++) CHECK(pthread_create(&threads[i], NULL, race, NULL) == 0);
    for (size_t i = 0; i < WEFT_COUNT(threads); i++) pthread_join(threads[i], NULL);
}

TEST(threads_that_start_together_load_each_plugin_once)
{
    install_plugin("raced", "card");
    install_plugin("raced", "new");
    install_plugin("raced", "nosy");
    for (size_t round = 1; round <= 10; round++) {
        run_in_child("raced", race_from_the_start);
        assert_int_equal(plugin_loads("raced", "card"), round);
        assert_int_equal(plugin_loads("raced", "new"), round);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_and_an_embedded_driver_load_no_library),
        cmocka_unit_test(naming_a_skipped_plugin_gives_its_reason_and_an_embedded_driver_wins),
        cmocka_unit_test(starting_the_drivers_leaves_the_threads_signal_stack),
        cmocka_unit_test(threads_that_start_together_load_each_plugin_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
