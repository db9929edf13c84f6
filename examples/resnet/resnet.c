/* ResNet-50: the 50-layer column of table 1 in "Deep Residual Learning for Image Recognition". A graph holds no
 * weights. It names them, here as the safetensors file does. */
#include "resnet.h"

#include <stdio.h>

enum { NAME_BYTES = 128, CHANNEL_AXIS = 1, EXPANSION = 4 };

typedef struct scope {
    char name[NAME_BYTES];
} scope;

static scope within(scope outer, const char *part)
{
    scope inner;
    snprintf(inner.name, sizeof inner.name, "%.90s.%.30s", outer.name, part);
    return inner;
}

static scope item(scope list, int index)
{
    scope inner;
    snprintf(inner.name, sizeof inner.name, "%.90s.%d", list.name, index);
    return inner;
}

static weft_value weight(weft_graph *g, scope at, const char *name, weft_shape shape)
{
    return weft_weight(g, within(at, name).name, WEFT_F32, shape);
}

/* gamma * (x - mean) / sqrt(variance + epsilon) + beta, as one product and one sum for each element. */
static weft_value batch_norm(weft_graph *g, scope at, weft_value x)
{
    weft_dim channels = weft_size_of(g, x, CHANNEL_AXIS);
    weft_value gamma = weight(g, at, "weight", WEFT_SHAPE(channels));
    weft_value beta = weight(g, at, "bias", WEFT_SHAPE(channels));
    weft_value mean = weight(g, at, "running_mean", WEFT_SHAPE(channels));
    weft_value variance = weight(g, at, "running_var", WEFT_SHAPE(channels));
    weft_value epsilon = weft_full(g, WEFT_F32, WEFT_SCALAR_SHAPE, 1e-5);

    weft_value scale = weft_div(g, gamma, weft_unary(g, WEFT_SQRT, weft_add(g, variance, epsilon)));
    weft_value shift = weft_sub(g, beta, weft_mul(g, mean, scale));
    weft_shape per_channel = WEFT_SHAPE(channels, weft_fixed(1), weft_fixed(1));
    return weft_add(g, weft_mul(g, x, weft_reshape(g, scale, per_channel)), weft_reshape(g, shift, per_channel));
}

/* Every convolution is followed by a batch norm. */
static weft_value convolution(weft_graph *g, scope at, weft_value x, int size, int channels, int stride)
{
    weft_dim side = weft_fixed(size), inputs = weft_size_of(g, x, CHANNEL_AXIS);
    weft_value filters = weight(g, at, "convolution.weight", WEFT_SHAPE(weft_fixed(channels), inputs, side, side));
    weft_window_options window = {.size = sizeof window, .stride = {stride, stride}, .padding = {size / 2, size / 2}};
    return batch_norm(g, within(at, "normalization"), weft_convolve(g, x, filters, WEFT_NO_VALUE, &window));
}

/* y = relu(F(x) + x), where F narrows, convolves and widens again. The shortcut is a projection where the shape
 * changes. These weights have the stride in the 3x3 convolution, where the paper has it in the first. */
static weft_value bottleneck(weft_graph *g, scope at, weft_value x, int width, int stride, bool projects)
{
    scope layers = within(at, "layer");
    weft_value f = weft_relu(g, convolution(g, item(layers, 0), x, 1, width, 1));
    f = weft_relu(g, convolution(g, item(layers, 1), f, 3, width, stride));
    f = convolution(g, item(layers, 2), f, 1, EXPANSION * width, 1);
    weft_value shortcut = projects ? convolution(g, within(at, "shortcut"), x, 1, EXPANSION * width, stride) : x;
    return weft_relu(g, weft_add(g, f, shortcut));
}

weft_value resnet50(weft_graph *g, weft_value images)
{
    static const struct {
        int blocks, width, stride;
    } stages[] = {{3, 64, 1}, {4, 128, 2}, {6, 256, 2}, {3, 512, 2}};

    weft_value x = weft_relu(g, convolution(g, (scope){"resnet.embedder.embedder"}, images, 7, 64, 2));
    x = weft_pool_windows(g, WEFT_POOL_MAX, x,
                          WEFT_OPTIONS(weft_window_options, .kernel = {3, 3}, .stride = {2, 2}, .padding = {1, 1}));

    for (int i = 0; i < 4; i++) {
        scope blocks = within(item((scope){"resnet.encoder.stages"}, i), "layers");
        for (int j = 0; j < stages[i].blocks; j++)
            x = bottleneck(g, item(blocks, j), x, stages[i].width, j == 0 ? stages[i].stride : 1, j == 0);
    }

    weft_value features = weft_reduce(g, WEFT_MEAN, weft_reduce(g, WEFT_MEAN, x, -1), -1);
    weft_dim classes = weft_fixed(RESNET_CLASSES), width = weft_size_of(g, features, CHANNEL_AXIS);
    scope head = {"classifier.1"};
    weft_value scores = weft_linear(g, features, weight(g, head, "weight", WEFT_SHAPE(classes, width)));
    return weft_add(g, scores, weight(g, head, "bias", WEFT_SHAPE(classes)));
}
