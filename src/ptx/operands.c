/* Reads and writes an instruction's operands. */
#include "ptx/state.h"

CW_PRINTF(4, 0)
static void fail(cw_ptx_lowering *self, cw_location location, cw_status status, const char *format,
                 va_list arguments)
{
    cw_diagnostic *diagnostic = self->function->program->diagnostic;
    if (diagnostic->status == CW_OK) {
        cw_vfail(diagnostic, status, location, format, arguments);
        cw_fail(diagnostic, status, location, "%.*s: %s", CW_PTX_WORD(self->instruction->full_name),
                diagnostic->message);
    }
}

void cw_ptx_fail(cw_ptx_lowering *self, cw_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(self, self->instruction->location, status, format, arguments);
    va_end(arguments);
}

void cw_ptx_fail_at(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_status status,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(self, operand->location, status, format, arguments);
    va_end(arguments);
}

uint32_t cw_ptx_operand_count(const cw_ptx_lowering *self)
{
    return self->instruction->operands.count;
}

const cw_ptx_operand *cw_ptx_operand_at(cw_ptx_lowering *self, uint32_t index)
{
    static const cw_ptx_operand missing = {.kind = CW_PTX_OPERAND_SINK, .name = {"", 0}};
    if (index >= cw_ptx_operand_count(self)) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it has too few operands");
        return &missing;
    }
    self->used_operands |= 1U << index;
    return &self->instruction->operands.items[index];
}

const cw_ptx_operand *cw_ptx_elements(cw_ptx_lowering *self, uint32_t index, uint32_t count)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    if (count == 1) {
        return operand;
    }
    if (operand->kind != CW_PTX_OPERAND_VECTOR || operand->elements.count != count) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "expected a vector of %u elements", count);
        return NULL;
    }
    return operand->elements.items;
}

static cw_value *undefined(cw_ptx_lowering *self, cw_type type)
{
    return cw_leaf(self->builder, CW_OP_UNDEFINED, type, 0);
}

/* Through integers, since the widths can differ. */
static cw_value *reinterpret(cw_builder *builder, cw_type type, cw_value *value, bool is_signed)
{
    if (cw_type_bits(type) != cw_type_bits(value->type)) {
        value = cw_bitcast(builder, cw_integer_type(cw_type_bits(value->type)), value);
        value = cw_resize(builder, cw_integer_type(cw_type_bits(type)), value, is_signed);
    }
    return cw_bitcast(builder, type, value);
}

static cw_value *add_offset(cw_builder *builder, cw_value *value, uint64_t offset)
{
    return offset ? cw_binary_constant(builder, CW_OP_ADD, value, offset) : value;
}

static bool check_register(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_type type)
{
    unsigned has = cw_ptx_type_bits(operand->type);
    unsigned needs = cw_type_bits(type);
    if (has == needs || (self->allows_wider_registers && has > needs && type != CW_I1)) {
        return true;
    }
    if (type == CW_I1) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' is not a predicate",
                       CW_PTX_WORD(operand->name));
    } else {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' is a .%s, where %u bits are needed",
                       CW_PTX_WORD(operand->name), cw_ptx_type_name(operand->type), needs);
    }
    return false;
}

static cw_value *read_register(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_type type)
{
    if (!check_register(self, operand, type)) {
        return NULL;
    }
    cw_value *value = cw_get(self->builder, operand->register_number);
    value = reinterpret(self->builder, type, value, false);
    if (operand->bits && (type == CW_I1 || cw_type_is_float(type))) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "only an integer can have an offset");
        return NULL;
    }
    return add_offset(self->builder, value, operand->bits);
}

/* The address that a name stands for, with no offset. Returns no value if it has failed. */
static cw_ptx_address address_of_name(cw_ptx_lowering *self, const cw_ptx_operand *operand)
{
    const cw_ptx_symbol *symbol = operand->symbol;
    if (!symbol) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' is not declared",
                       CW_PTX_WORD(operand->name));
    } else if (symbol->kind == CW_PTX_SYMBOL_OPAQUE) {
        cw_ptx_fail_at(
            self, operand, CW_UNSUPPORTED,
            "references to textures, samplers and surfaces are not implemented; use objects");
    } else if (!symbol->is_defined && symbol->layout.space != CW_SPACE_SHARED) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' is declared but never defined",
                       CW_PTX_WORD(operand->name));
    } else if (symbol->kind == CW_PTX_SYMBOL_VARIABLE) {
        return cw_ptx_variable_address(self, symbol);
    } else {
        return (cw_ptx_address){
            CW_SPACE_GENERIC, cw_constant(self->builder, CW_I64, cw_ptx_function_address(symbol))};
    }
    return (cw_ptx_address){0};
}

static cw_value *read_name(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_type type)
{
    cw_value *value = operand->symbol ? NULL : cw_ptx_special_register(self, operand->name);
    bool is_special = value != NULL;
    value = is_special ? value : address_of_name(self, operand).value;
    if (!value) {
        return NULL;
    }
    /* Old code reads special registers such as %tid.x in 16 bits. */
    bool fits = is_special ? (type == CW_I1) == (value->type == CW_I1)
                           : cw_type_bits(type) >= cw_type_bits(value->type);
    if (!fits || (operand->bits && type == CW_I1)) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' does not fit this type",
                       CW_PTX_WORD(operand->name));
        return NULL;
    }
    return reinterpret(self->builder, type, add_offset(self->builder, value, operand->bits), false);
}

static cw_value *read_literal(cw_ptx_lowering *self, const cw_ptx_operand *operand,
                              cw_ptx_type type)
{
    uint64_t bits;
    if (!cw_ptx_constant_bits((cw_ptx_constant){operand->type, operand->bits}, type, &bits)) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "a .%s cannot be a float literal",
                       cw_ptx_type_name(type));
    }
    return cw_constant(self->builder, cw_ptx_ir_type(type), bits);
}

cw_value *cw_ptx_read(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_ptx_type type)
{
    cw_type ir_type = cw_ptx_ir_type(type);
    cw_value *value = NULL;
    switch (operand->kind) {
    case CW_PTX_OPERAND_REGISTER: value = read_register(self, operand, ir_type); break;
    case CW_PTX_OPERAND_NAME: value = read_name(self, operand, ir_type); break;
    case CW_PTX_OPERAND_LITERAL: value = read_literal(self, operand, type); break;
    default: cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "expected a register or a constant");
    }
    if (operand->is_negated && type != CW_PTX_PRED) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "only a predicate can be negated");
        value = NULL;
    }
    if (!value) {
        return undefined(self, ir_type);
    }
    return operand->is_negated ? cw_not(self->builder, value) : value;
}

cw_value *cw_ptx_source_as(cw_ptx_lowering *self, uint32_t index, cw_ptx_type type)
{
    return cw_ptx_read(self, cw_ptx_operand_at(self, index), type);
}

cw_value *cw_ptx_source(cw_ptx_lowering *self, uint32_t index)
{
    return cw_ptx_source_as(self, index, self->type);
}

uint64_t cw_ptx_literal(cw_ptx_lowering *self, uint32_t index)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    if (operand->kind != CW_PTX_OPERAND_LITERAL || (operand->type & CW_PTX_FLOATS)) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "expected an integer constant");
        return 0;
    }
    return operand->bits;
}

void cw_ptx_write(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_value *value)
{
    if (operand->kind == CW_PTX_OPERAND_SINK) {
        return;
    }
    if (operand->kind == CW_PTX_OPERAND_NAME && !operand->symbol) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' is not a declared register",
                       CW_PTX_WORD(operand->name));
    } else if (operand->kind != CW_PTX_OPERAND_REGISTER || operand->is_negated || operand->bits) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "a result must go to a register");
    } else if (check_register(self, operand, value->type)) {
        cw_set(self->builder, operand->register_number,
               reinterpret(self->builder, cw_ptx_ir_type(operand->type), value,
                           cw_ptx_is_signed(self->type)));
    }
}

bool cw_ptx_has_second_result(const cw_ptx_lowering *self)
{
    return cw_ptx_operand_count(self) > 0 &&
           self->instruction->operands.items[0].kind == CW_PTX_OPERAND_PAIR;
}

void cw_ptx_result(cw_ptx_lowering *self, cw_value *value)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, 0);
    bool is_pair = operand->kind == CW_PTX_OPERAND_PAIR;
    cw_ptx_write(self, is_pair ? &operand->elements.items[0] : operand, value);
}

void cw_ptx_second_result(cw_ptx_lowering *self, cw_value *value)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, 0);
    if (operand->kind == CW_PTX_OPERAND_PAIR) {
        self->wrote_second_result = true;
        cw_ptx_write(self, &operand->elements.items[1], value);
    }
}

uint32_t cw_ptx_carry_register(cw_ptx_lowering *self)
{
    cw_ptx_function_state *function = self->function;
    if (!function->has_carry) {
        function->has_carry = true;
        function->carry = cw_add_register(function->ir, CW_I1);
    }
    return function->carry;
}

/* An instruction may name the space that was declared, or the one where we keep the variable. */
static bool can_reach(cw_space named, const cw_ptx_symbol *variable, cw_space actual)
{
    return named == CW_SPACE_GENERIC || named == actual || named == variable->layout.space;
}

static cw_ptx_address base_address(cw_ptx_lowering *self, const cw_ptx_operand *base,
                                   cw_space space)
{
    cw_type type = cw_address_type(space);
    if (base->kind == CW_PTX_OPERAND_NAME && !base->is_negated) {
        cw_ptx_address address = address_of_name(self, base);
        if (!address.value || can_reach(space, base->symbol, address.space)) {
            return address;
        }
        cw_ptx_fail_at(self, base, CW_INVALID_PTX, "'%.*s' is in another state space",
                       CW_PTX_WORD(base->name));
    } else if (base->kind == CW_PTX_OPERAND_REGISTER && !base->is_negated &&
               (base->type & (CW_PTX_BITS | CW_PTX_INTEGERS))) {
        cw_value *value = cw_get(self->builder, base->register_number);
        return (cw_ptx_address){space, cw_resize(self->builder, type, value, false)};
    } else if (base->kind == CW_PTX_OPERAND_LITERAL && (base->type & CW_PTX_INTEGERS)) {
        return (cw_ptx_address){space, cw_constant(self->builder, type, 0)};
    } else {
        cw_ptx_fail_at(self, base, CW_INVALID_PTX, "this cannot be an address");
    }
    return (cw_ptx_address){0};
}

cw_ptx_address cw_ptx_address_at(cw_ptx_lowering *self, uint32_t index, cw_space space)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    bool is_array_element = operand->kind == CW_PTX_OPERAND_NAME && operand->symbol &&
                            operand->symbol->layout.dimension_count;
    if (operand->kind == CW_PTX_OPERAND_ADDRESS || is_array_element) {
        const cw_ptx_operand *base = is_array_element ? operand : operand->elements.items;
        cw_ptx_address address = base_address(self, base, space);
        if (address.value) {
            address.value = add_offset(self->builder, address.value, base->bits);
            return address;
        }
    }
    cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "expected an address in brackets");
    return (cw_ptx_address){space, undefined(self, cw_address_type(space))};
}
