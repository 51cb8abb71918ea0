/*
 * The chain rule within one expression. The formulas of builtins.def join the expression and its
 * gradient in one graph. What that graph uses twice gets a variable when it is written out.
 */
#include "python/passes.h"

enum { LONGEST_PART = 20 }; /* in nodes; more is hard to read on one line */

typedef struct {
    cw_py_expression *target;
    cw_py_expression *amount;
} addition;

typedef struct {
    cw_py_module *module;
    cw_arena *arena;
    cw_py_routine *routine;
    cw_py_block *out;
    CW_ARRAY(addition) pending;
    CW_ARRAY(cw_py_expression *) held; /* the nodes that have been given a holder, in order */
} propagator;

static bool is_trivial(const cw_py_expression *node)
{
    bool trivial = node->kind <= CW_PY_COMPONENT || cw_py_is_negation(node);
    for (unsigned i = 0; i < node->count && trivial; i++) {
        trivial = is_trivial(node->operands[i]);
    }
    return trivial;
}

/* What the source guards, such as an element beyond an array's end, must stay guarded. */
static void count_uses(cw_py_expression *node)
{
    if (node->holder || node->uses++) {
        return;
    }
    for (unsigned i = 0; i < node->count; i++) {
        if (node->is_gradient || !cw_py_is_guarded(node, i)) {
            count_uses(node->operands[i]);
        }
    }
}

/* `value` may be NULL for zeros. */
static cw_py_expression *declare(propagator *self, cw_py_type type, bool is_gradient,
                                 cw_py_expression *value)
{
    cw_py_variable *holder =
        cw_py_new_variable(self->arena, self->routine, is_gradient ? "grad" : "tmp", type);
    CW_PY_APPEND(self->arena, self->out, CW_PY_DECLARE, .variable = holder, .value = value);
    cw_py_expression *reference = cw_py_reference(self->arena, holder);
    reference->is_gradient = is_gradient;
    return reference;
}

/* Gives a tree for a node whose uses have been counted. */
static cw_py_expression *write_out(propagator *self, cw_py_expression *node, bool is_part)
{
    if (node->holder) {
        cw_py_expression *reference = cw_py_reference(self->arena, node->holder);
        reference->is_gradient = node->is_gradient;
        return reference;
    }
    uint32_t uses = node->uses;
    node->uses = 0;
    if (node->count == 0) {
        return node;
    }
    cw_py_expression *operands[2 * CW_PY_MAX_PARAMETERS + 1];
    bool is_same = true;
    for (unsigned i = 0; i < node->count; i++) {
        operands[i] = write_out(self, node->operands[i], true);
        is_same &= operands[i] == node->operands[i];
    }
    cw_py_expression *tree = is_same ? node : cw_py_rebuild(self->arena, node, operands);
    bool is_long = uses && is_part && tree->weight > LONGEST_PART;
    if (is_long || (uses > 1 && !is_trivial(tree))) {
        tree = declare(self, node->type, node->is_gradient, tree);
        node->holder = tree->variable;
        CW_PUSH(self->arena, self->held, node);
    }
    return tree;
}

static void flush(propagator *self)
{
    CW_EACH (each, self->pending) {
        count_uses(each->amount);
    }
    CW_EACH (each, self->pending) {
        cw_py_expression *amount = write_out(self, each->amount, false);
        CW_PY_APPEND(self->arena, self->out, CW_PY_ACCUMULATE, .target = each->target,
                     .value = amount);
    }
    self->pending.count = 0;
}

/* Writes out a node that a statement is about to use that many times. */
static cw_py_expression *settle(propagator *self, cw_py_expression *node, unsigned uses)
{
    for (unsigned i = 0; i < uses; i++) {
        count_uses(node);
    }
    flush(self);
    return write_out(self, node, false);
}

cw_py_expression *cw_py_adjoint_place(cw_arena *arena, const cw_py_expression *place)
{
    cw_py_expression *twin = cw_py_rebuild(arena, place, place->operands);
    if (place->kind == CW_PY_COMPONENT) {
        twin->operands[0] = cw_py_adjoint_place(arena, place->operands[0]);
    } else {
        twin->variable = place->variable->original->adjoint;
    }
    twin->is_gradient = true;
    return twin;
}

static void propagate(propagator *self, cw_py_expression *value, cw_py_expression *gradient);

static void through_builtin(propagator *self, cw_py_expression *value, cw_py_expression *gradient)
{
    const cw_py_builtin *builtin = value->builtin;
    cw_py_expression *bindings[CW_PY_BINDING_COUNT] = {
        [CW_PY_RESULT] = value, [CW_PY_GRADIENT] = gradient};
    memcpy((void *)bindings, (void *)value->operands, value->count * sizeof(cw_py_expression *));
    if (builtin->op == CW_PY_OP_MULTIPLY && bindings[0]->kind == CW_PY_VARIABLE &&
        bindings[1]->kind == CW_PY_VARIABLE && bindings[0]->variable == bindings[1]->variable) {
        propagate(self, bindings[0], cw_py_parse_formula(self->module, "2.0 * g * a", bindings));
        return;
    }
    if (builtin->common) {
        bindings[CW_PY_COMMON] = cw_py_parse_formula(self->module, builtin->common, bindings);
    }
    for (unsigned i = 0; i < value->count; i++) {
        if (value->operands[i]->is_varied && builtin->adjoints[i]) {
            propagate(self, value->operands[i],
                      cw_py_parse_formula(self->module, builtin->adjoints[i], bindings));
        }
    }
}

static void through_construction(propagator *self, cw_py_expression *value,
                                 cw_py_expression *gradient)
{
    cw_arena *arena = self->arena;
    unsigned size = value->type.size;
    gradient = cw_py_is_negation(gradient) || !is_trivial(gradient)
                   ? declare(self, gradient->type, true, settle(self, gradient, 1))
                   : gradient;
    for (unsigned i = 0; i < value->count; i++) {
        unsigned row = i / size;
        cw_py_expression *part = gradient;
        if (value->type.rank == 2) {
            part = cw_py_component(arena, part, cw_py_literal(arena, CW_PY_TYPE(INT), row));
        }
        propagate(self, value->operands[i],
                  cw_py_component(arena, part, cw_py_literal(arena, CW_PY_TYPE(INT), i % size)));
    }
}

static void through_component(propagator *self, cw_py_expression *value, cw_py_expression *gradient)
{
    cw_py_expression *whole = declare(self, value->operands[0]->type, true, NULL);
    CW_PUSH(self->arena, self->pending,
            (addition){cw_py_component(self->arena, whole, value->operands[1]), gradient});
    flush(self);
    propagate(self, value->operands[0], whole);
}

static void through_choice(propagator *self, cw_py_expression *value, cw_py_expression *gradient)
{
    gradient = settle(self, gradient, 2);
    cw_py_expression *condition = settle(self, value->operands[0], 1);
    cw_py_block *outer = self->out;
    cw_py_statement *branch = CW_PY_APPEND(self->arena, outer, CW_PY_IF, .condition = condition);
    uint32_t mark = self->held.count;
    for (unsigned i = 1; i <= 2; i++) {
        self->out = i == 1 ? &branch->body : &branch->otherwise;
        propagate(self, value->operands[i], gradient);
        flush(self);
        while (self->held.count > mark) {
            CW_POP(self->held)->holder = NULL;
        }
    }
    self->out = outer;
}

/* A function's adjoint takes its arguments, a place for each one's gradient, and the result's. */
static void through_call(propagator *self, cw_py_expression *value, cw_py_expression *gradient)
{
    cw_py_expression *arguments[2 * CW_PY_MAX_PARAMETERS + 1];
    cw_py_expression *received[CW_PY_MAX_PARAMETERS] = {0};
    unsigned count = value->count;
    for (unsigned i = 0; i < value->count; i++) {
        cw_py_expression *operand = value->operands[i];
        arguments[i] = settle(self, operand, 1);
        if (operand->is_varied && operand->kind == CW_PY_VARIABLE) {
            arguments[count++] = cw_py_adjoint_place(self->arena, operand);
        } else if (cw_py_is_real(operand->type)) {
            arguments[count++] = received[i] = declare(self, operand->type, true, NULL);
        }
    }
    arguments[count++] = settle(self, gradient, 1);
    cw_py_expression *call =
        cw_py_node(self->arena, CW_PY_CALL, CW_PY_TYPE(NOTHING), count, arguments);
    call->function = value->function->adjoint;
    CW_PY_APPEND(self->arena, self->out, CW_PY_EVALUATE, .value = call);
    for (unsigned i = 0; i < value->count; i++) {
        if (received[i]) {
            propagate(self, value->operands[i], received[i]);
        }
    }
}

static void propagate(propagator *self, cw_py_expression *value, cw_py_expression *gradient)
{
    if (!value->is_varied) {
        return;
    }
    if (cw_py_root(value)) {
        CW_PUSH(self->arena, self->pending,
                (addition){cw_py_adjoint_place(self->arena, value), gradient});
        return;
    }
    switch (value->kind) {
    case CW_PY_BUILTIN: through_builtin(self, value, gradient); break;
    case CW_PY_CONSTRUCT: through_construction(self, value, gradient); break;
    case CW_PY_COMPONENT: through_component(self, value, gradient); break;
    case CW_PY_CHOICE: through_choice(self, value, gradient); break;
    case CW_PY_CALL: through_call(self, value, gradient); break;
    default:
        propagate(self, value->operands[0],
                  cw_py_node(self->arena, CW_PY_CONVERT, value->operands[0]->type, 1, &gradient));
    }
}

void cw_py_propagate(cw_py_module *module, cw_py_routine *adjoint, cw_py_block *out,
                     cw_py_expression *value, cw_py_expression *gradient)
{
    propagator self = {.module = module, .arena = module->arena, .routine = adjoint, .out = out};
    propagate(&self, value, gradient);
    flush(&self);
}
