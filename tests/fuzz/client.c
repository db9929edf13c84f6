/* libFuzzer's target for the remote driver. An input is all that a worker says, from its greeting on, while a client
 * opens its device, plans, loads weights, runs, reads and closes. */
#include "remote/stand_in.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    weft_error error;
    replay_errand(data, bytes, &error);
    return 0;
}
