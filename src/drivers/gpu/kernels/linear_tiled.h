/* A linear of many rows. A group takes a tile of the result, and walks the depth in slabs: it decodes a slab of both
 * operands into local memory once, and each thread then multiplies its own rows and columns in registers. */

#define TILE_ROWS GPU_TILE_ROWS(GROUP_SIZE)
#define TILE_COLUMNS GPU_TILE_COLUMNS(GROUP_SIZE)
#define COLUMN_THREADS (TILE_COLUMNS / GPU_RUN)
#define SLAB GPU_SLAB
#define SLAB_RUNS (SLAB / GPU_RUN)
/* A slab holds x's rows and the weight's side by side, with padding against bank conflicts. */
#define PITCH (TILE_ROWS + TILE_COLUMNS + 4)

/* A slab is summed by itself first, since one chain through a long row would lose too much. */
FUNCTION void multiply_slab(LOCAL const float *xs, LOCAL const float *weights, PRIVATE run_of_floats *sums)
{
    run_of_floats own[GPU_THREAD_ROWS] = {{{0}}};
    for (int k = 0; k < SLAB; k++) {
        UNROLL
        for (int i = 0; i < GPU_THREAD_ROWS; i++) {
            UNROLL
            for (int j = 0; j < GPU_RUN; j++)
                own[i].of[j] = multiply_add(xs[k * PITCH + i], weights[k * PITCH + j], own[i].of[j]);
        }
    }
    UNROLL
    for (int i = 0; i < GPU_THREAD_ROWS * GPU_RUN; i++)
        sums[i / GPU_RUN].of[i % GPU_RUN] += own[i / GPU_RUN].of[i % GPU_RUN];
}

KERNEL void linear_tiled_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, GLOBAL const uint8_t *weight,
                                GLOBAL const uint8_t *bias, GLOBAL const uint8_t *factor,
                                GLOBAL const uint8_t *residual, PARAMETERS(gpu_linear))
{
    SHARED float slab[SLAB * PITCH];
    SHARED int64_t starts[TILE_ROWS + TILE_COLUMNS];
    int64_t group = p.header.first_group + GROUP;
    int64_t row_tiles = divide_up(p.rows, TILE_ROWS), column_tiles = divide_up(p.columns, TILE_COLUMNS);
    int64_t batch_row = group / row_tiles / column_tiles * p.rows;
    int64_t first_row = group % row_tiles * TILE_ROWS, first_column = group / row_tiles % column_tiles * TILE_COLUMNS;

    /* A tile that passes an edge repeats the last line, and stores nothing for it. */
    for (int line = THREAD; line < TILE_ROWS + TILE_COLUMNS; line += GROUP_SIZE) {
        gpu_axes at = coordinates(p.shape, batch_row + lesser(first_row + line, p.rows - 1));
        int64_t column = lesser(first_column + line - TILE_ROWS, p.columns - 1);
        starts[line] = line < TILE_ROWS ? locate(p.x, at) : locate(p.weight, at) + column * p.weight_stride;
    }
    int own_row = THREAD / COLUMN_THREADS * GPU_THREAD_ROWS, own_column = THREAD % COLUMN_THREADS * GPU_RUN;
    run_of_floats sums[GPU_THREAD_ROWS] = {{{0}}};
    for (int64_t done = 0; done < p.depth; done += SLAB) {
        BARRIER();
        for (int item = THREAD; item < (TILE_ROWS + TILE_COLUMNS) * SLAB_RUNS; item += GROUP_SIZE) {
            int line = item / SLAB_RUNS, k = item % SLAB_RUNS * GPU_RUN;
            bool of_x = line < TILE_ROWS;
            run_of_floats run =
                load_run(of_x ? WEFT_F32 : p.weight.type, (of_x ? x : weight) + starts[line], done + k, p.depth);
            UNROLL
            for (int i = 0; i < GPU_RUN; i++) slab[(k + i) * PITCH + line] = run.of[i];
        }
        BARRIER();
        multiply_slab(slab + own_row, slab + TILE_ROWS + own_column, sums);
    }

    /* The sums leave through local memory, a row of each thread at a time, so that neighbours store neighbours. */
    for (int i = 0; i < GPU_THREAD_ROWS; i++) {
        BARRIER();
        share_run(slab + THREAD * GPU_RUN, sums, GPU_THREAD_ROWS, i);
        BARRIER();
        for (int item = THREAD; item < GROUP_SIZE * GPU_RUN; item += GROUP_SIZE) {
            int64_t row = first_row + item / TILE_COLUMNS * GPU_THREAD_ROWS + i;
            int64_t column = first_column + item % TILE_COLUMNS;
            if (row < p.rows && column < p.columns)
                finish_linear(p, result, bias, factor, residual, batch_row + row, column, slab[item]);
        }
    }
}
