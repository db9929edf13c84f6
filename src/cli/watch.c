/* Hands each event to the profile and to the timeline. */
#include "cli/watch.h"

#include "base/error.h"
#include "base/mapping.h"
#include "cli/output.h"
#include "cli/profile.h"
#include "cli/timeline.h"

#include <stdio.h>
#include <string.h>

static struct {
    bool wants_profile;
    cli_profile profile;
    cli_timeline *timeline;
    char phase[CLI_PHASE_BYTES];
    weft_error error; /* the first failure, which a tracer has no way to give */
} watch;

static bool is_same(const char *path, const char *other)
{
    return other && (strcmp(path, other) == 0 || weft_is_same_file(path, other));
}

weft_status cli_start_watching(const cli_arguments *arguments, weft_error *error)
{
    watch.wants_profile = arguments->profile;
    const char *path = arguments->trace;
    if (!path) return WEFT_OK;
    bool is_taken = is_same(path, arguments->prompt_file) || is_same(path, arguments->system_file);
    for (size_t i = 0; i < arguments->inputs.count; i++) is_taken |= is_same(path, arguments->inputs.items[i].value);
    for (size_t i = 0; i < arguments->outputs.count; i++) is_taken |= is_same(path, arguments->outputs.items[i].value);
    if (is_taken) return WEFT_FAIL(error, WEFT_INVALID, "%s: the trace would replace another file of this call", path);
    WEFT_TRY(cli_spare_weights(path, error));
    watch.timeline = cli_timeline_new(path, error);
    return watch.timeline ? WEFT_OK : error->code;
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
