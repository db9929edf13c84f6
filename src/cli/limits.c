/* Prints the ceilings, and counts work from a trace, which suits any architecture and any exported graph. */
#include "cli/limits.h"

#include "cli/placement.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

weft_status cli_measure_ceilings(int64_t threads, weft_ceilings *ceilings, weft_error *error)
{
    ceilings->size = sizeof *ceilings;
    return weft_measure_ceilings(WEFT_OPTIONS(weft_device_options, .threads = cli_thread_count(threads)), ceilings,
                                 error);
}

void cli_print_ceilings_json(const weft_ceilings *ceilings)
{
    printf("\"kernels\": \"%s\", \"limit_bytes\": %.0f, \"limit_multiply_adds\": %.0f", ceilings->kernels,
           ceilings->bytes, ceilings->multiply_adds);
}

void cli_print_ceilings_table(const weft_ceilings *ceilings, size_t count)
{
    puts("| kernels     | threads | reads, GB/s | int8 multiply-adds, G/s |\n"
         "|-------------|--------:|------------:|------------------------:|");
    for (const weft_ceilings *row = ceilings; row < ceilings + count; row++)
        printf("| %-11s | %7d | %11.1f | %23.1f |\n", row->kernels, row->threads, row->bytes * 1e-9,
               row->multiply_adds * 1e-9);
}

bool cli_is_bound_by_ceilings(const weft_plan *plan)
{
    for (size_t variant = 0; variant < 2; variant++) {
        const weft_stage *stage = NULL;
        for (size_t i = 0; (stage = weft_plan_stage(plan, variant, i)); i++)
            if (strcmp(cli_device_name(stage->device), "cpu") != 0) return false;
    }
    return true;
}

/* An event's own bytes include the activations, which stay in the caches. */
static double weight_bytes(const cli_work *work, const weft_event *linear)
{
    double rows = 1;
    for (int axis = 0; axis + 1 < linear->rank; axis++) rows *= (double)linear->shape[axis];
    const weft_type_info *type = weft_type_describe(linear->type);
    double matrix = linear->flops / 2 / rows * (double)type->block_bytes / (double)type->block_size;
    const weft_port *stack = linear->port ? weft_plan_find_port(work->plan, linear->port) : NULL;
    return linear->op == WEFT_OP_EXPERT_LINEAR && stack ? fmin(matrix * rows, (double)stack->bytes) : matrix;
}

static void count_step(void *user, const weft_event *event)
{
    cli_work *work = user;
    weft_op op = event->op;
    if (event->kind != WEFT_EVENT_STEP || event->flops == 0) return;
    bool is_linear = op == WEFT_OP_LINEAR || op == WEFT_OP_FUSED_LINEAR || op == WEFT_OP_EXPERT_LINEAR;
    if (!is_linear && op != WEFT_OP_ATTENTION) return;
    work->bytes += is_linear ? weight_bytes(work, event) : (double)event->bytes;
    work->multiply_adds += event->flops / 2;
}

weft_tracer cli_work_counter(cli_work *work)
{
    return (weft_tracer){count_step, work};
}
