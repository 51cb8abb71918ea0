/* Growable arrays from malloc, for what outlives any arena. The type is base/array.h's. */
#ifndef CW_RUNTIME_LISTS_H
#define CW_RUNTIME_LISTS_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define CW_ITEM_SIZE(list) sizeof(__typeof__(*(list).items))

/* Gives false when there is no memory. `list` is evaluated more than once. */
#define CW_APPEND(list, ...)                                               \
    cw_list_append((void *)&(list).items, &(list).count, &(list).capacity, \
                   (const void *)(__typeof__(*(list).items)[]){__VA_ARGS__}, CW_ITEM_SIZE(list))

/* Keeps the order. */
#define CW_ERASE(list, index)                                                       \
    memmove((void *)&(list).items[index], (const void *)&(list).items[(index) + 1], \
            (--(list).count - (index)) * CW_ITEM_SIZE(list))

#define CW_DISCARD(list) (free((void *)(list).items), memset(&(list), 0, sizeof(list)))

/* `items` is the address of the list's pointer. */
static inline bool cw_list_append(void *items, uint32_t *count, uint32_t *capacity,
                                  const void *item, size_t size)
{
    char *memory = NULL;
    memcpy((void *)&memory, items, sizeof memory);
    if (*count == *capacity) {
        uint32_t larger = (2 * *count) + 2;
        memory = larger > *count ? reallocarray(memory, larger, size) : NULL;
        if (!memory) {
            return false;
        }
        memcpy(items, (const void *)&memory, sizeof memory);
        *capacity = larger;
    }
    memcpy(memory + ((*count)++ * size), item, size);
    return true;
}

#endif
