/* Conditions and indexes: the values whose shape across a warp a compiler tries to know. */
#include <string.h>

#include "fuzz/writer.h"

/* Sets t0 to a power of two below 256, which most often is uniform. */
#define ONE_BIT "and.b32 t0, <$u|$u|$i>, 7; shl.b32 t0, 1, t0;"

static const char *const block_conditions[] = {
    "and.b32 t0, $u, <1|2|4|3>; setp.<eq|ne>.u32 q0, t0, 0;",
    "setp.<eq|ne|lt|le|gt|ge>.<s32|u32> q0, $u, <$u|$k|$K>;",
    "setp.<eq|ne|lt|le|gt|ge>.u32 q0, <block|$i>, <0|1|2>;",
    "xor.b32 t0, $i, salt; and.b32 t0, t0, 1; setp.eq.u32 q0, t0, 0;",
};

static const char *const warp_conditions[] = {
    "setp.<eq|ne|lt|le|gt|ge>.u32 q0, warp, <0|1|2>;",
    "setp.<lt|ge>.<s32|u32> q0, id, <32|64|128>;",
    "add.s32 t0, warp, <$i|$u>; and.b32 t0, t0, 1; setp.eq.u32 q0, t0, 0;",
    "and.b32 t0, id, <32|64|96>; setp.<eq|ne>.u32 q0, t0, 0;",
};

static const char *const lane_conditions[] = {
    "setp.<eq|ne|lt|le|gt|ge>.<s32|u32> q0, <id|gid|tx|ty|lane|$y>, <0|$k|$k|$i|40|100>;",
    "sub.s32 t0, total, $k; setp.<lt|ge>.<s32|u32> q0, gid, t0;",
    "and.b32 t0, $u, 63; setp.<eq|ne|lt|le|gt|ge>.<s32|u32> q0, <id|gid|tx>, t0;",
    "and.b32 t0, <id|$w|$W>, <1|2|3|4|8|16>; setp.<eq|ne>.u32 q0, t0, 0;",
    "rem.u32 t0, <id|$W>, <2|3|5>; setp.<eq|ne>.u32 q0, t0, 0;",
    "setp.<lt|ge>.<s32|u32> q0, $W, $w;",
    "setp.<lt|ge>.<s64|u64> q0, $l, $l;",
    "setp.<lt|ge>.<s16|u16> q0, $h, $h;",
    "setp.<lt|ge|ltu|geu|ne|equ|nan>.f32 q0, $f, <$f|0f00000000|0f41200000>;",
    "<mov|not>.pred q0, $p;",
    "setp.<lt|ge>.u32 q1, tx, $k; setp.<lt|ge>.<and|or|xor>.u32 q0, <ty|lane>, <1|3|20>, q1;",
    CW_FUZZ_NEAR_TOTAL "setp.<lt|lt|ge>.<s32|u32> q0, gid, t0;",
    CW_FUZZ_NEAR_TOTAL "add.s32 t1, gid, <$k|$i|-1>; setp.<lt|le|ge>.<s32|u32> q0, t1, t0;",
    CW_FUZZ_NEAR_TOTAL "add.s32 t1, gid, <1|-1|-33>; setp.ge.s32 q1, t1, 0;"
                       "setp.lt.and.s32 q0, t1, t0, q1;",
    ONE_BIT "and.b32 t0, <id|gid|tx>, t0; setp.<eq|ne>.u32 q0, t0, 0;",
    ONE_BIT "xor.b32 t0, id, t0; setp.<gt|le>.<s32|u32> q0, t0, <id|id|threads>;",
    "mov.b32 t1, <id|$W>; xor.b32 t0, t1, <$k|64|$K>; setp.<lt|le|gt|ge>.<s32|u32> q0, t0, t1;",
    "<and|xor>.b32 t0, gid, $u; setp.<eq|lt|gt>.<s32|u32> q0, t0, <gid|0|$u>;",
    /* These wrap round in the middle of a warp. */
    "sub.s32 t0, id, $k; setp.<lt|ge>.u32 q0, t0, <$k|40>;",
    "add.s32 t0, id, <0x7ffffff0|0x7fffffd5>; setp.<lt|gt>.s32 q0, t0, <0|$K>;",
    "cvt.u16.u32 s0, id; add.s16 s0, s0, <32750|-20>; setp.<lt|gt>.<s16|u16> q0, s0, 5;",
    "cvt.u64.u32 a0, gid; sub.s64 a0, a0, $k; setp.<lt|ge>.<s64|u64> q0, a0, $k;",
};

void cw_fuzz_write_condition(cw_fuzz_writer *writer, cw_fuzz_level level)
{
    if (level == CW_FUZZ_BLOCK) {
        CW_FUZZ_EMIT_ONE(writer, block_conditions);
    } else if (level == CW_FUZZ_WARP) {
        CW_FUZZ_EMIT_ONE(writer, warp_conditions);
    } else {
        CW_FUZZ_EMIT_ONE(writer, lane_conditions);
    }
}

const char *cw_fuzz_write_guard(cw_fuzz_writer *writer)
{
    if (cw_random_chance(&writer->random, 80)) {
        return "";
    }
    cw_fuzz_write_condition(writer, cw_random_below(&writer->random, CW_FUZZ_FREE + 1));
    return "@<|!>q0";
}

static const char *const unsigned_indexes[] = {
    "mov.b32 x, <gid|gid|id|tx|ty|lane>;",
    "add.s32 x, <gid|id|tx>, <$k|$i>;",
    "mad.lo.s32 x, <gid|id>, <2|3|4|8>, <0|1|$i>;",
    "shl.b32 x, <gid|id|tx>, <1|2|3>;",
    "sub.s32 x, total, <gid|id>;",
    "xor.b32 x, <gid|id>, $k;",
    "and.b32 t0, $u, 63; <add.s32|xor.b32|or.b32> x, id, t0;",
    (ONE_BIT "<xor|xor|and|or>.b32 x, <gid|id|tx>, t0;"),
    (ONE_BIT "sub.s32 t0, t0, 1; <xor|and>.b32 x, <gid|id>, t0;"),
    (ONE_BIT "sub.s32 t0, t0, 1; and.b32 t1, id, t0; shl.b32 x, id, 1; sub.s32 x, x, t1;"),
    "and.b32 x, <gid|id>, $u;",
    ("and.b32 t0, $u, 255; add.s32 t0, t0, 1; add.s32 x, <gid|tx>, <0|$i|$k>; "
     "<div|rem|min|max>.<u32|s32> x, x, t0;"),
    "and.b32 t0, $u, 63; add.s32 t0, t0, 1; <div|rem>.<u32|s32> x, <gid|id>, t0;",
    "mad.lo.s32 x, ty, <16|32|33|40>, tx;",
    "and.b32 t0, $u, 63; and.b32 t1, $i, 7; add.s32 t1, t1, ty; mad.lo.s32 x, t1, t0, tx;",
    "mad.lo.s32 x, tx, <16|17|32>, ty;",
    "and.b32 t0, $i, 7; mad.lo.s32 x, t0, threads, id;",
    "<shr.u32|shr.s32> x, <gid|id>, <1|2|4|5|6>;",
    "and.b32 x, <gid|id>, <3|7|15|31|63|0xfe|0xffffffe0|0xfffffff8>;",
    "<div|rem>.<u32|s32> x, <gid|id>, <$k|threads>;",
    "div.u32 t0, gid, 24; rem.u32 t1, gid, 24; mad.lo.s32 x, t0, <24|25|32>, t1;",
    "<min|max>.<s32|u32> x, gid, <$k|50>;",
    "and.b32 x, <$u|$i>, 255;",
    "and.b32 x, $W, <31|1023>;",
    "add.s32 t0, id, <100|230|250>; <and.b32 x, t0, 255|cvt.u32.u8 x, t0>;",
    "cvt.u16.u32 s0, gid; add.s16 s0, s0, <-9|-40|32750>; cvt.u32.u16 x, s0;",
};

static const char *const signed_indexes[] = {
    "mov.b32 x, $y;",
    "sub.s32 x, <gid|id|tx>, <$k|$i>;",
    "<neg.s32|not.b32> x, <gid|id>;",
    "sub.s32 t0, id, $k; <shr.s32 x, t0, 2|div.s32 x, t0, 4|rem.s32 x, t0, 8>;",
    "add.s32 t0, id, <100|120|250>; <cvt.s32.s8 x, t0|bfe.s32 x, t0, 0, 8>;",
    "cvt.u16.u32 s0, gid; add.s16 s0, s0, <-9|32750|32700>; cvt.s32.s16 x, s0;",
    "add.s32 t0, id, 32750; shl.b32 t0, t0, 16; shr.s32 x, t0, 16;",
};

bool cw_fuzz_write_index(cw_fuzz_writer *writer)
{
    bool is_signed = cw_random_chance(&writer->random, 30);
    if (is_signed) {
        CW_FUZZ_EMIT_ONE(writer, signed_indexes);
    } else {
        CW_FUZZ_EMIT_ONE(writer, unsigned_indexes);
    }
    return is_signed;
}

enum { LONGEST_STRIDE = 4 };

uint32_t cw_fuzz_span(uint32_t threads)
{
    uint32_t power = 256;
    while (power < threads) {
        power *= 2;
    }
    return LONGEST_STRIDE * power;
}

/* Each starts from the thread's number in x, and its row in t1. There are t2 threads in t3 rows. */
static const char *const own_indexes[] = {
    "",
    "",
    "add.s32 x, x, $k;",
    "mad.lo.s32 x, x, <2|3|4>, <0|1>;",
    "sub.s32 x, t2, x;",
    "xor.b32 x, x, <$k|255>;",
    "and.b32 t0, salt, 7; shl.b32 t0, 1, t0; xor.b32 x, x, t0;",
    "and.b32 t0, salt, 255; xor.b32 x, x, t0;",
    "mov.u32 t0, %ntid.x; add.s32 t0, t0, <0|1|3>; mad.lo.s32 x, t1, t0, tx;",
    "mad.lo.s32 x, tx, t3, t1;",
    "mul.lo.s32 t0, x, <5|77|201>; and.b32 t0, t0, 255; and.b32 x, x, -256; or.b32 x, x, t0;",
    "add.s32 t0, x, <230|250>; cvt.u32.u8 t0, t0; and.b32 x, x, -256; add.s32 x, x, t0;",
    "add.s32 t0, x, 120; cvt.s32.s8 t0, t0; or.b32 x, x, 255; add.s32 x, x, t0;",
};

void cw_fuzz_write_own_index(cw_fuzz_writer *writer, bool in_grid)
{
    const cw_fuzz_module *module = writer->module;
    cw_dim3 block = module->kernel->block;
    uint32_t threads = in_grid ? module->grid_threads : module->block_threads;
    const char *form = CW_RANDOM_PICK(&writer->random, own_indexes);
    cw_fuzz_emit(writer, "mov.b32 x, %s;", in_grid ? "gid" : "id");
    if (strstr(form, "t1")) {
        cw_fuzz_emit(writer, "mad.lo.s32 t1, block, %u, tz; mad.lo.s32 t1, t1, %u, ty;",
                     in_grid ? block.z : 0, block.y);
        cw_fuzz_emit(writer, "mov.b32 t3, %u;", threads / block.x);
    } else if (strstr(form, "t2")) {
        cw_fuzz_emit(writer, "mov.b32 t2, %s;", in_grid ? "total" : "threads");
    }
    cw_fuzz_emit(writer, "%s", form);
}
