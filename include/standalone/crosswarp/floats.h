/* The floating-point intrinsics: directed rounding, conversions and fast approximations. */
#pragma once

#define __CW_UNARY(name, R, r, A, a, instruction)           \
    __CW_DEVICE R name(A x)                                 \
    {                                                       \
        R result;                                           \
        asm(instruction " %0, %1;" : "=" r(result) : a(x)); \
        return result;                                      \
    }

/* `mode` is CUDA's name for the rounding, and `ptx` is PTX's. */
#define __CW_ROUNDED(prefix, T, letter, mode, ptx)                              \
    __CW_IS(T prefix##add_##mode(T a, T b), __nvvm_add_##ptx##_##letter(a, b))  \
    __CW_IS(T prefix##sub_##mode(T a, T b), __nvvm_add_##ptx##_##letter(a, -b)) \
    __CW_IS(T prefix##mul_##mode(T a, T b), __nvvm_mul_##ptx##_##letter(a, b))  \
    __CW_IS(T prefix##div_##mode(T a, T b), __nvvm_div_##ptx##_##letter(a, b))  \
    __CW_IS(T prefix##rcp_##mode(T a), __nvvm_rcp_##ptx##_##letter(a))          \
    __CW_IS(T prefix##sqrt_##mode(T a), __nvvm_sqrt_##ptx##_##letter(a))

#define __CW_CONVERT(name, I, i, integer, F, f, floating, mode, ptx)                       \
    __CW_UNARY(__##F##2##name##_##mode, I, i, F, f, "cvt." #ptx "i." integer "." floating) \
    __CW_UNARY(__##name##2##F##_##mode, F, f, I, i, "cvt." #ptx "." floating "." integer)

#define __CW_CONVERT_INTEGERS(...)                        \
    __CW_CONVERT(int, int, "r", "s32", __VA_ARGS__)       \
    __CW_CONVERT(uint, unsigned, "r", "u32", __VA_ARGS__) \
    __CW_CONVERT(ll, long long, "l", "s64", __VA_ARGS__)  \
    __CW_CONVERT(ull, unsigned long long, "l", "u64", __VA_ARGS__)

#define __CW_ROUNDING(mode, ptx)                                                              \
    __CW_ROUNDED(__f, float, f, mode, ptx)                                                    \
    __CW_ROUNDED(__d, double, d, mode, ptx)                                                   \
    __CW_IS(float __fmaf_##mode(float a, float b, float c), __nvvm_fma_##ptx##_f(a, b, c))    \
    __CW_IS(double __fma_##mode(double a, double b, double c), __nvvm_fma_##ptx##_d(a, b, c)) \
    __CW_UNARY(__double2float_##mode, float, "f", double, "d", "cvt." #ptx ".f32.f64")        \
    __CW_CONVERT_INTEGERS(float, "f", "f32", mode, ptx)                                       \
    __CW_CONVERT_INTEGERS(double, "d", "f64", mode, ptx)

__CW_ROUNDING(rn, rn)
__CW_ROUNDING(rz, rz)
__CW_ROUNDING(rd, rm)
__CW_ROUNDING(ru, rp)

/* clang-format off */
__CW_IS(int __float_as_int(float a), __cw::bits_as<int>(a))
__CW_IS(unsigned __float_as_uint(float a), __cw::bits_as<unsigned>(a))
__CW_IS(float __int_as_float(int a), __cw::bits_as<float>(a))
__CW_IS(float __uint_as_float(unsigned a), __cw::bits_as<float>(a))
__CW_IS(long long __double_as_longlong(double a), __cw::bits_as<long long>(a))
__CW_IS(double __longlong_as_double(long long a), __cw::bits_as<double>(a))
__CW_IS(int __double2hiint(double a), __double_as_longlong(a) >> 32)
__CW_IS(int __double2loint(double a), __double_as_longlong(a))
__CW_IS(double __hiloint2double(int high, int low),
        __longlong_as_double((unsigned long long)high << 32 | (unsigned)low))

__CW_IS(float __saturatef(float a), __nvvm_saturate_f(a))
__CW_IS(float __frsqrt_rn(float a), 1 / __builtin_sqrt(a))
__CW_IS(float __fdividef(float a, float b), __nvvm_div_approx_f(a, b))
__CW_IS(float __sinf(float a), __nvvm_sin_approx_f(a))
__CW_IS(float __cosf(float a), __nvvm_cos_approx_f(a))
__CW_IS(float __tanf(float a), __fdividef(__sinf(a), __cosf(a)))
__CW_IS(void __sincosf(float a, float *sine, float *cosine),
        void((*sine = __sinf(a), *cosine = __cosf(a))))
#ifdef __CW_FAST_MATH
__CW_IS(float __log2f(float a), __nvvm_lg2_approx_ftz_f(a))
#else
__CW_IS(float __log2f(float a), __nvvm_lg2_approx_f(a))
#endif
__CW_IS(float __logf(float a), __log2f(a) * (float)M_LN2)
__CW_IS(float __log10f(float a), __log2f(a) * (float)(M_LN2 / M_LN10))
__CW_IS(float __expf(float a), __nvvm_ex2_approx_f(a * (float)M_LOG2E))
__CW_IS(float __exp10f(float a), __nvvm_ex2_approx_f(a * (float)(M_LN10 / M_LN2)))
__CW_IS(float __powf(float a, float b), __nvvm_ex2_approx_f(b * __log2f(a)))
__CW_UNARY(__tanhf, float, "f", float, "f", "tanh.approx.f32")
/* clang-format on */
