#include "ptx/fragments.h"

#include "ir/floats.h"
#include "ptx/formats.h"

enum { WORD_BITS = 32, ACCUMULATOR_RUN = 2, MAX_SUMS = 8, MAX_FACTORS = 4, MAX_BANDS = 4 };

cw_ptx_type cw_ptx_fragment_register_type(const cw_ptx_fragment *fragment)
{
    return fragment->element.bits > WORD_BITS ? CW_PTX_B64 : CW_PTX_B32;
}

static unsigned per_register(const cw_ptx_fragment *fragment)
{
    return CW_MAX(WORD_BITS / fragment->element.bits, 1);
}

unsigned cw_ptx_fragment_register_count(const cw_ptx_fragment *fragment)
{
    return fragment->rows * fragment->columns / CW_WARP_SIZE / per_register(fragment);
}

static unsigned run_length(const cw_ptx_fragment *fragment)
{
    return fragment->role == CW_PTX_ACCUMULATOR ? ACCUMULATOR_RUN : per_register(fragment);
}

unsigned cw_ptx_tiles_down(const cw_ptx_fragment *fragment)
{
    return fragment->rows / CW_PTX_TILE_ROWS;
}

unsigned cw_ptx_tiles_across(const cw_ptx_fragment *fragment)
{
    return fragment->columns / (CW_PTX_ROW_LANES * run_length(fragment));
}

/* Tiles go down the matrix and then across, which for the transposed B is the other way round. */
static unsigned tile_number(const cw_ptx_fragment *fragment, unsigned down, unsigned across)
{
    return fragment->role == CW_PTX_MATRIX_B ? down * cw_ptx_tiles_across(fragment) + across
                                             : across * cw_ptx_tiles_down(fragment) + down;
}

static cw_value *row_in_tile(cw_builder *builder)
{
    return cw_binary_constant(builder, CW_OP_SHR_U, cw_this_lane(builder), 2);
}

static cw_value *run_in_row(cw_builder *builder)
{
    return cw_binary_constant(builder, CW_OP_AND, cw_this_lane(builder), CW_PTX_ROW_LANES - 1);
}

static cw_value *scale_and_add(cw_builder *builder, cw_value *value, unsigned scale, unsigned term)
{
    value = cw_binary_constant(builder, CW_OP_MUL, value, scale);
    return cw_binary_constant(builder, CW_OP_ADD, value, term);
}

cw_ptx_matrix_place cw_ptx_fragment_place(cw_builder *builder, const cw_ptx_fragment *fragment,
                                          unsigned register_index)
{
    unsigned run = run_length(fragment);
    unsigned element = register_index * per_register(fragment);
    unsigned tile = element / run;
    bool is_b = fragment->role == CW_PTX_MATRIX_B;
    unsigned down =
        is_b ? tile / cw_ptx_tiles_across(fragment) : tile % cw_ptx_tiles_down(fragment);
    unsigned across =
        is_b ? tile % cw_ptx_tiles_across(fragment) : tile / cw_ptx_tiles_down(fragment);
    cw_value *row = scale_and_add(builder, row_in_tile(builder), 1, down * CW_PTX_TILE_ROWS);
    return (cw_ptx_matrix_place){row,
                                 scale_and_add(builder, run_in_row(builder), run,
                                               across * CW_PTX_ROW_LANES * run + element % run)};
}

cw_value *cw_ptx_from_lane(cw_builder *builder, cw_value *value, cw_value *lane)
{
    cw_value *all = cw_constant(builder, CW_I32, UINT32_MAX);
    cw_value *bits = cw_bits_of(builder, value);
    cw_value *result = cw_resize(builder, CW_I32, bits, false);
    result = cw_ternary(builder, CW_OP_SHUFFLE, all, result, lane);
    if (bits->type == CW_I64) {
        cw_value *high = cw_binary_constant(builder, CW_OP_SHR_U, bits, WORD_BITS);
        high =
            cw_ternary(builder, CW_OP_SHUFFLE, all, cw_resize(builder, CW_I32, high, false), lane);
        result = cw_ptx_join_elements(builder, CW_PTX_F32X2, (cw_value *[]){result, high});
    }
    return cw_bitcast(builder, value->type, result);
}

static cw_value *unpack_float(cw_builder *builder, cw_ptx_matrix_element element, cw_value *bits,
                              unsigned index)
{
    enum { TF32_MASK = -(1 << 13) };
    if (element.float_type == CW_PTX_TF32) {
        bits = cw_binary_constant(builder, CW_OP_AND, bits, (uint32_t)TF32_MASK);
    }
    if (element.bits >= WORD_BITS) {
        return cw_bitcast(builder, element.bits == WORD_BITS ? CW_F32 : CW_F64, bits);
    }
    bits = cw_binary_constant(builder, CW_OP_SHR_U, bits, (uint64_t)index * element.bits);
    bits = cw_resize(builder, cw_integer_type(element.bits), bits, false);
    return cw_ptx_widen(builder, element.float_type, bits);
}

/* The even or the odd nibbles of a word, as bytes. */
static cw_value *unpack_nibbles(cw_builder *builder, bool is_signed, cw_value *word, unsigned index)
{
    word = cw_binary_constant(builder, CW_OP_SHR_U, word, index ? 4 : 0);
    word = cw_binary_constant(builder, CW_OP_AND, word, 0x0f0f0f0f);
    if (!is_signed) {
        return word;
    }
    cw_value *signs = cw_binary_constant(builder, CW_OP_AND, word, 0x08080808);
    return cw_binary(builder, CW_OP_OR, word, cw_binary_constant(builder, CW_OP_MUL, signs, 0x1e));
}

/* A factor is what one step of the product takes: a float, four bytes or 32 bits. */
static unsigned factors_per_register(const cw_ptx_fragment *fragment)
{
    if (fragment->element.float_type) {
        return per_register(fragment);
    }
    return fragment->element.bits == 4 ? 2 : 1;
}

static cw_value *unpack_factor(cw_builder *builder, cw_ptx_matrix_element element, cw_value *bits,
                               unsigned index)
{
    if (element.float_type) {
        return unpack_float(builder, element, bits, index);
    }
    return element.bits == 4 ? unpack_nibbles(builder, element.is_signed, bits, index) : bits;
}

typedef struct {
    cw_builder *builder;
    cw_ptx_product_mode mode;
    const cw_ptx_fragment *a, *b, *d;
    cw_value *sums[MAX_SUMS]; /* this lane's elements of d */
} product;

static cw_value *add_term(const product *self, cw_value *sum, cw_value *a, cw_value *b)
{
    cw_builder *builder = self->builder;
    cw_value *sources[] = {a, b, sum};
    if (self->a->element.float_type) {
        cw_attributes attributes = {.rounding = self->mode.rounding};
        return cw_build(builder, CW_OP_FMA, sum->type, attributes, 3, sources);
    }
    if (self->a->element.bits == 1) {
        cw_value *bits = cw_binary(builder, self->mode.on_bits, a, b);
        return cw_binary(builder, CW_OP_ADD, sum, cw_unary(builder, CW_OP_POPCOUNT, bits));
    }
    cw_attributes attributes = {.immediate =
                                    (self->a->element.is_signed ? CW_DOT_FIRST_SIGNED : 0) |
                                    (self->b->element.is_signed ? CW_DOT_SECOND_SIGNED : 0)};
    return cw_build(builder, CW_OP_DOT4, CW_I32, attributes, 3, sources);
}

/* One factor of each tile in a column of tiles, as this lane holds it. */
typedef struct {
    cw_value *tiles[MAX_BANDS];
} factor_set;

static factor_set unpack_tiles(cw_builder *builder, const cw_ptx_fragment *fragment,
                               unsigned across, unsigned index)
{
    factor_set result = {0};
    for (unsigned down = 0; down < cw_ptx_tiles_down(fragment); down++) {
        cw_value *bits = fragment->registers[tile_number(fragment, down, across)];
        result.tiles[down] = unpack_factor(builder, fragment->element, bits, index);
    }
    return result;
}

/* The lane that holds that run of the row numbered as one of this lane's two columns. */
static cw_value *owner_of_column(cw_builder *builder, unsigned column, unsigned run)
{
    return scale_and_add(builder, run_in_row(builder), ACCUMULATOR_RUN * CW_PTX_ROW_LANES,
                         column * CW_PTX_ROW_LANES + run);
}

/* Adds the outer product of the factors that the lanes with that run hold. */
static void add_outer_product(product *self, const factor_set *a, const factor_set *b, unsigned run)
{
    cw_builder *builder = self->builder;
    cw_value *owner = scale_and_add(builder, row_in_tile(builder), CW_PTX_ROW_LANES, run);
    cw_value *lefts[MAX_BANDS];
    unsigned band_count = cw_ptx_tiles_down(self->a);
    for (unsigned down = 0; down < band_count; down++) {
        lefts[down] = cw_ptx_from_lane(builder, a->tiles[down], owner);
    }
    for (unsigned across = 0; across < cw_ptx_tiles_down(self->b); across++) {
        for (unsigned column = 0; column < ACCUMULATOR_RUN; column++) {
            owner = owner_of_column(builder, column, run);
            cw_value *right = cw_ptx_from_lane(builder, b->tiles[across], owner);
            for (unsigned down = 0; down < band_count; down++) {
                unsigned index = tile_number(self->d, down, across) * ACCUMULATOR_RUN + column;
                self->sums[index] = add_term(self, self->sums[index], lefts[down], right);
            }
        }
    }
}

static void add_tile_products(product *self, unsigned across)
{
    factor_set a[MAX_FACTORS];
    factor_set b[MAX_FACTORS];
    unsigned count = factors_per_register(self->a);
    for (unsigned i = 0; i < count; i++) {
        a[i] = unpack_tiles(self->builder, self->a, across, i);
        b[i] = unpack_tiles(self->builder, self->b, across, i);
    }
    for (unsigned run = 0; run < CW_PTX_ROW_LANES; run++) {
        for (unsigned i = 0; i < count; i++) {
            add_outer_product(self, &a[i], &b[i], run);
        }
    }
}

static cw_value *add_saturating(cw_builder *builder, cw_value *a, cw_value *b)
{
    cw_value *sum = cw_binary(builder, CW_OP_ADD, cw_resize(builder, CW_I64, a, true),
                              cw_resize(builder, CW_I64, b, true));
    sum = cw_binary_constant(builder, CW_OP_MIN_S, sum, INT32_MAX);
    sum = cw_binary_constant(builder, CW_OP_MAX_S, sum, (uint64_t)INT32_MIN);
    return cw_resize(builder, CW_I32, sum, false);
}

static cw_value *pack_sums(cw_builder *builder, const cw_ptx_fragment *d, cw_value *const *sums)
{
    if (d->element.float_type != CW_PTX_F16) {
        return cw_bits_of(builder, sums[0]);
    }
    cw_value *halves[2];
    for (unsigned i = 0; i < 2; i++) {
        halves[i] = cw_ptx_narrow(builder, CW_PTX_F16, sums[i], CW_ROUND_NEAREST);
    }
    return cw_ptx_join_elements(builder, CW_PTX_F16X2, halves);
}

void cw_ptx_multiply_fragments(cw_builder *builder, cw_ptx_product_mode mode,
                               const cw_ptx_fragment *a, const cw_ptx_fragment *b,
                               const cw_ptx_fragment *c, cw_ptx_fragment *d)
{
    product self = {builder, mode, a, b, d, {0}};
    for (unsigned i = 0; i < c->rows * c->columns / CW_WARP_SIZE; i++) {
        cw_value *bits = c->registers[i / per_register(c)];
        /* The terms alone cannot overflow, so c is added last if the sum saturates. */
        self.sums[i] = mode.saturates
                           ? cw_constant(builder, CW_I32, 0)
                           : unpack_factor(builder, c->element, bits, i % per_register(c));
    }
    for (unsigned across = 0; across < cw_ptx_tiles_across(a); across++) {
        add_tile_products(&self, across);
    }
    for (unsigned i = 0; i < cw_ptx_fragment_register_count(d); i++) {
        cw_value *sum = pack_sums(builder, d, &self.sums[(size_t)i * per_register(d)]);
        d->registers[i] = mode.saturates ? add_saturating(builder, sum, c->registers[i]) : sum;
    }
}

cw_value *cw_ptx_transpose_tile(cw_builder *builder, cw_value *tile)
{
    cw_value *row = row_in_tile(builder);
    cw_value *run = cw_binary_constant(builder, CW_OP_SHR_U, row, 1);
    cw_value *shift = scale_and_add(builder, cw_binary_constant(builder, CW_OP_AND, row, 1), 16, 0);
    cw_value *halves[2];
    for (unsigned i = 0; i < 2; i++) {
        cw_value *owner = cw_binary(builder, CW_OP_ADD, owner_of_column(builder, i, 0), run);
        cw_value *pair = cw_ptx_from_lane(builder, tile, owner);
        halves[i] = cw_resize(builder, CW_I16, cw_binary(builder, CW_OP_SHR_U, pair, shift), false);
    }
    return cw_ptx_join_elements(builder, CW_PTX_U16X2, halves);
}

cw_value *cw_ptx_load_tile(cw_builder *builder, cw_value *address, unsigned first_lane)
{
    cw_value *owner = scale_and_add(builder, row_in_tile(builder), 1, first_lane);
    cw_value *row = cw_ptx_from_lane(builder, address, owner);
    cw_value *offset = scale_and_add(builder, run_in_row(builder), sizeof(uint32_t), 0);
    return cw_load(builder, CW_SPACE_SHARED, CW_I32, cw_binary(builder, CW_OP_ADD, row, offset));
}
