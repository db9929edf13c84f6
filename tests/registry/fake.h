/* Drivers whose devices can be listed, opened and queried, but do no work. */
#ifndef WEFT_TESTS_REGISTRY_FAKE_H
#define WEFT_TESTS_REGISTRY_FAKE_H

#include <weft/driver.h>

#define GIB (UINT64_C(1) << 30)

typedef weft_status fake_enumerator(size_t index, weft_device_info *info, weft_error *error);

extern const weft_device_calls fake_calls;

/* Fills what is zero: "a fake card" with 20 of 24 GiB free, buffers of 6 GiB and an alignment of 256. */
weft_device_info fake_complete(weft_device_info info);

/* The setting "align=N" changes the open device's alignment, "small" limits its buffers to 1000 bytes, and "refuse"
 * fails without a message. */
weft_status fake_open(fake_enumerator *enumerate, size_t index, const weft_device_options *options, void **device,
                      weft_error *error);

/* Defines ID_driver, with the devices in the array ID_devices, which a test may change. */
#define FAKE_DRIVER(id, is_generic, ...)                                                                               \
    static weft_device_info id##_devices[] = {__VA_ARGS__};                                                            \
    static _Atomic size_t id##_count = sizeof id##_devices / sizeof *id##_devices;                                     \
    static weft_status id##_enumerate(size_t index, weft_device_info *info, weft_error *error)                         \
    {                                                                                                                  \
        if (index >= id##_count) return weft_fail(error, WEFT_NOT_FOUND, "no card is plugged in");                     \
        *info = fake_complete(id##_devices[index]);                                                                    \
        return WEFT_OK;                                                                                                \
    }                                                                                                                  \
    static weft_status id##_open(size_t index, const weft_device_options *options, void **device, weft_error *error)   \
    {                                                                                                                  \
        return fake_open(id##_enumerate, index, options, device, error);                                               \
    }                                                                                                                  \
    static const weft_driver id##_driver = {sizeof(weft_driver), #id,         id##_enumerate,                          \
                                            id##_open,           &fake_calls, .generic = is_generic}

#endif
