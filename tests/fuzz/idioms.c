/* Whole idioms of real kernels, which a compiler is likely to recognise and treat specially. */
#include "fuzz/writer.h"

/* Writes `body` once, and again for as long as it leaves q0 true. */
static void write_repeated(cw_fuzz_writer *writer, const char *body)
{
    uint32_t head = cw_fuzz_new_label(writer);
    cw_fuzz_place_label(writer, head);
    cw_fuzz_emit(writer, "%s @q0 bra L%u;", body, head);
}

/* Writes `body` behind a branch that skips it unless q0 is true. */
static void write_conditional(cw_fuzz_writer *writer, const char *body)
{
    uint32_t after = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "@!q0 bra L%u; %s", after, body);
    cw_fuzz_place_label(writer, after);
}

/* Most warps pass whole, and one in part. */
void cw_fuzz_guard(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    cw_fuzz_emit(writer, CW_FUZZ_NEAR_TOTAL "setp.lt.<s32|u32> q0, gid, t0; @!q0 ret;");
}

void cw_fuzz_assertion(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    static const char *const impossible[] = {
        "setp.ge.<s32|u32> q0, gid, total;",
        "setp.gt.u32 q0, salt, 0x7fffffff;",
        "mov.b32 t0, $w; mad.lo.s32 t0, t0, t0, t0; and.b32 t0, t0, 1; setp.ne.u32 q0, t0, 0;",
    };
    CW_FUZZ_EMIT_ONE(writer, impossible);
    write_conditional(writer, "<||st.global.u32 [sink], $w;> trap;");
}

/* Sums the neighbours that lie within bounds. */
void cw_fuzz_stencil(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    static const char *const within_bounds[] = {
        "setp.ge.s32 q1, x, 0; setp.lt.and.s32 q0, x, t3, q1;",
        "setp.gt.s32 q1, x, -1; setp.lt.s32 q2, x, t3; and.pred q0, q1, q2;",
        "setp.lt.s32 q1, x, 0; setp.ge.s32 q2, x, t3; or.pred q0, q1, q2; not.pred q0, q0;",
        "setp.lt.u32 q0, x, t3;",
        "max.s32 x, x, 0; min.s32 x, x, t3; setp.ge.s32 q0, x, 0;",
        "add.s32 x, x, t3; add.s32 t0, t3, 1; rem.s32 x, x, t0; setp.ge.s32 q0, x, 0;",
        "or.b32 t0, ty, x; setp.gt.s32 q1, t0, -1; setp.lt.and.s32 q0, x, t3, q1;",
    };
    uint32_t head = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, CW_FUZZ_NEAR_TOTAL "mov.b32 t3, <t0|t0|threads|$k>; mov.b32 t2, <-1|-2>;");
    cw_fuzz_place_label(writer, head);
    cw_fuzz_emit(writer, "add.s32 x, <gid|gid|tx|ty>, t2;");
    CW_FUZZ_EMIT_ONE(writer, within_bounds);
    write_conditional(writer, "<|mad.lo.s32 x, ty, t3, x;>"
                              "mad.wide.s32 a0, x, 4, source; ld.global.u32 t0, [a0];"
                              "mad.lo.s32 $W, t0, 3, $W;");
    cw_fuzz_emit(writer, "add.s32 t2, t2, 1; setp.lt.s32 q0, t2, <0|2|3>; @q0 bra L%u;", head);
}

/* An array of structures, read and written a field at a time. */
void cw_fuzz_records(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    uint32_t fields = 2 + cw_random_below(&writer->random, 3);
    uint32_t offset = cw_fuzz_take_output(writer, writer->module->grid_threads * fields * 4);
    const char *guard = cw_fuzz_write_guard(writer);
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "mul.wide.<s32|u32> a0, gid, %u;", fields * 4);
    } else {
        cw_fuzz_emit(writer, "mul.lo.s32 x, gid, %u; mul.wide.<s32|u32> a0, x, 4;", fields);
    }
    cw_fuzz_emit(writer, "add.s64 a1, source, a0; add.s64 a2, sink, a0;");
    for (uint32_t field = 0; field < fields; field++) {
        cw_fuzz_emit(writer, "ld.global.f32 g%u, [a1+%u];", field, field * 4);
    }
    for (uint32_t i = 0; i < fields; i++) {
        uint32_t field = cw_random_chance(&writer->random, 85) ? i : 0;
        cw_fuzz_emit(writer, "add.f32 g0, g%u, $f;" CW_FUZZ_TIDY_F32("g0"), i);
        cw_fuzz_emit(writer, "%s st.global.f32 [a2+%u], g0; <|||ld.global.f32 $F, [a2+%u];>", guard,
                     offset + field * 4, offset + cw_random_below(&writer->random, fields) * 4);
    }
}

/* A table of bytes or halves, which may end where the input does or start where it starts. */
void cw_fuzz_narrow_gather(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    enum { ENTRIES = 64 };
    int size = 1 + (int)cw_random_below(&writer->random, 2);
    const int starts[] = {size, -CW_FUZZ_INPUT_SIZE / 2, CW_FUZZ_INPUT_SIZE / 2 - ENTRIES * size};
    const char *guard = cw_fuzz_write_guard(writer);
    cw_fuzz_emit(writer, "add.s64 a3, source, %d;", CW_RANDOM_PICK(&writer->random, starts));
    cw_fuzz_emit(writer,
                 "and.b32 x, $W, %d; mad.wide.<s32|u32> a0, x, %d, a3; mov.b32 t0, 0;"
                 "%s ld.global<|.nc>.<s|u>%d t0, [a0]; add.s32 $W, $W, t0;",
                 ENTRIES - 1, size, guard, size * 8);
}

/* A grid-stride loop with nothing else in it: a map, a reduction, or both. */
void cw_fuzz_stream(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    static const struct {
        const char *test;
        const char *offset;
        const char *step;
    } counters[] = {
        {"setp.lt.<s32|u32> q0, x, t3;", "mul.wide.<s32|u32> a0, x, 4;", "add.s32 x, x, total;"},
        {"setp.lt.<s64|u64> q0, a2, a3;", "shl.b64 a0, a2, 2;",
         "cvt.u64.u32 a0, total; add.s64 a2, a2, a0;"},
    };
    cw_random *random = &writer->random;
    uint32_t rounds = 1 + cw_random_below(random, writer->scope.loop_count ? 2 : 9);
    uint32_t offset = cw_fuzz_take_output(writer, rounds * writer->module->grid_threads * 4);
    uint32_t form = cw_random_below(random, CW_COUNT_OF(counters));
    bool reduces = cw_random_chance(random, 50);
    const char *store = cw_arena_format(writer->text.arena,
                                        "add.s64 a1, sink, a0; <|ld.global.u32 t1, [a1+%u];>"
                                        "add.s32 t0, t0, t1; st.global.u32 [a1+%u], t0;",
                                        offset, offset);
    uint32_t after = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, CW_FUZZ_NEAR_TOTAL "mad.lo.s32 t3, total, %u, t0; cvt.u64.u32 a3, t3;",
                 rounds - 1);
    cw_fuzz_emit(writer, "mov.b32 x, gid; cvt.u64.u32 a2, gid; mov.b32 t2, 0; %s @!q0 bra L%u;",
                 counters[form].test, after);
    write_repeated(
        writer,
        cw_arena_format(
            writer->text.arena,
            "%s add.s64 a1, source, a0; ld.global.u32 t0, [a1]; mov.b32 t1, $w; %s %s %s %s",
            counters[form].offset,
            reduces ? "<add.s32 t2, t2, t0|max.s32 t2, t2, t0|mad.lo.s32 t2, t2, 3, t0>;" : "",
            !reduces || cw_random_chance(random, 30) ? store : "", counters[form].step,
            counters[form].test));
    cw_fuzz_place_label(writer, after);
    cw_fuzz_emit(writer, "%s", reduces ? "add.s32 $W, $W, t2;" : "<||add.s32 $W, $W, x;>");
}

/* The least power of two that covers the block, and at least a warp. */
static uint32_t padded_block(const cw_fuzz_writer *writer)
{
    return 1U << cw_bit_length(CW_MAX(writer->module->block_threads, CW_WARP_SIZE) - 1);
}

/* Points a3 at words that only this block uses, and returns their space. */
static const char *take_block_words(cw_fuzz_writer *writer, uint32_t count)
{
    const cw_fuzz_module *module = writer->module;
    if (cw_random_chance(&writer->random, 70)) {
        cw_fuzz_emit(writer, "mov.u64 a3, tile; add.s64 a3, a3, %u;",
                     cw_fuzz_take_shared(writer, count * 4));
        return ".shared";
    }
    uint32_t blocks = module->grid_threads / module->block_threads;
    cw_fuzz_emit(writer, "add.s64 a3, sink, %u; mad.wide.u32 a3, block, %u, a3;",
                 cw_fuzz_take_output(writer, blocks * count * 4), count * 4);
    return ".global";
}

/* A step of a sort, a reduction or a scan. It sets x to the partner, and q0 if the thread acts. */
typedef struct {
    const char *choose;
    const char *combine; /* the thread's word in t0 with its partner's in t1 */
    bool writes_partner;
    bool reads_first; /* a barrier parts the reads from the writes */
} step;

static const step steps[] = {
    {"xor.b32 x, id, t2; setp.gt.<s32|u32> q0, x, id;",
     "shl.b32 x, t2, <1|2>; and.b32 x, x, id; setp.eq.u32 q1, x, 0;"
     "setp.gt.xor.s32 q1, t0, t1, q1; selp.b32 x, t0, t1, q1; selp.b32 t1, t1, t0, q1;"
     "mov.b32 t0, x;",
     true, false},
    {"and.b32 x, id, t2; setp.eq.u32 q0, x, 0; <or.b32|add.s32|xor.b32> x, id, t2;",
     "sub.s32 x, t0, t1; add.s32 t0, t0, t1; mov.b32 t1, x;", true, false},
    {"add.s32 x, id, t2; setp.lt.<s32|u32> q0, id, t2;", "add.s32 t0, t0, t1;", false, false},
    {"shl.b32 x, t2, 1; rem.<s32|u32> x, id, x; setp.eq.u32 q0, x, 0; add.s32 x, id, t2;",
     "add.s32 t0, t0, t1;", false, false},
    {"sub.s32 x, id, t2; setp.ge.<s32|u32> q0, id, t2;", "add.s32 t0, t0, t1;", false, true},
    {"xor.b32 x, id, t2; setp.eq.u32 q0, 0, 0;", "mad.lo.s32 t0, t0, 3, t1;", false, true},
};

static void write_step(cw_fuzz_writer *writer, const step *form, const char *space)
{
    cw_arena *arena = writer->text.arena;
    const char *read = cw_arena_format(
        arena, "mad.wide.<s32|u32> a1, x, 4, a3; ld%s.u32 t0, [a0]; ld%s.u32 t1, [a1]; %s", space,
        space, form->combine);
    const char *write = cw_arena_format(arena, "st%s.u32 [a0], t0;", space);
    if (form->writes_partner) {
        write = cw_arena_format(arena, "%s st%s.u32 [a1], t1;", write, space);
    }
    cw_fuzz_emit(writer, "%s", form->choose);
    if (form->reads_first) {
        write_conditional(writer, read);
        cw_fuzz_emit(writer, "bar.sync 0;");
        read = "";
    }
    write_conditional(writer, cw_arena_format(arena, "%s %s", read, write));
    cw_fuzz_emit(writer, "bar.sync 0;");
}

/* A short loop around barriers, in which the distance to a partner, t2, halves or doubles. */
void cw_fuzz_network(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    uint32_t words = padded_block(writer);
    const char *space = take_block_words(writer, words);
    bool halves = cw_random_chance(&writer->random, 50);
    uint32_t head = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "mad.wide.<s32|u32> a0, id, 4, a3; st%s.u32 [a0], $w; bar.sync 0;", space);
    cw_fuzz_emit(writer, "and.b32 t0, <0|0|2|$u>, 3; shr.u32 t3, %u, t0; mov.b32 t2, %s;",
                 words / 2, halves ? "t3" : "1");
    cw_fuzz_place_label(writer, head);
    write_step(writer, &CW_RANDOM_PICK(&writer->random, steps), space);
    cw_fuzz_emit(writer, "%s @q0 bra L%u;",
                 halves ? "shr.<s32|u32> t2, t2, 1; setp.<ne|gt>.s32 q0, t2, 0;"
                        : "shl.b32 t2, t2, 1; setp.le.<s32|u32> q0, t2, t3;",
                 head);
    cw_fuzz_emit(writer, "mov.b32 x, <0|id|id>; mad.wide.u32 a0, x, 4, a3;");
    cw_fuzz_emit(writer, "ld%s.u32 $W, [a0]; bar.sync 0;", space);
}

/* A padded tile, written by rows and read by columns or the other way round. */
void cw_fuzz_transpose(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    uint32_t side = writer->module->block_threads <= 256 && cw_random_chance(&writer->random, 40)
                        ? 16
                        : CW_WARP_SIZE;
    uint32_t pitch = side + cw_random_chance(&writer->random, 80);
    const char *space = take_block_words(writer, side * pitch);
    bool by_rows = cw_random_chance(&writer->random, 50);
    for (int is_load = 0; is_load < 2; is_load++) {
        const char *guard = cw_fuzz_write_guard(writer);
        bool row_first = by_rows != is_load;
        cw_fuzz_emit(writer, "rem.u32 t0, id, %u; div.u32 t1, id, %u;", side, side);
        cw_fuzz_emit(writer, "mad.lo.s32 x, t%d, %u, t%d; mad.wide.u32 a0, x, 4, a3;", row_first,
                     pitch, !row_first);
        cw_fuzz_emit(writer, "%s %s%s.u32 %s; bar.sync 0;", guard, is_load ? "ld" : "st", space,
                     is_load ? "$W, [a0]" : "[a0], $w");
    }
}
