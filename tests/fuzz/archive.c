/* libFuzzer's target for the loader. An input is a .weft file, whose checksum is mended so that damage gets past it, or
 * else an encoded graph. What loads must encode to bytes that load again; what is small is also planned and run. */
#include "archive/seal.h"

#include <weft/weft.h>

#include <stdlib.h>

enum { MOST_NODES = 400, MOST_SYMBOLS = 16, MOST_ELEMENTS = 1 << 14 };

typedef struct trial {
    const weft_graph *graph;
    weft_symbol_range ranges[MOST_SYMBOLS];
    size_t range_count;
} trial;

static void check_encoding(const weft_graph *graph)
{
    size_t bytes = 0, again_bytes = 0;
    void *encoded = weft_graph_encode(graph, &bytes, NULL);
    weft_graph *again = weft_graph_decode(encoded, bytes, NULL);
    void *again_encoded = weft_graph_encode(again, &again_bytes, NULL);
    if (!again_encoded || again_bytes != bytes || memcmp(encoded, again_encoded, bytes) != 0) abort();
    weft_free(again_encoded);
    weft_graph_free(again);
    weft_free(encoded);
}

static bool is_small(const trial *t)
{
    weft_value value;
    for (size_t number = 1; (value = weft_graph_node(t->graph, number)).node; number++) {
        int64_t sizes[WEFT_MAX_RANK], elements = 1;
        weft_shape shape = weft_shape_of(t->graph, value);
        if (number > MOST_NODES || weft_shape_sizes(t->graph, shape, t->ranges, t->range_count, sizes, NULL) != WEFT_OK)
            return false;
        for (int axis = 0; axis < shape.rank; axis++)
            if (sizes[axis] > MOST_ELEMENTS || (elements *= sizes[axis] > 1 ? sizes[axis] : 1) > MOST_ELEMENTS)
                return false;
    }
    return true;
}

/* Fixes each symbol a little above its minimum. */
static bool choose_sizes(trial *t, const weft_graph *graph, size_t choice)
{
    weft_symbol_range symbol;
    for (*t = (trial){.graph = graph}; weft_graph_symbol(graph, t->range_count, &symbol); choice /= 4) {
        if (t->range_count == MOST_SYMBOLS) return false;
        if (symbol.maximum - symbol.minimum > (int64_t)(choice % 4))
            symbol.maximum = symbol.minimum + (int64_t)(choice % 4);
        symbol.minimum = symbol.maximum;
        t->ranges[t->range_count++] = symbol;
    }
    return is_small(t);
}

/* A device's memory is mapped, and the sanitizer sees no edge in it. So each port gets exactly its bytes of the heap.
 */
static weft_binding bind_to_heap(const weft_port *port, void **memory)
{
    if (posix_memalign(memory, 64, port->bytes ? port->bytes : 1) != 0) abort();
    for (size_t i = 0; i < port->bytes; i++) ((unsigned char *)*memory)[i] = i % 8 ? 0 : i / 8 % 2;
    return (weft_binding){.buffer = weft_buffer_import(port->device, *memory, port->bytes, NULL)};
}

static void run(const trial *t, bool plain)
{
    static weft_device *device;
    if (!device) device = weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = 1), NULL);
    weft_plan_options options = {sizeof options, device, t->ranges, t->range_count, .no_fusion = plain, .verify = true};
    weft_plan *plan = weft_plan_new(t->graph, &options, NULL);
    weft_named_binding bindings[MOST_NODES];
    void *memory[MOST_NODES];
    size_t count = 0;
    for (const weft_port *port; plan && (port = weft_plan_port(plan, count)); count++)
        bindings[count] = (weft_named_binding){port->name, bind_to_heap(port, &memory[count])};
    weft_session *session =
        weft_session_open(plan, WEFT_OPTIONS(weft_session_options, .bindings = bindings, .binding_count = count), NULL);
    if (session) weft_run(session, WEFT_NO_TENSORS, WEFT_NO_TENSORS, NULL);
    weft_session_free(session);
    for (size_t i = 0; i < count; i++) {
        weft_buffer_release(bindings[i].binding.buffer);
        free(memory[i]);
    }
    weft_plan_free(plan);
}

static void try_graph(const weft_graph *graph, uint64_t choice)
{
    trial t;
    check_encoding(graph);
    if (choose_sizes(&t, graph, choice / 2)) run(&t, choice % 2);
}

/* Defaults choose sizes themselves, so they run only if they are small even at their largest. */
static void try_defaults(const weft_archive *archive)
{
    static float zeros[64];
    const weft_archive_info *info = weft_archive_describe(archive);
    for (size_t i = 0; i < info->default_count; i++)
        if (!is_small(&(trial){.graph = info->defaults[i]})) return;
    weft_tensor x = {"x", WEFT_F32, 2, {2, 32}, zeros, .bytes = sizeof zeros};
    weft_arguments_free(weft_archive_complete(archive, WEFT_TENSORS(x), NULL, 0, NULL));
}

static void try_file(const uint8_t *data, size_t bytes, uint64_t choice)
{
    void *file = malloc(bytes);
    if (!file) abort();
    seal(memcpy(file, data, bytes), bytes);
    weft_archive *archive = weft_archive_open_memory(
        file, bytes, NULL, WEFT_OPTIONS(weft_archive_options, .verify = choice % 8 == 0), NULL);
    if (archive) {
        try_graph(weft_archive_describe(archive)->graph, choice / 8);
        try_defaults(archive);
    }
    weft_archive_close(archive);
    free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    uint64_t choice = weft_checksum_of(data, bytes);
    if (bytes > 4 && memcmp(data, "GGUF", 4) == 0) try_file(data, bytes, choice);
    weft_graph *graph = weft_graph_decode(data, bytes, NULL);
    if (graph) try_graph(graph, choice);
    weft_graph_free(graph);
    return 0;
}
