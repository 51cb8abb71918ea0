#include "runtime/memory/storage.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/process.h"

enum { MIN_DISCARDED_SIZE = 1 << 20 };

static cw_placement placement_of(cw_memory_kind kind)
{
    switch (kind) {
    case CW_MEMORY_MANAGED: return CW_PLACE_MANAGED;
    case CW_MEMORY_PINNED:
    case CW_MEMORY_CONDITION:
    case CW_MEMORY_SCRATCH: return CW_PLACE_PINNED;
    default: return CW_PLACE_DEVICE;
    }
}

cw_status cw_storage_allocate(cw_memory_kind kind, uint64_t size, uint64_t *address,
                              cw_diagnostic *diagnostic)
{
    const cw_device *device = cw_current_device();
    return device->gpu ? device->gpu->allocate(placement_of(kind), size, address, diagnostic)
                       : device->allocate(size, address, diagnostic);
}

void cw_storage_release(cw_memory_kind kind, uint64_t address, uint64_t size)
{
    const cw_device *device = cw_current_device();
    if (kind == CW_MEMORY_REGISTERED) {
        if (device->gpu) {
            device->gpu->unpin(address);
        }
    } else if (device->gpu) {
        device->gpu->release(placement_of(kind), address);
    } else {
        device->release(address, size);
    }
}

cw_status cw_storage_register(uint64_t address, uint64_t size, uint64_t *on_device,
                              cw_diagnostic *diagnostic)
{
    const cw_gpu *gpu = cw_current_device()->gpu;
    *on_device = address;
    return gpu ? gpu->pin(address, size, on_device, diagnostic) : CW_OK;
}

cw_status cw_storage_write(uint64_t address, const void *data, uint64_t size,
                           cw_diagnostic *diagnostic)
{
    const cw_gpu *gpu = cw_current_device()->gpu;
    if (gpu) {
        cw_transfer copy = cw_plain_copy(address, (uintptr_t)data, size);
        return gpu->transfer(&copy, diagnostic);
    }
    memcpy(cw_pointer_to(address), data, size);
    return CW_OK;
}

cw_status cw_storage_clear(cw_address_range range, cw_diagnostic *diagnostic)
{
    const cw_gpu *gpu = cw_current_device()->gpu;
    if (gpu) {
        cw_transfer fill = cw_plain_copy(range.begin, 0, range.end - range.begin);
        return gpu->transfer(&fill, diagnostic);
    }
    /* A large array that the program hardly touches should cost neither time nor memory. */
    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t first = cw_align_up(range.begin, page_size);
    uint64_t last = range.end - (range.end % page_size);
    if (range.end - range.begin >= MIN_DISCARDED_SIZE &&
        madvise(cw_pointer_to(first), last - first, MADV_DONTNEED) == 0) {
        memset(cw_pointer_to(range.begin), 0, first - range.begin);
        range.begin = last;
    }
    if (range.begin < range.end) {
        memset(cw_pointer_to(range.begin), 0, range.end - range.begin);
    }
    return CW_OK;
}
