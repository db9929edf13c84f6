/* The weight cache, and the hashes that a client remembers. */
#include "base/mapping.h"
#include "device/device.h"
#include "remote/served.h"
#include "support/scratch.h"
#include "worker/store.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 64 << 10, PIECES = 4, BYTES = PIECE * PIECES };

static unsigned char weights[BYTES];

static void make_weights(uint64_t seed)
{
    test_random random = {seed};
    for (size_t i = 0; i < BYTES; i++) weights[i] = (unsigned char)random_bits(&random);
}

/* Sends `data` a piece at a time, checks that the worker then holds `weights`, and gives how many pieces it had. */
static uint64_t load_as(served where, weft_memory_kind kind, const unsigned char *data)
{
    static unsigned char back[BYTES];
    weft_error error;
    weft_remote_info before = info_of(where);
    weft_device *device = open_served(where);
    weft_buffer *buffer = weft_buffer_allocate(device, BYTES, kind, &error);
    for (size_t at = 0; at < BYTES; at += PIECE) ASSERT_OK(weft_buffer_write(buffer, at, data + at, PIECE, &error));
    ASSERT_OK(weft_buffer_read(buffer, 0, back, BYTES, &error));
    REQUIRE(memcmp(back, weights, BYTES) == 0);
    weft_buffer_release(buffer);
    weft_device_release(device);
    uint64_t cached = info_of(where).bytes_cached - before.bytes_cached;
    assert_in_range(info_of(where).bytes_sent - before.bytes_sent, BYTES - cached, BYTES - cached + BYTES / 100);
    return cached / PIECE;
}

static uint64_t load(served where)
{
    return load_as(where, WEFT_MEMORY_WEIGHTS, weights);
}

static const char *entry_of(const char *folder, size_t piece)
{
    static char name[128];
    char hash[65];
    weft_digest digest;
    REQUIRE(weft_digest_of(weights + piece * PIECE, PIECE, &digest, NULL) == WEFT_OK);
    weft_format_hexadecimal(digest.bytes, sizeof digest.bytes, hash);
    snprintf(name, sizeof name, "%s/%s.weft1", folder, hash);
    return name;
}

TEST(weights_are_sent_once_and_nothing_else_is_kept)
{
    make_weights(1);
    served where = SERVE(0, .cache_folder = scratch_path("made/here"));
    assert_int_equal(load_as(where, WEFT_MEMORY_GENERAL, weights) + load_as(where, WEFT_MEMORY_STATE, weights), 0);
    assert_int_equal(scratch_count("made/here"), 0);
    assert_int_equal(load(where), 0);
    assert_int_equal(scratch_count("made/here"), PIECES);
    weft_worker_free(where.worker);
    where = SERVE(0, .cache_folder = scratch_path("made/here"));
    assert_int_equal(load(where), PIECES);
    weft_worker_free(where.worker);
}

TEST(a_piece_is_its_bytes_named_by_their_sha_256_and_a_version)
{
    /* As sha256sum gives it for 65,536 zeros. */
    memset(weights, 0, sizeof weights);
    served where = SERVE(0, .cache_folder = scratch_path("named"));
    assert_int_equal(load(where), PIECES - 1);
    size_t bytes = 0;
    char *kept = scratch_read("named/de2f256064a0af797747c2b97505dc0b9f3df0de4f489eac731c23ae9ca9cc31.weft1", &bytes);
    REQUIRE(bytes == PIECE && memcmp(kept, weights, PIECE) == 0);
    free(kept);
    weft_worker_free(where.worker);
}

TEST(a_damaged_piece_is_sent_again_and_mended)
{
    make_weights(2);
    served where = SERVE(0, .cache_folder = scratch_path("damaged"));
    load(where);
    REQUIRE(truncate(scratch_path(entry_of("damaged", 0)), PIECE - 1) == 0);
    scratch_write(entry_of("damaged", 1), weights, PIECE);
    const char *pipe = scratch_path(entry_of("damaged", 2));
    REQUIRE(unlink(pipe) == 0 && mkfifo(pipe, 0600) == 0);
    assert_int_equal(load(where), 1);
    assert_int_equal(load(where), PIECES);
    weft_worker_free(where.worker);
}

TEST(the_cap_drops_what_was_used_longest_ago_but_not_the_model_that_is_loading)
{
    scratch_folder("capped");
    /* Named as the hub's cache names its files. */
    static const char foreign[] = "capped/de2f256064a0af797747c2b97505dc0b9f3df0de4f489eac731c23ae9ca9cc31";
    scratch_write(foreign, weights, BYTES);
    served where = SERVE(0, .cache_folder = scratch_path("capped"), .cache_bytes = 3 * PIECE);
    for (uint64_t model = 3; model <= 4; model++) {
        make_weights(model);
        assert_int_equal(load(where), 0);
        assert_int_equal(load(where), 3);
        assert_int_equal(scratch_count("capped"), 3 + 1);
    }
    weft_worker_free(where.worker);
    where = SERVE(0, .cache_folder = scratch_path("capped"), .cache_bytes = PIECE);
    assert_int_equal(scratch_count("capped"), 1 + 1);
    REQUIRE(access(scratch_path(entry_of("capped", 2)), R_OK) == 0 && access(scratch_path(foreign), R_OK) == 0);
    weft_worker_free(where.worker);
}

TEST(the_cap_counts_a_tiny_piece_as_a_block)
{
    weft_store *store = weft_store_open(scratch_path("tiny"), 3 * 4096, NULL);
    for (char byte = 0; byte < 10; byte++) weft_store_put(store, &byte, 1, (struct timespec){0});
    assert_int_equal(scratch_count("tiny"), 3);
    weft_store_close(store);
}

TEST(a_warm_start_does_not_read_the_file_unless_it_has_changed)
{
    served where = SERVE(0, .cache_folder = scratch_path("warm"));
    struct stat first;
    for (uint64_t version = 5; version <= 6; version++) {
        make_weights(version);
        weft_mapping file;
        REQUIRE(weft_mapping_open(&file, scratch_write("model", weights, BYTES), NULL) == WEFT_OK);
        /* The second has the first's inode, size and time of modification. */
        if (version == 5) REQUIRE(fstat(file.descriptor, &first) == 0);
        else REQUIRE(futimens(file.descriptor, (struct timespec[]){first.st_atim, first.st_mtim}) == 0);
        /* A file that has only just changed is not remembered. */
        usleep(first.st_ctim.tv_nsec ? 50000 : 2100000);
        assert_int_equal(load_as(where, WEFT_MEMORY_WEIGHTS, file.data), 0);
        REQUIRE(mprotect((void *)file.data, BYTES, PROT_NONE) == 0);
        assert_int_equal(load_as(where, WEFT_MEMORY_WEIGHTS, file.data), PIECES);
        weft_mapping_close(&file);
    }
    assert_int_equal(scratch_count("home/weft/hashes"), 1);
    weft_worker_free(where.worker);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_sent_once_and_nothing_else_is_kept),
        cmocka_unit_test(a_piece_is_its_bytes_named_by_their_sha_256_and_a_version),
        cmocka_unit_test(a_damaged_piece_is_sent_again_and_mended),
        cmocka_unit_test(the_cap_drops_what_was_used_longest_ago_but_not_the_model_that_is_loading),
        cmocka_unit_test(the_cap_counts_a_tiny_piece_as_a_block),
        cmocka_unit_test(a_warm_start_does_not_read_the_file_unless_it_has_changed),
    };
    setenv("XDG_CACHE_HOME", scratch_folder("home"), 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
