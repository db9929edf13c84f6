/* One step of a segment with its sizes and addresses known, and the ops that run one. */
#ifndef WEFT_DRIVERS_CPU_STEP_H
#define WEFT_DRIVERS_CPU_STEP_H

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/process/pool.h"
#include "drivers/cpu/kernels.h"

#include <weft/driver.h>
#include <weft/group.h>

enum {
    CPU_ALIGNMENT = 64,
    CPU_MOST_JOINED = 3,      /* linears that run as one job */
    CPU_PIECE = 512,          /* elements converted at a time, in whole blocks of any type */
    CPU_TASK_ELEMENTS = 16384 /* less work than this is not worth another thread */
};

typedef struct cpu_device {
    weft_pool *pool;
    const cpu_kernels *kernels;
    weft_group *group; /* NULL if it runs no collectives */
} cpu_device;

typedef struct cpu_view {
    const weft_type_entry *type; /* NULL for an absent source */
    uint8_t *data;
    bool packed;
    int rank;
    int64_t shape[WEFT_MAX_RANK];
    int64_t strides[WEFT_MAX_RANK]; /* in bytes; along a quantized last axis, between blocks */
} cpu_view;

typedef struct cpu_step {
    weft_pool *pool;
    const cpu_kernels *kernels;
    weft_op op;
    const weft_attributes *attributes;
    const int64_t *values; /* of the segment's expressions */
    uint8_t *workspace;
    bool has_activations; /* an earlier linear left this one's x in the workspace, in the form that it needs */
    cpu_view result;
    cpu_view sources[WEFT_MAX_SOURCES];
} cpu_step;

/* The product of the sizes of axes `first` up to, but without, `end`. */
static inline int64_t cpu_count(const cpu_view *view, int first, int end)
{
    int64_t count = 1;
    for (int axis = first; axis < end; axis++) count *= view->shape[axis];
    return count;
}

static inline int64_t cpu_columns(const cpu_view *view)
{
    return view->rank ? view->shape[view->rank - 1] : 1;
}

static inline int64_t cpu_rows(const cpu_view *view)
{
    return cpu_count(view, 0, view->rank - 1);
}

/* The bytes to position number `index`, counted in row-major order over those axes. */
static inline int64_t cpu_offset(const cpu_view *view, int first, int end, int64_t index)
{
    int64_t offset = 0;
    for (int axis = end - 1; axis > first; index /= view->shape[axis--])
        offset += index % view->shape[axis] * view->strides[axis];
    return end > first ? offset + index * view->strides[first] : 0;
}

static inline void *cpu_row(const cpu_view *view, int64_t row)
{
    return view->data + cpu_offset(view, 0, view->rank - 1, row);
}

static inline int64_t cpu_aligned(int64_t bytes)
{
    return (int64_t)weft_align_up((uint64_t)bytes, CPU_ALIGNMENT);
}

/* Calls `function` on stretches of `count` items, in as many tasks as the elements in them are worth. */
typedef void cpu_stretch_function(const void *job, int64_t first, int64_t end, int thread);
void cpu_share(weft_pool *pool, int64_t count, int64_t elements_each, cpu_stretch_function *function, const void *job);

/* Whether two positions of a destination might be the same memory, so that only one thread may write it. */
bool cpu_may_overlap_itself(const cpu_view *view);

/* Whether the stretches of memory that two views span have a byte in common. An absent or empty view spans none. */
bool cpu_overlap(const cpu_view *a, const cpu_view *b);

/* For linears of single matrices that read one x in one form: whether the last may run together with the others. */
bool cpu_may_join_linears(const cpu_step *steps, int count);
void cpu_linears(const cpu_step *steps, int count);

/* These check what arrives as data, so that the ops need not. */
weft_status cpu_check_indices(const cpu_step *step, weft_error *error);
weft_status cpu_check_ranges(const cpu_step *step, weft_error *error);

/* Each is called only for a result that has elements. */
void cpu_fill(const cpu_step *step);
void cpu_arange(const cpu_step *step);
void cpu_copy(const cpu_step *step);
void cpu_concat(const cpu_step *step);
void cpu_unary(const cpu_step *step);
void cpu_binary(const cpu_step *step);
void cpu_select(const cpu_step *step);
void cpu_scatter_rows(const cpu_step *step);
void cpu_gather_rows(const cpu_step *step);
void cpu_gather(const cpu_step *step);
void cpu_reduce(const cpu_step *step);
void cpu_top_k(const cpu_step *step);
void cpu_softmax(const cpu_step *step);
void cpu_norm(const cpu_step *step);
void cpu_rope(const cpu_step *step);
void cpu_linear(const cpu_step *step);
void cpu_expert_linear(const cpu_step *step);
void cpu_attention(const cpu_step *step);
void cpu_patches(const cpu_step *step);
void cpu_convolve(const cpu_step *step);
void cpu_pool(const cpu_step *step);
void cpu_resize(const cpu_step *step);
weft_status cpu_all_reduce(weft_group *group, const cpu_step *step, weft_error *error);
weft_status cpu_all_gather(weft_group *group, const cpu_step *step, weft_error *error);

/* The bytes that an op needs, which never fall as a size grows. */
int64_t cpu_top_k_workspace(const cpu_step *step);
int64_t cpu_softmax_workspace(const cpu_step *step);
int64_t cpu_linear_workspace(const cpu_step *step);
int64_t cpu_expert_linear_workspace(const cpu_step *step);
int64_t cpu_attention_workspace(const cpu_step *step);
int64_t cpu_convolve_workspace(const cpu_step *step);
int64_t cpu_pool_workspace(const cpu_step *step);
int64_t cpu_resize_workspace(const cpu_step *step);

#endif
