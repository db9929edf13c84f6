/* Builds y = relu(x W^T + b) for any number of rows up to 64, and runs it on two. */
#include <weft/weft.h>

#include <stdio.h>

int main(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim rows = weft_symbol(g, "rows", 1, 64);
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(rows, weft_fixed(3)));
    weft_value w = weft_weight(g, "w", WEFT_F32, WEFT_SHAPE(weft_fixed(2), weft_fixed(3)));
    weft_value b = weft_weight(g, "b", WEFT_F32, WEFT_SHAPE(weft_fixed(2)));
    weft_output(g, "y", weft_relu(g, weft_add(g, weft_linear(g, x, w), b)));

    float matrix[2][3] = {{1, 2, 3}, {-1, 0, 1}}, bias[2] = {0.5F, -1};
    float input[2][3] = {{1, 2, 3}, {3, 2, 1}}, output[2][2];
    weft_tensors weights = WEFT_TENSORS({"w", WEFT_F32, 2, {2, 3}, matrix, .bytes = sizeof matrix},
                                        {"b", WEFT_F32, 1, {2}, bias, .bytes = sizeof bias});
    weft_tensors inputs = WEFT_TENSORS({"x", WEFT_F32, 2, {2, 3}, input, .bytes = sizeof input});
    weft_tensors outputs = WEFT_TENSORS({.name = "y", .data = output, .bytes = sizeof output});

    weft_error error;
    weft_plan *plan = weft_plan_new(g, NULL, &error); /* the first mistake in g surfaces here */
    weft_session *session = weft_session_new(plan, weights, &error);
    bool ok = session && weft_run(session, inputs, outputs, &error) == WEFT_OK;
    if (ok) printf("%g %g\n%g %g\n", output[0][0], output[0][1], output[1][0], output[1][1]);
    else fprintf(stderr, "%s\n", error.message);

    weft_session_free(session);
    weft_plan_free(plan);
    weft_graph_free(g);
    return ok ? 0 : 1;
}
