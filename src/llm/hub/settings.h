/* What the environment says about the hub, read as Hugging Face's own tools read it. */
#ifndef WEFT_LLM_HUB_SETTINGS_H
#define WEFT_LLM_HUB_SETTINGS_H

#include "llm/hub/name.h"

typedef struct hub_settings {
    char cache[PATH_MAX];
    bool offline; /* if so, the fields below are zero */
    char endpoint[PATH_MAX];
    char token[PATH_MAX]; /* empty if there is none */
    const char *certificate_file;
    const char *certificate_folder;
    const char *http_proxy; /* only from HTTP_PROXY, the one proxy variable that libcurl does not read itself */
    double listing_seconds; /* the longest silences that are put up with */
    double download_seconds;
} hub_settings;

/* `settings` starts zeroed. */
weft_status weft_hub_read_settings(hub_settings *settings, weft_error *error);

#endif
