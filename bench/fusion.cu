// Times four in-place element-wise kernels, in a stream and as a graph, which fuses them.
#include "cuda_only.cuh"

constexpr int COUNT = 64 << 20, BLOCK = 256;

template <int STEP> static __host__ __device__ float apply(float x)
{
    return STEP == 0 ? x * 0.5f : STEP == 1 ? x - 100.0f : STEP == 2 ? fmaxf(x, -90.0f) : fabsf(x);
}

template <int STEP> __global__ void transform(float *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        values[i] = apply<STEP>(values[i]);
    }
}

static void launch_all(float *values, cudaStream_t stream)
{
    for (auto kernel : {transform<0>, transform<1>, transform<2>, transform<3>}) {
        kernel<<<COUNT / BLOCK, BLOCK, 0, stream>>>(values, COUNT);
    }
}

template <bool AS_GRAPH> static Times run(double seconds)
{
    auto input = generate(COUNT, [] { return float(random_word() % 1000); });
    float *values = upload(input);
    cudaStream_t stream = cudaStreamPerThread;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capture");
    launch_all(values, stream);
    check(cudaStreamEndCapture(stream, &graph), "capture");
    check(cudaGraphInstantiate(&executable, graph), "cudaGraphInstantiate");
    auto launch = [=] {
        AS_GRAPH ? (void)cudaGraphLaunch(executable, stream) : launch_all(values, stream);
    };
    Times times = measure(seconds, launch);

    check(cudaMemcpy(values, input.data(), COUNT * sizeof(float), cudaMemcpyHostToDevice),
          "cudaMemcpy");
    time_launch(launch);
    auto output = download(values, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        expect(i, output[i], apply<3>(apply<2>(apply<1>(apply<0>(input[i])))), 0);
    }
    return times;
}

int main(int argc, char **argv)
{
    run_case({{"unfused", run<false>}, {"fused", run<true>}}, argc, argv);
}
