/* Small sessions for the tests of sessions. */
#include "fixtures.h"

weft_graph *tally_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim n = weft_symbol(g, "n", 1, 4), start = weft_fixed(0);
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(n));
    weft_value gain = weft_slice(g, weft_weight(g, "gain", WEFT_F32, FIXED(4)), 0, start, n);
    weft_value total = weft_slice(g, weft_state(g, "total", WEFT_F32, FIXED(4)), 0, start, n);
    weft_output(g, "y", weft_write(g, total, weft_add(g, total, weft_mul(g, x, gain))));
    return g;
}

weft_tensors tally_weights(void)
{
    static float gain[] = {1, 10, 100, 1000};
    static weft_tensor tensor;
    tensor = TENSOR("gain", WEFT_F32, gain, 4);
    return (weft_tensors){&tensor, 1};
}

weft_session *tally_session(const weft_plan_options *options)
{
    return started(planned(tally_graph(), options), tally_weights());
}

const float *tally_ones(weft_session *session)
{
    static float y[4];
    weft_error error;
    ASSERT_OK(run_vector(session, (float[]){1, 1, 1, 1}, 4, y, 4, &error));
    return y;
}
