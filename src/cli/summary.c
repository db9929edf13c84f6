/* Reads and summarizes tensors of any type. */
#include "cli/values.h"

#include "base/arithmetic.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>

size_t cli_element_count(const weft_tensor *tensor)
{
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++) count *= (size_t)tensor->shape[axis];
    return count;
}

cli_number cli_element(cli_reader *reader, size_t index)
{
    const weft_tensor *tensor = reader->tensor;
    if (tensor->type == WEFT_I32 || tensor->type == WEFT_I64) {
        int64_t integer =
            tensor->type == WEFT_I32 ? ((const int32_t *)tensor->data)[index] : ((const int64_t *)tensor->data)[index];
        return (cli_number){true, integer, (double)integer};
    }
    if (index - reader->first >= reader->count) {
        const weft_type_info *type = weft_type_describe(tensor->type);
        reader->first = index - index % WEFT_COUNT(reader->reals);
        reader->count =
            (size_t)weft_min(WEFT_COUNT(reader->reals), (int64_t)(cli_element_count(tensor) - reader->first));
        size_t offset = reader->first / (size_t)type->block_size * (size_t)type->block_bytes;
        weft_dequantize(tensor->type, (const char *)tensor->data + offset, reader->reals, (int64_t)reader->count, NULL);
    }
    return (cli_number){.real = reader->reals[index - reader->first]};
}

cli_number_text cli_format_number(cli_number number)
{
    cli_number_text result;
    if (number.is_integer) snprintf(result.text, sizeof result.text, "%" PRId64, number.integer);
    else snprintf(result.text, sizeof result.text, "%.9g", isnan(number.real) ? fabs(number.real) : number.real);
    return result;
}

cli_shape cli_format_position(const weft_tensor *tensor, size_t index)
{
    int64_t position[WEFT_MAX_RANK];
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        position[axis] = (int64_t)index % tensor->shape[axis];
        index /= (size_t)tensor->shape[axis];
    }
    return cli_format_shape(tensor->rank, position);
}

/* As in NumPy, the first NaN is the maximum, so that it cannot go unseen. */
static bool exceeds(cli_number a, cli_number b)
{
    return a.is_integer ? a.integer > b.integer : !isnan(b.real) && !(a.real <= b.real);
}

void cli_print_summary(const weft_tensor *tensor)
{
    enum { SHOWN = 10 };
    size_t count = cli_element_count(tensor), best = 0;
    cli_print_escaped(tensor->name);
    printf(": %s %s\n", weft_type_describe(tensor->type)->name, cli_format_shape(tensor->rank, tensor->shape).text);
    if (!count) return;

    cli_reader reader = {.tensor = tensor};
    cli_number maximum = cli_element(&reader, 0), sum = {.is_integer = maximum.is_integer};
    printf("  first:");
    for (size_t i = 0; i < count; i++) {
        cli_number number = cli_element(&reader, i);
        if (i < SHOWN) printf(" %s", cli_format_number(number).text);
        sum.real += number.real;
        sum.is_integer = sum.is_integer && WEFT_CHECKED_ADD(sum.integer, number.integer, &sum.integer);
        if (!exceeds(number, maximum)) continue;
        maximum = number;
        best = i;
    }
    printf("\n  sum: %s\n  argmax: %zu", cli_format_number(sum).text, best);
    if (tensor->rank > 1) printf(" at %s", cli_format_position(tensor, best).text);
    printf("\n  maximum: %s\n", cli_format_number(maximum).text);
}
