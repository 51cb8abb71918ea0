// Compiles a kernel while it runs, to PTX or to a cubin as its argument says, and prints 42.
#include <cstdio>
#include <cuda.h>
#include <nvrtc.h>
#include <string>

#define TRY(call)                  \
    if (call) {                    \
        fputs(#call "\n", stderr); \
        return 1;                  \
    }

int main(int, char **words)
{
    bool is_ptx = std::string(words[1]) == "ptx";
    const char *option = is_ptx ? "-arch=compute_80" : "-arch=sm_80", *name = nullptr;
    const char *source = "__constant__ int six = 6; template <int N> __global__ void times(int *x) "
                         "{ *x = N * six; }";
    nvrtcProgram program;
    size_t size;
    TRY(nvrtcCreateProgram(&program, source, "times.cu", 0, nullptr, nullptr));
    TRY(nvrtcAddNameExpression(program, "times<7>"));
    TRY(nvrtcCompileProgram(program, 1, &option));
    TRY((is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, &size));
    std::string image(size, 0);
    TRY((is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, image.data()));
    TRY(nvrtcGetLoweredName(program, "times<7>", &name));

    CUmodule module;
    CUfunction function;
    int *answer;
    void *arguments[] = {&answer};
    TRY(cudaMallocManaged(&answer, sizeof *answer));
    TRY(cuModuleLoadData(&module, image.data()));
    TRY(cuModuleGetFunction(&function, module, name));
    TRY(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    TRY(cuCtxSynchronize());
    printf("%d\n", *answer);
}
