/* weft bench: times prompts and generation by llama-bench's method, on random tokens and without sampling. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/console.h"
#include "cli/limits.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/placement.h"
#include "cli/ranks.h"
#include "cli/watch.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* One of the two lengths is 0. */
typedef struct test {
    int64_t prompt, generation, depth, sequences;
    double mean, deviation;            /* in tokens a second, of all sequences together */
    double bytes, multiply_adds;       /* for each of those tokens, if they were counted */
    double of_reads, of_multiply_adds; /* then also its shares of the ceilings */
    char name[48];
} test;

typedef struct bench_state {
    cli_arguments arguments; /* with one thread count, batch and count of layers chosen */
    weft_model *model;
    weft_context *context;
    int32_t *tokens; /* one for each position; each sequence starts one further in */
    weft_span *spans;
    float *logits;
    size_t printed;

    weft_ceilings *ceilings; /* NULL without --limits */
    weft_context *counting;  /* runs each test once more, since tracing would slow the timed runs */
    cli_work work;
} bench_state;

static bool wants_json(const cli_arguments *arguments)
{
    return arguments->json || strcmp(arguments->format, "json") == 0;
}

/* ---- Printing ---- */

static int threads_in_use(const cli_arguments *arguments)
{
    if (arguments->threads > 0) return (int)weft_min(arguments->threads, weft_cpu_count());
    return cli_group() ? weft_group_describe(cli_group())->threads : weft_cpu_count();
}

/* As llama-bench spells it. */
static cli_word type_name(const char *given, weft_type fallback)
{
    return cli_lower_case(given ? given : weft_type_describe(fallback)->name);
}

static void print_json(const bench_state *state, const test *result)
{
    const cli_arguments *arguments = &state->arguments;
    const weft_model_info *model = weft_model_describe(state->model);
    printf("%s\n  {\"model_filename\": ", state->printed ? "," : "[");
    cli_print_json_string(arguments->model);
    fputs(", \"model_type\": ", stdout);
    cli_print_json_string(model->architecture);
    printf(", \"model_size\": %" PRIu64 ", \"model_n_params\": %" PRIu64 ",\n", model->weight_bytes, model->parameters);
    printf("   \"n_ranks\": %d,", weft_group_describe(cli_group())->ranks);
    printf(" \"n_threads\": %d, \"n_batch\": %" PRId64 ", \"type_k\": \"%s\", \"type_v\": \"%s\",\n",
           threads_in_use(arguments), arguments->batch, type_name(arguments->key_type, model->key_type).text,
           type_name(arguments->value_type, model->value_type).text);
    const weft_plan *plan = weft_context_plan(state->context);
    printf("   \"n_gpu_layers\": %d, \"offload_batch\": %" PRId64 ", \"use_mmap\": %s, \"placement\": ",
           weft_context_describe(state->context)->device_layers, weft_plan_offload_rows(plan),
           arguments->no_mmap ? "false" : "true");
    cli_print_json_string(cli_describe_layers(plan).text);
    printf(",\n   \"n_prompt\": %" PRId64 ", \"n_gen\": %" PRId64 ", \"n_depth\": %" PRId64 ", \"n_parallel\": %" PRId64
           ", \"avg_ts\": %.6f, \"stddev_ts\": %.6f",
           result->prompt, result->generation, result->depth, result->sequences, result->mean, result->deviation);
    if (state->ceilings) {
        fputs(",\n   ", stdout);
        cli_print_ceilings_json(state->ceilings);
    }
    if (state->counting)
        printf(",\n   \"token_bytes\": %.0f, \"token_multiply_adds\": %.0f, \"share_bytes\": %.6f, "
               "\"share_multiply_adds\": %.6f",
               result->bytes, result->multiply_adds, result->of_reads, result->of_multiply_adds);
    putchar('}');
}

static void name_test(test *result)
{
    int length = snprintf(result->name, sizeof result->name, "%s%" PRId64, result->prompt ? "pp" : "tg",
                          result->prompt + result->generation);
    if (result->sequences > 1)
        length +=
            snprintf(result->name + length, sizeof result->name - (size_t)length, " x%" PRId64, result->sequences);
    if (result->depth)
        snprintf(result->name + length, sizeof result->name - (size_t)length, " @ d%" PRId64, result->depth);
}

static void print_row(const bench_state *state, const test *result)
{
    const weft_model_info *model = weft_model_describe(state->model);
    const weft_plan *plan = weft_context_plan(state->context);
    char offload[24] = "off", threads[32];
    if (cli_group())
        snprintf(threads, sizeof threads, "%d x %d", weft_group_describe(cli_group())->ranks,
                 threads_in_use(&state->arguments));
    else snprintf(threads, sizeof threads, "%d", threads_in_use(&state->arguments));
    if (weft_plan_offload_rows(plan)) snprintf(offload, sizeof offload, "%" PRId64, weft_plan_offload_rows(plan));
    if (!state->printed)
        printf("| model    |       size | layers               | offload | threads | batch |             test "
               "|            tokens/s |%s\n"
               "|----------|-----------:|----------------------|--------:|--------:|------:|-----------------:"
               "|--------------------:|%s\n",
               state->ceilings ? " of reads | of multiply-adds |" : "",
               state->ceilings ? "---------:|-----------------:|" : "");
    fputs("| ", stdout);
    cli_print_padded(model->architecture, 8);
    printf(" | %10s | ", cli_format_bytes(model->weight_bytes).text);
    cli_print_padded(cli_describe_layers(plan).text, 20);
    printf(" | %7s | %7s | %5" PRId64 " | %16s | %9.2f ± %7.2f |", offload, threads, state->arguments.batch,
           result->name, result->mean, result->deviation);
    if (state->counting) printf(" %7.1f%% | %15.1f%% |", 100 * result->of_reads, 100 * result->of_multiply_adds);
    else if (state->ceilings) printf(" %8s | %16s |", "-", "-");
    putchar('\n');
}

/* ---- Measuring ---- */

/* Adds tokens until each of the first sequences has `length`, `step` to a call, with logits for the last of each. */
static weft_status extend(bench_state *state, weft_context *context, int64_t sequences, int64_t length, int64_t step,
                          weft_error *error)
{
    size_t held = 0;
    weft_sequence_tokens(context, 0, &held);
    for (int64_t at = (int64_t)held; at < length; at += step) {
        for (int32_t i = 0; i < sequences; i++)
            state->spans[i] = (weft_span){i, state->tokens + i + at, (size_t)weft_min(step, length - at), 1};
        WEFT_TRY(weft_context_decode(context, state->spans, (size_t)sequences, state->logits, error));
    }
    return WEFT_OK;
}

/* Leaves the test's sequences at its depth. Each is computed by itself, since forks would share what they read. */
static weft_status rewind_to_depth(bench_state *state, weft_context *context, const test *result, weft_error *error)
{
    for (int32_t i = 0; i < state->arguments.sequences; i++) {
        size_t held = 0, depth = (size_t)result->depth;
        WEFT_TRY(weft_sequence_trim(context, i, depth, error));
        weft_sequence_tokens(context, i, &held);
        if (i >= result->sequences || held == depth) continue;
        weft_span span = {i, state->tokens + i + held, depth - held, 0};
        WEFT_TRY(weft_context_decode(context, &span, 1, NULL, error));
    }
    return WEFT_OK;
}

static int64_t step_of(const test *result)
{
    return result->prompt ? result->prompt : 1;
}

static double tokens_of(const test *result)
{
    return (double)(result->sequences * (result->prompt + result->generation));
}

static weft_status run_test(bench_state *state, weft_context *context, const test *result, weft_error *error)
{
    int64_t length = result->depth + result->prompt + result->generation;
    return extend(state, context, result->sequences, length, step_of(result), error);
}

static weft_status time_test(bench_state *state, test *result, weft_error *error)
{
    int64_t step = step_of(result), repetitions = state->arguments.repetitions;
    result->mean = 0;
    cli_begin_phase(NULL);
    WEFT_TRY(rewind_to_depth(state, state->context, result, error));
    if (!state->arguments.no_warmup)
        WEFT_TRY(extend(state, state->context, result->sequences, result->depth + step, step, error));

    char phase[96];
    snprintf(phase, sizeof phase, "%s, threads %d, batch %" PRId64, result->name, threads_in_use(&state->arguments),
             state->arguments.batch);
    cli_begin_phase(phase);
    double squares = 0;
    for (int64_t done = 1; done <= repetitions; done++) {
        WEFT_TRY(rewind_to_depth(state, state->context, result, error));
        double start = weft_seconds();
        WEFT_TRY(run_test(state, state->context, result, error));
        double speed = tokens_of(result) / (weft_seconds() - start), surprise = speed - result->mean;
        result->mean += surprise / (double)done;
        squares += surprise * (speed - result->mean);
    }
    result->deviation = repetitions > 1 ? sqrt(squares / (double)(repetitions - 1)) : 0;
    return WEFT_OK;
}

static weft_status count_work(bench_state *state, test *result, weft_error *error)
{
    WEFT_TRY(rewind_to_depth(state, state->counting, result, error));
    state->work.bytes = state->work.multiply_adds = 0;
    WEFT_TRY(run_test(state, state->counting, result, error));
    result->bytes = state->work.bytes / tokens_of(result);
    result->multiply_adds = state->work.multiply_adds / tokens_of(result);
    result->of_reads = result->mean * result->bytes / state->ceilings->bytes;
    result->of_multiply_adds = result->mean * result->multiply_adds / state->ceilings->multiply_adds;
    return WEFT_OK;
}

/* Times from before the loss of a device are of other layers than the row would name, so they do not count. */
static weft_status measure(bench_state *state, test result, weft_error *error)
{
    const weft_context_info *info = weft_context_describe(state->context);
    if (!result.prompt && !result.generation) return WEFT_OK;
    name_test(&result);
    for (int32_t reloads = -1; reloads != info->reloads;) {
        if (reloads >= 0) weft_log(WEFT_LOG_WARNING, "%s starts again", result.name);
        reloads = info->reloads;
        WEFT_TRY(time_test(state, &result, error));
    }
    if (state->ceilings && state->counting) WEFT_TRY(count_work(state, &result, error));
    if (wants_json(&state->arguments)) print_json(state, &result);
    else print_row(state, &result);
    state->printed++;
    return cli_flush(error);
}

static int64_t largest(const cli_list *list)
{
    int64_t most = 0;
    for (size_t i = 0; i < list->count; i++) most = weft_max(most, list->items[i]);
    return most;
}

static weft_status open_counting_context(bench_state *state, weft_error *error)
{
    if (!cli_is_bound_by_ceilings(weft_context_plan(state->context))) {
        weft_log(WEFT_LOG_WARNING, "the ceilings are the CPU's, so tests that use another device get no shares");
        return WEFT_OK;
    }
    weft_context_options options = cli_context_options(&state->arguments);
    options.tracer = cli_work_counter(&state->work);
    state->counting = weft_context_new(state->model, &options, error);
    cli_clear_progress();
    if (!state->counting) return error->code;
    state->work.plan = weft_context_plan(state->counting);
    return WEFT_OK;
}

static weft_status prepare(bench_state *state, weft_error *error)
{
    cli_arguments *arguments = &state->arguments;
    int64_t depth = largest(&arguments->depths), generation = largest(&arguments->generation_lengths);
    int64_t longest = weft_max(1, depth + weft_max(largest(&arguments->prompt_lengths), generation));
    int64_t sequences = arguments->sequences = generation ? largest(&arguments->sequence_counts) : 1;
    arguments->context = longest + (sequences - 1) * (depth + generation);
    state->model = cli_open_model(arguments, error);
    state->context = state->model ? cli_open_context(state->model, arguments, 0, error) : NULL;
    if (!state->context) return error->code;
    const weft_model_info *model = weft_model_describe(state->model);
    int64_t room = weft_context_describe(state->context)->longest;
    if (room < longest)
        return WEFT_FAIL(error, WEFT_INVALID, "%s: a test of %" PRId64 " tokens is longer than the context of %" PRId64,
                         model->path, longest, room);

    state->tokens = weft_allocate((size_t)(longest + sequences), sizeof(int32_t), error);
    state->spans = weft_allocate((size_t)sequences, sizeof(weft_span), error);
    state->logits = weft_allocate((size_t)(sequences * model->vocabulary), sizeof(float), error);
    if (!state->tokens || !state->spans || !state->logits) return WEFT_NO_MEMORY;
    uint64_t random = 1;
    for (int64_t i = 0; i < longest + sequences; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        state->tokens[i] = (int32_t)((random >> 33) % (uint64_t)model->vocabulary);
    }
    return arguments->limits ? open_counting_context(state, error) : WEFT_OK;
}

static weft_status run_at_depth(bench_state *state, int64_t depth, weft_error *error)
{
    const cli_list *prompts = &state->arguments.prompt_lengths, *generations = &state->arguments.generation_lengths;
    const cli_list *counts = &state->arguments.sequence_counts;
    for (size_t i = 0; i < prompts->count; i++)
        WEFT_TRY(measure(state, (test){.prompt = prompts->items[i], .depth = depth, .sequences = 1}, error));
    for (size_t i = 0; i < generations->count * counts->count; i++) {
        test next = {.generation = generations->items[i / counts->count], .depth = depth};
        next.sequences = counts->items[i % counts->count];
        WEFT_TRY(measure(state, next, error));
    }
    return WEFT_OK;
}

static weft_status run_tests(bench_state *state, weft_error *error)
{
    const cli_list *depths = &state->arguments.depths;
    weft_status status = prepare(state, error);
    if (status == WEFT_OK && state->ceilings && !state->ceilings->threads)
        status = cli_measure_ceilings(state->arguments.threads, state->ceilings, error);
    for (size_t i = 0; status == WEFT_OK && i < depths->count; i++)
        status = run_at_depth(state, depths->items[i], error);
    weft_free(state->logits);
    weft_free(state->spans);
    weft_free(state->tokens);
    weft_context_free(state->counting);
    weft_context_free(state->context);
    weft_model_free(state->model);
    return status;
}

/* `ceilings` is NULL, or has room for each thread count. */
static weft_status bench_model(const cli_arguments *arguments, weft_ceilings *ceilings, weft_error *error)
{
    const cli_list *threads = &arguments->thread_counts, *batches = &arguments->batches;
    const cli_list *layers = &arguments->placement.layer_counts;
    bench_state state = {.arguments = *arguments};
    for (size_t i = 0; i < threads->count * batches->count * layers->count; i++) {
        state = (bench_state){.arguments = *arguments, .printed = state.printed};
        state.ceilings = ceilings ? &ceilings[i % threads->count] : NULL;
        state.arguments.threads = threads->items[i % threads->count];
        state.arguments.batch = batches->items[i / threads->count % batches->count];
        state.arguments.placement.layers = (int)layers->items[i / threads->count / batches->count];
        WEFT_TRY(run_tests(&state, error));
    }
    if (wants_json(arguments)) {
        puts(state.printed ? "\n]" : "[]");
    } else if (ceilings) {
        if (state.printed) putchar('\n');
        cli_print_ceilings_table(ceilings, threads->count);
    }
    return WEFT_OK;
}

static weft_status bench_machine(const cli_arguments *arguments, weft_ceilings *ceilings, weft_error *error)
{
    const cli_list *threads = &arguments->thread_counts;
    for (size_t i = 0; i < threads->count; i++) WEFT_TRY(cli_measure_ceilings(threads->items[i], &ceilings[i], error));
    if (!wants_json(arguments)) {
        cli_print_ceilings_table(ceilings, threads->count);
        return WEFT_OK;
    }
    for (size_t i = 0; i < threads->count; i++) {
        printf("%s\n  {\"n_threads\": %d, ", i ? "," : "[", ceilings[i].threads);
        cli_print_ceilings_json(&ceilings[i]);
        putchar('}');
    }
    puts("\n]");
    return WEFT_OK;
}

static weft_status bench(const cli_arguments *arguments, weft_error *error)
{
    if (!arguments->limits) return bench_model(arguments, NULL, error);
    weft_ceilings *ceilings = weft_allocate(arguments->thread_counts.count, sizeof *ceilings, error);
    if (!ceilings) return WEFT_NO_MEMORY;
    weft_status status = (arguments->model ? bench_model : bench_machine)(arguments, ceilings, error);
    weft_free(ceilings);
    return status;
}

const cli_command cli_bench = {"bench", BENCH, "(-m MODEL | --limits) [FLAGS]", "Time prompts and generation", bench};
