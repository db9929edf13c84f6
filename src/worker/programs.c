/* A client's programs. Nothing reaches the driver before the validator has passed it. */
#include "worker/requests.h"

#include "base/error.h"

enum {
    MOST_PROGRAM_BYTES = 256 << 20,  /* of the host's memory, for all of one client's programs */
    MOST_ELEMENTS_FOR_EACH_BYTE = 16 /* of the device's memory, in an operand; no type holds so many without repeats */
};

typedef struct held_program {
    weft_segment *segment;
    weft_validator *validator;
    void *program;
    size_t bytes; /* that it counts for */

    /* Of the launch in progress. The workspace follows the bindings. */
    int64_t *symbols;
    weft_address *addresses;
    uint64_t *sizes;
    double *step_seconds;
} held_program;

weft_status weft_serve_supports(weft_service *service, weft_request *request, weft_error *error)
{
    WEFT_TRY(weft_end_fields(request, error));
    weft_segment *segment = weft_segment_decode(request->data, request->data_bytes, error);
    weft_support *answers = segment ? weft_allocate(segment->step_count, sizeof *answers, error) : NULL;
    weft_status status = answers ? weft_segment_supports(service->device, segment, answers, error) : error->code;
    for (size_t i = 0; answers && status == WEFT_OK && i < segment->step_count; i++)
        weft_write_support(&service->reply, &answers[i]);
    weft_free(answers);
    weft_free(segment);
    return status;
}

void weft_release_program(weft_service *service, void *program)
{
    held_program *held = program;
    if (held->program) service->calls->discard(service->handle, held->program);
    service->program_bytes -= held->bytes;
    weft_validator_free(held->validator);
    weft_free(held->segment);
    weft_free(held->symbols);
    weft_free(held->addresses);
    weft_free(held->sizes);
    weft_free(held->step_seconds);
    weft_free(held);
}

void weft_cancel_program(weft_service *service, void *program, uint64_t run)
{
    service->calls->cancel(service->handle, ((held_program *)program)->program, run);
}

/* More than the segment, its validator and the driver's program take together. */
static size_t bytes_to_count(const weft_segment *segment)
{
    enum { EACH_PROGRAM = 8192, EACH_ITEM = 256 };
    return EACH_PROGRAM + EACH_ITEM * (segment->symbol_count + segment->expression_count + segment->operand_count +
                                       segment->step_count + segment->binding_count);
}

static weft_status prepare(weft_service *service, const weft_request *request, held_program *held, weft_error *error)
{
    const weft_segment *segment = held->segment = weft_segment_decode(request->data, request->data_bytes, error);
    if (!segment) return error->code;
    service->program_bytes += held->bytes = bytes_to_count(segment);
    if (service->program_bytes > MOST_PROGRAM_BYTES)
        return WEFT_FAIL(error, WEFT_NO_MEMORY, "a client's programs may take at most %d MiB",
                         MOST_PROGRAM_BYTES >> 20);
    uint64_t memory = service->offer->devices[service->index].memory_total;
    if (!(held->validator =
              weft_validator_new(service->device, segment, MOST_ELEMENTS_FOR_EACH_BYTE * memory, error)) ||
        !(held->symbols = weft_allocate(segment->symbol_count, sizeof *held->symbols, error)) ||
        !(held->addresses = weft_allocate(segment->binding_count + 1, sizeof *held->addresses, error)) ||
        !(held->sizes = weft_allocate(segment->binding_count + 1, sizeof *held->sizes, error)) ||
        !(held->step_seconds = weft_allocate(segment->step_count, sizeof *held->step_seconds, error)))
        return error->code;
    WEFT_TRY(service->calls->prepare(service->handle, segment, &held->program, error));
    return weft_answer_with_handle(service, WEFT_PROGRAM_HANDLE, held, error);
}

weft_status weft_serve_prepare(weft_service *service, weft_request *request, weft_error *error)
{
    WEFT_TRY(weft_end_fields(request, error));
    held_program *held = weft_allocate(1, sizeof *held, error);
    if (!held) return WEFT_NO_MEMORY;
    weft_status status = prepare(service, request, held, error);
    if (status != WEFT_OK) weft_release_program(service, held);
    return status;
}

static weft_status read_arguments(const weft_service *service, weft_request *request, held_program *held,
                                  weft_error *error)
{
    weft_cursor *fields = &request->fields;
    bool is_spoiled = false;
    for (size_t i = 0; i < held->segment->symbol_count; i++) held->symbols[i] = (int64_t)weft_cursor_varint(fields);
    for (size_t i = 0; i <= held->segment->binding_count; i++) {
        weft_held_buffer *buffer =
            weft_handles_find(&service->handles, weft_cursor_varint(fields), WEFT_BUFFER_HANDLE, error);
        if (!buffer) return WEFT_INVALID;
        held->addresses[i] = (weft_address){buffer->memory, weft_cursor_varint(fields)};
        held->sizes[i] = buffer->bytes;
        is_spoiled |= weft_take_spoilage(buffer);
    }
    WEFT_TRY(weft_end_fields(request, error));
    return is_spoiled ? weft_fail_for_write(service, error) : WEFT_OK;
}

weft_status weft_serve_launch(weft_service *service, weft_request *request, weft_error *error)
{
    held_program *held =
        weft_handles_find(&service->handles, weft_cursor_varint(&request->fields), WEFT_PROGRAM_HANDLE, error);
    if (!held) return WEFT_INVALID;
    weft_launch launch = {.size = sizeof launch, .symbols = held->symbols, .bindings = held->addresses};
    launch.run = weft_cursor_varint(&request->fields);
    launch.step_seconds = weft_cursor_varint(&request->fields) ? held->step_seconds : NULL;
    WEFT_TRY(read_arguments(service, request, held, error));
    launch.workspace = held->addresses[held->segment->binding_count];
    WEFT_TRY(weft_validator_check(held->validator, &launch, held->sizes, error));
    weft_ticket ticket = 0;
    weft_status status = service->calls->launch(service->handle, held->program, &launch, &ticket, error);
    WEFT_TRY(weft_await(service, status, &ticket, error));
    if (launch.step_seconds)
        weft_write_bytes(&service->reply, held->step_seconds, held->segment->step_count * sizeof *held->step_seconds);
    return WEFT_OK;
}
