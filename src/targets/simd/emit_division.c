/* Integer division of vectors, for which no processor has an instruction. */
#include "targets/simd/emitter.h"

static bool is_signed(const cw_instruction *division)
{
    return division->op == CW_OP_DIV_S || division->op == CW_OP_REM_S;
}

static bool is_remainder(const cw_instruction *division)
{
    return division->op == CW_OP_REM_S || division->op == CW_OP_REM_U;
}

/* LLVM would write out one scalar division for every lane, idle or not. */
static cw_llvm_value divide_by_lane(cw_emitter *self, const cw_instruction *division)
{
    cw_lane_operand a = cw_spread(self, cw_source(division, 0));
    cw_lane_operand b = cw_spread(self, cw_source(division, 1));
    cw_lane_operand results = cw_lane_results(self, a.type);
    cw_lane_loop loop = cw_begin_lanes(self);
    cw_llvm_value sources[2];
    sources[0] = cw_read_lane(self, &a, loop.lane);
    sources[1] = cw_read_lane(self, &b, loop.lane);
    cw_write_lane(self, &results, loop.lane, cw_llvm_arithmetic(self->out, division, sources));
    cw_end_lanes(self, &loop);
    return cw_collect(self, &results);
}

static cw_llvm_value shift_all(cw_emitter *self, cw_llvm_value vector, cw_llvm_value count)
{
    return cw_llvm_binary(self->out, "lshr", vector, cw_llvm_splat(self->out, count, self->width));
}

/* Granlund and Montgomery's unsigned division. The scalar part moves out of loops. */
static cw_llvm_value multiply_by_inverse(cw_emitter *self, cw_llvm_value dividend,
                                         cw_llvm_value divisor)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value zeros =
        cw_llvm_leading_zeros(out, cw_llvm_binary_constant(out, "sub", divisor, 1));
    cw_llvm_value length = cw_llvm_binary(out, "sub", cw_word(self, 32), zeros);
    cw_llvm_value wide = cw_llvm_resize(out, divisor, 64, false);
    cw_llvm_value power = cw_llvm_binary(out, "shl", cw_llvm_constant(out, CW_LLVM_I64, 1),
                                         cw_llvm_resize(out, length, 64, false));
    cw_llvm_value excess =
        cw_llvm_binary_constant(out, "shl", cw_llvm_binary(out, "sub", power, wide), 32);
    cw_llvm_value inverse = cw_llvm_binary_constant(
        out, "add", cw_llvm_resize(out, cw_llvm_binary(out, "udiv", excess, wide), 32, false), 1);
    cw_llvm_value first_shift =
        cw_llvm_intrinsic(out, "umin", CW_LLVM_ARGUMENTS(length, cw_word(self, 1)));

    cw_llvm_value high =
        cw_llvm_multiply_high(out, dividend, cw_llvm_splat(out, inverse, self->width), false);
    cw_llvm_value rest = shift_all(self, cw_llvm_binary(out, "sub", dividend, high), first_shift);
    return shift_all(self, cw_llvm_binary(out, "add", high, rest),
                     cw_llvm_binary(out, "sub", length, first_shift));
}

static cw_llvm_value magnitude(cw_llvm_writer *out, cw_llvm_value value)
{
    return cw_llvm_intrinsic(
        out, "abs", CW_LLVM_ARGUMENTS(value, cw_llvm_constant(out, cw_llvm_integer(1, 0), false)));
}

static cw_llvm_value divide_words(cw_emitter *self, const cw_instruction *division,
                                  cw_llvm_value dividend, cw_llvm_value divisor)
{
    cw_llvm_writer *out = self->out;
    bool has_signs = is_signed(division);
    cw_llvm_value divisors = cw_llvm_splat(out, divisor, self->width);
    cw_llvm_value safe = cw_llvm_intrinsic(
        out, "umax",
        CW_LLVM_ARGUMENTS(has_signs ? magnitude(out, divisor) : divisor, cw_word(self, 1)));
    cw_llvm_value quotient =
        multiply_by_inverse(self, has_signs ? magnitude(out, dividend) : dividend, safe);
    if (has_signs) {
        cw_llvm_value sign = cw_llvm_binary_constant(
            out, "ashr", cw_llvm_binary(out, "xor", dividend, divisors), 31);
        quotient = cw_llvm_binary(out, "sub", cw_llvm_binary(out, "xor", quotient, sign), sign);
    }
    if (is_remainder(division)) {
        return cw_llvm_binary(out, "sub", dividend, cw_llvm_binary(out, "mul", quotient, divisors));
    }
    cw_llvm_value by_zero =
        cw_llvm_resize(out, cw_llvm_compare_constant(out, "eq", divisor, 0), 32, true);
    return cw_llvm_binary(out, "or", quotient, cw_llvm_splat(out, by_zero, self->width));
}

/* Sizes that are known only at run time are very often powers of two, and then a shift will do. */
static cw_llvm_value divide_longs(cw_emitter *self, const cw_instruction *division,
                                  cw_llvm_value dividend, cw_llvm_value divisor)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value below = cw_llvm_binary_constant(out, "sub", divisor, 1);
    cw_choice choice = cw_begin_choice(
        self, cw_llvm_compare(out, "ugt", cw_llvm_binary(out, "xor", divisor, below), below),
        false);
    cw_llvm_value quick =
        is_remainder(division)
            ? cw_llvm_binary(out, "and", dividend, cw_llvm_splat(out, below, self->width))
            : shift_all(self, dividend, cw_llvm_intrinsic(out, "ctpop", 1, &below));
    cw_llvm_label from_quick = cw_otherwise(self, &choice);
    cw_llvm_value general = divide_by_lane(self, division);
    return cw_llvm_phi(out, quick, from_quick, general, cw_end_choice(self, &choice));
}

cw_llvm_value cw_divide_vectors(cw_emitter *self, const cw_instruction *division)
{
    const cw_value *divisor = cw_source(division, 1);
    bool is_uniform =
        !cw_is_constant(divisor) && cw_shape_is_uniform(cw_shape_of(self->plan, divisor));
    if (division->type == CW_I64 && (!is_uniform || is_signed(division) || self->is_rare)) {
        return divide_by_lane(self, division);
    }
    cw_llvm_value dividend = cw_vector_value(self, cw_source(division, 0));
    if (is_uniform && cw_type_bits(division->type) >= 32) {
        return (division->type == CW_I32 ? divide_words : divide_longs)(
            self, division, dividend, cw_lane_value(self, divisor, 0));
    }
    return cw_llvm_arithmetic(self->out, division,
                              (cw_llvm_value[]){dividend, cw_vector_value(self, divisor)});
}
