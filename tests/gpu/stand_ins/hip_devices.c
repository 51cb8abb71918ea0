/* Devices, errors, streams and events. All work is in one queue, so streams are only names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hip.h"

static _Thread_local int current;
static _Thread_local hipError_t last_error;

hipError_t outcome(int error)
{
    last_error = error ? (hipError_t)error : last_error;
    return (hipError_t)error;
}

/* Gives NULL beyond the last. */
static const char *architecture_of(int device)
{
    static _Thread_local char list[256];
    const char *given = getenv("STAND_IN_GPUS");
    snprintf(list, sizeof list, "%s", given ? given : "gfx90a");
    char *rest = list;
    char *name = NULL;
    for (int i = 0; i <= device; i++) {
        name = strsep(&rest, ",");
    }
    return name && *name ? name : NULL;
}

const char *architecture(void)
{
    return architecture_of(current);
}

hipError_t hipInit(unsigned flags)
{
    REQUIRE(flags == 0);
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count)
{
    for (*count = 0; architecture_of(*count);) {
        ++*count;
    }
    return outcome(*count ? hipSuccess : hipErrorNoDevice);
}

hipError_t hipGetDevice(int *deviceId)
{
    *deviceId = current;
    return hipSuccess;
}

hipError_t hipSetDevice(int deviceId)
{
    current = architecture_of(deviceId) ? deviceId : current;
    return outcome(current == deviceId ? hipSuccess : hipErrorInvalidDevice);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    const char *name = architecture_of(deviceId);
    REQUIRE(name);
    *prop = (hipDeviceProp_t){.name = "stand-in",
                              .warpSize = name[3] == '9' ? 64 : 32,
                              .multiProcessorCount = PROCESSORS};
    snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "%s%s", name,
             name[3] == '9' ? ":xnack-" : "");
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
    hipDeviceProp_t properties;
    (void)hipGetDeviceProperties(&properties, deviceId);
    switch (attr) {
    case hipDeviceAttributeMultiprocessorCount: *pi = PROCESSORS; break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: *pi = SHARED_SIZE; break;
    case hipDeviceAttributeWarpSize: *pi = properties.warpSize; break;
    default: misuse(__func__, "an attribute that it knows");
    }
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t hip_error)
{
    switch (hip_error) {
    case hipSuccess: return "hipSuccess";
    case hipErrorNoDevice: return "hipErrorNoDevice";
    case hipErrorOutOfMemory: return "hipErrorOutOfMemory";
    case hipErrorNoBinaryForGpu: return "hipErrorNoBinaryForGpu";
    case hipErrorNotFound: return "hipErrorNotFound";
    default: return "another error";
    }
}

const char *hipGetErrorString(hipError_t hipError)
{
    return hipGetErrorName(hipError);
}

hipError_t hipDrvGetErrorName(hipError_t hipError, const char **errorString)
{
    *errorString = hipGetErrorName(hipError);
    return hipSuccess;
}

hipError_t hipGetLastError(void)
{
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipDeviceSynchronize(void)
{
    return outcome(finish_work());
}

static char the_handle;

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    REQUIRE(flags == hipStreamNonBlocking);
    *stream = (hipStream_t)&the_handle;
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    REQUIRE(!stream || stream == (hipStream_t)&the_handle);
    return hipDeviceSynchronize();
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    REQUIRE(flags == hipEventDisableTiming);
    *event = (hipEvent_t)&the_handle;
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    REQUIRE(event == (hipEvent_t)&the_handle && (!stream || stream == (hipStream_t)&the_handle));
    return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
    return hipStreamSynchronize((hipStream_t)event);
}
