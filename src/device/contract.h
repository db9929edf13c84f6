/* Takes tables and descriptions from drivers, which may be older, newer or wrong. */
#ifndef WEFT_DEVICE_CONTRACT_H
#define WEFT_DEVICE_CONTRACT_H

#include <weft/driver.h>

/* Copies as much of the two tables as both sides know of, and checks that nothing is missing. */
weft_status weft_read_driver(const weft_driver *given, weft_driver *table, weft_device_calls *calls, weft_error *error);

weft_status weft_check_device_name(const char *name, size_t longest, const char *driver, weft_error *error);

/* A driver's `enumerate` and an open device's `info`, with checks on the answer. Any failure has a message. */
weft_status weft_ask_driver(const weft_driver *driver, size_t index, weft_device_info *info, weft_error *error);
weft_status weft_ask_device(const weft_device_calls *calls, void *device, weft_device_info *info, weft_error *error);

/* Gives `error` the status of a driver's call and the words in `said`, which began as zeros and may still be. */
weft_status weft_pass_on(weft_status status, const weft_error *said, weft_error *error);

#endif
