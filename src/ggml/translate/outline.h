/* An outline of some nodes of a ggml graph: those that compute, the memory that they touch, and a key that is equal
 * only for nodes that one plan can serve. It borrows the tensors, and never looks at their data. */
#ifndef WEFT_GGML_OUTLINE_H
#define WEFT_GGML_OUTLINE_H

#include "base/memory.h"
#include "ggml-impl.h"

/* Whether a result reaches its tensor's own address. */
typedef enum weft_ggml_keeping {
    WEFT_GGML_DROPPED,   /* no: it lives in weft's scratch, or is fused away */
    WEFT_GGML_KEPT,      /* it is computed there */
    WEFT_GGML_KEPT_LAST, /* it is copied there after every read, in the order of the nodes, since others share it */
} weft_ggml_keeping;

/* A tensor that is no view, together with all its views. */
typedef struct weft_ggml_storage {
    const struct ggml_tensor *tensor;
    bool is_result;     /* a step makes it; anything else is a leaf, even if an earlier fragment made it */
    bool is_written;    /* a step changes it in place */
    bool is_multiplied; /* it is itself the matrix of a product, or a stack of experts */
    bool is_output;     /* it or a view has that flag */
    bool is_private;    /* use counts prove that these nodes alone read it */
    int64_t uses_elsewhere;

    /* What the adapter chooses before it translates. */
    weft_ggml_keeping keeping; /* of a result */
    bool is_weight;            /* of a leaf that is not written: the plan may place and pack it */
} weft_ggml_storage;

typedef struct weft_ggml_step {
    const struct ggml_tensor *node;
    int index;        /* among the graph's nodes */
    uint32_t storage; /* that it makes or writes */
    bool in_place;
} weft_ggml_step;

/* All zeros is an empty one. Filling it again reuses its memory. */
typedef struct weft_ggml_outline {
    WEFT_ARRAY(weft_ggml_step) steps;
    WEFT_ARRAY(weft_ggml_storage) storages;  /* in the order in which the steps meet them */
    WEFT_ARRAY(uint64_t) key;                /* ops, parameters, shapes, strides, aliasing and addresses */
    WEFT_ARRAY(uint32_t) slots;              /* a hash table of one more than each storage's index */
    const char *(*name_op)(enum ggml_op op); /* for messages, if the adapter sets it */
} weft_ggml_outline;

/* Outlines nodes first <= i < end. It drops those that only name memory or have no elements, and those that the graph
 * has deselected. A graph that was built by hand needs only `nodes`. Fails only for lack of memory. */
weft_status weft_ggml_outline_graph(weft_ggml_outline *outline, const struct ggml_cgraph *graph, int first, int end,
                                    weft_error *error);
/* The same for one node, whatever its flags, with its result kept and no address in the key. */
weft_status weft_ggml_outline_node(weft_ggml_outline *outline, const struct ggml_tensor *node, weft_error *error);
void weft_ggml_outline_clear(weft_ggml_outline *outline);

/* NULL if no step touches the tensor's memory. */
weft_ggml_storage *weft_ggml_storage_of(const weft_ggml_outline *outline, const struct ggml_tensor *tensor);

/* False for a node that only names memory, or has no elements. */
bool weft_ggml_computes(const struct ggml_tensor *node);

/* How far into its storage a tensor begins, in bytes. */
uint64_t weft_ggml_offset(const struct ggml_tensor *tensor);
/* From its first byte to its last; 0 for a type that weft lacks. */
uint64_t weft_ggml_bytes(const struct ggml_tensor *tensor);
bool weft_ggml_is_dense(const struct ggml_tensor *tensor);

static inline bool weft_ggml_is_empty(const struct ggml_tensor *tensor)
{
    return !tensor->ne[0] || !tensor->ne[1] || !tensor->ne[2] || !tensor->ne[3];
}

#endif
