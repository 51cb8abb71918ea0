/* Comparisons of indexes, which need only the ends of each segment and so no vector. */
#include "targets/simd/emitter.h"

/* Whether its bound keeps it far from the type's wrap, also after a small constant is added. */
static bool is_far_from_wrap(const cw_emitter *self, const cw_value *value, bool is_signed)
{
    uint64_t room = cw_low_bits(cw_type_bits(value->type) - 2);
    if (is_signed && value->op == CW_OP_ADD && cw_is_constant(cw_source(value, 1))) {
        int64_t addend =
            cw_sign_extend(cw_source(value, 1)->attributes.immediate, cw_type_bits(value->type));
        value = addend <= (int64_t)room && addend >= -(int64_t)room ? cw_source(value, 0) : value;
    }
    return cw_upper_bound(&self->plan->divergence.bounds, value) <= room;
}

cw_lane_range cw_range_of(cw_emitter *self, const cw_value *value, unsigned first, unsigned count,
                          bool is_signed)
{
    const cw_shape *shape = cw_shape_of(self->plan, value);
    cw_lane_range range = {.lowest = first, .highest = first};
    int64_t low = 0;
    int64_t high = 0;
    bool aligned = !cw_shape_is_constant(shape);
    for (unsigned lane = first; lane < first + count; lane++) {
        int64_t distance = cw_shape_distance(shape, first, lane);
        range.lowest = distance < low ? lane : range.lowest;
        range.highest = distance > high ? lane : range.highest;
        low = CW_MIN(low, distance);
        high = CW_MAX(high, distance);
        aligned = aligned && (shape->offsets[lane] ^ shape->offsets[first]) >> shape->zeros == 0;
    }
    if (low != high && !aligned && !is_far_from_wrap(self, value, is_signed)) {
        uint64_t limit =
            cw_low_bits(shape->bits - (unsigned)is_signed) - ((uint64_t)high - (uint64_t)low);
        range.no_wrap = cw_llvm_compare_constant(self->out, is_signed ? "sle" : "ule",
                                                 cw_lane_value(self, value, range.lowest), limit);
    }
    return range;
}

cw_llvm_value cw_both(cw_emitter *self, cw_llvm_value a, cw_llvm_value b)
{
    if (!a.name || !b.name) {
        return a.name ? a : b;
    }
    return cw_llvm_binary(self->out, "and", a, b);
}

static bool is_signed_order(cw_op op)
{
    return op == CW_OP_LT_S || op == CW_OP_LE_S;
}

static bool is_order(cw_op op)
{
    return is_signed_order(op) || op == CW_OP_LT_U || op == CW_OP_LE_U;
}

/* The comparison that an `all_compare` stands for, on these values. */
static cw_llvm_value compare(cw_emitter *self, const cw_instruction *all, cw_llvm_value a,
                             cw_llvm_value b)
{
    cw_instruction comparison = *all;
    comparison.op = (cw_op)all->attributes.immediate;
    return cw_llvm_arithmetic(self->out, &comparison, (cw_llvm_value[]){a, b});
}

static cw_llvm_value compare_ends(cw_emitter *self, const cw_instruction *all, unsigned segment)
{
    const cw_value *a = cw_source(all, 0);
    const cw_value *b = cw_source(all, 1);
    bool is_signed = is_signed_order((cw_op)all->attributes.immediate);
    cw_llvm_value result = {0};
    for (unsigned first = 0; first < self->width; first += segment) {
        cw_lane_range left = cw_range_of(self, a, first, segment, is_signed);
        cw_lane_range right = cw_range_of(self, b, first, segment, is_signed);
        cw_llvm_value greatest = cw_lane_value(self, a, left.highest);
        cw_llvm_value holds = compare(self, all, greatest, cw_lane_value(self, b, right.lowest));
        result =
            cw_both(self, result, cw_both(self, cw_both(self, left.no_wrap, right.no_wrap), holds));
    }
    return result;
}

static cw_llvm_value compare_lanes(cw_emitter *self, const cw_instruction *all)
{
    cw_llvm_writer *out = self->out;
    const cw_value *a = cw_source(all, 0);
    const cw_value *b = cw_source(all, 1);
    cw_llvm_value bits;
    if (a->type == CW_I1) {
        bits = cw_bits_value(self, a);
        bits = cw_llvm_binary(out, "xor", bits, cw_bits_value(self, b));
        bits = all->attributes.immediate == CW_OP_EQ
                   ? cw_llvm_binary_constant(out, "xor", bits, UINT32_MAX)
                   : bits;
    } else {
        cw_llvm_value left = cw_vector_value(self, a);
        bits = cw_vector_to_bits(self, compare(self, all, left, cw_vector_value(self, b)));
    }
    return cw_llvm_compare(out, "eq", cw_llvm_binary(out, "and", bits, self->mask), self->mask);
}

/* The length of the segments whose ends tell about all their lanes; 1 if there are none. */
static unsigned ordered_segment(const cw_shape *shape, bool is_ordered)
{
    if (is_ordered && cw_shape_is_compact(shape)) {
        return shape->segment;
    }
    return cw_shape_flat_segment(shape);
}

void cw_emit_all_compare(cw_emitter *self, const cw_instruction *all)
{
    bool is_ordered = is_order((cw_op)all->attributes.immediate);
    unsigned segment =
        CW_MIN(ordered_segment(cw_shape_of(self->plan, cw_source(all, 0)), is_ordered),
               ordered_segment(cw_shape_of(self->plan, cw_source(all, 1)), is_ordered));
    cw_define_one(self, all,
                  segment >= CW_MIN(CW_MIN_SEGMENT, self->width) ? compare_ends(self, all, segment)
                                                                 : compare_lanes(self, all));
}

/* The bits of a segment's lanes in which `first + lane` is below `end`, or equal to it, or either.
 */
static cw_llvm_value count_lanes(cw_emitter *self, cw_op op, cw_llvm_value first, cw_llvm_value end,
                                 unsigned segment)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value room = cw_llvm_binary(out, "sub", end, first);
    room = cw_llvm_intrinsic(out, "umin",
                             CW_LLVM_ARGUMENTS(room, cw_llvm_constant(out, room.type, segment)));
    bool inclusive = op == CW_OP_LE_S || op == CW_OP_LE_U;
    cw_llvm_value bits =
        cw_llvm_binary(out, "shl", cw_llvm_constant(out, CW_LLVM_I64, inclusive ? 2 : 1),
                       cw_llvm_resize(out, room, 64, false));
    bits = cw_llvm_resize(out, bits, 32, false);
    if (is_order(op)) {
        cw_llvm_value started =
            cw_llvm_compare(out, is_signed_order(op) ? "sle" : "ule", first, end);
        bits = cw_llvm_select(out, started, cw_llvm_binary_constant(out, "sub", bits, 1),
                              cw_word(self, 0));
    }
    return cw_llvm_binary_constant(out, "and", bits, cw_low_bits(segment));
}

cw_llvm_value cw_compare_counter(cw_emitter *self, const cw_instruction *instruction)
{
    /* limit < counter is the opposite of counter <= limit, and != is the opposite of ==. */
    static const cw_op reversed[CW_OP_COUNT] = {
        [CW_OP_EQ] = CW_OP_EQ,     [CW_OP_NE] = CW_OP_EQ,     [CW_OP_LT_S] = CW_OP_LE_S,
        [CW_OP_LE_S] = CW_OP_LT_S, [CW_OP_LT_U] = CW_OP_LE_U, [CW_OP_LE_U] = CW_OP_LT_U,
    };
    for (uint32_t side = 0; side < 2 && reversed[instruction->op]; side++) {
        const cw_value *counter = cw_source(instruction, side);
        const cw_value *limit = cw_source(instruction, 1 - side);
        const cw_shape *shape = cw_shape_of(self->plan, counter);
        unsigned segment =
            CW_MIN(shape->segment, cw_shape_flat_segment(cw_shape_of(self->plan, limit)));
        if (segment < CW_MIN_SEGMENT || !cw_shape_is_counter(shape, segment)) {
            continue;
        }
        bool negated = instruction->op == CW_OP_NE || (side && is_order(instruction->op));
        cw_llvm_value bits = cw_word(self, negated ? cw_low_bits(self->width) : 0);
        for (unsigned lane = 0; lane < self->width; lane += segment) {
            cw_llvm_value first = cw_lane_value(self, counter, lane);
            cw_llvm_value part =
                count_lanes(self, negated ? reversed[instruction->op] : instruction->op, first,
                            cw_lane_value(self, limit, lane), segment);
            bits = cw_llvm_binary(self->out, "xor", bits,
                                  cw_llvm_binary_constant(self->out, "shl", part, lane));
        }
        return bits;
    }
    return (cw_llvm_value){0};
}

cw_llvm_value cw_test_bits(cw_emitter *self, const cw_bit_test *test)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value bits = cw_lane_value(self, test->bits, 0);
    cw_llvm_value can_pass = {0};
    if (test->is_highest_only) {
        can_pass = cw_llvm_compare_constant(out, "ne", bits, 0);
        cw_llvm_value zeros =
            cw_llvm_leading_zeros(out, cw_llvm_binary_constant(out, "or", bits, 1));
        bits = cw_llvm_binary(out, "lshr", cw_word(self, UINT32_C(1) << 31), zeros);
    }
    /* The lanes' share depends on `bits` alone, so it moves out of the loop over the groups. */
    uint64_t lanes[CW_WARP_SIZE];
    for (unsigned lane = 0; lane < self->width; lane++) {
        lanes[lane] = lane;
    }
    cw_llvm_value all = cw_llvm_splat(out, bits, self->width);
    cw_llvm_value clear = cw_vector_to_bits(
        self,
        cw_llvm_compare_constant(
            out, "eq", cw_llvm_binary(out, "and", all, cw_llvm_table(out, all.type, lanes)), 0));
    cw_llvm_value first = cw_llvm_binary(out, "and", cw_lane_value(self, test->counter, 0), bits);
    clear =
        cw_llvm_select(out, cw_both(self, can_pass, cw_llvm_compare_constant(out, "eq", first, 0)),
                       clear, cw_word(self, 0));
    return test->is_negated ? cw_llvm_binary_constant(out, "xor", clear, cw_low_bits(self->width))
                            : clear;
}
