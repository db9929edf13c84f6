/* Attention with a running softmax. A group takes a tile of queries that share a key head, one split of their keys and
 * one stretch of the value's width. It walks the keys in blocks, and regroups its threads three times for each:
 *
 *   scoring     a thread for each key, against every query
 *   weighing    a team for each query
 *   summing     a lane for each run of a value, and a slice of the keys for each set of lanes
 *
 * So each key and value is loaded once for the whole tile, and one that no query sees is never loaded. */

#define TILE GPU_QUERY_TILE
#define TEAM (GROUP_SIZE / TILE)

typedef struct query {
    int64_t row, head;
    int64_t start;
    int32_t sequence, begin, end; /* a query that is past the last, or faulty, sees nothing */
    int32_t position;
    float slope;
} query;

typedef struct stretch {
    int32_t sequence, next_query;
    int64_t begin, end;
} stretch;

#define ELEMENT(type, name, i) AT(const type, name + p.name.offset + (i)*p.name.strides[0])

FUNCTION query find_query(gpu_attention p, GLOBAL const uint8_t *ranges, GLOBAL const uint8_t *slopes,
                          GLOBAL const uint8_t *positions, GLOBAL uint8_t *faults, int64_t key_head, int64_t number)
{
    int64_t sharing = p.heads / p.key_heads, row = number / sharing;
    query q = {row, key_head * sharing + number % sharing, 0, 0, 0, 0, 0, 0};
    if (row >= p.rows) return q;
    q.start = p.queries.offset + row * p.queries.strides[0] + q.head * p.queries.strides[1];
    if (p.slopes.offset != GPU_ABSENT) {
        q.slope = ELEMENT(float, slopes, q.head);
        q.position = ELEMENT(int32_t, positions, row);
    }
    GLOBAL const uint8_t *range = ranges + p.ranges.offset + row * p.ranges.strides[0];
    int32_t sequence = AT(const int32_t, range), begin = AT(const int32_t, range + p.ranges.strides[1]);
    int32_t end = AT(const int32_t, range + 2 * p.ranges.strides[1]);
    if (sequence < 0 || sequence >= p.sequences) {
        report(faults, p.header, GPU_BAD_SEQUENCE, row, sequence, 0, p.sequences);
    } else if (begin < 0 || begin > end || end > p.position_limit) {
        report(faults, p.header, GPU_BAD_RANGE, row, begin, end, p.position_limit);
    } else {
        q.sequence = sequence;
        q.begin = begin;
        q.end = end;
    }
    return q;
}

/* This split's share of what the queries from `first` on see, as far as they are of one sequence. */
FUNCTION stretch find_stretch(LOCAL const query *tile, int first, int64_t split, int64_t splits)
{
    stretch keys = {tile[first].sequence, first, 0x7fffffff, 0};
    for (; keys.next_query < TILE && tile[keys.next_query].sequence == keys.sequence; keys.next_query++) {
        if (tile[keys.next_query].begin == tile[keys.next_query].end) continue;
        keys.begin = lesser(keys.begin, tile[keys.next_query].begin);
        keys.end = greater(keys.end, tile[keys.next_query].end);
    }
    int64_t share = greater(1, divide_up(keys.end - keys.begin, splits * GPU_SPLIT_KEYS)) * GPU_SPLIT_KEYS;
    keys.begin += split * share;
    keys.end = lesser(keys.end, keys.begin + share);
    return keys;
}

/* Writes what is added to each query's score of one key, or minus infinity. Gives a row whose range holds it, or -1. */
FUNCTION int64_t find_biases(gpu_attention p, GLOBAL const uint8_t *mask, LOCAL const query *tile, int first,
                             stretch keys, int64_t key, LOCAL float *scores)
{
    int64_t reader = -1;
    for (int i = 0; i < TILE; i++) {
        float bias = -INFINITY;
        if (i >= first && i < keys.next_query && key < keys.end && key >= tile[i].begin && key < tile[i].end) {
            reader = tile[i].row;
            bias = -tile[i].slope * fabs((float)(tile[i].position - key));
            int64_t place = p.mask.offset + reader * p.mask.strides[0] + key * p.mask.strides[1];
            if (p.mask.offset != GPU_ABSENT) bias += load_float(p.mask.type, mask + place);
        }
        scores[i * GROUP_SIZE] = bias;
    }
    return reader;
}

/* -1 for a page that does not exist. */
FUNCTION int64_t find_page(gpu_attention p, GLOBAL const uint8_t *pages, GLOBAL uint8_t *faults, int64_t reader,
                           int64_t sequence, int64_t key)
{
    if (p.pages.offset == GPU_ABSENT) return sequence;
    int64_t place = p.pages.offset + sequence * p.pages.strides[0] + key / p.page_size * p.pages.strides[1];
    int64_t page = AT(const int32_t, pages + place);
    if (page >= 0 && page < p.page_count) return page;
    report(faults, p.header, GPU_BAD_PAGE, reader, page, 0, p.page_count);
    return -1;
}

FUNCTION int64_t cache_start(gpu_strided cache, int64_t page, int64_t slot, int64_t key_head)
{
    return cache.offset + page * cache.strides[0] + slot * cache.strides[1] + key_head * cache.strides[2];
}

/* Adds one key's products to its biases. Gives whether any query sees it. */
FUNCTION bool score_key(gpu_attention p, GLOBAL const uint8_t *queries, GLOBAL const uint8_t *key,
                        LOCAL const query *tile, LOCAL float *scores)
{
    int seen = 0;
    for (int i = 0; i < TILE; i++) seen |= (scores[i * GROUP_SIZE] != -INFINITY) << i;
    if (!seen) return false;
    float products[TILE] = {0};
    for (int64_t k = 0; k < p.key_width; k += GPU_RUN) {
        run_of_floats run = load_run(p.keys.type, key, k, p.key_width);
        for (int i = 0; i < TILE; i++)
            if (seen >> i & 1)
                products[i] = dot_runs(load_run(WEFT_F32, queries + tile[i].start, k, p.key_width), run, products[i]);
    }
    for (int i = 0; i < TILE; i++) {
        if (!(seen >> i & 1)) continue;
        float score = p.scale * products[i];
        scores[i * GROUP_SIZE] += p.softcap > 0 ? p.softcap * tanh(score / p.softcap) : score;
    }
    return true;
}

FUNCTION void add_values(gpu_attention p, GLOBAL const uint8_t *values, LOCAL const int64_t *starts,
                         LOCAL const float *weights, LOCAL const float *fades, int thread_number, int64_t column,
                         PRIVATE run_of_floats *sums)
{
    UNROLL
    for (int i = 0; i < TILE; i++) {
        UNROLL
        for (int j = 0; j < GPU_RUN; j++) sums[i].of[j] *= fades[i];
    }
    int lanes = (int)p.value_lanes;
    for (int key = thread_number / lanes; key < GROUP_SIZE; key += GROUP_SIZE / lanes) {
        if (starts[key] == GPU_ABSENT) continue;
        run_of_floats run = load_run(p.values.type, values + starts[key], column, p.value_width);
        UNROLL
        for (int i = 0; i < TILE; i++) {
            UNROLL
            for (int j = 0; j < GPU_RUN; j++)
                sums[i].of[j] = multiply_add(weights[i * GROUP_SIZE + key], run.of[j], sums[i].of[j]);
        }
    }
}

/* Adds up one query's sums from every slice, and stores them as its result or as this split's part. */
FUNCTION void store_query(gpu_attention p, GLOBAL uint8_t *result, GLOBAL uint8_t *workspace, LOCAL const float *sums,
                          int thread_number, int64_t number, int64_t split, int64_t first_column, float most,
                          float total)
{
    int width = (int)p.value_lanes * GPU_RUN;
    int64_t part = p.parts + 4 * (number * p.splits + split) * (p.value_width + 2);
    if (p.splits > 1 && first_column + thread_number == 0) {
        AT(float, workspace + part) = most;
        AT(float, workspace + part + 4) = total;
    }
    for (int i = thread_number; i < width && first_column + i < p.value_width; i += GROUP_SIZE) {
        float sum = 0;
        for (int slice = i; slice < GROUP_SIZE * GPU_RUN; slice += width) sum += sums[slice];
        if (p.splits > 1) AT(float, workspace + part + 4 * (2 + first_column + i)) = sum;
        else
            AT(float, result + p.result + 4 * (number * p.value_width + first_column + i)) =
                total == 0 ? 0 : sum / total;
    }
}

KERNEL void attention_kernel(GLOBAL uint8_t *result, GLOBAL const uint8_t *queries, GLOBAL const uint8_t *keys,
                             GLOBAL const uint8_t *values, GLOBAL const uint8_t *ranges, GLOBAL const uint8_t *pages,
                             GLOBAL const uint8_t *mask, GLOBAL const uint8_t *sinks, GLOBAL const uint8_t *slopes,
                             GLOBAL const uint8_t *positions, GLOBAL uint8_t *workspace, GLOBAL uint8_t *faults,
                             PARAMETERS(gpu_attention))
{
    SHARED query tile[TILE];
    SHARED float scores[TILE * GROUP_SIZE]; /* which at the end holds a run of each thread */
    SHARED int64_t value_starts[GROUP_SIZE];
    SHARED float scratch[GROUP_SIZE];
    SHARED float fades[TILE], mosts[TILE], totals[TILE];

    int64_t group = p.header.first_group + GROUP, stretches = divide_up(p.value_width, p.value_lanes * GPU_RUN);
    int64_t first_column = group % stretches * p.value_lanes * GPU_RUN, split = group / stretches % p.splits;
    int64_t key_head = group / stretches / p.splits % p.key_heads, number = group / stretches / p.splits / p.key_heads;
    if (THREAD < TILE)
        tile[THREAD] = find_query(p, ranges, slopes, positions, faults, key_head, number * TILE + THREAD);
    BARRIER();

    int own = THREAD / TEAM, lane = THREAD % TEAM;
    float most = p.sinks.offset != GPU_ABSENT && split == 0 ? ELEMENT(float, sinks, tile[own].head) : -INFINITY;
    float total = lane == 0 ? weigh(most, most) : 0;
    run_of_floats sums[TILE] = {{{0}}};
    for (int first = 0; first < TILE;) {
        stretch seen = find_stretch(tile, first, split, p.splits);
        for (int64_t block = seen.begin; block < seen.end; block += GROUP_SIZE) {
            int64_t key = block + THREAD, slot = key % p.page_size;
            int64_t reader = find_biases(p, mask, tile, first, seen, key, scores + THREAD);
            int64_t page = reader < 0 ? -1 : find_page(p, pages, faults, reader, seen.sequence, key);
            bool used = page >= 0 &&
                        score_key(p, queries, keys + cache_start(p.keys, page, slot, key_head), tile, scores + THREAD);
            value_starts[THREAD] = used ? cache_start(p.values, page, slot, key_head) : GPU_ABSENT;
            BARRIER();

            LOCAL float *own_scores = scores + own * GROUP_SIZE;
            float highest = most;
            for (int i = lane; i < GROUP_SIZE; i += TEAM) highest = fmax(highest, own_scores[i]);
            highest = group_max(scratch, THREAD, TEAM, highest);
            float fade = weigh(most, highest);
            most = highest;
            total *= fade;
            for (int i = lane; i < GROUP_SIZE; i += TEAM) total += own_scores[i] = weigh(own_scores[i], most);
            if (lane == 0) fades[own] = fade;
            BARRIER();

            int64_t column = first_column + (THREAD & (p.value_lanes - 1)) * GPU_RUN;
            add_values(p, values, value_starts, scores, fades, THREAD, column, sums);
            BARRIER();
        }
        first = seen.next_query;
    }

    total = group_sum(scratch, THREAD, TEAM, total);
    if (lane == 0) {
        mosts[own] = most;
        totals[own] = total;
    }
    for (int i = 0; i < TILE; i++) {
        share_run(scores + THREAD * GPU_RUN, sums, TILE, i);
        BARRIER();
        if (tile[i].row < p.rows)
            store_query(p, result, workspace, scores, THREAD, tile[i].row * p.heads + tile[i].head, split, first_column,
                        mosts[i], totals[i]);
        BARRIER();
    }
}
