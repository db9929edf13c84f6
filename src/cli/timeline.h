/* A timeline in Chrome's trace event JSON, which Perfetto opens. */
#ifndef WEFT_CLI_TIMELINE_H
#define WEFT_CLI_TIMELINE_H

#include <weft/trace.h>

typedef struct cli_timeline cli_timeline;

/* Events go to the disk as they come, and the file appears only when it is finished. */
cli_timeline *cli_timeline_new(const char *path, weft_error *error);
/* `phase` names the runs. */
weft_status cli_timeline_add(cli_timeline *timeline, const char *phase, const weft_event *event, weft_error *error);
weft_status cli_timeline_finish(cli_timeline *timeline, weft_error *error);
void cli_timeline_free(cli_timeline *timeline);

#endif
