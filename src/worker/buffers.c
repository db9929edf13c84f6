/* A client's buffers, and transfers to and from them. */
#include "worker/requests.h"

#include "base/arithmetic.h"
#include "base/error.h"

/* A range of a buffer. Until `find` has checked it, only the handle, the offset and the bytes are set. */
typedef struct place {
    uint64_t handle;
    uint64_t bytes;
    weft_address address;
    weft_held_buffer *buffer;
    weft_weight_piece piece;
} place;

void weft_release_buffer(weft_service *service, void *buffer)
{
    weft_held_buffer *held = buffer;
    service->calls->free(service->handle, held->memory);
    weft_offer_give_back(service->offer, service->index, held->bytes);
    weft_free(held);
}

weft_status weft_fail_for_write(const weft_service *service, weft_error *error)
{
    return WEFT_FAIL(error, service->failed_write.code, "an earlier write failed: %s", service->failed_write.message);
}

bool weft_take_spoilage(weft_held_buffer *buffer)
{
    bool is_spoiled = buffer->is_spoiled;
    if (buffer->kind != WEFT_MEMORY_WEIGHTS) buffer->is_spoiled = false;
    return is_spoiled;
}

/* A driver may leave weights and scratch as it found them, which could be as another client left them. The CPU's maps
 * new pages for every buffer. */
static weft_status wipe(weft_service *service, const weft_held_buffer *held, weft_error *error)
{
    if (!held->bytes || held->kind == WEFT_MEMORY_GENERAL || held->kind == WEFT_MEMORY_STATE ||
        strcmp(service->offer->devices[service->index].driver, "cpu") == 0)
        return WEFT_OK;
    weft_ticket ticket = 0;
    weft_address start = {held->memory, 0};
    return weft_await(service, service->calls->fill(service->handle, start, 0, held->bytes, &ticket, error), &ticket,
                      error);
}

weft_status weft_serve_alloc(weft_service *service, weft_request *request, weft_error *error)
{
    uint64_t bytes = weft_cursor_varint(&request->fields), kind = weft_cursor_varint(&request->fields);
    WEFT_TRY(weft_end_fields(request, error));
    if (kind > WEFT_MEMORY_SCRATCH) return WEFT_FAIL(error, WEFT_INVALID, "the kind of memory is unknown");
    WEFT_TRY(weft_offer_take(service->offer, service->index, bytes, error));
    weft_held_buffer *held = weft_allocate(1, sizeof *held, error);
    weft_status status =
        held ? service->calls->alloc(service->handle, bytes, (weft_memory_kind)kind, &held->memory, error)
             : WEFT_NO_MEMORY;
    if (status != WEFT_OK) {
        weft_offer_give_back(service->offer, service->index, bytes);
        weft_free(held);
        return status;
    }
    held->bytes = bytes;
    held->kind = (weft_memory_kind)kind;
    status = wipe(service, held, error);
    if (status == WEFT_OK) status = weft_answer_with_handle(service, WEFT_BUFFER_HANDLE, held, error);
    if (status != WEFT_OK) weft_release_buffer(service, held);
    return status;
}

static place read_address(weft_request *request)
{
    place at = {.handle = weft_cursor_varint(&request->fields)};
    at.address.offset = weft_cursor_varint(&request->fields);
    return at;
}

static weft_status find(const weft_service *service, place *at, weft_error *error)
{
    if (!(at->buffer = weft_handles_find(&service->handles, at->handle, WEFT_BUFFER_HANDLE, error)))
        return WEFT_INVALID;
    at->address.memory = at->buffer->memory;
    if (at->bytes && weft_range_fits(at->address.offset, at->bytes, at->buffer->bytes)) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%llu bytes at offset %llu are no part of a buffer of %llu bytes",
                     (unsigned long long)at->bytes, (unsigned long long)at->address.offset,
                     (unsigned long long)at->buffer->bytes);
}

static uint64_t read_at_most(weft_request *request, uint64_t most)
{
    uint64_t number = weft_cursor_varint(&request->fields);
    request->fields.ran_out |= number > most;
    return number > most ? 0 : number;
}

/* Takes all of a request's fields. */
static weft_status read_place(weft_service *service, weft_request *request, place *at, weft_error *error)
{
    *at = read_address(request);
    at->bytes = read_at_most(request, WEFT_MOST_FRAME_BYTES);
    at->piece.layout = (weft_layout)read_at_most(request, UINT32_MAX);
    if (at->piece.layout != WEFT_FILE_LAYOUT) {
        at->piece.type = (weft_type)read_at_most(request, INT32_MAX);
        at->piece.rows = (int64_t)read_at_most(request, INT64_MAX);
        at->piece.columns = (int64_t)read_at_most(request, INT64_MAX);
    }
    WEFT_TRY(weft_end_fields(request, error));
    WEFT_TRY(find(service, at, error));
    request->target = at->buffer;
    if (at->piece.layout == WEFT_FILE_LAYOUT) return WEFT_OK;
    uint64_t bytes = 0;
    WEFT_TRY(weft_check_piece(service->device, &at->piece, &bytes, error));
    if (bytes == at->bytes && at->address.offset % (uint64_t)weft_type_describe(at->piece.type)->alignment == 0)
        return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "the packed piece must be aligned, and have %llu bytes",
                     (unsigned long long)bytes);
}

static weft_status put(weft_service *service, const place *at, const void *data, weft_error *error)
{
    if (at->piece.layout != WEFT_FILE_LAYOUT)
        return service->calls->pack(service->handle, &at->piece, at->address, data, error);
    weft_ticket ticket = 0;
    return weft_await(service, service->calls->write(service->handle, at->address, data, at->bytes, &ticket, error),
                      &ticket, error);
}

static bool may_cache(const weft_service *service, const place *at)
{
    return service->offer->store && at->buffer->kind == WEFT_MEMORY_WEIGHTS;
}

weft_status weft_serve_write(weft_service *service, weft_request *request, weft_error *error)
{
    place at;
    WEFT_TRY(read_place(service, request, &at, error));
    if (request->data_bytes != at.bytes) return WEFT_FAIL(error, WEFT_INVALID, "the data does not fill its place");
    WEFT_TRY(put(service, &at, request->data, error));
    if (request->kind == WEFT_FRAME_KEEP && may_cache(service, &at))
        weft_store_put(service->offer->store, request->data, request->data_bytes, service->began);
    return WEFT_OK;
}

weft_status weft_serve_recall(weft_service *service, weft_request *request, weft_error *error)
{
    place at;
    WEFT_TRY(read_place(service, request, &at, error));
    if (request->data_bytes != sizeof(weft_digest)) return WEFT_FAIL(error, WEFT_INVALID, "the hash is no SHA-256");
    void *data =
        may_cache(service, &at) ? weft_store_get(service->offer->store, request->data, (size_t)at.bytes) : NULL;
    weft_write_varint(&service->reply, data != NULL);
    weft_status status = data ? put(service, &at, data, error) : WEFT_OK;
    weft_free(data);
    return status;
}

weft_status weft_serve_read(weft_service *service, weft_request *request, weft_error *error)
{
    place at;
    WEFT_TRY(read_place(service, request, &at, error));
    if (weft_take_spoilage(at.buffer)) return weft_fail_for_write(service, error);
    WEFT_TRY(WEFT_RESERVE(service->reply, (size_t)at.bytes, error));
    void *data = service->reply.items + service->reply.count;
    service->reply.count += (size_t)at.bytes;
    if (at.piece.layout != WEFT_FILE_LAYOUT)
        return service->calls->unpack(service->handle, &at.piece, at.address, data, error);
    weft_ticket ticket = 0;
    return weft_await(service, service->calls->read(service->handle, at.address, data, at.bytes, &ticket, error),
                      &ticket, error);
}

weft_status weft_serve_copy(weft_service *service, weft_request *request, weft_error *error)
{
    place to = read_address(request), from = read_address(request);
    uint64_t bytes = to.bytes = from.bytes = weft_cursor_varint(&request->fields);
    WEFT_TRY(weft_end_fields(request, error));
    WEFT_TRY(find(service, &to, error));
    request->target = to.buffer;
    WEFT_TRY(find(service, &from, error));
    if (from.buffer->is_spoiled)
        return WEFT_FAIL(error, service->failed_write.code, "%s", service->failed_write.message);
    if (to.buffer == from.buffer && to.address.offset < from.address.offset + bytes &&
        from.address.offset < to.address.offset + bytes)
        return WEFT_FAIL(error, WEFT_INVALID, "the two ranges of a copy overlap");
    weft_ticket ticket = 0;
    return weft_await(service, service->calls->copy(service->handle, to.address, from.address, bytes, &ticket, error),
                      &ticket, error);
}

weft_status weft_serve_fill(weft_service *service, weft_request *request, weft_error *error)
{
    place at = read_address(request);
    at.bytes = weft_cursor_varint(&request->fields);
    uint8_t byte = (uint8_t)read_at_most(request, UINT8_MAX);
    WEFT_TRY(weft_end_fields(request, error));
    WEFT_TRY(find(service, &at, error));
    request->target = at.buffer;
    weft_ticket ticket = 0;
    return weft_await(service, service->calls->fill(service->handle, at.address, byte, at.bytes, &ticket, error),
                      &ticket, error);
}
