/* Finding listed devices, and describing them to callers. */
#ifndef WEFT_DEVICE_LOOKUP_H
#define WEFT_DEVICE_LOOKUP_H

#include "device/registry.h"

/* As weft_device_find. */
const weft_listed_device *weft_look_up_device(const char *name, weft_error *error);

/* A driver's answer on `device`, with the fields that are the registry's. */
weft_device_info weft_complete_info(const weft_listed_device *device, weft_device_info answer);

/* Fills as much of a caller's size-first struct as both sides know of. */
weft_status weft_give_info(const void *full, size_t full_size, void *info, weft_error *error);

#endif
