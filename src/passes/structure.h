/* A function's control flow as nested statements, for languages that have no goto. */
#ifndef CW_PASSES_STRUCTURE_H
#define CW_PASSES_STRUCTURE_H

#include "passes/loops.h"

/*
 * A jump that nesting cannot express falls out of the statements around it. It sets its target's
 * flag, and whatever lies in between is guarded by flags of its own. A flag starts as false.
 */
typedef enum {
    CW_STEP_BLOCK, /* the block's instructions, but for its phis and terminator */
    CW_STEP_EDGE, /* from the block to the target: gives the phis their values, and sets the flag */
    CW_STEP_IF,   /* on the condition, or without one on the target's flag */
    CW_STEP_LOOP, /* the target is the header; if it has a flag, the loop goes on only by that */
    CW_STEP_BREAK,
    CW_STEP_RETURN,
} cw_step_kind;

typedef struct cw_step cw_step;
typedef CW_ARRAY(cw_step *) cw_step_list;

struct cw_step {
    cw_step_kind kind;
    uint32_t id; /* in the order of the text */
    cw_block *block;
    cw_block *target;
    cw_value *condition;
    bool is_negated;
    cw_step_list arms[2]; /* a loop has only the first */
    cw_step *parent;
    const cw_step_list *siblings;
    uint32_t depth;
};

typedef struct {
    bool may_return;          /* else all paths run to the end */
    const bool *avoids_break; /* by the header's id: loops that must use their flag; may be NULL */
    bool follows_source;      /* arms keep their order, and what follows a loop stays out of it */
} cw_structure_options;

typedef struct {
    cw_step_list steps;
    cw_step_list all; /* by id */
    bool *has_flag;   /* by block id */
    const cw_loop_forest *forest;
} cw_structure;

/* The function's loops must be normalised. The nesting of ifs is limited, whatever the input. */
cw_structure *cw_find_structure(cw_arena *arena, const cw_function *function,
                                const cw_loop_forest *forest, cw_structure_options options);

/* Only the way round sets a header's flag. */
static inline bool cw_sets_flag(const cw_structure *structure, const cw_step *edge)
{
    const cw_loop *loop = structure->forest->innermost[edge->target->id];
    return structure->has_flag[edge->target->id] &&
           (!loop || loop->header != edge->target || loop->latch == edge->block);
}

/* The first of the innermost run of steps that holds both. Either may be NULL. */
const cw_step *cw_common_step(const cw_step *a, const cw_step *b);

#endif
