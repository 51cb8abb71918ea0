// Dot products, and CUDA's many forms of min and max. Include runtime.h.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace cw
{

template <class To, class From> __host__ __device__ To bits_as(const From &from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy((void *)&to, (const void *)&from, sizeof to);
    return to;
}

template <class Part> __host__ __device__ int part_of(unsigned word, unsigned index)
{
    return Part(word >> (8 * sizeof(Part) * index));
}

// Adds the products of a's parts with b's bytes, from its byte `first` on.
template <class A, class B>
__device__ unsigned dot(unsigned a, unsigned b, unsigned first, unsigned sum)
{
    for (unsigned i = 0; i < 4 / sizeof(A); i++) {
        sum += part_of<A>(a, i) * part_of<B>(b, first + i);
    }
    return sum;
}

} // namespace cw

__device__ inline int __dp4a(int a, int b, int c)
{
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx940__) || \
    defined(__gfx942__) || defined(__gfx1030__)
    return __builtin_amdgcn_sdot4(a, b, c, false);
#elif defined(__GFX11__)
    return __builtin_amdgcn_sudot4(true, a, true, b, c, false);
#else
    return cw::dot<int8_t, int8_t>(a, b, 0, c);
#endif
}

__device__ inline unsigned __dp4a(unsigned a, unsigned b, unsigned c)
{
    return cw::dot<uint8_t, uint8_t>(a, b, 0, c);
}

#define CW_DOT_PRODUCTS(T, Half, Byte, Pair, Quad)                 \
    __device__ inline T __dp4a(Quad a, Quad b, T c)                \
    {                                                              \
        return __dp4a(cw::bits_as<T>(a), cw::bits_as<T>(b), c);    \
    }                                                              \
    __device__ inline T __dp2a_lo(T a, T b, T c)                   \
    {                                                              \
        return cw::dot<Half, Byte>(a, b, 0, c);                    \
    }                                                              \
    __device__ inline T __dp2a_hi(T a, T b, T c)                   \
    {                                                              \
        return cw::dot<Half, Byte>(a, b, 2, c);                    \
    }                                                              \
    __device__ inline T __dp2a_lo(Pair a, Quad b, T c)             \
    {                                                              \
        return __dp2a_lo(cw::bits_as<T>(a), cw::bits_as<T>(b), c); \
    }                                                              \
    __device__ inline T __dp2a_hi(Pair a, Quad b, T c)             \
    {                                                              \
        return __dp2a_hi(cw::bits_as<T>(a), cw::bits_as<T>(b), c); \
    }
CW_DOT_PRODUCTS(int, int16_t, int8_t, short2, char4)
CW_DOT_PRODUCTS(unsigned, uint16_t, uint8_t, ushort2, uchar4)
#undef CW_DOT_PRODUCTS

// On the host, HIP would take these as ints.
#define CW_EXTREMES(T)                  \
    __host__ inline T min(T a, T b)     \
    {                                   \
        return a < b || b != b ? a : b; \
    }                                   \
    __host__ inline T max(T a, T b)     \
    {                                   \
        return a > b || b != b ? a : b; \
    }
CW_EXTREMES(unsigned)
CW_EXTREMES(long)
CW_EXTREMES(unsigned long)
CW_EXTREMES(long long)
CW_EXTREMES(unsigned long long)
CW_EXTREMES(float)
CW_EXTREMES(double)
#undef CW_EXTREMES

// HIP would compare these pairs as doubles.
#define CW_EXTREMES(T, A, B)                              \
    __host__ __device__ inline T min(A a, B b)            \
    {                                                     \
        return min(static_cast<T>(a), static_cast<T>(b)); \
    }                                                     \
    __host__ __device__ inline T max(A a, B b)            \
    {                                                     \
        return max(static_cast<T>(a), static_cast<T>(b)); \
    }
#define CW_BOTH_ORDERS(T, Other) CW_EXTREMES(T, T, Other) CW_EXTREMES(T, Other, T)
CW_BOTH_ORDERS(unsigned, int)
CW_BOTH_ORDERS(unsigned long, long)
CW_BOTH_ORDERS(unsigned long long, long long)
CW_BOTH_ORDERS(double, float)
#undef CW_BOTH_ORDERS
#undef CW_EXTREMES

#define CW_EXTREMES(prefix, T)                         \
    __host__ __device__ inline T prefix##min(T a, T b) \
    {                                                  \
        return min(a, b);                              \
    }                                                  \
    __host__ __device__ inline T prefix##max(T a, T b) \
    {                                                  \
        return max(a, b);                              \
    }
CW_EXTREMES(u, unsigned)
CW_EXTREMES(ll, long long)
CW_EXTREMES(ull, unsigned long long)
#undef CW_EXTREMES
