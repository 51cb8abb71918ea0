/* The matrix instructions of a warp: wmma, mma, ldmatrix and movmatrix (ISA 9.7.14). */
#include "ptx/fragments.h"
#include "ptx/state.h"

static const char element_names[] = "f16 bf16 tf32 f32 f64 e4m3 e5m2 s32 s8 u8 s4 u4 b1";
static const struct {
    cw_ptx_type float_type;
    bool is_signed;
} elements[] = {
    [CW_ELEMENT_F16] = {CW_PTX_F16, true},
    [CW_ELEMENT_BF16] = {CW_PTX_BF16, true},
    [CW_ELEMENT_TF32] = {CW_PTX_TF32, true},
    [CW_ELEMENT_F32] = {CW_PTX_F32, true},
    [CW_ELEMENT_F64] = {CW_PTX_F64, true},
    [CW_ELEMENT_E4M3] = {CW_PTX_E4M3X2, true},
    [CW_ELEMENT_E5M2] = {CW_PTX_E5M2X2, true},
    [CW_ELEMENT_S32] = {0, true},
    [CW_ELEMENT_S8] = {0, true},
    [CW_ELEMENT_U8] = {0, false},
    [CW_ELEMENT_S4] = {0, true},
    [CW_ELEMENT_U4] = {0, false},
    [CW_ELEMENT_B1] = {0, false},
};

/* Sets of element kinds. A and B must come from one set. */
enum {
    HALVES = 1 << CW_ELEMENT_F16,
    BRAINS = 1 << CW_ELEMENT_BF16,
    TENSORS = 1 << CW_ELEMENT_TF32,
    SINGLES = 1 << CW_ELEMENT_F32,
    DOUBLES = 1 << CW_ELEMENT_F64,
    QUARTERS = 1 << CW_ELEMENT_E4M3 | 1 << CW_ELEMENT_E5M2,
    WORDS = 1 << CW_ELEMENT_S32,
    BYTES = 1 << CW_ELEMENT_S8 | 1 << CW_ELEMENT_U8,
    NIBBLES = 1 << CW_ELEMENT_S4 | 1 << CW_ELEMENT_U4,
    BITS = 1 << CW_ELEMENT_B1,
};

static const struct {
    unsigned factors, sums;
} families[] = {
    {HALVES, HALVES | SINGLES}, {QUARTERS, HALVES | SINGLES},
    {BRAINS, SINGLES},          {TENSORS, SINGLES},
    {DOUBLES, DOUBLES},         {BYTES, WORDS},
    {NIBBLES, WORDS},           {BITS, WORDS},
};

typedef struct {
    const char *name;
    unsigned m, n, k;
    unsigned factors;
} shape;

static const shape wmma_shapes[] = {
    {"m16n16k16", 16, 16, 16, HALVES | BRAINS | BYTES},
    {"m8n32k16", 8, 32, 16, HALVES | BRAINS | BYTES},
    {"m32n8k16", 32, 8, 16, HALVES | BRAINS | BYTES},
    {"m16n16k8", 16, 16, 8, TENSORS},
    {"m8n8k4", 8, 8, 4, DOUBLES},
    {"m8n8k32", 8, 8, 32, NIBBLES},
    {"m8n8k128", 8, 8, 128, BITS},
    {0},
};

static const shape mma_shapes[] = {
    {"m8n8k4", 8, 8, 4, DOUBLES},
    {"m8n8k16", 8, 8, 16, BYTES},
    {"m8n8k32", 8, 8, 32, NIBBLES},
    {"m8n8k128", 8, 8, 128, BITS},
    {"m16n8k4", 16, 8, 4, TENSORS | DOUBLES},
    {"m16n8k8", 16, 8, 8, HALVES | BRAINS | TENSORS | DOUBLES},
    {"m16n8k16", 16, 8, 16, HALVES | BRAINS | DOUBLES | BYTES | QUARTERS},
    {"m16n8k32", 16, 8, 32, BYTES | NIBBLES | QUARTERS},
    {"m16n8k64", 16, 8, 64, NIBBLES},
    {"m16n8k128", 16, 8, 128, BITS},
    {"m16n8k256", 16, 8, 256, BITS},
    {0},
};

static const shape sparse_shapes[] = {
    {"m16n8k8", 16, 8, 8, TENSORS},
    {"m16n8k16", 16, 8, 16, HALVES | BRAINS | TENSORS},
    {"m16n8k32", 16, 8, 32, HALVES | BRAINS | BYTES},
    {"m16n8k64", 16, 8, 64, BYTES | NIBBLES | QUARTERS},
    {"m16n8k128", 16, 8, 128, NIBBLES},
    {0},
};

static const shape *take_shape(cw_ptx_lowering *self, const shape *shapes)
{
    for (const shape *each = shapes; each->name; each++) {
        if (cw_ptx_take(self, each->name)) {
            return each;
        }
    }
    cw_ptx_fail(self, CW_INVALID_PTX, "it needs a shape, such as .%s", shapes->name);
    return shapes;
}

static cw_matrix_element take_element(cw_ptx_lowering *self)
{
    return (cw_matrix_element)cw_ptx_require_one_of(self, element_names);
}

/* Whether the shape has a product with these sets of kinds. It fails if not. */
static bool check_kinds(cw_ptx_lowering *self, const shape *size, unsigned factors, unsigned sums)
{
    for (size_t i = 0; i < CW_COUNT_OF(families); i++) {
        unsigned allowed = families[i].factors & size->factors;
        if (allowed && !(factors & ~allowed) && !(sums & ~families[i].sums)) {
            return true;
        }
    }
    cw_ptx_fail(self, CW_INVALID_PTX, "the shape .%s does not take such elements", size->name);
    return false;
}

static cw_ptx_fragment fragment_of(const shape *size, cw_ptx_matrix_role role,
                                   cw_matrix_element kind)
{
    return (cw_ptx_fragment){.role = role,
                             .element = {cw_element_bits(kind), elements[kind].float_type,
                                         elements[kind].is_signed, kind},
                             .rows = role == CW_PTX_MATRIX_B ? size->n : size->m,
                             .columns = role == CW_PTX_ACCUMULATOR ? size->n : size->k};
}

/* wmma has eight registers for f16 factors of any shape. We fill the spare ones with copies. */
static unsigned operand_length(const cw_ptx_lowering *self, const cw_ptx_fragment *fragment)
{
    bool is_padded = cw_ptx_word_is(self->instruction->opcode, "wmma") &&
                     fragment->role != CW_PTX_ACCUMULATOR &&
                     fragment->element.float_type == CW_PTX_F16;
    return is_padded ? CW_PTX_MAX_FRAGMENT_REGISTERS : cw_ptx_fragment_register_count(fragment);
}

static bool read_fragment(cw_ptx_lowering *self, uint32_t index, cw_ptx_fragment *fragment)
{
    const cw_ptx_operand *operands = cw_ptx_elements(self, index, operand_length(self, fragment));
    for (unsigned i = 0; operands && i < cw_ptx_fragment_register_count(fragment); i++) {
        fragment->registers[i] =
            cw_ptx_read(self, &operands[i], cw_ptx_fragment_register_type(fragment));
    }
    return operands != NULL;
}

static void write_fragment(cw_ptx_lowering *self, const cw_ptx_fragment *fragment)
{
    unsigned length = operand_length(self, fragment);
    const cw_ptx_operand *operands = cw_ptx_elements(self, 0, length);
    for (unsigned i = 0; operands && i < length; i++) {
        cw_ptx_write(self, &operands[i],
                     fragment->registers[i % cw_ptx_fragment_register_count(fragment)]);
    }
}

static void take_warp_modifiers(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "sync");
    cw_ptx_take(self, "aligned");
}

static bool has_unit(const cw_ptx_lowering *self)
{
    return self->function->program->has_matrix_unit;
}

static cw_ptx_product_mode take_mode(cw_ptx_lowering *self, cw_matrix_element factor)
{

    cw_ptx_product_mode mode = {.rounding = CW_ROUND_NEAREST};
    if (factor == CW_ELEMENT_B1) {
        mode.on_bits = cw_ptx_require_one_of(self, "and xor") ? CW_OP_XOR : CW_OP_AND;
        cw_ptx_require_one_of(self, "popc");
    } else if (factor == CW_ELEMENT_F64) {
        mode.rounding = cw_ptx_take_rounding(self, false);
    } else if (!elements[factor].float_type) {
        mode.saturates = cw_ptx_take(self, "satfinite");
    }
    return mode;
}

typedef struct {
    cw_matrix_element d, a, b, c;
} product_kinds;

/* The types come in the order d, a, b, c. wmma leaves out a and b if they are f16. */
static product_kinds take_kinds(cw_ptx_lowering *self, bool may_omit_factors)
{
    product_kinds kinds = {.d = take_element(self)};
    kinds.a = take_element(self);
    int third =
        may_omit_factors ? cw_ptx_take_one_of(self, element_names) : (int)take_element(self);
    if (third < 0) {
        return (product_kinds){kinds.d, CW_ELEMENT_F16, CW_ELEMENT_F16, kinds.a};
    }
    kinds.b = (cw_matrix_element)third;
    kinds.c = take_element(self);
    return kinds;
}

static bool read_sparse_fragment(cw_ptx_lowering *self, cw_ptx_fragment *fragment)
{
    fragment->columns /= 2;
    uint64_t selector = cw_ptx_literal(self, 5);
    if (selector >= cw_ptx_selector_count(fragment)) {
        cw_ptx_fail(self, CW_INVALID_PTX, "its selector must be below %u",
                    cw_ptx_selector_count(fragment));
    } else if (read_fragment(self, 1, fragment)) {
        *fragment = cw_ptx_fill_in_zeros(self->builder, fragment,
                                         cw_ptx_source_as(self, 4, CW_PTX_B32), (unsigned)selector);
        return true;
    }
    return false;
}

static void lower_product(cw_ptx_lowering *self, const shape *size, product_kinds kinds,
                          bool is_sparse)
{
    cw_ptx_product_mode mode = take_mode(self, kinds.a);
    if (!check_kinds(self, size, 1U << kinds.a | 1U << kinds.b, 1U << kinds.c | 1U << kinds.d)) {
        return;
    }
    cw_ptx_fragment a = fragment_of(size, CW_PTX_MATRIX_A, kinds.a);
    cw_ptx_fragment b = fragment_of(size, CW_PTX_MATRIX_B, kinds.b);
    cw_ptx_fragment c = fragment_of(size, CW_PTX_ACCUMULATOR, kinds.c);
    cw_ptx_fragment d = fragment_of(size, CW_PTX_ACCUMULATOR, kinds.d);
    bool has_a = is_sparse ? read_sparse_fragment(self, &a) : read_fragment(self, 1, &a);
    if (has_a && read_fragment(self, 2, &b) && read_fragment(self, 3, &c)) {
        if (!has_unit(self) || !cw_ptx_multiply_in_unit(self->builder, mode, &a, &b, &c, &d)) {
            cw_ptx_multiply_fragments(self->builder, mode, &a, &b, &c, &d);
        }
        write_fragment(self, &d);
    }
}

static bool read_words(cw_ptx_lowering *self, uint32_t index, uint32_t count, cw_value **words)
{
    const cw_ptx_operand *operands = cw_ptx_elements(self, index, count);
    for (uint32_t i = 0; operands && i < count; i++) {
        words[i] = cw_ptx_read(self, &operands[i], CW_PTX_B32);
    }
    return operands != NULL;
}

static void lower_quad_product(cw_ptx_lowering *self, product_kinds kinds)
{
    cw_ptx_quad_product product = {.is_c_half = kinds.c == CW_ELEMENT_F16,
                                   .is_d_half = kinds.d == CW_ELEMENT_F16};
    product.is_a_by_column = cw_ptx_require_one_of(self, "row col");
    product.is_b_by_column = cw_ptx_require_one_of(self, "row col");
    if (kinds.b != CW_ELEMENT_F16 || (kinds.d != CW_ELEMENT_F16 && kinds.d != CW_ELEMENT_F32) ||
        (kinds.c != CW_ELEMENT_F16 && (kinds.c != CW_ELEMENT_F32 || kinds.d != CW_ELEMENT_F32))) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the shape .m8n8k4 does not take such elements");
        return;
    }
    uint32_t count = product.is_d_half ? 4 : 8;
    const cw_ptx_operand *results = cw_ptx_elements(self, 0, count);
    if (results && read_words(self, 1, 2, product.a) && read_words(self, 2, 2, product.b) &&
        read_words(self, 3, product.is_c_half ? 4 : 8, product.c)) {
        cw_ptx_multiply_in_quads(self->builder, &product);
        for (uint32_t i = 0; i < count; i++) {
            cw_ptx_write(self, &results[i], product.d[i]);
        }
    }
}

static void lower_mma(cw_ptx_lowering *self)
{
    take_warp_modifiers(self);
    bool is_sparse = cw_ptx_take_one_of(self, "sp sp::ordered_metadata") >= 0;
    const shape *size = take_shape(self, is_sparse ? sparse_shapes : mma_shapes);
    product_kinds kinds = take_kinds(self, false);
    if (size->k == 4 && size->m == 8 && kinds.a == CW_ELEMENT_F16) {
        lower_quad_product(self, kinds);
        return;
    }
    if (cw_ptx_require_one_of(self, "row col") != 0 || !cw_ptx_take(self, "col")) {
        cw_ptx_fail(self, CW_INVALID_PTX, "its layouts must be .row.col");
    }
    lower_product(self, size, kinds, is_sparse);
}

/* A matrix in memory, as seen from a fragment. */
typedef struct {
    cw_ptx_fragment fragment;
    bool is_transposed; /* so that a register's elements are a stride apart */
    cw_ptx_address start;
    cw_value *stride;
} storage;

static bool take_storage(cw_ptx_lowering *self, const shape *size, cw_ptx_matrix_role role,
                         uint32_t address_index, storage *result)
{
    cw_matrix_element kind = take_element(self);
    bool is_sum = role == CW_PTX_ACCUMULATOR;
    if (!check_kinds(self, size, is_sum ? 0 : 1U << kind, is_sum ? 1U << kind : 0)) {
        return false;
    }
    cw_ptx_fragment fragment = fragment_of(size, role, kind);
    bool is_transposed = cw_ptx_require_one_of(self, "row col") != (role == CW_PTX_MATRIX_B);
    if (is_transposed && fragment.element.bits < 8) {
        cw_ptx_fail(self, CW_INVALID_PTX, "with such small elements, A is .row and B is .col");
        return false;
    }
    cw_ptx_address start = cw_ptx_address_at(self, address_index, cw_ptx_take_space(self));
    if (start.space == CW_SPACE_CONSTANT || start.space > CW_SPACE_SHARED) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the matrix must be in global or shared memory");
    }
    cw_value *stride =
        cw_ptx_operand_count(self) > 2
            ? cw_ptx_source_as(self, 2, CW_PTX_U32)
            : cw_constant(self->builder, CW_I32, is_transposed ? fragment.rows : fragment.columns);
    *result = (storage){fragment, is_transposed, start, stride};
    return true;
}

/* How many accesses a register takes. */
static unsigned piece_count(const storage *matrix)
{
    return matrix->is_transposed ? CW_MAX(32 / matrix->fragment.element.bits, 1) : 1;
}

static unsigned piece_bits(const storage *matrix)
{
    return cw_ptx_type_bits(cw_ptx_fragment_register_type(&matrix->fragment)) / piece_count(matrix);
}

static cw_value *piece_address(cw_builder *builder, const storage *matrix, unsigned register_index,
                               unsigned piece)
{
    cw_type type = matrix->start.value->type;
    cw_ptx_matrix_place place = cw_ptx_fragment_place(builder, &matrix->fragment, register_index);
    cw_value *column = cw_binary_constant(builder, CW_OP_ADD, place.column, piece);
    cw_value *line = cw_resize(builder, type, matrix->is_transposed ? column : place.row, false);
    cw_value *along = cw_resize(builder, type, matrix->is_transposed ? place.row : column, false);
    cw_value *stride = cw_resize(builder, type, matrix->stride, false);
    cw_value *index =
        cw_binary(builder, CW_OP_ADD, cw_binary(builder, CW_OP_MUL, line, stride), along);
    unsigned bits = matrix->fragment.element.bits;
    cw_value *offset = bits < 8 ? cw_binary_constant(builder, CW_OP_DIV_U, index, 8 / bits)
                                : cw_binary_constant(builder, CW_OP_MUL, index, bits / 8);
    return cw_binary(builder, CW_OP_ADD, matrix->start.value, offset);
}

static cw_value *load_register(cw_builder *builder, const storage *matrix, unsigned index)
{
    cw_type type = cw_ptx_ir_type(cw_ptx_fragment_register_type(&matrix->fragment));
    unsigned bits = piece_bits(matrix);
    cw_value *result = cw_constant(builder, type, 0);
    for (unsigned i = 0; i < piece_count(matrix); i++) {
        cw_value *address = piece_address(builder, matrix, index, i);
        cw_value *piece = cw_load(builder, matrix->start.space, cw_integer_type(bits), address);
        piece = cw_resize(builder, type, piece, false);
        piece = cw_binary_constant(builder, CW_OP_SHL, piece, (uint64_t)i * bits);
        result = cw_binary(builder, CW_OP_OR, result, piece);
    }
    return result;
}

static void store_register(cw_builder *builder, const storage *matrix, unsigned index)
{
    cw_value *value = matrix->fragment.registers[index];
    unsigned bits = piece_bits(matrix);
    for (unsigned i = 0; i < piece_count(matrix); i++) {
        cw_value *piece = cw_binary_constant(builder, CW_OP_SHR_U, value, (uint64_t)i * bits);
        piece = cw_resize(builder, cw_integer_type(bits), piece, false);
        cw_store(builder, matrix->start.space, piece_address(builder, matrix, index, i), piece);
    }
}

/* A lane accesses memory for the whole warp, so none may run ahead of the instruction or lag. */
static void load_fragment(cw_builder *builder, storage *matrix)
{
    cw_ptx_synchronise_warp(builder);
    for (unsigned i = 0; i < cw_ptx_fragment_register_count(&matrix->fragment); i++) {
        matrix->fragment.registers[i] = load_register(builder, matrix, i);
    }
    cw_ptx_synchronise_warp(builder);
}

static void lower_fragment_load(cw_ptx_lowering *self, const shape *size)
{
    storage matrix;
    cw_ptx_matrix_role role = (cw_ptx_matrix_role)cw_ptx_require_one_of(self, "a b c");
    if (!take_storage(self, size, role, 1, &matrix)) {
        return;
    }
    cw_value *start = matrix.start.value;
    if (start->type != CW_I64 && has_unit(self)) {
        start = cw_build(self->builder, CW_OP_TO_GENERIC, CW_I64,
                         (cw_attributes){.space = matrix.start.space}, 1, &start);
    }
    if (has_unit(self)) {
        cw_ptx_load_in_unit(self->builder, start, matrix.stride, matrix.is_transposed,
                            &matrix.fragment);
    } else {
        load_fragment(self->builder, &matrix);
    }
    write_fragment(self, &matrix.fragment);
}

static void lower_fragment_store(cw_ptx_lowering *self, const shape *size)
{
    storage matrix;
    cw_ptx_require_one_of(self, "d");
    if (take_storage(self, size, CW_PTX_ACCUMULATOR, 0, &matrix) &&
        read_fragment(self, 1, &matrix.fragment)) {
        cw_ptx_synchronise_warp(self->builder);
        for (unsigned i = 0; i < cw_ptx_fragment_register_count(&matrix.fragment); i++) {
            store_register(self->builder, &matrix, i);
        }
        cw_ptx_synchronise_warp(self->builder);
    }
}

static void lower_wmma(cw_ptx_lowering *self)
{
    enum { LOAD, STORE, MULTIPLY };
    int kind = cw_ptx_require_one_of(self, "load store mma");
    take_warp_modifiers(self);
    const shape *size = take_shape(self, wmma_shapes);
    if (kind == LOAD) {
        lower_fragment_load(self, size);
    } else if (kind == STORE) {
        lower_fragment_store(self, size);
    } else {
        /* A fragment is the same whichever layout it was loaded from. */
        cw_ptx_require_one_of(self, "row col");
        cw_ptx_require_one_of(self, "row col");
        lower_product(self, size, take_kinds(self, true), false);
    }
}

static void load_tiles(cw_builder *builder, cw_value *address, bool is_transposed, unsigned count,
                       cw_value **tiles)
{
    for (unsigned i = 0; i < count; i++) {
        tiles[i] = cw_ptx_load_tile(builder, address, i * CW_PTX_TILE_ROWS);
    }
    cw_ptx_synchronise_warp(builder);
    for (unsigned i = 0; is_transposed && i < count; i++) {
        tiles[i] = cw_ptx_transpose_tile(builder, tiles[i]);
    }
}

static void lower_tile_load(cw_ptx_lowering *self)
{
    enum { MAX_TILES = 4 };
    take_warp_modifiers(self);
    cw_ptx_require_one_of(self, "m8n8");
    unsigned count = 1U << cw_ptx_require_one_of(self, "x1 x2 x4");
    bool transposes = cw_ptx_take(self, "trans");
    cw_value *address = cw_ptx_shared_address_at(self, 1);
    cw_value *tiles[MAX_TILES];
    (has_unit(self) ? cw_ptx_load_tiles_in_unit : load_tiles)(self->builder, address, transposes,
                                                              count, tiles);
    const cw_ptx_operand *results = cw_ptx_elements(self, 0, count);
    for (unsigned i = 0; results && i < count; i++) {
        cw_ptx_write(self, &results[i], tiles[i]);
    }
}

static void lower_tile_move(cw_ptx_lowering *self)
{
    take_warp_modifiers(self);
    cw_ptx_require_one_of(self, "m8n8");
    cw_ptx_require_one_of(self, "trans");
    cw_value *tile = cw_ptx_source_as(self, 1, CW_PTX_B32);
    cw_ptx_result(self, cw_ptx_transpose_tile(self->builder, tile));
}

const cw_ptx_row cw_ptx_matrix_instructions[] = {
    {"wmma", 0, lower_wmma, 0},
    {"mma", 0, lower_mma, 0},
    {"ldmatrix", CW_PTX_B16, lower_tile_load, 0},
    {"movmatrix", CW_PTX_B16, lower_tile_move, 0},
    {0},
};
