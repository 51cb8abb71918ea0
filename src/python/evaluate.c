/* Runs a kernel's tree as the parser left it. Verification takes this as the truth. */
#include "python/evaluate.h"

enum { MAX_STEPS = 1 << 20 }; /* statements and turns of loops, in one launch */

typedef struct {
    const cw_py_module *module;
    cw_py_launch *launch;
    cw_arena *arena;
    cw_py_value *variables; /* of the routine that is running */
    cw_py_value **frames;   /* for each function; none is recursive */
    uint32_t thread[CW_PY_MAX_DIMENSIONS];
    cw_py_value result;
    cw_py_value nowhere; /* stands in for a place that is out of bounds */
    uint32_t steps;
    cw_status status;
    cw_diagnostic *diagnostic;
} evaluator;

/* How a block has ended. */
typedef enum { AT_END, BY_BREAK, BY_CONTINUE, BY_RETURN } exit_kind;

static void evaluate(evaluator *self, const cw_py_expression *expression, cw_py_value *value);
static exit_kind run_block(evaluator *self, cw_py_block block);

static double number_of(evaluator *self, const cw_py_expression *expression)
{
    cw_py_value value;
    evaluate(self, expression, &value);
    return value.numbers[0];
}

static size_t index_within(evaluator *self, const cw_py_expression *place, unsigned operand,
                           uint32_t extent)
{
    double index = number_of(self, place->operands[operand]);
    if (index >= 0 && index < extent) {
        return (size_t)index;
    }
    if (self->status == CW_OK) {
        self->status = cw_fail(self->diagnostic, CW_INVALID_PYTHON,
                               (cw_location){self->module->file, place->line, place->column},
                               "the index %.0f is outside 0 to %u", index, extent - 1);
    }
    return 0;
}

/* The numbers of any expression. `spare` holds them if it is not a place. */
static double *locate(evaluator *self, const cw_py_expression *place, cw_py_value *spare)
{
    size_t count = cw_py_number_count(place->type);
    switch (place->kind) {
    case CW_PY_VARIABLE: return self->variables[place->variable->id].numbers;
    case CW_PY_ELEMENT: {
        const cw_py_argument *array = self->variables[place->variable->id].array;
        size_t position = 0;
        for (unsigned i = 0; i < place->count; i++) {
            position =
                position * array->extents[i] + index_within(self, place, i, array->extents[i]);
        }
        return self->status == CW_OK ? array->numbers + position * count : self->nowhere.numbers;
    }
    case CW_PY_COMPONENT: {
        double *whole = locate(self, place->operands[0], spare);
        return whole + count * index_within(self, place, 1, place->operands[0]->type.size);
    }
    default: evaluate(self, place, spare); return spare->numbers;
    }
}

static void round_to_type(const evaluator *self, cw_py_type type, double *numbers)
{
    for (unsigned i = 0;
         self->launch->rounds && type.scalar == CW_PY_FLOAT && i < cw_py_number_count(type); i++) {
        numbers[i] = (float)numbers[i];
    }
}

static void evaluate_builtin(evaluator *self, const cw_py_expression *call, cw_py_value *value)
{
    if (cw_py_is_guarded(call, 1)) {
        bool first = number_of(self, call->operands[0]) != 0;
        bool decides = first == cw_py_is_op(call, CW_PY_OP_OR);
        value->numbers[0] = decides ? first : number_of(self, call->operands[1]);
        return;
    }
    cw_py_value operands[CW_PY_MAX_OPERANDS];
    for (unsigned i = 0; i < call->count; i++) {
        evaluate(self, call->operands[i], &operands[i]);
    }
    cw_py_calculate(call, operands, value, &self->launch->margin);
    if (call->builtin->is_atomic) {
        round_to_type(self, call->type, value->numbers);
        memcpy(locate(self, call->operands[0], &self->nowhere), value->numbers,
               cw_py_number_count(call->type) * sizeof(double));
        *value = operands[0];
    }
}

static void evaluate_call(evaluator *self, const cw_py_expression *call, cw_py_value *value)
{
    const cw_py_routine *function = call->function;
    cw_py_value arguments[CW_PY_MAX_PARAMETERS];
    for (unsigned i = 0; i < call->count; i++) {
        evaluate(self, call->operands[i], &arguments[i]);
    }
    cw_py_value **frame = &self->frames[function->number];
    *frame = *frame ? *frame : CW_NEW_ARRAY(self->arena, cw_py_value, function->variable_count);
    cw_py_value *outer = self->variables;
    self->variables = *frame;
    for (unsigned i = 0; i < call->count; i++) {
        self->variables[function->parameters.items[i]->id] = arguments[i];
    }
    run_block(self, function->body);
    self->variables = outer;
    *value = self->status == CW_OK ? self->result : (cw_py_value){0};
}

static void evaluate(evaluator *self, const cw_py_expression *expression, cw_py_value *value)
{
    cw_py_expression *const *operands = expression->operands;
    unsigned count = cw_py_number_count(expression->type);
    switch (expression->kind) {
    case CW_PY_LITERAL:
        for (unsigned i = 0; i < count; i++) {
            value->numbers[i] = expression->number;
        }
        break;
    case CW_PY_VARIABLE: *value = self->variables[expression->variable->id]; return;
    case CW_PY_THREAD: value->numbers[0] = self->thread[expression->axis]; break;
    case CW_PY_EXTENT:
        value->numbers[0] =
            self->variables[expression->variable->id].array->extents[expression->axis];
        break;
    case CW_PY_ELEMENT:
    case CW_PY_COMPONENT:
        memmove(value->numbers, locate(self, expression, value), count * sizeof(double));
        break;
    case CW_PY_CONSTRUCT:
        for (unsigned i = 0; i < count; i++) {
            value->numbers[i] = number_of(self, operands[i]);
        }
        break;
    case CW_PY_CONVERT:
        value->numbers[0] = cw_py_convert(number_of(self, operands[0]), expression->type.scalar,
                                          &self->launch->margin);
        break;
    case CW_PY_CHOICE:
        evaluate(self, operands[number_of(self, operands[0]) != 0 ? 1 : 2], value);
        break;
    case CW_PY_BUILTIN: evaluate_builtin(self, expression, value); break;
    case CW_PY_CALL: evaluate_call(self, expression, value); break;
    }
    round_to_type(self, expression->type, value->numbers);
}

static bool take_step(evaluator *self)
{
    if (++self->steps > MAX_STEPS && self->status == CW_OK) {
        self->status =
            cw_fail(self->diagnostic, CW_INVALID_PYTHON, (cw_location){.file = self->module->file},
                    "the kernel has not ended after %d statements", MAX_STEPS);
    }
    return self->status == CW_OK;
}

static void run_write(evaluator *self, const cw_py_statement *statement)
{
    cw_py_value value = {0};
    if (statement->value) {
        evaluate(self, statement->value, &value);
    }
    if (statement->variable) {
        self->variables[statement->variable->id] = value;
    } else if (statement->target) {
        cw_py_type type = statement->target->type;
        double *place = locate(self, statement->target, &self->nowhere);
        for (unsigned i = 0; i < cw_py_number_count(type); i++) {
            double number =
                value.numbers[i] + (statement->kind == CW_PY_ACCUMULATE ? place[i] : -0.0);
            place[i] = type.scalar == CW_PY_INT ? (int32_t)(uint32_t)(int64_t)number : number;
        }
        round_to_type(self, type, place);
    }
}

static exit_kind run_loop(evaluator *self, const cw_py_statement *loop)
{
    run_write(self, loop);
    while (take_step(self) && number_of(self, loop->condition) != 0) {
        exit_kind exit = run_block(self, loop->body);
        if (exit == BY_BREAK || exit == BY_RETURN) {
            return exit == BY_BREAK ? AT_END : BY_RETURN;
        }
        if (loop->variable) {
            self->variables[loop->variable->id].numbers[0] += number_of(self, loop->step);
        }
    }
    return AT_END;
}

static exit_kind run_statement(evaluator *self, const cw_py_statement *statement)
{
    cw_py_value result = {0};
    switch (statement->kind) {
    case CW_PY_IF:
        return run_block(self, number_of(self, statement->condition) != 0 ? statement->body
                                                                          : statement->otherwise);
    case CW_PY_FOR:
    case CW_PY_WHILE: return run_loop(self, statement);
    case CW_PY_BREAK: return BY_BREAK;
    case CW_PY_CONTINUE: return BY_CONTINUE;
    case CW_PY_RETURN:
        if (statement->value) {
            evaluate(self, statement->value, &result);
        }
        self->result = result;
        return BY_RETURN;
    default: run_write(self, statement); return AT_END;
    }
}

static exit_kind run_block(evaluator *self, cw_py_block block)
{
    CW_PY_EACH (statement, block) {
        exit_kind exit = take_step(self) ? run_statement(self, statement) : BY_RETURN;
        if (exit != AT_END) {
            return exit;
        }
    }
    return AT_END;
}

cw_status cw_py_evaluate(const cw_py_module *module, const cw_py_routine *kernel,
                         cw_py_launch *launch, cw_diagnostic *diagnostic)
{
    cw_arena *arena = cw_arena_child(module->arena);
    evaluator self = {module,
                      launch,
                      arena,
                      CW_NEW_ARRAY(arena, cw_py_value, kernel->variable_count),
                      CW_NEW_ARRAY(arena, cw_py_value *, module->functions.count),
                      .diagnostic = diagnostic};
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        const cw_py_variable *parameter = kernel->parameters.items[i];
        cw_py_value *value = &self.variables[parameter->id];
        if (parameter->type.dimensions) {
            value->array = &launch->arguments[i];
        } else {
            memcpy(value->numbers, launch->arguments[i].numbers,
                   cw_py_number_count(parameter->type) * sizeof(double));
        }
    }
    launch->margin = 1;
    uint32_t count = 1;
    for (uint32_t axis = 0; axis < kernel->dimensions; axis++) {
        count *= launch->extents[axis];
    }
    for (uint32_t thread = 0; thread < count && self.status == CW_OK; thread++) {
        for (uint32_t axis = kernel->dimensions, rest = thread; axis-- > 0;
             rest /= launch->extents[axis]) {
            self.thread[axis] = rest % launch->extents[axis];
            self.variables[kernel->indices[axis]->id].numbers[0] = self.thread[axis];
        }
        run_block(&self, kernel->body);
    }
    cw_arena_destroy(arena);
    return self.status;
}
