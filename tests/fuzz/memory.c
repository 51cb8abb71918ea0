/*
 * Loads and stores. Nothing writes the input. Each store to the output has a region of its own, in
 * which each thread always has the same place. The shared array is written only inside a phase.
 */
#include "fuzz/writer.h"

typedef struct {
    const char *type;
    uint32_t size;
    const char *data;
    const char *fill; /* sets the data */
    const char *use;
} format;

#define FILL_WORD "mov.b32 t0, $w;"
#define USE_WORD "<mov.b32 $W, t0|add.s32 $W, $W, t0|xor.b32 $W, $w, t0>;"
#define FILL_HALVES "mov.b16 s0, $h; cvt.u16.u32 s1, $w;"

static const format formats[] = {
    {"u32", 4, "t0", FILL_WORD, USE_WORD},
    {"u32", 4, "t0", FILL_WORD, USE_WORD},
    {"b32", 4, "t0", FILL_WORD, USE_WORD},
    {"<u8|s8>", 1, "t0", FILL_WORD, USE_WORD},
    {"<u16|s16>", 2, "t0", FILL_WORD, USE_WORD},
    {"u16", 2, "s0", "mov.b16 s0, $h;", "mov.b16 $H, s0;"},
    {"u64", 8, "a1", "mov.b64 a1, $l;", "xor.b64 $L, $l, a1;"},
    {"f32", 4, "g0", "mov.f32 g0, $f;" CW_FUZZ_TIDY_F32("g0"), "mov.f32 $F, g0;"},
    {"f64", 8, "e0", "mov.f64 e0, $d;" CW_FUZZ_TIDY_F64("e0"), "mov.f64 $D, e0;"},
    {"v2.u32", 8, "{t0, t1}", FILL_WORD "mov.b32 t1, $w;", "mad.lo.s32 $W, t0, 3, t1;"},
    {"v4.u32", 16, "{t0, t1, t2, t3}", FILL_WORD "mov.b32 t1, $w; not.b32 t2, t0; mov.b32 t3, $v;",
     "mad.lo.s32 $W, t0, 3, t1; sub.s32 $W, <t2|t0>, t3;"},
    {"v2.u64", 16, "{a1, a2}", "mov.b64 a1, $l; cvt.s64.s32 a2, $w;", "sub.s64 $L, a1, a2;"},
    {"v2.u16", 4, "{s0, s1}", FILL_HALVES, "sub.s16 $H, s0, s1;"},
    {"v4.u8", 4, "{s0, s1, s2, s3}", FILL_HALVES "not.b16 s2, s0; mov.b16 s3, $k;",
     "mad.lo.s16 s0, s0, s1, s2; sub.s16 $H, s0, s3;"},
};

static const format *draw_format(cw_fuzz_writer *writer)
{
    return &CW_RANDOM_PICK(&writer->random, formats);
}

/* `space` is what follows ld or st. A guard obeys q0, which the format leaves alone. */
static void write_load(cw_fuzz_writer *writer, const format *data, const char *guard,
                       const char *space, const char *address)
{
    cw_fuzz_emit(writer, "%s %s ld%s.%s %s, [%s]; %s", *guard ? data->fill : "", guard, space,
                 data->type, data->data, address, data->use);
}

static void write_store(cw_fuzz_writer *writer, const format *data, const char *guard,
                        const char *space, const char *address)
{
    cw_fuzz_emit(writer, "%s %s st%s.%s [%s], %s;", data->fill, guard, space, data->type, address,
                 data->data);
}

/* Sets a0 to element x of an array, in one of the ways that compilers do. */
static void write_address(cw_fuzz_writer *writer, const char *base, uint32_t size, bool is_signed)
{
    char sign = is_signed || cw_random_chance(&writer->random, 50) ? 's' : 'u';
    if (cw_random_chance(&writer->random, 70)) {
        cw_fuzz_emit(writer, "mul.wide.%c32 a0, x, %u;", sign, size);
    } else {
        cw_fuzz_emit(writer, "cvt.%c64.%c32 a0, x; shl.b64 a0, a0, %d;", sign, sign,
                     __builtin_ctz(size));
    }
    cw_fuzz_emit(writer, "add.s64 a0, %s, a0;", base);
}

void cw_fuzz_load(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const format *data = draw_format(writer);
    const char *guard = cw_fuzz_write_guard(writer);
    bool is_signed = cw_fuzz_write_index(writer);
    write_address(writer, "source", data->size, is_signed);
    write_load(writer, data, guard, "<.global|.global|.global.nc|>", "a0<||+16|+-32>");
}

/* A 32-bit index wraps round inside a warp, and only the lanes on one side of that load. */
void cw_fuzz_wrapping_load(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const format *data = draw_format(writer);
    bool is_signed = cw_random_chance(&writer->random, 50);
    bool after_wrap = cw_random_chance(&writer->random, 60);
    uint32_t wrapping_thread = 1 + cw_random_below(&writer->random, 40);
    int64_t least = is_signed ? INT32_MIN : 0;
    int64_t middle = after_wrap ? least : least + UINT32_MAX;
    uint32_t start = (uint32_t)least - wrapping_thread;
    /* The salt hides the sum from a compiler that folds constants. */
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "add.s32 t0, salt, 0x%x; add.s32 x, id, t0;",
                     start - writer->module->kernel->seed);
    } else {
        cw_fuzz_emit(writer, "add.s32 x, id, 0x%x;", start);
    }
    cw_fuzz_emit(writer, "add.s64 a3, source, %lld; mad.wide.%c32 a0, x, %u, a3;",
                 (long long)-middle * data->size, is_signed ? 's' : 'u', data->size);
    cw_fuzz_emit(writer, "setp.%s.u32 q0, id, %u;", after_wrap ? "ge" : "lt", wrapping_thread);
    write_load(writer, data, "@q0", ".global", "a0");
}

void cw_fuzz_write_own_address(cw_fuzz_writer *writer, uint32_t size)
{
    uint32_t offset =
        cw_fuzz_take_output(writer, cw_fuzz_span(writer->module->grid_threads) * size);
    cw_fuzz_write_own_index(writer, true);
    cw_fuzz_emit(writer, "add.s64 a3, sink, %u;", offset);
    write_address(writer, "a3", size, false);
}

/* One thread of each block stores, to an address that is the same in all. */
static void write_lone_store(cw_fuzz_writer *writer, const format *data)
{
    const cw_fuzz_module *module = writer->module;
    uint32_t blocks = module->grid_threads / module->block_threads;
    cw_fuzz_emit(writer, "add.s64 a3, sink, %u;", cw_fuzz_take_output(writer, blocks * data->size));
    cw_fuzz_emit(writer, "mad.wide.u32 a0, block, %u, a3; setp.eq.u32 q0, id, <0|0|$k>;",
                 data->size);
    write_store(writer, data, "@q0", ".global", "a0");
}

void cw_fuzz_store(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const format *data = draw_format(writer);
    if (cw_random_chance(&writer->random, 12)) {
        write_lone_store(writer, data);
        return;
    }
    const char *guard = cw_fuzz_write_guard(writer);
    cw_fuzz_write_own_address(writer, data->size);
    if (cw_random_chance(&writer->random, 25)) {
        write_load(writer, data, "", ".global", "a0");
    }
    write_store(writer, data, guard, "<.global|.global|.global|.volatile.global|>", "a0");
    if (cw_random_chance(&writer->random, 15)) {
        write_load(writer, data, "", ".global", "a0");
    }
}

/* Sets a0 to a place in a local array. Array 0 gets only constant indexes. */
static void write_local_address(cw_fuzz_writer *writer, uint32_t array, uint32_t size)
{
    uint32_t count = CW_FUZZ_LOCAL_SIZE / size;
    writer->uses_local[array] = true;
    cw_fuzz_emit(writer, "mov.u64 a0, local%u;", array);
    if (array == 0) {
        cw_fuzz_emit(writer, "add.s64 a0, a0, %u;", cw_random_below(&writer->random, count) * size);
    } else {
        cw_fuzz_emit(writer, "and.b32 x, <$w|$w|$i|$u|$k>, %u; mad.wide.u32 a0, x, %u, a0;",
                     count - 1, size);
    }
}

void cw_fuzz_local(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const format *data = cw_random_chance(&writer->random, 50) ? formats : draw_format(writer);
    const char *guard = cw_fuzz_write_guard(writer);
    uint32_t array = cw_random_below(&writer->random, 2);
    write_local_address(writer, array, data->size);
    write_store(writer, data, guard, ".local", "a0");
    write_local_address(writer, array, data->size);
    write_load(writer, data, "", ".local", "a0");
}

/* Sets x to the address of an element of the shared array that the thread may read. */
static const format *write_shared_address(cw_fuzz_writer *writer)
{
    cw_fuzz_module *module = writer->module;
    const format *data;
    module->uses_shared = true;
    if (writer->scope.phase) {
        /* All through a phase, a thread owns the same element. */
        cw_random own = writer->random;
        writer->random = (cw_random){writer->scope.phase};
        data = draw_format(writer);
        cw_fuzz_write_own_index(writer, false);
        writer->random = own;
    } else if (cw_random_chance(&writer->random, 60)) {
        data = draw_format(writer);
        cw_fuzz_write_own_index(writer, false);
    } else {
        data = draw_format(writer);
        cw_fuzz_write_index(writer);
        cw_fuzz_emit(writer, "and.b32 x, x, %u;", cw_fuzz_span(module->block_threads) - 1);
    }
    cw_fuzz_emit(writer, "mov.u32 t0, tile; mad.lo.s32 x, x, %u, t0;", data->size);
    return data;
}

void cw_fuzz_shared(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const char *guard = cw_fuzz_write_guard(writer);
    const format *data = write_shared_address(writer);
    if (writer->scope.phase && cw_random_chance(&writer->random, 60)) {
        write_store(writer, data, guard, ".shared", "x");
    } else {
        write_load(writer, data, guard, ".shared", "x");
    }
}

/* Between two barriers, where each thread touches only its own element of the shared array. */
void cw_fuzz_phase(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    if (writer->scope.phase) {
        return;
    }
    cw_fuzz_emit(writer, "bar.sync 0;");
    const char *guard = cw_fuzz_write_guard(writer);
    writer->scope.phase = statement->seed;
    write_store(writer, write_shared_address(writer), guard, ".shared", "x");
    cw_fuzz_scope scope = cw_fuzz_inner_scope(writer, CW_FUZZ_BLOCK);
    writer->scope.phase = 0;
    cw_fuzz_write_body(writer, statement->bodies[0], scope);
    cw_fuzz_emit(writer, "bar.sync 0;");
    cw_fuzz_shared(writer, statement);
}

/* A pointer into one space in some threads, and another in the rest. */
void cw_fuzz_generic(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    bool uses_shared = cw_random_chance(&writer->random, 60);
    const format *data;
    if (uses_shared) {
        data = write_shared_address(writer);
        cw_fuzz_emit(writer, "cvt.u64.u32 a2, x; cvta.shared.u64 a2, a2;");
    } else {
        data = draw_format(writer);
        write_local_address(writer, 1, data->size);
        cw_fuzz_emit(writer, "cvta.local.u64 a2, a0;");
    }
    cw_fuzz_write_condition(writer, statement->level);
    cw_fuzz_write_own_address(writer, data->size);
    cw_fuzz_emit(writer, "cvta.global.u64 a0, a0; selp.b64 a3, a0, a2, q0;");
    cw_fuzz_emit(writer,
                 "<|isspacep.shared $P, a3;|isspacep.local $P, a3;|isspacep.global $P, a3;>");
    write_load(writer, data, "", "", "a3");
    if (!uses_shared || writer->scope.phase) {
        write_store(writer, data, "", "", "a3");
    }
}
