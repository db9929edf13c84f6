/* Reading a row back out of the packed layout. Packing is a kernel, since it decides how fast a model loads. */
#include "drivers/cpu/layout.h"

#include <string.h>

/* Puts a block's gathered codes back where a file has them. */
static void spread_codes(int bits, uint8_t *field)
{
    uint32_t gathered[CPU_K_GROUPS * CPU_MOST_BITS], in_file[CPU_K_GROUPS * CPU_MOST_BITS] = {0};
    size_t bytes = (size_t)bits * CPU_K_GROUPS * sizeof *gathered;
    memcpy(gathered, field, bytes);
    for (int group = 0; group < CPU_K_GROUPS; group++) {
        for (int step = 0; step < CPU_STEPS; step++) {
            uint32_t codes = 0;
            for (int i = 0; i < CPU_PACKED_PIECES; i++) {
                cpu_code_piece piece = cpu_packed_pieces[bits][step][i];
                if (piece.mask) codes ^= CPU_SHIFTED(gathered[group * bits + piece.word], piece.shift);
            }
            for (int i = 0; i < CPU_FILE_PIECES; i++) {
                cpu_code_piece piece = cpu_file_piece(bits, group, step, i);
                in_file[piece.word] |= CPU_SHIFTED(codes & CPU_IN_EACH_BYTE(piece.mask), -piece.shift);
            }
        }
    }
    memcpy(field, in_file, bytes);
}

void cpu_unpack_row(const weft_type_info *type, const uint8_t *matrix, int64_t rows, int64_t columns, int64_t row,
                    int64_t first, int64_t count, uint8_t *blocks)
{
    int64_t row_bytes = weft_bytes_of(type, columns);
    int64_t skipped = weft_bytes_of(type, first);
    int64_t bytes = weft_bytes_of(type, count);
    if (row >= rows / CPU_PANEL * CPU_PANEL) {
        memcpy(blocks, matrix + row * row_bytes + skipped, (size_t)bytes);
        return;
    }
    int64_t lane = row % CPU_PANEL;
    const uint8_t *panel = matrix + (row - lane) * row_bytes + skipped * CPU_PANEL;
    cpu_block_fields fields = cpu_fields_of(type->type);
    cpu_code_field codes = cpu_code_field_of(type->type);
    for (int64_t block = 0; block < bytes; block += type->block_bytes) {
        const uint8_t *packed = panel + block * CPU_PANEL;
        for (int at = fields.narrow_at; at < fields.narrow_at + fields.narrow_bytes; at += fields.narrow_granule)
            for (int i = 0; i < fields.narrow_granule; i++)
                blocks[block + at + i] =
                    packed[cpu_packed_place(type->type, at) * CPU_PANEL + lane * fields.narrow_granule + i];
        for (int at = fields.words_at; at < fields.words_at + fields.words_bytes; at += 4)
            memcpy(blocks + block + at, packed + cpu_packed_place(type->type, at) * CPU_PANEL + lane * 4, 4);
        if (codes.bits) spread_codes(codes.bits, blocks + block + codes.at);
    }
}
