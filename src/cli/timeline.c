/* Writes events as slices: on a track for the runs, one for the transfers, and one for each device. */
#include "cli/timeline.h"

#include "base/arithmetic.h"
#include "base/atomic_file.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "cli/output.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct track {
    const char *name;
    int64_t end; /* of its last slice, in nanoseconds */
} track;

struct cli_timeline {
    weft_atomic_file *file;
    FILE *pending; /* the text of one event, on its way to the file */
    char *text;
    size_t length;
    double origin;
    WEFT_ARRAY(track) tracks; /* a track is the thread numbered one more than its index */
};

static weft_status write_pending(cli_timeline *timeline, weft_error *error)
{
    if (fflush(timeline->pending) != 0 || ferror(timeline->pending))
        return weft_fail_errno(error, ENOMEM, "cannot write the trace");
    WEFT_TRY(weft_atomic_file_write(timeline->file, timeline->text, timeline->length, error));
    return fseek(timeline->pending, 0, SEEK_SET) == 0 ? WEFT_OK
                                                      : weft_fail_errno(error, errno, "cannot write the trace");
}

cli_timeline *cli_timeline_new(const char *path, weft_error *error)
{
    cli_timeline *timeline = weft_allocate(1, sizeof *timeline, error);
    if (!timeline) return NULL;
    timeline->origin = weft_seconds();
    timeline->pending = open_memstream(&timeline->text, &timeline->length);
    if (!timeline->pending) weft_fail_errno(error, errno, "%s", path);
    else timeline->file = weft_atomic_file_new(path, error);
    if (!timeline->file) {
        cli_timeline_free(timeline);
        return NULL;
    }
    fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"weft\"}}",
          timeline->pending);
    return timeline;
}

static weft_status find_track(cli_timeline *timeline, const char *name, size_t *index, weft_error *error)
{
    for (*index = 0; *index < timeline->tracks.count; ++*index)
        if (strcmp(timeline->tracks.items[*index].name, name) == 0) return WEFT_OK;
    fprintf(timeline->pending,
            ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%zu,\"name\":\"thread_name\",\"args\":{\"name\":", *index + 1);
    cli_write_json_string(timeline->pending, name);
    fputs("}}", timeline->pending);
    return WEFT_APPEND(timeline->tracks, ((track){name, 0}), error);
}

static void write_text(FILE *stream, const char *key, const char *text)
{
    if (!text) return;
    fprintf(stream, ",\"%s\":", key);
    cli_write_json_string(stream, text);
}

static void write_details(FILE *stream, const weft_event *event)
{
    fprintf(stream, ",\"type\":\"%s\",\"bytes\":%" PRIu64, weft_type_describe(event->type)->name, event->bytes);
    write_text(stream, "port", event->port);
    if (event->kind == WEFT_EVENT_TRANSFER) {
        write_text(stream, "from", event->from);
        write_text(stream, "to", event->device);
        return;
    }
    fprintf(stream, ",\"flops\":%.0f,\"node\":%" PRIu32 ",\"shape\":\"%s\"", event->flops, event->node,
            cli_format_shape(event->rank, event->shape).text);
}

weft_status cli_timeline_add(cli_timeline *timeline, const char *phase, const weft_event *event, weft_error *error)
{
    static const char *const categories[] = {"step", "transfer", "run"};
    const char *const tracks[] = {event->device, "transfers", "runs"};
    const char *const names[] = {weft_op_name(event->op), event->port ? event->port : "value", phase};
    size_t index = 0;
    WEFT_TRY(find_track(timeline, tracks[event->kind], &index, error));

    /* Perfetto drops a slice that begins inside another and ends outside it, which rounding alone could bring about. */
    int64_t *end = &timeline->tracks.items[index].end;
    int64_t start = weft_max(*end, llround((event->start - timeline->origin) * 1e9));
    *end = weft_max(start, llround((event->start + event->seconds - timeline->origin) * 1e9));

    FILE *stream = timeline->pending;
    fprintf(stream, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%zu,\"ts\":%.3f,\"dur\":%.3f,\"cat\":\"%s\"", index + 1,
            (double)start * 1e-3, (double)(*end - start) * 1e-3, categories[event->kind]);
    write_text(stream, "name", names[event->kind]);
    fprintf(stream, ",\"args\":{\"run\":%" PRIu64, event->run);
    if (event->kind != WEFT_EVENT_RUN) write_details(stream, event);
    fputs("}}", stream);
    return write_pending(timeline, error);
}

weft_status cli_timeline_finish(cli_timeline *timeline, weft_error *error)
{
    fputs("\n]}\n", timeline->pending);
    WEFT_TRY(write_pending(timeline, error));
    return weft_atomic_file_commit(timeline->file, error);
}

void cli_timeline_free(cli_timeline *timeline)
{
    if (!timeline) return;
    if (timeline->pending) fclose(timeline->pending);
    free(timeline->text);
    weft_atomic_file_free(timeline->file);
    weft_free(timeline->tracks.items);
    weft_free(timeline);
}
