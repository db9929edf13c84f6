/* Plans and runs one call of a graph. */
#include "cli/runner.h"

#include "base/clock.h"
#include "base/error.h"
#include "cli/changes.h"
#include "cli/console.h"
#include "cli/placement.h"
#include "cli/values.h"

#include <string.h>

static const char token_symbol[] = "tokens";

int64_t cli_token_count(const cli_call *call)
{
    for (size_t i = 0; i < call->arguments->range_count; i++)
        if (strcmp(call->arguments->ranges[i].name, token_symbol) == 0) return call->arguments->ranges[i].maximum;
    return 0;
}

weft_status cli_allocate_port(const weft_port *port, weft_tensor *tensor, weft_error *error)
{
    *tensor = (weft_tensor){port->name, port->type, port->rank, .bytes = (size_t)port->bytes};
    memcpy(tensor->shape, port->shape, sizeof tensor->shape);
    tensor->data = weft_allocate(tensor->bytes, 1, error);
    return tensor->data ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status read_weight(void *user, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                               weft_error *error)
{
    const weft_archive_info *archive = user;
    const weft_tensor *outside = archive->external ? weft_gguf_find_tensor(archive->external, tensor->name) : NULL;
    const weft_gguf *file = outside && outside->data == tensor->data ? archive->external : archive->file;
    return weft_gguf_read_tensor(file, tensor, offset, data, bytes, error);
}

weft_status cli_runner_open(cli_runner *runner, const cli_call *call, const cli_arguments *flags, weft_tracer tracer,
                            weft_error *error)
{
    weft_plan_options planning = {
        .size = sizeof planning,
        .ranges = call->arguments->ranges,
        .range_count = call->arguments->range_count,
        .pack = !flags->no_pack,
        .offload_symbol = cli_token_count(call) ? token_symbol : NULL,
        .measurable = tracer.report != NULL,
    };
    weft_placer *placer = cli_open_placer(flags, error);
    runner->plan = weft_placer_plan(placer, call->graph, &planning, error);
    weft_placer_report_unused(placer, runner->plan);
    weft_placer_free(placer);
    if (!runner->plan) return cli_advise_on_memory(flags, error);

    weft_session_options loading = {sizeof loading, call->archive->weights, .progress = cli_progress(),
                                    .tracer = tracer};
    if (flags->no_mmap) loading.reader = (weft_weight_reader){read_weight, (void *)call->archive};
    runner->session = weft_session_open(runner->plan, &loading, error);
    cli_clear_progress();
    if (!runner->session) return error->code;
    cli_note_weights_loaded(flags);
    const weft_port *port;
    for (size_t i = 0; (port = weft_plan_port(runner->plan, i)); i++) {
        if (port->role != WEFT_ROLE_OUTPUT) continue;
        WEFT_TRY(WEFT_RESERVE(runner->outputs, 1, error));
        WEFT_TRY(cli_allocate_port(port, &runner->outputs.items[runner->outputs.count++], error));
    }
    return WEFT_OK;
}

void cli_runner_close(cli_runner *runner)
{
    for (size_t i = 0; i < runner->outputs.count; i++) weft_free(runner->outputs.items[i].data);
    weft_free(runner->outputs.items);
    weft_session_free(runner->session);
    weft_plan_free(runner->plan);
    *runner = (cli_runner){0};
}

weft_status cli_runner_run(cli_runner *runner, const cli_call *call, double *seconds, weft_error *error)
{
    const weft_port *port;
    for (size_t i = 0; (port = weft_plan_port(runner->plan, i)); i++)
        if (port->role == WEFT_ROLE_STATE)
            WEFT_TRY(weft_session_clear(runner->session, port->name, 0, port->bytes, error));
    weft_tensors outputs = {runner->outputs.items, runner->outputs.count};
    double start = weft_seconds();
    weft_status status = weft_run(runner->session, call->arguments->inputs, outputs, error);
    *seconds = weft_seconds() - start;
    if (status == WEFT_INVALID) cli_blame_input(call->graph, call->arguments, error);
    return status;
}
