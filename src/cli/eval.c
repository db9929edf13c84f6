/* weft eval: runs the graph in a .weft file, times it, and summarizes its outputs. */
#include "base/error.h"
#include "cli/compare.h"
#include "cli/values.h"
#include "cli/watch.h"

#include <weft/npy.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct evaluation {
    const cli_arguments *flags;
    weft_archive *archive;
    weft_graph *graph;
    WEFT_ARRAY(weft_tensor) inputs;
    WEFT_ARRAY(weft_symbol_range) symbols;
    weft_arguments *arguments;
    cli_call call;
    cli_runner runner;
    WEFT_ARRAY(weft_tensor) others; /* what --output names that is no output, such as a state */
    double total_seconds, least_seconds;
} evaluation;

/* ---- The call ---- */

static weft_status find_input(const weft_graph *graph, const char *name, weft_named_value *input, weft_error *error)
{
    char known[400] = "";
    for (size_t i = 0; weft_graph_named(graph, i, input); i++) {
        if (input->role != WEFT_ROLE_INPUT) continue;
        if (strcmp(input->name, name) == 0) return WEFT_OK;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? ", " : "", input->name);
    }
    return WEFT_FAIL(error, WEFT_NOT_FOUND, "the graph has no input '%s'; it has %s", name, *known ? known : "none");
}

static weft_status tap(weft_graph *graph, cli_pair wanted, weft_error *error)
{
    weft_status status = weft_tap(graph, wanted.name, error);
    if (status != WEFT_NOT_FOUND || wanted.value || !strstr(wanted.name, ".npy")) return status;
    return WEFT_FAIL(error, status, "%s; to write that file, give -o NAME=%s", error->message, wanted.name);
}

static weft_status read_call(evaluation *run, weft_error *error)
{
    const cli_arguments *flags = run->flags;
    WEFT_TRY(WEFT_RESERVE(run->inputs, flags->inputs.count, error));
    for (size_t i = 0; i < flags->inputs.count; i++) {
        weft_named_value input;
        WEFT_TRY(find_input(run->graph, flags->inputs.items[i].name, &input, error));
        weft_tensor *tensor = &run->inputs.items[run->inputs.count++];
        WEFT_TRY(cli_read_input(run->graph, input, flags->inputs.items[i].value, tensor, error));
    }
    for (size_t i = 0; i < flags->symbols.count; i++) {
        int64_t value = strtoll(flags->symbols.items[i].value, NULL, 10);
        WEFT_TRY(WEFT_APPEND(run->symbols, ((weft_symbol_range){flags->symbols.items[i].name, value, value}), error));
    }
    for (size_t i = 0; i < flags->outputs.count; i++) WEFT_TRY(tap(run->graph, flags->outputs.items[i], error));
    return WEFT_OK;
}

static weft_status prepare(evaluation *run, weft_error *error)
{
    const char *path = run->flags->model;
    const cli_pairs *outputs = &run->flags->outputs;
    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->items[i].value) WEFT_TRY(cli_spare_weights(outputs->items[i].value, error));
    run->archive = weft_archive_open(path, WEFT_OPTIONS(weft_archive_options, .verify = run->flags->verify), error);
    if (!run->archive) return error->code;
    const weft_archive_info *info = weft_archive_describe(run->archive);
    run->graph = info->graph;
    WEFT_TRY(weft_prefix_error(error, read_call(run, error), "%s", path));
    weft_tensors inputs = {run->inputs.items, run->inputs.count};
    run->arguments = weft_archive_complete(run->archive, inputs, run->symbols.items, run->symbols.count, error);
    run->call = (cli_call){run->graph, info, run->arguments};
    return run->arguments ? WEFT_OK : error->code;
}

/* ---- Its results ---- */

static weft_status time_runs(evaluation *run, weft_error *error)
{
    double seconds = 0;
    WEFT_TRY(cli_runner_open(&run->runner, &run->call, run->flags, cli_tracer(), error));
    if (!run->flags->no_warmup) WEFT_TRY(cli_runner_run(&run->runner, &run->call, &seconds, error));
    cli_begin_phase("the timed runs");
    run->least_seconds = INFINITY;
    for (int64_t i = 0; i < run->flags->repetitions; i++) {
        WEFT_TRY(cli_runner_run(&run->runner, &run->call, &seconds, error));
        run->total_seconds += seconds;
        run->least_seconds = fmin(run->least_seconds, seconds);
    }
    return WEFT_OK;
}

static weft_status find_result(evaluation *run, const char *name, const weft_tensor **result, weft_error *error)
{
    for (size_t i = 0; i < run->runner.outputs.count; i++) {
        *result = &run->runner.outputs.items[i];
        if (strcmp((*result)->name, name) == 0) return WEFT_OK;
    }
    const weft_port *port = weft_plan_find_port(run->runner.plan, name);
    if (!port) return WEFT_FAIL(error, WEFT_NOT_FOUND, "%s: no run uses weight '%s'", run->flags->model, name);
    WEFT_TRY(WEFT_RESERVE(run->others, 1, error));
    weft_tensor *other = &run->others.items[run->others.count++];
    *result = other;
    WEFT_TRY(cli_allocate_port(port, other, error));
    return weft_session_read(run->runner.session, name, 0, other->data, other->bytes, error);
}

static weft_status save_results(evaluation *run, weft_error *error)
{
    for (size_t i = 0; i < run->flags->outputs.count; i++) {
        cli_pair wanted = run->flags->outputs.items[i];
        const weft_tensor *result = NULL;
        WEFT_TRY(find_result(run, wanted.name, &result, error));
        if (wanted.value) WEFT_TRY(weft_npy_write(wanted.value, result, error));
    }
    return WEFT_OK;
}

static void print_results(const evaluation *run)
{
    const weft_arguments *arguments = run->arguments;
    for (size_t i = 0; i < arguments->range_count; i++) {
        fputs(i ? ", " : "symbols: ", stdout);
        cli_print_escaped(arguments->ranges[i].name);
        printf("=%" PRId64 "%s", arguments->ranges[i].maximum, i + 1 == arguments->range_count ? "\n" : "");
    }
    int64_t runs = run->flags->repetitions, tokens = cli_token_count(&run->call);
    double each = 1e3 * run->total_seconds / (double)runs;
    printf("%" PRId64 " run%s: %.3f ms total, %.3f ms per run (least %.3f)", runs, runs == 1 ? "" : "s",
           1e3 * run->total_seconds, each, 1e3 * run->least_seconds);
    if (tokens) printf(", %.3f ms per token", each / (double)tokens);
    putchar('\n');
    for (size_t i = 0; i < run->runner.outputs.count; i++) cli_print_summary(&run->runner.outputs.items[i]);
    for (size_t i = 0; i < run->others.count; i++) cli_print_summary(&run->others.items[i]);
}

static weft_status evaluate(evaluation *run, weft_error *error)
{
    bool is_on_stdout = cli_writes_standard_output(run->flags);
    WEFT_TRY(prepare(run, error));
    WEFT_TRY(weft_prefix_error(error, time_runs(run, error), "%s", run->flags->model));
    WEFT_TRY(save_results(run, error));
    if (!is_on_stdout) print_results(run);
    WEFT_TRY(cli_flush(error));
    if (!run->flags->compare) return WEFT_OK;
    cli_runner_close(&run->runner);
    return weft_prefix_error(error, cli_compare(&run->call, run->flags, error), "%s", run->flags->model);
}

static weft_status eval(const cli_arguments *arguments, weft_error *error)
{
    cli_arguments flags = *arguments;
    evaluation run = {.flags = &flags};
    weft_status status = flags.compare ? cli_prepare_comparison(&flags, error) : WEFT_OK;
    if (status == WEFT_OK) status = evaluate(&run, error);
    cli_runner_close(&run.runner);
    for (size_t i = 0; i < run.others.count; i++) weft_free(run.others.items[i].data);
    for (size_t i = 0; i < run.inputs.count; i++) weft_free(run.inputs.items[i].data);
    weft_free(run.others.items);
    weft_free(run.inputs.items);
    weft_free(run.symbols.items);
    weft_arguments_free(run.arguments);
    weft_archive_close(run.archive);
    return status;
}

const cli_command cli_eval = {"eval", EVAL, "FILE.weft [--input NAME=VALUES]... [--output NAME=FILE.npy]... [FLAGS]",
                              "Run, time or compare the graph in a .weft file", eval};
