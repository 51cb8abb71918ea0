// cuBLAS and cuRAND among kernels, streams and graphs.
#include "../api/cases.h"

#include <cmath>
#include <cublas_v2.h>
#include <curand.h>
#include <curand_kernel.h>

#define SUCCEEDS(call) EXPECT(int(call), 0)

__global__ void count_up(float *x, float step)
{
    x[threadIdx.x] = step * threadIdx.x;
}

template <class T> static std::vector<T> download(const T *memory, size_t count)
{
    std::vector<T> copy(count);
    OK(cudaMemcpy(copy.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

CASE(a_graph_with_scalars_on_the_device)
{
    cublasHandle_t handle;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    float *x = device_array<float>(4), *y = device_array<float>(4), *sum = device_array<float>(1),
          found = 0;
    OK(cudaStreamCreate(&stream));
    SUCCEEDS(cublasCreate(&handle));
    SUCCEEDS(cublasSetStream(handle, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    count_up<<<1, 4, 0, stream>>>(x, 1);
    float half = 0.5f;
    SUCCEEDS(cublasSscal(handle, 4, &half, x, 1));
    half = 100;
    EXPECT(int(cublasSasum(handle, 4, x, 1, &found)), int(CUBLAS_STATUS_NOT_SUPPORTED));
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cublasSasum(handle, 4, x, 1, sum));
    SUCCEEDS(cublasSaxpy(handle, 4, sum, x, 1, y, 1));
    OK(cudaStreamEndCapture(stream, &graph));
    SUCCEEDS(cublasDestroy(handle));
    OK(cudaGraphInstantiate(&executable, graph));
    EXPECT(download(y, 4)[3] == 0, true);
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphLaunch(executable, stream));
    EXPECT(download(y, 4)[3] == 2 * 3 * 1.5f, true);
}

// Every core calls OpenBLAS at once, and a complex product always takes one of its buffers.
CASE(a_batch_of_many_small_products)
{
    const int count = 100000, size = 4;
    cublasHandle_t handle;
    cuComplex *a = pinned_array<cuComplex>(count * size),
              *c = pinned_array<cuComplex>(count * size);
    cuComplex one = {1, 0}, zero = {0, 0};
    for (int i = 0; i < count * size; i++) {
        a[i].x = i / size % 1000;
    }
    SUCCEEDS(cublasCreate(&handle));
    for (int round = 0; round < 3; round++) {
        SUCCEEDS(cublasCgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 2,
                                           size, a, 2, size, &zero, c, 2, size, count));
        OK(cudaDeviceSynchronize());
        for (int i = 0; i < count * size; i++) {
            EXPECT(c[i].x, 2 * a[i].x * a[i].x);
        }
    }
}

CASE(vectors_and_matrices_are_copied)
{
    float host[] = {1, 2, 3, 4, 5, 6}, back[6] = {};
    float *device = device_array<float>(6);
    SUCCEEDS(cublasSetMatrix(2, 2, sizeof(float), host, 3, device, 2));
    SUCCEEDS(cublasGetVector(2, sizeof(float), device + 1, 2, back, 3));
    EXPECT(back[0] == 2 && back[1] == 0 && back[3] == 5, true);
}

CASE(faulty_a_vector_that_is_too_short)
{
    cublasHandle_t handle;
    float two = 2;
    SUCCEEDS(cublasCreate(&handle));
    SUCCEEDS(cublasSscal(handle, 11, &two, device_array<float>(10), 1));
    EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

CASE(faulty_a_call_that_is_missing)
{
    EXPECT(int(cublasSrotmg(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr)),
           int(CUBLAS_STATUS_NOT_SUPPORTED));
}

// What the manual says of each place in the output, by NVIDIA's own device code.
template <class State, int LANES, int RUN>
__global__ void draw(unsigned long long seed, size_t first, size_t step, unsigned *bits,
                     float2 *normals)
{
    size_t place = first + threadIdx.x * step, turn = place / RUN;
    State state;
    curand_init(seed, turn % LANES, turn / LANES * RUN + place % RUN, &state);
    bits[threadIdx.x] = curand(&state);
    curand_init(seed, threadIdx.x, 0, &state);
    normals[threadIdx.x] = curand_normal2(&state);
}

template <class State, int LANES, int RUN>
static void compare(curandRngType_t type, curandOrdering_t order)
{
    const size_t count = 32, step = 9001, offset = 123457, size = count * step;
    const unsigned long long seed = 0x123456789abcULL;
    unsigned *expected = device_array<unsigned>(count), *bits = device_array<unsigned>(size);
    float2 *pairs = device_array<float2>(count);
    draw<State, LANES, RUN><<<1, count>>>(seed, offset, step, expected, pairs);

    curandGenerator_t generator;
    SUCCEEDS(curandCreateGenerator(&generator, type));
    SUCCEEDS(curandSetPseudoRandomGeneratorSeed(generator, seed));
    SUCCEEDS(curandSetGeneratorOrdering(generator, order));
    SUCCEEDS(curandSetGeneratorOffset(generator, offset));
    SUCCEEDS(curandGenerate(generator, bits, 9002));
    SUCCEEDS(curandGenerate(generator, bits + 9002, size - 9002));
    std::vector<unsigned> found = download(bits, size), wanted = download(expected, count);
    SUCCEEDS(curandSetGeneratorOffset(generator, 0));
    SUCCEEDS(curandGenerateNormal(generator, (float *)bits, 4 * count, 0, 1));
    std::vector<float2> normals = download((float2 *)bits, 2 * count),
                        theirs = download(pairs, count);
    for (size_t i = 0; i < count; i++) {
        EXPECT(found[i * step], wanted[i]);
        float2 pair = normals[RUN == 4 ? 2 * i : i];
        EXPECT(std::hypot(pair.x - theirs[i].x, pair.y - theirs[i].y) < 1e-4, true);
    }
    SUCCEEDS(curandDestroyGenerator(generator));
}

CASE(sequences_are_those_of_the_manual)
{
    compare<curandStateXORWOW, 4096, 1>(CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT);
    compare<curandStateMRG32k3a, 81920, 1>(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_BEST);
    compare<curandStateMRG32k3a, 4096, 1>(CURAND_RNG_PSEUDO_MRG32K3A,
                                          CURAND_ORDERING_PSEUDO_LEGACY);
    compare<curandStatePhilox4_32_10, 65536, 4>(CURAND_RNG_PSEUDO_PHILOX4_32_10,
                                                CURAND_ORDERING_PSEUDO_DEFAULT);
}

template <class T>
static void expect_moments(const std::vector<T> &values, double mean, double variance)
{
    double sum = 0, squares = 0;
    for (T value : values) {
        sum += value - mean;
        squares += (value - mean) * (value - mean);
    }
    EXPECT(std::abs(sum) < 4 * std::sqrt(variance * values.size()), true);
    EXPECT(std::abs(squares / values.size() / variance - 1) < 0.04, true);
}

CASE(distributions_on_the_host)
{
    const size_t count = 100000;
    curandGenerator_t generator;
    std::vector<float> floats(count);
    std::vector<double> doubles(count);
    std::vector<unsigned> counts(count);
    SUCCEEDS(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    SUCCEEDS(curandGenerateUniform(generator, floats.data(), count));
    expect_moments(floats, 0.5, 1 / 12.0);
    SUCCEEDS(curandGenerateUniformDouble(generator, doubles.data(), count));
    expect_moments(doubles, 0.5, 1 / 12.0);
    SUCCEEDS(curandGenerateNormalDouble(generator, doubles.data(), count, 3, 2));
    expect_moments(doubles, 3, 4);
    SUCCEEDS(curandGenerateLogNormal(generator, floats.data(), count, 0, 0.25f));
    expect_moments(floats, std::exp(1 / 32.0), std::expm1(1 / 16.0) * std::exp(1 / 16.0));
    for (double mean : {0.3, 7.5, 20000.0}) {
        SUCCEEDS(curandGeneratePoisson(generator, counts.data(), count, mean));
        expect_moments(counts, mean, mean);
    }
    EXPECT(int(curandGenerateNormal(generator, floats.data(), 3, 0, 1)),
           int(CURAND_STATUS_LENGTH_NOT_MULTIPLE));
}
