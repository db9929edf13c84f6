/* The weft program: picks the subcommand, and turns its outcome into a message and an exit code. */
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/ranks.h"
#include "cli/typos.h"
#include "cli/watch.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, FAILURE = 1, WRONG_CALL = 2 };

static void report_lost_file(int signal_number)
{
    static const char message[] = "weft: a file was cut short or became unreadable while it was in use\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(FAILURE);
}

/* Ctrl-C keeps its default, which ends the process at once: files appear atomically, so nothing needs tidying. */
static void handle_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGBUS, report_lost_file);
}

static int finish(weft_status status, weft_error *error)
{
    cli_clear_progress();
    if (status == WEFT_OK) status = cli_flush(error);
    status = cli_agree(status, error);
    if (status == WEFT_OK) return SUCCESS;
    if (status != WEFT_CANCELLED && cli_speaks()) fprintf(stderr, "weft: %s\n", error->message);
    return FAILURE;
}

static weft_status run_watched(const cli_command *command, const cli_arguments *arguments, weft_error *error)
{
    weft_status status = cli_start_watching(arguments, error);
    if (status == WEFT_OK) status = command->run(arguments, error);
    return cli_finish_watching(status, error);
}

static int run_command(const cli_command *command, char **words)
{
    weft_error error;
    cli_arguments arguments;
    weft_status status = cli_parse(command, words, &arguments, &error);
    bool is_wrong_call = status == WEFT_INVALID;
    cli_start_log(arguments.verbose);
    status = cli_join_ranks(command, words, &arguments, status, &error);
    if (status == WEFT_OK && arguments.help) cli_print_help(command);
    else if (status == WEFT_OK) status = run_watched(command, &arguments, &error);
    cli_release_arguments(&arguments);
    if (!is_wrong_call) return finish(status, &error);
    cli_agree(status, &error);
    if (cli_speaks())
        fprintf(stderr, "weft %s: %s (see `weft %s --help`)\n", command->name, error.message, command->name);
    return WRONG_CALL;
}

/* A call that names no command. WEFT_INVALID is a wrong one. */
static weft_status describe_program(char **words, weft_error *error)
{
    if (cli_is_listed("-h, --help, help", *words, strlen(*words))) {
        const cli_command *command = words[1] ? cli_find_command(words[1]) : NULL;
        if (command) cli_print_help(command);
        else if (words[1] && words[1][0] != '-') return cli_refuse_command(words[1], error);
        else cli_print_overview(stdout);
    } else if (strcmp(*words, "--version") == 0) {
        printf("weft %s\n", weft_version());
    } else if (strcmp(*words, "--manual") == 0) {
        cli_print_manual();
    } else if (strcmp(*words, "--complete") == 0) {
        cli_complete(words + 1);
    } else {
        return cli_refuse_command(*words, error);
    }
    return WEFT_OK;
}

int main(int count, char **words)
{
    weft_error error;
    handle_signals();
    if (count < 2) {
        cli_print_overview(stderr);
        return WRONG_CALL;
    }
    const cli_command *command = cli_find_command(words[1]);
    if (command) {
        int code = run_command(command, words + 2);
        cli_leave_ranks();
        return code;
    }
    if (describe_program(words + 1, &error) == WEFT_OK) return finish(WEFT_OK, &error);
    fprintf(stderr, "weft: %s (see `weft --help`)\n", error.message);
    return WRONG_CALL;
}
