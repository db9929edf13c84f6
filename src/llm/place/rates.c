/* Measures rates through the public API, and keeps them on disk. */
#include "llm/place/rates.h"

#include "base/arithmetic.h"
#include "base/cache.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

#include <weft/ops.h>
#include <weft/session.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 2048,
    LEAST_ROWS = 32,
    MOST_ROWS = 1024,
    UPLOAD_BYTES = 16 << 20,
    TRIES = 3,
    FILLING = 0x31, /* in any float that it makes up, a small normal number */
};

static const double long_enough = 0.01; /* seconds, beside which a launch costs little */

/* The operand is state and the result is not read, so that a run moves nothing. */
static weft_session *open_linear(weft_device *device, void *data, weft_error *error)
{
    weft_tensor weight = {"weight", WEFT_Q4_0, 2, {WIDTH, WIDTH}, data, .bytes = UPLOAD_BYTES};
    weft_graph *graph = weft_graph_new();
    weft_value x = weft_state(graph, "x", WEFT_F32, WEFT_SHAPE(weft_fixed(MOST_ROWS), weft_fixed(WIDTH)));
    x = weft_slice(graph, x, 0, weft_fixed(0), weft_symbol(graph, "rows", LEAST_ROWS, MOST_ROWS));
    weft_value matrix = weft_weight(graph, weight.name, weight.type, WEFT_SHAPE(weft_fixed(WIDTH), weft_fixed(WIDTH)));
    weft_output(graph, "y", weft_linear(graph, x, matrix));
    weft_plan *plan = weft_plan_new(graph, WEFT_OPTIONS(weft_plan_options, .device = device, .pack = true), error);
    weft_session *session = weft_session_new(plan, (weft_tensors){&weight, 1}, error);
    weft_plan_free(plan);
    weft_graph_free(graph);
    return session;
}

/* The best of a few tries, since the first may build kernels and others may be disturbed. */
static weft_status time_runs(weft_session *session, int64_t rows, double *seconds, weft_error *error)
{
    WEFT_TRY(weft_session_set_symbol(session, "rows", rows, error));
    *seconds = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = weft_seconds();
        WEFT_TRY(weft_run(session, WEFT_NO_TENSORS, WEFT_NO_TENSORS, error));
        *seconds = fmin(*seconds, weft_seconds() - start);
    }
    return WEFT_OK;
}

static weft_status measure_products(weft_device *device, void *data, double *rate, weft_error *error)
{
    weft_session *session = open_linear(device, data, error);
    weft_status status = session ? WEFT_OK : error->code;
    double seconds = 0;
    for (int64_t rows = LEAST_ROWS; status == WEFT_OK && rows <= MOST_ROWS && seconds < long_enough; rows *= 2) {
        status = time_runs(session, rows, &seconds, error);
        *rate = (double)rows * WIDTH * WIDTH / seconds;
    }
    weft_session_free(session);
    return status;
}

static weft_status measure_upload(weft_device *device, const void *data, double *rate, weft_error *error)
{
    weft_buffer *buffer = weft_buffer_new(device, UPLOAD_BYTES, error);
    weft_status status = buffer ? WEFT_OK : error->code;
    *rate = 0;
    for (int i = 0; status == WEFT_OK && i < TRIES; i++) {
        double start = weft_seconds();
        status = weft_buffer_write(buffer, 0, data, UPLOAD_BYTES, error);
        *rate = fmax(*rate, UPLOAD_BYTES / (weft_seconds() - start));
    }
    weft_buffer_release(buffer);
    return status;
}

static weft_status measure(weft_device *host, weft_device *device, weft_rates *rates, weft_error *error)
{
    void *data = weft_allocate(UPLOAD_BYTES, 1, error);
    if (!data) return WEFT_NO_MEMORY;
    memset(data, FILLING, UPLOAD_BYTES);
    weft_status status = measure_products(host, data, &rates->host_products, error);
    if (status == WEFT_OK) status = measure_products(device, data, &rates->device_products, error);
    if (status == WEFT_OK) status = measure_upload(device, data, &rates->uploaded_bytes, error);
    weft_free(data);
    return status;
}

static bool read_kept(const weft_cache_entry *entry, weft_rates *rates)
{
    weft_mapping file;
    size_t bytes = 0;
    const unsigned char *kept = weft_cache_read(entry, &file, &bytes);
    bool found = kept && bytes == sizeof *rates;
    if (found) memcpy(rates, kept, sizeof *rates);
    weft_mapping_close(&file);
    return found;
}

weft_status weft_find_rates(weft_device *host, int threads, weft_device *device, weft_rates *rates, weft_error *error)
{
    weft_device_info near = {.size = sizeof near}, far = {.size = sizeof far};
    WEFT_TRY(weft_device_query(host, &near, error));
    WEFT_TRY(weft_device_query(device, &far, error));
    char details[64];
    snprintf(details, sizeof details, "%d %d %x:%x", threads, far.host_memory, far.identity.pci_domain,
             far.identity.pci_bus);
    const char *key[] = {weft_version(), near.description, far.name, far.description, details};
    weft_cache_entry entry;
    bool has_cache = weft_cache_locate(&entry, "rates", far.driver, key, WEFT_COUNT(key));
    if (has_cache && read_kept(&entry, rates)) return WEFT_OK;

    WEFT_TRY(measure(host, device, rates, error));
    weft_log(WEFT_LOG_INFO, "measured %.1f GFLOPS on %s, %.1f on %s, and uploads of %.1f GB/s",
             2e-9 * rates->host_products, near.name, 2e-9 * rates->device_products, far.name,
             1e-9 * rates->uploaded_bytes);
    if (has_cache && weft_cache_is_writable(&entry)) weft_cache_write(&entry, rates, sizeof *rates);
    return WEFT_OK;
}

/* Times are for one weight. The upload is counted as if it overlapped nothing, which leaves room for the activations
 * that travel too. A streamed weight cannot be packed, which slows every small batch on the host, so the largest
 * batches must gain well to pay for that. */
int64_t weft_offload_threshold(weft_rates rates, double bytes_per_weight, int64_t most)
{
    const double least_gain = 2;
    double upload = bytes_per_weight / rates.uploaded_bytes;
    double host_row = 1 / rates.host_products, device_row = 1 / rates.device_products;
    if (!((double)most * host_row >= least_gain * (upload + (double)most * device_row))) return 0;
    return weft_max(LEAST_ROWS, (int64_t)ceil(upload / (host_row - device_row)));
}
