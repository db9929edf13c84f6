/* The two norms, with a group for each row. A thread writes only what it alone has read. */

KERNEL void norm_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, GLOBAL const uint8_t *weight,
                        GLOBAL const uint8_t *bias, PARAMETERS(gpu_rows))
{
    SHARED float scratch[GROUP_SIZE];
    int64_t row = p.header.first_group + GROUP;
    GLOBAL const float *values = (GLOBAL const float *)(x + locate(p.x, coordinates(p.shape, row)));
    float sum = 0, squares = 0;
    for (int64_t i = THREAD; p.function && i < p.columns; i += GROUP_SIZE) sum += values[i];
    float mean = group_sum(scratch, THREAD, GROUP_SIZE, sum) / (float)p.columns;
    for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE)
        squares = multiply_add(values[i] - mean, values[i] - mean, squares);
    float scale = 1 / sqrt(group_sum(scratch, THREAD, GROUP_SIZE, squares) / (float)p.columns + p.epsilon);
    for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE) {
        float value = (values[i] - mean) * scale;
        if (p.weight != GPU_ABSENT) value *= AT(const float, weight + p.weight + 4 * i);
        if (p.bias != GPU_ABSENT) value += AT(const float, bias + p.bias + 4 * i);
        AT(float, result + p.result + 4 * (row * p.columns + i)) = value;
    }
}
