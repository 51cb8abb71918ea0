/*
 * A variable that has its address taken reads badly in Rust. So a reference that is only read is
 * passed as a value, and a constructor returns its object.
 */
#include "targets/rust/original/routine.h"

enum { MAX_COPIED_SIZE = 128 };

static void adapt_call(cw_routine *self, cw_value *call, const cw_routine *callee)
{
    cw_builder builder = cw_builder_before(call);
    if (callee->returns_object) {
        cw_value *object = cw_source(call, 0);
        cw_value *made = cw_build_typed(self->source, &builder, CW_OP_CALL, callee->source->result,
                                        call->sources.count - 1, call->sources.items + 1);
        cw_noted(self, made)->callee = callee->source;
        cw_store(&builder, CW_SPACE_GENERIC, object, made);
        cw_remove(call);
        call = made;
        builder = cw_builder_before(call);
    }
    for (uint32_t i = 0; i < call->sources.count; i++) {
        cw_value **argument = &call->sources.items[i];
        if (callee->parameters[i].is_copied) {
            *argument = cw_build_typed(self->source, &builder, CW_OP_LOAD,
                                       callee->source->parameters.items[i], 1, argument);
        }
    }
}

static bool is_load_from(const cw_value *value, const cw_value *frame)
{
    return value->op == CW_OP_LOAD && cw_source(value, 0) == frame;
}

/* The frame of a reference whose target's address is never taken, or NULL. */
static cw_value *find_reference(cw_routine *self, const cw_value *argument)
{
    const cw_instruction *store = cw_fact_of(self, argument)->user;
    cw_value *frame = store && cw_cell_moved_by(self, store) ? cw_source(store, 0) : NULL;
    if (!frame || !cw_noted(self, frame)->is_reference) {
        return NULL;
    }
    CW_EACH_VALUE (load, self) {
        if (is_load_from(load, frame) && cw_fact_of(self, load)->escapes) {
            return NULL;
        }
    }
    return frame;
}

/* Makes the frame hold the target itself. */
static void dereference(cw_routine *self, cw_value *frame, const cw_source_type *type)
{
    cw_noted(self, frame)->type = cw_pointer_type(self->imported, type, false);
    cw_noted(self, frame)->is_reference = false;
    cw_fact_of(self, frame)->marks = 0;
    CW_EACH_VALUE (load, self) {
        if (is_load_from(load, frame)) {
            cw_replace(load, frame);
        }
    }
    cw_apply_replacements(self->code);
}

static void return_object(cw_routine *self)
{
    cw_source_function *source = self->source;
    cw_value_list arguments = cw_find_instructions(self->arena, self->code, CW_OP_ARGUMENT);
    cw_value *frame = find_reference(self, arguments.items[0]);
    if (!frame) {
        return;
    }
    cw_remove(cw_fact_of(self, arguments.items[0])->user);
    cw_remove(arguments.items[0]);
    for (uint32_t i = 1; i < arguments.count; i++) {
        arguments.items[i]->attributes.immediate--;
    }
    self->returns_object = true;
    self->parameters++;
    source->result = source->parameters.items++[0]->element;
    source->parameters.count--;
    dereference(self, frame, source->result);
    cw_value_list ends = cw_find_instructions(self->arena, self->code, CW_OP_RETURN);
    CW_EACH (end, ends) {
        cw_builder builder = cw_builder_before(*end);
        cw_add_source(*end,
                      cw_build_typed(source, &builder, CW_OP_LOAD, source->result, 1, &frame));
    }
}

/* A copy of all of it could race with another block's write to a part that is not read. */
static void take_copy(cw_routine *self, const cw_value *argument)
{
    cw_value *frame = find_reference(self, argument);
    cw_routine_parameter *parameter = &self->parameters[argument->attributes.immediate];
    const cw_source_type *type = cw_source_type_of(self, argument)->element;
    if (!frame || parameter->marks || type->size > MAX_COPIED_SIZE ||
        type->kind == CW_KIND_POINTER) {
        return;
    }
    parameter->is_copied = true;
    self->source->parameters.items[argument->attributes.immediate] = type;
    cw_noted(self, argument)->type = type;
    dereference(self, frame, type);
}

void cw_replace_references(cw_routine *self)
{
    CW_EACH_VALUE (call, self) {
        if (cw_routine_called_by(self, call)) {
            adapt_call(self, call, cw_routine_called_by(self, call));
        }
    }
    cw_survey_routine(self);
    if (self->source->is_constructor) {
        return_object(self);
        cw_survey_routine(self);
    }
    CW_EACH_VALUE (value, self) {
        self->has_effect |= cw_acts(self, value);
        self->waits |= cw_waits(self, value);
    }
    /* Without an effect, nothing can change what a reference refers to. */
    cw_value_list arguments = cw_find_instructions(self->arena, self->code, CW_OP_ARGUMENT);
    for (uint32_t i = 0; i < arguments.count && !self->has_effect; i++) {
        take_copy(self, arguments.items[i]);
    }
}
