/* Runs work in a process that has little memory to spare. */
#include "support/memory_cap.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(name) 0
#endif

bool can_cap_memory(void)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__ || __has_feature(address_sanitizer) ||                 \
    __has_feature(thread_sanitizer) || !defined __linux__
    return false;
#else
    return !WEFT_EMULATED;
#endif
}

static size_t address_space(void)
{
    char pages[64];
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(pages, sizeof pages, file));
    fclose(file);
    return strtoul(pages, NULL, 10) * (size_t)getpagesize();
}

weft_status call_under_cap(watched_work *work, const void *argument, size_t room, weft_error *error)
{
    if (!can_cap_memory()) return work(argument, error);
    weft_error *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    rlim_t cap = address_space() + room;
    pid_t child = fork();
    REQUIRE(shared != MAP_FAILED && child >= 0);
    if (!child) {
        /* cmocka would catch these, and go on with the other tests. */
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        if (setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}) != 0) _exit(1);
        shared->code = work(argument, shared);
        _exit(0);
    }
    int ending = 0;
    REQUIRE(waitpid(child, &ending, 0) == child);
    *error = *shared;
    munmap(shared, sizeof *shared);
    if (ending) FAIL("with %zu bytes to spare, the process ends with the status %#x", room, (unsigned)ending);
    return error->code;
}

void assert_refused_cheaply(watched_work *work, const char *path, size_t most_bytes, weft_status code,
                            const char *words)
{
    weft_error error = {0};
    size_t allocated = 0;
    struct stat facts;
    REQUIRE(stat(path, &facts) == 0);
    ASSERT_FAILS(count_allocated_bytes(work, path, &allocated, &error), code, words);
    assert_in_range(allocated, 0, most_bytes);
    if (!can_cap_memory()) return;
    ASSERT_FAILS(call_under_cap(work, path, (size_t)facts.st_size + most_bytes + (4 << 20), &error), code, words);
}
