/* Blocks, their masks, and the edges between them. A phi is a variable that each edge writes. */
#include "targets/simd/emitter.h"

static cw_llvm_label label_of(cw_emitter *self, const cw_block *block)
{
    return block ? cw_arena_format(self->plan->arena, "block%u", block->id) : "done";
}

static const char *pending_name(cw_emitter *self, const cw_block *block)
{
    return cw_arena_format(self->plan->arena, "%%pending%u", block->id);
}

static const char *phi_name(cw_emitter *self, const cw_value *phi, unsigned part)
{
    return cw_arena_format(self->plan->arena, "%%phi%u.%u", phi->id, part);
}

static bool has_pending_mask(const cw_emitter *self, const cw_block *block)
{
    const cw_block_plan *plan = &self->plan->blocks[block->id];
    return block->predecessors.count && (plan->guarded || !plan->whole);
}

static bool needs_code(const cw_emitter *self, const cw_instruction *instruction)
{
    return self->plan->values[instruction->id].home > CW_HOME_NONE;
}

void cw_leave_block(cw_emitter *self)
{
    cw_llvm_jump(self->out, label_of(self, cw_next_block(self->plan, self->block, NULL)));
}

cw_choice cw_begin_choice(cw_emitter *self, cw_llvm_value condition, bool is_likely)
{
    cw_llvm_label first = cw_llvm_new_label(self->out);
    cw_choice choice = {
        .remembered = self->remembered.count, .is_likely = is_likely, .was_rare = self->is_rare};
    choice.otherwise = cw_llvm_new_label(self->out);
    choice.after = cw_llvm_new_label(self->out);
    (is_likely ? cw_llvm_branch_likely : cw_llvm_branch)(self->out, condition, first,
                                                         choice.otherwise);
    cw_llvm_begin(self->out, first);
    return choice;
}

static cw_llvm_label end_side(cw_emitter *self, const cw_choice *choice, cw_llvm_label next)
{
    cw_llvm_label last = self->out->label;
    cw_llvm_jump(self->out, choice->after);
    cw_llvm_begin(self->out, next);
    cw_forget(self, choice->remembered);
    return last;
}

cw_llvm_label cw_otherwise(cw_emitter *self, const cw_choice *choice)
{
    self->is_rare |= choice->is_likely;
    return end_side(self, choice, choice->otherwise);
}

cw_llvm_label cw_end_choice(cw_emitter *self, const cw_choice *choice)
{
    self->is_rare = choice->was_rare;
    return end_side(self, choice, choice->after);
}

/* The source in the form of the phi's part. */
static cw_llvm_value part_for_phi(cw_emitter *self, const cw_value *phi, const cw_value *source,
                                  unsigned part)
{
    const cw_shape *shape = cw_shape_of(self->plan, phi);
    if (!cw_shape_is_varying(shape)) {
        return cw_lane_value(self, source, part * shape->segment);
    }
    return phi->type == CW_I1 ? cw_bits_value(self, source) : cw_vector_value(self, source);
}

static cw_llvm_value blend(cw_emitter *self, const cw_value *phi, cw_llvm_value mask,
                           cw_llvm_value fresh, cw_llvm_value old)
{
    cw_llvm_writer *out = self->out;
    if (!self->plan->divergence.blocks[phi->block->id].mixes) {
        return cw_llvm_select(out, cw_llvm_compare_constant(out, "ne", mask, 0), fresh, old);
    }
    if (phi->type == CW_I1) {
        return cw_llvm_binary(
            out, "xor", old,
            cw_llvm_binary(out, "and", cw_llvm_binary(out, "xor", old, fresh), mask));
    }
    return cw_llvm_select(out, cw_bits_to_vector(self, mask), fresh, old);
}

static bool leaves_loop(const cw_emitter *self, const cw_block *target)
{
    const cw_loop *loop = self->plan->forest.innermost[self->block->id];
    return loop && !cw_loop_contains(loop, target);
}

/* Whether the target's phis may already hold values for lanes other than those of this edge. */
static bool may_hold_others(const cw_emitter *self, const cw_block *target, bool may_be_empty)
{
    bool is_first = !leaves_loop(self, target);
    CW_EACH (predecessor, target->predecessors) {
        is_first &= (*predecessor)->id >= self->block->id;
    }
    return !is_first && (may_be_empty || self->plan->divergence.blocks[target->id].mixes);
}

static void write_phis(cw_emitter *self, const cw_block *target, cw_llvm_value mask,
                       bool may_be_empty)
{
    uint32_t index = cw_predecessor_index(target, self->block);
    bool blends = may_hold_others(self, target, may_be_empty);
    for (const cw_value *phi = target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        const cw_value *source = cw_source(phi, index);
        for (unsigned part = 0; needs_code(self, phi) && part < cw_part_count(self, phi); part++) {
            cw_llvm_value variable = cw_variable_named(self, phi_name(self, phi, part));
            cw_llvm_value value = part_for_phi(self, phi, source, part);
            if (blends) {
                value =
                    blend(self, phi, mask, value, cw_llvm_load(self->out, value.type, variable));
            }
            cw_llvm_store(self->out, value, variable);
        }
    }
}

static void send_lanes(cw_emitter *self, const cw_block *target, cw_llvm_value mask)
{
    if (!has_pending_mask(self, target)) {
        return;
    }
    cw_llvm_value pending = cw_variable_named(self, pending_name(self, target));
    if (self->plan->blocks[target->id].guarded && may_hold_others(self, target, true)) {
        mask = cw_llvm_binary(self->out, "or", cw_llvm_load(self->out, CW_LLVM_I32, pending), mask);
    }
    cw_llvm_store(self->out, mask, pending);
}

/* All the active lanes go one way. */
static void take_edge(cw_emitter *self, const cw_block *target)
{
    uint32_t remembered = self->remembered.count;
    write_phis(self, target, self->mask, false);
    send_lanes(self, target, self->mask);
    cw_llvm_jump(self->out, label_of(self, cw_next_block(self->plan, self->block, target)));
    cw_forget(self, remembered);
}

static void take_divergent_edge(cw_emitter *self, const cw_block *target, cw_llvm_value mask)
{
    send_lanes(self, target, mask);
    if (!leaves_loop(self, target) || target->first->op != CW_OP_PHI) {
        write_phis(self, target, mask, true);
        return;
    }
    /* In most turns of a loop no lane leaves. */
    cw_choice choice =
        cw_begin_choice(self, cw_llvm_compare_constant(self->out, "eq", mask, 0), false);
    cw_otherwise(self, &choice);
    write_phis(self, target, mask, false);
    cw_end_choice(self, &choice);
}

static void emit_branch(cw_emitter *self, const cw_value *condition)
{
    cw_llvm_writer *out = self->out;
    const cw_block *if_true = self->block->successors.items[0];
    const cw_block *if_false = self->block->successors.items[1];
    if (self->plan->divergence.blocks[self->block->id].diverges) {
        cw_llvm_value taken =
            cw_llvm_binary(out, "and", cw_bits_value(self, condition), self->mask);
        take_divergent_edge(self, if_true, taken);
        take_divergent_edge(self, if_false, cw_llvm_binary(out, "xor", taken, self->mask));
        const cw_block *first = if_true->id < if_false->id ? if_true : if_false;
        cw_llvm_jump(out, label_of(self, cw_next_block(self->plan, self->block, first)));
        return;
    }
    cw_llvm_label true_edge = cw_llvm_new_label(out);
    cw_llvm_label false_edge = cw_llvm_new_label(out);
    bool is_likely = self->plan->is_rare[if_false->id] && !self->plan->is_rare[self->block->id];
    (is_likely ? cw_llvm_branch_likely : cw_llvm_branch)(out, cw_lane_value(self, condition, 0),
                                                         true_edge, false_edge);
    cw_llvm_begin(out, true_edge);
    take_edge(self, if_true);
    cw_llvm_begin(out, false_edge);
    take_edge(self, if_false);
}

cw_llvm_value cw_live_lanes(cw_emitter *self)
{
    cw_llvm_value warp =
        cw_llvm_binary_constant(self->out, "udiv", self->first_thread, CW_WARP_SIZE);
    return cw_llvm_index(self->out, CW_IN_BLOCK(self, live_lanes), warp, sizeof(uint32_t));
}

static cw_llvm_value mask_within_warp(cw_emitter *self)
{
    return cw_llvm_binary(
        self->out, "shl", self->mask,
        cw_llvm_binary_constant(self->out, "urem", self->first_thread, CW_WARP_SIZE));
}

static void emit_return(cw_emitter *self)
{
    if (self->plan->layout.has_passes) {
        cw_llvm_value pointer = cw_live_lanes(self);
        cw_llvm_value live = cw_llvm_load(self->out, CW_LLVM_I32, pointer);
        cw_llvm_store(self->out, cw_llvm_binary(self->out, "xor", live, mask_within_warp(self)),
                      pointer);
    }
    cw_leave_block(self);
}

static void emit_phi(cw_emitter *self, const cw_value *phi)
{
    cw_forms forms = {0};
    for (unsigned part = 0; part < cw_part_count(self, phi); part++) {
        cw_llvm_type type = cw_part_type(self, phi);
        *cw_part_of(self, phi, &forms, part) =
            cw_llvm_load(self->out, type, cw_add_variable(self, type, phi_name(self, phi, part)));
    }
    cw_define(self, phi, &forms);
}

void cw_emit_instruction(cw_emitter *self, const cw_instruction *instruction)
{
    uint64_t immediate = instruction->attributes.immediate;
    const cw_access_plan *access = self->plan->values[instruction->id].access;
    if (!needs_code(self, instruction) || (access && access->maker)) {
        return;
    }
    self->scratch_used = 0;
    cw_llvm_set_location(self->out, instruction->location);
    switch (instruction->op) {
    case CW_OP_PHI: emit_phi(self, instruction); break;
    case CW_OP_ALL_COMPARE: cw_emit_all_compare(self, instruction); break;
    case CW_OP_LOAD: cw_emit_load(self, instruction); break;
    case CW_OP_COMPONENT: cw_define(self, instruction, &self->components[immediate]); break;
    case CW_OP_STORE: cw_emit_store(self, instruction); break;
    case CW_OP_ATOMIC:
    case CW_OP_COMPARE_SWAP: cw_emit_atomic(self, instruction); break;
    case CW_OP_FENCE: cw_emit_fence(self, instruction); break;
    case CW_OP_PAUSE: cw_emit_pause(self, instruction); break;
    case CW_OP_SERVICE: cw_emit_service(self, instruction); break;
    case CW_OP_MATRIX: cw_emit_matrix(self, instruction); break;
    case CW_OP_MATRIX_PUT: cw_emit_matrix_put(self, instruction); break;
    case CW_OP_MATRIX_GET: cw_emit_matrix_get(self, instruction); break;
    case CW_OP_BARRIER:
    case CW_OP_BARRIER_COUNT:
    case CW_OP_BARRIER_ARRIVE: cw_emit_barrier(self, instruction); break;
    case CW_OP_ACTIVE_LANES: cw_define_one(self, instruction, mask_within_warp(self)); break;
    case CW_OP_CLOCK:
        cw_define_one(self, instruction,
                      cw_call_host(self, CW_LLVM_I64, CW_IN_BLOCK(self, clock), 0, NULL));
        break;
    case CW_OP_JUMP: take_edge(self, self->block->successors.items[0]); break;
    case CW_OP_BRANCH: emit_branch(self, cw_source(instruction, 0)); break;
    case CW_OP_RETURN: emit_return(self); break;
    case CW_OP_TRAP:
        cw_call_host(self, CW_LLVM_NO_TYPE, CW_IN_BLOCK(self, trap),
                     CW_LLVM_ARGUMENTS(self->context, cw_word(self, immediate)));
        cw_llvm_line(self->out, "unreachable");
        break;
    default:
        (cw_op_is(instruction->op, CW_WARP_WIDE) ? cw_emit_warp_operation
                                                 : cw_emit_arithmetic)(self, instruction);
        break;
    }
}

/* Takes the block's pending lanes, and skips it if there are none. */
static void enter_block(cw_emitter *self, const cw_block *block)
{
    cw_llvm_writer *out = self->out;
    const cw_block_plan *plan = &self->plan->blocks[block->id];

    self->block = block;
    self->is_full =
        self->width == 1 || (plan->whole && self->plan->options->openness != CW_BLOCK_ANY &&
                             cw_thread_count(self->plan->options) % self->width == 0);
    self->is_rare = self->plan->is_rare[block->id] || self->plan->options->is_quick;
    self->mask = self->group_mask;
    cw_forget(self, 0);
    cw_llvm_begin(out, label_of(self, block));
    if (has_pending_mask(self, block)) {
        cw_llvm_value pending = cw_add_variable(self, CW_LLVM_I32, pending_name(self, block));
        self->mask = cw_llvm_load(out, CW_LLVM_I32, pending);
        cw_llvm_store(out, cw_word(self, 0), pending);
    }
    if (plan->guarded) {
        cw_llvm_label body = cw_llvm_new_label(out);
        cw_llvm_branch(out, cw_llvm_compare_constant(out, "ne", self->mask, 0), body,
                       label_of(self, cw_next_block(self->plan, block, NULL)));
        cw_llvm_begin(out, body);
    }
    if (self->is_full) {
        self->mask = cw_word(self, cw_low_bits(self->width));
    }
}

/* LLVM cannot see that the edges always write these before they are read, and would keep old values
 * alive. */
static void clear_phis(cw_emitter *self, const cw_block *block)
{
    for (const cw_value *phi = block->first; phi->op == CW_OP_PHI; phi = phi->next) {
        for (unsigned part = 0; needs_code(self, phi) && part < cw_part_count(self, phi); part++) {
            cw_llvm_store(self->out, cw_llvm_constant(self->out, cw_part_type(self, phi), 0),
                          cw_variable_named(self, phi_name(self, phi, part)));
        }
    }
}

void cw_emit_blocks(cw_emitter *self)
{
    const cw_plan *plan = self->plan;
    cw_block_list *anchored =
        CW_NEW_ARRAY(plan->arena, cw_block_list, plan->function->blocks.count);
    for (uint32_t id = 1; id < plan->function->blocks.count; id++) {
        CW_PUSH(plan->arena, anchored[plan->forest.anchors[id]->id],
                plan->function->blocks.items[id]);
    }
    CW_EACH (block, plan->function->blocks) {
        enter_block(self, *block);
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (instruction == (*block)->last) {
                CW_EACH (later, anchored[(*block)->id]) {
                    clear_phis(self, *later);
                }
            }
            cw_emit_instruction(self, instruction);
        }
    }
}
