/* Saving and opening .weft files, whole and damaged, with weights inside and outside. */
#include "sample.h"
#include "seal.h"
#include "support/memory_cap.h"
#include "support/scratch.h"

#include <stdio.h>
#include <unistd.h>

#define VERIFY WEFT_OPTIONS(weft_archive_options, .verify = true)

static void assert_is_the_sample(const char *path)
{
    weft_error error;
    weft_archive *archive = weft_archive_open(path, VERIFY, &error);
    ASSERT_MADE(archive);
    const weft_archive_info *info = weft_archive_describe(archive);
    weft_graph *built = sample_graph();
    sample_results expected = run_sample(built, sample_weights()), actual = run_sample(info->graph, info->weights);
    assert_memory_equal(&actual, &expected, sizeof actual);
    REQUIRE(info->version == 1 && info->default_count == 1 && info->weights.count == 2);
    REQUIRE(info->metadata.count == 1 && strcmp(info->metadata.items[0].key, "note") == 0);
    REQUIRE(weft_graph_find(info->graph, "hidden").node);
    for (size_t i = 0; i < info->weights.count; i++)
        REQUIRE(info->weights.items[i].mapped &&
                (uintptr_t)info->weights.items[i].data % (info->external ? 32 : 64) == 0);
    weft_graph_free(built);
    weft_archive_close(archive);
}

static void assert_refused(const char *name, const weft_archive_options *options, weft_status code, const char *words)
{
    weft_error error;
    if (weft_archive_open(scratch_path(name), options, &error)) FAIL("accepted, in place of \"%s\"", words);
    ASSERT_ERROR(code, words);
    ASSERT_ERROR(code, name);
}

static char *sample_bytes(size_t *bytes)
{
    weft_error error;
    ASSERT_OK(save_sample(scratch_path("sample.weft"), NULL, &error));
    return scratch_read("sample.weft", bytes);
}

TEST(the_kept_files_of_version_1_open_and_run)
{
    assert_is_the_sample(VERSION_1 "every_op.weft");
    assert_is_the_sample(VERSION_1 "external.weft");
}

TEST(saving_what_was_opened_gives_the_same_bytes)
{
    weft_error error;
    size_t bytes = 0, again_bytes = 0;
    char *first = sample_bytes(&bytes);
    assert_is_the_sample(scratch_path("sample.weft"));
    weft_archive *archive = weft_archive_open(scratch_path("sample.weft"), NULL, &error);
    const weft_archive_info *info = weft_archive_describe(archive);
    weft_save_options options = {sizeof options, info->weights, weft_gguf_describe(info->file)->metadata,
                                 info->defaults, .default_count = 1};
    ASSERT_OK(weft_archive_save(scratch_path("sample.weft"), info->graph, &options, &error));
    char *again = scratch_read("sample.weft", &again_bytes);
    REQUIRE(again_bytes == bytes && memcmp(again, first, bytes) == 0);
    weft_archive_close(archive);
    free(first);
    free(again);
}

TEST(every_cut_and_every_changed_byte_is_found)
{
    weft_error error;
    size_t bytes = 0;
    char *file = sample_bytes(&bytes);
    weft_gguf *gguf = weft_gguf_open_memory(file, bytes, NULL, NULL);
    size_t header = weft_gguf_describe(gguf)->data_offset;
    weft_gguf_close(gguf);
    for (size_t at = 0; at < bytes; at++) {
        REQUIRE(!weft_archive_open_memory(file, at, "cut", NULL, &error));
        ASSERT_ERROR(WEFT_CORRUPT, at ? "cut short" : "empty");
        file[at] = (char)(file[at] ^ 1 << at % 8);
        REQUIRE(!weft_archive_open_memory(file, bytes, "changed", at < header ? NULL : VERIFY, &error));
        if (at >= header) ASSERT_ERROR(WEFT_CORRUPT, "checksum of its weights");
        file[at] = (char)(file[at] ^ 1 << at % 8);
    }
    free(file);
}

static void write_changed(const char *before, const char *after, size_t length, bool sealed)
{
    size_t bytes = 0;
    char *file = sample_bytes(&bytes), *place = memmem(file, bytes, before, length);
    REQUIRE(place);
    memcpy(place, after, length);
    if (sealed) seal(file, bytes);
    scratch_write("changed.weft", file, bytes);
    free(file);
}

#define CHANGE(before, after, sealed) write_changed(before, after, sizeof(before) - 1, sealed)

TEST(each_fault_is_named)
{
    CHANGE("hidden", "hidder", false);
    assert_refused("changed.weft", NULL, WEFT_CORRUPT, "the checksum of its graph and metadata");
    CHANGE("version\4\0\0\0\1", "version\4\0\0\0\2", false);
    assert_refused("changed.weft", NULL, WEFT_UNSUPPORTED, "version 2 of the .weft format is newer");
    CHANGE("version\4\0\0\0\1", "version\4\0\0\0\0", true);
    assert_refused("changed.weft", NULL, WEFT_CORRUPT, "its version is 0");
    CHANGE("\x15\0\2", "\x63\0\2", true);
    assert_refused("changed.weft", NULL, WEFT_UNSUPPORTED, "op 99 is unknown");
    CHANGE("gain", "gaim", true);
    assert_refused("changed.weft", NULL, WEFT_CORRUPT, "weight 'gaim' is missing");
    CHANGE("symbol:kept", "symbol:kelp", true);
    assert_refused("changed.weft", NULL, WEFT_CORRUPT, "defaults 1: 'symbol:kelp'");
    CHANGE("weft.graph", "weft.grape", true);
    assert_refused("changed.weft", NULL, WEFT_CORRUPT, "'weft.graph' is missing");

    size_t bytes = 0;
    free(sample_bytes(&bytes));
    REQUIRE(truncate(scratch_path("sample.weft"), (off_t)bytes + 1) == 0);
    assert_refused("sample.weft", NULL, WEFT_CORRUPT, "it cannot end at");

    REQUIRE(weft_gguf_write(scratch_path("plain"), (weft_gguf_metadata){0}, sample_weights(), NULL) == WEFT_OK);
    assert_refused("plain", NULL, WEFT_CORRUPT, "a GGUF file with no graph");
    assert_refused("absent.weft", NULL, WEFT_NOT_FOUND, "No such file");
    REQUIRE(rename(scratch_path("sample.weft"), scratch_path("renamed")) == 0);
    REQUIRE(weft_is_archive(scratch_path("renamed")) && !weft_is_archive(scratch_path("plain")));
}

static void write_matrix(const char *name, const char *note)
{
    weft_gguf_entry entry = {"note", WEFT_GGUF_TEXT(note, strlen(note))};
    weft_tensors matrix = {sample_weights().items, 1};
    REQUIRE(weft_gguf_write(scratch_path(name), (weft_gguf_metadata){&entry, 1}, matrix, NULL) == WEFT_OK);
}

TEST(external_weights_are_found_and_checked)
{
    weft_error error;
    size_t bytes = 0;
    scratch_folder("models");
    scratch_folder("models2");
    write_matrix("models/w.gguf", "one");
    ASSERT_OK(save_sample(scratch_path("models2/far.weft"), scratch_path("models/w.gguf"), &error));
    assert_is_the_sample(scratch_path("models2/far.weft"));
    REQUIRE(symlink("models2/far.weft", scratch_path("link.weft")) == 0);
    assert_is_the_sample(scratch_path("link.weft"));
    ASSERT_FAILS(save_sample(scratch_path("models/w.gguf"), scratch_path("models/w.gguf"), &error), WEFT_INVALID,
                 "replace its own");

    char *far = scratch_read("models2/far.weft", &bytes);
    assert_null(weft_archive_open_memory(far, bytes, NULL, NULL, &error));
    ASSERT_ERROR(WEFT_NOT_FOUND, "../models/w.gguf, cannot be found from memory");
    free(far);

    REQUIRE(rename(scratch_path("models2/far.weft"), scratch_path("near.weft")) == 0);
    assert_refused("near.weft", NULL, WEFT_NOT_FOUND, "w.gguf");
    REQUIRE(rename(scratch_path("models/w.gguf"), scratch_path("w.gguf")) == 0);
    assert_is_the_sample(scratch_path("near.weft"));

    char *file = scratch_read("w.gguf", &bytes);
    file[bytes - 1] ^= 1;
    scratch_write("w.gguf", file, bytes);
    free(file);
    weft_archive *unread = weft_archive_open(scratch_path("near.weft"), NULL, &error);
    ASSERT_MADE(unread);
    weft_archive_close(unread);
    assert_refused("near.weft", VERIFY, WEFT_CORRUPT, "w.gguf: its data's checksum differs");
    write_matrix("w.gguf", "two");
    assert_refused("near.weft", NULL, WEFT_CORRUPT, "w.gguf: its header's checksum differs");
    write_matrix("w.gguf", "a note that is long enough to move the data");
    assert_refused("near.weft", NULL, WEFT_CORRUPT, "external weights have changed");
    assert_refused("near.weft", NULL, WEFT_CORRUPT, "bytes, not");
}

TEST(a_refused_save_loses_nothing)
{
    weft_error error;
    scratch_folder("kept");
    const char *path = scratch_write_text("kept/old.weft", "old");
    weft_graph *graph = sample_graph(), *stranger = weft_graph_new();
    weft_save_options options = {.size = sizeof options};
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "weight 'gain' is missing");
    options.weights = sample_weights();
    options.weights.items[1].shape[0] = 16;
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "is F16 [16], but must be F32 [32]");
    options.weights = sample_weights();
    options.weights.items[0].bytes--;
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "weight 'matrix': it has 1087 bytes");
    options.weights = WEFT_TENSORS(sample_weights().items[0], sample_weights().items[0]);
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "weight 'matrix' is given twice");
    options.weights.items = NULL;
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "has a count, but is NULL");
    weft_output(stranger, "y", weft_full(stranger, WEFT_F32, FIXED(1), 0));
    options = (weft_save_options){sizeof options, sample_weights(), .defaults = (const weft_graph *[]){stranger},
                                  .default_count = 1};
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "defaults 1: 'y' is neither");
    weft_symbol(stranger, "other", 1, 2);
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "the graph has no symbol 'other'");
    for (int i = 0; i < 1 << 20; i++) weft_begin_layer(stranger);
    ASSERT_FAILS(weft_archive_save(path, stranger, NULL, &error), WEFT_INVALID, "more than 1048576 layers");
    weft_relu(graph, WEFT_NO_VALUE);
    ASSERT_FAILS(weft_archive_save(path, graph, NULL, &error), WEFT_INVALID, "relu: operand 1 is missing");

    char *old = scratch_read("kept/old.weft", NULL);
    REQUIRE(strcmp(old, "old") == 0 && scratch_count("kept") == 1);
    free(old);
    weft_graph_free(graph);
    weft_graph_free(stranger);
}

TEST(weights_of_any_rank_and_order_are_stored_by_rows)
{
    weft_error error;
    float columns[] = {1, 4, 2, 5, 3, 6}, one[] = {7};
    weft_graph *g = weft_graph_new();
    weft_weight(g, "columns", WEFT_F32, FIXED(2, 3));
    weft_weight(g, "scalar", WEFT_F32, WEFT_SCALAR_SHAPE);
    weft_weight(g, "empty", WEFT_F32, FIXED(1, 1, 1, 1, 0, 1));
    weft_tensors weights = WEFT_TENSORS(TENSOR("columns", WEFT_F32, columns, 2, 3), OUTPUT("scalar", one),
                                        TENSOR("empty", WEFT_F32, one, 1, 1, 1, 1, 0, 1));
    weights.items[0].column_major = true;
    ASSERT_OK(
        weft_archive_save(scratch_path("ranks.weft"), g, WEFT_OPTIONS(weft_save_options, .weights = weights), &error));
    weft_archive *archive = weft_archive_open(scratch_path("ranks.weft"), VERIFY, &error);
    ASSERT_MADE(archive);
    ASSERT_FLOATS((const float *)weft_archive_describe(archive)->weights.items[0].data, 1, 2, 3, 4, 5, 6);
    ASSERT_FLOATS((const float *)weft_archive_describe(archive)->weights.items[1].data, 7);
    weft_archive_close(archive);
    weft_graph_free(g);
}

static weft_status try_archive(const void *path, weft_error *error)
{
    weft_archive *archive = weft_archive_open(path, NULL, error);
    weft_archive_close(archive);
    return archive ? WEFT_OK : error->code;
}

/* The sample, with the first defaults given `count` times, and a graph of `graph_bytes` zeros. */
static const char *write_oversized(size_t graph_bytes, size_t count)
{
    weft_error error;
    size_t bytes = 0;
    weft_gguf *kept = weft_gguf_open(VERSION_1 "every_op.weft", &error);
    weft_gguf_entry entries[6];
    weft_gguf_value *defaults = calloc(count, sizeof *defaults);
    void *zeros = calloc(graph_bytes, 1);
    REQUIRE(kept && defaults && zeros);
    memcpy(entries, weft_gguf_describe(kept)->metadata.items, sizeof entries);
    for (size_t i = 0; i < count; i++) defaults[i] = *(const weft_gguf_value *)entries[5].value.items;
    entries[4].value = WEFT_GGUF_ITEMS(WEFT_GGUF_U8, zeros, graph_bytes);
    entries[5].value = WEFT_GGUF_ITEMS(WEFT_GGUF_ARRAY, defaults, count);
    ASSERT_OK(weft_gguf_write(scratch_path("large.weft"), (weft_gguf_metadata){entries, 6}, WEFT_NO_TENSORS, &error));
    char *file = scratch_read("large.weft", &bytes);
    seal(file, bytes);
    const char *path = scratch_write("large.weft", file, bytes);
    free(file);
    free(zeros);
    free(defaults);
    weft_gguf_close(kept);
    return path;
}

TEST(graphs_past_the_limits_are_neither_decoded_nor_saved)
{
    enum { MOST_BYTES = 16 << 20, MOST_DEFAULTS = 1024 };
    assert_refused_cheaply(try_archive, write_oversized(MOST_BYTES, 1), MOST_BYTES + 8192, WEFT_CORRUPT,
                           "bytes of encoded graphs are over the limit of 16 MiB");
    assert_refused_cheaply(try_archive, write_oversized(1, MOST_DEFAULTS + 1), 1 << 18, WEFT_CORRUPT,
                           "1025 defaults are over the limit of 1024");

    weft_error error;
    const char *path = scratch_path("large.weft");
    weft_graph *graph = weft_graph_new();
    const weft_graph *defaults[MOST_DEFAULTS + 1];
    for (size_t i = 0; i <= MOST_DEFAULTS; i++) defaults[i] = graph;
    weft_save_options options = {sizeof options, .defaults = defaults, .default_count = MOST_DEFAULTS};
    ASSERT_OK(weft_archive_save(path, graph, &options, &error));
    ASSERT_OK(try_archive(path, &error));
    options.default_count++;
    ASSERT_FAILS(weft_archive_save(path, graph, &options, &error), WEFT_INVALID, "1025 defaults are over the limit");
    char *name = calloc(MOST_BYTES + 1, 1);
    REQUIRE(name);
    weft_input(graph, memset(name, 'x', MOST_BYTES), WEFT_F32, FIXED(1));
    ASSERT_FAILS(weft_archive_save(path, graph, NULL, &error), WEFT_INVALID, "over the limit of 16 MiB");
    free(name);
    weft_graph_free(graph);
}

static weft_status save_and_open(const void *unused __attribute__((unused)), weft_error *error)
{
    weft_status status = save_sample(scratch_path("scarce.weft"), scratch_path("scarce.gguf"), error);
    return status == WEFT_OK ? try_archive(scratch_path("scarce.weft"), error) : status;
}

TEST(each_failed_allocation_is_reported)
{
    write_matrix("scarce.gguf", "");
    fail_each_allocation_saying(save_and_open, NULL, "scarce.weft: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kept_files_of_version_1_open_and_run),
        cmocka_unit_test(saving_what_was_opened_gives_the_same_bytes),
        cmocka_unit_test(every_cut_and_every_changed_byte_is_found),
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(external_weights_are_found_and_checked),
        cmocka_unit_test(a_refused_save_loses_nothing),
        cmocka_unit_test(weights_of_any_rank_and_order_are_stored_by_rows),
        cmocka_unit_test(graphs_past_the_limits_are_neither_decoded_nor_saved),
        cmocka_unit_test(each_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
