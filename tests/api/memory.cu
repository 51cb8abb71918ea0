// Allocation, copies, sets and variables.
#include <cstdint>
#include <numeric>

#include "cases.h"

__device__ int counter = 7;
__device__ int table[4] = {1, 2, 3, 4};
__device__ int *table_entry = &table[2];
__device__ __align__(4096) char page[8];
__device__ char large[64 << 20];
__constant__ float weights[3] = {0.5F, 1.5F, 2.5F};
__managed__ int shared_total = 40;

__global__ void add_one(int *values)
{
    values[threadIdx.x]++;
}

__global__ void use_variables(int *result)
{
    *result = counter++ + *table_entry + int(weights[1] * 100) + page[0] + large[40 << 20]++;
    shared_total += 2;
}

static std::vector<unsigned char> pattern(size_t size)
{
    std::vector<unsigned char> bytes(size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (i * 2654435761U) >> 13;
    }
    return bytes;
}

CASE(copies_and_sets_of_every_size)
{
    for (size_t size : {1, 255, 4097, (256 << 10) + 1, 1 << 20, (1 << 20) + 1, (9 << 20) + 3}) {
        auto expected = pattern(size);
        std::vector<unsigned char> actual(size);
        auto *first = device_array<char>(size);
        auto *second = device_array<char>(size);
        EXPECT(uintptr_t(first) % 256, 0);
        OK(cudaMemcpy(first, expected.data(), size, cudaMemcpyHostToDevice));
        OK(cudaMemset(first + size / 3, 0x1AB, size / 2));
        memset(&expected[size / 3], 0xAB, size / 2);
        OK(cudaMemcpy(second, first, size, cudaMemcpyDeviceToDevice));
        OK(cudaMemcpy(actual.data(), second, size, cudaMemcpyDefault));
        CHECK(actual == expected);
        OK(cudaFree(first));
        OK(cudaFree(second));
    }
}

CASE(pitched_copies_leave_the_padding)
{
    const size_t width = 1001, height = 700, host_pitch = 1010;
    auto source = pattern(host_pitch * height);
    char *rows = nullptr;
    size_t pitch = 0;
    OK(cudaMallocPitch(&rows, &pitch, width, height));
    OK(cudaMemset(rows, 9, pitch * height));
    OK(cudaMemcpy2D(rows, pitch, source.data(), host_pitch, width, height, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(rows + pitch + 2, pitch, 5, 3, 4));
    std::vector<unsigned char> actual(pitch * height);
    OK(cudaMemcpy(actual.data(), rows, actual.size(), cudaMemcpyDeviceToHost));
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < pitch; x++) {
            bool set = y >= 1 && y < 5 && x >= 2 && x < 5;
            EXPECT(actual[y * pitch + x], set ? 5 : x < width ? source[y * host_pitch + x] : 9);
        }
    }
    EXPECT(cudaMemcpy2D(rows, pitch, source.data(), 8, 9, 2, cudaMemcpyHostToDevice),
           cudaErrorInvalidPitchValue);
    EXPECT(cudaMemset2D(rows, pitch, 0, width, height + 1), cudaErrorInvalidValue);
}

CASE(volumes)
{
    cudaPitchedPtr volume;
    OK(cudaMalloc3D(&volume, make_cudaExtent(10, 6, 5)));
    OK(cudaMemset3D(volume, 3, make_cudaExtent(10, 6, 5)));
    auto source = pattern(4 * 3 * 2);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(source.data(), 4, 4, 3);
    copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(1, 2, 3);
    copy.extent = make_cudaExtent(4, 3, 2);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    for (size_t i = 0; i < 10 * 6 * 5; i++) {
        size_t x = i % 10, y = i / 10 % 6, z = i / 60;
        bool inside = x - 1 < 4 && y - 2 < 3 && z - 3 < 2;
        EXPECT(fetch((unsigned char *)volume.ptr + (z * 6 + y) * volume.pitch + x),
               inside ? source[(z - 3) * 12 + (y - 2) * 4 + x - 1] : 3);
    }
}

static cudaMemoryType type_of(const void *pointer)
{
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

CASE(kernels_reach_pinned_managed_and_registered_memory)
{
    int *pinned = pinned_array(4), *managed = nullptr, *mapped = nullptr;
    std::vector<int> own(4);
    OK(cudaMallocManaged(&managed, 16));
    OK(cudaHostRegister(own.data(), 16, cudaHostRegisterMapped));
    EXPECT(cudaHostRegister(&own[1], 4, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostGetDevicePointer(&mapped, own.data(), 0));
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    OK(cudaMemAdvise(managed, 16, cudaMemAdviseSetPreferredLocation, device));
    OK(cudaMemPrefetchAsync(managed, 16, device, 0));
    EXPECT(cudaMemPrefetchAsync(managed, 17, device, 0), cudaErrorInvalidValue);
    for (auto [values, on_device] :
         {std::pair{pinned, pinned}, {managed, managed}, {own.data(), mapped}}) {
        std::iota(values, values + 4, 10);
        add_one<<<1, 4>>>(on_device);
        OK(cudaDeviceSynchronize());
        EXPECT(values[3], 14);
    }
    EXPECT(type_of(pinned + 3), cudaMemoryTypeHost);
    EXPECT(type_of(managed), cudaMemoryTypeManaged);
    EXPECT(type_of(device_array()), cudaMemoryTypeDevice);
    EXPECT(cudaFree(pinned), cudaErrorInvalidValue);
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
    OK(cudaHostUnregister(own.data()));
    EXPECT(cudaHostUnregister(own.data()), cudaErrorHostMemoryNotRegistered);
    EXPECT(type_of(own.data()), cudaMemoryTypeUnregistered);
}

CASE(variables)
{
    EXPECT(shared_total, 40);
    int *result = device_array();
    use_variables<<<1, 1>>>(result);
    EXPECT(fetch(result), 7 + 3 + 150);

    float weight = 4;
    int value = 1000;
    OK(cudaMemcpyToSymbol(weights, &weight, 4, 4));
    OK(cudaMemcpyToSymbolAsync(table, &value, 4, 8));
    use_variables<<<1, 1>>>(result);
    EXPECT(fetch(result), 8 + 1000 + 400 + 1);
    OK(cudaMemcpyFromSymbol(&value, shared_total, 4));
    EXPECT(value, 44);

    void *address = nullptr;
    size_t size = 0;
    OK(cudaGetSymbolAddress(&address, counter));
    EXPECT(fetch((int *)address), 9);
    EXPECT(cudaFree(address), cudaErrorInvalidValue);
    OK(cudaGetSymbolAddress(&address, page));
    EXPECT(uintptr_t(address) % 4096, 0);
    OK(cudaGetSymbolSize(&size, table));
    EXPECT(size, 16);
    EXPECT(cudaMemcpyToSymbol(table, &value, 4, 13), cudaErrorInvalidValue);
    EXPECT(cudaMemcpyToSymbol(value, &value, 4), cudaErrorInvalidSymbol);
    EXPECT(cudaMemcpyToSymbol(table, &value, 4, 0, cudaMemcpyDeviceToHost),
           cudaErrorInvalidMemcpyDirection);
}

CASE(reset_starts_afresh)
{
    int *result = device_array();
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    use_variables<<<1, 1, 0, stream>>>(result);
    OK(cudaDeviceReset());
    EXPECT(cudaFree(result), cudaErrorInvalidValue);
    EXPECT(cudaStreamQuery(stream), cudaErrorInvalidResourceHandle);
    result = device_array();
    use_variables<<<1, 1>>>(result);
    EXPECT(fetch(result), 7 + 3 + 150);
}

CASE(impossible_allocations_fail)
{
    size_t free_before = 0, free_after = 0, total = 0, pitch = 0;
    OK(cudaMemGetInfo(&free_before, &total));
    void *pointer = &total;
    for (size_t size : {total + 1, size_t(1) << 50, SIZE_MAX - 100, SIZE_MAX}) {
        EXPECT(cudaMalloc(&pointer, size), cudaErrorMemoryAllocation);
        EXPECT(cudaMallocManaged(&pointer, size), cudaErrorMemoryAllocation);
        EXPECT(cudaMallocHost(&pointer, size), cudaErrorMemoryAllocation);
        EXPECT(cudaMallocPitch(&pointer, &pitch, 512, size), cudaErrorMemoryAllocation);
    }
    OK(cudaMalloc(&pointer, 1 << 24));
    OK(cudaMemGetInfo(&free_after, &total));
    EXPECT(free_before - free_after, 1 << 24);
}

CASE(bad_pointers_are_refused)
{
    int host[2] = {};
    int *small = device_array(), *freed = device_array(1 << 20);
    OK(cudaFree(freed));
    OK(cudaFree(nullptr));
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    EXPECT(cudaFree(freed), cudaErrorInvalidValue);
    EXPECT(cudaFree(host), cudaErrorInvalidValue);
    EXPECT(cudaFree((char *)small + 1), cudaErrorInvalidValue);
    EXPECT(cudaMalloc((void **)nullptr, 4), cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(small, host, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(host, small, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(host, freed, 4, cudaMemcpyDefault), cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(small, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(small, host, 4, cudaMemcpyKind(7)), cudaErrorInvalidMemcpyDirection);
    EXPECT(cudaMemset(host, 0, 4), cudaErrorInvalidValue);
    EXPECT(cudaMemset(small, 0, SIZE_MAX), cudaErrorInvalidValue);
    EXPECT(cudaHostRegister((void *)4096, 4096, 0), cudaErrorInvalidValue);
    EXPECT(fetch(small), 0);
}
