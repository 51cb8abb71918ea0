/* Reading a graph back. */
#include "runtime/graphs/graph.h"

cw_operation cw_node_operation(const cw_node_state *node)
{
    cw_operation operation = node->task->operation;
    if (operation.kind == CW_OPERATION_GRAPH) {
        operation.child.graph = node->bodies.items[0];
    } else if (operation.kind == CW_OPERATION_CONDITIONAL) {
        operation.conditional.bodies = node->bodies.items;
    }
    return operation;
}

static cw_error point_at_arguments(cw_node_state *node)
{
    CW_CHECK(cw_task_check(node->task));
    const cw_variable_list *parameters = &node->task->kernel.symbol->kernel.entry->parameters;
    if (!node->arguments) {
        node->arguments = (void **)calloc(parameters->count + 1, sizeof *node->arguments);
    }
    if (!node->arguments) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < parameters->count; i++) {
        node->arguments[i] = node->task->data + parameters->items[i].place;
    }
    return CW_SUCCESS;
}

cw_error cw_node_describe(cw_node node, cw_operation *operation, cw_hints *hints)
{
    cw_node_state *state = NULL;
    CW_CHECK(cw_node_lock(node, &state));
    *operation = cw_node_operation(state);
    *hints = state->hints;
    cw_error error = CW_SUCCESS;
    if (operation->kind == CW_OPERATION_KERNEL) {
        error = point_at_arguments(state);
        operation->kernel.arguments = state->arguments;
    }
    return cw_unlock_with(error);
}

cw_error cw_graph_find_copy(cw_graph clone, cw_node original, cw_node *node)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(clone, &state));
    const cw_node_state *copy = cw_node_find(original) ? cw_graph_copy_of(state, original) : NULL;
    *node = copy ? copy->handle : 0;
    return cw_unlock_with(copy ? CW_SUCCESS : CW_ERROR_INVALID_VALUE);
}

/* Lists */

typedef struct {
    cw_edge_query query;
    size_t count;
    bool is_lossy;
} listing;

static bool only_counts(const listing *self)
{
    return !self->query.from && !self->query.to;
}

static void put(const cw_edge_query *query, size_t index, cw_node from, cw_node to,
                cw_edge_data data)
{
    if (query->from) {
        query->from[index] = from;
    }
    if (query->to) {
        query->to[index] = to;
    }
    if (query->data) {
        query->data[index] = data;
    }
}

static void list(listing *self, cw_node from, cw_node to, cw_edge_data data)
{
    if (only_counts(self)) {
        self->count++;
    } else if (self->count < *self->query.count) {
        put(&self->query, self->count++, from, to, data);
        self->is_lossy |= !self->query.data && memcmp(&data, &(cw_edge_data){0}, sizeof data) != 0;
    }
}

static cw_error finish(const listing *self)
{
    for (size_t i = self->count; !only_counts(self) && i < *self->query.count; i++) {
        put(&self->query, i, 0, 0, (cw_edge_data){0});
    }
    *self->query.count = self->count;
    return cw_unlock_with(self->is_lossy ? CW_ERROR_LOSSY_QUERY : CW_SUCCESS);
}

/* NULL stands for any node. */
static cw_error list_edges(const cw_graph_state *graph, const cw_node_state *from,
                           const cw_node_state *to, cw_edge_query query)
{
    listing edges = {.query = query};
    uint32_t end = to ? to->index + 1 : graph->nodes.count;
    for (uint32_t i = to ? to->index : 0; i < end; i++) {
        const cw_node_state *node = graph->nodes.items[i];
        CW_EACH (edge, node->inputs) {
            if (!from || edge->from == from) {
                list(&edges, edge->from->handle, node->handle, edge->data);
            }
        }
    }
    return finish(&edges);
}

cw_error cw_graph_list_nodes(cw_graph graph, bool only_roots, cw_edge_query query)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    listing nodes = {.query = query};
    CW_EACH (node, state->nodes) {
        if (!only_roots || (*node)->inputs.count == 0) {
            list(&nodes, (*node)->handle, 0, (cw_edge_data){0});
        }
    }
    return finish(&nodes);
}

cw_error cw_graph_list_edges(cw_graph graph, cw_edge_query query)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    return list_edges(state, NULL, NULL, query);
}

cw_error cw_node_list_inputs(cw_node node, cw_edge_query query)
{
    cw_node_state *state = NULL;
    CW_CHECK(cw_node_lock(node, &state));
    return list_edges(state->graph, NULL, state, query);
}

cw_error cw_node_list_outputs(cw_node node, cw_edge_query query)
{
    cw_node_state *state = NULL;
    CW_CHECK(cw_node_lock(node, &state));
    return list_edges(state->graph, state, NULL, query);
}
