/* What the files of the stand-in for HIP share. */
#ifndef STAND_INS_HIP_H
#define STAND_INS_HIP_H

#include <hip/hip_runtime_api.h>

#include "memory.h"

/* Programs have HIP's header, and generated code has its own declarations. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#pragma GCC visibility push(hidden)

enum { PROCESSORS = 2, SHARED_SIZE = 64 << 10, KERNEL_ARGUMENTS_SIZE = 8192 };

/* retarget.py writes these, as NAME.kernel. */
struct ihipModuleSymbol_t {
    void (*run)(const char *arguments);
    char *shared_begin; /* the shared memory of all the module's kernels */
    char *shared_end;
    uint32_t wave_size;
    uint32_t max_threads;
    uint32_t shared_size;
    uint32_t prints;
    uint32_t hidden_offset;
    uint32_t argument_count;
    struct {
        uint32_t offset, size;
    } arguments[];
};

typedef struct {
    _Alignas(16) char arguments[KERNEL_ARGUMENTS_SIZE];
    hipFunction_t kernel;
    dim3 grid;
    dim3 block;
    uint32_t dynamic_shared_size;
} launch;

/* The current GPU's. */
const char *architecture(void);
/* Remembers a failure for hipGetLastError(). */
hipError_t outcome(int error);
/* Takes a `launch`. */
int run_grid(void *data);

#pragma GCC visibility pop

#endif
