/* The few largest of each row: its group finds them one after another. */

KERNEL void top_few_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, PARAMETERS(gpu_rows))
{
    SHARED uint64_t scratch[GROUP_SIZE];
    int64_t row = p.header.first_group + GROUP;
    x += locate(p.x, coordinates(p.shape, row));
    uint64_t before = ~(uint64_t)0;
    for (int64_t place = 0; place < p.wanted; place++) {
        uint64_t best = 0;
        for (int64_t i = THREAD; i < p.columns; i += GROUP_SIZE) {
            uint64_t rank = rank_at(p, x, i);
            if (rank < before && rank > best) best = rank;
        }
        before = group_max_bits(scratch, THREAD, GROUP_SIZE, best);
        if (THREAD == 0) AT(uint32_t, result + p.result + 4 * (row * p.wanted + place)) = ~(uint32_t)before;
    }
}
