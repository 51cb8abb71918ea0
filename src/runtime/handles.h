/* Numbers that stand for objects, and stop doing so for good when the object goes. */
#ifndef CW_RUNTIME_HANDLES_H
#define CW_RUNTIME_HANDLES_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed table is empty. Its user does the locking. */
typedef struct {
    struct cw_handle_slot *slots;
    uint32_t count;
    uint32_t capacity;
    uint32_t first_free; /* the index plus one, or 0 */
} cw_handle_table;

/* A handle is at least 2^32. Returns 0 when there is no memory. */
uint64_t cw_handle_add(cw_handle_table *table, void *object);
/* Both return NULL for a handle that is not in the table. */
void *cw_handle_find(const cw_handle_table *table, uint64_t handle);
void *cw_handle_remove(cw_handle_table *table, uint64_t handle);
/* Removes each object for which `drop` returns true. It may free the object before it does. */
void cw_handle_remove_some(cw_handle_table *table, bool (*drop)(void *object, const void *context),
                           const void *context);

#endif
