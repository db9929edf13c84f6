/* Joins and leaves the ranks, and keeps all but the first quiet. */
#include "cli/ranks.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/host.h"
#include "cli/console.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOG_BYTES = 4096 };

static weft_group *group;

/* What was logged since the last relay, with a line end on both sides of each line. stderr's lock guards it. */
static struct {
    weft_log_level least;
    char lines[LOG_BYTES];
} journal = {.lines = "\n"};

weft_group *cli_group(void)
{
    return group;
}

bool cli_speaks(void)
{
    return weft_group_describe(group)->rank == 0 || weft_group_describe(group)->cut_off;
}

/* ---- The log ---- */

static void note_log(void *user, weft_log_level level, const char *message)
{
    (void)user;
    if (level < journal.least) return;
    flockfile(stderr);
    size_t length = strlen(journal.lines);
    if (length + strlen(message) + 1 < LOG_BYTES) snprintf(journal.lines + length, LOG_BYTES - length, "%s\n", message);
    if (cli_speaks()) cli_say(message);
    funlockfile(stderr);
}

static void print_news(int rank, const char *lines, const char *known)
{
    for (const char *end = NULL; (end = strchr(lines + 1, '\n')); lines = end)
        if (!memmem(known, strlen(known), lines, (size_t)(end + 1 - lines)))
            fprintf(stderr, "weft: rank %d: %.*s", rank, (int)(end - lines), lines + 1);
}

weft_status cli_relay_logs(weft_error *error)
{
    if (!group) return WEFT_OK;
    size_t ranks = (size_t)weft_group_describe(group)->ranks;
    char own[LOG_BYTES], *all = weft_allocate(ranks, LOG_BYTES, error);
    if (!all) return WEFT_NO_MEMORY;
    flockfile(stderr);
    memcpy(own, journal.lines, LOG_BYTES);
    journal.lines[1] = '\0';
    funlockfile(stderr);
    weft_status status = weft_group_all_gather(group, own, all, 1, ranks * LOG_BYTES, LOG_BYTES, error);
    for (size_t rank = 1; status == WEFT_OK && cli_speaks() && rank < ranks; rank++)
        print_news((int)rank, all + rank * LOG_BYTES, own);
    weft_free(all);
    return status;
}

/* ---- Advice on how the ranks were started ---- */

static int launcher_number(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

/* 0 where that is unknown. */
static int64_t cpus_of_launcher(void)
{
#ifdef __linux__
    cpu_set_t sets[8];
    int quota = weft_cpu_quota("");
    if (launcher_number("OMPI_COMM_WORLD_RANK") >= 0 && sched_getaffinity(getppid(), sizeof sets, sets) == 0)
        return weft_min(CPU_COUNT_S(sizeof sets, sets), quota ? quota : INT32_MAX);
#endif
    return 0;
}

/* Unless told otherwise, mpirun gives each of two ranks a single core, however many there are. */
static void warn_of_idle_cpus(const cli_arguments *arguments)
{
    const weft_group_info *info = weft_group_describe(group);
    int64_t wanted = arguments->thread_counts.count ? arguments->thread_counts.items[0] : arguments->threads;
    int64_t fair = cpus_of_launcher() / info->local_ranks, own = weft_cpu_count();
    if (fair >= 2 * own && (wanted <= 0 || wanted > own) && !getenv("WEFT_CPUS"))
        weft_log(WEFT_LOG_WARNING, "mpirun bound each rank to %d CPU%s, where it could have %d; give it --bind-to none",
                 (int)own, own == 1 ? "" : "s", (int)fair);
}

/* ---- Joining and leaving ---- */

static bool mentions_split(char **words)
{
    for (; *words; words++)
        if (strcmp(*words, "--split") == 0 || strncmp(*words, "--split=", strlen("--split=")) == 0) return true;
    return false;
}

static weft_status keep_quiet(cli_arguments *arguments, weft_error *error)
{
    arguments->profile = false;
    arguments->trace = arguments->output = NULL;
    return freopen("/dev/null", "w", stdout) ? WEFT_OK : weft_fail_errno(error, errno, "/dev/null");
}

weft_status cli_join_ranks(const cli_command *command, char **words, cli_arguments *arguments, weft_status status,
                           weft_error *error)
{
    if (arguments->help) return status;
    bool is_wanted = status == WEFT_OK ? cli_splits_tensors(arguments) : mentions_split(words);
    if (!is_wanted) {
        if (status == WEFT_OK && command->bit & SPLITTING && launcher_number("OMPI_COMM_WORLD_RANK") == 1)
            weft_log(WEFT_LOG_WARNING, "without --split tensor, each process of mpirun runs the whole model");
        return status;
    }
    group = weft_group_open_mpi(status == WEFT_OK ? error : NULL);
    if (status != WEFT_OK) return status;
    if (!group) return weft_prefix_error(error, error->code, "--split tensor");

    journal.least = arguments->verbose ? WEFT_LOG_DEBUG : WEFT_LOG_WARNING;
    weft_set_log(note_log, NULL);
    const weft_group_info *info = weft_group_describe(group);
    weft_log(WEFT_LOG_INFO, "there are %d ranks, and by default this one has %d thread%s", info->ranks, info->threads,
             info->threads == 1 ? "" : "s");
    warn_of_idle_cpus(arguments);
    return cli_speaks() ? WEFT_OK : keep_quiet(arguments, error);
}

weft_status cli_agree(weft_status status, weft_error *error)
{
    if (status == WEFT_OK) status = cli_relay_logs(error);
    return weft_group_agree(group, status, error);
}

void cli_leave_ranks(void)
{
    weft_group_release(group);
    group = NULL;
}

weft_status cli_share_tokens(int32_t **tokens, size_t *count, weft_error *error)
{
    WEFT_TRY(weft_group_broadcast(group, count, sizeof *count, error));
    if (!*tokens) *tokens = weft_allocate(*count, sizeof **tokens, error);
    return *tokens ? weft_group_broadcast(group, *tokens, *count * sizeof **tokens, error) : WEFT_NO_MEMORY;
}
