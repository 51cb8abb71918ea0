/*
 * Virtual memory, on the host's own. Backing memory is a file in memory, so that it can be mapped
 * in several places and passed to another process.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "devices/host.h"
#include "runtime/handles.h"
#include "runtime/lists.h"
#include "runtime/memory/allocations.h"
#include "runtime/process.h"
#include "runtime/streams.h"

typedef struct {
    cw_backing handle;
    cw_backing_options options;
    int descriptor;
    uint64_t size;
    uint32_t retains; /* by the program */
    uint32_t mappings;
} backing_state;

/* The attachment of an allocation. */
typedef struct {
    backing_state *backing;
} mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_handle_table backings;
static CW_ARRAY(cw_address_range) reservations;
static uint64_t backed_size;

static cw_error unlock_with(cw_error outcome)
{
    pthread_mutex_unlock(&lock);
    return outcome;
}

static bool is_granular(uint64_t number)
{
    return number != 0 && number % CW_MAPPING_GRANULE == 0 && number <= INT64_MAX;
}

/* Backing memory */

/* Takes the descriptor over. */
static cw_error add_backing(int descriptor, uint64_t size, cw_backing_options options,
                            cw_backing *backing)
{
    backing_state *state = malloc(sizeof *state);
    *backing = state ? cw_handle_add(&backings, state) : 0;
    if (!*backing) {
        free(state);
        close(descriptor);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *state = (backing_state){*backing, options, descriptor, size, .retains = 1};
    backed_size += size;
    return CW_SUCCESS;
}

static cw_error create_backing(uint64_t size, cw_backing_options options, cw_backing *backing)
{
    /* The system would promise more than it has, and kill the process when the pages are used. */
    if (size + backed_size > cw_host_memory_size() - cw_host_memory_used()) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    int descriptor = memfd_create("crosswarp", MFD_CLOEXEC);
    if (descriptor < 0) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    if (ftruncate(descriptor, (off_t)size) != 0) {
        close(descriptor);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    return add_backing(descriptor, size, options, backing);
}

cw_error cw_backing_create(uint64_t size, cw_backing_options options, cw_backing *backing)
{
    if (!is_granular(size)) {
        return CW_ERROR_INVALID_VALUE;
    }
    pthread_mutex_lock(&lock);
    return unlock_with(create_backing(size, options, backing));
}

/* Keeps the lock only if it succeeds. */
static cw_error lock_backing(cw_backing backing, backing_state **state)
{
    pthread_mutex_lock(&lock);
    *state = cw_handle_find(&backings, backing);
    return *state && (*state)->retains ? CW_SUCCESS : unlock_with(CW_ERROR_INVALID_VALUE);
}

static void destroy_if_unused(backing_state *state)
{
    if (!state->retains && !state->mappings) {
        backed_size -= state->size;
        close(state->descriptor);
        free(cw_handle_remove(&backings, state->handle));
    }
}

cw_error cw_backing_release(cw_backing backing)
{
    backing_state *state = NULL;
    CW_CHECK(lock_backing(backing, &state));
    state->retains--;
    destroy_if_unused(state);
    return unlock_with(CW_SUCCESS);
}

cw_error cw_backing_retain_at(uint64_t address, cw_backing *backing)
{
    pthread_mutex_lock(&lock);
    cw_allocation allocation;
    if (!cw_memory_find(address, &allocation) || allocation.kind != CW_MEMORY_MAPPED) {
        return unlock_with(CW_ERROR_INVALID_VALUE);
    }
    backing_state *state = ((mapping *)allocation.attachment)->backing;
    state->retains++;
    *backing = state->handle;
    return unlock_with(CW_SUCCESS);
}

cw_error cw_backing_describe(cw_backing backing, cw_backing_options *options)
{
    backing_state *state = NULL;
    CW_CHECK(lock_backing(backing, &state));
    *options = state->options;
    return unlock_with(CW_SUCCESS);
}

cw_error cw_backing_export(cw_backing backing, int *descriptor)
{
    backing_state *state = NULL;
    CW_CHECK(lock_backing(backing, &state));
    if (!state->options.is_shareable) {
        return unlock_with(CW_ERROR_INVALID_VALUE);
    }
    *descriptor = dup(state->descriptor);
    return unlock_with(*descriptor < 0 ? CW_ERROR_OPERATING_SYSTEM : CW_SUCCESS);
}

cw_error cw_backing_import(int descriptor, cw_backing *backing)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0 || fcntl(descriptor, F_GET_SEALS) < 0 ||
        !is_granular((uint64_t)about.st_size)) {
        return CW_ERROR_INVALID_VALUE;
    }
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
        return CW_ERROR_OPERATING_SYSTEM;
    }
    pthread_mutex_lock(&lock);
    return unlock_with(add_backing(copy, (uint64_t)about.st_size,
                                   (cw_backing_options){.is_shareable = true}, backing));
}

/* Reservations */

static uint64_t map_empty(uint64_t address, uint64_t size, int flags)
{
    void *begin = mmap(cw_pointer_to(address), size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return begin == MAP_FAILED ? 0 : (uintptr_t)begin;
}

static uint64_t map_aligned(uint64_t size, uint64_t alignment)
{
    uint64_t padded = map_empty(0, size + alignment, 0);
    uint64_t begin = cw_align_up(padded, alignment);
    if (padded) {
        munmap(cw_pointer_to(padded), begin - padded);
        munmap(cw_pointer_to(begin + size), padded + alignment - begin);
    }
    return begin;
}

cw_error cw_virtual_reserve(uint64_t size, uint64_t alignment, uint64_t hint, uint64_t *address)
{
    static _Atomic bool said;
    CW_CHECK(cw_current_device()->gpu ? cw_unsupported("virtual memory on a GPU", &said)
                                      : CW_SUCCESS);
    if (!is_granular(size) || (alignment && !cw_is_power_of_two(alignment)) ||
        hint % CW_MAPPING_GRANULE) {
        return CW_ERROR_INVALID_VALUE;
    }
    alignment = CW_MAX(alignment, CW_MAPPING_GRANULE);
    uint64_t begin = hint && hint % alignment == 0 ? map_empty(hint, size, MAP_FIXED_NOREPLACE) : 0;
    begin = begin ? begin : map_aligned(size, alignment);
    if (!begin) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    pthread_mutex_lock(&lock);
    if (!CW_APPEND(reservations, (cw_address_range){begin, begin + size})) {
        munmap(cw_pointer_to(begin), size);
        return unlock_with(CW_ERROR_OUT_OF_MEMORY);
    }
    *address = begin;
    return unlock_with(CW_SUCCESS);
}

static bool has_mapping(uint64_t address, uint64_t size)
{
    cw_allocation allocation;
    for (uint64_t offset = 0; offset < size; offset += CW_MAPPING_GRANULE) {
        if (cw_memory_find(address + offset, &allocation)) {
            return true;
        }
    }
    return false;
}

cw_error cw_virtual_free(uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < reservations.count; i++) {
        cw_address_range range = reservations.items[i];
        if (range.begin == address && range.end - address == size && !has_mapping(address, size)) {
            CW_ERASE(reservations, i);
            munmap(cw_pointer_to(address), size);
            return unlock_with(CW_SUCCESS);
        }
    }
    return unlock_with(CW_ERROR_INVALID_VALUE);
}

/* Mappings */

static bool is_reserved(uint64_t address, uint64_t size)
{
    CW_EACH (range, reservations) {
        if (address >= range->begin && address < range->end && size <= range->end - address) {
            return true;
        }
    }
    return false;
}

static cw_error map(uint64_t address, uint64_t size, backing_state *state)
{
    if (!is_granular(address) || !is_granular(size) || size > state->size ||
        !is_reserved(address, size) || has_mapping(address, size)) {
        return CW_ERROR_INVALID_VALUE;
    }
    mapping *attachment = malloc(sizeof *attachment);
    cw_allocation allocation = {address, size, CW_MEMORY_MAPPED,
                                .device = CW_MAX(state->options.device, 0),
                                .attachment = attachment};
    if (!attachment || cw_allocations_add(allocation) != CW_SUCCESS) {
        free(attachment);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    if (mmap(cw_pointer_to(address), size, PROT_NONE, MAP_SHARED | MAP_FIXED, state->descriptor,
             0) == MAP_FAILED) {
        cw_allocations_remove(address);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    attachment->backing = state;
    state->mappings++;
    /* A kernel may index across neighbouring mappings. */
    cw_memory_note_size(backed_size);
    return CW_SUCCESS;
}

cw_error cw_virtual_map(uint64_t address, uint64_t size, cw_backing backing)
{
    backing_state *state = NULL;
    CW_CHECK(lock_backing(backing, &state));
    return unlock_with(map(address, size, state));
}

/* Calls `visit` for each mapping, if the range is a run of whole ones. */
static cw_error visit_mappings(uint64_t address, uint64_t size,
                               cw_error (*visit)(cw_allocation *allocation, void *context),
                               void *context)
{
    pthread_mutex_lock(&lock);
    cw_allocation allocation;
    uint64_t covered = 0;
    while (covered < size &&
           cw_allocations_find_start(CW_MEMORY_MAPPED, address + covered, &allocation)) {
        covered += allocation.size;
    }
    cw_error error = size && covered == size ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
    for (uint64_t offset = 0; offset < size && error == CW_SUCCESS; offset += allocation.size) {
        cw_memory_find(address + offset, &allocation);
        error = visit(&allocation, context);
    }
    return unlock_with(error);
}

static cw_error unmap(cw_allocation *allocation, void *unused)
{
    (void)unused;
    backing_state *state = ((mapping *)allocation->attachment)->backing;
    cw_allocations_remove(allocation->address);
    map_empty(allocation->address, allocation->size, MAP_FIXED);
    state->mappings--;
    destroy_if_unused(state);
    return CW_SUCCESS;
}

cw_error cw_virtual_unmap(uint64_t address, uint64_t size)
{
    /* A queued copy would otherwise fault in one of our threads. */
    CW_CHECK(cw_streams_drain());
    return visit_mappings(address, size, unmap, NULL);
}

typedef struct {
    uint16_t devices;
    cw_memory_access access;
} access_change;

static cw_error protect(cw_allocation *allocation, void *context)
{
    const access_change *change = context;
    cw_memory_access *access = &allocation->access;
    access->readers = (access->readers & ~change->devices) | change->access.readers;
    access->writers = (access->writers & ~change->devices) | change->access.writers;
    int protection = (access->readers ? PROT_READ : 0) | (access->writers ? PROT_WRITE : 0);
    return mprotect(cw_pointer_to(allocation->address), allocation->size, protection) == 0
               ? CW_SUCCESS
               : CW_ERROR_OUT_OF_MEMORY;
}

static cw_error change_access(cw_allocation *allocation, void *change)
{
    return cw_allocations_change(allocation->address, protect, change);
}

cw_error cw_virtual_set_access(uint64_t address, uint64_t size, uint16_t devices,
                               cw_memory_access access)
{
    if (access.writers != devices) {
        CW_CHECK(cw_streams_drain());
    }
    return visit_mappings(address, size, change_access, &(access_change){devices, access});
}
