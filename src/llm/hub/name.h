/* Names of models, files and hashes. All of them become paths, so each is checked where it comes in. */
#ifndef WEFT_LLM_HUB_NAME_H
#define WEFT_LLM_HUB_NAME_H

#include <weft/error.h>

#include <limits.h>

enum { HUB_NAME_LIMIT = 96, HUB_FILE_NAME_LIMIT = 1024, HUB_SHA1_DIGITS = 40, HUB_SHA256_DIGITS = 64 };

typedef struct hub_name {
    char owner[HUB_NAME_LIMIT + 1];
    char name[HUB_NAME_LIMIT + 1];
    const char *quant; /* points into the text that was parsed; NULL if there is none */
} hub_name;

/* `model` begins with "hf:". */
weft_status weft_hub_parse_name(const char *model, hub_name *name, weft_error *error);

/* Whether `text` is exactly that many lower-case hexadecimal digits. NULL is not. */
bool weft_hub_is_hash(const char *text, size_t digits);

/* Whether `path` stays inside the folder that it is joined to, and can be shown to the user, as progress reports
 * and a model's path will show it. NULL does not. */
bool weft_hub_is_inner_path(const char *path);

/* Formats a path or an address, and fails rather than cut it short. */
weft_status weft_hub_format(char text[static PATH_MAX], weft_error *error, const char *format, ...) WEFT_PRINTF(3, 4);

#endif
