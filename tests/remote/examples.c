/* Examples of each op, and scripts of requests. */
#include "remote/examples.h"

#include "graph/ops.h"
#include "remote/heap_driver.h"
#include "wire/socket.h"
#include "worker/connection.h"

#include <weft/validate.h>

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The result and then the sources. Each is a type's letter, in capitals if it is packed, and a letter for each axis: a
 * digit, a symbol from a to d, or d times 32 (N) or 256 (K). A result of "=" is the destination. */
static const struct {
    weft_op op;
    const char *operands;
    weft_attributes attributes;
} table[] = {
    {WEFT_OP_FILL, "fab", {.value = 1.5}},
    {WEFT_OP_ARANGE, "ia", {.first = {5, 0}}},
    {WEFT_OP_COPY, "habc fabc", {{0}}},
    {WEFT_OP_COPY, "eaN faN", {{0}}},
    {WEFT_OP_WRITE, "= fab hab", {{0}}},
    {WEFT_OP_SCATTER_ROWS, "= faN ia ecN", {{0}}},
    {WEFT_OP_GATHER_ROWS, "fabK QNK lab", {{0}}},
    {WEFT_OP_GATHER_ROWS, "fab hcb ia", {{0}}},
    {WEFT_OP_GATHER, "fab fac iab", {{0}}},
    {WEFT_OP_CONCAT, "fa5 fa2 fab", {.axis = 1}},
    {WEFT_OP_UNARY, "fab fab", {.function = WEFT_SILU}},
    {WEFT_OP_BINARY, "fab fab fab", {.function = WEFT_MUL}},
    {WEFT_OP_SELECT, "fab iab fab fab", {{0}}},
    {WEFT_OP_REDUCE, "fa fab", {.function = WEFT_MEAN}},
    {WEFT_OP_ARGMAX, "ia fab", {{0}}},
    {WEFT_OP_TOP_K, "iab fac", {{0}}},
    {WEFT_OP_SOFTMAX, "hab hab", {{0}}},
    {WEFT_OP_RMS_NORM, "fab fab fb", {.epsilon = 1e-5F}},
    {WEFT_OP_LAYER_NORM, "fab fab fb fb", {.epsilon = 1e-5F}},
    {WEFT_OP_LINEAR, "faN faK QNK", {{0}}},
    {WEFT_OP_LINEAR, "fab faK kbK", {{0}}},
    {WEFT_OP_LINEAR, "fabc fabN hacN", {{0}}},
    {WEFT_OP_ROPE, "fabc fabc fad fad", {.function = WEFT_ROPE_HALVES}},
    {WEFT_OP_ATTENTION, "facb facN hdN2N hdN2b ia3", {{0}}},
    {WEFT_OP_ATTENTION, "facN facN eabdN eabdN ia3 ida hab fc fc ia", {.attention = {0.5F, 30}}},
    {WEFT_OP_FUSED_LINEAR, "faN fac HNc faN faN faN", {.function = WEFT_GELU}},
    {WEFT_OP_EXPERT_LINEAR, "fabN fabN EcNN iab", {{0}}},
    {WEFT_OP_PATCHES, "habc6 fa2bc", {.window = {{1, 3}, {1, 1}, {0, 2}, {1, 2}}}},
    {WEFT_OP_CONVOLVE, "fadbcc fad2cc hdb6 fdb", {.window = {{3, 1}, {1, 1}, {1, 0}, {1, 1}}}},
    {WEFT_OP_CONVOLVE, "fab1cN fab1cN fb19", {.window = {{3, 3}, {1, 1}, {1, 1}, {1, 1}}}},
    {WEFT_OP_POOL, "fab3c fab5c", {.pool = {WEFT_POOL_MEAN, {3, 1}, {2, 1}, {1, 0}}}},
    {WEFT_OP_RESIZE, "fbN fcb", {.function = WEFT_BICUBIC}},
    {WEFT_OP_RESIZE, "fabc facN", {.function = WEFT_BILINEAR_ANTIALIASED}},
};

static weft_operand read_operand(weft_graph *graph, const weft_dim *symbols, const char *text, size_t length)
{
    static const char letters[] = "fhilqek";
    static const weft_type types[] = {WEFT_F32, WEFT_F16, WEFT_I32, WEFT_I64, WEFT_Q4_0, WEFT_Q8_0, WEFT_Q6_K};
    weft_operand operand = {.type = types[strchr(letters, *text | ' ') - letters], .layout = *text < 'a'};
    operand.rank = (int32_t)length - 1;
    weft_dim elements = weft_fixed(1);
    for (int axis = operand.rank - 1; axis >= 0; axis--) {
        char size = text[axis + 1];
        if (size >= 'a') operand.shape[axis] = symbols[size - 'a'];
        else if (size <= '9') operand.shape[axis] = weft_fixed(size - '0');
        else operand.shape[axis] = weft_dim_mul(graph, symbols['d' - 'a'], weft_fixed(size == 'K' ? 256 : 32));
        operand.strides[axis] = elements;
        elements = weft_dim_mul(graph, elements, operand.shape[axis]);
    }
    return operand;
}

static uint64_t bytes_of(const example *given, const weft_operand *operand)
{
    int64_t values[WEFT_COUNT(given->maximums)], elements = 1;
    weft_evaluate(given->expressions, given->segment.expression_count, given->symbols, values);
    for (int axis = 0; axis < operand->rank; axis++) elements *= weft_dim_value(operand->shape[axis], values);
    const weft_type_info *type = weft_type_describe(operand->type);
    return (uint64_t)(elements / type->block_size * type->block_bytes);
}

void fit_example(example *changed)
{
    size_t count = changed->segment.operand_count;
    for (size_t i = 0; i < count; i++) changed->sizes[i] = bytes_of(changed, &changed->operands[i]);
    changed->sizes[count] = EXAMPLE_WORKSPACE_BYTES;
}

bool make_example(size_t index, example *made)
{
    if (index >= WEFT_COUNT(table)) return false;
    *made = (example){.step = {table[index].op, 1, .attributes = table[index].attributes}, .symbols = {2, 3, 4, 1}};
    weft_graph *graph = weft_graph_new();
    weft_dim symbols[EXAMPLE_SYMBOLS];
    for (int i = 0; i < EXAMPLE_SYMBOLS; i++)
        symbols[i] = weft_symbol(graph, (char[]){(char)('a' + i), 0}, 0, i == 'd' - 'a' ? 2 : 6);
    uint32_t count = 1;
    for (const char *text = table[index].operands; *text; text += strspn(text, " "), count++) {
        size_t length = strcspn(text, " ");
        if (*text != '=') made->operands[count] = read_operand(graph, symbols, text, length);
        made->operands[count].binding = count;
        if (count > 1) made->step.sources[count - 2] = count;
        text += length;
    }
    if (*table[index].operands == '=') made->step.result = count - 1;
    size_t expressions = graph->expressions.count;
    if (!weft_graph_ok(graph) || expressions > WEFT_COUNT(made->expressions)) abort();
    for (size_t i = 0; i < expressions; i++) {
        made->expressions[i] = graph->expressions.items[i];
        made->maximums[i] = graph->bounds.items[i].maximum;
    }
    weft_graph_free(graph);
    made->segment = (weft_segment){sizeof made->segment,
                                   EXAMPLE_SYMBOLS,
                                   made->expressions,
                                   made->maximums,
                                   expressions,
                                   made->operands,
                                   count,
                                   &made->step,
                                   1,
                                   count};
    fit_example(made);
    return true;
}

void make_example_of(weft_op op, example *made)
{
    size_t index = 0;
    while (table[index].op != op) index++;
    make_example(index, made);
}

void write_request(weft_writer *out, weft_frame_kind kind, const uint64_t *fields, size_t field_count, const void *data,
                   size_t data_bytes)
{
    weft_write_frame_start(out, kind, fields, field_count, data_bytes);
    weft_write_bytes(out, data, data_bytes);
}

/* A request of each kind that the run itself does not need. */
static void write_transfers(weft_writer *out, uint64_t handle)
{
    static const unsigned char rows[32 * 2] = {1, 2, 3};
    weft_digest digest;
    weft_digest_of(rows, sizeof rows, &digest, NULL);
    write_request(out, WEFT_FRAME_ALLOC, FIELDS(2 * sizeof rows, WEFT_MEMORY_WEIGHTS), NULL, 0);
    write_request(out, WEFT_FRAME_RECALL, FIELDS(handle, 0, sizeof rows, 0), &digest, sizeof digest);
    write_request(out, WEFT_FRAME_KEEP, FIELDS(handle, 0, sizeof rows, 1, WEFT_F16, 32, 1), rows, sizeof rows);
    write_request(out, WEFT_FRAME_COPY, FIELDS(handle, sizeof rows, handle, 0, sizeof rows), NULL, 0);
    write_request(out, WEFT_FRAME_FILL, FIELDS(handle, 3, 5, 7), NULL, 0);
    write_request(out, WEFT_FRAME_READ, FIELDS(handle, sizeof rows, sizeof rows, 1, WEFT_F16, 32, 1), NULL, 0);
    write_request(out, WEFT_FRAME_INFO, NULL, 0, NULL, 0);
    write_request(out, WEFT_FRAME_CANCEL, FIELDS(handle - 1, 1), NULL, 0);
    write_request(out, WEFT_FRAME_FREE, FIELDS(handle), NULL, 0);
    write_request(out, WEFT_FRAME_FREE, FIELDS(handle - 1), NULL, 0);
    write_request(out, WEFT_FRAME_CLOSE, NULL, 0, NULL, 0);
}

void write_script(const example *given, weft_writer *out)
{
    static const int32_t ranges[] = {0, 0, 2, 0, 1, 3};
    uint64_t count = given->segment.binding_count, program = count + 1;
    uint64_t launch[3 + EXAMPLE_SYMBOLS + 2 * (EXAMPLE_OPERANDS + 1)] = {program, 1, true}, *field = launch + 3;
    for (int i = 0; i < EXAMPLE_SYMBOLS; i++) *field++ = (uint64_t)given->symbols[i];
    write_request(out, WEFT_FRAME_OPEN, FIELDS(0), NULL, 0);
    for (uint64_t i = 0; i <= count; i++, field += 2) {
        write_request(out, WEFT_FRAME_ALLOC, FIELDS(given->sizes[i], WEFT_MEMORY_GENERAL), NULL, 0);
        if (given->fillings[i] && given->sizes[i])
            write_request(out, WEFT_FRAME_FILL, FIELDS(i, 0, given->sizes[i], given->fillings[i]), NULL, 0);
        *field = i;
    }
    if (given->step.op == WEFT_OP_ATTENTION && given->sizes[given->step.sources[3]] >= sizeof ranges)
        write_request(out, WEFT_FRAME_WRITE, FIELDS(given->step.sources[3], 0, sizeof ranges, 0), ranges,
                      sizeof ranges);
    size_t bytes = 0;
    void *encoded = weft_segment_encode(&given->segment, &bytes, NULL);
    if (given->step.op == WEFT_OP_FILL) write_request(out, WEFT_FRAME_SUPPORTS, NULL, 0, encoded, bytes);
    write_request(out, WEFT_FRAME_PREPARE, NULL, 0, encoded, bytes);
    weft_free(encoded);
    write_request(out, WEFT_FRAME_LAUNCH, launch, (size_t)(field - launch), NULL, 0);
    write_request(out, WEFT_FRAME_READ, FIELDS(given->step.result, 0, 4, 0), NULL, 0);
    if (given->step.op == WEFT_OP_FILL) write_transfers(out, program + 1);
}

/* Each part gets a place of its own on the heap, so that a sanitizer sees a read past its end. */
static void *take_part(weft_cursor *in, uint32_t *bytes)
{
    if (*bytes > in->bytes - in->offset) *bytes = (uint32_t)(in->bytes - in->offset);
    void *part = malloc(*bytes ? *bytes : 1);
    if (!part) abort();
    return memcpy(part, weft_cursor_take(in, *bytes), *bytes);
}

static void note_reply(weft_frame_kind asked, weft_cursor reply, script_outcome *outcome)
{
    weft_frame frame;
    if (!reply.bytes) return;
    if (weft_read_frame_header(reply.data, WEFT_MOST_FRAME_BYTES, &frame, NULL) != WEFT_OK ||
        WEFT_HEADER_BYTES + frame.field_bytes + frame.data_bytes != reply.bytes)
        abort();
    frame.fields = reply.data + WEFT_HEADER_BYTES;
    frame.data = reply.data + WEFT_HEADER_BYTES + frame.field_bytes;
    if (frame.kind == WEFT_FRAME_ANSWER) outcome->launches += asked == WEFT_FRAME_LAUNCH;
    else if (!outcome->failures++) weft_read_error_frame(&frame, &outcome->first_failure);
}

script_outcome play_script(weft_offer *offer, const void *script, size_t bytes)
{
    script_outcome outcome = {0};
    weft_error error;
    weft_cursor in = weft_cursor_over(script, bytes), reply;
    weft_service *service = weft_service_new(offer, "a script", 0, &error);
    weft_status status = service ? WEFT_OK : WEFT_NO_MEMORY;
    for (const unsigned char *header; status == WEFT_OK && (header = weft_cursor_take(&in, WEFT_HEADER_BYTES));) {
        weft_frame frame;
        if ((status = weft_read_frame_header(header, WEFT_MOST_FRAME_BYTES, &frame, &error)) != WEFT_OK) break;
        void *fields = take_part(&in, &frame.field_bytes), *data = take_part(&in, &frame.data_bytes);
        frame.fields = fields;
        frame.data = data;
        if (frame.kind == WEFT_FRAME_CANCEL) weft_service_cancel(service, &frame);
        else if ((status = weft_service_handle(service, &frame, &reply, &error)) == WEFT_OK)
            note_reply(frame.kind, reply, &outcome);
        free(fields);
        free(data);
    }
    if (status != WEFT_OK && !outcome.failures++) outcome.first_failure = error;
    weft_service_free(service);
    if (heap_buffers_held || offer->used_bytes[0]) abort();
    return outcome;
}

void call_worker(weft_offer *offer, const void *words, size_t bytes, bool has_key)
{
    int sockets[2];
    if (weft_socket_pair(sockets, NULL) != WEFT_OK || write(sockets[0], words, bytes) < 0) abort();
    shutdown(sockets[0], SHUT_WR);
    weft_channel *channel = weft_channel_new(sockets[1], NULL);
    weft_serve_connection(offer, channel, &(weft_key){.is_set = has_key}, 3600, "a caller");
    weft_channel_free(channel);
    close(sockets[0]);
    if (heap_buffers_held || offer->used_bytes[0]) abort();
}

weft_offer *small_offer(const char *cache_folder)
{
    register_heap_driver();
    weft_offer *offer = weft_offer_new(
        WEFT_OPTIONS(weft_worker_options, .devices = HEAP_DEVICE, .memory_bytes = 2 * EXAMPLE_WORKSPACE_BYTES,
                     .device_options = WEFT_OPTIONS(weft_device_options, .threads = 1), .cache_folder = cache_folder),
        NULL);
    if (!offer) abort();
    return offer;
}
