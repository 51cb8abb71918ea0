/* Memory as the device gives it. On a GPU the host cannot touch all of it, so writes go through
 * here. */
#ifndef CW_RUNTIME_MEMORY_STORAGE_H
#define CW_RUNTIME_MEMORY_STORAGE_H

#include "runtime/runtime.h"

cw_status cw_storage_allocate(cw_memory_kind kind, uint64_t size, uint64_t *address,
                              cw_diagnostic *diagnostic);
void cw_storage_release(cw_memory_kind kind, uint64_t address, uint64_t size);
/* Lets kernels use the program's own memory, until it is released as CW_MEMORY_REGISTERED. */
cw_status cw_storage_register(uint64_t address, uint64_t size, uint64_t *on_device,
                              cw_diagnostic *diagnostic);

cw_status cw_storage_write(uint64_t address, const void *data, uint64_t size,
                           cw_diagnostic *diagnostic);
cw_status cw_storage_clear(cw_address_range range, cw_diagnostic *diagnostic);

#endif
