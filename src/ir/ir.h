/* Crosswarp's intermediate representation: scalar SSA for one thread of a kernel. */
#ifndef CW_IR_H
#define CW_IR_H

#include "ir/builder.h"
#include "ir/device_calls.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/program.h"

/* Turns `get` and `set` into SSA values and phis. It sorts the blocks first. */
void cw_promote_registers(cw_function *function);
/* The same without the sorting, for a function whose blocks are all reachable. */
void cw_promote_registers_in_place(cw_function *function);

/*
 * The reverse: afterwards there is no phi and no value is used outside its block, so edges can be
 * redirected and blocks copied freely.
 */
void cw_demote_to_registers(cw_function *function);

/* Checks structure, types, attributes and that definitions dominate their uses. */
cw_status cw_program_validate(const cw_program *program, cw_diagnostic *diagnostic);

/* The text form, which is for debugging and tests. Values are numbered afresh, in order. */
void cw_program_print(cw_text *out, const cw_program *program, bool with_locations);
cw_status cw_program_parse(cw_arena *arena, const char *file, const char *text, size_t length,
                           cw_program **program, cw_diagnostic *diagnostic);

#endif
