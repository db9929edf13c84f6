/* The driver's settings: those of WEFT_OPENCL, and over them the caller's. */
#ifndef WEFT_DRIVERS_OPENCL_SETTINGS_H
#define WEFT_DRIVERS_OPENCL_SETTINGS_H

#include <weft/error.h>

typedef struct opencl_settings {
    uint64_t separate_memory;
    uint64_t cache;
    uint64_t group_size; /* 0 leaves it to the driver */
    uint64_t largest_buffer;
    uint64_t memory;
} opencl_settings;

/* `given` may be NULL. */
weft_status opencl_read_settings(const char *given, opencl_settings *settings, weft_error *error);

#endif
