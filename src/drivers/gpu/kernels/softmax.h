/* Softmax, with a group for each row. A thread writes only what it alone has read, so the result may lie over x. */

KERNEL void softmax_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, PARAMETERS(gpu_rows))
{
    SHARED float scratch[GROUP_SIZE];
    int64_t row = p.header.first_group + GROUP, type = p.x.type;
    x += locate(p.x, coordinates(p.shape, row));
    result += p.result + row * p.columns * element_bytes(type);
    float most = -INFINITY, total = 0;
    for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE)
        most = fmax(most, load_float(type, x + i * p.column_stride));
    most = group_max(scratch, THREAD, GROUP_SIZE, most);
    for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE)
        total += weigh(load_float(type, x + i * p.column_stride), most);
    total = group_sum(scratch, THREAD, GROUP_SIZE, total);
    for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE) {
        float weight = weigh(load_float(type, x + i * p.column_stride), most);
        store_float(type, result + i * element_bytes(type), total == 0 ? 0 : weight / total);
    }
}
