#include "ir/validate_instruction.h"

#include "ir/names.h"

static bool is_value_type(cw_type type)
{
    return type > CW_VOID && type < CW_TYPE_COUNT;
}

static bool is_integer(cw_type type)
{
    return is_value_type(type) && !cw_type_is_float(type);
}

static bool is_word_or_long(cw_type type)
{
    return type == CW_I32 || type == CW_I64;
}

/* No signature has two different capitals, so one `bound` type serves them all. */
static bool binds(cw_type type, cw_type *bound)
{
    if (*bound == CW_VOID) {
        *bound = type;
    }
    return *bound == type;
}

static bool fits_letter(const cw_instruction *instruction, char letter, cw_type type,
                        cw_type *bound)
{
    switch (letter) {
    case '-': return type == CW_VOID;
    case 'b': return type == CW_I1;
    case 'h': return type == CW_I16;
    case 'w': return type == CW_I32;
    case 'l': return type == CW_I64;
    case 's': return type == CW_F32;
    case 'a': return type == cw_address_type(instruction->attributes.space);
    case 'i': return is_integer(type);
    case 'f': return cw_type_is_float(type);
    case 'I': return is_integer(type) && binds(type, bound);
    case 'F': return cw_type_is_float(type) && binds(type, bound);
    case 'T': return is_value_type(type) && binds(type, bound);
    default: return is_value_type(type);
    }
}

static bool takes_i1(cw_op op)
{
    return op == CW_OP_AND || op == CW_OP_OR || op == CW_OP_XOR || op == CW_OP_EQ || op == CW_OP_NE;
}

static const char *signature_problem(const cw_instruction *instruction)
{
    const char *letter = cw_op_table[instruction->op].signature;
    cw_type bound = CW_VOID;
    bool is_void_call = instruction->type == CW_VOID &&
                        (instruction->op == CW_OP_CALL || instruction->op == CW_OP_CALL_INDIRECT);
    if (!is_void_call && !fits_letter(instruction, *letter, instruction->type, &bound)) {
        return "has a result of the wrong type";
    }
    letter += 2;
    CW_EACH (source, instruction->sources) {
        if (!*letter) {
            return "has too many sources";
        }
        if (!fits_letter(instruction, *letter, (*source)->type, &bound)) {
            return "has a source of the wrong type";
        }
        if (*letter == 'I' && bound == CW_I1 &&
            !takes_i1(instruction->op == CW_OP_ALL_COMPARE
                          ? (cw_op)instruction->attributes.immediate
                          : instruction->op)) {
            return "does not take an i1";
        }
        letter += letter[1] != '*';
    }
    return *letter && letter[1] != '*' ? "has too few sources" : NULL;
}

static const char *attribute_problem(const cw_instruction *instruction)
{
    const cw_attributes *attributes = &instruction->attributes;
    cw_names immediates = cw_immediate_names(instruction->op);
    const struct {
        uint64_t value;
        uint32_t limit; /* 0 for none */
        unsigned flag;
    } rules[] = {
        {attributes->immediate, immediates.count, CW_HAS_IMMEDIATE},
        {attributes->rounding, cw_rounding_names.count, CW_HAS_ROUNDING},
        {attributes->space, cw_space_names.count, CW_HAS_SPACE},
        {attributes->order, cw_order_names.count, CW_HAS_ORDER},
        {attributes->scope, cw_scope_names.count, CW_HAS_ORDER},
        {attributes->combine, cw_combine_names.count, CW_HAS_COMBINE},
    };
    for (size_t i = 0; i < CW_COUNT_OF(rules); i++) {
        if (rules[i].value && !cw_op_is(instruction->op, rules[i].flag)) {
            return "has an attribute that it does not take";
        }
        if (rules[i].limit && rules[i].value >= rules[i].limit) {
            return "has an attribute that is out of range";
        }
    }
    return NULL;
}

static const char *require(bool condition, const char *problem)
{
    return condition ? NULL : problem;
}

static bool is_valid_conversion(cw_op op, cw_type to, cw_type from)
{
    switch (op) {
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U: return cw_type_bits(to) > cw_type_bits(from);
    case CW_OP_TRUNCATE: return cw_type_bits(to) < cw_type_bits(from);
    case CW_OP_BITCAST: return to != from && cw_type_bits(to) == cw_type_bits(from);
    case CW_OP_FCONVERT: return to != from;
    case CW_OP_S_TO_FLOAT:
    case CW_OP_U_TO_FLOAT: return is_word_or_long(from);
    case CW_OP_FLOAT_TO_S:
    case CW_OP_FLOAT_TO_U: return is_word_or_long(to);
    default: return true;
    }
}

static const char *access_problem(const cw_instruction *access)
{
    const cw_attributes *attributes = &access->attributes;
    uint64_t count =
        access->op == CW_OP_LOAD ? attributes->immediate : cw_access_components(access);
    if (!cw_is_power_of_two(count) || count > CW_MAX_COMPONENTS) {
        return "must move 1, 2 or 4 components";
    }
    if (cw_access_type(access) == CW_I1) {
        return "cannot move an i1";
    }
    if (access->op != CW_OP_LOAD &&
        (attributes->space == CW_SPACE_CONSTANT || attributes->space == CW_SPACE_PARAMETER)) {
        return "cannot write to that space";
    }
    return require(!cw_type_is_float(access->type) || attributes->combine == CW_COMBINE_ADD ||
                       attributes->combine == CW_COMBINE_EXCHANGE,
                   "can only add or exchange floats");
}

static const char *component_problem(const cw_instruction *component)
{
    const cw_instruction *load = cw_source(component, 0);
    if (load->op != CW_OP_LOAD || load->attributes.immediate == 1) {
        return "needs a load of several components";
    }
    /* Demotion saves each component to its register at once. */
    const cw_instruction *before = component->previous;
    while (before && (before->op == CW_OP_COMPONENT || before->op == CW_OP_SET)) {
        before = before->previous;
    }
    if (before != load) {
        return "does not directly follow its load";
    }
    return require(component->attributes.immediate < load->attributes.immediate,
                   "is beyond the end of its load");
}

static const char *call_problem(const cw_instruction *call)
{
    const cw_program *program = call->block->function->program;
    if (call->attributes.immediate == 0 || call->attributes.immediate >= program->functions.count) {
        return "names no function that can be called";
    }
    const cw_function *callee = program->functions.items[call->attributes.immediate];
    bool matches = call->type == callee->result && call->sources.count == callee->arguments.count;
    for (uint32_t i = 0; matches && i < call->sources.count; i++) {
        matches = cw_source(call, i)->type == callee->arguments.items[i];
    }
    return require(matches, "does not match the function's types");
}

static bool is_valid_return(const cw_instruction *instruction)
{
    cw_type result = instruction->block->function->result;
    if (result == CW_VOID) {
        return instruction->sources.count == 0;
    }
    return instruction->sources.count == 1 && cw_source(instruction, 0)->type == result;
}

static bool is_valid_service(const cw_instruction *instruction)
{
    static const uint8_t argument_counts[] = {[CW_SERVICE_PRINTF] = 2,
                                              [CW_SERVICE_ASSERT] = 4,
                                              [CW_SERVICE_MALLOC] = 1,
                                              [CW_SERVICE_FREE] = 1,
                                              [CW_SERVICE_RUNTIME] = 2};
    return instruction->sources.count == argument_counts[instruction->attributes.immediate];
}

/* For the operations whose immediate is an index into a table of the function or the program. */
static bool is_valid_reference(const cw_instruction *instruction)
{
    const cw_function *function = instruction->block->function;
    const cw_variable_list *variables = &function->program->variables;
    uint64_t index = instruction->attributes.immediate;
    cw_type type =
        instruction->op == CW_OP_SET ? cw_source(instruction, 0)->type : instruction->type;
    switch (instruction->op) {
    case CW_OP_ARGUMENT:
        return index < function->arguments.count && function->arguments.items[index] == type;
    case CW_OP_GET:
    case CW_OP_SET:
        return index < function->registers.count && function->registers.items[index] == type;
    case CW_OP_VARIABLE:
        return index < variables->count && cw_address_type(variables->items[index].space) == type;
    case CW_OP_FRAME: return index < function->frame.count;
    default: return true;
    }
}

/* The rules that a signature cannot express. */
static const char *particular_problem(const cw_instruction *instruction)
{
    const cw_attributes *attributes = &instruction->attributes;
    switch (instruction->op) {
    case CW_OP_CONSTANT:
        return require(attributes->immediate <= cw_low_bits(cw_type_bits(instruction->type)),
                       "has more bits than its type");
    case CW_OP_PHI:
        return require(instruction->sources.count == instruction->block->predecessors.count,
                       "needs one source for each predecessor");
    case CW_OP_DOT4:
        return require(attributes->immediate <= (CW_DOT_FIRST_SIGNED | CW_DOT_SECOND_SIGNED),
                       "has an attribute that is out of range");
    case CW_OP_TO_GENERIC:
    case CW_OP_FROM_GENERIC:
        return require(cw_address_type(attributes->space) == CW_I32,
                       "needs a space whose addresses are offsets");
    case CW_OP_IN_SPACE:
        return require(attributes->space != CW_SPACE_GENERIC, "needs a space other than generic");
    case CW_OP_LOAD:
    case CW_OP_STORE:
    case CW_OP_ATOMIC:
    case CW_OP_COMPARE_SWAP: return access_problem(instruction);
    case CW_OP_COMPONENT: return component_problem(instruction);
    case CW_OP_ALL_COMPARE:
        return require(attributes->immediate >= CW_OP_EQ && attributes->immediate <= CW_OP_LE_U,
                       "names no integer comparison");
    case CW_OP_MATCH:
        return require(is_word_or_long(cw_source(instruction, 1)->type), "needs an i32 or an i64");
    case CW_OP_WARP_REDUCE:
        return require(attributes->combine < CW_COMBINE_EXCHANGE, "cannot combine in that way");
    case CW_OP_CALL: return call_problem(instruction);
    case CW_OP_SERVICE:
        return require(is_valid_service(instruction), "has the wrong number of arguments");
    case CW_OP_RETURN:
        return require(is_valid_return(instruction), "does not match the function's result");
    default: return NULL;
    }
}

const char *cw_instruction_problem(const cw_instruction *instruction)
{
    const char *problem = attribute_problem(instruction);
    if (!problem) {
        problem = signature_problem(instruction);
    }
    if (problem) {
        return problem;
    }
    if (!is_valid_reference(instruction)) {
        return "names nothing of its type";
    }
    if (instruction->sources.count == 1 &&
        !is_valid_conversion(instruction->op, instruction->type, cw_source(instruction, 0)->type)) {
        return "cannot convert between those types";
    }
    return particular_problem(instruction);
}
