/* The feed-forward blocks: plain, gated, and a mixture of experts. */
#include "llm/model/split_blocks.h"

static weft_value columns(weft_network *network, weft_value x, int64_t first, int64_t count)
{
    return weft_slice(network->graph, x, 1, weft_fixed(first), weft_fixed(first + count));
}

weft_value weft_plain_feed_forward(weft_network *network, weft_value x)
{
    weft_value hidden = weft_activate(network, weft_project(network, x, WEFT_UP, network->config->feed_forward));
    return weft_project(network, hidden, WEFT_DOWN, network->config->width);
}

weft_value weft_gated_feed_forward(weft_network *network, weft_value x)
{
    const weft_config *config = network->config;
    weft_value gate = weft_activate(network, weft_project(network, x, WEFT_GATE, config->feed_forward));
    weft_value up = weft_project(network, x, WEFT_UP, config->feed_forward);
    return weft_project(network, weft_mul(network->graph, gate, up), WEFT_DOWN, config->width);
}

weft_value weft_joined_feed_forward(weft_network *network, weft_value x)
{
    int64_t hidden = network->config->feed_forward;
    weft_value both = weft_project(network, x, WEFT_GATE_UP, 2 * hidden);
    weft_value gate = weft_activate(network, columns(network, both, 0, hidden));
    weft_value gated = weft_mul(network->graph, gate, columns(network, both, hidden, hidden));
    return weft_project(network, gated, WEFT_DOWN, network->config->width);
}

static weft_value project_by_experts(weft_network *network, weft_value x, weft_value chosen, weft_part part,
                                     int64_t outputs)
{
    x = weft_gather_if_needed(network, x, part);
    weft_weight_shape shape = {network->config->experts, outputs, weft_size_of(network->graph, x, -1).constant};
    weft_value y = weft_expert_linear(network->graph, x, weft_take_matrices(network, part, shape), chosen);
    return weft_label_in_layer(network, weft_part_name(part), y);
}

/* Sums [rows, count, width] to [rows, 1, width] by halves, which keeps every step on dense rows. */
static weft_value sum_of_chosen(weft_network *network, weft_value x, int64_t count)
{
    weft_graph *graph = network->graph;
    weft_value odd = WEFT_NO_VALUE; /* the sum of those that had no partner */
    for (; count > 1; count /= 2) {
        if (count % 2) {
            weft_value last = columns(network, x, count - 1, 1);
            odd = odd.node ? weft_add(graph, odd, last) : last;
        }
        weft_value front = columns(network, x, 0, count / 2);
        x = weft_add(graph, front, columns(network, x, count / 2, count / 2));
    }
    return odd.node ? weft_add(graph, x, odd) : x;
}

static weft_value mix_experts(weft_network *network, weft_value x)
{
    weft_graph *graph = network->graph;
    const weft_config *config = network->config;
    weft_dim rows = weft_size_of(graph, x, 0), width = weft_fixed(config->width);
    weft_dim count = weft_fixed(config->chosen_experts);
    weft_value scores = weft_project(network, x, WEFT_ROUTER, config->experts);
    weft_value chosen = weft_label_in_layer(network, "chosen_experts", weft_top_k(graph, scores, count, 1));
    weft_value shares = config->normalized_routing == WEFT_NEVER
                            ? weft_gather(graph, weft_softmax(graph, scores, 1), chosen, 1)
                            : weft_softmax(graph, weft_gather(graph, scores, chosen, 1), 1);
    shares = weft_reshape(graph, shares, WEFT_SHAPE(rows, count, weft_fixed(1)));

    x = weft_reshape(graph, x, WEFT_SHAPE(rows, weft_fixed(1), width));
    weft_value gate = project_by_experts(network, x, chosen, WEFT_EXPERT_GATE, config->expert_width);
    weft_value up = project_by_experts(network, x, chosen, WEFT_EXPERT_UP, config->expert_width);
    weft_value hidden = weft_mul(graph, weft_mul(graph, weft_activate(network, gate), up), shares);
    weft_value each = project_by_experts(network, hidden, chosen, WEFT_EXPERT_DOWN, config->width);
    weft_value sum = weft_join_ranks(network, sum_of_chosen(network, each, config->chosen_experts), WEFT_EXPERT_DOWN);
    return weft_reshape(graph, sum, WEFT_SHAPE(rows, width));
}

weft_value weft_gated_or_experts(weft_network *network, weft_value x)
{
    return network->config->experts ? mix_experts(network, x) : weft_gated_feed_forward(network, x);
}
