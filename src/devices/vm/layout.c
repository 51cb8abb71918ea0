/* Where a function's blocks go among the steps, and its values among the slots. */
#include "devices/vm/code.h"

/* Counts the loop of this header, if there is one, in the depth of each block inside it. */
static void deepen_loop(cw_arena *arena, const cw_dominators *tree, const cw_block *header,
                        uint32_t *depths, const cw_block **last_header)
{
    cw_block_list pending = {0};
    CW_EACH (latch, header->predecessors) {
        if (cw_dominates(tree, header, *latch)) {
            CW_PUSH(arena, pending, *latch);
        }
    }
    while (pending.count) {
        const cw_block *block = CW_POP(pending);
        if (last_header[block->id] == header) {
            continue;
        }
        last_header[block->id] = header;
        depths[block->id]++;
        for (uint32_t i = 0; block != header && i < block->predecessors.count; i++) {
            CW_PUSH(arena, pending, block->predecessors.items[i]);
        }
    }
}

static uint32_t *find_loop_depths(cw_arena *arena, const cw_function *function)
{
    cw_dominators tree = cw_find_dominators(arena, function);
    uint32_t *depths = CW_NEW_ARRAY(arena, uint32_t, function->blocks.count);
    const cw_block **last_header = CW_NEW_ARRAY(arena, const cw_block *, function->blocks.count);
    CW_EACH (block, tree.preorder) {
        deepen_loop(arena, &tree, *block, depths, last_header);
    }
    return depths;
}

/* What the walk visits first comes last in the order, so it prefers a way out of a loop. */
static cw_block *next_to_visit(const cw_block *block, const uint32_t *depths, const bool *seen)
{
    cw_block *next = NULL;
    CW_EACH (successor, block->successors) {
        if (!seen[(*successor)->id] && (!next || depths[(*successor)->id] <= depths[next->id])) {
            next = *successor;
        }
    }
    return next;
}

cw_block_list cw_vm_order_blocks(cw_arena *arena, const cw_function *function)
{
    const uint32_t *depths = find_loop_depths(arena, function);
    bool *seen = CW_NEW_ARRAY(arena, bool, function->blocks.count);
    cw_block_list path = {0};
    cw_block_list postorder = {0};
    CW_PUSH(arena, path, cw_entry_of(function));
    while (path.count) {
        cw_block *next = next_to_visit(CW_LAST(path), depths, seen);
        if (next) {
            seen[next->id] = true;
            CW_PUSH(arena, path, next);
        } else {
            CW_PUSH(arena, postorder, CW_POP(path));
        }
    }
    cw_block_list order = {0};
    while (postorder.count) {
        CW_PUSH(arena, order, CW_POP(postorder));
    }
    return order;
}

/*
 * A thousand threads can wait at a barrier, each with its own slots. So a value that stays in its
 * block, as most do, gives its slot back after its last use.
 */
typedef struct {
    cw_arena *arena;
    cw_vm_slots result;
    uint32_t *uses_left; /* these three by value id; the uses are those in its block */
    bool *escapes;
    const cw_value **only_phi; /* all that it escapes to, if that follows its block */
    cw_map constants;
    CW_ARRAY(uint32_t) spare;
    uint32_t count;
} slot_assigner;

static void count_uses(slot_assigner *self, const cw_block *block)
{
    CW_EACH_INSTRUCTION (user, block) {
        for (uint32_t i = 0; i < user->sources.count; i++) {
            const cw_value *source = cw_source(user, i);
            self->uses_left[source->id]++;
            if (user->op == CW_OP_PHI || source->block != block) {
                bool is_only = !self->escapes[source->id] && user->op == CW_OP_PHI &&
                               block->predecessors.items[i] == source->block;
                self->only_phi[source->id] = is_only ? user : NULL;
                self->escapes[source->id] = true;
            }
        }
    }
}

static void assign_lasting_slot(slot_assigner *self, cw_instruction *instruction, bool is_in_loop)
{
    uint32_t id = instruction->id;
    if (instruction->op == CW_OP_PHI) {
        self->escapes[id] = true;
        self->result.slots[id] = self->count;
        self->count += 2;
    } else if (is_in_loop && cw_is_constant(instruction)) {
        const uint64_t *bits = &instruction->attributes.immediate;
        const cw_value **first =
            (const cw_value **)cw_map_slot(&self->constants, bits, sizeof *bits);
        self->result.slots[id] = *first ? self->result.slots[(*first)->id] : self->count++;
        if (!*first) {
            *first = instruction;
            CW_PUSH(self->arena, self->result.hoisted, instruction);
        }
        self->escapes[id] = self->result.is_hoisted[id] = true;
    }
}

static void release_if_dead(slot_assigner *self, const cw_value *value)
{
    if (!self->uses_left[value->id] && !self->escapes[value->id]) {
        CW_PUSH(self->arena, self->spare, self->result.slots[value->id]);
    }
}

static void assign_slot(slot_assigner *self, const cw_instruction *instruction)
{
    uint32_t id = instruction->id;
    if (instruction->op == CW_OP_PHI || self->result.is_hoisted[id]) {
        return;
    }
    if (self->only_phi[id]) {
        self->result.slots[id] = self->result.slots[self->only_phi[id]->id] + 1;
    } else if (instruction->type != CW_VOID) {
        bool can_share = !self->escapes[id] && self->spare.count;
        self->result.slots[id] = can_share ? CW_POP(self->spare) : self->count++;
        release_if_dead(self, instruction);
    }
    CW_EACH (source, instruction->sources) {
        self->uses_left[(*source)->id]--;
        release_if_dead(self, *source);
    }
}

cw_vm_slots cw_vm_assign_slots(cw_arena *arena, const cw_function *function, uint32_t *slot_count)
{
    slot_assigner self = {
        .arena = arena,
        .result.slots = CW_NEW_ARRAY(arena, uint32_t, function->value_count),
        .result.is_hoisted = CW_NEW_ARRAY(arena, bool, function->value_count),
        .uses_left = CW_NEW_ARRAY(arena, uint32_t, function->value_count),
        .escapes = CW_NEW_ARRAY(arena, bool, function->value_count),
        .only_phi = CW_NEW_ARRAY(arena, const cw_value *, function->value_count),
        .constants.arena = arena,
        .count = *slot_count,
    };
    const uint32_t *depths = find_loop_depths(arena, function);
    CW_EACH (block, function->blocks) {
        count_uses(&self, *block);
        CW_EACH_INSTRUCTION (instruction, *block) {
            assign_lasting_slot(&self, instruction, depths[(*block)->id] > 0);
        }
    }
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            assign_slot(&self, instruction);
        }
    }
    *slot_count = self.count;
    return self.result;
}
