/* How fast the host and a device multiply, and whether streaming weights to the device gains by that. */
#ifndef WEFT_LLM_PLACE_RATES_H
#define WEFT_LLM_PLACE_RATES_H

#include <weft/device.h>

/* Each is for one second. */
typedef struct weft_rates {
    double host_products; /* of a weight and an activation, with the weights packed */
    double device_products;
    double uploaded_bytes;
} weft_rates;

/* From the user's cache, or else measured and put there. */
weft_status weft_find_rates(weft_device *host, int threads, weft_device *device, weft_rates *rates, weft_error *error);

/* The least batch that is faster streamed, or 0 if batches of `most` rows gain too little. */
int64_t weft_offload_threshold(weft_rates rates, double bytes_per_weight, int64_t most);

#endif
