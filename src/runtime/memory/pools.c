/* Pools for stream-ordered allocation. Memory that is ready now is ready at any later point. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/context.h"
#include "runtime/graphs/capture.h"
#include "runtime/handles.h"
#include "runtime/memory/allocations.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_handle_table pools;
static cw_pool default_pools[CW_MAX_DEVICES];
static cw_pool chosen_pools[CW_MAX_DEVICES];

static cw_error unlock_with(cw_error outcome)
{
    pthread_mutex_unlock(&lock);
    return outcome;
}

/* Keeps the lock only if it succeeds. */
static cw_error lock_pool(cw_pool pool, cw_pool_description **state)
{
    pthread_mutex_lock(&lock);
    *state = cw_handle_find(&pools, pool);
    return *state ? CW_SUCCESS : unlock_with(CW_ERROR_INVALID_VALUE);
}

static cw_error add_pool(int device, cw_memory_kind kind, uint64_t max_size, cw_pool *pool)
{
    cw_pool_description *state = malloc(sizeof *state);
    if (!state) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    uint16_t users = kind == CW_MEMORY_DEVICE ? (uint16_t)(1U << device) : UINT16_MAX;
    *state = (cw_pool_description){device,
                                   kind,
                                   max_size,
                                   {users, users},
                                   {[CW_POOL_FOLLOWS_EVENTS] = 1,
                                    [CW_POOL_REUSES_WHEN_DONE] = 1,
                                    [CW_POOL_ADDS_DEPENDENCIES] = 1}};
    *pool = cw_handle_add(&pools, state);
    if (!*pool) {
        free(state);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    return CW_SUCCESS;
}

cw_error cw_pool_create(int device, cw_memory_kind kind, uint64_t max_size, cw_pool *pool)
{
    CW_CHECK(cw_runtime_check_device(device));
    pthread_mutex_lock(&lock);
    return unlock_with(add_pool(device, kind, max_size, pool));
}

cw_error cw_pool_destroy(cw_pool pool)
{
    cw_pool_description *state = NULL;
    CW_CHECK(lock_pool(pool, &state));
    if (pool == default_pools[state->device]) {
        return unlock_with(CW_ERROR_INVALID_VALUE);
    }
    free(cw_handle_remove(&pools, pool));
    return unlock_with(CW_SUCCESS);
}

cw_error cw_pool_default(int device, cw_pool *pool)
{
    CW_CHECK(cw_runtime_check_device(device));
    pthread_mutex_lock(&lock);
    cw_pool *known = &default_pools[device];
    cw_error error = *known ? CW_SUCCESS : add_pool(device, CW_MEMORY_DEVICE, 0, known);
    *pool = *known;
    return unlock_with(error);
}

cw_error cw_pool_current(int device, cw_pool *pool)
{
    CW_CHECK(cw_pool_default(device, pool));
    pthread_mutex_lock(&lock);
    *pool = cw_handle_find(&pools, chosen_pools[device]) ? chosen_pools[device] : *pool;
    return unlock_with(CW_SUCCESS);
}

cw_error cw_pool_make_current(int device, cw_pool pool)
{
    CW_CHECK(cw_runtime_check_device(device));
    cw_pool_description *state = NULL;
    CW_CHECK(lock_pool(pool, &state));
    if (state->device != device || state->kind != CW_MEMORY_DEVICE) {
        return unlock_with(CW_ERROR_INVALID_VALUE);
    }
    chosen_pools[device] = pool;
    return unlock_with(CW_SUCCESS);
}

cw_error cw_pool_describe(cw_pool pool, cw_pool_description *description)
{
    cw_pool_description *state = NULL;
    CW_CHECK(lock_pool(pool, &state));
    *description = *state;
    return unlock_with(CW_SUCCESS);
}

cw_error cw_pool_set(cw_pool pool, cw_pool_attribute attribute, uint64_t value)
{
    bool is_record = attribute == CW_POOL_MOST_RESERVED || attribute == CW_POOL_MOST_USED;
    if (attribute == CW_POOL_RESERVED || attribute == CW_POOL_USED || (is_record && value != 0)) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_pool_description *state = NULL;
    CW_CHECK(lock_pool(pool, &state));
    /* A record starts again from the present figure, which comes just before it. */
    state->attributes[attribute] = is_record ? state->attributes[attribute - 1] : value;
    return unlock_with(CW_SUCCESS);
}

cw_error cw_pool_set_access(cw_pool pool, cw_memory_access access)
{
    cw_pool_description *state = NULL;
    CW_CHECK(lock_pool(pool, &state));
    if (state->kind == CW_MEMORY_DEVICE && !(access.writers >> state->device & 1)) {
        return unlock_with(CW_ERROR_INVALID_DEVICE);
    }
    state->access = access;
    return unlock_with(CW_SUCCESS);
}

static void trim(uint64_t *attributes, uint64_t kept_size)
{
    attributes[CW_POOL_RESERVED] =
        CW_MAX(attributes[CW_POOL_USED], CW_MIN(attributes[CW_POOL_RESERVED], kept_size));
}

cw_error cw_pool_trim(cw_pool pool, uint64_t kept_size)
{
    cw_pool_description *state = NULL;
    CW_CHECK(lock_pool(pool, &state));
    trim(state->attributes, kept_size);
    return unlock_with(CW_SUCCESS);
}

void cw_pool_note_free(cw_pool pool, uint64_t size)
{
    cw_pool_description *state = NULL;
    if (lock_pool(pool, &state) == CW_SUCCESS) {
        state->attributes[CW_POOL_USED] -= size;
        trim(state->attributes, state->attributes[CW_POOL_RELEASE_THRESHOLD]);
        pthread_mutex_unlock(&lock);
    }
}

/* Returns whether the pool is within its limit. Freeing the memory takes the charge back. */
static bool charge(cw_pool pool, uint64_t size)
{
    cw_pool_description *state = NULL;
    if (lock_pool(pool, &state) != CW_SUCCESS) {
        return false;
    }
    uint64_t *attributes = state->attributes;
    uint64_t used = attributes[CW_POOL_USED] += size;
    bool fits = !state->max_size || used <= state->max_size;
    for (int figure = CW_POOL_RESERVED; fits && figure < CW_POOL_ATTRIBUTE_COUNT; figure++) {
        attributes[figure] = CW_MAX(attributes[figure], used);
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

cw_error cw_pool_allocate(cw_pool pool, uint64_t size, cw_stream stream, uint64_t *address)
{
    *address = 0;
    cw_stream_description owner;
    cw_pool_description state;
    CW_CHECK(cw_stream_describe(stream, &owner));
    CW_CHECK(pool ? CW_SUCCESS : cw_pool_current(owner.context->device, &pool));
    CW_CHECK(cw_pool_describe(pool, &state));
    if (size == 0) {
        return CW_SUCCESS;
    }
    if (cw_stream_is_capturing(stream)) {
        cw_operation node = {CW_OPERATION_ALLOCATE,
                             .memory = {0, size, state.device, state.access}};
        CW_CHECK(cw_capture_operation(stream, &node));
        *address = node.memory.address;
        return CW_SUCCESS;
    }
    cw_allocation allocation = {
        .size = size, .kind = state.kind, .device = state.device, .pool = pool};
    CW_CHECK(cw_allocations_create(&allocation));
    if (!charge(pool, size)) {
        cw_allocations_remove(allocation.address);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *address = allocation.address;
    return CW_SUCCESS;
}
