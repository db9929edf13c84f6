/* bench --limits: the machine's ceilings, and the work of a test to set against them. */
#ifndef WEFT_CLI_LIMITS_H
#define WEFT_CLI_LIMITS_H

#include <weft/ceilings.h>
#include <weft/plan.h>
#include <weft/trace.h>

/* `threads` is as -t has it. */
weft_status cli_measure_ceilings(int64_t threads, weft_ceilings *ceilings, weft_error *error);
/* As members of a JSON object. */
void cli_print_ceilings_json(const weft_ceilings *ceilings);
void cli_print_ceilings_table(const weft_ceilings *ceilings, size_t count);

/* Whether every run of the plan stays on this machine's CPU, whose ceilings then bound it. */
bool cli_is_bound_by_ceilings(const weft_plan *plan);

typedef struct cli_work {
    const weft_plan *plan; /* that is traced */
    double bytes;          /* of weights that are multiplied, and of the cache */
    double multiply_adds;  /* of linears and attention */
} cli_work;

/* Adds each step to `work`. */
weft_tracer cli_work_counter(cli_work *work);

#endif
