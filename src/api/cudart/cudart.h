/* What the files of this front end share. They check arguments and convert types, and no more. */
#ifndef CW_API_CUDART_H
#define CW_API_CUDART_H

#include <assert.h>
#include <cuda_runtime.h>

#include "runtime/runtime.h"

/* Each library has its own: the runtime API keeps the last error, and the driver API has its codes.
 */
int cw_front_end_fail(int error);

/* Every function returns through this. */
static inline cudaError_t finish(int error)
{
    if (error == CW_SUCCESS) {
        return cudaSuccess;
    }
    error = cw_front_end_fail(error);
    assert(error != CW_SUCCESS);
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

static inline int nearest_priority(int priority)
{
    return CW_MAX(CW_MIN(priority, LEAST_PRIORITY), GREATEST_PRIORITY);
}

/* cudaStreamLegacy and cudaStreamPerThread have the runtime's numbers. */
static inline cw_stream stream_of(cudaStream_t stream)
{
    return stream ? (uintptr_t)stream : DEFAULT_STREAM;
}

static inline cw_ordering plain_ordering(void)
{
    return (cw_ordering){.stream = DEFAULT_STREAM};
}

static inline cw_ordering ordering_in(cudaStream_t stream)
{
    return (cw_ordering){.stream = stream_of(stream), .asynchronous = true};
}

static inline cw_error check_stream(cudaStream_t stream)
{
    cw_stream_description description;
    return cw_stream_describe(stream_of(stream), &description);
}

static inline cw_configuration configuration_of(dim3 grid, dim3 block, size_t shared_size)
{
    return (cw_configuration){{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_size};
}

static inline dim3 dim3_of(cw_dim3 size)
{
    return (dim3){size.x, size.y, size.z};
}

static inline cw_extent extent_of(struct cudaExtent extent)
{
    return (cw_extent){extent.width, extent.height, extent.depth};
}

/* Older calls name the host as a device. */
static inline struct cudaMemLocation location_of(int device)
{
    return (struct cudaMemLocation){
        device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

/* A handle is one of the runtime's numbers in a pointer, so arrays of them need no conversion. */
static inline cw_dependencies dependencies_of(const cudaGraphNode_t *nodes,
                                              const cudaGraphEdgeData *data, size_t count)
{
    return (cw_dependencies){(const cw_node *)nodes, (const cw_edge_data *)data, count};
}

/* Stores a result that the caller may not want. */
#define STORE(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)

/* attributes.c */

/* For a stream or a kernel node. */
cw_error cw_cudart_get_hint(const cw_hints *hints, cudaLaunchAttributeID attribute,
                            cudaLaunchAttributeValue *value);
cw_error cw_cudart_set_hint(cw_hints *hints, cudaLaunchAttributeID attribute,
                            const cudaLaunchAttributeValue *value);

/* device.c */

cw_error cw_cudart_set_flags(cw_context *context, unsigned flags);

/* device_calls.c */

cw_device_call_handler cw_cudart_answer_kernel;

/* libraries.c */

typedef struct {
    unsigned count;
    enum cudaJitOption *names;
    void **values;
} cw_jit_options;

/* Writes the outcome to the logs that the options ask for, and returns it. */
cw_error cw_cudart_log(cw_jit_options options, cw_error outcome, const cw_diagnostic *diagnostic);
cw_error cw_cudart_load(cw_code code, bool is_library, cw_jit_options options,
                        cudaLibrary_t *library);

/* managed.c */

/* Gives a device's number, or CW_HOST_LOCATION. */
cw_error cw_cudart_find_location(struct cudaMemLocation location, int *number);

/* pools.c */

/* Changes the bits of the devices that the list names, and adds those devices to `named`. */
cw_error cw_cudart_read_access(const struct cudaMemAccessDesc *list, size_t count,
                               cw_memory_access *access, uint16_t *named);
cw_error cw_cudart_access_flags(cw_memory_access access, const struct cudaMemLocation *location,
                                enum cudaMemAccessFlags *flags);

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
