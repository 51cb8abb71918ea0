/* Differentiation recomputes everything, and leaves it to this pass to keep what is needed. */
#include "python/passes.h"

typedef struct {
    cw_arena *arena;
    size_t words;
    uint64_t *mentioned; /* by a statement that stays */
    CW_ARRAY(uint64_t *) spare_sets;
    cw_py_statement *
        *zeroed; /* by id: what cleared the variable, if nothing has touched it since */
} tidier;

/* Dead code. A variable is live only if a statement that stays may read it. */

static uint64_t *copy_set(tidier *self, const uint64_t *set)
{
    uint64_t *copy = self->spare_sets.count ? CW_POP(self->spare_sets)
                                            : CW_NEW_ARRAY(self->arena, uint64_t, self->words);
    return memcpy(copy, set, self->words * sizeof *set);
}

static bool add_set(const tidier *self, uint64_t *set, const uint64_t *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < self->words; i++) {
        added |= more[i] & ~set[i];
        set[i] |= more[i];
    }
    return added != 0;
}

static void use(const cw_py_expression *expression, uint64_t *live)
{
    if (cw_py_has_variable(expression)) {
        cw_bitset_add(live, expression->variable->id);
    }
    for (unsigned i = 0; i < expression->count; i++) {
        use(expression->operands[i], live);
    }
}

static bool sweep(tidier *self, cw_py_block *block, uint64_t *live, bool removes);

static bool sweep_branches(tidier *self, cw_py_statement *branch, uint64_t *live, bool removes)
{
    uint64_t *other = copy_set(self, live);
    bool stays = sweep(self, &branch->body, live, removes);
    stays |= sweep(self, &branch->otherwise, other, removes);
    add_set(self, live, other);
    CW_PUSH(self->arena, self->spare_sets, other);
    if (stays) {
        use(branch->condition, live);
    }
    return stays;
}

/* `loop->live` only grows, and is kept, so that nested loops do not take exponential time. */
static bool sweep_loop(tidier *self, cw_py_statement *loop, uint64_t *live, bool removes)
{
    loop->live = loop->live ? loop->live : copy_set(self, live);
    add_set(self, loop->live, live);
    bool stays = false;
    for (bool grew = true; grew;) {
        uint64_t *inner = copy_set(self, loop->live);
        stays = sweep(self, &loop->body, inner, false);
        if (stays) {
            use(loop->condition, inner);
        }
        grew = add_set(self, loop->live, inner);
        CW_PUSH(self->arena, self->spare_sets, inner);
    }
    if (!stays) {
        return false;
    }
    if (removes) {
        memcpy(live, loop->live, self->words * sizeof *live);
        sweep(self, &loop->body, live, true);
    }
    memcpy(live, loop->live, self->words * sizeof *live);
    if (loop->kind == CW_PY_FOR) {
        use(loop->value, live);
    }
    return true;
}

static bool sweep_simple(tidier *self, cw_py_statement *statement, uint64_t *live, bool removes)
{
    cw_py_variable *changed = cw_py_changed(statement);
    bool is_local =
        changed && !changed->is_reference && (!changed->type.dimensions || changed->tape_length);
    if (is_local && !cw_bitset_has(live, changed->id) && !cw_py_is_atomic(statement->value)) {
        bool declares = removes && statement->kind == CW_PY_DECLARE &&
                        cw_bitset_has(self->mentioned, changed->id);
        statement->value = declares ? NULL : statement->value;
        return declares;
    }
    if (removes && changed) {
        cw_bitset_add(self->mentioned, changed->id);
    }
    bool replaces = statement->kind == CW_PY_DECLARE ||
                    (statement->kind == CW_PY_ASSIGN && statement->target->kind == CW_PY_VARIABLE);
    if (changed && replaces) {
        cw_bitset_remove(live, changed->id);
    } else if (statement->target) {
        use(statement->target, live);
    }
    const cw_py_expression *value = statement->value;
    if (!value) {
        return true;
    }
    /* A copy of what is not needed again can take its place. */
    bool is_needless = removes && statement->kind == CW_PY_DECLARE && changed->is_copy &&
                       !value->variable->is_lost && !cw_bitset_has(live, value->variable->id);
    if (is_needless) {
        changed->same_as = value->variable;
    }
    use(value, live);
    return !is_needless;
}

/* Takes `live` from the block's end to its start, and tells whether anything in it stays. */
static bool sweep(tidier *self, cw_py_block *block, uint64_t *live, bool removes)
{
    bool any_stays = false;
    for (cw_py_statement *statement = block->last; statement; statement = statement->previous) {
        bool stays = statement->kind == CW_PY_IF ? sweep_branches(self, statement, live, removes)
                     : cw_py_is_loop(statement)  ? sweep_loop(self, statement, live, removes)
                                                 : sweep_simple(self, statement, live, removes);
        any_stays |= stays;
        if (removes && !stays) {
            cw_py_remove(block, statement);
        }
    }
    return any_stays;
}

/* Zeros. `x = 0; ...; x += e` becomes `x = e`, and a declaration moves down to its first use. */

static void touch(tidier *self, const cw_py_expression *expression, cw_py_block *block,
                  cw_py_statement *user)
{
    cw_py_statement *zeroing =
        cw_py_has_variable(expression) ? self->zeroed[expression->variable->id] : NULL;
    if (zeroing) {
        self->zeroed[expression->variable->id] = NULL;
        if (zeroing->kind == CW_PY_DECLARE) {
            cw_py_remove(block, zeroing);
            cw_py_insert(self->arena, block, user, zeroing);
        }
    }
    for (unsigned i = 0; i < expression->count; i++) {
        touch(self, expression->operands[i], block, user);
    }
}

static void touch_all(tidier *self, const cw_py_statement *statement, cw_py_block *block,
                      cw_py_statement *user)
{
    const cw_py_expression *parts[] = CW_PY_PARTS(statement);
    for (size_t i = 0; i < CW_COUNT_OF(parts); i++) {
        if (parts[i]) {
            touch(self, parts[i], block, user);
        }
    }
    CW_PY_EACH (inner, statement->body) {
        touch_all(self, inner, block, user);
    }
    CW_PY_EACH (inner, statement->otherwise) {
        touch_all(self, inner, block, user);
    }
}

static void merge_zeros(tidier *self, cw_py_block *block)
{
    CW_PY_EACH (statement, *block) {
        cw_py_variable *changed = cw_py_changed(statement);
        /* A version may have given its storage to another, which this pass would not see. */
        bool is_whole = changed && changed->original->adjoint == changed &&
                        (!statement->target || statement->target->kind == CW_PY_VARIABLE);
        cw_py_statement *zeroing = is_whole ? self->zeroed[changed->id] : NULL;
        if (zeroing && statement->kind == CW_PY_ACCUMULATE &&
            !cw_py_mentions(statement->value, changed)) {
            cw_py_remove(block, zeroing);
            self->zeroed[changed->id] = NULL;
            statement->kind = zeroing->kind;
            statement->variable = zeroing->variable;
            statement->target = zeroing->target;
        }
        touch_all(self, statement, block, statement);
        if (is_whole && statement->kind != CW_PY_ACCUMULATE &&
            (!statement->value || cw_py_is_zero(statement->value))) {
            self->zeroed[changed->id] = statement;
        }
    }
    CW_PY_EACH (statement, *block) {
        const cw_py_variable *changed = cw_py_changed(statement);
        if (changed) {
            self->zeroed[changed->id] = NULL;
        }
    }
    CW_PY_EACH (statement, *block) {
        merge_zeros(self, &statement->body);
        merge_zeros(self, &statement->otherwise);
    }
}

void cw_py_tidy(cw_arena *arena, const cw_py_routine *routine, cw_py_block *block)
{
    size_t words = cw_bitset_words(routine->variable_count);
    tidier self = {arena, words, CW_NEW_ARRAY(arena, uint64_t, words),
                   .zeroed = CW_NEW_ARRAY(arena, cw_py_statement *, routine->variable_count)};
    sweep(&self, block, CW_NEW_ARRAY(arena, uint64_t, words), true);
    merge_zeros(&self, block);
}
