/* Saves a sequence to a file, and restores it. docs/sequences.md gives the format, which knows nothing of pages or
 * devices. */
#include "llm/model/cache.h"
#include "llm/model/identity.h"

#include "base/arithmetic.h"
#include "base/atomic_file.h"
#include "base/checksum.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/mapping.h"
#include "llm/text/strings.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "weft-seq"
enum { MAGIC_BYTES = sizeof MAGIC - 1, VERSION = 1 };

/* A sequence on its way to or from a file. */
typedef struct transfer {
    weft_context *context;
    int32_t sequence;
    const char *path;
    weft_identity identity;
    WEFT_ARRAY(weft_cache_part) parts;
    WEFT_ARRAY(char) page; /* as large as any part's */
    weft_atomic_file *output;
    weft_checksum checksum;
    weft_mapping mapping;
    weft_cursor input;
} transfer;

static weft_status begin(transfer *self, weft_error *error)
{
    const weft_context *context = self->context;
    const char *path = self->path;
    WEFT_TRY(weft_check_sequence(context, self->sequence, error));
    if (!path) return WEFT_FAIL(error, WEFT_INVALID, "a saved sequence needs a path");
    if (weft_group_describe(context->model->split.group)->ranks > 1)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: a model that is split among ranks has no saved sequences", path);
    WEFT_TRY(weft_identify_context(context, &self->identity, error));
    for (size_t i = 0; i < weft_cache_part_count(context); i++) {
        weft_cache_part part;
        WEFT_TRY(weft_cache_find_part(context, i, &part, error));
        WEFT_TRY(WEFT_APPEND(self->parts, part, error));
        WEFT_TRY(WEFT_RESERVE(self->page, part.page_bytes, error));
    }
    return WEFT_OK;
}

static weft_status end(transfer *self, weft_status status)
{
    weft_atomic_file_free(self->output);
    weft_mapping_close(&self->mapping);
    weft_free(self->parts.items);
    weft_free(self->page.items);
    return status;
}

/* Moves one part's rows between the device and the file, where a position's heads are together. */
static weft_status move_part(transfer *self, weft_cache_part part, weft_error *error)
{
    const weft_pages *pages = &self->context->pages;
    weft_session *session = self->context->session;
    size_t length = pages->lengths[self->sequence], page_size = (size_t)pages->sizes.page_size;
    size_t heads = (size_t)self->context->model->config.key_heads;
    for (size_t first = 0; first < length; first += page_size) {
        uint64_t offset = (uint64_t)weft_pages_table(pages, self->sequence)[first / page_size] * part.page_bytes;
        size_t rows = heads * (length - first < page_size ? length - first : page_size);
        if (!self->output) memset(self->page.items, 0, part.page_bytes);
        else WEFT_TRY(weft_session_read(session, part.port->name, offset, self->page.items, part.page_bytes, error));
        for (size_t i = 0; i < rows; i++) {
            char *row = self->page.items + (i % heads * page_size + i / heads) * part.row_bytes;
            if (self->output) {
                weft_checksum_add(&self->checksum, row, part.row_bytes);
                WEFT_TRY(weft_atomic_file_write(self->output, row, part.row_bytes, error));
            } else {
                memcpy(row, self->input.data + self->input.offset, part.row_bytes);
                self->input.offset += part.row_bytes;
            }
        }
        if (!self->output)
            WEFT_TRY(weft_session_write(session, part.port->name, offset, self->page.items, part.page_bytes, error));
    }
    return WEFT_OK;
}

/* ---- Saving ---- */

/* A failure sticks to the file. */
static void put(transfer *self, const void *data, size_t bytes)
{
    weft_checksum_add(&self->checksum, data, bytes);
    weft_atomic_file_write(self->output, data, bytes, NULL);
}

static void put_count(transfer *self, size_t count)
{
    put(self, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
}

static void put_text(transfer *self, const char *text)
{
    put_count(self, strlen(text));
    put(self, text, strlen(text));
}

/* Without its folders, which are nobody else's business. */
static void put_model_name(transfer *self)
{
    const char *path = self->context->model->info.path;
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/') end--;
    size_t start = end;
    while (start && path[start - 1] != '/') start--;
    put_count(self, end - start);
    put(self, path + start, end - start);
}

static weft_status save(transfer *self, weft_error *error)
{
    const char *path = self->path;
    WEFT_TRY(begin(self, error));
    WEFT_TRY(weft_model_check_output(self->context->model, path, error));
    self->output = weft_atomic_file_new(path, error);
    if (!self->output) return error->code;
    self->checksum = weft_checksum_start();
    put(self, MAGIC, MAGIC_BYTES);
    put_count(self, VERSION);
    put_model_name(self);
    put_count(self, self->identity.count);
    for (size_t i = 0; i < self->identity.count; i++) {
        put_text(self, self->identity.facts[i].name);
        put_text(self, self->identity.facts[i].value);
    }
    size_t count = 0;
    const int32_t *tokens = weft_sequence_tokens(self->context, self->sequence, &count);
    put_count(self, count);
    put(self, tokens, count * sizeof *tokens);
    for (size_t i = 0; i < self->parts.count; i++) WEFT_TRY(move_part(self, self->parts.items[i], error));
    put(self, &(uint64_t){weft_checksum_value(&self->checksum)}, sizeof(uint64_t));
    return weft_atomic_file_commit(self->output, error);
}

static weft_status try_to_save(weft_context *context, void *request, weft_error *error)
{
    transfer self = *(const transfer *)request;
    self.context = context;
    return end(&self, save(&self, error));
}

weft_status weft_sequence_save(weft_context *context, int32_t sequence, const char *path, weft_error *error)
{
    atomic_store(&context->cancelled, false);
    return weft_with_recovery(context, try_to_save, &(transfer){.sequence = sequence, .path = path}, 0, error);
}

/* ---- Restoring ---- */

static weft_string take_text(weft_cursor *input)
{
    uint32_t length = weft_cursor_u32(input);
    const char *text = (const char *)weft_cursor_take(input, length);
    return text ? (weft_string){text, length} : (weft_string){"", 0};
}

static bool spells(weft_string string, const char *text)
{
    return weft_string_equals(string, weft_string_of(text));
}

/* Leaves the input between the version and the checksum. */
static weft_status check_whole(transfer *self, weft_error *error)
{
    weft_cursor *input = &self->input;
    *input = weft_cursor_over(self->mapping.data, self->mapping.bytes);
    const unsigned char *magic = weft_cursor_take(input, MAGIC_BYTES);
    if (!magic || memcmp(magic, MAGIC, MAGIC_BYTES) != 0)
        return WEFT_FAIL(error, WEFT_CORRUPT, "it is not a saved sequence");
    uint32_t version = weft_cursor_u32(input);
    if (version > VERSION)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "it is of version %u, which needs a newer weft", version);
    uint64_t checksum = 0;
    bool has_checksum = version && weft_cursor_holds(input, 1, sizeof checksum);
    if (has_checksum) memcpy(&checksum, input->data + (input->bytes -= sizeof checksum), sizeof checksum);
    if (has_checksum && checksum == weft_checksum_of(input->data, input->bytes)) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_CORRUPT, "its checksum is wrong, so it was cut short or damaged");
}

/* A fact that a later release adds is absent from older files, and is then not checked. */
static weft_status check_facts(transfer *self, weft_error *error)
{
    const weft_fact *facts_end = self->identity.facts + self->identity.count;
    weft_string source = take_text(&self->input);
    for (uint32_t count = weft_cursor_u32(&self->input); count; count--) {
        weft_string name = take_text(&self->input), value = take_text(&self->input);
        if (self->input.ran_out) return WEFT_FAIL(error, WEFT_CORRUPT, "it ends within its header");
        const weft_fact *fact = self->identity.facts;
        while (!spells(name, fact->name))
            if (++fact == facts_end)
                return WEFT_FAIL(error, WEFT_UNSUPPORTED, "it depends on \"%.*s\", which needs a newer weft",
                                 WEFT_QUOTE(name));
        if (spells(value, fact->value)) continue;
        if (fact->is_of_cache)
            return WEFT_FAIL(error, WEFT_INVALID,
                             "it was saved from a cache whose %s are %.*s, but this context's are %s", fact->name,
                             WEFT_QUOTE(value), fact->value);
        return WEFT_FAIL(error, WEFT_INVALID, "it was saved from another model, %.*s (%s: %.*s), not from %s (%s: %s)",
                         WEFT_QUOTE(source), fact->name, WEFT_QUOTE(value), self->context->model->info.path, fact->name,
                         fact->value);
    }
    return WEFT_OK;
}

/* The input is at the tokens. */
static weft_status check_contents(const transfer *self, size_t count, weft_error *error)
{
    const weft_context *context = self->context;
    weft_cursor rest = self->input;
    for (size_t i = 0; i < count && !rest.ran_out; i++)
        if (weft_cursor_u32(&rest) >= (uint32_t)context->model->info.vocabulary)
            return WEFT_FAIL(error, WEFT_CORRUPT, "token %zu is outside the vocabulary", i);
    for (size_t i = 0; i < self->parts.count; i++)
        weft_cursor_take(&rest,
                         (uint64_t)count * (uint64_t)context->model->config.key_heads * self->parts.items[i].row_bytes);
    if (rest.ran_out || rest.offset != rest.bytes)
        return WEFT_FAIL(error, WEFT_CORRUPT, "its size is not that of %zu tokens of this model", count);

    int64_t others = (int64_t)(context->pages.total - weft_pages_own_positions(&context->pages, self->sequence));
    int64_t room = weft_max(0, weft_min(context->info.longest, context->info.capacity - others));
    if ((int64_t)count <= room) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "it holds %zu tokens, but the context has room for %" PRId64, count, room);
}

static weft_status restore_mapped(transfer *self, weft_error *error)
{
    weft_pages *pages = &self->context->pages;
    WEFT_TRY(check_whole(self, error));
    WEFT_TRY(check_facts(self, error));
    size_t count = weft_cursor_u32(&self->input);
    WEFT_TRY(check_contents(self, count, error));

    weft_pages_trim(pages, self->sequence, 0);
    for (size_t i = 0; i < count; i++) weft_pages_append(pages, self->sequence, (int32_t)weft_cursor_u32(&self->input));
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < self->parts.count; i++)
        status = move_part(self, self->parts.items[i], error);
    if (status != WEFT_OK) weft_pages_trim(pages, self->sequence, 0);
    return status;
}

static weft_status try_to_restore(weft_context *context, void *request, weft_error *error)
{
    transfer self = *(const transfer *)request;
    self.context = context;
    weft_status status = begin(&self, error);
    if (status == WEFT_OK) status = weft_mapping_open(&self.mapping, self.path, error);
    if (status == WEFT_OK) status = weft_prefix_error(error, restore_mapped(&self, error), "%s", self.path);
    return end(&self, status);
}

weft_status weft_sequence_restore(weft_context *context, int32_t sequence, const char *path, weft_error *error)
{
    atomic_store(&context->cancelled, false);
    return weft_with_recovery(context, try_to_restore, &(transfer){.sequence = sequence, .path = path}, 0, error);
}
