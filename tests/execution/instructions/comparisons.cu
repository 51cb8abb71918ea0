/* setp, set, selp, slct and guards (PTX ISA 9.7.6, 9.7.7). */
#include "../harness/forms.cuh"

#define EQUALITIES(X, T) \
    X("eq", T, a == b);  \
    X("ne", T, a<b || a> b)
#define ORDERS(X, T)    \
    EQUALITIES(X, T);   \
    X("lt", T, a < b);  \
    X("le", T, a <= b); \
    X("gt", T, a > b);  \
    X("ge", T, a >= b)
#define UNSIGNED_ORDERS(X, T) \
    ORDERS(X, T);             \
    X("lo", T, a < b);        \
    X("ls", T, a <= b);       \
    X("hi", T, a > b);        \
    X("hs", T, a >= b)
#define FLOAT_ORDERS(X, T)                \
    ORDERS(X, T);                         \
    X("equ", T, !(a < b || a > b));       \
    X("neu", T, a != b);                  \
    X("ltu", T, !(a >= b));               \
    X("leu", T, !(a > b));                \
    X("gtu", T, !(a <= b));               \
    X("geu", T, !(a < b));                \
    X("num", T, !std::isunordered(a, b)); \
    X("nan", T, std::isunordered(a, b))

#define SETP(order, T, model) \
    ASM2("setp." order "." #T " p, %1, %2; selp.u16 %0, 1, 0, p;", u16, T, T, model)

FORMS(integer_predicates)
{
    EQUALITIES(SETP, b16);
    EQUALITIES(SETP, b32);
    EQUALITIES(SETP, b64);
    ORDERS(SETP, s16);
    ORDERS(SETP, s32);
    ORDERS(SETP, s64);
    UNSIGNED_ORDERS(SETP, u16);
    UNSIGNED_ORDERS(SETP, u32);
    UNSIGNED_ORDERS(SETP, u64);
    ASM1("setp.lt.u32 p, %1, -2; selp.s32 %0, -1, 0, p;", s32, u32, -(a < 0xfffffffe));
    ASM1("setp.eq.s16 p, %1, -1; selp.s32 %0, -1, 0, p;", s32, s16, -(a == -1));
}

#define SETP_FLUSHED(T)                            \
    SETP("eq.ftz", T, T::flush(a) == T::flush(b)); \
    SETP("lt.ftz", T, T::flush(a) < T::flush(b));  \
    SETP("gtu.ftz", T, !(T::flush(a) <= T::flush(b)))

FORMS(float_predicates)
{
    FLOAT_ORDERS(SETP, f16);
    FLOAT_ORDERS(SETP, f32);
    FLOAT_ORDERS(SETP, f64);
    SETP_FLUSHED(f16);
    SETP_FLUSHED(f32);
}

#define SET(order, T, model) OP2("set." order "." #T "." #T, T, T, T, model)
#define SETP_PAIR(order, T, model)                                                      \
    ASM2(".reg .b16 l, h; setp." order "." #T                                           \
         " p|q, %1, %2; selp.b16 l, 1, 0, p; selp.b16 h, 1, 0, q; mov.b32 %0, {l, h};", \
         u16x2, T, T, model)

FORMS(comparison_values)
{
    FLOAT_ORDERS(SET, f32);
    FLOAT_ORDERS(SET, f16);
    FLOAT_ORDERS(SET, f16x2);
    ORDERS(SETP_PAIR, f16x2);
    OP2("set.lt.u32.s16", u32, s16, s16, -(a < b));
    OP2("set.hs.s32.u64", s32, u64, u64, -(a >= b));
    OP2("set.ne.f32.b32", f32, u32, u32, a != b);
    OP2("set.gtu.u32.f64", u32, f64, f64, -!(a <= b));
    OP2("set.eq.ftz.s32.f32", s32, f32, f32, -(f32::flush(a) == f32::flush(b)));
    OP2("set.le.f16.s32", f16, s32, s32, a <= b);
    OP2("set.gt.f16.f32", f16, f32, f32, a > b);
    OP2("set.ge.u16.f16", u16, f16, f16, -(a >= b));
    OP2("set.lt.s32.f16", s32, f16, f16, -(a < b));
    OP2("set.neu.u32.f16x2", u16x2, f16x2, f16x2, -(a != b));
}

/* Each starts with q = (c < 0). */
#define GIVEN_Q(text, T, ...) ASM3("setp.lt.s32 q, %3, 0; " text, T, T, T, s32, __VA_ARGS__)
#define BOTH_RESULTS(text, first, second)               \
    GIVEN_Q(text " selp.u32 %0, 1, 0, p;", s32, first); \
    GIVEN_Q(text " selp.u32 %0, 1, 0, q;", s32, second)

#define SELECTIONS(T)                                        \
    GIVEN_Q("selp." #T " %0, %1, %2, q;", T, c < 0 ? a : b); \
    OP3("slct." #T ".s32", T, T, T, s32, c >= 0 ? a : b)

FORMS(combinations_and_selections)
{
    BOTH_RESULTS("setp.lt.s32 p|q, %1, %2;", a < b, a >= b);
    BOTH_RESULTS("setp.lt.and.s32 p|q, %1, %2, q;", a < b && c < 0, a >= b && c < 0);
    BOTH_RESULTS("setp.lt.or.s32 p|q, %1, %2, !q;", a < b || c >= 0, a >= b || c >= 0);
    BOTH_RESULTS("setp.lt.xor.s32 p|q, %1, %2, q;", (a < b) != (c < 0), (a >= b) != (c < 0));
    ASM2("setp.lt.f32 _|q, %1, %2; selp.u32 %0, 1, 0, q;", u32, f32, f32, !(a < b));
    GIVEN_Q("set.gt.or.f32.f32 %0, %1, %2, !q;", f32, a > b || c >= 0);
    GIVEN_Q("set.gt.and.f16x2.f16x2 %0, %1, %2, q;", f16x2, a > b && c < 0);
    GIVEN_Q(".reg .s32 t; mov.s32 t, %1; @q add.s32 t, t, %2; @!q neg.s32 t, t; mov.s32 %0, t;",
            s32, c < 0 ? a + b : -a);
    SELECTIONS(b16);
    SELECTIONS(s16);
    SELECTIONS(b32);
    SELECTIONS(u32);
    SELECTIONS(b64);
    SELECTIONS(u64);
    SELECTIONS(s64);
    SELECTIONS(f32);
    SELECTIONS(f64);
    OP3("slct.u64.f32", u64, u64, u64, f32, c >= 0 ? a : b);
    OP3("slct.ftz.u32.f32", u32, u32, u32, f32, f32::flush(c) >= 0 ? a : b);
}
