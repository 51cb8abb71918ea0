/* What our headers define and the execution tests do not reach. */
#include "../execution/harness/cases.cuh"

#include <complex>
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace groups = cooperative_groups;

/* Each expression, in which `one` is not a constant, and its value. */
/* clang-format off */
#define VALUES(X)                                                          \
    X(__clz(one), 31) X(__clzll(one - 1), 64) X(__brev(one), 0x80000000)   \
    X(__byte_perm(0x33221100 * one, 0x77665544, 0xf250), 0x77225500)       \
    X(__mulhi(-one, 5), -1) X(__umul64hi(-one, 7), 6)                      \
    X(__mul24(0x1000003 * one, 5), 15) X(__sad(one, 9, 100), 108)          \
    X(__rhadd(one, 2), 2) X(__funnelshift_l(0x80000000, one, 33), 3)       \
    X(__dp4a(0x01ff0203 * one, 0x01010101, 10), 15)                        \
    X(__vsadu4(0x01020304 * one, 0x04030201), 8)                           \
    X(__vavgs2(0xfffd0003 * one, 0), 0xfffe0002)                           \
    X(__vabsss4(0x80ff0005 * one), 0x7f010005)                             \
    X(min(-one, 3u), 3) X(max(1.0 * one, 2.5f), 2.5)                        \
    X(__fadd_ru(one, 0x1p-40f), 1 + 0x1p-23) X(__dsub_rd(one, 0x1p-80), 1 - 0x1p-53) \
    X(__float2int_ru(one * 1.25f), 2) X(__double2uint_rd(one * 2.75), 2)   \
    X(__ll2float_rz((1ll << 40) - one), 0x1p40 - 0x1p16)                   \
    X(__saturatef(3 * one), 1) X(__hiloint2double(0x40000000 * one, 0), 2) \
    X(__half2int_rd(__float2half(-1.5f * one)), -2)                        \
    X(__half2ushort_rn(__float2half(-3.0f * one)), 0)                      \
    X(__half2float(__float2half_rz(1e9f * one)), 65504)                    \
    X(__high2float(__hfma2(__floats2half2_rn(one, 2), __float2half2_rn(3), __floats2half2_rn(4, 5))), 11) \
    X(__low2float(__hlt2(__floats2half2_rn(one, 2), __float2half2_rn(1.5f))), 1) \
    X(__bfloat162float(__hfma(__float2bfloat16(one), __float2bfloat16(3), __float2bfloat16(256))), 260) \
    X(__half2float(__hadd_sat(__float2half(one), __float2half(one))), 1)
/* clang-format on */

__global__ void evaluate(double *out, int one)
{
#define STORE(expression, value) *out++ = (expression);
    VALUES(STORE);
}

CASE(values)
{
    Buffer<double> out(64);
    evaluate<<<1, 1>>>(out, 1);
    finish();
    int i = 0;
#define COMPARE(expression, value)       \
    EXPECT_EQUAL(out[i], double(value)); \
    i++;
    VALUES(COMPARE)
}

__global__ void divide(double *out)
{
    using number = std::complex<double>;
    number quotient = number(out[0], 2) * number(3, 4) / number(out[0], 1);
    out[0] = quotient.real();
    out[1] = quotient.imag();
}

CASE(complex_numbers)
{
    Buffer<double> out(2);
    divide<<<1, 1>>>(out);
    finish();
    EXPECT_EACH(2, out[i], i ? 8 : 6);
}

CASE(halves_on_the_host)
{
    for (unsigned bits = 0; bits <= 0x7c00; bits++) {
        float value = __half2float(__ushort_as_half(bits));
        EXPECT_EQUAL(value, bits == 0x7c00 ? INFINITY
                            : bits < 1024  ? ldexpf(bits, -24)
                                           : ldexpf(1024 + bits % 1024, int(bits / 1024) - 25));
        EXPECT_EQUAL(__half_as_ushort(__float2half(-value)), bits | 0x8000);
    }
}

__global__ void cooperate(int4 *out, __half2 *total)
{
    int t = threadIdx.x;
    auto tile = groups::tiled_partition<8>(groups::this_thread_block());
    auto side = groups::binary_partition(tile, t % 2);
    out[t] = {int(tile.ballot(t % 4 == 0)), tile.shfl_down(t, 3),
              groups::exclusive_scan(side, t % 8), int(tile.meta_group_rank())};
    atomicAdd(total, __floats2half2_rn(1, 2));
}

CASE(groups_and_atomic_halves)
{
    Buffer<int4> out(64);
    Buffer<__half2> total(1);
    int grid = 0, block = 0;
    REQUIRE_SUCCESS(cudaOccupancyMaxPotentialBlockSize(&grid, &block, cooperate, 0, 64));
    cudaLaunchConfig_t launch = {1, unsigned(block)};
    REQUIRE_SUCCESS(cudaLaunchKernelEx(&launch, cooperate, &out[0], &total[0]));
    finish();
    const int earlier[] = {0, 0, 0, 1, 2, 4, 6, 9};
    EXPECT_EACH(64, out[i].x, 0x11);
    EXPECT_EACH(64, out[i].y, i % 8 < 5 ? i + 3 : i);
    EXPECT_EACH(64, out[i].z, earlier[i % 8]);
    EXPECT_EACH(64, out[i].w, i / 8);
    EXPECT_EQUAL(__high2float(total[0]), 128.0f);
}
