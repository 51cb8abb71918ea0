/* Statements that only compute. */
#include "fuzz/writer.h"

#define STATEMENT_FROM_TABLE(name, table)                                 \
    void name(cw_fuzz_writer *writer, const cw_fuzz_statement *statement) \
    {                                                                     \
        (void)statement;                                                  \
        CW_FUZZ_EMIT_ONE(writer, table);                                  \
    }

static const char *const integers[] = {
    "<add|sub|mul.lo>.s32 $W, $w, $v;",
    "<add.s32|sub.s32|xor.b32> $W, $W, $w;",
    "mad.<lo|lo|hi>.<s32|u32> $W, $w, $v, $W;",
    "mad.lo.s32 $W, $W, <3|33|0x01000193>, $w;",
    "<mul.hi|div|rem|min|max>.<s32|u32> $W, $w, $v;",
    "<div|rem>.<s32|u32> $W, $W, $u;",
    "shr.<s32|u32> t0, $u, <8|20|29|31>; <div|rem>.<s32|u32> $W, <$W|$W|gid|$y>, t0;",
    "dp4a.<s32|u32>.<s32|u32> $W, $W, <$W|$u|0x01010101|0x80808080|0xffffffff>, <0|$W>;",
    "<and|or|xor>.b32 $W, $w, $v;",
    "<shl.b32|shr.u32|shr.s32> $W, $w, <$k|$k|lane|$w>;",
    "<not.b32|neg.s32|abs.s32|popc.b32|clz.b32|brev.b32|bfind.u32|bfind.s32> $W, $w;",
    "bfe.<s32|u32> $W, $w, <$k|lane>, $k;",
    "bfi.b32 $W, $w, $W, <$k|lane>, $k;",
    "prmt.b32 $W, $w, $w, <$w|0x3210|0x5140|0x8b27>;",
    "shf.<l|r>.<wrap|clamp>.b32 $W, $w, $w, <$k|$w>;",
    "dp4a.<s32|u32>.<s32|u32> $W, $w, $w, $W;",
    "add.cc.u32 t0, $w, $w; addc.u32 $W, $W, t0;",
    "mov.b32 $W, <$u|$i|$k|$K|$w>;",
    "<min.u32|div.u32|mul.hi.u32> $W, warp, <$u|2>;",
    "selp.b32 $W, $v, $v, $p;",
    "@<|!>$p add.s32 $W, $W, $v;",
    "setp.<lt|ge|ne>.<s32|u32> $P, $w, $v;",
    "<and|or|xor>.pred $P, $p, $p;",
};
STATEMENT_FROM_TABLE(cw_fuzz_integer, integers)

static const char *const mixed_widths[] = {
    "<add.s64|sub.s64|mul.lo.s64|xor.b64|and.b64|or.b64> $L, $l, <$l|$l|$k|0x123456789abcdef>;",
    "<mul.hi|div|rem|min|max>.<s64|u64> $L, $l, <$l|$k|-1>;",
    "cvt.<s64.s32|u64.u32> a0, <$u|threads>; <div|rem>.<s64|u64> $L, $l, a0;",
    "cvt.<s64.s32|u64.u32> a0, $u; cvt.u64.u32 a1, <gid|$W>; <div|rem>.<s64|u64> $L, a1, a0;",
    "<shl.b64|shr.u64|shr.s64> $L, $l, <$k|63|64|id|$w>;",
    "mad.wide.<s32|u32> $L, $w, $v, $l;",
    "mul.wide.<s16|u16> $W, $h, $h;",
    "<add.s16|sub.s16|mul.lo.s16|xor.b16|and.b16> $H, $h, <$h|$k|0x7ff0>;",
    "<mul.hi|div|rem|min|max>.<s16|u16> $H, $h, <$h|$k>;",
    "<shl.b16|shr.u16|shr.s16> $H, $h, <$k|lane>;",
    "cvt.<s64.s32|u64.u32|s64.s8|u64.u16> $L, $w;",
    "cvt.<s32.s8|u32.u8|s32.s16|u32.u16|sat.s8.s32|sat.u8.s32|sat.u32.s32> $W, $w;",
    "cvt.<u32.u64|sat.s32.s64|sat.u32.s64> $W, $l;",
    "cvt.<u16.u32|sat.s16.s32|sat.u16.s32> $H, $w;",
    "cvt.<s32.s16|u32.u16|s32.s8> $W, $h;",
    "mov.b64 $L, {$w, $w};",
    "mov.b64 {t0, t1}, $l; xor.b32 $W, t0, t1;",
    "mov.b32 $W, {$h, $h};",
    "<popc|clz>.b64 $W, $l;",
    "brev.b64 $L, $l;",
    "selp.b64 $L, $l, $l, $p;",
    "selp.b16 $H, $h, $h, $p;",
};
STATEMENT_FROM_TABLE(cw_fuzz_mixed_widths, mixed_widths)

static const char *const floats[] = {
    "<add|sub|mul>$r$z<|||.sat>.f32 $F, $f, <$f|$f|0f3FC00000|0f3DCCCCCD|0f00400000>;",
    "<add|sub|mul>.f32 $F, $f, $f;",
    "fma$r$z.f32 $F, $f, $f, $f;",
    "div<$r|$r|.approx|.full>$z.f32 $F, $f, $f;",
    "<sqrt|rcp><$r|.approx>$z.f32 $F, $f;",
    "<ex2|lg2|sin|cos|rsqrt>.approx$z.f32 $F, $f;",
    "<min|max>$z<||.NaN>.f32 $F, $f, $f;",
    "<neg|abs>$z.f32 $F, $f;",
    "mov.f32 g0, $f;" CW_FUZZ_TIDY_F32("g0") "copysign.f32 $F, g0, $f;",
    "selp.f32 $F, $f, $f, $p;",
    "setp.<eq|ne|lt|le|gtu|geu|num>$z.f32 $P, $f, $f;",
    "<add|sub|mul|div>$r.f64 $D, $d, <$d|$d|0d3FF8000000000001>;",
    "fma$r.f64 $D, $d, $d, $d;",
    "<sqrt$r|rcp$r|neg|abs>.f64 $D, $d;",
    "<min|max>.f64 $D, $d, $d;",
    "setp.<eq|neu|lt|geu>.f64 $P, $d, $d;",
};
STATEMENT_FROM_TABLE(cw_fuzz_float, floats)

#define WHOLE ".<rni|rzi|rmi|rpi>"

static const char *const conversions[] = {
    "cvt$r.f32.<s32|u32|s16|u8> $F, $w;",
    "cvt$r.f32.<s64|u64> $F, $l;",
    "cvt$r.f64.<s32|u32> $D, $w;",
    "cvt$r.f64.<s64|u64> $D, $l;",
    "cvt" WHOLE "$z.<s32|u32|s16|u8>.f32 $W, $f;",
    "cvt" WHOLE ".<s64|u64>.f32 $L, $f;",
    "cvt" WHOLE ".<s32|u32>.f64 $W, $d;",
    "cvt" WHOLE ".<s64|u64>.f64 $L, $d;",
    "cvt" WHOLE "$z.f32.f32 $F, $f;",
    "cvt" WHOLE ".f64.f64 $D, $d;",
    "cvt$z.sat.f32.f32 $F, $f;",
    "cvt$r$z.f32.f64 $F, $d;",
    "cvt$z.f64.f32 $D, $f;",
    "mov.f32 g0, $f;" CW_FUZZ_TIDY_F32("g0") "<cvt$r.f16|cvt.rn.bf16|cvt.rz.bf16>.f32 $H, g0;",
    "cvt.f32.f16 $F, $h;",
    "mov.f32 g0, $f;" CW_FUZZ_TIDY_F32("g0") "mov.b32 $W, g0;",
    "mov.f64 e0, $d;" CW_FUZZ_TIDY_F64("e0") "mov.b64 $L, e0;",
    "mov.b32 $F, $w;",
};
STATEMENT_FROM_TABLE(cw_fuzz_conversion, conversions)

static const char *const uniforms[] = {
    "<add.s32|sub.s32|xor.b32|mul.lo.s32> $U, $u, <$u|$i|$k|$K>;",
    "<shr.u32|shl.b32|div.u32|rem.s32|min.s32> $U, $u, $k;",
    "and.b32 t0, $u, 1023; mad.wide.u32 a0, t0, 4, source; ld.global.u32 $U, [a0];",
};
STATEMENT_FROM_TABLE(cw_fuzz_uniform, uniforms)

/* Each finds an index in x. */
static const char *const index_uses[] = {
    "mov.b32 $Y, x;",
    "<add|sub>.s32 $Y, $y, <1|2|8>;",
    "mov.b32 $W, x;",
    "mad.lo.s32 $W, $W, 31, x;",
    "<div|rem>.<s32|u32> $W, x, <$k|$u>;",
    "setp.<lt|le|gt|eq>.<s32|u32> $P, x, <$k|$y|id>;",
    "add.s32 t0, x, <0x7ffffff0|0xfffffff0|$K|$u>; cvt.<s64.s32|u64.u32> $L, t0;",
    "add.s32 t0, x, <0x7ffffff0|0xfffffff0|$u>; mad.wide.<s32|u32> $L, t0, $k, $l;",
    "mad.lo.s32 t0, x, <0x8000000|0x10000001|$K>, $u; <shr.s32|shr.u32|div.s32> $W, t0, $k;",
};

void cw_fuzz_index_arithmetic(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    cw_fuzz_write_index(writer);
    CW_FUZZ_EMIT_ONE(writer, index_uses);
}
