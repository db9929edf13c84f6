/* What a session keeps for its stages: programs, routes, and the lanes in which runs go through them. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "session/session.h"

enum { STAGING_BYTES = 8 << 20 };

static weft_status prepare_variant(weft_session *session, size_t index, weft_error *error)
{
    const weft_plan *plan = session->plan;
    const weft_variant *variant = &plan->variants[index];
    void **programs = session->programs[index] = weft_allocate(variant->stages.count, sizeof(void *), error);
    if (!programs) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < variant->stages.count; i++) {
        const weft_stage_entry *entry = &variant->stages.items[i];
        weft_device *device = entry->stage.device, *from = entry->stage.from;
        if (!from) WEFT_TRY(weft_device_prepare(device, &entry->segment, &programs[i], error));
        else if (from != plan->devices[weft_host_of(plan)].device) session->staging_bytes += entry->stage.most_bytes;
        if (session->staging_bytes > STAGING_BYTES) session->staging_bytes = STAGING_BYTES;
    }
    return weft_find_route(plan, variant, &session->routes[index], error);
}

static weft_status open_lane(weft_lane *lane, weft_error *error)
{
    const weft_plan *plan = lane->session->plan;
    int64_t bindings =
        weft_max((int64_t)plan->variants[0].binding_slots.count, (int64_t)plan->variants[1].binding_slots.count);
    lane->addresses = weft_allocate((size_t)bindings, sizeof *lane->addresses, error);
    lane->values = weft_allocate(plan->expression_count, sizeof *lane->values, error);
    lane->staging = weft_allocate((size_t)lane->session->staging_bytes, 1, error);
    return lane->addresses && lane->values && lane->staging ? WEFT_OK : WEFT_NO_MEMORY;
}

weft_status weft_prepare_stages(weft_session *session, weft_error *error)
{
    for (size_t i = 0; i < session->plan->variant_count; i++) WEFT_TRY(prepare_variant(session, i, error));
    /* A trace has room for one run. */
    int count = session->trace ? 1 : session->plan->lanes;
    if (!(session->lanes = weft_allocate((size_t)count, sizeof *session->lanes, error))) return WEFT_NO_MEMORY;
    session->lane_count = count;
    for (int i = 0; i < count; i++) {
        session->lanes[i] = (weft_lane){.session = session, .index = i};
        WEFT_TRY(open_lane(&session->lanes[i], error));
    }
    return WEFT_OK;
}

/* Cancels every program up to `run`, or with run 0, discards them. */
static void end_programs(weft_session *session, weft_ticket run)
{
    for (size_t v = 0; v < session->plan->variant_count && session->programs[v]; v++) {
        const weft_variant *variant = &session->plan->variants[v];
        for (size_t i = 0; i < variant->stages.count; i++) {
            weft_device *device = variant->stages.items[i].stage.device;
            if (!session->programs[v][i]) continue;
            if (run) device->calls.cancel(device->handle, session->programs[v][i], run);
            else device->calls.discard(device->handle, session->programs[v][i]);
        }
    }
}

void weft_cancel(weft_session *session)
{
    weft_ticket run = session ? session->runner.submitted : 0;
    if (run) end_programs(session, run);
}

void weft_discard_stages(weft_session *session)
{
    end_programs(session, 0);
    for (size_t i = 0; i < WEFT_COUNT(session->programs); i++) {
        weft_free(session->programs[i]);
        weft_clear_route(&session->routes[i]);
    }
    for (int i = 0; i < session->lane_count; i++) {
        weft_free(session->lanes[i].addresses);
        weft_free(session->lanes[i].values);
        weft_free(session->lanes[i].staging);
    }
    weft_free(session->lanes);
}
