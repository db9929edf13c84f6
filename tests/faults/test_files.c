/* Reading and writing each format while allocations and system calls fail. */
#include "base/memory.h"
#include "faults/calls.h"
#include "support/scratch.h"

#include <weft/model.h>
#include <weft/npy.h>
#include <weft/quantize.h>
#include <weft/safetensors.h>
#include <weft/weft.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define LLAMA WEFT_SOURCE_DIR "/tests/reference/models/llama"
#define U32(number) WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, number)

/* More than a writer buffers, so that a write can fail halfway. */
enum { ROWS = 80, COLUMNS = 256 };

static float numbers[ROWS * COLUMNS];

static weft_tensor matrix(const char *name)
{
    return (weft_tensor){name, WEFT_F32, 2, {ROWS, COLUMNS}, numbers, .bytes = sizeof numbers};
}

static weft_status status_of(const void *made, const weft_error *error)
{
    return made ? WEFT_OK : error->code;
}

/* ---- Reading. What is opened must hold the right numbers, whatever failed on the way. ---- */

static float read_back[ROWS * COLUMNS];

static weft_status read_gguf(const char *path, weft_error *error)
{
    weft_gguf *gguf = weft_gguf_open_shards(path, error);
    weft_status status = status_of(gguf, error);
    if (gguf) {
        assert_int_equal(weft_gguf_describe(gguf)->tensors.count, 2);
        const weft_tensor *tensor = weft_gguf_find_tensor(gguf, "output.weight");
        status = weft_gguf_read_tensor(gguf, tensor, 0, read_back, sizeof read_back, error);
    }
    weft_gguf_close(gguf);
    return status;
}

static weft_status read_safetensors(const char *path, weft_error *error)
{
    weft_safetensors *set = weft_safetensors_open(path, error);
    weft_status status = status_of(set, error);
    if (set) {
        assert_int_equal(weft_safetensors_describe(set)->tensors.count, 2);
        const weft_tensor *tensor = weft_safetensors_find(set, "b", error);
        status = weft_safetensors_read_tensor(set, tensor, 0, read_back, sizeof read_back, error);
        if (status != WEFT_OK) REQUIRE(strstr(error->message, "/b.safetensors: "));
    }
    weft_safetensors_close(set);
    return status;
}

static weft_status read_npy(const char *path, weft_error *error)
{
    weft_npy *npy = weft_npy_open(path, error);
    if (npy) memcpy(read_back, weft_npy_tensor(npy)->data, sizeof read_back);
    weft_npy_close(npy);
    return status_of(npy, error);
}

static weft_status read_archive(const char *path, weft_error *error)
{
    weft_archive *archive = weft_archive_open(path, WEFT_OPTIONS(weft_archive_options, .verify = true), error);
    if (archive) memcpy(read_back, weft_archive_describe(archive)->weights.items[1].data, sizeof read_back);
    weft_archive_close(archive);
    return status_of(archive, error);
}

/* ---- Writing ---- */

static weft_status write_gguf(const char *path, weft_error *error)
{
    weft_gguf_entry entries[] = {{"general.architecture", WEFT_GGUF_TEXT("llama", 5)}, {"llama.block_count", U32(1)}};
    weft_tensor turned = matrix("turned");
    turned.column_major = true;
    return weft_gguf_write(path, (weft_gguf_metadata){entries, 2}, WEFT_TENSORS(turned, matrix("output.weight")),
                           error);
}

static weft_status write_npy(const char *path, weft_error *error)
{
    weft_tensor tensor = matrix(NULL);
    return weft_npy_write(path, &tensor, error);
}

/* These two look only at the last call's status, as the headers allow. */
static weft_status write_gguf_in_steps(const char *path, weft_error *error)
{
    weft_gguf_writer *writer = weft_gguf_writer_new(path, (weft_gguf_metadata){0}, WEFT_TENSORS(matrix("w")), error);
    if (!writer) return error->code;
    for (size_t row = 0; row < ROWS; row++)
        weft_gguf_writer_append(writer, numbers + row * COLUMNS, sizeof numbers / ROWS, NULL);
    weft_status status = weft_gguf_writer_finish(writer, error);
    weft_gguf_writer_free(writer);
    return status;
}

static weft_status write_npy_in_steps(const char *path, weft_error *error)
{
    weft_tensor tensor = matrix(NULL);
    weft_npy_writer *writer = weft_npy_writer_new(path, &tensor, error);
    if (!writer) return error->code;
    for (size_t row = 0; row < ROWS; row++)
        weft_npy_writer_append(writer, numbers + row * COLUMNS, sizeof numbers / ROWS, NULL);
    weft_status status = weft_npy_writer_finish(writer, error);
    weft_npy_writer_free(writer);
    return status;
}

static weft_status read_weight(void *file, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                               weft_error *error)
{
    (void)tensor;
    return weft_gguf_read_tensor(file, weft_gguf_find_tensor(file, "output.weight"), offset, data, bytes, error);
}

/* One weight comes through a reader, and the other stays in its file. */
static weft_status save_archive(const char *path, weft_error *error)
{
    weft_gguf *source = weft_gguf_open(scratch_path("in/whole.gguf"), error);
    if (!source) return error->code;
    weft_graph *graph = weft_graph_new();
    weft_shape shape = WEFT_SHAPE(weft_fixed(ROWS), weft_fixed(COLUMNS));
    weft_value inside = weft_weight(graph, "inside", WEFT_F32, shape);
    weft_output(graph, "y", weft_add(graph, inside, weft_weight(graph, "output.weight", WEFT_F32, shape)));
    weft_tensor described = matrix("inside");
    described.data = NULL;
    weft_save_options options = {
        sizeof options, {&described, 1}, .external = scratch_path("in/whole.gguf"), .reader = {read_weight, source}};
    weft_status status = weft_archive_save(path, graph, &options, error);
    weft_graph_free(graph);
    weft_gguf_close(source);
    return status;
}

static weft_status quantize_shards(const char *path, weft_error *error)
{
    const weft_quantize_options options = {sizeof options, .threads = 2};
    weft_gguf *model = weft_gguf_open_shards(scratch_path("in/m-00001-of-00002.gguf"), error);
    weft_status status = model ? weft_gguf_quantize(model, path, "Q8_0", &options, NULL, error) : error->code;
    weft_gguf_close(model);
    return status;
}

/* Whether the model failed to open. What that says is not this test's subject. */
static bool is_opening;

static weft_status export_model(const char *path, weft_error *error)
{
    weft_model *model = weft_model_open(LLAMA, NULL, error);
    is_opening = !model;
    weft_status status = model ? weft_model_export(model, path, NULL, error) : error->code;
    weft_model_free(model);
    return status;
}

/* ---- What must hold after each turn ---- */

typedef struct trial {
    weft_status (*work)(const char *path, weft_error *error);
    const char *name;
    const char *old; /* what the destination holds before, or NULL if there is none */
    char *expected;
    size_t expected_bytes;
} trial;

static void assert_names_the_cause(const weft_error *error)
{
    static const int causes[] = {EIO, EMFILE, ENOSPC, ENOMEM, EAGAIN};
    if (!failed_call() || is_opening) return;
    for (size_t i = 0; i < WEFT_COUNT(causes); i++)
        if (strstr(error->message, strerror(causes[i]))) return;
    FAIL("when %s fails, the message lacks the cause: %s", failed_call(), error->message);
}

static weft_status try_reading(const void *argument, weft_error *error)
{
    const trial *t = argument;
    memset(read_back, 0, sizeof read_back);
    weft_status status = t->work(scratch_path(t->name), error);
    if (status == WEFT_OK) {
        assert_memory_equal(read_back, numbers, sizeof numbers);
        return status;
    }
    assert_names_the_cause(error);
    if (!strstr(error->message, "/in/")) FAIL("the message names no file: %s", error->message);
    return status;
}

static weft_status try_writing(const void *argument, weft_error *error)
{
    const trial *t = argument;
    unlink(scratch_path(t->name));
    if (t->old) scratch_write_text(t->name, t->old);
    weft_status status = t->work(scratch_path(t->name), error);
    if (status != WEFT_OK) assert_names_the_cause(error);
    assert_int_equal(scratch_count("out"), status == WEFT_OK || t->old);
    if (status != WEFT_OK && !t->old) return status;
    size_t bytes = 0;
    char *found = scratch_read(t->name, &bytes);
    bool right = status == WEFT_OK ? bytes == t->expected_bytes && memcmp(found, t->expected, bytes) == 0
                                   : bytes == strlen(t->old) && memcmp(found, t->old, bytes) == 0;
    free(found);
    if (!right)
        FAIL("when %s fails, the status is %d but the file is wrong", failed_call() ? failed_call() : "an allocation",
             status);
    return status;
}

static void fail_calls(watched_work *work, const trial *t)
{
    REQUIRE(fail_each_call(work, t) >= 4);
    REQUIRE(fail_calls_from_each(work, t) >= 4);
}

static void check_reader(weft_status (*work)(const char *, weft_error *), const char *name)
{
    trial t = {work, name, .old = NULL};
    fail_calls(try_reading, &t);
    fail_each_allocation_saying(try_reading, &t, "out of memory");
}

static void check_writer(weft_status (*work)(const char *, weft_error *))
{
    weft_error error;
    trial t = {work, "out/file", .old = NULL};
    ASSERT_OK(work(scratch_path(t.name), &error));
    t.expected = scratch_read(t.name, &t.expected_bytes);
    fail_calls(try_writing, &t);
    t.old = "what was there";
    fail_calls(try_writing, &t);
    fail_each_allocation_saying(try_writing, &t, "memory");
    free(t.expected);
}

static void write_safetensors(const char *name, char tensor)
{
    char header[128];
    uint64_t length = (uint64_t)snprintf(header, sizeof header,
                                         "{\"%c\":{\"dtype\":\"F32\",\"shape\":[%d,%d],\"data_offsets\":[0,%zu]}}",
                                         tensor, ROWS, COLUMNS, sizeof numbers);
    FILE *file = fopen(scratch_path(name), "wb");
    REQUIRE(file && fwrite(&length, sizeof length, 1, file) && fputs(header, file) >= 0);
    REQUIRE(fwrite(numbers, sizeof numbers, 1, file) && fclose(file) == 0);
}

static int write_inputs(void **unused __attribute__((unused)))
{
    weft_error error;
    test_random random = {1};
    for (size_t i = 0; i < WEFT_COUNT(numbers); i++) numbers[i] = random_float(&random);
    scratch_folder("in");
    scratch_folder("out");
    for (uint32_t i = 0; i < 2; i++) {
        weft_gguf_entry entries[] = {{"general.architecture", WEFT_GGUF_TEXT("llama", 5)},
                                     {"llama.block_count", U32(1)},
                                     {"split.no", U32(i)},
                                     {"split.count", U32(2)}};
        ASSERT_OK(weft_gguf_write(scratch_path(i ? "in/m-00002-of-00002.gguf" : "in/m-00001-of-00002.gguf"),
                                  (weft_gguf_metadata){entries, 4},
                                  WEFT_TENSORS(matrix(i ? "output.weight" : "position_embd.weight")), &error));
    }
    ASSERT_OK(write_gguf(scratch_path("in/whole.gguf"), &error));
    ASSERT_OK(write_npy(scratch_path("in/array.npy"), &error));
    ASSERT_OK(save_archive(scratch_path("in/graph.weft"), &error));
    write_safetensors("in/a.safetensors", 'a');
    write_safetensors("in/b.safetensors", 'b');
    scratch_write_text("in/model.safetensors.index.json",
                       "{\"weight_map\":{\"a\":\"a.safetensors\",\"b\":\"b.safetensors\"}}");
    return setenv("WEFT_CPUS", "2", 1);
}

TEST(gguf_is_read_whole_and_in_shards)
{
    check_reader(read_gguf, "in/whole.gguf");
    check_reader(read_gguf, "in/m-00002-of-00002.gguf");
}

TEST(a_folder_of_safetensors_is_read)
{
    check_reader(read_safetensors, "in/");
}

TEST(npy_is_read)
{
    check_reader(read_npy, "in/array.npy");
}

TEST(an_archive_is_read_with_its_external_weights)
{
    check_reader(read_archive, "in/graph.weft");
}

TEST(gguf_is_written_whole_or_not_at_all)
{
    check_writer(write_gguf);
    check_writer(write_gguf_in_steps);
}

TEST(npy_is_written_whole_or_not_at_all)
{
    check_writer(write_npy);
    check_writer(write_npy_in_steps);
}

TEST(an_archive_is_saved_whole_or_not_at_all)
{
    check_writer(save_archive);
}

TEST(a_model_is_quantized_whole_or_not_at_all)
{
    check_writer(quantize_shards);
}

TEST(a_model_is_exported_whole_or_not_at_all)
{
    check_writer(export_model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gguf_is_read_whole_and_in_shards),
        cmocka_unit_test(a_folder_of_safetensors_is_read),
        cmocka_unit_test(npy_is_read),
        cmocka_unit_test(an_archive_is_read_with_its_external_weights),
        cmocka_unit_test(gguf_is_written_whole_or_not_at_all),
        cmocka_unit_test(npy_is_written_whole_or_not_at_all),
        cmocka_unit_test(an_archive_is_saved_whole_or_not_at_all),
        cmocka_unit_test(a_model_is_quantized_whole_or_not_at_all),
        cmocka_unit_test(a_model_is_exported_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
