// The CUDA contender, which is linked to libptxrt.
#include <err.h>

#include "kernels.cu"

extern "C" {
#include "contender.h"
}

#define KERNEL_ADDRESS(name) reinterpret_cast<const void *>(name),
static const void *const kernels[] = {CW_BENCHMARKS(KERNEL_ADDRESS)};

static void *device_buffers[CW_MAX_BUFFERS];
static void *arguments[CW_MAX_BUFFERS + CW_MAX_SCALARS];

static void check(cudaError_t error, const char *action)
{
    if (error != cudaSuccess) {
        errx(1, "%s: %s", action, cudaGetErrorString(error));
    }
}

const char *cw_contender_open(const cw_job *job)
{
    for (unsigned i = 0; i < job->buffer_count; i++) {
        check(cudaMalloc(&device_buffers[i], job->sizes[i]), "cudaMalloc");
        arguments[i] = &device_buffers[i];
    }
    for (unsigned i = 0; i < job->benchmark->scalar_count; i++) {
        arguments[job->buffer_count + i] = const_cast<cw_word *>(&job->benchmark->scalars[i]);
    }
    static cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, 0), "cudaGetDeviceProperties");
    return properties.name;
}

void cw_contender_compile(const cw_job *)
{
}

void cw_contender_upload(const cw_job *job, unsigned buffer)
{
    check(cudaMemcpy(device_buffers[buffer], job->buffers[buffer], job->sizes[buffer],
                     cudaMemcpyHostToDevice),
          "cudaMemcpy");
}

void cw_contender_download(const cw_job *job, unsigned buffer)
{
    check(cudaMemcpy(job->buffers[buffer], device_buffers[buffer], job->sizes[buffer],
                     cudaMemcpyDeviceToHost),
          "cudaMemcpy");
}

void cw_contender_run(const cw_job *job, cw_shape grid)
{
    cw_shape block = job->benchmark->block;
    check(
        cudaLaunchKernel(kernels[job->id], dim3(grid.x, grid.y), dim3(block.x, block.y), arguments),
        "cudaLaunchKernel");
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}
