/*
 * AMD's HIP runtime and NVIDIA's driver, which are loaded at first use. The calls that we need have
 * the same parameters and error numbers in both, so one table serves. A process uses one at a
 * time.
 */
#ifndef CW_DEVICES_GPU_VENDOR_H
#define CW_DEVICES_GPU_VENDOR_H

#include "base/libraries.h"
#include "devices/device.h"

#define CW_LAUNCH_SHAPE unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned

/* X(member, HIP's name, CUDA's name, parameters). Handles and addresses are 64-bit words. */
/* clang-format off */
#define CW_VENDOR_FUNCTIONS(X) \
    X(start,            hipInit,                  cuInit,                       (unsigned)) \
    X(device_count,     hipGetDeviceCount,        cuDeviceGetCount,             (int *)) \
    X(attribute,        hipDeviceGetAttribute,    cuDeviceGetAttribute,         (int *, int, int)) \
    X(error_name,       hipDrvGetErrorName,       cuGetErrorName,               (int, const char **)) \
    X(measure_memory,   hipMemGetInfo,            cuMemGetInfo_v2,              (size_t *, size_t *)) \
    X(allocate,         hipMalloc,                cuMemAlloc_v2,                (uint64_t *, size_t)) \
    X(allocate_managed, hipMallocManaged,         cuMemAllocManaged,            (uint64_t *, size_t, unsigned)) \
    X(allocate_pinned,  hipHostMalloc,            cuMemHostAlloc,               (uint64_t *, size_t, unsigned)) \
    X(release,          hipFree,                  cuMemFree_v2,                 (uint64_t)) \
    X(release_pinned,   hipHostFree,              cuMemFreeHost,                (uint64_t)) \
    X(pin,              hipHostRegister,          cuMemHostRegister_v2,         (uint64_t, size_t, unsigned)) \
    X(unpin,            hipHostUnregister,        cuMemHostUnregister,          (uint64_t)) \
    X(device_address,   hipHostGetDevicePointer,  cuMemHostGetDevicePointer_v2, (uint64_t *, uint64_t, unsigned)) \
    X(fill_8,           hipMemsetD8Async,         cuMemsetD8Async,              (uint64_t, uint8_t, size_t, uint64_t)) \
    X(fill_16,          hipMemsetD16Async,        cuMemsetD16Async,             (uint64_t, uint16_t, size_t, uint64_t)) \
    X(fill_32,          hipMemsetD32Async,        cuMemsetD32Async,             (uint64_t, uint32_t, size_t, uint64_t)) \
    X(create_stream,    hipStreamCreateWithFlags, cuStreamCreate,               (uint64_t *, unsigned)) \
    X(wait,             hipStreamSynchronize,     cuStreamSynchronize,          (uint64_t)) \
    X(load,             hipModuleLoadData,        cuModuleLoadData,             (uint64_t *, const void *)) \
    X(unload,           hipModuleUnload,          cuModuleUnload,               (uint64_t)) \
    X(find_kernel,      hipModuleGetFunction,     cuModuleGetFunction,          (uint64_t *, uint64_t, const char *)) \
    X(launch,           hipModuleLaunchKernel,    cuLaunchKernel,               (uint64_t, CW_LAUNCH_SHAPE, uint64_t, void **, void **)) \
    X(launch_together,  hipModuleLaunchCooperativeKernel, cuLaunchCooperativeKernel, (uint64_t, CW_LAUNCH_SHAPE, uint64_t, void **))
/* clang-format on */

#define CW_VENDOR_MEMBER(member, hip, cuda, parameters) int(*member) parameters;
typedef struct {
    CW_VENDOR_FUNCTIONS(CW_VENDOR_MEMBER)
    /* The rest differ, so they are ours. */
    const char *title;
    unsigned pinned_flags; /* for memory that the host and a running kernel both see */
    int (*enter)(void);    /* readies this thread */
    int (*copy)(uint64_t target, uint64_t source, size_t size, uint64_t stream);
} cw_vendor;
#undef CW_VENDOR_MEMBER

/* Gives the status for a result of the vendor's, and a diagnostic that says it could not do
 * `action`. */
cw_status cw_vendor_check(const cw_vendor *vendor, int result, const char *action,
                          cw_diagnostic *diagnostic);
/* Starts the library, and fails if it finds no GPU. */
cw_status cw_vendor_start(const cw_vendor *vendor, cw_diagnostic *diagnostic);

/* hip_library.c */

enum { CW_ARCHITECTURE_NAME_SIZE = 32 };

/* Any thread may call this, any number of times. The two after it need it to have succeeded. */
cw_status cw_load_hip(const cw_vendor **vendor, cw_diagnostic *diagnostic);
cw_status cw_current_hip_gpu(int *gpu, cw_diagnostic *diagnostic);
/* Such as "gfx90a". */
cw_status cw_hip_architecture_of(int gpu, char *name, cw_diagnostic *diagnostic);

/* cuda_library.c */

/* Returns NVIDIA's libcuda.so.1, and never ours, or NULL. */
void *cw_open_nvidia_driver(void);

#endif
