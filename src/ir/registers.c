/* Between mutable registers and SSA form. Promotion follows Cytron et al., with pruning. */
#include <assert.h>

#include "ir/ir.h"

typedef struct {
    cw_block_list writers; /* blocks that set it */
    cw_block_list readers; /* blocks that get it before they set it */
    cw_value *current;
} register_state;

typedef struct {
    const cw_block *block;
    uint32_t register_number;
    cw_value *earlier;
} assignment;

typedef struct {
    cw_arena *scratch;
    cw_function *function;
    cw_dominators tree;
    register_state *registers;
    cw_block_list *frontiers;
    /* By block id. Each holds the number, plus one, of the last register that it was true for. */
    uint32_t *writes;
    uint32_t *live_in;
    uint32_t *merges;
    uint32_t first_phi; /* phis from this id on are ours */

    CW_ARRAY(uint32_t) phi_registers;
    CW_ARRAY(assignment) history;
    cw_value *undefined[CW_TYPE_COUNT];
} promoter;

static bool ends_with(const cw_block_list *list, const cw_block *block)
{
    return list->count && CW_LAST(*list) == block;
}

static void find_accesses(promoter *self, cw_block *block)
{
    CW_EACH_INSTRUCTION (instruction, block) {
        if (instruction->op != CW_OP_GET && instruction->op != CW_OP_SET) {
            continue;
        }
        register_state *state = &self->registers[instruction->attributes.immediate];
        cw_block_list *list = instruction->op == CW_OP_SET ? &state->writers : &state->readers;
        if (!ends_with(&state->writers, block) && !ends_with(list, block)) {
            CW_PUSH(self->scratch, *list, block);
        }
    }
}

static void add_to_frontiers(promoter *self, cw_block *block)
{
    const cw_block *parent = self->tree.nodes[block->id].parent;
    CW_EACH (predecessor, block->predecessors) {
        for (const cw_block *runner = *predecessor;
             runner != parent && !ends_with(&self->frontiers[runner->id], block);
             runner = self->tree.nodes[runner->id].parent) {
            CW_PUSH(self->scratch, self->frontiers[runner->id], block);
        }
    }
}

/* True of most registers, and it spares them the liveness walk. */
static bool has_one_dominating_writer(const promoter *self, const register_state *state)
{
    if (state->writers.count != 1) {
        return false;
    }
    const cw_block *writer = state->writers.items[0];
    CW_EACH (reader, state->readers) {
        if (*reader == writer || !cw_dominates(&self->tree, writer, *reader)) {
            return false;
        }
    }
    return true;
}

static void mark_live_blocks(promoter *self, register_state *state, uint32_t stamp)
{
    CW_EACH (writer, state->writers) {
        self->writes[(*writer)->id] = stamp;
    }
    CW_EACH (reader, state->readers) {
        self->live_in[(*reader)->id] = stamp;
    }
    while (state->readers.count) {
        const cw_block *block = CW_POP(state->readers);
        CW_EACH (predecessor, block->predecessors) {
            uint32_t id = (*predecessor)->id;
            if (self->live_in[id] != stamp && self->writes[id] != stamp) {
                self->live_in[id] = stamp;
                CW_PUSH(self->scratch, state->readers, *predecessor);
            }
        }
    }
}

static void add_phi(promoter *self, cw_block *block, uint32_t number)
{
    cw_builder builder = cw_builder_before(block->first);
    cw_value *phi = cw_leaf(&builder, CW_OP_PHI, self->function->registers.items[number], 0);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        cw_add_source(phi, phi);
    }
    CW_PUSH(self->scratch, self->phi_registers, number);
}

static void place_phis(promoter *self, uint32_t number)
{
    register_state *state = &self->registers[number];
    if (!state->readers.count || has_one_dominating_writer(self, state)) {
        return;
    }
    uint32_t stamp = number + 1;
    mark_live_blocks(self, state, stamp);
    while (state->writers.count) {
        const cw_block *writer = CW_POP(state->writers);
        CW_EACH (join, self->frontiers[writer->id]) {
            if (self->merges[(*join)->id] != stamp && self->live_in[(*join)->id] == stamp) {
                self->merges[(*join)->id] = stamp;
                add_phi(self, *join, number);
                CW_PUSH(self->scratch, state->writers, *join);
            }
        }
    }
}

static cw_value *current_value(promoter *self, uint32_t number)
{
    if (self->registers[number].current) {
        return self->registers[number].current;
    }
    cw_type type = self->function->registers.items[number];
    if (!self->undefined[type]) {
        cw_builder builder = cw_builder_before(cw_entry_of(self->function)->first);
        self->undefined[type] = cw_leaf(&builder, CW_OP_UNDEFINED, type, 0);
    }
    return self->undefined[type];
}

static void assign(promoter *self, const cw_block *block, uint32_t number, cw_value *value)
{
    CW_PUSH(self->scratch, self->history,
            (assignment){block, number, self->registers[number].current});
    self->registers[number].current = value;
}

static uint32_t register_of(const promoter *self, const cw_value *phi)
{
    assert(self->phi_registers.items);
    return self->phi_registers.items[phi->id - self->first_phi];
}

static void rename_block(promoter *self, cw_block *block)
{
    while (self->history.count && !cw_dominates(&self->tree, CW_LAST(self->history).block, block)) {
        assignment undone = CW_POP(self->history);
        self->registers[undone.register_number].current = undone.earlier;
    }
    CW_EACH_INSTRUCTION (instruction, block) {
        uint32_t number = (uint32_t)instruction->attributes.immediate;
        if (instruction->op == CW_OP_PHI && instruction->id >= self->first_phi) {
            assign(self, block, register_of(self, instruction), instruction);
        } else if (instruction->op == CW_OP_GET) {
            cw_replace(instruction, current_value(self, number));
        } else if (instruction->op == CW_OP_SET) {
            assign(self, block, number, cw_resolve(cw_source(instruction, 0)));
            cw_remove(instruction);
        }
    }
    CW_EACH (successor, block->successors) {
        uint32_t index = cw_predecessor_index(*successor, block);
        for (cw_value *phi = (*successor)->first; phi->op == CW_OP_PHI; phi = phi->next) {
            if (phi->id >= self->first_phi) {
                phi->sources.items[index] = current_value(self, register_of(self, phi));
            }
        }
    }
}

void cw_promote_registers(cw_function *function)
{
    cw_sort_blocks(function);
    cw_promote_registers_in_place(function);
}

void cw_promote_registers_in_place(cw_function *function)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    uint32_t block_count = function->blocks.count;
    promoter self = {
        .scratch = scratch,
        .function = function,
        .tree = cw_find_dominators(scratch, function),
        .registers = CW_NEW_ARRAY(scratch, register_state, function->registers.count),
        .frontiers = CW_NEW_ARRAY(scratch, cw_block_list, block_count),
        .writes = CW_NEW_ARRAY(scratch, uint32_t, block_count),
        .live_in = CW_NEW_ARRAY(scratch, uint32_t, block_count),
        .merges = CW_NEW_ARRAY(scratch, uint32_t, block_count),
        .first_phi = function->value_count,
    };
    CW_EACH (block, function->blocks) {
        find_accesses(&self, *block);
        add_to_frontiers(&self, *block);
    }
    for (uint32_t number = 0; number < function->registers.count; number++) {
        place_phis(&self, number);
    }
    CW_EACH (block, self.tree.preorder) {
        rename_block(&self, *block);
    }
    cw_apply_replacements(function);
    function->registers.count = 0;
    cw_arena_destroy(scratch);
}

/* A phi gets a register of its own, so that the sets on an edge cannot clobber one another. */
static void demote_phi(cw_function *function, cw_value *phi)
{
    uint32_t number = cw_add_register(function, phi->type);
    for (uint32_t i = 0; i < phi->sources.count; i++) {
        cw_builder builder = cw_builder_before(phi->block->predecessors.items[i]->last);
        cw_set(&builder, number, cw_source(phi, i));
    }
    phi->op = CW_OP_GET;
    phi->attributes.immediate = number;
    phi->sources.count = 0;
}

/* `registers` holds, by value id, the value's register number plus one. */
static cw_value *fetch_from_other_block(cw_instruction *user, cw_value *value, uint32_t *registers)
{
    cw_builder builder = cw_builder_before(user);
    if (cw_is_constant(value)) {
        return cw_constant(&builder, value->type, value->attributes.immediate);
    }
    if (!registers[value->id]) {
        registers[value->id] = cw_add_register(user->block->function, value->type) + 1;
        cw_instruction *next = value->next;
        while (next->op == CW_OP_COMPONENT) {
            next = next->next;
        }
        cw_builder after = cw_builder_before(next);
        cw_set(&after, registers[value->id] - 1, value);
    }
    return cw_get(&builder, registers[value->id] - 1);
}

void cw_demote_to_registers(cw_function *function)
{
    CW_EACH (block, function->blocks) {
        for (cw_value *phi = (*block)->first; phi->op == CW_OP_PHI; phi = phi->next) {
            demote_phi(function, phi);
        }
    }
    cw_arena *scratch = cw_arena_child(function->program->arena);
    uint32_t *registers = CW_NEW_ARRAY(scratch, uint32_t, function->value_count);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            CW_EACH (source, instruction->sources) {
                if ((*source)->block != *block) {
                    *source = fetch_from_other_block(instruction, *source, registers);
                }
            }
        }
    }
    cw_arena_destroy(scratch);
}
