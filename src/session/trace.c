/* Keeps the times of one run, and turns them into events. */
#include "session/trace.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "graph/ops.h"
#include "session/work.h"

typedef struct span {
    double start, end;
    uint64_t bytes; /* of a transfer between devices */
} span;

/* The arrays suit either variant. */
typedef struct weft_trace {
    weft_tracer tracer;
    span *ports;
    span *stages;
    double *step_seconds;
    weft_reach *reaches; /* for each step */
} weft_trace;

weft_status weft_trace_open(weft_session *session, weft_tracer tracer, weft_error *error)
{
    if (!tracer.report) return WEFT_OK;
    const weft_variant *variants = session->plan->variants;
    size_t stages = (size_t)weft_max((int64_t)variants[0].stages.count, (int64_t)variants[1].stages.count);
    size_t steps = (size_t)weft_max((int64_t)variants[0].steps.count, (int64_t)variants[1].steps.count);
    weft_trace *trace = session->trace = weft_allocate(1, sizeof *trace, error);
    if (!trace) return WEFT_NO_MEMORY;
    trace->tracer = tracer;
    trace->ports = weft_allocate(session->plan->ports.count, sizeof *trace->ports, error);
    trace->stages = weft_allocate(stages, sizeof *trace->stages, error);
    trace->step_seconds = weft_allocate(steps, sizeof *trace->step_seconds, error);
    trace->reaches = weft_allocate(steps, sizeof *trace->reaches, error);
    return trace->ports && trace->stages && trace->step_seconds && trace->reaches ? WEFT_OK : WEFT_NO_MEMORY;
}

void weft_trace_close(weft_session *session)
{
    weft_trace *trace = session->trace;
    if (!trace) return;
    weft_free(trace->ports);
    weft_free(trace->stages);
    weft_free(trace->step_seconds);
    weft_free(trace->reaches);
    weft_free(trace);
}

/* ---- During a run ---- */

double weft_trace_clock(const weft_session *session)
{
    return session->trace ? weft_seconds() : 0;
}

void weft_trace_port(const weft_session *session, size_t port, double start)
{
    if (session->trace) session->trace->ports[port] = (span){start, weft_seconds(), 0};
}

void weft_trace_transfer(const weft_session *session, size_t stage, double start, uint64_t bytes)
{
    if (session->trace) session->trace->stages[stage] = (span){start, weft_seconds(), bytes};
}

static uint32_t slot_of(const weft_variant *variant, const weft_stage_entry *split, uint32_t operand)
{
    return variant->binding_slots.items[split->first_binding + split->segment.operands[operand].binding];
}

weft_status weft_trace_split(const weft_session *session, const weft_variant *variant, size_t stage,
                             weft_launch *launch, weft_error *error)
{
    weft_trace *trace = session->trace;
    if (!trace) return WEFT_OK;
    const weft_stage_entry *split = &variant->stages.items[stage];
    uint32_t ranges = 0; /* layers mostly share theirs, which are then read once */
    weft_reach reach = {0};
    for (size_t i = 0; i < split->segment.step_count; i++) {
        const weft_step *step = &split->segment.steps[i];
        if (step->op != WEFT_OP_ATTENTION) continue;
        if (step->sources[WEFT_ATTENTION_RANGES] != ranges) {
            ranges = step->sources[WEFT_ATTENTION_RANGES];
            reach = (weft_reach){0};
            weft_binding binding = session->slots[slot_of(variant, split, ranges)].binding;
            if (!weft_split_computes(variant, split, variant->operand_values.items[split->first_operand + ranges]))
                WEFT_TRY(
                    weft_read_reach(&split->segment.operands[ranges], binding, session->lanes->values, &reach, error));
        }
        trace->reaches[split->first_step + i] = reach;
    }
    launch->step_seconds = trace->step_seconds + split->first_step;
    trace->stages[stage].start = weft_seconds();
    return WEFT_OK;
}

/* ---- Afterwards ---- */

static void tell(const weft_session *session, const weft_event *event)
{
    session->trace->tracer.report(session->trace->tracer.user, event);
}

static void report_transfer(const weft_session *session, span time, weft_event event)
{
    event.kind = WEFT_EVENT_TRANSFER;
    event.start = time.start;
    event.seconds = time.end - time.start;
    if (event.bytes) tell(session, &event);
}

static void report_ports(const weft_session *session, const weft_pending_run *run, weft_ticket number, weft_role role)
{
    for (size_t i = 0; i < session->plan->ports.count; i++) {
        const weft_port *port = &session->plan->ports.items[i].port;
        if (port->role != role) continue;
        weft_event event = {.run = number, .port = port->name, .type = port->type, .bytes = run->transfers[i].bytes};
        *(role == WEFT_ROLE_INPUT ? &event.device : &event.from) = port->device->info.name;
        report_transfer(session, session->trace->ports[i], event);
    }
}

static const char *lasting_source(const weft_plan *plan, const weft_variant *variant, const weft_stage_entry *split,
                                  const weft_step *step)
{
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        const weft_port *port =
            step->sources[i] ? weft_plan_port(plan, slot_of(variant, split, step->sources[i])) : NULL;
        if (port && (port->role == WEFT_ROLE_WEIGHT || port->role == WEFT_ROLE_STATE)) return port->name;
    }
    return NULL;
}

/* A step's time is a driver's word, or a worker's, which may be no number. */
static double plausible(double seconds)
{
    return seconds >= 0 && seconds < 1e9 ? seconds : 0;
}

static void report_steps(const weft_session *session, const weft_variant *variant, size_t stage, weft_ticket number)
{
    const weft_trace *trace = session->trace;
    const weft_stage_entry *split = &variant->stages.items[stage];
    double start = trace->stages[stage].start;
    for (size_t i = split->first_step; i < split->first_step + split->segment.step_count; i++) {
        const weft_step *step = &variant->steps.items[i];
        weft_event event = {
            .kind = WEFT_EVENT_STEP,
            .run = number,
            .start = start,
            .seconds = plausible(trace->step_seconds[i]),
            .device = split->stage.device->info.name,
            .port = lasting_source(session->plan, variant, split, step),
            .node = variant->step_values.items[i],
        };
        weft_measure_step(&split->segment, step, session->lanes->values, trace->reaches[i], &event);
        tell(session, &event);
        start += event.seconds;
    }
}

void weft_trace_report(const weft_session *session, const weft_pending_run *run, weft_ticket number, double start)
{
    if (!session->trace) return;
    weft_event whole = {.kind = WEFT_EVENT_RUN, .run = number, .start = start, .seconds = weft_seconds() - start};
    const weft_variant *variant = run->variant;
    report_ports(session, run, number, WEFT_ROLE_INPUT);
    for (size_t i = 0; i < variant->stages.count; i++) {
        const weft_stage_entry *entry = &variant->stages.items[i];
        if (!entry->stage.from) {
            report_steps(session, variant, i, number);
            continue;
        }
        weft_event event = {
            .run = number,
            .device = entry->stage.device->info.name,
            .from = entry->stage.from->info.name,
            .port = entry->stage.port,
            .type = entry->type,
            .bytes = session->trace->stages[i].bytes,
        };
        report_transfer(session, session->trace->stages[i], event);
    }
    report_ports(session, run, number, WEFT_ROLE_OUTPUT);
    tell(session, &whole);
}
