/*
 * A graph as a list of steps. It never changes, so a launch that is pending needs only a hold on
 * it. All but running needs the scheduler's lock.
 */
#ifndef CW_RUNTIME_GRAPHS_PLAN_H
#define CW_RUNTIME_GRAPHS_PLAN_H

#include "runtime/graphs/graph.h"

typedef CW_ARRAY(struct cw_step) cw_step_list;

typedef struct cw_step {
    cw_task *task;
    cw_resource *resource;
    CW_ARRAY(cw_step_list) bodies; /* of a conditional */
    bool is_fused;                 /* with the step before it */
} cw_step;

typedef struct {
    uint32_t users;
    cw_step_list steps;
    cw_hold_list holds;
} cw_plan;

/* The caller is its first user. */
cw_error cw_plan_create(const cw_graph_state *graph, cw_plan **plan);
/* Accepts NULL. */
void cw_plan_release(cw_plan *plan);
/* The launch waits for `*latest`, and then replaces it with its own end. */
cw_error cw_plan_launch(cw_plan *plan, cw_queue *queue, bool frees_first, cw_mark *latest);

/* fusion.c */

/* Marks the kernels that can run block by block with those before them. */
void cw_fuse_steps(cw_step_list *steps);
void cw_run_fused(const cw_step *steps, uint32_t count);

#endif
