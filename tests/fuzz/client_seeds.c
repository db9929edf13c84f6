/* Writes the client's fuzzer's first inputs into a folder: what real workers say, and the same with a heartbeat and a
 * failure or a refusal in the place of each answer. */
#include "fuzz/seeds.h"
#include "remote/examples.h"
#include "remote/stand_in.h"
#include "support/scratch.h"

static void write_interrupted(const weft_writer *answers)
{
    static const weft_error failure = {WEFT_NO_MEMORY, "out of memory"};
    weft_frame frame;
    for (size_t start = WEFT_GREETING_BYTES, end = 0, index = 0; start < answers->count; start = end, index++) {
        REQUIRE(weft_read_frame_header(answers->items + start, answers->count, &frame, NULL) == WEFT_OK);
        end = start + WEFT_HEADER_BYTES + frame.data_bytes;
        weft_writer seed = {0};
        weft_write_bytes(&seed, answers->items, start);
        if (index) weft_write_frame_start(&seed, WEFT_FRAME_HEARTBEAT, NULL, 0, 0);
        weft_write_error_frame(&seed, index % 4 ? WEFT_FRAME_FAILURE : WEFT_FRAME_REFUSAL, &failure);
        weft_write_bytes(&seed, answers->items + end, answers->count - end);
        write_seed(seed.items, seed.count);
        weft_free(seed.items);
    }
}

void write_seeds(void)
{
    enum { NO_CACHE, COLD_CACHE, WARM_CACHE };
    for (int kind = NO_CACHE; kind <= WARM_CACHE; kind++) {
        weft_writer answers = {0};
        weft_offer *offer = small_offer(kind == NO_CACHE ? NULL : scratch_path("cache"));
        record_errand(offer, &answers);
        weft_offer_free(offer);
        if (kind == COLD_CACHE) write_interrupted(&answers);
        write_seed(answers.items, answers.count);
        weft_free(answers.items);
    }
}
