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
    cw_stream_options options;
    uint64_t id = 0;
    TRY(cw_stream_describe(stream_of(stream), &options, &id));
    *flags = options.non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    REQUIRE(priority);
    cw_stream_options options;
    uint64_t id = 0;
    TRY(cw_stream_describe(stream_of(stream), &options, &id));
    *priority = options.priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    REQUIRE(id);
    cw_stream_options options;
    uint64_t number = 0;
    TRY(cw_stream_describe(stream_of(stream), &options, &number));
    *id = number;
    return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    TRY(check_stream(stream));
    return cudaGetDevice(device);
}

/* No capture can begin, so there is none. Libraries ask before they do what a capture forbids. */
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    REQUIRE(status);
    *status = cudaStreamCaptureStatusNone;
    return finish(check_stream(stream));
}

/* The external flags here and below mean something only during a capture. */
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    REQUIRE(flags <= cudaEventRecordExternal);
    return finish(cw_event_record((uintptr_t)event, stream_of(stream)));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    REQUIRE(flags <= cudaEventWaitExternal);
    return finish(cw_event_hold_stream((uintptr_t)event, stream_of(stream)));
}

typedef struct {
    cudaHostFn_t function;
    void *data;
} host_function;

static void run_host_function(const void *context, cw_error fault)
{
    const host_function *call = context;
    if (fault == CW_SUCCESS) {
        call->function(call->data);
    }
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    REQUIRE(function);
    host_function call = {function, data};
    return finish(cw_stream_call(stream_of(stream), run_host_function, &call, sizeof call));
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

/* Memory that is ready now is ready at any later point in the stream. */
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    TRY(check_stream(stream));
    return cudaMalloc(pointer, size);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return finish(cw_memory_free_in_stream((uintptr_t)pointer, stream_of(stream)));
}

/* Managed memory is always in reach of both sides, so these two only check their arguments. */
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    REQUIRE(flags == 0);
    TRY(cw_cudart_check_managed(pointer, size));
    TRY(cw_cudart_check_location(location));
    return finish(check_stream(stream));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    REQUIRE(cw_is_power_of_two(flags) && flags <= cudaMemAttachSingle);
    TRY(cw_cudart_check_managed(pointer, size));
    return finish(check_stream(stream));
}
