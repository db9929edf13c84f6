/* Graphs as text, and as pictures for Graphviz. */
#include "ggml/dropin/core/core.h"

#include "base/atomic_file.h"

#include <inttypes.h>
#include <string.h>

/* Names come from files, and an error's message has them escaped. */
static weft_error describe(const ggml_tensor *tensor)
{
    weft_error line;
    weft_fail(&line, WEFT_INVALID, "%.*s = %s %s [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "]", GGML_MAX_NAME,
              tensor->name, ggml_op_desc(tensor), ggml_type_name(tensor->type), tensor->ne[0], tensor->ne[1],
              tensor->ne[2], tensor->ne[3]);
    return line;
}

void ggml_graph_print(const ggml_cgraph *graph)
{
    for (int i = 0; i < graph->n_leafs; i++) GGML_LOG_INFO("leaf %d: %s\n", i, describe(graph->leafs[i]).message);
    for (int i = 0; i < graph->n_nodes; i++) GGML_LOG_INFO("node %d: %s\n", i, describe(graph->nodes[i]).message);
}

static void put(weft_atomic_file *file, const char *text)
{
    (void)weft_atomic_file_write(file, text, strlen(text), NULL);
}

static void draw(weft_atomic_file *file, const ggml_tensor *tensor, const char *shape)
{
    char text[128];
    (void)snprintf(text, sizeof text, "  \"%p\" [shape=%s, label=\"", (const void *)tensor, shape);
    put(file, text);
    weft_error label = describe(tensor);
    for (const char *at = label.message; *at; at++) {
        if (strchr("\"\\", *at)) put(file, "\\");
        put(file, *at == '&' ? "&amp;" : (char[]){*at, 0});
    }
    put(file, "\"];\n");
    for (int i = 0; i < GGML_MAX_SRC; i++) {
        if (!tensor->src[i]) continue;
        (void)snprintf(text, sizeof text, "  \"%p\" -> \"%p\" [label=%d];\n", (void *)tensor->src[i],
                       (const void *)tensor, i);
        put(file, text);
    }
}

void ggml_graph_dump_dot(const ggml_cgraph *graph, const ggml_cgraph *forward, const char *path)
{
    (void)forward;
    weft_error error;
    weft_atomic_file *file = weft_atomic_file_new(path, &error);
    if (file) {
        put(file, "digraph {\n");
        for (int i = 0; i < graph->n_leafs; i++) draw(file, graph->leafs[i], "ellipse");
        for (int i = 0; i < graph->n_nodes; i++) draw(file, graph->nodes[i], "box");
        put(file, "}\n");
    }
    if (!file || weft_atomic_file_commit(file, &error) != WEFT_OK) GGML_LOG_ERROR("%s: %s\n", __func__, error.message);
    weft_atomic_file_free(file);
}
