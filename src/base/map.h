/* A hash map from byte strings to pointers. Start with `cw_map map = {.arena = arena}`. */
#ifndef CW_BASE_MAP_H
#define CW_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    cw_arena *arena;
    struct cw_map_entry *entries;
    size_t count;
    size_t capacity;
} cw_map;

/* Returns NULL for an absent key. */
void *cw_map_get(const cw_map *map, const void *key, size_t size);

/* Finds or adds the key, which is copied. A new slot holds NULL. It is valid until the next call.
 */
void **cw_map_slot(cw_map *map, const void *key, size_t size);

#endif
