/* The one table of flags, from which both parsing and help follow. */
#include "cli/flags.h"

#include "base/error.h"
#include "cli/pairs.h"
#include "cli/placement.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum flag_kind { SWITCH, TEXT, WORD, CACHE_TYPE, INTEGER, REAL, LIST, SIZE } flag_kind;

typedef struct flag {
    const char *names; /* as help shows them; without a dash, the next word that is no flag */
    const char *value; /* as help shows it; for a WORD, the choices */
    unsigned commands;
    flag_kind kind;
    size_t offset;
    const char *help;
    const char *fallback;
    double least, most;
    bool required;
    weft_status (*read)(const char *text, cli_arguments *arguments, weft_error *error); /* instead of `kind` */
} flag;

#define AT(member) .offset = offsetof(cli_arguments, member)
#define GENERATING (RUN | CHAT)
#define COMPUTING (GENERATING | LOGITS | BENCH | PLAN | PERPLEXITY)
/* Those that compute nothing take the device flags too, so that one set of flags serves every command. */
#define PLACING (COMPUTING | EMBED | EVAL | TOKENIZE | INSPECT | EXPORT)
#define EVERY (~0U)
#define MANY INT32_MAX

/* clang-format off */
static const flag flags[] = {
    {"-m, --model", "MODEL", (COMPUTING & ~BENCH) | EMBED | TOKENIZE | INSPECT, TEXT, AT(model),
     "a GGUF or .weft file, a Hugging Face folder or hf:OWNER/NAME[:QUANT]", .required = true},
    {"-m, --model", "MODEL", BENCH, TEXT, AT(model), "a GGUF or .weft file, a Hugging Face folder or hf:OWNER/NAME[:QUANT]"},
    {"-m, --model", "MODEL", EXPORT, TEXT, AT(model), "a GGUF file, a Hugging Face folder or hf:OWNER/NAME[:QUANT]",
     .required = true},
    {"-m, --model", "FILE.weft", EVAL, TEXT, AT(model), "the graph; -m may be left out", .required = true},
    {"-p, --prompt", "TEXT", RUN | EMBED | TOKENIZE, TEXT, AT(prompt), "the text, exactly as it is given"},
    {"-f, --file", "FILE", RUN, TEXT, AT(prompt_file), "a text file, without its last line end; - is standard input"},
    {"-f, --file", "FILE", TOKENIZE, TEXT, AT(prompt_file), "a file's exact bytes; - is standard input"},

    {"-p, --prompt", "TEXT", CHAT, TEXT, AT(prompt), "the first message"},
    {"-f, --file", "FILE", CHAT, TEXT, AT(prompt_file), "the first message, as a text file"},
    {"-sys, --system, --system-prompt", "TEXT", CHAT, TEXT, AT(system), "the system prompt (default: the template's)"},
    {"-sysf, --system-prompt-file", "FILE", CHAT, TEXT, AT(system_file), "the system prompt, as a text file"},
    {"--chat-template", "NAME", CHAT, TEXT, .read = cli_read_chat_template,
     .help = "chatml, llama2, llama3, mistral, gemma, phi3, zephyr, own, or Jinja (default: the model's)"},
    {"-st, --single-turn", NULL, CHAT, SWITCH, AT(single_turn), "end after one reply"},
    {"--json", NULL, CHAT, SWITCH, AT(json), "print each reply as one line of JSON"},

    {"-f, --file", "FILE", EMBED, TEXT, AT(prompt_file), "a text on each line; - is standard input"},
    {"--pooling", "mean|cls|last", EMBED, WORD, AT(pooling), "how tokens' states become one vector (default: the model's)"},
    {"--embd-normalize", "2|-1", EMBED, WORD, AT(normalization), "2 scales each vector to length 1, and -1 does not", "2"},
    {"-c, --ctx-size", "N", EMBED, INTEGER, AT(context), "cut a text to this many tokens; 0 for the model's", "0", 0, MANY},
    {"-b, -ub, --batch-size, --ubatch-size", "N", EMBED, INTEGER, AT(batch), "the most tokens in one run, at least -c",
     "512", 1, MANY},

    {"-n, --predict, --n-predict", "N", GENERATING, INTEGER, AT(limit), "the most new tokens; -1 for no limit", "-1", -2, MANY},
    {"-s, --seed", "N", GENERATING, INTEGER, AT(seed), "of sampling; -1 for a new one", "-1", -1, INFINITY},
    {"--temp, --temperature", "X", GENERATING, REAL, AT(temperature), "0 takes the likeliest token", "0.8", -MANY, MANY},
    {"--top-k", "N", GENERATING, INTEGER, AT(top_k), "keep this many tokens; 0 for all", "40", -1, MANY},
    {"--top-p", "X", GENERATING, REAL, AT(top_p), "keep the likeliest tokens that reach this probability", "0.95", 0, 1},
    {"--min-p", "X", GENERATING, REAL, AT(min_p), "keep tokens at least this share as likely as the best", "0.05", 0, 1},
    {"--repeat-penalty", "X", GENERATING, REAL, AT(repeat_penalty), "on recent tokens; 1 for none", "1", 1e-6, 1e6},
    {"--repeat-last-n", "N", GENERATING, INTEGER, AT(repeat_window), "how many tokens are recent; -1 for all", "64", -1, MANY},
    {"--ignore-eos", NULL, GENERATING, SWITCH, AT(ignore_eos), "never pick a token that ends the text"},
    {"-sp, --special", NULL, RUN, SWITCH, AT(special), "print control tokens too"},

    {"--ids", NULL, TOKENIZE, SWITCH, AT(ids), "print only the ids, as [1, 2, 3]"},
    {"--no-bos", NULL, RUN | TOKENIZE, SWITCH, AT(no_bos), "add no token before or after the text"},
    {"--no-parse-special", NULL, RUN | EMBED | TOKENIZE, SWITCH, AT(no_parse_special), "keep control tokens' names as text"},

    {"--tokens", "ID,...", LOGITS, LIST, AT(tokens), "the token ids", NULL, -INFINITY, INFINITY, .required = true},
    {"-o, --output", "FILE", LOGITS, TEXT, AT(output), "the .npy file to write", .required = true},

    {"-o, --output", "FILE", EXPORT, TEXT, AT(output), "the .weft file to write", .required = true},
    {"--external-weights", NULL, EXPORT, SWITCH, AT(external_weights), "leave the weights in the model's GGUF file"},
    {"--verify", NULL, COMPUTING | EVAL | EXPORT | INSPECT, SWITCH, AT(verify), "check every byte of a .weft file's weights"},

    {"MODEL", NULL, CONVERT, TEXT, AT(model), "a Hugging Face folder or hf:OWNER/NAME", .required = true},
    {"OUT", NULL, CONVERT, TEXT, AT(output), "the GGUF file to write", .required = true},
    {"--outtype", "auto|f32|f16|bf16|q8_0", CONVERT, WORD, AT(mix), "of the matrices; auto keeps their own", "auto"},

    {"IN", NULL, QUANTIZE, TEXT, AT(model), "a GGUF file, the first of its shards, or hf:OWNER/NAME[:QUANT]", .required = true},
    {"OUT", NULL, QUANTIZE, TEXT, AT(output), "the GGUF file to write", .required = true},
    {"TYPE", NULL, QUANTIZE, TEXT, .read = cli_read_mix, .required = true,
     .help = "such as Q8_0, Q6_K, Q5_K_M, Q4_K_M, IQ4_XS or Q3_K_M; a wrong one lists them all"},
    {"--allow-requantize", NULL, QUANTIZE, SWITCH, AT(requantize), "also convert tensors that are quantized already"},
    {"-t, --threads", "N", QUANTIZE, INTEGER, AT(threads), "0 for one on each CPU", "0", -1, MANY},

    {"-f, --file", "FILE", PERPLEXITY, TEXT, AT(prompt_file), "the text; - is standard input", .required = true},
    {"-c, --ctx-size", "N", PERPLEXITY, INTEGER, AT(context), "the tokens in a chunk; 0 for 512, or the model's if fewer",
     "0", 0, MANY},
    {"--chunks", "N", PERPLEXITY, INTEGER, AT(chunks), "the most chunks to score; -1 for all", "-1", -1, MANY},
    {"-b, -ub, --batch-size, --ubatch-size", "N", PERPLEXITY, INTEGER, AT(batch), "the most tokens in one run", "512", 1,
     MANY},

    {"-p, --n-prompt", "N,...", BENCH, LIST, AT(prompt_lengths), "prompt lengths; 0 for none", "512", 0, MANY},
    {"-n, --n-gen", "N,...", BENCH, LIST, AT(generation_lengths), "generation lengths; 0 for none", "128", 0, MANY},
    {"-d, --n-depth", "N,...", BENCH, LIST, AT(depths), "tokens in the context before each test", "0", 0, MANY},
    {"-npl, --n-parallel", "N,...", BENCH, LIST, AT(sequence_counts), "sequences that are generated at once", "1", 1, MANY},
    {"--limits", NULL, BENCH, SWITCH, AT(limits), "measure the CPU's ceilings, and give each result's share; -m may be left out"},
    {"-r, --repetitions", "N", BENCH, INTEGER, AT(repetitions), "of each test", "5", 1, MANY},
    {"-o, --output", "md|json", BENCH, WORD, AT(format), "a Markdown table, or JSON", "md"},
    {"--no-warmup", NULL, BENCH | EVAL, SWITCH, AT(no_warmup), "skip the untimed run before each test"},

    {"-i, --input", "NAME=VALUES", EVAL, TEXT, .read = cli_add_input, .help = "1,2,3 or [[1,2],[3,4]] or FILE.npy"},
    {"--symbol", "NAME=N", EVAL, TEXT, .read = cli_add_symbol, .help = "a size that no input gives"},
    {"-o, --output", "NAME[=FILE.npy]", EVAL, TEXT, .read = cli_add_output,
     .help = "an output, a state, a label or a node such as %12, to summarize and perhaps write"},
    {"-r, --repetitions", "N", EVAL, INTEGER, AT(repetitions), "timed runs", "16", 1, MANY},
    {"--compare", "DEVICE", EVAL, TEXT, AT(compare), "name the first node that this device computes differently"},
    {"--tolerance", "X", EVAL, REAL, AT(tolerance), "as a share of a node's largest value; 0 to go by its types", "0", 0, 1},
    {"--dot", NULL, INSPECT, SWITCH, AT(dot), "draw a .weft file's graph for Graphviz, with repeated layers folded"},

    {"-c, --ctx-size", "N", GENERATING | LOGITS | PLAN, INTEGER, AT(context), "the context in tokens; 0 for the model's", "0", 0,
     INFINITY},
    {"-b, -ub, --batch-size, --ubatch-size", "N", GENERATING | LOGITS | PLAN, INTEGER, AT(batch), "the most tokens in one run", "512",
     1, MANY},
    {"-b, -ub, --batch-size, --ubatch-size", "N,...", BENCH, LIST, AT(batches), "the most tokens in one run", "512", 1,
     MANY},
    {"-ctk, --cache-type-k", "TYPE", COMPUTING | EXPORT, CACHE_TYPE, AT(key_type), "of keys; f16, or as exported"},
    {"-ctv, --cache-type-v", "TYPE", COMPUTING | EXPORT, CACHE_TYPE, AT(value_type), "of values; likewise"},
    {"-t, --threads", "N", PLACING & ~BENCH, INTEGER, AT(threads), "0 for one on each CPU", "0", -1, MANY},
    {"-t, --threads", "N,...", BENCH, LIST, AT(thread_counts), "0 for one on each CPU", "0", -1, MANY},
    {"-nr, --no-repack", NULL, COMPUTING | EMBED | EVAL, SWITCH, AT(no_pack), "use weights as the file has them: slower, but shared"},

    {"-dev, --device", "NAME,...", PLACING, TEXT, .read = cli_read_devices,
     .help = "of `weft devices`, or none for the CPU alone (default: the automatic ones)"},
    {"-ngl, --gpu-layers, --n-gpu-layers", "N|all|auto", PLACING & ~BENCH, TEXT, .read = cli_read_layers,
     .help = "how many of the last layers leave the CPU; auto is all that fit", "auto"},
    {"-ngl, --gpu-layers, --n-gpu-layers", "N,...", BENCH, TEXT, .read = cli_read_layer_list,
     .help = "how many of the last layers leave the CPU; also all, or auto for all that fit", "auto"},
    {"-ts, --tensor-split", "X,...", PLACING, TEXT, .read = cli_read_shares,
     .help = "the devices' proportions of those layers"},
    {"-ot, --override-tensor", "REGEX=DEVICE,...", PLACING, TEXT, .read = cli_read_overrides,
     .help = "where the weights go whose names match"},
    {"-cmoe, --cpu-moe", NULL, PLACING, SWITCH, AT(placement.cpu_experts), "keep all experts in host memory"},
    {"-ncmoe, --n-cpu-moe", "N", PLACING, INTEGER, AT(placement.cpu_expert_layers), "keep those of the first N layers there",
     NULL, 0, MANY},
    {"--memory", "DEVICE=SIZE,...", PLACING, TEXT, .read = cli_read_limits,
     .help = "the most to use of a device's memory, such as 512M or 1.5G"},
    {"--offload-batch", "N", PLACING, INTEGER, AT(offload_batch),
     "from this batch on, stream the CPU's weights to a device; 0 never, -1 by measured rates", "-1", -1, MANY},
    {"--split", "layer|tensor", SPLITTING, WORD, AT(split), "tensor shares each matrix among the processes of mpirun", "layer"},
    {"--rpc", "HOST:PORT,...", PLACING | DEVICES, TEXT, .read = cli_read_workers,
     .help = "workers whose devices to add, as rpc:0, rpc:1, ... (default: WEFT_RPC)"},
    {"--key", "FILE", PLACING | DEVICES, TEXT, AT(key_file), "the workers' key (default: WEFT_KEY_FILE)"},
    {"--rpc-timeout", "SECONDS", PLACING | DEVICES, REAL, AT(rpc_timeout), "after which a silent worker counts as lost",
     "10", 0.1, 86400},
    {"--no-mmap", NULL, PLACING, SWITCH, AT(no_mmap), "read the weights instead of using the file's pages"},

    {"-H, --host", "HOST", WORKER, TEXT, AT(serving.host), "a name, an IPv4 or IPv6 address, or unix:PATH", "127.0.0.1"},
    {"-p, --port", "PORT", WORKER, INTEGER, AT(serving.port), "0 picks a free one", "50052", 0, UINT16_MAX},
    {"--key", "FILE", WORKER, TEXT, AT(key_file), "admit only clients with this key, and encrypt (default: WEFT_KEY_FILE)"},
    {"--insecure", NULL, WORKER, SWITCH, AT(serving.insecure), "let anyone who can reach HOST use it, without a key"},
    {"-dev, -d, --device", "NAME,...", WORKER, TEXT, AT(serving.devices), "of `weft devices` (default: the GPUs, or else the CPU)"},
    {"-t, --threads", "N", WORKER, INTEGER, AT(threads), "0 for one on each CPU", "0", -1, MANY},
    {"--memory", "SIZE", WORKER, SIZE, AT(serving.memory_bytes), "the most that all clients together may hold, such as 12G"},
    {"--cache", "DIR", WORKER, TEXT, AT(serving.cache_folder), "keep clients' weights there, so that they are sent only once"},
    {"--cache-size", "SIZE", WORKER, SIZE, AT(serving.cache_bytes), "the most to keep there (default: 32G)"},
    {"--connections", "N", WORKER, INTEGER, AT(serving.connections), "the most at once", "256", 1, MANY},
    {"FILE", NULL, KEYGEN, TEXT, AT(output), "the key to write, which must not exist", .required = true},

    {"--profile", NULL, GENERATING | EMBED | BENCH | EVAL, SWITCH, AT(profile), "print time, GB/s and GFLOP/s by op on stderr"},
    {"--trace", "FILE", GENERATING | EMBED | BENCH | EVAL, TEXT, AT(trace), "write a timeline that Perfetto opens"},

    {"--json", NULL, PLAN | DEVICES, SWITCH, AT(json), "print JSON"},
    {"-v, --verbose", NULL, EVERY, SWITCH, AT(verbose), "say more on stderr"},
    {"-h, --help", NULL, EVERY, SWITCH, AT(help), "print this"},
};
/* clang-format on */

#define FLAGS_END (flags + WEFT_COUNT(flags))

/* Whether the first `length` bytes of `word` are one of a list's items. */
static bool is_listed(const char *list, const char *separators, const char *word, size_t length)
{
    while (*list) {
        size_t item = strcspn(list, separators);
        if (item == length && memcmp(list, word, length) == 0) return true;
        list += item;
        list += strspn(list, separators);
    }
    return false;
}

static const flag *find_flag(const cli_command *command, const char *name, size_t length)
{
    for (const flag *row = flags; row < FLAGS_END; row++)
        if ((row->commands & command->bit) && is_listed(row->names, ", ", name, length)) return row;
    return NULL;
}

static weft_status refuse_number(const flag *row, const char *text, weft_error *error)
{
    const char *what = row->kind == REAL ? "a number" : row->kind == LIST ? "whole numbers" : "a whole number";
    char range[64] = "";
    if (row->most < MANY) snprintf(range, sizeof range, " from %g to %g", row->least, row->most);
    else if (row->least > -MANY) snprintf(range, sizeof range, " from %g up", row->least);
    return WEFT_FAIL(error, WEFT_INVALID, "takes %s%s, not \"%.80s\"", what, range, text);
}

/* Moves `*text` past the number. */
static bool read_integer(const flag *row, const char **text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    bool is_good = end != *text && !errno && (double)*number >= row->least && (double)*number <= row->most;
    *text = end;
    return is_good;
}

/* Also takes what `weft tokenize --ids` prints. A repeated flag adds to its list. */
static weft_status read_list(const flag *row, const char *text, cli_list *list, weft_error *error)
{
    bool bracketed = text[0] == '[';
    const char *next = text + bracketed;
    do {
        int64_t number = 0;
        if (!read_integer(row, &next, &number)) return refuse_number(row, text, error);
        WEFT_TRY(WEFT_APPEND(*list, number, error));
        next += strspn(next, " ");
    } while (*next++ == ',');
    return strcmp(next - 1, bracketed ? "]" : "") == 0 ? WEFT_OK : refuse_number(row, text, error);
}

static weft_status store(const flag *row, const char *text, cli_arguments *arguments, weft_error *error)
{
    void *member = (char *)arguments + row->offset;
    const char *rest = text;
    if (row->read) return row->read(text, arguments, error);
    if (row->kind == LIST) return read_list(row, text, member, error);
    if (row->kind == INTEGER)
        return read_integer(row, &rest, member) && !*rest ? WEFT_OK : refuse_number(row, text, error);
    if (row->kind == SIZE && !(*(uint64_t *)member = cli_read_size(text, text + strlen(text))))
        return WEFT_FAIL(error, WEFT_INVALID, "takes a size such as 512M or 1.5G, not \"%.80s\"", text);
    if (row->kind == SIZE) return WEFT_OK;
    if (row->kind == REAL) {
        char *end = NULL;
        double number = *(double *)member = strtod(text, &end);
        bool is_good = end != text && !*end && number >= row->least && number <= row->most;
        return is_good ? WEFT_OK : refuse_number(row, text, error);
    }
    if (row->kind == WORD && !is_listed(row->value, "|", text, strlen(text)))
        return WEFT_FAIL(error, WEFT_INVALID, "takes %s, not \"%.80s\"", row->value, text);
    const weft_type_info *type = weft_type_find(text);
    const weft_type_info *nearest = weft_gguf_nearest_type(text);
    if (row->kind == CACHE_TYPE && nearest)
        return WEFT_FAIL(error, WEFT_INVALID, "cannot be %s, which weft does not support; %s is the nearest in size",
                         text, nearest->name);
    if (row->kind == CACHE_TYPE && (!type || type->kind == WEFT_INTEGER))
        return WEFT_FAIL(error, WEFT_INVALID, "takes a type such as f16, q8_0 or f32, not \"%.80s\"", text);
    *(const char **)member = text;
    return WEFT_OK;
}

/* Reads the flag at `**words` and its value, and moves past them. */
static weft_status read_flag(const cli_command *command, char ***words, cli_arguments *arguments, bool *given,
                             weft_error *error)
{
    const char *word = *(*words)++;
    if (word[0] != '-' && (command->bit & (INSPECT | EVAL)) && !arguments->model) {
        given[find_flag(command, "-m", 2) - flags] = true;
        arguments->model = word;
        return WEFT_OK;
    }
    for (const flag *row = flags; word[0] != '-' && row < FLAGS_END; row++) {
        if (!(row->commands & command->bit) || row->names[0] == '-' || given[row - flags]) continue;
        given[row - flags] = true;
        return store(row, word, arguments, error);
    }
    size_t length = strncmp(word, "--", 2) == 0 ? strcspn(word, "=") : strlen(word);
    const flag *row = word[0] == '-' ? find_flag(command, word, length) : NULL;
    if (!row)
        return WEFT_FAIL(error, WEFT_INVALID, "%s \"%.80s\"", word[0] == '-' ? "unknown flag" : "unexpected argument",
                         word);
    given[row - flags] = true;
    if (row->kind == SWITCH) {
        *((bool *)arguments + row->offset) = true;
        return word[length] ? WEFT_FAIL(error, WEFT_INVALID, "%.*s takes no value", (int)length, word) : WEFT_OK;
    }
    const char *text = word[length] ? word + length + 1 : *(*words)++;
    if (!text) return WEFT_FAIL(error, WEFT_INVALID, "%s needs a value, %s", word, row->value);
    weft_status status = store(row, text, arguments, error);
    return status == WEFT_INVALID ? WEFT_FAIL(error, status, "%.*s %s", (int)length, word, error->message) : status;
}

weft_status cli_parse(const cli_command *command, char **words, cli_arguments *arguments, weft_error *error)
{
    bool given[WEFT_COUNT(flags)] = {false};
    *arguments = (cli_arguments){0};
    while (*words && !arguments->help) WEFT_TRY(read_flag(command, &words, arguments, given, error));
    if (arguments->help) return WEFT_OK;

    for (const flag *row = flags; row < FLAGS_END; row++) {
        if (given[row - flags] || !(row->commands & command->bit)) continue;
        if (row->required)
            return WEFT_FAIL(error, WEFT_INVALID, "%.*s%s%s is needed", (int)strcspn(row->names, ","), row->names,
                             row->value ? " " : "", row->value ? row->value : "");
        if (row->fallback) WEFT_TRY(store(row, row->fallback, arguments, error));
    }
    if (arguments->prompt && arguments->prompt_file) return WEFT_FAIL(error, WEFT_INVALID, "give -p or -f, not both");
    if (arguments->system && arguments->system_file)
        return WEFT_FAIL(error, WEFT_INVALID, "give -sys or -sysf, not both");
    if (command->bit == BENCH && !arguments->model && !arguments->limits)
        return WEFT_FAIL(error, WEFT_INVALID, "-m MODEL is needed");
    if (command->bit == CHAT && !arguments->limit)
        return WEFT_FAIL(error, WEFT_INVALID, "-n 0 leaves no room for a reply");
    if ((command->bit & (TOKENIZE | EMBED)) && !arguments->prompt && !arguments->prompt_file)
        return WEFT_FAIL(error, WEFT_INVALID, "-p TEXT or -f FILE is needed");
    return WEFT_OK;
}

void cli_release_arguments(cli_arguments *arguments)
{
    cli_release_placement(&arguments->placement);
    cli_release_pairs(arguments);
    for (const flag *row = flags; row < FLAGS_END; row++) {
        if (row->kind != LIST) continue;
        cli_list *list = (cli_list *)((char *)arguments + row->offset);
        weft_free(list->items);
        *list = (cli_list){0};
    }
}

void cli_print_help(const cli_command *command)
{
    enum { HELP_COLUMN = 32 };
    printf("Usage: weft %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    for (const flag *row = flags; row < FLAGS_END; row++) {
        if (!(row->commands & command->bit)) continue;
        int column = printf("  %s %s", row->names, row->value ? row->value : "");
        if (column >= HELP_COLUMN) column = printf("\n") - 1;
        printf("%*s%s", HELP_COLUMN - column, "", row->help);
        if (row->fallback) printf(" (default: %s)", row->fallback);
        putchar('\n');
    }
}
