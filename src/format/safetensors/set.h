/* The tensors of one or more safetensors files. */
#ifndef WEFT_FORMAT_SAFETENSORS_SET_H
#define WEFT_FORMAT_SAFETENSORS_SET_H

#include "base/holdings.h"
#include "base/map.h"
#include "base/mapping.h"

#include <weft/safetensors.h>

struct weft_safetensors {
    weft_safetensors_info info;
    WEFT_ARRAY(weft_mapping) mappings;
    WEFT_ARRAY(const char *) paths;
    WEFT_ARRAY(weft_tensor) tensors;
    WEFT_ARRAY(weft_skipped_tensor) skipped;
    WEFT_ARRAY(weft_safetensors_entry) metadata;
    weft_map tensor_of_name;
    weft_map skipped_of_name;
    weft_holdings holdings; /* the strings */
};

/* Checks one file's bytes and adds its tensors. Errors name no file. */
weft_status weft_safetensors_add(weft_safetensors *set, const void *data, size_t bytes, bool mapped, weft_error *error);

/* Whether a tensor of that name was added, skipped or not. */
bool weft_safetensors_has(const weft_safetensors *set, const char *name);

#endif
