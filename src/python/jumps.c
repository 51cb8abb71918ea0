/* Turns return, break and continue into flags and branches, which can be run backwards. */
#include <math.h>

#include "python/passes.h"

enum { JUMP_COUNT = 3 };
#define BIT(kind) (1U << ((kind) - CW_PY_BREAK))

typedef struct {
    cw_arena *arena;
    cw_py_routine *routine;
    cw_py_variable *flags[JUMP_COUNT]; /* whether each kind of jump has been made */
} straightener;

/* Statements from one block, and then from another. */
typedef struct sequence {
    const cw_py_statement *first;
    const struct sequence *then;
} sequence;

static unsigned straighten(straightener *self, sequence rest, cw_py_block *out);

int64_t cw_py_turn_count(const cw_py_statement *loop)
{
    if (loop->kind != CW_PY_FOR || loop->step->kind != CW_PY_LITERAL ||
        loop->value->kind != CW_PY_LITERAL || loop->condition->operands[1]->kind != CW_PY_LITERAL) {
        return -1;
    }
    double span = loop->condition->operands[1]->number - loop->value->number;
    return (int64_t)fmax(ceil(span / loop->step->number), 0);
}

static void declare_flag(straightener *self, cw_py_statement_kind kind, cw_py_block *out)
{
    static const char *const names[JUMP_COUNT] = {"has_left", "has_skipped", "has_returned"};
    cw_py_variable *flag =
        cw_py_new_variable(self->arena, self->routine, names[kind - CW_PY_BREAK], CW_PY_TYPE(BOOL));
    self->flags[kind - CW_PY_BREAK] = flag;
    CW_PY_APPEND(self->arena, out, CW_PY_DECLARE, .variable = flag);
}

/* That none of the jumps has been made, and then `condition`, which may be NULL. */
static cw_py_expression *unless(const straightener *self, unsigned jumps,
                                cw_py_expression *condition)
{
    for (unsigned i = 0; i < JUMP_COUNT; i++) {
        if (jumps >> i & 1) {
            cw_py_expression *clear = cw_py_operate(
                self->arena, "not", cw_py_reference(self->arena, self->flags[i]), NULL);
            condition = condition ? cw_py_operate(self->arena, "and", clear, condition) : clear;
        }
    }
    return condition;
}

static unsigned straighten_loop(const straightener *outer, const cw_py_statement *loop,
                                cw_py_block *out)
{
    straightener self = *outer;
    cw_py_statement plain = *loop;
    plain.body = (cw_py_block){0};
    if (cw_py_contains(loop->body, CW_PY_BREAK, false)) {
        declare_flag(&self, CW_PY_BREAK, out);
    }
    if (cw_py_contains(loop->body, CW_PY_CONTINUE, false)) {
        declare_flag(&self, CW_PY_CONTINUE, &plain.body);
    }
    unsigned exits = straighten(&self, (sequence){.first = loop->body.first}, &plain.body) &
                     ~BIT(CW_PY_CONTINUE);
    if (loop->kind == CW_PY_FOR) {
        bool has_unit_step = loop->step->kind == CW_PY_LITERAL && fabs(loop->step->number) == 1;
        if (exits || (!has_unit_step && cw_py_turn_count(loop) < 0)) {
            CW_PY_APPEND(self.arena, out, CW_PY_DECLARE, .variable = loop->variable,
                         .value = loop->value);
            CW_PY_APPEND(self.arena, &plain.body, CW_PY_ACCUMULATE,
                         .target = cw_py_reference(self.arena, loop->variable),
                         .value = loop->step);
            plain = (cw_py_statement){CW_PY_WHILE, .body = plain.body};
        }
    }
    plain.condition = unless(&self, exits, loop->condition);
    cw_py_insert(self.arena, out, NULL, &plain);
    return exits & BIT(CW_PY_RETURN);
}

static unsigned straighten_jump(const straightener *self, const cw_py_statement *jump,
                                cw_py_block *out)
{
    if (jump->value) {
        cw_py_insert(self->arena, out, NULL, jump);
    }
    CW_PY_APPEND(self->arena, out, CW_PY_ASSIGN,
                 .target = cw_py_reference(self->arena, self->flags[jump->kind - CW_PY_BREAK]),
                 .value = cw_py_literal(self->arena, CW_PY_TYPE(BOOL), 1));
    return BIT(jump->kind);
}

static const cw_py_statement *take(sequence *rest)
{
    while (!rest->first && rest->then) {
        *rest = *rest->then;
    }
    const cw_py_statement *statement = rest->first;
    rest->first = statement ? statement->next : NULL;
    return statement;
}

/* Gives the kinds of jump that may leave the sequence. */
static unsigned straighten(straightener *self, sequence rest, cw_py_block *out)
{
    unsigned all = 0;
    unsigned last = 0;
    for (const cw_py_statement *statement; (statement = take(&rest)); all |= last) {
        if (last) {
            out = &CW_PY_APPEND(self->arena, out, CW_PY_IF, .condition = unless(self, last, NULL))
                       ->body;
        }
        if (statement->kind >= CW_PY_BREAK) {
            return all | straighten_jump(self, statement, out);
        }
        if (cw_py_is_loop(statement)) {
            last = straighten_loop(self, statement, out);
            continue;
        }
        cw_py_statement *copy = cw_py_insert(self->arena, out, NULL, statement);
        copy->body = copy->otherwise = (cw_py_block){0};
        /* If one branch always jumps, then the rest belongs to the other, and needs no flag. */
        bool first_jumps = cw_py_always_jumps(statement->body);
        const sequence *then =
            first_jumps || cw_py_always_jumps(statement->otherwise) ? &rest : NULL;
        last = straighten(self, (sequence){statement->body.first, first_jumps ? NULL : then},
                          &copy->body);
        last |= straighten(self, (sequence){statement->otherwise.first, first_jumps ? then : NULL},
                           &copy->otherwise);
        if (then) {
            return all | last;
        }
    }
    return all;
}

void cw_py_remove_jumps(cw_arena *arena, cw_py_routine *routine)
{
    straightener self = {.arena = arena, .routine = routine};
    if (routine->has_jumps) {
        declare_flag(&self, CW_PY_RETURN, &routine->straight_body);
    }
    straighten(&self, (sequence){.first = routine->body.first}, &routine->straight_body);
    if (routine->returns_from_loop) {
        cw_py_tidy(arena, routine, &routine->straight_body);
    }
}
