/* The `.approx` functions against the error bounds and special cases of the ISA. */
#include <float.h>
#include <math.h>

#include "ptx/approximate.h"
#include "samples.h"

typedef struct {
    const char *name;
    cw_ptx_approximation *build;
    long double (*exact)(long double x);
    long double (*tolerance)(long double x, long double exact);
    /* Where to look closely. */
    float low;
    float high;
    bool flush;
} function;

static sample samples[SAMPLE_COUNT];

static long double reciprocal(long double x)
{
    return 1 / x;
}

static long double reciprocal_root(long double x)
{
    return 1 / sqrtl(x);
}

static long double one_ulp(long double x, long double exact)
{
    (void)x;
    return ldexpl(1, ilogbl(fmaxl(fabsl(exact), FLT_MIN)) - 23);
}

static long double two_ulps(long double x, long double exact)
{
    return 2 * one_ulp(x, exact);
}

static long double lg2_tolerance(long double x, long double exact)
{
    return 0x1p-22L * (x > 0.5L && x < 2 ? 1 : fabsl(exact));
}

static long double wave_tolerance(long double x, long double exact)
{
    (void)exact;
    if (fabsl(x) > 100 * M_PI) {
        return 2;
    }
    return exp2l(fabsl(x) > 2 * M_PI ? -14.7L : -20.5L);
}

static long double tanh_tolerance(long double x, long double exact)
{
    (void)x;
    return 0x1p-11L * fabsl(exact);
}

static long double sqrt_tolerance(long double x, long double exact)
{
    (void)x;
    return 0x1p-23L * exact;
}

static long double rsqrt_tolerance(long double x, long double exact)
{
    (void)x;
    return exp2l(-22.9L) * exact;
}

static cw_value *build_function(cw_builder *builder, cw_value *const *sources, const void *context)
{
    const function *self = context;
    return self->build(builder, sources[0], self->flush);
}

static void run(const function *self, cw_type type)
{
    run_samples((computation){type, build_function, self, NULL}, samples);
}

static long double flushed(long double x, long double least_normal)
{
    return fabsl(x) < least_normal ? copysignl(0, x) : x;
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void check_bound(const function *self)
{
    run(self, CW_F32);
    long double least = self->flush ? FLT_MIN : 0;
    for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        long double x = flushed(number_of(CW_F32, row->sources[0]), least);
        long double exact = flushed(self->exact(x), least);
        double got = number_of(CW_F32, row->result);
        bool is_special = !isfinite(x) || x == 0 || !isfinite((float)exact) || exact == 0;
        if (is_special ? !same(got, (float)exact)
                       : !(fabsl(got - exact) <= self->tolerance(x, exact))) {
            fail_sample(self->name, row, bits_of(CW_F32, (float)exact));
        }
    }
}

static void fill_awkward(cw_type type)
{
    static const double specials[] = {0.0, -0.0, INFINITY, -INFINITY, NAN,
                                      1,   -1,   FLT_MIN,  -FLT_MIN};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        samples[i].sources[0] =
            i < CW_COUNT_OF(specials) ? bits_of(type, specials[i]) : awkward_value(type);
        samples[i].sources[1] = awkward_value(type);
    }
}

static void fill_between(double low, double high)
{
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        double place = ((double)i + ldexp((double)random_bits(), -64)) / SAMPLE_COUNT;
        samples[i].sources[0] = bits_of(CW_F32, low + ((high - low) * place));
    }
}

static void functions_keep_their_bounds(void **state)
{
    (void)state;
    static const function functions[] = {
        {"ex2", cw_ptx_approximate_ex2, exp2l, two_ulps, -1, 1, false},
        {"ex2", cw_ptx_approximate_ex2, exp2l, two_ulps, -160, 130, false},
        {"lg2", cw_ptx_approximate_lg2, log2l, lg2_tolerance, 0.25F, 4, false},
        {"sin", cw_ptx_approximate_sin, sinl, wave_tolerance, -6.3F, 6.3F, false},
        {"sin", cw_ptx_approximate_sin, sinl, wave_tolerance, -315, 315, false},
        {"cos", cw_ptx_approximate_cos, cosl, wave_tolerance, -6.3F, 6.3F, false},
        {"cos", cw_ptx_approximate_cos, cosl, wave_tolerance, -315, 315, false},
        {"tanh", cw_ptx_approximate_tanh, tanhl, tanh_tolerance, -10, 10, false},
        {"rcp", cw_ptx_approximate_rcp, reciprocal, one_ulp, 1, 2, false},
        {"sqrt", cw_ptx_approximate_sqrt, sqrtl, sqrt_tolerance, 1, 4, false},
        {"rsqrt", cw_ptx_approximate_rsqrt, reciprocal_root, rsqrt_tolerance, 1, 4, false},
    };
    for (size_t i = 0; i < 2 * CW_COUNT_OF(functions); i++) {
        function self = functions[i / 2];
        self.flush = i % 2;
        fill_awkward(CW_F32);
        check_bound(&self);
        fill_between(self.low, self.high);
        check_bound(&self);
    }
}

static void powers_of_two_are_exact(void **state)
{
    (void)state;
    const int least = -149;
    const int count = 127 - least + 1;
    for (int i = 0; i < count; i++) {
        samples[i].sources[0] = bits_of(CW_F32, least + i);
    }
    run(&(function){.build = cw_ptx_approximate_ex2}, CW_F32);
    for (int i = 0; i < count; i++) {
        assert_int_equal(samples[i].result, bits_of(CW_F32, ldexp(1, least + i)));
        samples[i].sources[0] = samples[i].result;
    }
    run(&(function){.build = cw_ptx_approximate_lg2}, CW_F32);
    for (int i = 0; i < count; i++) {
        assert_int_equal(samples[i].result, bits_of(CW_F32, least + i));
    }
}

/* Programs pass these results to acos, or take the root of 1 - x * x. */
static void bounded_functions_never_pass_one(void **state)
{
    (void)state;
    static cw_ptx_approximation *const functions[] = {
        cw_ptx_approximate_sin, cw_ptx_approximate_cos, cw_ptx_approximate_tanh};
    static const double ranges[][2] = {
        {1.569, 1.572}, {-0.01, 0.01}, {5, 9}, {1e6, 1e9}, {-FLT_MAX, FLT_MAX}};
    for (size_t i = 0; i < CW_COUNT_OF(ranges); i++) {
        fill_between(ranges[i][0], ranges[i][1]);
        for (size_t j = 0; j < CW_COUNT_OF(functions); j++) {
            run(&(function){.build = functions[j]}, CW_F32);
            for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
                assert_true(fabs(number_of(CW_F32, row->result)) <= 1);
            }
        }
    }
}

static cw_value *build_div(cw_builder *builder, cw_value *const *sources, const void *context)
{
    (void)context;
    return cw_ptx_approximate_div(builder, sources[0], sources[1]);
}

static void division_treats_a_huge_divisor_as_infinite(void **state)
{
    (void)state;
    fill_awkward(CW_F32);
    run_samples((computation){CW_F32, build_div, NULL, NULL}, samples);
    for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        double a = number_of(CW_F32, row->sources[0]);
        double b = number_of(CW_F32, row->sources[1]);
        double exact = fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b;
        double got = number_of(CW_F32, row->result);
        if (!same(got, (float)exact) &&
            (exact == 0 || !(fabs(got - exact) <= two_ulps(a, exact)))) {
            fail_sample("div", row, bits_of(CW_F32, exact));
        }
    }
}

static void coarse_doubles_use_only_the_high_word(void **state)
{
    (void)state;
    static const function functions[] = {
        {.name = "rcp", .build = cw_ptx_approximate_rcp, .exact = reciprocal, .flush = true},
        {.name = "rsqrt",
         .build = cw_ptx_approximate_rsqrt,
         .exact = reciprocal_root,
         .flush = true},
    };
    fill_awkward(CW_F64);
    for (const function *self = functions; self < functions + CW_COUNT_OF(functions); self++) {
        run(self, CW_F64);
        for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
            long double x = flushed(number_of(CW_F64, row->sources[0] >> 32 << 32), DBL_MIN);
            double exact = (double)flushed(self->exact(x), DBL_MIN);
            uint64_t expected =
                isnan(exact) ? UINT64_C(0x7fffffff00000000) : bits_of(CW_F64, exact);
            bool is_close =
                isnormal(exact) && fabs((number_of(CW_F64, row->result) / exact) - 1) <= 0x1p-20;
            if ((uint32_t)row->result != 0 || (!is_close && row->result != expected)) {
                fail_sample(self->name, row, expected);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_keep_their_bounds),
        cmocka_unit_test(powers_of_two_are_exact),
        cmocka_unit_test(bounded_functions_never_pass_one),
        cmocka_unit_test(division_treats_a_huge_divisor_as_infinite),
        cmocka_unit_test(coarse_doubles_use_only_the_high_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
