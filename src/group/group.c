/* A group's life, its rounds, and how a failure reaches every rank. */
#include "group/group.h"

#include "base/error.h"

#include <string.h>

/* A tag holds a round's purpose and the remainder of its size, by a prime that keeps it within 15 bits. */
enum { SIZE_MODULUS = 5449 };
_Static_assert(SIZE_MODULUS *WEFT_PURPOSE_COUNT <= 32768, "MPI promises no more tags");

static const char *const activities[WEFT_PURPOSE_COUNT] = {
    [WEFT_TO_FAIL] = "has failed",
    [WEFT_TO_AGREE] = "has finished",
    [WEFT_TO_LEAVE] = "has left",
    [WEFT_TO_BROADCAST] = "is in a broadcast",
    [WEFT_TO_REDUCE] = "is in an all_reduce",
    [WEFT_TO_GATHER] = "is in an all_gather",
};

static weft_status outcome(const weft_group *group, weft_error *error)
{
    if (group->failure.code != WEFT_OK && error) *error = group->failure;
    return group->failure.code;
}

static bool exchange(weft_group *group, int tag)
{
    weft_error cause = {0};
    weft_status status = group->transport.exchange(group->transport.user, tag, group->parcels, &cause);
    group->parcels[group->info.rank].received_tag = tag;
    if (status == WEFT_OK) return true;
    group->info.cut_off = true;
    weft_fail(&group->failure, status, "rank %d is cut off from the others: %s", group->info.rank, cause.message);
    return false;
}

static void address_to_all(weft_group *group, const void *data, size_t bytes, size_t room)
{
    for (int rank = 0; rank < group->info.ranks; rank++)
        group->parcels[rank] = (weft_parcel){data, bytes, weft_tray(group, rank), .room = room};
}

/* The round after one in which some rank failed: each tells its own error, and all choose the same. */
static void compare_errors(weft_group *group)
{
    weft_error *own = weft_tray(group, group->info.rank);
    *own = group->failure;
    address_to_all(group, own, sizeof *own, sizeof *own);
    if (!exchange(group, WEFT_TO_FAIL)) return;
    int first = 0, ranks = group->info.ranks;
    while (first < ranks - 1 && ((const weft_error *)weft_tray(group, first))->code == WEFT_OK) first++;
    for (int rank = 0; rank < ranks; rank++)
        ((weft_error *)weft_tray(group, rank))->message[sizeof own->message - 1] = '\0';
    const weft_error *chosen = weft_tray(group, first);
    bool alike = true;
    for (int rank = 0; rank < ranks; rank++)
        alike &= strcmp(((const weft_error *)weft_tray(group, rank))->message, chosen->message) == 0;
    /* Another process wrote it, so it is escaped again. */
    weft_fail(&group->failure, chosen->code == WEFT_OK ? WEFT_IO : chosen->code, "%s", chosen->message);
    if (!alike) weft_prefix_error(&group->failure, group->failure.code, "rank %d", first);
}

/* Every rank sees every tag, so all come to the same verdict. */
static void judge_tags(weft_group *group)
{
    const weft_parcel *parcels = group->parcels;
    int stray = 0;
    for (int rank = group->info.ranks - 1; rank >= 0; rank--) {
        if (parcels[rank].received_tag == WEFT_TO_FAIL) {
            compare_errors(group);
            return;
        }
        if (parcels[rank].received_tag != parcels[0].received_tag) stray = rank;
    }
    if (!stray) return;
    int first = parcels[0].received_tag % WEFT_PURPOSE_COUNT, other = parcels[stray].received_tag % WEFT_PURPOSE_COUNT;
    weft_fail(&group->failure, WEFT_INVALID, "the ranks are out of step: rank 0 %s, and rank %d %s%s",
              activities[first], stray, activities[other], first == other ? " of another size" : "");
}

/* Two sizes may have the same tag. Then only some ranks can tell, and they cannot rely on the rest. */
static void check_lengths(weft_group *group)
{
    for (int rank = 0; rank < group->info.ranks; rank++) {
        const weft_parcel *parcel = &group->parcels[rank];
        if (rank == group->info.rank || parcel->received_bytes == parcel->room) continue;
        group->info.cut_off = true;
        weft_fail(&group->failure, WEFT_INVALID, "the ranks are out of step: rank %d has another size than rank %d",
                  rank, group->info.rank);
    }
}

weft_status weft_round(weft_group *group, weft_purpose purpose, uint64_t size, weft_error *error)
{
    int tag = (int)purpose + WEFT_PURPOSE_COUNT * (int)(size % SIZE_MODULUS);
    if (group->failure.code == WEFT_OK && exchange(group, tag)) judge_tags(group);
    if (group->failure.code == WEFT_OK) check_lengths(group);
    return outcome(group, error);
}

/* A round without data, which has room for whatever the others send in case they are elsewhere. */
static void meet(weft_group *group, weft_purpose purpose)
{
    address_to_all(group, NULL, 0, WEFT_PARCEL_BYTES);
    if (exchange(group, (int)purpose)) judge_tags(group);
}

weft_status weft_group_agree(weft_group *group, weft_status status, weft_error *error)
{
    if (!group) return status;
    if (group->failure.code != WEFT_OK) return status == WEFT_OK ? outcome(group, error) : status;
    if (status != WEFT_OK) weft_fail(&group->failure, status, "%s", error ? error->message : "no reason was given");
    meet(group, status == WEFT_OK ? WEFT_TO_AGREE : WEFT_TO_FAIL);
    return outcome(group, error);
}

weft_group *weft_group_new(const weft_transport *transport, weft_error *error)
{
    weft_transport full;
    if (weft_read_options(&full, sizeof full, transport, error) != WEFT_OK) return NULL;
    if (!full.exchange || !full.close || full.rank < 0 || full.rank >= full.ranks) {
        weft_fail(error, WEFT_INVALID, "a transport needs both its calls, and a rank below its number of ranks");
        return NULL;
    }
    weft_group *group = weft_allocate(1, sizeof *group, error);
    if (!group) {
        full.close(full.user, false);
        return NULL;
    }
    atomic_init(&group->references, 1);
    group->transport = full;
    group->parcels = weft_allocate((size_t)full.ranks, sizeof *group->parcels, error);
    group->trays = weft_allocate((size_t)full.ranks, WEFT_PARCEL_BYTES, error);
    group->info = (weft_group_info){full.rank, full.ranks, .cut_off = !group->parcels || !group->trays};
    if (!group->info.cut_off && weft_meet_neighbours(group, error) == WEFT_OK) return group;
    weft_group_release(group);
    return NULL;
}

weft_group *weft_group_retain(weft_group *group)
{
    if (group) atomic_fetch_add(&group->references, 1);
    return group;
}

void weft_group_release(weft_group *group)
{
    if (!group || atomic_fetch_sub(&group->references, 1) > 1) return;
    if (group->failure.code == WEFT_OK && !group->info.cut_off) meet(group, WEFT_TO_LEAVE);
    group->transport.close(group->transport.user, !group->info.cut_off);
    weft_free(group->parcels);
    weft_free(group->trays);
    weft_free(group);
}

const weft_group_info *weft_group_describe(const weft_group *group)
{
    static const weft_group_info alone = {.ranks = 1, .local_ranks = 1};
    return group ? &group->info : &alone;
}
