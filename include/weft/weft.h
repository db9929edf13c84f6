/* All of libweft that a program needs. Drivers include driver.h, and language models are in llm.h. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/archive.h>
#include <weft/ceilings.h>
#include <weft/device.h>
#include <weft/error.h>
#include <weft/gguf.h>
#include <weft/graph.h>
#include <weft/group.h>
#include <weft/images.h>
#include <weft/mapped.h>
#include <weft/npy.h>
#include <weft/ops.h>
#include <weft/plan.h>
#include <weft/quantize.h>
#include <weft/runtime.h>
#include <weft/session.h>
#include <weft/structure.h>
#include <weft/tensor.h>
#include <weft/trace.h>

#endif
