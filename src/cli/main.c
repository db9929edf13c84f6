/* The weft program: picks the subcommand, and turns its outcome into a message and an exit code. */
#include "cli/changes.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/ranks.h"
#include "cli/signals.h"
#include "cli/typos.h"
#include "cli/watch.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Otherwise the next file to be opened would take the number, and get what is printed. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) (void)!open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static int finish(weft_status status, weft_error *error)
{
    cli_clear_progress();
    if (status == WEFT_OK) status = cli_flush(error);
    status = cli_agree(status, error);
    if (status == WEFT_OK) return CLI_SUCCESS;
    if (status != WEFT_CANCELLED && cli_speaks()) cli_say(error->message);
    return CLI_FAILURE;
}

static weft_status run_watched(const cli_command *command, const cli_arguments *arguments, weft_error *error)
{
    weft_status status = cli_start_watching(arguments, error);
    if (status == WEFT_OK) status = command->run(arguments, error);
    if (status == WEFT_NOT_FOUND) cli_advise_on_hub(arguments->model, error);
    return cli_finish_watching(cli_check_files(status, error), error);
}

static int run_command(const cli_command *command, char **words)
{
    weft_error error;
    cli_arguments arguments;
    weft_status status = cli_parse(command, words, &arguments, &error);
    bool is_wrong_call = status == WEFT_INVALID;
    cli_log_from(arguments.verbose ? WEFT_LOG_DEBUG : WEFT_LOG_WARNING);
    status = cli_join_ranks(command, words, &arguments, status, &error);
    if (status == WEFT_OK && arguments.help) cli_print_help(command);
    else if (status == WEFT_OK) status = run_watched(command, &arguments, &error);
    cli_release_arguments(&arguments);
    if (!is_wrong_call) return finish(status, &error);
    cli_agree(status, &error);
    if (cli_speaks())
        fprintf(stderr, "weft %s: %s (see `weft %s --help`)\n", command->name, error.message, command->name);
    return CLI_WRONG_CALL;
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
    fill_closed_streams();
    cli_handle_signals();
    cli_guard_outputs();
    if (count < 2) {
        cli_print_overview(stderr);
        return CLI_WRONG_CALL;
    }
    const cli_command *command = cli_find_command(words[1]);
    if (command) {
        int code = run_command(command, words + 2);
        cli_leave_ranks();
        return code;
    }
    if (describe_program(words + 1, &error) == WEFT_OK) return finish(WEFT_OK, &error);
    fprintf(stderr, "weft: %s (see `weft --help`)\n", error.message);
    return CLI_WRONG_CALL;
}
