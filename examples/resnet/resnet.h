/* ResNet-50, over the weights of microsoft/resnet-50. */
#ifndef RESNET_H
#define RESNET_H

#include <weft/weft.h>

enum { RESNET_CLASSES = 1000 };

/* From images [batch, 3, height, width] to logits [batch, RESNET_CLASSES]. */
weft_value resnet50(weft_graph *g, weft_value images);

#endif
