/*
 * CUDA's integer, half and bfloat16 intrinsics. What they become is nvcc's choice, so these reach
 * sequences of instructions that the other tables do not think of.
 */
#include "../harness/forms.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

FORMS(integer_intrinsics)
{
    CALL1(__ffs(a), s32, s32, __builtin_ffs(a));
    CALL1(__ffsll(a), s32, s64, __builtin_ffsll(a));
    CALL2(__hadd(int(a), int(b)), s32, s32, s32, (a + b) >> 1);
    CALL2(__urhadd(a, b), u32, u32, u32, (a + b + 1) >> 1);
    CALL3(__vimax3_s32_relu(a, b, c), s32, s32, s32, s32, wide(fmaxl(fmaxl(a, b), fmaxl(c, 0))));
}

template <class T> wide each_field(wide a, wide b, wide model(wide, wide))
{
    wide result = 0;
    for (int shift = 0; shift < 32; shift += T::width) {
        wide field = model(T::decode(a >> shift), T::decode(b >> shift));
        result |= (field & ((1 << T::width) - 1)) << shift;
    }
    return result;
}

/* The model is for one pair of fields, x and y. */
#define PACKED(function, T, model)       \
    CALL2(function(a, b), u32, u32, u32, \
          each_field<T>(a, b, [](wide x, wide y) -> wide { return model; }))

#define PACKED_INTRINSICS(n, U, S)           \
    PACKED(__vadd##n, U, x + y);             \
    PACKED(__vsub##n, U, x - y);             \
    PACKED(__vaddss##n, S, S::clamp(x + y)); \
    PACKED(__vaddus##n, U, U::clamp(x + y)); \
    PACKED(__vsubss##n, S, S::clamp(x - y)); \
    PACKED(__vsubus##n, U, U::clamp(x - y)); \
    PACKED(__vavgu##n, U, (x + y + 1) / 2);  \
    PACKED(__vhaddu##n, U, (x + y) / 2);     \
    PACKED(__vmaxs##n, S, x > y ? x : y);    \
    PACKED(__vminu##n, U, x < y ? x : y);    \
    PACKED(__vcmpeq##n, U, -(x == y));       \
    PACKED(__vcmpne##n, U, -(x != y));       \
    PACKED(__vcmpgts##n, S, -(x > y));       \
    PACKED(__vsetleu##n, U, x <= y)

FORMS(packed_intrinsics)
{
    PACKED_INTRINSICS(2, u16, s16);
    PACKED_INTRINSICS(4, u8, s8);
    PACKED(__vabsdiffu2, u16, x < y ? y - x : x - y);
    PACKED(__vabsdiffs2, s16, x < y ? y - x : x - y);
}

template <class T> __device__ auto as_number(uint16_t bits)
{
    if constexpr (std::is_same_v<T, f16>) {
        return __ushort_as_half(bits);
    } else {
        return __ushort_as_bfloat16(bits);
    }
}

/* The call sees the operands as x and y, of the C++ type. */
#define HALF_CALL(call, T, name, model)                                                 \
    FORM(#call, T, OPERANDS2(T, T), auto x = as_number<T>(a); auto y = as_number<T>(b); \
         result = __##name##_as_ushort(call), model)

#define HALF_INTRINSICS(T, name)                                                            \
    HALF_CALL(x + y, T, name, rounded<T>(op_add, rn, a, b));                                \
    HALF_CALL(x - y, T, name, rounded<T>(op_sub, rn, a, b));                                \
    HALF_CALL(x *y, T, name, rounded<T>(op_mul, rn, a, b));                                 \
    HALF_CALL(x / y, T, name, fabsl(b) < 0x1p126 ? within_ulps<T>(a / b, 1) : UNSPECIFIED); \
    HALF_CALL(x < y ? x : y, T, name, a < b ? a : b);                                       \
    HALF_CALL(__hmax(hrint(x), hfloor(y)), T, name, maximum(nearbyintl(a), floorl(b)));     \
    CALL1(__##name##_as_ushort(__double2##name(a)), T, f64, T::round(rn, a));               \
    CALL1(__##name##_as_ushort(__float2##name##_ru(a)), T, f32, T::round(rp, a));           \
    CALL1(__##name##_as_ushort(__int2##name##_rn(a)), T, s32, T::round(rn, a));             \
    CALL1(__##name##_as_ushort(__ll2##name##_rd(a)), T, s64, T::round(rm, a));              \
    CALL1(__##name##_as_ushort(hsqrt(as_number<T>(a))), T, T, within_ulps<T>(sqrtl(a), 1)); \
    CALL1(__##name##_as_ushort(hexp(as_number<T>(a))), T, T, within_ulps<T>(expl(a), 1));   \
    CALL1(__##name##_as_ushort(hlog(as_number<T>(a))), T, T, within_ulps<T>(logl(a), 1))

FORMS(half_intrinsics)
{
    HALF_INTRINSICS(f16, half);
    HALF_INTRINSICS(bf16, bfloat16);
}

/* The divisor's length varies, so that every path of the long division runs. */
#define WIDE_OPERANDS(T)                             \
    OPERANDS4(u64, u64, u64, u64)                    \
    const T x = (T)((unsigned __int128)a << 64 | b); \
    const T y = (T)((unsigned __int128)c << 64 | d) >> b % 128 | 1;
#define WIDE(T, expression) \
    FORM(#expression, u64, WIDE_OPERANDS(T), result = (expression), expression)

FORMS(integers_of_128_bits)
{
    WIDE(unsigned __int128, x / y);
    WIDE(unsigned __int128, x / y >> 64);
    WIDE(unsigned __int128, x % y);
    WIDE(unsigned __int128, x *y >> 64);
    WIDE(__int128, x / 2 / y);
    WIDE(__int128, x / 2 % y >> 64);
    WIDE(__int128, x < y);
}
