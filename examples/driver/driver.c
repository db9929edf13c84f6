/* A whole driver in small: one accelerator with 256 MiB of its own. This half describes it and moves its bytes.
 * Every call finishes before it returns, so it gives no tickets. */
#include "program.h"

#include <stdatomic.h>
#include <string.h>

#define CAPACITY (UINT64_C(256) << 20)

static _Atomic uint64_t bytes_in_use;

static weft_status info(void *device, weft_device_info *result, weft_error *error)
{
    (void)device, (void)error;
    *result = (weft_device_info){
        .size = sizeof *result,
        .description = "an example with a few F32 ops",
        .kind = WEFT_DEVICE_ACCELERATOR,
        .memory_free = CAPACITY - bytes_in_use,
        .memory_total = CAPACITY,
        .largest_buffer = CAPACITY,
        .alignment = _Alignof(max_align_t),
    };
    return WEFT_OK;
}

/* A real driver loads its runtime here, and fails at index 0 with the reason if it cannot. */
static weft_status enumerate(size_t index, weft_device_info *result, weft_error *error)
{
    return index == 0 ? info(NULL, result, error) : weft_fail(error, WEFT_NOT_FOUND, "there is only one toy");
}

/* `device` is for a queue or a context, which the toy does without. */
static weft_status open_device(size_t index, const weft_device_options *options, void **device, weft_error *error)
{
    (void)index;
    *device = NULL;
    if (!options->settings || !*options->settings) return WEFT_OK;
    return weft_fail(error, WEFT_INVALID, "the toy has no settings, so not '%s'", options->settings);
}

static void close_device(void *device)
{
    (void)device;
}

static bool reserve(uint64_t bytes)
{
    uint64_t before = bytes_in_use;
    while (bytes <= CAPACITY - before)
        if (atomic_compare_exchange_weak(&bytes_in_use, &before, before + bytes)) return true;
    return false;
}

static weft_status alloc(void *device, uint64_t bytes, weft_memory_kind kind, void **memory, weft_error *error)
{
    (void)device, (void)kind;
    if (!reserve(bytes))
        return weft_fail(error, WEFT_NO_MEMORY, "out of memory: the toy lacks %llu free bytes",
                         (unsigned long long)bytes);
    toy_memory *made = weft_allocate(1, sizeof *made + (size_t)bytes, error);
    if (!made) {
        bytes_in_use -= bytes;
        return WEFT_NO_MEMORY;
    }
    made->bytes = bytes;
    *memory = made;
    return WEFT_OK;
}

static weft_status import(void *device, void *host, uint64_t bytes, void **memory, weft_error *error)
{
    (void)device, (void)host, (void)bytes, (void)memory;
    return weft_fail(error, WEFT_UNSUPPORTED, "the toy cannot reach host memory");
}

static void free_memory(void *device, void *memory)
{
    (void)device;
    bytes_in_use -= ((toy_memory *)memory)->bytes;
    weft_free(memory);
}

static weft_status upload(void *device, weft_address to, const void *data, uint64_t bytes, weft_ticket *ticket,
                          weft_error *error)
{
    (void)device, (void)ticket, (void)error;
    memcpy(toy_pointer(to), data, (size_t)bytes);
    return WEFT_OK;
}

static weft_status download(void *device, weft_address from, void *data, uint64_t bytes, weft_ticket *ticket,
                            weft_error *error)
{
    (void)device, (void)ticket, (void)error;
    memcpy(data, toy_pointer(from), (size_t)bytes);
    return WEFT_OK;
}

static weft_status copy(void *device, weft_address to, weft_address from, uint64_t bytes, weft_ticket *ticket,
                        weft_error *error)
{
    return upload(device, to, toy_pointer(from), bytes, ticket, error);
}

static weft_status fill(void *device, weft_address to, uint8_t byte, uint64_t bytes, weft_ticket *ticket,
                        weft_error *error)
{
    (void)device, (void)ticket, (void)error;
    memset(toy_pointer(to), byte, (size_t)bytes);
    return WEFT_OK;
}

static weft_status await(void *device, weft_ticket ticket, weft_error *error)
{
    (void)device, (void)ticket;
    return weft_fail(error, WEFT_INVALID, "the toy gives no tickets");
}

static const weft_device_calls calls = {
    .size = sizeof calls,
    .close = close_device,
    .info = info,
    .alloc = alloc,
    .import = import,
    .free = free_memory,
    .write = upload,
    .read = download,
    .copy = copy,
    .fill = fill,
    .wait = await,
    .supports = toy_supports,
    .prepare = toy_prepare,
    .launch = toy_launch,
    .cancel = toy_cancel,
    .discard = toy_discard,
};

static const weft_driver driver = {
    .size = sizeof driver,
    .name = "toy",
    .enumerate = enumerate,
    .open = open_device,
    .calls = &calls,
};

WEFT_PLUGIN(driver)
