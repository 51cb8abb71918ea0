#include "ir/builder.h"

#include <assert.h>
#include <string.h>

#include "ir/edit.h"

#define NO_ATTRIBUTES ((cw_attributes){0})

cw_value *cw_build(cw_builder *builder, cw_op op, cw_type type, cw_attributes attributes,
                   uint32_t source_count, cw_value *const *sources)
{
    cw_function *function = builder->block->function;
    cw_arena *arena = function->program->arena;
    cw_instruction *instruction = CW_NEW(arena, cw_instruction);
    *instruction = (cw_instruction){
        .op = op,
        .type = type,
        .id = function->value_count++,
        .attributes = attributes,
        .location = builder->location,
    };
    if (source_count) {
        instruction->sources = (cw_value_list){CW_NEW_ARRAY(arena, cw_value *, source_count),
                                               source_count, source_count};
        for (uint32_t i = 0; i < source_count; i++) {
            instruction->sources.items[i] = sources[i];
        }
    }
    cw_insert(builder->block, builder->before, instruction);
    return instruction;
}

void cw_add_source(cw_instruction *instruction, cw_value *source)
{
    CW_PUSH(instruction->block->function->program->arena, instruction->sources, source);
}

/* The type that the signature fixes, else that of the last source. */
static cw_type result_type(cw_op op, const cw_value *last_source)
{
    char letter = cw_op_table[op].signature[0];
    switch (letter) {
    case '-': return CW_VOID;
    case 'b': return CW_I1;
    case 'h': return CW_I16;
    case 'w': return CW_I32;
    case 'l': return CW_I64;
    case 's': return CW_F32;
    default: assert(letter == 'I' || letter == 'F' || letter == 'T'); return last_source->type;
    }
}

cw_value *cw_unary(cw_builder *builder, cw_op op, cw_value *a)
{
    return cw_build(builder, op, result_type(op, a), NO_ATTRIBUTES, 1, &a);
}

cw_value *cw_binary(cw_builder *builder, cw_op op, cw_value *a, cw_value *b)
{
    return cw_build(builder, op, result_type(op, b), NO_ATTRIBUTES, 2, (cw_value *[]){a, b});
}

cw_value *cw_ternary(cw_builder *builder, cw_op op, cw_value *a, cw_value *b, cw_value *c)
{
    return cw_build(builder, op, result_type(op, c), NO_ATTRIBUTES, 3, (cw_value *[]){a, b, c});
}

cw_value *cw_binary_constant(cw_builder *builder, cw_op op, cw_value *a, uint64_t bits)
{
    return cw_binary(builder, op, a, cw_constant(builder, a->type, bits));
}

cw_value *cw_leaf(cw_builder *builder, cw_op op, cw_type type, uint64_t immediate)
{
    return cw_build(builder, op, type, (cw_attributes){.immediate = immediate}, 0, NULL);
}

cw_value *cw_this_lane(cw_builder *builder)
{
    return cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_LANE);
}

cw_value *cw_constant(cw_builder *builder, cw_type type, uint64_t bits)
{
    return cw_leaf(builder, CW_OP_CONSTANT, type, bits & cw_low_bits(cw_type_bits(type)));
}

cw_value *cw_float_constant(cw_builder *builder, cw_type type, double value)
{
    if (type == CW_F32) {
        float narrow = (float)value;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        return cw_constant(builder, type, bits);
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return cw_constant(builder, type, bits);
}

cw_value *cw_not(cw_builder *builder, cw_value *value)
{
    return cw_binary_constant(builder, CW_OP_XOR, value, UINT64_MAX);
}

cw_value *cw_select(cw_builder *builder, cw_value *condition, cw_value *a, cw_value *b)
{
    return cw_ternary(builder, CW_OP_SELECT, condition, a, b);
}

cw_value *cw_convert(cw_builder *builder, cw_op op, cw_type type, cw_value *value)
{
    return value->type == type ? value : cw_build(builder, op, type, NO_ATTRIBUTES, 1, &value);
}

cw_value *cw_bitcast(cw_builder *builder, cw_type type, cw_value *value)
{
    return cw_convert(builder, CW_OP_BITCAST, type, value);
}

cw_value *cw_resize(cw_builder *builder, cw_type type, cw_value *value, bool is_signed)
{
    if (cw_type_bits(type) < cw_type_bits(value->type)) {
        return cw_convert(builder, CW_OP_TRUNCATE, type, value);
    }
    return cw_convert(builder, is_signed ? CW_OP_EXTEND_S : CW_OP_EXTEND_U, type, value);
}

cw_value *cw_get(cw_builder *builder, uint32_t register_number)
{
    cw_type type = builder->block->function->registers.items[register_number];
    return cw_leaf(builder, CW_OP_GET, type, register_number);
}

void cw_set(cw_builder *builder, uint32_t register_number, cw_value *value)
{
    cw_build(builder, CW_OP_SET, CW_VOID, (cw_attributes){.immediate = register_number}, 1, &value);
}

cw_value *cw_load(cw_builder *builder, cw_space space, cw_type type, cw_value *address)
{
    cw_attributes attributes = {.immediate = 1, .space = space};
    return cw_build(builder, CW_OP_LOAD, type, attributes, 1, &address);
}

void cw_store(cw_builder *builder, cw_space space, cw_value *address, cw_value *value)
{
    cw_attributes attributes = {.space = space};
    cw_build(builder, CW_OP_STORE, CW_VOID, attributes, 2, (cw_value *[]){address, value});
}

void cw_jump(cw_builder *builder, cw_block *target)
{
    cw_leaf(builder, CW_OP_JUMP, CW_VOID, 0);
    cw_add_edge(builder->block, target);
}

void cw_branch(cw_builder *builder, cw_value *condition, cw_block *if_true, cw_block *if_false)
{
    if (if_true == if_false) {
        cw_jump(builder, if_true);
        return;
    }
    cw_unary(builder, CW_OP_BRANCH, condition);
    cw_add_edge(builder->block, if_true);
    cw_add_edge(builder->block, if_false);
}

static void dispatch_range(cw_builder builder, cw_value *index, const cw_block_list *targets,
                           uint32_t begin, uint32_t end)
{
    if (end - begin == 1) {
        cw_jump(&builder, targets->items[begin]);
        return;
    }
    uint32_t middle = begin + (end - begin) / 2;
    cw_builder low = {.block = cw_add_block(builder.block->function), .location = builder.location};
    cw_builder high = {.block = cw_add_block(builder.block->function),
                       .location = builder.location};
    cw_branch(&builder, cw_binary_constant(&builder, CW_OP_LT_U, index, middle), low.block,
              high.block);
    dispatch_range(low, index, targets, begin, middle);
    dispatch_range(high, index, targets, middle, end);
}

void cw_dispatch(cw_builder *builder, cw_value *index, const cw_block_list *targets)
{
    dispatch_range(*builder, index, targets, 0, targets->count);
}

cw_value *cw_call_named(cw_builder *builder, const char *name, cw_type result, uint32_t count,
                        cw_value *const *arguments)
{
    cw_function *callee = cw_add_function(builder->block->function->program, name);
    return cw_build(builder, CW_OP_CALL, result, (cw_attributes){.immediate = callee->id}, count,
                    arguments);
}

const char *cw_callee_name(const cw_instruction *call)
{
    return call->block->function->program->functions.items[call->attributes.immediate]->name;
}
