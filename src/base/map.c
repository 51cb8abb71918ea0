#include "base/map.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct cw_map_entry {
    const void *key; /* NULL in an empty entry */
    size_t size;
    uint64_t hash;
    void *value;
} entry;

/* The entry with this key, or the empty one where it belongs. */
static entry *probe(const cw_map *map, const void *key, size_t size, uint64_t hash)
{
    for (size_t index = hash;; index++) {
        entry *found = &map->entries[index & (map->capacity - 1)];
        if (!found->key ||
            (found->hash == hash && found->size == size && memcmp(found->key, key, size) == 0)) {
            return found;
        }
    }
}

static void grow(cw_map *map)
{
    cw_map larger = *map;
    larger.capacity = map->capacity ? map->capacity * 2 : 16;
    larger.entries = CW_NEW_ARRAY(map->arena, entry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const entry *old = &map->entries[i];
        if (old->key) {
            *probe(&larger, old->key, old->size, old->hash) = *old;
        }
    }
    *map = larger;
}

void *cw_map_get(const cw_map *map, const void *key, size_t size)
{
    return map->count ? probe(map, key, size, XXH3_64bits(key, size))->value : NULL;
}

void **cw_map_slot(cw_map *map, const void *key, size_t size)
{
    if (map->count >= map->capacity / 2) {
        grow(map);
    }
    uint64_t hash = XXH3_64bits(key, size);
    entry *found = probe(map, key, size, hash);
    if (!found->key) {
        *found = (entry){.key = cw_arena_copy(map->arena, key, size), .size = size, .hash = hash};
        map->count++;
    }
    return &found->value;
}
