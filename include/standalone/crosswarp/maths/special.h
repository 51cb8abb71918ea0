/* The error and gamma functions of doubles. */
#pragma once

namespace __cw
{
/* e^(x^2) erfc(x), for x that is not negative. The polynomial interpolates at Chebyshev's nodes. */
__CW_ROUTINE pair scaled_complement(double x)
{
    if (x > 0x1p30) {
        return M_2_SQRTPI / 2 / x;
    }
    double excess = polynomial(
        (exact_sum(x, -4) / exact_sum(x, 4)).high, 0.23299511862555256, -0.1396211168405625,
        0.015379652102610162, 0.0680970542546862, -0.10103906603585294, 0.09373283499865172,
        -0.06633036582050367, 0.0371675155318432, -0.01619773397992426, 0.005031970032548695,
        -0.0007577737141838885, -0.00019925700412184815, 0.0001506231178516207,
        -2.439811794207995e-05, -1.1225140354449658e-05, 5.707239573693257e-06,
        2.980596055322769e-07, -8.218020654813044e-07, 7.111912428010423e-08,
        1.0683442926744586e-07, -1.6357383982124768e-08, -1.2544825403855518e-08,
        1.5712153638319064e-09, 9.655408225482863e-10);
    return exact_sum(1, excess) / exact_sum(1, 2 * x);
}

__CW_ROUTINE double erfc_of(double x)
{
    double size = fabs(bounded(x, 30));
    double tail = times_exponential(scaled_complement(size), pair(-size) * size);
    return x < 0 ? 2 - tail : tail;
}

/* erf(x) / x is 2/sqrt(pi) times 1 + x^2 times this, for z = x^2 of at most 1. */
template <int first, int last, class T> __CW_DEVICE T error_series(T z)
{
    constexpr T term = (first % 2 ? -1 : 1) / (factorial(first) * (2 * first + 1));
    return first == last
               ? term
               : polynomial(z, term, error_series < first == last ? last : first + 1, last > (z));
}

__CW_ROUTINE double erf_of(double x)
{
    if (!(fabs(x) < 1)) {
        return copysign(1 - erfc_of(fabs(x)), x);
    }
    pair factor(0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56);
    return copysign((factor * exact_sum(1, x * x * error_series<1, 18>(x * x)) * x).high, x);
}

__CW_ROUTINE double erfcx_of(double x)
{
    double mirrored = scaled_complement(fabs(x)).high, size = bounded(x, 30);
    return x < 0 ? times_exponential(2, pair(size) * size) - mirrored : mirrored;
}

__CW_ROUTINE double normcdf_of(double x)
{
    double size = fabs(bounded(x, 50));
    double tail =
        times_exponential(scaled_complement(size * M_SQRT1_2) * 0.5, pair(-size / 2) * size);
    return x > 0 ? 1 - tail : tail;
}

/* Newton's method, for y within 1/2 of 0. */
__CW_ROUTINE double invert_middle(double y)
{
    double x = y / M_2_SQRTPI * polynomial(y * y, 1, M_PI / 12, 7 * M_PI * M_PI / 480);
    for (int step = 0; step < 3; step++) {
        x -= (erf_of(x) - y) * exp_of(x * x) / M_2_SQRTPI;
    }
    return copysign(x, y);
}

/* Newton's method on the logarithm of erfc, for y of at most 1/2. */
__CW_ROUTINE double invert_tail(double y)
{
    if (!(y > 0)) {
        return y == 0 ? INFINITY : NAN;
    }
    pair wanted = logarithm(y);
    double x = sqrt(-wanted.high);
    for (int step = 0; step < 6; step++) {
        pair scaled = scaled_complement(x);
        x += (logarithm(scaled) - pair(x) * x - wanted).high * scaled.high / M_2_SQRTPI;
    }
    return x;
}

/* clang-format off */
__CW_IS(double erfinv_of(double y),
        fabs(y) <= 0.5 ? invert_middle(y) : copysign(invert_tail(1 - fabs(y)), y))
__CW_IS(double erfcinv_of(double y), y < 0.5 ? invert_tail(y) : erfinv_of(1 - y))
__CW_IS(double normcdfinv_of(double y), 0 - M_SQRT2 * erfcinv_of(2 * y))
/* clang-format on */

/* The logarithm of gamma, for x from 0 to 2^1000: Stirling's series, once x is raised above 15. */
__CW_ROUTINE pair stirling(pair x)
{
    pair passed = 1;
    for (; x.high < 15; x = x + 1) {
        passed = passed * x;
    }
    double inverse = 1 / x.high;
    double series = polynomial(inverse * inverse, 1. / 12, -1. / 360, 1. / 1260, -1. / 1680,
                               1. / 1188, -691. / 360360, 1. / 156);
    pair log_root_of_two_pi(0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55);
    return (x - 0.5) * logarithm(x) - x + log_root_of_two_pi + series * inverse - logarithm(passed);
}

/* Of |gamma(x)|. `sign` gets gamma's. */
__CW_ROUTINE pair log_gamma(double x, double *sign)
{
    *sign = copysign(1.0, x);
    if (x > 0 || is_slight(x)) {
        return is_slight(x) ? -logarithm(fabs(x)) : stirling(x);
    }
    pair wave = sine(reduce_half_turns(x), 0);
    *sign = copysign(1.0, wave.high);
    return logarithm(right_angle() * 2 / (wave * *sign)) - stirling(exact_sum(1, -x));
}

__CW_ROUTINE double tgamma_of(double x)
{
    if (x == 0 || !(x < 172) || (x < 0 && x == rint(x))) {
        return x == 0 ? 1 / x : x > 0 ? INFINITY : NAN;
    }
    double sign;
    pair size = log_gamma(x, &sign);
    return times_exponential(sign, size);
}

/* The Taylor series of lgamma(2 + z), whose terms are (zeta(k) - 1) (-z)^k / k. */
__CW_DEVICE pair log_gamma_near_two(double z)
{
    double rest = polynomial(
        z, 0.3224670334241132, -0.0673523010531981, 0.020580808427784546, -0.007385551028673986,
        0.0028905103307415234, -0.001192753911703261, 0.0005096695247430425,
        -0.00022315475845357939, 9.945751278180853e-05, -4.492623673813314e-05,
        2.050721277567069e-05, -9.439488275268397e-06, 4.374866789907488e-06,
        -2.039215753801366e-06, 9.55141213040742e-07, -4.492469198764566e-07,
        2.1207184805554665e-07, -1.0043224823968099e-07, 4.7698101693639804e-08,
        -2.2711094608943164e-08, 1.0838659214896955e-08, -5.183475041970047e-09,
        2.4836745438024785e-09, -1.1921401405860912e-09, 5.731367241678862e-10);
    return (pair(0x1.b0ee6072093cep-2, 0x1.6cb90701fbfabp-58) + z * rest) * z;
}

__CW_ROUTINE double lgamma_of(double x)
{
    if (x <= 0 && x == rint(x)) {
        return INFINITY;
    }
    if (!(x < 0x1p1000)) {
        return x * (log_of(x) - 1);
    }
    if (x >= 0.5 && x <= 2.5) {
        return (x > 1.5 ? log_gamma_near_two(x - 2) : log_gamma_near_two(x - 1) - logarithm(x))
            .high;
    }
    double sign;
    return log_gamma(x, &sign).high;
}
} // namespace __cw
