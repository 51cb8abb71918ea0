// The intrinsics that work on the halves or bytes of a word. Include runtime.h.
#pragma once

#include <limits>

namespace cw
{

template <class Part> __device__ int saturated(int value)
{
    return min(max(value, int(std::numeric_limits<Part>::min())),
               int(std::numeric_limits<Part>::max()));
}

template <class Part, class Operation>
__device__ unsigned each_part(unsigned x, unsigned y, Operation operation)
{
    unsigned result = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++) {
        std::make_unsigned_t<Part> part = operation(part_of<Part>(x, i), part_of<Part>(y, i));
        result |= unsigned(part) << (8 * sizeof(Part) * i);
    }
    return result;
}

template <class Part> __device__ unsigned sum_of_differences(unsigned x, unsigned y)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++) {
        sum += abs(part_of<Part>(x, i) - part_of<Part>(y, i));
    }
    return sum;
}

} // namespace cw

// clang-format off
#define CW_ONE_WIDTH(name, Type, result) \
    __device__ inline unsigned name(unsigned x, unsigned y) \
    { \
        using Part = Type; \
        return cw::each_part<Part>(x, y, [](int a, int b) { return result; }); \
    }
#define CW_SIGNED(name, result) \
    CW_ONE_WIDTH(name##2, int16_t, result) CW_ONE_WIDTH(name##4, int8_t, result)
#define CW_UNSIGNED(name, result) \
    CW_ONE_WIDTH(name##2, uint16_t, result) CW_ONE_WIDTH(name##4, uint8_t, result)
#define CW_BOTH(name, result) CW_SIGNED(name##s, result) CW_UNSIGNED(name##u, result)
#define CW_COMPARISON(kind, name, truth) \
    kind(__vset##name, (truth)) kind(__vcmp##name, -(truth))

CW_UNSIGNED(__vadd, a + b)
CW_UNSIGNED(__vsub, a - b)
CW_SIGNED(__vaddss, cw::saturated<Part>(a + b))
CW_SIGNED(__vsubss, cw::saturated<Part>(a - b))
CW_UNSIGNED(__vaddus, cw::saturated<Part>(a + b))
CW_UNSIGNED(__vsubus, cw::saturated<Part>(a - b))
CW_UNSIGNED(__vhaddu, (a + b) >> 1)
CW_BOTH(__vavg, (a + b + (a + b >= 0)) >> 1)
CW_BOTH(__vabsdiff, abs(a - b))
CW_BOTH(__vmin, min(a, b))
CW_BOTH(__vmax, max(a, b))
CW_COMPARISON(CW_UNSIGNED, eq, a == b)
CW_COMPARISON(CW_UNSIGNED, ne, a != b)
CW_COMPARISON(CW_BOTH, lt, a < b)
CW_COMPARISON(CW_BOTH, le, a <= b)
CW_COMPARISON(CW_BOTH, gt, a > b)
CW_COMPARISON(CW_BOTH, ge, a >= b)

#define CW_THE_REST(n, Signed, Unsigned) \
    __device__ inline unsigned __vneg##n(unsigned x) { return __vsub##n(0, x); } \
    __device__ inline unsigned __vnegss##n(unsigned x) { return __vsubss##n(0, x); } \
    __device__ inline unsigned __vabs##n(unsigned x) { return __vabsdiffs##n(x, 0); } \
    __device__ inline unsigned __vabsss##n(unsigned x) { return __vmaxs##n(x, __vnegss##n(x)); } \
    __device__ inline unsigned __vsads##n(unsigned x, unsigned y) \
    { return cw::sum_of_differences<Signed>(x, y); } \
    __device__ inline unsigned __vsadu##n(unsigned x, unsigned y) \
    { return cw::sum_of_differences<Unsigned>(x, y); }
CW_THE_REST(2, int16_t, uint16_t)
CW_THE_REST(4, int8_t, uint8_t)
// clang-format on

#undef CW_ONE_WIDTH
#undef CW_SIGNED
#undef CW_UNSIGNED
#undef CW_BOTH
#undef CW_COMPARISON
#undef CW_THE_REST
