/* AMD's instructions within a lane, as far as the tests' kernels and AMD's maths library use them.
 */
#include <math.h>
#include <time.h>

#include "hip.h"

uint64_t amdgcn_readsteadycounter(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((now.tv_sec * UINT64_C(1000000000)) + now.tv_nsec) / 10;
}

void amdgcn_s_sleep(void)
{
}

static int32_t byte_of(uint32_t word, int index, bool is_signed)
{
    uint8_t byte = (uint8_t)(word >> (8 * index));
    return is_signed && byte > INT8_MAX ? byte - 256 : byte;
}

/* Only the lowest bit of an i1 is defined. */
uint32_t amdgcn_sudot4(uint8_t a_is_signed, uint32_t a, uint8_t b_is_signed, uint32_t b,
                       uint32_t sum, uint8_t clamps)
{
    REQUIRE(!(clamps & 1));
    for (int i = 0; i < 4; i++) {
        sum += byte_of(a, i, a_is_signed & 1) * byte_of(b, i, b_is_signed & 1);
    }
    return sum;
}

uint32_t amdgcn_sdot4(uint32_t a, uint32_t b, uint32_t sum, uint8_t clamps)
{
    return amdgcn_sudot4(true, a, true, b, sum, clamps);
}

uint32_t amdgcn_udot4(uint32_t a, uint32_t b, uint32_t sum, uint8_t clamps)
{
    return amdgcn_sudot4(false, a, false, b, sum, clamps);
}

/* clang-format off */
float amdgcn_rcp_f32(float x) { return 1 / x; }
double amdgcn_rcp_f64(double x) { return 1 / x; }
float amdgcn_rsq_f32(float x) { return 1 / sqrtf(x); }
double amdgcn_rsq_f64(double x) { return 1 / sqrt(x); }
float amdgcn_sqrt_f32(float x) { return sqrtf(x); }
float amdgcn_exp2_f32(float x) { return exp2f(x); }
float amdgcn_log_f32(float x) { return log2f(x); }
/* clang-format on */
