/* Integer arithmetic, carry chains, logic and shifts (PTX ISA 9.7.1, 9.7.2, 9.7.8). */
#include "../harness/forms.cuh"

/* Two u64 operands would overflow a signed product. */
wide times(wide a, wide b)
{
    return (unsigned __int128)a * (unsigned __int128)b;
}

template <class T> Allowed if_divisible(wide a, wide b, bool remainder)
{
    return b == 0 || a / b > T::highest ? UNSPECIFIED : remainder ? a % b : a / b;
}

#define ARITHMETIC(T)                                             \
    OP2("add." #T, T, T, T, a + b);                               \
    OP2("sub." #T, T, T, T, a - b);                               \
    OP2("mul.lo." #T, T, T, T, times(a, b));                      \
    OP2("mul.hi." #T, T, T, T, times(a, b) >> T::width);          \
    OP3("mad.lo." #T, T, T, T, T, times(a, b) + c);               \
    OP3("mad.hi." #T, T, T, T, T, (times(a, b) >> T::width) + c); \
    OP2("div." #T, T, T, T, if_divisible<T>(a, b, false));        \
    OP2("rem." #T, T, T, T, if_divisible<T>(a, b, true));         \
    OP2("min." #T, T, T, T, a < b ? a : b);                       \
    OP2("max." #T, T, T, T, a > b ? a : b);                       \
    OP3("sad." #T, T, T, T, T, c + (a < b ? b - a : a - b))

#define SIGNS(T)                          \
    OP1("abs." #T, T, T, a < 0 ? -a : a); \
    OP1("neg." #T, T, T, -a)

#define WIDENING(T, W)                         \
    OP2("mul.wide." #T, W, T, T, times(a, b)); \
    OP3("mad.wide." #T, W, T, T, W, times(a, b) + c)

FORMS(arithmetic_16)
{
    ARITHMETIC(u16);
    ARITHMETIC(s16);
    SIGNS(s16);
    WIDENING(u16, u32);
    WIDENING(s16, s32);
}

FORMS(arithmetic_32)
{
    ARITHMETIC(u32);
    ARITHMETIC(s32);
    SIGNS(s32);
    WIDENING(u32, u64);
    WIDENING(s32, s64);
    OP2("add.sat.s32", s32, s32, s32, s32::clamp(a + b));
    OP2("sub.sat.s32", s32, s32, s32, s32::clamp(a - b));
    OP3("mad.hi.sat.s32", s32, s32, s32, s32, s32::clamp((a * b >> 32) + c));
}

FORMS(arithmetic_64)
{
    ARITHMETIC(u64);
    ARITHMETIC(s64);
    SIGNS(s64);
}

/* Field `index` of a packed value, extended as T's sign asks. */
template <class T> wide field(wide value, int index, int width)
{
    wide result = value >> index * width & ((1 << width) - 1);
    return T::lowest < 0 && result >> (width - 1) ? result - (1 << width) : result;
}

template <class T> wide times24(wide a, wide b)
{
    return field<T>(a, 0, 24) * field<T>(b, 0, 24);
}

template <class A, class B> wide dot(wide a, wide b, int count)
{
    wide sum = 0;
    for (int i = 0; i < count; i++) {
        sum += field<A>(a, i, 32 / count) * field<B>(b, i, 8);
    }
    return sum;
}

#define PRODUCTS_24(T)                                     \
    OP2("mul24.lo." #T, T, T, T, times24<T>(a, b));        \
    OP2("mul24.hi." #T, T, T, T, times24<T>(a, b) >> 16);  \
    OP3("mad24.lo." #T, T, T, T, T, times24<T>(a, b) + c); \
    OP3("mad24.hi." #T, T, T, T, T, (times24<T>(a, b) >> 16) + c)

#define DOTS(A, B)                                                     \
    OP3("dp4a." #A "." #B, s32, A, B, s32, dot<A, B>(a, b, 4) + c);    \
    OP3("dp2a.lo." #A "." #B, s32, A, B, s32, dot<A, B>(a, b, 2) + c); \
    OP3("dp2a.hi." #A "." #B, s32, A, B, s32, dot<A, B>(a, b >> 16, 2) + c)

FORMS(packed_products)
{
    PRODUCTS_24(u32);
    PRODUCTS_24(s32);
    OP3("mad24.hi.sat.s32", s32, s32, s32, s32, s32::clamp((times24<s32>(a, b) >> 16) + c));
    DOTS(u32, u32);
    DOTS(u32, s32);
    DOTS(s32, u32);
    DOTS(s32, s32);
}

/*
 * Checks a link's result and its carry out. The carry in is set from d first: `sum` may use it as
 * (d != 0). `read` is addc or subc, and so leaves the carry out as 1 or -1.
 */
#define LINK(T, U, set, link, read, sum)                   \
    ASM4(".reg ." #U " t; " set link, U, T, T, U, U, sum); \
    ASM4(".reg ." #U " t; " set link read "." #U " %0, 0, 0;", U, T, T, U, U, (sum) >> U::width)
#define ADD_LINK(T, U, link, sum) LINK(T, U, "add.cc." #U " t, %4, -1; ", link, " addc", sum)
#define SUB_LINK(T, U, link, sum) LINK(T, U, "sub.cc." #U " t, 0, %4; ", link, " subc", sum)
#define LOW(U) U::decode(times(a, b))
#define HIGH(U) U::decode(times(a, b) >> U::width)

#define CARRIES(T, U)                                                                     \
    ADD_LINK(T, U, "add.cc." #T " %0, %1, %2;", U::decode(a) + U::decode(b));             \
    ADD_LINK(T, U, "addc.cc." #T " %0, %1, %2;", U::decode(a) + U::decode(b) + (d != 0)); \
    SUB_LINK(T, U, "sub.cc." #T " %0, %1, %2;", U::decode(a) - U::decode(b));             \
    SUB_LINK(T, U, "subc.cc." #T " %0, %1, %2;", U::decode(a) - U::decode(b) - (d != 0)); \
    ADD_LINK(T, U, "mad.lo.cc." #T " %0, %1, %2, %3;", LOW(U) + c);                       \
    ADD_LINK(T, U, "mad.hi.cc." #T " %0, %1, %2, %3;", HIGH(U) + c);                      \
    ADD_LINK(T, U, "madc.lo.cc." #T " %0, %1, %2, %3;", LOW(U) + c + (d != 0));           \
    ADD_LINK(T, U, "madc.hi.cc." #T " %0, %1, %2, %3;", HIGH(U) + c + (d != 0));          \
    ASM3("add.cc." #T " %0, %3, %3; madc.hi." #T " %0, %1, %2, 0;", U, T, T, T,           \
         HIGH(U) + (U::decode(c) >> (U::width - 1)))

FORMS(carries_32)
{
    CARRIES(u32, u32);
    CARRIES(s32, u32);
    /* Against the ISA's text, but nvcc's own 128-bit division reads "no borrow" in this way. */
    ASM2(".reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 0, 0;", u32, u32, u32, a >= b);
    /* Only .cc writes the flag, and a link that is guarded off leaves it alone. */
    ASM2(".reg .u32 t; add.cc.u32 t, %1, %2; addc.u32 t, %1, %1; addc.u32 %0, 0, 0;", u32, u32, u32,
         (a + b) >> 32);
    ASM3(".reg .u32 t; setp.lt.s32 p, %3, 0; add.cc.u32 t, %1, %1; @p add.cc.u32 t, %2, %2; "
         "addc.u32 %0, 0, 0;",
         u32, u32, u32, s32, (c < 0 ? b : a) >> 31);
}

FORMS(carries_64)
{
    CARRIES(u64, u64);
    CARRIES(s64, u64);
}

int bit(wide value, wide position)
{
    return value >> position & 1;
}

wide at_most(wide value, wide limit)
{
    return value < limit ? value : limit;
}

#define LOGIC(T, U, S)                                                     \
    OP2("and." #T, T, T, T, a &b);                                         \
    OP2("or." #T, T, T, T, a | b);                                         \
    OP2("xor." #T, T, T, T, a ^ b);                                        \
    OP1("not." #T, T, T, ~a);                                              \
    OP1("cnot." #T, T, T, a == 0);                                         \
    OP2("shl." #T, T, T, bits, times(a, wide(1) << at_most(b, T::width))); \
    OP2("shr." #T, T, T, bits, a >> at_most(b, T::width));                 \
    OP2("shr." #U, U, U, bits, a >> at_most(b, T::width));                 \
    OP2("shr." #S, S, S, bits, a >> at_most(b, T::width))

#define PREDICATES(text, model)                                                                  \
    ASM2("setp.lt.s32 p, %1, 0; setp.lt.s32 q, %2, 0; " text " selp.u32 %0, 1, 0, p;", u32, s32, \
         s32, model)

FORMS(logic_and_shifts)
{
    LOGIC(b16, u16, s16);
    LOGIC(b32, u32, s32);
    LOGIC(b64, u64, s64);
    OP3("shf.l.clamp.b32", u32, u32, u32, bits, (b << 32 | a) << at_most(c, 32) >> 32);
    OP3("shf.l.wrap.b32", u32, u32, u32, bits, (b << 32 | a) << c % 32 >> 32);
    OP3("shf.r.clamp.b32", u32, u32, u32, bits, (b << 32 | a) >> at_most(c, 32));
    OP3("shf.r.wrap.b32", u32, u32, u32, bits, (b << 32 | a) >> c % 32);
    ASM3("lop3.b32 %0, %1, %2, %3, 0x96;", u32, u32, u32, u32, a ^ b ^ c);
    ASM3("lop3.b32 %0, %1, %2, %3, 0xca;", u32, u32, u32, u32, (a & b) | (~a & c));
    ASM3("lop3.b32 %0, %1, %2, %3, 0x1a;", u32, u32, u32, u32, ((a & b) | c) ^ a);
    ASM3("lop3.b32 %0, %1, %2, %3, 0x01;", u32, u32, u32, u32, ~(a | b | c));
    ASM3("lop3.b32 %0, %1, %2, %3, 0;", u32, u32, u32, u32, 0);
    ASM3("lop3.b32 %0, %1, %2, %3, 255;", u32, u32, u32, u32, -1);
    PREDICATES("and.pred p, p, q;", a < 0 && b < 0);
    PREDICATES("or.pred p, p, q;", a < 0 || b < 0);
    PREDICATES("xor.pred p, p, q;", (a < 0) != (b < 0));
    PREDICATES("not.pred p, q;", b >= 0);
    PREDICATES("mov.pred p, q;", b < 0);
    PREDICATES("@q mov.pred p, 0;", a < 0 && b >= 0);
    PREDICATES("@!p mov.pred p, -1;", 1);
}

/* The position of the highest bit that differs from the sign, or -1. */
int highest_bit(wide value)
{
    int position = -1;
    for (value = value < 0 ? ~value : value; value != 0; value >>= 1) {
        position++;
    }
    return position;
}

wide reversed(wide value, int width)
{
    wide result = 0;
    for (int i = 0; i < width; i++) {
        result = result << 1 | bit(value, i);
    }
    return result;
}

template <class T> wide extracted(wide a, wide position, wide length)
{
    position &= 255, length &= 255;
    int sign = T::lowest < 0 && length > 0 && bit(a, at_most(position + length, T::width) - 1);
    wide result = 0;
    for (int i = 0; i < T::width; i++) {
        result |= wide(i < length && position + i < T::width ? bit(a, position + i) : sign) << i;
    }
    return result;
}

wide ones(wide position, wide length)
{
    return position >= 64 ? 0 : ((wide(1) << at_most(length, 64 - position)) - 1) << position;
}

wide inserted(wide a, wide b, wide position, wide length)
{
    wide mask = ones(position & 255, length & 255);
    return (b & ~mask) | (times(a, wide(1) << at_most(position & 255, 64)) & mask);
}

int nth_set_bit(wide mask, int base, int offset)
{
    if (offset == 0) {
        return bit(mask, base) ? base : -1;
    }
    int remaining = abs(offset);
    for (int position = base; position >= 0 && position < 32; position += offset > 0 ? 1 : -1) {
        if (bit(mask, position) && --remaining == 0) {
            return position;
        }
    }
    return -1;
}

#define BIT_COUNTS(T)                                      \
    OP1("popc." #T, u32, T, __builtin_popcountll(a));      \
    OP1("clz." #T, u32, T, T::width - 1 - highest_bit(a)); \
    OP1("brev." #T, T, T, reversed(a, T::width));          \
    OP4("bfi." #T, T, T, T, bits, bits, inserted(a, b, c, d))

#define BIT_FIELDS(T)                                                                           \
    OP1("bfind." #T, u32, T, highest_bit(a));                                                   \
    OP1("bfind.shiftamt." #T, u32, T, highest_bit(a) < 0 ? -1 : T::width - 1 - highest_bit(a)); \
    OP3("bfe." #T, T, T, bits, bits, extracted<T>(a, b, c))

#define EXTENSIONS(T)                                                       \
    OP2("szext.clamp." #T, T, T, bits, extracted<T>(a, 0, at_most(b, 32))); \
    OP2("szext.wrap." #T, T, T, bits, extracted<T>(a, 0, b % 32))

FORMS(bit_fields)
{
    BIT_COUNTS(b32);
    BIT_COUNTS(b64);
    BIT_FIELDS(u32);
    BIT_FIELDS(s32);
    BIT_FIELDS(u64);
    BIT_FIELDS(s64);
    EXTENSIONS(u32);
    EXTENSIONS(s32);
    OP2("bmsk.clamp.b32", u32, bits, bits, ones(a, b));
    OP2("bmsk.wrap.b32", u32, bits, bits, ones(a % 32, b % 32));
    ASM3(".reg .b32 base, n; and.b32 base, %2, 31; bfe.s32 n, %3, 0, 5; fns.b32 %0, %1, base, n;",
         u32, u32, bits, bits, nth_set_bit(a, b % 32, field<s32>(c, 0, 5)));
}

wide permuted(wide a, wide b, wide selectors)
{
    wide result = 0;
    for (int i = 0; i < 4; i++) {
        int selector = selectors >> 4 * i & 15, byte = (b << 32 | a) >> 8 * (selector & 7) & 255;
        result |= wide(selector < 8 ? byte : byte < 128 ? 0 : 255) << 8 * i;
    }
    return result;
}

/* `table` holds the four selectors of a mode, the one for c = 0 lowest. */
#define PERMUTE(mode, table) \
    OP3("prmt.b32." mode, u32, u32, u32, u32, permuted(a, b, table >> 16 * (c & 3)))

FORMS(permutes_and_packing)
{
    OP3("prmt.b32", u32, u32, u32, u32, permuted(a, b, c));
    PERMUTE("f4e", 0x6543'5432'4321'3210);
    PERMUTE("b4e", 0x0123'7012'6701'5670);
    PERMUTE("rc8", 0x3333'2222'1111'0000);
    PERMUTE("ecl", 0x3333'3222'3211'3210);
    PERMUTE("ecr", 0x3210'2210'1110'0000);
    PERMUTE("rc16", 0x3232'1010'3232'1010);
    ASM2("mov.b32 %0, {%1, %2};", u32, u16, u16, b << 16 | a);
    ASM2("mov.b64 %0, {%1, %2};", u64, u32, u32, b << 32 | a);
    ASM4("mov.b64 %0, {%1, %2, %3, %4};", u64, u16, u16, u16, u16, d << 48 | c << 32 | b << 16 | a);
    ASM1("mov.b32 {_, %0}, %1;", u16, u32, a >> 16);
    ASM1("mov.b64 {%0, _}, %1;", u32, u64, a);
    ASM1(".reg .b16 h<4>; mov.b64 {h0, h1, h2, h3}, %1; mov.b32 %0, {h2, h1};", u32, u64,
         (a >> 32 & 0xffff) | (a & 0xffff0000));
    ASM1(".reg .b8 y<4>; mov.b32 {y0, y1, y2, y3}, %1; mov.b32 %0, {y3, y2, y1, y0};", u32, u32,
         __builtin_bswap32(a));
    OP1("mov.u16", u16, u16, a);
    OP1("mov.b16", u16, u16, a);
    OP1("mov.s32", s32, s32, a);
    OP1("mov.u64", u64, u64, a);
}

/* Constants invite folding and strength reduction, which have edges of their own. */
#define WITH(opcode, T, constant, model) ASM1(opcode "." #T " %0, %1, " #constant ";", T, T, model)
#define DIVIDE(T, constant)                                        \
    WITH("div", T, constant, if_divisible<T>(a, constant, false)); \
    WITH("rem", T, constant, if_divisible<T>(a, constant, true))

FORMS(immediates)
{
    DIVIDE(u32, 1);
    DIVIDE(u32, 7);
    DIVIDE(u32, 16);
    DIVIDE(u32, 0x80000001);
    DIVIDE(u32, 0);
    DIVIDE(s32, -1);
    DIVIDE(s32, 8);
    DIVIDE(s32, -3);
    DIVIDE(u16, 10);
    DIVIDE(s16, -4);
    DIVIDE(u64, 1000000007);
    DIVIDE(s64, -1);
    DIVIDE(s64, 4294967296);
    WITH("shl", b32, 0, a);
    WITH("shl", b32, 31, a % 2 << 31);
    WITH("shl", b32, 32, 0);
    WITH("shl", b16, 65536, 0);
    WITH("shl", b64, 64, 0);
    WITH("shr", u32, 33, 0);
    WITH("shr", s32, 200, a >> 31);
    WITH("shr", s16, 16, a >> 15);
    WITH("shr", s64, 64, a >> 63);
    WITH("add", s16, -32768, a - 32768);
    WITH("add", u32, 0b101, a + 5);
    WITH("add", u32, 017, a + 15);
    WITH("add", u32, 9U, a + 9);
    WITH("add", u32, WARP_SZ, a + 32);
    WITH("add", s32, (3 << 4) - 1, a + 47);
    WITH("and", b64, 0xFFFFFFFF00000000, a >> 32 << 32);
    WITH("xor", b16, -1, ~a);
    WITH("mul.lo", s64, -9223372036854775808, a % 2 * (wide(1) << 63));
    WITH("mul.hi", s32, -1840700269, a * -1840700269 >> 32);
    WITH("mul.hi", u32, -858993459, a * 0xcccccccd >> 32);
    WITH("min", u32, -2, at_most(a, 0xfffffffe));
    WITH("max", s16, -2, a > -2 ? a : -2);
    ASM1("sub.s32 %0, 5, %1;", s32, s32, 5 - a);
    ASM1("shl.b64 %0, 1, %1;", u64, bits, ones(a, 1));
    ASM1("mul.wide.s32 %0, %1, -4;", s64, s32, a * -4);
    ASM1("mul.wide.u16 %0, %1, -21845;", u32, u16, a * 0xaaab);
    ASM1("bfe.s32 %0, %1, 28, 8;", s32, s32, a >> 28);
    ASM1("bfe.s64 %0, %1, 5, 0;", s64, s64, 0);
    ASM2("bfi.b64 %0, %1, %2, 32, 32;", u64, u64, u64, inserted(a, b, 32, 32));
    ASM2("prmt.b32 %0, %1, %2, 0xc8f1;", u32, u32, u32, permuted(a, b, 0xc8f1));
    ASM2("shf.l.wrap.b32 %0, %1, %2, 32;", u32, u32, u32, b);
    ASM2("shf.r.clamp.b32 %0, %1, %2, 32;", u32, u32, u32, b);
}
