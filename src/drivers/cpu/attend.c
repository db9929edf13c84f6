/* One share of attention: a tile's queries against its keys, a block at a time, with a running softmax. */
#include "drivers/cpu/attention.h"

#include "device/conventions.h"

#include <math.h>
#include <string.h>

/* Queries that take keys where they lie. They fit one band. */
enum { MOST_IN_PLACE = 8 };

/* Rows of keys or of values. */
typedef struct cache_rows {
    const weft_type_entry *type;
    uint8_t *data;
    int64_t stride; /* in bytes */
    int64_t bytes;  /* that are worth fetching ahead */
} cache_rows;

/* Up to CPU_KEY_BLOCK positions on one page. */
typedef struct key_block {
    int64_t begin;
    int64_t count;
    int64_t padded_count;
    cache_rows keys;
    cache_rows values;
} key_block;

static cache_rows rows_of(const cpu_view *cache, int64_t page, int64_t slot, int64_t head, int64_t count)
{
    uint8_t *data = cache->data + page * cache->strides[0] + slot * cache->strides[1] + head * cache->strides[2];
    bool contiguous = cache->strides[1] == weft_bytes_of(&cache->type->info, cache->shape[3]);
    return (cache_rows){cache->type, data, cache->strides[1], contiguous ? count * cache->strides[1] : 0};
}

/* Blocks end at fixed places, so that a row's sums do not depend on the rows beside it. */
static key_block block_at(const cpu_attention_share *share, int64_t begin, int64_t end)
{
    const cpu_step *step = share->step;
    if (begin >= end) return (key_block){0};
    int64_t page_size = step->sources[CPU_KEYS].shape[1];
    int64_t page = cpu_page_of(step, share->keys.sequence, begin / page_size);
    int64_t slot = begin % page_size;
    int64_t count = weft_min(weft_min(CPU_KEY_BLOCK - slot % CPU_KEY_BLOCK, page_size - slot), end - begin);
    int64_t padded_count = weft_ceil_div(count, step->kernels->column_step) * step->kernels->column_step;
    return (key_block){begin, count, padded_count,
                       rows_of(&step->sources[CPU_KEYS], page, slot, share->key_head, count),
                       rows_of(&step->sources[CPU_VALUES], page, slot, share->key_head, count)};
}

/* The rows where they lie if the kernels can read them there, and otherwise as F32, padded with zeros. */
static cache_rows readable(const cpu_attention_share *share, cache_rows rows, int64_t count, int64_t width,
                           int64_t padded_width)
{
    if (rows.type->info.kind == WEFT_FLOAT && width == padded_width) return rows;
    const weft_type_entry *f32 = weft_type_lookup(WEFT_F32);
    cache_rows converted = {f32, (uint8_t *)share->converted, padded_width * (int64_t)sizeof(float), 0};
    if (width == padded_width && rows.bytes) {
        /* Rows with no gap between them convert as one. */
        width = padded_width = width * count;
        count = 1;
    }
    for (int64_t row = 0; row < count; row++) {
        float *to = share->converted + row * padded_width;
        cpu_convert(share->step->kernels, cpu_dense_span(f32, to),
                    cpu_dense_span(rows.type, rows.data + row * rows.stride), width);
        memset(to + width, 0, (size_t)(padded_width - width) * sizeof *to);
    }
    return converted;
}

typedef void product_function(const cpu_float_product *product);

/* Fills in the keys' side of the product that gives the scores, and returns its kernel. A few queries take the keys
 * where they lie. That sums in another order, so it is kept to splits, whose bits differ from a prompt's anyway. */
static product_function *prepare_keys(const cpu_attention_share *share, const key_block *block,
                                      cpu_float_product *product)
{
    const cpu_kernels *kernels = share->step->kernels;
    int64_t width = product->depth;
    bool at_once = kernels->types[block->keys.type->info.type].pack_as_floats;
    bool in_place = share->is_split && share->rows * share->group <= MOST_IN_PLACE && width % kernels->column_step == 0;
    cache_rows keys = at_once && !in_place ? block->keys : readable(share, block->keys, block->count, width, width);
    const cpu_type_kernels *own = &kernels->types[keys.type->info.type];
    if (in_place) {
        product->columns = block->count;
        product->b = keys.data;
        product->b_stride = keys.stride / keys.type->info.block_bytes;
        return own->multiply_transposed;
    }
    (at_once ? own->pack_as_floats : own->pack)(keys.data, keys.stride, block->count,
                                                weft_bytes_of(&keys.type->info, width), block->padded_count,
                                                (uint8_t *)share->packed_keys);
    product->columns = product->b_stride = block->padded_count;
    product->b = share->packed_keys;
    return (at_once ? &kernels->types[WEFT_F32] : own)->multiply_floats;
}

/* With a softcap, the queries carry its division too. */
static void load_queries(const cpu_attention_share *share)
{
    const cpu_view *queries = &share->step->sources[CPU_QUERIES];
    int64_t width = queries->shape[2];
    float softcap = share->step->attributes->attention.softcap;
    float scale = weft_scale_of_scores(share->step->attributes, width) / (softcap > 0 ? softcap : 1);
    float *to = share->queries;
    for (int64_t row = share->first_row; row < share->first_row + share->rows; row++) {
        for (int64_t head = share->key_head * share->group; head < (share->key_head + 1) * share->group; head++) {
            const float *from = (const float *)(queries->data + row * queries->strides[0] + head * queries->strides[1]);
            for (int64_t i = 0; i < width; i++) *to++ = from[i] * scale;
        }
    }
}

/* The part of a block that a row sees, counted from the block's start, with the mask's values there if it has one. */
typedef struct sight {
    int64_t begin;
    int64_t end;
    const float *mask;
    float buffer[CPU_KEY_BLOCK];
} sight;

static void look(const cpu_step *step, int64_t row, const key_block *block, sight *seen)
{
    cpu_range range = cpu_range_of(step, row);
    seen->begin = weft_min(weft_max(0, range.begin - block->begin), block->count);
    seen->end = weft_max(seen->begin, weft_min(range.end - block->begin, block->count));
    seen->mask = NULL;
    if (!step->sources[CPU_MASK].type || seen->begin == seen->end) return;
    cpu_span mask = cpu_span_from(cpu_row_span(&step->sources[CPU_MASK], row), block->begin + seen->begin);
    seen->mask = cpu_load_floats(step->kernels, mask, seen->end - seen->begin, seen->buffer);
    while (seen->end > seen->begin && seen->mask[seen->end - seen->begin - 1] == -INFINITY) seen->end--;
}

static bool sees_any(const cpu_attention_share *share, const key_block *block, int64_t first_query, int64_t end_query)
{
    sight seen;
    for (int64_t row = (end_query - 1) / share->group; row >= first_query / share->group; row--) {
        look(share->step, share->first_row + row, block, &seen);
        if (seen.begin < seen.end) return true;
    }
    return false;
}

static void bias_scores(const cpu_step *step, const key_block *block, const sight *seen, int64_t row, int64_t head,
                        float *scores)
{
    float softcap = step->attributes->attention.softcap;
    if (softcap > 0) {
        step->kernels->unary(WEFT_TANH, scores, scores, block->padded_count);
        for (int64_t i = seen->begin; i < seen->end; i++) scores[i] *= softcap;
    }
    if (seen->mask)
        step->kernels->binary(WEFT_ADD, scores + seen->begin, seen->mask, scores + seen->begin,
                              seen->end - seen->begin);
    if (step->sources[CPU_SLOPES].type) {
        float slope = cpu_float_at(&step->sources[CPU_SLOPES], head);
        int64_t own = cpu_integer_at(cpu_row_span(&step->sources[CPU_POSITIONS], 0), row) - block->begin;
        for (int64_t i = seen->begin; i < seen->end; i++) scores[i] -= slope * fabsf((float)(own - i));
    }
    for (int64_t i = 0; i < seen->begin; i++) scores[i] = -INFINITY;
    for (int64_t i = seen->end; i < block->padded_count; i++) scores[i] = -INFINITY;
}

static void bias_band(const cpu_attention_share *share, const key_block *block, int64_t first, int64_t count)
{
    sight seen;
    int64_t row = share->first_row + first / share->group;
    for (int64_t query = 0, member = first % share->group; query < count; row++, member = 0) {
        look(share->step, row, block, &seen);
        for (; member < share->group && query < count; member++, query++)
            bias_scores(share->step, block, &seen, row, share->key_head * share->group + member,
                        share->scores + query * CPU_KEY_BLOCK);
    }
}

/* Each of the first band's two products fetches half of the next block's keys and values. */
static void attend_block(const cpu_attention_share *share, const key_block *block, const key_block *next, bool is_plain)
{
    const cpu_kernels *kernels = share->step->kernels;
    int64_t queries = share->rows * share->group;
    int64_t width = share->step->sources[CPU_KEYS].shape[3];
    int64_t half = weft_min(next->keys.bytes, next->values.bytes) / 2;
    cpu_float_product scoring = {
        .depth = width,
        .a_stride = width,
        .c = share->scores,
        .c_stride = CPU_KEY_BLOCK,
        .overwrite = true,
        .next = {next->keys.data, next->values.data},
    };
    product_function *score = prepare_keys(share, block, &scoring);
    cache_rows values = {0}; /* made readable after the scoring, as the keys may be in the same room */

    for (int64_t first = 0; first < queries; first += CPU_QUERY_BAND) {
        int64_t count = weft_min(CPU_QUERY_BAND, queries - first);
        if (!is_plain && !sees_any(share, block, first, first + count)) continue;
        float *outputs = share->outputs + first * share->padded_width;
        scoring.rows = count;
        scoring.a = share->queries + first * width;
        scoring.next_bytes = first ? 0 : half;
        score(&scoring);
        if (!is_plain) bias_band(share, block, first, count);
        kernels->weigh(share->scores, count, block->padded_count, share->running + first, outputs, share->padded_width);
        if (!values.type)
            values = readable(share, block->values, block->count, share->step->sources[CPU_VALUES].shape[3],
                              share->padded_width);
        kernels->types[values.type->info.type].multiply_floats(&(cpu_float_product){
            .rows = count,
            .columns = share->padded_width,
            .depth = block->count,
            .a = share->scores,
            .a_stride = CPU_KEY_BLOCK,
            .b = values.data,
            .b_stride = values.stride / values.type->info.block_bytes,
            .c = outputs,
            .c_stride = share->padded_width,
            .next = {half ? next->keys.data + half : NULL, half ? next->values.data + half : NULL},
            .next_bytes = scoring.next_bytes,
        });
    }
}

/* The positions that every row sees, and whose scores need no change. */
static cpu_range plain_keys(const cpu_attention_share *share)
{
    const cpu_step *step = share->step;
    if (step->sources[CPU_MASK].type || step->sources[CPU_SLOPES].type || step->attributes->attention.softcap > 0)
        return (cpu_range){0};
    cpu_range common = share->keys;
    for (int64_t row = share->first_row; row < share->first_row + share->rows; row++) {
        cpu_range own = cpu_range_of(step, row);
        common.begin = weft_max(common.begin, own.begin);
        common.end = weft_min(common.end, own.end);
    }
    return common;
}

void cpu_attend(const cpu_attention_share *share)
{
    int64_t queries = share->rows * share->group;
    for (int64_t query = 0; query < queries; query++) share->running[query] = (cpu_running_softmax){-INFINITY, 0};
    memset(share->outputs, 0, (size_t)(queries * share->padded_width) * sizeof *share->outputs);
    load_queries(share);
    cpu_range plain = plain_keys(share);
    for (key_block block = block_at(share, share->keys.begin, share->keys.end); block.count;) {
        int64_t end = block.begin + block.count;
        key_block next = block_at(share, end, end < share->keys.end ? share->keys.end : share->fetch_end);
        bool is_plain = block.begin >= plain.begin && end <= plain.end && block.count == block.padded_count;
        if (is_plain || sees_any(share, &block, 0, queries)) attend_block(share, &block, &next, is_plain);
        block = end < share->keys.end ? next : (key_block){0};
    }
}
