/* The toy driver's computing half. */
#ifndef TOY_PROGRAM_H
#define TOY_PROGRAM_H

#include <weft/driver.h>

weft_status toy_supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error);
weft_status toy_prepare(void *device, const weft_segment *segment, void **program, weft_error *error);
weft_status toy_launch(void *device, void *program, const weft_launch *launch, weft_ticket *ticket, weft_error *error);
void toy_cancel(void *device, void *program, uint64_t run);
void toy_discard(void *device, void *program);

/* What `alloc` gives. weft only passes it back, so on real hardware it would hold the runtime's handle. */
typedef struct toy_memory {
    uint64_t bytes;
    _Alignas(max_align_t) unsigned char data[];
} toy_memory;

static inline unsigned char *toy_pointer(weft_address address)
{
    return ((toy_memory *)address.memory)->data + address.offset;
}

#endif
