/* Sums, means, minimums and maximums, with a group for each row. */

KERNEL void reduce_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, PARAMETERS(gpu_rows))
{
    SHARED float scratch[GROUP_SIZE];
    int64_t row = p.header.first_group + GROUP;
    x += locate(p.x, coordinates(p.shape, row));
    float sign = p.function == WEFT_MIN ? -1 : 1, sum = 0, most = -INFINITY;
    for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE) {
        float value = sign * load_float(p.x.type, x + i * p.column_stride);
        sum += value;
        if (value > most || value != value) most = value;
    }
    sum = group_sum(scratch, THREAD, GROUP_SIZE, sum);
    most = group_max(scratch, THREAD, GROUP_SIZE, most);
    float answer = p.function == WEFT_SUM ? sum : p.function == WEFT_MEAN ? sum / (float)p.columns : sign * most;
    if (THREAD == 0) store_float(p.x.type, result + p.result + row * element_bytes(p.x.type), answer);
}
