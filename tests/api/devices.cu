// Several devices, the architecture that they report, pools, advice and attributes.
#include "cases.h"

__device__ int counter = 5;

__global__ void count_into(int *out)
{
    *out = ++counter;
}

void use_devices(const char *count)
{
    setenv("CROSSWARP_DEVICE_COUNT", count, true);
}

CASE(each_device_has_its_own_variables_and_memory)
{
    use_devices("3");
    int count, *out[3];
    OK(cudaGetDeviceCount(&count));
    EXPECT(count, 3);
    for (int device = 0; device < 3; device++) {
        OK(cudaSetDevice(device));
        out[device] = device_array();
        for (int i = 0; i <= device; i++) {
            count_into<<<1, 1>>>(out[device]);
        }
        EXPECT(fetch(out[device]), 6 + device);
    }
    EXPECT(cudaSetDevice(3), cudaErrorInvalidDevice);
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, out[1]));
    EXPECT(attributes.device, 1);
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
    OK(cudaMemcpyPeer(out[0], 0, out[1], 1, sizeof(int)));
    EXPECT(fetch(out[0]), 7);
    EXPECT(cudaFree(out[2]), cudaErrorInvalidValue);

    char bus[16];
    OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 2));
    OK(cudaDeviceGetByPCIBusId(&count, bus));
    EXPECT(count, 2);
}

CASE(peers)
{
    use_devices("2");
    int *far = device_array(), answer;
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    OK(cudaDeviceSynchronize());
    OK(cudaSetDevice(1));
    OK(cudaDeviceCanAccessPeer(&answer, 1, 0));
    CHECK(answer);
    OK(cudaDeviceGetP2PAttribute(&answer, cudaDevP2PAttrNativeAtomicSupported, 1, 0));
    CHECK(answer);
    EXPECT(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
    OK(cudaDeviceEnablePeerAccess(0, 0));
    EXPECT(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessAlreadyEnabled);
    count_into<<<1, 1, 0, stream>>>(far);
    EXPECT(cudaGetLastError(), cudaErrorInvalidResourceHandle);
    count_into<<<1, 1>>>(far);
    EXPECT(fetch(far), 6);

    cudaMemcpy3DPeerParms copy = {};
    int *near = device_array();
    copy.srcPtr = {far, 4, 4, 1};
    copy.dstPtr = {near, 4, 4, 1};
    copy.dstDevice = 1;
    copy.extent = {4, 1, 1};
    OK(cudaMemcpy3DPeerAsync(&copy));
    EXPECT(fetch(near), 6);
}

SCENARIO(peer_without_access)
{
    use_devices("2");
    int *far = device_array();
    OK(cudaSetDevice(1));
    count_into<<<1, 1>>>(far);
    EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

CASE(the_architecture_can_be_chosen)
{
    setenv("CROSSWARP_ARCH", "sm_89", true);
    cudaDeviceProp device;
    OK(cudaGetDeviceProperties(&device, 0));
    CHECK(device.major == 8 && device.minor == 9 && device.maxThreadsPerMultiProcessor == 1536);
    EXPECT(cudaFuncSetAttribute(count_into, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10),
           cudaErrorInvalidValue);
}

SCENARIO(unknown_architecture)
{
    setenv("CROSSWARP_ARCH", "sm_12", true);
    EXPECT(cudaFree(nullptr), cudaErrorNoDevice);
}

uint64_t figure_of(cudaMemPool_t pool, cudaMemPoolAttr attribute)
{
    uint64_t value;
    OK(cudaMemPoolGetAttribute(pool, attribute, &value));
    return value;
}

CASE(a_pool_keeps_accounts)
{
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
    properties.maxSize = 1 << 20;
    cudaMemPool_t pool, current;
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaDeviceSetMemPool(0, pool));
    uint64_t kept = UINT64_MAX;
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    void *first, *second;
    OK(cudaMallocAsync(&first, 4096, 0));
    EXPECT(cudaMallocFromPoolAsync(&second, 1 << 20, pool, 0), cudaErrorMemoryAllocation);
    EXPECT(figure_of(pool, cudaMemPoolAttrUsedMemCurrent), 4096);
    OK(cudaFreeAsync(first, 0));
    OK(cudaStreamSynchronize(0));
    EXPECT(figure_of(pool, cudaMemPoolAttrUsedMemCurrent), 0);
    EXPECT(figure_of(pool, cudaMemPoolAttrUsedMemHigh), 4096);
    CHECK(figure_of(pool, cudaMemPoolAttrReservedMemCurrent) >= 4096);
    OK(cudaMemPoolTrimTo(pool, 0));
    EXPECT(figure_of(pool, cudaMemPoolAttrReservedMemCurrent), 0);
    OK(cudaMemPoolDestroy(pool));
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaDeviceGetMemPool(&current, 0));
    CHECK(current == pool);
}

CASE(advice_can_be_read_back)
{
    char *memory;
    OK(cudaMallocManaged(&memory, 8192));
    OK(cudaMemAdvise(memory, 4096, cudaMemAdviseSetReadMostly, {}));
    OK(cudaMemAdvise(memory, 8192, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 0}));
    OK(cudaMemPrefetchAsync(memory, 8192, {cudaMemLocationTypeHost}, 0));
    auto attribute = [&](cudaMemRangeAttribute name, size_t size) {
        int value;
        OK(cudaMemRangeGetAttribute(&value, sizeof value, name, memory, size));
        return value;
    };
    EXPECT(attribute(cudaMemRangeAttributeReadMostly, 4096), 1);
    EXPECT(attribute(cudaMemRangeAttributeReadMostly, 8192), 0);
    EXPECT(attribute(cudaMemRangeAttributeAccessedBy, 8192), 0);
    EXPECT(attribute(cudaMemRangeAttributePreferredLocation, 8192), cudaInvalidDeviceId);
    EXPECT(attribute(cudaMemRangeAttributeLastPrefetchLocation, 8192), cudaCpuDeviceId);
}

CASE(stream_attributes_can_be_read_back)
{
    cudaStream_t first, second;
    OK(cudaStreamCreateWithPriority(&first, 0, -2));
    OK(cudaStreamCreate(&second));
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow.num_bytes = 99;
    OK(cudaStreamSetAttribute(first, cudaStreamAttributeAccessPolicyWindow, &value));
    OK(cudaStreamCopyAttributes(second, first));
    OK(cudaStreamGetAttribute(second, cudaStreamAttributeAccessPolicyWindow, &(value = {})));
    EXPECT(value.accessPolicyWindow.num_bytes, 99);
    OK(cudaStreamGetAttribute(second, cudaStreamAttributePriority, &value));
    EXPECT(value.priority, -2);
    OK(cudaCtxResetPersistingL2Cache());
}

CASE(batches_of_copies)
{
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    int in[] = {1, 2, 3}, *out = device_array(3);
    void *targets[] = {out + 2, out};
    const void *sources[] = {in, in + 1};
    size_t sizes[] = {4, 8}, start = 0;
    cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
    OK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &start, 1, stream));
    CHECK(fetch(out) == 2 && fetch(out + 1) == 3 && fetch(out + 2) == 1);
}

CASE(copies_within_an_arrays_bounds)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
    cudaArray_t array;
    OK(cudaMallocArray(&array, &format, 3, 2));
    short in[] = {1, 2, 3, 4, 5, 6}, out[2] = {};
    OK(cudaMemcpyToArray(array, 0, 0, in, sizeof in, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2DFromArray(out, 2, array, 4, 0, 2, 2, cudaMemcpyDeviceToHost));
    CHECK(out[0] == 3 && out[1] == 6);
    EXPECT(cudaMemcpy2DToArray(array, 2, 0, in, 6, 6, 1, cudaMemcpyHostToDevice),
           cudaErrorInvalidValue);
    OK(cudaFreeArray(array));
    EXPECT(cudaGetChannelDesc(&format, array), cudaErrorInvalidResourceHandle);
    format = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
    EXPECT(cudaMallocArray(&array, &format, 3, 2), cudaErrorInvalidChannelDescriptor);
}
