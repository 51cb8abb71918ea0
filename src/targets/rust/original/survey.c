/* Plain facts about a function's values. */
#include "targets/rust/original/routine.h"

cw_fact *cw_fact_of(cw_routine *self, const cw_value *value)
{
    while (self->facts.count <= value->id) {
        CW_PUSH(self->arena, self->facts, CW_NEW(self->arena, cw_fact));
    }
    return self->facts.items[value->id];
}

void cw_refuse_routine(cw_routine *self, cw_location location, const char *reason)
{
    if (!self->source->refusal) {
        cw_diagnostic *refusal = CW_NEW(self->arena, cw_diagnostic);
        cw_fail(refusal, CW_UNSUPPORTED, location, "%s", reason);
        self->source->refusal = refusal;
    }
}

static bool is_part(const cw_routine *self, const cw_value *value)
{
    cw_role role = cw_noted(self, value)->role;
    return role == CW_ROLE_MEMBER || role == CW_ROLE_ELEMENT;
}

const cw_value *cw_whole_of(const cw_routine *self, const cw_value *address)
{
    return is_part(self, address) ? cw_whole_of(self, cw_source(address, 0)) : address;
}

const cw_value *cw_root_of(const cw_routine *self, const cw_value *address)
{
    return cw_noted(self, address)->role ? cw_root_of(self, cw_source(address, 0)) : address;
}

bool cw_is_same_place(const cw_routine *self, const cw_value *a, const cw_value *b)
{
    const cw_member *member = cw_noted(self, a)->member;
    return a == b || (member && member == cw_noted(self, b)->member &&
                      cw_is_same_place(self, cw_source(a, 0), cw_source(b, 0)));
}

const cw_value *cw_cell_accessed_by(cw_routine *self, const cw_instruction *access)
{
    const cw_value *whole = cw_is_access(access) ? cw_whole_of(self, cw_source(access, 0)) : NULL;
    return whole && whole->op == CW_OP_FRAME && !cw_fact_of(self, whole)->escapes ? whole : NULL;
}

const cw_value *cw_cell_moved_by(cw_routine *self, const cw_instruction *access)
{
    const cw_value *cell = cw_cell_accessed_by(self, access);
    return cell && cell == cw_source(access, 0) ? cell : NULL;
}

void cw_survey_routine(cw_routine *self)
{
    CW_EACH (fact, self->facts) {
        **fact = (cw_fact){.marks = (*fact)->marks};
    }
    CW_EACH_VALUE (user, self) {
        for (uint32_t i = 0; i < user->sources.count; i++) {
            cw_fact *own = cw_fact_of(self, cw_source(user, i));
            cw_fact *whole = cw_fact_of(self, cw_whole_of(self, cw_source(user, i)));
            own->uses++;
            own->user = user;
            whole->stores += i == 0 && user->op == CW_OP_STORE;
            whole->escapes |= i != 0 || !(cw_is_access(user) || is_part(self, user));
        }
    }
}

bool cw_waits(const cw_routine *self, const cw_instruction *instruction)
{
    const cw_source_function *callee = cw_noted(self, instruction)->callee;
    if (!callee) {
        return instruction->op == CW_OP_PAUSE;
    }
    return callee->own ? cw_routine_called_by(self, instruction)->waits
                       : cw_find_library_rule(callee)->kind == CW_LIBRARY_WAITS;
}

bool cw_acts(cw_routine *self, const cw_instruction *instruction)
{
    const cw_source_function *callee = cw_noted(self, instruction)->callee;
    if (!callee) {
        return instruction->op == CW_OP_PAUSE ||
               (instruction->op == CW_OP_STORE && !cw_cell_accessed_by(self, instruction));
    }
    return callee->own ? cw_routine_called_by(self, instruction)->has_effect
                       : cw_find_library_rule(callee)->kind != CW_LIBRARY_PURE;
}

void cw_spread_marks(cw_routine *self, cw_flows flows, unsigned forwards, unsigned backwards)
{
    for (bool changes = true; changes;) {
        changes = false;
        CW_EACH (flow, flows) {
            unsigned *from = &cw_fact_of(self, flow->from)->marks;
            unsigned *to = &cw_fact_of(self, flow->to)->marks;
            changes |= (*from & forwards & ~*to) || (*to & backwards & ~*from);
            *to |= *from & forwards;
            *from |= *to & backwards;
        }
    }
}
