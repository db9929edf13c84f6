/* The cards' driver. */
#include "card.h"

#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): the table fixes the signatures */

card_state cards;

static weft_status describe(void *device, weft_device_info *info, weft_error *error)
{
    *info = (weft_device_info){sizeof *info,
                               .description = "a card",
                               .memory_free = cards.memory,
                               .memory_total = 1U << 30,
                               .largest_buffer = 1U << 30,
                               .alignment = 64,
                               .kind = WEFT_DEVICE_GPU};
    return WEFT_OK;
}

static weft_status enumerate(size_t index, weft_device_info *info, weft_error *error)
{
    return index < 2 ? describe(NULL, info, error) : WEFT_NOT_FOUND;
}

static weft_status open_card(size_t index, const weft_device_options *options, void **device, weft_error *error)
{
    *device = &cards;
    return index < cards.count ? WEFT_OK : weft_fail(error, WEFT_DEVICE_LOST, "it is unplugged");
}

static void close_card(void *device)
{
}

static weft_status supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error)
{
    for (size_t i = 0; i < segment->step_count; i++) answers[i].supported = true;
    return WEFT_OK;
}

static weft_status alloc(void *device, uint64_t bytes, weft_memory_kind kind, void **memory, weft_error *error)
{
    cards.allocations++;
    *memory = &cards;
    return WEFT_OK;
}

static weft_status import(void *device, void *host, uint64_t bytes, void **memory, weft_error *error)
{
    return WEFT_UNSUPPORTED;
}

static void release(void *device, void *thing)
{
}

static weft_status upload(void *device, weft_address to, const void *data, uint64_t bytes, weft_ticket *ticket,
                          weft_error *error)
{
    return WEFT_OK;
}

static weft_status download(void *device, weft_address from, void *data, uint64_t bytes, weft_ticket *ticket,
                            weft_error *error)
{
    return WEFT_OK;
}

static weft_status copy(void *device, weft_address to, weft_address from, uint64_t bytes, weft_ticket *ticket,
                        weft_error *error)
{
    return WEFT_OK;
}

static weft_status fill(void *device, weft_address to, uint8_t byte, uint64_t bytes, weft_ticket *ticket,
                        weft_error *error)
{
    return WEFT_OK;
}

static weft_status prepare(void *device, const weft_segment *segment, void **program, weft_error *error)
{
    *program = &cards;
    return WEFT_OK;
}

static weft_status launch(void *device, void *program, const weft_launch *job, weft_ticket *ticket, weft_error *error)
{
    cards.launches++;
    if (cards.launch_microseconds < 0) return weft_fail(error, WEFT_UNSUPPORTED, "it has no compiler");
    if (cards.launch_microseconds) usleep((useconds_t)cards.launch_microseconds);
    return WEFT_OK;
}

static weft_status await(void *device, weft_ticket ticket, weft_error *error)
{
    return WEFT_OK;
}

static void cancel(void *device, void *program, uint64_t run)
{
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

static const weft_device_calls calls = {
    sizeof calls, close_card, describe, supports, alloc,  import, release, upload,
    download,     copy,       fill,     prepare,  launch, await,  cancel,  .discard = release,
};

const weft_driver card_driver = {sizeof card_driver, "card", enumerate, open_card, .calls = &calls};
