#include "devices/webgpu/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SPACE_SIZE (UINT64_C(1) << 32)
#define MAX_BUFFER_SIZE (UINT64_C(1) << 31)

enum { ALIGNMENT = 256, WORD = 4, MIN_HEAP_SIZE = 1 << 20, PAGE = 4096 };

static struct {
    uint64_t space;
    uint64_t heap_limit;
    uint64_t heap_size;
    WGPUBuffer heap;
    cw_wgpu_allocation *allocations;
    uint64_t used;
} memory;

static cw_status lack_memory(cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
}

cw_status cw_wgpu_reserve_space(cw_diagnostic *diagnostic)
{
    char *range =
        mmap(NULL, 2 * SPACE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    memory.space = cw_align_up((uintptr_t)range, SPACE_SIZE);
    if (range == MAP_FAILED ||
        mprotect((void *)(uintptr_t)memory.space, SPACE_SIZE, PROT_READ | PROT_WRITE) != 0) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE,
                       "cannot reserve addresses for the GPU's memory");
    }
    uint64_t limit =
        CW_MIN(cw_wgpu.limits.maxStorageBufferBindingSize, cw_wgpu.limits.maxBufferSize);
    memory.heap_limit = CW_MIN(limit, MAX_BUFFER_SIZE) / PAGE * PAGE;
    memory.heap_size = MIN_HEAP_SIZE;
    return cw_wgpu_create_buffer(memory.heap_size, &memory.heap, diagnostic);
}

uint64_t cw_wgpu_space(void)
{
    return memory.space;
}

uint64_t cw_wgpu_heap_limit(void)
{
    return memory.heap_limit;
}

WGPUBuffer cw_wgpu_heap(void)
{
    return memory.heap;
}

cw_wgpu_allocation *cw_wgpu_allocations(void)
{
    return memory.allocations;
}

cw_gpu_limits cw_wgpu_measure(void)
{
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_gpu_limits limits = {SPACE_SIZE, SPACE_SIZE - memory.used,
                            cw_wgpu.limits.maxComputeWorkgroupStorageSize};
    pthread_mutex_unlock(&cw_wgpu.lock);
    return limits;
}

cw_wgpu_allocation *cw_wgpu_find(uint64_t address)
{
    cw_wgpu_allocation *found = address - memory.space < SPACE_SIZE ? memory.allocations : NULL;
    while (found && address - found->address > found->size) {
        found = found->next;
    }
    return found;
}

/* Registered memory keeps the host's alignment, so it may start within a word. */
static cw_address_range extent_of(const cw_wgpu_allocation *allocation)
{
    return (cw_address_range){allocation->address / ALIGNMENT * ALIGNMENT,
                              cw_align_up(allocation->address + CW_MAX(allocation->size, 1), WORD)};
}

cw_wgpu_place cw_wgpu_place_of(const cw_wgpu_allocation *allocation, uint64_t address)
{
    return cw_wgpu_is_in_heap(allocation)
               ? (cw_wgpu_place){memory.heap, address - memory.space}
               : (cw_wgpu_place){allocation->buffer, address - extent_of(allocation).begin};
}

/* Allocation */

static cw_status grow_heap(uint64_t needed, cw_diagnostic *diagnostic)
{
    uint64_t size = CW_MIN(CW_MAX(needed, 2 * memory.heap_size), memory.heap_limit);
    WGPUBuffer larger = NULL;
    CW_TRY(cw_wgpu_create_buffer(size, &larger, diagnostic));
    cw_status status = cw_wgpu_copy((cw_wgpu_place){larger, 0}, (cw_wgpu_place){memory.heap, 0},
                                    memory.heap_size, diagnostic);
    cw_wgpu.BufferRelease(status == CW_OK ? memory.heap : larger);
    CW_TRY(status);
    memory.heap = larger;
    memory.heap_size = size;
    return CW_OK;
}

static cw_status give_place(cw_wgpu_allocation *allocation, cw_diagnostic *diagnostic)
{
    cw_address_range extent = extent_of(allocation);
    if (cw_wgpu_is_in_heap(allocation)) {
        uint64_t needed = extent.end - memory.space;
        return needed > memory.heap_size ? grow_heap(needed, diagnostic) : CW_OK;
    }
    if (extent.end - extent.begin > memory.heap_limit) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE,
                       "an allocation has %ju bytes, and this GPU can bind %ju",
                       (uintmax_t)allocation->size, (uintmax_t)memory.heap_limit);
    }
    return allocation->buffer
               ? CW_OK
               : cw_wgpu_create_buffer(extent.end - extent.begin, &allocation->buffer, diagnostic);
}

/* The first hole that is large enough, and does not straddle the heap's end. Gives NULL for none.
 */
static cw_wgpu_allocation **find_hole(uint64_t size, uint64_t *address)
{
    uint64_t heap_end = memory.space + memory.heap_limit;
    *address = memory.space + ALIGNMENT;
    for (cw_wgpu_allocation **link = &memory.allocations;; link = &(*link)->next) {
        *address = *address < heap_end && *address + size > heap_end ? heap_end : *address;
        /* A gap keeps a pointer past one allocation from passing for the start of the next. */
        if (*address + size + ALIGNMENT <=
            (*link ? extent_of(*link).begin : memory.space + SPACE_SIZE)) {
            return link;
        }
        if (!*link) {
            return NULL;
        }
        *address = cw_align_up(extent_of(*link).end, ALIGNMENT) + ALIGNMENT;
    }
}

static cw_status add(cw_placement placement, uint64_t size, char *registered, uint64_t *address,
                     cw_diagnostic *diagnostic)
{
    uint64_t lead = (uintptr_t)registered % ALIGNMENT;
    uint64_t begin = 0;
    cw_wgpu_allocation **link = size < SPACE_SIZE ? find_hole(lead + size + WORD, &begin) : NULL;
    cw_wgpu_allocation *fresh = link ? malloc(sizeof *fresh) : NULL;
    if (!fresh) {
        return lack_memory(diagnostic);
    }
    *fresh = (cw_wgpu_allocation){*link, begin + lead, size, .host = registered};
    if (!registered && placement != CW_PLACE_DEVICE) {
        fresh->host = (char *)(uintptr_t)begin;
    }
    cw_status status = fresh->host ? CW_OK : give_place(fresh, diagnostic);
    if (status != CW_OK) {
        free(fresh);
        return status;
    }
    *link = fresh;
    *address = fresh->address;
    memory.used += size;
    return CW_OK;
}

cw_status cw_wgpu_allocate(cw_placement placement, size_t size, uint64_t *address,
                           cw_diagnostic *diagnostic)
{
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_status status = add(placement, size, NULL, address, diagnostic);
    pthread_mutex_unlock(&cw_wgpu.lock);
    return status;
}

cw_status cw_wgpu_pin(uint64_t address, size_t size, uint64_t *on_device, cw_diagnostic *diagnostic)
{
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_status status =
        add(CW_PLACE_PINNED, size, (char *)(uintptr_t)address, on_device, diagnostic);
    pthread_mutex_unlock(&cw_wgpu.lock);
    return status;
}

void cw_wgpu_unpin(uint64_t address)
{
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_wgpu_allocation **link = &memory.allocations;
    while ((*link)->address != address && (uintptr_t)(*link)->host != address) {
        link = &(*link)->next;
    }
    cw_wgpu_allocation *old = *link;
    *link = old->next;
    memory.used -= old->size;
    uint64_t first_page = cw_align_up(old->address, PAGE);
    if (old->address + old->size > first_page) {
        (void)madvise((void *)(uintptr_t)first_page,
                      (old->address + old->size - first_page) / PAGE * PAGE, MADV_DONTNEED);
    }
    if (old->buffer) {
        cw_wgpu.BufferRelease(old->buffer);
    }
    free(old->snapshot);
    free(old);
    pthread_mutex_unlock(&cw_wgpu.lock);
}

void cw_wgpu_release(cw_placement placement, uint64_t address)
{
    (void)placement;
    cw_wgpu_unpin(address);
}

/* The host's memory */

cw_status cw_wgpu_lend(cw_wgpu_allocation *allocation, cw_diagnostic *diagnostic)
{
    if (!allocation->host || allocation->is_lent) {
        return CW_OK;
    }
    cw_address_range extent = extent_of(allocation);
    uint64_t lead = allocation->address - extent.begin;
    if (!allocation->snapshot ||
        memcmp(allocation->snapshot + lead, allocation->host, allocation->size) != 0) {
        CW_TRY(give_place(allocation, diagnostic));
        allocation->snapshot =
            allocation->snapshot ? allocation->snapshot : calloc(extent.end - extent.begin, 1);
        if (!allocation->snapshot) {
            return lack_memory(diagnostic);
        }
        memcpy(allocation->snapshot + lead, allocation->host, allocation->size);
        CW_TRY(cw_wgpu_write(cw_wgpu_place_of(allocation, extent.begin), allocation->snapshot,
                             extent.end - extent.begin, diagnostic));
    }
    allocation->is_lent = true;
    return CW_OK;
}

/* The host may have written other bytes meanwhile. */
static void merge_changes(char *host, const char *before, const char *after, uint64_t size)
{
    for (uint64_t page = 0; page < size; page += PAGE) {
        uint64_t end = CW_MIN(page + PAGE, size);
        bool differs = memcmp(before + page, after + page, end - page) != 0;
        for (uint64_t at = page; differs && at < end; at++) {
            if (before[at] != after[at]) {
                host[at] = after[at];
            }
        }
    }
}

static cw_status take_back(cw_wgpu_allocation *allocation, cw_diagnostic *diagnostic)
{
    cw_address_range extent = extent_of(allocation);
    uint64_t lead = allocation->address - extent.begin;
    char *after = malloc(extent.end - extent.begin);
    if (!after) {
        return lack_memory(diagnostic);
    }
    cw_status status = cw_wgpu_read(after, cw_wgpu_place_of(allocation, extent.begin),
                                    extent.end - extent.begin, diagnostic);
    if (status == CW_OK) {
        merge_changes(allocation->host, allocation->snapshot + lead, after + lead,
                      allocation->size);
    }
    free(allocation->snapshot);
    allocation->snapshot = after;
    return status;
}

cw_status cw_wgpu_take_back(cw_diagnostic *diagnostic)
{
    cw_status status = CW_OK;
    for (cw_wgpu_allocation *each = memory.allocations; each; each = each->next) {
        status = each->is_lent && status == CW_OK ? take_back(each, diagnostic) : status;
        each->is_lent = false;
    }
    return status;
}

size_t cw_wgpu_fetch(uint64_t address, uint32_t number)
{
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_wgpu_allocation *found = cw_wgpu_find(address);
    cw_diagnostic ignored;
    size_t size = 0;
    if (found && !found->host &&
        (found->fetch == number ||
         cw_wgpu_read((void *)(uintptr_t)found->address, cw_wgpu_place_of(found, found->address),
                      cw_align_up(found->size, WORD), &ignored) == CW_OK)) {
        found->fetch = number;
        size = found->address + found->size - address;
    }
    pthread_mutex_unlock(&cw_wgpu.lock);
    return size;
}
