/* libFuzzer's target for a worker. An input that begins with a request's kind is one client's frames. They go through
 * the request handling, the codec and the validator into the CPU's kernels, over buffers whose edges the sanitizer
 * sees. Any other input goes down a socket, as all that a caller says from its greeting on. */
#include "remote/examples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static weft_offer *offer;
    if (!offer) offer = small_offer(NULL);
    if (bytes && *data > WEFT_FRAME_CLOSE) call_worker(offer, data, bytes, bytes % 4 == 0);
    else play_script(offer, data, bytes);
    return 0;
}
