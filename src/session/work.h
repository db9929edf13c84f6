/* How much work a step is. */
#ifndef WEFT_SESSION_WORK_H
#define WEFT_SESSION_WORK_H

#include <weft/trace.h>

/* What attention's ranges cover. */
typedef struct weft_reach {
    bool is_known;
    double pairs;     /* of a row and a position that it sees */
    double positions; /* that any row sees */
} weft_reach;

/* Reads ranges from the memory that their operand is bound to. `values` are those of the expressions. */
weft_status weft_read_reach(const weft_operand *ranges, weft_binding binding, const int64_t *values, weft_reach *reach,
                            weft_error *error);

/* Fills in the event's op, type, shape, bytes and flops. */
void weft_measure_step(const weft_segment *segment, const weft_step *step, const int64_t *values, weft_reach reach,
                       weft_event *event);

#endif
