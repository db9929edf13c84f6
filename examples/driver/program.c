/* The toy's ops: add, multiply, ReLU and linear, on F32 with any strides. weft gives the rest to the next device. */
#include "program.h"

#include <stdatomic.h>
#include <time.h>

/* An operand, with this run's sizes. */
typedef struct view {
    float *data;
    int rank;
    int64_t count;
    int64_t shape[WEFT_MAX_RANK];
    int64_t strides[WEFT_MAX_RANK];
} view;

/* The element at `position` in row-major order. */
static float *element(const view *x, int64_t position)
{
    int64_t offset = 0;
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        if (x->shape[axis] <= 1) continue;
        offset += position % x->shape[axis] * x->strides[axis];
        position /= x->shape[axis];
    }
    return x->data + offset;
}

/* Gives one element of a step's result. Sources come already broadcast. */
typedef float kernel(const view *a, const view *b, int64_t position);

static float add(const view *a, const view *b, int64_t position)
{
    return *element(a, position) + *element(b, position);
}

static float multiply(const view *a, const view *b, int64_t position)
{
    return *element(a, position) * *element(b, position);
}

static float relu(const view *x, const view *absent, int64_t position)
{
    (void)absent;
    float value = *element(x, position);
    return value < 0 ? 0 : value;
}

static float linear(const view *x, const view *weight, int64_t position)
{
    int64_t outputs = weight->shape[0], inputs = weight->shape[1];
    float sum = 0;
    for (int64_t k = 0; k < inputs; k++)
        sum += *element(x, position / outputs * inputs + k) * *element(weight, position % outputs * inputs + k);
    return sum;
}

/* NULL for a step that the toy lacks. */
static kernel *choose_kernel(const weft_segment *segment, const weft_step *step)
{
    const weft_operand *operands = segment->operands;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        if (step->sources[i] && operands[step->sources[i]].type != WEFT_F32) return NULL;
    if (step->op == WEFT_OP_BINARY && step->attributes.function == WEFT_ADD) return add;
    if (step->op == WEFT_OP_BINARY && step->attributes.function == WEFT_MUL) return multiply;
    if (step->op == WEFT_OP_UNARY && step->attributes.function == WEFT_RELU) return relu;
    if (step->op == WEFT_OP_LINEAR && operands[step->sources[1]].rank == 2) return linear;
    return NULL;
}

weft_status toy_supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error)
{
    (void)device, (void)error;
    for (size_t i = 0; i < segment->step_count; i++)
        answers[i].supported = choose_kernel(segment, &segment->steps[i]) != NULL;
    return WEFT_OK;
}

typedef struct toy_program {
    const weft_segment *segment;
    _Atomic uint64_t last_cancelled_run;
    int64_t values[]; /* of the segment's expressions, so that a launch allocates nothing */
} toy_program;

/* A real driver builds its kernels here. */
weft_status toy_prepare(void *device, const weft_segment *segment, void **program, weft_error *error)
{
    (void)device;
    toy_program *toy = weft_allocate(1, sizeof *toy + segment->expression_count * sizeof *toy->values, error);
    if (toy) toy->segment = segment;
    *program = toy;
    return toy ? WEFT_OK : WEFT_NO_MEMORY;
}

static view resolve(const toy_program *toy, const weft_launch *launch, uint32_t index)
{
    if (index == 0) return (view){0};
    const weft_operand *operand = &toy->segment->operands[index];
    view x = {.rank = operand->rank, .count = 1};
    for (int axis = 0; axis < x.rank; axis++) {
        x.shape[axis] = weft_dim_value(operand->shape[axis], toy->values);
        x.strides[axis] = weft_dim_value(operand->strides[axis], toy->values);
        x.count *= x.shape[axis];
    }
    /* An empty operand's offset may lie anywhere. */
    if (x.count > 0)
        x.data = (float *)(toy_pointer(launch->bindings[operand->binding]) + operand->base) +
                 weft_dim_value(operand->offset, toy->values);
    return x;
}

weft_status toy_launch(void *device, void *program, const weft_launch *launch, weft_ticket *ticket, weft_error *error)
{
    (void)device, (void)ticket;
    toy_program *toy = program;
    const weft_segment *segment = toy->segment;
    weft_evaluate(segment->expressions, segment->expression_count, launch->symbols, toy->values);
    for (size_t i = 0; i < segment->step_count; i++) {
        if (launch->run <= toy->last_cancelled_run) return weft_fail(error, WEFT_CANCELLED, "the run was cancelled");
        const weft_step *step = &segment->steps[i];
        kernel *compute = choose_kernel(segment, step);
        if (!compute) return weft_fail(error, WEFT_UNSUPPORTED, "the toy lacks this %s", weft_op_name(step->op));
        view result = resolve(toy, launch, step->result);
        view a = resolve(toy, launch, step->sources[0]), b = resolve(toy, launch, step->sources[1]);
        clock_t start = launch->step_seconds ? clock() : 0;
        for (int64_t position = 0; position < result.count; position++)
            *element(&result, position) = compute(&a, &b, position);
        if (launch->step_seconds) launch->step_seconds[i] = (double)(clock() - start) / CLOCKS_PER_SEC;
    }
    return WEFT_OK;
}

void toy_cancel(void *device, void *program, uint64_t run)
{
    (void)device;
    toy_program *toy = program;
    uint64_t last = toy->last_cancelled_run;
    while (last < run && !atomic_compare_exchange_weak(&toy->last_cancelled_run, &last, run)) continue;
}

void toy_discard(void *device, void *program)
{
    (void)device;
    weft_free(program);
}
