/* Puts the parts of a split attention together in order, with a thread for each element of the result. */

KERNEL void merge_splits_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *workspace, PARAMETERS(gpu_attention))
{
    int64_t number = POSITION(p) / p.value_width, column = POSITION(p) % p.value_width, pitch = p.value_width + 2;
    if (number >= p.rows * p.heads) return;
    GLOBAL const float *parts = (GLOBAL const float *)(workspace + p.parts) + number * p.splits * pitch;
    float most = -INFINITY, total = 0, sum = 0;
    for (int64_t split = 0; split < p.splits; split++) most = fmax(most, parts[split * pitch]);
    for (int64_t split = 0; split < p.splits; split++) {
        float weight = weigh(parts[split * pitch], most);
        total = multiply_add(weight, parts[split * pitch + 1], total);
        sum = multiply_add(weight, parts[split * pitch + 2 + column], sum);
    }
    AT(float, result + p.result + 4 * POSITION(p)) = total == 0 ? 0 : sum / total;
}
