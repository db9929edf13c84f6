/* The stand-in for ggml. */
#include "stand_in.h"

#include <weft/tensor.h>

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *stand_in_version = "0.12.0";
char last_message[2048];
_Thread_local plan_report plans;

static void *must(void *made)
{
    if (!made) abort();
    return made;
}

const char *ggml_version(void)
{
    return stand_in_version;
}

static long long number_after(const char *text, const char *words)
{
    return strtoll((const char *)must(strstr(text, words)) + strlen(words), NULL, 10);
}

void ggml_log_internal(enum ggml_log_level level, const char *format, ...)
{
    char message[sizeof last_message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (level != GGML_LOG_LEVEL_DEBUG) memcpy(last_message, message, strlen(message) + 1);
    else
        plans = (plan_report){plans.count + 1, (int)number_after(message, "planned "),
                              (int)number_after(message, " as "), number_after(message, " on ")};
}

ggml_backend_buffer_t ggml_backend_buffer_init(ggml_backend_buffer_type_t type, struct ggml_backend_buffer_i calls,
                                               void *context, size_t bytes)
{
    ggml_backend_buffer_t buffer = must(malloc(sizeof *buffer));
    *buffer = (struct ggml_backend_buffer){calls, type, context, bytes, GGML_BACKEND_BUFFER_USAGE_ANY};
    return buffer;
}

ggml_backend_reg_t load_plugin(void)
{
    /* Only the first call writes, since other threads may be reading by the next. */
    if (!getenv("WEFT_GGML_LOG_PLANS")) setenv("WEFT_GGML_LOG_PLANS", "1", 1);
    void *entry = must(dlsym(must(dlopen(WEFT_GGML_PLUGIN, RTLD_NOW | RTLD_LOCAL)), "ggml_backend_init"));
    ggml_backend_init_t start = NULL;
    memcpy(&start, &entry, sizeof start);
    return start();
}

ggml_backend_buffer_t new_buffer(ggml_backend_dev_t device, size_t bytes, enum ggml_backend_buffer_usage usage)
{
    ggml_backend_buffer_type_t type = device->iface.get_buffer_type(device);
    ggml_backend_buffer_t buffer = must(type->iface.alloc_buffer(type, bytes));
    buffer->usage = usage;
    return buffer;
}

void free_buffer(ggml_backend_buffer_t buffer)
{
    buffer->iface.free_buffer(buffer);
    free(buffer);
}

sketch *new_sketch(int most_tensors)
{
    sketch *own = must(calloc(1, sizeof *own));
    own->tensors = must(calloc((size_t)most_tensors, sizeof *own->tensors));
    own->graph.nodes = must(calloc((size_t)most_tensors, sizeof(tensor *)));
    own->graph.size = most_tensors;
    return own;
}

void free_sketch(sketch *own)
{
    free(own->graph.visited_hash_set.used);
    free(own->graph.visited_hash_set.keys);
    free(own->graph.use_counts);
    free(own->graph.nodes);
    free(own->tensors);
    free(own);
}

static void make_dense(tensor *own)
{
    const weft_type_info *type = weft_type_describe((weft_type)own->type);
    own->nb[0] = type ? (size_t)type->block_bytes : 1;
    own->nb[1] = own->nb[0] * (size_t)(own->ne[0] / (type ? type->block_size : 1));
    for (int axis = 2; axis < GGML_MAX_DIMS; axis++) own->nb[axis] = own->nb[axis - 1] * (size_t)own->ne[axis - 1];
}

tensor *add_leaf(sketch *own, enum ggml_type type, const int64_t sizes[GGML_MAX_DIMS])
{
    tensor *made = must(own->tensor_count < own->graph.size ? &own->tensors[own->tensor_count++] : NULL);
    made->type = type;
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) made->ne[axis] = sizes[axis] ? sizes[axis] : 1;
    snprintf(made->name, sizeof made->name, "tensor %d", own->tensor_count - 1);
    make_dense(made);
    return made;
}

tensor *add_node(sketch *own, enum ggml_op op, const int64_t sizes[GGML_MAX_DIMS], tensor *a, tensor *b)
{
    tensor *made = own->graph.nodes[own->graph.n_nodes++] = add_leaf(own, GGML_TYPE_F32, sizes);
    made->op = op;
    made->src[0] = a;
    made->src[1] = b;
    return made;
}

tensor *lay_over(tensor *node, tensor *viewed, size_t offset)
{
    node->type = viewed->type;
    node->view_src = viewed->view_src ? viewed->view_src : viewed;
    node->view_offs = viewed->view_offs + offset;
    make_dense(node);
    return node;
}

void set_float_parameter(tensor *node, int index, float value)
{
    memcpy(&node->op_params[index], &value, sizeof value);
}

static size_t visit(struct ggml_hash_set *set, tensor *key)
{
    size_t at = (uintptr_t)key / 16 % set->size;
    while (set->keys[at] && set->keys[at] != key) at = (at + 1) % set->size;
    set->keys[at] = key;
    set->used[at / 32] |= 1U << at % 32;
    return at;
}

void count_uses(sketch *own)
{
    struct ggml_cgraph *graph = &own->graph;
    size_t size = 2 * (size_t)graph->size + 1;
    graph->visited_hash_set = (struct ggml_hash_set){size, must(calloc(size / 32 + 1, sizeof(ggml_bitset_t))),
                                                     must(calloc(size, sizeof(tensor *)))};
    graph->use_counts = must(calloc(size, sizeof *graph->use_counts));
    for (int i = 0; i < graph->n_nodes; i++) {
        tensor *node = graph->nodes[i];
        node->flags |= GGML_TENSOR_FLAG_COMPUTE;
        visit(&graph->visited_hash_set, node);
        for (int source = 0; source < GGML_MAX_SRC; source++)
            if (node->src[source]) graph->use_counts[visit(&graph->visited_hash_set, node->src[source])]++;
    }
}

size_t bytes_of(const tensor *own)
{
    return own->nb[3] * (size_t)own->ne[3];
}

tensor *place(tensor *own, ggml_backend_buffer_t buffer, size_t offset)
{
    own->buffer = must(offset + bytes_of(own) <= buffer->size ? buffer : NULL);
    own->data = (char *)buffer->iface.get_base(buffer) + offset;
    return own;
}

void place_rest(sketch *own, ggml_backend_buffer_t buffer, size_t offset)
{
    size_t alignment = buffer->buft->iface.get_alignment(buffer->buft);
    for (tensor *next = own->tensors; next < own->tensors + own->tensor_count; next++) {
        if (next->view_src) {
            next->buffer = next->view_src->buffer;
            next->data = (char *)next->view_src->data + next->view_offs;
        } else if (!next->data) {
            offset += (bytes_of(place(next, buffer, offset)) + alignment - 1) / alignment * alignment;
        }
    }
}

void write_tensor(tensor *own, const void *data)
{
    own->buffer->iface.set_tensor(own->buffer, own, data, 0, bytes_of(own));
}

void read_tensor(const tensor *own, void *data)
{
    own->buffer->iface.get_tensor(own->buffer, own, data, 0, bytes_of(own));
}
