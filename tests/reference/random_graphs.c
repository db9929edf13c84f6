/* A program for any ggml 0.12.0. It computes seeded graphs full of views, writes in place and calls of its own
 * functions, and writes each graph's results to a file: a 64-bit count, and that many floats.
 * Usage: random_graphs context|allocator|scheduler|reserved|watched DEVICE GRAPHS FILE */
#include "ggml-backend.h"
#include "ggml-cpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 14, MOST_ELEMENTS = 4096 };

typedef struct ggml_tensor tensor;

static uint64_t state;
static struct ggml_context *leaves, *nodes;
static tensor *made[STEPS + 1];
static int made_count;

static int below(int64_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (uint64_t)limit);
}

static int size_up_to(int64_t most)
{
    return 1 + below(most);
}

#define LEAF(...) leaf(GGML_TYPE_F32, (int64_t[GGML_MAX_DIMS]){__VA_ARGS__})
#define TYPED_LEAF(type, ...) leaf(GGML_TYPE_##type, (int64_t[GGML_MAX_DIMS]){__VA_ARGS__})

static tensor *leaf(enum ggml_type type, int64_t *sizes)
{
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) sizes[axis] += !sizes[axis];
    return ggml_new_tensor(leaves, type, GGML_MAX_DIMS, sizes);
}

/* A list of indices counts down to 0. A mask hides both ends of each row, and may hide a place between. */
static void fill(tensor *own)
{
    char *bytes = malloc(ggml_nbytes(own));
    int begin = 0, end = 0;
    for (int64_t i = 0; i < ggml_nelements(own); i++) {
        int64_t column = i % own->ne[0];
        if (!column) end = (begin = below(own->ne[0])) + 1 + below(own->ne[0]);
        float value = (float)(below(257) - 128) / 128;
        bool is_hidden = column < begin || column >= end || (column > begin && !below(4));
        if (is_hidden && strcmp(own->name, "mask") == 0) value = -INFINITY;
        if (own->type == GGML_TYPE_I32) ((int32_t *)bytes)[i] = (int32_t)(own->ne[0] - 1 - column);
        else if (own->type == GGML_TYPE_F16) ((ggml_fp16_t *)bytes)[i] = ggml_fp32_to_fp16(value);
        else ((float *)bytes)[i] = value;
    }
    if (own->buffer) ggml_backend_tensor_set(own, bytes, 0, ggml_nbytes(own));
    else memcpy(own->data, bytes, ggml_nbytes(own));
    free(bytes);
}

/* ggml's own test of that overlooks axes of one element, which some of its kernels do not. */
static tensor *dense(tensor *x)
{
    bool is_plain = ggml_is_contiguous(x) && x->nb[0] == sizeof(float) &&
                    x->nb[1] == ggml_row_size(x->type, x->ne[0]) && x->nb[2] == x->nb[1] * (size_t)x->ne[1] &&
                    x->nb[3] == x->nb[2] * (size_t)x->ne[2];
    return is_plain ? x : ggml_cont(nodes, x);
}

static tensor *in_rows(tensor *x)
{
    return x->nb[0] == sizeof(float) && !ggml_is_permuted(x) ? x : ggml_cont(nodes, x);
}

/* An earlier tensor that repeats to x's shape without sharing its memory, or else a new one. */
static tensor *partner(const tensor *x)
{
    const tensor *owner = x->view_src ? x->view_src : x;
    for (int i = 0; i < made_count; i++)
        if (ggml_can_repeat(made[i], x) && made[i] != owner && made[i]->view_src != owner && below(2))
            return in_rows(made[i]);
    return LEAF(x->ne[0], below(2) ? x->ne[1] : 1);
}

static tensor *part_of(tensor *x)
{
    x = in_rows(x);
    int64_t sizes[GGML_MAX_DIMS];
    size_t offset = 0;
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) {
        sizes[axis] = below(2) ? x->ne[axis] : size_up_to(x->ne[axis]);
        offset += (size_t)below(x->ne[axis] - sizes[axis] + 1) * x->nb[axis];
    }
    return ggml_view_4d(nodes, x, sizes[0], sizes[1], sizes[2], sizes[3], x->nb[1], x->nb[2], x->nb[3], offset);
}

static tensor *rearrange(tensor *x)
{
    switch (below(5)) {
    case 0: return ggml_transpose(nodes, x);
    case 1: return ggml_permute(nodes, x, 0, 2, 1, 3);
    case 2: return ggml_permute(nodes, x, 2, 0, 3, 1);
    case 3: return ggml_reshape_2d(nodes, dense(x), x->ne[0] * x->ne[1], x->ne[2] * x->ne[3]);
    default: return part_of(x);
    }
}

static tensor *change_in_place(tensor *x)
{
    tensor *part = part_of(x);
    switch (below(6)) {
    case 0: return ggml_scale_inplace(nodes, dense(x), -0.5F);
    case 1: return ggml_tanh_inplace(nodes, dense(x));
    case 2: return ggml_add_inplace(nodes, part, partner(part));
    case 3: return ggml_cpy(nodes, LEAF(ggml_nelements(part)), part);
    case 4: return ggml_cpy(nodes, ggml_neg(nodes, dense(part)), part);
    default:
        return ggml_set_rows(nodes, part, LEAF(part->ne[0], part->ne[1], part->ne[2], part->ne[3]),
                             TYPED_LEAF(I32, part->ne[1]));
    }
}

static tensor *change_part(tensor *x)
{
    static __typeof__(ggml_set) *const builders[] = {ggml_set, ggml_set_inplace, ggml_acc, ggml_acc_inplace};
    x = dense(x);
    const tensor *place = part_of(x);
    return builders[below(4)](nodes, x, LEAF(place->ne[0], place->ne[1], place->ne[2], place->ne[3]), x->nb[1],
                              x->nb[2], x->nb[3], place->view_offs - x->view_offs);
}

static tensor *by_element(tensor *x)
{
    x = in_rows(x);
    switch (below(6)) {
    case 0: return ggml_add(nodes, x, partner(x));
    case 1: return ggml_mul(nodes, x, partner(x));
    case 2: return ggml_relu(nodes, dense(x));
    case 3: return ggml_expm1(nodes, ggml_tanh(nodes, dense(x)));
    case 4: return ggml_xielu(nodes, ggml_tanh(nodes, dense(x)), 0.3F, -0.6F, 0.5F, -0.1F);
    default: return ggml_concat(nodes, x, x, below(GGML_MAX_DIMS));
    }
}

static tensor *along_rows(tensor *x)
{
    x = in_rows(x);
    switch (below(7)) {
    case 0: return ggml_mul(nodes, ggml_rms_norm(nodes, x, 0.25F), LEAF(x->ne[0]));
    case 1: return ggml_add(nodes, ggml_mul(nodes, ggml_norm(nodes, x, 0.25F), LEAF(x->ne[0])), LEAF(x->ne[0]));
    case 2: return ggml_cumsum(nodes, dense(x));
    case 3: return ggml_diag_mask_zero(nodes, dense(x), below(3));
    case 4: return ggml_soft_max_inplace(nodes, ggml_diag_mask_inf_inplace(nodes, ggml_cont(nodes, x), below(3)));
    case 5: return ggml_diag(nodes, ggml_cont(nodes, ggml_transpose(nodes, ggml_sum_rows(nodes, x))));
    default: return ggml_get_rows(nodes, x, TYPED_LEAF(I32, x->ne[1], x->ne[2], x->ne[3]));
    }
}

static tensor *multiply(tensor *x)
{
    x = in_rows(x);
    switch (below(3)) {
    case 0: x = ggml_mul_mat(nodes, LEAF(x->ne[0], size_up_to(40)), x); break;
    case 1: x = ggml_out_prod(nodes, LEAF(size_up_to(6), x->ne[1]), x); break;
    default: x = ggml_tri(nodes, ggml_mul_mat(nodes, x, x), below(4));
    }
    return ggml_tanh(nodes, ggml_add(nodes, x, partner(x)));
}

/* Two attentions share a mask, in which each row has its own first and last key. */
static tensor *attend(tensor *x)
{
    int64_t width = x->ne[0], keys = size_up_to(150), sequences = below(2) ? x->ne[3] : 1;
    x = ggml_concat(nodes, ggml_tanh(nodes, dense(x)), LEAF(width, 8, x->ne[2], x->ne[3]), 1);
    tensor *mask = ggml_set_name(TYPED_LEAF(F16, keys, x->ne[1], 1, below(2) ? x->ne[3] : 1), "mask");
    tensor *shares = ggml_soft_max_ext(nodes, ggml_mul_mat(nodes, LEAF(width, keys, 1, sequences), x), mask, 0.25F, 0);
    x = ggml_mul_mat(nodes, LEAF(keys, width, 1, sequences), shares);
    sequences = x->ne[3];
    return ggml_flash_attn_ext(nodes, x, LEAF(width, keys, 1, sequences), LEAF(width, keys, 1, sequences), mask, 0.5F,
                               0, 0);
}

static tensor *in_windows(tensor *x)
{
    int side = size_up_to(3);
    x = ggml_reshape_3d(nodes, dense(x), x->ne[0], x->ne[1], x->ne[2] * x->ne[3]);
    tensor *windows = ggml_win_part(nodes, x, side);
    if (below(2)) return ggml_win_unpart(nodes, ggml_cumsum(nodes, windows), (int)x->ne[1], (int)x->ne[2], side);
    tensor *table =
        ggml_cast(nodes, ggml_get_rel_pos(nodes, TYPED_LEAF(F16, x->ne[0], 2 * side - 1), side, side), GGML_TYPE_F32);
    tensor *biases = ggml_mul_mat(nodes, table, windows);
    tensor *rows = ggml_reshape_3d(nodes, windows, x->ne[0], (int64_t)side * side, windows->ne[3]);
    return (below(2) ? ggml_add_rel_pos : ggml_add_rel_pos_inplace)(
        nodes, ggml_mul_mat(nodes, rows, rows), biases, ggml_neg(nodes, ggml_sqr(nodes, ggml_tanh(nodes, biases))));
}

/* Adds to what `user` points at a different multiple of each source. */
static void blend(tensor *result, int task, int tasks, void *user)
{
    for (int64_t i = task; i < ggml_nelements(result); i += tasks) {
        float sum = *(float *)user;
        for (int source = 0; result->src[source]; source++)
            sum += ((float *)result->src[source]->data)[i] / (float)(2 + source);
        ((float *)result->data)[i] = sum;
    }
}

static void blend_one(tensor *result, const tensor *x, int task, int tasks, void *user)
{
    if (x == result->src[0]) blend(result, task, tasks, user);
}

static void blend_two(tensor *result, const tensor *x, const tensor *y, int task, int tasks, void *user)
{
    if (y == result->src[1]) blend_one(result, x, task, tasks, user);
}

static void blend_three(tensor *result, const tensor *x, const tensor *y, const tensor *z, int task, int tasks,
                        void *user)
{
    if (z == result->src[2]) blend_two(result, x, y, task, tasks, user);
}

static tensor *call_back(tensor *x)
{
    static float added = 0.125F;
    x = ggml_cont(nodes, x);
    tensor *all[] = {x, ggml_neg(nodes, x), ggml_relu(nodes, x)};
    int tasks = below(2) ? GGML_N_TASKS_MAX : 1;
    switch (below(5)) {
    case 0: return ggml_map_custom1(nodes, x, blend_one, tasks, &added);
    case 1: return ggml_map_custom1_inplace(nodes, x, blend_one, tasks, &added);
    case 2: return ggml_map_custom2(nodes, x, all[1], blend_two, tasks, &added);
    case 3: return ggml_map_custom3(nodes, x, all[1], all[2], blend_three, tasks, &added);
    default: return ggml_custom_4d(nodes, GGML_TYPE_F32, ggml_nelements(x), 1, 1, 1, all, 3, blend, tasks, &added);
    }
}

static struct ggml_cgraph *build(tensor **results, int *result_count)
{
    static tensor *(*const recipes[])(tensor *) = {
        rearrange,  rearrange,  rearrange, change_in_place, change_in_place, change_part, by_element, by_element,
        along_rows, along_rows, multiply,  multiply,        attend,          in_windows,  call_back};
    struct ggml_cgraph *graph = ggml_new_graph(nodes);
    made[0] = LEAF(size_up_to(9), size_up_to(5), size_up_to(3), size_up_to(2));
    for (made_count = 1; made_count <= STEPS; made_count++) {
        tensor *x = made[below(2) ? made_count - 1 : below(made_count)];
        if (ggml_nelements(x) > MOST_ELEMENTS || x->ne[1] > 64) x = made[0];
        /* A step reads what earlier ones left, whether or not it depends on them. */
        ggml_build_forward_expand(graph, made[made_count] = recipes[below(sizeof recipes / sizeof *recipes)](x));
        if (below(3) && made_count < STEPS) continue;
        tensor *result = results[(*result_count)++] = ggml_cont(nodes, made[made_count - below(2) * below(made_count)]);
        ggml_set_output(result);
        ggml_build_forward_expand(graph, result);
    }
    return graph;
}

static bool watch_some(tensor *node, bool is_asking, void *user)
{
    (void)user;
    return !is_asking || ggml_nelements(node) % 3 == 0;
}

static void write_results(tensor **results, int count, FILE *file)
{
    int64_t elements = 0;
    for (int i = 0; i < count; i++) elements += ggml_nelements(results[i]);
    fwrite(&elements, sizeof elements, 1, file);
    for (int i = 0; i < count; i++) {
        size_t bytes = ggml_nbytes(results[i]);
        void *copy = results[i]->buffer ? malloc(bytes) : NULL;
        if (copy) ggml_backend_tensor_get(results[i], copy, 0, bytes);
        fwrite(copy ? copy : results[i]->data, 1, bytes, file);
        free(copy);
    }
}

int main(int count, char **words)
{
    if (count != 5) return 2;
    ggml_backend_load_all();
    bool in_context = strcmp(words[1], "context") == 0,
         is_scheduled = !in_context && strcmp(words[1], "allocator") != 0;
    ggml_backend_t backends[] = {ggml_backend_init_by_name(words[2], NULL), ggml_backend_cpu_init()};
    FILE *file = backends[0] ? fopen(words[4], "wb") : NULL;
    if (!file) return 1;
    ggml_backend_cpu_set_n_threads(backends[1], 1);
    ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    ggml_backend_sched_t scheduler = ggml_backend_sched_new(backends, NULL, 2, GGML_DEFAULT_GRAPH_SIZE, false, true);
    if (strcmp(words[1], "watched") == 0) ggml_backend_sched_set_eval_callback(scheduler, watch_some, NULL);

    /* ggml's own scheduler cannot take a graph twice, since it changes the sources that cross devices. */
    bool reserves = strcmp(words[1], "reserved") == 0, works = true;
    for (long seed = 0; works && seed < strtol(words[3], NULL, 10); seed++) {
        state = (uint64_t)seed * 0x9e3779b97f4a7c15U;
        leaves = ggml_init((struct ggml_init_params){(size_t)64 << 20, NULL, !in_context});
        nodes = ggml_init((struct ggml_init_params){(size_t)256 << 20, NULL, !in_context});
        tensor *results[STEPS];
        int result_count = 0;
        struct ggml_cgraph *graph = build(results, &result_count);
        ggml_backend_buffer_t buffer = in_context ? NULL : ggml_backend_alloc_ctx_tensors(leaves, backends[0]);
        if (buffer && seed % 2) ggml_backend_buffer_set_usage(buffer, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
        for (tensor *own = ggml_get_first_tensor(leaves); own; own = ggml_get_next_tensor(leaves, own)) fill(own);

        if (in_context) works = !ggml_graph_compute_with_ctx(nodes, graph, 1);
        else if (is_scheduled)
            works = (!reserves || ggml_backend_sched_reserve(scheduler, graph)) &&
                    !ggml_backend_sched_graph_compute(scheduler, graph);
        else works = ggml_gallocr_alloc_graph(allocator, graph) && !ggml_backend_graph_compute(backends[0], graph);
        if (works) write_results(results, result_count, file);
        else fprintf(stderr, "graph %ld failed\n", seed);
        ggml_backend_sched_reset(scheduler);
        ggml_backend_buffer_free(buffer);
        ggml_free(nodes);
        ggml_free(leaves);
    }
    ggml_backend_sched_free(scheduler);
    ggml_gallocr_free(allocator);
    for (int i = 0; i < 2; i++) ggml_backend_free(backends[i]);
    return fclose(file) || !works;
}
