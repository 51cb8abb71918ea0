/* Making, copying and freeing graphs and their nodes. */
#include "runtime/graphs/graph.h"

#include "runtime/handles.h"

static cw_handle_table graphs;
static cw_handle_table nodes;

cw_graph_state *cw_graph_find(cw_graph graph)
{
    return cw_handle_find(&graphs, graph);
}

cw_node_state *cw_node_find(cw_node node)
{
    return cw_handle_find(&nodes, node);
}

cw_error cw_graph_lock(cw_graph graph, cw_graph_state **state)
{
    cw_scheduler_lock();
    *state = cw_graph_find(graph);
    return *state ? CW_SUCCESS : cw_unlock_with(CW_ERROR_INVALID_VALUE);
}

cw_error cw_node_lock(cw_node node, cw_node_state **state)
{
    cw_scheduler_lock();
    *state = cw_node_find(node);
    return *state ? CW_SUCCESS : cw_unlock_with(CW_ERROR_INVALID_VALUE);
}

cw_error cw_graph_make(cw_graph_state **graph)
{
    cw_graph_state *fresh = calloc(1, sizeof *fresh);
    if (fresh) {
        fresh->handle = cw_handle_add(&graphs, fresh);
    }
    if (!fresh || !fresh->handle) {
        free(fresh);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *graph = fresh;
    return CW_SUCCESS;
}

void cw_node_free(cw_node_state *node)
{
    CW_EACH (body, node->bodies) {
        cw_graph_free(cw_graph_find(*body));
    }
    cw_handle_remove(&nodes, node->handle);
    CW_DISCARD(node->bodies);
    CW_DISCARD(node->inputs);
    free((void *)node->arguments);
    free(node->task);
    free(node);
}

void cw_graph_free(cw_graph_state *graph)
{
    CW_EACH (node, graph->nodes) {
        cw_node_free(*node);
    }
    cw_handle_remove(&graphs, graph->handle);
    cw_holds_release(&graph->holds);
    CW_DISCARD(graph->nodes);
    free(graph);
}

static bool is_same_kernel(const cw_task *old, const cw_task *task)
{
    return old && old->operation.kind == CW_OPERATION_KERNEL &&
           old->kernel.symbol == task->kernel.symbol && old->size == task->size;
}

void cw_node_set_task(cw_node_state *node, cw_task *task)
{
    if (is_same_kernel(node->task, task)) {
        memcpy(node->task, task, task->size);
        free(task);
        return;
    }
    free(node->task);
    free((void *)node->arguments);
    node->task = task;
    node->arguments = NULL;
}

cw_error cw_node_make(cw_graph_state *graph, cw_task *task, cw_node_state **node)
{
    cw_node_state *fresh = task ? malloc(sizeof *fresh) : NULL;
    if (!fresh) {
        free(task);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *fresh = (cw_node_state){.graph = graph, .index = graph->nodes.count, .task = task};
    fresh->handle = cw_handle_add(&nodes, fresh);
    if (!fresh->handle || !CW_APPEND(graph->nodes, fresh)) {
        cw_node_free(fresh);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *node = fresh;
    return CW_SUCCESS;
}

cw_error cw_node_add_body(cw_node_state *node, cw_graph_state *body)
{
    if (!CW_APPEND(node->bodies, body->handle)) {
        cw_graph_free(body);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    body->owner = node;
    return CW_SUCCESS;
}

static cw_error copy_node(const cw_node_state *node, cw_graph_state *graph)
{
    cw_node_state *copy = NULL;
    CW_CHECK(cw_node_make(graph, cw_task_copy(node->task), &copy));
    copy->original = node->handle;
    copy->hints = node->hints;
    copy->resource = node->resource;
    CW_EACH (body, node->bodies) {
        cw_graph_state *body_copy = NULL;
        CW_CHECK(cw_graph_copy(cw_graph_find(*body), &body_copy));
        CW_CHECK(cw_node_add_body(copy, body_copy));
    }
    return CW_SUCCESS;
}

static cw_error copy_contents(const cw_graph_state *graph, cw_graph_state *copy)
{
    CW_EACH (node, graph->nodes) {
        CW_CHECK(copy_node(*node, copy));
    }
    cw_node_state **copies = copy->nodes.items;
    for (uint32_t i = 0; i < copy->nodes.count; i++) {
        CW_EACH (edge, graph->nodes.items[i]->inputs) {
            if (!CW_APPEND(copies[i]->inputs, (cw_edge){copies[edge->from->index], edge->data})) {
                return CW_ERROR_OUT_OF_MEMORY;
            }
        }
    }
    return cw_holds_add_all(&copy->holds, &graph->holds);
}

cw_error cw_graph_copy(const cw_graph_state *graph, cw_graph_state **copy)
{
    CW_CHECK(cw_graph_make(copy));
    cw_error error = copy_contents(graph, *copy);
    if (error != CW_SUCCESS) {
        cw_graph_free(*copy);
    }
    return error;
}

cw_error cw_graph_create(cw_graph *graph)
{
    CW_CHECK(cw_runtime_check());
    cw_graph_state *state = NULL;
    cw_scheduler_lock();
    cw_error error = cw_graph_make(&state);
    *graph = error == CW_SUCCESS ? state->handle : 0;
    return cw_unlock_with(error);
}

cw_error cw_graph_destroy(cw_graph graph)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    if (state->owner) {
        return cw_unlock_with(CW_ERROR_INVALID_VALUE);
    }
    cw_graph_free(state);
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_graph_clone(cw_graph graph, cw_graph *clone)
{
    cw_graph_state *state = NULL;
    cw_graph_state *copy = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    cw_error error = cw_graph_has(state, CW_STATEFUL_KINDS) ? CW_ERROR_NOT_SUPPORTED
                                                            : cw_graph_copy(state, &copy);
    *clone = error == CW_SUCCESS ? copy->handle : 0;
    return cw_unlock_with(error);
}
