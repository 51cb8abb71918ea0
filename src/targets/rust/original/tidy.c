/* Undoes the habits of clang's unoptimised code. */
#include "targets/rust/original/routine.h"

enum { MAX_COPIED_SIZE = 128 };

static cw_value *copy_before(cw_routine *self, const cw_value *value, cw_instruction *before)
{
    cw_builder builder = {before->block, before, value->location};
    cw_value *copy = cw_build(&builder, value->op, value->type, value->attributes,
                              value->sources.count, value->sources.items);
    *cw_noted(self, copy) = *cw_noted(self, value);
    cw_fact_of(self, copy)->marks = cw_fact_of(self, value)->marks;
    return copy;
}

/* References that are only read */

static void pass_copies(cw_routine *self)
{
    CW_EACH_VALUE (call, self) {
        const cw_routine *callee = cw_routine_called_by(self, call);
        for (uint32_t i = 0; callee && i < call->sources.count; i++) {
            cw_builder builder = cw_builder_before(call);
            cw_value **argument = &call->sources.items[i];
            if (callee->parameters[i].is_copied) {
                *argument =
                    cw_build_typed(self->source, &builder, CW_OP_LOAD,
                                   cw_source_type_of(self, *argument)->element, 1, argument);
            }
        }
    }
}

static bool is_only_read_through(cw_routine *self, const cw_value *frame)
{
    CW_EACH_VALUE (load, self) {
        const cw_fact *fact = cw_fact_of(self, load);
        if (load->op == CW_OP_LOAD && cw_source(load, 0) == frame &&
            (fact->escapes || fact->stores)) {
            return false;
        }
    }
    return true;
}

static void take_copy(cw_routine *self, cw_value *argument)
{
    const cw_instruction *store = cw_fact_of(self, argument)->user;
    cw_value *frame = store && cw_cell_moved_by(self, store) ? cw_source(store, 0) : NULL;
    cw_routine_parameter *parameter = &self->parameters[argument->attributes.immediate];
    const cw_source_type *type = cw_source_type_of(self, argument)->element;
    if (!frame || !cw_noted(self, frame)->is_reference || parameter->marks ||
        type->size > MAX_COPIED_SIZE || type->kind == CW_KIND_POINTER ||
        !is_only_read_through(self, frame)) {
        return;
    }
    parameter->is_copied = true;
    self->source->parameters.items[argument->attributes.immediate] = type;
    cw_noted(self, argument)->type = type;
    cw_noted(self, frame)->type = cw_pointer_type(self->imported, type, false);
    cw_noted(self, frame)->is_reference = false;
    CW_EACH_VALUE (load, self) {
        if (load->op == CW_OP_LOAD && cw_source(load, 0) == frame) {
            cw_replace(load, frame);
        }
    }
    cw_apply_replacements(self->code);
}

/* Addresses */

static cw_value *copy_in_place(cw_routine *self, cw_value *value)
{
    bool can_repeat =
        value->op == CW_OP_LOAD || (cw_op_is(value->op, CW_PURE) && value->sources.count);
    if (!can_repeat) {
        return value;
    }
    cw_value *copy = copy_before(self, value, value);
    CW_EACH (source, copy->sources) {
        *source = copy_in_place(self, *source);
    }
    return copy;
}

static cw_value *copy_address(cw_routine *self, cw_value *address, cw_instruction *before)
{
    if (!cw_noted(self, address)->role) {
        return copy_in_place(self, address);
    }
    cw_value *copy = copy_before(self, address, before);
    CW_EACH (source, copy->sources) {
        *source = copy_address(self, *source, copy);
    }
    return copy;
}

static void sink_addresses(cw_routine *self)
{
    cw_value_list users = {0};
    CW_EACH_VALUE (user, self) {
        if (!cw_noted(self, user)->role) {
            CW_PUSH(self->arena, users, user);
        }
    }
    CW_EACH (each, users) {
        cw_instruction *user = *each;
        for (uint32_t i = 0; i < user->sources.count; i++) {
            cw_instruction *before =
                user->op == CW_OP_PHI ? user->block->predecessors.items[i]->last : user;
            if (cw_source_type_of(self, cw_source(user, i))->kind == CW_KIND_POINTER) {
                user->sources.items[i] = copy_address(self, cw_source(user, i), before);
            }
        }
    }
}

/* Variables */

static void move_before(cw_instruction *instruction, cw_instruction *before)
{
    if (instruction != before) {
        cw_remove(instruction);
        cw_insert(before->block, before, instruction);
    }
}

/* Each gets one name, at the top. */
static void gather_variables(cw_routine *self)
{
    cw_value_list all = cw_find_instructions(self->arena, self->code, CW_OP_VARIABLE);
    cw_value_list firsts = {0};
    CW_EACH (value, all) {
        CW_EACH (first, firsts) {
            if (cw_noted(self, *first)->variable == cw_noted(self, *value)->variable) {
                cw_replace(*value, *first);
            }
        }
        if ((*value)->block) {
            CW_PUSH(self->arena, firsts, *value);
        }
    }
    while (firsts.count) {
        move_before(CW_POP(firsts), cw_entry_of(self->code)->first);
    }
    cw_apply_replacements(self->code);
}

/* A pointer may outlast the braces that Rust would have round its target. */
static void raise_frames(cw_routine *self)
{
    const cw_block_list *blocks = &self->code->blocks;
    CW_EACH_VALUE (user, self) {
        CW_EACH (source, user->sources) {
            const cw_block *home = (*source)->block;
            bool is_lost = home->id >= blocks->count || blocks->items[home->id] != home;
            if ((*source)->op == CW_OP_FRAME && home != blocks->items[0] &&
                (is_lost || cw_fact_of(self, *source)->escapes)) {
                move_before(*source, blocks->items[0]->last);
            }
        }
    }
}

static void forward_temporary(cw_routine *self, cw_value *load)
{
    const cw_value *cell = cw_cell_moved_by(self, load);
    if (!cell || cw_noted(self, cell)->name) {
        return;
    }
    const cw_instruction *store = load->previous;
    while (store && !(store->op == CW_OP_STORE && cw_cell_accessed_by(self, store) == cell)) {
        store = store->previous;
    }
    if (store && cw_source(store, 0) == cell && cw_source(store, 1)->type == load->type) {
        cw_replace(load, cw_resolve(cw_source(store, 1)));
    }
}

void cw_tidy_routine(cw_routine *self)
{
    pass_copies(self);
    cw_survey_routine(self);
    CW_EACH_VALUE (value, self) {
        self->has_effect |= cw_acts(self, value);
        self->waits |= cw_waits(self, value);
    }
    /* Nothing can change what such a function has a reference to. */
    cw_value_list arguments = cw_find_instructions(self->arena, self->code, CW_OP_ARGUMENT);
    for (uint32_t i = 0; i < arguments.count && !self->has_effect; i++) {
        take_copy(self, arguments.items[i]);
    }
    cw_survey_routine(self);
    CW_EACH_VALUE (load, self) {
        if (load->op == CW_OP_LOAD) {
            forward_temporary(self, load);
        }
    }
    cw_apply_replacements(self->code);
    gather_variables(self);
    sink_addresses(self);
    cw_survey_routine(self);
    raise_frames(self);
    cw_remove_unread(self);
}
