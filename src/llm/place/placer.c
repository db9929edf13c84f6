/* Makes a placer: opens the devices that were named, and checks the other wishes against them. */
#include "llm/place/placer.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/host.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

weft_status weft_find_device_name(const char *given, const char **name, weft_error *error)
{
    if (!given) return WEFT_FAIL(error, WEFT_INVALID, "a device's name is NULL");
    weft_device_info info = {.size = sizeof info};
    weft_status status = weft_device_find(given, &info, error);
    *name = info.name;
    return status;
}

static size_t index_of(const weft_placer *placer, const char *name)
{
    size_t index = 0;
    while (index < placer->count && strcmp(placer->names[index], name) != 0) index++;
    return index;
}

static weft_status find_in_use(const weft_placer *placer, const char *given, size_t *index, weft_error *error)
{
    const char *name = NULL;
    WEFT_TRY(weft_find_device_name(given, &name, error));
    *index = index_of(placer, name);
    if (*index < placer->count) return WEFT_OK;
    char used[400] = "";
    for (size_t i = 0; i < placer->count; i++)
        snprintf(used + strlen(used), sizeof used - strlen(used), "%s%s", i ? ", " : "", placer->names[i]);
    return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s is not among the devices in use, which are %s", name, used);
}

static weft_status add_device(weft_placer *placer, const char *name, const weft_device_options *options,
                              weft_error *error)
{
    if (index_of(placer, name) < placer->count) return WEFT_FAIL(error, WEFT_INVALID, "%s is named twice", name);
    if (placer->count == WEFT_MAX_DEVICES)
        return WEFT_FAIL(error, WEFT_INVALID, "at most %d devices can be used at once", WEFT_MAX_DEVICES);
    weft_device_info info = {.size = sizeof info};
    WEFT_TRY(weft_device_find(name, &info, error));
    weft_device *device = weft_device_open(name, options, error);
    if (!device) return error->code;
    placer->names[placer->count] = name;
    placer->descriptions[placer->count] = info.description;
    placer->remote |= (uint64_t)(info.kind == WEFT_DEVICE_REMOTE) << placer->count;
    placer->devices[placer->count++] = device;
    return WEFT_OK;
}

/* Nobody asked for a local device, so one that does not open is left out. Somebody did ask for each worker. */
static weft_status add_automatic_group(weft_placer *placer, bool remote, const weft_device_options *options,
                                       weft_error *error)
{
    weft_device_info info = {.size = sizeof info};
    for (size_t i = 1; placer->count + 1 < WEFT_MAX_DEVICES && weft_device_automatic(i, &info, NULL) == WEFT_OK; i++) {
        if ((info.kind == WEFT_DEVICE_REMOTE) != remote) continue;
        if (remote && !info.memory_free)
            weft_log(WEFT_LOG_WARNING, "%s (%s) is not used: it is full or lost", info.name, info.description);
        else if (remote) WEFT_TRY(add_device(placer, info.name, options, error));
        else if (add_device(placer, info.name, options, error) != WEFT_OK)
            weft_log(WEFT_LOG_WARNING, "%s is not used: %s", info.name, error->message);
    }
    return WEFT_OK;
}

/* Layers that are dealt out reach the workers first, as llama.cpp's do, so that the logits are made on this machine. */
static weft_status add_automatic_devices(weft_placer *placer, bool deals, const weft_device_options *options,
                                         weft_error *error)
{
    const char *workers = weft_trusted_variable("WEFT_RPC");
    weft_driver_info driver = {.size = sizeof driver};
    if (workers && weft_driver_find("rpc", &driver, NULL) == WEFT_OK && driver.problem)
        return WEFT_FAIL(error, WEFT_IO, "WEFT_RPC: %s", driver.problem);
    WEFT_TRY(add_automatic_group(placer, deals, options, error));
    return add_automatic_group(placer, !deals, options, error);
}

static weft_status open_own_devices(weft_placer *placer, const weft_placer_options *options, weft_device_options each,
                                    weft_error *error)
{
    const char *name = NULL;
    WEFT_TRY(weft_choose_own_device(options, &name, error));
    if (name) WEFT_TRY(add_device(placer, name, &each, error));
    each.group = placer->group = options->group;
    return add_device(placer, "cpu", &each, error);
}

static weft_status open_devices(weft_placer *placer, const weft_placer_options *options, weft_error *error)
{
    weft_device_options each;
    WEFT_TRY(weft_read_options(&each, sizeof each, options->device_options, error));
    each.size = sizeof each;
    if (!each.threads) each.threads = weft_group_describe(options->group)->threads;
    placer->threads = each.pool ? weft_pool_threads(each.pool) : each.threads ? each.threads : weft_cpu_count();
    placer->threads = (int)weft_min(placer->threads, weft_cpu_count());
    if (options->group) return open_own_devices(placer, options, each, error);
    if (!options->device_count)
        WEFT_TRY(add_automatic_devices(placer, options->layers > 0 || options->share_count, &each, error));
    for (size_t i = 0; i < options->device_count; i++) {
        const char *name = NULL;
        WEFT_TRY(weft_find_device_name(options->devices[i], &name, error));
        if (strcmp(name, "cpu") != 0) WEFT_TRY(add_device(placer, name, &each, error));
    }
    return add_device(placer, "cpu", &each, error);
}

static void warn_of_idle_wishes(const weft_placer *placer, const weft_placer_options *options)
{
    if (placer->count > 1) return;
    const char *cause = options->device_count ? "no device but the CPU was named" : "no GPU was found";
    if (options->layers > 0 || options->share_count)
        weft_log(WEFT_LOG_WARNING, "%s, so every layer stays on the CPU", cause);
    if (options->offload_batch > 0) weft_log(WEFT_LOG_WARNING, "%s, so no batch is offloaded", cause);
}

static weft_status read_shares(weft_placer *placer, const weft_placer_options *options, weft_error *error)
{
    size_t devices = placer->count - 1;
    for (size_t i = 0; devices && i < options->share_count; i++) {
        if (i < devices) placer->shares[i] = options->shares[i];
        else if (options->shares[i] != 0)
            return WEFT_FAIL(error, WEFT_INVALID, "there are %zu shares of the layers, but %zu device%s beside the CPU",
                             options->share_count, devices, devices == 1 ? "" : "s");
        /* As in llama.cpp, shares that are all zero ask for nothing. */
        placer->has_shares |= options->shares[i] != 0;
    }
    return WEFT_OK;
}

static weft_status read_limits(weft_placer *placer, const weft_placer_options *options, weft_error *error)
{
    for (size_t i = 0, index = 0; i < options->limit_count; i++) {
        const char *name = NULL;
        WEFT_TRY(weft_find_device_name(options->limits[i].device, &name, error));
        if (placer->group && index_of(placer, name) == placer->count) continue; /* it is another rank's */
        WEFT_TRY(find_in_use(placer, options->limits[i].device, &index, error));
        placer->limits[index] = options->limits[i].bytes;
        if (!placer->limits[index])
            return WEFT_FAIL(error, WEFT_INVALID, "the limit on the memory of %s is 0", placer->names[index]);
    }
    return WEFT_OK;
}

static weft_status add_rule(weft_placer *placer, weft_override given, weft_error *error)
{
    size_t index = 0;
    if (!given.pattern) return WEFT_FAIL(error, WEFT_INVALID, "an override's pattern is NULL");
    WEFT_TRY(find_in_use(placer, given.device, &index, error));
    return weft_rule_open(&placer->rules[placer->rule_count++], given.pattern, placer->devices[index], error);
}

static weft_status read_overrides(weft_placer *placer, const weft_placer_options *options, weft_error *error)
{
    placer->rules = weft_allocate(options->override_count, sizeof *placer->rules, error);
    if (!placer->rules) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < options->override_count; i++) WEFT_TRY(add_rule(placer, options->overrides[i], error));
    return WEFT_OK;
}

static weft_status open_placer(weft_placer *placer, const weft_placer_options *given, weft_error *error)
{
    weft_placer_options options;
    WEFT_TRY(weft_read_options(&options, sizeof options, given, error));
    if ((options.device_count && !options.devices) || (options.share_count && !options.shares) ||
        (options.override_count && !options.overrides) || (options.limit_count && !options.limits))
        return WEFT_FAIL(error, WEFT_INVALID, "a list among a placer's options is NULL, but has a count");
    placer->layers = options.layers;
    placer->host_expert_layers = options.host_expert_layers;
    placer->offload_batch = options.offload_batch;
    WEFT_TRY(open_devices(placer, &options, error));
    warn_of_idle_wishes(placer, &options);
    WEFT_TRY(read_shares(placer, &options, error));
    WEFT_TRY(read_limits(placer, &options, error));
    return read_overrides(placer, &options, error);
}

weft_placer *weft_placer_new(const weft_placer_options *options, weft_error *error)
{
    weft_placer *placer = weft_allocate(1, sizeof *placer, error);
    if (!placer) return NULL;
    atomic_init(&placer->references, 1);
    pthread_mutex_init(&placer->lock, NULL);
    weft_error cause; /* a name may fail in one spelling on the way to a success */
    if (open_placer(placer, options, &cause) == WEFT_OK) return placer;
    if (error) *error = cause;
    weft_placer_free(placer);
    return NULL;
}

weft_placer *weft_placer_retain(weft_placer *placer)
{
    atomic_fetch_add(&placer->references, 1);
    return placer;
}

void weft_placer_free(weft_placer *placer)
{
    if (!placer || atomic_fetch_sub(&placer->references, 1) > 1) return;
    for (size_t i = 0; i < placer->rule_count; i++) weft_rule_close(&placer->rules[i]);
    for (size_t i = 0; i < placer->count; i++) weft_device_release(placer->devices[i]);
    pthread_mutex_destroy(&placer->lock);
    weft_free(placer->rules);
    weft_free(placer);
}
