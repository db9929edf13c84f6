/* Finds the tensors that an architecture asks for, checks them, and lists them under GGUF's names. */
#ifndef WEFT_LLM_MODEL_WEIGHTS_H
#define WEFT_LLM_MODEL_WEIGHTS_H

#include "base/memory.h"
#include "llm/model/architecture.h"

typedef struct weft_weight_name {
    weft_part part;
    int64_t layer; /* ignored for parts outside the layers */
    bool bias;
} weft_weight_name;

typedef struct weft_weights {
    const weft_checkpoint *checkpoint;
    const weft_folder_names *folder;
    bool *taken;                   /* for each of the checkpoint's tensors */
    WEFT_ARRAY(weft_tensor) found; /* for a session; the names are owned */
} weft_weights;

/* Close them after a failure too. */
weft_status weft_weights_open(weft_weights *weights, const weft_checkpoint *checkpoint, const weft_folder_names *folder,
                              weft_error *error);
void weft_weights_close(weft_weights *weights);

/* What GGUF calls a part, such as "attn_q". */
const char *weft_part_name(weft_part part);

/* The tensor as it is stored, or NULL. */
const weft_tensor *weft_weights_peek(const weft_weights *weights, weft_weight_name name);

/* Adds a tensor to `found`, and copies its description. `rows` is 0 for a vector. WEFT_CORRUPT if it is missing or of
 * another shape. */
weft_status weft_weights_take(weft_weights *weights, weft_weight_name name, int64_t rows, int64_t columns,
                              weft_tensor *tensor, weft_error *error);
/* Adds a tensor that is not from the files. Its name is copied, and its data borrowed. */
weft_status weft_weights_add(weft_weights *weights, weft_tensor *tensor, weft_error *error);

/* Refuses a tensor that nothing took: the model was meant to compute something else. */
weft_status weft_weights_check_all_taken(const weft_weights *weights, weft_error *error);

#endif
