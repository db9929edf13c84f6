/* Traces a bad index back to the input that holds it. A driver knows only its op. */
#include "cli/graphs.h"
#include "cli/values.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

/* Which sources of an op are the indices and what they pick from, and whether along its last axis or its first. */
typedef struct indexing {
    weft_op op;
    int indices, table;
    bool is_last_axis;
} indexing;

static const indexing indexings[] = {
    {WEFT_OP_GATHER_ROWS, 1, 0, false},
    {WEFT_OP_GATHER, 1, 0, true},
    {WEFT_OP_SCATTER_ROWS, 1, 2, false},
    {WEFT_OP_EXPERT_LINEAR, 2, 1, false},
};

/* NULL unless the value is an input, or a view of the whole of one. */
static const weft_tensor *find_input(const weft_graph *graph, const weft_arguments *arguments, weft_value value)
{
    weft_node_info origin = cli_describe_node(graph, cli_origin_of(graph, value));
    for (size_t i = 0; origin.op == WEFT_OP_INPUT && i < arguments->inputs.count; i++) {
        const weft_tensor *input = &arguments->inputs.items[i];
        if (strcmp(input->name, origin.name) != 0) continue;
        return (int64_t)cli_element_count(input) == cli_count_elements(graph, arguments, value) ? input : NULL;
    }
    return NULL;
}

static bool blame(const weft_graph *graph, const weft_arguments *arguments, const weft_node_info *node,
                  const indexing *rule, weft_error *error)
{
    const weft_tensor *input = find_input(graph, arguments, node->sources[rule->indices]);
    weft_shape shape = weft_shape_of(graph, node->sources[rule->table]);
    int64_t sizes[WEFT_MAX_RANK];
    if (!input || weft_shape_sizes(graph, shape, arguments->ranges, arguments->range_count, sizes, NULL) != WEFT_OK)
        return false;
    int64_t size = sizes[rule->is_last_axis ? shape.rank - 1 : 0];
    const char *table = cli_describe_node(graph, cli_origin_of(graph, node->sources[rule->table])).name;
    cli_reader reader = {.tensor = input};
    for (size_t i = 0, count = cli_element_count(input); i < count; i++) {
        int64_t index = cli_element(&reader, i).integer;
        if (index >= 0 && index < size) continue;
        weft_fail(error, WEFT_INVALID, "input '%s': element %zu is %" PRId64 ", outside the %" PRId64 " %s of '%s'",
                  input->name, i, index, size, rule->is_last_axis ? "entries along that axis" : "rows",
                  table ? table : node->operation);
        return true;
    }
    return false;
}

void cli_blame_input(const weft_graph *graph, const weft_arguments *arguments, weft_error *error)
{
    for (size_t number = 1, count = cli_node_count(graph); number < count; number++) {
        weft_node_info node = cli_describe_node(graph, number);
        for (size_t i = 0; i < WEFT_COUNT(indexings); i++) {
            /* A node that never ran may have bad indices too, so it must be of the kind that failed. */
            if (node.op != indexings[i].op || !strstr(error->message, node.operation)) continue;
            if (blame(graph, arguments, &node, &indexings[i], error)) return;
        }
    }
}
