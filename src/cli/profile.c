/* Totals events by op, type and device, and prints a table for each phase with the slowest first. */
#include "cli/profile.h"

#include "base/error.h"
#include "cli/output.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct total {
    const char *name, *type, *device, *from; /* each lasts as long as the process, so equal texts are equal pointers */
    uint64_t calls;
    double seconds, bytes, flops;
} total;

typedef struct cli_phase {
    char name[CLI_PHASE_BYTES];
    total runs;
    WEFT_ARRAY(total) totals;
} cli_phase;

static void add_to(total *sum, const weft_event *event)
{
    sum->calls++;
    sum->seconds += event->seconds;
    sum->bytes += (double)event->bytes;
    sum->flops += event->flops;
}

weft_status cli_profile_add(cli_profile *profile, const char *phase_name, const weft_event *event, weft_error *error)
{
    static const char transfer[] = "transfer", input[] = "input", output[] = "output";
    if (!profile->count || strcmp(profile->items[profile->count - 1].name, phase_name) != 0) {
        WEFT_TRY(WEFT_RESERVE(*profile, 1, error));
        snprintf(profile->items[profile->count++].name, CLI_PHASE_BYTES, "%s", phase_name);
    }
    cli_phase *phase = &profile->items[profile->count - 1];
    if (event->kind == WEFT_EVENT_RUN) {
        add_to(&phase->runs, event);
        return WEFT_OK;
    }
    total key = {weft_op_name(event->op), weft_type_describe(event->type)->name, .device = event->device};
    if (event->kind == WEFT_EVENT_TRANSFER) {
        if (!event->from) key.name = input;
        else if (!event->device) key = (total){output, key.type, .device = event->from};
        else key = (total){transfer, key.type, event->device, .from = event->from};
    }
    size_t i = 0;
    for (; i < phase->totals.count; i++) {
        const total *row = &phase->totals.items[i];
        if (row->name == key.name && row->type == key.type && row->device == key.device && row->from == key.from) break;
    }
    if (i == phase->totals.count) WEFT_TRY(WEFT_APPEND(phase->totals, key, error));
    add_to(&phase->totals.items[i], event);
    return WEFT_OK;
}

static int slowest_first(const void *a, const void *b)
{
    double first = ((const total *)a)->seconds, second = ((const total *)b)->seconds;
    return (first < second) - (first > second);
}

static void print_rate(double amount, double seconds)
{
    if (amount > 0 && seconds > 0) fprintf(stderr, " %9.2f", amount / seconds * 1e-9);
    else fprintf(stderr, " %9s", "-");
}

static void print_device(const char *before, const char *name)
{
    if (!name) return;
    fputs(before, stderr);
    cli_write_escaped(stderr, name, strlen(name));
}

static void print_total(const total *row, const total *runs)
{
    fprintf(stderr, "%-13s %-5s %8" PRIu64 " %10.3f %5.1f%%", row->name, row->type, row->calls, row->seconds * 1e3,
            runs->seconds > 0 ? 100 * row->seconds / runs->seconds : 0);
    print_rate(row->bytes, row->seconds);
    print_rate(row->flops, row->seconds);
    print_device("  ", row->from);
    print_device(row->from ? " to " : "  ", row->device);
    fputc('\n', stderr);
}

void cli_profile_print(cli_profile *profile)
{
    for (size_t p = 0; p < profile->count; p++) {
        cli_phase *phase = &profile->items[p];
        total runs = {"whole runs", "", .calls = phase->runs.calls, .seconds = phase->runs.seconds};
        fprintf(stderr, "\nprofile of %s\n%-13s %-5s %8s %10s %6s %9s %9s  %s\n", phase->name, "op", "type", "calls",
                "ms", "share", "GB/s", "GFLOP/s", "device");
        if (phase->totals.count) qsort(phase->totals.items, phase->totals.count, sizeof(total), slowest_first);
        for (size_t i = 0; i < phase->totals.count; i++) {
            print_total(&phase->totals.items[i], &runs);
            runs.bytes += phase->totals.items[i].bytes;
            runs.flops += phase->totals.items[i].flops;
        }
        print_total(&runs, &runs);
    }
}

void cli_profile_clear(cli_profile *profile)
{
    for (size_t p = 0; p < profile->count; p++) weft_free(profile->items[p].totals.items);
    weft_free(profile->items);
    *profile = (cli_profile){0};
}
