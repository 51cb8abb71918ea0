/* Waiting for streams, asking about them, and giving them work other than kernels and transfers. */
#include "api/cudart/cudart.h"

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return finish(cw_stream_synchronise(stream_of(stream)));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return finish(cw_stream_query(stream_of(stream)));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    REQUIRE(flags);
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    *flags = description.options.non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    REQUIRE(priority);
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    *priority = description.options.priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    REQUIRE(id);
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    *id = description.id;
    return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    REQUIRE(device);
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    cw_context_description context;
    TRY(cw_context_describe(description.context, &context));
    *device = context.device;
    return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   cudaLaunchAttributeValue *value)
{
    if (value && attribute == cudaLaunchAttributePriority) {
        return cudaStreamGetPriority(stream, &value->priority);
    }
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    return finish(cw_cudart_get_hint(&description.hints, attribute, value));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue *value)
{
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    TRY(cw_cudart_set_hint(&description.hints, attribute, value));
    int priority = attribute == cudaLaunchAttributePriority ? nearest_priority(value->priority)
                                                            : description.options.priority;
    return finish(cw_stream_set_hints(stream_of(stream), priority, &description.hints));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t target, cudaStream_t source)
{
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(source), &description));
    return finish(
        cw_stream_set_hints(stream_of(target), description.options.priority, &description.hints));
}

/* During a capture, the external flags here and below ask for a node. */
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    REQUIRE(flags <= cudaEventRecordExternal);
    cw_operation record = {CW_OPERATION_RECORD, .event = (uintptr_t)event};
    return finish(flags ? cw_operation_submit(&record, stream_of(stream))
                        : cw_event_record(record.event, stream_of(stream)));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    REQUIRE(flags <= cudaEventWaitExternal);
    cw_operation wait = {CW_OPERATION_WAIT, .event = (uintptr_t)event};
    return finish(flags ? cw_operation_submit(&wait, stream_of(stream))
                        : cw_event_hold_stream(wait.event, stream_of(stream)));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    cw_operation call = {CW_OPERATION_HOST, .host = {function, .data = data}};
    return finish(cw_operation_submit(&call, stream_of(stream)));
}

typedef struct {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
} stream_callback;

static void run_stream_callback(const void *context, cw_error fault)
{
    const stream_callback *call = context;
    call->function(call->stream, (cudaError_t)fault, call->data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                  unsigned flags)
{
    REQUIRE(function && flags == 0);
    stream_callback call = {function, stream, data};
    return finish(cw_stream_call(stream_of(stream), run_stream_callback, &call, sizeof call));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    REQUIRE(pointer);
    return finish(cw_pool_allocate(0, size, stream_of(stream), (uint64_t *)pointer));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    REQUIRE(pointer && pool);
    return finish(cw_pool_allocate((uintptr_t)pool, size, stream_of(stream), (uint64_t *)pointer));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return finish(cw_memory_free_in_stream((uintptr_t)pointer, stream_of(stream)));
}

/* Managed memory is always in reach of both sides, so these two move nothing. */
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    REQUIRE(flags == 0);
    int number = 0;
    TRY(cw_cudart_find_location(location, &number));
    TRY(check_stream(stream));
    return finish(cw_managed_advise((uintptr_t)pointer, size, CW_ADVISE_PREFETCHED, number));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    REQUIRE(cw_is_power_of_two(flags) && flags <= cudaMemAttachSingle);
    TRY(cw_managed_check((uintptr_t)pointer, size));
    return finish(check_stream(stream));
}
