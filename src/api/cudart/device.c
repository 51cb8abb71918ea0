/* Choosing, setting up and waiting for a device, and joining it to its peers. */
#include "api/cudart/cudart.h"

cudaError_t cudaGetDeviceCount(int *count)
{
    REQUIRE(count);
    cw_error error = cw_runtime_start();
    *count = error == CW_SUCCESS ? cw_runtime_device_count() : 0;
    return finish(error);
}

cudaError_t cudaGetDevice(int *device)
{
    REQUIRE(device);
    cw_context_description current = {.device = 0};
    if (cw_context_current()) {
        TRY(cw_context_describe(cw_context_current(), &current));
    }
    *device = current.device;
    return finish(cw_runtime_start());
}

cudaError_t cudaSetDevice(int device)
{
    return finish(cw_context_use_device(device));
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
        TRY(cw_runtime_check_device(devices[i]));
    }
    return count > 0 && !cw_context_current() ? cudaSetDevice(devices[0]) : cudaSuccess;
}

cw_error cw_cudart_set_flags(cw_context *context, unsigned flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    bool is_valid = flags <= cudaDeviceMask && (schedule == 0 || cw_is_power_of_two(schedule));
    return is_valid ? cw_context_set(context, CW_SETTING_DEVICE_FLAGS, flags)
                    : CW_ERROR_INVALID_VALUE;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    TRY(cw_runtime_check());
    return finish(cw_cudart_set_flags(cw_context_current(), flags));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    REQUIRE(flags);
    TRY(cw_runtime_check());
    *flags = (unsigned)cw_context_setting(cw_context_current(), CW_SETTING_DEVICE_FLAGS) |
             cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    TRY(cw_runtime_check_device(device));
    REQUIRE(flags <= cudaInitDeviceFlagsAreValid);
    return flags ? finish(cw_cudart_set_flags(cw_primary_context(device), device_flags))
                 : cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    TRY(cw_runtime_check());
    return finish(cw_context_synchronise(cw_context_current()));
}

cudaError_t cudaDeviceReset(void)
{
    int device = 0;
    TRY(cudaGetDevice(&device));
    return finish(cw_context_reset(cw_primary_context(device)));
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
    return finish(cw_context_set(cw_context_current(), limit_settings[limit], value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    REQUIRE(value);
    TRY(check_limit(limit));
    *value = cw_context_setting(cw_context_current(), limit_settings[limit]);
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
    REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual);
    TRY(cw_runtime_check());
    return finish(cw_context_set(cw_context_current(), CW_SETTING_CACHE_PREFERENCE, preference));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    REQUIRE(preference);
    TRY(cw_runtime_check());
    *preference =
        (enum cudaFuncCache)cw_context_setting(cw_context_current(), CW_SETTING_CACHE_PREFERENCE);
    return cudaSuccess;
}

/* The bank size of our compute capabilities is fixed, and CUDA then ignores the request. */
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
    STORE(least, LEAST_PRIORITY);
    STORE(greatest, GREATEST_PRIORITY);
    return finish(cw_runtime_check());
}

/* No cache holds anything back for a program. */
cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return finish(cw_runtime_check());
}

/* A device is not its own peer. */
cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    REQUIRE(can_access);
    TRY(cw_runtime_check_device(device));
    TRY(cw_runtime_check_device(peer));
    *can_access = device != peer;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    REQUIRE(flags == 0);
    return finish(cw_context_set_peer(peer, true));
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return finish(cw_context_set_peer(peer, false));
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device,
                                      int peer)
{
    REQUIRE(attribute >= cudaDevP2PAttrPerformanceRank &&
            attribute <= cudaDevP2PAttrOnlyPartialNativeAtomicSupported);
    TRY(cudaDeviceCanAccessPeer(value, device, peer));
    TRY(*value ? cudaSuccess : cudaErrorInvalidDevice);
    *value = attribute != cudaDevP2PAttrPerformanceRank &&
             attribute != cudaDevP2PAttrOnlyPartialNativeAtomicSupported;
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
