/* What the devices that run on the host's own cores and memory have in common. */
#ifndef CW_DEVICES_HOST_H
#define CW_DEVICES_HOST_H

#include "devices/device.h"

/* The cores that this process may use, by its affinity, its cgroup's quota and MPI's other ranks.
 */
uint32_t cw_host_core_count(void);
/* The bytes of memory that this process may use, by the machine's and its cgroup's limit. */
uint64_t cw_host_memory_size(void);

/* The bytes that the last level of cache holds. */
uint64_t cw_host_cache_size(void);

/* Device memory, in a reserved range away from the heap and with unmapped gaps. */
cw_status cw_host_allocate(size_t size, uint64_t *address, cw_diagnostic *diagnostic);
void cw_host_release(uint64_t address, size_t size);
/* Whether the address is in that range, allocated or not. */
bool cw_host_is_reserved(uint64_t address);
/* The bytes that allocations take up now. */
uint64_t cw_host_memory_used(void);

/* Starts a detached thread that has a stack fit for kernels and takes no asynchronous signal. */
bool cw_host_start_thread(void *(*run)(void *context), void *context, const char *name);
/* How many threads the process has besides those, or 0 if there is no telling. */
uint32_t cw_host_program_threads(void);
/* Whether a debugger, or the like, is attached. */
bool cw_host_is_traced(void);
/* Nanoseconds on the monotonic clock. */
uint64_t cw_host_now(void);

/*
 * Calls `work` on this thread, and at the same time on up to `helpers` idle threads of the pool.
 * Returns when all those calls have. `work` shares out the job itself, since a helper may come late
 * or never. `worker` is 0 on this thread, and differs in each call.
 */
void cw_host_run_parallel(void (*work)(void *context, uint32_t worker), void *context,
                          uint32_t helpers);

#endif
