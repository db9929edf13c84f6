/* Shell commands, run in the scratch folder, and copies of the fake plugin. */
#ifndef WEFT_TESTS_REGISTRY_SHELL_H
#define WEFT_TESTS_REGISTRY_SHELL_H

#include "support/scratch.h"
#include "support/test.h"

typedef struct printed {
    char output[16384];
    char errors[16384];
} printed;

/* Fails the test unless the command succeeds. What it printed lasts until the next one. */
const printed *shell(const char *format, ...) WEFT_PRINTF(1, 2);

/* Puts libweft-driver-NAME.so in a scratch folder, which is made if need be. */
void install_plugin(const char *folder, const char *name);
/* How often weft has asked that copy for its driver. */
size_t plugin_loads(const char *folder, const char *name);

#define ASSERT_HAS(text, part) (strstr(text, part) ? (void)0 : FAIL("\"%s\" is not in:\n%s", part, text))
#define ASSERT_LACKS(text, part) (strstr(text, part) ? FAIL("\"%s\" is in:\n%s", part, text) : (void)0)

#endif
