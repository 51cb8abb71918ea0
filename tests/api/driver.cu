// The driver API, alone and beside the runtime API.
#include "cases.h"

#include <cuda.h>
#include <string>
#include <unistd.h>

#define PTX_HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

const char *const CALLER = PTX_HEADER R"(
.extern .func (.param .b32 result) twice(.param .b32 x);
.visible .global .u32 total = 100;
.visible .entry add(.param .u32 amount, .param .u64 out)
{
    .reg .b32 r;
    .reg .b64 a;
    .param .b32 x;
    .param .b32 y;
    ld.param.u32 r, [amount];
    st.param.b32 [x], r;
    call (y), twice, (x);
    ld.param.b32 r, [y];
    atom.global.add.u32 r, [total], r;
    ld.param.u64 a, [out];
    st.global.u32 [a], r;
})";
const char *const CALLEE = R"(
.visible .func (.param .b32 result) twice(.param .b32 x)
{
    .reg .b32 r;
    ld.param.b32 r, [x];
    add.u32 r, r, r;
    st.param.b32 [result], r;
})";

CUcontext start()
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    return context;
}

CUdeviceptr allocate(size_t size = 4)
{
    CUdeviceptr memory;
    OK(cuMemAlloc(&memory, size));
    OK(cuMemsetD8(memory, 0, size));
    return memory;
}

int word_at(CUdeviceptr address)
{
    int word;
    OK(cuMemcpyDtoH(&word, address, sizeof word));
    return word;
}

CUfunction load_add(CUmodule *module)
{
    CUfunction add;
    OK(cuModuleLoadData(module, (std::string(CALLER) + CALLEE).c_str()));
    OK(cuModuleGetFunction(&add, *module, "add"));
    return add;
}

// Gives the total that the kernel found.
int call(CUfunction add, int amount)
{
    CUdeviceptr out = allocate();
    void *arguments[] = {&amount, &out};
    OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    return word_at(out);
}

CASE(nothing_starts_by_itself)
{
    int count;
    CUdeviceptr memory;
    const char *name;
    EXPECT(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
    OK(cuInit(0));
    EXPECT(cuMemAlloc(&memory, 4), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT(cuDeviceGet(&count, 1), CUDA_ERROR_INVALID_DEVICE);
    OK(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &name));
    CHECK(strcmp(name, "CUDA_ERROR_INVALID_CONTEXT") == 0);
    EXPECT(cuGetErrorString(CUresult(9), &name), CUDA_ERROR_INVALID_VALUE);
    OK(cudaGetLastError());
}

CASE(contexts_stack_and_own_things)
{
    CUcontext first = start(), second = start(), found;
    CUmodule module;
    CUfunction add = load_add(&module);
    CUdeviceptr memory = allocate();
    OK(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_CONTEXT, memory));
    CHECK(found == second);
    OK(cuCtxPopCurrent(&found));
    OK(cuCtxPushCurrent(found));
    OK(cuCtxDestroy(second));
    OK(cuCtxGetCurrent(&found));
    CHECK(found == first);
    EXPECT(cuMemFree(memory), CUDA_ERROR_INVALID_VALUE);
    EXPECT(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr),
           CUDA_ERROR_INVALID_HANDLE);
}

CASE(modules_have_kernels_and_variables)
{
    start();
    CUmodule module;
    CUfunction add = load_add(&module), missing;
    EXPECT(call(add, 4), 100);
    struct {
        int amount;
        CUdeviceptr out;
    } packed = {1, allocate()};
    size_t size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    EXPECT(cuLaunchKernel(add, 1, 1, 1, 2048, 1, 1, 0, nullptr, nullptr, extra),
           CUDA_ERROR_INVALID_VALUE);
    CUdeviceptr total;
    OK(cuModuleGetGlobal(&total, &size, module, "total"));
    CHECK(size == 4 && word_at(total) == 110 && word_at(packed.out) == 108);
    EXPECT(cuModuleGetFunction(&missing, module, "twice"), CUDA_ERROR_NOT_FOUND);
    int grid, block;
    OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, add, nullptr, 0, 300));
    EXPECT(block, 256);
    OK(cuModuleUnload(module));
    EXPECT(cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
}

CASE(the_linker_joins_texts)
{
    start();
    CUlinkState link;
    std::string callee = std::string(PTX_HEADER) + CALLEE;
    void *image;
    size_t size;
    OK(cuLinkCreate(0, nullptr, nullptr, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)CALLER, strlen(CALLER) + 1, "caller", 0,
                     nullptr, nullptr));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, callee.data(), callee.size(), nullptr, 0, nullptr,
                     nullptr));
    OK(cuLinkComplete(link, &image, &size));
    std::vector<char> saved((char *)image, (char *)image + size);
    OK(cuLinkDestroy(link));
    CUlibrary library;
    CUkernel kernel;
    CUfunction add;
    OK(cuLibraryLoadData(&library, saved.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuLibraryGetKernel(&kernel, library, "add"));
    OK(cuKernelGetFunction(&add, kernel));
    EXPECT(call(add, 21), 100);
    EXPECT(call(add, 0), 142);
    // A library serves every context, with a copy of its variables for each.
    start();
    EXPECT(call((CUfunction)kernel, 0), 100);
}

CASE(ptx_for_the_first_gpus)
{
    start();
    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoadData(&module, R"(
.version 1.4
.target sm_10, map_f64_to_f32
.entry square(.param .f32 x, .param .u64 out)
{
    .reg .f32 f;
    .reg .u64 a;
    ld.param.f32 f, [x];
    ld.param.u64 a, [out];
    mad.f32 f, f, f, f;
    st.global.f32 [a], f;
    exit;
})"));
    OK(cuModuleGetFunction(&kernel, module, "square"));
    EXPECT(call(kernel, 0x40000000), 0x40c00000);
    EXPECT(call(kernel, 1), 0);
}

SCENARIO(bad_ptx)
{
    start();
    char log[200];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    CUmodule module;
    EXPECT(cuModuleLoadDataEx(&module, PTX_HEADER ".entry ;", 2, options, values),
           CUDA_ERROR_INVALID_PTX);
    EXPECT((size_t)values[1], strlen(log));
    puts(log);
    EXPECT(cuModuleLoad(&module, "/no/such/file"), CUDA_ERROR_FILE_NOT_FOUND);
}

SCENARIO(module_file)
{
    start();
    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoad(&module, getenv("MODULE")));
    OK(cuModuleGetFunction(&kernel, module, "put"));
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    OK(cuFuncSetBlockShape(kernel, 32, 32, 1));
    EXPECT(cuFuncSetBlockShape(kernel, 32, 32, 2), CUDA_ERROR_INVALID_VALUE);
    EXPECT(call(kernel, 17), 17);
}

__global__ void increment(int *word)
{
    ++*word;
}

CASE(both_apis_share_all_state)
{
    int *word = device_array(), is_active;
    CUcontext current, primary;
    OK(cuCtxGetCurrent(&current));
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    CHECK(current == primary);
    CUstream stream;
    CUevent event;
    CUfunction function;
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cudaEventCreate(&event));
    OK(cudaDeviceSynchronize());
    OK(cuMemsetD32Async((CUdeviceptr)word, 0x1020304, 1, stream));
    increment<<<1, 1, 0, stream>>>(word);
    OK(cudaGetFuncBySymbol(&function, (void *)increment));
    void *arguments[] = {&word};
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
    OK(cuEventRecord(event, stream));
    OK(cudaEventSynchronize(event));
    EXPECT(fetch(word), 0x1020306);
    OK(cuDevicePrimaryCtxRelease(0));
    unsigned flags;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    CHECK(is_active);
    OK(cuMemFree((CUdeviceptr)word));
}

CASE(entry_points_have_versions)
{
    auto find = [](const char *name, int version,
                   CUdriverProcAddressQueryResult expected = CU_GET_PROC_ADDRESS_SUCCESS,
                   int flags = 0) {
        void *function;
        CUdriverProcAddressQueryResult status;
        OK(cuGetProcAddress(name, &function, version, flags, &status));
        EXPECT(status, expected);
        return function;
    };
    CHECK(find("cuCtxCreate", 13000) == (void *)cuCtxCreate);
    CHECK(find("cuMemAlloc", 12000) == (void *)cuMemAlloc);
    CHECK(find("cuStreamQuery", 12000, CU_GET_PROC_ADDRESS_SUCCESS,
               CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != (void *)cuStreamQuery);
    CHECK(!find("cuMemAllocAsync", 11000, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT));
    CHECK(!find("cuMemAlloc_v2", 13000, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
    CUcontext context;
    OK(cuInit(0));
    OK(((CUresult(*)(CUcontext *, unsigned, CUdevice))find("cuCtxCreate", 11000))(&context, 0, 0));
    void *function;
    OK(cudaGetDriverEntryPointByVersion("cuMemAlloc", &function, 13000, cudaEnableDefault));
    CHECK(function == (void *)cuMemAlloc);
}

__global__ void read_texture(CUtexObject texture, float *out)
{
    *out = tex2D<float>(texture, 1.0f, 1.5f);
}

CASE(arrays_and_textures)
{
    start();
    CUDA_ARRAY_DESCRIPTOR shape = {2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    OK(cuArrayCreate(&resource.res.array.hArray, &shape));
    unsigned char texels[] = {9, 9, 9, 0, 255, 9};
    CUDA_MEMCPY2D copy = {
        0,       0, CU_MEMORYTYPE_HOST,        texels, 0, nullptr, 3, 0, 0, CU_MEMORYTYPE_ARRAY,
        nullptr, 0, resource.res.array.hArray, 0,      2, 2};
    OK(cuMemcpy2D(&copy));
    CUDA_TEXTURE_DESC sampling = {{}, CU_TR_FILTER_MODE_LINEAR};
    CUtexObject texture;
    OK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
    float *out = device_array<float>();
    read_texture<<<1, 1>>>(texture, out);
    CHECK(fetch(out) == 0.5f);
    OK(cuTexObjectGetTextureDesc(&(sampling = {}), texture));
    CHECK(sampling.filterMode == CU_TR_FILTER_MODE_LINEAR && sampling.flags == 0);
    OK(cuTexObjectDestroy(texture));
    OK(cuArrayDestroy(resource.res.array.hArray));
}

const CUmemAllocationProp SHAREABLE = {CU_MEM_ALLOCATION_TYPE_PINNED,
                                       CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                       {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

CASE(virtual_memory_can_be_mapped_twice)
{
    start();
    size_t size;
    CUmemGenericAllocationHandle backing, imported;
    CUdeviceptr base;
    int descriptor;
    OK(cuMemGetAllocationGranularity(&size, &SHAREABLE, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OK(cuMemAddressReserve(&base, 3 * size, 0, 0, 0));
    OK(cuMemCreate(&backing, size, &SHAREABLE, 0));
    OK(cuMemExportToShareableHandle(&descriptor, backing, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                    0));
    OK(cuMemImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor,
                                      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
    close(descriptor);
    OK(cuMemMap(base, size, 0, backing, 0));
    OK(cuMemMap(base + size, size, 0, imported, 0));
    OK(cuMemRelease(backing));
    EXPECT(cuMemsetD8(base, 1, 4), CUDA_ERROR_INVALID_VALUE);
    CUmemAccessDesc access = {SHAREABLE.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OK(cuMemSetAccess(base, 2 * size, &access, 1));
    OK(cuMemsetD32(base + size - 4, 7, 2));
    increment<<<1, 1>>>((int *)(base + size));
    EXPECT(word_at(base), 8);
    EXPECT(cuMemsetD8(base + 2 * size - 1, 0, 2), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemUnmap(base, 2 * size));
    OK(cuMemAddressFree(base, 3 * size));
}

CASE(graph_nodes)
{
    CUcontext context = start();
    CUmodule module;
    CUgraph graph;
    CUgraphNode nodes[2];
    CUgraphExec executable;
    CUdeviceptr out = allocate();
    int amount = 1, result = 0;
    void *arguments[] = {&amount, &out};
    CUDA_KERNEL_NODE_PARAMS kernel = {load_add(&module), 1, 1, 1, 1, 1, 1, 0, arguments};
    CUDA_MEMCPY3D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = out;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = &result;
    copy.WidthInBytes = 4;
    copy.Height = copy.Depth = 1;
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddKernelNode(nodes, graph, nullptr, 0, &kernel));
    OK(cuGraphAddMemcpyNode(nodes + 1, graph, nodes, 1, &copy, context));
    OK(cuGraphMemcpyNodeGetParams(nodes[1], &(copy = {})));
    CHECK(copy.dstHost == &result && copy.srcMemoryType == CU_MEMORYTYPE_DEVICE);
    OK(cuGraphInstantiate(&executable, graph, 0));
    OK(cuGraphLaunch(executable, nullptr));
    OK(cuGraphLaunch(executable, nullptr));
    OK(cuCtxSynchronize());
    EXPECT(result, 102);
}

CASE(device_queries_agree_with_the_runtime)
{
    start();
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    char name[256];
    OK(cuDeviceGetName(name, sizeof name, 0));
    EXPECT(strcmp(name, properties.name), 0);
    OK(cuDeviceGetName(name, 4, 0));
    EXPECT(strlen(name), 3);
    size_t total;
    OK(cuDeviceTotalMem(&total, 0));
    EXPECT(total, properties.totalGlobalMem);
    int number, version;
    OK(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
    EXPECT(number, properties.multiProcessorCount);
    EXPECT(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 1),
           CUDA_ERROR_INVALID_DEVICE);
    OK(cuDriverGetVersion(&number));
    OK(cudaDriverGetVersion(&version));
    CHECK(number == version && version >= CUDART_VERSION);
}

// A word goes from the host through two streams and two devices, and back.
CASE(asynchronous_copies)
{
    setenv("CROSSWARP_DEVICE_COUNT", "2", true);
    CUcontext first = start(), second;
    CUdeviceptr near = allocate(16);
    OK(cuCtxCreate(&second, nullptr, 0, 1));
    CUdeviceptr far = allocate(16), scratch;
    int number;
    OK(cudaGetDevice(&number));
    EXPECT(number, 1);
    OK(cuDeviceCanAccessPeer(&number, 0, 1));
    EXPECT(number, 1);
    OK(cuCtxSetCurrent(first));

    CUstream streams[2];
    CUevent event;
    for (CUstream &stream : streams) {
        OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    }
    OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    int *words;
    OK(cudaHostAlloc(&words, 16, cudaHostAllocPortable));
    words[0] = 11, words[1] = 22;
    OK(cuMemcpyHtoD(near, words, 4));
    OK(cuLaunchHostFunc(streams[0], [](void *) { usleep(20000); }, nullptr));
    OK(cuMemAllocAsync(&scratch, 16, streams[0]));
    OK(cuMemcpyHtoDAsync(scratch, words + 1, 4, streams[0]));
    OK(cuMemsetD8Async(scratch + 4, 1, 4, streams[0]));
    OK(cuMemcpyDtoDAsync(near + 4, scratch, 8, streams[0]));
    OK(cuMemFreeAsync(scratch, streams[0]));
    OK(cuEventRecord(event, streams[0]));
    OK(cuStreamWaitEvent(streams[1], event, 0));
    OK(cuMemcpyPeerAsync(far, second, near, first, 12, streams[1]));
    OK(cudaMemcpyPeerAsync((void *)(near + 12), 0, (void *)far, 1, 4, streams[1]));
    OK(cuMemcpyDtoHAsync(words, near + 4, 12, streams[1]));
    OK(cuStreamSynchronize(streams[1]));
    CHECK(words[0] == 22 && words[1] == 0x01010101 && words[2] == 11);
    OK(cuEventSynchronize(event));
    OK(cuEventDestroy(event));
    OK(cuStreamDestroy(streams[0]));
    EXPECT(cuStreamSynchronize(streams[0]), CUDA_ERROR_INVALID_HANDLE);
}

CASE(both_apis_see_a_capture)
{
    start();
    CUstream stream;
    CUstreamCaptureStatus seen;
    cudaStreamCaptureStatus also_seen;
    cudaGraph_t graph;
    OK(cuStreamCreate(&stream, 0));
    OK(cuStreamIsCapturing(stream, &seen));
    EXPECT(seen, CU_STREAM_CAPTURE_STATUS_NONE);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cuStreamIsCapturing(stream, &seen));
    OK(cudaStreamIsCapturing(stream, &also_seen));
    CHECK(seen == CU_STREAM_CAPTURE_STATUS_ACTIVE && also_seen == cudaStreamCaptureStatusActive);
    OK(cudaStreamEndCapture(stream, &graph));
}
