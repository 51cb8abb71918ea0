/*
 * Follows pointers through variables and calls. One that nothing is written through is a `Ptr`,
 * whatever the source says, so that the host can lend its buffer to several parameters.
 */
#include "passes/progress.h"
#include "targets/rust/original/routine.h"

static bool is_pointer(const cw_routine *self, const cw_value *value)
{
    return cw_source_type_of(self, value)->kind == CW_KIND_POINTER;
}

const cw_value *cw_bearer_of(cw_routine *self, const cw_value *pointer)
{
    const cw_value *root = cw_root_of(self, pointer);
    const cw_value *cell = cw_cell_moved_by(self, root);
    return cell ? cell : root;
}

static unsigned *marks_of(cw_routine *self, const cw_value *pointer)
{
    return &cw_fact_of(self, cw_bearer_of(self, pointer))->marks;
}

static cw_flows find_flows(cw_routine *self)
{
    cw_flows flows = {0};
    CW_EACH_VALUE (user, self) {
        bool chooses = user->op == CW_OP_PHI || user->op == CW_OP_SELECT;
        bool assigns = user->op == CW_OP_STORE && cw_cell_moved_by(self, user);
        for (uint32_t i = assigns; (chooses || assigns) && i < user->sources.count; i++) {
            if (is_pointer(self, cw_source(user, i))) {
                CW_PUSH(self->arena, flows,
                        (cw_flow){cw_bearer_of(self, cw_source(user, i)),
                                  chooses ? user : cw_source(user, 0)});
            }
        }
    }
    return flows;
}

/* Whether the user writes through that source, or hands it to what may. */
static bool writes_through(cw_routine *self, const cw_instruction *user, uint32_t index)
{
    const cw_routine *callee = cw_routine_called_by(self, user);
    switch (user->op) {
    case CW_OP_STORE:
        return !cw_cell_moved_by(self, user) &&
               (index == 0 || !cw_source_type_of(self, cw_source(user, 0))->element->is_const);
    case CW_OP_RETURN: return !self->source->result->is_const;
    case CW_OP_CALL:
        return callee ? (callee->parameters[index].marks & CW_MARK_WRITTEN) != 0
                      : !cw_noted(self, user)->callee->parameters.items[index]->is_const;
    default: return false;
    }
}

void cw_find_written_pointers(cw_routine *self)
{
    cw_survey_routine(self);
    CW_EACH_VALUE (user, self) {
        for (uint32_t i = 0; i < user->sources.count; i++) {
            if (is_pointer(self, cw_source(user, i)) && writes_through(self, user, i)) {
                *marks_of(self, cw_source(user, i)) |= CW_MARK_WRITTEN;
            }
        }
    }
    cw_spread_marks(self, find_flows(self), 0, CW_MARK_WRITTEN);
    CW_EACH_VALUE (value, self) {
        unsigned marks = cw_fact_of(self, value)->marks;
        bool is_given =
            value->op == CW_OP_VARIABLE || value->op == CW_OP_CALL || value->op == CW_OP_LOAD;
        if (value->op == CW_OP_ARGUMENT) {
            self->parameters[value->attributes.immediate].marks = marks;
        } else if (is_given && marks && cw_source_type_of(self, value)->is_const) {
            cw_refuse_routine(self, value->location, "it casts `const` away");
        }
    }
}

static bool starts_contended(cw_routine *self, const cw_value *value)
{
    const cw_source_variable *variable = cw_noted(self, value)->variable;
    switch (value->op) {
    case CW_OP_ARGUMENT:
        return (self->parameters[value->attributes.immediate].marks & CW_MARK_CONTENDED) != 0;
    case CW_OP_VARIABLE: return variable->space == CW_SPACE_GLOBAL && !variable->contents;
    case CW_OP_LOAD: return is_pointer(self, value) && !cw_cell_moved_by(self, value);
    case CW_OP_CALL: return is_pointer(self, value);
    default: return false;
    }
}

/* One thread of the host runs a whole block, so only the order of its threads can matter. */
static void lower_volatile(cw_routine *self, cw_instruction *access)
{
    const cw_value *bearer = cw_bearer_of(self, cw_source(access, 0));
    bool is_local = bearer == cw_root_of(self, cw_source(access, 0)) && bearer->op == CW_OP_FRAME;
    access->attributes.order = CW_ORDER_WEAK;
    if (!is_local && (cw_fact_of(self, bearer)->marks & CW_MARK_CONTENDED)) {
        cw_refuse_routine(self, access->location, "it uses volatile global memory");
    } else if (!is_local && access->op == CW_OP_STORE) {
        cw_pause_before(access);
        cw_pause_before(access->next);
    }
}

void cw_find_contended_pointers(cw_routine *self)
{
    CW_EACH_VALUE (value, self) {
        cw_fact_of(self, value)->marks |= starts_contended(self, value) ? CW_MARK_CONTENDED : 0;
    }
    cw_spread_marks(self, find_flows(self), CW_MARK_CONTENDED, 0);
    CW_EACH_VALUE (user, self) {
        cw_routine *callee = cw_routine_called_by(self, user);
        for (uint32_t i = 0; callee && i < user->sources.count; i++) {
            if (is_pointer(self, cw_source(user, i))) {
                callee->parameters[i].marks |=
                    *marks_of(self, cw_source(user, i)) & CW_MARK_CONTENDED;
            }
        }
        if (user->attributes.order != CW_ORDER_WEAK) {
            lower_volatile(self, user);
        }
    }
}
