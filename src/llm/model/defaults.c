/* The defaults of an exported model. They come in steps, so that whatever a caller does give, such as later positions
 * or a larger cache, carries over to the rest. Pages are used in order. */
#include "llm/model/exported.h"

static weft_value number(weft_graph *graph, weft_type type, int64_t value)
{
    return weft_full(graph, type, WEFT_SCALAR_SHAPE, (double)value);
}

static weft_value counting(weft_graph *graph, weft_dim count)
{
    return weft_arange(graph, WEFT_I32, weft_fixed(0), count);
}

static void from_tokens(weft_graph *graph)
{
    weft_value each = counting(graph, weft_symbol(graph, "tokens", 1, WEFT_LARGEST_SIZE));
    weft_output(graph, "positions", each);
    weft_output(graph, "wanted", each);
}

static void from_positions(weft_graph *graph, const weft_config *config)
{
    weft_dim tokens = weft_symbol(graph, "tokens", 1, WEFT_LARGEST_SIZE);
    weft_dim heads = weft_fixed(config->key_heads);
    weft_value positions = weft_input(graph, "positions", WEFT_I32, WEFT_SHAPE(tokens));
    weft_value column = weft_reshape(graph, positions, WEFT_SHAPE(tokens, weft_fixed(1)));
    weft_value one = number(graph, WEFT_I32, 1);
    weft_value zeros = weft_full(graph, WEFT_I32, WEFT_SHAPE(tokens, weft_fixed(2)), 0);
    weft_output(graph, "ranges", weft_concat(graph, zeros, weft_add(graph, column, one), 1));

    /* Only floats divide. This is exact, since positions are below 2^24 and the page size is a power of two. */
    weft_value exact_page = weft_cast(graph, column, WEFT_F32);
    exact_page = weft_scale(graph, exact_page, 1 / (double)config->page_size);
    weft_value last_page = weft_reduce(graph, WEFT_MAX, weft_reshape(graph, exact_page, WEFT_SHAPE(tokens)), 0);
    weft_output(graph, WEFT_SYMBOL_PREFIX "pages", weft_add(graph, weft_cast(graph, last_page, WEFT_I32), one));

    /* (page * heads + head) * page size + position % page size, which is position + this many pages' worth. */
    weft_value page = weft_cast(graph, exact_page, WEFT_I32);
    weft_value skipped = weft_mul(graph, page, number(graph, WEFT_I32, config->key_heads - 1));
    skipped = weft_add(graph, skipped, counting(graph, heads));
    weft_value slots = weft_add(graph, column, weft_mul(graph, skipped, number(graph, WEFT_I32, config->page_size)));
    weft_output(graph, "slots", weft_reshape(graph, slots, WEFT_SHAPE(weft_dim_mul(graph, tokens, heads))));
}

static void from_pages(weft_graph *graph)
{
    weft_dim pages = weft_symbol(graph, "pages", 1, WEFT_MOST_PAGES);
    weft_output(graph, "pages", weft_reshape(graph, counting(graph, pages), WEFT_SHAPE(weft_fixed(1), pages)));
}

void weft_build_defaults(const weft_config *config, weft_graph *defaults[WEFT_DEFAULTS_COUNT])
{
    for (int i = 0; i < WEFT_DEFAULTS_COUNT; i++) defaults[i] = weft_graph_new();
    from_tokens(defaults[0]);
    from_positions(defaults[1], config);
    from_pages(defaults[2]);
}
