/* cvt and cvt.pack (PTX ISA 9.7.9.21, 9.7.9.22). */
#include "../harness/forms.cuh"

#define EACH_INTEGER(X, T) \
    X(u8, T);              \
    X(s8, T);              \
    X(u16, T);             \
    X(s16, T);             \
    X(u32, T);             \
    X(s32, T);             \
    X(u64, T);             \
    X(s64, T)

#define WRAP(D, A) OP1("cvt." #D "." #A, D, A, D::decode(a))
#define CLAMP(D, A) OP1("cvt.sat." #D "." #A, D, A, D::clamp(a))

FORMS(between_integers)
{
    EACH_INTEGER(WRAP, u8);
    EACH_INTEGER(WRAP, s8);
    EACH_INTEGER(WRAP, u16);
    EACH_INTEGER(WRAP, s16);
    EACH_INTEGER(WRAP, u32);
    EACH_INTEGER(WRAP, s32);
    EACH_INTEGER(WRAP, u64);
    EACH_INTEGER(WRAP, s64);
}

template <bool SIGNED, int WIDTH> wide packed(wide a, wide b, wide c)
{
    using Field = Integer<uint32_t, WIDTH, SIGNED, INT32>;
    const wide mask = (1 << WIDTH) - 1;
    return c << 2 * WIDTH | (Field::clamp(a) & mask) << WIDTH | (Field::clamp(b) & mask);
}

#define PACK(width)                                                                             \
    OP3("cvt.pack.sat.u" #width ".s32.b32", u32, s32, s32, u32, packed<false, width>(a, b, c)); \
    OP3("cvt.pack.sat.s" #width ".s32.b32", u32, s32, s32, u32, packed<true, width>(a, b, c))

FORMS(saturated_and_oversized_integers)
{
    CLAMP(u8, s8);
    CLAMP(s8, u8);
    CLAMP(u8, s16);
    CLAMP(s8, u16);
    CLAMP(u8, u32);
    CLAMP(s8, s32);
    CLAMP(u16, s8);
    CLAMP(u16, s32);
    CLAMP(s16, s32);
    CLAMP(s16, u16);
    CLAMP(s16, u64);
    CLAMP(u32, s16);
    CLAMP(u32, s32);
    CLAMP(s32, u32);
    CLAMP(u32, s64);
    CLAMP(u32, u64);
    CLAMP(s32, s64);
    CLAMP(s32, u64);
    CLAMP(u64, s32);
    CLAMP(u64, s64);
    CLAMP(s64, u64);
    OP2("cvt.pack.sat.u16.s32", u32, s32, s32, packed<false, 16>(a, b, 0));
    OP2("cvt.pack.sat.s16.s32", u32, s32, s32, packed<true, 16>(a, b, 0));
    PACK(8);
    PACK(4);
    PACK(2);
    /* A register that is wider than the type: the type alone decides on the extension (9.4.1). */
    OP1("cvt.s32.s8", s32, u32, s8::decode(a));
    OP1("cvt.s64.s32", s64, u64, s32::decode(a));
    OP1("cvt.u32.u16", u64, u64, u16::decode(a));
    OP1("cvt.s8.u32", u32, u32, s8::decode(a));
    OP1("cvt.u16.s8", u32, s8, u16::decode(a));
    OP1("cvt.s16.u32", u64, u32, s16::decode(a));
    OP1("cvt.rn.f32.s8", f32, u32, s8::decode(a));
    OP1("cvt.rzi.s8.f32", u32, f32, std::isnan(a) ? 0 : s8::clamp(a));
}

template <class D, class A> wide to_integer(Rounding mode, real a)
{
    if (std::isnan(a)) {
        return A::width == 64 || D::width == 64 ? D::decode(1ull << (D::width - 1)) : 0;
    }
    return D::clamp(round_to_integer(mode, a));
}

#define TO_INTEGER(mode, D, A) OP1("cvt." #mode "i." #D "." #A, D, A, to_integer<D, A>(mode, a))
#define TO_INTEGERS(D, A) EACH_ROUNDING(TO_INTEGER, D, A)

FORMS(f16_to_integers)
{
    EACH_INTEGER(TO_INTEGERS, f16);
}

FORMS(f32_to_integers)
{
    EACH_INTEGER(TO_INTEGERS, f32);
    OP1("cvt.rpi.ftz.s32.f32", s32, f32, to_integer<s32, f32>(rp, f32::flush(a)));
    OP1("cvt.rmi.ftz.s64.f32", s64, f32, to_integer<s64, f32>(rm, f32::flush(a)));
    OP1("cvt.rni.sat.u8.f32", u8, f32, to_integer<u8, f32>(rn, a));
}

FORMS(f64_to_integers)
{
    EACH_INTEGER(TO_INTEGERS, f64);
}

#define TO_FLOAT(mode, D, A) OP1("cvt." #mode "." #D "." #A, D, A, D::round(mode, a))
#define TO_FLOATS(A, D) EACH_ROUNDING(TO_FLOAT, D, A)

FORMS(integers_to_f16)
{
    EACH_INTEGER(TO_FLOATS, f16);
}

FORMS(integers_to_f32)
{
    EACH_INTEGER(TO_FLOATS, f32);
    OP1("cvt.rn.sat.f32.s32", f32, s32, saturated(a));
}

FORMS(integers_to_f64)
{
    EACH_INTEGER(TO_FLOATS, f64);
}

#define TO_WHOLE(mode, T) OP1("cvt." #mode "i." #T "." #T, T, T, round_to_integer(mode, a))

FORMS(between_floats)
{
    TO_FLOATS(f32, f16);
    TO_FLOATS(f64, f16);
    TO_FLOATS(f64, f32);
    EACH_ROUNDING(TO_WHOLE, f16);
    EACH_ROUNDING(TO_WHOLE, f32);
    EACH_ROUNDING(TO_WHOLE, f64);
    OP1("cvt.f32.f16", f32, f16, a);
    OP1("cvt.f32.bf16", f32, bf16, a);
    OP1("cvt.f64.f16", f64, f16, a);
    OP1("cvt.f64.f32", f64, f32, a);
    OP1("cvt.f32.f32", f32, f32, a);
}

template <class T> real finite_part(real a)
{
    return fabsl(a) > T::largest ? copysignl(T::largest, a) : a;
}

#define NARROW(mode, T, PAIR)                                                             \
    TO_FLOAT(mode, T, f32);                                                               \
    OP1("cvt." #mode ".relu." #T ".f32", T, f32, rectified(T::round(mode, a)));           \
    OP1("cvt." #mode ".satfinite." #T ".f32", T, f32, T::round(mode, finite_part<T>(a))); \
    OP2("cvt." #mode "." #PAIR ".f32", PAIR, f32, f32, T::round(mode, part ? a : b));     \
    OP2("cvt." #mode ".relu." #PAIR ".f32", PAIR, f32, f32, rectified(T::round(mode, part ? a : b)))

FORMS(modified_floats)
{
    NARROW(rn, f16, f16x2);
    NARROW(rz, f16, f16x2);
    NARROW(rn, bf16, bf16x2);
    NARROW(rz, bf16, bf16x2);
    OP1("cvt.sat.f16.f16", f16, f16, saturated(a));
    OP1("cvt.sat.f32.f32", f32, f32, saturated(a));
    OP1("cvt.sat.f64.f64", f64, f64, saturated(a));
    OP1("cvt.sat.f32.f16", f32, f16, saturated(a));
    OP1("cvt.rn.sat.f32.f64", f32, f64, saturated(f32::round(rn, a)));
    OP1("cvt.ftz.f32.f32", f32, f32, f32::flush(a));
    OP1("cvt.ftz.sat.f32.f32", f32, f32, saturated(f32::flush(a)));
    OP1("cvt.ftz.f64.f32", f64, f32, f32::flush(a));
    OP1("cvt.rz.ftz.f32.f64", f32, f64, f32::flush(f32::round(rz, a)));
    OP1("cvt.rmi.ftz.f32.f32", f32, f32, floorl(f32::flush(a)));
    OP1("cvt.rpi.ftz.f32.f32", f32, f32, ceill(f32::flush(a)));
    /* .ftz touches only the f32 side. */
    OP1("cvt.ftz.f32.f16", f32, f16, a);
    OP1("cvt.rp.ftz.f16.f32", f16, f32, f16::round(rp, f32::flush(a)));
}
