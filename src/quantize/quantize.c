/* Converts a model's tensors a slab at a time. Rows are whole blocks of both types, so a tensor is cut without regard
 * to them, and no cut changes the bytes. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/mapping.h"
#include "base/memory.h"
#include "base/process/pool.h"
#include "quantize/mixes.h"
#include "tensor/types.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* In elements, of which none that is converted has more than four bytes. */
enum { PIECE = 4096, SLAB = 1 << 21, SLAB_BYTES = SLAB * sizeof(float) };

typedef struct quantization {
    const weft_gguf *model;
    const char *source; /* its path */
    const weft_mix *mix;
    weft_quantize_options options;
    weft_tensors before, after;
    WEFT_ARRAY(weft_gguf_entry) entries;
    weft_pool *pool;
    weft_gguf_writer *writer;
    char *read, *converted; /* SLAB_BYTES each */
    uint64_t done_bytes;
    weft_quantize_result result;
} quantization;

/* Bits, for what a slab holds that cannot be converted. */
enum { NOT_FINITE = 1, TOO_LARGE = 2 };

typedef struct slab {
    const weft_type_entry *from, *to;
    const char *read;
    char *converted;
    int64_t count;
    atomic_uint *faults;
} slab;

static void convert_piece(const void *job, int64_t task, int thread)
{
    (void)thread;
    const slab *s = job;
    int64_t first = task * PIECE, count = weft_min(PIECE, s->count - first);
    float values[PIECE];
    s->from->to_floats(s->read + weft_bytes_of(&s->from->info, first), values, count);
    /* From here on, a float rounds to a half's infinity. Blocks keep their scales and minima in halves. */
    float limit = s->to->info.type == WEFT_F16 || s->to->info.kind == WEFT_QUANTIZED ? 65520 : INFINITY;
    unsigned faults = 0;
    for (int64_t i = 0; i < count; i++)
        faults |= (fabsf(values[i]) < INFINITY ? 0U : NOT_FINITE) | (fabsf(values[i]) < limit ? 0U : TOO_LARGE);
    if (faults) atomic_fetch_or(s->faults, faults);
    s->to->from_floats(values, s->converted + weft_bytes_of(&s->to->info, first), count);
}

static weft_status read_slab(quantization *q, const weft_tensor *tensor, uint64_t offset, uint64_t bytes,
                             weft_error *error)
{
    const weft_progress *progress = &q->options.progress;
    if (progress->report && !progress->report(progress->user, tensor->name, q->done_bytes, q->result.bytes_before))
        return WEFT_FAIL(error, WEFT_CANCELLED, "%s: quantizing was cancelled", q->source);
    q->done_bytes += bytes;
    if (tensor->mapped) return weft_gguf_read_tensor(q->model, tensor, offset, q->read, bytes, error);
    memcpy(q->read, (const char *)tensor->data + offset, bytes);
    return WEFT_OK;
}

static weft_status copy_tensor(quantization *q, const weft_tensor *tensor, weft_error *error)
{
    for (int64_t offset = 0; offset < (int64_t)tensor->bytes; offset += SLAB_BYTES) {
        size_t bytes = (size_t)weft_min(SLAB_BYTES, (int64_t)tensor->bytes - offset);
        WEFT_TRY(read_slab(q, tensor, (uint64_t)offset, bytes, error));
        WEFT_TRY(weft_gguf_writer_append(q->writer, q->read, bytes, error));
    }
    return WEFT_OK;
}

static int64_t element_count(const weft_tensor *tensor)
{
    const weft_type_info *type = weft_type_describe(tensor->type);
    return (int64_t)tensor->bytes / type->block_bytes * type->block_size;
}

static weft_status convert_tensor(quantization *q, const weft_tensor *tensor, weft_type type, weft_error *error)
{
    atomic_uint faults = 0;
    slab s = {weft_type_lookup(tensor->type), weft_type_lookup(type), q->read, q->converted, 0, &faults};
    for (int64_t first = 0; first < element_count(tensor); first += SLAB) {
        s.count = weft_min(SLAB, element_count(tensor) - first);
        WEFT_TRY(read_slab(q, tensor, (uint64_t)weft_bytes_of(&s.from->info, first),
                           (uint64_t)weft_bytes_of(&s.from->info, s.count), error));
        weft_pool_run(q->pool, weft_ceil_div(s.count, PIECE), convert_piece, &s);
        if (faults & NOT_FINITE)
            return WEFT_FAIL(error, WEFT_CORRUPT, "%s: tensor '%.200s' holds a NaN or an infinity", q->source,
                             tensor->name);
        if (faults)
            return WEFT_FAIL(error, WEFT_UNSUPPORTED,
                             "%s: tensor '%.200s' holds a value too large for %s; BF16 holds it", q->source,
                             tensor->name, s.to->info.name);
        WEFT_TRY(weft_gguf_writer_append(q->writer, q->converted, (size_t)weft_bytes_of(&s.to->info, s.count), error));
    }
    return WEFT_OK;
}

static weft_status choose_types(quantization *q, weft_error *error)
{
    weft_model_traits traits;
    WEFT_TRY(weft_read_traits(q->model, &traits, error));
    q->after = (weft_tensors){weft_allocate(q->before.count, sizeof(weft_tensor), error), q->before.count};
    if (!q->after.items) return WEFT_NO_MEMORY;
    const char *unknown_name = NULL;
    size_t unknown_count = 0;
    for (size_t i = 0; i < q->before.count; i++) {
        const weft_tensor *before = &q->before.items[i];
        const weft_type_info *old = weft_type_describe(before->type);
        if (before->bytes && !before->data)
            return WEFT_FAIL(error, WEFT_INVALID, "%s: only its header was opened, so it has no weights", q->source);
        weft_type_choice choice = weft_choose_type(q->mix, &traits, before);
        if (choice.type != before->type && old->kind == WEFT_QUANTIZED && !q->options.requantize)
            return WEFT_FAIL(error, WEFT_INVALID,
                             "%s: tensor '%.200s' is %s already, and a second rounding adds to the first; start from "
                             "F16 or BF16, or pass --allow-requantize",
                             q->source, before->name, old->name);
        weft_tensor *after = &q->after.items[i];
        *after = *before;
        after->type = choice.type;
        WEFT_TRY(weft_tensor_bytes(after, &after->bytes, error));
        if (choice.is_unknown && !unknown_count++) unknown_name = before->name;
        q->result.tensors++;
        q->result.converted += choice.type != before->type;
        q->result.widened += choice.is_widened;
        q->result.weights += (uint64_t)element_count(before);
        q->result.bytes_before += before->bytes;
        q->result.bytes_after += after->bytes;
    }
    if (unknown_count)
        weft_log(WEFT_LOG_WARNING, "matrices that weft does not know keep their type: '%.200s', of %zu in all",
                 unknown_name, unknown_count);
    if (!traits.experts && q->mix == weft_mix_find("MXFP4_MOE", NULL))
        weft_log(WEFT_LOG_WARNING, "the model has no experts, so MXFP4_MOE is Q8_0 throughout");
    return WEFT_OK;
}

static weft_status gather_metadata(quantization *q, weft_error *error)
{
    static const uint32_t block_version = 2;
    const weft_gguf_entry own[] = {{"general.quantization_version", {WEFT_GGUF_U32, false, 1, &block_version}},
                                   {"general.file_type", {WEFT_GGUF_U32, false, 1, &q->mix->file_type}}};
    weft_gguf_metadata given = weft_gguf_describe(q->model)->metadata;
    for (size_t i = 0; i < given.count; i++) {
        const char *key = given.items[i].key;
        if (strcmp(key, own[0].key) != 0 && strcmp(key, own[1].key) != 0)
            WEFT_TRY(WEFT_APPEND(q->entries, given.items[i], error));
    }
    for (size_t i = 0; i < WEFT_COUNT(own); i++) WEFT_TRY(WEFT_APPEND(q->entries, own[i], error));
    return WEFT_OK;
}

static weft_status check_files(quantization *q, const char *path, weft_error *error)
{
    const weft_gguf_info *info = weft_gguf_describe(q->model);
    for (size_t i = 0; i < info->path_count; i++)
        if (weft_is_same_file(info->paths[i], path))
            return WEFT_FAIL(error, WEFT_INVALID, "%s: the output would replace the model's own file", path);
    int64_t shards = 1;
    WEFT_TRY(weft_gguf_get_integer(q->model, "split.count", WEFT_GGUF_OPTIONAL, 0, INT64_MAX, &shards, error));
    if (shards > 1)
        return WEFT_FAIL(error, WEFT_INVALID, "%s: it is one shard of several; open it with weft_gguf_open_shards",
                         q->source);
    if (weft_gguf_find(q->model, "weft.version"))
        return WEFT_FAIL(error, WEFT_INVALID,
                         "%s: the graph of a .weft file fixes its weights' types; quantize the GGUF file that it came "
                         "from, and export that",
                         q->source);
    WEFT_TRY(weft_gguf_tensors(q->model, &q->before, error));
    if (q->before.count) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "%s: it holds no tensors, so it is not a whole model", q->source);
}

static weft_status quantize(quantization *q, const char *path, weft_error *error)
{
    WEFT_TRY(check_files(q, path, error));
    WEFT_TRY(choose_types(q, error));
    WEFT_TRY(gather_metadata(q, error));
    q->read = weft_allocate(2, SLAB_BYTES, error);
    if (!q->read) return WEFT_NO_MEMORY;
    q->converted = q->read + SLAB_BYTES;
    q->pool = weft_pool_new(q->options.threads, error);
    if (!q->pool) return error->code;
    q->writer = weft_gguf_writer_new(path, (weft_gguf_metadata){q->entries.items, q->entries.count}, q->after, error);
    if (!q->writer) return error->code;
    for (size_t i = 0; i < q->before.count; i++) {
        const weft_tensor *tensor = &q->before.items[i];
        weft_type type = q->after.items[i].type;
        weft_log(WEFT_LOG_INFO, "%.200s: %s to %s", tensor->name, weft_gguf_tensor_type_name(tensor->type),
                 weft_gguf_tensor_type_name(type));
        WEFT_TRY(type == tensor->type ? copy_tensor(q, tensor, error) : convert_tensor(q, tensor, type, error));
    }
    return weft_gguf_writer_finish(q->writer, error);
}

weft_status weft_gguf_quantize(const weft_gguf *model, const char *path, const char *mix,
                               const weft_quantize_options *options, weft_quantize_result *result, weft_error *error)
{
    weft_error unread;
    error = error ? error : &unread;
    if (!model || !path) return WEFT_FAIL(error, WEFT_INVALID, "quantizing needs a model and a path");
    quantization q = {.model = model, .source = weft_gguf_describe(model)->path, .mix = weft_mix_find(mix, error)};
    if (!q.mix) return error->code;
    WEFT_TRY(weft_read_options(&q.options, sizeof q.options, options, error));

    weft_status status = quantize(&q, path, error);
    if (status == WEFT_OK && result) *result = q.result;
    weft_gguf_writer_free(q.writer);
    weft_pool_release(q.pool);
    weft_free(q.read);
    weft_free(q.entries.items);
    weft_free(q.after.items);
    return status;
}
