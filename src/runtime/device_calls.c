#include "runtime/device_calls.h"

#include "runtime/context.h"
#include "runtime/memory/allocations.h"
#include "runtime/services.h"

static _Atomic(cw_device_call_handler *) answer;
/* One call is answered at a time. They are rare, and it spares a plain launch a lock of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local cw_running_kernel *caller;
static _Thread_local const cw_service_request *callers_request;

void *cw_running_kernel_allocate(cw_running_kernel *self, uint64_t size)
{
    cw_allocation allocation = {
        .size = size, .kind = CW_MEMORY_SCRATCH, .device = self->task->context->device};
    if (cw_allocations_create(&allocation) != CW_SUCCESS) {
        return NULL;
    }
    if (!CW_APPEND(self->scratch, allocation.address)) {
        cw_allocations_remove(allocation.address);
        return NULL;
    }
    return memset(cw_pointer_to(allocation.address), 0, size);
}

static cw_work *reverse_onto(cw_work *list, cw_work *rest)
{
    while (list) {
        cw_work *work = list;
        list = work->next;
        work->next = rest;
        rest = work;
    }
    return rest;
}

cw_work *cw_running_kernel_finish(cw_running_kernel *self, cw_work *rest)
{
    CW_EACH (address, self->scratch) {
        cw_allocations_remove(*address);
    }
    CW_DISCARD(self->scratch);
    cw_arena_destroy(self->last_errors.arena);
    return reverse_onto(self->children, reverse_onto(self->tail_children, rest));
}

void cw_device_calls_answer_with(cw_device_call_handler *handler)
{
    cw_device_call_handler *none = NULL;
    atomic_compare_exchange_strong(&answer, &none, handler);
}

bool cw_device_calls_are_served(void)
{
    return caller != NULL;
}

cw_error cw_device_calls_adopt(cw_task *task, cw_stream stream)
{
    cw_work **list = stream == CW_TAIL_STREAM ? &caller->tail_children : &caller->children;
    task->work.next = *list;
    *list = &task->work;
    return CW_SUCCESS;
}

bool cw_device_calls_may_use(uint64_t address, uint64_t size)
{
    return cw_readable_bytes(callers_request, address) >= size;
}

const void *cw_device_calls_find_kernel(uint64_t address)
{
    cw_module *module = caller->task->kernel.symbol->module;
    size_t index = 0;
    return cw_ptx_find_kernel_at(module->ptx, address, &index) ? cw_symbol_for_kernel(module, index)
                                                               : NULL;
}

void *cw_device_calls_allocate(uint64_t size)
{
    return cw_running_kernel_allocate(caller, size);
}

typedef struct {
    cw_dim3 block;
    cw_dim3 thread;
} thread_key;

typedef struct {
    thread_key key;
    cw_error error;
} thread_error;

static cw_status keep_error(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    const thread_error *entry = context;
    *cw_map_slot(&caller->last_errors, &entry->key, sizeof entry->key) =
        cw_pointer_to(entry->error);
    return CW_OK;
}

static cw_status answer_as_thread(const cw_service_request *request, uint64_t *result)
{
    cw_map *errors = &caller->last_errors;
    thread_error entry = {{request->block, request->thread}, CW_SUCCESS};
    cw_error before = (cw_error)(uintptr_t)cw_map_get(errors, &entry.key, sizeof entry.key);
    cw_error hosts = cw_exchange_last_error(before);
    *result = answer((cw_device_call)request->arguments[0], cw_pointer_to(request->arguments[1]));
    entry.error = cw_exchange_last_error(hosts);
    if (entry.error == before) {
        return CW_OK;
    }
    cw_diagnostic diagnostic;
    errors->arena = errors->arena ? errors->arena : cw_arena_create();
    return errors->arena ? cw_arena_guard(keep_error, &entry, &diagnostic) : CW_OUT_OF_MEMORY;
}

cw_status cw_device_calls_serve(cw_running_kernel *kernel, const cw_service_request *request,
                                uint64_t *result)
{
    if (!answer) {
        return CW_UNSUPPORTED;
    }
    pthread_mutex_lock(&lock);
    caller = kernel;
    callers_request = request;
    cw_status status = answer_as_thread(request, result);
    caller = NULL;
    pthread_mutex_unlock(&lock);
    return status;
}
