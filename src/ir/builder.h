/* Adds instructions at a position. It builds just what it is asked for, and folds nothing. */
#ifndef CW_IR_BUILDER_H
#define CW_IR_BUILDER_H

#include "ir/program.h"

typedef struct {
    cw_block *block;
    cw_instruction *before; /* NULL for the end of the block */
    cw_location location;
} cw_builder;

static inline cw_builder cw_builder_before(cw_instruction *instruction)
{
    return (cw_builder){instruction->block, instruction, instruction->location};
}

static inline cw_builder cw_builder_at_end(cw_block *block)
{
    return (cw_builder){.block = block};
}

cw_value *cw_build(cw_builder *builder, cw_op op, cw_type type, cw_attributes attributes,
                   uint32_t source_count, cw_value *const *sources);
void cw_add_source(cw_instruction *instruction, cw_value *source);

/*
 * The result's type follows from the sources. C leaves the order of arguments open, so the order
 * of instructions from nested calls depends on the compiler: nest only pure operations.
 */
cw_value *cw_unary(cw_builder *builder, cw_op op, cw_value *a);
cw_value *cw_binary(cw_builder *builder, cw_op op, cw_value *a, cw_value *b);
cw_value *cw_ternary(cw_builder *builder, cw_op op, cw_value *a, cw_value *b, cw_value *c);
/* The second source is a constant of the first's type. */
cw_value *cw_binary_constant(cw_builder *builder, cw_op op, cw_value *a, uint64_t bits);
/* An operation with no source, such as `special`, `variable` or `frame`. */
cw_value *cw_leaf(cw_builder *builder, cw_op op, cw_type type, uint64_t immediate);
cw_value *cw_this_lane(cw_builder *builder);

/* Bits beyond the type's width are dropped. */
cw_value *cw_constant(cw_builder *builder, cw_type type, uint64_t bits);
cw_value *cw_float_constant(cw_builder *builder, cw_type type, double value);
cw_value *cw_not(cw_builder *builder, cw_value *value);
cw_value *cw_select(cw_builder *builder, cw_value *condition, cw_value *a, cw_value *b);

/* These three return the value itself if it has the type already. */
cw_value *cw_convert(cw_builder *builder, cw_op op, cw_type type, cw_value *value);
cw_value *cw_bitcast(cw_builder *builder, cw_type type, cw_value *value);
cw_value *cw_resize(cw_builder *builder, cw_type type, cw_value *value, bool is_signed);

cw_value *cw_get(cw_builder *builder, uint32_t register_number);
void cw_set(cw_builder *builder, uint32_t register_number, cw_value *value);

/* Weak accesses of one component. */
cw_value *cw_load(cw_builder *builder, cw_space space, cw_type type, cw_value *address);
void cw_store(cw_builder *builder, cw_space space, cw_value *address, cw_value *value);

/* Calls a routine of the target's, by way of a function with that name and no body. */
cw_value *cw_call_named(cw_builder *builder, const char *name, cw_type result, uint32_t count,
                        cw_value *const *arguments);
const char *cw_callee_name(const cw_instruction *call);

/* These end the block and add its edges. A branch with one target becomes a jump. */
void cw_jump(cw_builder *builder, cw_block *target);
void cw_branch(cw_builder *builder, cw_value *condition, cw_block *if_true, cw_block *if_false);
/* Goes to the target of that index, by a tree of branches. Too large an index means the last. */
void cw_dispatch(cw_builder *builder, cw_value *index, const cw_block_list *targets);

#endif
