/* Checks a segment from elsewhere: its form when it arrives, and its sizes and addresses at each launch. */
#include <weft/validate.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "device/device.h"
#include "device/step_memory.h"
#include "device/step_rules.h"

#include <string.h>

struct weft_validator {
    weft_device *device;
    const weft_segment *segment;
    double most_elements;
    weft_graph *graph;
    weft_support *answers;
    uint64_t workspace_bytes; /* at the maximums */
    int64_t *values;

    /* The last launch that passed, if `remembers`. The workspace follows the bindings. */
    bool remembers;
    int64_t *symbols;
    weft_address *bindings;
    uint64_t *sizes;
};

weft_status weft_segment_supports(weft_device *device, const weft_segment *segment, weft_support *answers,
                                  weft_error *error)
{
    weft_graph *graph = weft_rule_graph_new(error);
    weft_status status = graph ? WEFT_OK : WEFT_NO_MEMORY;
    memset(answers, 0, segment->step_count * sizeof *answers);
    for (size_t i = 0; i < segment->step_count && status == WEFT_OK; i++) {
        weft_error flaw;
        weft_segment one = *segment;
        one.steps += i;
        one.step_count = 1;
        weft_status form = weft_check_step_form(graph, segment, one.steps, &flaw);
        if (form == WEFT_OK) status = weft_device_supports(device, &one, &answers[i], error);
        else if (form == WEFT_NO_MEMORY) status = WEFT_FAIL(error, form, "%s", flaw.message);
    }
    weft_graph_free(graph);
    return status;
}

static weft_operand dense_matrix(weft_type type, int64_t rows, int64_t columns)
{
    return (weft_operand){.type = type,
                          .rank = 2,
                          .shape = {weft_fixed(rows), weft_fixed(columns)},
                          .strides = {weft_fixed(columns), weft_fixed(1)}};
}

/* A device tells its layouts only for a step, so it is asked about a linear over the piece. */
weft_status weft_check_piece(weft_device *device, const weft_weight_piece *piece, uint64_t *bytes, weft_error *error)
{
    weft_tensor tensor = {.type = piece->type, .rank = 2, .shape = {piece->rows, piece->columns}};
    size_t size = 0;
    WEFT_TRY(weft_tensor_bytes(&tensor, &size, error));
    const weft_operand operands[] = {{.type = WEFT_F32},
                                     dense_matrix(WEFT_F32, 1, piece->columns),
                                     dense_matrix(piece->type, piece->rows, piece->columns),
                                     dense_matrix(WEFT_F32, 1, piece->rows)};
    weft_step linear = {.op = WEFT_OP_LINEAR, .result = 3, .sources = {1, 2}};
    weft_segment segment = {.size = sizeof segment,
                            .operands = operands,
                            .operand_count = WEFT_COUNT(operands),
                            .steps = &linear,
                            .step_count = 1,
                            .binding_count = 1};
    weft_support answer;
    WEFT_TRY(weft_segment_supports(device, &segment, &answer, error));
    if (!size || piece->layout == WEFT_FILE_LAYOUT || answer.layouts[1] != piece->layout)
        return WEFT_FAIL(error, WEFT_INVALID, "%s has no layout %u for %lld rows of %lld in %s", device->info.name,
                         piece->layout, (long long)piece->rows, (long long)piece->columns,
                         weft_type_describe(piece->type)->name);
    *bytes = size;
    return WEFT_OK;
}

static weft_status check_answer(const weft_segment *segment, const weft_step *step, const weft_support *answer,
                                weft_error *error)
{
    const char *op = weft_op_name(step->op);
    if (!answer->supported) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the device cannot run this %s", op);
    if (segment->operands[step->result].layout != WEFT_FILE_LAYOUT)
        return WEFT_FAIL(error, WEFT_INVALID, "%s: the result is packed", op);
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        const weft_operand *source = &segment->operands[step->sources[i]];
        if (source->layout == WEFT_FILE_LAYOUT) continue;
        if (source->layout != answer->layouts[i] || source->rank != (step->op == WEFT_OP_EXPERT_LINEAR ? 3 : 2) ||
            weft_type_describe(source->type)->kind == WEFT_INTEGER)
            return WEFT_FAIL(error, WEFT_INVALID, "%s: source %d cannot be in layout %u", op, i, source->layout);
    }
    return WEFT_OK;
}

/* Asks the device about every step at `values`, and raises `*workspace_bytes` to the most that any needs. */
static weft_status ask_device(weft_validator *validator, const int64_t *values, uint64_t *workspace_bytes,
                              weft_error *error)
{
    weft_segment segment = *validator->segment;
    weft_support *answers = validator->answers;
    segment.maximums = values;
    memset(answers, 0, segment.step_count * sizeof *answers);
    WEFT_TRY(weft_device_supports(validator->device, &segment, answers, error));
    for (size_t i = 0; i < segment.step_count; i++) {
        WEFT_TRY(
            weft_prefix_error(error, check_answer(&segment, &segment.steps[i], &answers[i], error), "step %zu", i));
        if (answers[i].workspace_bytes > *workspace_bytes) *workspace_bytes = answers[i].workspace_bytes;
    }
    return WEFT_OK;
}

static weft_status admit(weft_validator *validator, weft_error *error)
{
    const weft_segment *segment = validator->segment;
    if (!(validator->graph = weft_rule_graph_new(error)) ||
        !(validator->answers = weft_allocate(segment->step_count, sizeof *validator->answers, error)) ||
        !(validator->values = weft_allocate(segment->expression_count, sizeof *validator->values, error)) ||
        !(validator->symbols = weft_allocate(segment->symbol_count, sizeof *validator->symbols, error)) ||
        !(validator->bindings = weft_allocate(segment->binding_count + 1, sizeof *validator->bindings, error)) ||
        !(validator->sizes = weft_allocate(segment->binding_count + 1, sizeof *validator->sizes, error)))
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < segment->step_count; i++)
        WEFT_TRY(weft_prefix_error(error, weft_check_step_form(validator->graph, segment, &segment->steps[i], error),
                                   "step %zu", i));
    return ask_device(validator, segment->maximums, &validator->workspace_bytes, error);
}

weft_validator *weft_validator_new(weft_device *device, const weft_segment *segment, uint64_t most_elements,
                                   weft_error *error)
{
    weft_validator *validator = weft_allocate(1, sizeof *validator, error);
    if (!validator) return NULL;
    *validator = (weft_validator){.device = device, .segment = segment, .most_elements = (double)most_elements};
    if (admit(validator, error) == WEFT_OK) return validator;
    weft_validator_free(validator);
    return NULL;
}

void weft_validator_free(weft_validator *validator)
{
    if (!validator) return;
    weft_graph_free(validator->graph);
    weft_free(validator->answers);
    weft_free(validator->values);
    weft_free(validator->symbols);
    weft_free(validator->bindings);
    weft_free(validator->sizes);
    weft_free(validator);
}

/* weft_evaluate, for expressions that nobody has bounded. */
static weft_status evaluate(const weft_segment *segment, const int64_t *symbols, int64_t *values, weft_error *error)
{
    for (size_t i = 0; i < segment->expression_count; i++) {
        const weft_expression *expression = &segment->expressions[i];
        int64_t a = weft_dim_value(expression->a, values), b = weft_dim_value(expression->b, values);
        bool fits = true;
        switch (expression->kind) {
        case WEFT_EXPRESSION_SYMBOL: values[i] = symbols[expression->constant]; break;
        case WEFT_EXPRESSION_QUOTIENT: values[i] = weft_floor_div(a, expression->constant); break;
        case WEFT_EXPRESSION_PRODUCT: fits = WEFT_CHECKED_MUL(a, b, &values[i]); break;
        case WEFT_EXPRESSION_SUM:
            fits = WEFT_CHECKED_MUL(expression->constant, a, &values[i]) && WEFT_CHECKED_ADD(values[i], b, &values[i]);
        }
        if (!fits || values[i] > segment->maximums[i])
            return WEFT_FAIL(error, WEFT_INVALID, "expression %zu %s", i, fits ? "passes its maximum" : "overflows");
    }
    return WEFT_OK;
}

static weft_status check_sizes(const weft_validator *validator, weft_error *error)
{
    for (size_t i = 0; i < validator->segment->step_count; i++) {
        const weft_step *step = &validator->segment->steps[i];
        for (int j = 0; j <= WEFT_MAX_SOURCES; j++) {
            const weft_operand *operand =
                &validator->segment->operands[j < WEFT_MAX_SOURCES ? step->sources[j] : step->result];
            for (int axis = 0; axis < operand->rank; axis++)
                if (weft_dim_value(operand->shape[axis], validator->values) < 0)
                    return WEFT_FAIL(error, WEFT_INVALID, "step %zu: a size is negative", i);
            if (weft_operand_reach(operand, validator->values) > validator->most_elements)
                return WEFT_FAIL(error, WEFT_INVALID, "step %zu: an operand has more than %.0f elements", i,
                                 validator->most_elements);
        }
        weft_status status =
            weft_check_step_shapes(validator->graph, validator->segment, step, validator->values, error);
        WEFT_TRY(weft_prefix_error(error, status, "step %zu", i));
    }
    return WEFT_OK;
}

static weft_status check_memory(weft_validator *validator, weft_error *error)
{
    const weft_segment *segment = validator->segment;
    size_t count = segment->binding_count;
    weft_launch_memory launch = {validator->values,          validator->bindings,
                                 validator->sizes,           validator->bindings[count],
                                 validator->workspace_bytes, validator->device->info.alignment};
    /* Needs should only fall with the sizes, but the sender chose the maximums, so that is not relied on. */
    WEFT_TRY(ask_device(validator, validator->values, &launch.workspace_bytes, error));
    for (size_t i = 0; i < count; i++)
        if (validator->bindings[i].offset > validator->sizes[i])
            return WEFT_FAIL(error, WEFT_INVALID, "binding %zu lies outside its buffer", i);
    if (launch.workspace.offset % launch.alignment ||
        !weft_range_fits(launch.workspace.offset, launch.workspace_bytes, validator->sizes[count]))
        return WEFT_FAIL(error, WEFT_INVALID, "the workspace must be aligned, and have %llu bytes",
                         (unsigned long long)launch.workspace_bytes);
    for (size_t i = 0; i < segment->step_count; i++)
        WEFT_TRY(weft_prefix_error(error, weft_check_step_memory(segment, &segment->steps[i], &launch, error),
                                   "step %zu", i));
    return WEFT_OK;
}

static void note(weft_validator *validator, void *kept, const void *given, size_t bytes)
{
    if (!bytes || memcmp(kept, given, bytes) == 0) return;
    memcpy(kept, given, bytes);
    validator->remembers = false;
}

weft_status weft_validator_check(weft_validator *validator, const weft_launch *launch, const uint64_t *sizes,
                                 weft_error *error)
{
    const weft_segment *segment = validator->segment;
    size_t count = segment->binding_count;
    note(validator, validator->symbols, launch->symbols, segment->symbol_count * sizeof *launch->symbols);
    note(validator, validator->bindings, launch->bindings, count * sizeof *launch->bindings);
    note(validator, validator->bindings + count, &launch->workspace, sizeof launch->workspace);
    note(validator, validator->sizes, sizes, (count + 1) * sizeof *sizes);
    if (validator->remembers) return WEFT_OK;
    WEFT_TRY(evaluate(segment, validator->symbols, validator->values, error));
    WEFT_TRY(check_sizes(validator, error));
    WEFT_TRY(check_memory(validator, error));
    validator->remembers = true;
    return WEFT_OK;
}
