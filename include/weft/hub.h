/* Models by name from the Hugging Face hub, kept in the cache that Hugging Face's own tools use. In libweft-llm. */
#ifndef WEFT_HUB_H
#define WEFT_HUB_H

#include <weft/runtime.h>

WEFT_BEGIN_DECLARATIONS

typedef struct weft_hub_options {
    size_t size;
    /* Told of each file that is downloaded, by its name. What a cancelled download got is kept for the next one. */
    weft_progress progress;
    /* Leaves out the weights of a folder. A GGUF holds its own tokenizer, so it is fetched whole all the same. */
    bool tokenizer_only;
} weft_hub_options;

/* Whether `model` begins with "hf:". Any thread. */
WEFT_API bool weft_hub_is_name(const char *model);

/* The local path of "hf:OWNER/NAME[:QUANT]", after downloading what the cache lacks: a GGUF file (the first, where it
 * has shards), or a folder with config.json, the tokenizer and safetensors weights. Any other `model` is taken for a
 * path and copied as it is. Release the result with weft_free.
 *
 * The endpoint, token, cache, proxies and offline mode come from the environment, as docs/hub.md lists. Any number of
 * threads and processes may share a cache. Fails with NULL and WEFT_INVALID (a malformed or ambiguous name),
 * WEFT_NOT_FOUND, WEFT_DENIED, WEFT_UNSUPPORTED (no weights that weft reads), WEFT_CORRUPT (a wrong size or hash),
 * WEFT_IO, WEFT_NO_MEMORY or WEFT_CANCELLED; the message begins with `model`. */
WEFT_API char *weft_hub_resolve(const char *model, const weft_hub_options *options, weft_error *error);

WEFT_END_DECLARATIONS

#endif
