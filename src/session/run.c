/* Runs: on the caller's thread, or on the session's lanes, where they follow each other through the devices. */
#include "base/error.h"
#include "base/thread.h"
#include "device/contract.h"
#include "session/trace.h"

/* Ticket 0 finds one that is free. */
static weft_pending_run *find_run(const weft_session *session, weft_ticket ticket)
{
    for (int i = 0; i < session->plan->depth; i++)
        if (session->runs[i].ticket == ticket) return &session->runs[i];
    return NULL;
}

/* The runner's lock is held. A run that is not finished has not been awaited, so it is still to be found. */
static bool may_enter(const weft_lane *lane, const weft_visit *visit)
{
    const weft_runner *runner = &lane->session->runner;
    if (runner->busy_devices >> visit->device & 1) return false;
    if (runner->finished + 1 == lane->number) return true;
    const weft_pending_run *ahead = find_run(lane->session, lane->number - 1);
    return lane->run->overlaps && ahead->variant == lane->run->variant && ahead->progress >= visit->gate;
}

/* A visit is queued whole, since its reads would otherwise wait behind another run's split, and since splits share
 * their scratch. */
static void enter(const weft_lane *lane, const weft_visit *visit)
{
    weft_runner *runner = &lane->session->runner;
    pthread_mutex_lock(&runner->lock);
    while (!may_enter(lane, visit)) pthread_cond_wait(&runner->changed, &runner->lock);
    runner->busy_devices |= (uint64_t)1 << visit->device;
    pthread_mutex_unlock(&runner->lock);
}

static void advance(const weft_lane *lane, size_t progress, uint64_t freed_devices)
{
    weft_runner *runner = &lane->session->runner;
    pthread_mutex_lock(&runner->lock);
    lane->run->progress = progress;
    runner->busy_devices &= ~freed_devices;
    if (runner->submitted > runner->finished + 1) pthread_cond_broadcast(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
}

static weft_status follow_route(weft_lane *lane, weft_error *error)
{
    const weft_session *session = lane->session;
    const weft_plan *plan = session->plan;
    const weft_route *route = &session->routes[lane->run->variant - plan->variants];
    double start = weft_trace_clock(session);
    weft_evaluate(plan->expressions, plan->expression_count, lane->run->symbols, lane->values);
    for (size_t i = 0; i < route->visits.count; i++) {
        const weft_visit *visit = &route->visits.items[i];
        enter(lane, visit);
        weft_status queued = weft_queue_visit(lane, route, visit, error);
        advance(lane, weft_visit_queued(i), (uint64_t)1 << visit->device);
        WEFT_TRY(weft_settle_visit(lane, error));
        WEFT_TRY(queued);
        advance(lane, weft_visit_done(i), 0);
    }
    weft_trace_report(session, lane->run, lane->number, start);
    return WEFT_OK;
}

static weft_status execute(weft_lane *lane, weft_error *error)
{
    weft_error said = {0};
    return weft_pass_on(follow_route(lane, &said), &said, error);
}

/* The runner's lock is held. Run n is for lane n % lane_count. */
static weft_pending_run *next_run(const weft_lane *lane)
{
    const weft_session *session = lane->session;
    weft_ticket count = (weft_ticket)session->lane_count, first = session->runner.finished + 1;
    return find_run(session, first + ((weft_ticket)lane->index + count - first % count) % count);
}

static void *serve(void *argument)
{
    weft_lane *lane = argument;
    weft_runner *runner = &lane->session->runner;
    pthread_mutex_lock(&runner->lock);
    while (!runner->stopping) {
        weft_pending_run *run = next_run(lane);
        if (!run) {
            pthread_cond_wait(&runner->changed, &runner->lock);
            continue;
        }
        lane->run = run;
        lane->number = run->ticket;
        pthread_mutex_unlock(&runner->lock);
        run->status = execute(lane, &run->error);
        pthread_mutex_lock(&runner->lock);
        while (runner->finished + 1 < lane->number) pthread_cond_wait(&runner->changed, &runner->lock);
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
    session->lanes->run = run;
    session->lanes->number = number;
    weft_status status = execute(session->lanes, error);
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
    for (weft_lane *lane = session->lanes + runner->started; runner->started < session->lane_count;
         runner->started++, lane++)
        WEFT_TRY(weft_start_thread(&lane->thread, serve, lane, error));
    pthread_mutex_lock(&runner->lock);
    run->overlaps = !session->has_bound_ports;
    run->progress = 0;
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
        weft_drain(session);
        pthread_mutex_lock(&runner->lock);
        runner->stopping = true;
        pthread_cond_broadcast(&runner->changed);
        pthread_mutex_unlock(&runner->lock);
        for (int i = 0; i < runner->started; i++) pthread_join(session->lanes[i].thread, NULL);
    }
    pthread_mutex_destroy(&runner->lock);
    pthread_cond_destroy(&runner->changed);
}
