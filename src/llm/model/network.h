/* A model's graph while it is built, and the blocks that architectures are written in.
 *
 * Its inputs are I32: "tokens" and "positions" [tokens], "ranges" [tokens, 3] and "pages" [sequences, pages of one] as
 * weft_attention takes them, "slots" [tokens * key heads] with the cache row of each token's each head, and "wanted"
 * [wanted] with the tokens that need logits. Its output is "logits" [wanted, vocabulary].
 *
 * An encoder has only the first three inputs and the first symbol, and its output is "states" [tokens, width]. Its
 * ranges are of the run's own rows.
 *
 * Every size that a context chooses is a symbol, so one graph serves them all. Exported models keep these ports and
 * symbols, so a context must always be able to drive them.
 *
 * As in a graph, the first mistake sticks and later blocks do nothing. */
#ifndef WEFT_LLM_MODEL_NETWORK_H
#define WEFT_LLM_MODEL_NETWORK_H

#include "llm/model/shards.h"
#include "llm/model/split.h"
#include "llm/model/weights.h"

#define WEFT_ROPE_FREQUENCIES "rope_frequencies"

enum { WEFT_NETWORK_SYMBOLS = 5, WEFT_MOST_SEQUENCES = 1 << 16, WEFT_MOST_PAGES = 1 << 18 };

/* What a context adds to a model's sizes. A layer's keys are [pages, key heads, page size, width], and its values
 * likewise, so that a head reads a page as one run of memory. */
typedef struct weft_network_sizes {
    int64_t batch, logit_rows;
    int64_t sequences, pages, pages_of_one, page_size;
    weft_type key_type, value_type;
    bool separate_head; /* an embedding that is also the head is named twice, so that each can have its own device */
    const weft_split *split; /* NULL for the whole model */
} weft_network_sizes;

typedef struct weft_rope_tables {
    weft_value cosines, sines;
} weft_rope_tables;

typedef struct weft_network {
    weft_graph *graph;
    const weft_config *config;
    int64_t layer;
    int residuals; /* in this layer so far */
    weft_weights weights;
    weft_shards shards; /* those of the weights that are cut */
    weft_network_sizes sizes;
    weft_dim page_count;
    weft_value tokens, positions, ranges, pages, slots, wanted;
    weft_value embedding, window_ranges;
    weft_rope_tables rope, local_rope; /* the second for layers with a window */
    weft_part embedding_part;
    weft_error error;
} weft_network;

/* The ranges that plan the graph for these sizes. */
void weft_network_ranges(const weft_network_sizes *sizes, weft_symbol_range ranges[WEFT_NETWORK_SYMBOLS]);

/* Builds the graph and lists its weights. Of `sizes` only the types and what follows them count. Close the network
 * after a failure too. */
weft_status weft_network_build(weft_network *network, const weft_architecture *architecture, const weft_config *config,
                               const weft_checkpoint *checkpoint, weft_network_sizes sizes, weft_error *error);
void weft_network_close(weft_network *network);

/* ---- The blocks of an architecture ---- */

/* Enters the next layer, whose parts the blocks then use. False after the last, or after a mistake. */
bool weft_next_layer(weft_network *network);

weft_value weft_embed_tokens(weft_network *network);
weft_value weft_embed_positions(weft_network *network);
/* The output head, or the token embedding where they are tied. */
weft_value weft_unembed(weft_network *network, weft_value x);

weft_value weft_rms_normalize(weft_network *network, weft_value x, weft_part part);
weft_value weft_layer_normalize(weft_network *network, weft_value x, weft_part part);
/* A linear layer, with its bias if it has one. */
weft_value weft_project(weft_network *network, weft_value x, weft_part part, int64_t outputs);
weft_value weft_activate(weft_network *network, weft_value x);
/* x + change, on the rows that `change` has kept. */
weft_value weft_residual(weft_network *network, weft_value x, weft_value change);

/* Each is [rows, its heads, width]. */
typedef struct weft_heads {
    weft_value queries, keys, values;
} weft_heads;

/* By three matrices, or by one that joins them, as the files have it. */
weft_heads weft_project_heads(weft_network *network, weft_value x);
/* These two change the queries and the keys. */
weft_heads weft_normalize_heads(weft_network *network, weft_heads heads);
weft_heads weft_rotate(weft_network *network, weft_heads heads);
/* Caches the keys and values, attends causally and within the layer's window, and projects to the model's width. Past
 * the last layer's cache nothing but logits depends on a token, so there only the wanted rows go on. */
weft_value weft_attend(weft_network *network, weft_heads heads);
/* Llama's: projects the heads, rotates them and attends. */
weft_value weft_rotary_attention(weft_network *network, weft_value x);
/* An encoder's: attends to the rows of this run, with no cache, and projects likewise. */
weft_value weft_attend_within_run(weft_network *network, weft_heads heads);

/* down(activation(up(x))) */
weft_value weft_plain_feed_forward(weft_network *network, weft_value x);
/* down(activation(gate(x)) * up(x)). In the second, one matrix holds the gate's rows and then the up's. */
weft_value weft_gated_feed_forward(weft_network *network, weft_value x);
weft_value weft_joined_feed_forward(weft_network *network, weft_value x);
/* The first of those, unless the model has experts: then a router chooses some of them for each row, and weighs their
 * results. */
weft_value weft_gated_or_experts(weft_network *network, weft_value x);

/* Llama's whole pass, around any two blocks: each adds to x what it makes of x's RMS norm. */
typedef weft_value weft_network_block(weft_network *network, weft_value x);
weft_value weft_llama_pass(weft_network *network, weft_network_block *attention, weft_network_block *feed_forward);

/* ---- What blocks are made of. Parts are the current layer's. ---- */

bool weft_has_part(const weft_network *network, weft_part part, bool bias);
weft_value weft_take_matrices(weft_network *network, weft_part part, weft_weight_shape shape);
weft_value weft_take_vector(weft_network *network, weft_part part, bool bias, int64_t length);
weft_value weft_label_in_layer(weft_network *network, const char *what, weft_value x);
void weft_add_rope_tables(weft_network *network);

#endif
