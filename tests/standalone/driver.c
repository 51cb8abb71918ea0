/* Runs the kernel `add` of a PTX file on two of three fives, through our own cuda.h. */
#include <cuda.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUfunction add;
    CUdeviceptr numbers;
    int found[3];
    void *arguments[] = {&numbers};
    if (argc != 2 || cuInit(0) || cuCtxCreate(&context, NULL, 0, 0) ||
        cuModuleLoad(&module, argv[1]) || cuModuleGetFunction(&add, module, "add") ||
        cuMemAlloc(&numbers, sizeof found) || cuMemsetD32(numbers, 5, 3) ||
        cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, NULL, arguments, NULL) ||
        cuMemcpyDtoH(found, numbers, sizeof found)) {
        return 1;
    }
    printf("%d %d %d\n", found[0], found[1], found[2]);
    return cuCtxDestroy(context);
}
