/* A hash map from byte strings to indices. It copies its keys. All zeros is an empty map. */
#ifndef WEFT_BASE_MAP_H
#define WEFT_BASE_MAP_H

#include "base/memory.h"

#define WEFT_MAP_ABSENT UINT32_MAX

typedef struct weft_map {
    struct weft_map_slot *slots;
    size_t slot_count;
    size_t count;
    WEFT_ARRAY(char) keys;
} weft_map;

/* Adds a key, or replaces its value. Keys total under 4 GiB. */
weft_status weft_map_put(weft_map *map, const void *key, size_t length, uint32_t value, weft_error *error);
uint32_t weft_map_get(const weft_map *map, const void *key, size_t length);

weft_status weft_map_put_name(weft_map *map, const char *name, uint32_t value, weft_error *error);
/* A NULL name is absent. */
uint32_t weft_map_get_name(const weft_map *map, const char *name);

/* Leaves an empty map. */
void weft_map_clear(weft_map *map);

/* The map's hash, for tables that keep their own keys. It differs from run to run. */
uint64_t weft_hash(const void *bytes, size_t length);

#endif
