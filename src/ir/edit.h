/* Changes to existing code. */
#ifndef CW_IR_EDIT_H
#define CW_IR_EDIT_H

#include "ir/program.h"

/* Puts an instruction that is in no block ahead of `before`, or last if that is NULL. */
void cw_insert(cw_block *block, cw_instruction *before, cw_instruction *instruction);
void cw_remove(cw_instruction *instruction);

/*
 * Values keep no list of their users. cw_replace() removes an instruction and leaves a forwarding
 * note, which cw_resolve() follows. A pass ends with cw_apply_replacements() to update all users.
 */
void cw_replace(cw_instruction *instruction, cw_value *replacement);
cw_value *cw_resolve(cw_value *value);
void cw_resolve_sources(cw_instruction *instruction);
void cw_apply_replacements(cw_function *function);

/* The caller adds the edge's source to each phi of `to`. */
void cw_add_edge(cw_block *from, cw_block *to);
/* Also drops the edge's source from each phi of `to`. */
void cw_remove_edge(cw_block *from, cw_block *to);
/* Points the edge at `new_to`, whose phis the caller completes. It must not be a successor yet. */
void cw_redirect_edge(cw_block *from, cw_block *to, cw_block *new_to);
uint32_t cw_predecessor_index(const cw_block *block, const cw_block *predecessor);

/* Returns a new block that lies on the edge. */
cw_block *cw_split_edge(cw_block *from, cw_block *to);
/* Moves `first` and all after it to a new block. The old block is left without a terminator. */
cw_block *cw_split_block(cw_instruction *first);
/* Hands all the outgoing edges of `from` to `to`, which has none. */
void cw_move_successors(cw_block *from, cw_block *to);

/* Closes the gaps that removed values left among the ids, so that side tables are small. */
void cw_renumber_values(cw_function *function);

/* The first instruction that is not a phi. */
cw_instruction *cw_after_phis(const cw_block *block);

/*
 * Copies the blocks of `source` into `function`, and returns the copies by the originals' ids.
 * Attributes are copied as they are, so the caller renumbers registers and frame objects.
 */
cw_block **cw_copy_blocks(cw_function *function, const cw_function *source);

/*
 * Copies a block that uses no other block's values, without its edges. `values` is scratch space
 * with room for the function's values.
 */
cw_block *cw_copy_block(const cw_block *block, cw_value **values);

#endif
