/* Fetches from texture objects. */
#pragma once

namespace __cw
{
/* The first of four channels, each cut to the size of T's elements. */
template <class T, class Channel> __CW_DEVICE T texel_of(const Channel (&channels)[4])
{
    typename elements<T>::type parts[elements<T>::count];
    for (int i = 0; i < elements<T>::count; i++) {
        parts[i] = channels[i];
    }
    return __builtin_bit_cast(T, parts);
}
} // namespace __cw

#define __CW_LIST(...) __VA_ARGS__

#define __CW_FETCH_AS(Channel, r, type, opcode, rest, ...)                                        \
    Channel channels[4];                                                                          \
    asm volatile(opcode ".v4." type rest ";"                                                      \
                 : "=" r(channels[0]), "=" r(channels[1]), "=" r(channels[2]), "=" r(channels[3]) \
                 : "l"(texture), __VA_ARGS__);                                                    \
    return __cw::texel_of<T>(channels)

#define __CW_FETCH_AT(name, parameters, arguments, opcode, rest, ...)                        \
    template <class T> __CW_DEVICE T name(cudaTextureObject_t texture, __CW_LIST parameters) \
    {                                                                                        \
        using element = typename __cw::elements<T>::type;                                    \
        if (std::is_floating_point<element>::value) {                                        \
            __CW_FETCH_AS(float, "f", "f32", opcode, rest, __VA_ARGS__);                     \
        }                                                                                    \
        if (std::is_signed<element>::value) {                                                \
            __CW_FETCH_AS(int, "r", "s32", opcode, rest, __VA_ARGS__);                       \
        }                                                                                    \
        __CW_FETCH_AS(unsigned, "r", "u32", opcode, rest, __VA_ARGS__);                      \
    }                                                                                        \
    template <class T>                                                                       \
    __CW_DEVICE void name(T *result, cudaTextureObject_t texture, __CW_LIST parameters)      \
    {                                                                                        \
        *result = name<T>(texture, __CW_LIST arguments);                                     \
    }

/* The operands after the texture are named, so that forms can add to them. */
#define __CW_FETCH(name, parameters, arguments, opcode, place, more, ...) \
    __CW_FETCH_AT(name, parameters, arguments, opcode,                    \
                  ".f32 {%0, %1, %2, %3}, [%4, {" place "}]" more, __VA_ARGS__)

#define __CW_FETCHES(name, parameters, arguments, geometry, place, ...)                      \
    __CW_FETCH(name, parameters, arguments, "tex." geometry, place, "", __VA_ARGS__)         \
    __CW_FETCH(name##Lod, (__CW_LIST parameters, float level), (__CW_LIST arguments, level), \
               "tex.level." geometry, place, ", %[level]", __VA_ARGS__, [level] "f"(level))

#define __CW_X [x] "f"(x)
#define __CW_XY __CW_X, [y] "f"(y)
#define __CW_XYZ __CW_XY, [z] "f"(z)
#define __CW_LAYER [layer] "r"(layer)

/* clang-format off */
__CW_FETCH_AT(tex1Dfetch, (int x), (x), "tex.1d", ".s32 {%0, %1, %2, %3}, [%4, {%5}]", "r"(x))
__CW_FETCHES(tex1D, (float x), (x), "1d", "%[x]", __CW_X)
__CW_FETCHES(tex2D, (float x, float y), (x, y), "2d", "%[x], %[y]", __CW_XY)
__CW_FETCHES(tex3D, (float x, float y, float z), (x, y, z), "3d", "%[x], %[y], %[z], %[z]", __CW_XYZ)
__CW_FETCHES(tex1DLayered, (float x, int layer), (x, layer), "a1d", "%[layer], %[x]",
             __CW_X, __CW_LAYER)
__CW_FETCHES(tex2DLayered, (float x, float y, int layer), (x, y, layer), "a2d",
             "%[layer], %[x], %[y], %[y]", __CW_XY, __CW_LAYER)
__CW_FETCHES(texCubemap, (float x, float y, float z), (x, y, z), "cube", "%[x], %[y], %[z], %[z]",
             __CW_XYZ)
__CW_FETCHES(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), "acube",
             "%[layer], %[x], %[y], %[z]", __CW_XYZ, __CW_LAYER)

__CW_FETCH(tex1DGrad, (float x, float dx, float dy), (x, dx, dy), "tex.grad.1d", "%5",
           ", {%6}, {%7}", __CW_X, "f"(dx), "f"(dy))
__CW_FETCH(tex2DGrad, (float x, float y, float2 dx, float2 dy), (x, y, dx, dy), "tex.grad.2d",
           "%5, %6", ", {%7, %8}, {%9, %10}", __CW_XY, "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y))
__CW_FETCH(tex3DGrad, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
           "tex.grad.3d", "%5, %6, %7, %7", ", {%8, %9, %10, %10}, {%11, %12, %13, %13}", __CW_XYZ,
           "f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z))

namespace __cw
{
__CW_FETCH(gather_red, (float x, float y), (x, y), "tld4.r.2d", "%5, %6", "", __CW_XY)
__CW_FETCH(gather_green, (float x, float y), (x, y), "tld4.g.2d", "%5, %6", "", __CW_XY)
__CW_FETCH(gather_blue, (float x, float y), (x, y), "tld4.b.2d", "%5, %6", "", __CW_XY)
__CW_FETCH(gather_alpha, (float x, float y), (x, y), "tld4.a.2d", "%5, %6", "", __CW_XY)
} // namespace __cw
/* clang-format on */

template <class T>
__CW_DEVICE T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0)
{
    switch (channel) {
    case 0: return __cw::gather_red<T>(texture, x, y);
    case 1: return __cw::gather_green<T>(texture, x, y);
    case 2: return __cw::gather_blue<T>(texture, x, y);
    default: return __cw::gather_alpha<T>(texture, x, y);
    }
}
