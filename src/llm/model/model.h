/* The inside of a model, which its contexts use. */
#ifndef WEFT_LLM_MODEL_MODEL_H
#define WEFT_LLM_MODEL_MODEL_H

#include "llm/model/network.h"
#include "llm/model/split.h"

#include <weft/archive.h>
#include <weft/model.h>

#include <pthread.h>
#include <stdatomic.h>

struct weft_model {
    atomic_size_t references;
    weft_model_info info;
    weft_archive *archive; /* of an exported model, which has no checkpoint or architecture */
    weft_checkpoint checkpoint;
    const weft_architecture *architecture;
    weft_config config; /* of a split model, with only this rank's heads and columns */
    weft_split split;
    weft_tokenizer *tokenizer;
    weft_error tokenizer_error; /* why there is none */
    bool no_mmap;
    bool files_may_change; /* once a context is loaded, since the caller asked for `no_mmap` */
    /* Guards what follows, and is held while a context loads, so that two threads cannot load a copy each. */
    pthread_mutex_t lock;
    weft_placer *placer; /* if none was given, made for the first context */
    weft_context *contexts;
};

/* WEFT_INVALID, with advice, for a model that has no logits. */
weft_status weft_refuse_encoder(const weft_model *model, weft_error *error);

/* Adds a tensor to the parameters and the bytes. */
void weft_count_weight(weft_model_info *info, const weft_tensor *tensor);

/* The `read` of a weft_weight_reader whose user is a model, for a tensor as its files store it. It touches no mapped
 * page, so a file that has been cut short gives an error. */
weft_status weft_read_stored(void *model, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                             weft_error *error);
/* Tells one model's weights from another's. Saved sequences hold it, so it is permanent. */
weft_status weft_fingerprint_model(weft_model *model, uint64_t *fingerprint, weft_error *error);

/* Sets the cache's types from their names, of which NULL is the model's. WEFT_INVALID if it cannot have them. */
weft_status weft_read_cache_types(const weft_model *model, const char *keys, const char *values,
                                  weft_network_sizes *sizes, weft_error *error);

#endif
