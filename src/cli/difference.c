/* Measures results against each other. */
#include "cli/difference.h"

#include <math.h>

static double gap_between(cli_number a, cli_number b)
{
    if (a.is_integer) return a.integer == b.integer ? 0 : fmax(1, fabs(a.real - b.real));
    if (a.real == b.real || (isnan(a.real) && isnan(b.real))) return 0;
    return isfinite(a.real) && isfinite(b.real) ? fabs(a.real - b.real) : INFINITY;
}

cli_difference cli_measure_difference(const weft_tensor *first, const weft_tensor *second)
{
    cli_reader readers[] = {{.tensor = first}, {.tensor = second}};
    cli_difference widest = {0};
    double largest = 1e-30; /* devices may flush what is far smaller to zero */
    for (size_t i = 0, count = cli_element_count(first); i < count; i++) {
        cli_number a = cli_element(&readers[0], i), b = cli_element(&readers[1], i);
        double gap = gap_between(a, b), magnitude = fabs(a.real) > fabs(b.real) ? fabs(a.real) : fabs(b.real);
        if (gap > widest.share) widest = (cli_difference){gap, i, a, b};
        if (isfinite(magnitude) && magnitude > largest) largest = magnitude;
    }
    widest.share /= largest;
    return widest;
}

/* For a narrow float, two steps. */
static double tolerance_of(weft_type type)
{
    weft_type_kind kind = weft_type_describe(type)->kind;
    if (kind != WEFT_FLOAT) return kind == WEFT_QUANTIZED ? 5e-2 : 0;
    return type == WEFT_BF16 ? 1.6e-2 : type == WEFT_F16 ? 2e-3 : 1e-4;
}

double cli_tolerance(const weft_graph *graph, weft_value node)
{
    weft_node_info info;
    double tolerance = tolerance_of(weft_type_of(graph, node));
    if (!weft_describe_node(graph, node, &info) || (info.op != WEFT_OP_LINEAR && info.op != WEFT_OP_ATTENTION))
        return tolerance;
    /* Against a quantized weight or cache, a device may round the other operand to 8 bits. */
    for (int i = 1; i <= 2; i++) {
        weft_type type = weft_type_of(graph, info.sources[i]);
        if (weft_type_describe(type)->kind == WEFT_QUANTIZED) tolerance = tolerance_of(type);
    }
    return tolerance;
}
