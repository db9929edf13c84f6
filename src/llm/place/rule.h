/* An override, ready to be tried on names. */
#ifndef WEFT_LLM_PLACE_RULE_H
#define WEFT_LLM_PLACE_RULE_H

#include <weft/device.h>

#include <stdatomic.h>

typedef struct weft_rule {
    char *source;
    struct weft_pattern *pattern;
    weft_device *device;
    atomic_bool reported; /* as matching nothing */
} weft_rule;

/* `rule` starts as zeros, and the device is borrowed. Close it after a failure too. */
weft_status weft_rule_open(weft_rule *rule, const char *source, weft_device *device, weft_error *error);
void weft_rule_close(weft_rule *rule);

/* Whether the pattern is found anywhere in `name`. */
weft_status weft_rule_matches(const weft_rule *rule, const char *name, bool *matches, weft_error *error);

#endif
