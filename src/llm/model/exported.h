/* Models in .weft files. Such a model has no architecture in code: its graph has the ports that network.h describes. */
#ifndef WEFT_LLM_MODEL_EXPORTED_H
#define WEFT_LLM_MODEL_EXPORTED_H

#include "llm/model/model.h"
#include "llm/model/network.h"

/* A size that a context needs or reports, kept as a U64 entry. The keys are permanent. */
typedef struct weft_exported_size {
    const char *key;
    size_t offset; /* within weft_config */
    int64_t largest;
} weft_exported_size;

enum { WEFT_EXPORTED_SIZE_COUNT = 7, WEFT_DEFAULTS_COUNT = 3 };

extern const weft_exported_size weft_exported_sizes[WEFT_EXPORTED_SIZE_COUNT];

#define WEFT_KEY_ARCHITECTURE "llm.architecture"
#define WEFT_KEY_LEARNED_POSITIONS "llm.learned_positions"

/* Fills in a model's archive, settings and description, but for its tokenizer. */
weft_status weft_open_exported(weft_model *model, const char *path, bool verify, weft_error *error);

/* Graphs that complete a model's inputs from "tokens": one sequence from position 0, with logits for every token. */
void weft_build_defaults(const weft_config *config, weft_graph *defaults[WEFT_DEFAULTS_COUNT]);

#endif
