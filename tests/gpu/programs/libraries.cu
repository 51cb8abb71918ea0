// Uses the driver API, cuBLAS, cuRAND and cooperative groups. Its translation must compile.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <curand.h>
#include <math_constants.h>

namespace cg = cooperative_groups;

__global__ void sum_tiles(float *values)
{
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    values[threadIdx.x] =
        cg::reduce(tile, __ldcs(values + threadIdx.x), cg::plus<float>()) * CUDART_PI_F;
}

bool multiply(const __half *a, float *c, cudaStream_t stream)
{
    const float one = 1;
    cublasHandle_t handle;
    curandGenerator_t generator;
    return cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS && !cublasSetStream_v2(handle, stream) &&
           !curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10) &&
           curandGenerateUniform(generator, c, 64) == CURAND_STATUS_SUCCESS &&
           !cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 8, 8, 8, &one, c, 8, c, 8, &one, c, 8) &&
           !cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, CUDA_R_16F, 8, a,
                         CUDA_R_16F, 8, &one, c, CUDA_R_32F, 8, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT);
}

CUresult launch(const void *image, const float *input)
{
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction function;
    CUdeviceptr memory;
    void *arguments[] = {&memory};
    if (cuInit(0) || cuDeviceGet(&device, 0) || cuCtxCreate(&context, nullptr, 0, device) ||
        cuModuleLoadData(&module, image) || cuModuleGetFunction(&function, module, "sum_tiles") ||
        cuMemAlloc(&memory, 128) || cuMemcpyHtoD(memory, input, 128)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr);
}

bool newer_forms(cudaGraph_t graph, float *managed)
{
    cudaGraphExec_t executable;
    cudaFuncAttributes attributes;
    return !cudaGraphInstantiate(&executable, graph) &&
           !cudaFuncGetAttributes(&attributes, sum_tiles) &&
           !cudaMemPrefetchAsync(managed, 4, cudaMemLocation{cudaMemLocationTypeHost}, 0);
}
