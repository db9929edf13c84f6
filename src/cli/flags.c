/* The table of flags, and finding rows in it. After a change, update the manual as docs/cli.md says. */
#include "cli/flags.h"

#include "cli/pairs.h"
#include "cli/placement.h"

#include <math.h>
#include <string.h>

#define AT(member) .offset = offsetof(cli_arguments, member)
#define MANY CLI_MANY
#define REQUIRED .is_required = true
#define OPERAND .is_required = true, .is_operand = true

#define GENERATING (RUN | CHAT)
#define COMPUTING (GENERATING | LOGITS | BENCH | PLAN | PERPLEXITY)
#define WATCHING (GENERATING | EMBED | BENCH | EVAL)
/* Those that compute nothing take the device flags too, so that one set of flags serves every command. */
#define PLACING (COMPUTING | EMBED | EVAL | TOKENIZE | INSPECT | EXPORT)
#define EVERY (~0U)

#define ANY_MODEL "a GGUF or .weft file, a Hugging Face folder or hf:OWNER/NAME[:QUANT]"
#define BATCH "-b, -ub, --batch-size, --ubatch-size"
#define LAYERS "-ngl, --gpu-layers, --n-gpu-layers"
#define THREADS "how many threads compute; 0 for one on each CPU"

static const char *cache_type(size_t index)
{
    const weft_type_info *type = NULL;
    for (size_t i = 0; (type = weft_type_at(i)); i++)
        if (type->kind != WEFT_INTEGER && !index--) return type->name;
    return NULL;
}

static const char *mix(size_t index)
{
    return weft_mix_at(index) ? weft_mix_at(index)->name : NULL;
}

static const char *chat_template(size_t index)
{
    return index ? weft_chat_family(index - 1) : "own";
}

static const char *device(size_t index)
{
    weft_device_info info = {.size = sizeof info};
    return weft_device_describe(index, &info, NULL) == WEFT_OK ? info.name : NULL;
}

static const char *device_or_none(size_t index)
{
    return index ? device(index - 1) : "none";
}

/* clang-format off */
const cli_flag cli_flags[] = {
    {"-m, --model", "MODEL", (COMPUTING & ~BENCH) | EMBED | TOKENIZE, INPUT, AT(model), ANY_MODEL, REQUIRED},
    {"-m, --model", "MODEL", BENCH, INPUT, AT(model), ANY_MODEL},
    {"-m, --model", "MODEL", EXPORT, INPUT, AT(model), "a GGUF file, a Hugging Face folder or hf:OWNER/NAME[:QUANT]",
     REQUIRED},
    {"-m, --model", "FILE", INSPECT, INPUT, AT(model), "a safetensors or npy file, or " ANY_MODEL, OPERAND},
    {"-m, --model", "FILE.weft", EVAL, INPUT, AT(model), "the file with the graph", OPERAND},
    {"-m, --model", "MODEL", CONVERT, INPUT, AT(model), "a Hugging Face folder or hf:OWNER/NAME", OPERAND},
    {"-m, --model", "IN", QUANTIZE, INPUT, AT(model), "a GGUF file, the first of its shards, or hf:OWNER/NAME[:QUANT]",
     OPERAND},

    {"-p, --prompt", "TEXT", RUN | EMBED | TOKENIZE, TEXT, AT(prompt), "the text, exactly as it is given"},
    {"-p, --prompt", "TEXT", CHAT, TEXT, AT(prompt), "the first message"},
    {"-f, --file", "FILE", RUN, INPUT, AT(prompt_file), "a text file, without its last line end; - is standard input"},
    {"-f, --file", "FILE", CHAT, INPUT, AT(prompt_file), "the first message, as a text file"},
    {"-f, --file", "FILE", EMBED, INPUT, AT(prompt_file), "a file with a text on each line; - is standard input"},
    {"-f, --file", "FILE", TOKENIZE, INPUT, AT(prompt_file), "a file's exact bytes; - is standard input"},
    {"-f, --file", "FILE", PERPLEXITY, INPUT, AT(prompt_file), "the text; - is standard input", REQUIRED},

    {"-sys, --system, --system-prompt", "TEXT", CHAT, TEXT, AT(system), "the system prompt (default: the template's)"},
    {"-sysf, --system-prompt-file", "FILE", CHAT, INPUT, AT(system_file), "the system prompt, as a text file"},
    {"--chat-template", "NAME", CHAT, TEXT, .read = cli_read_chat_template, .choice = chat_template,
     .help = "a family such as chatml or llama3, own, or Jinja source (default: the model's)"},
    {"-st, --single-turn", NULL, CHAT, SWITCH, AT(single_turn), "end after one reply"},
    {"--json", NULL, CHAT, SWITCH, AT(json), "print each reply as one line of JSON"},

    {"--pooling", "mean|cls|last", EMBED, WORD, AT(pooling),
     "how tokens' states become one vector (default: the model's)"},
    {"--embd-normalize", "2|-1", EMBED, WORD, AT(normalization), "2 scales each vector to length 1, and -1 does not",
     "2"},

    {"-sp, --special", NULL, RUN, SWITCH, AT(special), "print control tokens too"},
    {"--ids", NULL, TOKENIZE, SWITCH, AT(ids), "print only the ids, as [1, 2, 3]"},
    {"--no-bos", NULL, RUN | TOKENIZE, SWITCH, AT(no_bos), "add no token before or after the text"},
    {"--no-parse-special", NULL, RUN | EMBED | TOKENIZE, SWITCH, AT(no_parse_special),
     "keep control tokens' names as text"},

    {"--tokens", "ID,...", LOGITS, LIST, AT(tokens), "the token ids", NULL, -INFINITY, INFINITY, REQUIRED},
    {"-o, --output", "FILE", LOGITS, OUTPUT, AT(output), "the .npy file to write", REQUIRED},
    {"-o, --output", "FILE", EXPORT, OUTPUT, AT(output), "the .weft file to write", REQUIRED},
    {"-o, --output", "OUT", CONVERT | QUANTIZE, OUTPUT, AT(output), "the GGUF file to write", OPERAND},
    {"--external-weights", NULL, EXPORT, SWITCH, AT(external_weights), "leave the weights in the model's GGUF file"},
    {"--outtype", "auto|f32|f16|bf16|q8_0", CONVERT, WORD, AT(mix), "the matrices' type; auto keeps their own", "auto"},
    {"", "TYPE", QUANTIZE, TEXT, .read = cli_read_mix, .choice = mix, OPERAND,
     .help = "such as Q8_0, Q6_K, Q5_K_M, Q4_K_M, IQ4_XS or Q3_K_M; a wrong one lists them all"},
    {"--allow-requantize", NULL, QUANTIZE, SWITCH, AT(requantize), "also convert tensors that are quantized already"},
    {"--chunks", "N", PERPLEXITY, INTEGER, AT(chunks), "the most chunks to score; -1 for all", "-1", -1, MANY},

    {"-p, --n-prompt", "N,...", BENCH, LIST, AT(prompt_lengths), "prompt lengths; 0 for none", "512", 0, MANY},
    {"-n, --n-gen", "N,...", BENCH, LIST, AT(generation_lengths), "generation lengths; 0 for none", "128", 0, MANY},
    {"-d, --n-depth", "N,...", BENCH, LIST, AT(depths), "tokens in the context before each test", "0", 0, MANY},
    {"-npl, --n-parallel", "N,...", BENCH, LIST, AT(sequence_counts), "sequences that are generated at once", "1", 1,
     MANY},
    {"--limits", NULL, BENCH, SWITCH, AT(limits),
     "measure the CPU's ceilings, and give each result's share; -m may be left out"},
    {"-r, --repetitions", "N", BENCH, INTEGER, AT(repetitions), "timed runs of each test", "5", 1, MANY},
    {"-o, --output", "md|json", BENCH, WORD, AT(format), "print a Markdown table, or JSON", "md"},
    {"--json", NULL, BENCH | PLAN | DEVICES, SWITCH, AT(json), "print JSON"},

    {"-i, --input", "NAME=VALUES", EVAL, PAIR, .read = cli_add_input,
     .help = "an input, as 1,2,3 or [[1,2],[3,4]] or FILE.npy"},
    {"--symbol", "NAME=N", EVAL, TEXT, .read = cli_add_symbol, .help = "a size that no input gives"},
    {"-o, --output", "NAME[=FILE.npy]", EVAL, PAIR, .read = cli_add_output,
     .help = "an output, a state, a label or a node such as %12, to summarize and perhaps write"},
    {"-r, --repetitions", "N", EVAL, INTEGER, AT(repetitions), "timed runs", "16", 1, MANY},
    {"--no-warmup", NULL, BENCH | EVAL, SWITCH, AT(no_warmup), "skip the untimed run before the timed ones"},
    {"--compare", "DEVICE", EVAL, TEXT, AT(compare), "name the first node that this device computes differently",
     .choice = device},
    {"--tolerance", "X", EVAL, REAL, AT(tolerance),
     "what --compare allows, as a share of a node's largest value; 0 to go by its types", "0", 0, 1},
    {"--dot", NULL, INSPECT, SWITCH, AT(dot), "draw a .weft file's graph for Graphviz, with repeated layers folded"},

    {"-c, --ctx-size", "N", GENERATING | LOGITS | PLAN, INTEGER, AT(context),
     "the context in tokens; 0 for the model's", "0", 0, INFINITY},
    {"-c, --ctx-size", "N", EMBED, INTEGER, AT(context), "cut a text to this many tokens; 0 for the model's", "0", 0,
     MANY},
    {"-c, --ctx-size", "N", PERPLEXITY, INTEGER, AT(context),
     "the tokens in a chunk; 0 for 512, or the model's if fewer", "0", 0, MANY},
    {BATCH, "N", COMPUTING & ~BENCH, INTEGER, AT(batch), "the most tokens in one run", "512", 1, MANY},
    {BATCH, "N", EMBED, INTEGER, AT(batch), "the most tokens in one run, at least -c", "512", 1, MANY},
    {BATCH, "N,...", BENCH, LIST, AT(batches), "the most tokens in one run", "512", 1, MANY},
    {"-ctk, --cache-type-k", "TYPE", COMPUTING | EXPORT, CACHE_TYPE, AT(key_type),
     "the type of cached keys (default: f16, or as exported)", .choice = cache_type},
    {"-ctv, --cache-type-v", "TYPE", COMPUTING | EXPORT, CACHE_TYPE, AT(value_type),
     "the type of cached values (default: f16, or as exported)", .choice = cache_type},
    {"-nr, --no-repack", NULL, COMPUTING | EMBED | EVAL, SWITCH, AT(no_pack),
     "use weights as the file has them: slower, but shared"},
    {"--verify", NULL, COMPUTING | EMBED | EVAL | EXPORT | INSPECT, SWITCH, AT(verify),
     "check every byte of a .weft file's weights"},
    {"--split", "layer|tensor", SPLITTING, WORD, AT(split), "tensor shares each matrix among the processes of mpirun",
     "layer"},
    {"--profile", NULL, WATCHING, SWITCH, AT(profile), "print time, GB/s and GFLOP/s by op on stderr"},
    {"--trace", "FILE", WATCHING, OUTPUT, AT(trace), "write a timeline that Perfetto opens"},

    {"-H, --host", "HOST", WORKER, TEXT, AT(serving.host),
     "where to listen: a name, an IPv4 or IPv6 address, or unix:PATH", "127.0.0.1"},
    {"-p, --port", "PORT", WORKER, INTEGER, AT(serving.port), "the port; 0 picks a free one", "50052", 0, UINT16_MAX},
    {"--key", "FILE", WORKER, INPUT, AT(key_file),
     "admit only clients with this key, and encrypt (default: WEFT_KEY_FILE)"},
    {"--insecure", NULL, WORKER, SWITCH, AT(serving.insecure), "let anyone who can reach HOST use it, without a key"},
    {"-dev, -d, --device", "NAME,...", WORKER, TEXT, AT(serving.devices),
     "the devices to serve (default: the GPUs, or else the CPU)", .choice = device},
    {"--memory", "SIZE", WORKER, SIZE, AT(serving.memory_bytes),
     "the most that all clients together may hold, such as 12G"},
    {"--cache", "DIR", WORKER, FOLDER, AT(serving.cache_folder),
     "keep clients' weights there, so that they are sent only once"},
    {"--cache-size", "SIZE", WORKER, SIZE, AT(serving.cache_bytes), "the most to keep in that cache (default: 32G)"},
    {"--connections", "N", WORKER, INTEGER, AT(serving.connections), "the most connections at once", "256", 1, MANY},
    {"-t, --threads", "N", QUANTIZE | WORKER, INTEGER, AT(threads), THREADS, "0", -1, MANY},
    {"", "FILE", KEYGEN, OUTPUT, AT(output), "the key to write, which must not exist", OPERAND},

    {"Sampling flags", .commands = GENERATING},
    {"-n, --predict, --n-predict", "N", GENERATING, INTEGER, AT(limit), "the most new tokens; -1 for no limit", "-1",
     -2, MANY},
    {"-s, --seed", "N", GENERATING, INTEGER, AT(seed), "the seed; -1 for a new one", "-1", -1, INFINITY},
    {"--temp, --temperature", "X", GENERATING, REAL, AT(temperature), "the temperature; 0 takes the likeliest token",
     "0.8", -MANY, MANY},
    {"--top-k", "N", GENERATING, INTEGER, AT(top_k), "keep this many tokens; 0 for all", "40", -1, MANY},
    {"--top-p", "X", GENERATING, REAL, AT(top_p), "keep the likeliest tokens that reach this probability", "0.95", 0,
     1},
    {"--min-p", "X", GENERATING, REAL, AT(min_p), "keep tokens at least this share as likely as the best", "0.05", 0,
     1},
    {"--repeat-penalty", "X", GENERATING, REAL, AT(repeat_penalty), "the penalty on recent tokens; 1 for none", "1",
     1e-6, 1e6},
    {"--repeat-last-n", "N", GENERATING, INTEGER, AT(repeat_window), "how many tokens are recent; -1 for all", "64", -1,
     MANY},
    {"--ignore-eos", NULL, GENERATING, SWITCH, AT(ignore_eos), "never pick a token that ends the text"},

    {"Device flags", .commands = PLACING},
    {"-t, --threads", "N", PLACING & ~BENCH, INTEGER, AT(threads), THREADS, "0", -1, MANY},
    {"-t, --threads", "N,...", BENCH, LIST, AT(thread_counts), THREADS, "0", -1, MANY},
    {"-dev, --device", "NAME,...", PLACING, TEXT, .read = cli_read_devices, .choice = device_or_none,
     .help = "those of `weft devices` to use, or none for the CPU alone (default: the automatic ones)"},
    {LAYERS, "N|all|auto", PLACING & ~BENCH, TEXT, .read = cli_read_layers,
     .help = "how many of the last layers leave the CPU; auto is all that fit", "auto"},
    {LAYERS, "N|all|auto,...", BENCH, TEXT, .read = cli_read_layer_list,
     .help = "how many of the last layers leave the CPU; auto is all that fit", "auto"},
    {"-ts, --tensor-split", "X,...", PLACING, TEXT, .read = cli_read_shares,
     .help = "the devices' proportions of the layers that leave the CPU"},
    {"-ot, --override-tensor", "REGEX=DEVICE,...", PLACING, TEXT, .read = cli_read_overrides,
     .help = "where the weights go whose names match"},
    {"-cmoe, --cpu-moe", NULL, PLACING, SWITCH, AT(placement.cpu_experts), "keep all experts in host memory"},
    {"-ncmoe, --n-cpu-moe", "N", PLACING, INTEGER, AT(placement.cpu_expert_layers),
     "keep the experts of the first N layers in host memory", NULL, 0, MANY},
    {"--memory", "DEVICE=SIZE,...", PLACING, TEXT, .read = cli_read_limits,
     .help = "the most to use of a device's memory, such as 512M or 1.5G"},
    {"--offload-batch", "N", PLACING, INTEGER, AT(offload_batch),
     "from this batch on, stream the CPU's weights to a device; 0 never, -1 by measured rates", "-1", -1, MANY},
    {"--rpc", "HOST:PORT,...", PLACING | DEVICES, TEXT, .read = cli_read_workers,
     .help = "workers whose devices to add, as rpc:0, rpc:1, ... (default: WEFT_RPC)"},
    {"--key", "FILE", PLACING | DEVICES, INPUT, AT(key_file), "the workers' key (default: WEFT_KEY_FILE)"},
    {"--rpc-timeout", "SECONDS", PLACING | DEVICES, REAL, AT(rpc_timeout),
     "how long a worker may be silent before it counts as lost", "10", 0.1, 86400},
    {"--no-mmap", NULL, PLACING, SWITCH, AT(no_mmap), "read the weights instead of using the file's pages"},

    {"General flags", .commands = EVERY},
    {"-v, --verbose", NULL, EVERY, SWITCH, AT(verbose), "say more on stderr"},
    {"-h, --help", NULL, EVERY, SWITCH, AT(help), "list the command's flags"},
    {.commands = 0},
};
/* clang-format on */

_Static_assert(WEFT_COUNT(cli_flags) <= CLI_MOST_FLAGS, "CLI_MOST_FLAGS is too small");

bool cli_takes(const cli_command *command, const cli_flag *row)
{
    return row->kind != HEADING && (row->commands & command->bit);
}

bool cli_next_item(cli_item *item)
{
    static const char separators[] = ", |";
    item->text += item->length;
    item->text += strspn(item->text, separators);
    item->length = (int)strcspn(item->text, separators);
    return item->length > 0;
}

bool cli_is_listed(const char *list, const char *word, size_t length)
{
    for (cli_item item = {.text = list}; cli_next_item(&item);)
        if ((size_t)item.length == length && memcmp(item.text, word, length) == 0) return true;
    return false;
}

size_t cli_flag_length(const char *word)
{
    return strncmp(word, "--", 2) == 0 ? strcspn(word, "=") : strlen(word);
}

const cli_flag *cli_find_flag(const cli_command *command, const char *word)
{
    for (const cli_flag *row = cli_flags; row->commands; row++)
        if (cli_takes(command, row) && cli_is_listed(row->names, word, cli_flag_length(word))) return row;
    return NULL;
}

const cli_flag *cli_next_operand(const cli_command *command, const bool *given)
{
    for (const cli_flag *row = cli_flags; row->commands; row++)
        if (cli_takes(command, row) && row->is_operand && !given[row - cli_flags]) return row;
    return NULL;
}
