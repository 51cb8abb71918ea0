/* The OpenCL contender. It takes the first CPU device of the first platform. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "contender.h"

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem device_buffers[CW_MAX_BUFFERS];

static void check(cl_int error, const char *action)
{
    if (error != CL_SUCCESS) {
        errx(1, "%s: OpenCL error %d", action, error);
    }
}

const char *cw_contender_open(const cw_job *job)
{
    cl_platform_id platform;
    cl_int error;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "clGetDeviceIDs");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");
    for (unsigned i = 0; i < job->buffer_count; i++) {
        /* The host's memory, so that the kernel has its huge pages. */
        device_buffers[i] =
            clCreateBuffer(context, CL_MEM_USE_HOST_PTR, job->sizes[i], job->buffers[i], &error);
        check(error, "clCreateBuffer");
    }
    static char version[512];
    check(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL),
          "clGetPlatformInfo");
    return version;
}

static char *read_source(void)
{
    FILE *file = fopen(CW_OPENCL_SOURCE, "r");
    char *source = NULL;
    size_t capacity = 0;
    if (file == NULL || getdelim(&source, &capacity, '\0', file) < 0) {
        err(1, "%s", CW_OPENCL_SOURCE);
    }
    fclose(file);
    return source;
}

static cl_program build_program(const char *name)
{
    char *source = read_source();
    cl_int error;
    cl_program program =
        clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &error);
    check(error, "clCreateProgramWithSource");
    free(source);

    char options[128];
    snprintf(options, sizeof options, "-cl-fast-relaxed-math -DBUILD_%s", name);
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        errx(1, "cannot build %s:\n%s", name, log);
    }
    return program;
}

void cw_contender_compile(const cw_job *job)
{
    const cw_benchmark *benchmark = job->benchmark;
    cl_int error;
    kernel = clCreateKernel(build_program(benchmark->name), benchmark->name, &error);
    check(error, "clCreateKernel");
    for (unsigned i = 0; i < job->buffer_count; i++) {
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &device_buffers[i]), "clSetKernelArg");
    }
    for (unsigned i = 0; i < benchmark->scalar_count; i++) {
        check(
            clSetKernelArg(kernel, job->buffer_count + i, sizeof(cw_word), &benchmark->scalars[i]),
            "clSetKernelArg");
    }
}

void cw_contender_upload(const cw_job *job, unsigned buffer)
{
    check(clEnqueueWriteBuffer(queue, device_buffers[buffer], CL_TRUE, 0, job->sizes[buffer],
                               job->buffers[buffer], 0, NULL, NULL),
          "clEnqueueWriteBuffer");
}

void cw_contender_download(const cw_job *job, unsigned buffer)
{
    check(clEnqueueReadBuffer(queue, device_buffers[buffer], CL_TRUE, 0, job->sizes[buffer],
                              job->buffers[buffer], 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

void cw_contender_run(const cw_job *job, cw_shape grid)
{
    size_t local[] = {job->benchmark->block.x, job->benchmark->block.y};
    size_t global[] = {grid.x * local[0], grid.y * local[1]};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
    check(clFinish(queue), "clFinish");
}
