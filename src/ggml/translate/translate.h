/* From an outline to a weft graph. What is kept, how it is planned and where its ports lie is for the adapter to say.
 *
 * A leaf becomes an input or a weight, or state if it is written. A result that is kept becomes an output. Each is a
 * port that covers its tensor's bytes. Nothing here calls ggml. */
#ifndef WEFT_GGML_TRANSLATE_H
#define WEFT_GGML_TRANSLATE_H

#include "base/map.h"
#include "ggml/translate/outline.h"

#include <weft/plan.h>

/* The caller frees the graph. WEFT_UNSUPPORTED names the first node that has no translation, and says why. */
weft_graph *weft_ggml_translate(const weft_ggml_outline *outline, weft_error *error);

typedef struct weft_ggml_name {
    char text[12];
} weft_ggml_name;

weft_ggml_name weft_ggml_port_name(const weft_ggml_outline *outline, const weft_ggml_storage *storage);
/* NULL for a port that stands for no tensor, which the adapter leaves unbound. */
weft_ggml_storage *weft_ggml_storage_named(const weft_ggml_outline *outline, const char *port_name);

/* What one device has answered so far. All zeros is nothing yet. It lasts as long as the process, and one thread at a
 * time uses it. */
typedef struct weft_ggml_answers {
    weft_ggml_outline outline;
    weft_map by_key;
} weft_ggml_answers;

/* Whether a node translates into steps that the device runs. It finds out by trying, so the two cannot disagree. */
bool weft_ggml_supports(weft_ggml_answers *answers, weft_device *device, const struct ggml_tensor *node);

#endif
