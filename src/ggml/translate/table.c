/* A row for each ggml op that has a translation. */
#include "ggml/translate/rules.h"

#define ROW(op, ...) [GGML_OP_##op] = {#op, __VA_ARGS__}

static const weft_ggml_op table[GGML_OP_COUNT] = {
    ROW(ADD, weft_ggml_binary, 2, .variant = WEFT_ADD),
    ROW(ADD1, weft_ggml_binary, 2, .variant = WEFT_ADD),
    ROW(SUB, weft_ggml_binary, 2, .variant = WEFT_SUB),
    ROW(MUL, weft_ggml_binary, 2, .variant = WEFT_MUL),
    ROW(DIV, weft_ggml_binary, 2, .variant = WEFT_DIV),
    ROW(ADD_ID, weft_ggml_add_by_index, .sources = 3),
    ROW(SQR, weft_ggml_function, 1, .variant = WEFT_SQUARE),
    ROW(SQRT, weft_ggml_function, 1, .variant = WEFT_SQRT),
    ROW(LOG, weft_ggml_function, 1, .variant = WEFT_LOG),
    ROW(SIN, weft_ggml_function, 1, .variant = WEFT_SIN),
    ROW(COS, weft_ggml_function, 1, .variant = WEFT_COS),
    ROW(UNARY, weft_ggml_unary, .sources = 1),
    ROW(LEAKY_RELU, weft_ggml_leaky_relu, .sources = 1),
    ROW(GLU, weft_ggml_glu, .sources = 1),
    ROW(SCALE, weft_ggml_scale, .sources = 1),
    ROW(CLAMP, weft_ggml_clamp, .sources = 1),
    ROW(FILL, weft_ggml_fill, .sources = 0),
    ROW(ARANGE, weft_ggml_arange, .sources = 0),

    ROW(DUP, weft_ggml_copy, 1, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(CPY, weft_ggml_copy, 1, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(CONT, weft_ggml_copy, 1, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(REPEAT, weft_ggml_repeat, 1, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(CONCAT, weft_ggml_concat, .sources = 2),
    ROW(GET_ROWS, weft_ggml_get_rows, .sources = 2),
    ROW(SET_ROWS, weft_ggml_set_rows, 2, .gives = WEFT_GGML_GIVES_STATE),
    ROW(SET, weft_ggml_change_part, 2, .gives = WEFT_GGML_GIVES_STATE),
    ROW(ACC, weft_ggml_change_part, 2, .gives = WEFT_GGML_GIVES_STATE),

    ROW(SUM, weft_ggml_sum, .sources = 1),
    ROW(SUM_ROWS, weft_ggml_reduce_rows, 1, .variant = WEFT_SUM),
    ROW(MEAN, weft_ggml_reduce_rows, 1, .variant = WEFT_MEAN),
    ROW(ARGMAX, weft_ggml_argmax, .sources = 1),
    ROW(ARGSORT, weft_ggml_sort, .sources = 1),
    ROW(TOP_K, weft_ggml_sort, .sources = 1),
    ROW(NORM, weft_ggml_norm, .sources = 1),
    ROW(RMS_NORM, weft_ggml_norm, .sources = 1),
    ROW(L2_NORM, weft_ggml_l2_norm, .sources = 1),
    ROW(CUMSUM, weft_ggml_running_sum, .sources = 1),

    ROW(DIAG_MASK_INF, weft_ggml_mask_future, .sources = 1),
    ROW(DIAG_MASK_ZERO, weft_ggml_mask_future, .sources = 1),
    ROW(TRI, weft_ggml_triangle, .sources = 1),
    ROW(DIAG, weft_ggml_diagonal, .sources = 1),

    ROW(MUL_MAT, weft_ggml_mul_mat, .sources = 2),
    ROW(MUL_MAT_ID, weft_ggml_mul_mat_by_index, .sources = 3),
    ROW(OUT_PROD, weft_ggml_outer_product, .sources = 2),
    ROW(SOFT_MAX, weft_ggml_softmax, .sources = 1),
    ROW(FLASH_ATTN_EXT, weft_ggml_attention, .sources = 3),
    ROW(ROPE, weft_ggml_rope, 2, .variant = 1),
    ROW(ROPE_BACK, weft_ggml_rope, 2, .variant = -1),

    ROW(IM2COL, weft_ggml_patches, .sources = 2),
    ROW(CONV_2D, weft_ggml_convolve, .sources = 2),
    ROW(CONV_2D_DW, weft_ggml_convolve, .sources = 2),
    ROW(CONV_TRANSPOSE_1D, weft_ggml_convolve_transposed, 2, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(CONV_TRANSPOSE_2D, weft_ggml_convolve_transposed, 2, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(POOL_1D, weft_ggml_pool, 1, .variant = 1),
    ROW(POOL_2D, weft_ggml_pool, 1, .variant = 2),
    ROW(UPSCALE, weft_ggml_resize, .sources = 1),
    ROW(PAD, weft_ggml_pad, .sources = 1),
    ROW(PAD_REFLECT_1D, weft_ggml_pad, .sources = 1),
    ROW(ROLL, weft_ggml_roll, .sources = 1),
    ROW(GROUP_NORM, weft_ggml_group_norm, .sources = 1),
    ROW(TIMESTEP_EMBEDDING, weft_ggml_embed_times, .sources = 1),

    ROW(WIN_PART, weft_ggml_cut_windows, 1, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(WIN_UNPART, weft_ggml_join_windows, 1, .gives = WEFT_GGML_GIVES_VIEW),
    ROW(GET_REL_POS, weft_ggml_by_distance, .sources = 1),
    ROW(ADD_REL_POS, weft_ggml_add_distances, .sources = 3),
};

const weft_ggml_op *weft_ggml_op_of(enum ggml_op op)
{
    return (unsigned)op < GGML_OP_COUNT && table[op].rule ? &table[op] : NULL;
}
