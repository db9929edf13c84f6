/* Walks a graph's nodes, and lists its signature, ops and bytes. */
#include "cli/graphs.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "cli/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t cli_node_count(const weft_graph *graph)
{
    size_t count = 1;
    while (weft_graph_node(graph, count).node) count++;
    return count;
}

weft_node_info cli_describe_node(const weft_graph *graph, size_t number)
{
    weft_node_info info = {0};
    weft_describe_node(graph, weft_graph_node(graph, number), &info);
    return info;
}

uint32_t cli_origin_of(const weft_graph *graph, weft_value value)
{
    weft_node_info info;
    while (weft_describe_node(graph, value, &info) && info.op == WEFT_OP_VIEW) value = info.sources[0];
    return value.node;
}

int64_t cli_count_elements(const weft_graph *graph, const weft_arguments *arguments, weft_value value)
{
    weft_shape shape = weft_shape_of(graph, value);
    weft_tensor sized = {.rank = shape.rank};
    if (weft_shape_sizes(graph, shape, arguments->ranges, arguments->range_count, sized.shape, NULL) != WEFT_OK)
        return -1;
    return (int64_t)cli_element_count(&sized);
}

cli_form cli_shape_of(const weft_graph *graph, weft_value value)
{
    cli_form form;
    weft_shape_text(graph, weft_shape_of(graph, value), form.text, sizeof form.text);
    return form;
}

/* ---- The signature ---- */

static bool has_default(const weft_archive_info *archive, const char *prefix, const char *name)
{
    weft_named_value named;
    size_t length = strlen(prefix);
    for (size_t d = 0; d < archive->default_count; d++)
        for (size_t i = 0; weft_graph_named(archive->defaults[d], i, &named); i++)
            if (named.role == WEFT_ROLE_OUTPUT && strncmp(named.name, prefix, length) == 0 &&
                strcmp(named.name + length, name) == 0)
                return true;
    return false;
}

static void print_symbols(const weft_archive_info *archive)
{
    weft_symbol_range symbol;
    size_t count = 0;
    while (weft_graph_symbol(archive->graph, count, &symbol)) count++;
    printf("\nsymbols: %zu\n", count);
    for (size_t i = 0; weft_graph_symbol(archive->graph, i, &symbol); i++) {
        cli_print_name(symbol.name);
        printf("%" PRId64 " to %" PRId64 "%s\n", symbol.minimum, symbol.maximum,
               has_default(archive, WEFT_SYMBOL_PREFIX, symbol.name) ? "  (has a default)" : "");
    }
}

static void print_role(const weft_archive_info *archive, const char *heading, weft_role role)
{
    const weft_graph *graph = archive->graph;
    weft_named_value named;
    size_t count = 0;
    for (size_t i = 0; weft_graph_named(graph, i, &named); i++) count += named.role == role;
    printf("\n%s: %zu\n", heading, count);
    for (size_t i = 0; weft_graph_named(graph, i, &named); i++) {
        if (named.role != role) continue;
        cli_print_name(named.name);
        printf("%-7s ", weft_type_describe(weft_type_of(graph, named.value))->name);
        cli_print_escaped(cli_shape_of(graph, named.value).text);
        puts(role == WEFT_ROLE_INPUT && has_default(archive, "", named.name) ? "  (has a default)" : "");
    }
}

/* ---- Ops and bytes ---- */

typedef struct tally {
    const char *operation;
    size_t count;
} tally;

typedef WEFT_ARRAY(tally) tallies;

static int commonest_first(const void *a, const void *b)
{
    const tally *first = a, *second = b;
    if (first->count == second->count) return strcmp(first->operation, second->operation);
    return first->count < second->count ? 1 : -1;
}

static weft_status print_ops(const weft_graph *graph, tallies *ops, weft_error *error)
{
    size_t total = 0;
    for (size_t number = 1, count = cli_node_count(graph); number < count; number++) {
        weft_node_info info = cli_describe_node(graph, number);
        if (info.op < WEFT_OP_VIEW) continue;
        size_t i = 0;
        while (i < ops->count && strcmp(ops->items[i].operation, info.operation) != 0) i++;
        if (i == ops->count) WEFT_TRY(WEFT_APPEND(*ops, ((tally){info.operation, 0}), error));
        ops->items[i].count++;
        total++;
    }
    if (ops->count) qsort(ops->items, ops->count, sizeof *ops->items, commonest_first);
    printf("\nops: %zu\n", total);
    for (size_t i = 0; i < ops->count; i++) {
        cli_print_name(ops->items[i].operation);
        printf("%zu\n", ops->items[i].count);
    }
    return WEFT_OK;
}

static void print_bytes(const char *what, double bytes)
{
    cli_print_name(what);
    if (bytes < 0x1p63) printf("%10s  %.0f\n", cli_format_bytes((uint64_t)bytes).text, bytes);
    else printf("%10s  %.3g\n", "", bytes);
}

static void print_weight_bytes(weft_tensors weights)
{
    const weft_type_info *type;
    for (size_t t = 0; (type = weft_type_at(t)); t++) {
        double bytes = 0;
        for (size_t i = 0; i < weights.count; i++)
            if (weights.items[i].type == type->type) bytes += (double)weights.items[i].bytes;
        char what[32];
        snprintf(what, sizeof what, "%s weights", type->name);
        if (bytes > 0) print_bytes(what, bytes);
    }
}

static weft_status print_state_bytes(const weft_graph *graph, weft_error *error)
{
    double total = 0;
    weft_named_value named;
    for (size_t i = 0; weft_graph_named(graph, i, &named); i++) {
        if (named.role != WEFT_ROLE_STATE) continue;
        const weft_type_info *type = weft_type_describe(weft_type_of(graph, named.value));
        weft_shape shape = weft_shape_of(graph, named.value);
        int64_t sizes[WEFT_MAX_RANK];
        WEFT_TRY(weft_shape_sizes(graph, shape, NULL, 0, sizes, error));
        double bytes = (double)type->block_bytes / (double)type->block_size;
        for (int axis = 0; axis < shape.rank; axis++) bytes *= (double)weft_max(0, sizes[axis]);
        total += bytes;
    }
    print_bytes("state, at the symbols' maximums", total);
    return WEFT_OK;
}

weft_status cli_print_signature(const weft_archive_info *archive, weft_error *error)
{
    print_symbols(archive);
    print_role(archive, "inputs", WEFT_ROLE_INPUT);
    print_role(archive, "outputs", WEFT_ROLE_OUTPUT);
    print_role(archive, "state", WEFT_ROLE_STATE);
    tallies ops = {0};
    weft_status status = print_ops(archive->graph, &ops, error);
    weft_free(ops.items);
    WEFT_TRY(status);
    puts("\nbytes:");
    print_bytes("graph", (double)archive->graph_bytes);
    print_weight_bytes(archive->weights);
    return print_state_bytes(archive->graph, error);
}
