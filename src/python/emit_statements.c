/* Statements in C++. */
#include "python/emitter.h"

static void add(const cw_py_emitter *self, const char *text)
{
    cw_text_add(self->out, text);
}

void cw_py_begin_line(cw_py_emitter *self)
{
    for (unsigned i = 0; i < self->depth; i++) {
        add(self, "    ");
    }
}

static void emit_declaration(cw_py_emitter *self, const cw_py_statement *statement)
{
    cw_py_variable *variable = statement->variable;
    cw_py_emit_type(self, variable->type);
    add(self, " ");
    variable->spelling = cw_py_claim_name(self, variable->name);
    add(self, variable->spelling);
    if (variable->tape_length) {
        cw_text_format(self->out, "[%u]", variable->tape_length);
    } else if (!statement->value && variable->type.rank) {
        add(self, "{}");
    } else {
        add(self, " = ");
        cw_py_emit_expression(self, statement->value
                                        ? statement->value
                                        : cw_py_literal(self->arena, variable->type, 0));
    }
}

static void emit_addition(cw_py_emitter *self, const cw_py_expression *target,
                          const cw_py_expression *amount)
{
    bool subtracts = cw_py_is_negation(amount);
    self->needs[subtracts ? CW_PY_KEY_SUBTRACT_FROM : CW_PY_KEY_ADD_TO] |= target->type.rank != 0;
    cw_py_emit_expression(self, target);
    add(self, subtracts ? " -= " : " += ");
    cw_py_emit_expression(self, subtracts ? amount->operands[0] : amount);
}

static void emit_accumulation(cw_py_emitter *self, const cw_py_statement *statement)
{
    if (self->device == CW_PY_CUDA && cw_py_root(statement->target)->original->is_shared) {
        cw_py_emit_expression(
            self, cw_py_operate(self->arena, "atomic_add", statement->target, statement->value));
    } else {
        emit_addition(self, statement->target, statement->value);
    }
}

static void emit_evaluation(cw_py_emitter *self, const cw_py_expression *value)
{
    if (self->device == CW_PY_CPU &&
        (cw_py_is_op(value, CW_PY_OP_ATOMIC_ADD) || cw_py_is_op(value, CW_PY_OP_ATOMIC_ADD_EACH))) {
        emit_addition(self, value->operands[0], value->operands[1]);
    } else {
        cw_py_emit_expression(self, value);
    }
}

static void emit_body(cw_py_emitter *self, cw_py_block body)
{
    add(self, " {\n");
    cw_py_emit_block(self, body);
    cw_py_begin_line(self);
    add(self, "}");
}

static void emit_if(cw_py_emitter *self, const cw_py_statement *branch)
{
    bool is_inverted = !branch->body.first && branch->otherwise.first;
    cw_py_expression *condition = branch->condition;
    if (is_inverted) {
        condition = cw_py_is_op(condition, CW_PY_OP_NOT)
                        ? condition->operands[0]
                        : cw_py_operate(self->arena, "not", condition, NULL);
    }
    add(self, "if (");
    cw_py_emit_expression(self, condition);
    add(self, ")");
    emit_body(self, is_inverted ? branch->otherwise : branch->body);
    const cw_py_statement *other = is_inverted ? NULL : branch->otherwise.first;
    if (other && other->kind == CW_PY_IF && !other->next) {
        add(self, " else ");
        emit_if(self, other);
    } else if (other) {
        add(self, " else");
        emit_body(self, branch->otherwise);
    }
}

static void emit_for(cw_py_emitter *self, const cw_py_statement *loop)
{
    uint32_t mark = self->in_scope.count;
    add(self, "for (");
    emit_declaration(self, loop);
    add(self, "; ");
    cw_py_emit_expression(self, loop->condition);
    add(self, "; ");
    double stride = loop->step->kind == CW_PY_LITERAL ? loop->step->number : 0;
    add(self, stride == 1 ? "++" : stride == -1 ? "--" : "");
    add(self, loop->variable->spelling);
    if (stride < -1) {
        add(self, " -= ");
        cw_text_add_integer(self->out, (int64_t)-stride);
    } else if (stride == 0 || stride > 1) {
        add(self, " += ");
        cw_py_emit_expression(self, loop->step);
    }
    add(self, ")");
    emit_body(self, loop->body);
    cw_py_leave_scope(self, mark);
}

static void emit_statement(cw_py_emitter *self, const cw_py_statement *statement)
{
    switch (statement->kind) {
    case CW_PY_DECLARE: emit_declaration(self, statement); break;
    case CW_PY_ASSIGN:
        cw_py_emit_expression(self, statement->target);
        add(self, " = ");
        cw_py_emit_expression(self, statement->value);
        break;
    case CW_PY_ACCUMULATE: emit_accumulation(self, statement); break;
    case CW_PY_EVALUATE: emit_evaluation(self, statement->value); break;
    case CW_PY_IF: emit_if(self, statement); break;
    case CW_PY_FOR: emit_for(self, statement); break;
    case CW_PY_WHILE:
        add(self, "while (");
        cw_py_emit_expression(self, statement->condition);
        add(self, ")");
        emit_body(self, statement->body);
        break;
    case CW_PY_BREAK: add(self, "break"); break;
    case CW_PY_CONTINUE: add(self, "continue"); break;
    case CW_PY_RETURN:
        /* A kernel's return ends one turn of the loop over the threads. */
        add(self, statement->value ? "return " : "continue");
        if (statement->value) {
            cw_py_emit_expression(self, statement->value);
        }
        break;
    }
}

void cw_py_emit_block(cw_py_emitter *self, cw_py_block block)
{
    uint32_t mark = self->in_scope.count;
    self->depth++;
    CW_PY_EACH (statement, block) {
        cw_py_begin_line(self);
        emit_statement(self, statement);
        add(self, statement->condition ? "\n" : ";\n");
    }
    self->depth--;
    cw_py_leave_scope(self, mark);
}
