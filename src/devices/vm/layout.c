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
    uint32_t *slots;     /* these three by value id */
    uint32_t *uses_left; /* within its block */
    bool *escapes;
    CW_ARRAY(uint32_t) spare;
    uint32_t count;
} slot_assigner;

static void count_uses(slot_assigner *self, const cw_block *block)
{
    CW_EACH_INSTRUCTION (user, block) {
        CW_EACH (source, user->sources) {
            self->uses_left[(*source)->id]++;
            self->escapes[(*source)->id] |= user->op == CW_OP_PHI || (*source)->block != block;
        }
    }
}

static void release_if_dead(slot_assigner *self, const cw_value *value)
{
    if (!self->uses_left[value->id] && !self->escapes[value->id]) {
        CW_PUSH(self->arena, self->spare, self->slots[value->id]);
    }
}

static void assign_slot(slot_assigner *self, const cw_instruction *instruction)
{
    uint32_t id = instruction->id;
    if (instruction->op == CW_OP_PHI) {
        self->escapes[id] = true;
        self->slots[id] = self->count;
        self->count += 2;
        return;
    }
    if (instruction->type != CW_VOID) {
        bool can_share = !self->escapes[id] && self->spare.count;
        self->slots[id] = can_share ? CW_POP(self->spare) : self->count++;
        release_if_dead(self, instruction);
    }
    CW_EACH (source, instruction->sources) {
        self->uses_left[(*source)->id]--;
        release_if_dead(self, *source);
    }
}

uint32_t *cw_vm_assign_slots(cw_arena *arena, const cw_function *function, uint32_t *slot_count)
{
    slot_assigner self = {
        .arena = arena,
        .slots = CW_NEW_ARRAY(arena, uint32_t, function->value_count),
        .uses_left = CW_NEW_ARRAY(arena, uint32_t, function->value_count),
        .escapes = CW_NEW_ARRAY(arena, bool, function->value_count),
        .count = *slot_count,
    };
    CW_EACH (block, function->blocks) {
        count_uses(&self, *block);
    }
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            assign_slot(&self, instruction);
        }
    }
    *slot_count = self.count;
    return self.slots;
}
