/* The parts of the protocol that both sides write or read. */
#include "wire/protocol.h"

#include "base/error.h"

static const uint64_t most_memory = 1ULL << 56; /* in any figure, so that planners can add them up */

static void write_32_bits(weft_writer *out, uint64_t number)
{
    const unsigned char bytes[] = {(unsigned char)number, (unsigned char)(number >> 8), (unsigned char)(number >> 16),
                                   (unsigned char)(number >> 24)};
    weft_write_bytes(out, bytes, sizeof bytes);
}

void weft_write_greeting(weft_writer *out)
{
    weft_write_bytes(out, WEFT_GREETING_MAGIC, strlen(WEFT_GREETING_MAGIC));
    write_32_bits(out, WEFT_PROTOCOL_VERSION);
}

bool weft_read_greeting(const unsigned char greeting[WEFT_GREETING_BYTES], uint32_t *version)
{
    size_t length = strlen(WEFT_GREETING_MAGIC);
    weft_cursor rest = weft_cursor_over(greeting + length, WEFT_GREETING_BYTES - length);
    *version = weft_cursor_u32(&rest);
    return memcmp(greeting, WEFT_GREETING_MAGIC, length) == 0;
}

void weft_write_frame_start(weft_writer *out, weft_frame_kind kind, const uint64_t *fields, size_t field_count,
                            size_t data_bytes)
{
    size_t field_bytes = field_count;
    for (size_t i = 0; i < field_count; i++)
        for (uint64_t rest = fields[i] >> 7; rest; rest >>= 7) field_bytes++;
    write_32_bits(out, kind);
    write_32_bits(out, field_bytes);
    write_32_bits(out, data_bytes);
    for (size_t i = 0; i < field_count; i++) weft_write_varint(out, fields[i]);
}

void weft_write_error_frame(weft_writer *out, weft_frame_kind kind, const weft_error *error)
{
    weft_write_frame_start(out, kind, &(uint64_t){error->code}, 1, strlen(error->message));
    weft_write_bytes(out, error->message, strlen(error->message));
}

weft_status weft_read_frame_header(const unsigned char header[WEFT_HEADER_BYTES], size_t most_bytes, weft_frame *frame,
                                   weft_error *error)
{
    weft_cursor in = weft_cursor_over(header, WEFT_HEADER_BYTES);
    *frame = (weft_frame){.kind = weft_cursor_u32(&in)};
    frame->field_bytes = weft_cursor_u32(&in);
    frame->data_bytes = weft_cursor_u32(&in);
    unsigned long long bytes = (unsigned long long)frame->field_bytes + frame->data_bytes;
    if (bytes <= most_bytes) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "a frame of %llu bytes is more than the limit of %zu", bytes, most_bytes);
}

weft_status weft_read_error_frame(const weft_frame *frame, weft_error *error)
{
    weft_cursor fields = weft_cursor_over(frame->fields, frame->field_bytes);
    uint64_t code = weft_cursor_varint(&fields);
    weft_status status = code == WEFT_OK || code > WEFT_DEVICE_LOST ? WEFT_IO : (weft_status)code;
    return WEFT_FAIL(error, status, "%.*s", (int)frame->data_bytes, (const char *)frame->data);
}

static void write_text(weft_writer *out, const char *text)
{
    weft_write_varint(out, strlen(text));
    weft_write_bytes(out, text, strlen(text));
}

/* It may reach a terminal, so only printable ASCII stays. */
static void read_text(weft_cursor *in, char *text, size_t room)
{
    uint64_t length = weft_cursor_varint(in);
    const unsigned char *bytes = weft_cursor_take(in, length);
    for (size_t i = 0; bytes && i < length && i + 1 < room; i++)
        text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
}

void weft_write_served_device(weft_writer *out, const weft_served_device *device)
{
    const uint64_t numbers[] = {device->kind,      device->memory_free, device->memory_total, device->largest_buffer,
                                device->alignment, device->ops,         device->types};
    write_text(out, device->name);
    write_text(out, device->description);
    for (size_t i = 0; i < WEFT_COUNT(numbers); i++) weft_write_varint(out, numbers[i]);
}

bool weft_read_served_device(weft_cursor *in, weft_served_device *device)
{
    *device = (weft_served_device){0};
    read_text(in, device->name, sizeof device->name);
    read_text(in, device->description, sizeof device->description);
    uint64_t kind = weft_cursor_varint(in);
    uint64_t *const numbers[] = {&device->memory_free, &device->memory_total, &device->largest_buffer,
                                 &device->alignment,   &device->ops,          &device->types};
    for (size_t i = 0; i < WEFT_COUNT(numbers); i++) *numbers[i] = weft_cursor_varint(in);
    device->kind = kind <= WEFT_DEVICE_REMOTE ? (weft_device_kind)kind : WEFT_DEVICE_ACCELERATOR;
    return !in->ran_out && (device->memory_free | device->memory_total | device->largest_buffer) < most_memory &&
           device->largest_buffer && device->alignment && device->alignment <= 1 << 16 &&
           !(device->alignment & (device->alignment - 1));
}

void weft_write_support(weft_writer *out, const weft_support *answer)
{
    size_t count = WEFT_MAX_SOURCES;
    while (count && answer->layouts[count - 1] == WEFT_FILE_LAYOUT) count--;
    weft_write_varint(out, (answer->supported ? WEFT_SUPPORTED_FLAG : 0U) |
                               (answer->gains_by_packing ? WEFT_GAINS_FLAG : 0U));
    weft_write_varint(out, answer->workspace_bytes);
    weft_write_varint(out, count);
    for (size_t i = 0; i < count; i++) weft_write_varint(out, answer->layouts[i]);
}

void weft_read_support(weft_cursor *in, weft_support *answer)
{
    uint64_t flags = weft_cursor_varint(in);
    *answer = (weft_support){.supported = flags & WEFT_SUPPORTED_FLAG, .gains_by_packing = flags & WEFT_GAINS_FLAG};
    answer->workspace_bytes = weft_cursor_varint(in);
    uint64_t count = weft_cursor_varint(in);
    in->ran_out |= count > WEFT_MAX_SOURCES || answer->workspace_bytes >= most_memory;
    for (size_t i = 0; i < count && !in->ran_out; i++) answer->layouts[i] = (weft_layout)weft_cursor_varint(in);
}
