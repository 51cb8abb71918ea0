#include "runtime/allocations.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "devices/host.h"
#include "runtime/context.h"
#include "runtime/streams.h"

enum { HEAP_GRANULE = 16 };

typedef struct record {
    cw_allocation allocation;
    bool being_freed;
    struct record *next; /* during a reset */
} record;

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static void *tree;
static _Atomic uint64_t heap_used;
static _Atomic uint64_t largest;

/* Ranges that overlap are equal, so one byte finds the allocation that holds it. */
static int compare_ranges(const void *left, const void *right)
{
    const cw_allocation *a = left;
    const cw_allocation *b = right;
    if (a->address < b->address) {
        return b->address - a->address >= a->size ? -1 : 0;
    }
    return a->address - b->address >= b->size ? 1 : 0;
}

static record *find_record(uint64_t address)
{
    cw_allocation byte = {.address = address, .size = 1};
    record **node = (record **)tfind(&byte, &tree, compare_ranges);
    return node ? *node : NULL;
}

bool cw_memory_find(uint64_t address, cw_allocation *allocation)
{
    pthread_rwlock_rdlock(&lock);
    const record *found = find_record(address);
    if (found) {
        *allocation = found->allocation;
    }
    pthread_rwlock_unlock(&lock);
    return found != NULL;
}

uint64_t cw_memory_largest(void)
{
    return largest;
}

static cw_error add(cw_allocation allocation)
{
    record *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *fresh = (record){.allocation = allocation};
    cw_error error = CW_ERROR_OUT_OF_MEMORY;
    pthread_rwlock_wrlock(&lock);
    record **node = (record **)tsearch(fresh, &tree, compare_ranges);
    if (node) {
        error = *node == fresh ? CW_SUCCESS : CW_ERROR_ALREADY_REGISTERED;
        largest = CW_MAX(largest, allocation.size);
    }
    pthread_rwlock_unlock(&lock);
    if (error != CW_SUCCESS) {
        free(fresh);
    }
    return error;
}

/* Needs the lock. */
static void destroy(record *victim)
{
    const cw_allocation *allocation = &victim->allocation;
    tdelete(victim, &tree, compare_ranges);
    if (allocation->kind == CW_MEMORY_HEAP) {
        heap_used -= cw_align_up(allocation->size, HEAP_GRANULE);
    }
    if (allocation->kind != CW_MEMORY_REGISTERED && !allocation->is_variable) {
        cw_current_device()->release(allocation->address, allocation->size);
    }
    free(victim);
}

static void remove_at(uint64_t address)
{
    pthread_rwlock_wrlock(&lock);
    record *found = find_record(address);
    if (found) {
        destroy(found);
    }
    pthread_rwlock_unlock(&lock);
}

static bool is_freed_as(const cw_allocation *allocation, cw_memory_kind kind, uint64_t address)
{
    cw_memory_kind own =
        allocation->kind == CW_MEMORY_MANAGED ? CW_MEMORY_DEVICE : allocation->kind;
    return allocation->address == address && own == kind && !allocation->is_variable;
}

/* Memory stays usable until the work before its free is done, but cannot be freed again. */
static bool set_being_freed(cw_memory_kind kind, uint64_t address, bool being_freed)
{
    pthread_rwlock_wrlock(&lock);
    record *found = find_record(address);
    bool allowed = found && is_freed_as(&found->allocation, kind, address) &&
                   found->being_freed != being_freed;
    if (allowed) {
        found->being_freed = being_freed;
    }
    pthread_rwlock_unlock(&lock);
    return allowed;
}

static cw_error allocate(cw_memory_kind kind, uint64_t size, unsigned flags, uint64_t *address)
{
    cw_diagnostic diagnostic;
    cw_allocation allocation = {.size = size, .kind = kind, .flags = flags};
    if (cw_current_device()->allocate(size, &allocation.address, &diagnostic) != CW_OK) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    if (add(allocation) != CW_SUCCESS) {
        cw_current_device()->release(allocation.address, size);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *address = allocation.address;
    return CW_SUCCESS;
}

cw_error cw_memory_allocate(cw_memory_kind kind, uint64_t size, unsigned flags, uint64_t *address)
{
    *address = 0;
    CW_CHECK(cw_runtime_check());
    return size ? allocate(kind, size, flags, address) : CW_SUCCESS;
}

static bool is_mapped(uint64_t address, uint64_t size)
{
    uint64_t offset = address % (uint64_t)sysconf(_SC_PAGESIZE);
    return size <= INT64_MAX &&
           msync(cw_pointer_to(address - offset), offset + size, MS_ASYNC) == 0;
}

cw_error cw_memory_register(uint64_t address, uint64_t size, unsigned flags)
{
    CW_CHECK(cw_runtime_check());
    if (size == 0 || !is_mapped(address, size) || cw_host_is_reserved(address)) {
        return CW_ERROR_INVALID_VALUE;
    }
    return add((cw_allocation){
        .address = address, .size = size, .kind = CW_MEMORY_REGISTERED, .flags = flags});
}

cw_error cw_memory_free(cw_memory_kind kind, uint64_t address)
{
    CW_CHECK(cw_runtime_check());
    if (!address) {
        return CW_SUCCESS;
    }
    if (!set_being_freed(kind, address, true)) {
        return kind == CW_MEMORY_REGISTERED ? CW_ERROR_NOT_REGISTERED : CW_ERROR_INVALID_VALUE;
    }
    cw_error error = cw_runtime_synchronise();
    if (error == CW_SUCCESS) {
        remove_at(address);
    } else {
        set_being_freed(kind, address, false);
    }
    return error;
}

typedef struct {
    cw_work work;
    uint64_t address;
} ordered_free;

static void run_ordered_free(cw_work *work)
{
    remove_at(((ordered_free *)work)->address);
}

static cw_error submit_free(uint64_t address, cw_stream stream)
{
    ordered_free *pending = malloc(sizeof *pending);
    if (!pending) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *pending = (ordered_free){{.kind = CW_WORK_INSTANT, .run = run_ordered_free}, address};
    return cw_stream_submit(stream, &pending->work);
}

cw_error cw_memory_free_in_stream(uint64_t address, cw_stream stream)
{
    CW_CHECK(cw_runtime_check());
    if (!address) {
        return CW_SUCCESS;
    }
    if (!set_being_freed(CW_MEMORY_DEVICE, address, true)) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_error error = submit_free(address, stream);
    if (error != CW_SUCCESS) {
        set_being_freed(CW_MEMORY_DEVICE, address, false);
    }
    return error;
}

cw_error cw_allocations_add_variable(uint64_t address, uint64_t size, bool managed)
{
    return add((cw_allocation){.address = address,
                               .size = size,
                               .kind = managed ? CW_MEMORY_MANAGED : CW_MEMORY_DEVICE,
                               .is_variable = true});
}

void cw_allocations_remove_variable(uint64_t address)
{
    remove_at(address);
}

uint64_t cw_heap_allocate(uint64_t size)
{
    uint64_t limit = cw_runtime_setting(CW_SETTING_HEAP_SIZE);
    if (size > limit) {
        return 0;
    }
    size = CW_MAX(size, 1);
    uint64_t charge = cw_align_up(size, HEAP_GRANULE);
    uint64_t used = heap_used;
    do {
        if (used + charge > limit) {
            return 0;
        }
    } while (!atomic_compare_exchange_weak(&heap_used, &used, used + charge));

    uint64_t address = 0;
    if (allocate(CW_MEMORY_HEAP, size, 0, &address) != CW_SUCCESS) {
        heap_used -= charge;
    }
    return address;
}

bool cw_heap_free(uint64_t address)
{
    bool valid = set_being_freed(CW_MEMORY_HEAP, address, true);
    if (valid) {
        remove_at(address);
    }
    return valid;
}

static void list_unless_variable(const void *node, VISIT visit, void *list)
{
    record *visited = *(record *const *)node;
    if ((visit == postorder || visit == leaf) && !visited->allocation.is_variable) {
        visited->next = *(record **)list;
        *(record **)list = visited;
    }
}

void cw_allocations_reset(void)
{
    pthread_rwlock_wrlock(&lock);
    record *list = NULL;
    twalk_r(tree, list_unless_variable, (void *)&list);
    while (list) {
        record *victim = list;
        list = victim->next;
        destroy(victim);
    }
    pthread_rwlock_unlock(&lock);
}
