// Times three kernels of the candle-kernels crate, from their PTX in CW_CANDLE_PTX_FOLDER.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <fstream>

#include "cuda_only.cuh"

extern "C" {
void **__cudaRegisterFatBinary(void *);
void __cudaRegisterFunction(void **, const char *, char *, const char *, int, uint3 *, uint3 *,
                            dim3 *, dim3 *, int *);
void __cudaRegisterFatBinaryEnd(void **);
}

constexpr double ROUNDING = 1e-5;
constexpr int GROUP_SIZE = 32; // the quantized values that share a scale

// GGML's q4_0. The low halves of the bytes come first, and each is 8 above its value.
struct Weights {
    __half scale;
    uint8_t quants[GROUP_SIZE / 2];
};

// GGML's q8_1.
struct Activations {
    __half scale, sum;
    int8_t quants[GROUP_SIZE];
};

// Candle's files build only as PTX, so they lack the host code in which nvcc would register them.
// This works once in a process, and gives the address that stands for the kernel in a launch.
static const void *load_kernel(const std::string &file, const char *name)
{
    std::string path = CW_CANDLE_PTX_FOLDER "/" + file + ".ptx";
    static std::string text;
    if (!std::getline(std::ifstream(path), text, '\0')) {
        errx(1, "cannot read %s", path.c_str());
    }
    static struct {
        uint32_t magic, version;
        const void *data, *objects;
    } wrapper = {0x466243b1, 1, text.c_str(), nullptr};
    void **module = __cudaRegisterFatBinary(&wrapper);
    __cudaRegisterFunction(module, name, const_cast<char *>(name), name, -1, nullptr, nullptr,
                           nullptr, nullptr, nullptr);
    __cudaRegisterFatBinaryEnd(module);
    return name;
}

template <typename... Arguments>
static Times measure_kernel(double seconds, const void *kernel, dim3 grid, dim3 block,
                            Arguments... arguments)
{
    void *addresses[] = {&arguments...};
    return measure(seconds, [&] {
        check(cudaLaunchKernel(kernel, grid, block, addresses), "cudaLaunchKernel");
    });
}

static float random_real()
{
    return static_cast<int32_t>(random_word()) * 0x1p-29F; // from -4 to 4
}

static Weights random_weights()
{
    Weights group = {random_real() / 256};
    std::generate(std::begin(group.quants), std::end(group.quants), random_word);
    return group;
}

// The scale is a power of two and the values are small, so that their sum is exact in f16.
static Activations random_activations()
{
    float scale = 1.0F / (16 << random_word() % 4), sum = 0;
    Activations group = {scale};
    for (int8_t &quant : group.quants) {
        quant = static_cast<int8_t>(random_word()) / 2;
        sum += scale * quant;
    }
    group.sum = sum;
    return group;
}

static double dot_product(const Weights &weights, const Activations &activations)
{
    int sum = 0;
    for (int i = 0; i < GROUP_SIZE / 2; i++) {
        sum += (weights.quants[i] % 16 - 8) * activations.quants[i];
        sum += (weights.quants[i] / 16 - 8) * activations.quants[i + GROUP_SIZE / 2];
    }
    return double{__half2float(weights.scale)} * __half2float(activations.scale) * sum;
}

static Times quantized_product(double seconds)
{
    constexpr int ROWS = 14336, COLUMNS = 4096, GROUPS = COLUMNS / GROUP_SIZE;
    auto matrix = generate(ROWS * GROUPS, random_weights);
    auto vector = generate(GROUPS, random_activations);
    float *device_out = upload(std::vector<float>(ROWS));
    const void *kernel = load_kernel("quantized", "mul_mat_vec_q4_0_q8_1_cuda1");
    Times times = measure_kernel(seconds, kernel, ROWS, dim3(32, 4), upload(matrix), upload(vector),
                                 device_out, COLUMNS, ROWS, COLUMNS, ROWS);

    auto out = download(device_out, ROWS);
    for (int row = 0; row < ROWS; row++) {
        double sum = 0, magnitude = 0;
        for (int group = 0; group < GROUPS; group++) {
            double term = dot_product(matrix[row * GROUPS + group], vector[group]);
            sum += term;
            magnitude += fabs(term);
        }
        expect(row, out[row], sum, ROUNDING * magnitude);
    }
    return times;
}

static Times softmax(double seconds)
{
    constexpr int ROWS = 16384, COLUMNS = 1024;
    auto in = generate(ROWS * COLUMNS, random_real);
    float *device_out = upload(std::vector<float>(in.size()));
    const void *kernel = load_kernel("reduce", "softmax_f32");
    Times times =
        measure_kernel(seconds, kernel, ROWS, dim3(1, 32), upload(in), device_out, COLUMNS);

    auto out = download(device_out, in.size());
    for (size_t start = 0; start < in.size(); start += COLUMNS) {
        double sum = 0;
        for (size_t i = start; i < start + COLUMNS; i++) {
            sum += expf(in[i]);
        }
        for (size_t i = start; i < start + COLUMNS; i++) {
            double wanted = expf(in[i]) / sum;
            expect(i, out[i], wanted, ROUNDING * wanted);
        }
    }
    return times;
}

static Times add_bf16(double seconds)
{
    constexpr size_t COUNT = 32 << 20, BLOCK = 1024;
    auto random_bf16 = [] { return __float2bfloat16(random_real()); };
    auto left = generate(COUNT, random_bf16), right = generate(COUNT, random_bf16);
    auto *device_out = upload(std::vector<__nv_bfloat16>(COUNT));
    std::vector<size_t> layout = {COUNT, 1, 1}; // the one dimension, and each operand's stride
    const void *kernel = load_kernel("binary", "badd_bf16");
    Times times = measure_kernel(seconds, kernel, COUNT / BLOCK, BLOCK, COUNT, size_t{1},
                                 upload(layout), upload(left), upload(right), device_out);

    auto out = download(device_out, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        auto wanted = __float2bfloat16(__bfloat162float(left[i]) + __bfloat162float(right[i]));
        expect(i, __bfloat162float(out[i]), __bfloat162float(wanted), 0);
    }
    return times;
}

int main(int argc, char **argv)
{
    const Cases cases = {
        {"quantized_product", quantized_product},
        {"softmax", softmax},
        {"add_bf16", add_bf16},
    };
    run_case(cases, argc, argv);
}
