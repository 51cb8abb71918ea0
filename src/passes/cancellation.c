#include "passes/cancellation.h"

#include "ir/floats.h"
#include "ir/ir.h"

enum { SEARCH_DEPTH = 5 };

static const cw_value *unsigned_part(const cw_value *value)
{
    bool is_sign = value->op == CW_OP_FNEG || value->op == CW_OP_FABS || value->op == CW_OP_FLUSH;
    return is_sign ? unsigned_part(cw_source(value, 0)) : value;
}

static const cw_value *operand(const cw_value *value, uint32_t index)
{
    return unsigned_part(cw_source(value, index));
}

static bool is_sum(const cw_value *value)
{
    return value->op == CW_OP_FADD || value->op == CW_OP_FSUB || value->op == CW_OP_FMA;
}

/* Whether `value` is computed from `origin`; with `by_inverse`, only through a quotient or root. */
static bool derives(const cw_value *value, const cw_value *origin, bool by_inverse, unsigned depth)
{
    if (value == origin) {
        return !by_inverse;
    }
    if (depth == 0 || !cw_op_is(value->op, CW_PURE)) {
        return false;
    }
    by_inverse &= value->op != CW_OP_FDIV && value->op != CW_OP_FSQRT;
    CW_EACH (source, value->sources) {
        if (derives(unsigned_part(*source), origin, by_inverse, depth - 1)) {
            return true;
        }
    }
    return false;
}

/* So large that adding it leaves no fraction. */
static bool is_shifter(const cw_value *value)
{
    int precision = cw_float_precision(value->type);
    uint64_t magnitude = value->attributes.immediate & ~cw_sign_mask(value->type);
    return cw_is_constant(value) && (int)(magnitude >> (precision - 1)) >=
                                        cw_float_max_exponent(value->type) + precision - 2;
}

/* It may have been stepped or chosen since. */
static bool is_rounded_to_whole(const cw_value *value, unsigned depth)
{
    value = unsigned_part(value);
    if (value->op == CW_OP_FROUND || value->op == CW_OP_FLOAT_TO_S ||
        (is_sum(value) && is_shifter(CW_LAST(value->sources)))) {
        return true;
    }
    bool is_step =
        (value->op == CW_OP_FADD || value->op == CW_OP_FSUB) && cw_is_constant(cw_source(value, 1));
    if (depth == 0 || !(is_step || value->op == CW_OP_S_TO_FLOAT || value->op == CW_OP_SELECT ||
                        value->op == CW_OP_PHI)) {
        return false;
    }
    CW_EACH (source, value->sources) {
        if (is_rounded_to_whole(*source, depth - 1)) {
            return true;
        }
    }
    return false;
}

bool cw_needs_fusion(const cw_value *fma)
{
    const cw_value *addend = operand(fma, 2);
    bool has_product = addend->op == CW_OP_FMUL || addend->op == CW_OP_FMA;
    for (uint32_t side = 0; side < 2; side++) {
        const cw_value *factor = operand(fma, side);
        const cw_value *other = operand(fma, 1 - side);
        bool is_error_term =
            has_product && operand(addend, 0) == factor && operand(addend, 1) == other;
        bool is_reduction = is_rounded_to_whole(factor, SEARCH_DEPTH) ||
                            (cw_is_constant(other) && is_rounded_to_whole(addend, 1));
        /* As in 1 - x * (1 / x), or a - b * (a / b). */
        bool undoes_other = !cw_is_constant(other) && derives(factor, other, true, SEARCH_DEPTH);
        bool is_residual = cw_is_constant(addend)
                               ? undoes_other
                               : derives(factor, addend, !undoes_other, SEARCH_DEPTH);
        if (is_error_term || is_reduction || is_residual) {
            return true;
        }
    }
    return false;
}

static cw_value *multiply_and_add(cw_builder *builder, cw_value *a, cw_value *b, cw_value *c)
{
    return cw_binary(builder, CW_OP_FADD, cw_binary(builder, CW_OP_FMUL, a, b), c);
}

/* The products of halves are exact, and so are the sums for as long as they cancel. */
static cw_value *multiply_in_halves(cw_builder *builder, const cw_instruction *fma)
{
    cw_value *halves[2][2];
    for (uint32_t side = 0; side < 2; side++) {
        cw_value *whole = cw_source(fma, side);
        cw_value *high =
            cw_binary_constant(builder, CW_OP_AND, cw_bits_of(builder, whole),
                               ~cw_low_bits((unsigned)(cw_float_precision(fma->type) + 1) / 2));
        halves[side][0] = cw_bitcast(builder, fma->type, high);
        halves[side][1] = cw_binary(builder, CW_OP_FSUB, whole, halves[side][0]);
    }
    cw_value *sum = cw_source(fma, 2);
    for (uint32_t i = 0; i < 4; i++) {
        sum = multiply_and_add(builder, halves[0][i / 2], halves[1][i % 2], sum);
    }
    /* An infinity has no halves. */
    cw_value *plain =
        multiply_and_add(builder, cw_source(fma, 0), cw_source(fma, 1), cw_source(fma, 2));
    return cw_select(builder, cw_binary(builder, CW_OP_FEQ, sum, sum), sum, plain);
}

/* NVIDIA's expf rounds a small product down by adding about 1.5 * 2^23. */
static bool floors_product(const cw_instruction *fma)
{
    enum { LARGEST_FACTOR = 0x49000000, SHIFTER_TOP = 0x4b4 };
    return fma->type == CW_F32 && fma->attributes.rounding == CW_ROUND_DOWN &&
           cw_source(fma, 0)->op == CW_OP_SATURATE && cw_is_constant(cw_source(fma, 1)) &&
           cw_source(fma, 1)->attributes.immediate <= LARGEST_FACTOR &&
           cw_is_constant(cw_source(fma, 2)) &&
           cw_source(fma, 2)->attributes.immediate >> 20 == SHIFTER_TOP;
}

static cw_value *unfuse(cw_instruction *fma)
{
    cw_builder builder = cw_builder_before(fma);
    if (floors_product(fma)) {
        cw_value *product = cw_binary(&builder, CW_OP_FMUL, cw_source(fma, 0), cw_source(fma, 1));
        product = cw_build(&builder, CW_OP_FROUND, CW_F32,
                           (cw_attributes){.rounding = CW_ROUND_DOWN}, 1, &product);
        return cw_binary(&builder, CW_OP_FADD, product, cw_source(fma, 2));
    }
    if (fma->attributes.rounding != CW_ROUND_NEAREST) {
        return NULL;
    }
    return cw_needs_fusion(fma) ? multiply_in_halves(&builder, fma)
                                : multiply_and_add(&builder, cw_source(fma, 0), cw_source(fma, 1),
                                                   cw_source(fma, 2));
}

void cw_unfuse(cw_function *function)
{
    cw_value_list all = cw_find_instructions(function->program->arena, function, CW_OP_FMA);
    CW_EACH (fma, all) {
        cw_value *replacement = unfuse(*fma);
        if (replacement) {
            cw_replace(*fma, replacement);
        }
    }
    cw_apply_replacements(function);
}

/* The sources from this one on are added. */
static uint32_t first_term(const cw_value *sum)
{
    return sum->op == CW_OP_FMA ? 2 : 0;
}

bool cw_invites_reassociation(const cw_value *user, uint32_t index)
{
    const cw_value *inner = operand(user, index);
    if (!is_sum(user) || !is_sum(inner) || user->op == CW_OP_FMA) {
        return false;
    }
    const cw_value *other = operand(user, 1 - index);
    for (uint32_t i = first_term(inner); i < inner->sources.count; i++) {
        const cw_value *term = operand(inner, i);
        if (term == other || (cw_is_constant(term) && cw_is_constant(other))) {
            return true;
        }
    }
    return false;
}
