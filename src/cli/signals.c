/* The handlers. None returns, and each makes only calls that are safe in one. */
#include "cli/signals.h"

#include "base/memory.h"
#include "base/process/temporaries.h"
#include "cli/commands.h"
#include "cli/console.h"

#include <weft/mapped.h>

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* qemu enters an x86-64 program's handlers with a misaligned stack. */
#ifdef __x86_64__
#define HANDLER __attribute__((force_align_arg_pointer))
#else
#define HANDLER
#endif

HANDLER void cli_end_by(int signal_number)
{
    weft_remove_temporaries();
    cli_clear_progress_in_handler();
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(signal_number);
    _exit(128 + signal_number); /* the first process of a container is spared default actions */
}

HANDLER static void report_lost_file(int signal_number, siginfo_t *signalled, void *context)
{
    static atomic_flag is_told = ATOMIC_FLAG_INIT;
    char path[PATH_MAX];
    (void)context;
    /* One that a process sent has no address. */
    bool is_fault =
        signalled->si_code == BUS_ADRERR || signalled->si_code == BUS_OBJERR || signalled->si_code == BUS_ADRALN;
    if (!is_fault || !weft_mapped_path(signalled->si_addr, path, sizeof path)) cli_end_by(signal_number);
    /* The threads of a pool all meet the file's end at once. */
    while (atomic_flag_test_and_set(&is_told)) pause();
    weft_remove_temporaries();
    cli_say_in_handler(*path ? path : "a mapped file", "it was cut short or became unreadable while it was in use");
    _exit(CLI_FAILURE);
}

void cli_handle_signals(void)
{
    /* The write then fails, and is reported like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct sigaction action = {.sa_flags = SA_SIGINFO}, before;
    action.sa_sigaction = report_lost_file;
    sigaction(SIGBUS, &action, NULL);

    static const int stops[] = {SIGHUP, SIGINT, SIGTERM};
    action = (struct sigaction){0};
    action.sa_handler = cli_end_by;
    /* What nohup or a shell has set to be ignored stays so. */
    for (size_t i = 0; i < WEFT_COUNT(stops); i++)
        if (sigaction(stops[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) sigaction(stops[i], &action, NULL);
}
