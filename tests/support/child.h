/* For what a process does only once, such as to list its devices. */
#ifndef WEFT_TESTS_CHILD_H
#define WEFT_TESTS_CHILD_H

#include "support/test.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives what `work` gives in a forked child, from 0 to 255. A failed check or a crash there fails the test. */
static inline int run_in_child(int (*work)(long turn), long turn)
{
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        _exit(work(turn));
    }
    int status = 0;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    if (!WIFEXITED(status)) FAIL("turn %ld ends with signal %d", turn, WTERMSIG(status));
    return WEXITSTATUS(status);
}

#endif
