/* Shares a graph of four layers between two devices, shows the plan, and runs it. Usage: devices [DEVICE] */
#include <weft/weft.h>

#include <stdio.h>

enum { LAYERS = 4, WIDTH = 3 };

static const char *const names[LAYERS] = {"w0", "w1", "w2", "w3"};

/* A graph says nothing of devices. It only marks its layers, which a plan deals out. */
static weft_graph *build(void)
{
    weft_graph *g = weft_graph_new();
    weft_dim width = weft_fixed(WIDTH);
    weft_value x = weft_input(g, "x", WEFT_F32, WEFT_SHAPE(weft_fixed(1), width));
    for (int layer = 0; layer < LAYERS; layer++) {
        if (layer > 0) weft_begin_layer(g);
        x = weft_relu(g, weft_linear(g, x, weft_weight(g, names[layer], WEFT_F32, WEFT_SHAPE(width, width))));
    }
    weft_output(g, "y", x);
    return g;
}

/* Each opening of a device has its own queue and memory, so a second CPU can stand in for a GPU. */
static const char *default_device(void)
{
    weft_device_info info = {.size = sizeof info};
    return weft_device_find("gpu", &info, NULL) == WEFT_OK ? "gpu" : "cpu";
}

static void print_device(const weft_plan *plan, weft_device *device)
{
    weft_device_info info = {.size = sizeof info};
    bool known = weft_device_query(device, &info, NULL) == WEFT_OK;
    printf("device %d (%s)", device == weft_plan_device(plan, 0) ? 0 : 1, known ? info.name : "lost");
}

static void print_stages(const weft_plan *plan)
{
    const weft_stage *stage = NULL;
    for (size_t i = 0; (stage = weft_plan_stage(plan, 0, i)); i++) {
        if (stage->from) printf("move %llu bytes to ", (unsigned long long)stage->most_bytes);
        else printf("run %zu steps on ", stage->steps);
        print_device(plan, stage->device);
        putchar('\n');
    }
}

int main(int argc, char **argv)
{
    float matrix[WIDTH][WIDTH] = {{1, 1, 0}, {0, 1, 1}, {1, 0, -1}}, input[WIDTH] = {1, 2, 3}, output[WIDTH];
    weft_tensor weights[LAYERS];
    for (int i = 0; i < LAYERS; i++)
        weights[i] = (weft_tensor){names[i], WEFT_F32, 2, {WIDTH, WIDTH}, matrix, .bytes = sizeof matrix};
    weft_tensors inputs = WEFT_TENSORS({"x", WEFT_F32, 2, {1, WIDTH}, input, .bytes = sizeof input});
    weft_tensors outputs = WEFT_TENSORS({.name = "y", .data = output, .bytes = sizeof output});

    /* In order of preference. The last is the host, which takes the first layers, and any op that the others lack. */
    weft_error error;
    weft_device *devices[2] = {weft_device_open(argc > 1 ? argv[1] : default_device(), NULL, &error)};
    if (devices[0]) devices[1] = weft_device_open("cpu", NULL, &error);

    /* Without `device_layers`, the first device would take all the layers that its memory holds. */
    weft_plan_options options = {.size = sizeof options, .devices = devices, .device_count = 2, .device_layers = 2};
    weft_graph *g = build();
    weft_plan *plan = devices[1] ? weft_plan_new(g, &options, &error) : NULL;
    if (plan) print_stages(plan);

    /* From here on, nothing differs from a run on one device. */
    weft_session *session = weft_session_new(plan, (weft_tensors){weights, LAYERS}, &error);
    bool ok = session && weft_run(session, inputs, outputs, &error) == WEFT_OK;
    if (ok) printf("y = %g %g %g\n", output[0], output[1], output[2]);
    else fprintf(stderr, "%s\n", error.message);

    weft_session_free(session);
    weft_plan_free(plan);
    weft_graph_free(g);
    weft_device_release(devices[0]);
    weft_device_release(devices[1]);
    return ok ? 0 : 1;
}
