/* The Bessel functions of doubles: J, Y, and the modified function I. */
#pragma once

namespace __cw
{
enum class bessel { J, Y, I };

/* Up to here a power series in pairs keeps enough digits, and from here on Hankel's does. */
constexpr double bessel_series_end = 25;

/* The order is 0 or 1, and x is not negative. For Y it is positive. */
__CW_ROUTINE double bessel_series(bessel kind, int order, double x)
{
    pair step = pair(x) * (kind == bessel::I ? x / 4 : -x / 4);
    pair term = order ? x / 2 : 1, harmonics = order;
    pair sum = term, weighted = term * harmonics;
    for (int k = 1; k < 14 + 2 * x; k++) {
        term = term * step / (k * (k + order));
        harmonics = harmonics + pair(2 * k + order) / (k * (k + order));
        sum = sum + term;
        weighted = weighted + term * harmonics;
    }
    if (kind != bessel::Y) {
        return sum.high;
    }
    if (order && is_slight(x)) {
        return -M_2_PI / x;
    }
    pair gamma_less_ln_2(-0x1.dadb014541eb2p-4, -0x1.be095d05c0a81p-62);
    pair whole = (logarithm(x) + gamma_less_ln_2) * sum - weighted * 0.5 - pair(order) / x;
    return (whole / right_angle()).high;
}

__CW_ROUTINE double hankel_series(bessel kind, int order, double x)
{
    /* The terms after the first, by their index modulo 4. */
    double parts[4] = {}, term = 1;
#pragma unroll
    for (int k = 1; k <= 24; k++) {
        term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x;
        parts[k % 4] += term;
    }
    pair size = root(right_angle()) * root(x / 4) * 2;
    if (kind == bessel::I) {
        return times_exponential(
            exact_sum(1, parts[0] + parts[2] - (parts[1] + parts[3])) / (size * 2), x);
    }
    angle turned = reduce(x);
    int quarters = -order - (kind == bessel::Y);
    pair sin = sine(turned, quarters), cos = sine(turned, quarters + 1);
    pair wave = (cos + sin) * (1 + (parts[0] - parts[2])) + (cos - sin) * (parts[1] - parts[3]);
    return (wave / size).high * M_SQRT1_2;
}

/* The Taylor series about a zero. Bessel's equation gives each coefficient from the four before. */
__CW_ROUTINE double leave_bessel_zero(int order, double zero, double slope, double distance)
{
    double a = 0, b = 0, c = 0, d = slope, power = 1, rest = 0;
    for (int k = 0; k < 10; k++) {
        double next = -(a + 2 * zero * b + (k * k + zero * zero - order) * c +
                        zero * (k + 1) * (2 * k + 1) * d) /
                      (zero * zero * (k + 1) * (k + 2));
        a = b, b = c, c = d, d = next;
        power *= distance;
        rest += next * power;
    }
    return (slope + rest) * distance;
}

/* Of order 0 or 1, for x that is not negative. Below 8 the error is relative, even at the zeros. */
__CW_ROUTINE double first_bessel(bessel kind, int order, double x)
{
    static const struct {
        bessel kind;
        int order;
        double high, low, slope;
    } zeros[] = {
        {bessel::J, 0, 0x1.33d152e971b40p+1, -0x1.0f539d7da258ep-53, -0.5191474972894667},
        {bessel::J, 0, 0x1.6148f5b2c2e45p+2, 0x1.75054cd60a517p-54, 0.34026480655836816},
        {bessel::J, 1, 0x1.ea75575af6f09p+1, -0x1.60155a9d1b256p-53, -0.402759395702553},
        {bessel::J, 1, 0x1.c0ff5f3b47250p+2, -0x1.b226d9d243827p-54, 0.30011575252613254},
        {bessel::Y, 0, 0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56, 0.8794208024971948},
        {bessel::Y, 0, 0x1.fa9534d98569cp+1, -0x1.f06ae7804384ep-54, -0.40254267177502423},
        {bessel::Y, 0, 0x1.c581dc4e72103p+2, -0x1.9774a495f56cfp-54, 0.3000976149104752},
        {bessel::Y, 1, 0x1.193bed4dff243p+1, -0x1.bd1e50d219bfdp-55, 0.5207864124022675},
        {bessel::Y, 1, 0x1.5b7fe4e87b02ep+2, 0x1.dfe7bac228e8cp-52, -0.3403180455234406},
    };
    if (!(x < INFINITY)) {
        return x > 0 && kind != bessel::I ? 0 : x;
    }
    for (const auto &zero : zeros) {
        if (zero.kind == kind && zero.order == order && fabs(x - zero.high) < 0x1p-6) {
            return leave_bessel_zero(order, zero.high, zero.slope, x - zero.high - zero.low);
        }
    }
    return x < bessel_series_end ? bessel_series(kind, order, x) : hankel_series(kind, order, x);
}

/* This recurrence is stable for Y, and for J as long as the order is below x. */
__CW_ROUTINE double raise_bessel_order(bessel kind, int order, double x)
{
    double lower = first_bessel(kind, order == 1, x);
    double upper = order < 2 ? lower : first_bessel(kind, 1, x);
    for (int k = 1; k < order && __builtin_isfinite(upper); k++) {
        double next = 2.0 * k / x * upper - lower;
        lower = upper, upper = next;
    }
    return upper;
}

/* Past x, the ratios of neighbouring orders come from a continued fraction. */
__CW_ROUTINE double jn_of(int order, double x)
{
    if (order < 0 || x != x) {
        return NAN;
    }
    double size = fabs(x), ratio = 0;
    int raised = order < 2 || order < size ? order : int(size);
    double value = raise_bessel_order(bessel::J, raised, size);
    for (double k = raised < order ? order + 20 + 10 * rint(cbrt_of(order)) : 0; k > raised; k--) {
        ratio = size / (2 * k - size * ratio);
        value *= k > order ? 1 : ratio;
    }
    return order % 2 && __builtin_signbit(x) ? -value : value;
}

__CW_ROUTINE double yn_of(int order, double x)
{
    if (order < 0 || !(x > 0)) {
        return order >= 0 && x == 0 ? -INFINITY : NAN;
    }
    return raise_bessel_order(bessel::Y, order, x);
}

/* clang-format off */
__CW_IS(double j0_of(double x), jn_of(0, x))
__CW_IS(double j1_of(double x), jn_of(1, x))
__CW_IS(double y0_of(double x), yn_of(0, x))
__CW_IS(double y1_of(double x), yn_of(1, x))
__CW_IS(double cyl_bessel_i0_of(double x), first_bessel(bessel::I, 0, fabs(x)))
__CW_IS(double cyl_bessel_i1_of(double x), copysign(first_bessel(bessel::I, 1, fabs(x)), x))
/* clang-format on */
} // namespace __cw
