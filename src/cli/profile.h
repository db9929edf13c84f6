/* Time, bytes and arithmetic, totalled by op. */
#ifndef WEFT_CLI_PROFILE_H
#define WEFT_CLI_PROFILE_H

#include "base/memory.h"

#include <weft/trace.h>

enum { CLI_PHASE_BYTES = 96 };

/* All zeros is an empty one. */
typedef WEFT_ARRAY(struct cli_phase) cli_profile;

/* An event of another phase than the last begins a new table. */
weft_status cli_profile_add(cli_profile *profile, const char *phase, const weft_event *event, weft_error *error);
/* On stderr. */
void cli_profile_print(cli_profile *profile);
void cli_profile_clear(cli_profile *profile);

#endif
