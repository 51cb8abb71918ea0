/* A value joins its one user's expression, unless something in between would notice. */
#include "targets/rust/original/routine.h"

static bool reads_memory(cw_routine *self, const cw_value *value)
{
    if (value->op != CW_OP_CALL) {
        return value->op == CW_OP_LOAD && !cw_cell_accessed_by(self, value);
    }
    bool has_pointer = false;
    CW_EACH (source, value->sources) {
        has_pointer |= cw_source_type_of(self, *source)->kind == CW_KIND_POINTER;
    }
    return has_pointer || cw_routine_called_by(self, value);
}

static bool conflicts(cw_routine *self, const cw_value *value, const cw_instruction *later)
{
    const cw_value *cell = later->op == CW_OP_STORE ? cw_cell_accessed_by(self, later) : NULL;
    bool acts = cw_acts(self, value);
    if (cell                   ? cell == cw_cell_accessed_by(self, value)
        : cw_acts(self, later) ? acts || reads_memory(self, value)
                               : acts && reads_memory(self, later)) {
        return true;
    }
    CW_EACH (source, value->sources) {
        if (cw_noted(self, *source)->is_conditional && conflicts(self, *source, later)) {
            return true;
        }
    }
    return false;
}

/* What evaluates the value, if only one instruction of its block does. */
static const cw_instruction *site_of(cw_routine *self, const cw_value *value)
{
    const cw_fact *fact = cw_fact_of(self, value);
    const cw_block *block = value->block;
    if (fact->uses != 1 || value->op == CW_OP_FRAME || value->op == CW_OP_VARIABLE ||
        value->op == CW_OP_PHI) {
        return NULL;
    }
    if (fact->user->op == CW_OP_PHI) {
        bool leads_there =
            block->last->op == CW_OP_JUMP && block->successors.items[0] == fact->user->block;
        return leads_there ? block->last : NULL;
    }
    return fact->user->block == block ? fact->user : NULL;
}

/* Whether the user is sure to evaluate the value, and with no place borrowed. */
static bool can_hold_effect(const cw_routine *self, const cw_instruction *user,
                            const cw_value *value)
{
    const cw_source_note *note = cw_noted(self, user);
    bool chooses = note->is_lazy || user->op == CW_OP_SELECT;
    return !note->role && !note->is_conditional && (!chooses || cw_source(user, 0) == value);
}

static bool can_move(cw_routine *self, const cw_value *value)
{
    const cw_value *inner = value;
    const cw_instruction *outer = site_of(self, value);
    bool acts = cw_acts(self, value);
    for (const cw_instruction *later = value->next; outer; later = later->next) {
        if (later != outer) {
            if (conflicts(self, value, later)) {
                return false;
            }
        } else if (acts && !can_hold_effect(self, outer, inner)) {
            return false;
        } else if (!cw_fact_of(self, outer)->is_inline) {
            return true;
        } else {
            inner = outer;
            outer = site_of(self, outer);
        }
    }
    return false;
}

static bool mentions(const cw_value *value, const cw_value *variable)
{
    bool is_found = value == variable;
    for (uint32_t i = 0; !is_found && value->op != CW_OP_PHI && i < value->sources.count; i++) {
        is_found = mentions(cw_source(value, i), variable);
    }
    return is_found;
}

/* In `a[a[i]] = x`, Rust has borrowed `a` before it looks at the index. */
static bool borrows_twice(cw_routine *self, const cw_value *index)
{
    cw_value *address = cw_fact_of(self, index)->user;
    if (!address || !cw_noted(self, address)->role || cw_source(address, 0) == index) {
        return false;
    }
    const cw_instruction *user = address;
    while (cw_noted(self, user)->role) {
        user = cw_fact_of(self, user)->user;
    }
    return user->op == CW_OP_STORE && mentions(index, cw_bearer_of(self, address));
}

void cw_choose_inline(cw_routine *self)
{
    cw_survey_routine(self);
    CW_EACH (block, self->code->blocks) {
        for (const cw_value *value = (*block)->last; value; value = value->previous) {
            bool is_atom =
                cw_is_constant(value) || value->op == CW_OP_SPECIAL || value->op == CW_OP_ARGUMENT;
            cw_fact_of(self, value)->is_inline =
                is_atom || cw_noted(self, value)->is_conditional ||
                (can_move(self, value) && !borrows_twice(self, value));
        }
    }
}
