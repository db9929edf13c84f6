/* How far apart two results are, and how far rounding alone can put them. */
#ifndef WEFT_CLI_DIFFERENCE_H
#define WEFT_CLI_DIFFERENCE_H

#include "cli/values.h"

typedef struct cli_difference {
    /* The widest gap, as a share of the largest finite magnitude on either side. It is infinite where a NaN or an
     * infinity meets anything else. */
    double share;
    size_t index;
    cli_number first, second;
} cli_difference;

/* The tensors have one type and shape. */
cli_difference cli_measure_difference(const weft_tensor *first, const weft_tensor *second);

/* For a node that two devices compute from the same operands, of which the first may have had cli_round_blocks. */
double cli_tolerance(const weft_graph *graph, weft_value node, bool is_rounded);

/* Against a quantized weight, a device may round a linear's first operand to 8 bits in blocks of 32. Where that has
 * outliers, the result moves by as much as a fault would move it, but hardly at all if it is rounded so already. */
bool cli_may_round_operand(const weft_graph *graph, weft_value node);
/* `count` is whole blocks. */
void cli_round_blocks(float *values, size_t count);

#endif
