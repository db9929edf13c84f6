/* A segment as bytes: its five counts, and then its expressions, its operands from number 1 on, and its steps.
 *
 * Every number is a varint, and a signed one is first folded so that its sign is the lowest bit. A dimension is its
 * expression's number, and after a 0, its constant. */
#include <weft/validate.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/writer.h"
#include "device/step_rules.h"
#include "graph/codec.h"

static void put_signed(weft_writer *out, int64_t number)
{
    weft_write_varint(out, weft_fold_sign(number));
}

static void put_dim(weft_writer *out, weft_dim dim)
{
    weft_write_varint(out, dim.expression);
    if (!dim.expression) put_signed(out, dim.constant);
}

static void put_operand(weft_writer *out, const weft_operand *operand)
{
    const uint64_t numbers[] = {operand->type, operand->layout, operand->binding, (uint64_t)operand->rank,
                                operand->base};
    for (size_t i = 0; i < WEFT_COUNT(numbers); i++) weft_write_varint(out, numbers[i]);
    put_dim(out, operand->offset);
    for (int axis = 0; axis < operand->rank; axis++) {
        put_dim(out, operand->shape[axis]);
        put_dim(out, operand->strides[axis]);
    }
}

static void put_step(weft_writer *out, weft_step step)
{
    int source_count = WEFT_MAX_SOURCES;
    while (source_count && !step.sources[source_count - 1]) source_count--;
    weft_write_varint(out, step.op);
    weft_write_varint(out, step.result);
    weft_write_varint(out, (uint64_t)source_count);
    for (int i = 0; i < source_count; i++) weft_write_varint(out, step.sources[i]);
    /* A dimension has padding, which could hold anything. */
    const weft_dim *dim = weft_attribute_dim(step.op, &step.attributes);
    if (dim) put_dim(out, *dim);
    for (size_t i = 0; !dim && i < WEFT_COUNT(step.attributes.bits); i++)
        weft_write_varint(out, step.attributes.bits[i]);
}

void *weft_segment_encode(const weft_segment *segment, size_t *bytes, weft_error *error)
{
    weft_writer out = {0};
    const size_t counts[] = {segment->symbol_count, segment->expression_count, segment->operand_count,
                             segment->step_count, segment->binding_count};
    for (size_t i = 0; i < WEFT_COUNT(counts); i++) weft_write_varint(&out, counts[i]);
    for (size_t i = 0; i < segment->expression_count; i++) {
        weft_write_varint(&out, segment->expressions[i].kind);
        put_signed(&out, segment->expressions[i].constant);
        put_dim(&out, segment->expressions[i].a);
        put_dim(&out, segment->expressions[i].b);
        put_signed(&out, segment->maximums[i]);
    }
    for (size_t i = 1; i < segment->operand_count; i++) put_operand(&out, &segment->operands[i]);
    for (size_t i = 0; i < segment->step_count; i++) put_step(&out, segment->steps[i]);
    *bytes = out.count;
    if (weft_writer_status(&out, error) == WEFT_OK) return out.items;
    weft_free(out.items);
    return NULL;
}

typedef struct decoder {
    weft_cursor cursor;
    const char *wrong; /* the first thing that was out of range, after which nothing more is read */
} decoder;

static void expect(decoder *in, bool condition, const char *what)
{
    if (condition || in->cursor.ran_out) return;
    in->wrong = what;
    in->cursor.ran_out = true;
}

static uint32_t read_below(decoder *in, uint64_t limit, const char *what)
{
    uint64_t number = weft_cursor_varint(&in->cursor);
    expect(in, number < limit, what);
    return number < limit ? (uint32_t)number : 0;
}

static int64_t read_signed(decoder *in)
{
    return weft_unfold_sign(weft_cursor_varint(&in->cursor));
}

static weft_dim read_dim(decoder *in, size_t expression_count)
{
    uint32_t expression = read_below(in, expression_count + 1, "a dimension's expression");
    return (weft_dim){expression ? 0 : read_signed(in), expression};
}

static void read_expression(decoder *in, size_t symbol_count, size_t index, weft_expression *expression)
{
    expression->kind = read_below(in, WEFT_EXPRESSION_SUM + 1, "an expression's kind");
    expression->constant = read_signed(in);
    expression->a = read_dim(in, index);
    expression->b = read_dim(in, index);
    expect(in, expression->kind != WEFT_EXPRESSION_SYMBOL || (uint64_t)expression->constant < symbol_count, "a symbol");
    expect(in, expression->kind != WEFT_EXPRESSION_QUOTIENT || expression->constant > 0, "a divisor");
}

static void read_operand(decoder *in, const weft_segment *segment, weft_operand *operand)
{
    operand->type = read_below(in, INT32_MAX, "a type");
    operand->layout = read_below(in, UINT32_MAX + 1ULL, "a layout");
    operand->binding = read_below(in, segment->binding_count, "a binding");
    operand->rank = (int32_t)read_below(in, WEFT_MAX_RANK + 1, "a rank");
    operand->base = weft_cursor_varint(&in->cursor);
    operand->offset = read_dim(in, segment->expression_count);
    for (int axis = 0; axis < operand->rank; axis++) {
        operand->shape[axis] = read_dim(in, segment->expression_count);
        operand->strides[axis] = read_dim(in, segment->expression_count);
    }
}

static void read_step(decoder *in, const weft_segment *segment, weft_step *step)
{
    step->op = read_below(in, INT32_MAX, "an op");
    step->result = read_below(in, segment->operand_count, "a result");
    uint32_t source_count = read_below(in, WEFT_MAX_SOURCES + 1, "a count of sources");
    for (uint32_t i = 0; i < source_count; i++) step->sources[i] = read_below(in, segment->operand_count, "a source");
    weft_dim *dim = weft_attribute_dim(step->op, &step->attributes);
    if (dim) *dim = read_dim(in, segment->expression_count);
    for (size_t i = 0; !dim && i < WEFT_COUNT(step->attributes.bits); i++)
        step->attributes.bits[i] = weft_cursor_varint(&in->cursor);
}

/* The arrays follow the segment in one allocation. */
static weft_segment *read_arrays(decoder *in, weft_segment counts, weft_error *error)
{
    size_t bytes = sizeof counts + counts.expression_count * (sizeof(weft_expression) + sizeof(int64_t)) +
                   counts.operand_count * sizeof(weft_operand) + counts.step_count * sizeof(weft_step);
    weft_segment *segment = weft_allocate(1, bytes, error);
    if (!segment) return NULL;
    weft_expression *expressions = (weft_expression *)(segment + 1);
    int64_t *maximums = (int64_t *)(expressions + counts.expression_count);
    weft_operand *operands = (weft_operand *)(maximums + counts.expression_count);
    weft_step *steps = (weft_step *)(operands + counts.operand_count);
    *segment = counts;
    segment->expressions = expressions;
    segment->maximums = maximums;
    segment->operands = operands;
    segment->steps = steps;
    for (size_t i = 0; i < counts.expression_count; i++) {
        read_expression(in, counts.symbol_count, i, &expressions[i]);
        maximums[i] = read_signed(in);
    }
    for (size_t i = 1; i < counts.operand_count; i++) read_operand(in, segment, &operands[i]);
    for (size_t i = 0; i < counts.step_count; i++) read_step(in, segment, &steps[i]);
    expect(in, in->cursor.offset == in->cursor.bytes, "its length");
    return segment;
}

weft_segment *weft_segment_decode(const void *data, size_t bytes, weft_error *error)
{
    enum { LEAST_ITEM_BYTES = 4 };
    decoder in = {.cursor = weft_cursor_over(data, bytes)};
    weft_segment counts = {.size = sizeof counts};
    size_t *const fields[] = {&counts.symbol_count, &counts.expression_count, &counts.operand_count, &counts.step_count,
                              &counts.binding_count};
    for (size_t i = 0; i < WEFT_COUNT(fields); i++) *fields[i] = read_below(&in, WEFT_MAX_SEGMENT_ITEMS + 1, "a count");
    expect(&in, counts.operand_count > 0, "the count of operands");
    weft_segment *segment = NULL;
    size_t items = counts.expression_count + counts.operand_count - 1 + counts.step_count;
    if (weft_cursor_holds(&in.cursor, items, LEAST_ITEM_BYTES)) {
        segment = read_arrays(&in, counts, error);
        if (!segment || !in.cursor.ran_out) return segment;
    }
    weft_free(segment);
    if (in.wrong) weft_fail(error, WEFT_CORRUPT, "the segment is damaged: %s is out of range", in.wrong);
    else weft_fail(error, WEFT_CORRUPT, "the segment is cut short");
    return NULL;
}
