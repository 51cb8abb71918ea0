/* Arithmetic on floats of every width, alone or in pairs (ISA 9.7.3 to 9.7.5). */
#include <float.h>
#include <math.h>

#include "ir/floats.h"
#include "ptx/approximate.h"
#include "ptx/formats.h"
#include "ptx/lower.h"

enum {
    MAX_SOURCES = 3,
    F16_TYPES = CW_PTX_F16 | CW_PTX_F16X2,
    BF16_TYPES = CW_PTX_BF16 | CW_PTX_BF16X2,
    ARITHMETIC_TYPES = CW_PTX_FLOATS | CW_PTX_F32X2,
};

typedef struct float_operation float_operation;

/* What an instruction does to each element. */
struct float_operation {
    /* Takes and gives f32 or f64 values. */
    cw_value *(*compute)(cw_ptx_lowering *self, const float_operation *operation,
                         cw_value *const *sources);
    uint32_t source_count;
    cw_ptx_type mixed_type; /* of all sources but the last, if not the instruction's */
    cw_op op;
    cw_rounding rounding;
    bool flush;
    bool saturate;
    bool relu;
    /* For min and max. */
    bool keeps_nan;
    bool absolute;
    bool xor_sign;
    /* An approximation flushes for itself, which is cheaper. */
    cw_ptx_approximation *approximation;
};

static cw_value *compute_element(cw_ptx_lowering *self, const float_operation *operation,
                                 cw_value *const *operands, const cw_ptx_type *types,
                                 unsigned index)
{
    cw_builder *builder = self->builder;
    bool flush = operation->flush && !operation->approximation;
    cw_value *sources[MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < operation->source_count; i++) {
        cw_ptx_type type = cw_ptx_element_type(types[i]);
        cw_value *element = cw_ptx_element(builder, types[i], operands[i], index);
        sources[i] =
            cw_ptx_widen(builder, type, flush ? cw_ptx_flush(builder, type, element) : element);
    }
    cw_value *result = operation->compute(self, operation, sources);
    if (operation->saturate) {
        result = cw_unary(builder, CW_OP_SATURATE, result);
    } else if (operation->relu) {
        result = cw_ptx_relu(builder, result);
    }
    cw_ptx_type type = cw_ptx_element_type(self->type);
    result = cw_ptx_narrow(builder, type, result, CW_ROUND_NEAREST);
    return flush ? cw_ptx_flush(builder, type, result) : result;
}

static void apply(cw_ptx_lowering *self, const float_operation *operation)
{
    cw_value *operands[MAX_SOURCES] = {0};
    cw_ptx_type types[MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < operation->source_count; i++) {
        bool mixed = operation->mixed_type && i + 1 < operation->source_count;
        types[i] = mixed ? operation->mixed_type : self->type;
        operands[i] = cw_ptx_source_as(self, i + 1, types[i]);
    }
    cw_value *results[2] = {0};
    for (unsigned i = 0; i < cw_ptx_element_count(self->type); i++) {
        results[i] = compute_element(self, operation, operands, types, i);
    }
    cw_ptx_result(self, cw_ptx_join_elements(self->builder, self->type, results));
}

/* Takes a modifier only if the instruction's type may have it. */
static bool take_for(cw_ptx_lowering *self, cw_ptx_type types, const char *modifier)
{
    return (self->type & types) && cw_ptx_take(self, modifier);
}

static bool take_flush(cw_ptx_lowering *self)
{
    return take_for(self, CW_PTX_F32 | CW_PTX_F32X2 | F16_TYPES, "ftz") ||
           (self->type == CW_PTX_F32 && cw_ptx_is_for_sm_1x(self));
}

cw_rounding cw_ptx_take_rounding(cw_ptx_lowering *self, bool required)
{
    /* In the order of cw_rounding. */
    const char *choices = self->type & CW_PTX_HALVES ? "rn" : "rn rz rm rp";
    int choice =
        required ? cw_ptx_require_one_of(self, choices) : cw_ptx_take_one_of(self, choices);
    return choice < 0 ? CW_ROUND_NEAREST : (cw_rounding)choice;
}

/* f32 is wide enough that rounding a 16-bit sum or product twice does no harm. fma needs care. */
static cw_value *compute_op(cw_ptx_lowering *self, const float_operation *operation,
                            cw_value *const *sources)
{
    if (operation->op == CW_OP_FMA && (self->type & CW_PTX_HALVES)) {
        return cw_ptx_fma_to_odd(self->builder, cw_ptx_element_type(self->type), sources);
    }
    return cw_rounded(self->builder, operation->op, sources[0]->type, operation->rounding,
                      operation->source_count, sources);
}

/* add, sub, mul, fma and mad. */
static void lower_arithmetic(cw_ptx_lowering *self)
{
    bool is_fma = self->variant == CW_OP_FMA;
    float_operation operation = {
        .compute = compute_op, .source_count = is_fma ? 3 : 2, .op = (cw_op)self->variant};
    operation.rounding = cw_ptx_take_rounding(self, is_fma && !cw_ptx_is_for_sm_1x(self));
    if (self->type == CW_PTX_F32 && operation.op != CW_OP_FMUL && cw_ptx_next_type(self)) {
        operation.mixed_type = cw_ptx_take_type(self, CW_PTX_F16 | CW_PTX_BF16);
    } else {
        operation.flush = take_flush(self);
    }
    operation.saturate = take_for(self, CW_PTX_F32 | F16_TYPES, "sat");
    operation.relu = is_fma && !operation.saturate && take_for(self, CW_PTX_HALVES, "relu");
    apply(self, &operation);
}

static cw_value *compute_approximate_div(cw_ptx_lowering *self, const float_operation *operation,
                                         cw_value *const *sources)
{
    (void)operation;
    return cw_ptx_approximate_div(self->builder, sources[0], sources[1]);
}

static void lower_div(cw_ptx_lowering *self)
{
    float_operation operation = {
        .compute = compute_op, .source_count = 2, .op = CW_OP_FDIV, .flush = take_flush(self)};
    if (take_for(self, CW_PTX_F32, "approx")) {
        operation.compute = compute_approximate_div;
    } else if (!take_for(self, CW_PTX_F32, "full")) {
        operation.rounding = cw_ptx_take_rounding(self, true);
    }
    apply(self, &operation);
}

static cw_value *compute_approximation(cw_ptx_lowering *self, const float_operation *operation,
                                       cw_value *const *sources)
{
    return operation->approximation(self->builder, sources[0], operation->flush);
}

enum { EX2, LG2, SIN, COS, TANH, SQRT, RCP, RSQRT };

static void apply_approximation(cw_ptx_lowering *self, int function)
{
    static const struct {
        cw_ptx_approximation *build;
        cw_ptx_type may_flush;
        cw_ptx_type must_flush;
    } functions[] = {
        [EX2] = {cw_ptx_approximate_ex2, CW_PTX_F32, BF16_TYPES},
        [LG2] = {cw_ptx_approximate_lg2, CW_PTX_F32, 0},
        [SIN] = {cw_ptx_approximate_sin, CW_PTX_F32, 0},
        [COS] = {cw_ptx_approximate_cos, CW_PTX_F32, 0},
        [TANH] = {cw_ptx_approximate_tanh, 0, 0},
        [SQRT] = {cw_ptx_approximate_sqrt, CW_PTX_F32, 0},
        [RCP] = {cw_ptx_approximate_rcp, CW_PTX_F32, CW_PTX_F64},
        [RSQRT] = {cw_ptx_approximate_rsqrt, CW_PTX_FLOATS, 0},
    };
    float_operation operation = {.compute = compute_approximation,
                                 .source_count = 1,
                                 .approximation = functions[function].build};
    if (self->type & functions[function].must_flush) {
        cw_ptx_require_one_of(self, "ftz");
        operation.flush = true;
    } else {
        operation.flush = take_for(self, functions[function].may_flush, "ftz");
    }
    apply(self, &operation);
}

static void lower_approximation(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "approx");
    apply_approximation(self, self->variant);
}

static void lower_sqrt(cw_ptx_lowering *self)
{
    if (take_for(self, CW_PTX_F32, "approx")) {
        apply_approximation(self, SQRT);
        return;
    }
    float_operation operation = {
        .compute = compute_op, .source_count = 1, .op = CW_OP_FSQRT, .flush = take_flush(self)};
    operation.rounding = cw_ptx_take_rounding(self, true);
    apply(self, &operation);
}

static cw_value *compute_rcp(cw_ptx_lowering *self, const float_operation *operation,
                             cw_value *const *sources)
{
    cw_type type = sources[0]->type;
    cw_value *quotient[] = {cw_float_constant(self->builder, type, 1), sources[0]};
    return cw_rounded(self->builder, CW_OP_FDIV, type, operation->rounding, 2, quotient);
}

static void lower_rcp(cw_ptx_lowering *self)
{
    if (cw_ptx_take(self, "approx")) {
        apply_approximation(self, RCP);
        return;
    }
    float_operation operation = {
        .compute = compute_rcp, .source_count = 1, .flush = take_flush(self)};
    operation.rounding = cw_ptx_take_rounding(self, true);
    apply(self, &operation);
}

/* abs and neg. */
static void lower_sign(cw_ptx_lowering *self)
{
    float_operation operation = {.compute = compute_op,
                                 .source_count = 1,
                                 .op = (cw_op)self->variant,
                                 .flush = take_flush(self)};
    if (operation.flush || !(self->type & CW_PTX_HALVES)) {
        apply(self, &operation);
        return;
    }
    const uint32_t signs = 0x80008000;
    bool negates = operation.op == CW_OP_FNEG;
    cw_ptx_result(self, cw_binary_constant(self->builder, negates ? CW_OP_XOR : CW_OP_AND,
                                           cw_ptx_source(self, 1), negates ? signs : ~signs));
}

static cw_value *compute_extreme(cw_ptx_lowering *self, const float_operation *operation,
                                 cw_value *const *sources)
{
    cw_builder *builder = self->builder;
    cw_value *result = NULL;
    for (uint32_t i = 0; i < operation->source_count; i++) {
        cw_value *next =
            operation->absolute ? cw_unary(builder, CW_OP_FABS, sources[i]) : sources[i];
        result = result ? cw_binary(builder, operation->op, result, next) : next;
    }
    if (operation->xor_sign) {
        cw_value *first = cw_bits_of(builder, sources[0]);
        cw_value *signs = cw_binary(builder, CW_OP_XOR, first, cw_bits_of(builder, sources[1]));
        result = cw_copy_sign(builder, result, signs);
    }
    for (uint32_t i = 0; operation->keeps_nan && i < operation->source_count; i++) {
        cw_value *canonical_nan = cw_constant(builder, CW_F32, INT32_MAX);
        result = cw_select(builder, cw_is_nan(builder, sources[i]), canonical_nan, result);
    }
    return result;
}

/* min and max. */
static void lower_extreme(cw_ptx_lowering *self)
{
    float_operation operation = {
        .compute = compute_extreme, .source_count = 2, .op = (cw_op)self->variant};
    operation.flush = take_flush(self);
    operation.keeps_nan = take_for(self, CW_PTX_F32 | CW_PTX_HALVES, "NaN");
    if (self->type == CW_PTX_F32 && cw_ptx_operand_count(self) == 4) {
        operation.source_count = 3;
        operation.absolute = cw_ptx_take(self, "abs");
    } else if (take_for(self, CW_PTX_F32 | CW_PTX_HALVES, "xorsign")) {
        cw_ptx_require_one_of(self, "abs");
        operation.absolute = operation.xor_sign = true;
    }
    apply(self, &operation);
}

static void lower_copysign(cw_ptx_lowering *self)
{
    cw_value *sign = cw_ptx_source(self, 1);
    cw_ptx_result(self, cw_copy_sign(self->builder, cw_ptx_source(self, 2), sign));
}

static cw_value *is_subnormal(cw_builder *builder, cw_value *size)
{
    double least_normal = size->type == CW_F32 ? FLT_MIN : DBL_MIN;
    cw_value *small = cw_binary_float(builder, CW_OP_FLT, size, least_normal);
    return cw_binary(builder, CW_OP_AND, small, cw_binary_float(builder, CW_OP_FNE, size, 0));
}

static cw_value *test_property(cw_ptx_lowering *self, cw_value *size)
{
    enum { FINITE, INFINITE, NUMBER, NOT_A_NUMBER, SUBNORMAL };
    cw_builder *builder = self->builder;
    switch (cw_ptx_require_one_of(self, "finite infinite number notanumber subnormal normal")) {
    case FINITE: return cw_binary_float(builder, CW_OP_FLT, size, INFINITY);
    case INFINITE: return cw_binary_float(builder, CW_OP_FEQ, size, INFINITY);
    case NUMBER: return cw_binary(builder, CW_OP_FEQ, size, size);
    case NOT_A_NUMBER: return cw_is_nan(builder, size);
    case SUBNORMAL: return is_subnormal(builder, size);
    default: break;
    }
    /* PTX counts zero as normal. */
    cw_value *finite = cw_binary_float(builder, CW_OP_FLT, size, INFINITY);
    return cw_binary(builder, CW_OP_XOR, finite, is_subnormal(builder, size));
}

static void lower_testp(cw_ptx_lowering *self)
{
    cw_value *size = cw_unary(self->builder, CW_OP_FABS, cw_ptx_source(self, 1));
    cw_ptx_result(self, test_property(self, size));
}

const cw_ptx_row cw_ptx_float_instructions[] = {
    {"add", ARITHMETIC_TYPES, lower_arithmetic, CW_OP_FADD},
    {"sub", ARITHMETIC_TYPES, lower_arithmetic, CW_OP_FSUB},
    {"mul", ARITHMETIC_TYPES, lower_arithmetic, CW_OP_FMUL},
    {"fma", ARITHMETIC_TYPES, lower_arithmetic, CW_OP_FMA},
    {"mad", CW_PTX_FLOATS, lower_arithmetic, CW_OP_FMA},
    {"div", CW_PTX_FLOATS, lower_div, 0},
    {"abs", CW_PTX_FLOATS, lower_sign, CW_OP_FABS},
    {"neg", CW_PTX_FLOATS, lower_sign, CW_OP_FNEG},
    {"min", CW_PTX_FLOATS, lower_extreme, CW_OP_FMIN},
    {"max", CW_PTX_FLOATS, lower_extreme, CW_OP_FMAX},
    {"rcp", CW_PTX_FLOATS, lower_rcp, 0},
    {"sqrt", CW_PTX_FLOATS, lower_sqrt, 0},
    {"rsqrt", CW_PTX_FLOATS, lower_approximation, RSQRT},
    {"sin", CW_PTX_F32, lower_approximation, SIN},
    {"cos", CW_PTX_F32, lower_approximation, COS},
    {"lg2", CW_PTX_F32, lower_approximation, LG2},
    {"ex2", CW_PTX_F32, lower_approximation, EX2},
    {"tanh", CW_PTX_F32, lower_approximation, TANH},
    {"copysign", CW_PTX_FLOATS, lower_copysign, 0},
    {"testp", CW_PTX_FLOATS, lower_testp, 0},
    {0},
};

const cw_ptx_row cw_ptx_half_instructions[] = {
    {"add", CW_PTX_HALVES, lower_arithmetic, CW_OP_FADD},
    {"sub", CW_PTX_HALVES, lower_arithmetic, CW_OP_FSUB},
    {"mul", CW_PTX_HALVES, lower_arithmetic, CW_OP_FMUL},
    {"fma", CW_PTX_HALVES, lower_arithmetic, CW_OP_FMA},
    {"abs", CW_PTX_HALVES, lower_sign, CW_OP_FABS},
    {"neg", CW_PTX_HALVES, lower_sign, CW_OP_FNEG},
    {"min", CW_PTX_HALVES, lower_extreme, CW_OP_FMIN},
    {"max", CW_PTX_HALVES, lower_extreme, CW_OP_FMAX},
    {"ex2", CW_PTX_HALVES, lower_approximation, EX2},
    {"tanh", CW_PTX_HALVES, lower_approximation, TANH},
    {0},
};
