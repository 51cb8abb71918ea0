/* The source's names, as far as Rust lets them be kept. */
#include <string.h>

#include "targets/rust/original/writer.h"

static const char *name_operator(const cw_source_function *function)
{
    static const char *const names[][2] = {
        {"+", "add"},         {"-", "sub"},         {"*", "mul"},         {"/", "div"},
        {"+=", "add_assign"}, {"-=", "sub_assign"}, {"*=", "mul_assign"}, {"/=", "div_assign"},
        {"==", "eq"},         {"!=", "ne"},         {"<", "lt"},          {">", "gt"},
        {"=", "assign"},      {"[]", "index"},      {"()", "call"}};
    const char *sign = function->name + strlen("operator");
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        if (strcmp(sign, names[i][0]) == 0) {
            return *sign == '-' && function->parameters.count == 1 ? "neg" : names[i][1];
        }
    }
    return function->name;
}

const char *cw_claim_routine_name(cw_map *names, const cw_source_function *function)
{
    bool is_operator = strncmp(function->name, "operator", strlen("operator")) == 0;
    const char *name = is_operator ? name_operator(function) : function->name;
    const char *owner = function->owner;
    name = function->is_constructor ? "new" : name;
    if (!owner && is_operator && function->parameters.count) {
        const cw_source_type *first = function->parameters.items[0];
        owner = (first->element ? first->element : first)->name;
    }
    return cw_rust_claim_name(names,
                              cw_arena_format(names->arena, "%s %s", owner ? owner : "", name));
}

/* The steps from a variable's declaration to its last use. */
typedef struct {
    const cw_value *value;
    uint32_t first;
    uint32_t last;
} span;

typedef CW_ARRAY(span) span_list;

static span_list find_spans(const cw_writer *self)
{
    const cw_rust_body *body = &self->body;
    span *spans = CW_NEW_ARRAY(self->arena, span, body->function->value_count);
    cw_value_list order = {0};
    CW_EACH (each, body->structure->all) {
        const cw_step *step = *each;
        CW_EACH (variable, body->expressions.declarations[step->id].variables) {
            spans[(*variable)->id] = (span){*variable, step->id, step->id};
            CW_PUSH(self->arena, order, *variable);
        }
        cw_value *value = step->kind == CW_STEP_BLOCK  ? step->block->first
                          : step->kind == CW_STEP_EDGE ? step->target->first
                                                       : NULL;
        for (; value && (step->kind == CW_STEP_BLOCK || value->op == CW_OP_PHI);
             value = value->next) {
            if (body->expressions.forms[value->id] == CW_FORM_CONSTANT) {
                spans[value->id] = (span){value, step->id, step->id};
                CW_PUSH(self->arena, order, value);
            }
            CW_EACH (source, value->sources) {
                spans[(*source)->id].last = step->id;
            }
        }
    }
    span_list found = {0};
    CW_EACH (value, order) {
        CW_PUSH(self->arena, found, spans[(*value)->id]);
    }
    return found;
}

static const char *wish_of(const cw_writer *self, const cw_value *value)
{
    const cw_source_note *note = cw_noted(self->routine, value);
    return note->variable ? note->variable->name : note->name ? note->name : "temp";
}

static void take(cw_map *names, const char *name)
{
    *cw_map_slot(names, name, strlen(name)) = names;
}

/* A parameter is stored in a frame of its own name, or else not used. */
static void name_parameters(cw_writer *self, cw_map *names)
{
    cw_routine *routine = self->routine;
    uint32_t count = routine->source->parameters.count;
    self->parameter_names = CW_NEW_ARRAY(self->arena, const char *, count);
    CW_EACH_INSTRUCTION (value, cw_entry_of(routine->code)) {
        if (value->op == CW_OP_STORE && cw_source(value, 1)->op == CW_OP_ARGUMENT) {
            const cw_value *frame = cw_source(value, 0);
            const char *name = cw_rust_claim_local(names, wish_of(self, frame));
            self->parameter_names[cw_source(value, 1)->attributes.immediate] = name;
            self->body.variables[frame->id].name = name;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *wish = routine->parameters[i].name;
        if (!self->parameter_names[i]) {
            self->parameter_names[i] =
                CW_WRITE(self, "_%s", cw_rust_claim_local(names, wish ? wish : "unused"));
        }
    }
}

void cw_name_variables(cw_writer *self)
{
    cw_rust_words lasting = {0};
    cw_map names = {.arena = self->arena};
    CW_EACH_VALUE (call, self->routine) {
        if (cw_routine_called_by(self->routine, call)) {
            CW_PUSH(self->arena, lasting, cw_routine_called_by(self->routine, call)->name);
            take(&names, CW_LAST(lasting));
        }
    }
    name_parameters(self, &names);
    span_list spans = find_spans(self);
    CW_EACH (own, spans) {
        cw_rust_variable *variable = &self->body.variables[own->value->id];
        if (variable->name) {
            continue;
        }
        cw_arena *scratch = cw_arena_child(self->arena);
        names = (cw_map){.arena = scratch};
        CW_EACH (name, lasting) {
            take(&names, *name);
        }
        CW_EACH (other, spans) {
            const char *name = self->body.variables[other->value->id].name;
            if (name && other->last >= own->first && other->first <= own->last) {
                take(&names, name);
            }
        }
        variable->name =
            CW_WRITE(self, "%s", cw_rust_claim_local(&names, wish_of(self, own->value)));
        cw_arena_destroy(scratch);
    }
}
