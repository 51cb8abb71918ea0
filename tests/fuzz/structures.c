/* Neighbouring fields, tiles and counted loops, which a compiler is likely to merge or unroll. */
#include "fuzz/writer.h"

static uint32_t draw_field(cw_fuzz_writer *writer, uint32_t turn, uint32_t fields)
{
    return cw_random_chance(&writer->random, 75) ? turn : cw_random_below(&writer->random, fields);
}

/* Each thread reads some fields of any structure, and writes some of its own, in no fixed order. */
void cw_fuzz_fields(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    static const uint32_t sizes[] = {1, 2, 4, 4, 4, 8};
    cw_random *random = &writer->random;
    uint32_t size = CW_RANDOM_PICK(random, sizes);
    uint32_t fields = 2 + cw_random_below(random, 6);
    uint32_t stride =
        size * (fields + (cw_random_chance(random, 70) ? 0 : cw_random_below(random, 4)));
    cw_fuzz_write_index(writer);
    cw_fuzz_emit(writer,
                 "and.b32 t0, x, 0x1fff; and.b32 t1, $u, 3; mul.lo.s32 t1, t1, gid; mad.wide.s32 "
                 "a2, <t0|t1|gid|id>, %u, source; mov.b64 a1, 0;",
                 stride);
    for (uint32_t i = 0; i < fields; i++) {
        cw_fuzz_emit(writer, "ld.global.<s|u>%u a0, [a2+%u]; mad.lo.s64 a1, a1, 5, a0;", 8 * size,
                     size * draw_field(writer, i, fields));
    }
    cw_fuzz_emit(writer, "xor.b64 $L, $l, a1;");

    const cw_fuzz_module *module = writer->module;
    bool is_shared = module->block_threads <= 128 && cw_random_chance(random, 25);
    const char *space = is_shared ? "shared" : "global";
    if (is_shared) {
        cw_fuzz_emit(writer, "mov.u64 a3, tile; add.s64 a3, a3, %u; mov.b32 x, id;",
                     cw_fuzz_take_shared(writer, module->block_threads * stride));
    } else {
        cw_fuzz_emit(writer,
                     "add.s64 a3, sink, %u; <mov.b32 x, gid|mov.b32 x, gid|not.b32 x, gid; add.s32 "
                     "x, x, total>;",
                     cw_fuzz_take_output(writer, module->grid_threads * stride));
    }
    cw_fuzz_emit(writer, "mad.wide.<s32|u32> a2, x, %u, a3;", stride);
    for (uint32_t i = 0; i < fields; i++) {
        cw_fuzz_emit(writer, "mad.lo.s64 a1, a1, 3, %u; st.%s.u%u [a2+%u], a1;", i, space, 8 * size,
                     size * draw_field(writer, i, fields));
        if (cw_random_chance(random, is_shared ? 30 : 8)) {
            cw_fuzz_emit(writer, "ld.%s.u%u a0, [a2+%u]; add.s64 $L, $l, a0;", space, 8 * size,
                         size * cw_random_below(random, fields));
        }
    }
}

/* A block loads a tile with a stride, and each thread sums a line of it: a step of a product. */
void cw_fuzz_tile_product(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    enum { SIDE = 16 };
    uint32_t pitch = SIDE + 4 * cw_random_below(&writer->random, 2);
    uint32_t tile = cw_fuzz_take_shared(writer, SIDE * pitch * 4);
    uint32_t head = cw_fuzz_new_label(writer);
    uint32_t after = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "mov.u32 t3, tile; mov.b32 t2, id; setp.ge.s32 q0, t2, %d; @q0 bra L%u;",
                 SIDE * SIDE, after);
    cw_fuzz_place_label(writer, head);
    cw_fuzz_emit(
        writer,
        "div.s32 t0, t2, %d; rem.s32 t1, t2, %d; mad.lo.s32 x, t0, %u, t1; mad.lo.s32 x, x, 4, t3;"
        "add.s32 t0, t2, block; mad.wide.s32 a0, t0, 4, source; ld.global.u32 t0, [a0]; "
        "st.shared.u32 [x+%u], t0;",
        SIDE, SIDE, pitch, tile);
    cw_fuzz_emit(writer,
                 "add.s32 t2, t2, threads; <setp.lt.s32 q0, t2, %d; @q0|setp.gt.s32 q0, t2, %d; "
                 "@!q0> bra L%u;",
                 SIDE * SIDE, SIDE * SIDE - 1, head);
    cw_fuzz_place_label(writer, after);
    cw_fuzz_emit(writer, "mov.b32 t2, $W; bar.sync 0; and.b32 x, id, %d; mad.lo.s32 x, x, 4, t3;",
                 SIDE - 1);
    for (uint32_t row = 0; row < SIDE; row++) {
        cw_fuzz_emit(writer, "ld.shared.u32 t0, [x+%u]; %s.b32 t2, t2, t0;", tile + row * pitch * 4,
                     row % 2 ? "xor" : "and");
        cw_fuzz_emit(writer, "sub.s32 t2, t0, t2;");
    }
    /* One value that only a warp agrees on, and one that the block does, outlive the barrier. */
    cw_fuzz_emit(writer, "min.u32 t0, warp, 2; min.u32 t1, block, 2; bar.sync 0;");
    cw_fuzz_emit(writer, "mad.lo.s32 t2, t2, 3, t0; mad.lo.s32 t2, t2, 3, t1; add.s32 $W, $W, t2;");
}

/* Shuffles in a loop that counts from the warp's size, as a warp's sum is often written. */
void cw_fuzz_warp_sum(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    if (writer->module->has_exits || writer->module->block_threads % CW_WARP_SIZE) {
        return;
    }
    uint32_t head = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "mov.b32 t2, $w; mov.u32 t1, WARP_SZ; shr.u32 t1, t1, <1|1|3>;");
    cw_fuzz_place_label(writer, head);
    cw_fuzz_emit(writer,
                 "shfl.sync.<down|bfly>.b32 t0, t2, t1, 31, -1; mad.lo.s32 t2, t2, 3, t0;"
                 "<shr.u32 t1, t1, 1|div.s32 t1, t1, 2>; setp.<ne|gt>.s32 q0, t1, 0; @q0 bra L%u; "
                 "mov.b32 $W, t2;",
                 head);
}
