/* Consecutive linears of the same rows, perhaps after the norm that makes those. */
#ifndef WEFT_DRIVERS_CUDA_LINEAR_H
#define WEFT_DRIVERS_CUDA_LINEAR_H

#include "drivers/cuda/context.h"

enum { CUDA_X, CUDA_WEIGHT, CUDA_BIAS, CUDA_FACTOR, CUDA_RESIDUAL, CUDA_INDICES = CUDA_BIAS };

/* So that the kernels can count in 32 bits, and the grids stay within their limits. */
enum { CUDA_MOST_ROWS = 1 << 24, CUDA_MOST_COLUMNS = 1 << 20, CUDA_MOST_DEPTH = 1 << 24 };

typedef struct cuda_linears {
    const gpu_step *norm; /* or NULL */
    gpu_step steps[CUDA_MOST_MATRICES];
    int count;
    cuda_activations in;
    cuda_matrix matrices[CUDA_MOST_MATRICES]; /* without what only one kernel wants */
    cuda_choices choices;                     /* zeros, but for an expert linear */
} cuda_linears;

static inline const weft_type_info *cuda_weight_type(const gpu_step *step)
{
    return step->sources[CUDA_WEIGHT].type;
}

/* Each starts the norm and the first few linears, and counts those. It may start nothing. */
weft_status cuda_run_few(cuda_context *own, const cuda_linears *work, int *count, weft_error *error);
weft_status cuda_run_tiled(cuda_context *own, const cuda_linears *work, int *count, weft_error *error);
weft_status cuda_run_expert_tiles(cuda_context *own, const cuda_linears *work, int *count, weft_error *error);

#endif
