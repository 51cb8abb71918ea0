/* A routine's signature and statements. */
#include <string.h>

#include "targets/rust/original/writer.h"

#define TEXT(...) CW_WRITE(self, __VA_ARGS__)

static const cw_source_type *type_of(const cw_writer *self, const cw_value *value)
{
    return cw_source_type_of(self->routine, value);
}

static const char *write_binding(cw_writer *self, const cw_value *value)
{
    return TEXT("%s%s", self->body.variables[value->id].is_mutable ? "mut " : "",
                cw_rust_name_of(&self->body, value));
}

/* As it is to lie in the place. */
static const char *write_stored(cw_writer *self, const cw_instruction *store)
{
    const cw_value *place = cw_source(store, 0);
    const cw_value *value = cw_source(store, 1);
    const cw_source_type *type = type_of(self, place)->element;
    if (type->kind != CW_KIND_POINTER || self->body.variables[place->id].is_cell) {
        return cw_use_value(self, value, type, false).text;
    }
    return cw_is_constant(value) ? "Address::ZERO"
                                 : TEXT("Address::from(%s)",
                                        cw_use_value(self, value, type_of(self, value), true).text);
}

/* Declarations */

static const char *declare_holder(cw_writer *self, const cw_value *frame,
                                  const cw_instruction *store)
{
    const cw_source_type *type = type_of(self, frame)->element;
    const char *name = cw_rust_name_of(&self->body, frame);
    bool is_typed = store && !cw_is_untyped(self, cw_source(store, 1));
    return TEXT("let %s = Local%s::new(%s);\nlet %s = %s.pointer()%s;", name,
                is_typed ? "" : TEXT("::<%s>", cw_write_stored_type(self, type)),
                store ? write_stored(self, store) : cw_write_contents(self, type, NULL),
                write_binding(self, frame), name, type->kind == CW_KIND_ARRAY ? ".flatten()" : "");
}

static const char *declare(void *context, const cw_value *value)
{
    cw_writer *self = context;
    const cw_rust_variable *variable = &self->body.variables[value->id];
    const cw_source_type *type = type_of(self, value);
    if (value->op == CW_OP_FRAME && !variable->is_cell) {
        return declare_holder(self, value, NULL);
    }
    type = variable->is_cell ? type->element : type;
    const char *zero = type->kind != CW_KIND_POINTER ? cw_write_contents(self, type, NULL)
                       : type->is_const              ? "Ptr::NULL"
                                                     : "PtrMut::NULL";
    return TEXT("let %s: %s%s;", write_binding(self, value), cw_write_type(self, type),
                variable->needs_value ? TEXT(" = %s", zero) : "");
}

static const char *write_let(cw_writer *self, const cw_value *variable, const cw_value *value,
                             const cw_source_type *type, const char *text)
{
    return TEXT("let %s%s = %s;", write_binding(self, variable),
                cw_is_untyped(self, value) ? TEXT(": %s", cw_write_type(self, type)) : "", text);
}

/* Statements */

/* Whether the variable is the parameter itself. One that was a `bool` may have become a byte. */
static bool binds_parameter(const cw_writer *self, const cw_instruction *store)
{
    const cw_value *frame = cw_source(store, 0);
    return cw_source(store, 1)->op == CW_OP_ARGUMENT && self->body.variables[frame->id].is_cell &&
           type_of(self, cw_source(store, 1))->kind == type_of(self, frame)->element->kind;
}

static const char *write_first_store(cw_writer *self, const cw_instruction *store)
{
    const cw_value *frame = cw_source(store, 0);
    if (!self->body.variables[frame->id].is_cell) {
        return declare_holder(self, frame, store);
    }
    return binds_parameter(self, store)
               ? NULL
               : write_let(self, frame, cw_source(store, 1), type_of(self, frame)->element,
                           write_stored(self, store));
}

static const char *write_store(cw_writer *self, const cw_instruction *store)
{
    const cw_value *address = cw_source(store, 0);
    const cw_value *value = cw_source(store, 1);
    const cw_source_type *type = type_of(self, address)->element;
    if (self->is_counter[address->id]) {
        return NULL;
    }
    if (self->first_stores[address->id] == store) {
        return write_first_store(self, store);
    }
    const char *place = cw_write_place(self, address, true).text;
    const char *sign = cw_fact_of(self->routine, value)->is_inline && type_of(self, value) == type
                           ? cw_operator_of(self, value)
                           : NULL;
    if (sign && strcmp(cw_use_value(self, cw_source(value, 0), type, false).text, place) == 0) {
        return TEXT("%s %s= %s;", place, sign, cw_write_second(self, value).text);
    }
    return TEXT("%s = %s;", place, write_stored(self, store));
}

static const char *write_result(cw_writer *self, const cw_instruction *result)
{
    const cw_step_list *steps = &self->body.structure->steps;
    const char *text =
        cw_use_value(self, cw_source(result, 0), self->routine->source->result, false).text;
    uint32_t last = steps->count - 1;
    while (last && steps->items[last]->kind == CW_STEP_EDGE) {
        last--;
    }
    bool is_last =
        steps->items[last]->kind == CW_STEP_BLOCK && steps->items[last]->block == result->block;
    return is_last ? text : TEXT("return %s;", text);
}

static const char *write_statement(void *context, const cw_value *value)
{
    cw_writer *self = context;
    cw_form form = self->body.expressions.forms[value->id];
    switch (value->op) {
    case CW_OP_FRAME:
        return form == CW_FORM_VARIABLE || self->first_stores[value->id] ||
                       self->is_counter[value->id]
                   ? NULL
                   : declare(self, value);
    case CW_OP_VARIABLE:
        return TEXT("let %s = %s;", write_binding(self, value), cw_write_variable(self, value));
    case CW_OP_STORE: return write_store(self, value);
    case CW_OP_SET: return write_result(self, value);
    default: break;
    }
    cw_phrase phrase = cw_define_value(self, value, type_of(self, value), true);
    return form == CW_FORM_CONSTANT ? TEXT("let %s = %s;", write_binding(self, value), phrase.text)
           : form == CW_FORM_VARIABLE
               ? TEXT("%s = %s;", cw_rust_name_of(&self->body, value), phrase.text)
           : phrase.binding == CW_BINDS_PRIMARY ? TEXT("%s;", phrase.text)
                                                : TEXT("_ = %s;", phrase.text);
}

static const char *write_assigned(void *context, const cw_value *target, const cw_value *source)
{
    return cw_use_value(context, source, type_of(context, target), false).text;
}

static const char *write_condition(void *context, const cw_value *value, bool is_negated)
{
    return cw_write_truth(context, value, is_negated).text;
}

static const char *write_heading(void *context, const cw_step *loop)
{
    cw_writer *self = context;
    const cw_rust_range *range = &self->ranges[loop->id];
    if (!range->test) {
        return NULL;
    }
    const cw_value *counter = cw_source(range->start, 0);
    const cw_source_type *type = type_of(self, counter)->element;
    const cw_value *first = cw_source(range->start, 1);
    const cw_value *end = cw_source(range->test, 1);
    bool includes_end = range->test->op == CW_OP_LE_S || range->test->op == CW_OP_LE_U;
    uint64_t step = cw_source(cw_source(range->advance, 1), 1)->attributes.immediate;
    /* rustc unrolls only a range that leaves its end out. */
    bool moves_end = includes_end && cw_is_constant(end) && end->attributes.immediate < INT8_MAX;
    bool shows_type = cw_is_untyped(self, first);
    cw_phrase last = moves_end
                         ? cw_write_number(self, type, end->attributes.immediate + 1, shows_type)
                         : cw_use_value(self, end, type, shows_type);
    const char *text =
        TEXT("%s..%s%s", cw_enclose(self, cw_use_value(self, first, type, false), CW_BINDS_SUM),
             includes_end && !moves_end ? "=" : "", cw_enclose(self, last, CW_BINDS_SUM));
    enum { USES_IN_HEADING = 4 }; /* the start, the test, and the load and store of the step */
    return TEXT("for %s%s in %s",
                cw_fact_of(self->routine, counter)->uses > USES_IN_HEADING ? "" : "_",
                cw_rust_name_of(&self->body, counter),
                step == 1 ? text : TEXT("(%s).step_by(%ju)", text, (uintmax_t)step));
}

/* The whole */

/* Loops are normalised only where there is no result, so that becomes a statement. */
static void set_results(cw_routine *routine)
{
    CW_EACH (block, routine->code->blocks) {
        cw_instruction *last = (*block)->last;
        if (last->op == CW_OP_RETURN && last->sources.count) {
            cw_builder builder = cw_builder_before(last);
            cw_set(&builder, 0, cw_source(last, 0));
            last->sources.count = 0;
        }
    }
}

static bool is_inline(const void *routine, const cw_value *value)
{
    return cw_fact_of((cw_routine *)routine, value)->is_inline;
}

static bool never_repeats(const void *context, const cw_instruction *user, uint32_t index)
{
    (void)context, (void)user, (void)index;
    return false;
}

/* The first mention of a frame, if that is a store to all of it in its own block. */
static const cw_instruction *find_first_store(const cw_value *frame)
{
    for (const cw_instruction *user = frame->next; user; user = user->next) {
        CW_EACH (source, user->sources) {
            if (*source == frame) {
                return user->op == CW_OP_STORE && CW_LAST(user->sources) != frame ? user : NULL;
            }
        }
    }
    return NULL;
}

static void plan(cw_writer *self)
{
    static const cw_rust_style style = {write_statement, declare, write_assigned, write_condition,
                                        write_heading};
    cw_routine *routine = self->routine;
    cw_function *code = routine->code;
    cw_rust_body *body = &self->body;
    set_results(routine);
    self->forest = cw_normalise_loops(self->arena, code);
    cw_choose_inline(routine);
    cw_structure *structure =
        cw_find_structure(self->arena, code, &self->forest,
                          (cw_structure_options){.may_return = true, .follows_source = true});
    bool *is_named = CW_NEW_ARRAY(self->arena, bool, code->value_count);
    memset(is_named, true, code->value_count);
    cw_expression_rules rules = {is_inline, never_repeats, is_named, routine};
    *body = (cw_rust_body){self->arena,
                           &style,
                           self,
                           code,
                           structure,
                           cw_plan_expressions(self->arena, code, structure, rules),
                           .has_result = routine->source->result->kind != CW_KIND_VOID};
    body->variables = CW_NEW_ARRAY(self->arena, cw_rust_variable, code->value_count);
    self->first_stores = CW_NEW_ARRAY(self->arena, const cw_instruction *, code->value_count);
    CW_EACH_VALUE (frame, routine) {
        if (frame->op == CW_OP_FRAME) {
            bool is_here = body->expressions.forms[frame->id] == CW_FORM_CONSTANT;
            body->variables[frame->id].is_cell = !cw_fact_of(routine, frame)->escapes;
            self->first_stores[frame->id] = is_here ? find_first_store(frame) : NULL;
        }
    }
    cw_rust_follow_assignments(body);
    cw_find_ranges(self);
    cw_name_variables(self);
}

static cw_rust_words write_parameters(cw_writer *self)
{
    cw_source_function *source = self->routine->source;
    bool *is_mutable = CW_NEW_ARRAY(self->arena, bool, source->parameters.count);
    CW_EACH_INSTRUCTION (store, cw_entry_of(source->code)) {
        if (store->op == CW_OP_STORE && binds_parameter(self, store)) {
            is_mutable[cw_source(store, 1)->attributes.immediate] =
                self->body.variables[cw_source(store, 0)->id].is_mutable;
        }
    }
    cw_rust_words words = {0};
    for (uint32_t i = 0; i < source->parameters.count; i++) {
        CW_PUSH(self->arena, words,
                TEXT("%s%s: %s", is_mutable[i] ? "mut " : "", self->parameter_names[i],
                     cw_write_type(self, source->parameters.items[i])));
    }
    return words;
}

void cw_write_routine(cw_writer *self, const char *name)
{
    cw_routine *routine = self->routine;
    const cw_source_type *result = routine->source->result;
    routine->name = name ? name : cw_claim_routine_name(self->file->names, routine->source);
    plan(self);
    /* A first writing finds which variables are assigned through. */
    cw_rust_write_statements(&self->body, &(cw_text){.arena = self->arena});
    const char *head =
        name ? cw_rust_kernel_head(self->arena, name, routine->waits, routine->is_unsafe)
             : TEXT("#[device_function]\n%sfn %s", routine->waits ? "async " : "", routine->name);
    cw_text text = {.arena = routine->arena};
    cw_rust_write_signature(&text, head, write_parameters(self),
                            self->body.has_result ? TEXT(" -> %s", cw_write_type(self, result))
                                                  : "");
    cw_rust_write_statements(&self->body, &text);
    cw_text_format(&text, "}\n");
    routine->text = text.data;
}
