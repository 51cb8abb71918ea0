#include "runtime/handles.h"

#include <stdatomic.h>
#include <stdlib.h>

struct cw_handle_slot {
    uint64_t handle; /* a serial number above the index */
    void *object;    /* NULL while the slot is free */
    uint32_t next_free;
};

/* All tables share the numbers, so that an event's handle is never a stream's. */
static uint64_t next_serial(void)
{
    static _Atomic uint64_t count;
    return (count++ % UINT32_MAX) + 1;
}

static struct cw_handle_slot *take_slot(cw_handle_table *table)
{
    if (table->first_free) {
        struct cw_handle_slot *slot = &table->slots[table->first_free - 1];
        table->first_free = slot->next_free;
        return slot;
    }
    if (table->count == table->capacity) {
        uint32_t capacity = (2 * table->capacity) + 1;
        struct cw_handle_slot *slots =
            capacity > table->capacity ? reallocarray(table->slots, capacity, sizeof *slots) : NULL;
        if (!slots) {
            return NULL;
        }
        table->slots = slots;
        table->capacity = capacity;
    }
    return &table->slots[table->count++];
}

uint64_t cw_handle_add(cw_handle_table *table, void *object)
{
    struct cw_handle_slot *slot = take_slot(table);
    if (!slot) {
        return 0;
    }
    slot->handle = next_serial() << 32 | (uint64_t)(slot - table->slots);
    slot->object = object;
    return slot->handle;
}

void *cw_handle_find(const cw_handle_table *table, uint64_t handle)
{
    uint32_t index = (uint32_t)handle;
    if (index >= table->count || table->slots[index].handle != handle) {
        return NULL;
    }
    return table->slots[index].object;
}

void *cw_handle_remove(cw_handle_table *table, uint64_t handle)
{
    void *object = cw_handle_find(table, handle);
    if (object) {
        uint32_t index = (uint32_t)handle;
        table->slots[index] = (struct cw_handle_slot){.next_free = table->first_free};
        table->first_free = index + 1;
    }
    return object;
}

void cw_handle_remove_some(cw_handle_table *table, bool (*drop)(void *object, const void *context),
                           const void *context)
{
    for (uint32_t i = 0; i < table->count; i++) {
        if (table->slots[i].object && drop(table->slots[i].object, context)) {
            cw_handle_remove(table, table->slots[i].handle);
        }
    }
}
