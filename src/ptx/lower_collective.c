/* Barriers, and the operations that a warp's lanes do together (ISA 9.7.9.6 and 9.7.13). */
#include "ptx/state.h"

static cw_value *word_at(cw_ptx_lowering *self, uint32_t index)
{
    return cw_ptx_source_as(self, index, CW_PTX_B32);
}

static cw_value *barrier_number(cw_ptx_lowering *self, uint32_t index)
{
    cw_value *number = word_at(self, index);
    if (!cw_is_constant(number)) {
        return cw_binary_constant(self->builder, CW_OP_AND, number, CW_BARRIER_COUNT - 1);
    }
    if (number->attributes.immediate >= CW_BARRIER_COUNT) {
        cw_ptx_fail(self, CW_INVALID_PTX, "a block has only barriers 0 to %d",
                    CW_BARRIER_COUNT - 1);
    }
    return number;
}

static cw_value *thread_count(cw_ptx_lowering *self, uint32_t index, bool is_given)
{
    cw_value *count = is_given ? word_at(self, index) : cw_constant(self->builder, CW_I32, 0);
    if (cw_is_constant(count) && count->attributes.immediate % CW_WARP_SIZE != 0) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the number of threads must be a multiple of 32");
    }
    return count;
}

static void lower_barrier_reduction(cw_ptx_lowering *self, bool is_unaligned)
{
    enum { POPC, AND, OR };
    cw_builder *builder = self->builder;
    int operation = cw_ptx_require_one_of(self, "popc and or");
    cw_ptx_take_type(self, operation == POPC ? CW_PTX_U32 : CW_PTX_PRED);
    bool has_count = cw_ptx_operand_count(self) > 3;
    cw_value *number = barrier_number(self, 1);
    cw_value *threads = thread_count(self, 2, has_count);
    cw_value *vote = cw_ptx_source_as(self, has_count ? 3 : 2, CW_PTX_PRED);
    cw_value *count = cw_ternary(builder, CW_OP_BARRIER_COUNT, number, threads,
                                 operation == AND ? cw_not(builder, vote) : vote);
    count->attributes.immediate = is_unaligned;
    cw_ptx_result(
        self, operation == POPC
                  ? count
                  : cw_binary_constant(builder, operation == AND ? CW_OP_EQ : CW_OP_NE, count, 0));
}

/* The variant says whether it is `barrier`, since `bar` is always aligned. */
static void lower_barrier(cw_ptx_lowering *self)
{
    enum { SYNC, ARRIVE, REDUCE };
    int kind = cw_ptx_require_one_of(self, "sync arrive red");
    if (kind == SYNC && cw_ptx_take(self, "warp")) {
        cw_unary(self->builder, CW_OP_WARP_SYNC, word_at(self, 0));
        return;
    }
    cw_ptx_take(self, "cta");
    bool is_unaligned = !cw_ptx_take(self, "aligned") && self->variant;
    if (kind == REDUCE) {
        lower_barrier_reduction(self, is_unaligned);
        return;
    }
    cw_value *number = barrier_number(self, 0);
    cw_value *threads = thread_count(self, 1, kind == ARRIVE || cw_ptx_operand_count(self) > 1);
    cw_value *barrier = cw_binary(
        self->builder, kind == SYNC ? CW_OP_BARRIER : CW_OP_BARRIER_ARRIVE, number, threads);
    barrier->attributes.immediate = kind == SYNC && is_unaligned;
}

static cw_value *active_lanes(cw_builder *builder)
{
    return cw_leaf(builder, CW_OP_ACTIVE_LANES, CW_I32, 0);
}

static cw_value *required_mask(cw_ptx_lowering *self, uint32_t index)
{
    cw_ptx_require_one_of(self, "sync");
    return word_at(self, index);
}

/* The old forms, with no .sync, involve whichever lanes are here. */
static cw_value *optional_mask(cw_ptx_lowering *self, uint32_t index)
{
    return cw_ptx_take(self, "sync") ? word_at(self, index) : active_lanes(self->builder);
}

static cw_value *lane_bits(cw_builder *builder, cw_value *value)
{
    return cw_binary_constant(builder, CW_OP_AND, value, CW_WARP_SIZE - 1);
}

static void lower_shuffle(cw_ptx_lowering *self)
{
    enum { UP, DOWN, BUTTERFLY, INDEX };
    static const cw_op steps[] = {CW_OP_SUB, CW_OP_ADD, CW_OP_XOR};
    cw_builder *builder = self->builder;
    int mode = cw_ptx_require_one_of(self, "up down bfly idx");
    cw_value *value = cw_ptx_source(self, 1);
    cw_value *operand = lane_bits(builder, word_at(self, 2));
    cw_value *control = word_at(self, 3);
    cw_value *mask = optional_mask(self, 4);

    cw_value *lane = cw_this_lane(builder);
    cw_value *segment = lane_bits(builder, cw_binary_constant(builder, CW_OP_SHR_U, control, 8));
    cw_value *within = cw_binary_constant(builder, CW_OP_XOR, segment, CW_WARP_SIZE - 1);
    cw_value *first = cw_binary(builder, CW_OP_AND, lane, segment);
    cw_value *bound =
        cw_binary(builder, CW_OP_OR, first, cw_binary(builder, CW_OP_AND, control, within));
    cw_value *source = mode == INDEX ? cw_binary(builder, CW_OP_OR, first,
                                                 cw_binary(builder, CW_OP_AND, operand, within))
                                     : cw_binary(builder, steps[mode], lane, operand);
    cw_value *in_range = mode == UP ? cw_binary(builder, CW_OP_LE_S, bound, source)
                                    : cw_binary(builder, CW_OP_LE_S, source, bound);
    source = lane_bits(builder, cw_select(builder, in_range, source, lane));
    cw_ptx_result(self, cw_ternary(builder, CW_OP_SHUFFLE, mask, value, source));
    cw_ptx_second_result(self, in_range);
}

static cw_value *is_true_in_no_peer(cw_builder *builder, cw_value *mask, cw_value *vote)
{
    return cw_binary_constant(builder, CW_OP_EQ, cw_binary(builder, CW_OP_BALLOT, mask, vote), 0);
}

static void lower_vote(cw_ptx_lowering *self)
{
    enum { ALL, ANY, UNIFORM };
    cw_builder *builder = self->builder;
    cw_value *vote = cw_ptx_source_as(self, 1, CW_PTX_PRED);
    cw_value *mask = optional_mask(self, 2);
    if (self->type == CW_PTX_B32) {
        cw_ptx_require_one_of(self, "ballot");
        cw_ptx_result(self, cw_binary(builder, CW_OP_BALLOT, mask, vote));
        return;
    }
    int mode = cw_ptx_require_one_of(self, "all any uni");
    cw_value *all = mode == ANY ? NULL : is_true_in_no_peer(builder, mask, cw_not(builder, vote));
    cw_value *none = mode == ALL ? NULL : is_true_in_no_peer(builder, mask, vote);
    switch (mode) {
    case ALL: cw_ptx_result(self, all); break;
    case ANY: cw_ptx_result(self, cw_not(builder, none)); break;
    default: cw_ptx_result(self, cw_binary(builder, CW_OP_OR, all, none));
    }
}

/* The lanes of the mask that have not exited. */
static cw_value *peers(cw_builder *builder, cw_value *mask)
{
    return cw_binary(builder, CW_OP_BALLOT, mask, cw_constant(builder, CW_I1, true));
}

static void lower_match(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    bool needs_all = cw_ptx_require_one_of(self, "any all") == 1;
    cw_value *value = cw_ptx_source(self, 1);
    cw_value *mask = required_mask(self, 2);
    cw_value *equals = cw_binary(builder, CW_OP_MATCH, mask, value);
    if (needs_all) {
        cw_value *all_agree = cw_binary(builder, CW_OP_EQ, equals, peers(builder, mask));
        equals = cw_select(builder, all_agree, equals, cw_constant(builder, CW_I32, 0));
        cw_ptx_second_result(self, all_agree);
    }
    cw_ptx_result(self, equals);
}

static void lower_warp_reduction(cw_ptx_lowering *self)
{
    static const cw_combine on_bits[] = {CW_COMBINE_AND, CW_COMBINE_OR, CW_COMBINE_XOR};
    static const cw_combine on_signed[] = {CW_COMBINE_ADD, CW_COMBINE_MIN_S, CW_COMBINE_MAX_S};
    static const cw_combine on_unsigned[] = {CW_COMBINE_ADD, CW_COMBINE_MIN_U, CW_COMBINE_MAX_U};
    if (self->type == CW_PTX_F32) {
        cw_ptx_fail(self, CW_UNSUPPORTED, "reductions of floats are not implemented");
        return;
    }
    const cw_combine *on_numbers = self->type == CW_PTX_S32 ? on_signed : on_unsigned;
    cw_attributes attributes = {.combine =
                                    self->type == CW_PTX_B32
                                        ? on_bits[cw_ptx_require_one_of(self, "and or xor")]
                                        : on_numbers[cw_ptx_require_one_of(self, "add min max")]};
    cw_value *value = cw_ptx_source(self, 1);
    cw_value *sources[] = {required_mask(self, 2), value};
    cw_ptx_result(self, cw_build(self->builder, CW_OP_WARP_REDUCE, CW_I32, attributes, 2, sources));
}

static void lower_active_mask(cw_ptx_lowering *self)
{
    cw_ptx_result(self, active_lanes(self->builder));
}

/* The lowest lane leads. */
static void lower_elect(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *reversed =
        cw_unary(builder, CW_OP_REVERSE_BITS, peers(builder, required_mask(self, 1)));
    cw_value *leader = cw_unary(builder, CW_OP_LEADING_ZEROS, reversed);
    cw_ptx_result(self, leader);
    cw_ptx_second_result(self, cw_binary(builder, CW_OP_EQ, leader, cw_this_lane(builder)));
}

const cw_ptx_row cw_ptx_collective_instructions[] = {
    {"bar", 0, lower_barrier, 0},
    {"barrier", 0, lower_barrier, 1},
    {"shfl", CW_PTX_B32, lower_shuffle, 0},
    {"vote", CW_PTX_PRED | CW_PTX_B32, lower_vote, 0},
    {"match", CW_PTX_B32 | CW_PTX_B64, lower_match, 0},
    {"redux", CW_PTX_B32 | CW_PTX_U32 | CW_PTX_S32 | CW_PTX_F32, lower_warp_reduction, 0},
    {"activemask", CW_PTX_B32, lower_active_mask, 0},
    {"elect", 0, lower_elect, 0},
    {0},
};
