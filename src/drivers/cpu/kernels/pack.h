/* Interleaves rows into the packed layout. */
#ifndef WEFT_DRIVERS_CPU_KERNELS_PACK_H
#define WEFT_DRIVERS_CPU_KERNELS_PACK_H

#include "drivers/cpu/kernels/decode.h"

/* Bytes `begin` to `end` of LANES rows, which start at lane `lane` of `width`. */
INLINE void pack_granules(const uint8_t *const rows[LANES], int64_t begin, int64_t end, int granule, int64_t lane,
                          int64_t width, uint8_t *packed)
{
    packed += lane * granule;
    for (; begin + 16 <= end; begin += 16) {
        words columns[4];
        transpose_words(rows, begin, columns);
        UNROLL
        for (int i = 0; i < 4; i++) {
            uint8_t *to = packed + (begin + 4 * i) * width;
            if (granule == 4) store(to, (floats)columns[i]);
            else store_split_halves(columns[i], to, to + 2 * width);
        }
    }
    for (; begin < end; begin += granule) UNROLL
    for (int row = 0; row < LANES; row++)
        memcpy(packed + begin * width + row * granule, rows[row] + begin, (size_t)granule);
}

INLINE void store_step(int bits, int step, words codes, words gathered[CPU_MOST_BITS])
{
    const cpu_code_piece *pieces = cpu_packed_pieces[bits][step];
    if (pieces[1].mask) codes ^= gathered_codes(bits, gathered, sizeof *gathered, step);
    UNROLL
    for (int i = 0; i < CPU_PACKED_PIECES; i++)
        if (pieces[i].mask)
            gathered[pieces[i].word] |= CPU_SHIFTED(codes & CPU_IN_EACH_BYTE(pieces[i].mask), -pieces[i].shift);
}

/* Moves the codes of a block of LANES rows, whose words lie `stride` apart, to where codes.h says. */
INLINE void gather_codes(int bits, uint8_t *field, int64_t stride)
{
    words in_file[CPU_K_GROUPS * CPU_MOST_BITS];
    for (int i = 0; i < CPU_K_GROUPS * bits; i++) in_file[i] = load_words(field + i * stride);
    UNROLL
    for (int group = 0; group < CPU_K_GROUPS; group++) {
        words gathered[CPU_MOST_BITS] = {0};
        UNROLL
        for (int turn = 0; turn < 2 * STEPS; turn++) {
            int step = turn % STEPS;
            if ((cpu_packed_pieces[bits][step][1].mask != 0) != turn / STEPS) continue;
            words codes = {0};
            UNROLL
            for (int i = 0; i < CPU_FILE_PIECES; i++) {
                cpu_code_piece piece = cpu_file_piece(bits, group, step, i);
                codes |= CPU_SHIFTED(in_file[piece.word], piece.shift) & CPU_IN_EACH_BYTE(piece.mask);
            }
            store_step(bits, step, codes, gathered);
        }
        UNROLL
        for (int i = 0; i < bits; i++, field += stride) store(field, (floats)gathered[i]);
    }
}

/* Some of the bytes of the block that starts at `block`, which stay together when it is turned. */
INLINE void pack_run(weft_type type, const uint8_t *const rows[LANES], int64_t block, int at, int bytes, int granule,
                     int64_t lane, int64_t width, uint8_t *packed)
{
    pack_granules(rows, block + at, block + at + bytes, granule, lane, width,
                  packed + (cpu_packed_place(type, at) - at) * width);
}

INLINE void pack(weft_type type, const uint8_t *first_row, int64_t row_stride, int64_t count, int64_t bytes,
                 int64_t width, uint8_t *packed)
{
    cpu_block_fields fields = cpu_fields_of(type);
    cpu_code_field codes = cpu_code_field_of(type);
    for (int64_t lane = 0; lane < width; lane += LANES) {
        const uint8_t *rows[LANES];
        UNROLL
        for (int row = 0; row < LANES; row++) rows[row] = first_row + weft_min(lane + row, count - 1) * row_stride;
        if (!fields.narrow_bytes || !fields.words_bytes) {
            pack_granules(rows, 0, bytes, fields.narrow_bytes + fields.words_bytes, lane, width, packed);
            continue;
        }
        for (int64_t block = 0; block < bytes; block += fields.narrow_bytes + fields.words_bytes) {
            pack_run(type, rows, block, fields.narrow_at, fields.narrow_bytes, fields.narrow_granule, lane, width,
                     packed);
            /* Turning a block cuts its words in two. */
            int before = codes.bits ? codes.at + 4 * CPU_K_GROUPS * codes.bits - fields.words_at : fields.words_bytes;
            pack_run(type, rows, block, fields.words_at, before, 4, lane, width, packed);
            pack_run(type, rows, block, fields.words_at + before, fields.words_bytes - before, 4, lane, width, packed);
            if (codes.bits)
                gather_codes(codes.bits, packed + (block + cpu_packed_place(type, codes.at)) * width + 4 * lane,
                             4 * width);
        }
    }
}

#endif
