/* The calls that nvcc and clang generate to register a program's device code and to start a launch.
 */
#include "api/cudart/cudart.h"

/* The prototypes are the compilers', and most of what they pass is in the PTX anyway. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

void **__cudaRegisterFatBinary(void *wrapper)
{
    return (void **)cw_module_register(wrapper);
}

/* A module is opened at its first use, so there is nothing left to do. */
void __cudaRegisterFatBinaryEnd(void **module)
{
}

void __cudaUnregisterFatBinary(void **module)
{
    cw_module_unregister((cw_module *)module);
}

void __cudaRegisterFunction(void **module, const char *stub, char *device_function,
                            const char *name, int thread_limit, uint3 *thread, uint3 *block,
                            dim3 *block_size, dim3 *grid_size, int *warp_size)
{
    cw_module_register_kernel((cw_module *)module, stub, name);
}

void __cudaRegisterVar(void **module, char *shadow, char *device_address, const char *name,
                       int external, size_t size, int constant, int global)
{
    cw_module_register_variable((cw_module *)module, shadow, name);
}

void __cudaRegisterManagedVar(void **module, void **pointer, char *device_address, const char *name,
                              int external, size_t size, int constant, int global)
{
    cw_module_register_managed((cw_module *)module, pointer, name, size);
}

/* The host calls this before it first touches a managed variable. */
char __cudaInitModule(void **module)
{
    return (char)(finish(cw_module_open((cw_module *)module)) == cudaSuccess);
}

/* A kernel's handle is its stub's address, so every function that takes one takes both. */
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub)
{
    REQUIRE(kernel);
    *kernel = (cudaKernel_t)stub;
    return cudaSuccess;
}

/* Stream 0 stays as it is, since only the launch knows which default stream is meant. */
cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream)
{
    cw_configuration configuration = configuration_of(grid, block, shared_size);
    return finish(cw_call_push(&configuration, (uintptr_t)stream));
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream)
{
    return cudaConfigureCall(grid, block, shared_size, stream);
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size, void *stream)
{
    cw_configuration configuration;
    cw_stream handle = 0;
    TRY(cw_call_pop(&configuration, &handle));
    *grid = dim3_of(configuration.grid);
    *block = dim3_of(configuration.block);
    *shared_size = configuration.dynamic_shared_size;
    *(cudaStream_t *)stream = cw_pointer_to(handle);
    return cudaSuccess;
}

cudaError_t cudaSetupArgument(const void *value, size_t size, size_t offset)
{
    return finish(cw_call_set_argument(value, size, offset));
}
