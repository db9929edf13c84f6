/* Runs a segment, step by step, on the caller's thread and the pool. */
#include "drivers/cpu/program.h"

#include "base/clock.h"

#include <stdatomic.h>

typedef struct cpu_op {
    void (*run)(const cpu_step *step);
    weft_status (*check)(const cpu_step *step, weft_error *error);
    int64_t (*workspace)(const cpu_step *step);
    weft_status (*run_together)(weft_group *group, const cpu_step *step, weft_error *error); /* instead of `run` */
} cpu_op;

static const cpu_op ops[WEFT_OP_COUNT] = {
    [WEFT_OP_FILL] = {.run = cpu_fill},
    [WEFT_OP_ARANGE] = {.run = cpu_arange},
    [WEFT_OP_COPY] = {.run = cpu_copy},
    [WEFT_OP_WRITE] = {.run = cpu_copy},
    [WEFT_OP_SCATTER_ROWS] = {.run = cpu_scatter_rows, .check = cpu_check_indices},
    [WEFT_OP_GATHER_ROWS] = {.run = cpu_gather_rows, .check = cpu_check_indices},
    [WEFT_OP_GATHER] = {.run = cpu_gather, .check = cpu_check_indices},
    [WEFT_OP_CONCAT] = {.run = cpu_concat},
    [WEFT_OP_UNARY] = {.run = cpu_unary},
    [WEFT_OP_BINARY] = {.run = cpu_binary},
    [WEFT_OP_SELECT] = {.run = cpu_select},
    [WEFT_OP_REDUCE] = {.run = cpu_reduce},
    [WEFT_OP_ARGMAX] = {.run = cpu_top_k, .workspace = cpu_top_k_workspace},
    [WEFT_OP_TOP_K] = {.run = cpu_top_k, .workspace = cpu_top_k_workspace},
    [WEFT_OP_SOFTMAX] = {.run = cpu_softmax, .workspace = cpu_softmax_workspace},
    [WEFT_OP_RMS_NORM] = {.run = cpu_norm},
    [WEFT_OP_LAYER_NORM] = {.run = cpu_norm},
    [WEFT_OP_LINEAR] = {.run = cpu_linear, .workspace = cpu_linear_workspace},
    [WEFT_OP_ROPE] = {.run = cpu_rope},
    [WEFT_OP_ATTENTION] = {.run = cpu_attention, .check = cpu_check_ranges, .workspace = cpu_attention_workspace},
    [WEFT_OP_FUSED_LINEAR] = {.run = cpu_linear, .workspace = cpu_linear_workspace},
    [WEFT_OP_EXPERT_LINEAR] = {cpu_expert_linear, cpu_check_indices, cpu_expert_linear_workspace, NULL},
    [WEFT_OP_ALL_REDUCE] = {.run_together = cpu_all_reduce},
    [WEFT_OP_ALL_GATHER] = {.run_together = cpu_all_gather},
    [WEFT_OP_PATCHES] = {.run = cpu_patches},
    [WEFT_OP_CONVOLVE] = {.run = cpu_convolve, .workspace = cpu_convolve_workspace},
    [WEFT_OP_POOL] = {.run = cpu_pool, .workspace = cpu_pool_workspace},
    [WEFT_OP_RESIZE] = {.run = cpu_resize, .workspace = cpu_resize_workspace},
};

typedef struct cpu_program {
    const weft_segment *segment;
    _Atomic uint64_t cancelled_through;
    int64_t values[];
} cpu_program;

/* Without `bindings` only the shape is filled in. Offsets and strides that reach no element are unchecked, so they are
 * replaced by harmless ones. */
static void resolve(const weft_operand *operand, const int64_t *values, const weft_address *bindings, cpu_view *view)
{
    view->type = weft_type_lookup(operand->type);
    view->packed = operand->layout == CPU_PACKED_LAYOUT;
    view->rank = operand->rank;
    bool empty = false;
    for (int axis = 0; axis < view->rank; axis++) {
        view->shape[axis] = weft_max(0, weft_dim_value(operand->shape[axis], values));
        empty |= view->shape[axis] == 0;
    }
    if (!bindings) return;
    const weft_type_info *type = &view->type->info;
    int64_t dense_stride = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        bool last = axis == view->rank - 1;
        if (last && (type->block_size > 1 || view->shape[axis] == 1)) view->strides[axis] = type->block_bytes;
        else if (empty) view->strides[axis] = 0;
        else if (view->shape[axis] == 1) view->strides[axis] = dense_stride;
        else view->strides[axis] = weft_bytes_of(type, weft_dim_value(operand->strides[axis], values));
        dense_stride = view->strides[axis] * (last ? view->shape[axis] / type->block_size : view->shape[axis]);
    }
    view->data = cpu_pointer(bindings[operand->binding]) + operand->base;
    if (!empty) view->data += weft_bytes_of(type, weft_dim_value(operand->offset, values));
}

static void resolve_step(const weft_segment *segment, const weft_step *given, const weft_address *bindings,
                         cpu_step *step)
{
    step->op = given->op;
    step->attributes = &given->attributes;
    resolve(&segment->operands[given->result], step->values, bindings, &step->result);
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        step->sources[i].type = NULL;
        step->sources[i].data = NULL;
        if (given->sources[i])
            resolve(&segment->operands[given->sources[i]], step->values, bindings, &step->sources[i]);
    }
}

weft_status cpu_supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error)
{
    (void)error;
    const cpu_device *cpu = device;
    cpu_step step = {.pool = cpu->pool, .kernels = cpu->kernels, .values = segment->maximums};
    for (size_t i = 0; i < segment->step_count; i++) {
        const weft_step *given = &segment->steps[i];
        if ((unsigned)given->op >= WEFT_OP_COUNT) continue;
        const cpu_op *op = &ops[given->op];
        if (!op->run && !(op->run_together && cpu->group)) continue;
        resolve_step(segment, given, NULL, &step);
        answers[i].supported = true;
        answers[i].workspace_bytes = op->workspace ? (uint64_t)op->workspace(&step) : 0;
        if (op->run == cpu_gather_rows) answers[i].layouts[0] = CPU_PACKED_LAYOUT;
        /* A panel must not span two experts. */
        bool packs =
            op->run == cpu_linear || (op->run == cpu_expert_linear && cpu_columns(&step.result) % CPU_PANEL == 0);
        if (packs) answers[i].layouts[1] = CPU_PACKED_LAYOUT;
        answers[i].gains_by_packing = packs && cpu_columns(&step.result) >= CPU_PANEL;
    }
    return WEFT_OK;
}

weft_status cpu_prepare(void *device, const weft_segment *segment, void **program, weft_error *error)
{
    (void)device;
    cpu_program *made = weft_allocate(1, sizeof *made + segment->expression_count * sizeof(int64_t), error);
    if (!made) return WEFT_NO_MEMORY;
    made->segment = segment;
    *program = made;
    return WEFT_OK;
}

/* Names what a step leaves at the front of the workspace, if it is a linear: its x, in one of two forms. */
static uint64_t activations_of(const weft_segment *segment, const weft_step *given)
{
    if (ops[given->op].run != cpu_linear) return 0;
    const weft_operand *weight = &segment->operands[given->sources[1]];
    if (weight->rank > 2) return 0;
    return (uint64_t)given->sources[0] << 1 | (weft_type_describe(weight->type)->kind == WEFT_QUANTIZED);
}

/* Resolves the linears that may run together with step `first`, which is in `steps`, and counts them with it. */
static int join_linears(const weft_segment *segment, size_t first, const weft_address *bindings, cpu_step *steps)
{
    uint64_t activations = activations_of(segment, &segment->steps[first]);
    int count = 1;
    for (size_t i = first + 1; activations && count < CPU_MOST_JOINED && i < segment->step_count; i++, count++) {
        if (activations_of(segment, &segment->steps[i]) != activations) break;
        resolve_step(segment, &segment->steps[i], bindings, &steps[count]);
        if (!cpu_columns(&steps[count].result) || !cpu_may_join_linears(steps, count + 1)) break;
    }
    return count;
}

weft_status cpu_launch(void *device, void *program, const weft_launch *launch, weft_ticket *ticket, weft_error *error)
{
    (void)ticket;
    const cpu_device *cpu = device;
    cpu_program *own = program;
    const weft_segment *segment = own->segment;
    weft_evaluate(segment->expressions, segment->expression_count, launch->symbols, own->values);
    cpu_step steps[CPU_MOST_JOINED], *step = steps;
    for (int i = 0; i < CPU_MOST_JOINED; i++)
        steps[i] =
            (cpu_step){cpu->pool, cpu->kernels, .values = own->values, .workspace = cpu_pointer(launch->workspace)};
    uint64_t in_workspace = 0;
    for (size_t i = 0; i < segment->step_count; i++) {
        if (atomic_load_explicit(&own->cancelled_through, memory_order_relaxed) >= launch->run)
            return WEFT_FAIL(error, WEFT_CANCELLED, "the run was cancelled");
        const weft_step *given = &segment->steps[i];
        const cpu_op *op = &ops[given->op];
        double start = launch->step_seconds ? weft_seconds() : 0;
        resolve_step(segment, given, launch->bindings, step);
        if (op->check) WEFT_TRY(op->check(step, error));
        if (cpu_count(&step->result, 0, step->result.rank)) {
            step->has_activations = in_workspace && in_workspace == activations_of(segment, given);
            /* Steps that are timed run one by one. */
            int count = launch->step_seconds ? 1 : join_linears(segment, i, launch->bindings, steps);
            if (count > 1) cpu_linears(steps, count);
            else if (op->run) op->run(step);
            else WEFT_TRY(op->run_together(cpu->group, step, error));
            if (op->workspace) in_workspace = activations_of(segment, given);
            i += (size_t)count - 1;
        }
        if (launch->step_seconds) launch->step_seconds[i] = weft_seconds() - start;
    }
    return WEFT_OK;
}

void cpu_cancel(void *device, void *program, uint64_t run)
{
    (void)device;
    cpu_program *own = program;
    uint64_t before = atomic_load(&own->cancelled_through);
    while (before < run && !atomic_compare_exchange_weak(&own->cancelled_through, &before, run)) continue;
}

void cpu_discard(void *device, void *program)
{
    (void)device;
    weft_free(program);
}
