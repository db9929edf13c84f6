/* The drop-in's GGUF calls, against weft's own reader and writer, and on damaged files. */
#include "dropin/reports.h"
#include "support/scratch.h"

#include "gguf.h"

#include <weft/gguf.h>

static const float numbers[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

static struct gguf_context *sample(void)
{
    struct gguf_context *gguf = gguf_init_empty();
    struct ggml_context *context = new_context(4096, true);
    gguf_set_val_i16(gguf, "number", -7);
    gguf_set_arr_str(gguf, "words", (const char *[]){"one", "", "three"}, 3);
    gguf_set_arr_data(gguf, "floats", GGUF_TYPE_FLOAT32, numbers, 2);
    gguf_add_tensor(gguf, ggml_set_name(ggml_new_tensor_2d(context, GGML_TYPE_F32, 5, 2), "matrix"));
    gguf_add_tensor(gguf, ggml_set_name(ggml_new_tensor_2d(context, GGML_TYPE_F32, 3, 0), "empty"));
    gguf_add_tensor(gguf, ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_F32, 8), "vector"));
    gguf_set_tensor_data(gguf, "matrix", numbers);
    gguf_set_tensor_data(gguf, "vector", numbers + 2);
    ggml_free(context);
    return gguf;
}

static char *sample_bytes(bool only_header, size_t *bytes)
{
    struct gguf_context *gguf = sample();
    REQUIRE(gguf_write_to_file(gguf, scratch_path("sample.gguf"), only_header));
    gguf_free(gguf);
    return scratch_read("sample.gguf", bytes);
}

/* Reads all that a stream has, and closes it. False if it is refused, which must come with a message. */
static bool read_everything(FILE *stream, bool no_alloc, float *last)
{
    struct ggml_context *context = NULL;
    listen_for_reports(false);
    struct gguf_context *gguf = gguf_init_from_file_ptr(stream, (struct gguf_init_params){no_alloc, &context});
    (void)fclose(stream);
    assert_true(gguf ? context && !reported[0] : !context && reported[0]);
    if (!gguf) return false;
    assert_true(gguf_get_meta_size(gguf) <= gguf_get_data_offset(gguf));
    const struct ggml_tensor *vector = ggml_get_tensor(context, "vector");
    if (last && vector) *last = ggml_get_data_f32(vector)[7];
    gguf_free(gguf);
    ggml_free(context);
    return true;
}

TEST(weft_reads_what_it_writes)
{
    free(sample_bytes(false, NULL));
    weft_error error;
    weft_gguf *read = weft_gguf_open(scratch_path("sample.gguf"), &error);
    ASSERT_MADE(read);
    assert_int_equal(*(const int16_t *)weft_gguf_find(read, "number")->items, -7);
    assert_string_equal(((const weft_gguf_string *)weft_gguf_find(read, "words")->items)[2].text, "three");
    assert_memory_equal(weft_gguf_find_tensor(read, "vector")->data, numbers + 2, 32);
    assert_int_equal(weft_gguf_find_tensor(read, "matrix")->shape[0], 2);
    weft_gguf_close(read);
}

TEST(an_entry_can_be_replaced_by_its_own_key_and_value)
{
    struct gguf_context *gguf = sample();
    gguf_set_val_str(gguf, gguf_get_key(gguf, 1), gguf_get_arr_str(gguf, 1, 2));
    gguf_set_kv(gguf, gguf);
    assert_int_equal(gguf_get_n_kv(gguf), 3);
    assert_int_equal(gguf_find_key(gguf, "words"), 2);
    assert_string_equal(gguf_get_val_str(gguf, 2), "three");
    assert_int_equal(gguf_get_kv_type(gguf, 1), GGUF_TYPE_ARRAY);
    assert_int_equal(gguf_remove_key(gguf, "absent"), -1);
    ASSERT_ABORTS(gguf_get_val_u32(gguf, 0), "key 'number' was read as u32, but holds 1 of i16");
    ASSERT_ABORTS(gguf_get_key(gguf, -1), "no key -1 among 3");
    ASSERT_ABORTS(gguf_set_tensor_type(gguf, "matrix", GGML_TYPE_Q4_0), "not whole blocks of q4_0");
    gguf_free(gguf);
}

TEST(a_header_alone_serves_until_the_data_is_wanted)
{
    free(sample_bytes(true, NULL));
    assert_true(read_everything(fopen(scratch_path("sample.gguf"), "rb"), true, NULL));
    assert_false(read_everything(fopen(scratch_path("sample.gguf"), "rb"), false, NULL));
    ASSERT_REPORTED("it has 0 bytes of data, and its tensors take 96");
}

TEST(a_stream_is_read_and_written_from_where_it_stands)
{
    static char memory[1024];
    FILE *streams[] = {fopen(scratch_path("inside"), "w+b"), fmemopen(memory, sizeof memory, "w+b")};
    struct gguf_context *gguf = sample();
    for (int i = 0; i < 2; i++) {
        REQUIRE(streams[i] && fputs("before", streams[i]) >= 0 && gguf_write_to_file_ptr(gguf, streams[i], false));
        REQUIRE(fputs("after", streams[i]) >= 0 && fseek(streams[i], 6, SEEK_SET) == 0);
        float last = 0;
        assert_true(read_everything(streams[i], false, &last) && last == 10);
    }
    gguf_free(gguf);
}

TEST(a_failed_write_leaves_the_old_file)
{
    struct gguf_context *gguf = sample();
    gguf_set_tensor_data(gguf, "vector", NULL);
    listen_for_reports(false);
    assert_false(gguf_write_to_file(gguf, scratch_write_text("old", "old"), false));
    ASSERT_REPORTED("tensor 'vector' has no data");
    char *kept = scratch_read("old", NULL);
    assert_string_equal(kept, "old");
    free(kept);
    assert_false(gguf_write_to_file(gguf, scratch_path("absent/new"), true));
    ASSERT_REPORTED("absent/new");
    gguf_free(gguf);
}

static void assert_refused(const char *path, const char *words)
{
    listen_for_reports(false);
    assert_null(gguf_init_from_file(path, (struct gguf_init_params){0}));
    ASSERT_REPORTED(words);
}

TEST(what_ggml_cannot_describe_is_refused_by_name)
{
    weft_error error;
    const char *path = scratch_path("odd.gguf");
    const char *long_name = "a name that goes on and on until it has passed the limit of 63 bytes";
    weft_tensor odd[] = {{long_name, WEFT_F32, 1, {1}, (void *)numbers, 4, false, false},
                         {"five", WEFT_F32, 5, {1, 1, 1, 1, 1}, (void *)numbers, 4, false, false}};
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(weft_gguf_write(path, (weft_gguf_metadata){0}, WEFT_TENSORS(odd[i]), &error));
        assert_refused(path, i ? "'five' has more axes" : "over ggml's limit of 63 bytes");
    }
    weft_gguf_entry nested = {"nested",
                              WEFT_GGUF_ITEMS(WEFT_GGUF_ARRAY, &WEFT_GGUF_ITEMS(WEFT_GGUF_F32, numbers, 1), 1)};
    ASSERT_OK(weft_gguf_write(path, (weft_gguf_metadata){&nested, 1}, WEFT_NO_TENSORS, &error));
    assert_refused(path, "'nested' has arrays in an array");
    struct gguf_context *vast = gguf_init_empty();
    gguf_add_tensor(vast, &(struct ggml_tensor){.ne = {1 << 24, (1 << 24) + 1, 1, 1}, .name = "vast"});
    REQUIRE(gguf_write_to_file(vast, path, true));
    gguf_free(vast);
    assert_refused(path, "'vast' has over 2^48 elements");
    assert_refused(scratch_path("absent"), "No such file");
    assert_refused(scratch_folder("folder"), "Is a directory");
    assert_refused(scratch_write_text("nothing", ""), "empty");
}

TEST(damage_never_aborts)
{
    size_t bytes = 0;
    char *file = sample_bytes(false, &bytes);
    for (size_t length = 1; length < bytes; length++)
        assert_false(read_everything(fmemopen(file, length, "rb"), false, NULL));
    int refused = 0;
    for (size_t bit = 0; bit < 8 * bytes; bit++) {
        ((uint8_t *)file)[bit / 8] ^= 1U << bit % 8;
        for (int no_alloc = 0; no_alloc < 2; no_alloc++)
            refused += !read_everything(fmemopen(file, bytes, "rb"), no_alloc, NULL);
        ((uint8_t *)file)[bit / 8] ^= 1U << bit % 8;
    }
    assert_true(refused > 2000);
    free(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weft_reads_what_it_writes),
        cmocka_unit_test(an_entry_can_be_replaced_by_its_own_key_and_value),
        cmocka_unit_test(a_header_alone_serves_until_the_data_is_wanted),
        cmocka_unit_test(a_stream_is_read_and_written_from_where_it_stands),
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
        cmocka_unit_test(what_ggml_cannot_describe_is_refused_by_name),
        cmocka_unit_test(damage_never_aborts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
