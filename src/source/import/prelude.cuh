/* What nvcc gives every program, and clang does not. The import includes this first. */
#pragma once

#include <assert.h>
#include <type_traits>

#undef __managed__
#define __managed__ __device__

/* Only device code is imported, so these need no bodies. */
#define CW_FOR_HOST(name)                                                                  \
    template <class A, class B>                                                            \
    __host__ typename std::enable_if<std::is_scalar<A>::value && std::is_scalar<B>::value, \
                                     decltype(A() + B())>::type name(A, B);
CW_FOR_HOST(min)
CW_FOR_HOST(max)
#undef CW_FOR_HOST

/* A kernel that uses one of these is not imported, but the others in its file are. */
#define CW_SURFACE(shape)                                                       \
    template <class T = void, class... A> __device__ T surf##shape##read(A...); \
    template <class T = void, class... A> __device__ void surf##shape##write(A...);
CW_SURFACE(1D)
CW_SURFACE(2D)
CW_SURFACE(3D)
CW_SURFACE(1DLayered)
CW_SURFACE(2DLayered)
CW_SURFACE(Cubemap)
CW_SURFACE(CubemapLayered)
#undef CW_SURFACE
