/* Dimensions and shapes in words. */
#include "graph/text.h"

#include "graph/dims.h"

#include <stdarg.h>
#include <stdio.h>

void weft_text_add(weft_text *text, const char *format, ...)
{
    size_t room = sizeof text->characters - text->length;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text->characters + text->length, room, format, arguments);
    va_end(arguments);
    if (length > 0) text->length += (size_t)length < room ? (size_t)length : room - 1;
}

/* What is still to be written: `before`, then a dimension. */
typedef struct piece {
    const char *before;
    weft_dim dim;
} piece;

void weft_text_add_dim(weft_text *text, const weft_symbol_entry *symbols, const weft_expression *expressions,
                       weft_dim dim)
{
    piece pending[32] = {{"", dim}};
    for (size_t count = 1; count > 0 && text->length + 1 < sizeof text->characters;) {
        piece next = pending[--count];
        const weft_expression *expression = next.dim.expression ? &expressions[next.dim.expression - 1] : NULL;
        weft_text_add(text, "%s", next.before);
        if (!expression) {
            weft_text_add(text, "%lld", (long long)next.dim.constant);
        } else if (expression->kind == WEFT_EXPRESSION_SYMBOL) {
            weft_text_add(text, "%.*s", (int)sizeof text->characters, symbols[expression->constant].name);
        } else if (count + 2 > WEFT_COUNT(pending)) {
            weft_text_add(text, "...");
        } else if (expression->kind == WEFT_EXPRESSION_QUOTIENT) {
            pending[count++] = (piece){")/", weft_fixed(expression->constant)};
            pending[count++] = (piece){"(", expression->a};
        } else if (expression->kind == WEFT_EXPRESSION_PRODUCT) {
            pending[count++] = (piece){"*", expression->b};
            pending[count++] = (piece){"", expression->a};
        } else {
            if (expression->constant != 1) weft_text_add(text, "%lld*", (long long)expression->constant);
            if (!weft_dim_is(expression->b, 0)) pending[count++] = (piece){" + ", expression->b};
            pending[count++] = (piece){"", expression->a};
        }
    }
}

void weft_text_add_shape(weft_text *text, const weft_symbol_entry *symbols, const weft_expression *expressions,
                         const weft_shape *shape)
{
    weft_text_add(text, "[");
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axis) weft_text_add(text, ", ");
        weft_text_add_dim(text, symbols, expressions, shape->dims[axis]);
    }
    weft_text_add(text, "]");
}

void weft_text_add_symbols(weft_text *text, const weft_symbol_entry *symbols, const int64_t *values, size_t count)
{
    size_t start = text->length;
    for (size_t i = 0; i < count; i++)
        if (values[i] >= 0)
            weft_text_add(text, "%s%.200s = %lld", text->length > start ? ", " : ", with ", symbols[i].name,
                          (long long)values[i]);
}

weft_text weft_tensor_text(weft_type type, int rank, const int64_t *shape)
{
    weft_text text = {0};
    const weft_type_info *info = weft_type_describe(type);
    if (info) weft_text_add(&text, "%s [", info->name);
    else weft_text_add(&text, "type %d [", (int)type);
    for (int axis = 0; axis < rank && axis < WEFT_MAX_RANK; axis++)
        weft_text_add(&text, "%s%lld", axis ? ", " : "", (long long)shape[axis]);
    weft_text_add(&text, "]");
    return text;
}
