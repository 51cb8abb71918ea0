/* The simplifier's rules. Each is exact for all inputs, NaN payloads aside. */
#include "passes/simplifier.h"

static cw_value *constant(cw_simplifier *self, cw_type type, uint64_t bits)
{
    return cw_simplify_value(self, cw_constant(&self->builder, type, bits));
}

static cw_value *binary(cw_simplifier *self, cw_op op, cw_value *a, cw_value *b)
{
    return cw_simplify_value(self, cw_binary(&self->builder, op, a, b));
}

static cw_value *with_constant(cw_simplifier *self, cw_op op, cw_value *a, uint64_t bits)
{
    return binary(self, op, a, constant(self, a->type, bits));
}

static cw_value *convert(cw_simplifier *self, cw_op op, cw_type type, cw_value *value)
{
    return value->type == type
               ? value
               : cw_simplify_value(self, cw_convert(&self->builder, op, type, value));
}

static bool is_constant(const cw_value *value, uint64_t bits)
{
    return cw_is_constant(value) && value->attributes.immediate == bits;
}

static bool is_extension(const cw_value *value)
{
    return value->op == CW_OP_EXTEND_S || value->op == CW_OP_EXTEND_U;
}

/* With sources that are not negative, the unsigned twin is the same, and easier to analyse. */
static cw_value *drop_sign(cw_simplifier *self, cw_value *value)
{
    cw_op twin;
    switch (value->op) {
    case CW_OP_DIV_S: twin = CW_OP_DIV_U; break;
    case CW_OP_REM_S: twin = CW_OP_REM_U; break;
    case CW_OP_SHR_S: twin = CW_OP_SHR_U; break;
    default: return NULL;
    }
    cw_value *a = cw_source(value, 0);
    cw_value *b = cw_source(value, 1);
    bool applies = cw_is_non_negative(&self->bounds, a) && cw_is_non_negative(&self->bounds, b);
    return applies ? binary(self, twin, a, b) : NULL;
}

/* (x op c1) op c2 is x op (c1 op c2). */
static cw_value *gather_constants(cw_simplifier *self, cw_op op, cw_value *a, cw_value *b)
{
    if (a->op != op || !cw_is_constant(cw_source(a, 1))) {
        return NULL;
    }
    return binary(self, op, cw_source(a, 0), binary(self, op, cw_source(a, 1), b));
}

/* Comparing a choice between two constants with a third asks about the choice's condition. */
static cw_value *compare_choice(cw_simplifier *self, cw_op op, cw_value *a, uint64_t c)
{
    if (a->type == CW_I1) {
        return with_constant(self, CW_OP_XOR, a, (op == CW_OP_EQ) != c);
    }
    if (a->op != CW_OP_SELECT || !cw_is_constant(cw_source(a, 1)) ||
        !cw_is_constant(cw_source(a, 2))) {
        return NULL;
    }
    cw_value *if_true = with_constant(self, op, cw_source(a, 1), c);
    cw_value *if_false = with_constant(self, op, cw_source(a, 2), c);
    if (if_true == if_false) {
        return if_true;
    }
    return binary(self, CW_OP_XOR, cw_source(a, 0), if_false);
}

static cw_value *simplify_with_constant(cw_simplifier *self, cw_value *value)
{
    cw_op op = value->op;
    cw_value *a = cw_source(value, 0);
    cw_value *b = cw_source(value, 1);
    uint64_t c = b->attributes.immediate;
    uint64_t bound = cw_upper_bound(&self->bounds, a);
    unsigned bits = cw_type_bits(a->type);
    bool both_non_negative =
        cw_is_non_negative(&self->bounds, a) && cw_is_non_negative(&self->bounds, b);
    switch (op) {
    case CW_OP_SUB: return with_constant(self, CW_OP_ADD, a, 0 - c);
    case CW_OP_ADD:
    case CW_OP_XOR: return c == 0 ? a : gather_constants(self, op, a, b);
    case CW_OP_OR:
        if (c == cw_low_bits(bits)) {
            return b;
        }
        return c == 0 ? a : gather_constants(self, op, a, b);
    case CW_OP_AND:
        if (c == 0) {
            return b;
        }
        return (cw_low_bits(cw_bit_length(bound)) & ~c) == 0 ? a : gather_constants(self, op, a, b);
    case CW_OP_MUL: return c == 1 ? a : gather_constants(self, op, a, b);
    case CW_OP_SHL:
    case CW_OP_SHR_U:
        if (c >= bits) {
            return constant(self, a->type, 0);
        }
        return c == 0 ? a : NULL;
    case CW_OP_SHR_S:
        if (c >= bits) {
            return with_constant(self, op, a, bits - 1);
        }
        return c == 0 ? a : NULL;
    case CW_OP_DIV_U:
        return cw_is_power_of_two(c) ? with_constant(self, CW_OP_SHR_U, a, cw_bit_length(c) - 1)
                                     : NULL;
    case CW_OP_REM_U:
        if (bound < c) {
            return a;
        }
        return cw_is_power_of_two(c) ? with_constant(self, CW_OP_AND, a, c - 1) : NULL;
    case CW_OP_EQ:
    case CW_OP_NE:
        return bound < c ? constant(self, CW_I1, op == CW_OP_NE) : compare_choice(self, op, a, c);
    case CW_OP_LT_U: return bound < c || c == 0 ? constant(self, CW_I1, c != 0) : NULL;
    case CW_OP_LE_U: return bound <= c ? constant(self, CW_I1, true) : NULL;
    case CW_OP_LT_S: return both_non_negative && bound < c ? constant(self, CW_I1, true) : NULL;
    case CW_OP_LE_S: return both_non_negative && bound <= c ? constant(self, CW_I1, true) : NULL;
    default: return NULL;
    }
}

/* c < x and c <= x are false when x's bound is too low. Nothing unsigned is less than 0. */
static cw_value *compare_with_bound(cw_simplifier *self, cw_value *value)
{
    cw_value *a = cw_source(value, 0);
    cw_value *b = cw_source(value, 1);
    bool is_signed = value->op == CW_OP_LT_S || value->op == CW_OP_LE_S;
    if (!cw_is_constant(a) || (is_signed && !cw_is_non_negative(&self->bounds, a))) {
        return NULL;
    }
    uint64_t c = a->attributes.immediate;
    uint64_t bound = cw_upper_bound(&self->bounds, b);
    bool strict = value->op == CW_OP_LT_S || value->op == CW_OP_LT_U;
    if (value->op == CW_OP_LE_U && c == 0) {
        return constant(self, CW_I1, true);
    }
    return bound < c || (strict && bound == c) ? constant(self, CW_I1, false) : NULL;
}

/* Which of x and x ^ c is less depends on one bit of x: the highest of c, unless that is a sign. */
static cw_value *compare_with_flip(cw_simplifier *self, cw_value *value)
{
    for (uint32_t side = 0; side < 2; side++) {
        cw_value *flipped = cw_source(value, side);
        cw_value *x = cw_source(value, 1 - side);
        if (flipped->op != CW_OP_XOR || cw_source(flipped, 0) != x ||
            !cw_is_constant(cw_source(flipped, 1))) {
            continue;
        }
        unsigned length = cw_bit_length(cw_source(flipped, 1)->attributes.immediate);
        if (length && length < cw_type_bits(x->type)) {
            cw_value *bit = with_constant(self, CW_OP_AND, x, UINT64_C(1) << (length - 1));
            return with_constant(self, side ? CW_OP_EQ : CW_OP_NE, bit, 0);
        }
    }
    return NULL;
}

static cw_value *simplify_binary(cw_simplifier *self, cw_value *value)
{
    cw_value **sources = value->sources.items;
    if (cw_op_is(value->op, CW_COMMUTATIVE) && !cw_is_constant(sources[1]) &&
        (cw_is_constant(sources[0]) || sources[0]->id > sources[1]->id)) {
        cw_value *first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
    cw_value *result = drop_sign(self, value);
    if (result || cw_is_constant(sources[1])) {
        return result ? result : simplify_with_constant(self, value);
    }
    bool same = sources[0] == sources[1];
    switch (value->op) {
    case CW_OP_SUB:
    case CW_OP_XOR: return same ? constant(self, value->type, 0) : NULL;
    case CW_OP_AND:
    case CW_OP_OR: return same ? sources[0] : NULL;
    case CW_OP_LT_S:
    case CW_OP_LT_U:
    case CW_OP_LE_S:
    case CW_OP_LE_U:
        result = compare_with_flip(self, value);
        return result ? result : compare_with_bound(self, value);
    default: return NULL;
    }
}

static cw_value *simplify_select(cw_value *condition, cw_value *a, cw_value *b)
{
    if (cw_is_constant(condition)) {
        return condition->attributes.immediate ? a : b;
    }
    if (a == b || b->op == CW_OP_UNDEFINED) {
        return a;
    }
    if (a->op == CW_OP_UNDEFINED) {
        return b;
    }
    return a->type == CW_I1 && is_constant(a, 1) && is_constant(b, 0) ? condition : NULL;
}

enum { SEARCH_DEPTH = 5 };

/* Whether the low bits of a value can be had without its high bits, and for no more work. */
static bool narrows_freely(const cw_value *value, unsigned depth)
{
    if (cw_is_constant(value) || is_extension(value)) {
        return true;
    }
    if (depth == 0) {
        return false;
    }
    switch (value->op) {
    case CW_OP_SHL:
        return cw_is_constant(cw_source(value, 1)) &&
               cw_source(value, 1)->attributes.immediate < 64 &&
               narrows_freely(cw_source(value, 0), depth - 1);
    case CW_OP_ADD:
    case CW_OP_SUB:
    case CW_OP_MUL:
    case CW_OP_AND:
    case CW_OP_OR:
        return narrows_freely(cw_source(value, 0), depth - 1) &&
               narrows_freely(cw_source(value, 1), depth - 1);
    default: return false;
    }
}

/* clang computes shared and local addresses in 64 bits, of which only 32 count. */
static cw_value *simplify_truncate(cw_simplifier *self, cw_type type, cw_value *wide)
{

    if (is_extension(wide) || wide->op == CW_OP_TRUNCATE) {
        cw_value *inner = cw_source(wide, 0);
        bool narrower = cw_type_bits(type) < cw_type_bits(inner->type);
        return convert(self, narrower ? CW_OP_TRUNCATE : wide->op, type, inner);
    }
    if (type != CW_I32 || !narrows_freely(wide, SEARCH_DEPTH)) {
        return NULL;
    }
    cw_value *a = convert(self, CW_OP_TRUNCATE, type, cw_source(wide, 0));
    return binary(self, wide->op, a, convert(self, CW_OP_TRUNCATE, type, cw_source(wide, 1)));
}

static cw_value *simplify_extension(cw_simplifier *self, cw_value *value)
{
    cw_value *narrow = cw_source(value, 0);
    if (narrow->op == CW_OP_EXTEND_U || narrow->op == value->op) {
        return convert(self, narrow->op, value->type, cw_source(narrow, 0));
    }
    if (value->op == CW_OP_EXTEND_S && cw_is_non_negative(&self->bounds, narrow)) {
        return convert(self, CW_OP_EXTEND_U, value->type, narrow);
    }
    return NULL;
}

/*
 * The `to_generic` that an address is an index away from, if there is one near. Any other addend
 * could be a difference of pointers, and lead into another space.
 */
static cw_value *find_origin(cw_value *address, unsigned depth)
{
    if (address->op == CW_OP_TO_GENERIC) {
        return address;
    }
    if (address->op != CW_OP_ADD || depth == 0) {
        return NULL;
    }
    for (uint32_t side = 0; side < 2; side++) {
        cw_value *origin = find_origin(cw_source(address, side), depth - 1);
        if (origin && narrows_freely(cw_source(address, 1 - side), SEARCH_DEPTH)) {
            return origin;
        }
    }
    return NULL;
}

enum { ORIGIN_DEPTH = 4 };

/* The same sum, taken in the origin's own space. */
static cw_value *offset_in_space(cw_simplifier *self, cw_value *address, unsigned depth)
{
    if (address->op == CW_OP_TO_GENERIC) {
        return cw_source(address, 0);
    }
    uint32_t side = find_origin(cw_source(address, 0), depth - 1) ? 0 : 1;
    cw_value *base = offset_in_space(self, cw_source(address, side), depth - 1);
    return binary(self, CW_OP_ADD, base,
                  convert(self, CW_OP_TRUNCATE, CW_I32, cw_source(address, 1 - side)));
}

void cw_narrow_access_space(cw_simplifier *self, cw_instruction *access)
{
    cw_value *address = cw_source(access, 0);
    const cw_value *origin = find_origin(address, ORIGIN_DEPTH);
    if (access->attributes.space != CW_SPACE_GENERIC || !origin) {
        return;
    }
    if (origin->attributes.space != CW_SPACE_PARAMETER || access->op == CW_OP_LOAD) {
        access->attributes.space = origin->attributes.space;
        access->sources.items[0] = offset_in_space(self, address, ORIGIN_DEPTH);
    }
}

static cw_value *simplify_from_generic(cw_simplifier *self, cw_value *value)
{
    cw_value *address = cw_source(value, 0);
    const cw_value *origin = find_origin(address, ORIGIN_DEPTH);
    bool same_space = origin && origin->attributes.space == value->attributes.space;
    return same_space ? offset_in_space(self, address, ORIGIN_DEPTH) : NULL;
}

static bool is_never_subnormal(const cw_value *value)
{
    switch (value->op) {
    case CW_OP_FLUSH:
    case CW_OP_FROUND:
    case CW_OP_FSQRT:
    case CW_OP_S_TO_FLOAT:
    case CW_OP_U_TO_FLOAT:
    case CW_OP_HALF_TO_FLOAT: return true;
    case CW_OP_FNEG:
    case CW_OP_FABS: return cw_source(value, 0)->op == CW_OP_FLUSH;
    default: return false;
    }
}

/* Shared variables and parameters have fixed addresses. */
static cw_value *simplify_variable(cw_simplifier *self, const cw_value *value)
{
    const cw_program *program = value->block->function->program;
    const cw_variable *variable = &program->variables.items[value->attributes.immediate];
    return value->type == CW_I32 ? constant(self, CW_I32, variable->place) : NULL;
}

cw_value *cw_apply_algebra(cw_simplifier *self, cw_value *value)
{
    if (value->sources.count == 0) {
        return value->op == CW_OP_VARIABLE ? simplify_variable(self, value) : NULL;
    }
    cw_value *a = cw_source(value, 0);
    switch (value->op) {
    case CW_OP_SELECT: return simplify_select(a, cw_source(value, 1), cw_source(value, 2));
    case CW_OP_TRUNCATE: return simplify_truncate(self, value->type, a);
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U: return simplify_extension(self, value);
    case CW_OP_BITCAST:
    case CW_OP_FNEG: return a->op == value->op ? cw_source(a, 0) : NULL;
    case CW_OP_FLUSH: return is_never_subnormal(a) ? a : NULL;
    case CW_OP_FROM_GENERIC: return simplify_from_generic(self, value);
    default: return value->sources.count == 2 ? simplify_binary(self, value) : NULL;
    }
}
