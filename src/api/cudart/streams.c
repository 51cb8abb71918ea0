/* Creating and destroying streams and events, and reading events. */
#include "api/cudart/cudart.h"

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    REQUIRE(stream && flags <= cudaStreamNonBlocking);
    cw_stream_options options = {
        .non_blocking = flags == cudaStreamNonBlocking,
        .priority = nearest_priority(priority),
    };
    cw_stream handle = 0;
    TRY(cw_stream_create(options, &handle));
    *stream = cw_pointer_to(handle);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return cudaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return finish(cw_stream_destroy((uintptr_t)stream));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    bool timed = !(flags & cudaEventDisableTiming);
    REQUIRE(event && flags < 2 * cudaEventInterprocess);
    REQUIRE(!(timed && (flags & cudaEventInterprocess)));
    cw_event handle = 0;
    TRY(cw_event_create(timed, &handle));
    *event = cw_pointer_to(handle);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return finish(cw_event_destroy((uintptr_t)event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return finish(cw_event_synchronise((uintptr_t)event));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return finish(cw_event_query((uintptr_t)event));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    REQUIRE(milliseconds);
    int64_t nanoseconds = 0;
    TRY(cw_event_elapsed((uintptr_t)start, (uintptr_t)end, &nanoseconds));
    *milliseconds = (float)((double)nanoseconds / 1e6);
    return cudaSuccess;
}
