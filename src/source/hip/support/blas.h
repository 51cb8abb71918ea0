// Stands for cublas_v2.h. From Crosswarp.
#pragma once

// These give hipBLAS the types that cuBLAS takes.
#define HIPBLAS_V2
#if defined(__cplusplus)
#define HIPBLAS_USE_HIP_HALF
#include "fp16.h"
#else
#include "runtime.h"
#endif

#include <hipblas/hipblas.h>

#define CW_HAS_BLAS
