/* Runs: on the caller's thread, or in order on the session's own. */
#include "base/error.h"
#include "base/thread.h"
#include "session/trace.h"

static weft_status move_tensors(weft_session *session, const weft_pending_run *run, weft_role role, weft_error *error)
{
    for (size_t i = 0; i < session->plan->ports.count; i++) {
        const weft_transfer *transfer = &run->transfers[i];
        if (!transfer->bytes || session->plan->ports.items[i].port.role != role) continue;
        weft_binding at = session->slots[i].binding;
        double start = weft_trace_clock(session);
        if (role == WEFT_ROLE_INPUT)
            WEFT_TRY(weft_buffer_write(at.buffer, at.offset, transfer->data, transfer->bytes, error));
        else WEFT_TRY(weft_buffer_read(at.buffer, at.offset, transfer->data, transfer->bytes, error));
        weft_trace_port(session, i, start);
    }
    return WEFT_OK;
}

static weft_status execute(weft_session *session, const weft_pending_run *run, weft_ticket number, weft_error *error)
{
    double start = weft_trace_clock(session);
    WEFT_TRY(move_tensors(session, run, WEFT_ROLE_INPUT, error));
    WEFT_TRY(weft_run_stages(session, run->symbols, number, error));
    WEFT_TRY(move_tensors(session, run, WEFT_ROLE_OUTPUT, error));
    weft_trace_report(session, run, number, start);
    return WEFT_OK;
}

/* Ticket 0 finds one that is free. */
static weft_pending_run *find_run(const weft_session *session, weft_ticket ticket)
{
    for (int i = 0; i < session->plan->depth; i++)
        if (session->runs[i].ticket == ticket) return &session->runs[i];
    return NULL;
}

static void *serve(void *argument)
{
    weft_session *session = argument;
    weft_runner *runner = &session->runner;
    pthread_mutex_lock(&runner->lock);
    while (!runner->stopping) {
        weft_pending_run *run = find_run(session, runner->finished + 1);
        if (!run) {
            pthread_cond_wait(&runner->changed, &runner->lock);
            continue;
        }
        pthread_mutex_unlock(&runner->lock);
        run->status = execute(session, run, run->ticket, &run->error);
        pthread_mutex_lock(&runner->lock);
        runner->finished++;
        pthread_cond_broadcast(&runner->changed);
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

static void await(weft_runner *runner, weft_ticket ticket)
{
    pthread_mutex_lock(&runner->lock);
    while (runner->finished < ticket) pthread_cond_wait(&runner->changed, &runner->lock);
    pthread_mutex_unlock(&runner->lock);
}

void weft_drain(weft_session *session)
{
    await(&session->runner, session->runner.submitted);
}

weft_status weft_run(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_error *error)
{
    if (!session) return WEFT_FAIL(error, WEFT_INVALID, "the session is NULL");
    weft_runner *runner = &session->runner;
    weft_pending_run *run = &session->runs[session->plan->depth];
    WEFT_TRY(weft_check_run(session, inputs, outputs, run, error));
    weft_ticket number = ++runner->submitted;
    await(runner, number - 1);
    weft_status status = execute(session, run, number, error);
    pthread_mutex_lock(&runner->lock);
    runner->finished = number;
    pthread_mutex_unlock(&runner->lock);
    return status;
}

weft_status weft_submit(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_ticket *ticket,
                        weft_error *error)
{
    if (!session || !ticket) return WEFT_FAIL(error, WEFT_INVALID, "the session or the ticket is NULL");
    weft_runner *runner = &session->runner;
    weft_pending_run *run = find_run(session, 0);
    if (!run)
        return WEFT_FAIL(error, WEFT_INVALID, "the plan's depth is %d, and that many tickets are not yet awaited",
                         session->plan->depth);
    WEFT_TRY(weft_check_run(session, inputs, outputs, run, error));
    if (!runner->started) WEFT_TRY(weft_start_thread(&runner->thread, serve, session, error));
    runner->started = true;
    pthread_mutex_lock(&runner->lock);
    *ticket = run->ticket = ++runner->submitted;
    pthread_cond_broadcast(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
    return WEFT_OK;
}

weft_status weft_wait(weft_session *session, weft_ticket ticket, weft_error *error)
{
    weft_pending_run *run = session && ticket ? find_run(session, ticket) : NULL;
    if (!run)
        return WEFT_FAIL(error, WEFT_INVALID, "ticket %llu was never given, or is already awaited",
                         (unsigned long long)ticket);
    await(&session->runner, ticket);
    if (run->status != WEFT_OK && error) *error = run->error;
    pthread_mutex_lock(&session->runner.lock);
    run->ticket = 0;
    pthread_mutex_unlock(&session->runner.lock);
    return run->status;
}

void weft_stop_runner(weft_session *session)
{
    weft_runner *runner = &session->runner;
    if (runner->started) {
        weft_cancel(session);
        pthread_mutex_lock(&runner->lock);
        runner->stopping = true;
        pthread_cond_broadcast(&runner->changed);
        pthread_mutex_unlock(&runner->lock);
        pthread_join(runner->thread, NULL);
    }
    pthread_mutex_destroy(&runner->lock);
    pthread_cond_destroy(&runner->changed);
}
