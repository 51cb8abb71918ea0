/* Branches, loops and calls. */
#include "fuzz/writer.h"

/* The deepest nest of loops, which bounds a kernel's running time. */
static uint32_t loop_limit(const cw_fuzz_writer *writer)
{
    return writer->function == CW_FUZZ_ENTRY ? 3 : 1;
}

/* A looser statement may still branch on something that more threads agree on. */
static cw_fuzz_level draw_level(cw_fuzz_writer *writer, cw_fuzz_level loosest)
{
    return cw_random_chance(&writer->random, 75) ? loosest
                                                 : cw_random_below(&writer->random, loosest + 1);
}

void cw_fuzz_if(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    cw_fuzz_scope scope = cw_fuzz_inner_scope(writer, statement->level);
    uint32_t otherwise = cw_fuzz_new_label(writer);
    cw_fuzz_write_condition(writer, statement->level);
    if (scope.level == CW_FUZZ_MASKED) {
        scope.mask_depth = scope.depth;
        cw_fuzz_emit(writer, "vote.sync.ballot.b32 t0, q0, $m; vote.sync.ballot.b32 t1, !q0, $m;");
        cw_fuzz_emit(writer, "selp.b32 m%u, t0, t1, q0;", scope.depth);
    }
    cw_fuzz_emit(writer, "@<|!>q0 bra L%u;", otherwise);
    cw_fuzz_write_body(writer, statement->bodies[0], scope);
    if (!statement->bodies[1]) {
        cw_fuzz_place_label(writer, otherwise);
        return;
    }
    uint32_t end = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "bra L%u;", end);
    cw_fuzz_place_label(writer, otherwise);
    cw_fuzz_write_body(writer, statement->bodies[1], scope);
    cw_fuzz_place_label(writer, end);
}

/* Something to break out of. */
void cw_fuzz_region(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    cw_fuzz_scope scope = cw_fuzz_inner_scope(
        writer, statement->level == CW_FUZZ_MASKED ? CW_FUZZ_FREE : statement->level);
    scope.exits[0] = cw_fuzz_new_label(writer);
    cw_fuzz_write_body(writer, statement->bodies[0], scope);
    cw_fuzz_place_label(writer, scope.exits[0]);
}

/* Threads may leave only a scope that lets them part, or else all together. */
void cw_fuzz_break(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    const cw_fuzz_scope *here = &writer->scope;
    uint32_t labels[2 * (CW_FUZZ_MAX_DEPTH + 1)];
    uint32_t count = 0;
    for (const cw_fuzz_scope *scope = here;
         scope && scope->level == here->level && scope->phase == here->phase;
         scope = scope->outer) {
        for (size_t i = 0; i < CW_COUNT_OF(scope->exits) && scope->exits[i]; i++) {
            labels[count++] = scope->exits[i];
        }
    }
    if (!count || here->level == CW_FUZZ_MASKED) {
        return;
    }
    uint32_t label = labels[cw_random_below(&writer->random, count)];
    cw_fuzz_write_condition(writer, draw_level(writer, here->level));
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "@q0 bra L%u;", label);
        return;
    }
    uint32_t stay = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "@!q0 bra L%u; <mov.b32 $W, $i|add.s32 $W, $W, $k>; bra L%u;", stay,
                 label);
    cw_fuzz_place_label(writer, stay);
}

void cw_fuzz_exit(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    uint32_t stay = cw_fuzz_new_label(writer);
    cw_fuzz_write_condition(writer, draw_level(writer, CW_FUZZ_FREE));
    cw_fuzz_emit(writer, "@!q0 bra L%u;", stay);
    cw_fuzz_write_own_address(writer, 4);
    cw_fuzz_emit(writer, "st.global.u32 [a0], $W; %s;",
                 writer->function == CW_FUZZ_ENTRY ? "<ret|ret|exit>" : "exit");
    cw_fuzz_place_label(writer, stay);
}

/* Its counter i runs from where it stands, while it is below n. */
typedef struct {
    cw_fuzz_scope scope;
    const char *step;
    const char *before_body;
    const char *after_body;
} loop;

static bool open_loop(cw_fuzz_writer *writer, cw_fuzz_level level, loop *self)
{
    *self = (loop){cw_fuzz_inner_scope(writer, level), "1", "", ""};
    if (writer->scope.loop_count == loop_limit(writer)) {
        return false;
    }
    self->scope.loop_count++;
    self->scope.loop_depth = self->scope.depth;
    self->scope.exits[0] = cw_fuzz_new_label(writer);
    self->scope.exits[1] = cw_fuzz_new_label(writer);
    if (self->scope.level == CW_FUZZ_MASKED) {
        self->scope.mask_depth = self->scope.depth;
        cw_fuzz_emit(writer, "mov.b32 m%u, $m;", self->scope.depth);
    }
    return true;
}

static void write_trip_count(cw_fuzz_writer *writer, const loop *self, cw_fuzz_level level)
{
    static const char *const counts[] = {
        [CW_FUZZ_BLOCK] = "<mov.b32 t0, 2|mov.b32 t0, 4|and.b32 t0, $u, 3|rem.u32 t0, salt, 6>;",
        [CW_FUZZ_WARP] = "add.s32 t0, warp, <1|$u>; and.b32 t0, t0, 3;",
        [CW_FUZZ_MASKED] = "<and.b32 t0, id, 3|rem.u32 t0, $W, 5|shr.u32 t0, lane, 3>;",
        [CW_FUZZ_FREE] = "<and.b32 t0, $W, 3|rem.u32 t0, gid, 5|and.b32 t0, ty, 3>;",
    };
    uint32_t depth = self->scope.depth;
    cw_fuzz_emit(writer, "%s add.s32 n%u, t0, <0|1>; mov.b32 i%u, 0;",
                 counts[draw_level(writer, level)], depth, depth);
}

/* Sets q0 to whether the thread goes round. */
static void write_test(cw_fuzz_writer *writer, const loop *self)
{
    uint32_t depth = self->scope.depth;
    cw_fuzz_emit(writer, "setp.lt.<s32|u32> q0, i%u, n%u;", depth, depth);
    if (self->scope.level == CW_FUZZ_MASKED) {
        cw_fuzz_emit(writer, "vote.sync.ballot.b32 m%u, q0, m%u;", depth, depth);
    }
}

static void close_loop(cw_fuzz_writer *writer, const loop *self, uint32_t head, bool tests_last)
{
    uint32_t depth = self->scope.depth;
    cw_fuzz_place_label(writer, self->scope.exits[1]);
    cw_fuzz_emit(writer, "%s add.s32 i%u, i%u, %s;", self->after_body, depth, depth, self->step);
    if (tests_last) {
        write_test(writer, self);
    }
    cw_fuzz_emit(writer, "%s bra L%u;", tests_last ? "@q0" : "", head);
    cw_fuzz_place_label(writer, self->scope.exits[0]);
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "mad.lo.s32 $W, $W, 5, i%u;", depth);
    }
}

static void write_loop(cw_fuzz_writer *writer, const loop *self, const cw_fuzz_statement *body)
{
    uint32_t head = cw_fuzz_new_label(writer);
    bool tests_last = cw_random_chance(&writer->random, 60);
    if (!tests_last) {
        cw_fuzz_place_label(writer, head);
    }
    write_test(writer, self);
    cw_fuzz_emit(writer, "@!q0 bra L%u;", self->scope.exits[0]);
    if (tests_last) {
        cw_fuzz_place_label(writer, head);
    }
    cw_fuzz_emit(writer, "%s", self->before_body);
    cw_fuzz_write_body(writer, body, self->scope);
    close_loop(writer, self, head, tests_last);
}

void cw_fuzz_loop(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    loop self;
    if (open_loop(writer, statement->level, &self)) {
        write_trip_count(writer, &self, statement->level);
        write_loop(writer, &self, statement->bodies[0]);
    }
}

/* Threads enter at either of its two bodies. */
void cw_fuzz_irreducible_loop(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    cw_fuzz_level level = CW_MAX(writer->scope.level, statement->level);
    loop self;
    if (!open_loop(writer, level == CW_FUZZ_MASKED ? CW_FUZZ_FREE : level, &self)) {
        return;
    }
    uint32_t first = cw_fuzz_new_label(writer);
    uint32_t second = cw_fuzz_new_label(writer);
    write_trip_count(writer, &self, statement->level);
    cw_fuzz_write_condition(writer, statement->level);
    cw_fuzz_emit(writer, "@q0 bra L%u;", second);
    cw_fuzz_place_label(writer, first);
    cw_fuzz_write_body(writer, statement->bodies[0], self.scope);
    cw_fuzz_place_label(writer, second);
    cw_fuzz_write_body(writer, statement->bodies[1], self.scope);
    close_loop(writer, &self, first, true);
}

void cw_fuzz_pointer_loop(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    loop self;
    if (!open_loop(writer, statement->level, &self)) {
        return;
    }
    cw_arena *arena = writer->text.arena;
    uint32_t depth = self.scope.depth;
    write_trip_count(writer, &self, statement->level);
    cw_fuzz_write_index(writer);
    cw_fuzz_emit(writer, "mad.wide.s32 c%u, x, 4, source;", depth);
    self.before_body =
        cw_arena_format(arena, "ld.global.u32 t0, [c%u+<0|4|-8>]; add.s32 $W, $W, t0;", depth);
    self.after_body = cw_arena_format(
        arena, "mul.wide.s32 a0, <1|-1|32|threads|total|lane|$i>, 4; add.s64 c%u, c%u, a0;", depth,
        depth);
    write_loop(writer, &self, statement->bodies[0]);
    if (cw_random_chance(&writer->random, 50)) {
        cw_fuzz_emit(writer, "ld.global.u32 $W, [c%u];", depth);
    }
}

/* A 32-bit index steps by a uniform amount, as in a product of matrices. */
void cw_fuzz_index_loop(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    loop self;
    if (!open_loop(writer, statement->level, &self)) {
        return;
    }
    cw_arena *arena = writer->text.arena;
    uint32_t depth = self.scope.depth;
    write_trip_count(writer, &self, statement->level);
    cw_fuzz_write_index(writer);
    cw_fuzz_emit(writer, "mov.b32 k%u, x;", depth);
    self.before_body = cw_arena_format(
        arena, "mad.wide.s32 a0, k%u, 4, source; ld.global.u32 t0, [a0]; add.s32 $W, $W, t0;",
        depth);
    self.after_body = cw_arena_format(
        arena, "and.b32 t0, $u, 255; <add|add|sub>.s32 k%u, k%u, <t0|t0|$k|threads|total>;", depth,
        depth);
    write_loop(writer, &self, statement->bodies[0]);
    cw_fuzz_emit(writer, "<|add.s32 $W, $W, k%u;>", depth);
}

void cw_fuzz_grid_stride_loop(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    loop self;
    if (!open_loop(writer, CW_MAX(statement->level, CW_FUZZ_MASKED), &self)) {
        return;
    }
    uint32_t depth = self.scope.depth;
    uint32_t rounds = 1 + cw_random_below(&writer->random, 3);
    uint32_t offset = cw_fuzz_take_output(writer, (rounds * writer->module->grid_threads + 64) * 4);
    cw_fuzz_emit(writer, "and.b32 t0, salt, <0|63|63>; mad.lo.s32 n%u, total, %u, t0;", depth,
                 rounds);
    cw_fuzz_emit(writer, "mov.b32 i%u, gid;", depth);
    self.step = "total";
    self.before_body = cw_arena_format(
        writer->text.arena,
        "mul.wide.<s32|u32> a0, i%u, 4; add.s64 a1, source, a0; ld.global.u32 t0, [a1];"
        "add.s32 t0, t0, $w; add.s64 a1, sink, a0; st.global.u32 [a1+%u], t0;",
        depth, offset);
    write_loop(writer, &self, statement->bodies[0]);
}

static void write_call(cw_fuzz_writer *writer, const char *callee, const char *depth,
                       const char *prototype)
{
    cw_fuzz_emit(writer,
                 "{ .param .b64 first; .param .b64 second; .param .b32 third; .param .b32 fourth;"
                 ".param .b32 fifth; .param .b64 answer;"
                 "st.param.b64 [first], source; st.param.b64 [second], sink;"
                 "st.param.b32 [third], salt; st.param.b32 [fourth], $w; st.param.b32 [fifth], %s;",
                 depth);
    if (*prototype) {
        cw_fuzz_emit(writer,
                     "%s: .callprototype (.param .b64 _) _ (.param .b64 _, .param .b64 _, "
                     ".param .b32 _, .param .b32 _, .param .b32 _);",
                     prototype);
    }
    cw_fuzz_emit(writer,
                 "call (answer), %s, (first, second, third, fourth, fifth)%s%s;"
                 "ld.param.b64 a0, [answer]; }\n"
                 "mov.b64 {t0, t1}, a0; add.s32 t0, t0, t1; xor.b32 $W, $W, t0;",
                 callee, *prototype ? ", " : "", prototype);
}

static const char *use_function(cw_fuzz_writer *writer, uint32_t function)
{
    writer->module->is_called[function] = true;
    return cw_arena_format(writer->text.arena, "function%u", function);
}

static void write_recursion(cw_fuzz_writer *writer)
{
    uint32_t end = cw_fuzz_new_label(writer);
    writer->has_recursed = true;
    cw_fuzz_emit(writer, "setp.eq.u32 q0, depth, 0; @q0 bra L%u; sub.s32 t2, depth, 1;", end);
    write_call(writer, use_function(writer, writer->function), "t2", "");
    cw_fuzz_place_label(writer, end);
}

static void write_indirect_call(cw_fuzz_writer *writer)
{
    cw_fuzz_write_condition(writer, draw_level(writer, CW_FUZZ_FREE));
    cw_fuzz_emit(writer, "mov.u64 a1, %s;", use_function(writer, CW_FUZZ_FIRST_FREE_FUNCTION));
    cw_fuzz_emit(writer, "mov.u64 a2, %s;", use_function(writer, CW_FUZZ_FIRST_FREE_FUNCTION + 1));
    cw_fuzz_emit(writer, "selp.b64 a1, a1, a2, q0;");
    write_call(writer, "a1", "1",
               cw_arena_format(writer->text.arena, "prototype%u", cw_fuzz_new_label(writer)));
}

void cw_fuzz_call(cw_fuzz_writer *writer, const cw_fuzz_statement *statement)
{
    (void)statement;
    /* A callee might read shared memory that the phase is writing. */
    if (writer->scope.phase || writer->scope.loop_count == loop_limit(writer)) {
        return;
    }
    uint32_t first = CW_MAX(writer->function + 1, writer->scope.level == CW_FUZZ_BLOCK
                                                      ? CW_FUZZ_BLOCK_FUNCTION
                                                      : CW_FUZZ_FIRST_FREE_FUNCTION);
    if (writer->function >= CW_FUZZ_FIRST_FREE_FUNCTION && !writer->has_recursed) {
        write_recursion(writer);
    } else if (first <= CW_FUZZ_FIRST_FREE_FUNCTION && cw_random_chance(&writer->random, 25)) {
        write_indirect_call(writer);
    } else if (first < CW_FUZZ_FUNCTION_COUNT) {
        uint32_t callee = first + cw_random_below(&writer->random, CW_FUZZ_FUNCTION_COUNT - first);
        cw_fuzz_emit(writer, "and.b32 t2, <$w|salt|2>, 3;");
        write_call(writer, use_function(writer, callee), "t2", "");
    }
}
