/* Draws a graph for Graphviz. Inputs, outputs and the nodes that compute are boxes; a view is only an edge, and a
 * weight or a state is a line in the box that reads it. A run of nodes that repeats is drawn once, in a frame. */
#include "cli/graphs.h"

#include "base/error.h"
#include "base/map.h"
#include "cli/output.h"

#include <inttypes.h>
#include <string.h>

/* Repeats of fewer nodes than this are clearer as they are. */
enum { LEAST_FOLDED = 6, LONGEST_LAYER = 2048 };
enum { LONGEST_NAME = 120 };

typedef struct box {
    uint32_t node;
    uint32_t kind;                      /* equal for equal ops, attributes, types and shapes */
    uint32_t sources[WEFT_MAX_SOURCES]; /* the nodes that made them */
    bool may_begin;                     /* a layer */
    uint32_t period, repeats;           /* set in all boxes of a fold */
    uint32_t fold;                      /* the index of the fold's first box */
} box;

typedef struct drawing {
    const weft_graph *graph;
    box *boxes;
    size_t box_count;
    uint32_t *box_of; /* for each node, one more than its box's index; 0 for a leaf or a view */
    weft_map kinds, edges;
} drawing;

/* ---- Finding the repeats ---- */

/* Layers of one model may differ in their weights' types, so those are no part of a kind. */
static weft_status add_box(drawing *picture, uint32_t number, const weft_node_info *info, bool may_begin,
                           weft_error *error)
{
    const weft_graph *graph = picture->graph;
    weft_value value = weft_graph_node(graph, number);
    const uint64_t *bits = info->attributes.bits;
    char key[sizeof(cli_form) + 100];
    snprintf(key, sizeof key, "%d %d %" PRIx64 " %" PRIx64 " %s", info->op, weft_type_of(graph, value), bits[0],
             bits[1], cli_shape_of(graph, value).text);
    box added = {number, weft_map_get_name(&picture->kinds, key), .may_begin = may_begin};
    if (added.kind == WEFT_MAP_ABSENT) {
        added.kind = number;
        WEFT_TRY(weft_map_put_name(&picture->kinds, key, number, error));
    }
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) added.sources[i] = cli_origin_of(graph, info->sources[i]);
    picture->boxes[picture->box_count++] = added;
    picture->box_of[number] = (uint32_t)picture->box_count;
    return WEFT_OK;
}

static weft_status list_boxes(drawing *picture, weft_error *error)
{
    size_t count = cli_node_count(picture->graph);
    picture->boxes = weft_allocate(count, sizeof *picture->boxes, error);
    picture->box_of = weft_allocate(count, sizeof *picture->box_of, error);
    if (!picture->boxes || !picture->box_of) return WEFT_NO_MEMORY;
    bool marks_layers = false;
    for (size_t number = 1; number < count; number++)
        marks_layers |= cli_describe_node(picture->graph, number).layer > 0;
    uint32_t layer = UINT32_MAX;
    for (uint32_t number = 1; number < count; number++) {
        weft_node_info info = cli_describe_node(picture->graph, number);
        if (info.op <= WEFT_OP_VIEW) continue;
        WEFT_TRY(add_box(picture, number, &info, !marks_layers || info.layer != layer, error));
        layer = info.layer;
    }
    return WEFT_OK;
}

/* Whether a box does what the one a period before it does, in a run that begins at `first`. */
static bool repeats(const drawing *picture, size_t first, size_t period, size_t index)
{
    const box *later = &picture->boxes[index], *earlier = later - period;
    for (int i = 0; i < WEFT_MAX_SOURCES && later->kind == earlier->kind; i++) {
        size_t from = picture->box_of[earlier->sources[i]], to = picture->box_of[later->sources[i]];
        if (!earlier->sources[i] != !later->sources[i] || (from > first && to != from + period)) return false;
    }
    return later->kind == earlier->kind;
}

/* From each box on, takes the period whose repeats reach the farthest. */
static void find_folds(drawing *picture)
{
    box *boxes = picture->boxes;
    size_t count = picture->box_count;
    for (size_t first = 0, length = 0; first < count; first += length ? length : 1) {
        size_t best = 0;
        length = 0;
        for (size_t period = 1; boxes[first].may_begin && period <= LONGEST_LAYER && first + 2 * period <= count;
             period++) {
            if (!boxes[first + period].may_begin || (best && period % best == 0 && 2 * period <= length)) continue;
            size_t end = first + period;
            while (end < count && repeats(picture, first, period, end)) end++;
            size_t whole = (end - first) / period * period;
            if (whole == period || whole <= length || whole < LEAST_FOLDED) continue;
            length = whole;
            best = period;
        }
        for (box *folded = boxes + first; folded < boxes + first + length; folded++) {
            folded->fold = (uint32_t)first;
            folded->period = (uint32_t)best;
            folded->repeats = (uint32_t)(length / best);
        }
    }
}

/* ---- Printing ---- */

/* In a label, Graphviz reads backslash sequences and HTML entities, and it refuses a very long one. */
static weft_status print_text(const char *text, weft_error *error)
{
    char shown[LONGEST_NAME + sizeof "..."];
    size_t length = cli_shown_length(text, strnlen(text, LONGEST_NAME + 1), LONGEST_NAME);
    snprintf(shown, sizeof shown, "%.*s%s", (int)length, text, text[length] ? "..." : "");
    char *escaped = cli_escape(shown, error);
    if (!escaped) return error->code;
    for (const char *next = escaped; *next; next++) {
        if (*next == '&') fputs("&amp;", stdout);
        else if (*next == '\\' && (next[1] == '"' || next[1] == '\\')) printf("\\%c", *++next);
        else if (*next == '\\') fputs("\\\\", stdout);
        else putchar(*next);
    }
    weft_free(escaped);
    return WEFT_OK;
}

/* `types` has a bit for each. */
static weft_status print_form(const drawing *picture, const char *name, uint32_t node, uint64_t types,
                              weft_error *error)
{
    weft_value value = weft_graph_node(picture->graph, node);
    if (name) {
        WEFT_TRY(print_text(name, error));
        fputs(": ", stdout);
    }
    types |= UINT64_C(1) << weft_type_of(picture->graph, value);
    const weft_type_info *type;
    for (size_t i = 0; (type = weft_type_at(i)); i++) {
        if (!(types >> type->type & 1)) continue;
        types &= ~(UINT64_C(1) << type->type);
        printf("%s%c", type->name, types ? '/' : ' ');
    }
    return print_text(cli_shape_of(picture->graph, value).text, error);
}

static weft_status print_box(const drawing *picture, const box *drawn, weft_error *error)
{
    const weft_graph *graph = picture->graph;
    weft_node_info info = cli_describe_node(graph, drawn->node);
    printf("  n%" PRIu32 " [label=\"%%%" PRIu32 " %s\\n", drawn->node, drawn->node, info.operation);
    WEFT_TRY(print_form(picture, info.name, drawn->node, 0, error));
    bool is_shaded = false;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        weft_node_info source = cli_describe_node(graph, drawn->sources[i]);
        if (source.op != WEFT_OP_WEIGHT && source.op != WEFT_OP_STATE) continue;
        uint64_t types = 0;
        for (size_t repeat = 1; repeat < drawn->repeats; repeat++)
            types |=
                UINT64_C(1) << weft_type_of(graph, weft_graph_node(graph, drawn[repeat * drawn->period].sources[i]));
        printf("\\n%s ", source.operation);
        WEFT_TRY(print_form(picture, source.name, drawn->sources[i], types, error));
        is_shaded = true;
    }
    puts(is_shaded ? "\", style=filled, fillcolor=lightyellow];" : "\"];");
    return WEFT_OK;
}

static weft_status print_boxes(const drawing *picture, weft_error *error)
{
    for (size_t i = 0; i < picture->box_count;) {
        const box *first = &picture->boxes[i];
        if (first->repeats)
            printf("  subgraph cluster_%" PRIu32 " { label=\"%" PRIu32 " times\"; labeljust=l; fontsize=24;\n",
                   first->node, first->repeats);
        for (size_t k = 0; k < (first->repeats ? first->period : 1); k++)
            WEFT_TRY(print_box(picture, first + k, error));
        if (first->repeats) puts("  }");
        i += first->repeats ? (size_t)first->period * first->repeats : 1;
    }
    return WEFT_OK;
}

/* The box that stands for a node's, which it must have. */
static const box *shown_box(const drawing *picture, uint32_t node)
{
    size_t index = picture->box_of[node] - 1;
    const box *own = &picture->boxes[index];
    return own->repeats ? &picture->boxes[own->fold + (index - own->fold) % own->period] : own;
}

/* An edge from one repeat to a later one is dashed, and has no say in the layout. */
static weft_status print_edge(drawing *picture, uint32_t source, const box *reader, weft_error *error)
{
    const box *to = shown_box(picture, reader->node),
              *from = picture->box_of[source] ? shown_box(picture, source) : NULL;
    if (!from && (!source || cli_describe_node(picture->graph, source).op != WEFT_OP_INPUT)) return WEFT_OK;
    bool loops = from && from->repeats && to->repeats && from->fold == to->fold &&
                 &picture->boxes[picture->box_of[source] - 1] - from != reader - to;
    uint32_t edge[] = {from ? from->node : source, to->node, loops};
    if (weft_map_get(&picture->edges, edge, sizeof edge) != WEFT_MAP_ABSENT) return WEFT_OK;
    printf("  n%" PRIu32 " -> n%" PRIu32 "%s;\n", edge[0], edge[1], loops ? " [style=dashed, constraint=false]" : "");
    return weft_map_put(&picture->edges, edge, sizeof edge, 0, error);
}

static weft_status print_ends(const drawing *picture, weft_error *error)
{
    weft_named_value named;
    for (size_t i = 0; weft_graph_named(picture->graph, i, &named); i++) {
        uint32_t node = named.value.node;
        bool is_output = named.role == WEFT_ROLE_OUTPUT;
        if (!is_output && named.role != WEFT_ROLE_INPUT) continue;
        printf("  %s%" PRIu32 " [style=\"filled,rounded\", fillcolor=%s, label=\"%s\\n", is_output ? "out" : "n", node,
               is_output ? "palegreen" : "lightblue", is_output ? "output" : "input");
        WEFT_TRY(print_form(picture, named.name, node, 0, error));
        puts("\"];");
        if (is_output) printf("  n%" PRIu32 " -> out%" PRIu32 ";\n", shown_box(picture, node)->node, node);
    }
    return WEFT_OK;
}

static weft_status draw(drawing *picture, weft_error *error)
{
    WEFT_TRY(list_boxes(picture, error));
    find_folds(picture);
    puts("digraph weft {\n  fontname=Helvetica;\n  node [shape=box, fontname=Helvetica, fontsize=11];");
    WEFT_TRY(print_boxes(picture, error));
    WEFT_TRY(print_ends(picture, error));
    for (size_t b = 0; b < picture->box_count; b++)
        for (int i = 0; i < WEFT_MAX_SOURCES; i++)
            WEFT_TRY(print_edge(picture, picture->boxes[b].sources[i], &picture->boxes[b], error));
    puts("}");
    return WEFT_OK;
}

weft_status cli_draw_graph(const weft_graph *graph, weft_error *error)
{
    drawing picture = {.graph = graph};
    weft_status status = draw(&picture, error);
    weft_free(picture.boxes);
    weft_free(picture.box_of);
    weft_map_clear(&picture.kinds);
    weft_map_clear(&picture.edges);
    return status;
}
