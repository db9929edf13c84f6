/* Chooses each layer's device. A choice is judged by arranging the whole plan for it, so what is counted is exactly
 * what a session will allocate: weights, state, scratch and the copies between devices. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "plan/draft.h"

#include <math.h>
#include <string.h>

enum { MOST_DEVICES = WEFT_MAX_DEVICES + 1, MEBIBYTE = 1 << 20 };

typedef struct fitter {
    weft_draft *draft;
    weft_plan *plan;
    uint32_t host;
    bool offload;
    uint64_t budgets[MOST_DEVICES];
    bool limited[MOST_DEVICES]; /* the caller set that budget */
    double shares[MOST_DEVICES];
    size_t counts[MOST_DEVICES]; /* of layers, when devices are filled in turn */
} fitter;

/* Drivers need memory of their own, and other programs' use drifts. */
static uint64_t less_margin(uint64_t free_bytes)
{
    return free_bytes - free_bytes / 32 - (uint64_t)weft_min((int64_t)(free_bytes / 8), 512 * MEBIBYTE);
}

static weft_status read_budgets(fitter *fit)
{
    const weft_plan_options *options = fit->draft->options;
    double total = 0;
    for (uint32_t i = 0; i <= fit->host; i++) {
        weft_device_info info = {.size = sizeof info};
        WEFT_TRY(weft_device_query(fit->plan->devices[i].device, &info, fit->draft->error));
        fit->limited[i] = options->memory && i < options->device_count && options->memory[i];
        fit->budgets[i] = i == fit->host ? info.memory_free : less_margin(info.memory_free);
        if (fit->limited[i]) fit->budgets[i] = options->memory[i];
        if (i == fit->host) break;
        fit->shares[i] = options->shares ? options->shares[i] : (double)fit->budgets[i] + 1;
        total += fit->shares[i];
        if (!(fit->shares[i] >= 0) || !isfinite(total))
            return WEFT_FAIL(fit->draft->error, WEFT_INVALID, "the share of %s is negative or no number", info.name);
    }
    if (fit->host && total == 0) return WEFT_FAIL(fit->draft->error, WEFT_INVALID, "every device's share is zero");
    for (uint32_t i = 0; i < fit->host; i++) fit->shares[i] /= total;
    return WEFT_OK;
}

/* The host can leave weights that are not packed to the file that they are mapped from, unless it was given a limit. */
static uint64_t need_of(const fitter *fit, uint32_t device)
{
    weft_memory_use use = fit->plan->devices[device].use;
    return (device == fit->host && !fit->limited[device] ? use.packed : use.weights) + use.state + use.scratch;
}

/* The first device that is over its budget, or one past the last. */
static uint32_t first_over(const fitter *fit)
{
    uint32_t device = 0;
    while (device <= fit->host && need_of(fit, device) <= fit->budgets[device]) device++;
    return device;
}

static weft_status report_shortfall(const fitter *fit)
{
    uint32_t device = first_over(fit);
    if (device > fit->host) return WEFT_OK;
    weft_memory_use use = fit->plan->devices[device].use;
    uint64_t need = need_of(fit, device);
    uint64_t missing = need - fit->budgets[device];
    return WEFT_FAIL(fit->draft->error, WEFT_NO_MEMORY,
                     "out of memory: %s lacks %llu bytes (%.1f MiB): it may use %.1f MiB, and needs %.1f for weights, "
                     "%.1f for state and %.1f for scratch",
                     fit->plan->devices[device].device->info.name, (unsigned long long)missing,
                     (double)missing / MEBIBYTE, (double)fit->budgets[device] / MEBIBYTE,
                     (double)(need - use.state - use.scratch) / MEBIBYTE, (double)use.state / MEBIBYTE,
                     (double)use.scratch / MEBIBYTE);
}

/* The last `count` layers go to the devices in their order, by their shares. */
static weft_status try_shares(fitter *fit, size_t count)
{
    uint8_t *devices = fit->plan->layer_devices + (fit->plan->layer_count - count);
    memset(fit->plan->layer_devices, (int)fit->host, fit->plan->layer_count);
    double reached = fit->shares[0];
    for (size_t i = 0, device = 0; i < count; i++) {
        while (device + 1 < fit->host && ((double)i + 0.5) / (double)count > reached) reached += fit->shares[++device];
        devices[i] = (uint8_t)device;
    }
    if (fit->draft->options->first_layer_on_host) fit->plan->layer_devices[0] = (uint8_t)fit->host;
    return weft_arrange(fit->draft, fit->offload);
}

/* The first device has the last layers, the second those before, and so on; the remote ones come after the local. */
static weft_status try_counts(fitter *fit)
{
    size_t end = fit->plan->layer_count;
    for (int remote = 0; remote <= 1; remote++)
        for (uint32_t device = 0; device < fit->host; device++) {
            if (weft_is_remote(fit->plan, device) != remote) continue;
            end -= fit->counts[device];
            memset(fit->plan->layer_devices + end, (int)device, fit->counts[device]);
        }
    memset(fit->plan->layer_devices, (int)fit->host, end);
    return weft_arrange(fit->draft, fit->offload);
}

/* For one device's count, or for the host, that of all the devices together by their shares. */
static weft_status try_count(fitter *fit, uint32_t device, size_t count)
{
    fit->counts[device] = count;
    return device == fit->host ? try_shares(fit, count) : try_counts(fit);
}

/* Finds the most layers, up to `most`, that leave no device but the host over its budget, and arranges for that. All of
 * them are tried first: then nothing needs room to be streamed, so they may fit where one fewer does not. */
static weft_status search(fitter *fit, uint32_t device, size_t most)
{
    size_t fitting = 0;
    size_t tried = most;
    for (;; tried = fitting + (most - fitting + 1) / 2) {
        WEFT_TRY(try_count(fit, device, tried));
        if (first_over(fit) >= fit->host) fitting = tried;
        else if (tried > fitting) most = tried - 1;
        if (fitting == most) return tried == fitting ? WEFT_OK : try_count(fit, device, fitting);
    }
}

/* Takes from `*left` the layers that the local devices hold, or the remote ones. */
static weft_status fill_group(fitter *fit, bool remote, size_t *left)
{
    for (uint32_t device = 0; device < fit->host; device++)
        if (weft_is_remote(fit->plan, device) == remote) fit->counts[device] = 0;
    for (uint32_t device = 0; device < fit->host && *left; device++) {
        if (weft_is_remote(fit->plan, device) != remote) continue;
        WEFT_TRY(search(fit, device, *left));
        *left -= fit->counts[device];
    }
    return WEFT_OK;
}

/* Whether the host's layers would stay in its memory, mapped weights too, with room to spare. */
static bool host_holds_its_layers(const fitter *fit)
{
    weft_memory_use use = fit->plan->devices[fit->host].use;
    uint64_t budget = fit->budgets[fit->host];
    if (!fit->limited[fit->host]) budget = less_margin(budget) - budget / 32;
    return use.weights + use.state + use.scratch <= budget;
}

/* Workers get the fewest of the `left` layers that bring the rest within the host's memory, or all that they hold. */
static weft_status spill(fitter *fit, uint32_t first_worker, size_t left)
{
    size_t least = 0, most = left;
    for (size_t tried = 0; least < most; tried = least + (most - least) / 2) {
        WEFT_TRY(try_count(fit, first_worker, tried));
        if (host_holds_its_layers(fit)) most = tried;
        else least = tried + 1;
    }
    /* With several workers the host needs more room for what passes between them. */
    for (size_t count = least;; count++) {
        size_t unplaced = count;
        WEFT_TRY(fill_group(fit, true, &unplaced));
        if (!count) WEFT_TRY(try_counts(fit));
        if (unplaced || count == left || host_holds_its_layers(fit)) return WEFT_OK;
    }
}

static weft_status fill_in_turn(fitter *fit)
{
    size_t left = fit->plan->layer_count;
    memset(fit->counts, 0, sizeof fit->counts);
    WEFT_TRY(fill_group(fit, false, &left));
    for (uint32_t device = 0; device < fit->host; device++)
        if (weft_is_remote(fit->plan, device)) return spill(fit, device, left);
    return WEFT_OK;
}

static weft_status choose(fitter *fit)
{
    const weft_plan_options *options = fit->draft->options;
    size_t layers = fit->plan->layer_count;
    if (!fit->host || options->device_layers < 0) return try_shares(fit, 0);
    if (!options->device_layers) return options->shares ? search(fit, fit->host, layers) : fill_in_turn(fit);
    size_t count = (size_t)weft_min(options->device_layers, (int64_t)layers);
    WEFT_TRY(try_shares(fit, count));
    /* A model's first layer only looks up embeddings, which costs the host nothing. */
    return count == layers && count > 1 && first_over(fit) < fit->host ? try_shares(fit, count - 1) : WEFT_OK;
}

static weft_status follow(weft_draft *draft, const weft_plan *like)
{
    weft_plan *plan = draft->plan;
    bool same = like->layer_count == plan->layer_count && like->device_count == plan->device_count;
    for (uint32_t i = 0; same && i < plan->device_count; i++)
        same = like->devices[i].device->listed == plan->devices[i].device->listed;
    if (!same) return WEFT_FAIL(draft->error, WEFT_INVALID, "the plan to follow has other layers or other devices");
    memcpy(plan->layer_devices, like->layer_devices, plan->layer_count);
    return weft_arrange(draft, draft->least_offloaded && like->variant_count > 1);
}

static weft_status follow_placements(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    /* One more than each device, until every layer has been seen. */
    for (size_t time = 0; time < draft->plain.order.count; time++) {
        uint32_t number = draft->plain.order.items[time];
        const weft_node *nodes = draft->graph->nodes.items;
        uint8_t *device = &plan->layer_devices[draft->plain.facts.items[number].layer];
        for (int i = 0; i < WEFT_MAX_SOURCES && !*device && weft_op_computes(nodes[number].op); i++) {
            uint32_t storage = nodes[nodes[number].sources[i]].storage;
            if (nodes[storage].op == WEFT_OP_WEIGHT || nodes[storage].op == WEFT_OP_STATE)
                *device = draft->chosen_homes[draft->plain.facts.items[storage].slot];
        }
    }
    uint8_t latest = weft_host_of(plan);
    for (size_t layer = 0; layer < plan->layer_count; layer++) {
        if (plan->layer_devices[layer]) latest = plan->layer_devices[layer] - 1;
        plan->layer_devices[layer] = latest;
    }
    return weft_arrange(draft, draft->least_offloaded != NULL);
}

weft_status weft_fit(weft_draft *draft)
{
    weft_plan *plan = draft->plan;
    if (draft->options->like) return follow(draft, draft->options->like);
    if (draft->options->follow_placements) return follow_placements(draft);
    if (!draft->options->device_count) return weft_arrange(draft, false);
    fitter fit = {.draft = draft, .plan = plan, .host = weft_host_of(plan), .offload = draft->least_offloaded};
    WEFT_TRY(read_budgets(&fit));
    WEFT_TRY(choose(&fit));
    /* Streaming is a gain in speed only, so it gives way if there is no room for it. */
    if (plan->variant_count > 1 && first_over(&fit) <= fit.host) {
        fit.offload = false;
        WEFT_TRY(choose(&fit));
    }
    return report_shortfall(&fit);
}
