/* Making a plan from a graph. */
#include "runtime/graphs/plan.h"

static void free_steps(cw_step_list *steps)
{
    CW_EACH (step, *steps) {
        CW_EACH (body, step->bodies) {
            free_steps(body);
        }
        CW_DISCARD(step->bodies);
        free(step->task);
    }
    CW_DISCARD(*steps);
}

void cw_plan_release(cw_plan *plan)
{
    if (plan && --plan->users == 0) {
        free_steps(&plan->steps);
        cw_holds_release(&plan->holds);
        free(plan);
    }
}

static cw_error add_graph(cw_plan *plan, const cw_graph_state *graph, cw_step_list *steps);

static cw_error add_body(cw_plan *plan, const cw_graph_state *body, cw_step *step)
{
    if (cw_graph_has(body, CW_HOST_KINDS)) {
        return CW_ERROR_INVALID_VALUE;
    }
    if (!CW_APPEND(step->bodies, (cw_step_list){0})) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    cw_step_list *steps = &step->bodies.items[step->bodies.count - 1];
    CW_CHECK(add_graph(plan, body, steps));
    cw_fuse_steps(steps);
    return CW_SUCCESS;
}

static cw_error add_node(cw_plan *plan, const cw_node_state *node, cw_step_list *steps)
{
    if (node->is_disabled || cw_node_kind(node) == CW_OPERATION_EMPTY) {
        return CW_SUCCESS;
    }
    if (cw_node_kind(node) == CW_OPERATION_GRAPH) {
        return add_graph(plan, cw_graph_find(node->bodies.items[0]), steps);
    }
    CW_CHECK(cw_task_check(node->task));
    cw_task *task = cw_task_copy(node->task);
    if (!task || !CW_APPEND(*steps, (cw_step){task, .resource = node->resource})) {
        free(task);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    CW_EACH (body, node->bodies) {
        CW_CHECK(add_body(plan, cw_graph_find(*body), &steps->items[steps->count - 1]));
    }
    return CW_SUCCESS;
}

static cw_error add_graph(cw_plan *plan, const cw_graph_state *graph, cw_step_list *steps)
{
    CW_CHECK(cw_holds_add_all(&plan->holds, &graph->holds));
    cw_node_list order = {0};
    cw_error error = cw_graph_order(graph, &order);
    for (uint32_t i = 0; error == CW_SUCCESS && i < order.count; i++) {
        error = add_node(plan, order.items[i], steps);
    }
    CW_DISCARD(order);
    return error;
}

cw_error cw_plan_create(const cw_graph_state *graph, cw_plan **plan)
{
    cw_plan *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    fresh->users = 1;
    cw_error error = add_graph(fresh, graph, &fresh->steps);
    if (error != CW_SUCCESS) {
        cw_plan_release(fresh);
        return error;
    }
    cw_fuse_steps(&fresh->steps);
    *plan = fresh;
    return CW_SUCCESS;
}
