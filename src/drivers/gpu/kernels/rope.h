/* Rotary embeddings, with a thread for each pair and for each element past the pairs. */

KERNEL void rope_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *x, GLOBAL const uint8_t *cosines,
                        GLOBAL const uint8_t *sines, PARAMETERS(gpu_rope))
{
    int64_t head = POSITION(p) / (p.width - p.pairs), i = POSITION(p) % (p.width - p.pairs), row = head / p.heads;
    if (row >= p.rows) return;
    GLOBAL const float *from =
        (GLOBAL const float *)(x + p.x + row * p.x_row_stride + head % p.heads * p.x_head_stride);
    GLOBAL float *to = (GLOBAL float *)(result + p.result) + head * p.width;
    if (i >= p.pairs) {
        to[p.pairs + i] = from[p.pairs + i];
        return;
    }
    int64_t first = p.pairing == WEFT_ROPE_HALVES ? i : 2 * i;
    int64_t second = first + (p.pairing == WEFT_ROPE_HALVES ? p.pairs : 1);
    float cosine = AT(const float, cosines + p.cosines + row * p.cosine_stride + 4 * i);
    float sine = AT(const float, sines + p.sines + row * p.sine_stride + 4 * i);
    float a = from[first], b = from[second];
    to[first] = a * cosine - b * sine;
    to[second] = a * sine + b * cosine;
}
