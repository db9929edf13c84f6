/* The many largest of each row: each element's thread counts the elements that come before it. */

KERNEL void top_many_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, PARAMETERS(gpu_rows))
{
    int64_t row = POSITION(p) / p.columns, column = POSITION(p) % p.columns, place = 0;
    if (row >= p.rows) return;
    x += locate(p.x, coordinates(p.shape, row));
    uint64_t own = rank_at(p, x, column);
    for (int64_t i = 0; i < p.columns && place < p.wanted; i++) place += rank_at(p, x, i) > own;
    if (place < p.wanted) AT(int32_t, result + p.result + 4 * (row * p.wanted + place)) = (int32_t)column;
}
