/* The table of all memory that kernels may use. */
#ifndef CW_RUNTIME_MEMORY_ALLOCATIONS_H
#define CW_RUNTIME_MEMORY_ALLOCATIONS_H

#include "runtime/runtime.h"

/* The start of an allocation that the current context owns. */
cw_allocation cw_allocation_here(cw_memory_kind kind, uint64_t size);
/* Gets the memory from the device, and sets the address. A failure frees the attachment. */
cw_error cw_allocations_create(cw_allocation *allocation);
/* Adds memory that is someone else's to release: a variable, a mapping or the program's own. */
cw_error cw_allocations_add(cw_allocation allocation);
void cw_allocations_remove(uint64_t address);
/* Finds an allocation of that kind by its exact start. */
bool cw_allocations_find_start(cw_memory_kind kind, uint64_t address, cw_allocation *allocation);
/* Calls `change` under the table's lock. It may set the access and the attachment. */
cw_error cw_allocations_change(uint64_t address,
                               cw_error (*change)(cw_allocation *allocation, void *context),
                               void *context);

/* Drops the context's allocations, but not its variables. */
void cw_allocations_reset(const cw_context *context);

/* Whether the context's kernels may read the allocation. */
bool cw_allocation_is_visible(const cw_allocation *allocation, const cw_context *context);

typedef struct {
    uint64_t value;
    bool is_partial; /* there is registered memory too, which other processes may share */
} cw_memory_digest;

/* Of the contents of all memory. Not for a GPU. */
cw_memory_digest cw_allocations_digest(void);

/* The most bytes that one pointer could ever reach. */
uint64_t cw_memory_largest(void);
void cw_memory_note_size(uint64_t size);

/* pools.c */
void cw_pool_note_free(cw_pool pool, uint64_t size);

#endif
