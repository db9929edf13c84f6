/* Turns a literal or an .npy file into a value of an input's type. */
#include "cli/values.h"

#include "base/error.h"
#include "base/memory.h"

#include <weft/npy.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* ---- Literals: "1,2,3", or with brackets as NumPy and JSON print them, "[[1, 2], [3, 4]]" ---- */

typedef struct literal {
    const char *next;
    WEFT_ARRAY(cli_number) numbers;
    int rank;                     /* the depth of the first innermost list; 0 until that is met */
    int64_t shape[WEFT_MAX_RANK]; /* one more than the length of the lists at each depth; 0 until one has ended */
} literal;

static bool skip_space(literal *text)
{
    size_t length = strspn(text->next, " \t\r\n");
    text->next += length;
    return length > 0;
}

static weft_status refuse_text(const literal *text, weft_error *error)
{
    if (!*text->next) return WEFT_FAIL(error, WEFT_INVALID, "the numbers end too soon");
    return WEFT_FAIL(error, WEFT_INVALID, "expected numbers such as 1,2,3 or an .npy file, and found \"%.40s\"",
                     text->next);
}

static weft_status read_number(literal *text, weft_error *error)
{
    char *end = NULL, *integer_end = NULL;
    errno = 0;
    cli_number number = {.real = strtod(text->next, &end)};
    if (end == text->next) return refuse_text(text, error);
    if (errno && isinf(number.real))
        return WEFT_FAIL(error, WEFT_INVALID, "%.*s is too large for any type", (int)(end - text->next), text->next);
    errno = 0;
    number.integer = strtoll(text->next, &integer_end, 10);
    number.is_integer = integer_end == end && !errno;
    text->next = end;
    return WEFT_APPEND(text->numbers, number, error);
}

/* Reads the items of a list up to its `closer`. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than WEFT_MAX_RANK */
static weft_status read_list(literal *text, int depth, char closer, weft_error *error)
{
    if (depth == WEFT_MAX_RANK) return WEFT_FAIL(error, WEFT_INVALID, "a value has at most %d axes", WEFT_MAX_RANK);
    skip_space(text);
    bool is_nested = closer && *text->next == '[';
    if (!is_nested && !text->rank) text->rank = depth + 1;
    int64_t length = 0;
    for (; *text->next != closer; length++) {
        if (is_nested && *text->next != '[') return refuse_text(text, error);
        text->next += is_nested;
        WEFT_TRY(is_nested ? read_list(text, depth + 1, ']', error) : read_number(text, error));
        bool is_parted = skip_space(text);
        if (*text->next == ',') text->next++;
        else if (!is_parted && *text->next != closer) return refuse_text(text, error);
        skip_space(text);
    }
    text->next += closer != 0;
    if ((!is_nested && text->rank != depth + 1) || (text->shape[depth] && text->shape[depth] != length + 1))
        return WEFT_FAIL(error, WEFT_INVALID, "the lists in brackets differ in length or depth");
    text->shape[depth] = length + 1;
    return WEFT_OK;
}

static weft_status read_literal(literal *text, weft_error *error)
{
    skip_space(text);
    bool is_bracketed = *text->next == '[';
    text->next += is_bracketed;
    WEFT_TRY(read_list(text, 0, is_bracketed ? ']' : '\0', error));
    skip_space(text);
    return *text->next ? refuse_text(text, error) : WEFT_OK;
}

/* A flat list fills any shape in row-major order, if that leaves only one size open. */
static weft_status shape_literal(const literal *text, const weft_graph *graph, weft_shape declared, weft_tensor *tensor,
                                 weft_error *error)
{
    tensor->rank = text->rank;
    for (int axis = 0; axis < text->rank; axis++) tensor->shape[axis] = text->shape[axis] - 1;
    if (text->rank > 1 || declared.rank == 1) return WEFT_OK;
    int64_t left = tensor->shape[0];
    int open_axes = 0, open_axis = 0;
    bool divides = true;
    tensor->rank = declared.rank;
    for (int axis = 0; axis < declared.rank; axis++) {
        int64_t size = tensor->shape[axis] = declared.dims[axis].constant;
        if (declared.dims[axis].expression) {
            open_axes++;
            open_axis = axis;
        } else if (size && left % size == 0) {
            left /= size;
        } else {
            divides = false;
        }
    }
    if (open_axes) tensor->shape[open_axis] = left;
    if (open_axes < 2 && (divides || !left) && cli_element_count(tensor) == text->numbers.count) return WEFT_OK;
    char shape[200];
    weft_shape_text(graph, declared, shape, sizeof shape);
    if (open_axes > 1)
        return WEFT_FAIL(error, WEFT_INVALID, "a flat list leaves the shape %s open; use brackets, as in [[1,2],[3,4]]",
                         shape);
    return WEFT_FAIL(error, WEFT_INVALID, "a list of %zu cannot fill the shape %s", text->numbers.count, shape);
}

/* ---- To the input's type ---- */

/* A double from 2^53 up may be another whole number's rounding. */
static bool store_integer(cli_number number, weft_tensor *tensor, size_t index)
{
    if (!number.is_integer && !(fabs(number.real) < 0x1p53 && number.real == trunc(number.real))) return false;
    int64_t integer = number.is_integer ? number.integer : (int64_t)number.real;
    if (tensor->type == WEFT_I64) ((int64_t *)tensor->data)[index] = integer;
    else ((int32_t *)tensor->data)[index] = (int32_t)integer;
    return tensor->type == WEFT_I64 || integer == (int32_t)integer;
}

static bool fits_real(double real, const weft_type_info *type)
{
    const double largest_half = 65504; /* a block's scale is an F16 */
    if (type->kind == WEFT_QUANTIZED) return fabs(real) <= largest_half;
    if (!isfinite(real) || fabs(real) <= largest_half) return true;
    float rounded = (float)real, stored = 0;
    weft_quantize(type->type, &rounded, &stored, 1, NULL);
    weft_dequantize(type->type, &stored, &rounded, 1, NULL);
    return isfinite(rounded);
}

/* Takes the numbers from `file` if there is one. */
static weft_status convert(const cli_number *numbers, const weft_tensor *file, weft_tensor *tensor, weft_error *error)
{
    WEFT_TRY(weft_tensor_bytes(tensor, &tensor->bytes, error));
    if (!(tensor->data = weft_allocate(tensor->bytes, 1, error))) return WEFT_NO_MEMORY;
    if (file && file->type == tensor->type) {
        if (tensor->bytes) memcpy(tensor->data, file->data, tensor->bytes);
        return WEFT_OK;
    }
    const weft_type_info *type = weft_type_describe(tensor->type);
    cli_reader reader = {.tensor = file};
    float block[WEFT_COUNT(reader.reals)];
    size_t block_size = (size_t)type->block_size;
    for (size_t i = 0, count = cli_element_count(tensor); i < count; i++) {
        cli_number number = file ? cli_element(&reader, i) : numbers[i];
        bool is_integer = type->kind == WEFT_INTEGER;
        if (is_integer ? !store_integer(number, tensor, i) : !fits_real(number.real, type))
            return WEFT_FAIL(error, WEFT_INVALID, "element %zu is %s, which does not fit %s%s", i,
                             cli_format_number(number).text, type->name,
                             is_integer && !number.is_integer ? " (a float must be whole, and below 2^53)" : "");
        block[i % block_size] = (float)number.real;
        if (is_integer || (i + 1) % block_size) continue;
        char *destination = (char *)tensor->data + i / block_size * (size_t)type->block_bytes;
        WEFT_TRY(weft_quantize(tensor->type, block, destination, type->block_size, error));
    }
    return WEFT_OK;
}

static weft_status read_file(const char *path, weft_tensor *tensor, weft_error *error)
{
    weft_npy *npy = weft_npy_open(path, error);
    if (!npy) return error->code;
    const weft_tensor *array = weft_npy_tensor(npy);
    tensor->rank = array->rank;
    memcpy(tensor->shape, array->shape, sizeof tensor->shape);
    weft_status status = convert(NULL, array, tensor, error);
    if (status == WEFT_OK && weft_npy_is_rounded(npy) && weft_type_describe(tensor->type)->kind == WEFT_INTEGER)
        status = WEFT_FAIL(error, WEFT_INVALID,
                           "an element is no whole number that float32 holds; save the array as integers");
    weft_npy_close(npy);
    return weft_prefix_error(error, status, "%s", path);
}

static bool names_a_file(const char *text)
{
    const char *dot = strrchr(text, '.');
    return (dot && strcasecmp(dot, ".npy") == 0) || access(text, F_OK) == 0;
}

weft_status cli_read_input(const weft_graph *graph, weft_named_value input, const char *text, weft_tensor *tensor,
                           weft_error *error)
{
    *tensor = (weft_tensor){.name = input.name, .type = weft_type_of(graph, input.value)};
    literal given = {.next = text};
    weft_status status = read_literal(&given, error);
    if (status == WEFT_INVALID && names_a_file(text)) {
        status = read_file(text, tensor, error);
    } else {
        if (status == WEFT_OK) status = shape_literal(&given, graph, weft_shape_of(graph, input.value), tensor, error);
        if (status == WEFT_OK) status = convert(given.numbers.items, NULL, tensor, error);
    }
    weft_free(given.numbers.items);
    return weft_prefix_error(error, status, "input '%s'", input.name);
}
