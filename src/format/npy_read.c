/* Opens .npy files. An array that is already as weft wants it is used where it lies; any other is converted. */
#include "base/error.h"
#include "base/mapping.h"
#include "base/memory.h"
#include "format/npy_header.h"
#include "tensor/types.h"

#include <weft/npy.h>

#include <math.h>
#include <string.h>

struct weft_npy {
    weft_tensor tensor;
    weft_mapping mapping;
    void *converted;
    bool is_rounded;
};

typedef struct dtype {
    const char *code; /* kind, then bytes */
    weft_type type;
    bool same_bits;
} dtype;

static const dtype dtypes[] = {
    {"f2", WEFT_F16, true},  {"f4", WEFT_F32, true},  {"f8", WEFT_F32, false}, {"b1", WEFT_I32, false},
    {"i1", WEFT_I32, false}, {"i2", WEFT_I32, false}, {"i4", WEFT_I32, true},  {"i8", WEFT_I64, true},
    {"u1", WEFT_I32, false}, {"u2", WEFT_I32, false}, {"u4", WEFT_I64, false}, {"u8", WEFT_I64, false},
};

static size_t bytes_of(const dtype *d)
{
    return (size_t)(d->code[1] - '0');
}

static const dtype *find_dtype(const char *descr)
{
    const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
    for (size_t i = 0; i < WEFT_COUNT(dtypes); i++)
        if (strcmp(dtypes[i].code, code) == 0) return &dtypes[i];
    return NULL;
}

/* Turns the low bits of a stored element into those of weft's type. False if the value does not fit. */
static bool convert_bits(const dtype *d, uint64_t *bits, bool *is_rounded)
{
    if (d->same_bits) return true;
    if (d->code[0] == 'f') {
        double wide = 0;
        memcpy(&wide, bits, sizeof wide);
        float narrow = (float)wide;
        memcpy(bits, &narrow, sizeof narrow);
        *is_rounded |= !isnan(wide) && (double)narrow != wide;
        return !isinf(narrow) || isinf(wide);
    }
    if (d->code[0] == 'u') return *bits <= INT64_MAX;
    uint64_t sign = UINT64_C(1) << (8 * bytes_of(d) - 1);
    *bits = d->code[0] == 'b' ? *bits != 0 : (*bits ^ sign) - sign;
    return true;
}

static weft_status convert(weft_npy *npy, const dtype *d, bool big_endian, weft_error *error)
{
    const weft_type_info *info = weft_type_describe(d->type);
    size_t from_bytes = bytes_of(d);
    size_t to_bytes = (size_t)info->block_bytes;
    const char *from = npy->tensor.data;
    char *to = npy->tensor.data = npy->converted = weft_allocate(npy->tensor.bytes, 1, error);
    if (!to) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < npy->tensor.bytes / to_bytes; i++) {
        uint64_t bits = 0;
        memcpy(&bits, from + i * from_bytes, from_bytes);
        if (big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * from_bytes);
        if (!convert_bits(d, &bits, &npy->is_rounded))
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "element %zu is too large for %s", i, info->name);
        memcpy(to + i * to_bytes, &bits, to_bytes);
    }
    return WEFT_OK;
}

/* Leaves the array row-major and aligned. */
static weft_status straighten(weft_npy *npy, weft_error *error)
{
    weft_tensor *tensor = &npy->tensor;
    bool aligned = (uintptr_t)tensor->data % (uintptr_t)weft_type_describe(tensor->type)->alignment == 0;
    if (aligned && !tensor->column_major) return WEFT_OK;
    void *rows = weft_allocate(tensor->bytes, 1, error);
    if (!rows) return WEFT_NO_MEMORY;
    weft_tensor_copy_rows(tensor, 0, weft_tensor_row_count(tensor), tensor->type, rows);
    weft_free(npy->converted);
    tensor->data = npy->converted = rows;
    tensor->column_major = false;
    return WEFT_OK;
}

static weft_status read_array(weft_npy *npy, const void *data, size_t bytes, weft_error *error)
{
    weft_npy_header header;
    WEFT_TRY(weft_npy_read_header(data, bytes, &header, error));
    const dtype *d = find_dtype(header.descr);
    if (!d)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "dtype '%s' is none that weft reads: floats, integers and bool",
                         header.descr);
    weft_tensor *tensor = &npy->tensor;
    *tensor = (weft_tensor){.type = d->type, .rank = header.rank, .column_major = header.fortran_order};
    memcpy(tensor->shape, header.shape, sizeof header.shape);
    const weft_type_info stored = {.block_size = 1, .block_bytes = (int64_t)bytes_of(d)};
    size_t stored_bytes = 0;
    if (weft_shape_bytes(&stored, header.rank, header.shape, &stored_bytes, NULL) != WEFT_OK ||
        weft_tensor_bytes(tensor, &tensor->bytes, NULL) != WEFT_OK)
        return WEFT_FAIL(error, WEFT_CORRUPT, "the shape's size overflows");
    /* More may follow: np.save can be called again on an open file, and np.load then reads the first array. */
    if (stored_bytes > bytes - header.data_offset)
        return WEFT_FAIL(error, WEFT_CORRUPT, "the file is cut short: its shape calls for %zu bytes, and it has %zu",
                         stored_bytes, bytes - header.data_offset);
    tensor->data = (char *)data + header.data_offset;
    bool big_endian = header.descr[0] == '>';
    if (big_endian || !d->same_bits) WEFT_TRY(convert(npy, d, big_endian, error));
    WEFT_TRY(straighten(npy, error));
    if (npy->converted) weft_mapping_close(&npy->mapping);
    tensor->mapped = npy->mapping.data != NULL;
    return WEFT_OK;
}

/* Takes over the mapping, which may be none. */
static weft_npy *open_bytes(weft_mapping mapping, const void *data, size_t bytes, const char *name, weft_error *error)
{
    weft_npy *npy = weft_allocate(1, sizeof *npy, error);
    if (npy) npy->mapping = mapping;
    else weft_mapping_close(&mapping);
    weft_status status = npy ? read_array(npy, data, bytes, error) : WEFT_NO_MEMORY;
    if (weft_prefix_error(error, status, "%s", name) == WEFT_OK) return npy;
    weft_npy_close(npy);
    return NULL;
}

weft_npy *weft_npy_open(const char *path, weft_error *error)
{
    weft_mapping mapping;
    if (weft_mapping_open(&mapping, path, error) != WEFT_OK) return NULL;
    return open_bytes(mapping, mapping.data, mapping.bytes, path, error);
}

weft_npy *weft_npy_open_memory(const void *data, size_t bytes, const char *name, weft_error *error)
{
    return open_bytes((weft_mapping){0}, data, bytes, name ? name : "memory", error);
}

void weft_npy_close(weft_npy *npy)
{
    if (!npy) return;
    weft_mapping_close(&npy->mapping);
    weft_free(npy->converted);
    weft_free(npy);
}

bool weft_npy_is_rounded(const weft_npy *npy)
{
    return npy->is_rounded;
}

const weft_tensor *weft_npy_tensor(const weft_npy *npy)
{
    return &npy->tensor;
}
