/* weft plan: says what would go where, and loads no weights. */
#include "base/error.h"
#include "cli/console.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/placement.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct report {
    const weft_plan *plan;
    const weft_model_info *model;
    weft_context_info context;
    bool verbose;
} report;

/* What one kind of run does. */
typedef struct traffic {
    size_t splits, transfers;
    uint64_t least_bytes, most_bytes, weight_bytes;
} traffic;

static traffic traffic_of(const weft_plan *plan, size_t variant)
{
    traffic sum = {0};
    const weft_stage *stage = NULL;
    for (size_t i = 0; (stage = weft_plan_stage(plan, variant, i)); i++) {
        const weft_port *port = weft_plan_find_port(plan, stage->port);
        sum.splits += !stage->from;
        sum.transfers += stage->from != NULL;
        sum.least_bytes += stage->least_bytes;
        sum.most_bytes += stage->most_bytes;
        if (port && port->role == WEFT_ROLE_WEIGHT) sum.weight_bytes += stage->most_bytes;
    }
    return sum;
}

typedef struct layer_name {
    char text[32];
} layer_name;

static layer_name name_layer(const report *about, size_t layer)
{
    layer_name name = {"embedding"};
    if (layer)
        snprintf(name.text, sizeof name.text, layer > (size_t)about->model->layers ? "output" : "blk.%zu", layer - 1);
    return name;
}

/* ---- For people ---- */

static void print_memory(const weft_plan *plan)
{
    weft_device *device = NULL;
    printf("\n%-12s %10s %10s %10s %10s\n", "device", "weights", "cache", "scratch", "total");
    for (size_t i = 0; (device = weft_plan_device(plan, i)); i++) {
        weft_memory_use use = weft_plan_memory(plan, i);
        cli_print_padded(cli_device_name(device), 12);
        printf(" %10s %10s %10s %10s\n", cli_format_bytes(use.weights).text, cli_format_bytes(use.state).text,
               cli_format_bytes(use.scratch).text, cli_format_bytes(use.weights + use.state + use.scratch).text);
    }
}

static void print_layers(const report *about)
{
    weft_device *device = NULL;
    printf("\n%-12s layers\n", "device");
    for (size_t first = 0, end = 0; (device = weft_plan_layer_device(about->plan, first)); first = end) {
        while (weft_plan_layer_device(about->plan, end) == device) end++;
        cli_print_padded(cli_device_name(device), 12);
        printf(" %s", name_layer(about, first).text);
        if (end - first > 1) printf(" to %s", name_layer(about, end - 1).text);
        putchar('\n');
    }
}

static void print_weights(const weft_plan *plan)
{
    const weft_port *port = NULL;
    printf("\n%-12s %10s weight\n", "device", "size");
    for (size_t i = 0; (port = weft_plan_port(plan, i)); i++) {
        if (port->role != WEFT_ROLE_WEIGHT) continue;
        cli_print_padded(cli_device_name(port->device), 12);
        printf(" %10s ", cli_format_bytes(port->bytes).text);
        cli_print_escaped(port->name);
        puts(port->layout ? " (packed)" : "");
    }
}

static void print_after(const char *words, const char *name)
{
    fputs(words, stdout);
    cli_print_escaped(name);
}

static void print_stages(const weft_plan *plan, size_t variant)
{
    const weft_stage *stage = NULL;
    for (size_t i = 0; (stage = weft_plan_stage(plan, variant, i)); i++) {
        if (stage->from) {
            printf("  up to %s", cli_format_bytes(stage->most_bytes).text);
            print_after(" from ", cli_device_name(stage->from));
            print_after(" to ", cli_device_name(stage->device));
            if (stage->port) print_after(": ", stage->port);
            if (stage->overlaps) fputs(" (during the next split)", stdout);
            else if (stage->experts_per_row) fputs(" (only the experts in use)", stdout);
        } else {
            printf("  %zu step%s", stage->steps, stage->steps == 1 ? "" : "s");
            print_after(" on ", cli_device_name(stage->device));
        }
        putchar('\n');
    }
}

static void print_runs(const report *about, size_t variant)
{
    int64_t offload = weft_plan_offload_rows(about->plan);
    traffic sum = traffic_of(about->plan, variant);
    if (!offload) printf("Each run");
    else printf(variant ? "A run of %" PRId64 " tokens or more" : "A run of fewer than %" PRId64 " tokens", offload);
    printf(" has %zu split%s, and moves ", sum.splits, sum.splits == 1 ? "" : "s");
    if (!sum.transfers) printf("nothing between devices.\n");
    else if (variant)
        printf("up to %s, of which %s are weights.\n", cli_format_bytes(sum.most_bytes).text,
               cli_format_bytes(sum.weight_bytes).text);
    else if (offload) printf("%s for one token.\n", cli_format_bytes(sum.least_bytes).text);
    else
        printf("%s for one token and %s for a full batch.\n", cli_format_bytes(sum.least_bytes).text,
               cli_format_bytes(sum.most_bytes).text);
    if (about->verbose) print_stages(about->plan, variant);
}

static void print_text(const report *about)
{
    printf("A context of %" PRId64 " tokens, in batches of %d, with %d of %" PRId64 " layers off the CPU.\n",
           about->context.capacity, about->context.batch, about->context.device_layers, about->model->layers + 1);
    print_layers(about);
    print_memory(about->plan);
    if (about->verbose) print_weights(about->plan);
    putchar('\n');
    for (size_t variant = 0; weft_plan_stage(about->plan, variant, 0); variant++) print_runs(about, variant);
}

/* ---- As JSON ---- */

/* Opens an item of an array with its first member. */
static void open_item(bool is_first, const char *key, const char *text)
{
    printf("%s\n  {\"%s\": ", is_first ? "" : ",", key);
    cli_print_json_string(text);
}

static void print_member(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    cli_print_json_string(text);
}

static void print_json_places(const report *about)
{
    const weft_plan *plan = about->plan;
    weft_device *device = NULL;
    printf(" \"devices\": [");
    for (size_t i = 0; (device = weft_plan_device(plan, i)); i++) {
        weft_memory_use use = weft_plan_memory(plan, i);
        open_item(i == 0, "name", cli_device_name(device));
        printf(", \"weights\": %" PRIu64 ", \"packed\": %" PRIu64 ", \"cache\": %" PRIu64 ", \"scratch\": %" PRIu64
               ", \"arena\": %" PRIu64 ", \"alive\": %" PRIu64 "}",
               use.weights, use.packed, use.state, use.scratch, use.arena, use.alive);
    }
    printf("],\n \"layers\": [");
    for (size_t i = 0; (device = weft_plan_layer_device(plan, i)); i++) {
        open_item(i == 0, "name", name_layer(about, i).text);
        print_member("device", cli_device_name(device));
        putchar('}');
    }
    printf("],\n \"weights\": [");
    const weft_port *port = NULL;
    for (size_t i = 0, printed = 0; (port = weft_plan_port(plan, i)); i++) {
        if (port->role != WEFT_ROLE_WEIGHT) continue;
        open_item(printed++ == 0, "name", port->name);
        print_member("device", cli_device_name(port->device));
        printf(", \"bytes\": %" PRIu64 ", \"packed\": %s}", port->bytes, port->layout ? "true" : "false");
    }
    printf("],\n");
}

static void print_json_run(const weft_plan *plan, size_t variant)
{
    traffic sum = traffic_of(plan, variant);
    printf("%s\n {\"offloads\": %s, \"splits\": %zu, \"least_bytes\": %" PRIu64 ", \"most_bytes\": %" PRIu64
           ", \"weight_bytes\": %" PRIu64 ", \"stages\": [",
           variant ? "," : "", variant ? "true" : "false", sum.splits, sum.least_bytes, sum.most_bytes,
           sum.weight_bytes);
    const weft_stage *stage = NULL;
    for (size_t i = 0; (stage = weft_plan_stage(plan, variant, i)); i++) {
        open_item(i == 0, "device", cli_device_name(stage->device));
        if (stage->from) print_member("from", cli_device_name(stage->from));
        if (stage->port) print_member("name", stage->port);
        if (!stage->from) printf(", \"steps\": %zu}", stage->steps);
        else
            printf(", \"least_bytes\": %" PRIu64 ", \"most_bytes\": %" PRIu64 ", \"overlaps\": %s}", stage->least_bytes,
                   stage->most_bytes, stage->overlaps ? "true" : "false");
    }
    printf("]}");
}

static void print_json(const report *about)
{
    printf("{\"n_ctx\": %" PRId64 ", \"n_batch\": %d, \"n_gpu_layers\": %d, \"offload_batch\": %" PRId64 ",\n",
           about->context.capacity, about->context.batch, about->context.device_layers,
           weft_plan_offload_rows(about->plan));
    print_json_places(about);
    printf(" \"runs\": [");
    for (size_t variant = 0; weft_plan_stage(about->plan, variant, 0); variant++) print_json_run(about->plan, variant);
    puts("]}");
}

static weft_status show_plan(const cli_arguments *arguments, weft_error *error)
{
    weft_model *model = cli_open_model(arguments, error);
    if (!model) return error->code;
    cli_clear_progress();
    weft_context_options options = cli_context_options(arguments);
    report about = {.model = weft_model_describe(model), .verbose = arguments->verbose};
    weft_plan *plan = weft_model_plan(model, &options, &about.context, error);
    weft_status status = plan ? WEFT_OK : cli_advise_on_memory(arguments, error);
    about.plan = plan;
    if (plan && arguments->json) print_json(&about);
    else if (plan) print_text(&about);
    weft_plan_free(plan);
    weft_model_free(model);
    return status;
}

const cli_command cli_plan = {"plan", PLAN, "-m MODEL [--json] [FLAGS]",
                              "Say what would go where, without loading weights", show_plan};
