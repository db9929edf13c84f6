/* Finds the last position at which each index of a scatter occurs. One pass clears those entries, and one fills them.
 */

KERNEL void claim_kernel(GLOBAL uint8_t *workspace, GLOBAL const uint8_t *indices, PARAMETERS(gpu_claim))
{
    int64_t position = POSITION(p);
    if (position >= p.count) return;
    int64_t index = load_integer(p.index_type, indices + p.indices + position * p.index_stride);
    if (index < 0 || index >= p.limit) return;
    GLOBAL int32_t *winner = (GLOBAL int32_t *)(workspace + p.winners) + index;
    if (p.clears) atomic_set(winner, 0);
    else atomic_raise(winner, (int32_t)position);
}
