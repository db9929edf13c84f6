/* Decides which of a repository's files make up the model, and marks them as wanted. */
#ifndef WEFT_LLM_HUB_CHOOSE_H
#define WEFT_LLM_HUB_CHOOSE_H

#include "llm/hub/listing.h"

typedef struct hub_choice {
    const hub_file *gguf;  /* the file to load, or NULL for a folder */
    const hub_file *index; /* if not NULL, it names more files that the folder needs */
} hub_choice;

/* `quant` may be NULL. The choice points into `listing`. */
weft_status weft_hub_choose(hub_listing *listing, const char *quant, bool tokenizer_only, hub_choice *choice,
                            weft_error *error);

/* Marks the shards that a safetensors index names. */
weft_status weft_hub_choose_shards(hub_listing *listing, const char *index_path, weft_error *error);

#endif
