/* Reads the device flags, as llama.cpp spells them, and hands them to a placer. */
#include "cli/placement.h"

#include "base/error.h"
#include "cli/ranks.h"
#include "cli/remote.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A copy that lasts as long as the arguments. */
static weft_status keep(cli_placement *placement, const char *text, size_t length, const char **kept, weft_error *error)
{
    WEFT_TRY(WEFT_RESERVE(placement->texts, 1, error));
    *kept = placement->texts.items[placement->texts.count++] = weft_copy_bytes(text, length, error);
    return *kept ? WEFT_OK : WEFT_NO_MEMORY;
}

weft_status cli_read_devices(const char *text, cli_arguments *arguments, weft_error *error)
{
    cli_placement *placement = &arguments->placement;
    const char *next = strcasecmp(text, "none") == 0 ? "cpu" : text;
    placement->devices.count = 0;
    do {
        const char *name = NULL;
        next += strspn(next, " ");
        size_t length = strcspn(next, ",");
        if (!length) return cli_refuse_value("names such as opencl:0,opencl:1, or none", text, error);
        WEFT_TRY(keep(placement, next, length, &name, error));
        WEFT_TRY(WEFT_APPEND(placement->devices, name, error));
        next += length;
    } while (*next++);
    return WEFT_OK;
}

/* Moves `*text` to the next comma or the end. llama.cpp also takes -1 for auto, and -2 for all. */
static bool read_layer_count(const char **text, int *layers)
{
    const char *word = *text;
    size_t length = strcspn(word, ",");
    char *end = NULL;
    long long count = strtoll(word, &end, 10);
    *text += length;
    if (length == 4 && strncmp(word, "auto", length) == 0) count = -1;
    else if (length == 3 && strncmp(word, "all", length) == 0) count = -2;
    else if (!length || end != *text || count < -2) return false;
    if (count == -2 || count > WEFT_ALL_LAYERS) count = WEFT_ALL_LAYERS;
    *layers = count > 0 ? (int)count : count == 0 ? WEFT_NO_LAYERS : 0;
    return true;
}

weft_status cli_read_layers(const char *text, cli_arguments *arguments, weft_error *error)
{
    const char *next = text;
    bool is_good = read_layer_count(&next, &arguments->placement.layers) && !*next;
    return is_good ? WEFT_OK : cli_refuse_value("a number of layers, all or auto", text, error);
}

weft_status cli_read_layer_list(const char *text, cli_arguments *arguments, weft_error *error)
{
    const char *next = text;
    do {
        int layers = 0;
        if (!read_layer_count(&next, &layers)) return cli_refuse_value("numbers of layers, all or auto", text, error);
        WEFT_TRY(WEFT_APPEND(arguments->placement.layer_counts, layers, error));
    } while (*next++);
    return WEFT_OK;
}

weft_status cli_read_shares(const char *text, cli_arguments *arguments, weft_error *error)
{
    cli_placement *placement = &arguments->placement;
    const char *next = text;
    placement->shares.count = 0;
    do {
        char *end = NULL;
        double share = strtod(next, &end);
        if (end == next || !strchr(",/", *end) || !isfinite(share) || share < 0)
            return cli_refuse_value("proportions such as 3,1", text, error);
        WEFT_TRY(WEFT_APPEND(placement->shares, share, error));
        next = end;
    } while (*next++);
    return WEFT_OK;
}

/* The '=' before the next device's name. A pattern may hold commas and '=' itself, as "{1,2}" and "(?=" do. */
static const char *find_assignment(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:._-";
    for (const char *sign = strchr(text, '='); sign; sign = strchr(sign + 1, '=')) {
        size_t length = strspn(sign + 1, letters);
        if (length && strchr(",", sign[1 + length])) return sign;
    }
    return NULL;
}

weft_status cli_read_overrides(const char *text, cli_arguments *arguments, weft_error *error)
{
    cli_placement *placement = &arguments->placement;
    const char *next = text;
    do {
        weft_override override;
        const char *sign = find_assignment(next);
        if (!sign) return cli_refuse_value("REGEX=DEVICE, such as ffn_.*=CPU", text, error);
        size_t length = strcspn(sign + 1, ",");
        WEFT_TRY(keep(placement, next, (size_t)(sign - next), &override.pattern, error));
        WEFT_TRY(keep(placement, sign + 1, length, &override.device, error));
        WEFT_TRY(WEFT_APPEND(placement->overrides, override, error));
        next = sign + 1 + length;
    } while (*next++);
    return WEFT_OK;
}

uint64_t cli_read_size(const char *text, const char *end)
{
    static const char units[] = "kmgt";
    char *rest = NULL;
    double size = strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = rest < end ? strchr(units, *rest | ' ') : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        rest += 1 + (strncasecmp(rest + 1, "i", 1) == 0);
    }
    rest += strncasecmp(rest, "b", 1) == 0;
    return rest == end && size >= 1 && size < 0x1p63 ? (uint64_t)size : 0;
}

weft_status cli_read_limits(const char *text, cli_arguments *arguments, weft_error *error)
{
    cli_placement *placement = &arguments->placement;
    const char *next = text;
    do {
        const char *sign = next + strcspn(next, "=,"), *end = next + strcspn(next, ",");
        weft_memory_limit limit = {.bytes = sign > next && sign < end ? cli_read_size(sign + 1, end) : 0};
        if (!limit.bytes) return cli_refuse_value("DEVICE=SIZE, such as opencl:0=1.5G", text, error);
        WEFT_TRY(keep(placement, next, (size_t)(sign - next), &limit.device, error));
        WEFT_TRY(WEFT_APPEND(placement->limits, limit, error));
        next = end;
    } while (*next++);
    return WEFT_OK;
}

weft_status cli_read_workers(const char *text, cli_arguments *arguments, weft_error *error)
{
    cli_placement *placement = &arguments->placement;
    const char *before = placement->workers ? placement->workers : "";
    size_t room = strlen(before) + strlen(text) + 2;
    if (!strchr(text, ':'))
        return cli_refuse_value("HOST:PORT, [IPV6]:PORT or unix:PATH, with commas between", text, error);
    WEFT_TRY(WEFT_RESERVE(placement->texts, 1, error));
    char *list = placement->texts.items[placement->texts.count++] = weft_allocate(room, 1, error);
    if (!list) return WEFT_NO_MEMORY;
    snprintf(list, room, "%s%s%s", before, *before ? "," : "", text);
    placement->workers = list;
    return WEFT_OK;
}

void cli_release_placement(cli_placement *placement)
{
    for (size_t i = 0; i < placement->texts.count; i++) weft_free(placement->texts.items[i]);
    weft_free((void *)placement->texts.items);
    weft_free((void *)placement->devices.items);
    weft_free(placement->layer_counts.items);
    weft_free(placement->shares.items);
    weft_free(placement->overrides.items);
    weft_free(placement->limits.items);
    *placement = (cli_placement){0};
}

weft_placer *cli_open_placer(const cli_arguments *arguments, weft_error *error)
{
    const cli_placement *placement = &arguments->placement;
    int64_t offload = arguments->offload_batch;
    weft_device_options each = {.size = sizeof each, .threads = cli_thread_count(arguments->threads)};
    weft_placer_options options = {
        .size = sizeof options,
        .devices = placement->devices.items,
        .device_count = placement->devices.count,
        .device_options = &each,
        .group = cli_group(),
        .layers = placement->layers,
        .shares = placement->shares.items,
        .share_count = placement->shares.count,
        .overrides = placement->overrides.items,
        .override_count = placement->overrides.count,
        .host_expert_layers = placement->cpu_experts ? WEFT_ALL_LAYERS : (int)placement->cpu_expert_layers,
        .limits = placement->limits.items,
        .limit_count = placement->limits.count,
        .offload_batch = offload > 0    ? offload
                         : offload == 0 ? WEFT_NO_OFFLOAD
                                        : 0,
    };
    return cli_connect_workers(arguments, error) == WEFT_OK ? weft_placer_new(&options, error) : NULL;
}

weft_status cli_advise_on_memory(const cli_arguments *arguments, weft_error *error)
{
    if (error->code != WEFT_NO_MEMORY) return error->code;
    const cli_placement *placement = &arguments->placement;
    bool is_host = strstr(error->message, "memory: cpu ");
    const struct {
        bool helps;
        const char *words;
    } remedies[] = {
        {!is_host && placement->layers > 0, "fewer layers with -ngl, or -ngl auto"},
        {is_host && placement->layers && placement->layers < WEFT_ALL_LAYERS, "more layers with -ngl, or -ngl auto"},
        {!is_host && placement->shares.count, "another -ts"},
        {placement->overrides.count, "another -ot"},
        {placement->limits.count, "a larger --memory"},
        {is_host && arguments->no_mmap, "leaving out --no-mmap"},
        /* Only commands that run a model have a batch, and of those `bench` sizes its own context. */
        {arguments->batch && !arguments->batches.count, "a smaller context with -c"},
        {arguments->batch > 1, "a smaller batch with -b"},
        {true, "other devices with -dev"},
        {is_host, "more machines with --rpc"},
    };
    char advice[400] = "";
    for (size_t i = 0; i < WEFT_COUNT(remedies); i++)
        if (remedies[i].helps)
            snprintf(advice + strlen(advice), sizeof advice - strlen(advice), "%s%s", *advice ? "; " : "",
                     remedies[i].words);
    return WEFT_FAIL(error, WEFT_NO_MEMORY, "%s (try %s)", error->message, advice);
}

const char *cli_device_name(weft_device *device)
{
    weft_device_info info = {.size = sizeof info};
    return weft_device_query(device, &info, NULL) == WEFT_OK ? info.name : "a lost device";
}

cli_layers cli_describe_layers(const weft_plan *plan)
{
    cli_layers layers = {""};
    weft_device *device = NULL;
    for (size_t first = 1, end = 1; (device = weft_plan_layer_device(plan, first)); first = end) {
        while (weft_plan_layer_device(plan, end) == device) end++;
        size_t length = strlen(layers.text);
        snprintf(layers.text + length, sizeof layers.text - length, "%s%s %zu", length ? ", " : "",
                 cli_device_name(device), end - first);
    }
    return layers;
}
