/* weft_gguf_quantize. tests/reference/test_mixes.py compares its choices and its errors with llama-quantize's. */
#include "support/allocations.h"
#include "support/scratch.h"

#include "base/memory.h"

#include <weft/quantize.h>

#include <math.h>

/* The large tensor is more than one slab, and no multiple of one piece. */
enum { WIDTH = 288, LARGE_ROWS = 7301 };

static float weights[LARGE_ROWS * WIDTH];

#define COUNT(number) WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, number)
#define FLOATS(name, rank, ...)                                                                                        \
    {                                                                                                                  \
        name, WEFT_F32, rank, {__VA_ARGS__}, weights, sizeof weights, .mapped = false                                  \
    }

static const char *write_model(const char *name, weft_tensors tensors)
{
    weft_error error;
    const weft_gguf_entry entries[] = {
        {"general.architecture", WEFT_GGUF_TEXT("llama", 5)},
        {"general.file_type", COUNT(0)},
        {"general.alignment", COUNT(128)},
        {"llama.block_count", COUNT(16)},
    };
    ASSERT_OK(weft_gguf_write(scratch_path(name), (weft_gguf_metadata){entries, WEFT_COUNT(entries)}, tensors, &error));
    return scratch_path(name);
}

static weft_status quantize(const char *from, const char *to, const char *mix, const weft_quantize_options *options,
                            weft_error *error)
{
    weft_gguf *model = weft_gguf_open(scratch_path(from), error);
    weft_status status = model ? weft_gguf_quantize(model, scratch_path(to), mix, options, NULL, error) : error->code;
    weft_gguf_close(model);
    return status;
}

static int write_models(void **unused __attribute__((unused)))
{
    test_random random = {1};
    for (size_t i = 0; i < WEFT_COUNT(weights); i++) weights[i] = random_float(&random);
    write_model("large.gguf", WEFT_TENSORS(FLOATS("blk.0.ffn_up.weight", 2, LARGE_ROWS, WIDTH),
                                           FLOATS("position_embd.weight", 2, LARGE_ROWS, WIDTH)));
    write_model("small.gguf", WEFT_TENSORS(FLOATS("blk.0.ffn_up.weight", 2, 2, 256)));
    return 0;
}

TEST(any_count_of_threads_gives_the_bytes_of_one_call)
{
    weft_error error;
    static char expected[sizeof weights / 2];
    REQUIRE(setenv("WEFT_CPUS", "3", 1) == 0);
    ASSERT_OK(weft_quantize(WEFT_Q5_1, weights, expected, WEFT_COUNT(weights), &error));
    for (int threads = 1; threads <= 3; threads += 2) {
        ASSERT_OK(quantize("large.gguf", "out.gguf", "q5_k", WEFT_OPTIONS(weft_quantize_options, .threads = threads),
                           &error));
        weft_gguf *result = weft_gguf_open(scratch_path("out.gguf"), &error);
        ASSERT_MADE(result);
        const weft_gguf_info *info = weft_gguf_describe(result);
        const weft_tensor *converted = &info->tensors.items[0], *copied = &info->tensors.items[1];
        REQUIRE(converted->type == WEFT_Q5_1 && memcmp(converted->data, expected, converted->bytes) == 0);
        REQUIRE(copied->bytes == sizeof weights && memcmp(copied->data, (const char *)weights, copied->bytes) == 0);
        int64_t file_type = 0;
        ASSERT_OK(weft_gguf_get_integer(result, "general.file_type", WEFT_GGUF_REQUIRED, 0, 99, &file_type, &error));
        REQUIRE(file_type == 17 && info->alignment == 128 && info->metadata.count == 5);
        weft_gguf_close(result);
    }
}

TEST(a_tensors_type_follows_from_its_role_layer_and_shape)
{
    weft_tensor tensors[] = {
        FLOATS("token_embd.weight", 2, 2, 256),
        FLOATS("blk.1.ffn_down.weight", 2, 2, 256),
        FLOATS("blk.2.ffn_down.weight", 2, 2, 256),
        FLOATS("blk.4.ffn_down_exps.weight", 3, 2, 2, 256),
        FLOATS("blk.4.attn_q.weight", 2, 2, 32),
        FLOATS("blk.4.attn_k.weight", 2, 2, 40),
        FLOATS("blk.4.attn_k.bias", 1, 256),
        FLOATS("blk.4.attn_norm.weight", 1, 256),
        FLOATS("blk.4.ffn_gate_inp.weight", 2, 2, 256),
        FLOATS("blk.4.ssm_conv1d.weight", 2, 2, 256),
        FLOATS("blk.4.ffn_up.weight", 2, 0, 256),
        FLOATS("blk.99999999999999999999.attn_v.weight", 2, 2, 256),
    };
    const weft_type expected[] = {WEFT_Q6_K, WEFT_Q6_K, WEFT_Q4_K, WEFT_Q6_K, WEFT_Q5_0, WEFT_F16,
                                  WEFT_F32,  WEFT_F32,  WEFT_F32,  WEFT_F32,  WEFT_F32,  WEFT_Q6_K};
    weft_error error;
    size_t bytes = 0;
    write_model("roles.gguf", (weft_tensors){tensors, WEFT_COUNT(tensors)});
    char *file = scratch_read("roles.gguf", &bytes);
    weft_gguf *model = weft_gguf_open_memory(file, bytes, "roles", &error);
    ASSERT_MADE(model);
    weft_quantize_result counts;
    ASSERT_OK(weft_gguf_quantize(model, scratch_path("out.gguf"), "Q4_K_M", NULL, &counts, &error));
    REQUIRE(counts.tensors == 12 && counts.converted == 7 && counts.widened == 2);
    weft_gguf *result = weft_gguf_open(scratch_path("out.gguf"), &error);
    ASSERT_MADE(result);
    for (size_t i = 0; i < WEFT_COUNT(tensors); i++)
        assert_int_equal(weft_gguf_find_tensor(result, tensors[i].name)->type, expected[i]);
    weft_gguf_close(result);
    weft_gguf_close(model);
    free(file);
}

TEST(every_type_has_a_mix_and_others_are_refused_by_name)
{
    weft_error error;
    for (size_t i = 0; weft_type_at(i); i++)
        if (weft_type_at(i)->kind != WEFT_INTEGER)
            assert_int_equal(weft_mix_find(weft_type_at(i)->name, &error)->type, weft_type_at(i)->type);
    for (size_t i = 0; weft_mix_at(i); i++) assert_ptr_equal(weft_mix_find(weft_mix_at(i)->name, NULL), weft_mix_at(i));
    ASSERT_FAILS(quantize("small.gguf", "no.gguf", "IQ2_XS", NULL, &error), WEFT_UNSUPPORTED, "IQ2_XS; Q2_K is the");
    ASSERT_FAILS(quantize("small.gguf", "no.gguf", "iq3_m", NULL, &error), WEFT_UNSUPPORTED, "iq3_m; Q3_K is the");
    ASSERT_FAILS(quantize("small.gguf", "no.gguf", "Q4", NULL, &error), WEFT_INVALID, "Q8_0, F16, BF16, F32");
    ASSERT_FAILS(quantize("small.gguf", "no.gguf", NULL, NULL, &error), WEFT_INVALID, "none of the types");
}

TEST(a_weight_that_cannot_be_held_is_named_and_leaves_no_file)
{
    weft_error error;
    float usual = weights[511];
    const float bad[] = {NAN, -INFINITY, 65520};
    for (size_t i = 0; i < WEFT_COUNT(bad); i++) {
        weights[511] = bad[i];
        write_model("bad.gguf", WEFT_TENSORS(FLOATS("output.weight", 2, 2, 256)));
        weights[511] = usual;
        int files = scratch_count(".");
        ASSERT_FAILS(quantize("bad.gguf", "no.gguf", i < 2 ? "Q8_0" : "F16", NULL, &error),
                     i < 2 ? WEFT_CORRUPT : WEFT_UNSUPPORTED, "tensor 'output.weight' holds");
        assert_int_equal(scratch_count("."), files);
    }
    ASSERT_FAILS(quantize("bad.gguf", "no.gguf", "Q4_1", NULL, &error), WEFT_UNSUPPORTED, "too large for Q6_K");
    ASSERT_OK(quantize("bad.gguf", "out.gguf", "BF16", NULL, &error));
}

TEST(a_header_alone_or_an_absurd_count_is_refused)
{
    weft_error error;
    size_t bytes = 0;
    char *file = scratch_read("small.gguf", &bytes);
    weft_gguf *header = weft_gguf_open_header(file, bytes, NULL, NULL, &error);
    ASSERT_FAILS(weft_gguf_quantize(header, scratch_path("no.gguf"), "Q8_0", NULL, NULL, &error), WEFT_INVALID,
                 "only its header was opened");
    weft_gguf_close(header);
    free(file);

    const weft_gguf_entry entries[] = {{"general.architecture", WEFT_GGUF_TEXT("llama", 5)},
                                       {"llama.block_count", WEFT_GGUF_ITEMS(WEFT_GGUF_I64, &(int64_t){INT64_MIN}, 1)}};
    ASSERT_OK(weft_gguf_write(scratch_path("bad.gguf"), (weft_gguf_metadata){entries, 2},
                              WEFT_TENSORS(FLOATS("blk.0.ffn_down.weight", 2, 2, 256)), &error));
    ASSERT_FAILS(quantize("bad.gguf", "no.gguf", "Q4_K_M", NULL, &error), WEFT_CORRUPT, "'llama.block_count'");
}

TEST(a_part_of_a_model_is_refused)
{
    weft_error error;
    write_model("bad.gguf", WEFT_NO_TENSORS);
    ASSERT_FAILS(quantize("bad.gguf", "no.gguf", "Q8_0", NULL, &error), WEFT_CORRUPT, "it holds no tensors");
    const weft_gguf_entry shards = {"split.count", COUNT(2)};
    ASSERT_OK(weft_gguf_write(scratch_path("bad.gguf"), (weft_gguf_metadata){&shards, 1}, WEFT_NO_TENSORS, &error));
    ASSERT_FAILS(quantize("bad.gguf", "no.gguf", "Q8_0", NULL, &error), WEFT_INVALID, "one shard of several");
}

static bool stop_past_half(void *user, const char *what, uint64_t done, uint64_t total)
{
    uint64_t *last = user;
    REQUIRE(done >= *last && total == 2 * sizeof weights && strstr(what, ".weight"));
    *last = done;
    return done <= total / 2;
}

TEST(progress_can_cancel_and_the_earlier_file_stays)
{
    weft_error error;
    uint64_t last = 0;
    weft_quantize_options options = {sizeof options, .progress = {stop_past_half, &last}};
    scratch_write_text("kept.gguf", "earlier");
    ASSERT_FAILS(quantize("large.gguf", "kept.gguf", "BF16", &options, &error), WEFT_CANCELLED, "cancelled");
    char *kept = scratch_read("kept.gguf", NULL);
    assert_string_equal(kept, "earlier");
    free(kept);
}

static weft_status quantize_to_halves(const void *name, weft_error *error)
{
    return quantize(name, "out.gguf", "F16", NULL, error);
}

TEST(memory_does_not_grow_with_the_model_and_may_run_out_anywhere)
{
    weft_error error;
    size_t small = 0, large = 0;
    ASSERT_OK(count_allocated_bytes(quantize_to_halves, "small.gguf", &small, &error));
    ASSERT_OK(count_allocated_bytes(quantize_to_halves, "large.gguf", &large, &error));
    REQUIRE(large < small + 4096);
    fail_each_allocation_saying(quantize_to_halves, "small.gguf", "memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_count_of_threads_gives_the_bytes_of_one_call),
        cmocka_unit_test(a_tensors_type_follows_from_its_role_layer_and_shape),
        cmocka_unit_test(every_type_has_a_mix_and_others_are_refused_by_name),
        cmocka_unit_test(a_weight_that_cannot_be_held_is_named_and_leaves_no_file),
        cmocka_unit_test(a_header_alone_or_an_absurd_count_is_refused),
        cmocka_unit_test(a_part_of_a_model_is_refused),
        cmocka_unit_test(progress_can_cancel_and_the_earlier_file_stays),
        cmocka_unit_test(memory_does_not_grow_with_the_model_and_may_run_out_anywhere),
    };
    return cmocka_run_group_tests(tests, write_models, NULL);
}
