/* A graph as bytes. Only what builders were given is written; all that rules derive is left to the decoder.
 *
 * Dimensions are written as polynomials, so expressions that were only steps on the way leave no trace. */
#include <weft/structure.h>

#include "base/writer.h"
#include "graph/codec.h"
#include "graph/ops.h"

#include <string.h>

typedef struct encoder {
    const weft_graph *graph;
    uint32_t *atoms; /* for each expression: whether it is used, and later its number among the atoms */
    bool surveying;  /* the first pass, which only finds what is used */
    weft_writer out;
} encoder;

static void put_number(encoder *e, uint64_t number)
{
    if (!e->surveying) weft_write_varint(&e->out, number);
}

/* Puts a count before what it counts, which began at `place`. */
static void insert_number(encoder *e, size_t place, uint64_t number)
{
    size_t end = e->out.count;
    put_number(e, number);
    size_t length = e->out.count - end;
    if (!length) return;
    unsigned char bytes[10];
    memcpy(bytes, e->out.items + end, length);
    memmove(e->out.items + place + length, e->out.items + place, end - place);
    memcpy(e->out.items + place, bytes, length);
}

static void put_signed(encoder *e, int64_t number)
{
    put_number(e, weft_fold_sign(number));
}

static void put_text(encoder *e, const char *text)
{
    if (!e->surveying) weft_write_bytes(&e->out, text, strlen(text) + 1);
}

static void put_term(encoder *e, int64_t coefficient, weft_dim monomial)
{
    put_signed(e, coefficient);
    size_t start = e->out.count, degree = 0;
    for (; monomial.expression; degree++) {
        const weft_expression *link = weft_expression_of(e->graph, monomial, WEFT_EXPRESSION_PRODUCT);
        uint32_t *atom = &e->atoms[(link ? link->a : monomial).expression - 1];
        if (e->surveying) *atom = true;
        put_number(e, *atom);
        monomial = link ? link->b : weft_fixed(1);
    }
    insert_number(e, start, degree);
}

static void put_dim(encoder *e, weft_dim dim)
{
    size_t start = e->out.count, terms = 0;
    for (const weft_expression *link; (link = weft_expression_of(e->graph, dim, WEFT_EXPRESSION_SUM)); terms++) {
        put_term(e, link->constant, link->a);
        dim = link->b;
    }
    if (!weft_dim_is(dim, 0)) put_term(e, dim.expression ? 1 : dim.constant, dim);
    insert_number(e, start, terms + !weft_dim_is(dim, 0));
}

static void put_dims(encoder *e, const weft_dim *dims, int count)
{
    for (int i = 0; i < count; i++) put_dim(e, dims[i]);
}

static void put_field(encoder *e, const weft_node *node, weft_field field)
{
    const void *member = (const char *)node + field.offset;
    uint64_t bits = 0;
    switch (field.kind) {
    case WEFT_FIELD_END: return;
    case WEFT_FIELD_SHAPE:
        put_number(e, (uint64_t)node->shape.rank);
        put_dims(e, node->shape.dims, node->shape.rank);
        return;
    case WEFT_FIELD_LAST_SIZE: put_dim(e, node->shape.dims[node->shape.rank - 1]); return;
    case WEFT_FIELD_STRIDES: put_dims(e, member, node->shape.rank); return;
    case WEFT_FIELD_DIM: put_dims(e, member, 1); return;
    default: memcpy(&bits, member, field.kind == WEFT_FIELD_BITS_64 ? 8 : 4); put_number(e, bits);
    }
}

/* Fields that are all zeros are dropped from the end, so a file needs a newer reader only if it uses a newer field. */
static void put_fields(encoder *e, const weft_node *node)
{
    size_t start = e->out.count, end = start, kept = 0;
    for (size_t i = 0; i < WEFT_MAX_FIELDS; i++) {
        size_t at = e->out.count;
        put_field(e, node, weft_op_table[node->op].fields[i]);
        while (at < e->out.count && !e->out.items[at]) at++;
        if (at == e->out.count) continue;
        kept = i + 1;
        end = e->out.count;
    }
    e->out.count = end;
    insert_number(e, start, kept);
}

static void put_nodes(encoder *e)
{
    for (size_t number = 1; number < e->graph->nodes.count; number++) {
        const weft_node *node = &e->graph->nodes.items[number];
        size_t sources = WEFT_MAX_SOURCES;
        while (sources && !node->sources[sources - 1]) sources--;
        put_number(e, node->op);
        put_number(e, node->layer);
        put_number(e, sources);
        for (size_t i = 0; i < sources; i++) put_number(e, node->sources[i]);
        put_fields(e, node);
    }
}

static void put_atoms(encoder *e)
{
    uint32_t count = 0;
    for (size_t i = 0; i < e->graph->expressions.count; i++) {
        const weft_expression *expression = &e->graph->expressions.items[i];
        if (!e->atoms[i] && expression->kind != WEFT_EXPRESSION_SYMBOL) continue;
        e->atoms[i] = count++;
        put_number(e, expression->kind);
        if (expression->kind == WEFT_EXPRESSION_QUOTIENT) {
            put_dim(e, expression->a);
            put_signed(e, expression->constant);
            continue;
        }
        const weft_symbol_entry *symbol = &e->graph->symbols.items[expression->constant];
        put_text(e, symbol->name);
        put_signed(e, symbol->bounds.minimum);
        put_signed(e, symbol->bounds.maximum);
    }
}

static void put_checks(encoder *e)
{
    for (size_t i = 0; i < e->graph->checks.count; i++) {
        const weft_check *check = &e->graph->checks.items[i];
        if (check->derived) continue;
        put_dim(e, check->guard);
        put_dim(e, check->value);
        put_text(e, check->message);
    }
}

static void put_layers(encoder *e)
{
    if (e->graph->layer) put_number(e, e->graph->layer);
}

static void put_labels(encoder *e)
{
    for (size_t i = 0; i < e->graph->labels.count; i++) {
        put_number(e, e->graph->labels.items[i].node);
        put_text(e, e->graph->labels.items[i].name);
    }
}

static void put_names(encoder *e)
{
    for (size_t i = 0; i < e->graph->names.count; i++) {
        put_number(e, e->graph->names.items[i].node);
        put_text(e, e->graph->names.items[i].name);
    }
}

static void put_edges(encoder *e)
{
    for (size_t i = 0; i < e->graph->edges.count; i++) {
        put_number(e, e->graph->edges.items[i].earlier);
        put_number(e, e->graph->edges.items[i].later);
    }
}

static void (*const section_writers[])(encoder *) = {
    [WEFT_SECTION_ATOMS] = put_atoms, [WEFT_SECTION_CHECKS] = put_checks, [WEFT_SECTION_LAYERS] = put_layers,
    [WEFT_SECTION_NODES] = put_nodes, [WEFT_SECTION_LABELS] = put_labels, [WEFT_SECTION_NAMES] = put_names,
    [WEFT_SECTION_EDGES] = put_edges,
};

/* A quotient's dividend names only earlier atoms, so one sweep backwards finds them all. */
static void survey(encoder *e)
{
    e->surveying = true;
    put_checks(e);
    put_nodes(e);
    for (size_t i = e->graph->expressions.count; i-- > 0;) {
        const weft_expression *expression = &e->graph->expressions.items[i];
        if (e->atoms[i] && expression->kind == WEFT_EXPRESSION_QUOTIENT) put_dim(e, expression->a);
    }
    e->surveying = false;
}

static void put_graph(encoder *e)
{
    survey(e);
    weft_write_bytes(&e->out, WEFT_GRAPH_MAGIC, strlen(WEFT_GRAPH_MAGIC));
    put_number(e, WEFT_GRAPH_VERSION);
    for (size_t section = 0; section < WEFT_COUNT(section_writers); section++) {
        size_t start = e->out.count;
        if (section_writers[section]) section_writers[section](e);
        if (e->out.count == start) continue;
        insert_number(e, start, e->out.count - start);
        insert_number(e, start, section);
    }
    put_number(e, 0);
}

void *weft_graph_encode(const weft_graph *graph, size_t *bytes, weft_error *error)
{
    if (weft_graph_status(graph, error) != WEFT_OK) return NULL;
    encoder e = {.graph = graph, .atoms = weft_allocate(graph->expressions.count, sizeof *e.atoms, error)};
    if (!e.atoms) return NULL;
    put_graph(&e);
    weft_free(e.atoms);
    *bytes = e.out.count;
    if (weft_writer_status(&e.out, error) == WEFT_OK) return e.out.items;
    weft_free(e.out.items);
    return NULL;
}
