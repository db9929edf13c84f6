/* Loading runs of a dense row in any float or quantized type, as the file stores it. tensor/blocks.h gives the layouts.
 */

/* Weight i of a run is scale * (byte i of the two words) - offset. */
typedef struct coded_run {
    uint32_t words[2];
    float scale, offset;
} coded_run;

/* Blocks of 32 and of Q6_K are aligned to only two bytes. */
FUNCTION uint32_t load_word(GLOBAL const uint8_t *from)
{
    return (uint32_t)AT(const uint16_t, from) | (uint32_t)AT(const uint16_t, from + 2) << 16;
}

/* Adds a field of each of eight bytes to the codes, at bit `place`. */
FUNCTION coded_run with_field(coded_run run, GLOBAL const uint8_t *bytes, int shift, uint32_t mask, int place)
{
    UNROLL
    for (int i = 0; i < 2; i++) run.words[i] |= (load_word(bytes + 4 * i) >> shift & mask * 0x01010101U) << place;
    return run;
}

FUNCTION coded_run scaled_run(float scale, float offset)
{
    coded_run run = {{0, 0}, scale, offset};
    return run;
}

/* The codes count from `zero`. */
FUNCTION coded_run centred_run(float scale, float zero)
{
    return scaled_run(scale, scale * zero);
}

#define HALF_OF(field) load_half((GLOBAL const uint8_t *)&(field))

FUNCTION coded_run decode_q4_0(GLOBAL const weft_block_q4_0 *block, int i)
{
    return with_field(centred_run(HALF_OF(block->scale), 8), block->nibbles + i % 16, i / 16 * 4, 15, 0);
}

FUNCTION coded_run decode_q5_0(GLOBAL const weft_block_q5_0 *block, int i)
{
    coded_run run = with_field(centred_run(HALF_OF(block->scale), 16), block->nibbles + i % 16, i / 16 * 4, 15, 0);
    uint32_t bits = block->high_bits[i / 8];
    /* The product puts bit k of a nibble at bit 4 of byte k. */
    run.words[0] |= (bits & 15) * 0x02040810U & 0x10101010U;
    run.words[1] |= (bits >> 4) * 0x02040810U & 0x10101010U;
    return run;
}

FUNCTION coded_run decode_q8_0(GLOBAL const weft_block_q8_0 *block, int i)
{
    coded_run run = centred_run(HALF_OF(block->scale), 128);
    run = with_field(run, (GLOBAL const uint8_t *)block->codes + i, 0, 255, 0);
    run.words[0] ^= 0x80808080U;
    run.words[1] ^= 0x80808080U;
    return run;
}

FUNCTION coded_run k_run(float scale, float minimum_scale, GLOBAL const uint8_t *packed, GLOBAL const uint8_t *nibbles,
                         int i)
{
    int k = i / 32 % 4;
    int steps = i < 128 ? packed[k] & 63 : (packed[k + 8] & 15) | packed[k] >> 6 << 4;
    int minimums = i < 128 ? packed[k + 4] & 63 : packed[k + 8] >> 4 | packed[k + 4] >> 6 << 4;
    coded_run run = scaled_run(scale * (float)steps, minimum_scale * (float)minimums);
    return with_field(run, nibbles + i / 64 * 32 + i % 32, i / 32 % 2 * 4, 15, 0);
}

FUNCTION coded_run decode_q4_k(GLOBAL const weft_block_q4_k *block, int i)
{
    return k_run(HALF_OF(block->scale), HALF_OF(block->minimum_scale), block->packed_scales, block->nibbles, i);
}

FUNCTION coded_run decode_q5_k(GLOBAL const weft_block_q5_k *block, int i)
{
    coded_run run =
        k_run(HALF_OF(block->scale), HALF_OF(block->minimum_scale), block->packed_scales, block->nibbles, i);
    return with_field(run, block->high_bits + i % 32, i / 32, 1, 4);
}

FUNCTION coded_run decode_q6_k(GLOBAL const weft_block_q6_k *block, int i)
{
    coded_run run = centred_run(HALF_OF(block->scale) * (float)block->scales[i / 16], 32);
    run = with_field(run, block->nibbles + i / 128 * 64 + i % 64, i / 64 % 2 * 4, 15, 0);
    return with_field(run, block->high_pairs + i / 128 * 32 + i % 32, i / 32 % 4 * 2, 3, 4);
}

#define DECODE(name, size)                                                                                             \
    decode_##name((GLOBAL const weft_block_##name *)row + column / (size), (int)(column % (size)))

FUNCTION coded_run decode(int64_t type, GLOBAL const uint8_t *row, uint64_t column)
{
    switch (type) {
    case WEFT_Q4_0: return DECODE(q4_0, 32);
    case WEFT_Q5_0: return DECODE(q5_0, 32);
    case WEFT_Q8_0: return DECODE(q8_0, 32);
    case WEFT_Q4_K: return DECODE(q4_k, 256);
    case WEFT_Q5_K: return DECODE(q5_k, 256);
    default: return DECODE(q6_k, 256);
    }
}

FUNCTION bool is_quantized(int64_t type)
{
    return type != WEFT_F32 && type != WEFT_F16 && type != WEFT_BF16 && !is_integer(type);
}

/* Each product is exact, so this gives the host's bits however it is rounded. */
FUNCTION run_of_floats dequantize(coded_run run)
{
    run_of_floats values;
    UNROLL
    for (int i = 0; i < GPU_RUN; i++)
        values.of[i] = multiply_add(run.scale, (float)(int32_t)(run.words[i / 4] >> i % 4 * 8 & 255), -run.offset);
    return values;
}

/* The run from `column`, a multiple of GPU_RUN, which lies wholly within the row. */
FUNCTION run_of_floats load_whole_run(int64_t type, GLOBAL const uint8_t *row, int64_t column)
{
    if (type == WEFT_F32) return load_floats(row + 4 * column);
    if (type == WEFT_F16) return load_halves(row + 2 * column);
    if (type != WEFT_BF16) return dequantize(decode(type, row, (uint64_t)column));
    run_of_floats values;
    UNROLL
    for (int i = 0; i < GPU_RUN; i++) values.of[i] = load_bfloat(row + 2 * (column + i));
    return values;
}

/* The same, with zeros past the row's end. Only a row of floats can end within a run. */
FUNCTION run_of_floats load_run(int64_t type, GLOBAL const uint8_t *row, int64_t column, int64_t length)
{
    if (column + GPU_RUN <= length) return load_whole_run(type, row, column);
    run_of_floats values = {{0}};
    /* Shifting keeps every index constant, and so the run in registers. */
    for (int64_t last = length - 1; last >= column; last--) {
        UNROLL
        for (int i = GPU_RUN - 1; i > 0; i--) values.of[i] = values.of[i - 1];
        values.of[0] = load_float(type, row + last * element_bytes(type));
    }
    return values;
}

FUNCTION float dot_runs(run_of_floats a, run_of_floats b, float sum)
{
    UNROLL
    for (int i = 0; i < GPU_RUN; i++) sum = multiply_add(a.of[i], b.of[i], sum);
    return sum;
}
