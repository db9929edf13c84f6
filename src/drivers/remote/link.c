/* An open device's connection.
 *
 * The worker answers in order, so the calls that are owed an answer form a queue. Only the receiver ends a call or
 * declares the link lost, which is why a call's memory is safe to reuse as soon as it has been awaited. The receiver
 * also keeps the deadline: while anything is owed or is being sent, the worker must not be silent for the timeout. */
#include "drivers/remote/link.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"

#include <math.h>

enum { SPARE_CALLS = 16 }; /* so that runs allocate nothing */

typedef struct call {
    struct call *next;
    weft_ticket ticket;
    size_t answers_owed;
    weft_writer *growing; /* where an answer of any length goes; otherwise the next two say */
    unsigned char *memory;
    size_t bytes_owed;
    weft_error error;
} call;

struct remote_link {
    remote_entry *entry;
    weft_channel *channel;
    double timeout_seconds;
    pthread_t receiver;
    double heard_at; /* the receiver's own */

    pthread_mutex_t sending; /* taken before `lock` */
    weft_writer outbox;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    call *calls; /* that are not yet awaited, oldest first */
    call *spares;
    size_t calls_owed;
    bool is_sending;
    double expecting_since;
    weft_ticket last_ticket;
    weft_ticket counted_through; /* the last ticket that a round trip has been counted for */
    bool is_closing;
    weft_error loss;
};

weft_status remote_fail_garbled(const remote_link *link, weft_error *error)
{
    return WEFT_FAIL(error, WEFT_IO, "%s: its answer makes no sense", link->entry->endpoint);
}

static weft_status tell(const weft_error *outcome, weft_error *error)
{
    if (outcome->code != WEFT_OK && error) *error = *outcome;
    return outcome->code;
}

weft_status remote_check(remote_link *link, weft_error *error)
{
    pthread_mutex_lock(&link->lock);
    weft_status status = tell(&link->loss, error);
    pthread_mutex_unlock(&link->lock);
    return status;
}

/* While nothing is expected, it is only the time to look again. */
static double deadline_of(remote_link *link)
{
    pthread_mutex_lock(&link->lock);
    double since = link->calls_owed || link->is_sending ? fmax(link->expecting_since, link->heard_at) : weft_seconds();
    pthread_mutex_unlock(&link->lock);
    return since + link->timeout_seconds;
}

static weft_status receive(remote_link *link, void *data, size_t bytes, weft_error *error)
{
    for (size_t done = 0, got = 0; done < bytes; done += got) {
        WEFT_TRY(
            weft_channel_receive(link->channel, (char *)data + done, bytes - done, &got, deadline_of(link), error));
        link->entry->bytes_received += got;
        if (got) link->heard_at = weft_seconds();
        else if (weft_seconds() >= deadline_of(link))
            return WEFT_FAIL(error, WEFT_IO, "it has not answered for %g s", link->timeout_seconds);
    }
    return WEFT_OK;
}

static weft_status fail_out_of_step(weft_error *error)
{
    return WEFT_FAIL(error, WEFT_IO, "it sent what was not asked for");
}

/* Gives a failure of the link, and puts the worker's own in `told`. */
static weft_status receive_error(remote_link *link, weft_frame frame, weft_error *told, weft_error *error)
{
    char parts[2 * sizeof told->message];
    if (frame.field_bytes + frame.data_bytes > sizeof parts) return fail_out_of_step(error);
    WEFT_TRY(receive(link, parts, frame.field_bytes + frame.data_bytes, error));
    frame.fields = parts;
    frame.data = parts + frame.field_bytes;
    weft_status status = weft_read_error_frame(&frame, told);
    return frame.kind == WEFT_FRAME_REFUSAL || status == WEFT_DEVICE_LOST ? tell(told, error) : WEFT_OK;
}

static weft_status receive_answer(remote_link *link, weft_frame frame, call *owed, weft_error *error)
{
    size_t bytes = owed->answers_owed > 1 ? WEFT_PIECE_BYTES : owed->bytes_owed;
    unsigned char *memory = owed->memory;
    if (owed->answers_owed > 1) {
        owed->memory += bytes;
        owed->bytes_owed -= bytes;
    }
    if (frame.kind == WEFT_FRAME_FAILURE) {
        weft_error told;
        WEFT_TRY(receive_error(link, frame, &told, error));
        if (owed->error.code == WEFT_OK)
            weft_fail(&owed->error, told.code, "%s: %s", link->entry->endpoint, told.message);
        return WEFT_OK;
    }
    if (frame.kind != WEFT_FRAME_ANSWER || frame.field_bytes) return fail_out_of_step(error);
    if (!owed->growing)
        return frame.data_bytes == bytes ? receive(link, memory, bytes, error) : fail_out_of_step(error);
    if (!frame.data_bytes) return WEFT_OK;
    WEFT_TRY(WEFT_RESERVE(*owed->growing, frame.data_bytes, error));
    owed->growing->count += frame.data_bytes;
    return receive(link, owed->growing->items + owed->growing->count - frame.data_bytes, frame.data_bytes, error);
}

static weft_status receive_frame(remote_link *link, weft_error *error)
{
    unsigned char header[WEFT_HEADER_BYTES];
    weft_frame frame;
    WEFT_TRY(receive(link, header, sizeof header, error));
    WEFT_TRY(weft_read_frame_header(header, WEFT_MOST_FRAME_BYTES, &frame, error));
    if (frame.kind == WEFT_FRAME_HEARTBEAT && !frame.field_bytes && !frame.data_bytes) return WEFT_OK;
    if (frame.kind == WEFT_FRAME_REFUSAL) return receive_error(link, frame, &(weft_error){0}, error);
    pthread_mutex_lock(&link->lock);
    call *owed = link->calls;
    while (owed && !owed->answers_owed) owed = owed->next;
    pthread_mutex_unlock(&link->lock);
    WEFT_TRY(owed ? receive_answer(link, frame, owed, error) : fail_out_of_step(error));
    pthread_mutex_lock(&link->lock);
    link->calls_owed -= --owed->answers_owed == 0;
    pthread_cond_broadcast(&link->changed);
    pthread_mutex_unlock(&link->lock);
    return WEFT_OK;
}

static void *receive_frames(void *argument)
{
    remote_link *link = argument;
    weft_error error;
    while (receive_frame(link, &error) == WEFT_OK) continue;
    pthread_mutex_lock(&link->lock);
    if (error.code == WEFT_IO && !link->is_closing) remote_note_loss(link->entry);
    else if (!link->is_closing) link->entry->lost = true;
    weft_fail(&link->loss, WEFT_DEVICE_LOST, "%s (%s) is lost: %s", link->entry->name, link->entry->endpoint,
              error.message);
    pthread_cond_broadcast(&link->changed);
    pthread_mutex_unlock(&link->lock);
    weft_channel_shut(link->channel);
    return NULL;
}

static void release_link(remote_link *link)
{
    call *const lists[] = {link->calls, link->spares};
    for (size_t i = 0; i < WEFT_COUNT(lists); i++)
        for (call *each = lists[i], *next = NULL; each; each = next) {
            next = each->next;
            weft_free(each);
        }
    weft_channel_free(link->channel);
    weft_free(link->outbox.items);
    pthread_cond_destroy(&link->changed);
    pthread_mutex_destroy(&link->lock);
    pthread_mutex_destroy(&link->sending);
    weft_free(link);
}

static weft_status add_spare(remote_link *link, weft_error *error)
{
    call *spare = weft_allocate(1, sizeof *spare, error);
    if (!spare) return WEFT_NO_MEMORY;
    spare->next = link->spares;
    link->spares = spare;
    return WEFT_OK;
}

remote_link *remote_link_new(remote_entry *entry, const remote_contact *contact, weft_error *error)
{
    remote_link *link = weft_allocate(1, sizeof *link, error);
    if (!link) {
        weft_channel_free(contact->channel);
        return NULL;
    }
    *link = (remote_link){.entry = entry, .channel = contact->channel, .timeout_seconds = contact->timeout_seconds};
    pthread_mutex_init(&link->sending, NULL);
    pthread_mutex_init(&link->lock, NULL);
    pthread_cond_init(&link->changed, NULL);
    weft_status status = WEFT_RESERVE(link->outbox, 3 * WEFT_SMALL_BYTES, error);
    for (int i = 0; i < SPARE_CALLS && status == WEFT_OK; i++) status = add_spare(link, error);
    if (status == WEFT_OK && weft_start_thread(&link->receiver, receive_frames, link, error) == WEFT_OK) return link;
    release_link(link);
    return NULL;
}

void remote_link_free(remote_link *link)
{
    if (!link) return;
    weft_writer nothing = {0};
    remote_ask(link, &(remote_request){.kind = WEFT_FRAME_CLOSE}, &nothing, NULL);
    weft_free(nothing.items);
    pthread_mutex_lock(&link->lock);
    link->is_closing = true;
    pthread_mutex_unlock(&link->lock);
    weft_channel_shut(link->channel);
    pthread_join(link->receiver, NULL);
    release_link(link);
}

/* The caller holds the lock, and is about to wait for the worker in some way. */
static void start_expecting(remote_link *link)
{
    if (!link->calls_owed && !link->is_sending) link->expecting_since = weft_seconds();
}

/* Sends the outbox and then `data`. The caller holds `sending`. */
static weft_status flush(remote_link *link, const void *data, size_t bytes, weft_error *error)
{
    pthread_mutex_lock(&link->lock);
    start_expecting(link);
    link->is_sending = true;
    pthread_mutex_unlock(&link->lock);
    bool sent = weft_channel_send(link->channel, link->outbox.items, link->outbox.count, INFINITY, NULL) == WEFT_OK &&
                weft_channel_send(link->channel, data, bytes, INFINITY, NULL) == WEFT_OK;
    if (sent) link->entry->bytes_sent += link->outbox.count + bytes;
    else weft_channel_shut(link->channel);
    link->outbox.count = 0;
    pthread_mutex_lock(&link->lock);
    link->is_sending = false;
    while (!sent && link->loss.code == WEFT_OK) pthread_cond_wait(&link->changed, &link->lock);
    weft_status status = sent ? WEFT_OK : tell(&link->loss, error);
    pthread_mutex_unlock(&link->lock);
    return status;
}

static bool is_large(const remote_request *request)
{
    return request->data_bytes > WEFT_SMALL_BYTES;
}

/* Puts all of the requests in the outbox, or none. Large data stays out, so only the last may have any. */
static weft_status compose(remote_link *link, const remote_request *requests, size_t count, weft_error *error)
{
    weft_writer *out = &link->outbox;
    size_t bytes = 0;
    for (const remote_request *request = requests; request < requests + count; request++) {
        if (request->data_bytes + WEFT_LONGEST_VARINT * request->field_count > WEFT_MOST_FRAME_BYTES)
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: a request of %zu bytes is more than a frame's limit of %d",
                             link->entry->endpoint, request->data_bytes, WEFT_MOST_FRAME_BYTES);
        bytes += WEFT_HEADER_BYTES + WEFT_LONGEST_VARINT * request->field_count +
                 (is_large(request) ? 0 : request->data_bytes);
    }
    WEFT_TRY(WEFT_RESERVE(*out, bytes, error));
    for (const remote_request *request = requests; request < requests + count; request++) {
        weft_write_frame_start(out, request->kind, request->fields, request->field_count, request->data_bytes);
        if (!is_large(request)) weft_write_bytes(out, request->data, request->data_bytes);
    }
    return WEFT_OK;
}

weft_status remote_post(remote_link *link, const remote_request *request, bool urgent, weft_error *error)
{
    pthread_mutex_lock(&link->sending);
    weft_status status = remote_check(link, error);
    if (status == WEFT_OK) status = compose(link, request, 1, error);
    if (status == WEFT_OK && (urgent || is_large(request) || link->outbox.count > WEFT_SMALL_BYTES))
        status = flush(link, request->data, is_large(request) ? request->data_bytes : 0, error);
    pthread_mutex_unlock(&link->sending);
    return status;
}

/* The caller holds both locks. */
static weft_status enqueue(remote_link *link, const remote_request *requests, const call *wanted, weft_ticket *ticket,
                           weft_error *error)
{
    WEFT_TRY(tell(&link->loss, error));
    if (!link->spares) WEFT_TRY(add_spare(link, error));
    WEFT_TRY(compose(link, requests, wanted->answers_owed, error));
    call *made = link->spares, **end = &link->calls;
    link->spares = made->next;
    *made = *wanted;
    *ticket = made->ticket = ++link->last_ticket;
    while (*end) end = &(*end)->next;
    *end = made;
    start_expecting(link);
    link->calls_owed++;
    return WEFT_OK;
}

static weft_status submit(remote_link *link, const remote_request *requests, const call *wanted, weft_ticket *ticket,
                          weft_error *error)
{
    const remote_request *last = &requests[wanted->answers_owed - 1];
    pthread_mutex_lock(&link->sending);
    pthread_mutex_lock(&link->lock);
    weft_status status = enqueue(link, requests, wanted, ticket, error);
    pthread_mutex_unlock(&link->lock);
    /* If this fails, the ticket will say so. */
    if (status == WEFT_OK) flush(link, last->data, is_large(last) ? last->data_bytes : 0, NULL);
    pthread_mutex_unlock(&link->sending);
    return status;
}

weft_status remote_submit(remote_link *link, const remote_request *requests, size_t count, void *answer, size_t bytes,
                          weft_ticket *ticket, weft_error *error)
{
    return submit(link, requests, &(call){.answers_owed = count, .memory = answer, .bytes_owed = bytes}, ticket, error);
}

static call **find_call(remote_link *link, weft_ticket ticket)
{
    call **at = &link->calls;
    while (*at && (*at)->ticket != ticket) at = &(*at)->next;
    return at;
}

weft_status remote_wait(remote_link *link, weft_ticket ticket, weft_error *error)
{
    pthread_mutex_lock(&link->lock);
    call *own = *find_call(link, ticket);
    if (!own) {
        pthread_mutex_unlock(&link->lock);
        return WEFT_FAIL(error, WEFT_INVALID, "ticket %llu was never given, or is already awaited",
                         (unsigned long long)ticket);
    }
    if (ticket > link->counted_through) {
        link->entry->round_trips++;
        link->counted_through = link->last_ticket;
    }
    while (own->answers_owed && link->loss.code == WEFT_OK) pthread_cond_wait(&link->changed, &link->lock);
    weft_status status = tell(own->answers_owed ? &link->loss : &own->error, error);
    *find_call(link, ticket) = own->next;
    own->next = link->spares;
    link->spares = own;
    pthread_mutex_unlock(&link->lock);
    return status;
}

weft_status remote_ask(remote_link *link, const remote_request *request, weft_writer *answer, weft_error *error)
{
    weft_ticket ticket = 0;
    WEFT_TRY(submit(link, request, &(call){.answers_owed = 1, .growing = answer}, &ticket, error));
    return remote_wait(link, ticket, error);
}

weft_status remote_ask_number(remote_link *link, const remote_request *request, uint64_t *number, weft_error *error)
{
    weft_writer answer = {0};
    /* Room is made first, since the receiver cannot go on without it. */
    weft_status status = WEFT_RESERVE(answer, WEFT_LONGEST_VARINT, error);
    if (status == WEFT_OK) status = remote_ask(link, request, &answer, error);
    weft_cursor in = weft_cursor_over(answer.items, answer.count);
    *number = weft_cursor_varint(&in);
    weft_free(answer.items);
    return status == WEFT_OK && in.ran_out ? remote_fail_garbled(link, error) : status;
}
