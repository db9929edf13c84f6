/* A program that loads models and generates for days holds no more at the end than after its first minute. */
#include "faults/calls.h"
#include "support/scratch.h"

#include <weft/llm.h>

#include <malloc.h>

#define LLAMA WEFT_SOURCE_DIR "/tests/reference/models/llama"

enum { CYCLES = 10000, TOKENS = 100000, END_TOKEN = 256, WARM_UP = 90 };

/* The C library's heap shows what weft's allocator cannot: its dependencies' memory, and a block that grows. */
typedef struct census {
    long allocations;
    holdings held;
    size_t heap_bytes;
} census;

static census take_census(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (census){allocations_held(), count_holdings(), heap.uordblks + heap.hblkhd};
}

static void assert_flat(census before)
{
    /* Freed blocks that malloc keeps at hand count as used. The least block, lost 10,000 times, is 5 times this. */
    enum { KEPT_AT_HAND = 64 << 10 };
    census after = take_census();
    assert_int_equal(after.allocations, before.allocations);
    assert_int_equal(after.held.descriptors, before.held.descriptors);
    assert_int_equal(after.held.mapped_pages, before.held.mapped_pages);
    assert_int_equal(after.held.threads, before.held.threads);
    assert_in_range(after.heap_bytes, 0, before.heap_bytes + KEPT_AT_HAND);
}

/* The full counts take many minutes under an emulator or a sanitizer. */
static int scaled(int count)
{
#ifdef __SANITIZE_ADDRESS__
    const bool is_slow = true;
#else
    const bool is_slow = WEFT_EMULATED;
#endif
    return is_slow && !getenv("WEFT_TEST_LONG") ? count / 100 : count;
}

static void load_run_and_free(int cycle)
{
    weft_error error;
    size_t count = 0;
    const char *path = cycle % 3 == 0 ? LLAMA : scratch_path(cycle % 3 == 1 ? "llama.gguf" : "llama.weft");
    weft_model *model = weft_model_open(path, NULL, &error);
    weft_context *context = weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = 16), &error);
    ASSERT_MADE(context);
    int32_t *prompt = weft_tokenizer_encode(weft_model_tokenizer(model, &error), "warp", 4, NULL, &count, &error);
    ASSERT_MADE(prompt);
    ASSERT_OK(weft_generate(context, prompt, count, WEFT_OPTIONS(weft_generate_options, .limit = 2), NULL, &error));
    weft_free(prompt);
    weft_context_free(context);
    weft_model_free(model);
}

TEST(cycles_of_loading_running_and_freeing_leave_memory_flat)
{
    weft_error error;
    weft_model *model = weft_model_open(LLAMA, NULL, &error);
    ASSERT_MADE(model);
    ASSERT_OK(weft_model_convert(model, scratch_path("llama.gguf"), NULL, &error));
    ASSERT_OK(weft_model_export(model, scratch_path("llama.weft"), NULL, &error));
    weft_model_free(model);

    start_counting_allocations();
    for (int cycle = 0; cycle < WARM_UP; cycle++) load_run_and_free(cycle);
    census before = take_census();
    for (int cycle = 0; cycle < scaled(CYCLES); cycle++) load_run_and_free(cycle);
    assert_flat(before);
    stop_counting_allocations();
}

/* The context fills again and again, and old turns make room. It ends with no messages, whose number would vary. */
static void talk(weft_chat *chat, int tokens)
{
    weft_error error;
    size_t dropped = 0;
    for (weft_reply reply; tokens > 0; tokens -= (int)reply.generation.count) {
        ASSERT_OK(weft_chat_say(chat, "more", 4, &reply, &error));
        dropped += reply.dropped_turns;
    }
    assert_true(dropped > 0);
    weft_chat_clear(chat);
}

TEST(generating_without_end_leaves_memory_flat)
{
    weft_error error;
    start_counting_allocations();
    weft_model *model = weft_model_open(LLAMA, NULL, &error);
    weft_context *context = weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = 300), &error);
    ASSERT_MADE(context);
    weft_sampler_options choices = {sizeof choices, &(int32_t){END_TOKEN}, 1, 1.1F, -1, 40, .temperature = 1};
    weft_sampler *sampler = weft_sampler_new(weft_model_describe(model)->token_count, &choices, &error);
    ASSERT_MADE(sampler);
    weft_chat_template *format = weft_chat_template_new(weft_model_tokenizer(model, &error), "zephyr", &error);
    weft_chat *chat =
        weft_chat_new(context, format, WEFT_OPTIONS(weft_chat_options, .sampler = sampler, .limit = 50), &error);
    ASSERT_MADE(chat);

    talk(chat, 1000);
    census before = take_census();
    assert_true(before.allocations > 0 && before.held.mapped_pages > 0);
    talk(chat, scaled(TOKENS));
    assert_flat(before);

    weft_chat_free(chat);
    weft_chat_template_free(format);
    weft_sampler_free(sampler);
    weft_context_free(context);
    weft_model_free(model);
    stop_counting_allocations();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_of_loading_running_and_freeing_leave_memory_flat),
        cmocka_unit_test(generating_without_end_leaves_memory_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
