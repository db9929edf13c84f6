/* Lays out a context: chooses a capacity and a packing that fit the devices' memory, and loads the weights. */
#include "llm/model/context.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "llm/place/placer.h"

#include <inttypes.h>

enum {
    DEFAULT_BATCH = 512,
    LEAST_SHRUNK_CAPACITY = 4096,
    LARGEST_DEFAULT_CAPACITY = 1 << 20, /* nothing in a file backs the context that it claims */
    /* Logits for a whole batch would outweigh all other scratch, so a run ends early when it has this many bytes. */
    LOGIT_BYTES = 16 << 20,
};

/* One way to lay out a context. */
typedef struct attempt {
    weft_network_sizes sizes;
    int64_t capacity;
    int64_t least_capacity; /* to which it may shrink */
    int32_t gpu_layers;
    int32_t wanted_layers; /* on GPUs: worth a smaller capacity */
    bool pack;
    bool may_shrink;
    bool only_plans;
} attempt;

static weft_status first_attempt(const weft_model *model, const weft_context_options *options, attempt *first,
                                 weft_error *error)
{
    const weft_config *config = &model->config;
    if (options->capacity < 0 || options->batch < 0 || options->sequences < 0 ||
        options->sequences > WEFT_MOST_SEQUENCES)
        return WEFT_FAIL(error, WEFT_INVALID,
                         "a context needs a capacity and a batch that are not negative, and at most %d sequences",
                         WEFT_MOST_SEQUENCES);
    weft_network_sizes *sizes = &first->sizes;
    sizes->split = model->split.group ? &model->split : NULL;
    sizes->page_size = config->page_size;
    sizes->sequences = options->sequences ? options->sequences : 1;
    sizes->batch = options->batch ? options->batch : DEFAULT_BATCH;
    first->pack = !options->no_pack && (!model->contexts || model->contexts->packed);
    first->may_shrink = !options->capacity;
    first->least_capacity = LEAST_SHRUNK_CAPACITY;
    first->capacity = options->capacity ? options->capacity : config->context * sizes->sequences;
    if (config->learned_positions) first->capacity = weft_min(first->capacity, config->context * sizes->sequences);
    if (first->may_shrink) first->capacity = weft_min(first->capacity, LARGEST_DEFAULT_CAPACITY);
    return weft_read_cache_types(model, options->key_type, options->value_type, sizes, error);
}

/* Derives what follows from the capacity. */
static weft_status settle_sizes(weft_context *context, attempt *layout, weft_error *error)
{
    const weft_config *config = &context->model->config;
    weft_network_sizes *sizes = &layout->sizes;
    int64_t capacity = layout->capacity;
    int64_t longest = config->learned_positions ? weft_min(capacity, config->context) : capacity;
    /* Each sequence may leave its last page nearly empty. */
    sizes->pages = weft_ceil_div(capacity, sizes->page_size) + sizes->sequences - 1;
    sizes->pages_of_one = weft_ceil_div(longest, sizes->page_size);
    if (capacity > WEFT_LARGEST_SIZE || sizes->pages * sizes->page_size * config->key_heads > INT32_MAX)
        return WEFT_FAIL(error, WEFT_NO_MEMORY, "that is more memory than a cache can address");
    sizes->batch = weft_min(sizes->batch, capacity);
    sizes->logit_rows =
        weft_min(sizes->batch, weft_max(1, LOGIT_BYTES / (config->vocabulary * (int64_t)sizeof(float))));
    context->info = (weft_context_info){capacity,
                                        longest,
                                        (int32_t)sizes->sequences,
                                        (int32_t)sizes->batch,
                                        .logit_rows = (int32_t)sizes->logit_rows,
                                        .reloads = context->info.reloads};
    return WEFT_OK;
}

static bool can_shrink(const attempt *layout)
{
    return layout->may_shrink && layout->capacity > layout->least_capacity;
}

static weft_status refuse_shortage(const char *device, uint64_t needed, uint64_t room, weft_error *error)
{
    const double mebibyte = 1 << 20;
    if (needed <= room) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_NO_MEMORY, "out of memory: %s lacks %" PRIu64 " bytes (%.1f MiB): it may use %.1f MiB",
                     device, needed - room, (double)(needed - room) / mebibyte, (double)room / mebibyte);
}

/* The host commits memory lazily, so allocating would succeed, and the process be killed as the cache filled. */
static weft_status check_host(const weft_context *context, const attempt *layout, weft_error *error)
{
    const weft_model *model = context->model;
    size_t host = 0;
    while (weft_plan_device(context->plan, host + 1)) host++;
    weft_memory_use use = weft_plan_memory(context->plan, host);
    weft_device_info device = {.size = sizeof device};
    WEFT_TRY(weft_device_query(weft_plan_device(context->plan, host), &device, error));
    /* Mapped weights can be paged out and in again. That is slow, so a context that may shrink leaves them room. */
    uint64_t weights = model->no_mmap || can_shrink(layout) ? use.weights : use.packed;
    if (model->contexts && model->contexts->packed == layout->pack) weights = 0;
    /* The ranks of one machine plan before any of them has taken its memory. */
    if (can_shrink(layout)) device.memory_free /= (uint64_t)weft_group_describe(model->split.group)->local_ranks;
    uint64_t margin = can_shrink(layout) || layout->pack ? device.memory_free / 16 : 0;
    return refuse_shortage(device.name, weights + use.state + use.scratch, device.memory_free - margin, error);
}

/* A limit is for all of a model's contexts together, and the planner sees only one. */
static weft_status check_limits(const weft_context *context, weft_error *error)
{
    const weft_placer *placer = context->model->placer;
    for (size_t i = 0; weft_plan_device(context->plan, i); i++) {
        size_t own = weft_placer_index(placer, weft_plan_device(context->plan, i));
        weft_memory_use use = weft_plan_memory(context->plan, i);
        uint64_t needed = use.weights + use.state + use.scratch;
        for (const weft_context *other = context->model->contexts; other; other = other->next)
            needed += weft_plan_memory(other->plan, i).state + weft_plan_memory(other->plan, i).scratch;
        if (placer->limits[own]) WEFT_TRY(refuse_shortage(placer->names[own], needed, placer->limits[own], error));
    }
    return WEFT_OK;
}

/* Gives how many layers are on this machine's other devices. */
static int32_t describe_plan(weft_context *context)
{
    const weft_placer *placer = context->model->placer;
    weft_memory_use *total = &context->info.memory;
    for (size_t i = 0; i < placer->count; i++) {
        weft_memory_use use = weft_plan_memory(context->plan, i);
        *total = (weft_memory_use){total->weights + use.weights, total->packed + use.packed, total->state + use.state,
                                   total->scratch + use.scratch, total->arena + use.arena,   total->alive + use.alive};
    }
    const weft_device *device = NULL;
    int32_t remote_layers = 0;
    for (size_t layer = 1; (device = weft_plan_layer_device(context->plan, layer)); layer++) {
        context->info.device_layers += device != placer->devices[placer->count - 1];
        remote_layers += weft_placer_is_remote(placer, weft_placer_index(placer, device));
    }
    return context->info.device_layers - remote_layers;
}

/* A run for each device keeps them all busy. */
static int depth_of(const weft_placer *placer)
{
    return placer->remote ? (int)placer->count : 1;
}

static weft_status make_plan(weft_context *context, attempt *layout, const weft_graph *graph, weft_error *error)
{
    const weft_model *model = context->model;
    weft_plan_options options = {.size = sizeof options, .pack = layout->pack, .offload_symbol = "tokens"};
    weft_symbol_range ranges[WEFT_NETWORK_SYMBOLS];
    weft_network_ranges(&layout->sizes, ranges);
    options.ranges = ranges;
    options.range_count = model->config.is_encoder ? 1 : WEFT_NETWORK_SYMBOLS;
    options.like = model->contexts ? model->contexts->plan : NULL;
    options.measurable = context->tracer.report != NULL;
    options.depth = depth_of(model->placer);
    options.first_layer_on_host = layout->sizes.separate_head;
    weft_plan_free(context->plan);
    context->plan = weft_placer_plan(model->placer, graph, &options, error);
    if (!context->plan) return error->code;
    layout->gpu_layers = describe_plan(context);
    if (can_shrink(layout) && layout->gpu_layers < layout->wanted_layers)
        return WEFT_FAIL(error, WEFT_NO_MEMORY, "a smaller context would keep more layers off the CPU");
    WEFT_TRY(check_limits(context, error));
    return check_host(context, layout, error);
}

static weft_status try_layout(weft_context *context, attempt *layout, weft_progress progress, weft_error *error)
{
    weft_model *model = context->model;
    const weft_archive_info *exported = model->archive ? weft_archive_describe(model->archive) : NULL;
    weft_network network = {0};
    /* A worker that held one table for both would be visited twice in each run. */
    layout->sizes.separate_head = model->placer->remote;
    WEFT_TRY(settle_sizes(context, layout, error));
    weft_status status = WEFT_OK;
    if (!exported)
        status =
            weft_network_build(&network, model->architecture, &model->config, &model->checkpoint, layout->sizes, error);
    if (status == WEFT_OK) status = make_plan(context, layout, exported ? exported->graph : network.graph, error);
    if (status == WEFT_OK && !layout->only_plans) {
        weft_session_options options = {
            .size = sizeof options,
            .weights =
                exported ? exported->weights : (weft_tensors){network.weights.found.items, network.weights.found.count},
            .weights_from = model->contexts ? model->contexts->session : NULL,
            .progress = progress,
            .reader = exported ? (weft_weight_reader){weft_read_stored, model}
                               : (weft_weight_reader){weft_weights_read, &network.weights},
            .maps_too = !model->no_mmap && !model->split.group,
            .tracer = context->tracer,
        };
        network.shards.read_whole = options.reader;
        if (model->split.group) options.reader = (weft_weight_reader){weft_read_shard, &network.shards};
        context->session = weft_session_open(context->plan, &options, error);
        status = context->session ? WEFT_OK : error->code;
    }
    weft_network_close(&network);
    return status;
}

/* Where layers are fitted to memory, the least capacity shows how many of them shrinking can bring to the devices. */
static weft_status find_wanted_layers(weft_context *context, attempt *layout, weft_error *error)
{
    const weft_model *model = context->model;
    if (!can_shrink(layout) || model->placer->count == 1 || model->placer->layers || model->contexts) return WEFT_OK;
    attempt least = *layout;
    least.capacity = layout->least_capacity;
    least.only_plans = true;
    weft_status status = try_layout(context, &least, (weft_progress){0}, error);
    layout->wanted_layers = least.gpu_layers;
    /* A host that is short even then may yet do with unpacked weights. */
    return status == WEFT_NO_MEMORY ? WEFT_OK : weft_prefix_error(error, status, "%s", model->info.path);
}

/* Gives up capacity that nobody asked for first, and then speed. */
static weft_status open_session(weft_context *context, attempt *layout, weft_progress progress, weft_error *error)
{
    const weft_model *model = context->model;
    WEFT_TRY(find_wanted_layers(context, layout, error));
    attempt first = *layout;
    weft_status status;
    while ((status = try_layout(context, layout, progress, error)) == WEFT_NO_MEMORY) {
        if (can_shrink(layout)) layout->capacity = weft_max(layout->capacity / 2, layout->least_capacity);
        else if (layout->pack && !model->contexts) layout->pack = false;
        else break;
    }
    WEFT_TRY(
        weft_prefix_error(error, status, "%s: a context of %" PRId64 " tokens", model->info.path, layout->capacity));
    if (layout->capacity < first.capacity)
        weft_log(WEFT_LOG_WARNING, "memory is short, so the context is %" PRId64 " tokens instead of %" PRId64,
                 layout->capacity, first.capacity);
    if (layout->pack != first.pack) weft_log(WEFT_LOG_WARNING, "memory is short, so the weights are not packed");
    context->packed = layout->pack;
    return WEFT_OK;
}

/* Ranks must end their runs and their texts together, so all take the capacity of the one that has least memory. */
static weft_status settle_with_ranks(weft_context *context, attempt *layout, weft_error *error)
{
    attempt trial = *layout;
    trial.only_plans = true;
    if (can_shrink(layout)) WEFT_TRY(open_session(context, &trial, (weft_progress){0}, error));
    layout->capacity = trial.capacity;
    layout->pack = trial.pack;
    layout->may_shrink = false;
    return weft_match_ranks(context->model, &layout->sizes, &layout->capacity, error);
}

void weft_unlink_contexts(weft_model *model, const weft_context *leaving)
{
    for (weft_context **link = &model->contexts; *link;) {
        if (*link == leaving || weft_placer_has_lost_from(model->placer, (*link)->plan)) *link = (*link)->next;
        else link = &(*link)->next;
    }
}

/* A saved sequence must name the weights that were loaded, and not those that the files hold by then. */
static weft_status keep_fingerprint(weft_context *context, weft_error *error)
{
    weft_model *model = context->model;
    if (!model->contexts) return weft_fingerprint_model(model, &context->fingerprint, error);
    context->fingerprint = model->contexts->fingerprint;
    return WEFT_OK;
}

/* The model's lock is held. A device may be lost while it is being loaded, too. */
static weft_status load(weft_context *context, attempt *layout, weft_progress progress, weft_error *error)
{
    weft_model *model = context->model;
    attempt first = *layout;
    weft_status status;
    do {
        weft_unlink_contexts(model, context);
        *layout = first;
        if (model->files_may_change && !layout->only_plans) WEFT_TRY(keep_fingerprint(context, error));
        layout->pack = context->wants_packing && (!model->contexts || model->contexts->packed);
        status = open_session(context, layout, progress, error);
    } while (status == WEFT_DEVICE_LOST && weft_placer_note_losses(model->placer));
    if (status == WEFT_NO_MEMORY) weft_placer_blame_losses(model->placer, error);
    if (status != WEFT_OK) return status;
    if (!model->contexts) weft_placer_report_unused(model->placer, context->plan);
    if (layout->only_plans) return WEFT_OK;
    context->runs.workers = weft_placer_count_workers(model->placer, context->plan);
    context->next = model->contexts;
    model->contexts = context;
    return WEFT_OK;
}

weft_status weft_context_reload(weft_context *context, size_t awaited, weft_progress progress, weft_error *error)
{
    weft_model *model = context->model;
    weft_context_info before = context->info;
    attempt layout = {.sizes = context->pages.sizes, .capacity = before.capacity, .may_shrink = context->may_shrink};
    layout.least_capacity = weft_max(LEAST_SHRUNK_CAPACITY, (int64_t)(context->pages.total + awaited));
    pthread_mutex_lock(&model->lock);
    weft_session_free(context->session);
    context->session = NULL;
    weft_status status = load(context, &layout, progress, error);
    pthread_mutex_unlock(&model->lock);
    if (status == WEFT_OK) weft_pages_shrink(&context->pages, layout.sizes);
    else context->info = before;
    context->info.reloads += status == WEFT_OK;
    return status;
}

weft_status weft_context_lay_out(weft_context *context, const weft_context_options *given, bool only_plans,
                                 weft_error *error)
{
    weft_model *model = context->model;
    weft_context_options options;
    attempt layout = {.only_plans = only_plans};
    WEFT_TRY(weft_read_options(&options, sizeof options, given, error));
    WEFT_TRY(first_attempt(model, &options, &layout, error));
    if (!model->placer) model->placer = weft_placer_new(NULL, error);
    if (!model->placer) return error->code;
    context->tracer = options.tracer;
    if (model->split.group) WEFT_TRY(settle_with_ranks(context, &layout, error));
    context->wants_packing = layout.pack;
    context->may_shrink = layout.may_shrink;
    WEFT_TRY(load(context, &layout, options.progress, error));
    if (only_plans) return WEFT_OK;
    WEFT_TRY(weft_pages_open(&context->pages, layout.sizes, error));
    WEFT_TRY(weft_runs_open(context, depth_of(model->placer), error));
    if (!(context->added = weft_allocate((size_t)context->info.sequences, sizeof(size_t), error)))
        return WEFT_NO_MEMORY;
    if (options.capacity > model->config.context * layout.sizes.sequences)
        weft_log(WEFT_LOG_WARNING, "the model was trained on %" PRId64 " positions, %s", model->config.context,
                 model->config.learned_positions ? "and cannot go past them" : "and may ramble past them");
    return WEFT_OK;
}
