/*
 * For threads that depend on each other's progress. A thread that must wait says what for, notes
 * where it will go on, and comes to a meeting of the whole block. devlib/wgsl/meetings.wgsl holds
 * it.
 */
#include "targets/wgsl/translator.h"

/* The kinds of request, as meetings.wgsl numbers them. */
static uint32_t kind_of(cw_op op)
{
    static const cw_op kinds[] = {
        CW_OP_PAUSE,  CW_OP_RETURN, CW_OP_ACTIVE_LANES, CW_OP_WARP_SYNC, CW_OP_SHUFFLE,
        CW_OP_BALLOT, CW_OP_MATCH,  CW_OP_WARP_REDUCE,  CW_OP_BARRIER,   CW_OP_BARRIER_ARRIVE,
    };
    uint32_t kind = 0;
    while (kinds[kind] != (op == CW_OP_BARRIER_COUNT ? CW_OP_BARRIER : op)) {
        kind++;
    }
    return kind;
}

/* Otherwise a thread that went on in the middle of a loop would make a second way into it. */
static void break_cycles(cw_wgsl *self)
{
    CW_EACH (loop, self->forest.loops) {
        bool waits = false;
        for (uint32_t id = (*loop)->header->id; id <= (*loop)->latch->id; id++) {
            CW_EACH_INSTRUCTION (instruction, self->function->blocks.items[id]) {
                waits |= cw_is_convergent(instruction->op);
            }
        }
        if (waits) {
            cw_pause_before((*loop)->latch->last);
        }
    }
}

static void request(cw_builder *builder, const cw_instruction *wait, uint32_t place)
{
    enum { KIND, MEMBERS, VALUE, DETAIL, COUNT };
    static const uint8_t orders[2][3] = {{MEMBERS, VALUE, DETAIL}, {DETAIL, MEMBERS, VALUE}};
    cw_value *zero = cw_constant(builder, CW_I32, 0);
    cw_value *arguments[COUNT] = {
        [KIND] = cw_constant(builder, CW_I32, kind_of(wait->op)),
        [MEMBERS] = zero,
        [VALUE] = cw_constant(builder, CW_I32, wait->op == CW_OP_ACTIVE_LANES ? place : 0),
        [DETAIL] = cw_constant(builder, CW_I32, wait->attributes.combine),
    };
    for (uint32_t i = 0; i < wait->sources.count; i++) {
        arguments[orders[cw_is_barrier(wait->op)][i]] =
            cw_resize(builder, CW_I32, cw_source(wait, i), false);
    }
    cw_call_named(builder, "wait_for", CW_VOID, COUNT, arguments);
}

/* Returns the block where the thread goes on. */
static cw_block *leave_for_meeting(cw_instruction *wait, uint32_t place, uint32_t place_register,
                                   cw_block *meeting)
{
    cw_builder builder = {.block = wait->block, .location = wait->location};
    cw_block *rest = cw_split_block(wait);
    request(&builder, wait, place);
    cw_set(&builder, place_register, cw_constant(&builder, CW_I32, place));
    cw_jump(&builder, meeting);
    if (wait->type == CW_VOID && wait->op != CW_OP_RETURN) {
        cw_remove(wait);
    } else if (wait->type != CW_VOID) {
        builder = cw_builder_before(wait);
        cw_replace(wait, cw_call_named(&builder, "meeting_result", CW_I32, 0, NULL));
    }
    return rest;
}

void cw_wgsl_take_turns(cw_wgsl *self)
{
    cw_function *function = self->function;
    break_cycles(self);
    cw_isolate_waits(self->arena, function, cw_is_convergent);
    cw_demote_to_registers(function);
    cw_value_list waits = cw_find_instructions(self->arena, function, CW_OP_RETURN);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_is_convergent(instruction->op)) {
                CW_PUSH(self->arena, waits, instruction);
            }
        }
    }
    uint32_t place_register = cw_add_register(function, CW_I32);
    cw_builder meeting = cw_builder_at_end(cw_add_block(function));
    cw_builder entry = cw_builder_at_end(cw_entry_of(function));
    cw_block_list places = {0};
    CW_PUSH(self->arena, places, cw_split_block(entry.block->first));
    CW_EACH (wait, waits) {
        cw_block *rest = leave_for_meeting(*wait, places.count, place_register, meeting.block);
        if ((*wait)->op != CW_OP_RETURN) {
            CW_PUSH(self->arena, places, rest);
        }
    }

    cw_builder head = cw_builder_at_end(cw_add_block(function));
    cw_builder dispatch = cw_builder_at_end(cw_add_block(function));
    cw_builder end = cw_builder_at_end(cw_add_block(function));
    cw_jump(&entry, head.block);
    cw_branch(&head, cw_call_named(&head, "may_go_on", CW_I1, 0, NULL), dispatch.block,
              meeting.block);
    cw_dispatch(&dispatch, cw_get(&dispatch, place_register), &places);
    cw_branch(&meeting, cw_call_named(&meeting, "meet", CW_I1, 0, NULL), head.block, end.block);
    cw_leaf(&end, CW_OP_RETURN, CW_VOID, 0);
    cw_apply_replacements(function);
}
