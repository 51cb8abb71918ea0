#include "base/array.h"

#include <string.h>

void *cw_array_grow(cw_arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    size_t count = *capacity;
    size_t larger = count ? count * 2 : 4;
    /* A count that does not fit is as final as a lack of memory, and is reported as one. */
    void *copy = cw_arena_allocate(arena, larger <= UINT32_MAX ? larger : SIZE_MAX, item_size);
    *capacity = (uint32_t)larger;
    return count ? memcpy(copy, items, count * item_size) : copy;
}
