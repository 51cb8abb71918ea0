/* Each expansion, and the operation that it replaces, must agree with the host. */
#include <fenv.h>
#include <tgmath.h>

#include "ir/floats.h"
#include "passes/expand.h"
#include "samples.h"

typedef struct {
    cw_op op;
    cw_type type;
    cw_type source_type;
    uint32_t source_count;
    cw_attributes attributes;
    unsigned constant_sources; /* a bit for each that is the same in all samples */
    bool saturates_first;
} operation;

static sample samples[SAMPLE_COUNT];

static cw_value *build_operation(cw_builder *builder, cw_value *const *loaded, const void *context)
{
    const operation *self = context;
    cw_value *sources[SOURCE_COUNT];
    for (unsigned i = 0; i < SOURCE_COUNT; i++) {
        bool is_constant = (self->constant_sources >> i) & 1;
        sources[i] = is_constant ? cw_constant(builder, self->source_type, samples[0].sources[i])
                                 : loaded[i];
    }
    if (self->saturates_first) {
        sources[0] = cw_unary(builder, CW_OP_SATURATE, sources[0]);
    }
    return cw_build(builder, self->op, self->type, self->attributes, self->source_count, sources);
}

static void expand_completely(cw_function *function)
{
    cw_expand_operations(function, 0);
    CW_EACH_INSTRUCTION (instruction, cw_entry_of(function)) {
        assert_int_equal(instruction->attributes.rounding, CW_ROUND_NEAREST);
        assert_int_not_equal(instruction->op, CW_OP_PERMUTE_BYTES);
        assert_int_not_equal(instruction->op, CW_OP_DOT4);
    }
}

#define ARITHMETIC(op, a, b, c)          \
    ((op) == CW_OP_FADD   ? (a) + (b)    \
     : (op) == CW_OP_FSUB ? (a) - (b)    \
     : (op) == CW_OP_FMUL ? (a) * (b)    \
     : (op) == CW_OP_FDIV ? (a) / (b)    \
     : (op) == CW_OP_FMA  ? fma(a, b, c) \
                          : sqrt(a))

static double host_float(const operation *self, const volatile uint64_t *bits)
{
    bool is_narrow = self->type == CW_F32;
    if (self->op == CW_OP_S_TO_FLOAT) {
        int64_t integer = cw_sign_extend(bits[0], cw_type_bits(self->source_type));
        return is_narrow ? (float)integer : (double)integer;
    }
    if (self->op == CW_OP_U_TO_FLOAT) {
        /* Compilers build this from steps that can give -0 when rounding down. */
        return fabs(is_narrow ? (float)bits[0] : (double)bits[0]);
    }
    double a = number_of(self->source_type, bits[0]);
    double b = number_of(self->source_type, bits[1]);
    double c = number_of(self->source_type, bits[2]);
    if (self->saturates_first) {
        a = a > 0 ? fmin(a, 1.0) : 0;
    }
    if (self->op == CW_OP_FCONVERT) {
        return is_narrow ? (float)a : a;
    }
    return is_narrow ? ARITHMETIC(self->op, (float)a, (float)b, (float)c)
                     : ARITHMETIC(self->op, a, b, c);
}

static uint32_t host_permute(const uint64_t *sources)
{
    uint64_t bytes = sources[0] | sources[1] << 32;
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned choice = (sources[2] >> (4 * i)) & 15;
        uint32_t byte = (bytes >> (8 * (choice & 7))) & 255;
        result |= (choice < 8 ? byte : (byte >> 7) * 255) << (8 * i);
    }
    return result;
}

static uint32_t host_dot4(const uint64_t *sources, uint64_t signs)
{
    uint32_t sum = (uint32_t)sources[2];
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint8_t a = (uint8_t)(sources[0] >> shift);
        uint8_t b = (uint8_t)(sources[1] >> shift);
        sum += (signs & CW_DOT_FIRST_SIGNED ? (int8_t)a : a) *
               (signs & CW_DOT_SECOND_SIGNED ? (int8_t)b : b);
    }
    return sum;
}

static uint64_t host_result(const operation *self, const uint64_t *sources)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (self->op == CW_OP_PERMUTE_BYTES) {
        return host_permute(sources);
    }
    if (self->op == CW_OP_DOT4) {
        return host_dot4(sources, self->attributes.immediate);
    }
    fesetround(modes[self->attributes.rounding]);
    volatile double result = host_float(self, sources);
    fesetround(FE_TONEAREST);
    return bits_of(self->type, result);
}

static bool is_nan(cw_type type, uint64_t bits)
{
    return cw_type_is_float(type) && isnan(number_of(type, bits));
}

static void check_with(const operation *self, void (*pass)(cw_function *))
{
    run_samples((computation){self->source_type, build_operation, self, pass}, samples);
    for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        uint64_t expected = host_result(self, row->sources);
        if (row->result != expected &&
            !(is_nan(self->type, row->result) && is_nan(self->type, expected))) {
            print_error("%s, in rounding mode %d\n", pass ? "expanded" : "native",
                        self->attributes.rounding);
            fail_sample(cw_op_table[self->op].name, row, expected);
        }
    }
}

static void check(const operation *self)
{
    check_with(self, NULL);
    check_with(self, expand_completely);
}

static void check_directed_modes(operation self)
{
    for (cw_rounding rounding = CW_ROUND_ZERO; rounding <= CW_ROUND_UP; rounding++) {
        self.attributes.rounding = rounding;
        check(&self);
    }
}

static void fill(cw_type type)
{
    for (sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        for (unsigned i = 0; i < SOURCE_COUNT; i++) {
            row->sources[i] =
                cw_type_is_float(type) ? awkward_value(type) : awkward_integer(cw_type_bits(type));
        }
    }
}

static void fix_source(unsigned index, uint64_t bits)
{
    for (sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        row->sources[index] = bits;
    }
}

/* Chance alone seldom brings the last source near the product of the others, or near the first. */
static void relate_last_source(cw_type type, uint32_t count)
{
    for (sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        double near =
            number_of(type, row->sources[0]) * (count == 3 ? number_of(type, row->sources[1]) : 1);
        int spread = random_below(2) ? 1 : 2 * cw_float_precision(type);
        near = ldexp(random_below(2) ? near : -near, (int)random_below((2 * spread) + 1) - spread);
        row->sources[count - 1] = bits_of(type, near) ^ awkward_integer(1 + random_below(23));
    }
}

static void arithmetic_rounds_in_every_direction(void **state)
{
    (void)state;
    static const struct {
        cw_op op;
        uint32_t count;
    } cases[] = {{CW_OP_FADD, 2}, {CW_OP_FSUB, 2}, {CW_OP_FMUL, 2},
                 {CW_OP_FDIV, 2}, {CW_OP_FMA, 3},  {CW_OP_FSQRT, 1}};
    for (cw_type type = CW_F32; type <= CW_F64; type++) {
        for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
            operation self = {.op = cases[i].op,
                              .type = type,
                              .source_type = type,
                              .source_count = cases[i].count};
            fill(type);
            check_directed_modes(self);
            relate_last_source(type, self.source_count);
            check_directed_modes(self);
        }
    }
}

static void check_conversion(cw_op op, cw_type type, cw_type source_type)
{
    check_directed_modes(
        (operation){.op = op, .type = type, .source_type = source_type, .source_count = 1});
}

static void conversions_round_in_every_direction(void **state)
{
    (void)state;
    for (cw_type integer = CW_I32; integer <= CW_I64; integer++) {
        fill(integer);
        for (cw_type type = CW_F32; type <= CW_F64; type++) {
            check_conversion(CW_OP_S_TO_FLOAT, type, integer);
            check_conversion(CW_OP_U_TO_FLOAT, type, integer);
        }
    }
    fill(CW_F32);
    check_conversion(CW_OP_FCONVERT, CW_F64, CW_F32);
    fill(CW_F64);
    for (sample *row = samples; row < samples + SAMPLE_COUNT; row += 2) {
        row->sources[0] =
            bits_of(CW_F64, number_of(CW_F32, awkward_value(CW_F32))) ^ awkward_integer(29);
    }
    check_conversion(CW_OP_FCONVERT, CW_F32, CW_F64);
}

/* The first three meet the conditions of the short form, and the others just miss them. */
static void fma_of_a_saturated_value_rounds_exactly(void **state)
{
    (void)state;
    static const float constants[][2] = {
        {252, 12582913}, {-1.5F, 3},       {0x1p125F, 0x1p126F},  {-3, 3},
        {1000, 1.1F},    {252, -12582913}, {0x1p126F, 0x1.fp127F}};
    operation self = {CW_OP_FMA, CW_F32, CW_F32, 3, .constant_sources = 6, .saturates_first = true};
    fill(CW_F32);
    for (size_t i = 0; i < CW_COUNT_OF(constants); i++) {
        fix_source(1, bits_of(CW_F32, constants[i][0]));
        fix_source(2, bits_of(CW_F32, constants[i][1]));
        check_directed_modes(self);
    }
}

static void bytes_are_permuted(void **state)
{
    (void)state;
    operation self = {
        .op = CW_OP_PERMUTE_BYTES, .type = CW_I32, .source_type = CW_I32, .source_count = 3};
    fill(CW_I32);
    check(&self);
    static const uint32_t selectors[] = {0x3210, 0x7654, 0x0123, 0x5410, 0x6543,
                                         0x8880, 0xffff, 0xbba2, 0x4444, 0xabcd7531};
    self.constant_sources = 4;
    for (size_t i = 0; i < CW_COUNT_OF(selectors); i++) {
        fix_source(2, selectors[i]);
        check_with(&self, expand_completely);
    }
}

static void dot_products_take_either_sign(void **state)
{
    (void)state;
    operation self = {.op = CW_OP_DOT4, .type = CW_I32, .source_type = CW_I32, .source_count = 3};
    fill(CW_I32);
    for (; self.attributes.immediate < 4; self.attributes.immediate++) {
        check(&self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_rounds_in_every_direction),
        cmocka_unit_test(conversions_round_in_every_direction),
        cmocka_unit_test(fma_of_a_saturated_value_rounds_exactly),
        cmocka_unit_test(bytes_are_permuted),
        cmocka_unit_test(dot_products_take_either_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
