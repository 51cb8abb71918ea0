/* Prints the least seconds of a square product, by OpenBLAS itself or through cuBLAS: sgemm WHICH
 * SIDE */
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *,
                          const float *, const float *, const int *, const float *, const int *,
                          const float *, float *, const int *);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + ((double)time.tv_nsec / 1e9);
}

int main(int argc, char **argv)
{
    int side = argc == 3 ? atoi(argv[2]) : 1;
    size_t count = (size_t)side * side;
    const float one = 1, zero = 0;
    float *a = NULL;
    cublasHandle_t handle = NULL;
    fortran_gemm *direct = NULL;
    if (argc == 3 && strcmp(argv[1], "openblas") == 0) {
        direct = (fortran_gemm *)dlsym(dlopen("libopenblas.so.0", RTLD_NOW), "sgemm_");
    }
    if (cudaMallocManaged((void **)&a, 3 * count * sizeof *a, cudaMemAttachGlobal) ||
        (!direct && cublasCreate(&handle))) {
        return 1;
    }
    float *b = a + count, *c = b + count;
    for (size_t i = 0; i < 2 * count; i++) {
        a[i] = (float)(i % 7) - 3;
    }
    double least = 1e9;
    for (double start = now(), end = start + 1; start < end; start = now()) {
        if (direct) {
            direct("N", "N", &side, &side, &side, &one, a, &side, b, &side, &zero, c, &side);
        } else if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, a, side, b,
                               side, &zero, c, side) ||
                   cudaDeviceSynchronize()) {
            return 1;
        }
        double time = now() - start;
        least = time < least ? time : least;
    }
    double checksum = 0;
    for (size_t i = 0; i < count; i++) {
        checksum += c[i] * (double)(i % 101);
    }
    printf("%g %.0f\n", least, checksum);
}
