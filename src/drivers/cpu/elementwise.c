/* The ops that treat each element alone. One loop walks their operands, and each op supplies a piece of a row. */
#include "drivers/cpu/span.h"

#include "device/conventions.h"

enum { MOST_VIEWS = 4 };

/* spans[0] is the result. `first` is the piece's place in its row. */
typedef void piece_function(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count);

typedef struct mapping {
    const cpu_step *step;
    piece_function *function;
    int view_count;
    cpu_view views[MOST_VIEWS]; /* of one shape */
    int64_t pieces_in_row;
} mapping;

/* Whether every view steps from one position of `outer` to the next as if `inner` went on. */
static bool can_merge(const mapping *map, int outer, int inner, bool inner_is_last)
{
    for (int i = 0; i < map->view_count; i++) {
        const cpu_view *view = &map->views[i];
        int64_t steps = view->shape[inner] / (inner_is_last ? view->type->info.block_size : 1);
        if (view->strides[outer] != steps * view->strides[inner]) return false;
    }
    return true;
}

/* Makes rows as long as the strides allow. Merged axes are left with a size of 1. */
static void merge_axes(mapping *map)
{
    int last = map->views[0].rank - 1;
    for (int outer = last - 1, inner = last; outer >= 0; outer--) {
        bool inner_is_idle = map->views[0].shape[inner] == 1;
        if (map->views[0].shape[outer] == 1) continue;
        if (!inner_is_idle && !can_merge(map, outer, inner, inner == last)) {
            inner = outer;
            continue;
        }
        for (cpu_view *view = map->views; view < map->views + map->view_count; view++) {
            if (inner_is_idle) view->strides[inner] = view->strides[outer];
            view->shape[inner] *= view->shape[outer];
            view->shape[outer] = 1;
        }
    }
}

static void map_pieces(const void *job, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const mapping *map = job;
    for (int64_t piece = first; piece < end; piece++) {
        int64_t column = piece % map->pieces_in_row * CPU_PIECE;
        cpu_span spans[MOST_VIEWS];
        for (int i = 0; i < map->view_count; i++)
            spans[i] = cpu_span_from(cpu_row_span(&map->views[i], piece / map->pieces_in_row), column);
        map->function(map->step, spans, column, weft_min(CPU_PIECE, cpu_columns(map->views) - column));
    }
}

static void map_over(const cpu_step *step, piece_function *function, const cpu_view *result, const cpu_view *sources,
                     int source_count)
{
    mapping map = {.step = step, .function = function, .view_count = 1 + source_count, .views = {*result}};
    for (int i = 0; i < source_count; i++) map.views[1 + i] = sources[i];
    merge_axes(&map);
    map.pieces_in_row = weft_ceil_div(cpu_columns(map.views), CPU_PIECE);
    int64_t pieces = cpu_rows(map.views) * map.pieces_in_row;
    if (step->op == WEFT_OP_WRITE && cpu_may_overlap_itself(result)) map_pieces(&map, 0, pieces, 0);
    else cpu_share(step->pool, pieces, weft_min(CPU_PIECE, cpu_columns(map.views)), map_pieces, &map);
}

static void fill_piece(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count)
{
    (void)first;
    int64_t integer = weft_filling_integer(step->attributes);
    float number = (float)step->attributes->value;
    cpu_span value = cpu_holds_integers(spans[0]) ? (cpu_span){weft_type_lookup(WEFT_I64), (uint8_t *)&integer, 0}
                                                  : (cpu_span){weft_type_lookup(WEFT_F32), (uint8_t *)&number, 0};
    cpu_convert(step->kernels, spans[0], value, count);
}

static void arange_piece(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count)
{
    int64_t values[CPU_PIECE];
    for (int64_t i = 0; i < count; i++) values[i] = weft_dim_value(step->attributes->first, step->values) + first + i;
    cpu_store_integers(step->kernels, spans[0], count, values);
}

static void copy_piece(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count)
{
    (void)first;
    cpu_convert(step->kernels, spans[0], spans[1], count);
}

static void unary_piece(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count)
{
    (void)first;
    float buffer[CPU_PIECE];
    float *result = cpu_floats_or(spans[0], buffer);
    step->kernels->unary(step->attributes->function, cpu_load_floats(step->kernels, spans[1], count, buffer), result,
                         count);
    cpu_store_floats(step->kernels, spans[0], count, result);
}

static int64_t combine_integers(weft_binary_function function, int64_t a, int64_t b)
{
    switch (function) {
    case WEFT_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case WEFT_SUB: return (int64_t)((uint64_t)a - (uint64_t)b);
    case WEFT_MUL: return (int64_t)((uint64_t)a * (uint64_t)b);
    case WEFT_MINIMUM: return weft_min(a, b);
    case WEFT_MAXIMUM: return weft_max(a, b);
    case WEFT_EQUAL: return a == b;
    case WEFT_LESS: return a < b;
    default: return a <= b;
    }
}

static void binary_piece(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count)
{
    (void)first;
    weft_binary_function function = step->attributes->function;
    if (cpu_holds_integers(spans[0])) {
        int64_t values[CPU_PIECE];
        for (int64_t i = 0; i < count; i++) {
            int64_t value = combine_integers(function, cpu_integer_at(spans[1], i), cpu_integer_at(spans[2], i));
            values[i] = spans[0].type->info.type == WEFT_I32 ? (int32_t)value : value;
        }
        cpu_store_integers(step->kernels, spans[0], count, values);
        return;
    }
    float buffers[2][CPU_PIECE];
    float *result = cpu_floats_or(spans[0], buffers[0]);
    step->kernels->binary(function, cpu_load_floats(step->kernels, spans[1], count, buffers[0]),
                          cpu_load_floats(step->kernels, spans[2], count, buffers[1]), result, count);
    cpu_store_floats(step->kernels, spans[0], count, result);
}

static void select_piece(const cpu_step *step, const cpu_span *spans, int64_t first, int64_t count)
{
    (void)first;
    float buffer[CPU_PIECE];
    const float *conditions = cpu_load_floats(step->kernels, spans[1], count, buffer);
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
        bool holds = conditions[begin] != 0;
        while (end < count && (conditions[end] != 0) == holds) end++;
        cpu_convert(step->kernels, cpu_span_from(spans[0], begin), cpu_span_from(spans[holds ? 2 : 3], begin),
                    end - begin);
    }
}

void cpu_fill(const cpu_step *step)
{
    map_over(step, fill_piece, &step->result, NULL, 0);
}

void cpu_arange(const cpu_step *step)
{
    map_over(step, arange_piece, &step->result, NULL, 0);
}

void cpu_copy(const cpu_step *step)
{
    map_over(step, copy_piece, &step->result, step->sources, 1);
}

void cpu_concat(const cpu_step *step)
{
    int axis = step->attributes->axis;
    cpu_view part = step->result;
    for (int i = 0; i < 2; i++) {
        part.shape[axis] = step->sources[i].shape[axis];
        if (part.shape[axis]) map_over(step, copy_piece, &part, &step->sources[i], 1);
        part.data += part.shape[axis] * part.strides[axis];
    }
}

void cpu_unary(const cpu_step *step)
{
    map_over(step, unary_piece, &step->result, step->sources, 1);
}

void cpu_binary(const cpu_step *step)
{
    map_over(step, binary_piece, &step->result, step->sources, 2);
}

void cpu_select(const cpu_step *step)
{
    map_over(step, select_piece, &step->result, step->sources, 3);
}
