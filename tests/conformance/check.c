/* Runs a trial's rounds on one plan, with traps around its memory, and compares the outputs with their references. */
#include "targets.h"

#include <weft/structure.h>

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* All ones is a NaN in every float type. */
enum { POISON = 0xff, MARGIN_BYTES = 256 };

typedef struct mapping {
    char *start;
    size_t bytes;
} mapping;

/* A read-only copy that ends where an unreadable page begins. */
static void *guarded_copy(const void *data, size_t bytes, mapping *pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
    pages->bytes = usable + page;
    pages->start = mmap(NULL, pages->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages->start != MAP_FAILED);
    void *copy = memcpy(pages->start + usable - bytes, data, bytes);
    REQUIRE(mprotect(pages->start, pages->bytes, PROT_READ) == 0 &&
            mprotect(pages->start + usable, page, PROT_NONE) == 0);
    return copy;
}

static weft_tensors tensors_of(const trial_round *round, weft_role role, weft_tensor *items)
{
    weft_tensors list = {items, 0};
    for (const trial_port *port = round->ports; port < round->ports + round->port_count; port++) {
        if (port->role != role) continue;
        const array *x = port->array;
        weft_tensor *tensor = &items[list.count++];
        *tensor = (weft_tensor){
            .name = port->name, .type = x->type, .rank = x->shape.rank, .data = x->bytes, .bytes = byte_count(x)};
        memcpy(tensor->shape, x->shape.of, sizeof tensor->shape);
    }
    return list;
}

/* Moves each output to a buffer with a margin. Poisoned before a run, it shows both gaps and overruns. */
static weft_status add_margins(const weft_plan *plan, weft_session *session, weft_error *error)
{
    weft_status status = WEFT_OK;
    for (size_t i = 0; weft_plan_port(plan, i) && status == WEFT_OK; i++) {
        const weft_port *port = weft_plan_port(plan, i);
        if (port->role != WEFT_ROLE_OUTPUT) continue;
        weft_buffer *buffer = weft_buffer_new(port->device, port->bytes + MARGIN_BYTES, error);
        status = buffer ? weft_session_bind(session, port->name, (weft_binding){.buffer = buffer}, error) : error->code;
        weft_buffer_release(buffer);
    }
    return status;
}

static weft_status poison(weft_session *session, const char *name, weft_error *error)
{
    weft_binding binding;
    if (weft_session_binding(session, name, &binding, error) != WEFT_OK) return error->code;
    return weft_buffer_fill(binding.buffer, 0, POISON, weft_buffer_bytes(binding.buffer), error);
}

static weft_status check_margin(weft_session *session, const weft_port *port, weft_error *error)
{
    weft_binding binding;
    uint8_t margin[MARGIN_BYTES];
    if (weft_session_binding(session, port->name, &binding, error) != WEFT_OK ||
        weft_buffer_read(binding.buffer, port->bytes, margin, sizeof margin, error) != WEFT_OK)
        return error->code;
    for (size_t i = 0; i < sizeof margin; i++)
        if (margin[i] != POISON) return weft_fail(error, WEFT_INVALID, "%s is written past its end", port->name);
    return WEFT_OK;
}

static bool agrees(double actual, double expected, double slack)
{
    if (slack == INFINITY || actual == expected) return true;
    return isnan(expected) ? isnan(actual) : fabs(actual - expected) <= slack;
}

static weft_status compare(const weft_tensor *output, const array *x, uint64_t *digest, weft_error *error)
{
    if (output->type != x->type || output->rank != x->shape.rank ||
        memcmp(output->shape, x->shape.of, (size_t)output->rank * sizeof *output->shape) != 0)
        return weft_fail(error, WEFT_INVALID, "%s has the wrong type or shape", output->name);
    double *actual = weft_allocate((size_t)x->count, sizeof *actual, NULL);
    REQUIRE(actual);
    decode(x->type, output->data, actual, x->count);
    weft_status status = WEFT_OK;
    for (int64_t i = 0; i < x->count && status == WEFT_OK; i++) {
        if (!agrees(actual[i], x->values[i], x->slack[i]))
            status = weft_fail(error, WEFT_INVALID, "%s[%" PRId64 " of %" PRId64 "] is %.9g, not %.9g within %.3g",
                               output->name, i, x->count, actual[i], x->values[i], x->slack[i]);
        uint64_t bits;
        memcpy(&bits, &actual[i], sizeof bits);
        *digest = random_bits(&(test_random){*digest ^ bits});
    }
    weft_free(actual);
    return status;
}

static weft_status check_round(const weft_plan *plan, weft_session *session, const trial_round *round, uint64_t *digest,
                               weft_error *error)
{
    weft_tensor inputs[MOST_PORTS], outputs[MOST_PORTS];
    const array *references[MOST_PORTS];
    size_t count = 0;
    weft_status status = round->rows_unbound ? weft_session_set_symbol(session, "rows", round->rows, error) : WEFT_OK;
    for (const trial_port *port = round->ports; port < round->ports + round->port_count && status == WEFT_OK; port++) {
        size_t bytes = byte_count(port->array);
        if (port->role == WEFT_ROLE_STATE)
            status = weft_session_write(session, port->name, 0, port->array->bytes, bytes, error);
        if (port->role != WEFT_ROLE_OUTPUT) continue;
        references[count] = port->array;
        outputs[count++] = (weft_tensor){.name = port->name, .data = weft_allocate(bytes, 1, NULL), .bytes = bytes};
        status = poison(session, port->name, error);
    }
    if (status != WEFT_OK) goto done;

    status = weft_run(session, tensors_of(round, WEFT_ROLE_INPUT, inputs), (weft_tensors){outputs, count}, error);
    if (round->must_fail) {
        status = status == WEFT_INVALID ? WEFT_OK : weft_fail(error, WEFT_INVALID, "a bad index gave %d", (int)status);
        goto done;
    }
    for (size_t i = 0; i < count && status == WEFT_OK; i++) {
        status = compare(&outputs[i], references[i], digest, error);
        if (status == WEFT_OK) status = check_margin(session, weft_plan_find_port(plan, outputs[i].name), error);
    }
done:
    for (size_t i = 0; i < count; i++) weft_free(outputs[i].data);
    return status;
}

/* Plain plans go by way of the graph's bytes, so that the codec meets every op, type and view. */
static weft_plan *plan_decoded(const weft_graph *graph, const weft_plan_options *options, weft_error *error)
{
    size_t bytes = 0;
    void *encoded = weft_graph_encode(graph, &bytes, error);
    weft_graph *decoded = encoded ? weft_graph_decode(encoded, bytes, error) : NULL;
    weft_plan *plan = decoded ? weft_plan_new(decoded, options, error) : NULL;
    weft_graph_free(decoded);
    weft_free(encoded);
    return plan;
}

weft_status check_plan(const trial_round *rounds, size_t round_count, const weft_plan_options *options,
                       uint64_t *digest, weft_error *error)
{
    weft_tensor items[MOST_PORTS];
    mapping pages[MOST_PORTS];
    weft_tensors weights = tensors_of(rounds, WEFT_ROLE_WEIGHT, items);
    for (size_t i = 0; i < weights.count; i++) items[i].data = guarded_copy(items[i].data, items[i].bytes, &pages[i]);

    weft_plan *plan =
        options->no_fusion ? plan_decoded(rounds->graph, options, error) : weft_plan_new(rounds->graph, options, error);
    weft_session *session = weft_session_new(plan, weights, error);
    weft_status status = session ? add_margins(plan, session, error) : error->code;
    for (size_t i = 0; i < round_count && status == WEFT_OK; i++)
        if (check_round(plan, session, &rounds[i], digest, error) != WEFT_OK)
            status = weft_fail(error, error->code, "ROWS %" PRId64 ": %s", rounds[i].rows, error->message);

    weft_session_free(session);
    weft_plan_free(plan);
    for (size_t i = 0; i < weights.count; i++) munmap(pages[i].start, pages[i].bytes);
    return status;
}
