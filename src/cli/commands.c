/* The list of subcommands, and what several of them ask of their arguments. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/output.h"

#include <string.h>

const cli_command *const cli_commands[] = {&cli_run,    &cli_chat, &cli_embed,   &cli_tokenize, &cli_logits,
                                           &cli_bench,  &cli_plan, &cli_convert, &cli_quantize, &cli_perplexity,
                                           &cli_export, &cli_eval, &cli_inspect, &cli_devices,  &cli_worker,
                                           &cli_keygen, NULL};

const cli_command *cli_find_command(const char *name)
{
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0) command++;
    return *command;
}

bool cli_writes_standard_output(const cli_arguments *arguments)
{
    bool writes = cli_is_standard_output(arguments->output);
    for (size_t i = 0; i < arguments->outputs.count; i++)
        writes |= cli_is_standard_output(arguments->outputs.items[i].value);
    return writes;
}

bool cli_splits_tensors(const cli_arguments *arguments)
{
    return arguments->split && strcmp(arguments->split, "tensor") == 0;
}

int cli_thread_count(int64_t given)
{
    return given > 0 ? (int)given : 0;
}

weft_status cli_refuse_value(const char *form, const char *text, weft_error *error)
{
    return WEFT_FAIL(error, WEFT_INVALID, "takes %s, not \"%.80s\"", form, text);
}
