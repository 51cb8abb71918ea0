/* The state of lowering, for the handlers that need more than lower.h: memory and control flow. */
#ifndef CW_PTX_STATE_H
#define CW_PTX_STATE_H

#include "ptx/body.h"
#include "ptx/lower.h"

/* Of the whole kernel. */
typedef struct {
    const cw_ptx_module *module;
    cw_program *program;
    cw_arena *scratch;
    cw_diagnostic *diagnostic;
    bool has_matrix_unit;
    cw_map opcodes;
    cw_map numbers; /* from a symbol to the number of its IR variable, function or frame object */
    cw_map file_names;                         /* to their copies in the program */
    CW_ARRAY(const cw_ptx_symbol *) functions; /* by the IR function's id */
    CW_ARRAY(uint32_t) dynamic_shared;         /* the variables that have no place until the end */
    cw_map indirect_calls; /* its keys are the argument counts that such calls have */
} cw_ptx_program_state;

typedef struct cw_ptx_function_state {
    cw_ptx_program_state *program;
    const cw_ptx_symbol *symbol;
    cw_function *ir;
    cw_builder builder;
    cw_ptx_body body;
    cw_block **blocks;    /* by label number; NULL until needed */
    cw_value **arguments; /* the addresses of a device function's results and parameters */
    uint32_t frame_size;
    bool has_carry;
    uint32_t carry;
} cw_ptx_function_state;

typedef struct {
    cw_space space;
    cw_value *value;
} cw_ptx_address;

/* lower_program.c */

/* The IR function for that PTX function, whose body is lowered later. */
cw_function *cw_ptx_require_function(cw_ptx_program_state *state, const cw_ptx_symbol *function);
/* The address of a variable, in the space where we keep it. */
cw_ptx_address cw_ptx_variable_address(cw_ptx_lowering *self, const cw_ptx_symbol *variable);
cw_value *cw_ptx_dynamic_shared_address(cw_ptx_lowering *self);
/* The shared memory that the system reserves for cooperative groups. */
cw_value *cw_ptx_group_scratch_address(cw_ptx_lowering *self);
cw_value *cw_ptx_add_frame_object(cw_ptx_lowering *self, const cw_ptx_symbol *like);

/* lower_function.c */

/* Fills in the empty IR function. The outcome is the status of the state's diagnostic. */
void cw_ptx_lower_function(cw_ptx_program_state *state, cw_function *function);
cw_block *cw_ptx_block_of(cw_ptx_lowering *self, const cw_ptx_label *label);
/* Continues in a new block, after an instruction that ended the last one. */
void cw_ptx_start_block(cw_ptx_lowering *self);
/* The guard's value, or NULL. */
cw_value *cw_ptx_guard_value(cw_ptx_lowering *self);

/* instructions.c */

cw_map cw_ptx_index_opcodes(cw_arena *arena);
/* Finds the instruction's row, runs its handler and checks that nothing is left over. */
void cw_ptx_dispatch(cw_ptx_lowering *self);

/* operands.c */

void cw_ptx_fail_at(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_status status,
                    const char *format, ...) CW_PRINTF(4, 5);
/* Marks the operand as used. If there is none, it fails and returns a `_`. */
const cw_ptx_operand *cw_ptx_operand_at(cw_ptx_lowering *self, uint32_t index);
/* The `count` elements of a vector, or a scalar as its own one. Fails and returns NULL if not so.
 */
const cw_ptx_operand *cw_ptx_elements(cw_ptx_lowering *self, uint32_t index, uint32_t count);
cw_value *cw_ptx_read(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_ptx_type type);
void cw_ptx_write(cw_ptx_lowering *self, const cw_ptx_operand *operand, cw_value *value);
/* An `[address]` operand of an instruction for that space. The result's space can be narrower. */
cw_ptx_address cw_ptx_address_at(cw_ptx_lowering *self, uint32_t index, cw_space space);

/* special_registers.c */

/* Returns NULL if no special register has that name. */
cw_value *cw_ptx_special_register(cw_ptx_lowering *self, cw_ptx_word name);

/* lower_memory.c */

/* Generic if the instruction names no space. */
cw_space cw_ptx_take_space(cw_ptx_lowering *self);
/* Takes the space, and reads an address that must be in shared memory even if it is generic. */
cw_value *cw_ptx_shared_address_at(cw_ptx_lowering *self, uint32_t index);
/* Returns whether the instruction names a scope. */
bool cw_ptx_take_scope(cw_ptx_lowering *self, cw_scope *scope);
enum { CW_PTX_MAX_ELEMENTS = 8 };
/* The number of elements: 1, unless there is a modifier such as .v2. */
uint32_t cw_ptx_take_vector(cw_ptx_lowering *self);
/* Takes .L2::cache_hint, and with it the policy that is the operand at `index`. */
void cw_ptx_take_cache_policy(cw_ptx_lowering *self, uint32_t index);

/* library.c */

typedef struct {
    cw_builder *builder;
    const cw_function *function;
    cw_value *result; /* local addresses; this one is NULL if there is no result */
    cw_value *argument;
} cw_ptx_library_call;

/* Fails and returns false if the library has no such function. */
bool cw_ptx_begin_library_call(cw_ptx_lowering *self, const char *name, cw_ptx_library_call *call);
void cw_ptx_pass_member(const cw_ptx_library_call *call, size_t offset, cw_value *value);
void cw_ptx_end_library_call(const cw_ptx_library_call *call);

/* lower_external.c */

/* Calls a function that the runtime provides. Returns false if this is none. */
bool cw_ptx_call_external(cw_ptx_lowering *self, const cw_ptx_symbol *function,
                          cw_value *const *addresses);

/* lower_call.c */

void cw_ptx_lower_call(cw_ptx_lowering *self);
/* Copies `.reg` parameters in from the caller's frame. */
void cw_ptx_enter_function(cw_ptx_lowering *self);
/* Copies `.reg` results out, and returns. */
void cw_ptx_return(cw_ptx_lowering *self);

#endif
