/* Hands each event to the profile and to the timeline. */
#include "cli/watch.h"

#include "base/error.h"
#include "cli/output.h"
#include "cli/profile.h"
#include "cli/timeline.h"

#include <stdio.h>

static struct {
    bool wants_profile;
    cli_profile profile;
    cli_timeline *timeline;
    char phase[CLI_PHASE_BYTES];
    weft_error error; /* the first failure, which a tracer has no way to give */
} watch;

weft_status cli_start_watching(const cli_arguments *arguments, weft_error *error)
{
    watch.wants_profile = arguments->profile;
    if (arguments->trace && !(watch.timeline = cli_timeline_new(arguments->trace, error))) return error->code;
    return WEFT_OK;
}

static void report(void *user, const weft_event *event)
{
    (void)user;
    if (watch.error.code == WEFT_OK && watch.wants_profile && *watch.phase)
        cli_profile_add(&watch.profile, watch.phase, event, &watch.error);
    if (watch.error.code == WEFT_OK && watch.timeline)
        cli_timeline_add(watch.timeline, *watch.phase ? watch.phase : "warm-up", event, &watch.error);
}

weft_tracer cli_tracer(void)
{
    return (weft_tracer){watch.wants_profile || watch.timeline ? report : NULL, NULL};
}

void cli_begin_phase(const char *name)
{
    snprintf(watch.phase, sizeof watch.phase, "%s", name ? name : "");
}

weft_status cli_finish_watching(weft_status status, weft_error *error)
{
    if (status == WEFT_OK) status = cli_flush(error);
    if (status == WEFT_OK && watch.error.code != WEFT_OK) {
        *error = watch.error;
        status = error->code;
    }
    if (status == WEFT_OK) cli_profile_print(&watch.profile);
    if (status == WEFT_OK && watch.timeline) status = cli_timeline_finish(watch.timeline, error);
    cli_profile_clear(&watch.profile);
    cli_timeline_free(watch.timeline);
    return status;
}
