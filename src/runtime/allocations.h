/* The table of all memory that kernels may use. */
#ifndef CW_RUNTIME_ALLOCATIONS_H
#define CW_RUNTIME_ALLOCATIONS_H

#include "runtime/runtime.h"

/* A variable's storage belongs to its module, and outlives a reset. */
cw_error cw_allocations_add_variable(uint64_t address, uint64_t size, bool managed);
void cw_allocations_remove_variable(uint64_t address);

/* A kernel's malloc, which gives 0 when the heap is full, and its free. */
uint64_t cw_heap_allocate(uint64_t size);
bool cw_heap_free(uint64_t address);

void cw_allocations_reset(void);

/* The size of the largest allocation that there has been. */
uint64_t cw_memory_largest(void);

#endif
