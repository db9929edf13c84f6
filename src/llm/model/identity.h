/* The facts about a context that decide what its cache means. Their names and spellings are permanent, since saved
 * sequences hold them. */
#ifndef WEFT_LLM_MODEL_IDENTITY_H
#define WEFT_LLM_MODEL_IDENTITY_H

#include "llm/model/context.h"

typedef struct weft_fact {
    const char *name;
    bool is_of_cache; /* and not of the model */
    char value[64];
} weft_fact;

typedef struct weft_identity {
    weft_fact facts[16];
    size_t count;
} weft_identity;

weft_status weft_identify_context(const weft_context *context, weft_identity *identity, weft_error *error);

#endif
