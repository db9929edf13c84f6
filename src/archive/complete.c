/* Completes a run's inputs and symbols from those that are given, by running an archive's defaults. */
#include "archive/archive.h"
#include "base/error.h"
#include "base/holdings.h"
#include "graph/dims.h"
#include "graph/text.h"

#include <weft/session.h>
#include <weft/structure.h>

#include <string.h>

enum { UNKNOWN = -1 };

typedef struct completion {
    weft_arguments arguments; /* first, so that the caller's pointer is this one */
    const weft_graph *graph;
    int64_t *symbols;
    WEFT_ARRAY(weft_tensor) inputs;
    weft_map input_by_name;
    weft_holdings holdings;
} completion;

/* Zeroed memory that lives as long as the arguments. */
static void *hold_items(completion *c, size_t count, size_t item_bytes, weft_error *error)
{
    return weft_hold(&c->holdings, weft_allocate(count, item_bytes, error), error);
}

static const weft_tensor *known_input(const completion *c, const char *name)
{
    uint32_t index = weft_map_get_name(&c->input_by_name, name);
    return index == WEFT_MAP_ABSENT ? NULL : &c->inputs.items[index];
}

/* The symbol that an output of the defaults is for, or WEFT_MAP_ABSENT if it is for an input. */
static uint32_t symbol_of_output(const completion *c, const char *name)
{
    size_t prefix = strlen(WEFT_SYMBOL_PREFIX);
    if (strncmp(name, WEFT_SYMBOL_PREFIX, prefix) != 0) return WEFT_MAP_ABSENT;
    return weft_map_get_name(&c->graph->symbol_by_name, name + prefix);
}

static weft_status set_symbol(completion *c, uint32_t symbol, int64_t value, weft_error *error)
{
    if (c->symbols[symbol] != UNKNOWN) return WEFT_OK;
    c->symbols[symbol] = value;
    return weft_check_symbol(&c->graph->symbols.items[symbol], value, error);
}

static weft_status reject_input(const completion *c, const weft_tensor *tensor, const weft_node *node,
                                weft_error *error)
{
    char shape[300];
    weft_text given = weft_tensor_text(tensor->type, tensor->rank, tensor->shape);
    weft_text symbols = {0};
    weft_text_add_symbols(&symbols, c->graph->symbols.items, c->symbols, c->graph->symbols.count);
    return WEFT_FAIL(error, WEFT_INVALID, "input '%.200s' is %s, but must be %s %s%s", tensor->name, given.characters,
                     weft_type_describe(node->type)->name, weft_shape_text(c->graph, node->shape, shape, sizeof shape),
                     symbols.characters);
}

/* Sizes that are neither a constant nor a symbol wait until every symbol is known. */
static weft_status add_input(completion *c, weft_tensor tensor, weft_error *error)
{
    const weft_node *node = &c->graph->nodes.items[weft_graph_find(c->graph, tensor.name).node];
    if (node->op != WEFT_OP_INPUT || !node->named || strcmp(node->name, tensor.name) != 0)
        return WEFT_FAIL(error, WEFT_NOT_FOUND, "the graph has no input '%.200s'", tensor.name ? tensor.name : "");
    if (known_input(c, tensor.name))
        return WEFT_FAIL(error, WEFT_INVALID, "input '%.200s' is given twice", tensor.name);
    if (tensor.type != node->type || tensor.rank != node->shape.rank) return reject_input(c, &tensor, node, error);
    for (int axis = 0; axis < tensor.rank; axis++) {
        weft_dim dim = node->shape.dims[axis];
        const weft_expression *symbol = weft_expression_of(c->graph, dim, WEFT_EXPRESSION_SYMBOL);
        weft_status status = symbol ? set_symbol(c, (uint32_t)symbol->constant, tensor.shape[axis], error) : WEFT_OK;
        WEFT_TRY(weft_prefix_error(error, status, "input '%.200s'", tensor.name));
        if ((symbol || !dim.expression) && tensor.shape[axis] != (symbol ? c->symbols[symbol->constant] : dim.constant))
            return reject_input(c, &tensor, node, error);
    }
    tensor.name = node->name;
    WEFT_TRY(weft_map_put_name(&c->input_by_name, tensor.name, (uint32_t)c->inputs.count, error));
    return WEFT_APPEND(c->inputs, tensor, error);
}

/* Fixes the symbols of the graph or of its defaults at their values, and gives the name of the first that has none. */
static const char *fix_symbols(const completion *c, const weft_graph *graph, weft_symbol_range *ranges)
{
    for (size_t i = 0; i < graph->symbols.count; i++) {
        const char *name = graph->symbols.items[i].name;
        int64_t value = c->symbols[weft_map_get_name(&c->graph->symbol_by_name, name)];
        if (value == UNKNOWN) return name;
        ranges[i] = (weft_symbol_range){name, value, value};
    }
    return NULL;
}

static weft_status make_room(completion *c, const weft_plan *plan, weft_tensors outputs, weft_error *error)
{
    for (weft_tensor *output = outputs.items; output < outputs.items + outputs.count; output++) {
        output->bytes = (size_t)weft_plan_find_port(plan, output->name)->bytes;
        output->data = hold_items(c, output->bytes, 1, error);
        if (!output->data) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static weft_status run_once(completion *c, const weft_graph *defaults, const weft_symbol_range *ranges,
                            weft_tensors inputs, weft_tensors outputs, weft_error *error)
{
    weft_plan_options options = {.size = sizeof options, .ranges = ranges, .range_count = defaults->symbols.count};
    weft_plan *plan = weft_plan_new(defaults, &options, error);
    weft_session *session = weft_session_new(plan, WEFT_NO_TENSORS, error);
    weft_status status = session ? make_room(c, plan, outputs, error) : error->code;
    if (status == WEFT_OK) status = weft_run(session, inputs, outputs, error);
    weft_session_free(session);
    weft_plan_free(plan);
    return status;
}

static weft_status take_output(completion *c, weft_tensor output, weft_error *error)
{
    uint32_t symbol = symbol_of_output(c, output.name);
    if (symbol == WEFT_MAP_ABSENT || !output.data) return add_input(c, output, error);
    return set_symbol(c, symbol, output.type == WEFT_I32 ? *(int32_t *)output.data : *(int64_t *)output.data, error);
}

/* Defaults are passed over if nothing that they give is lacking, or if something that they need is. */
static weft_status apply_defaults(completion *c, const weft_graph *defaults, weft_error *error)
{
    weft_symbol_range *ranges = hold_items(c, defaults->symbols.count, sizeof *ranges, error);
    weft_tensors inputs = {hold_items(c, defaults->names.count, sizeof(weft_tensor), error), 0};
    weft_tensors outputs = {hold_items(c, defaults->names.count, sizeof(weft_tensor), error), 0};
    if (!ranges || !inputs.items || !outputs.items) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < defaults->names.count; i++) {
        const weft_named_node *named = &defaults->names.items[i];
        const weft_tensor *known = known_input(c, named->name);
        uint32_t symbol = symbol_of_output(c, named->name);
        if (named->role == WEFT_ROLE_INPUT && !known) return WEFT_OK;
        if (named->role == WEFT_ROLE_INPUT) inputs.items[inputs.count++] = *known;
        else if (symbol == WEFT_MAP_ABSENT ? !known : c->symbols[symbol] == UNKNOWN)
            outputs.items[outputs.count++].name = named->name;
    }
    if (!outputs.count || fix_symbols(c, defaults, ranges)) return WEFT_OK;
    weft_status status = run_once(c, defaults, ranges, inputs, outputs, error);
    weft_prefix_error(error, status, "the default of '%.200s'", outputs.items[0].name);
    WEFT_TRY(status);
    for (size_t i = 0; i < outputs.count; i++)
        WEFT_TRY(weft_prefix_error(error, take_output(c, outputs.items[i], error), "by default"));
    return WEFT_OK;
}

static weft_status check_complete(completion *c, weft_error *error)
{
    const weft_graph *graph = c->graph;
    for (size_t i = 0; i < graph->names.count; i++)
        if (graph->names.items[i].role == WEFT_ROLE_INPUT && !known_input(c, graph->names.items[i].name))
            return WEFT_FAIL(error, WEFT_INVALID, "input '%.200s' is missing", graph->names.items[i].name);
    weft_symbol_range *ranges = hold_items(c, graph->symbols.count, sizeof *ranges, error);
    int64_t *values = hold_items(c, graph->expressions.count, sizeof *values, error);
    if (!ranges || !values) return WEFT_NO_MEMORY;
    const char *unknown = fix_symbols(c, graph, ranges);
    if (unknown)
        return WEFT_FAIL(error, WEFT_INVALID, "symbol '%.200s' has no value: no input's axis or default gives one",
                         unknown);
    weft_evaluate(graph->expressions.items, graph->expressions.count, c->symbols, values);
    for (size_t i = 0; i < c->inputs.count; i++) {
        const weft_tensor *tensor = &c->inputs.items[i];
        const weft_node *node = &graph->nodes.items[weft_graph_find(graph, tensor->name).node];
        for (int axis = 0; axis < tensor->rank; axis++)
            if (tensor->shape[axis] != weft_dim_value(node->shape.dims[axis], values))
                return reject_input(c, tensor, node, error);
    }
    c->arguments = (weft_arguments){{c->inputs.items, c->inputs.count}, ranges, graph->symbols.count};
    return WEFT_OK;
}

static weft_status complete(completion *c, const weft_archive *archive, weft_tensors inputs,
                            const weft_symbol_range *symbols, size_t symbol_count, weft_error *error)
{
    const weft_graph *graph = c->graph = archive->info.graph;
    WEFT_TRY(weft_graph_status(graph, error));
    c->symbols = hold_items(c, graph->symbols.count, sizeof *c->symbols, error);
    if (!c->symbols) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < graph->symbols.count; i++) {
        weft_interval bounds = graph->symbols.items[i].bounds;
        c->symbols[i] = bounds.minimum == bounds.maximum ? bounds.minimum : UNKNOWN;
    }
    WEFT_TRY(weft_read_maximums(graph, symbols, symbol_count, c->symbols, error));
    if (inputs.count && !inputs.items) return WEFT_FAIL(error, WEFT_INVALID, "the list of inputs is NULL");
    for (size_t i = 0; i < inputs.count; i++) WEFT_TRY(add_input(c, inputs.items[i], error));
    for (size_t i = 0; i < archive->defaults.count; i++) WEFT_TRY(apply_defaults(c, archive->defaults.items[i], error));
    return check_complete(c, error);
}

weft_arguments *weft_archive_complete(const weft_archive *archive, weft_tensors inputs,
                                      const weft_symbol_range *symbols, size_t symbol_count, weft_error *error)
{
    if (!archive) return NULL;
    weft_error cause;
    completion *c = weft_allocate(1, sizeof *c, &cause);
    weft_status status = c ? complete(c, archive, inputs, symbols, symbol_count, &cause) : WEFT_NO_MEMORY;
    if (status == WEFT_OK) return &c->arguments;
    weft_fail(error, status, "%s: %s", weft_gguf_describe(archive->file)->path, cause.message);
    weft_arguments_free((weft_arguments *)c);
    return NULL;
}

void weft_arguments_free(weft_arguments *arguments)
{
    completion *c = (completion *)arguments;
    if (!c) return;
    weft_free(c->inputs.items);
    weft_map_clear(&c->input_by_name);
    weft_holdings_clear(&c->holdings);
    weft_free(c);
}
