/* Built with --use_fast_math. The bounds are those of the intrinsics that it substitutes. */
#include "harness/forms.cuh"

bool is_between(real value, real low, real high)
{
    return value >= low && value <= high;
}

Allowed fast_wave(real a, real exact, real log2_error)
{
    return fabsl(a) <= M_PI ? Allowed(exact - exp2l(log2_error), exact + exp2l(log2_error))
                            : UNSPECIFIED;
}

Allowed fast_logarithm(real a, real exact, real log2_error, int ulps)
{
    return is_between(a, 0.5, 2) ? Allowed(exact - exp2l(log2_error), exact + exp2l(log2_error))
                                 : within_ulps<f32>(exact, ulps);
}

FORMS(fast_floats)
{
    CALL1(sinf(a), f32, f32, fast_wave(a, sinl(a), -21.41));
    CALL1(cosf(a), f32, f32, fast_wave(a, cosl(a), -21.19));
    CALL1(logf(a), f32, f32, fast_logarithm(a, logl(f32::flush(a)), -21.41, 3));
    CALL1(log2f(a), f32, f32, fast_logarithm(a, log2l(f32::flush(a)), -22, 2));
    CALL1(expf(a), f32, f32,
          is_between(a, -80, 80) ? within_ulps<f32>(expl(a), 2 + floorl(fabsl(1.173 * a)))
                                 : UNSPECIFIED);
    CALL1(sqrtf(a), f32, f32, within_ratio<f32>(sqrtl(f32::flush(a)), -23));
    CALL2(a / b, f32, f32, f32,
          is_between(fabsl(b), 0x1p-126, 0x1p126)
              ? flushed<f32>(within_ulps<f32>(f32::flush(a) / b, 2))
              : UNSPECIFIED);
    CALL2(a * b, f32, f32, f32, rounded_ftz<f32>(op_mul, rn, a, b));
    /* Doubles keep their accuracy. */
    CALL1(exp(a), f64, f64, within_ulps<f64>(expl(a), 1));
}
