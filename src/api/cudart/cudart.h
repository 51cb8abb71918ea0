/* What the files of this front end share. They check arguments and convert types, and no more. */
#ifndef CW_API_CUDART_H
#define CW_API_CUDART_H

#include <cuda_runtime.h>

#include "runtime/runtime.h"

/* Every function returns through this, which keeps the error for cudaGetLastError. */
static inline cudaError_t finish(int error)
{
    if (error != CW_SUCCESS) {
        cw_remember_error((cw_error)error);
    }
    return (cudaError_t)error;
}

/* Finishes the calling function unless `call` succeeds. */
#define TRY(call)                     \
    do {                              \
        int try_error = (call);       \
        if (try_error != 0) {         \
            return finish(try_error); \
        }                             \
    } while (0)

#define REQUIRE(condition) TRY((condition) ? cudaSuccess : cudaErrorInvalidValue)

/* The files in twinned/ are compiled a second time with this macro, which renames their functions.
 */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define DEFAULT_STREAM CW_THREAD_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#else
#define DEFAULT_STREAM CW_LEGACY_STREAM
#endif

enum { GREATEST_PRIORITY = -5, LEAST_PRIORITY = 0, REGISTERS_PER_PROCESSOR = 65536 };

/* cudaStreamLegacy and cudaStreamPerThread have the runtime's numbers. */
static inline cw_stream stream_of(cudaStream_t stream)
{
    return stream ? (uintptr_t)stream : DEFAULT_STREAM;
}

static inline cw_error check_stream(cudaStream_t stream)
{
    cw_stream_options options;
    uint64_t id = 0;
    return cw_stream_describe(stream_of(stream), &options, &id);
}

static inline cw_error check_device(int device)
{
    CW_CHECK(cw_runtime_start());
    return device == 0 ? CW_SUCCESS : CW_ERROR_INVALID_DEVICE;
}

static inline cw_configuration configuration_of(dim3 grid, dim3 block, size_t shared_size,
                                                cw_stream stream)
{
    return (cw_configuration){
        {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_size, stream};
}

/* Checks that the range lies in one piece of managed memory. */
cw_error cw_cudart_check_managed(const void *pointer, size_t size);
cw_error cw_cudart_check_location(struct cudaMemLocation location);

/* What only compilers call, and so the public header leaves out. */
#pragma GCC visibility push(default)
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **module);
void __cudaUnregisterFatBinary(void **module);
void __cudaRegisterFunction(void **module, const char *stub, char *device_function,
                            const char *name, int thread_limit, uint3 *thread, uint3 *block,
                            dim3 *block_size, dim3 *grid_size, int *warp_size);
void __cudaRegisterVar(void **module, char *shadow, char *device_address, const char *name,
                       int external, size_t size, int constant, int global);
void __cudaRegisterManagedVar(void **module, void **pointer, char *device_address, const char *name,
                              int external, size_t size, int constant, int global);
char __cudaInitModule(void **module);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size, void *stream);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_size, cudaStream_t stream);
#pragma GCC visibility pop

#endif
