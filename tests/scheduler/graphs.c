/* The network of graphs.h. */
#include "scheduler/graphs.h"

#include <math.h>
#include <stdio.h>

char logged[1200];
_Atomic int messages;

static void keep_error(enum ggml_log_level level, const char *text, void *user)
{
    (void)user;
    messages++;
    if (level == GGML_LOG_LEVEL_ERROR) snprintf(logged, sizeof logged, "%s", text);
}

int listen_to_log(void **state)
{
    (void)state;
    ggml_log_set(keep_error, NULL);
    return setenv("WEFT_GGML_DEVICES", "cpu", 1);
}

struct ggml_context *new_context(void)
{
    return ggml_init((struct ggml_init_params){512 * ggml_tensor_overhead() + ggml_graph_overhead(), NULL, true});
}

static void add_layer(network *net, int layer, ggml_backend_buffer_type_t type, test_random *random)
{
    float matrix[WIDTH * WIDTH];
    for (int i = 0; i < WIDTH * WIDTH; i++) matrix[i] = random_float(random) / 4;
    const float *x = layer ? net->expected[layer - 1] : net->input;
    for (int i = 0; i < ROWS * WIDTH; i++) {
        double sum = 0;
        for (int k = 0; k < WIDTH; k++) sum += (double)matrix[i % WIDTH * WIDTH + k] * x[i / WIDTH * WIDTH + k];
        net->expected[layer][i] = x[i] + (float)fmax(0, sum);
    }
    net->contexts[layer] = new_context();
    net->matrices[layer] = ggml_new_tensor_2d(net->contexts[layer], GGML_TYPE_F32, WIDTH, WIDTH);
    REQUIRE(net->buffers[layer] = ggml_backend_alloc_ctx_tensors_from_buft(net->contexts[layer], type));
    ggml_backend_buffer_set_usage(net->buffers[layer], GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    ggml_backend_tensor_set(net->matrices[layer], matrix, 0, sizeof matrix);

    struct ggml_tensor *before = layer ? net->sums[layer - 1] : net->x;
    net->products[layer] = ggml_mul_mat(net->context, net->matrices[layer], before);
    struct ggml_tensor *view = ggml_reshape_3d(net->context, net->products[layer], WIDTH, ROWS, 1);
    net->sums[layer] = ggml_add(net->context, before, ggml_relu_inplace(net->context, view));
}

network *new_network(ggml_backend_buffer_type_t first, ggml_backend_buffer_type_t second)
{
    network *net = calloc(1, sizeof *net);
    REQUIRE(net);
    test_random random = {7};
    for (int i = 0; i < ROWS * WIDTH; i++) net->input[i] = random_float(&random);
    net->context = new_context();
    net->x = ggml_new_tensor_2d(net->context, GGML_TYPE_F32, WIDTH, ROWS);
    ggml_set_input(net->x);
    for (int layer = 0; layer < LAYERS; layer++) add_layer(net, layer, layer < LAYERS / 2 ? first : second, &random);
    net->graph = ggml_new_graph(net->context);
    ggml_build_forward_expand(net->graph, net->sums[LAYERS - 1]);
    return net;
}

void free_network(network *net)
{
    for (int layer = 0; layer < LAYERS; layer++) {
        ggml_backend_buffer_free(net->buffers[layer]);
        ggml_free(net->contexts[layer]);
    }
    ggml_free(net->context);
    free(net);
}

void feed(const network *net)
{
    ggml_backend_tensor_set(net->x, net->input, 0, sizeof net->input);
}

void assert_holds(const struct ggml_tensor *tensor, const float *expected)
{
    float found[ROWS * WIDTH];
    ggml_backend_tensor_get(tensor, found, 0, sizeof found);
    for (int i = 0; i < ROWS * WIDTH; i++)
        if (!(fabsf(found[i] - expected[i]) < 1e-4F)) FAIL("element %d is %g, not %g", i, found[i], expected[i]);
}
