/* The subcommands, and the arguments that they are given. */
#ifndef WEFT_CLI_COMMANDS_H
#define WEFT_CLI_COMMANDS_H

#include "base/memory.h"

#include <weft/llm.h>

/* Bits, so that a flag can name the commands that take it. */
enum {
    RUN = 1 << 0,
    CHAT = 1 << 1,
    EMBED = 1 << 2,
    TOKENIZE = 1 << 3,
    LOGITS = 1 << 4,
    BENCH = 1 << 5,
    PLAN = 1 << 6,
    CONVERT = 1 << 7,
    QUANTIZE = 1 << 8,
    PERPLEXITY = 1 << 9,
    EXPORT = 1 << 10,
    EVAL = 1 << 11,
    INSPECT = 1 << 12,
    DEVICES = 1 << 13,
    WORKER = 1 << 14,
    KEYGEN = 1 << 15,
    SPLITTING = RUN | LOGITS | BENCH, /* those that take --split */
};

enum { CLI_SUCCESS = 0, CLI_FAILURE = 1, CLI_WRONG_CALL = 2 };

#define CLI_STANDARD_OUTPUT "/dev/stdout"

typedef WEFT_ARRAY(int64_t) cli_list;

typedef struct cli_pair {
    char *name;
    const char *value; /* NULL if there was no '=' */
} cli_pair;

typedef WEFT_ARRAY(cli_pair) cli_pairs;

/* The device flags, as weft_placer_options has them. */
typedef struct cli_placement {
    WEFT_ARRAY(const char *) devices;
    const char *workers; /* of each --rpc, with commas between */
    int layers;
    cli_list layer_counts; /* that `bench` tries */
    WEFT_ARRAY(double) shares;
    WEFT_ARRAY(weft_override) overrides;
    bool cpu_experts;
    int64_t cpu_expert_layers;
    WEFT_ARRAY(weft_memory_limit) limits;
    WEFT_ARRAY(char *) texts; /* that the others point to */
} cli_placement;

/* The flags of `worker`, as weft_worker_options has them. */
typedef struct cli_serving {
    const char *host, *devices, *cache_folder;
    int64_t port, connections;
    uint64_t memory_bytes, cache_bytes;
    bool insecure;
} cli_serving;

/* Each field is what a row of the table in flags.c gave, or that row's default. */
typedef struct cli_arguments {
    const char *model, *output, *prompt, *prompt_file;
    bool json, verbose, help;

    /* Loading and placing */
    bool verify, no_mmap, no_pack;
    cli_placement placement;
    const char *key_file, *split, *key_type, *value_type;
    int64_t threads, context, batch, offload_batch;
    int64_t sequences; /* which `bench` sets, and no flag */
    double rpc_timeout;

    /* Tokenizing and generating */
    int64_t limit, seed, top_k, repeat_window;
    double temperature, top_p, min_p, repeat_penalty;
    bool ignore_eos, special, no_bos, no_parse_special, ids;

    /* Measuring */
    bool profile, no_warmup, limits;
    const char *trace, *format;
    int64_t repetitions, chunks;
    cli_list prompt_lengths, generation_lengths, depths, thread_counts, batches, sequence_counts;

    /* Of one or two commands */
    const char *system, *system_file, *chat_template, *pooling, *normalization, *mix, *compare;
    cli_list tokens;
    cli_pairs inputs, outputs, symbols;
    double tolerance;
    cli_serving serving;
    bool single_turn, requantize, external_weights, dot;
} cli_arguments;

typedef struct cli_command {
    const char *name;
    unsigned bit;
    const char *usage;
    const char *summary;
    /* `error` is never NULL. Whether stdout took everything is checked afterwards. */
    weft_status (*run)(const cli_arguments *arguments, weft_error *error);
} cli_command;

extern const cli_command cli_run, cli_chat, cli_embed, cli_tokenize, cli_logits, cli_bench, cli_plan, cli_convert,
    cli_quantize, cli_perplexity, cli_export, cli_eval, cli_inspect, cli_devices, cli_worker, cli_keygen;
/* In the order of help, and then NULL. */
extern const cli_command *const cli_commands[];

/* NULL if there is none of that name. */
const cli_command *cli_find_command(const char *name);

/* Whether -o, in any of its forms, names standard output. */
bool cli_writes_standard_output(const cli_arguments *arguments);
bool cli_splits_tensors(const cli_arguments *arguments);
/* For -t, as the library's options take it. */
int cli_thread_count(int64_t given);

/* Each reads a value into the arguments: that of --chat-template, and the TYPE of `weft quantize`. */
weft_status cli_read_chat_template(const char *text, cli_arguments *arguments, weft_error *error);
weft_status cli_read_mix(const char *text, cli_arguments *arguments, weft_error *error);
/* How such a reader fails. The flag's name goes before the message. */
weft_status cli_refuse_value(const char *form, const char *text, weft_error *error);

#endif
