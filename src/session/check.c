/* What is checked before a run: its tensors, its symbols, and whatever the graph could not prove. */
#include "base/error.h"
#include "graph/dims.h"
#include "graph/text.h"
#include "session/session.h"

#include <string.h>

weft_status weft_session_set_symbol(weft_session *session, const char *name, int64_t value, weft_error *error)
{
    if (!session) return WEFT_FAIL(error, WEFT_INVALID, "the session is NULL");
    uint32_t symbol = weft_map_get_name(&session->plan->symbol_by_name, name);
    if (symbol == WEFT_MAP_ABSENT)
        return WEFT_FAIL(error, WEFT_NOT_FOUND, "the plan has no symbol '%.200s'", name ? name : "");
    WEFT_TRY(weft_check_symbol(&session->plan->symbols.items[symbol], value, error));
    session->set_symbols[symbol] = value;
    return WEFT_OK;
}

static weft_status match_tensors(const weft_session *session, weft_tensors tensors, weft_role role,
                                 weft_pending_run *run, weft_error *error)
{
    const char *kind = weft_role_name(role);
    if (tensors.count && !tensors.items) return WEFT_FAIL(error, WEFT_INVALID, "the list of %ss is NULL", kind);
    for (size_t i = 0; i < tensors.count; i++) {
        const char *name = tensors.items[i].name;
        uint32_t index = weft_map_get_name(&session->plan->port_by_name, name);
        const weft_port *port = weft_plan_port(session->plan, index);
        if (!port || port->role != role)
            return WEFT_FAIL(error, WEFT_NOT_FOUND, "the plan has no %s '%.200s'", kind, name ? name : "");
        if (run->transfers[index].tensor)
            return WEFT_FAIL(error, WEFT_INVALID, "%s '%.200s' is given twice", kind, name);
        run->transfers[index].tensor = &tensors.items[i];
    }
    return WEFT_OK;
}

/* Ends a message with the values that the symbols have so far. */
static weft_status fail_with_symbols(const weft_plan *plan, const int64_t *symbols, const char *message,
                                     weft_error *error)
{
    weft_text values = {0};
    weft_text_add_symbols(&values, plan->symbols.items, symbols, plan->symbols.count);
    return WEFT_FAIL(error, WEFT_INVALID, "%s%s", message, values.characters);
}

static weft_status reject_input(const weft_plan *plan, const weft_plan_entry *entry, const weft_tensor *tensor,
                                const int64_t *symbols, weft_error *error)
{
    weft_text given = weft_tensor_text(tensor->type, tensor->rank, tensor->shape);
    weft_text message = {0};
    weft_text_add(&message, "input '%.200s' is %s, but must be %s ", entry->port.name, given.characters,
                  weft_type_describe(entry->port.type)->name);
    weft_text_add_shape(&message, plan->symbols.items, plan->expressions, &entry->shape);
    return fail_with_symbols(plan, symbols, message.characters, error);
}

/* The first axis that is exactly a symbol sets it. The others are compared later, as any other size is. */
static weft_status read_symbols(const weft_plan *plan, const weft_plan_entry *entry, const weft_tensor *tensor,
                                int64_t *symbols, weft_error *error)
{
    if (tensor->type != entry->port.type || tensor->rank != entry->port.rank)
        return reject_input(plan, entry, tensor, symbols, error);
    for (int axis = 0; axis < tensor->rank; axis++) {
        uint32_t expression = entry->shape.dims[axis].expression;
        if (!expression || plan->expressions[expression - 1].kind != WEFT_EXPRESSION_SYMBOL) continue;
        int64_t symbol = plan->expressions[expression - 1].constant;
        if (symbols[symbol] >= 0) continue;
        WEFT_TRY(weft_prefix_error(error, weft_check_symbol(&plan->symbols.items[symbol], tensor->shape[axis], error),
                                   "input '%.200s'", entry->port.name));
        symbols[symbol] = tensor->shape[axis];
    }
    return WEFT_OK;
}

static weft_status settle_symbols(weft_session *session, weft_pending_run *run, weft_error *error)
{
    const weft_plan *plan = session->plan;
    for (size_t i = 0; i < plan->symbols.count; i++) run->symbols[i] = -1;
    for (size_t i = 0; i < plan->ports.count; i++) {
        const weft_plan_entry *entry = &plan->ports.items[i];
        const weft_tensor *tensor = run->transfers[i].tensor;
        if (entry->port.role != WEFT_ROLE_INPUT) continue;
        if (tensor) WEFT_TRY(read_symbols(plan, entry, tensor, run->symbols, error));
        else if (!session->slots[i].by_caller)
            return WEFT_FAIL(error, WEFT_INVALID, "input '%.200s' is missing", entry->port.name);
    }
    for (size_t i = 0; i < plan->symbols.count; i++) {
        if (run->symbols[i] < 0) run->symbols[i] = session->set_symbols[i];
        if (run->symbols[i] < 0)
            return WEFT_FAIL(error, WEFT_INVALID,
                             "symbol '%.200s' has no value: no input's axis gives one, and none is set",
                             plan->symbols.items[i].name);
    }
    weft_evaluate(plan->expressions, plan->expression_count, run->symbols, session->values);
    for (size_t i = 0; i < plan->checks.count; i++) {
        const weft_check *check = &plan->checks.items[i];
        if (weft_dim_value(check->guard, session->values) > 0 && weft_dim_value(check->value, session->values) < 0)
            return fail_with_symbols(plan, run->symbols, check->message, error);
    }
    return WEFT_OK;
}

static weft_status settle_transfer(const weft_session *session, size_t index, weft_pending_run *run, weft_error *error)
{
    const weft_plan_entry *entry = &session->plan->ports.items[index];
    const weft_port *port = &entry->port;
    weft_transfer *transfer = &run->transfers[index];
    weft_tensor *tensor = transfer->tensor;
    bool is_input = port->role == WEFT_ROLE_INPUT;
    for (int axis = 0; axis < port->rank; axis++) {
        int64_t size = weft_dim_value(entry->shape.dims[axis], session->values);
        if (!is_input) tensor->shape[axis] = size;
        if (tensor->shape[axis] != size) return reject_input(session->plan, entry, tensor, run->symbols, error);
    }
    if (!is_input) {
        tensor->type = port->type;
        tensor->rank = port->rank;
        tensor->column_major = false;
    }
    if (tensor->column_major && port->rank > 1)
        return WEFT_FAIL(error, WEFT_INVALID, "input '%.200s' is column-major, but must be row-major", port->name);
    if (!tensor->data && (!is_input || session->slots[index].by_caller)) return WEFT_OK;
    transfer->data = tensor->data;
    transfer->bytes = weft_dense_bytes(port->type, &entry->shape, session->values);
    size_t room = tensor->data ? tensor->bytes : 0;
    if (room >= transfer->bytes) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%s '%.200s' needs %llu bytes, but has %zu", weft_role_name(port->role),
                     port->name, (unsigned long long)transfer->bytes, room);
}

weft_status weft_check_run(weft_session *session, weft_tensors inputs, weft_tensors outputs, weft_pending_run *run,
                           weft_error *error)
{
    size_t port_count = session->plan->ports.count;
    memset(run->transfers, 0, port_count * sizeof *run->transfers);
    WEFT_TRY(match_tensors(session, inputs, WEFT_ROLE_INPUT, run, error));
    WEFT_TRY(match_tensors(session, outputs, WEFT_ROLE_OUTPUT, run, error));
    WEFT_TRY(settle_symbols(session, run, error));
    run->variant = weft_choose_variant(session->plan, run->symbols);
    for (size_t i = 0; i < port_count; i++)
        if (run->transfers[i].tensor) WEFT_TRY(settle_transfer(session, i, run, error));
    return WEFT_OK;
}
