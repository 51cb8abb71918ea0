/*
 * Operations that involve other threads or the host. Lanes that have to wait leave the function,
 * and come back in at a resume label, with nothing but what their group's record holds.
 */
#include "targets/simd/emitter.h"

/* Turns of a loop, with no lane leaving it, before the lanes in it let others run. */
enum { PATIENCE = 32 };

static cw_llvm_value operand_pointer(cw_emitter *self, uint32_t index)
{
    return cw_llvm_offset(self->out, CW_IN_BLOCK(self, operands),
                          (int64_t)(index * sizeof(uint64_t[CW_WARP_SIZE])));
}

static void pass_operands(cw_emitter *self, const cw_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        const cw_value *source = cw_source(instruction, i);
        cw_llvm_value value =
            self->width > 1 ? cw_vector_value(self, source) : cw_lane_value(self, source, 0);
        cw_llvm_store(self->out, cw_llvm_resize(self->out, value, 64, false),
                      operand_pointer(self, i));
    }
}

/* Hands the active lanes to the scheduler, and goes on with the others. */
static void wait_for_scheduler(cw_emitter *self, const cw_instruction *instruction, uint32_t resume)
{
    pass_operands(self, instruction);
    cw_call_host(self, CW_LLVM_NO_TYPE, CW_IN_BLOCK(self, wait),
                 CW_LLVM_ARGUMENTS(self->context, self->group, self->mask, cw_word(self, resume),
                                   cw_word(self, instruction->op),
                                   cw_word(self, instruction->attributes.combine)));
    cw_leave_block(self);
}

static void begin_resumed(cw_emitter *self, uint32_t resume)
{
    cw_llvm_begin(self->out, cw_arena_format(self->plan->arena, "resume%u", resume));
    cw_forget(self, 0);
    self->mask = self->is_full ? self->mask : self->group_mask;
}

/* Reads an array of results by lane, in the form that the instruction's value has. */
static cw_llvm_value read_results(cw_emitter *self, const cw_instruction *instruction,
                                  cw_llvm_value array)
{
    if (instruction->type == CW_VOID) {
        return (cw_llvm_value){0};
    }
    cw_lane_operand results = {.type = CW_LLVM_I32, .array = array};
    if (cw_shape_is_varying(cw_shape_of(self->plan, instruction))) {
        return cw_collect(self, &results);
    }
    return cw_read_lane(self, &results, cw_lowest_lane(self, self->mask));
}

static void define_result(cw_emitter *self, const cw_instruction *instruction, cw_llvm_value result)
{
    if (instruction->type != CW_VOID) {
        cw_define_one(self, instruction, result);
    }
}

/* Goes on in a new block if the condition holds, and returns the label for when it does not. */
static cw_llvm_label branch_off(cw_emitter *self, cw_llvm_value condition)
{
    cw_llvm_label usual = cw_llvm_new_label(self->out);
    cw_llvm_label rare = cw_llvm_new_label(self->out);
    cw_llvm_branch_likely(self->out, condition, usual, rare);
    cw_llvm_begin(self->out, usual);
    return rare;
}

/* Ends the path that did not wait, writes the one that does, and joins them. */
static void add_waiting_path(cw_emitter *self, const cw_instruction *instruction,
                             cw_llvm_label waiting, uint32_t remembered, cw_llvm_value result)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_label after = cw_llvm_new_label(out);
    cw_llvm_label direct = out->label;
    cw_llvm_value mask = self->mask;
    cw_llvm_jump(out, after);

    cw_llvm_begin(out, waiting);
    cw_forget(self, remembered);
    wait_for_scheduler(self, instruction, ++self->resume_count);
    begin_resumed(self, self->resume_count);
    cw_llvm_value late = read_results(self, instruction, CW_IN_GROUP(self, results));
    cw_llvm_label resumed = out->label;
    cw_llvm_jump(out, after);

    cw_llvm_begin(out, after);
    self->mask = self->is_full ? mask : cw_llvm_phi(out, mask, direct, self->mask, resumed);
    if (late.name) {
        define_result(self, instruction, cw_llvm_phi(out, result, direct, late, resumed));
    }
}

/* A group that stops whole needs no scheduler: it is simply ready for the next pass. */
static void stop_until_next_pass(cw_emitter *self, const cw_instruction *instruction,
                                 uint32_t resume)
{
    cw_llvm_writer *out = self->out;
    bool is_turn = instruction->op == CW_OP_PAUSE;
    cw_llvm_label split = NULL;
    if (!self->plan->blocks[self->block->id].whole) {
        split = branch_off(
            self, cw_llvm_compare(out, "eq", self->mask,
                                  cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, mask))));
    }
    cw_llvm_store(out, cw_word(self, is_turn ? CW_GROUP_TURNED : CW_GROUP_READY),
                  CW_IN_COMMON(self, state));
    cw_llvm_store(out, cw_word(self, resume), CW_IN_COMMON(self, resume));
    cw_llvm_jump(out, "done");
    if (split) {
        cw_llvm_begin(out, split);
        wait_for_scheduler(self, instruction, resume);
    }
}

void cw_emit_barrier(cw_emitter *self, const cw_instruction *barrier)
{
    self->resumes[barrier->id] = ++self->resume_count;
    (cw_is_plain_barrier(self->plan, barrier) ? stop_until_next_pass : wait_for_scheduler)(
        self, barrier, self->resume_count);
    begin_resumed(self, self->resume_count);
    define_result(self, barrier, read_results(self, barrier, CW_IN_GROUP(self, results)));
}

void cw_emit_pause(cw_emitter *self, const cw_instruction *pause)
{
    if (pause->attributes.immediate == CW_PAUSE_TURN) {
        stop_until_next_pass(self, pause, ++self->resume_count);
        begin_resumed(self, self->resume_count);
        return;
    }
    cw_llvm_writer *out = self->out;
    /* These two are in the record, since the loop may also stop at a barrier. Any start will do. */
    uint32_t offset = self->plan->values[pause->id].offset;
    cw_llvm_value turns = cw_llvm_offset(out, self->group, offset);
    cw_llvm_value lanes = cw_llvm_offset(out, turns, sizeof(uint32_t));
    cw_llvm_value same =
        cw_llvm_compare(out, "eq", cw_llvm_load(out, CW_LLVM_I32, lanes), self->mask);
    cw_llvm_value count =
        cw_llvm_binary_constant(out, "add", cw_llvm_load(out, CW_LLVM_I32, turns), 1);
    count = cw_llvm_select(out, same, cw_llvm_binary_constant(out, "urem", count, PATIENCE),
                           cw_word(self, 1));
    cw_llvm_store(out, count, turns);
    cw_llvm_store(out, self->mask, lanes);
    /* Even a plain load must be made again in the next turn. */
    cw_llvm_line(out, "fence syncscope(\"singlethread\") seq_cst");
    cw_llvm_label waiting = branch_off(self, cw_llvm_compare_constant(out, "ne", count, 0));
    add_waiting_path(self, pause, waiting, self->remembered.count, (cw_llvm_value){0});
}

static bool is_uniform(const cw_emitter *self, const cw_value *value)
{
    return cw_shape_is_uniform(cw_shape_of(self->plan, value));
}

static cw_llvm_value shuffle(cw_emitter *self, const cw_value *value, const cw_value *lane)
{
    const cw_shape *lanes = cw_shape_of(self->plan, lane);
    if (is_uniform(self, value)) {
        return cw_lane_value(self, value, 0);
    }
    if (is_uniform(self, lane)) {
        cw_lane_operand operand = cw_spread(self, value);
        return cw_read_lane(self, &operand,
                            cw_llvm_binary_constant(self->out, "and", cw_lane_value(self, lane, 0),
                                                    CW_WARP_SIZE - 1));
    }
    cw_llvm_value vector = cw_vector_value(self, value);
    if (!cw_shape_is_constant(lanes)) {
        return cw_permute_lanes(self, vector, cw_vector_value(self, lane));
    }
    uint64_t indexes[CW_WARP_SIZE];
    for (unsigned i = 0; i < CW_WARP_SIZE; i++) {
        indexes[i] = lanes->offsets[i] % CW_WARP_SIZE;
    }
    return cw_llvm_shuffle(self->out, vector, (cw_llvm_value){0}, indexes, CW_WARP_SIZE);
}

static cw_llvm_value ballot(cw_emitter *self, const cw_value *members, const cw_value *condition)
{
    cw_llvm_value votes =
        cw_llvm_binary(self->out, "and", cw_bits_value(self, condition), self->mask);
    if (is_uniform(self, members)) {
        return cw_llvm_binary(self->out, "and", votes, cw_lane_value(self, members, 0));
    }
    votes = cw_llvm_splat(self->out, votes, CW_WARP_SIZE);
    return cw_llvm_binary(self->out, "and", votes, cw_vector_value(self, members));
}

/* The result when every lane that takes part is here: a scalar if it is the same for all. */
static cw_llvm_value exchange(cw_emitter *self, const cw_instruction *instruction)
{
    const cw_value *members = cw_source(instruction, 0);
    switch (instruction->op) {
    case CW_OP_WARP_SYNC: return (cw_llvm_value){0};
    case CW_OP_SHUFFLE: return shuffle(self, cw_source(instruction, 1), cw_source(instruction, 2));
    case CW_OP_BALLOT: return ballot(self, members, cw_source(instruction, 1));
    default: break;
    }
    if (instruction->op == CW_OP_WARP_REDUCE && is_uniform(self, members)) {
        return cw_reduce_lanes(self, instruction->attributes.combine,
                               cw_vector_value(self, cw_source(instruction, 1)));
    }
    pass_operands(self, instruction);
    cw_call_host(self, CW_LLVM_NO_TYPE, CW_IN_BLOCK(self, exchange),
                 CW_LLVM_ARGUMENTS(self->context, self->mask, cw_word(self, instruction->op),
                                   cw_word(self, instruction->attributes.combine)));
    return read_results(self, instruction, CW_IN_BLOCK(self, results));
}

static cw_llvm_value all_members_here(cw_emitter *self, const cw_value *members)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value live = cw_llvm_load(out, CW_LLVM_I32, cw_live_lanes(self));
    cw_llvm_value elsewhere = cw_llvm_binary(
        out, "and", live, cw_llvm_binary_constant(out, "xor", self->mask, UINT32_MAX));
    cw_llvm_value missing;
    if (is_uniform(self, members)) {
        missing = cw_llvm_binary(out, "and", elsewhere, cw_lane_value(self, members, 0));
    } else {
        missing = cw_llvm_splat(out, elsewhere, CW_WARP_SIZE);
        missing = cw_llvm_binary(out, "and", missing, cw_vector_value(self, members));
        missing = cw_llvm_binary(
            out, "and", cw_vector_to_bits(self, cw_llvm_compare_constant(out, "ne", missing, 0)),
            self->mask);
    }
    return cw_llvm_compare_constant(out, "eq", missing, 0);
}

void cw_emit_warp_operation(cw_emitter *self, const cw_instruction *instruction)
{
    if (!cw_may_wait(self->plan, instruction)) {
        define_result(self, instruction, exchange(self, instruction));
        return;
    }
    if (self->width != CW_WARP_SIZE) {
        wait_for_scheduler(self, instruction, ++self->resume_count);
        begin_resumed(self, self->resume_count);
        define_result(self, instruction,
                      read_results(self, instruction, CW_IN_GROUP(self, results)));
        return;
    }
    cw_llvm_label waiting = branch_off(self, all_members_here(self, cw_source(instruction, 0)));
    uint32_t remembered = self->remembered.count;
    cw_llvm_value result = exchange(self, instruction);
    if (result.name && !result.type.lanes && !is_uniform(self, instruction)) {
        result = cw_llvm_splat(self->out, result, CW_WARP_SIZE);
    }
    add_waiting_path(self, instruction, waiting, remembered, result);
}

void cw_emit_service(cw_emitter *self, const cw_instruction *service)
{
    cw_lane_operand arguments[CW_MAX_SERVICE_ARGUMENTS];
    for (uint32_t i = 0; i < service->sources.count; i++) {
        arguments[i] = cw_spread(self, cw_source(service, i));
    }
    cw_lane_operand results = cw_lane_results(self, CW_LLVM_I64);
    cw_lane_loop loop = cw_begin_lanes(self);
    for (uint32_t i = 0; i < service->sources.count; i++) {
        cw_llvm_value argument = cw_read_lane(self, &arguments[i], loop.lane);
        cw_llvm_store(self->out, argument, operand_pointer(self, i));
    }
    cw_llvm_value thread = cw_llvm_binary(self->out, "add", self->first_thread, loop.lane);
    cw_llvm_value result = cw_call_host(
        self, CW_LLVM_I64, CW_IN_BLOCK(self, serve),
        CW_LLVM_ARGUMENTS(self->context, thread, cw_word(self, service->attributes.immediate)));
    cw_write_lane(self, &results, loop.lane, result);
    cw_end_lanes(self, &loop);
    cw_define_one(self, service, cw_collect(self, &results));
}
