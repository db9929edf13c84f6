/* Prepares a segment, and feeds its steps to the device a piece at a time. */
#include "drivers/gpu/recordings.h"

#include "base/clock.h"
#include "base/error.h"
#include "device/conventions.h"

#include <stdatomic.h>

/* A piece ends at either bound. Two are on the device at once, so that is how far a run goes on after a cancel. */
enum { PIECE_STEPS = 64, PIECE_WORK = 1 << 28 };

/* A program's launches that may be in the queue. One more waits for the oldest. */
enum { MOST_RUNS = 8 };

typedef struct gpu_op {
    gpu_op_function *run;
    gpu_needs_function *needs; /* NULL if all that it needs is `kernel` */
    int kernel;
    bool takes_indices;
} gpu_op;

static const gpu_op ops[WEFT_OP_COUNT] = {
    [WEFT_OP_FILL] = {gpu_run_map, .kernel = GPU_MAP},
    [WEFT_OP_ARANGE] = {gpu_run_map, .kernel = GPU_MAP},
    [WEFT_OP_COPY] = {gpu_run_copy, .needs = gpu_move_needs},
    [WEFT_OP_WRITE] = {gpu_run_copy, .needs = gpu_move_needs},
    [WEFT_OP_SCATTER_ROWS] = {gpu_run_scatter_rows, .needs = gpu_move_needs, .takes_indices = true},
    [WEFT_OP_GATHER_ROWS] = {gpu_run_gather_rows, .needs = gpu_move_needs, .takes_indices = true},
    [WEFT_OP_GATHER] = {gpu_run_gather, .kernel = GPU_MOVE, .takes_indices = true},
    [WEFT_OP_CONCAT] = {gpu_run_concat, .kernel = GPU_MOVE},
    [WEFT_OP_UNARY] = {gpu_run_map, .kernel = GPU_MAP},
    [WEFT_OP_BINARY] = {gpu_run_map, .kernel = GPU_MAP},
    [WEFT_OP_SELECT] = {gpu_run_map, .kernel = GPU_MAP},
    [WEFT_OP_REDUCE] = {gpu_run_reduce, .kernel = GPU_REDUCE},
    [WEFT_OP_ARGMAX] = {gpu_run_top_k, .needs = gpu_top_k_needs},
    [WEFT_OP_TOP_K] = {gpu_run_top_k, .needs = gpu_top_k_needs},
    [WEFT_OP_SOFTMAX] = {gpu_run_softmax, .kernel = GPU_SOFTMAX},
    [WEFT_OP_RMS_NORM] = {gpu_run_norm, .kernel = GPU_NORM},
    [WEFT_OP_LAYER_NORM] = {gpu_run_norm, .kernel = GPU_NORM},
    [WEFT_OP_LINEAR] = {gpu_run_linear, .needs = gpu_linear_needs},
    [WEFT_OP_ROPE] = {gpu_run_rope, .kernel = GPU_ROPE},
    [WEFT_OP_ATTENTION] = {gpu_run_attention, .needs = gpu_attention_needs, .takes_indices = true},
    [WEFT_OP_FUSED_LINEAR] = {gpu_run_linear, .needs = gpu_linear_needs},
    [WEFT_OP_EXPERT_LINEAR] = {gpu_run_expert_linear, .needs = gpu_expert_linear_needs, .takes_indices = true},
};

/* A launch's own copy of what it was given. */
typedef struct queued_run {
    struct gpu_program *program;
    weft_ticket ticket;
    uint64_t number;
    int64_t *values;
    weft_address *addresses; /* the bindings, and then the workspace */
    double *step_seconds;
} queued_run;

typedef struct gpu_program {
    const weft_segment *segment;
    bool takes_indices;
    int64_t workspace_bytes;
    gpu_recordings recordings;
    _Atomic uint64_t cancelled_through;
    uint64_t launch_count;
    queued_run runs[MOST_RUNS];
    int64_t *values;
    weft_address *addresses;
} gpu_program;

static gpu_needs needs_of(const gpu_device *gpu, const weft_segment *segment, size_t number)
{
    weft_op op = segment->steps[number].op;
    if ((unsigned)op >= WEFT_OP_COUNT || !ops[op].run) return (gpu_needs){0};
    if (!ops[op].needs) return (gpu_needs){.kernels = GPU_KERNEL(ops[op].kernel)};
    gpu_step step = {.values = segment->maximums, .segment = segment};
    gpu_resolve_step(&step, (int64_t)number);
    gpu_needs needs = ops[op].needs(&step);
    if (gpu->runtime->own_workspace)
        needs.workspace_bytes = weft_max(needs.workspace_bytes, gpu->runtime->own_workspace(gpu->context, &step));
    return needs;
}

weft_status gpu_supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error)
{
    (void)error;
    for (size_t i = 0; i < segment->step_count; i++) {
        gpu_needs needs = needs_of(device, segment, i);
        answers[i].supported = needs.kernels != 0;
        answers[i].workspace_bytes = (uint64_t)needs.workspace_bytes;
    }
    return WEFT_OK;
}

void gpu_discard(void *device, void *program)
{
    gpu_device *gpu = device;
    gpu_program *own = program;
    for (int i = 0; i < MOST_RUNS; i++) gpu_queue_pass(&gpu->queue, own->runs[i].ticket);
    gpu_release_recordings(&own->recordings, gpu);
    weft_free(own->values);
    weft_free(own->addresses);
    weft_free(own);
}

weft_status gpu_prepare(void *device, const weft_segment *segment, void **program, weft_error *error)
{
    gpu_device *gpu = device;
    gpu_kernel_set kernels = 0;
    bool takes_indices = false;
    int64_t workspace_bytes = 0;
    for (size_t i = 0; i < segment->step_count; i++) {
        gpu_needs needs = needs_of(gpu, segment, i);
        weft_op op = segment->steps[i].op;
        if (!needs.kernels)
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the device cannot run step %zu, %s", i, weft_op_name(op));
        kernels |= needs.kernels;
        workspace_bytes = weft_max(workspace_bytes, needs.workspace_bytes);
        takes_indices |= ops[op].takes_indices;
    }
    WEFT_TRY(gpu_build_kernels(&gpu->kernels, gpu->runtime, gpu->context, kernels, error));

    gpu_program *made = weft_allocate(1, sizeof *made, error);
    if (!made) return WEFT_NO_MEMORY;
    made->segment = segment;
    made->takes_indices = takes_indices;
    made->workspace_bytes = workspace_bytes;
    made->values = weft_allocate(segment->expression_count, MOST_RUNS * sizeof *made->values, error);
    made->addresses = weft_allocate(segment->binding_count + 1, MOST_RUNS * sizeof *made->addresses, error);
    if (!made->values || !made->addresses || gpu_create_recordings(&made->recordings, gpu, segment, error) != WEFT_OK) {
        gpu_discard(gpu, made);
        return WEFT_NO_MEMORY;
    }
    *program = made;
    return WEFT_OK;
}

weft_status gpu_launch(void *device, void *program, const weft_launch *launch, weft_ticket *ticket, weft_error *error)
{
    (void)error;
    gpu_device *gpu = device;
    gpu_program *own = program;
    const weft_segment *segment = own->segment;
    size_t slot = own->launch_count++ % MOST_RUNS, address_count = segment->binding_count + 1;
    queued_run *run = &own->runs[slot];
    gpu_queue_pass(&gpu->queue, run->ticket);
    *run = (queued_run){
        .program = own,
        .number = launch->run,
        .values = own->values + slot * segment->expression_count,
        .addresses = own->addresses + slot * address_count,
        .step_seconds = launch->step_seconds,
    };
    weft_evaluate(segment->expressions, segment->expression_count, launch->symbols, run->values);
    for (size_t i = 0; i < segment->binding_count; i++) run->addresses[i] = launch->bindings[i];
    run->addresses[segment->binding_count] = launch->workspace;
    *ticket = run->ticket =
        gpu_queue_add(&gpu->queue, (gpu_job){GPU_LAUNCH, .data = run}, run->addresses, address_count);
    return WEFT_OK;
}

void gpu_cancel(void *device, void *program, uint64_t run)
{
    (void)device;
    _Atomic uint64_t *through = &((gpu_program *)program)->cancelled_through;
    for (uint64_t seen = *through; seen < run;)
        if (atomic_compare_exchange_weak(through, &seen, run)) break;
}

/* Roughly the multiplications that a step may do. */
static double work_of(const gpu_step *step)
{
    const gpu_operand *x = &step->sources[0], *keys = &step->sources[1];
    double elements = (double)gpu_count(&step->result, 0, step->result.rank);
    if (ops[step->op].run == gpu_run_linear || step->op == WEFT_OP_EXPERT_LINEAR)
        return elements * (double)gpu_columns(x);
    if (step->op == WEFT_OP_ATTENTION) return elements * (double)gpu_count(keys, 0, 2);
    return x->type ? (double)gpu_count(x, 0, x->rank) * (step->op != WEFT_OP_GATHER_ROWS) + elements : elements;
}

static weft_status check_cancel(const queued_run *run, weft_error *error)
{
    return run->program->cancelled_through < run->number ? WEFT_OK
                                                         : WEFT_FAIL(error, WEFT_CANCELLED, "the run was cancelled");
}

/* Starts one step, and perhaps some after it. Leaves `step` as the last of them, and adds their work. */
static weft_status start_step(gpu_step *step, double *work, weft_error *error)
{
    const gpu_device *gpu = step->device;
    size_t taken = 0;
    /* A scatter into nothing still has indices to refuse. */
    if (step->op == WEFT_OP_SCATTER_ROWS || gpu_count(&step->result, 0, step->result.rank)) {
        if (gpu->runtime->run_own) WEFT_TRY(gpu->runtime->run_own(gpu->context, step, &taken, error));
        if (!taken) WEFT_TRY(ops[step->op].run(step, error));
    }
    for (*work += work_of(step); taken > 1; taken--) {
        gpu_resolve_step(step, step->number + 1);
        *work += work_of(step);
    }
    return WEFT_OK;
}

/* Clears `one_piece` if the run is cut. */
static weft_status start_steps(gpu_device *gpu, const queued_run *run, bool *one_piece, weft_error *error)
{
    const weft_segment *segment = run->program->segment;
    const gpu_runtime *runtime = gpu->runtime;
    gpu_step step = {.device = gpu, .values = run->values, .segment = segment, .bindings = run->addresses};
    step.workspace = gpu_place_of(run->addresses[segment->binding_count]);
    step.workspace_bytes = run->program->workspace_bytes;
    gpu->run_count++;
    for (size_t i = 0; i < segment->step_count; i++) {
        gpu_memory *written = run->addresses[segment->operands[segment->steps[i].result].binding].memory;
        if (written) written->written_in = gpu->run_count;
    }
    double work = 0;
    for (int64_t i = 0, piece_start = 0; i < (int64_t)segment->step_count; i = step.number + 1) {
        if (runtime->piece_work > 0 ? work >= runtime->piece_work
                                    : i - piece_start >= PIECE_STEPS || work >= PIECE_WORK) {
            WEFT_TRY(runtime->commit(gpu->context, error));
            piece_start = i;
            work = 0;
            *one_piece = false;
        }
        WEFT_TRY(check_cancel(run, error));
        double start = run->step_seconds ? weft_seconds() : 0;
        step.end = run->step_seconds ? i + 1 : (int64_t)segment->step_count;
        gpu_resolve_step(&step, i);
        WEFT_TRY(start_step(&step, &work, error));
        if (!run->step_seconds) continue;
        WEFT_TRY(runtime->finish(gpu->context, error));
        run->step_seconds[i] = weft_seconds() - start;
    }
    return WEFT_OK;
}

/* A run that is short enough to need no cancelling is recorded when it comes a second time, and replayed after that. */
static weft_status start_run(gpu_device *gpu, const queued_run *run, weft_error *error)
{
    const gpu_runtime *runtime = gpu->runtime;
    bool one_piece = true;
    if (!runtime->replay || run->step_seconds) return start_steps(gpu, run, &one_piece, error);
    gpu_recording *known = gpu_find_recording(&run->program->recordings, gpu, run->values, run->addresses);
    if (!known->is_short) {
        WEFT_TRY(start_steps(gpu, run, &one_piece, error));
        known->is_short = one_piece;
        return WEFT_OK;
    }
    WEFT_TRY(check_cancel(run, error));
    if (!known->handle) {
        WEFT_TRY(runtime->begin_recording(gpu->context, error));
        weft_status status = start_steps(gpu, run, &one_piece, error);
        if (status != WEFT_OK) runtime->end_recording(gpu->context, NULL, NULL);
        WEFT_TRY(status == WEFT_OK ? runtime->end_recording(gpu->context, &known->handle, error) : status);
    }
    return runtime->replay(gpu->context, known->handle, error);
}

static weft_status describe_fault(const gpu_fault *fault, const weft_segment *segment, weft_error *error)
{
    if (fault->step_after < 1 || (size_t)fault->step_after > segment->step_count)
        return WEFT_FAIL(error, WEFT_DEVICE_LOST, "it reports a fault in a step that does not exist");
    weft_op op = segment->steps[fault->step_after - 1].op;
    switch (fault->kind) {
    case GPU_BAD_SEQUENCE: return weft_fail_sequence(error, fault->position, fault->value, fault->limit);
    case GPU_BAD_RANGE: return weft_fail_range(error, fault->position, fault->value, fault->range_end, fault->limit);
    case GPU_BAD_PAGE: return weft_fail_page(error, fault->position, fault->value, fault->limit);
    default: return weft_fail_index(error, op, fault->position, fault->value, fault->limit);
    }
}

weft_status gpu_run(gpu_device *device, void *job_data, weft_error *error)
{
    const queued_run *run = job_data;
    const gpu_runtime *runtime = device->runtime;
    if (!run->program->takes_indices) return gpu_settle(device, start_run(device, run, error), error);

    gpu_place faults = gpu_place_of((weft_address){&device->faults, 0});
    gpu_fault fault = {0};
    weft_status status =
        device->faults_are_set ? runtime->fill(device->context, faults, 0, sizeof fault, error) : WEFT_OK;
    if (status == WEFT_OK) status = start_run(device, run, error);
    if (status == WEFT_OK) status = runtime->read(device->context, faults, &fault, sizeof fault, error);
    status = gpu_settle(device, status, error);
    if (status == WEFT_OK && fault.step_after) status = describe_fault(&fault, run->program->segment, error);
    device->faults_are_set = status != WEFT_OK;
    return status;
}
