/* Numbers held as the sum of two doubles, polynomials, and the functions that need only roots. */
#pragma once

namespace __cw
{
struct pair {
    double high, low;

    __CW_MEMBER constexpr pair(double first = 0, double second = 0) : high(first), low(second)
    {
    }
};

/* The intrinsics are never fused, which would spoil the errors that these recover. */
__CW_DEVICE pair exact_sum(double a, double b)
{
    double sum = __dadd_rn(a, b), taken = __dsub_rn(sum, a);
    return {sum, __dsub_rn(a, sum - taken) + __dsub_rn(b, taken)};
}

__CW_DEVICE pair tidy(double large, double small)
{
    double sum = __dadd_rn(large, small);
    return {sum, __dsub_rn(small, __dsub_rn(sum, large))};
}

__CW_IS(pair operator-(pair a), {-a.high, -a.low})

__CW_DEVICE pair operator+(pair a, pair b)
{
    pair sum = exact_sum(a.high, b.high);
    return tidy(sum.high, sum.low + (a.low + b.low));
}

__CW_IS(pair operator-(pair a, pair b), a + -b)

__CW_DEVICE pair operator*(pair a, pair b)
{
    double product = __dmul_rn(a.high, b.high);
    return tidy(product, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -product))));
}

__CW_DEVICE pair operator/(pair a, pair b)
{
    double first = a.high / b.high;
    return tidy(first, (fma(-first, b.high, a.high) + fma(-first, b.low, a.low)) / b.high);
}

__CW_DEVICE pair root(pair a)
{
    double first = sqrt(a.high);
    return first == 0 ? 0 : tidy(first, (fma(-first, first, a.high) + a.low) / (2 * first));
}

/* The constant term comes first. */
template <class T, class Last> __CW_DEVICE T polynomial(T, Last last)
{
    return last;
}

template <class T, class First, class... Rest>
__CW_DEVICE T polynomial(T x, First first, Rest... rest)
{
    return __builtin_elementwise_fma(polynomial(x, rest...), x, T(first));
}

__host__ __device__ constexpr double factorial(int n)
{
    return n < 2 ? 1 : n * factorial(n - 1);
}

/* 1/first! + x/(first + step)! + ..., as far as 1/last!. */
template <int first, int step, int last, class T> __CW_DEVICE T taylor(T x)
{
    constexpr T term = 1 / factorial(first);
    return first == last ? term
                         : polynomial(x, term, taylor < first == last ? last : first + step, step,
                                      last > (x));
}

/* 1/first + x/(first + 2) + ..., as far as 1/last. */
template <int first, int last, class T> __CW_DEVICE T odd_series(T x)
{
    return first == last ? T(1) / first
                         : polynomial(x, T(1) / first,
                                      odd_series < first == last ? last : first + 2, last > (x));
}

__CW_DEVICE double rsqrt_of(double x)
{
    return is_ordinary(x) ? (1 / root(x < 1 ? x * 0x1p200 : x)).high * (x < 1 ? 0x1p100 : 1)
                          : 1 / sqrt(x);
}

template <class T> __CW_ROUTINE T length_of(int count, const T *parts, bool is_inverse)
{
    double largest = 0, total = 0;
    for (int i = 0; i < count; i++) {
        largest = fmax(largest, fabs((double)parts[i]));
        total += fabs((double)parts[i]);
    }
    if (!is_ordinary(largest)) {
        total = largest == 0 ? total : largest;
        return is_inverse ? 1 / total : total;
    }
    int power = exponent_of(largest);
    pair sum;
    for (int i = 0; i < count; i++) {
        pair part = scale(parts[i], -power);
        sum = sum + part * part;
    }
    return is_inverse ? scale((1 / root(sum)).high, -power) : scale(root(sum).high, power);
}

template <class T, int count> __CW_DEVICE T length_of(const T (&parts)[count], bool is_inverse)
{
    return length_of(count, parts, is_inverse);
}

/* clang-format off */
__CW_IS(double hypot_of(double x, double y), length_of<double>({x, y}, false))
__CW_IS(double rhypot_of(double x, double y), length_of<double>({x, y}, true))
/* clang-format on */
} // namespace __cw
