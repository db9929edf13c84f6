/* Reads a GGUF file with weft's parser, and holds it to what ggml's structs can describe. */
#include "ggml/dropin/gguf/gguf_context.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Far past any real file, and small enough that no size or stride overflows. */
#define MOST_ELEMENTS (INT64_C(1) << 48)
#define MOST_DATA_BYTES ((size_t)1 << 56)
/* Just past the parser's own limit on a header. */
#define MOST_COPIED_BYTES ((256 << 20) + 1)

typedef struct {
    FILE *stream;
    const char *name;
    off_t start; /* where the stream stood */
    off_t end;
    const uint64_t *offsets;
    weft_error error;
} reader;

#define REFUSE(r, format, ...) WEFT_FAIL(&(r)->error, WEFT_CORRUPT, "%s: " format, (r)->name, __VA_ARGS__)

static weft_status read_at(reader *r, off_t place, void *data, size_t bytes)
{
    if (fseeko(r->stream, place, SEEK_SET) == 0 && (!bytes || fread(data, 1, bytes, r->stream) == bytes))
        return WEFT_OK;
    return REFUSE(r, "%s", feof(r->stream) ? "the file is cut short" : strerror(errno));
}

static weft_status measure(reader *r)
{
    struct stat status;
    if (fstat(fileno(r->stream), &status) == 0 && S_ISDIR(status.st_mode)) return REFUSE(r, "%s", strerror(EISDIR));
    r->start = ftello(r->stream);
    if (r->start < 0 || fseeko(r->stream, 0, SEEK_END) != 0) return REFUSE(r, "%s", strerror(errno));
    r->end = weft_max(ftello(r->stream), r->start);
    return WEFT_OK;
}

/* How long the header is shows only when it has been parsed, so a stream that cannot be mapped is copied generously. */
static weft_gguf *parse(reader *r)
{
    size_t bytes = (size_t)(r->end - r->start);
    char *mapped = mmap(NULL, (size_t)r->end, PROT_READ, MAP_PRIVATE, fileno(r->stream), 0);
    weft_gguf *parsed = NULL;
    if (mapped != MAP_FAILED) {
        parsed = weft_gguf_open_header(mapped + r->start, bytes, r->name, &r->offsets, &r->error);
        munmap(mapped, (size_t)r->end);
        return parsed;
    }
    if (bytes > MOST_COPIED_BYTES) bytes = MOST_COPIED_BYTES;
    void *copy = weft_allocate(bytes, 1, &r->error);
    if (copy && read_at(r, r->start, copy, bytes) == WEFT_OK)
        parsed = weft_gguf_open_header(copy, bytes, r->name, &r->offsets, &r->error);
    weft_free(copy);
    return parsed;
}

static weft_status take_tensor(reader *r, gguf_context *gguf, const weft_tensor *found, uint64_t offset)
{
    ggml_tensor tensor = {.type = (enum ggml_type)found->type, .ne = {1, 1, 1, 1}};
    const char *name = found->name;
    if (strlen(name) >= GGML_MAX_NAME)
        return REFUSE(r, "the name of tensor '%.200s' is over ggml's limit of %d bytes", name, GGML_MAX_NAME - 1);
    if (found->rank > GGML_MAX_DIMS) return REFUSE(r, "tensor '%s' has more axes than ggml's %d", name, GGML_MAX_DIMS);
    if (!weft_ggml_type_exists(tensor.type))
        return REFUSE(r, "tensor '%s' has type %u, which ggml %s lacks", name, (unsigned)found->type, ggml_version());
    int64_t elements = 1;
    for (int axis = 0; axis < found->rank; axis++) {
        tensor.ne[axis] = found->shape[found->rank - 1 - axis];
        if (!WEFT_CHECKED_MUL(elements, weft_max(tensor.ne[axis], 1), &elements) || elements > MOST_ELEMENTS)
            return REFUSE(r, "tensor '%s' has over 2^48 elements", name);
    }
    if (tensor.ne[0] % ggml_blck_size(tensor.type))
        return REFUSE(r, "the rows of tensor '%s' are not whole blocks", name);
    size_t expected = weft_ggml_offset_after(gguf, gguf->listings.count);
    if (offset != expected)
        return REFUSE(r, "tensor '%s' is at %" PRIu64 ", but the one before it ends at %zu", name, offset, expected);
    if (offset > MOST_DATA_BYTES) return REFUSE(r, "tensor '%s' lies past 2^56 bytes", name);
    weft_ggml_set_dense_strides(&tensor);
    return weft_ggml_list_tensor(gguf, ggml_set_name(&tensor, name), &r->error);
}

static weft_status read_header(reader *r, gguf_context *gguf)
{
    WEFT_TRY(measure(r));
    gguf->parsed = parse(r);
    if (!gguf->parsed) return WEFT_CORRUPT;
    const weft_gguf_info *info = weft_gguf_describe(gguf->parsed);
    gguf->version = info->version;
    gguf->alignment = info->alignment;
    gguf->data_offset = (size_t)r->start + info->data_offset;
    for (size_t i = 0; i < info->metadata.count; i++) {
        weft_ggml_entry entry = {info->metadata.items[i].key, info->metadata.items[i].value, NULL};
        if (entry.value.type == WEFT_GGUF_ARRAY)
            return REFUSE(r, "key '%.200s' has arrays in an array, which ggml cannot describe", entry.key);
        WEFT_TRY(WEFT_APPEND(gguf->entries, entry, &r->error));
    }
    for (size_t i = 0; i < info->tensors.count; i++)
        WEFT_TRY(take_tensor(r, gguf, &info->tensors.items[i], r->offsets[i]));
    /* A stream in memory cannot stand past its end, where a header without its padding would put it. */
    return read_at(r, weft_min((off_t)gguf->data_offset, r->end), NULL, 0);
}

/* With data, the context's first tensor is all of it, and the others point into that. */
static weft_status make_tensors(reader *r, const gguf_context *gguf, bool no_alloc, ggml_context **made)
{
    size_t count = gguf->listings.count;
    size_t bytes = no_alloc ? 0 : weft_ggml_offset_after(gguf, count);
    size_t present = (size_t)weft_min(weft_max(r->end - (off_t)gguf->data_offset, 0), (off_t)bytes);
    int64_t last = (int64_t)count - 1;
    if (bytes && present < gguf_get_tensor_offset(gguf, last) + gguf_get_tensor_size(gguf, last))
        return REFUSE(r, "the file is cut short: it has %zu bytes of data, and its tensors take %zu", present, bytes);

    ggml_context *context = *made = weft_ggml_try_context(
        (struct ggml_init_params){(count + !no_alloc) * ggml_tensor_overhead() + bytes, NULL, no_alloc});
    if (!context) return REFUSE(r, "%zu bytes of memory cannot be had", bytes);
    char *data = no_alloc ? NULL
                          : ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_I8, (int64_t)bytes),
                                          "GGUF tensor data binary blob")
                                ->data;
    if (data) {
        WEFT_TRY(read_at(r, (off_t)gguf->data_offset, data, present));
        memset(data + present, 0, bytes - present);
    }
    ggml_set_no_alloc(context, true);
    for (size_t i = 0; i < count; i++) {
        const weft_ggml_listing *listing = &gguf->listings.items[i];
        ggml_set_name(ggml_dup_tensor(context, &listing->tensor), listing->tensor.name)->data =
            data ? data + listing->offset : NULL;
    }
    ggml_set_no_alloc(context, no_alloc);
    return WEFT_OK;
}

static gguf_context *read_stream(FILE *stream, const char *name, struct gguf_init_params params)
{
    reader r = {.stream = stream, .name = name};
    ggml_context *context = NULL;
    gguf_context *gguf = weft_allocate(1, sizeof *gguf, &r.error);
    weft_status status = gguf ? read_header(&r, gguf) : WEFT_NO_MEMORY;
    if (status == WEFT_OK && params.ctx) status = make_tensors(&r, gguf, params.no_alloc, &context);
    if (status != WEFT_OK) {
        GGML_LOG_ERROR("gguf: %s\n", r.error.message);
        ggml_free(context);
        gguf_free(gguf);
        return NULL;
    }
    if (params.ctx) *params.ctx = context;
    return gguf;
}

gguf_context *gguf_init_from_file(const char *path, struct gguf_init_params params)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        weft_error error;
        weft_fail_errno(&error, errno, "%s", path);
        GGML_LOG_ERROR("gguf: %s\n", error.message);
        return NULL;
    }
    gguf_context *gguf = read_stream(stream, path, params);
    (void)fclose(stream);
    return gguf;
}

gguf_context *gguf_init_from_file_ptr(FILE *stream, struct gguf_init_params params)
{
    return stream ? read_stream(stream, "the stream", params) : NULL;
}
