/* Pure operations: once for each segment of a structured value, or once on vectors. */
#include "targets/simd/emitter.h"

static cw_llvm_value window_address(cw_emitter *self, cw_space space, unsigned lanes)
{
    cw_llvm_value address = cw_llvm_cast(self->out, "ptrtoint", self->windows[space], CW_LLVM_I64);
    return lanes ? cw_llvm_splat(self->out, address, lanes) : address;
}

static cw_llvm_value operate(cw_emitter *self, const cw_instruction *instruction,
                             const cw_llvm_value *sources)
{
    cw_llvm_writer *out = self->out;
    cw_space space = instruction->attributes.space;
    cw_llvm_value a = sources[0];
    switch (instruction->op) {
    case CW_OP_TO_GENERIC:
        return cw_llvm_binary(out, "add", window_address(self, space, a.type.lanes),
                              cw_llvm_resize(out, a, 64, true));
    case CW_OP_FROM_GENERIC:
        return cw_llvm_resize(
            out, cw_llvm_binary(out, "sub", a, window_address(self, space, a.type.lanes)), 32,
            false);
    case CW_OP_IN_SPACE: return cw_in_space(self, a, space);
    default: return cw_llvm_arithmetic(out, instruction, sources);
    }
}

static bool is_wide_division(const cw_instruction *instruction)
{
    cw_op op = instruction->op;
    return instruction->type == CW_I64 &&
           (op == CW_OP_DIV_S || op == CW_OP_DIV_U || op == CW_OP_REM_S || op == CW_OP_REM_U);
}

/* LLVM would write out one scalar division for every lane, idle or not. */
static cw_llvm_value operate_by_lane(cw_emitter *self, const cw_instruction *instruction)
{
    cw_lane_operand a = cw_spread(self, cw_source(instruction, 0));
    cw_lane_operand b = cw_spread(self, cw_source(instruction, 1));
    cw_lane_operand results = cw_lane_results(self, a.type);
    cw_lane_loop loop = cw_begin_lanes(self, self->mask);
    cw_llvm_value sources[2];
    sources[0] = cw_read_lane(self, &a, loop.lane);
    sources[1] = cw_read_lane(self, &b, loop.lane);
    cw_write_lane(self, &results, loop.lane, operate(self, instruction, sources));
    cw_end_lanes(self, &loop);
    return cw_collect(self, &results);
}

/* Conditions that are at hand as bits are combined as bits. */
static bool combines_bits(const cw_emitter *self, const cw_instruction *instruction)
{
    cw_op op = instruction->op;
    if (instruction->type != CW_I1 || (op != CW_OP_AND && op != CW_OP_OR && op != CW_OP_XOR)) {
        return false;
    }
    CW_EACH (source, instruction->sources) {
        if (!cw_is_constant(*source) && !self->forms[(*source)->id].vector.name) {
            return true;
        }
    }
    return false;
}

/* Whether the value counts up from lane to lane, and is aligned so that it cannot wrap. */
static bool is_counter(const cw_shape *shape)
{
    bool aligned = shape->zeros >= cw_trailing_zeros(shape->segment);
    for (unsigned lane = 0; lane < shape->width; lane += shape->segment) {
        aligned &= shape->offsets[lane] % shape->segment == 0;
    }
    return aligned && cw_shape_has_stride(shape, 1) && !cw_shape_is_varying(shape);
}

/* The bits of the lanes in which `counter < limit`, or `<=`. They are a run from the first. */
static cw_llvm_value count_lanes_below(cw_emitter *self, const cw_value *counter,
                                       const cw_value *limit, bool is_signed, bool inclusive)
{
    cw_llvm_writer *out = self->out;
    unsigned segment = CW_MIN(cw_shape_of(self->plan, counter)->segment,
                              cw_shape_flat_segment(cw_shape_of(self->plan, limit)));
    cw_llvm_value bits = cw_word(self, 0);
    for (unsigned lane = 0; lane < self->width; lane += segment) {
        cw_llvm_value first = cw_lane_value(self, counter, lane);
        cw_llvm_value end = cw_lane_value(self, limit, lane);
        cw_llvm_value room = cw_llvm_binary(out, "sub", end, first);
        room = cw_llvm_intrinsic(
            out, "umin",
            CW_LLVM_ARGUMENTS(room, cw_llvm_constant(out, room.type, segment - inclusive)));
        cw_llvm_value beyond = cw_llvm_binary(
            out, "shl", cw_llvm_constant(out, CW_LLVM_I64, inclusive ? ~UINT64_C(1) : UINT64_MAX),
            cw_llvm_resize(out, room, 64, false));
        cw_llvm_value run =
            cw_llvm_resize(out, cw_llvm_binary_constant(out, "xor", beyond, UINT64_MAX), 32, false);
        run = cw_llvm_select(out, cw_llvm_compare(out, is_signed ? "sle" : "ule", first, end), run,
                             cw_word(self, 0));
        bits = cw_llvm_binary(out, "or", bits, cw_llvm_binary_constant(out, "shl", run, lane));
    }
    return bits;
}

/* `i < n` is the commonest condition of all, and needs no vector. Gives no name for others. */
static cw_llvm_value compare_counter(cw_emitter *self, const cw_instruction *instruction)
{
    cw_op op = instruction->op;
    if (op != CW_OP_LT_S && op != CW_OP_LT_U && op != CW_OP_LE_S && op != CW_OP_LE_U) {
        return (cw_llvm_value){0};
    }
    bool is_signed = op == CW_OP_LT_S || op == CW_OP_LE_S;
    bool inclusive = op == CW_OP_LE_S || op == CW_OP_LE_U;
    for (uint32_t side = 0; side < 2; side++) {
        const cw_value *counter = cw_source(instruction, side);
        const cw_value *limit = cw_source(instruction, 1 - side);
        if (is_counter(cw_shape_of(self->plan, counter)) &&
            cw_shape_flat_segment(cw_shape_of(self->plan, limit)) >= CW_MIN_SEGMENT) {
            /* limit < counter is the opposite of counter <= limit. */
            cw_llvm_value bits =
                count_lanes_below(self, counter, limit, is_signed, inclusive != side);
            return side ? cw_llvm_binary_constant(self->out, "xor", bits, cw_low_bits(self->width))
                        : bits;
        }
    }
    return (cw_llvm_value){0};
}

static cw_forms operate_on_vectors(cw_emitter *self, const cw_instruction *instruction)
{
    cw_llvm_value sources[3];
    if (is_wide_division(instruction)) {
        return (cw_forms){.vector = operate_by_lane(self, instruction)};
    }
    if (combines_bits(self, instruction)) {
        sources[0] = cw_bits_value(self, cw_source(instruction, 0));
        sources[1] = cw_bits_value(self, cw_source(instruction, 1));
        return (cw_forms){.bits = operate(self, instruction, sources)};
    }
    cw_llvm_value bits = compare_counter(self, instruction);
    if (bits.name) {
        return (cw_forms){.bits = bits};
    }
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        const cw_value *source = cw_source(instruction, i);
        bool is_choice = instruction->op == CW_OP_SELECT && i == 0 &&
                         cw_shape_is_uniform(cw_shape_of(self->plan, source));
        sources[i] = is_choice ? cw_lane_value(self, source, 0) : cw_vector_value(self, source);
    }
    return (cw_forms){.vector = operate(self, instruction, sources)};
}

void cw_emit_arithmetic(cw_emitter *self, const cw_instruction *instruction)
{
    const cw_shape *shape = cw_shape_of(self->plan, instruction);
    cw_forms forms = {0};
    if (cw_shape_is_varying(shape)) {
        forms = operate_on_vectors(self, instruction);
    }
    for (unsigned lane = 0; lane < self->width && !cw_shape_is_varying(shape);
         lane += shape->segment) {
        cw_llvm_value sources[3];
        for (uint32_t i = 0; i < instruction->sources.count; i++) {
            sources[i] = cw_lane_value(self, cw_source(instruction, i), lane);
        }
        forms.scalars[lane / shape->segment] = operate(self, instruction, sources);
    }
    cw_define(self, instruction, &forms);
}
