/* Growable arrays in an arena. A zeroed array is empty. */
#ifndef CW_BASE_ARRAY_H
#define CW_BASE_ARRAY_H

#include <stdint.h>

#include "base/arena.h"

#define CW_ARRAY(type)     \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/* Appends a value. Pointers to the items go stale. `array` is evaluated more than once. */
#define CW_PUSH(arena, array, ...)                                     \
    do {                                                               \
        __typeof__(*(array).items) cw_pushed = __VA_ARGS__;            \
        if ((array).count == (array).capacity) {                       \
            (array).items = (__typeof__((array).items))cw_array_grow(  \
                arena, (const void *)(array).items, &(array).capacity, \
                sizeof(__typeof__(cw_pushed)));                        \
        }                                                              \
        (array).items[(array).count++] = cw_pushed;                    \
    } while (0)

#define CW_POP(array) ((array).items[--(array).count])
#define CW_LAST(array) ((array).items[(array).count - 1])

/* Loops with `item` pointing at each element. The body must not push to the array. */
#define CW_EACH(item, array)                               \
    for (__typeof__(*(array).items) *item = (array).items; \
         (array).count && (item) < (array).items + (array).count; (item)++)

/* Returns a larger copy of a full array's items. */
__attribute__((returns_nonnull)) void *cw_array_grow(cw_arena *arena, const void *items,
                                                     uint32_t *capacity, size_t item_size);

#endif
