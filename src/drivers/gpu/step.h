/* One step with its sizes known, and what each op does with it. */
#ifndef WEFT_DRIVERS_GPU_STEP_H
#define WEFT_DRIVERS_GPU_STEP_H

#include "base/arithmetic.h"
#include "drivers/gpu/device.h"
#include "tensor/strides.h"
#include "tensor/types.h"

#include "drivers/gpu/kernels/parameters.h"

/* Unlike a kernel's, these axes begin at 0. A quantized type's last stride is that of its blocks. */
typedef struct gpu_operand {
    const weft_type_info *type; /* NULL if it is absent */
    void *buffer;
    int rank;
    bool varies;  /* its shape may differ between runs */
    bool settled; /* no step of this run writes its buffer */
    gpu_axes shape;
    gpu_view view;
} gpu_operand;

typedef struct gpu_step {
    gpu_device *device;
    const int64_t *values;
    const weft_segment *segment;
    const weft_address *bindings; /* NULL where only types and shapes are known */
    gpu_place workspace;
    int64_t workspace_bytes;
    int64_t number;
    int64_t end; /* of the steps that may be started together with this one */
    weft_op op;
    const weft_attributes *attributes;
    gpu_operand result;
    gpu_operand sources[WEFT_MAX_SOURCES];
} gpu_step;

/* What a step needs at any size up to the one that it is asked about. */
typedef struct gpu_needs {
    gpu_kernel_set kernels; /* none if it cannot be run */
    int64_t workspace_bytes;
} gpu_needs;

typedef gpu_needs gpu_needs_function(const gpu_step *step);
/* The step's result is not empty. */
typedef weft_status gpu_op_function(const gpu_step *step, weft_error *error);

gpu_needs_function gpu_move_needs, gpu_top_k_needs, gpu_linear_needs, gpu_expert_linear_needs, gpu_attention_needs;
gpu_op_function gpu_run_map, gpu_run_copy, gpu_run_concat, gpu_run_gather, gpu_run_gather_rows, gpu_run_scatter_rows,
    gpu_run_reduce, gpu_run_top_k, gpu_run_softmax, gpu_run_norm, gpu_run_rope, gpu_run_linear, gpu_run_expert_linear,
    gpu_run_attention;

/* Of an attention: the positions that a range may reach. */
int64_t gpu_position_limit(const gpu_step *step);

/* Makes `step` another of its segment. */
void gpu_resolve_step(gpu_step *step, int64_t number);

/* Gives the step that is `distance` after this one, if the two may be started together. */
bool gpu_look_ahead(const gpu_step *step, size_t distance, gpu_step *later);

/* Whether the bytes from the first element of one to its last meet those of the other. */
bool gpu_overlap(const gpu_operand *a, const gpu_operand *b);
/* Whether two steps may run at once. `in_turn` is for linears, where each place of the first's result is finished
 * before the same place of the second's, if they have one size. */
bool gpu_are_independent(const gpu_step *first, const gpu_step *second, bool in_turn);

static inline weft_strided gpu_array_of(const gpu_operand *operand)
{
    return (weft_strided){operand->type, operand->rank, operand->shape.of, operand->view.strides.of};
}

/* The product of axes first <= axis < end. It saturates, since bounds that no run reaches may be huge. */
int64_t gpu_count(const gpu_operand *operand, int first, int end);

static inline int64_t gpu_columns(const gpu_operand *operand)
{
    return operand->rank ? operand->shape.of[operand->rank - 1] : 1;
}

static inline int64_t gpu_row_count(const gpu_operand *operand)
{
    return gpu_count(operand, 0, operand->rank - 1);
}

static inline gpu_strided gpu_strided_of(const gpu_operand *operand)
{
    const int64_t *strides = operand->view.strides.of;
    return (gpu_strided){operand->view.offset, operand->view.type, {strides[0], strides[1], strides[2]}};
}

/* Turns the first `rank` axes of a shape and its views into a kernel's: as few as the strides allow, and last. */
gpu_axes gpu_merge_axes(gpu_axes shape, int rank, gpu_view *const *views, int view_count);
#define GPU_MERGE_AXES(shape, rank, ...)                                                                               \
    gpu_merge_axes(shape, rank, (gpu_view *[]){__VA_ARGS__}, (int)WEFT_COUNT(((gpu_view *[]){__VA_ARGS__})))

static inline int gpu_group_size(const gpu_step *step, int kernel)
{
    return step->device->kernels.built[kernel].group_size;
}

/* The groups that give a thread to each of `count` items. */
static inline int64_t gpu_groups_for(const gpu_step *step, int kernel, int64_t count)
{
    return weft_ceil_div(count, gpu_group_size(step, kernel));
}

/* Queues a kernel. A buffer that it will not touch may be NULL. */
weft_status gpu_start(const gpu_step *step, int kernel, int64_t groups, gpu_header *parameters, size_t parameter_bytes,
                      void **buffers, int buffer_count, weft_error *error);
#define GPU_START(step, kernel, groups, parameters, error, ...)                                                        \
    gpu_start(step, kernel, groups, &(parameters).header, sizeof(parameters), (void *[]){__VA_ARGS__},                 \
              (int)WEFT_COUNT(((void *[]){__VA_ARGS__})), error)

#endif
