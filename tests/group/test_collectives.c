/* Groups and their ops, with threads for ranks. */
#include "exercises.h"
#include "support/allocations.h"
#include "support/graphs.h"
#include "support/ranks.h"

static weft_status run_exercise(const weft_transport *transport, void *user, weft_error *error)
{
    const exercise *chosen = user;
    weft_group *group = weft_group_new(transport, error);
    weft_status status = group ? weft_group_agree(group, chosen->run(group, error), error) : error->code;
    weft_group_release(group);
    return status;
}

static void assert_all_agree(const exercise *chosen, int ranks)
{
    rank_outcome outcomes[MOST_RANKS];
    run_ranks(ranks, run_exercise, (void *)chosen, outcomes);
    for (int rank = 0; rank < ranks; rank++) {
        assert_string_equal(outcomes[rank].error.message, chosen->message);
        assert_int_equal(outcomes[rank].status, chosen->status);
    }
}

TEST(every_rank_gets_the_sum_in_rank_order_and_every_column)
{
    static const int counts[] = {1, 2, 3, 5};
    for (const exercise *one = exercises; one->name; one++)
        for (size_t i = 0; one->status == WEFT_OK && i < (WEFT_EMULATED ? 3 : 4); i++) assert_all_agree(one, counts[i]);
}

TEST(every_rank_gives_the_same_failure)
{
    for (const exercise *one = exercises; one->name; one++)
        if (one->status != WEFT_OK) assert_all_agree(one, 3);
}

TEST(no_group_is_one_rank)
{
    weft_error error;
    ASSERT_OK(exercises[0].run(NULL, &error));
    assert_int_equal(weft_group_agree(NULL, WEFT_IO, NULL), WEFT_IO);
}

static weft_status leave_early(const weft_transport *transport, void *user, weft_error *error)
{
    weft_group *group = weft_group_new(transport, error);
    weft_status status = transport->rank == 1 ? WEFT_OK : weft_group_broadcast(group, user, 1, error);
    weft_group_release(group);
    return status;
}

TEST(a_rank_that_leaves_holds_up_nobody)
{
    rank_outcome outcomes[MOST_RANKS];
    run_ranks(2, leave_early, &(char){0}, outcomes);
    weft_error error = outcomes[0].error;
    ASSERT_ERROR(WEFT_INVALID, "rank 0 is in a broadcast, and rank 1 has left");
}

static weft_status refuse_exchange(void *user, int tag, weft_parcel *parcels, weft_error *error)
{
    (void)user, (void)tag, (void)parcels;
    return weft_fail(error, WEFT_IO, "the cable is out");
}

static int closings;

static void note_closing(void *user, bool together)
{
    *(int *)user += together ? 100 : 1;
}

TEST(a_transport_that_fails_is_closed_without_waiting)
{
    weft_error error;
    closings = 0;
    weft_transport transport = {sizeof transport, 1, 2, refuse_exchange, note_closing, &closings};
    assert_null(weft_group_new(&transport, &error));
    ASSERT_ERROR(WEFT_IO, "rank 1 is cut off from the others: the cable is out");
    transport.rank = 2;
    assert_null(weft_group_new(&transport, &error));
    ASSERT_ERROR(WEFT_INVALID, "a rank below");
    assert_int_equal(closings, 1);
}

/* Rank 0 of two, which does as this one does, but one byte short. */
static weft_status fall_short(void *user, int tag, weft_parcel *parcels, weft_error *error)
{
    (void)user, (void)error;
    parcels[0].received_tag = tag;
    parcels[0].received_bytes = parcels[0].room - 1;
    return WEFT_OK;
}

/* One that has failed, and whose message is escapes without an end. */
static weft_status fail_rudely(void *user, int tag, weft_parcel *parcels, weft_error *error)
{
    (void)user, (void)tag, (void)error;
    memset(parcels[0].received, '\33', parcels[0].room);
    ((weft_error *)parcels[0].received)->code = WEFT_DENIED;
    parcels[0].received_tag = 0;
    parcels[0].received_bytes = parcels[0].room;
    return WEFT_OK;
}

TEST(what_another_rank_sends_is_measured_and_escaped)
{
    weft_error error;
    assert_null(
        weft_group_new(&(weft_transport){sizeof(weft_transport), 1, 2, fall_short, note_closing, &closings}, &error));
    ASSERT_ERROR(WEFT_INVALID, "rank 0 has another size than rank 1");
    assert_null(
        weft_group_new(&(weft_transport){sizeof(weft_transport), 1, 2, fail_rudely, note_closing, &closings}, &error));
    ASSERT_ERROR(WEFT_DENIED, "rank 0: \\x1b\\x1b");
}

static weft_status exchange_with_nobody(void *user, int tag, weft_parcel *parcels, weft_error *error)
{
    (void)user, (void)tag, (void)parcels, (void)error;
    return WEFT_OK;
}

static weft_status make_group(weft_error *error)
{
    closings = 0;
    weft_transport transport = {sizeof transport, 0, 1, exchange_with_nobody, note_closing, &closings};
    weft_group *group = weft_group_new(&transport, error);
    weft_group_release(group);
    assert_int_equal(closings, group ? 100 : 1);
    return group ? WEFT_OK : error->code;
}

TEST(a_group_without_memory_closes_its_transport)
{
    fail_each_allocation(make_group);
}

TEST(shares_cover_the_total_and_differ_by_a_unit_at_most)
{
    test_random random = {5};
    for (int trial = 0; trial < 2000; trial++) {
        int64_t total = random_between(&random, 0, 5000), unit = random_between(&random, 1, 300), next = 0;
        int ranks = (int)random_between(&random, 1, 16);
        for (int rank = 0; rank < ranks; rank++) {
            weft_share share = weft_share_of(total, unit, rank, ranks);
            REQUIRE(share.first == next && share.first % unit == 0 && share.count >= 0);
            REQUIRE(llabs(share.count * ranks - total) <= unit * (ranks + 1));
            next += share.count;
        }
        assert_int_equal(next, total);
    }
}

static weft_graph *gathering(weft_type type, weft_shape shape, int64_t total, int32_t unit)
{
    weft_graph *g = weft_graph_new();
    weft_output(g, "y", weft_all_gather(g, weft_input(g, "x", type, shape), weft_fixed(total), unit));
    return g;
}

static void assert_unplannable(weft_graph *graph, weft_status status, const char *words)
{
    weft_error error;
    assert_null(weft_plan_new(graph, NULL, &error));
    weft_graph_free(graph);
    ASSERT_ERROR(status, words);
}

TEST(mistakes_are_named)
{
    assert_unplannable(gathering(WEFT_F16, FIXED(4), 8, 1), WEFT_INVALID, "only F32");
    assert_unplannable(gathering(WEFT_F32, WEFT_SCALAR_SHAPE, 8, 1), WEFT_INVALID, "no axis");
    assert_unplannable(gathering(WEFT_F32, FIXED(4), 8, 0), WEFT_INVALID, "unit must be positive");
    assert_unplannable(gathering(WEFT_F32, FIXED(9), 8, 1), WEFT_INVALID, "larger than the total");
    assert_unplannable(gathering(WEFT_F32, FIXED(4), 8, 1), WEFT_UNSUPPORTED, "cpu cannot run all_gather");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_gets_the_sum_in_rank_order_and_every_column),
        cmocka_unit_test(every_rank_gives_the_same_failure),
        cmocka_unit_test(no_group_is_one_rank),
        cmocka_unit_test(a_rank_that_leaves_holds_up_nobody),
        cmocka_unit_test(a_transport_that_fails_is_closed_without_waiting),
        cmocka_unit_test(what_another_rank_sends_is_measured_and_escaped),
        cmocka_unit_test(a_group_without_memory_closes_its_transport),
        cmocka_unit_test(shares_cover_the_total_and_differ_by_a_unit_at_most),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
