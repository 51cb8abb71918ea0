#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                       \
    if (cudaError_t status = (call); status != cudaSuccess) {             \
        fprintf(stderr, "%s gave %s\n", #call, cudaGetErrorName(status)); \
        exit(1);                                                          \
    }
