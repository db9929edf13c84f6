/* Attention over every kind of cache, range and option. */
#include "operands.h"

#include "base/memory.h"

typedef enum pattern {
    CAUSAL,    /* the rows are the last positions of one sequence */
    WINDOW,    /* the same, but each sees only the last third */
    WHOLE,     /* every row sees all of one sequence */
    BATCHED,   /* runs of five causal rows, each in another sequence */
    SCATTERED, /* any range of any sequence, and some empty */
    PATTERN_COUNT
} pattern;

typedef struct scene {
    weft_type key_type, value_type;
    int64_t heads, key_heads, key_width, value_width;
    int64_t sequences, length;
    int64_t page_size; /* 0 for no page table */
    pattern ranges;
    form layout;
} scene;

typedef struct operands {
    array *queries, *keys, *values, *ranges;
    attention_extras extras;
} operands;

static scene small_scene(weft_type type)
{
    return (scene){type, type, 4, 2, 32, 32, .sequences = 2, .length = 70};
}

static array *ranges_of(const scene *s)
{
    array *ranges = zeros(WEFT_I32, SIZES(ROWS, 3));
    int64_t rows = resolve(ROWS);
    for (int64_t row = 0; row < rows; row++) {
        int64_t sequence = s->sequences - 1, begin = 0, end = s->length - (rows - 1 - row) % s->length;
        if (s->ranges == WINDOW && end > s->length / 3) begin = end - s->length / 3;
        if (s->ranges == WHOLE) end = s->length;
        if (s->ranges == BATCHED) sequence = row / 5 % s->sequences;
        if (s->ranges == SCATTERED) {
            sequence = random_between(&current->random, 0, s->sequences - 1);
            begin = random_between(&current->random, 0, s->length);
            end = row % 4 == 1 ? begin : random_between(&current->random, begin, s->length);
        }
        memcpy(ranges->values + 3 * row, (double[]){(double)sequence, (double)begin, (double)end}, 3 * sizeof(double));
    }
    return ranges;
}

/* Pages in no order, of which the sequences share their first. */
static array *page_table(const scene *s, int64_t page_count)
{
    array *table = uniform(WEFT_I32, SIZES(s->sequences, page_count / s->sequences), 0, (double)page_count - 1);
    for (int64_t i = 0; i < table->count; i += last_size(table)) table->values[i] = (double)page_count - 1;
    return table;
}

static array *cache(const scene *s, weft_type type, int64_t page_count, int64_t width)
{
    int64_t page_size = s->page_size ? s->page_size : s->length;
    sizes shape = SIZES(page_count, page_size, s->key_heads, width);
    if (page_count == 1 && !s->page_size) shape = SIZES(page_size, s->key_heads, width);
    if (s->layout == DENSE) return weight(random_weights(type, shape));
    return laid_out(is_kind(type, WEFT_QUANTIZED) ? PADDED : s->layout, weight, uniform(type, shape, -1, 1));
}

static operands stage(scene s)
{
    int64_t page_count = s.sequences * (s.page_size ? (s.length + s.page_size - 1) / s.page_size : 1);
    operands in = {0};
    in.queries = laid_out(s.layout, input, uniform(WEFT_F32, SIZES(ROWS, s.heads, s.key_width), -4, 4));
    in.keys = cache(&s, s.key_type, page_count, s.key_width);
    in.values = cache(&s, s.value_type, page_count, s.value_width);
    in.ranges = laid_out(s.layout, input, ranges_of(&s));
    if (s.page_size) in.extras.pages = laid_out(s.layout, input, page_table(&s, page_count));
    return in;
}

static void expect_attention(operands in)
{
    expect(attention(in.queries, in.keys, in.values, in.ranges, in.extras));
}

TRIAL(each_pattern_over_each_page_size)
{
    EACH_BELOW(ranges, PATTERN_COUNT);
    EACH(page_size, 0, 1, 5, 16, 64, 100);
    ANY(type, WEFT_F32, WEFT_F16, WEFT_BF16, WEFT_Q8_0);
    ANY(sequences, 1, 3);
    RERUN(1, 2, 0, 17, 67);
    scene s = small_scene(type);
    s.ranges = ranges;
    s.page_size = page_size;
    s.sequences = sequences;
    expect_attention(stage(s));
}

TRIAL(each_type_of_key_and_value)
{
    EACH_TYPE(type, FLOATS | QUANTIZED);
    EACH(value_type, type, WEFT_F16, WEFT_Q8_0);
    ANY(page_size, 0, 16);
    RERUN(1, 11);
    expect_attention(stage((scene){type, value_type, 2, 1, whole_blocks(type, 64), whole_blocks(value_type, 96),
                                   .sequences = 1, .length = 37, .page_size = page_size}));
}

TRIAL(heads_share_keys_in_groups)
{
    EACH(group, 1, 2, 3, 4, 5, 8, 9, 25, 101);
    EACH(key_heads, 1, 3);
    ANY(ranges, CAUSAL, BATCHED, SCATTERED);
    RERUN(1, 7);
    expect_attention(stage((scene){WEFT_F16, WEFT_F16, group * key_heads, key_heads, 16, 16, .sequences = 2,
                                   .length = 21, .page_size = 8, .ranges = ranges}));
}

TRIAL(odd_and_unequal_widths)
{
    EACH_TYPE(type, FLOATS);
    EACH(key_width, 0, 1, 7, 8, 9, 24, 80, 128, 259);
    EACH_BELOW(equal, 2);
    ANY(other_width, 1, 3, 15, 17, 40, 72, 300);
    RERUN(1, 9);
    expect_attention(
        stage((scene){type, type, 2, 1, key_width, equal ? key_width : other_width, .sequences = 1, .length = 35}));
}

TRIAL(ranges_end_at_and_around_each_tile)
{
    EACH(length, 1, 7, 8, 9, 16, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513);
    ANY(page_size, 0, 16, 48);
    RERUN(1, 10);
    expect_attention(stage((scene){WEFT_F16, WEFT_F16, 2, 1, 16, 16, 1, length, .page_size = page_size}));
}

TRIAL(long_ranges)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_Q8_0);
    EACH(ranges, CAUSAL, WINDOW, SCATTERED);
    ANY(length, 1031, 2100, 4500);
    ANY(page_size, 0, 32, 256);
    RERUN(1, 2, ranges == WINDOW ? 17 : 7);
    operands in = stage((scene){type, type, 4, 2, 32, 32, 1, length, .page_size = page_size, .ranges = ranges});
    expect_attention(in);
    /* A sink counts once, into however many parts a range is cut. */
    in.extras.sinks = input(uniform(WEFT_F32, SIZES(4), 5, 9));
    expect_attention(in);
}

TRIAL(one_row_over_a_long_range)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_BF16, WEFT_Q8_0);
    EACH(group, 1, 2, 3, 4, 7, 8, 9);
    ANY(least_width, 32, 40, 96);
    ANY(length, 257, 450, 643);
    ANY(page_size, 0, 6, 128);
    RERUN(1);
    int64_t width = whole_blocks(type, least_width);
    expect_attention(stage((scene){type, type, 2 * group, 2, width, width, 1, length, .page_size = page_size}));
}

TRIAL(operands_in_any_layout)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_Q8_0);
    EACH(layout, PADDED, REVERSED, STEPPED);
    EACH(page_size, 0, 16);
    RERUN(1, 9);
    scene s = small_scene(type);
    s.layout = layout;
    s.page_size = page_size;
    s.ranges = BATCHED;
    expect_attention(stage(s));
}

TRIAL(caches_may_keep_each_head_together)
{
    RERUN(1, 9);
    operands in = stage(small_scene(WEFT_F16));
    array *both = state(uniform(WEFT_F16, SIZES(2, 2, 70, 64), -1, 1));
    in.keys = transpose(slice(both, -1, 0, 32), 1, 2);
    in.values = transpose(slice(both, -1, 32, 64), 1, 2);
    expect_attention(in);
}

/* Holes, a long closed stretch at the start, and one row that is closed throughout. */
static array *mask_of(weft_type type, int64_t positions)
{
    array *mask = uniform(type, SIZES(ROWS, positions), -3, 3);
    for (int64_t i = 0; i < mask->count; i++) {
        int64_t row = i / positions;
        if (mask->values[i] < -2 || row == 3 || (row % 2 == 0 && i % positions < positions * 7 / 8))
            mask->values[i] = -INFINITY;
    }
    return mask;
}

TRIAL(every_combination_of_options)
{
    EACH(scaled, false, true);
    EACH(capped, false, true);
    EACH(mask_type, -1, WEFT_F32, WEFT_F16);
    EACH(sinks, false, true);
    EACH(slopes, false, true);
    ANY(ranges, CAUSAL, WHOLE, SCATTERED);
    ANY(layout, DENSE, DENSE, PADDED, REVERSED, STEPPED);
    ANY(page_size, 0, 16);
    ANY(length, 80, 80, 320);
    RERUN(1, 9);
    operands in = stage((scene){WEFT_F16, WEFT_F16, 4, 2, 16, 16, 2, length, .page_size = page_size, .ranges = ranges});
    if (scaled) in.extras.scale = capped ? 0.7F : -0.1F;
    if (capped) in.extras.softcap = scaled ? 1.5F : 30;
    if (mask_type >= 0) in.extras.mask = laid_out(layout, input, mask_of(mask_type, length));
    if (sinks) in.extras.sinks = laid_out(layout, weight, uniform(WEFT_F32, SIZES(4), -2, 6));
    if (slopes) {
        in.extras.slopes = laid_out(layout, weight, uniform(WEFT_F32, SIZES(4), 0, 0.25));
        in.extras.positions = laid_out(layout, input, uniform(WEFT_I32, SIZES(ROWS), 0, (double)length));
    }
    expect_attention(in);
}

TRIAL(scores_far_from_zero_do_not_overflow)
{
    EACH(factor, 30, -30);
    EACH(length, 40, 600);
    RERUN(1, 9);
    operands in = stage((scene){WEFT_F32, WEFT_F32, 2, 1, 8, 8, .sequences = 1, .length = length});
    in.queries = input(uniform(WEFT_F32, SIZES(ROWS, 2, 8), 1, 2));
    in.keys = input(uniform(WEFT_F32, SIZES(length, 1, 8), 1, 2));
    in.extras.scale = (float)factor;
    expect_attention(in);
}

TRIAL(what_lies_outside_a_range_has_no_effect)
{
    EACH_TYPE(type, FLOATS);
    RERUN(1, 9);
    operands in = stage((scene){type, type, 2, 1, 16, 16, .sequences = 1, .length = 50});
    array *both = uniform(type, SIZES(50, 1, 16), -1, 1);
    for (int64_t i = 0; i < both->count; i++)
        if (i / 16 < 5 || (i / 16 >= 21 && i / 16 < 26) || i / 16 >= 43)
            both->values[i] *= type == WEFT_F16 ? 65504 : 3e38;
    in.keys = in.values = input(both);
    in.ranges = input(listed(WEFT_I32, SIZES(ROWS, 3), LIST(double, 0, 5, 21, 0, 26, 43)));
    expect_attention(in);
}

TRIAL(rows_see_what_was_just_cached)
{
    EACH(type, WEFT_F32, WEFT_F16, WEFT_Q8_0);
    RERUN(1, 9);
    operands in = stage((scene){type, type, 4, 2, 32, 32, .sequences = 1, .length = 48, .page_size = 16});
    array *slots = input(uniform(WEFT_I32, SIZES(ROWS), 32, 47)), **caches[] = {&in.keys, &in.values};
    for (size_t i = 0; i < WEFT_COUNT(caches); i++) {
        array *flat = reshape(state(uniform(type, SIZES(3, 16, 2, 32), -1, 1)), SIZES(48, 2, 32));
        *caches[i] = scatter_rows(flat, input(uniform(WEFT_F32, SIZES(ROWS, 2, 32), -1, 1)), slots);
    }
    expect_attention(in);
}

TRIAL(a_bad_range_or_page_fails_one_run)
{
    /* The field of a range (3 for a page), and what it becomes. */
    const int64_t faults[][2] = {{0, -1}, {0, 2},         {0, INT32_MAX}, {1, -1}, {1, INT32_MIN}, {2, 81},
                                 {2, -1}, {2, INT32_MAX}, {3, -1},        {3, 10}, {3, INT32_MAX}};
    EACH_BELOW(fault, WEFT_COUNT(faults));
    EACH(page_size, 0, 16);
    EACH(rows, 1, 20);
    RERUN(3, rows, 3);
    bool of_page = faults[fault][0] == 3;
    operands in = stage((scene){WEFT_F16, WEFT_F16, 2, 1, 8, 8, 2, 80, .page_size = of_page ? 16 : page_size});
    expect_attention(in);
    if (of_page) spoil(in.extras.pages, 9, faults[fault][1]);
    else spoil(in.ranges, 3 * (rows - 1) + faults[fault][0], faults[fault][1]);
}

TRIAL(a_range_past_the_mask_fails_one_run)
{
    RERUN(2, 2, 2);
    operands in = stage(small_scene(WEFT_F32));
    in.ranges = input(listed(WEFT_I32, SIZES(ROWS, 3), LIST(double, 0, 0, 40)));
    in.extras.mask = input(uniform(WEFT_F32, SIZES(ROWS, 40), -1, 1));
    expect_attention(in);
    spoil(in.ranges, 5, 41);
}

TRIAL(only_the_pages_in_some_range_must_exist)
{
    RERUN(2, 2, 2);
    operands in = stage((scene){WEFT_F16, WEFT_F16, 2, 1, 8, 8, .sequences = 1, .length = 80, .page_size = 16});
    in.extras.pages = input(listed(WEFT_I32, SIZES(1, 5), LIST(double, 3, INT32_MAX, -1, 1, INT32_MIN)));
    in.ranges = input(listed(WEFT_I32, SIZES(ROWS, 3), LIST(double, 0, 48, 64, 0, 2, 16)));
    expect_attention(in);
    /* Behind the first row's range, and seen by the second alone. */
    spoil(in.extras.pages, 0, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pattern_over_each_page_size),
        cmocka_unit_test(each_type_of_key_and_value),
        cmocka_unit_test(heads_share_keys_in_groups),
        cmocka_unit_test(odd_and_unequal_widths),
        cmocka_unit_test(ranges_end_at_and_around_each_tile),
        cmocka_unit_test(long_ranges),
        cmocka_unit_test(one_row_over_a_long_range),
        cmocka_unit_test(operands_in_any_layout),
        cmocka_unit_test(caches_may_keep_each_head_together),
        cmocka_unit_test(every_combination_of_options),
        cmocka_unit_test(scores_far_from_zero_do_not_overflow),
        cmocka_unit_test(what_lies_outside_a_range_has_no_effect),
        cmocka_unit_test(rows_see_what_was_just_cached),
        cmocka_unit_test(a_bad_range_or_page_fails_one_run),
        cmocka_unit_test(a_range_past_the_mask_fails_one_run),
        cmocka_unit_test(only_the_pages_in_some_range_must_exist),
    };
    return RUN_TRIALS(tests);
}
