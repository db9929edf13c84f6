/* Finds the first node on which two devices differ.
 *
 * Rounding errors grow from node to node, so in a whole run a sound node far along differs more than a faulty early
 * one. Each node is therefore cut out and run alone, with the first side's operands on both sides, and only the values
 * that are still to be read are held. That cannot show a fault in fusion or in transfers, so the outputs of whole runs
 * are compared too, more loosely. */
#include "cli/compare.h"

#include "base/error.h"
#include "cli/difference.h"
#include "cli/graphs.h"
#include "cli/placement.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SIDES = 2, WHOLE_RUN_FACTOR = 10 };

typedef struct side {
    cli_runner runner;
    size_t device_count;
    weft_device *devices[WEFT_MAX_DEVICES + 1]; /* the plan's, which end with the host */
    const char *names[WEFT_MAX_DEVICES + 1];
    uint8_t *homes;     /* the first side's: for each node, one more than the device that ran it, or else 0 */
    weft_error failure; /* of the whole run */
} side;

typedef struct value {
    void *data;           /* its elements as the first side computed them; NULL for a leaf, and once it is spent */
    uint32_t last_reader; /* of those that run */
} value;

typedef struct comparison {
    const cli_call *call;
    const cli_arguments *flags;
    size_t node_count; /* with the unused number 0 */
    value *values;
    side sides[SIDES];
    bool rounds; /* the one input of the node at hand */
    size_t compared, on_one_device;
    double widest_share, loosest;
    uint32_t widest_node;
} comparison;

/* The flags for the second side. */
static cli_arguments other_flags(const cli_arguments *flags)
{
    cli_arguments other = *flags;
    other.placement =
        (cli_placement){.devices = {(const char **)&flags->compare, 1, 1}, .workers = flags->placement.workers};
    if (strcasecmp(flags->compare, "cpu") == 0) other.offload_batch = 0; /* which would only draw a warning */
    return other;
}

weft_status cli_prepare_comparison(cli_arguments *flags, weft_error *error)
{
    static const char *cpu = "cpu";
    cli_arguments other = other_flags(flags);
    weft_placer *placer = cli_open_placer(&other, error);
    if (!placer) return weft_prefix_error(error, error->code, "--compare");
    weft_placer_free(placer);
    if (flags->placement.devices.count || strcasecmp(flags->compare, cpu) == 0) return WEFT_OK;
    flags->placement.devices.items = &cpu;
    flags->placement.devices.count = 1;
    return WEFT_OK;
}

/* ---- Whole runs, which also tell where each node goes ---- */

static void note_home(void *user, const weft_event *event)
{
    side *own = user;
    for (size_t i = 0; event->kind == WEFT_EVENT_STEP && i < own->device_count; i++)
        if (strcmp(own->names[i], event->device) == 0) own->homes[event->node] = (uint8_t)(i + 1);
}

static weft_status run_whole(comparison *state, side *own, const cli_arguments *flags, weft_error *error)
{
    WEFT_TRY(
        cli_runner_open(&own->runner, state->call, flags, (weft_tracer){own->homes ? note_home : NULL, own}, error));
    for (weft_device *device; (device = weft_plan_device(own->runner.plan, own->device_count)); own->device_count++) {
        weft_device_info info = {.size = sizeof info};
        WEFT_TRY(weft_device_query(device, &info, error));
        own->devices[own->device_count] = device;
        own->names[own->device_count] = info.name;
    }
    double seconds = 0;
    /* A wrong node may give a later one a bad index. Naming the first is the greater help, so the search goes on. */
    if (cli_runner_run(&own->runner, state->call, &seconds, &own->failure) != WEFT_OK && own->homes)
        memset(own->homes, 1, state->node_count);
    weft_session_free(own->runner.session);
    own->runner.session = NULL;
    return WEFT_OK;
}

/* What was fused into a step ran where that did. */
static void trace_back(comparison *state)
{
    uint8_t *homes = state->sides[0].homes;
    for (size_t number = state->node_count - 1; number > 0; number--) {
        weft_node_info info = cli_describe_node(state->call->graph, number);
        for (int i = 0; i < WEFT_MAX_SOURCES && homes[number]; i++) {
            uint32_t origin = cli_origin_of(state->call->graph, info.sources[i]);
            if (!state->values[origin].last_reader) state->values[origin].last_reader = (uint32_t)number;
            if (!homes[origin]) homes[origin] = homes[number];
        }
    }
}

/* ---- One node ---- */

/* NULL for a state's first version, which is zeros as a new session's memory is, and for a weight. */
static const void *operand_data(const comparison *state, const weft_port *port)
{
    if (port->role != WEFT_ROLE_INPUT && port->role != WEFT_ROLE_STATE) return NULL;
    size_t number = strtoul(port->name + 1, NULL, 10);
    weft_node_info info = cli_describe_node(state->call->graph, number);
    weft_tensors inputs = state->call->arguments->inputs;
    for (size_t i = 0; info.op == WEFT_OP_INPUT && i < inputs.count; i++)
        if (strcmp(inputs.items[i].name, info.name) == 0) return inputs.items[i].data;
    return state->values[number].data;
}

/* The runner's list of tensors holds the inputs here. */
static weft_status run_excerpt(const comparison *state, cli_runner *runner, weft_tensor *result, weft_error *error)
{
    if (!(runner->session = weft_session_new(runner->plan, state->call->archive->weights, error))) return error->code;
    const weft_port *port;
    for (size_t i = 0; (port = weft_plan_port(runner->plan, i)); i++) {
        const void *data = operand_data(state, port);
        if (port->role == WEFT_ROLE_STATE || port->role == WEFT_ROLE_OUTPUT)
            WEFT_TRY(cli_allocate_port(port, result, error));
        if (port->role == WEFT_ROLE_STATE && data)
            WEFT_TRY(weft_session_write(runner->session, port->name, 0, data, port->bytes, error));
        if (port->role != WEFT_ROLE_INPUT) continue;
        WEFT_TRY(WEFT_RESERVE(runner->outputs, 1, error));
        weft_tensor *input = &runner->outputs.items[runner->outputs.count++];
        WEFT_TRY(cli_allocate_port(port, input, error));
        if (data) memcpy(input->data, data, input->bytes);
        if (state->rounds) cli_round_blocks(input->data, cli_element_count(input));
    }
    weft_tensors inputs = {runner->outputs.items, runner->outputs.count};
    WEFT_TRY(weft_run(runner->session, inputs, WEFT_NO_TENSORS, error));
    return weft_session_read(runner->session, result->name, 0, result->data, result->bytes, error);
}

/* Gives the result, and the name of the device that computed it. */
static weft_status run_alone(const comparison *state, const side *own, const weft_graph *excerpt, uint32_t number,
                             weft_tensor *result, const char **name, weft_error *error)
{
    /* The second side's device gets every node, also those that placement leaves to the host. */
    size_t home = own->homes ? own->homes[number] - 1U : 0, host = own->device_count - 1;
    weft_plan_options options = {.size = sizeof options, .device = own->devices[home], .pack = !state->flags->no_pack};
    cli_runner runner = {.plan = weft_plan_new(excerpt, &options, error)};
    if (!runner.plan && error->code == WEFT_UNSUPPORTED) {
        options.device = own->devices[home = host];
        runner.plan = weft_plan_new(excerpt, &options, error);
    }
    *name = own->names[home];
    weft_status status = runner.plan ? run_excerpt(state, &runner, result, error) : error->code;
    cli_runner_close(&runner);
    result->name = NULL; /* it was the plan's */
    return status;
}

typedef struct node_text {
    char text[300];
} node_text;

static node_text name_node(const comparison *state, uint32_t number)
{
    node_text name;
    weft_node_info info = cli_describe_node(state->call->graph, number);
    snprintf(name.text, sizeof name.text, "node %%%" PRIu32 " (%s%s%.200s%s)", number, info.operation,
             info.name ? " '" : "", info.name ? info.name : "", info.name ? "'" : "");
    return name;
}

static weft_status refuse(const char *what, const weft_tensor *result, cli_difference difference, double tolerance,
                          const char *const names[SIDES], weft_error *error)
{
    return WEFT_FAIL(error, WEFT_INVALID,
                     "%s differs by %.2g, beyond the tolerance of %g: element %s of %s %s is %s on %s and %s on %s",
                     what, difference.share, tolerance, cli_format_position(result, difference.index).text,
                     weft_type_describe(result->type)->name, cli_format_shape(result->rank, result->shape).text,
                     cli_format_number(difference.first).text, names[0], cli_format_number(difference.second).text,
                     names[1]);
}

static weft_status judge(comparison *state, uint32_t number, const weft_tensor results[SIDES],
                         const char *const names[SIDES], weft_error *error)
{
    const weft_graph *graph = state->call->graph;
    weft_value node = weft_graph_node(graph, number);
    double given = state->flags->tolerance;
    double tolerance = given > 0 ? given : cli_tolerance(graph, node, state->rounds);
    cli_difference difference = cli_measure_difference(&results[0], &results[1]);
    if (difference.share > tolerance)
        return refuse(name_node(state, number).text, results, difference, tolerance, names, error);
    state->compared++;
    state->on_one_device += strcmp(names[0], names[1]) == 0;
    state->loosest = fmax(state->loosest, given > 0 ? given : cli_tolerance(graph, node, false));
    if (difference.share > state->widest_share) {
        state->widest_share = difference.share;
        state->widest_node = number;
    }
    return WEFT_OK;
}

/* The blocks of a view are known to be those of its memory only if it takes all of that. */
static bool can_round_ahead(const cli_call *call, uint32_t number)
{
    const weft_graph *graph = call->graph;
    if (!cli_may_round_operand(graph, weft_graph_node(graph, number))) return false;
    weft_node_info info = cli_describe_node(graph, number);
    uint32_t origin = cli_origin_of(graph, info.sources[0]);
    return cli_describe_node(graph, origin).op != WEFT_OP_WEIGHT &&
           cli_describe_node(graph, cli_origin_of(graph, info.sources[1])).op == WEFT_OP_WEIGHT &&
           cli_count_elements(graph, call->arguments, info.sources[0]) > 0 &&
           cli_count_elements(graph, call->arguments, info.sources[0]) ==
               cli_count_elements(graph, call->arguments, weft_graph_node(graph, origin));
}

static weft_status compare_node(comparison *state, uint32_t number, weft_error *error)
{
    const cli_call *call = state->call;
    weft_tensor results[SIDES] = {0};
    const char *names[SIDES] = {0};
    weft_graph *excerpt = weft_graph_excerpt(call->graph, weft_graph_node(call->graph, number), call->arguments->ranges,
                                             call->arguments->range_count, error);
    weft_status status = excerpt ? WEFT_OK : error->code;
    state->rounds = can_round_ahead(call, number);
    for (int i = 0; i < SIDES && status == WEFT_OK; i++)
        status = run_alone(state, &state->sides[i], excerpt, number, &results[i], &names[i], error);
    if (status == WEFT_OK) status = judge(state, number, results, names, error);
    else weft_prefix_error(error, status, "%s", name_node(state, number).text);
    state->values[number].data = results[0].data;
    weft_free(results[1].data);
    weft_graph_free(excerpt);
    return status;
}

static void release_if_spent(comparison *state, uint32_t number, uint32_t now)
{
    value *held = &state->values[number];
    if (held->last_reader > now) return;
    weft_free(held->data);
    held->data = NULL;
}

/* ---- All of it ---- */

static weft_status compare_nodes(comparison *state, weft_error *error)
{
    for (uint32_t number = 1; number < state->node_count; number++) {
        weft_node_info info = cli_describe_node(state->call->graph, number);
        if (!state->sides[0].homes[number] || info.op <= WEFT_OP_VIEW) continue;
        WEFT_TRY(compare_node(state, number, error));
        release_if_spent(state, number, number);
        for (int i = 0; i < WEFT_MAX_SOURCES; i++)
            release_if_spent(state, cli_origin_of(state->call->graph, info.sources[i]), number);
    }
    fputs("compared with ", stdout);
    cli_print_escaped(state->sides[1].names[0]);
    printf(": %zu node%s agree%s", state->compared, state->compared == 1 ? "" : "s", state->compared == 1 ? "s" : "");
    if (state->on_one_device) printf(", of which %zu ran on one device both times", state->on_one_device);
    if (state->widest_node) {
        printf("; the widest difference is %.2g, at ", state->widest_share);
        cli_print_escaped(name_node(state, state->widest_node).text);
    }
    putchar('\n');
    return WEFT_OK;
}

static weft_status compare_outputs(const comparison *state, weft_error *error)
{
    const side *first = &state->sides[0], *second = &state->sides[1];
    const char *const names[SIDES] = {first->names[0], second->names[0]};
    double tolerance = WHOLE_RUN_FACTOR * state->loosest;
    for (size_t i = 0; i < first->runner.outputs.count; i++) {
        const weft_tensor *output = &first->runner.outputs.items[i];
        cli_difference difference = cli_measure_difference(output, &second->runner.outputs.items[i]);
        /* A rounding error can decide a near tie, and so change an index by any amount. */
        bool may_jump = weft_type_describe(output->type)->kind == WEFT_INTEGER && tolerance > 0;
        if (difference.share > tolerance && !may_jump) {
            char what[300];
            snprintf(what, sizeof what, "each node agrees alone, but after whole runs output '%.200s'", output->name);
            return refuse(what, output, difference, tolerance, names, error);
        }
        printf("  after whole runs, ");
        cli_print_escaped(output->name);
        if (difference.share > 0) printf(" differs by %.2g\n", difference.share);
        else puts(" is the same");
    }
    return WEFT_OK;
}

static weft_status compare(comparison *state, weft_error *error)
{
    cli_arguments other = other_flags(state->flags);
    state->values = weft_allocate(state->node_count, sizeof *state->values, error);
    state->sides[0].homes = weft_allocate(state->node_count, 1, error);
    if (!state->values || !state->sides[0].homes) return WEFT_NO_MEMORY;
    WEFT_TRY(run_whole(state, &state->sides[0], state->flags, error));
    WEFT_TRY(run_whole(state, &state->sides[1], &other, error));
    trace_back(state);
    WEFT_TRY(compare_nodes(state, error));
    for (const side *own = state->sides; own < state->sides + SIDES; own++)
        if (own->failure.code != WEFT_OK)
            return WEFT_FAIL(error, own->failure.code, "each node agrees alone, but a whole run on %s fails: %s",
                             own->names[0], own->failure.message);
    return compare_outputs(state, error);
}

weft_status cli_compare(const cli_call *call, const cli_arguments *flags, weft_error *error)
{
    comparison state = {call, flags, .node_count = cli_node_count(call->graph)};
    weft_status status = compare(&state, error);
    for (size_t i = 0; state.values && i < state.node_count; i++) weft_free(state.values[i].data);
    weft_free(state.values);
    for (int i = 0; i < SIDES; i++) {
        cli_runner_close(&state.sides[i].runner);
        weft_free(state.sides[i].homes);
    }
    return status;
}
