/* Fills tensors at the speed of memory. A small stock of noise is quantized once, and each tensor is runs of blocks
 * copied from random places in it. So any type serves that weft can quantize, and its blocks are a quantizer's. */
#include "recipe.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/process/pool.h"

#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In elements. A stock fits a core's cache, and a run is whole blocks of any type. */
enum { STOCK = 1 << 18, RUN = 256, PIECE = 1 << 21 };

typedef struct noise_stock {
    const seeded_tensor *like;
    char *blocks;
} noise_stock;

typedef struct tensor_piece {
    char *start;
    int64_t count;
    noise_stock stock;
} tensor_piece;

typedef struct fill_job {
    uint64_t seed;
    WEFT_ARRAY(noise_stock) stocks;
    WEFT_ARRAY(tensor_piece) pieces;
    atomic_bool *is_full;
} fill_job;

/* SplitMix64. */
static uint64_t draw(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* The sum of four uniform numbers: bell-shaped, with mean 0 and deviation 1. */
static float draw_bell(uint64_t *state)
{
    uint64_t bits = draw(state), sum = 0;
    for (int i = 0; i < 4; i++) sum += bits >> 16 * i & 0xffff;
    return ((float)sum / 65535 - 2) * sqrtf(3);
}

/* A matrix's deviation keeps the size of what it multiplies, and gains lie around 1. */
static void make_stock(const void *argument, int64_t task, int thread)
{
    (void)thread;
    const fill_job *job = argument;
    noise_stock stock = job->stocks.items[task];
    const seeded_tensor *like = stock.like;
    float mean = like->rows > 1 ? 0 : 1, deviation = like->rows > 1 ? 1 / sqrtf((float)like->columns) : 0.1F;
    if (like->deviation > 0) deviation = like->deviation;
    uint64_t state = draw(&(uint64_t){~job->seed}) + (uint64_t)task;
    for (int64_t at = 0; at < STOCK; at += RUN) {
        float values[RUN];
        char *blocks = stock.blocks + bytes_of(like->stored, at);
        for (int i = 0; i < RUN; i++) values[i] = mean + deviation * draw_bell(&state);
        weft_quantize(like->rounded_to->type, values, blocks, RUN, NULL);
        if (like->stored == like->rounded_to) continue;
        weft_dequantize(like->rounded_to->type, blocks, values, RUN, NULL);
        memcpy(blocks, values, sizeof values);
    }
}

/* One call costs less than a fault on each page, and tells of a full disk where a fault would raise a signal. */
static bool claim_pages(char *start, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
    size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return madvise(start - before, bytes + before, MADV_POPULATE_WRITE) == 0 || errno != EFAULT;
#else
    return start && bytes;
#endif
}

static void fill_piece(const void *argument, int64_t task, int thread)
{
    (void)thread;
    const fill_job *job = argument;
    tensor_piece piece = job->pieces.items[task];
    const weft_type_info *type = piece.stock.like->stored;
    if (*job->is_full || !claim_pages(piece.start, bytes_of(type, piece.count))) {
        *job->is_full = true;
        return;
    }
    uint64_t block = (uint64_t)piece.stock.like->rounded_to->block_size, places = (STOCK - RUN) / block;
    uint64_t block_bytes = bytes_of(type, (int64_t)block), run_bytes = bytes_of(type, RUN);
    uint64_t state = draw(&(uint64_t){job->seed}) + (uint64_t)task;
    char *end = piece.start + bytes_of(type, piece.count);
    for (uint64_t left = (uint64_t)(end - piece.start), bytes = 0; left; left -= bytes) {
        bytes = left < run_bytes ? left : run_bytes;
        memcpy(end - left, piece.stock.blocks + ((draw(&state) >> 32) * places >> 32) * block_bytes, bytes);
    }
}

static weft_status find_stock(fill_job *job, const seeded_tensor *tensor, noise_stock *stock, weft_error *error)
{
    for (size_t i = 0; i < job->stocks.count; i++) {
        *stock = job->stocks.items[i];
        if (stock->like->rounded_to == tensor->rounded_to && stock->like->columns == tensor->columns &&
            (stock->like->rows > 1) == (tensor->rows > 1) && stock->like->deviation == tensor->deviation)
            return WEFT_OK;
    }
    WEFT_TRY(WEFT_RESERVE(job->stocks, 1, error));
    *stock = (noise_stock){tensor, weft_allocate(bytes_of(tensor->stored, STOCK), 1, error)};
    job->stocks.items[job->stocks.count++] = *stock;
    return stock->blocks ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status list_pieces(fill_job *job, char *data, const tensor_list *tensors, weft_error *error)
{
    for (const seeded_tensor *tensor = tensors->items; tensor < tensors->items + tensors->count; tensor++) {
        tensor_piece piece;
        WEFT_TRY(find_stock(job, tensor, &piece.stock, error));
        for (int64_t at = 0, count = tensor->rows * tensor->columns; at < count; at += PIECE) {
            piece.start = data + tensor->offset + bytes_of(tensor->stored, at);
            piece.count = weft_min(PIECE, count - at);
            WEFT_TRY(WEFT_APPEND(job->pieces, piece, error));
        }
    }
    return WEFT_OK;
}

weft_status fill_tensors(char *data, const tensor_list *tensors, uint64_t seed, weft_error *error)
{
    atomic_bool is_full = false;
    fill_job job = {.seed = seed, .is_full = &is_full};
    weft_pool *pool = weft_pool_new(0, error);
    weft_status status = pool ? list_pieces(&job, data, tensors, error) : error->code;
    if (status == WEFT_OK) {
        weft_pool_run(pool, (int64_t)job.stocks.count, make_stock, &job);
        weft_pool_run(pool, (int64_t)job.pieces.count, fill_piece, &job);
        if (is_full) status = weft_fail_errno(error, ENOSPC, "cannot write");
    }
    for (size_t i = 0; i < job.stocks.count; i++) weft_free(job.stocks.items[i].blocks);
    weft_free(job.stocks.items);
    weft_free(job.pieces.items);
    weft_pool_release(pool);
    return status;
}
