/* Attention, as its two halves share it: one divides the work, and the other does one share.
 *
 * A tile is some consecutive rows of one sequence. For one key head, its queries are those rows times the heads that
 * share it, so each key and value is read once for them all. */
#ifndef WEFT_DRIVERS_CPU_ATTENTION_H
#define WEFT_DRIVERS_CPU_ATTENTION_H

#include "drivers/cpu/span.h"

enum { CPU_QUERIES, CPU_KEYS, CPU_VALUES, CPU_RANGES, CPU_PAGES, CPU_MASK, CPU_SINKS, CPU_SLOPES, CPU_POSITIONS };

/* Queries whose scores are in the L1 cache together. */
enum { CPU_QUERY_BAND = 24 };

typedef struct cpu_range {
    int64_t sequence;
    int64_t begin;
    int64_t end;
} cpu_range;

typedef struct cpu_attention_share {
    const cpu_step *step;
    int64_t first_row;
    int64_t rows;
    int64_t key_head;
    int64_t group;     /* heads that share it */
    cpu_range keys;    /* the positions to go through */
    int64_t fetch_end; /* of those worth fetching ahead, as this thread is likely to take the next split */
    bool is_split;
    int64_t padded_width; /* of the outputs: a multiple of the kernels' column_step */

    cpu_running_softmax *running; /* [rows * group] */
    float *outputs;               /* [rows * group][padded_width], still to be divided by the totals */
    float *queries;               /* [rows * group][key width] */
    float *scores;                /* [CPU_QUERY_BAND][CPU_KEY_BLOCK] */
    float *packed_keys;           /* [key width][CPU_KEY_BLOCK] */
    float *converted;             /* [CPU_KEY_BLOCK][the key width or padded_width] */
} cpu_attention_share;

static inline cpu_range cpu_range_of(const cpu_step *step, int64_t row)
{
    cpu_span fields = cpu_row_span(&step->sources[CPU_RANGES], row);
    return (cpu_range){cpu_integer_at(fields, 0), cpu_integer_at(fields, 1), cpu_integer_at(fields, 2)};
}

/* The page of the cache that is a sequence's page number `index`. */
static inline int64_t cpu_page_of(const cpu_step *step, int64_t sequence, int64_t index)
{
    const cpu_view *pages = &step->sources[CPU_PAGES];
    return pages->type ? cpu_integer_at(cpu_row_span(pages, sequence), index) : sequence;
}

static inline float cpu_float_at(const cpu_view *vector, int64_t index)
{
    return *(const float *)(vector->data + index * vector->strides[0]);
}

/* Fills `running` and `outputs`. */
void cpu_attend(const cpu_attention_share *share);

#endif
