#include "runtime/memory/allocations.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "devices/host.h"
#include "devices/host_stall.h"
#include "runtime/context.h"
#include "runtime/graphs/capture.h"
#include "runtime/graphs/resources.h"
#include "runtime/memory/storage.h"
#include "runtime/streams.h"
#include "runtime/tools.h"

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

void cw_memory_note_size(uint64_t size)
{
    uint64_t known = largest;
    while (known < size && !atomic_compare_exchange_weak(&largest, &known, size)) {
    }
}

bool cw_allocations_find_start(cw_memory_kind kind, uint64_t address, cw_allocation *allocation)
{
    return cw_memory_find(address, allocation) && allocation->kind == kind &&
           allocation->address == address;
}

cw_error cw_allocations_change(uint64_t address,
                               cw_error (*change)(cw_allocation *allocation, void *context),
                               void *context)
{
    pthread_rwlock_wrlock(&lock);
    record *found = find_record(address);
    cw_error error = found ? change(&found->allocation, context) : CW_ERROR_INVALID_VALUE;
    pthread_rwlock_unlock(&lock);
    return error;
}

bool cw_allocation_is_visible(const cw_allocation *allocation, const cw_context *context)
{
    cw_pool_description pool;
    if (allocation->pool && cw_pool_describe(allocation->pool, &pool) == CW_SUCCESS) {
        return pool.access.readers >> context->device & 1;
    }
    switch (allocation->kind) {
    case CW_MEMORY_MANAGED:
    case CW_MEMORY_PINNED:
    case CW_MEMORY_REGISTERED:
    case CW_MEMORY_CONDITION: return true;
    case CW_MEMORY_MAPPED:
    case CW_MEMORY_GRAPH: return allocation->access.readers >> context->device & 1;
    default:
        return allocation->device == context->device || (context->peers >> allocation->device & 1);
    }
}

cw_error cw_allocations_add(cw_allocation allocation)
{
    static uint64_t last_id;
    record *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *fresh = (record){.allocation = allocation};
    cw_error error = CW_ERROR_OUT_OF_MEMORY;
    pthread_rwlock_wrlock(&lock);
    fresh->allocation.id = ++last_id;
    record **node = (record **)tsearch(fresh, &tree, compare_ranges);
    if (node) {
        error = *node == fresh ? CW_SUCCESS : CW_ERROR_ALREADY_REGISTERED;
        cw_memory_note_size(allocation.size);
    }
    if (error == CW_SUCCESS) {
        cw_tell_allocated(&allocation);
    }
    pthread_rwlock_unlock(&lock);
    if (error != CW_SUCCESS) {
        free(fresh);
    }
    return error;
}

/* Needs the lock. */
static void destroy(record *victim, bool is_abandoned)
{
    const cw_allocation *allocation = &victim->allocation;
    cw_tell_released(allocation, is_abandoned);
    tdelete(victim, &tree, compare_ranges);
    if (allocation->kind == CW_MEMORY_HEAP) {
        heap_used -= cw_align_up(allocation->size, HEAP_GRANULE);
    }
    if (allocation->pool) {
        cw_pool_note_free(allocation->pool, allocation->size);
    }
    if (allocation->kind != CW_MEMORY_MAPPED && !allocation->is_variable) {
        cw_storage_release(allocation->kind, allocation->address, allocation->size);
    }
    free(allocation->attachment);
    free(victim);
}

void cw_allocations_remove(uint64_t address)
{
    pthread_rwlock_wrlock(&lock);
    record *found = find_record(address);
    if (found) {
        destroy(found, false);
    }
    pthread_rwlock_unlock(&lock);
}

static bool is_freed_as(const cw_allocation *allocation, cw_memory_kind kind, uint64_t address)
{
    bool is_for_device = allocation->kind == CW_MEMORY_MANAGED || allocation->pool;
    cw_memory_kind own = is_for_device ? CW_MEMORY_DEVICE : allocation->kind;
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
    if (!allowed) {
        cw_tell_bad_free(kind, address);
    }
    return allowed;
}

cw_allocation cw_allocation_here(cw_memory_kind kind, uint64_t size)
{
    cw_context *context = cw_context_current();
    return (cw_allocation){
        .size = size, .kind = kind, .device = context->device, .context = context};
}

cw_error cw_allocations_create(cw_allocation *allocation)
{
    cw_diagnostic diagnostic;
    if (cw_storage_allocate(allocation->kind, allocation->size, &allocation->address,
                            &diagnostic) == CW_OK) {
        if (cw_allocations_add(*allocation) == CW_SUCCESS) {
            return CW_SUCCESS;
        }
        cw_storage_release(allocation->kind, allocation->address, allocation->size);
    }
    free(allocation->attachment);
    allocation->address = 0;
    return CW_ERROR_OUT_OF_MEMORY;
}

cw_error cw_memory_allocate(cw_memory_kind kind, uint64_t size, unsigned flags, uint64_t *address)
{
    *address = 0;
    CW_CHECK(cw_runtime_check());
    CW_CHECK(cw_capture_check_thread());
    cw_allocation allocation = cw_allocation_here(kind, size);
    allocation.flags = flags;
    CW_CHECK(size ? cw_allocations_create(&allocation) : CW_SUCCESS);
    *address = allocation.address;
    return CW_SUCCESS;
}

static bool is_mapped(uint64_t address, uint64_t size)
{
    uint64_t offset = address % (uint64_t)sysconf(_SC_PAGESIZE);
    return size <= INT64_MAX &&
           msync(cw_pointer_to(address - offset), offset + size, MS_ASYNC) == 0;
}

static cw_error set_device_address(cw_allocation *allocation, void *address)
{
    allocation->device_offset = *(uint64_t *)address - allocation->address;
    return CW_SUCCESS;
}

cw_error cw_memory_register(uint64_t address, uint64_t size, unsigned flags)
{
    CW_CHECK(cw_runtime_check());
    if (size == 0 || !is_mapped(address, size) || cw_host_is_reserved(address)) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_allocation allocation = cw_allocation_here(CW_MEMORY_REGISTERED, size);
    allocation.address = address;
    allocation.flags = flags;
    CW_CHECK(cw_allocations_add(allocation));
    cw_diagnostic diagnostic;
    uint64_t on_device = 0;
    if (cw_storage_register(address, size, &on_device, &diagnostic) != CW_OK) {
        cw_allocations_remove(address);
        return cw_report(&diagnostic);
    }
    return cw_allocations_change(address, set_device_address, &on_device);
}

static bool is_graph_memory(uint64_t address)
{
    cw_allocation allocation;
    return cw_allocations_find_start(CW_MEMORY_GRAPH, address, &allocation);
}

cw_error cw_memory_free(cw_memory_kind kind, uint64_t address)
{
    CW_CHECK(cw_runtime_check());
    if (!address) {
        return CW_SUCCESS;
    }
    CW_CHECK(cw_capture_check_thread());
    if (kind == CW_MEMORY_DEVICE && is_graph_memory(address)) {
        CW_CHECK(cw_streams_drain());
        return cw_graph_memory_free(address, CW_LEGACY_STREAM);
    }
    if (!set_being_freed(kind, address, true)) {
        return kind == CW_MEMORY_REGISTERED ? CW_ERROR_NOT_REGISTERED : CW_ERROR_INVALID_VALUE;
    }
    cw_error error = cw_streams_drain();
    if (error == CW_SUCCESS) {
        cw_allocations_remove(address);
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
    cw_allocations_remove(((ordered_free *)work)->address);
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
    if (cw_stream_is_capturing(stream)) {
        return cw_capture_operation(stream,
                                    &(cw_operation){CW_OPERATION_FREE, .memory.address = address});
    }
    if (is_graph_memory(address)) {
        return cw_graph_memory_free(address, stream);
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

uint64_t cw_heap_allocate(uint64_t size)
{
    uint64_t limit = cw_context_setting(cw_context_current(), CW_SETTING_HEAP_SIZE);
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

    cw_allocation allocation = cw_allocation_here(CW_MEMORY_HEAP, size);
    if (cw_allocations_create(&allocation) != CW_SUCCESS) {
        heap_used -= charge;
    }
    return allocation.address;
}

bool cw_heap_free(uint64_t address)
{
    bool valid = set_being_freed(CW_MEMORY_HEAP, address, true);
    if (valid) {
        cw_allocations_remove(address);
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

void cw_allocations_reset(const cw_context *context)
{
    pthread_rwlock_wrlock(&lock);
    record *list = NULL;
    twalk_r(tree, list_unless_variable, (void *)&list);
    while (list) {
        record *victim = list;
        list = victim->next;
        if (victim->allocation.context == context) {
            destroy(victim, true);
        }
    }
    pthread_rwlock_unlock(&lock);
}

static void digest_record(const void *node, VISIT visit, void *context)
{
    const cw_allocation *allocation = &(*(record *const *)node)->allocation;
    cw_memory_digest *digest = context;
    if (visit != postorder && visit != leaf) {
        return;
    }
    if (allocation->kind == CW_MEMORY_REGISTERED) {
        digest->is_partial = true;
        return;
    }
    bool has_access_rights =
        allocation->kind == CW_MEMORY_MAPPED || allocation->kind == CW_MEMORY_GRAPH;
    if (!has_access_rights || allocation->access.readers) {
        digest->value =
            cw_digest(digest->value, cw_pointer_to(allocation->address), allocation->size);
    }
}

cw_memory_digest cw_allocations_digest(void)
{
    cw_memory_digest digest = {0};
    pthread_rwlock_rdlock(&lock);
    twalk_r(tree, digest_record, &digest);
    pthread_rwlock_unlock(&lock);
    return digest;
}
