/* A graph from bytes that cannot be trusted. Each dimension is computed again and each node passes its op's rule, so
 * the result is a graph that the builders could have made. Stored checks can only add to those that the rules make.
 *
 * Mistakes stick to the graph, after which every read gives zero or nothing. */
#include <weft/structure.h>

#include "base/cursor.h"
#include "base/error.h"
#include "graph/codec.h"
#include "graph/ops.h"

#include <inttypes.h>
#include <string.h>

typedef struct decoder {
    weft_graph *graph;
    weft_cursor cursor;
    WEFT_ARRAY(weft_dim) atoms;
} decoder;

#define CORRUPT(d, ...) weft_graph_fail((d)->graph, WEFT_CORRUPT, __VA_ARGS__)

static bool is_ok(const decoder *d)
{
    return weft_graph_ok(d->graph);
}

static bool fail_newer(decoder *d, const char *what, uint64_t number)
{
    return weft_graph_fail(d->graph, WEFT_UNSUPPORTED, "%s %" PRIu64 " is unknown; it needs a newer release of weft",
                           what, number);
}

static uint64_t read_number(decoder *d)
{
    uint64_t number = 0;
    for (int shift = 0; is_ok(d); shift += 7) {
        uint64_t byte = weft_cursor_number(&d->cursor, 1);
        number |= (byte & 0x7f) << shift;
        if (d->cursor.ran_out) CORRUPT(d, "it is cut short");
        else if (shift == 63 && byte > 1) CORRUPT(d, "a number has more than 64 bits");
        else if (byte < 0x80) return number;
    }
    return 0;
}

static uint64_t read_below(decoder *d, uint64_t limit, const char *what)
{
    uint64_t number = read_number(d);
    if (number < limit) return number;
    CORRUPT(d, "%s is %" PRIu64 ", but must be below %" PRIu64, what, number, limit);
    return 0;
}

static int64_t read_signed(decoder *d)
{
    return weft_unfold_sign(read_number(d));
}

static const char *read_text(decoder *d)
{
    size_t left = d->cursor.bytes - d->cursor.offset;
    const char *text = (const char *)d->cursor.data + d->cursor.offset;
    if (weft_cursor_take(&d->cursor, strnlen(text, left) + 1)) return text;
    CORRUPT(d, "a text has no end");
    return "";
}

static weft_value read_value(decoder *d)
{
    return weft_graph_node(d->graph, read_below(d, d->graph->nodes.count, "a node's number"));
}

/* ---- Dimensions. Terms and atoms are combined from the last, so that each step is a part of the result, and cannot
 * overflow unless the result could. ---- */

static weft_dim read_term(decoder *d)
{
    weft_dim coefficient = weft_fixed(read_signed(d));
    weft_dim atoms[WEFT_MAX_DEGREE];
    int degree = (int)read_below(d, WEFT_MAX_DEGREE + 1, "a term's degree");
    for (int i = 0; i < degree; i++) {
        uint64_t atom = read_below(d, d->atoms.count, "an atom's number");
        atoms[i] = is_ok(d) ? d->atoms.items[atom] : weft_fixed(0);
    }
    return degree ? weft_dim_mul(d->graph, coefficient, weft_dim_product(d->graph, atoms, 0, degree)) : coefficient;
}

static weft_dim read_dim(decoder *d)
{
    weft_dim terms[WEFT_MAX_TERMS];
    size_t count = read_below(d, WEFT_MAX_TERMS + 1, "a dimension's number of terms");
    for (size_t i = 0; i < count; i++) terms[i] = read_term(d);
    weft_dim sum = count ? terms[--count] : weft_fixed(0);
    while (count) sum = weft_dim_add(d->graph, terms[--count], sum);
    return sum;
}

static void read_dims(decoder *d, weft_dim *dims, int count)
{
    for (int i = 0; i < count; i++) dims[i] = read_dim(d);
}

static void read_atom(decoder *d)
{
    uint64_t kind = read_number(d);
    weft_dim atom = weft_fixed(0);
    if (kind == WEFT_EXPRESSION_SYMBOL) {
        const char *name = read_text(d);
        int64_t minimum = read_signed(d);
        atom = weft_symbol(d->graph, name, minimum, read_signed(d));
    } else if (kind == WEFT_EXPRESSION_QUOTIENT) {
        weft_dim dividend = read_dim(d);
        atom = weft_dim_div(d->graph, dividend, read_signed(d));
    } else {
        fail_newer(d, "the kind of atom", kind);
    }
    if (is_ok(d) && WEFT_RESERVE(d->atoms, 1, &d->graph->error) == WEFT_OK) d->atoms.items[d->atoms.count++] = atom;
}

static void read_check(decoder *d)
{
    weft_dim guard = read_dim(d);
    weft_dim value = read_dim(d);
    const char *message = read_text(d);
    if (is_ok(d)) weft_add_check(d->graph, guard, value, message);
}

/* ---- Nodes ---- */

static void read_bits(decoder *d, weft_node *node, weft_field field)
{
    uint64_t bits =
        field.kind == WEFT_FIELD_BITS_64 ? read_number(d) : read_below(d, UINT64_C(1) << 32, "an attribute");
    if (field.kind == WEFT_FIELD_TYPE && !weft_type_describe((weft_type)bits)) fail_newer(d, "type", bits);
    if (field.kind == WEFT_FIELD_CHOICE && bits >= weft_op_table[node->op].choice_count)
        fail_newer(d, "function", bits);
    memcpy((char *)node + field.offset, &bits, field.kind == WEFT_FIELD_BITS_64 ? 8 : 4);
}

static void read_field(decoder *d, weft_node *node, weft_field field)
{
    void *member = (char *)node + field.offset;
    switch (field.kind) {
    case WEFT_FIELD_SHAPE:
    case WEFT_FIELD_LAST_SIZE:
        node->shape.rank = field.kind == WEFT_FIELD_SHAPE ? (int)read_below(d, WEFT_MAX_RANK + 1, "the rank") : 1;
        read_dims(d, node->shape.dims, node->shape.rank);
        break;
    case WEFT_FIELD_STRIDES: read_dims(d, member, node->shape.rank); break;
    case WEFT_FIELD_DIM: read_dims(d, member, 1); break;
    default: read_bits(d, node, field);
    }
}

static void read_fields(decoder *d, weft_node *node)
{
    static const unsigned char zeros[WEFT_MAX_RANK];
    const weft_field *fields = weft_op_table[node->op].fields;
    uint64_t count = read_number(d), known = 0;
    for (; known < WEFT_MAX_FIELDS && fields[known].kind != WEFT_FIELD_END; known++) {
        decoder absent = {.graph = d->graph, .cursor = weft_cursor_over(zeros, sizeof zeros)};
        read_field(known < count ? d : &absent, node, fields[known]);
    }
    if (count > known) fail_newer(d, "attribute", known + 1);
}

static void read_operation(decoder *d, weft_node *node)
{
    const weft_op_entry *entry = &weft_op_table[node->op];
    weft_value sources[WEFT_MAX_SOURCES] = {{0}};
    int most = entry->required + entry->optional;
    uint64_t count = read_number(d);
    if (count > (uint64_t)most) fail_newer(d, "operand", (uint64_t)most + 1);
    for (size_t i = 0; i < count && is_ok(d); i++) {
        sources[i] = read_value(d);
        node->sources[i] = sources[i].node;
    }
    read_fields(d, node);

    weft_call call;
    if (!weft_begin(&call, d->graph, entry->name, entry->required, sources)) return;
    if (node->shape.rank && !weft_expect_shape(&call, &node->shape)) return;
    if (node->op == WEFT_OP_VIEW && !weft_expect_view_inside(&call, node)) return;
    size_t expected = d->graph->nodes.count;
    if (weft_add_node(&call, *node) != expected) CORRUPT(d, "an operand of %s must have dense rows", entry->name);
}

static void read_node(decoder *d)
{
    weft_graph *graph = d->graph;
    size_t number = graph->nodes.count, checks = graph->checks.count;
    uint64_t op = read_number(d);
    if (op >= WEFT_OP_COUNT) fail_newer(d, "op", op);
    else if (weft_op_table[op].planned) CORRUPT(d, "op %s is only for plans", weft_op_table[op].name);
    uint32_t layer = (uint32_t)read_below(d, graph->layer + UINT64_C(1), "the layer");
    if (is_ok(d)) read_operation(d, &(weft_node){.op = (weft_op)op});
    if (is_ok(d)) graph->nodes.items[number].layer = layer;
    for (size_t i = checks; i < graph->checks.count; i++) graph->checks.items[i].derived = true;
    weft_prefix_error(&graph->error, graph->error.code, "node %zu", number);
}

/* ---- The other records ---- */

static void read_layers(decoder *d)
{
    if (d->graph->layer) CORRUPT(d, "the layers are counted twice");
    d->graph->layer = (uint32_t)read_below(d, WEFT_MOST_LAYERS, "the last layer");
}

static void read_label(decoder *d)
{
    weft_value value = read_value(d);
    weft_label(d->graph, read_text(d), value);
}

static void read_name(decoder *d)
{
    static const weft_role leaf_roles[] = {
        [WEFT_OP_INPUT] = WEFT_ROLE_INPUT, [WEFT_OP_WEIGHT] = WEFT_ROLE_WEIGHT, [WEFT_OP_STATE] = WEFT_ROLE_STATE};
    weft_graph *graph = d->graph;
    uint32_t number = read_value(d).node;
    const char *name = read_text(d);
    const weft_node *node = &graph->nodes.items[number];
    if (!*name || weft_map_get_name(&graph->node_by_name, name) != WEFT_MAP_ABSENT)
        CORRUPT(d, "the name '%.200s' is empty or appears twice", name);
    else if (!number || node->named || node->storage != number)
        CORRUPT(d, "'%.200s' names node %" PRIu32 ", which has no memory of its own to name", name, number);
    else weft_add_name(graph, name, weft_op_computes(node->op) ? WEFT_ROLE_OUTPUT : leaf_roles[node->op], number);
}

static void read_edge(decoder *d)
{
    weft_value earlier = read_value(d);
    weft_after(d->graph, read_value(d), earlier);
}

static void (*const record_readers[])(decoder *) = {
    [WEFT_SECTION_ATOMS] = read_atom, [WEFT_SECTION_CHECKS] = read_check, [WEFT_SECTION_LAYERS] = read_layers,
    [WEFT_SECTION_NODES] = read_node, [WEFT_SECTION_LABELS] = read_label, [WEFT_SECTION_NAMES] = read_name,
    [WEFT_SECTION_EDGES] = read_edge,
};

static void read_section(decoder *d, uint64_t section)
{
    uint64_t bytes = read_number(d);
    const unsigned char *records = weft_cursor_take(&d->cursor, bytes);
    if (!records) CORRUPT(d, "it is cut short, in section %" PRIu64, section);
    if (section >= WEFT_COUNT(record_readers) || !record_readers[section]) {
        if (section % 2 == 0) fail_newer(d, "section", section);
        return;
    }
    weft_cursor outer = d->cursor;
    d->cursor = weft_cursor_over(records, bytes);
    while (is_ok(d) && weft_cursor_holds(&d->cursor, 1, 1)) record_readers[section](d);
    d->cursor = outer;
}

static void read_graph(decoder *d)
{
    const unsigned char *magic = weft_cursor_take(&d->cursor, strlen(WEFT_GRAPH_MAGIC));
    if (magic && memcmp(magic, WEFT_GRAPH_MAGIC, strlen(WEFT_GRAPH_MAGIC)) != 0) CORRUPT(d, "it is no encoded graph");
    uint64_t version = read_number(d);
    if (version != WEFT_GRAPH_VERSION) fail_newer(d, "version", version);
    for (uint64_t section, previous = 0; (section = read_number(d)) != 0; previous = section) {
        if (section <= previous) CORRUPT(d, "section %" PRIu64 " is out of order", section);
        read_section(d, section);
    }
    if (weft_cursor_holds(&d->cursor, 1, 1)) CORRUPT(d, "bytes follow its end");
    for (size_t number = 1; number < d->graph->nodes.count; number++) {
        const weft_node *node = &d->graph->nodes.items[number];
        if (node->op < WEFT_OP_VIEW && !node->named)
            CORRUPT(d, "node %zu: the %s has no name", number, weft_op_name(node->op));
    }
}

weft_graph *weft_graph_decode(const void *data, size_t bytes, weft_error *error)
{
    decoder d = {.graph = weft_graph_new(), .cursor = weft_cursor_over(data, bytes)};
    if (d.graph) read_graph(&d);
    weft_free(d.atoms.items);
    if (d.graph && d.graph->error.code == WEFT_INVALID) d.graph->error.code = WEFT_CORRUPT;
    if (weft_graph_status(d.graph, error) == WEFT_OK) return d.graph;
    weft_graph_free(d.graph);
    return NULL;
}
