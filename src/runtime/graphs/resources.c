#include "runtime/graphs/resources.h"

#include "runtime/graphs/graph.h"
#include "runtime/handles.h"
#include "runtime/memory/allocations.h"
#include "runtime/process.h"
#include "runtime/streams.h"

static cw_handle_table objects;
static CW_ARRAY(cw_resource *) counted_memory;
static cw_graph_memory_use uses[CW_MAX_DEVICES];

/* Holding */

typedef struct {
    cw_work work;
    cw_resource *resource;
} resource_work;

static void run_destructor(cw_work *work)
{
    cw_resource *resource = ((resource_work *)work)->resource;
    resource->object.destroy(resource->object.data);
    free(resource);
}

/* With no memory to queue the destructor, the object leaks: calling it here could deadlock. */
static void destroy_object(cw_resource *resource)
{
    cw_handle_remove(&objects, resource->handle);
    resource_work *pending = malloc(sizeof *pending);
    cw_queue *queue = pending ? cw_queue_create(resource->object.context,
                                                (cw_stream_options){.non_blocking = true})
                              : NULL;
    if (!queue) {
        free(pending);
        free(resource);
        return;
    }
    *pending = (resource_work){{.kind = CW_WORK_HOST, .run = run_destructor}, resource};
    cw_scheduler_submit(queue, &pending->work);
    cw_queue_release(queue);
}

static void stop_counting(uint32_t index)
{
    cw_resource *resource = counted_memory.items[index];
    uses[resource->memory.device].now -= resource->memory.size;
    resource->memory.is_counted = false;
    CW_ERASE(counted_memory, index);
}

static void release(cw_resource *resource, uint64_t count)
{
    resource->holds -= count;
    if (resource->holds > 0 || count == 0) {
        return;
    }
    if (resource->kind == CW_RESOURCE_OBJECT) {
        destroy_object(resource);
        return;
    }
    for (uint32_t i = counted_memory.count; i-- > 0;) {
        if (counted_memory.items[i] == resource) {
            stop_counting(i);
        }
    }
    cw_allocations_remove(resource->handle);
}

cw_hold *cw_holds_find(const cw_hold_list *holds, const cw_resource *resource)
{
    CW_EACH (hold, *holds) {
        if (hold->resource == resource) {
            return hold;
        }
    }
    return NULL;
}

cw_error cw_holds_add(cw_hold_list *holds, cw_resource *resource, uint64_t count)
{
    cw_hold *hold = cw_holds_find(holds, resource);
    if (hold) {
        hold->count += count;
    } else if (!CW_APPEND(*holds, (cw_hold){resource, count})) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    resource->holds += count;
    return CW_SUCCESS;
}

cw_error cw_holds_add_all(cw_hold_list *holds, const cw_hold_list *others)
{
    CW_EACH (hold, *others) {
        CW_CHECK(cw_holds_add(holds, hold->resource, hold->count));
    }
    return CW_SUCCESS;
}

void cw_holds_release(cw_hold_list *holds)
{
    CW_EACH (hold, *holds) {
        release(hold->resource, hold->count);
    }
    CW_DISCARD(*holds);
}

/* User objects */

cw_error cw_user_object_create(void (*destroy)(void *data), void *data, uint32_t count,
                               cw_user_object *object)
{
    CW_CHECK(cw_runtime_check());
    if (!destroy || count == 0 || count > INT32_MAX) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_resource *resource = malloc(sizeof *resource);
    if (!resource) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *resource = (cw_resource){CW_RESOURCE_OBJECT, count,
                              .object = {destroy, data, cw_context_current(), count}};
    cw_scheduler_lock();
    *object = resource->handle = cw_handle_add(&objects, resource);
    cw_scheduler_unlock();
    if (!*object) {
        free(resource);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    return CW_SUCCESS;
}

static cw_error change_own_holds(cw_resource *resource, int64_t count)
{
    if ((int64_t)resource->object.program_holds + count < 0) {
        return CW_ERROR_INVALID_VALUE;
    }
    resource->object.program_holds += (uint64_t)count;
    if (count > 0) {
        resource->holds += (uint64_t)count;
    } else {
        release(resource, (uint64_t)-count);
    }
    return CW_SUCCESS;
}

static cw_error change_holds(cw_hold_list *holds, cw_resource *resource, int64_t count)
{
    if (count > 0) {
        return cw_holds_add(holds, resource, (uint64_t)count);
    }
    cw_hold *hold = cw_holds_find(holds, resource);
    if (!hold || (int64_t)hold->count + count < 0) {
        return CW_ERROR_INVALID_VALUE;
    }
    hold->count += (uint64_t)count;
    if (hold->count == 0) {
        uint32_t index = (uint32_t)(hold - holds->items);
        CW_ERASE(*holds, index);
    }
    release(resource, (uint64_t)-count);
    return CW_SUCCESS;
}

cw_error cw_user_object_retain(cw_user_object object, cw_graph graph, int64_t count)
{
    cw_scheduler_lock();
    cw_resource *resource = cw_handle_find(&objects, object);
    cw_graph_state *holder = cw_graph_find(graph);
    if (!resource || (graph && !holder) || count == 0 || llabs(count) > INT32_MAX) {
        return cw_unlock_with(CW_ERROR_INVALID_VALUE);
    }
    return cw_unlock_with(holder ? change_holds(&holder->holds, resource, count)
                                 : change_own_holds(resource, count));
}

/* Memory and conditions. Each is the attachment of its allocation, and goes with it. */

static cw_error create_in_memory(cw_hold_list *holds, cw_allocation allocation, cw_resource model,
                                 cw_resource **resource)
{
    *resource = allocation.attachment = malloc(sizeof model);
    if (!*resource) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    CW_CHECK(cw_allocations_create(&allocation));
    **resource = model;
    (*resource)->handle = allocation.address;
    cw_error error = cw_holds_add(holds, *resource, 1);
    if (error != CW_SUCCESS) {
        cw_allocations_remove(allocation.address);
    }
    return error;
}

cw_error cw_resource_create_memory(cw_hold_list *holds, cw_allocation allocation,
                                   cw_resource **resource)
{
    cw_resource model = {CW_RESOURCE_MEMORY,
                         .memory = {.size = allocation.size, .device = allocation.device}};
    return create_in_memory(holds, allocation, model, resource);
}

cw_error cw_resource_create_condition(cw_hold_list *holds, uint32_t value, bool is_reset,
                                      uint64_t *handle)
{
    static _Atomic bool said;
    CW_CHECK(cw_device_runs_ptx() ? cw_unsupported("a conditional node on the cuda device", &said)
                                  : CW_SUCCESS);
    cw_allocation word = {.size = sizeof value, .kind = CW_MEMORY_CONDITION};
    cw_resource *resource = NULL;
    CW_CHECK(create_in_memory(
        holds, word,
        (cw_resource){CW_RESOURCE_CONDITION, .condition = {.value = value, .is_reset = is_reset}},
        &resource));
    *handle = resource->handle;
    *(uint32_t *)cw_pointer_to(*handle) = 0;
    return CW_SUCCESS;
}

cw_resource *cw_resource_at(cw_memory_kind kind, uint64_t address)
{
    cw_allocation allocation;
    return cw_allocations_find_start(kind, address, &allocation) ? allocation.attachment : NULL;
}

void cw_resource_set_live(cw_resource *memory, bool is_live)
{
    if (is_live && !memory->memory.is_counted && CW_APPEND(counted_memory, memory)) {
        cw_graph_memory_use *use = &uses[memory->memory.device];
        memory->memory.is_counted = true;
        use->now += memory->memory.size;
        use->most = CW_MAX(use->most, use->now);
    }
    if (memory->memory.is_live == is_live) {
        return;
    }
    memory->memory.is_live = is_live;
    if (is_live) {
        memory->holds++;
    } else {
        release(memory, 1);
    }
}

static void release_in_order(cw_work *work)
{
    release(((resource_work *)work)->resource, 1);
}

static cw_error free_in(cw_queue *queue, cw_resource *resource)
{
    if (!resource || !resource->memory.is_live) {
        return CW_ERROR_INVALID_VALUE;
    }
    resource_work *pending = malloc(sizeof *pending);
    if (!pending) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *pending = (resource_work){{.kind = CW_WORK_INSTANT, .run = release_in_order}, resource};
    resource->memory.is_live = false;
    cw_scheduler_submit(queue, &pending->work);
    return CW_SUCCESS;
}

cw_error cw_graph_memory_free(uint64_t address, cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock_uncaptured(stream, &queue));
    return cw_unlock_with(free_in(queue, cw_resource_at(CW_MEMORY_GRAPH, address)));
}

cw_error cw_graph_memory_measure(int device, cw_graph_memory_use *use)
{
    CW_CHECK(cw_runtime_check_device(device));
    cw_scheduler_lock();
    *use = uses[device];
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_graph_memory_forget_most(int device)
{
    CW_CHECK(cw_runtime_check_device(device));
    cw_scheduler_lock();
    uses[device].most = uses[device].now;
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_graph_memory_trim(int device)
{
    CW_CHECK(cw_runtime_check_device(device));
    cw_scheduler_lock();
    for (uint32_t i = counted_memory.count; i-- > 0;) {
        const cw_resource *resource = counted_memory.items[i];
        if (resource->memory.device == device && !resource->memory.is_live) {
            stop_counting(i);
        }
    }
    return cw_unlock_with(CW_SUCCESS);
}
