/* Turns a segment's operands into numbers, and starts kernels on them. */
#include "drivers/gpu/step.h"

#include "base/error.h"

_Static_assert(GPU_RANK == WEFT_MAX_RANK, "a kernel walks any shape");

/* Offsets and strides that reach no element are unchecked, so they become zeros. */
static gpu_operand resolve(const gpu_step *step, const weft_operand *given)
{
    const int64_t *values = step->values;
    const weft_address *bindings = step->bindings;
    gpu_operand operand = {.type = weft_type_describe(given->type), .rank = given->rank, .view.type = given->type};
    for (int axis = 0; axis < operand.rank; axis++) {
        operand.shape.of[axis] = weft_max(0, weft_dim_value(given->shape[axis], values));
        operand.varies |= given->shape[axis].expression != 0;
    }
    if (!bindings || !gpu_count(&operand, 0, operand.rank)) return operand;
    for (int axis = 0; axis < operand.rank; axis++) {
        int64_t *stride = &operand.view.strides.of[axis];
        if (axis == operand.rank - 1 && operand.type->block_size > 1) *stride = operand.type->block_bytes;
        else if (operand.shape.of[axis] > 1)
            *stride = weft_bytes_of(operand.type, weft_dim_value(given->strides[axis], values));
    }
    gpu_place place = gpu_place_of(bindings[given->binding]);
    const gpu_memory *memory = bindings[given->binding].memory;
    operand.settled = memory && memory->written_in != step->device->run_count;
    operand.buffer = place.buffer;
    operand.view.offset =
        (int64_t)(place.offset + given->base) + weft_bytes_of(operand.type, weft_dim_value(given->offset, values));
    return operand;
}

void gpu_resolve_step(gpu_step *step, int64_t number)
{
    const weft_operand *operands = step->segment->operands;
    const weft_step *given = &step->segment->steps[number];
    step->number = number;
    step->op = given->op;
    step->attributes = &given->attributes;
    step->result = resolve(step, &operands[given->result]);
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        step->sources[i] =
            given->sources[i] ? resolve(step, &operands[given->sources[i]]) : (gpu_operand){.view.offset = GPU_ABSENT};
}

bool gpu_look_ahead(const gpu_step *step, size_t distance, gpu_step *later)
{
    if (step->number + (int64_t)distance >= step->end) return false;
    *later = *step;
    gpu_resolve_step(later, step->number + (int64_t)distance);
    return true;
}

static int64_t end_of(const gpu_operand *x)
{
    return x->view.offset + weft_bytes_spanned(gpu_array_of(x));
}

bool gpu_overlap(const gpu_operand *a, const gpu_operand *b)
{
    return a->buffer && a->buffer == b->buffer && a->view.offset < end_of(b) && b->view.offset < end_of(a);
}

static bool disturbs(const gpu_step *writer, const gpu_step *other, bool in_turn)
{
    enum { FACTOR = 3 }; /* it, the residual and the result are taken place by place */
    const gpu_operand *result = &writer->result;
    bool same_size = in_turn && gpu_columns(result) == gpu_columns(&other->result);
    for (int i = 0; i <= WEFT_MAX_SOURCES; i++) {
        const gpu_operand *used = i < WEFT_MAX_SOURCES ? &other->sources[i] : &other->result;
        if (gpu_overlap(result, used) && !(same_size && i >= FACTOR && used->view.offset == result->view.offset))
            return true;
    }
    return false;
}

bool gpu_are_independent(const gpu_step *first, const gpu_step *second, bool in_turn)
{
    return !disturbs(first, second, in_turn) && !disturbs(second, first, in_turn);
}

int64_t gpu_count(const gpu_operand *operand, int first, int end)
{
    int64_t count = 1;
    for (int axis = first; axis < end; axis++)
        if (!WEFT_CHECKED_MUL(count, operand->shape.of[axis], &count)) count = INT64_MAX;
    return count;
}

/* Whether every view steps along `outer` as if the `size` positions of `inner` went on. */
static bool continues(gpu_view *const *views, int view_count, int outer, int inner, int64_t size)
{
    for (int i = 0; i < view_count; i++)
        if (views[i]->strides.of[outer] != size * views[i]->strides.of[inner]) return false;
    return true;
}

gpu_axes gpu_merge_axes(gpu_axes shape, int rank, gpu_view *const *views, int view_count)
{
    gpu_axes merged = {{1, 1, 1, 1, 1, 1}};
    /* An axis only ever moves toward the end, over those that are already dealt with. */
    int first = GPU_RANK;
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (shape.of[axis] == 1) continue;
        if (first == GPU_RANK || !continues(views, view_count, axis, first, merged.of[first])) {
            first--;
            for (int i = 0; i < view_count; i++) views[i]->strides.of[first] = views[i]->strides.of[axis];
        }
        merged.of[first] *= shape.of[axis];
    }
    return merged;
}

weft_status gpu_start(const gpu_step *step, int kernel, int64_t groups, gpu_header *parameters, size_t parameter_bytes,
                      void **buffers, int buffer_count, weft_error *error)
{
    gpu_device *gpu = step->device;
    for (int i = 0; i < buffer_count; i++)
        if (!buffers[i]) buffers[i] = gpu->faults.buffer;
    gpu_dispatch dispatch = {
        .kernel = gpu->kernels.built[kernel].handle,
        .group_size = gpu_group_size(step, kernel),
        .buffers = buffers,
        .buffer_count = buffer_count,
        .parameters = parameters,
        .parameter_bytes = parameter_bytes,
    };
    for (int64_t first = 0; first < groups; first += GPU_MOST_GROUPS) {
        *parameters = (gpu_header){first, step->number};
        dispatch.groups = weft_min(groups - first, GPU_MOST_GROUPS);
        WEFT_TRY(gpu->runtime->dispatch(gpu->context, &dispatch, error));
    }
    return WEFT_OK;
}
