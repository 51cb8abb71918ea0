/* The IR's data: a program of functions, of blocks, of instructions. It describes one thread. */
#ifndef CW_IR_PROGRAM_H
#define CW_IR_PROGRAM_H

#include "base/base.h"
#include "ir/ops.h"

typedef struct cw_instruction cw_instruction;
typedef struct cw_block cw_block;
typedef struct cw_function cw_function;
typedef struct cw_program cw_program;

/* In SSA form an instruction and the value that it gives are one thing. */
typedef cw_instruction cw_value;

typedef CW_ARRAY(cw_value *) cw_value_list;
typedef CW_ARRAY(cw_block *) cw_block_list;

/* The op table says which of these an operation has. */
typedef struct {
    uint64_t immediate;
    cw_rounding rounding;
    cw_space space;
    cw_order order;
    cw_scope scope;
    cw_combine combine;
} cw_attributes;

struct cw_instruction {
    cw_op op;
    cw_type type;
    uint32_t id; /* unique in the function and below its value_count, for side tables */
    cw_value_list sources;
    cw_attributes attributes;
    cw_location location;
    cw_block *block; /* NULL once removed */
    cw_instruction *previous;
    cw_instruction *next;
    cw_value *replacement; /* see cw_replace() */
};

struct cw_block {
    uint32_t id; /* its index in the function's list */
    cw_function *function;
    cw_instruction *first;
    cw_instruction *last; /* the terminator */
    cw_block_list predecessors;
    cw_block_list successors;
};

/* A named piece of memory. */
typedef struct {
    const char *name;
    cw_space space;
    uint64_t size; /* 0 for dynamic shared memory */
    uint32_t alignment;
    /*
     * For a shared variable or a parameter, its address. For a global or constant variable, its
     * index in the table of addresses that a launch supplies. Unused for a frame object.
     */
    uint32_t place;
} cw_variable;

typedef CW_ARRAY(cw_variable) cw_variable_list;

/* Eight bytes of an initial value that hold a variable's address, plus what is written there. */
typedef struct {
    uint64_t offset;
    uint32_t variable;
} cw_variable_reference;

typedef struct {
    cw_variable variable;
    const char *contents;                       /* NULL for zeros */
    CW_ARRAY(cw_variable_reference) references; /* by offset */
} cw_stored_variable;

static inline bool cw_is_module_variable(const cw_variable *variable)
{
    return variable->space == CW_SPACE_GLOBAL || variable->space == CW_SPACE_CONSTANT;
}

struct cw_function {
    uint32_t id; /* its index in the program's list */
    const char *name;
    cw_program *program;
    uint64_t address; /* what a pointer to it holds; 0 if there can be none */
    cw_type result;
    CW_ARRAY(cw_type) arguments;
    CW_ARRAY(cw_type) registers;
    cw_variable_list frame; /* local memory, fresh in each call */
    cw_block_list blocks;   /* the first is the entry, and has no predecessors */
    uint32_t value_count;
};

/* One kernel and all that it can reach. */
struct cw_program {
    cw_arena *arena;
    CW_ARRAY(cw_function *) functions; /* the first is the kernel */
    cw_variable_list variables;        /* the kernel's parameters are here too, in order */
    uint32_t parameter_size;
    uint32_t shared_size;  /* static; dynamic shared memory starts here */
    bool has_source_lines; /* locations are in the source, and not in the PTX */
};

/* The body may remove the current instruction, and does not see what it adds right after it. */
#define CW_EACH_INSTRUCTION(instruction, block)                                           \
    for (cw_instruction *instruction = (block)->first,                                    \
                        *instruction##_next = (instruction) ? (instruction)->next : NULL; \
         (instruction); (instruction) = instruction##_next,                               \
                        instruction##_next = (instruction) ? (instruction)->next : NULL)

cw_program *cw_program_create(cw_arena *arena);
/* A deep copy, strings included, for a pass to change. */
cw_program *cw_program_clone(cw_arena *arena, const cw_program *program);
/* The new function has an empty entry block. It keeps `name` without copying it. */
cw_function *cw_add_function(cw_program *program, const char *name);
cw_block *cw_add_block(cw_function *function);
uint32_t cw_add_register(cw_function *function, cw_type type);

static inline cw_function *cw_kernel_of(const cw_program *program)
{
    return program->functions.items[0];
}

static inline cw_block *cw_entry_of(const cw_function *function)
{
    return function->blocks.items[0];
}

static inline cw_value *cw_source(const cw_instruction *instruction, uint32_t index)
{
    return instruction->sources.items[index];
}

static inline bool cw_is_constant(const cw_value *value)
{
    return value->op == CW_OP_CONSTANT;
}

static inline bool cw_is_zero(const cw_value *value)
{
    return cw_is_constant(value) && !value->attributes.immediate;
}

/* Whether it must run even if nothing uses its result. */
bool cw_has_effect(const cw_instruction *instruction);

/* The function's instructions with that operation, in order. */
cw_value_list cw_find_instructions(cw_arena *arena, const cw_function *function, cw_op op);

/* The first request for that service in any function, or NULL. */
const cw_instruction *cw_find_service(const cw_program *program, cw_service service);

static inline bool cw_uses_heap(const cw_program *program)
{
    return cw_find_service(program, CW_SERVICE_MALLOC) || cw_find_service(program, CW_SERVICE_FREE);
}

/* Whether it is a load, store or atomic operation. Its first source is then the address. */
static inline bool cw_is_access(const cw_instruction *instruction)
{
    return (cw_op_table[instruction->op].flags & CW_ACCESS) == CW_ACCESS;
}

/* The type and number of the components that a load, store or atomic operation moves. */
cw_type cw_access_type(const cw_instruction *access);
uint32_t cw_access_components(const cw_instruction *access);

static inline uint32_t cw_access_size(const cw_instruction *access)
{
    return cw_type_size(cw_access_type(access)) * cw_access_components(access);
}

#endif
