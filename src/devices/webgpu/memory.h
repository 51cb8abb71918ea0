/*
 * The device's memory is a space of 4 GiB, which the host has too. Its first part is the heap, one
 * buffer that grows as far as a shader can bind. An allocation beyond that has a buffer of its own.
 * WebGPU cannot share memory with the host, so pinned, managed and registered memory is copied to
 * and fro around a launch.
 */
#ifndef CW_DEVICES_WEBGPU_MEMORY_H
#define CW_DEVICES_WEBGPU_MEMORY_H

#include "devices/webgpu/connection.h"

typedef struct cw_wgpu_allocation {
    struct cw_wgpu_allocation *next; /* by address */
    uint64_t address;
    uint64_t size;
    char *host;        /* NULL if the host cannot touch it */
    WGPUBuffer buffer; /* its own, or NULL */
    char *snapshot;    /* what the GPU has of the host's memory, or NULL */
    bool is_lent;      /* to the launch in progress */
    uint32_t fetch;    /* see cw_wgpu_fetch() */
} cw_wgpu_allocation;

/* For the table of cw_gpu. These take the lock. */
cw_gpu_limits cw_wgpu_measure(void);
cw_status cw_wgpu_allocate(cw_placement placement, size_t size, uint64_t *address,
                           cw_diagnostic *diagnostic);
void cw_wgpu_release(cw_placement placement, uint64_t address);
cw_status cw_wgpu_pin(uint64_t address, size_t size, uint64_t *on_device,
                      cw_diagnostic *diagnostic);
void cw_wgpu_unpin(uint64_t address);
cw_status cw_wgpu_transfer(const cw_transfer *transfer, cw_diagnostic *diagnostic);

/*
 * Copies the allocation to the host's side of the space, unless a call with that number has.
 * Returns the bytes from the address to its end, or 0. It takes the lock.
 */
size_t cw_wgpu_fetch(uint64_t address, uint32_t number);

/* The rest need the lock. */

cw_status cw_wgpu_reserve_space(cw_diagnostic *diagnostic);
/* The first address, which is the heap's. */
uint64_t cw_wgpu_space(void);
uint64_t cw_wgpu_heap_limit(void);
cw_wgpu_allocation *cw_wgpu_allocations(void);
/* It also finds one from just past its end. NULL if there is none. */
cw_wgpu_allocation *cw_wgpu_find(uint64_t address);
/* The host's memory has a place only while it is lent. */
cw_wgpu_place cw_wgpu_place_of(const cw_wgpu_allocation *allocation, uint64_t address);
WGPUBuffer cw_wgpu_heap(void);

static inline bool cw_wgpu_is_in_heap(const cw_wgpu_allocation *allocation)
{
    return allocation->address - cw_wgpu_space() < cw_wgpu_heap_limit();
}

/* Gives the GPU the present contents, if it is the host's memory. */
cw_status cw_wgpu_lend(cw_wgpu_allocation *allocation, cw_diagnostic *diagnostic);
/* Gives the host the bytes that have changed in all that was lent. */
cw_status cw_wgpu_take_back(cw_diagnostic *diagnostic);

#endif
