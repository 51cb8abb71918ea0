/* mov (ISA 9.7.9.3 and 9.7.9.4). */
#include "ptx/state.h"

static cw_ptx_type bits_type(unsigned width)
{
    switch (width) {
    case 8: return CW_PTX_B8;
    case 16: return CW_PTX_B16;
    case 32: return CW_PTX_B32;
    default: return CW_PTX_B64;
    }
}

/* The number of equal parts in which the operand holds the instruction's bits. */
static uint32_t count_parts(cw_ptx_lowering *self, const cw_ptx_operand *operand)
{
    uint32_t count = operand->kind == CW_PTX_OPERAND_VECTOR ? operand->elements.count : 1;
    unsigned width = cw_ptx_type_bits(self->type) / count;
    if (count == 3 || count > CW_MAX_COMPONENTS || width < 8 || width > 64) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "this cannot hold a .%s",
                       cw_ptx_type_name(self->type));
        return 0;
    }
    return count;
}

/* The first piece is the lowest. */
static cw_value *join(cw_builder *builder, cw_value *const *pieces, uint32_t count)
{
    unsigned width = cw_type_bits(pieces[0]->type);
    cw_type type = cw_integer_type(width * count);
    cw_value *whole = cw_resize(builder, type, pieces[0], false);
    for (uint32_t i = 1; i < count; i++) {
        cw_value *piece = cw_resize(builder, type, pieces[i], false);
        piece = cw_binary_constant(builder, CW_OP_SHL, piece, (uint64_t)i * width);
        whole = cw_binary(builder, CW_OP_OR, whole, piece);
    }
    return whole;
}

static cw_value *piece_of(cw_builder *builder, cw_value *whole, uint32_t index, uint32_t count)
{
    unsigned width = cw_type_bits(whole->type) / count;
    if (index > 0) {
        whole = cw_binary_constant(builder, CW_OP_SHR_U, whole, (uint64_t)index * width);
    }
    return cw_resize(builder, cw_integer_type(width), whole, false);
}

static bool read_all(cw_ptx_lowering *self, uint32_t count, cw_ptx_type type, cw_value **values)
{
    const cw_ptx_operand *sources = cw_ptx_elements(self, 1, count);
    for (uint32_t i = 0; sources && i < count; i++) {
        values[i] = cw_ptx_read(self, &sources[i], type);
    }
    return sources != NULL;
}

/* Packs or unpacks. A .b128 register is a vector of two here, so both operands can be vectors. */
static void regroup(cw_ptx_lowering *self)
{
    uint32_t to = count_parts(self, cw_ptx_operand_at(self, 0));
    uint32_t from = count_parts(self, cw_ptx_operand_at(self, 1));
    cw_value *values[CW_MAX_COMPONENTS] = {0};
    if (!to || !from ||
        !read_all(self, from, bits_type(cw_ptx_type_bits(self->type) / from), values)) {
        return;
    }
    const cw_ptx_operand *results = cw_ptx_elements(self, 0, to);
    for (uint32_t i = 0; i < to; i++) {
        cw_value *const *first = &values[i * from / to];
        cw_value *value = from >= to ? join(self->builder, first, from / to)
                                     : piece_of(self->builder, *first, i % (to / from), to / from);
        cw_ptx_write(self, &results[i], value);
    }
}

static void lower_move(cw_ptx_lowering *self)
{
    uint32_t count = cw_ptx_take_vector(self);
    bool has_vector = cw_ptx_operand_at(self, 0)->kind == CW_PTX_OPERAND_VECTOR ||
                      cw_ptx_operand_at(self, 1)->kind == CW_PTX_OPERAND_VECTOR;
    if (self->type == CW_PTX_B128 || (count == 1 && has_vector)) {
        regroup(self);
        return;
    }
    cw_value *values[CW_PTX_MAX_ELEMENTS];
    const cw_ptx_operand *results = cw_ptx_elements(self, 0, count);
    if (results && read_all(self, count, self->type, values)) {
        for (uint32_t i = 0; i < count; i++) {
            cw_ptx_write(self, &results[i], values[i]);
        }
    }
}

const cw_ptx_row cw_ptx_move_instructions[] = {
    {"mov", CW_PTX_PRED | CW_PTX_BITS | CW_PTX_B128 | CW_PTX_INTEGERS | CW_PTX_FLOATS, lower_move,
     0},
    {0},
};
