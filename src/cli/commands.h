/* The subcommands, and the arguments that they are given. */
#ifndef WEFT_CLI_COMMANDS_H
#define WEFT_CLI_COMMANDS_H

#include "base/memory.h"

#include <weft/llm.h>

/* Bits, so that a flag can name the commands that take it. */
enum { RUN = 1, TOKENIZE = 2, LOGITS = 4, BENCH = 8, INSPECT = 16, DEVICES = 32 };

typedef WEFT_ARRAY(int64_t) cli_list;

/* Each field is what a row of the table in flags.c gave, or that row's default. */
typedef struct cli_arguments {
    const char *model, *prompt, *prompt_file, *output, *format;
    const char *trace;
    bool profile;
    const char *device, *key_type, *value_type;
    int64_t threads, context, batch;
    int64_t limit, seed, top_k, repeat_window, repetitions;
    double temperature, top_p, min_p, repeat_penalty;
    cli_list tokens, prompt_lengths, generation_lengths, depths, thread_counts, batches;
    bool ignore_eos, special, no_bos, no_parse_special, ids, json, no_pack, no_warmup, verbose, help;
} cli_arguments;

typedef struct cli_command {
    const char *name;
    unsigned bit;
    const char *usage;
    const char *summary;
    /* `error` is never NULL. Whether stdout took everything is checked afterwards. */
    weft_status (*run)(const cli_arguments *arguments, weft_error *error);
} cli_command;

extern const cli_command cli_run, cli_tokenize, cli_logits, cli_bench, cli_inspect, cli_devices;

#endif
