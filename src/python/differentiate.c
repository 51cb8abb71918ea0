/*
 * Reverse mode over statements. The adjoint of a block first computes the block's values again,
 * giving each a variable of its own (a version), and then visits the statements from last to first.
 *
 * The adjoint of one turn of a loop needs the variables as they stood at its start. A short loop
 * with constant bounds keeps them on a tape. Any other runs its earlier turns again, which takes
 * quadratic time but no memory. cw_py_tidy() then removes whatever no derivative reads.
 */
#include "python/passes.h"
#include "python/python.h"

enum { LONGEST_TAPE = 32 };

typedef CW_ARRAY(cw_py_variable *) variable_list;

typedef struct {
    cw_py_variable *original;
    cw_py_variable *previous;
} change;

typedef struct {
    cw_py_module *module;
    cw_arena *arena;
    cw_py_routine *routine; /* the adjoint */
    CW_ARRAY(change) trail;
    uint32_t stamp;
    cw_status status;
    cw_diagnostic *diagnostic;
} differentiator;

/* What the forward sweep leaves for a statement's adjoint. */
typedef struct {
    const cw_py_statement *statement;
    uint32_t mark;          /* the trail's length before it */
    variable_list changed;  /* by a branch or a loop */
    cw_py_variable **tapes; /* for each of those */
    cw_py_variable *turns;  /* of a while loop */
} step;

static void refuse(differentiator *self, const cw_py_expression *place, const char *cause,
                   const cw_py_variable *array)
{
    if (self->status == CW_OK) {
        self->status = cw_fail(self->diagnostic, CW_UNSUPPORTED,
                               (cw_location){self->module->file, place->line, place->column},
                               "'%s' has no backward kernel, because %s '%s'", self->routine->name,
                               cause, array->name);
        cw_diagnostic_quote(self->diagnostic, self->module->source, self->module->size);
    }
}

static cw_py_expression *integer(const differentiator *self, double number)
{
    return cw_py_literal(self->arena, CW_PY_TYPE(INT), number);
}

static cw_py_expression *plus(const differentiator *self, cw_py_expression *value, double amount)
{
    if (value->kind == CW_PY_LITERAL) {
        return integer(self, value->number + amount);
    }
    return amount == 0 ? value
                       : cw_py_operate(self->arena, amount > 0 ? "+" : "-", value,
                                       integer(self, amount > 0 ? amount : -amount));
}

static cw_py_variable *named_after(const differentiator *self, const char *prefix,
                                   const cw_py_variable *model, const char *suffix)
{
    size_t size = strlen(prefix) + strlen(model->name) + strlen(suffix) + 1;
    char *name = cw_arena_allocate(self->arena, size, 1);
    stpcpy(stpcpy(stpcpy(name, prefix), model->name), suffix);
    return cw_py_new_variable(self->arena, self->routine, name, model->type);
}

/* Versions */

static cw_py_variable *current(cw_py_variable *original)
{
    return original->version ? original->version : original;
}

static cw_py_variable *unused_version(const differentiator *self, cw_py_variable *original)
{
    cw_py_variable *version =
        cw_py_new_variable(self->arena, self->routine, original->name, original->type);
    version->original = original;
    return version;
}

static cw_py_variable *new_version(differentiator *self, cw_py_variable *original)
{
    CW_PUSH(self->arena, self->trail, (change){original, original->version});
    original->version = unused_version(self, original);
    return original->version;
}

static void undo(differentiator *self, uint32_t mark)
{
    while (self->trail.count > mark) {
        change last = CW_POP(self->trail);
        last.original->version = last.previous;
    }
}

static cw_py_expression *in_versions(differentiator *self, cw_py_expression *source)
{
    if (source->count == 0 && source->kind != CW_PY_VARIABLE) {
        return source;
    }
    cw_py_expression *copy = cw_py_rebuild(self->arena, source, source->operands);
    if (cw_py_is_atomic(source)) {
        copy->kind = CW_PY_VARIABLE;
        copy->count = 0;
        copy->variable = unused_version(self, source->operands[0]->variable);
        copy->variable->is_lost = true;
        return copy;
    }
    for (unsigned i = 0; i < source->count; i++) {
        copy->operands[i] = in_versions(self, source->operands[i]);
        copy->is_varied |= copy->operands[i]->is_varied && cw_py_passes_gradient(source, i);
    }
    if (cw_py_has_variable(source)) {
        copy->variable = current(source->variable);
        copy->is_varied = source->variable->is_varied;
    }
    return copy;
}

static cw_py_variable *changed_array(const cw_py_statement *statement)
{
    cw_py_variable *changed = cw_py_is_atomic(statement->value)
                                  ? statement->value->operands[0]->variable
                                  : cw_py_changed(statement);
    return changed && changed->type.dimensions ? changed : NULL;
}

static void gather_changes(differentiator *self, cw_py_block block, variable_list *list)
{
    CW_PY_EACH (statement, block) {
        if (statement->variable) {
            statement->variable->mark = self->stamp;
        }
        cw_py_variable *changed[] = {cw_py_changed(statement), changed_array(statement)};
        for (size_t i = 0; i < CW_COUNT_OF(changed); i++) {
            if (changed[i] && changed[i]->mark != self->stamp) {
                changed[i]->mark = self->stamp;
                CW_PUSH(self->arena, *list, changed[i]);
            }
        }
        gather_changes(self, statement->body, list);
        gather_changes(self, statement->otherwise, list);
    }
}

/* What a branch or a loop changes, of all that is declared outside it. */
static variable_list changes_of(differentiator *self, const cw_py_statement *compound)
{
    variable_list list = {0};
    self->stamp++;
    gather_changes(self, compound->body, &list);
    gather_changes(self, compound->otherwise, &list);
    return list;
}

static void lose_arrays(differentiator *self, variable_list changed)
{
    CW_EACH (each, changed) {
        if ((*each)->type.dimensions) {
            new_version(self, *each)->is_lost = true;
        }
    }
}

static void copy(differentiator *self, cw_py_variable *original, cw_py_block *out)
{
    if (!original->type.dimensions) {
        cw_py_expression *before = cw_py_reference(self->arena, current(original));
        cw_py_variable *after = new_version(self, original);
        after->is_copy = true;
        CW_PY_APPEND(self->arena, out, CW_PY_DECLARE, .variable = after, .value = before);
    }
}

/* The forward sweep. A replay changes the current versions in place, and leaves arrays alone. */

static cw_py_statement *replay(differentiator *self, const cw_py_statement *statement,
                               cw_py_block *out);

static void replay_block(differentiator *self, cw_py_block block, cw_py_block *out)
{
    uint32_t mark = self->trail.count;
    CW_PY_EACH (statement, block) {
        replay(self, statement, out);
    }
    undo(self, mark);
}

static cw_py_statement *replay_compound(differentiator *self, const cw_py_statement *statement,
                                        cw_py_block *out)
{
    variable_list changed = changes_of(self, statement);
    cw_py_statement *twin = CW_PY_APPEND(self->arena, out, statement->kind);
    if (statement->kind == CW_PY_FOR) {
        twin->value = in_versions(self, statement->value);
        twin->variable = new_version(self, statement->variable);
        twin->step = statement->step;
    }
    if (cw_py_is_loop(statement)) {
        lose_arrays(self, changed);
    }
    twin->condition = in_versions(self, statement->condition);
    replay_block(self, statement->body, &twin->body);
    replay_block(self, statement->otherwise, &twin->otherwise);
    lose_arrays(self, changed);
    return twin;
}

/* Gives the statement that it has added, if any. */
static cw_py_statement *replay(differentiator *self, const cw_py_statement *statement,
                               cw_py_block *out)
{
    if (statement->condition) {
        return replay_compound(self, statement, out);
    }
    cw_py_variable *changed = cw_py_changed(statement);
    cw_py_variable *array = changed_array(statement);
    cw_py_statement *twin = NULL;
    if (changed && changed != array) {
        twin = CW_PY_APPEND(self->arena, out, statement->kind);
        twin->value = statement->value ? in_versions(self, statement->value) : NULL;
        twin->target = statement->target ? in_versions(self, statement->target) : NULL;
        twin->variable = statement->target ? NULL : new_version(self, changed);
    }
    if (array) {
        new_version(self, array)->is_lost = true;
    }
    return twin;
}

static cw_py_expression *tape_entry(const differentiator *self, const cw_py_statement *loop,
                                    cw_py_variable *tape)
{
    cw_py_expression *index =
        plus(self, cw_py_reference(self->arena, current(loop->variable)), -loop->value->number);
    if (loop->step->number != 1) {
        index = cw_py_operate(self->arena, "//", index, loop->step);
    }
    return cw_py_element(self->arena, tape, &index);
}

static void record_turns(differentiator *self, step *note, cw_py_statement *twin, cw_py_block *out)
{
    cw_arena *arena = self->arena;
    int64_t count = cw_py_turn_count(note->statement);
    if (twin->kind == CW_PY_WHILE) {
        note->turns = cw_py_new_variable(arena, self->routine, "turns", CW_PY_TYPE(INT));
        cw_py_insert(arena, out, twin, &(cw_py_statement){CW_PY_DECLARE, .variable = note->turns});
        CW_PY_APPEND(arena, &twin->body, CW_PY_ACCUMULATE,
                     .target = cw_py_reference(arena, note->turns), .value = integer(self, 1));
    }
    if (count < 1 || count > LONGEST_TAPE) {
        return;
    }
    note->tapes = CW_NEW_ARRAY(arena, cw_py_variable *, note->changed.count);
    for (uint32_t i = 0; i < note->changed.count; i++) {
        cw_py_variable *original = note->changed.items[i];
        if (original->type.dimensions) {
            continue;
        }
        cw_py_variable *tape = note->tapes[i] = named_after(self, "", original, "_tape");
        tape->type.dimensions = 1;
        tape->tape_length = (uint32_t)count;
        cw_py_insert(arena, out, twin, &(cw_py_statement){CW_PY_DECLARE, .variable = tape});
        cw_py_insert(arena, &twin->body, twin->body.first,
                     &(cw_py_statement){CW_PY_ASSIGN,
                                        .target = tape_entry(self, note->statement, tape),
                                        .value = cw_py_reference(arena, current(original))});
    }
}

static bool is_active(const cw_py_variable *variable)
{
    return variable->is_varied && variable->is_useful;
}

/* Computes what the statement does, and keeps every earlier value. */
static void advance(differentiator *self, step *note, cw_py_block *out)
{
    const cw_py_statement *statement = note->statement;
    cw_py_variable *changed = cw_py_changed(statement);
    if (statement->condition) {
        note->changed = changes_of(self, statement);
        CW_EACH (each, note->changed) {
            copy(self, *each, out);
        }
        record_turns(self, note, replay_compound(self, statement, out), out);
        return;
    }
    if (statement->target && statement->target->kind == CW_PY_COMPONENT) {
        copy(self, changed, out);
    }
    cw_py_statement *twin = replay(self, statement, out);
    if (twin && twin->target && twin->target->kind == CW_PY_VARIABLE) {
        if (twin->kind == CW_PY_ACCUMULATE) {
            bool subtracts = cw_py_is_negation(twin->value);
            twin->value = cw_py_operate(self->arena, subtracts ? "-" : "+", twin->target,
                                        subtracts ? twin->value->operands[0] : twin->value);
        }
        twin->kind = CW_PY_DECLARE;
        twin->target = NULL;
        twin->variable = new_version(self, changed);
    }
    if (statement->kind == CW_PY_DECLARE && is_active(changed)) {
        changed->adjoint = named_after(self, "adj_", changed, "");
        changed->adjoint->original = changed;
        CW_PY_APPEND(self->arena, out, CW_PY_DECLARE, .variable = changed->adjoint);
    }
}

/* The backward sweep */

static void reverse_block(differentiator *self, cw_py_block block, cw_py_block *out);

static cw_py_expression *set_aside(const differentiator *self, cw_py_expression *gradient,
                                   cw_py_block *out)
{
    cw_py_variable *holder = cw_py_new_variable(self->arena, self->routine, "grad", gradient->type);
    CW_PY_APPEND(self->arena, out, CW_PY_DECLARE, .variable = holder, .value = gradient);
    gradient = cw_py_reference(self->arena, holder);
    gradient->is_gradient = true;
    return gradient;
}

/* `result` is the version that holds the value, if one does. */
static void reverse_write(differentiator *self, cw_py_expression *target, cw_py_expression *source,
                          bool replaces, cw_py_variable *result, cw_py_block *out)
{
    const cw_py_variable *root = cw_py_root(target);
    cw_py_expression *value = in_versions(self, source);
    cw_py_expression *place = cw_py_adjoint_place(self->arena, in_versions(self, target));
    cw_py_expression *gradient = place;
    value->holder = value->count ? result : NULL;
    bool is_set_aside =
        cw_py_mentions(source, root) ||
        (root->type.dimensions && value->is_varied && value->kind != CW_PY_VARIABLE);
    if (is_set_aside) {
        gradient = set_aside(self, place, out);
    } else {
        cw_py_propagate(self->module, self->routine, out, value, gradient);
    }
    if (replaces) {
        CW_PY_APPEND(self->arena, out, CW_PY_ASSIGN, .target = place,
                     .value = cw_py_literal(self->arena, place->type, 0));
    }
    if (is_set_aside) {
        cw_py_propagate(self->module, self->routine, out, value, gradient);
    }
}

/* The gradient goes to one thread among those whose value is the one that has stayed. */
static void reverse_extremum(differentiator *self, const cw_py_expression *atomic, cw_py_block *out)
{
    cw_arena *arena = self->arena;
    cw_py_variable *array = atomic->operands[0]->variable;
    if (array->is_stored || array->is_read) {
        refuse(self, atomic, "more than an atomic minimum or maximum uses", array);
    }
    cw_py_expression *outcome = in_versions(self, atomic->operands[0]);
    outcome->variable = unused_version(self, array);
    outcome->variable->same_as = array;
    cw_py_expression *value = in_versions(self, atomic->operands[1]);
    cw_py_statement *branch =
        CW_PY_APPEND(arena, out, CW_PY_IF, .condition = cw_py_operate(arena, "==", outcome, value));
    cw_py_expression *taken =
        cw_py_operate(arena, "atomic_take", cw_py_adjoint_place(arena, outcome), NULL);
    if (value->is_varied) {
        cw_py_propagate(self->module, self->routine, &branch->body, value,
                        set_aside(self, taken, &branch->body));
    } else {
        CW_PY_APPEND(arena, &branch->body, CW_PY_EVALUATE, .value = taken);
    }
}

static void reverse_simple(differentiator *self, const cw_py_statement *statement,
                           cw_py_variable *result, cw_py_block *out)
{
    cw_py_variable *changed = cw_py_changed(statement);
    cw_py_expression *value = statement->value;
    if (!value || !cw_py_is_real(value->type)) {
        return;
    }
    if (cw_py_is_atomic(value)) {
        if (changed && is_active(changed)) {
            refuse(self, value, "a result depends on the order in which threads reach",
                   value->operands[0]->variable);
        } else if (cw_py_is_extremum(value)) {
            reverse_extremum(self, value, out);
        } else {
            reverse_write(self, value->operands[0], value->operands[1], false, NULL, out);
        }
    } else if (statement->kind == CW_PY_RETURN) {
        cw_py_expression *seed = cw_py_reference(self->arena, CW_LAST(self->routine->parameters));
        seed->is_gradient = true;
        cw_py_propagate(self->module, self->routine, out, in_versions(self, value), seed);
    } else if (is_active(changed)) {
        cw_py_expression *target =
            statement->target ? statement->target : cw_py_reference(self->arena, changed);
        bool is_held = target->kind == CW_PY_VARIABLE && statement->kind != CW_PY_ACCUMULATE;
        reverse_write(self, target, value, statement->kind == CW_PY_ASSIGN, is_held ? result : NULL,
                      out);
    }
}

/* Adds a loop that goes from `first` by `stride` while the counter compares with `bound`. */
static cw_py_statement *add_loop(const differentiator *self, cw_py_variable *counter,
                                 cw_py_expression *first, const char *comparison,
                                 cw_py_expression *bound, double stride, cw_py_block *out)
{
    cw_py_expression *at = cw_py_reference(self->arena, counter);
    return CW_PY_APPEND(self->arena, out, CW_PY_FOR, .variable = counter, .value = first,
                        .condition = cw_py_operate(self->arena, comparison, at, bound),
                        .step = integer(self, stride));
}

static void reverse_loop(differentiator *self, const step *note, cw_py_block *out)
{
    cw_arena *arena = self->arena;
    const cw_py_statement *loop = note->statement;
    cw_py_variable *counter = loop->variable;
    double stride = counter ? loop->step->number : 1;
    int64_t count = cw_py_turn_count(loop);
    cw_py_expression *first = counter ? in_versions(self, loop->value) : integer(self, 0);
    cw_py_expression *last =
        count >= 0 ? plus(self, first, (double)(count - 1) * stride)
        : counter  ? plus(self, in_versions(self, loop->condition->operands[1]), -stride)
                   : plus(self, cw_py_reference(arena, note->turns), -1);
    counter = counter ? counter : cw_py_new_variable(arena, self->routine, "turn", CW_PY_TYPE(INT));
    lose_arrays(self, note->changed);
    cw_py_variable *turn = new_version(self, counter);
    out = &add_loop(self, turn, last, stride > 0 ? ">=" : "<=", first, -stride, out)->body;
    for (uint32_t i = 0; i < note->changed.count; i++) {
        if (note->tapes && note->tapes[i]) {
            CW_PY_APPEND(arena, out, CW_PY_DECLARE, .value = tape_entry(self, loop, note->tapes[i]),
                         .variable = new_version(self, note->changed.items[i]));
        } else {
            copy(self, note->changed.items[i], out);
        }
    }
    if (!note->tapes) {
        uint32_t mark = self->trail.count;
        cw_py_variable *earlier = new_version(self, counter);
        earlier->name = "earlier";
        replay_block(self, loop->body,
                     &add_loop(self, earlier, first, stride > 0 ? "<" : ">",
                               cw_py_reference(arena, turn), stride, out)
                          ->body);
        undo(self, mark);
    }
    reverse_block(self, loop->body, out);
}

static void reverse_block(differentiator *self, cw_py_block block, cw_py_block *out)
{
    CW_ARRAY(step) steps = {0};
    CW_PY_EACH (statement, block) {
        CW_PUSH(self->arena, steps, (step){.statement = statement, .mark = self->trail.count});
        advance(self, &CW_LAST(steps), out);
    }
    while (steps.count) {
        const step *note = &CW_POP(steps);
        const cw_py_statement *statement = note->statement;
        cw_py_variable *changed = cw_py_changed(statement);
        cw_py_variable *result = changed ? current(changed) : NULL;
        undo(self, note->mark);
        if (statement->kind == CW_PY_IF) {
            cw_py_statement *branch = CW_PY_APPEND(
                self->arena, out, CW_PY_IF, .condition = in_versions(self, statement->condition));
            reverse_block(self, statement->body, &branch->body);
            reverse_block(self, statement->otherwise, &branch->otherwise);
        } else if (cw_py_is_loop(statement)) {
            reverse_loop(self, note, out);
        } else {
            reverse_simple(self, statement, result, out);
        }
        undo(self, note->mark);
    }
}

/* Routines */

static void check_reads(differentiator *self, const cw_py_expression *expression)
{
    if (cw_py_has_variable(expression)) {
        cw_py_variable *variable = expression->variable;
        if (variable->is_lost) {
            refuse(self, expression, "its derivative needs a value that lay only for a while in",
                   variable);
        }
        variable->is_restored |= variable->type.dimensions && variable->writes;
    }
    for (unsigned i = 0; i < expression->count; i++) {
        check_reads(self, expression->operands[i]);
    }
}

static void check_block(differentiator *self, cw_py_block block)
{
    CW_PY_EACH (statement, block) {
        const cw_py_expression *parts[] = CW_PY_PARTS(statement);
        for (size_t i = 0; i < CW_COUNT_OF(parts); i++) {
            if (parts[i]) {
                check_reads(self, parts[i]);
            }
        }
        check_block(self, statement->body);
        check_block(self, statement->otherwise);
    }
}

static void add_parameters(const differentiator *self, const cw_py_routine *primal)
{
    cw_py_routine *routine = self->routine;
    CW_EACH (parameter, primal->parameters) {
        CW_PUSH(self->arena, routine->parameters, *parameter);
    }
    CW_EACH (each, primal->parameters) {
        cw_py_variable *parameter = *each;
        if (is_active(parameter)) {
            parameter->adjoint = named_after(self, "adj_", parameter, "");
            parameter->adjoint->original = parameter;
            parameter->adjoint->is_reference = !parameter->type.dimensions;
            CW_PUSH(self->arena, routine->parameters, parameter->adjoint);
        }
    }
    if (!primal->is_kernel) {
        CW_PUSH(self->arena, routine->parameters,
                cw_py_new_variable(self->arena, routine, "adj_result", primal->result));
    }
}

static cw_status differentiate(cw_py_module *module, cw_py_routine *primal,
                               cw_diagnostic *diagnostic)
{
    cw_py_routine *adjoint = CW_NEW(module->arena, cw_py_routine);
    *adjoint = *primal;
    adjoint->primal = primal;
    adjoint->result = CW_PY_TYPE(NOTHING);
    adjoint->returns_from_loop = false;
    adjoint->body = adjoint->straight_body = (cw_py_block){0};
    memset(&adjoint->parameters, 0, sizeof adjoint->parameters);
    differentiator self = {module, module->arena, adjoint, .diagnostic = diagnostic};
    cw_py_find_activity(primal);
    add_parameters(&self, primal);
    reverse_block(&self, primal->straight_body, &adjoint->body);
    cw_py_tidy(module->arena, adjoint, &adjoint->body);
    check_block(&self, adjoint->body);
    primal->adjoint = self.status == CW_OK ? adjoint : NULL;
    return self.status;
}

cw_status cw_py_differentiate(cw_py_module *module, cw_py_routine *kernel,
                              cw_diagnostic *diagnostic)
{
    CW_EACH (function, module->functions) {
        if (!(*function)->adjoint && cw_py_is_real((*function)->result)) {
            CW_TRY(differentiate(module, *function, diagnostic));
        }
    }
    return differentiate(module, kernel, diagnostic);
}
