/*
 * LLVM's integers have no sign, and all of them wrap. Rust's plain operators panic in a debug build
 * instead. So they are kept for where CUDA leaves an overflow undefined, and for the arithmetic of
 * positions and indexes.
 */
#include "targets/rust/original/routine.h"

/* A constant from here on suggests a hash. So does one that scales a position beyond any block. */
enum { LARGE = 1 << 24, LARGEST_SCALE = 1 << 12 };

static const cw_source_type *with_sign(const cw_routine *self, const cw_value *value,
                                       bool is_signed)
{
    return cw_scalar_type(self->imported, is_signed ? CW_KIND_SIGNED : CW_KIND_UNSIGNED,
                          cw_source_type_of(self, value)->size);
}

static bool is_integer(const cw_routine *self, const cw_value *value)
{
    return cw_is_integer_kind(cw_source_type_of(self, value)->kind);
}

bool cw_has_either_sign(const cw_routine *self, const cw_value *value)
{
    switch (value->op) {
    case CW_OP_CONSTANT:
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U:
    case CW_OP_TRUNCATE: return is_integer(self, value);
    case CW_OP_SHL: return cw_is_constant(cw_source(value, 0));
    case CW_OP_SELECT:
        return cw_has_either_sign(self, cw_source(value, 1)) &&
               cw_has_either_sign(self, cw_source(value, 2));
    default: return false;
    }
}

static bool has_sign(const cw_routine *self, const cw_value *value, cw_kind kind)
{
    return !cw_has_either_sign(self, value) && cw_source_type_of(self, value)->kind == kind;
}

static bool is_sum_or_product(const cw_routine *self, const cw_value *value)
{
    return (value->op == CW_OP_ADD || value->op == CW_OP_SUB || value->op == CW_OP_MUL) &&
           !cw_noted(self, value)->role;
}

const cw_source_type *cw_operand_type(const cw_routine *self, const cw_value *value)
{
    const cw_value *first = cw_source(value, value->op == CW_OP_SELECT);
    const cw_value *last = CW_LAST(value->sources);
    if (!is_integer(self, first)) {
        return cw_source_type_of(self, first);
    }
    switch (value->op) {
    case CW_OP_DIV_S:
    case CW_OP_REM_S:
    case CW_OP_SHR_S:
    case CW_OP_LT_S:
    case CW_OP_LE_S:
    case CW_OP_EXTEND_S:
    case CW_OP_S_TO_FLOAT: return with_sign(self, first, true);
    case CW_OP_DIV_U:
    case CW_OP_REM_U:
    case CW_OP_SHR_U:
    case CW_OP_LT_U:
    case CW_OP_LE_U:
    case CW_OP_EXTEND_U:
    case CW_OP_U_TO_FLOAT: return with_sign(self, first, false);
    case CW_OP_SHL: last = first; break;
    default: break;
    }
    bool is_unsigned =
        has_sign(self, first, CW_KIND_UNSIGNED) || has_sign(self, last, CW_KIND_UNSIGNED);
    bool is_signed = has_sign(self, first, CW_KIND_SIGNED) || has_sign(self, last, CW_KIND_SIGNED);
    return with_sign(self, first, !is_unsigned && (is_signed || !is_sum_or_product(self, value)));
}

/* Wrapping */

static bool is_large(const cw_value *value, bool is_signed)
{
    uint64_t bits = value->attributes.immediate;
    int64_t number = cw_sign_extend(bits, cw_type_bits(value->type));
    return cw_is_constant(value) &&
           (is_signed ? number <= -LARGE || number >= LARGE : bits >= LARGE);
}

static bool starts_wild(cw_routine *self, const cw_value *value)
{
    switch (value->op) {
    case CW_OP_CONSTANT: return is_large(value, false);
    case CW_OP_ADD:
    case CW_OP_MUL: return cw_noted(self, value)->cannot_wrap;
    case CW_OP_ARGUMENT: return cw_source_type_of(self, value)->kind == CW_KIND_SIGNED;
    case CW_OP_LOAD:
        return !cw_cell_moved_by(self, value) ||
               cw_source_type_of(self, value)->kind == CW_KIND_SIGNED;
    case CW_OP_FRAME:
    case CW_OP_SPECIAL:
    case CW_OP_EXTEND_U:
    case CW_OP_DIV_U:
    case CW_OP_REM_U:
    case CW_OP_SHR_U: return false;
    default: return true;
    }
}

static void mark_integers(cw_routine *self)
{
    cw_flows flows = {0};
    CW_EACH_VALUE (value, self) {
        const cw_value *cell = cw_cell_moved_by(self, value);
        cw_fact_of(self, value)->marks |= starts_wild(self, value) ? CW_MARK_WILD : 0;
        if (cw_noted(self, value)->role && value->sources.count == 2) {
            const cw_value *index = cw_source(value, 1);
            bool is_extended = index->op == CW_OP_EXTEND_U || index->op == CW_OP_EXTEND_S;
            cw_fact_of(self, is_extended ? cw_source(index, 0) : index)->marks |= CW_MARK_INDEX;
        } else if (cell && value->op == CW_OP_LOAD) {
            CW_PUSH(self->arena, flows, (cw_flow){cell, value});
        } else if (cell) {
            bool is_signed = cw_source_type_of(self, cell)->element->kind == CW_KIND_SIGNED;
            cw_fact_of(self, cw_source(value, 1))->marks |= is_signed ? CW_MARK_SIGNED : 0;
            CW_PUSH(self->arena, flows, (cw_flow){cw_source(value, 1), cell});
        } else if (value->op == CW_OP_RETURN && self->source->result->kind == CW_KIND_SIGNED) {
            cw_fact_of(self, cw_source(value, 0))->marks |= CW_MARK_SIGNED;
        } else if (is_sum_or_product(self, value)) {
            CW_PUSH(self->arena, flows, (cw_flow){cw_source(value, 0), value});
            CW_PUSH(self->arena, flows, (cw_flow){cw_source(value, 1), value});
        }
    }
    cw_spread_marks(self, flows, CW_MARK_WILD, CW_MARK_INDEX | CW_MARK_SIGNED);
}

/* Whether it comes from the thread's position and small constants, by sums and products alone. */
static bool is_position(const cw_value *value)
{
    if (value->op == CW_OP_ADD || value->op == CW_OP_MUL) {
        return is_position(cw_source(value, 0)) && is_position(cw_source(value, 1));
    }
    return value->op == CW_OP_SPECIAL ||
           (cw_is_constant(value) && value->attributes.immediate <= LARGEST_SCALE);
}

static bool has_position(const cw_routine *self, const cw_value *value)
{
    return is_sum_or_product(self, value)
               ? has_position(self, cw_source(value, 0)) || has_position(self, cw_source(value, 1))
               : value->op == CW_OP_SPECIAL;
}

static bool is_int_or_position(const cw_routine *self, const cw_value *value)
{
    return is_position(value) || has_sign(self, value, CW_KIND_SIGNED);
}

static const cw_source_type *settle_arithmetic(cw_routine *self, const cw_value *value)
{
    cw_source_note *note = cw_noted(self, value);
    const cw_value *first = cw_source(value, 0);
    const cw_value *second = cw_source(value, 1);
    unsigned marks = cw_fact_of(self, value)->marks;
    if (note->cannot_wrap) {
        note->cannot_wrap = !is_large(first, true) && !is_large(second, true);
        return with_sign(self, value, true);
    }
    if (is_position(value) || (marks & (CW_MARK_INDEX | CW_MARK_WILD)) == CW_MARK_INDEX) {
        note->cannot_wrap = value->type >= CW_I32;
        return with_sign(self, value, false);
    }
    /* `threadIdx.x - radius` is unsigned only by C's rules. */
    note->cannot_wrap = (marks & (CW_MARK_INDEX | CW_MARK_SIGNED)) && value->type == CW_I32 &&
                        is_int_or_position(self, first) && is_int_or_position(self, second) &&
                        has_position(self, value);
    return note->cannot_wrap ? with_sign(self, value, true) : cw_operand_type(self, value);
}

/* All values */

static const cw_source_type *with_marks(cw_routine *self, const cw_source_type *pointer,
                                        const cw_value *bearer)
{
    return cw_pointer_type(self->imported, pointer->element,
                           !(cw_fact_of(self, bearer)->marks & CW_MARK_WRITTEN));
}

static const cw_source_type *settle_pointer(cw_routine *self, cw_value *value)
{
    const cw_source_type *type = cw_source_type_of(self, value);
    if (cw_noted(self, value)->role) {
        return cw_pointer_type(self->imported, type->element,
                               cw_source_type_of(self, cw_source(value, 0))->is_const);
    }
    switch (value->op) {
    case CW_OP_FRAME:
        return type->element->kind == CW_KIND_POINTER && !cw_fact_of(self, value)->escapes
                   ? cw_pointer_type(self->imported, with_marks(self, type->element, value), false)
                   : type;
    case CW_OP_LOAD:
        return cw_cell_moved_by(self, value)
                   ? with_marks(self, type, cw_source(value, 0))
                   : cw_pointer_type(self->imported, type->element, false);
    case CW_OP_ARGUMENT:
    case CW_OP_PHI:
    case CW_OP_SELECT: return with_marks(self, type, value);
    default: return type;
    }
}

static const cw_source_type *settle_integer(cw_routine *self, const cw_value *value)
{
    if (is_sum_or_product(self, value)) {
        return settle_arithmetic(self, value);
    }
    if (value->op == CW_OP_FLOAT_TO_U || value->op == CW_OP_BITCAST) {
        return with_sign(self, value, false);
    }
    if (value->op == CW_OP_FLOAT_TO_S) {
        return with_sign(self, value, true);
    }
    bool is_operator = cw_op_is(value->op, CW_PURE) && value->sources.count > 1;
    return is_operator ? cw_operand_type(self, value) : cw_source_type_of(self, value);
}

void cw_settle_types(cw_routine *self)
{
    mark_integers(self);
    CW_EACH_VALUE (value, self) {
        cw_source_note *note = cw_noted(self, value);
        note->type = note->type->kind == CW_KIND_POINTER ? settle_pointer(self, value)
                     : is_integer(self, value)           ? settle_integer(self, value)
                                                         : note->type;
    }
}
