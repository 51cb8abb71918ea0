/* Reads and writes of surface objects. The x coordinate counts bytes. */
#pragma once

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

/* A texel is in the words %0 to %3, and the surface is %4. */
#define __CW_SURFACE_LOAD(form, texel, place, ...)                                \
    asm volatile("suld.b." form " " texel ", [%4, {" place "}];"                  \
                 : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3]) \
                 : "l"(surface), __VA_ARGS__                                      \
                 : "memory")
#define __CW_SURFACE_STORE(form, texel, place, ...)                                              \
    asm volatile("sust.b." form " [%4, {" place "}], " texel ";" ::"r"(words[0]), "r"(words[1]), \
                 "r"(words[2]), "r"(words[3]), "l"(surface), __VA_ARGS__                         \
                 : "memory")

#define __CW_SURFACE_SIZES(ACCESS, geometry, mode, ...)                               \
    switch (sizeof(T)) {                                                              \
    case 1: ACCESS(geometry ".b8" mode, "{%0}", __VA_ARGS__); break;                  \
    case 2: ACCESS(geometry ".b16" mode, "{%0}", __VA_ARGS__); break;                 \
    case 4: ACCESS(geometry ".b32" mode, "{%0}", __VA_ARGS__); break;                 \
    case 8: ACCESS(geometry ".v2.b32" mode, "{%0, %1}", __VA_ARGS__); break;          \
    default: ACCESS(geometry ".v4.b32" mode, "{%0, %1, %2, %3}", __VA_ARGS__); break; \
    }

#define __CW_SURFACE_MODES(ACCESS, geometry, ...)                             \
    static_assert(16 % sizeof(T) == 0, "a texel has 1, 2, 4, 8 or 16 bytes"); \
    if (mode == cudaBoundaryModeZero) {                                       \
        __CW_SURFACE_SIZES(ACCESS, geometry, ".zero", __VA_ARGS__)            \
    } else if (mode == cudaBoundaryModeClamp) {                               \
        __CW_SURFACE_SIZES(ACCESS, geometry, ".clamp", __VA_ARGS__)           \
    } else {                                                                  \
        __CW_SURFACE_SIZES(ACCESS, geometry, ".trap", __VA_ARGS__)            \
    }

#define __CW_SURFACE_PLACE(parameters)                 \
    cudaSurfaceObject_t surface, __CW_LIST parameters, \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define __CW_SURFACE(name, parameters, arguments, ...)                                       \
    template <class T> __CW_DEVICE void name##read(T *texel, __CW_SURFACE_PLACE(parameters)) \
    {                                                                                        \
        unsigned words[4] = {};                                                              \
        __CW_SURFACE_MODES(__CW_SURFACE_LOAD, __VA_ARGS__)                                   \
        __builtin_memcpy(texel, words, sizeof(T));                                           \
    }                                                                                        \
    template <class T> __CW_DEVICE T name##read(__CW_SURFACE_PLACE(parameters))              \
    {                                                                                        \
        T texel;                                                                             \
        name##read(&texel, surface, __CW_LIST arguments, mode);                              \
        return texel;                                                                        \
    }                                                                                        \
    template <class T> __CW_DEVICE void name##write(T texel, __CW_SURFACE_PLACE(parameters)) \
    {                                                                                        \
        unsigned words[4] = {};                                                              \
        __builtin_memcpy(words, &texel, sizeof(T));                                          \
        __CW_SURFACE_MODES(__CW_SURFACE_STORE, __VA_ARGS__)                                  \
    }

/* clang-format off */
__CW_SURFACE(surf1D, (int x), (x), "1d", "%5", "r"(x))
__CW_SURFACE(surf2D, (int x, int y), (x, y), "2d", "%5, %6", "r"(x), "r"(y))
__CW_SURFACE(surf3D, (int x, int y, int z), (x, y, z), "3d", "%5, %6, %7, %7",
             "r"(x), "r"(y), "r"(z))
__CW_SURFACE(surf1DLayered, (int x, int layer), (x, layer), "a1d", "%6, %5", "r"(x), "r"(layer))
__CW_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer), "a2d", "%7, %5, %6, %6",
             "r"(x), "r"(y), "r"(layer))
/* clang-format on */
