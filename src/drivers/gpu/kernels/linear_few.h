/* A linear of few rows, which is bound by reading the weight. It is built for each TYPE of weight. A team of threads
 * walks each row of the weight side by side, so that neighbours read neighbouring bytes. */

#define COLUMN_TEAM (GROUP_SIZE / GPU_FEW_COLUMNS)

KERNEL void linear_few_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, GLOBAL const uint8_t *weight,
                              GLOBAL const uint8_t *bias, GLOBAL const uint8_t *factor, GLOBAL const uint8_t *residual,
                              PARAMETERS(gpu_linear))
{
    SHARED float scratch[GROUP_SIZE];
    /* Groups that read the same weights run together. */
    int64_t group = p.header.first_group + GROUP, bands = divide_up(p.columns, GPU_FEW_COLUMNS);
    int64_t row = group / p.rows / bands * p.rows + group % p.rows;
    int64_t column = group / p.rows % bands * GPU_FEW_COLUMNS + THREAD / COLUMN_TEAM;
    gpu_axes at = coordinates(p.shape, row);
    x += locate(p.x, at);
    weight += locate(p.weight, at) + lesser(column, p.columns - 1) * p.weight_stride;

    run_of_floats sums = {{0}};
    for (int64_t k = THREAD % COLUMN_TEAM * GPU_RUN; k < p.depth; k += COLUMN_TEAM * GPU_RUN) {
        run_of_floats a = load_run(WEFT_F32, x, k, p.depth), b = load_run(TYPE, weight, k, p.depth);
        UNROLL
        for (int i = 0; i < GPU_RUN; i++) sums.of[i] = multiply_add(a.of[i], b.of[i], sums.of[i]);
    }
    float sum = 0;
    UNROLL
    for (int i = 0; i < GPU_RUN; i++) sum += sums.of[i];
    sum = group_sum(scratch, THREAD, COLUMN_TEAM, sum);
    if (THREAD % COLUMN_TEAM == 0 && column < p.columns)
        finish_linear(p, result, bias, factor, residual, row, column, sum);
}
