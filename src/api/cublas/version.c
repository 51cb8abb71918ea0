/* This is compiled for each version of CUDA. */
#include "api/cublas/cublas.h"

const int cw_cublas_version = CW_CUBLAS_VERSION;
