/* Gathers rows into runs.
 *
 * With workers, a long batch is cut into pieces that follow each other through the devices. With W workers and P
 * pieces, each worker is busy for P of P + W - 1 steps, so eight pieces for each keep them all at least 8/9 busy. The
 * pieces are even parts of the runs that one machine would make, and never so short that kernels would sum in another
 * order: the results have the same bits. */
#include "llm/model/context.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

enum { PIECES_PER_WORKER = 8, LEAST_AIMED_ROWS = 32, LEAST_ROWS = 24 };

static size_t table_entries(const weft_context *context)
{
    return (size_t)(context->pages.sizes.sequences * context->pages.sizes.pages_of_one);
}

static weft_status open_rows(const weft_context *context, weft_rows *rows, weft_error *error)
{
    size_t batch = (size_t)context->info.batch, key_heads = (size_t)context->model->config.key_heads;
    if (!(rows->tokens = weft_allocate(batch, (6 + key_heads) * sizeof(int32_t), error))) return WEFT_NO_MEMORY;
    rows->positions = rows->tokens + batch;
    rows->wanted = rows->positions + batch;
    rows->ranges = rows->wanted + batch;
    rows->slots = rows->ranges + 3 * batch;
    return WEFT_OK;
}

weft_status weft_runs_open(weft_context *context, int depth, weft_error *error)
{
    weft_runs *runs = &context->runs;
    WEFT_TRY(open_rows(context, &runs->gathered, error));
    if (depth == 1) return WEFT_OK;
    if (!(runs->pieces = weft_allocate((size_t)depth, sizeof *runs->pieces, error))) return WEFT_NO_MEMORY;
    runs->depth = depth;
    for (weft_run_piece *piece = runs->pieces; piece < runs->pieces + depth; piece++) {
        WEFT_TRY(open_rows(context, &piece->rows, error));
        if (!(piece->pages = weft_allocate(table_entries(context), sizeof(int32_t), error))) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

void weft_runs_close(weft_runs *runs)
{
    for (int i = 0; i < runs->depth; i++) {
        weft_free(runs->pieces[i].rows.tokens);
        weft_free(runs->pieces[i].pages);
    }
    weft_free(runs->pieces);
    weft_free(runs->gathered.tokens);
    *runs = (weft_runs){0};
}

void weft_runs_begin(weft_context *context, size_t row_count, float *logits)
{
    weft_runs *runs = &context->runs;
    runs->row_count = (int64_t)row_count;
    runs->logits = logits;
    runs->piece_rows = !runs->workers
                           ? context->info.batch
                           : weft_max(LEAST_AIMED_ROWS, runs->row_count / (PIECES_PER_WORKER * (int64_t)runs->workers));
}

weft_status weft_runs_add(weft_context *context, int32_t sequence, size_t position, bool wanted, weft_error *error)
{
    weft_rows *rows = &context->runs.gathered;
    int64_t row = rows->count++;
    int64_t heads = context->model->config.key_heads, page_size = context->pages.sizes.page_size;
    int32_t at = (int32_t)position;
    int32_t page = weft_pages_table(&context->pages, sequence)[at / page_size];
    rows->tokens[row] = weft_pages_tokens(&context->pages, sequence)[position];
    rows->positions[row] = at;
    rows->ranges[3 * row] = sequence;
    rows->ranges[3 * row + 1] = 0;
    rows->ranges[3 * row + 2] = at + 1;
    for (int64_t head = 0; head < heads; head++)
        rows->slots[row * heads + head] = (int32_t)((page * heads + head) * page_size + at % page_size);
    if (wanted) rows->wanted[rows->wanted_count++] = (int32_t)row;
    bool is_full = rows->count == context->info.batch || rows->wanted_count == context->info.logit_rows;
    return is_full ? weft_runs_flush(context, error) : WEFT_OK;
}

/* `columns` is 0 for a vector. */
static weft_tensor indices(const char *name, int32_t *data, int64_t rows, int64_t columns)
{
    size_t bytes = (size_t)(rows * (columns ? columns : 1)) * sizeof *data;
    return (weft_tensor){name, WEFT_I32, columns ? 2 : 1, {rows, columns}, data, .bytes = bytes};
}

/* In the background if there is a place for the ticket. */
static weft_status start(weft_context *context, weft_rows rows, int32_t *table, weft_ticket *ticket, weft_error *error)
{
    const weft_network_sizes *sizes = &context->pages.sizes;
    const weft_config *config = &context->model->config;
    size_t logit_count = (size_t)(rows.wanted_count * config->vocabulary);
    if (atomic_load(&context->cancelled)) return WEFT_FAIL(error, WEFT_CANCELLED, "the decoding was cancelled");

    weft_tensor tensors[] = {
        indices("tokens", rows.tokens, rows.count, 0),
        indices("positions", rows.positions, rows.count, 0),
        indices("ranges", rows.ranges, rows.count, 3),
        indices("pages", table, sizes->sequences, sizes->pages_of_one),
        indices("slots", rows.slots, rows.count * config->key_heads, 0),
        indices("wanted", rows.wanted, rows.wanted_count, 0),
    };
    weft_tensor output = {.name = "logits", .data = context->runs.logits, .bytes = logit_count * sizeof(float)};
    if (logit_count) context->runs.logits += logit_count;
    weft_tensors inputs = {tensors, WEFT_COUNT(tensors)}, outputs = {&output, logit_count ? 1 : 0};
    return ticket ? weft_submit(context->session, inputs, outputs, ticket, error)
                  : weft_run(context->session, inputs, outputs, error);
}

/* Awaits the oldest piece, and moves the ring on. */
static weft_status free_piece(weft_context *context, weft_run_piece **piece, weft_error *error)
{
    weft_runs *runs = &context->runs;
    *piece = &runs->pieces[runs->next];
    runs->next = (runs->next + 1) % runs->depth;
    weft_ticket ticket = (*piece)->ticket;
    (*piece)->ticket = 0;
    return ticket ? weft_wait(context->session, ticket, error) : WEFT_OK;
}

static weft_status start_piece(weft_context *context, const weft_rows *all, int64_t first, int64_t end,
                               weft_error *error)
{
    weft_run_piece *piece = NULL;
    WEFT_TRY(free_piece(context, &piece, error));
    weft_rows *rows = &piece->rows;
    int64_t heads = context->model->config.key_heads;
    size_t bytes = (size_t)(end - first) * sizeof(int32_t);
    memcpy(rows->tokens, all->tokens + first, bytes);
    memcpy(rows->positions, all->positions + first, bytes);
    memcpy(rows->ranges, all->ranges + 3 * first, 3 * bytes);
    memcpy(rows->slots, all->slots + heads * first, (size_t)heads * bytes);
    memcpy(piece->pages, context->pages.table, table_entries(context) * sizeof(int32_t));
    rows->count = end - first;
    rows->wanted_count = 0;
    for (const int32_t *row = all->wanted; row < all->wanted + all->wanted_count; row++)
        if (*row >= first && *row < end) rows->wanted[rows->wanted_count++] = *row - (int32_t)first;
    return start(context, *rows, piece->pages, &piece->ticket, error);
}

weft_status weft_runs_flush(weft_context *context, weft_error *error)
{
    weft_runs *runs = &context->runs;
    weft_rows rows = runs->gathered;
    if (!rows.count) return WEFT_OK;
    runs->gathered.count = runs->gathered.wanted_count = 0;
    int64_t parts = weft_max(1, weft_min(weft_ceil_div(rows.count, runs->piece_rows), rows.count / LEAST_ROWS));
    /* A lone run, such as one token's, is spared the way to another thread and back. */
    if (!runs->workers || (parts == 1 && rows.count == runs->row_count))
        return start(context, rows, context->pages.table, NULL, error);
    for (int64_t part = 0; part < parts; part++)
        WEFT_TRY(start_piece(context, &rows, rows.count * part / parts, rows.count * (part + 1) / parts, error));
    return WEFT_OK;
}

weft_status weft_runs_end(weft_context *context, weft_status status, weft_error *error)
{
    weft_runs *runs = &context->runs;
    if (status == WEFT_OK) status = weft_runs_flush(context, error);
    runs->gathered.count = runs->gathered.wanted_count = 0;
    for (int i = 0; i < runs->depth; i++) {
        weft_run_piece *piece = NULL;
        if (status == WEFT_OK) {
            status = free_piece(context, &piece, error);
            continue;
        }
        weft_cancel(context->session);
        free_piece(context, &piece, NULL);
    }
    return status;
}
