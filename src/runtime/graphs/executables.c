/* An executable is a private copy of a graph, and a plan that is made again after each change. */
#include "runtime/graphs/plan.h"
#include "runtime/handles.h"
#include "runtime/streams.h"

typedef struct {
    cw_graph_state *graph;
    cw_plan *plan;
    uint64_t flags;
    cw_mark latest_launch;
} executable_state;

static cw_handle_table executables;

/* Takes the lock, and keeps it only if it succeeds. */
static cw_error lock_executable(cw_executable executable, executable_state **state)
{
    cw_scheduler_lock();
    *state = cw_handle_find(&executables, executable);
    return *state ? CW_SUCCESS : cw_unlock_with(CW_ERROR_INVALID_VALUE);
}

static void drop_plan(executable_state *state)
{
    cw_plan_release(state->plan);
    state->plan = NULL;
}

static void destroy(executable_state *state)
{
    drop_plan(state);
    cw_graph_free(state->graph);
    free(state);
}

static cw_error instantiate(cw_graph_state *graph, uint64_t flags, cw_executable *executable)
{
    if (cw_handle_find(&executables, graph->latest_executable) &&
        cw_graph_has(graph, CW_STATEFUL_KINDS)) {
        return CW_ERROR_NOT_SUPPORTED;
    }
    cw_graph_state *copy = NULL;
    CW_CHECK(cw_graph_copy(graph, &copy));
    executable_state *state = malloc(sizeof *state);
    if (!state) {
        cw_graph_free(copy);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *state = (executable_state){.graph = copy, .flags = flags};
    cw_error error = cw_plan_create(copy, &state->plan);
    cw_executable handle = error == CW_SUCCESS ? cw_handle_add(&executables, state) : 0;
    if (!handle) {
        destroy(state);
        return error == CW_SUCCESS ? CW_ERROR_OUT_OF_MEMORY : error;
    }
    *executable = graph->latest_executable = handle;
    return CW_SUCCESS;
}

cw_error cw_executable_create(cw_graph graph, uint64_t flags, cw_executable *executable)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_runtime_check());
    CW_CHECK(cw_graph_lock(graph, &state));
    return cw_unlock_with(instantiate(state, flags, executable));
}

cw_error cw_executable_destroy(cw_executable executable)
{
    executable_state *state = NULL;
    CW_CHECK(lock_executable(executable, &state));
    destroy(cw_handle_remove(&executables, executable));
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_executable_flags(cw_executable executable, uint64_t *flags)
{
    executable_state *state = NULL;
    CW_CHECK(lock_executable(executable, &state));
    *flags = state->flags;
    return cw_unlock_with(CW_SUCCESS);
}

static cw_error launch(executable_state *state, cw_queue *queue)
{
    if (!state) {
        return CW_ERROR_INVALID_VALUE;
    }
    CW_CHECK(state->plan ? CW_SUCCESS : cw_plan_create(state->graph, &state->plan));
    return cw_plan_launch(state->plan, queue, state->flags & CW_FREE_ON_LAUNCH,
                          &state->latest_launch);
}

cw_error cw_executable_launch(cw_executable executable, cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock_uncaptured(stream, &queue));
    return cw_unlock_with(launch(cw_handle_find(&executables, executable), queue));
}

/* Updating */

static cw_error pair_graphs(const cw_graph_state *old, const cw_graph_state *fresh,
                            cw_update_outcome *outcome);

static cw_error refuse(cw_update_outcome *outcome, cw_update_result result,
                       const cw_node_state *node)
{
    outcome->result = result;
    outcome->node = node ? node->original : 0;
    return CW_ERROR_UPDATE_FAILED;
}

static cw_error pair_nodes(const cw_node_state *old, const cw_node_state *fresh,
                           cw_update_outcome *outcome)
{
    if (old->inputs.count != fresh->inputs.count) {
        return refuse(outcome, CW_UPDATE_NEW_TOPOLOGY, fresh);
    }
    for (uint32_t i = 0; i < old->inputs.count; i++) {
        if (old->inputs.items[i].from->position != fresh->inputs.items[i].from->position) {
            outcome->dependency = fresh->inputs.items[i].from->original;
            return refuse(outcome, CW_UPDATE_NEW_TOPOLOGY, fresh);
        }
    }
    const cw_operation *before = &old->task->operation;
    const cw_operation *after = &fresh->task->operation;
    if (before->kind != after->kind) {
        return refuse(outcome, CW_UPDATE_NEW_KIND, fresh);
    }
    if (after->kind == CW_OPERATION_KERNEL &&
        before->kernel.is_cooperative != after->kernel.is_cooperative) {
        return refuse(outcome, CW_UPDATE_NEW_ATTRIBUTES, fresh);
    }
    if (old->bodies.count != fresh->bodies.count) {
        return refuse(outcome, CW_UPDATE_NEW_PARAMETERS, fresh);
    }
    for (uint32_t i = 0; i < old->bodies.count; i++) {
        CW_CHECK(pair_graphs(cw_graph_find(old->bodies.items[i]),
                             cw_graph_find(fresh->bodies.items[i]), outcome));
    }
    return CW_SUCCESS;
}

static cw_error pair_in_order(const cw_node_list *old, const cw_node_list *fresh,
                              cw_update_outcome *outcome)
{
    if (old->count != fresh->count) {
        return refuse(outcome, CW_UPDATE_NEW_TOPOLOGY, NULL);
    }
    for (uint32_t i = 0; i < old->count; i++) {
        CW_CHECK(pair_nodes(old->items[i], fresh->items[i], outcome));
    }
    for (uint32_t i = 0; i < old->count; i++) {
        fresh->items[i]->original = old->items[i]->original;
        fresh->items[i]->is_disabled = old->items[i]->is_disabled;
    }
    return CW_SUCCESS;
}

/* If the graphs have one shape, each fresh node takes the place of the old one that it matches. */
static cw_error pair_graphs(const cw_graph_state *old, const cw_graph_state *fresh,
                            cw_update_outcome *outcome)
{
    cw_node_list old_order = {0};
    cw_node_list fresh_order = {0};
    cw_error error = cw_graph_order_by_shape(old, &old_order);
    error = error == CW_SUCCESS ? cw_graph_order_by_shape(fresh, &fresh_order) : error;
    error = error == CW_SUCCESS ? pair_in_order(&old_order, &fresh_order, outcome) : error;
    CW_DISCARD(old_order);
    CW_DISCARD(fresh_order);
    return error;
}

static cw_error copy_to_replace(const cw_graph_state *old, cw_graph graph, cw_graph_state **copy,
                                cw_update_outcome *outcome)
{
    const cw_graph_state *given = cw_graph_find(graph);
    CW_CHECK(given ? cw_graph_copy(given, copy) : CW_ERROR_INVALID_VALUE);
    cw_error error = pair_graphs(old, *copy, outcome);
    if (error != CW_SUCCESS) {
        cw_graph_free(*copy);
    }
    return error;
}

cw_error cw_executable_update(cw_executable executable, cw_graph graph, cw_update_outcome *outcome)
{
    *outcome = (cw_update_outcome){.result = CW_UPDATE_FAILED};
    executable_state *state = NULL;
    cw_graph_state *copy = NULL;
    CW_CHECK(lock_executable(executable, &state));
    cw_error error = copy_to_replace(state->graph, graph, &copy, outcome);
    if (error == CW_SUCCESS) {
        drop_plan(state);
        cw_graph_free(state->graph);
        state->graph = copy;
        outcome->result = CW_UPDATE_DONE;
    }
    return cw_unlock_with(error);
}

/* Single nodes */

/* Takes the lock, and keeps it only if it succeeds. */
static cw_error lock_copy(cw_executable executable, cw_node node, unsigned kinds,
                          executable_state **state, cw_node_state **copy)
{
    CW_CHECK(lock_executable(executable, state));
    *copy = cw_node_find(node) ? cw_graph_copy_of((*state)->graph, node) : NULL;
    return *copy && (kinds >> cw_node_kind(*copy) & 1) ? CW_SUCCESS
                                                       : cw_unlock_with(CW_ERROR_INVALID_VALUE);
}

static cw_error change_child(cw_executable executable, cw_node node, cw_graph graph)
{
    executable_state *state = NULL;
    cw_node_state *copy = NULL;
    cw_graph_state *child = NULL;
    CW_CHECK(lock_copy(executable, node, 1 << CW_OPERATION_GRAPH, &state, &copy));
    cw_graph_state *old = cw_graph_find(copy->bodies.items[0]);
    cw_error error = copy_to_replace(old, graph, &child, &(cw_update_outcome){0});
    if (error == CW_SUCCESS) {
        drop_plan(state);
        cw_graph_free(old);
        copy->bodies.count = 0;
        error = cw_node_add_body(copy, child);
    }
    return cw_unlock_with(error == CW_ERROR_UPDATE_FAILED ? CW_ERROR_INVALID_VALUE : error);
}

cw_error cw_executable_change(cw_executable executable, cw_node node, const cw_operation *operation)
{
    if (operation->kind == CW_OPERATION_GRAPH) {
        return change_child(executable, node, operation->child.graph);
    }
    cw_task *task = NULL;
    executable_state *state = NULL;
    cw_node_state *copy = NULL;
    CW_CHECK(cw_task_create(operation, &task));
    if (lock_copy(executable, node, 1U << operation->kind, &state, &copy) != CW_SUCCESS) {
        free(task);
        return CW_ERROR_INVALID_VALUE;
    }
    drop_plan(state);
    return cw_unlock_with(cw_node_replace_task(copy, task));
}

enum {
    SWITCHED_KINDS = 1 << CW_OPERATION_KERNEL | 1 << CW_OPERATION_COPY | 1 << CW_OPERATION_FILL
};

cw_error cw_executable_set_enabled(cw_executable executable, cw_node node, bool enabled)
{
    executable_state *state = NULL;
    cw_node_state *copy = NULL;
    CW_CHECK(lock_copy(executable, node, SWITCHED_KINDS, &state, &copy));
    drop_plan(state);
    copy->is_disabled = !enabled;
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_executable_is_enabled(cw_executable executable, cw_node node, bool *enabled)
{
    executable_state *state = NULL;
    cw_node_state *copy = NULL;
    CW_CHECK(lock_copy(executable, node, SWITCHED_KINDS, &state, &copy));
    *enabled = !copy->is_disabled;
    return cw_unlock_with(CW_SUCCESS);
}
