/* int2, float4 and the like, with the alignments of the programming guide. */
#pragma once

#define __CW_MAKER(name, parameters, ...) \
    __CW_BOTH name make_##name parameters \
    {                                     \
        name vector = {__VA_ARGS__};      \
        return vector;                    \
    }

#define __CW_VECTOR(name, T, alignment, parameters, ...) \
    typedef struct __align__(alignment) name {           \
        T __VA_ARGS__;                                   \
    } name;                                              \
    __CW_MAKER(name, parameters, __VA_ARGS__)

#define __CW_VECTORS_BUT_3(name, T)                          \
    __CW_VECTOR(name##1, T, sizeof(T), (T x), x)             \
    __CW_VECTOR(name##2, T, 2 * sizeof(T), (T x, T y), x, y) \
    __CW_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, (T x, T y, T z, T w), x, y, z, w)

#define __CW_VECTORS(name, T)   \
    __CW_VECTORS_BUT_3(name, T) \
    __CW_VECTOR(name##3, T, sizeof(T), (T x, T y, T z), x, y, z)

#define __CW_LONG_VECTORS(name, T)                                    \
    __CW_VECTORS(name, T)                                             \
    __CW_VECTOR(name##4_16a, T, 16, (T x, T y, T z, T w), x, y, z, w) \
    __CW_VECTOR(name##4_32a, T, 32, (T x, T y, T z, T w), x, y, z, w)

__CW_VECTORS(char, signed char)
__CW_VECTORS(uchar, unsigned char)
__CW_VECTORS(short, short)
__CW_VECTORS(ushort, unsigned short)
__CW_VECTORS(int, int)
__CW_VECTORS_BUT_3(uint, unsigned)
__CW_MAKER(uint3, (unsigned x, unsigned y, unsigned z), x, y, z)
__CW_VECTORS(float, float)
__CW_LONG_VECTORS(long, long)
__CW_LONG_VECTORS(ulong, unsigned long)
__CW_LONG_VECTORS(longlong, long long)
__CW_LONG_VECTORS(ulonglong, unsigned long long)
__CW_LONG_VECTORS(double, double)

__CW_BOTH struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    struct cudaExtent extent = {width, height, depth};
    return extent;
}

__CW_BOTH struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    struct cudaPos position = {x, y, z};
    return position;
}

__CW_BOTH struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width,
                                                    size_t height)
{
    struct cudaPitchedPtr pointer = {start, pitch, width, height};
    return pointer;
}

#ifdef __cplusplus
namespace __cw
{
/* The elements of a vector, or of a number taken as a vector of one. */
template <class T, class = void> struct elements {
    using type = T;
    enum { count = 1 };
};

template <class T> struct elements<T, decltype(void(T::x))> {
    using type = decltype(T::x);
    enum { count = sizeof(T) / sizeof(type) };
};
} // namespace __cw
#endif
