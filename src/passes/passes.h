/* Analyses and transformations that any target may use. All take and leave SSA form. */
#ifndef CW_PASSES_H
#define CW_PASSES_H

#include "ir/ir.h"
#include "passes/bounds.h"
#include "passes/evaluate.h"
#include "passes/expand.h"
#include "passes/footprint.h"
#include "passes/loops.h"
#include "passes/progress.h"

/*
 * Folds constants and branches, applies algebraic rules, merges equal values, and gives generic
 * accesses the space that they provably touch. `limits` may be NULL.
 */
void cw_simplify(cw_function *function, const cw_special_limits *limits);

void cw_remove_dead_code(cw_function *function);

/* For a target where a failed assertion is a call that returns. */
void cw_exit_after_assertions(cw_function *function);

/* Joins blocks that always run one after the other. */
void cw_merge_blocks(cw_function *function);

/* Turns frame objects that are only accessed at fixed offsets into values. True if it found any. */
bool cw_promote_locals(cw_function *function);

/* Turns each indirect call into a choice among direct ones. */
void cw_resolve_indirect_calls(cw_program *program);

/* Inlines every direct call, short of recursion and of unreasonable growth. */
void cw_inline_calls(cw_program *program);

typedef struct {
    uint32_t size;       /* bytes of local memory that a thread needs */
    bool has_call_stack; /* some calls became jumps */
} cw_stack_layout;

/*
 * Leaves the kernel as the only function, with no call, frame or stack operation. The remaining
 * calls become jumps that keep their state in local memory, and may use `stack_size` bytes of it.
 */
cw_stack_layout cw_lay_out_stack(cw_program *program, uint32_t stack_size);

/* Resolves, inlines and simplifies what it can, and then lays out the stack. */
cw_stack_layout cw_make_one_function(cw_program *program, const cw_special_limits *limits,
                                     uint32_t stack_size);

/*
 * Unrolls loops of a few known turns in which threads cooperate, such as the steps of a reduction,
 * so that cw_simplify() makes their distances constants. `budget` is the instructions that it may
 * add, and is reduced. Returns whether it changed anything. The function must be reducible.
 */
bool cw_unroll_cooperation(cw_function *function, uint32_t *budget);

/* Gives each cycle a single entry, by sending its entries through a dispatch block. */
void cw_make_reducible(cw_function *function);

#endif
