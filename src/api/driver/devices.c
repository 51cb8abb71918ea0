/* Starting, and what describes a device. */
#include <string.h>

#include "api/driver/driver.h"

CUresult cuInit(unsigned flags)
{
    REQUIRE(flags == 0);
    cw_device_calls_answer_with(cw_cudart_answer_kernel);
    return finish(cw_runtime_start());
}

CUresult cuDeviceGet(int *device, int number)
{
    TRY(check_started());
    REQUIRE(device);
    TRY(cw_runtime_check_device(number));
    *device = number;
    return cudaSuccess;
}

static CUresult describe(int device, const void *result, struct cudaDeviceProp *properties)
{
    TRY(check_started());
    REQUIRE(result);
    return cudaGetDeviceProperties(properties, device);
}

CUresult cuDeviceGetName(char *name, int size, int device)
{
    struct cudaDeviceProp properties;
    TRY(describe(device, size > 0 ? name : NULL, &properties));
    (void)snprintf(name, (size_t)size, "%s", properties.name);
    return cudaSuccess;
}

CUresult cuDeviceGetUuid_v2(cudaUUID_t *uuid, int device)
{
    struct cudaDeviceProp properties;
    TRY(describe(device, uuid, &properties));
    *uuid = properties.uuid;
    return cudaSuccess;
}

CUresult cuDeviceTotalMem_v2(size_t *size, int device)
{
    struct cudaDeviceProp properties;
    TRY(describe(device, size, &properties));
    *size = properties.totalGlobalMem;
    return cudaSuccess;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, int device)
{
    struct cudaDeviceProp properties;
    TRY(describe(device, minor ? major : NULL, &properties));
    *major = properties.major;
    *minor = properties.minor;
    return cudaSuccess;
}

CUresult cuDeviceGetProperties(CUdevprop *result, int device)
{
    struct cudaDeviceProp properties;
    TRY(describe(device, result, &properties));
    *result = (CUdevprop){
        .maxThreadsPerBlock = properties.maxThreadsPerBlock,
        .sharedMemPerBlock = (int)properties.sharedMemPerBlock,
        .totalConstantMemory = (int)properties.totalConstMem,
        .SIMDWidth = properties.warpSize,
        .memPitch = (int)properties.memPitch,
        .regsPerBlock = properties.regsPerBlock,
        .textureAlign = (int)properties.textureAlignment,
    };
    memcpy(result->maxThreadsDim, properties.maxThreadsDim, sizeof result->maxThreadsDim);
    memcpy(result->maxGridSize, properties.maxGridSize, sizeof result->maxGridSize);
    TRY(cudaDeviceGetAttribute(&result->clockRate, cudaDevAttrClockRate, device));
    return cudaSuccess;
}
