/* Runs each step's rule, and puts what it gives where ggml would have. */
#include "ggml/translate/translate.h"

#include "base/error.h"
#include "ggml/translate/rules.h"

/* A letter and then the index, with its last digit first. */
weft_ggml_name weft_ggml_port_name(const weft_ggml_outline *outline, const weft_ggml_storage *storage)
{
    weft_ggml_name name = {"t"};
    char *next = name.text + 1;
    for (uint32_t index = (uint32_t)(storage - outline->storages.items); index; index /= 10)
        *next++ = (char)('0' + index % 10);
    return name;
}

weft_ggml_storage *weft_ggml_storage_named(const weft_ggml_outline *outline, const char *port_name)
{
    if (*port_name != 't') return NULL;
    size_t index = 0;
    for (size_t place = 1; *++port_name; place *= 10) index += (size_t)(*port_name - '0') * place;
    return index < outline->storages.count ? &outline->storages.items[index] : NULL;
}

static weft_value shaped_as(weft_graph *graph, weft_value value, const struct ggml_tensor *tensor)
{
    weft_shape own = weft_shape_of(graph, value), wanted = weft_ggml_shape_of(tensor);
    bool same = own.rank == wanted.rank;
    for (int axis = 0; same && axis < own.rank; axis++) same = own.dims[axis].constant == wanted.dims[axis].constant;
    return same ? value : weft_reshape(graph, value, wanted);
}

static bool covers(const struct ggml_tensor *node, const struct ggml_tensor *whole)
{
    return node->type == whole->type && weft_ggml_is_dense(node) && !weft_ggml_offset(node) &&
           weft_ggml_bytes(node) == weft_ggml_bytes(whole);
}

static void store(weft_ggml_translator *translator, const weft_ggml_step *step, weft_ggml_giving gives,
                  weft_value value)
{
    weft_graph *graph = translator->graph;
    const weft_ggml_storage *storage = &translator->outline->storages.items[step->storage];
    weft_ggml_content *content = &translator->contents[step->storage];
    const struct ggml_tensor *node = step->node;
    if (gives == WEFT_GGML_GIVES_STATE) {
        content->value = value;
    } else if (!step->in_place || (storage->is_result && !content->is_state && covers(node, storage->tensor))) {
        /* A result that is replaced whole just takes the new value. */
        weft_type type = (weft_type)node->type;
        bool reshapes_first = weft_type_describe(type)->block_size > 1;
        if (reshapes_first) value = shaped_as(graph, value, storage->tensor);
        value = gives == WEFT_GGML_GIVES_VIEW ? weft_cast(graph, value, type) : weft_ggml_as_type(graph, value, type);
        content->value = shaped_as(graph, value, storage->tensor);
    } else {
        weft_ggml_open(translator, node);
        value = shaped_as(graph, value, node);
        content->value = weft_write(graph, weft_ggml_read(translator, node), value);
    }
    if (step->in_place) translator->writes++;
    else content->writes_before = translator->writes;
}

static const char *objection_to(const weft_ggml_op *op, const weft_ggml_step *step)
{
    const struct ggml_tensor *node = step->node;
    if (!weft_type_describe((weft_type)node->type)) return "weft lacks its type";
    if (node->op == GGML_OP_SET_ROWS && !step->in_place) return "it has nothing to write to";
    for (int i = 0; i < op->sources; i++)
        if (!node->src[i] || node->src[i] == node) return "a source is missing";
    return NULL;
}

static weft_status translate_step(weft_ggml_translator *translator, const weft_ggml_step *step, weft_error *error)
{
    const struct ggml_tensor *node = step->node;
    const weft_ggml_op *op = weft_ggml_op_of(node->op);
    if (!op && translator->outline->name_op)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "node '%.*s': weft lacks ggml's op %s", GGML_MAX_NAME, node->name,
                         translator->outline->name_op(node->op));
    if (!op)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "node '%.*s': weft lacks ggml's op number %d", GGML_MAX_NAME,
                         node->name, (int)node->op);
    translator->objection = objection_to(op, step);
    if (!translator->objection) store(translator, step, op->gives, op->rule(translator, node, op->variant));
    weft_status status = weft_graph_status(translator->graph, error);
    /* A graph that has run out of memory gives no values, to which a rule may well object. */
    if (status == WEFT_NO_MEMORY || (status == WEFT_OK && !translator->objection)) return status;
    if (translator->objection) weft_fail(error, WEFT_UNSUPPORTED, "%s", translator->objection);
    if (error) error->code = WEFT_UNSUPPORTED;
    return weft_prefix_error(error, WEFT_UNSUPPORTED, "node '%.*s', a %s", GGML_MAX_NAME, node->name, op->name);
}

static void keep(weft_ggml_translator *translator, const weft_ggml_storage *storage)
{
    weft_graph *graph = translator->graph;
    weft_value value = weft_ggml_content_of(translator, storage->tensor)->value;
    /* A plan runs in the order of building, so a copy that is built now follows every read. */
    if (storage->keeping == WEFT_GGML_KEPT_LAST) value = weft_cast(graph, value, weft_type_of(graph, value));
    weft_ggml_name name = weft_ggml_port_name(translator->outline, storage);
    weft_output(graph, name.text, value);
}

static weft_status translate_all(weft_ggml_translator *translator, weft_error *error)
{
    const weft_ggml_outline *outline = translator->outline;
    WEFT_TRY(weft_graph_status(translator->graph, error));
    weft_graph_expect(translator->graph, 2 * outline->storages.count);
    for (size_t i = 0; i < outline->steps.count; i++)
        WEFT_TRY(translate_step(translator, &outline->steps.items[i], error));
    for (size_t i = 0; i < outline->storages.count; i++) {
        const weft_ggml_storage *storage = &outline->storages.items[i];
        if (storage->is_result && storage->keeping != WEFT_GGML_DROPPED) keep(translator, storage);
    }
    return weft_graph_status(translator->graph, error);
}

weft_graph *weft_ggml_translate(const weft_ggml_outline *outline, weft_error *error)
{
    weft_ggml_translator translator = {.graph = weft_graph_new(), .outline = outline};
    translator.contents = weft_allocate(outline->storages.count, sizeof *translator.contents, error);
    if (!translator.contents || translate_all(&translator, error) != WEFT_OK) {
        weft_graph_free(translator.graph);
        translator.graph = NULL;
    }
    weft_free(translator.contents);
    return translator.graph;
}

/* A scheduler asks about each node several times, and layers repeat their shapes, so the answers are remembered. */
bool weft_ggml_supports(weft_ggml_answers *answers, weft_device *device, const struct ggml_tensor *node)
{
    enum { MOST_ANSWERS = 4096 };
    weft_ggml_outline *outline = &answers->outline;
    if (weft_ggml_outline_node(outline, node, NULL) != WEFT_OK) return false;
    if (!outline->steps.count) return true;
    size_t key_bytes = outline->key.count * sizeof *outline->key.items;
    uint32_t known = weft_map_get(&answers->by_key, outline->key.items, key_bytes);
    if (known != WEFT_MAP_ABSENT) return known;

    weft_error error;
    weft_graph *graph = weft_ggml_translate(outline, &error);
    weft_plan *plan = graph ? weft_plan_new(graph, WEFT_OPTIONS(weft_plan_options, .device = device), &error) : NULL;
    bool supported = plan != NULL;
    weft_plan_free(plan);
    weft_graph_free(graph);
    if (answers->by_key.count == MOST_ANSWERS) weft_map_clear(&answers->by_key);
    if (supported || error.code == WEFT_UNSUPPORTED)
        weft_map_put(&answers->by_key, outline->key.items, key_bytes, supported, NULL);
    return supported;
}
