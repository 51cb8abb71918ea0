/* Undoes the habits of clang's unoptimised code. */
#include "targets/rust/original/routine.h"

static cw_value *copy_before(cw_routine *self, const cw_value *value, cw_instruction *before)
{
    cw_builder builder = {before->block, before, value->location};
    cw_value *copy = cw_build(&builder, value->op, value->type, value->attributes,
                              value->sources.count, value->sources.items);
    *cw_noted(self, copy) = *cw_noted(self, value);
    cw_fact_of(self, copy)->marks = cw_fact_of(self, value)->marks;
    return copy;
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
                move_before(*source, blocks->items[0]->first);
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

void cw_forward_temporaries(cw_routine *self)
{
    CW_EACH_VALUE (load, self) {
        if (load->op == CW_OP_LOAD) {
            forward_temporary(self, load);
        }
    }
    cw_apply_replacements(self->code);
}

/* Arithmetic */

/* `n--` adds -1. */
static void subtract_plainly(cw_routine *self, cw_value *sum)
{
    const cw_value *term =
        sum->op == CW_OP_ADD && !cw_noted(self, sum)->role ? cw_source(sum, 1) : NULL;
    if (term && cw_is_constant(term) &&
        cw_sign_extend(term->attributes.immediate, cw_type_bits(term->type)) == -1) {
        sum->op = CW_OP_SUB;
        sum->sources.items[1] = copy_before(self, term, sum);
        cw_source(sum, 1)->attributes.immediate = 1;
    }
}

/* The value of `++n` or `n = m` needs no name but `n`. */
static void read_back(cw_routine *self, cw_instruction *store)
{
    const cw_value *cell = store->op == CW_OP_STORE ? cw_cell_moved_by(self, store) : NULL;
    const cw_value *value = cell ? cw_source(store, 1) : NULL;
    const cw_source_type *type = cell ? cw_source_type_of(self, cell)->element : NULL;
    if (!cell || !cw_noted(self, cell)->name || type->kind == CW_KIND_POINTER ||
        !value->sources.count || cw_fact_of(self, value)->uses < 2 ||
        (value->type == CW_I1) != (type->kind == CW_KIND_BOOL)) {
        return;
    }
    for (cw_instruction *user = store->next; user; user = user->next) {
        CW_EACH (source, user->sources) {
            if (*source == value) {
                cw_builder builder = cw_builder_before(store->next);
                *source = cw_build_typed(self->source, &builder, CW_OP_LOAD, type, 1,
                                         store->sources.items);
            }
        }
    }
}

void cw_tidy_routine(cw_routine *self)
{
    cw_survey_routine(self);
    cw_forward_temporaries(self);
    CW_EACH_VALUE (value, self) {
        subtract_plainly(self, value);
        read_back(self, value);
    }
    gather_variables(self);
    sink_addresses(self);
    cw_survey_routine(self);
    raise_frames(self);
    cw_remove_unread(self);
}
