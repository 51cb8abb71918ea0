/* The small float formats, against a search through the values that each can hold. */
#include <math.h>

#include "ptx/formats.h"
#include "samples.h"

typedef struct {
    cw_ptx_type type;
    unsigned exponent_bits;
    unsigned fraction_bits;
    uint32_t top; /* the bits of infinity, or of the largest value if the format saturates */
    unsigned padding;
} format;

static const format f16 = {CW_PTX_F16, 5, 10, 0x7c00, 0};
static const format bf16 = {CW_PTX_BF16, 8, 7, 0x7f80, 0};
static const format tf32 = {CW_PTX_TF32, 8, 10, 0x3fc00, 13};
static const format e4m3 = {CW_PTX_E4M3X2, 4, 3, 0x7e, 0};
static const format e5m2 = {CW_PTX_E5M2X2, 5, 2, 0x7b, 0};

typedef struct {
    const format *format;
    cw_rounding rounding;
    cw_op conversion; /* to f32, if the source is not one */
} narrowing;

static sample samples[SAMPLE_COUNT];

static uint32_t sign_bit(const format *self)
{
    return 1U << (self->exponent_bits + self->fraction_bits);
}

/* Reads infinity as the power of two that would come next, which is how rounding treats it. */
static long double size_of(const format *self, uint32_t bits)
{
    int exponent = (int)(bits >> self->fraction_bits);
    uint64_t fraction = bits & cw_low_bits(self->fraction_bits);
    int bias = (1 << (self->exponent_bits - 1)) - 1;
    return ldexpl(exponent ? fraction + (1U << self->fraction_bits) : fraction,
                  CW_MAX(exponent, 1) - bias - (int)self->fraction_bits);
}

static long double decode(const format *self, uint64_t bits)
{
    uint32_t size = bits & (sign_bit(self) - 1);
    uint32_t infinity = cw_low_bits(self->exponent_bits) << self->fraction_bits;
    long double value = size_of(self, size);
    if (self == &e4m3 ? size > self->top : size >= infinity) {
        value = size == infinity ? INFINITY : NAN;
    }
    return bits & sign_bit(self) ? -value : value;
}

/* `rest` is what `value` lacks of the exact number. It only breaks ties. */
static uint64_t encode(const format *self, long double value, long double rest,
                       cw_rounding rounding)
{
    if (isnan(value)) {
        return (sign_bit(self) - 1) << self->padding;
    }
    bool negative = signbit(value);
    long double size = fabsl(value);
    uint32_t below = 0;
    for (uint32_t step = sign_bit(self); step > 0; step /= 2) {
        below += below + step < self->top && size_of(self, below + step) <= size ? step : 0;
    }
    bool away = size > size_of(self, below) && rounding == (negative ? CW_ROUND_DOWN : CW_ROUND_UP);
    if (rounding == CW_ROUND_NEAREST) {
        long double middle = (size_of(self, below) + size_of(self, below + 1)) / 2;
        bool breaks_away = rest == 0 ? below & 1 : (rest < 0) == negative;
        away = size > middle || (size == middle && breaks_away);
    }
    return ((negative ? sign_bit(self) : 0) + below + (away || isinf(size))) << self->padding;
}

static void expect(const format *self, const sample *row, uint64_t expected)
{
    if (row->result != expected) {
        fail_sample(cw_ptx_type_name(self->type), row, expected);
    }
}

static cw_value *build_widening(cw_builder *builder, cw_value *const *sources, const void *context)
{
    return cw_ptx_widen(builder, ((const format *)context)->type, sources[0]);
}

static void check_widening(const format *self, cw_type type)
{
    for (uint32_t first = 0; first < 2 * sign_bit(self); first += SAMPLE_COUNT) {
        for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
            samples[i].sources[0] = (first + i) % (2 * sign_bit(self));
        }
        run_samples((computation){type, build_widening, self, NULL}, samples);
        for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
            double exact = (double)decode(self, row->sources[0]);
            if (!isnan(exact) || !isnan(number_of(CW_F32, row->result))) {
                expect(self, row, bits_of(CW_F32, exact));
            }
        }
    }
}

static void every_value_widens_exactly(void **state)
{
    (void)state;
    check_widening(&f16, CW_I16);
    check_widening(&bf16, CW_I16);
    check_widening(&e4m3, CW_I8);
    check_widening(&e5m2, CW_I8);
}

static cw_value *build_narrowing(cw_builder *builder, cw_value *const *sources, const void *context)
{
    const narrowing *self = context;
    cw_value *value = sources[0];
    if (value->type != CW_F32) {
        value = cw_ptx_convert_to_odd(builder, self->conversion, value);
    }
    return cw_ptx_narrow(builder, self->format->type, value, self->rounding);
}

/* Half of the floats lie on, or very near, a value of the format or a tie between two. */
static uint64_t source_for(const format *self, cw_type type)
{
    if (!cw_type_is_float(type)) {
        return awkward_integer(cw_type_bits(type));
    }
    if (random_below(2)) {
        return awkward_value(type);
    }
    uint32_t bits = awkward_float(self->exponent_bits, self->fraction_bits) & (sign_bit(self) - 1);
    double size = (double)(size_of(self, bits) + size_of(self, bits + random_below(2))) / 2;
    uint64_t near = bits_of(type, random_below(2) ? size : -size);
    return (near + random_below(3) - 1) & cw_low_bits(cw_type_bits(type));
}

static long double exact_source(const narrowing *self, cw_type type, uint64_t bits)
{
    if (cw_type_is_float(type)) {
        return number_of(type, bits);
    }
    return self->conversion == CW_OP_S_TO_FLOAT ? (long double)(int64_t)bits : (long double)bits;
}

static void check_narrowing(narrowing self, cw_type type)
{
    for (sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        row->sources[0] = source_for(self.format, type);
    }
    run_samples((computation){type, build_narrowing, &self, NULL}, samples);
    for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        long double exact = exact_source(&self, type, row->sources[0]);
        expect(self.format, row, encode(self.format, exact, 0, self.rounding));
    }
}

static void narrowing_rounds_once(void **state)
{
    (void)state;
    for (cw_rounding rounding = CW_ROUND_NEAREST; rounding <= CW_ROUND_UP; rounding++) {
        for (cw_type type = CW_F32; type <= CW_F64; type++) {
            check_narrowing((narrowing){&f16, rounding, CW_OP_FCONVERT}, type);
            check_narrowing((narrowing){&bf16, rounding, CW_OP_FCONVERT}, type);
        }
        check_narrowing((narrowing){&bf16, rounding, CW_OP_S_TO_FLOAT}, CW_I64);
        check_narrowing((narrowing){&bf16, rounding, CW_OP_U_TO_FLOAT}, CW_I64);
    }
    check_narrowing((narrowing){.format = &tf32}, CW_F32);
    check_narrowing((narrowing){.format = &tf32, .rounding = CW_ROUND_ZERO}, CW_F32);
    check_narrowing((narrowing){.format = &e4m3}, CW_F32);
    check_narrowing((narrowing){.format = &e5m2}, CW_F32);
}

static cw_value *build_fma(cw_builder *builder, cw_value *const *sources, const void *context)
{
    cw_ptx_type type = ((const format *)context)->type;
    cw_value *wide[SOURCE_COUNT];
    for (unsigned i = 0; i < SOURCE_COUNT; i++) {
        wide[i] = cw_ptx_widen(builder, type, sources[i]);
    }
    return cw_ptx_narrow(builder, type, cw_ptx_fma_to_odd(builder, type, wide), CW_ROUND_NEAREST);
}

/* Makes the product close to half the last place of c, so that the sum is close to a tie. */
static void aim_at_tie(const format *self, uint64_t *sources)
{
    uint32_t c = sources[2] & (sign_bit(self) - 1);
    long double half_place = (size_of(self, c + 1) - size_of(self, c)) / 2;
    sources[1] = encode(self, half_place / decode(self, sources[0]), 0, CW_ROUND_NEAREST);
}

static void check_fma(const format *self)
{
    for (sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        for (unsigned i = 0; i < SOURCE_COUNT; i++) {
            row->sources[i] = awkward_float(self->exponent_bits, self->fraction_bits);
        }
        if (random_below(2)) {
            aim_at_tie(self, row->sources);
        }
    }
    run_samples((computation){CW_I16, build_fma, self, NULL}, samples);
    for (const sample *row = samples; row < samples + SAMPLE_COUNT; row++) {
        long double product = decode(self, row->sources[0]) * decode(self, row->sources[1]);
        long double c = decode(self, row->sources[2]);
        long double sum = product + c;
        long double rest = fabsl(c) < fabsl(product) ? c - (sum - product) : product - (sum - c);
        expect(self, row, encode(self, sum, rest, CW_ROUND_NEAREST));
    }
}

static void fma_rounds_once(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 4; round++) {
        check_fma(&f16);
        check_fma(&bf16);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_widens_exactly),
        cmocka_unit_test(narrowing_rounds_once),
        cmocka_unit_test(fma_rounds_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
