/* The CPU device's calls that deal with segments, as driver.h describes them. */
#ifndef WEFT_DRIVERS_CPU_PROGRAM_H
#define WEFT_DRIVERS_CPU_PROGRAM_H

#include "drivers/cpu/step.h"

typedef struct cpu_memory {
    uint8_t *data;
    void *mapping; /* NULL if the memory is borrowed */
    size_t mapped_bytes;
} cpu_memory;

static inline uint8_t *cpu_pointer(weft_address address)
{
    return ((const cpu_memory *)address.memory)->data + address.offset;
}

weft_status cpu_supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error);
weft_status cpu_prepare(void *device, const weft_segment *segment, void **program, weft_error *error);
weft_status cpu_launch(void *device, void *program, const weft_launch *launch, weft_ticket *ticket, weft_error *error);
void cpu_cancel(void *device, void *program, uint64_t run);
void cpu_discard(void *device, void *program);

#endif
