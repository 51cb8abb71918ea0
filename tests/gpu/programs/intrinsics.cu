// Prints what the support headers supply. NVIDIA's headers on the vm must print the same.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

constexpr int THREADS = 64, MAX_RESULTS = 512;

struct Result {
    char name[64];
    uint64_t values[THREADS];
};

template <class T> __device__ uint64_t bits_of(T value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

// A NaN's sign and payload are not defined.
#define CANONICAL(T)                                        \
    __device__ uint64_t bits_of(T value)                    \
    {                                                       \
        return isnan(float(value)) ? 1 : bits_of<T>(value); \
    }
CANONICAL(float)
CANONICAL(__half)
CANONICAL(__nv_bfloat16)

__device__ __noinline__ void record(Result *result, const char *name, uint64_t bits)
{
    for (int i = 0; threadIdx.x == 0 && name[i] && i < 63; i++) {
        result->name[i] = name[i];
    }
    result->values[threadIdx.x] = bits;
}

#define TRY(...) record(results++, #__VA_ARGS__, bits_of(__VA_ARGS__))

// The translator maps whole names, so the macros take those and paste nothing.
#define EACH4(argument, a, b, c, d) \
    TRY(a(argument));               \
    TRY(b(argument));               \
    TRY(c(argument));               \
    TRY(d(argument))
#define BOTH4(a, b, c, d) \
    TRY(a(x, y));         \
    TRY(b(x, y));         \
    TRY(c(x, y));         \
    TRY(d(x, y))

__constant__ float floats[THREADS];
__constant__ unsigned words[THREADS];

__global__ void integers(Result *results)
{
    unsigned x = words[threadIdx.x], y = words[threadIdx.x * 7 % THREADS];
    TRY(__dp4a(int(x), int(y), 5));
    TRY(__dp4a(x, y, 5u));
    TRY(__dp2a_lo(int(x), int(y), 5));
    TRY(__dp2a_hi(x, y, 5u));
    TRY(__dp4a(make_char4(x, 2, -3, y), make_char4(y, -7, x, 9), 1));
    TRY(min(int(x), y));
    TRY(max(x, int(y)));
    TRY(umin(x, y));
    TRY(llmax(int(x), y));
    EACH4(x, __vneg2, __vneg4, __vnegss2, __vnegss4);
    EACH4(x, __vabs2, __vabs4, __vabsss2, __vabsss4);
    BOTH4(__vadd2, __vadd4, __vsub2, __vsub4);
    BOTH4(__vaddss2, __vaddss4, __vsubss2, __vsubss4);
    BOTH4(__vaddus2, __vaddus4, __vsubus2, __vsubus4);
    BOTH4(__vavgs2, __vavgs4, __vavgu2, __vavgu4);
    BOTH4(__vabsdiffs2, __vabsdiffs4, __vabsdiffu2, __vabsdiffu4);
    BOTH4(__vsads2, __vsads4, __vsadu2, __vsadu4);
    BOTH4(__vmins2, __vminu4, __vmaxu2, __vmaxs4);
    BOTH4(__vhaddu2, __vhaddu4, __vcmpeq4, __vsetne2);
    BOTH4(__vcmplts4, __vcmpleu2, __vcmpgtu4, __vcmpges2);
    BOTH4(__vsetltu4, __vsetles2, __vsetgts4, __vsetgeu2);
}

__global__ void conversions(Result *results)
{
    float f = floats[threadIdx.x];
    double d = f * (1 + 0x1p-40);
    int i = int(words[threadIdx.x]) >> threadIdx.x % 20;
    long long l = (long long)i << threadIdx.x % 31 | 1;
    __half h = __float2half(f);
    __nv_bfloat16 b = __float2bfloat16_rn(f);
    EACH4(f, __float2int_rn, __float2uint_rz, __float2ll_rd, __float2ull_ru);
    EACH4(d, __double2int_rd, __double2uint_ru, __double2ll_rn, __double2ull_rz);
    EACH4(h, __half2int_rn, __half2short_rd, __half2ushort_ru, __half2ll_rz);
    EACH4(b, __bfloat162int_ru, __bfloat162uint_rn, __bfloat162short_rz, __bfloat162ull_rd);
    EACH4(f, __float2half_rz, __float2half_ru, __float2bfloat16_rd, __float2bfloat16_rz);
    EACH4(i, __int2half_rn, __int2half_rd, __uint2bfloat16_ru, __int2bfloat16_rn);
    EACH4(l, __ll2half_rz, __ll2bfloat16_rn, __ull2bfloat16_ru, __ll2bfloat16_rd);
    TRY(__double2half(d));
    TRY(__double2bfloat16(d));
    TRY(__saturatef(f));
    TRY(__fsqrt_rn(f));
    TRY(__fadd_rn(__fmul_rn(f, 1.1f), -f));

    TRY(__nv_fp8_e4m3(f).__x);
    TRY(__nv_fp8_e5m2(f).__x);
    TRY(__nv_fp8_e4m3(d).__x);
    TRY(__nv_fp8_e4m3(h).__x);
    TRY(__nv_fp8_e5m2(b).__x);
    TRY(__nv_fp8_e4m3(i).__x);
    TRY(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E4M3) & 0x7f);
    TRY(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E5M2) > 0x7c);
    TRY(__nv_fp8x4_e5m2(make_float4(f, 1, -2, 300)).__x);
    TRY(float2(__nv_fp8x2_e4m3(make_float2(0.3f, f))).y);
    for (int high = 0; high < 256; high += THREADS) {
        __nv_fp8_e4m3 small;
        small.__x = high + threadIdx.x;
        TRY(float(small));
        TRY(int(small));
        TRY((unsigned char)small);
        TRY(__half(__nv_cvt_fp8_to_halfraw(small.__x, __NV_E5M2)));
    }
}

template <class T, class Pair> __global__ void halves(Result *results)
{
    T x = floats[threadIdx.x], y = floats[(threadIdx.x * 5 + 1) % THREADS];
    BOTH4(__hadd_rn, __hsub_rn, __hmul_rn, __hne);
    BOTH4(__hmin, __hmax, __hmin_nan, __hmax_nan);
    TRY(__hmax2(Pair(x, y), Pair(y, y)).x);
    TRY(__hge2_mask(Pair(x, y), Pair(y, x)));
    TRY(__hfma_relu(x, T(2.0f), T(-1.0f)));
    using limits = cuda::std::numeric_limits<T>;
    TRY(limits::max());
    TRY(limits::lowest());
    TRY(limits::min());
    TRY(limits::epsilon());

    __shared__ T sums[2];
    sums[threadIdx.x % 2] = 0.0f;
    __syncthreads();
    atomicAdd(&sums[threadIdx.x % 2], T(float(threadIdx.x % 4)));
    __syncthreads();
    TRY(sums[threadIdx.x % 2]);
}

void print(void (*kernel)(Result *))
{
    Result *results;
    cudaMallocManaged(&results, MAX_RESULTS * sizeof *results);
    memset(results, 0, MAX_RESULTS * sizeof *results);
    kernel<<<1, THREADS>>>(results);
    cudaDeviceSynchronize();
    for (int i = 0; results[i].name[0]; i++) {
        printf("%s:", results[i].name);
        for (uint64_t value : results[i].values) {
            printf(" %jx", uintmax_t(value));
        }
        puts("");
    }
}

int main()
{
    const float edges[] = {0,          NAN,     INFINITY, -INFINITY,   0.5f,        1.5f,
                           -2.5f,      448,     464,      465,         -480,        57344,
                           61440,      65519,   65520,    0x1p31f,     -0x1p31f,    0x1p32f,
                           0x1p63f,    0x1p64f, 0x1p-10f, 0x3p-10f,    0x1p-17f,    0x1p-25f,
                           -0x1p-140f, 3.4e38f, 1.0625f,  1 + 0x1p-8f, 1 + 0x1p-11f};
    const unsigned corners[] = {0, ~0u, 0x80808080, 0x7f7f7f7f, 0x80008000, 0x7fff0001, 0x01ff7f80};
    float own_floats[THREADS];
    unsigned own_words[THREADS], state = 1;
    for (int i = 0; i < THREADS; i++) {
        own_words[i] = state = state * 1664525 + 1013904223;
        own_floats[i] = ldexpf(int(state), i % 32 - 46);
    }
    memcpy(own_floats, edges, sizeof edges);
    memcpy(own_words, corners, sizeof corners);
    cudaMemcpyToSymbol(floats, own_floats, sizeof own_floats);
    cudaMemcpyToSymbol(words, own_words, sizeof own_words);
    print(integers);
    print(conversions);
    print(halves<__half, __half2>);
    print(halves<__nv_bfloat16, __nv_bfloat162>);
    printf("on the host: %g %lld\n", max(1.5f, 2.5f), min(1LL << 40, 1LL << 41));
    return cudaGetLastError();
}
