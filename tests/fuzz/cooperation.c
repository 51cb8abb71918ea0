/* Statements in which threads work together. */
#include "fuzz/writer.h"

void cw_fuzz_barrier(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    static const char *const reductions[] = {
        "bar.red.popc.u32 <$U|$W>, 0, <|!>q0;",
        "bar.red.<and|or>.pred q1, 0, q0; selp.b32 t0, $k, 0, q1; add.s32 $U, $u, t0;",
    };
    if (cw_random_chance(&writer->random, 60)) {
        cw_fuzz_emit(writer, "<bar.sync 0|bar.sync 0|barrier.sync 0|bar.sync 3>;");
    } else {
        cw_fuzz_write_condition(writer, statement->level);
        CW_FUZZ_EMIT_ONE(writer, reductions);
    }
}

static bool are_all_lanes_here(const cw_fuzz_writer *writer)
{
    return writer->scope.level <= CW_FUZZ_WARP && !writer->module->has_exits &&
           writer->module->block_threads % CW_WARP_SIZE == 0;
}

/* The mode, and the operands that follow the value. */
typedef struct {
    const char *mode;
    const char *lane;
    const char *clamp;
} shuffle_form;

static const shuffle_form shuffle_forms[] = {
    {"bfly", "<1|2|4|8|16|5|$i>", "<31|31|0x181f>"},
    {"down", "<1|2|4|8|16|3|$i>", "<31|31|0x101f>"},
    {"up", "<1|2|4|16|$i>", "<0|0|0x1800>"},
    {"idx", "<0|31|$k|$u|$W|$y>", "<31|31|0x101f>"},
};

/* Both sides of a branch shuffle, and meet each other. */
static void write_split_shuffle(cw_fuzz_writer *writer, const char *mode)
{
    uint32_t other = cw_fuzz_new_label(writer);
    uint32_t end = cw_fuzz_new_label(writer);
    cw_fuzz_write_condition(writer, CW_FUZZ_FREE);
    cw_fuzz_emit(writer, "@q0 bra L%u; shfl.sync.%s.b32 x, $w, t2, t3, $m; bra L%u;", other, mode,
                 end);
    cw_fuzz_place_label(writer, other);
    cw_fuzz_emit(writer, "shfl.sync.%s.b32 x, $w, t2, t3, $m; not.b32 x, x;", mode);
    cw_fuzz_place_label(writer, end);
}

/*
 * What comes from an absent lane is undefined, even when it is a lane number. So this works out
 * the source of each mode as the ISA does, leaves it in t0, and zeroes x if that lane is not here.
 */
static void write_presence_check(cw_fuzz_writer *writer, const shuffle_form *form)
{
    static const char *const sources[] = {
        "xor.b32 t0, lane, t2;",
        "add.s32 t0, lane, t2;",
        "sub.s32 t0, lane, t2;",
        "shr.u32 t1, t3, 8; xor.b32 t0, lane, t2; and.b32 t0, t0, t1; xor.b32 t0, t0, t2;",
    };
    cw_fuzz_emit(writer, "and.b32 t2, t2, 31; %s", sources[form - shuffle_forms]);
    cw_fuzz_emit(writer,
                 "setp.eq.u32 q1, 0, 0; vote.sync.ballot.b32 t1, q1, $m; shr.u32 t1, t1, t0;"
                 "and.b32 t1, t1, 1; mul.lo.s32 x, x, t1;");
}

void cw_fuzz_shuffle(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const shuffle_form *form = &CW_RANDOM_PICK(&writer->random, shuffle_forms);
    cw_fuzz_emit(writer, "mov.b32 t2, %s; mov.b32 t3, %s;", form->lane, form->clamp);
    if (cw_random_chance(&writer->random, 12)) {
        write_split_shuffle(writer, form->mode);
    } else {
        cw_fuzz_emit(writer, "shfl.sync.%s.b32 x|q2, $w, t2, t3, $m; <||mov.pred $P, q2;>",
                     form->mode);
    }
    if (!are_all_lanes_here(writer)) {
        write_presence_check(writer, form);
    }
    cw_fuzz_emit(writer, "<add.s32 $W, $W, x|mov.b32 $W, x>;");
}

void cw_fuzz_vote(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    static const char *const votes[] = {
        "vote.sync.ballot.b32 $W, <|!>q0, $m;",
        "vote.sync.<all|any|uni>.pred $P, q0, $m;",
        "and.b32 t0, $w, <1|3|7>; match.any.sync.b32 $W, t0, $m;",
        "and.b64 a0, $l, 0x100000001; match.any.sync.b64 $W, a0, $m;",
        "selp.b32 t0, 1, 0, q0; match.all.sync.b32 t1|$P, t0, $m;",
        "redux.sync.<add|min|max>.<s32|u32> $W, $w, $m;",
        "redux.sync.<and|or|xor>.b32 $W, $w, $m;",
        "bar.warp.sync $m;",
    };
    cw_fuzz_write_condition(writer, statement->level);
    CW_FUZZ_EMIT_ONE(writer, votes);
}

void cw_fuzz_warp_exchange(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    uint32_t words = (uint32_t)cw_align_up(writer->module->block_threads, CW_WARP_SIZE);
    uint32_t offset = cw_fuzz_take_shared(writer, words * 4);
    cw_fuzz_emit(writer,
                 "mov.u32 t0, tile; mad.lo.s32 x, id, 4, t0; st.shared.u32 [x+%u], $w;"
                 "bar.warp.sync $m;"
                 "<xor.b32|or.b32> x, id, <1|3|16|31>; mad.lo.s32 x, x, 4, t0;"
                 "ld.shared.u32 $W, [x+%u]; bar.warp.sync $m;",
                 offset, offset);
}

/* Memory that several threads update. Its address is in a3. */
typedef struct {
    const char *space;
    uint32_t first_word; /* what its first word holds at first */
} cells;

static cells take_cells(cw_fuzz_writer *writer, uint32_t size)
{
    bool is_generic = cw_random_chance(&writer->random, 20);
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "add.s64 a3, sink, %u;", cw_fuzz_take_output(writer, size));
        return (cells){is_generic ? "" : ".global", CW_FUZZ_OUTPUT_FILL * 0x01010101U};
    }
    uint32_t offset = cw_fuzz_take_shared(writer, size);
    cw_fuzz_emit(writer, "%s.u64 a3, tile; add.s64 a3, a3, %u;", is_generic ? "cvta.shared" : "mov",
                 offset);
    return (cells){is_generic ? "" : ".shared", offset * CW_FUZZ_SHARED_FILL};
}

/* Each statement has its own cells and one operation, so the order of threads cannot matter. */
void cw_fuzz_atomic(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    static const struct {
        const char *operation;
        uint32_t size;
        const char *value;
    } forms[] = {
        {"add.u32", 4, "<1|$w|$w>"},
        {"<min|max>.<s32|u32>", 4, "$w"},
        {"<and|or|xor>.b32", 4, "$w"},
        {"<inc|dec>.u32", 4, "<5|100>"},
        {"<add.u64|min.s64|max.u64|xor.b64>", 8, "$l"},
    };
    enum { CELL_COUNT = 32 };
    uint32_t form = cw_random_below(&writer->random, CW_COUNT_OF(forms));
    uint32_t size = forms[form].size;
    const char *guard = cw_fuzz_write_guard(writer);
    cells target = take_cells(writer, CELL_COUNT * size);
    cw_fuzz_emit(writer, "and.b32 x, <$w|$W|id|$u|0>, <3|%d>; mad.wide.u32 a0, x, %u, a3;",
                 CELL_COUNT - 1, size);
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "%s red%s.%s [a0], %s;", guard, target.space, forms[form].operation,
                     forms[form].value);
    } else {
        cw_fuzz_emit(writer, "%s atom%s.%s %s, [a0], %s;", guard, target.space,
                     forms[form].operation, size == 4 ? "t0" : "a1", forms[form].value);
    }
}

/* Adds to a word under a spin lock. Lanes that lose either spin at once or after the winner. */
void cw_fuzz_lock(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    if (writer->scope.loop_count > 1) {
        return;
    }
    cells lock = take_cells(writer, 8);
    uint32_t attempt = cw_fuzz_new_label(writer);
    uint32_t after = cw_fuzz_new_label(writer);
    bool spins_at_once = cw_random_chance(&writer->random, 60);
    const char *order = cw_random_chance(&writer->random, 50) ? ".volatile" : "";
    cw_fuzz_place_label(writer, attempt);
    cw_fuzz_emit(writer,
                 "atom%s.cas.b32 t0, [a3], 0x%x, 0x%x; setp.ne.u32 q0, t0, 0x%x; @q0 bra L%u;",
                 lock.space, lock.first_word, ~lock.first_word, lock.first_word,
                 spins_at_once ? attempt : after);
    cw_fuzz_emit(writer, "membar.gl; ld%s%s.u32 t1, [a3+4]; add.s32 t1, t1, $w;", order,
                 lock.space);
    cw_fuzz_emit(writer, "st%s%s.u32 [a3+4], t1; membar.gl; atom%s.exch.b32 t1, [a3], 0x%x;", order,
                 lock.space, lock.space, lock.first_word);
    if (!spins_at_once) {
        cw_fuzz_place_label(writer, after);
        cw_fuzz_emit(writer, "@q0 bra L%u;", attempt);
    }
}
