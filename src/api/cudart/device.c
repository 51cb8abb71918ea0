/* Choosing, setting up and waiting for the device. There is one, numbered 0. */
#include "api/cudart/cudart.h"

cudaError_t cudaGetDeviceCount(int *count)
{
    REQUIRE(count);
    cw_error error = cw_runtime_start();
    *count = error == CW_SUCCESS ? 1 : 0;
    return finish(error);
}

cudaError_t cudaGetDevice(int *device)
{
    REQUIRE(device);
    *device = 0;
    return finish(cw_runtime_start());
}

cudaError_t cudaSetDevice(int device)
{
    return finish(check_device(device));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    REQUIRE(wanted);
    return cudaGetDevice(device);
}

cudaError_t cudaSetValidDevices(int *devices, int count)
{
    REQUIRE(count == 0 || (count > 0 && devices));
    for (int i = 0; i < count; i++) {
        TRY(check_device(devices[i]));
    }
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    REQUIRE(flags <= cudaDeviceMask && (schedule == 0 || cw_is_power_of_two(schedule)));
    return finish(cw_runtime_set(CW_SETTING_DEVICE_FLAGS, flags));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    REQUIRE(flags);
    TRY(cw_runtime_start());
    *flags = (unsigned)cw_runtime_setting(CW_SETTING_DEVICE_FLAGS) | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    TRY(check_device(device));
    REQUIRE(flags <= cudaInitDeviceFlagsAreValid);
    return flags ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return finish(cw_runtime_synchronise());
}

cudaError_t cudaDeviceReset(void)
{
    return finish(cw_runtime_reset());
}

static const cw_setting limit_settings[] = {
    [cudaLimitStackSize] = CW_SETTING_STACK_SIZE,
    [cudaLimitPrintfFifoSize] = CW_SETTING_OUTPUT_SIZE,
    [cudaLimitMallocHeapSize] = CW_SETTING_HEAP_SIZE,
    [cudaLimitDevRuntimeSyncDepth] = CW_SETTING_SYNCHRONISATION_DEPTH,
    [cudaLimitDevRuntimePendingLaunchCount] = CW_SETTING_PENDING_LAUNCHES,
    [cudaLimitMaxL2FetchGranularity] = CW_SETTING_FETCH_SIZE,
    [cudaLimitPersistingL2CacheSize] = CW_SETTING_PERSISTING_CACHE_SIZE,
};

static cw_error check_limit(enum cudaLimit limit)
{
    CW_CHECK(cw_runtime_check());
    return (size_t)limit < CW_COUNT_OF(limit_settings) ? CW_SUCCESS : CW_ERROR_UNSUPPORTED_LIMIT;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    TRY(check_limit(limit));
    return finish(cw_runtime_set(limit_settings[limit], value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    REQUIRE(value);
    TRY(check_limit(limit));
    *value = cw_runtime_setting(limit_settings[limit]);
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
    REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual);
    return finish(cw_runtime_set(CW_SETTING_CACHE_PREFERENCE, preference));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    REQUIRE(preference);
    TRY(cw_runtime_check());
    *preference = (enum cudaFuncCache)cw_runtime_setting(CW_SETTING_CACHE_PREFERENCE);
    return cudaSuccess;
}

/* The bank size of compute capability 8.0 is fixed, and CUDA then ignores the request. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig bank_size)
{
    REQUIRE((unsigned)bank_size <= cudaSharedMemBankSizeEightByte);
    return finish(cw_runtime_check());
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *bank_size)
{
    REQUIRE(bank_size);
    *bank_size = cudaSharedMemBankSizeFourByte;
    return finish(cw_runtime_check());
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least) {
        *least = LEAST_PRIORITY;
    }
    if (greatest) {
        *greatest = GREATEST_PRIORITY;
    }
    return finish(cw_runtime_check());
}

/* A device is not its own peer. */
cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    REQUIRE(can_access);
    TRY(check_device(device));
    TRY(check_device(peer));
    *can_access = 0;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    REQUIRE(version);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return cudaRuntimeGetVersion(version);
}

/* With no profiler attached, these do nothing in CUDA either. */
cudaError_t cudaProfilerStart(void)
{
    return finish(cw_runtime_check());
}

cudaError_t cudaProfilerStop(void)
{
    return finish(cw_runtime_check());
}
