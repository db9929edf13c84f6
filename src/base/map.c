/* A hash map with linear probing, at most half full. */
#include "base/map.h"

#include "base/error.h"

#include <string.h>

struct weft_map_slot {
    uint32_t hash; /* 0 marks a free slot */
    uint32_t value;
    uint32_t key_offset;
    uint32_t key_length;
};

static uint64_t mix(uint64_t state, uint64_t word)
{
    __extension__ unsigned __int128 product = (unsigned __int128)(state ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t weft_hash(const void *bytes, size_t length)
{
    const unsigned char *key = bytes;
    /* An address differs from run to run, so a file cannot be made whose names all collide. */
    static const char seed;
    uint64_t state = mix((uintptr_t)&seed, length);
    uint64_t word = 0;
    for (; length >= sizeof word; key += sizeof word, length -= sizeof word) {
        memcpy(&word, key, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; length > 0; length--) word = word << 8 | key[length - 1];
    return mix(mix(state, word), 0);
}

static uint32_t hash_key(const void *key, size_t length)
{
    return (uint32_t)weft_hash(key, length) | 0x80000000U;
}

static struct weft_map_slot *probe(const weft_map *map, uint32_t hash, const void *key, size_t length)
{
    for (size_t i = hash;; i++) {
        struct weft_map_slot *slot = &map->slots[i & (map->slot_count - 1)];
        if (!slot->hash) return slot;
        if (slot->hash == hash && slot->key_length == length &&
            (!length || memcmp(map->keys.items + slot->key_offset, key, length) == 0))
            return slot;
    }
}

static weft_status grow(weft_map *map, weft_error *error)
{
    size_t slot_count = map->slot_count ? 2 * map->slot_count : 16;
    struct weft_map_slot *slots = weft_allocate(slot_count, sizeof *slots, error);
    if (!slots) return WEFT_NO_MEMORY;
    for (size_t old = 0; old < map->slot_count; old++) {
        size_t i = map->slots[old].hash;
        if (!i) continue;
        while (slots[i & (slot_count - 1)].hash) i++;
        slots[i & (slot_count - 1)] = map->slots[old];
    }
    weft_free(map->slots);
    map->slots = slots;
    map->slot_count = slot_count;
    return WEFT_OK;
}

weft_status weft_map_put(weft_map *map, const void *key, size_t length, uint32_t value, weft_error *error)
{
    if (2 * map->count >= map->slot_count) WEFT_TRY(grow(map, error));
    uint32_t hash = hash_key(key, length);
    struct weft_map_slot *slot = probe(map, hash, key, length);
    if (!slot->hash) {
        if (length > UINT32_MAX - map->keys.count) return weft_fail(error, WEFT_NO_MEMORY, "names total over 4 GiB");
        WEFT_TRY(WEFT_RESERVE(map->keys, length, error));
        if (length) memcpy(map->keys.items + map->keys.count, key, length);
        *slot = (struct weft_map_slot){hash, 0, (uint32_t)map->keys.count, (uint32_t)length};
        map->keys.count += length;
        map->count++;
    }
    slot->value = value;
    return WEFT_OK;
}

uint32_t weft_map_get(const weft_map *map, const void *key, size_t length)
{
    if (!map->count) return WEFT_MAP_ABSENT;
    const struct weft_map_slot *slot = probe(map, hash_key(key, length), key, length);
    return slot->hash ? slot->value : WEFT_MAP_ABSENT;
}

weft_status weft_map_put_name(weft_map *map, const char *name, uint32_t value, weft_error *error)
{
    return weft_map_put(map, name, strlen(name), value, error);
}

uint32_t weft_map_get_name(const weft_map *map, const char *name)
{
    return name ? weft_map_get(map, name, strlen(name)) : WEFT_MAP_ABSENT;
}

void weft_map_clear(weft_map *map)
{
    weft_free(map->slots);
    weft_free(map->keys.items);
    *map = (weft_map){0};
}
