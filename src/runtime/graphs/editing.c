/* Adding, changing and removing nodes and edges. */
#include "runtime/graphs/graph.h"

/* Copying, walking and running a graph all recurse into the graphs within it. */
enum { MAX_NESTING = 256 };

/* Edges */

static cw_edge *find_edge(const cw_node_state *from, const cw_node_state *to)
{
    CW_EACH (edge, to->inputs) {
        if (edge->from == from) {
            return edge;
        }
    }
    return NULL;
}

static void remove_edge(const cw_node_state *from, cw_node_state *to)
{
    const cw_edge *edge = find_edge(from, to);
    if (edge) {
        uint32_t index = (uint32_t)(edge - to->inputs.items);
        CW_ERASE(to->inputs, index);
    }
}

static cw_error add_edge(cw_dependencies from, size_t index, cw_node_state *to)
{
    cw_edge edge = {.from = cw_node_find(from.nodes[index])};
    if (from.data) {
        edge.data = from.data[index];
    }
    if (edge.from == to || find_edge(edge.from, to)) {
        return CW_ERROR_INVALID_VALUE;
    }
    return CW_APPEND(to->inputs, edge) ? CW_SUCCESS : CW_ERROR_OUT_OF_MEMORY;
}

cw_error cw_graph_check_dependencies(const cw_graph_state *graph, cw_dependencies dependencies)
{
    for (size_t i = 0; i < dependencies.count; i++) {
        const cw_node_state *node = dependencies.nodes ? cw_node_find(dependencies.nodes[i]) : NULL;
        if (!node || node->graph != graph) {
            return CW_ERROR_INVALID_VALUE;
        }
    }
    return CW_SUCCESS;
}

static cw_error connect_all(cw_dependencies from, const cw_node *to)
{
    for (size_t i = 0; i < from.count; i++) {
        cw_error error = add_edge(from, i, cw_node_find(to[i]));
        if (error != CW_SUCCESS) {
            while (i-- > 0) {
                cw_node_find(to[i])->inputs.count--;
            }
            return error;
        }
    }
    return CW_SUCCESS;
}

static cw_error disconnect_all(cw_dependencies from, const cw_node *to)
{
    for (size_t i = 0; i < from.count; i++) {
        const cw_edge *edge = find_edge(cw_node_find(from.nodes[i]), cw_node_find(to[i]));
        cw_edge_data data = from.data ? from.data[i] : (cw_edge_data){0};
        if (!edge || memcmp(&edge->data, &data, sizeof data) != 0) {
            return CW_ERROR_INVALID_VALUE;
        }
    }
    for (size_t i = 0; i < from.count; i++) {
        remove_edge(cw_node_find(from.nodes[i]), cw_node_find(to[i]));
    }
    return CW_SUCCESS;
}

static cw_error connect(const cw_graph_state *graph, cw_dependencies from, const cw_node *to,
                        bool connected)
{
    CW_CHECK(cw_graph_check_dependencies(graph, from));
    CW_CHECK(cw_graph_check_dependencies(graph, (cw_dependencies){to, NULL, from.count}));
    if (connected) {
        return connect_all(from, to);
    }
    return cw_graph_has(graph, CW_MEMORY_KINDS) ? CW_ERROR_NOT_SUPPORTED : disconnect_all(from, to);
}

cw_error cw_graph_connect(cw_graph graph, cw_dependencies from, const cw_node *to, bool connected)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    return cw_unlock_with(connect(state, from, to, connected));
}

/* What some kinds of node own */

static unsigned depth_of(const cw_graph_state *graph)
{
    return graph->owner ? 1 + depth_of(graph->owner->graph) : 0;
}

static unsigned height_of(const cw_graph_state *graph)
{
    unsigned height = 0;
    CW_EACH (node, graph->nodes) {
        CW_EACH (body, (*node)->bodies) {
            unsigned inner = 1 + height_of(cw_graph_find(*body));
            height = CW_MAX(height, inner);
        }
    }
    return height;
}

static const cw_graph_state *root_of(const cw_graph_state *graph)
{
    return graph->owner ? root_of(graph->owner->graph) : graph;
}

/* Gives the graph that a child node is to own. */
static cw_error take_child(const cw_graph_state *parent, const cw_operation *operation,
                           cw_graph_state **child)
{
    cw_graph_state *given = cw_graph_find(operation->child.graph);
    if (!given || given == parent || depth_of(parent) + height_of(given) >= MAX_NESTING) {
        return CW_ERROR_INVALID_VALUE;
    }
    if (!operation->child.is_moved) {
        return cw_graph_has(given, CW_STATEFUL_KINDS) ? CW_ERROR_NOT_SUPPORTED
                                                      : cw_graph_copy(given, child);
    }
    *child = given;
    return given->owner || given == root_of(parent) ? CW_ERROR_INVALID_VALUE : CW_SUCCESS;
}

static cw_error equip_allocation(cw_node_state *node, cw_operation *operation)
{
    int device = operation->memory.device;
    CW_CHECK(cw_runtime_check_device(device));
    if (operation->memory.size == 0) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_allocation allocation = {.size = operation->memory.size,
                                .kind = CW_MEMORY_GRAPH,
                                .device = device,
                                .access = operation->memory.access};
    allocation.access.readers |= 1U << device;
    allocation.access.writers |= 1U << device;
    CW_CHECK(cw_resource_create_memory(&node->graph->holds, allocation, &node->resource));
    operation->memory.address = node->resource->handle;
    return CW_SUCCESS;
}

/* Memory is freed either once by the graph that allocates it, or once by each other graph. */
static cw_error equip_free(cw_node_state *node, const cw_operation *operation)
{
    cw_resource *resource = cw_resource_at(CW_MEMORY_GRAPH, operation->memory.address);
    if (!resource || resource->memory.is_freed_by_owner) {
        return CW_ERROR_INVALID_VALUE;
    }
    bool is_owner = false;
    CW_EACH (other, node->graph->nodes) {
        if ((*other)->resource == resource && cw_node_kind(*other) == CW_OPERATION_FREE) {
            return CW_ERROR_INVALID_VALUE;
        }
        is_owner |= (*other)->resource == resource;
    }
    CW_CHECK(cw_holds_add(&node->graph->holds, resource, 1));
    resource->memory.is_freed_by_owner = is_owner;
    node->resource = resource;
    return CW_SUCCESS;
}

static cw_error equip_conditional(cw_node_state *node, const cw_operation *operation)
{
    static const uint32_t most_bodies[] = {
        [CW_CONDITION_IF] = 2, [CW_CONDITION_WHILE] = 1, [CW_CONDITION_SWITCH] = UINT16_MAX};
    cw_resource *resource = cw_resource_at(CW_MEMORY_CONDITION, operation->conditional.handle);
    uint32_t count = operation->conditional.body_count;
    if (!resource || resource->condition.is_taken ||
        (unsigned)operation->conditional.kind > CW_CONDITION_SWITCH || count == 0 ||
        count > most_bodies[operation->conditional.kind] || depth_of(node->graph) >= MAX_NESTING) {
        return CW_ERROR_INVALID_VALUE;
    }
    while (node->bodies.count < count) {
        cw_graph_state *body = NULL;
        CW_CHECK(cw_graph_make(&body));
        CW_CHECK(cw_node_add_body(node, body));
    }
    CW_CHECK(cw_holds_add(&node->graph->holds, resource, 1));
    resource->condition.is_taken = true;
    node->resource = resource;
    return CW_SUCCESS;
}

static cw_error equip(cw_node_state *node)
{
    cw_operation *operation = &node->task->operation;
    cw_graph_state *child = NULL;
    switch (operation->kind) {
    case CW_OPERATION_GRAPH:
        CW_CHECK(take_child(node->graph, operation, &child));
        return cw_node_add_body(node, child);
    case CW_OPERATION_ALLOCATE: return equip_allocation(node, operation);
    case CW_OPERATION_FREE: return equip_free(node, operation);
    case CW_OPERATION_CONDITIONAL: return equip_conditional(node, operation);
    default: return cw_task_check(node->task);
    }
}

/* Nodes */

static cw_error complete(cw_node_state *node, cw_dependencies dependencies)
{
    CW_CHECK(cw_graph_check_dependencies(node->graph, dependencies));
    for (size_t i = 0; i < dependencies.count; i++) {
        CW_CHECK(add_edge(dependencies, i, node));
    }
    return equip(node);
}

cw_error cw_graph_insert(cw_graph_state *graph, cw_dependencies dependencies, cw_task *task,
                         cw_node_state **node)
{
    CW_CHECK(cw_node_make(graph, task, node));
    cw_error error = complete(*node, dependencies);
    if (error != CW_SUCCESS) {
        graph->nodes.count--;
        cw_node_free(*node);
    }
    return error;
}

cw_error cw_graph_add(cw_graph graph, cw_dependencies dependencies, cw_operation *operation,
                      cw_node *node)
{
    cw_task *task = NULL;
    cw_graph_state *state = NULL;
    CW_CHECK(cw_task_create(operation, &task));
    if (cw_graph_lock(graph, &state) != CW_SUCCESS) {
        free(task);
        return CW_ERROR_INVALID_VALUE;
    }
    cw_node_state *added = NULL;
    cw_error error = cw_graph_insert(state, dependencies, task, &added);
    if (error == CW_SUCCESS) {
        *node = added->handle;
        *operation = cw_node_operation(added);
    }
    return cw_unlock_with(error);
}

cw_error cw_graph_add_condition(cw_graph graph, uint32_t value, bool is_reset, uint64_t *handle)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    return cw_unlock_with(cw_resource_create_condition(&state->holds, value, is_reset, handle));
}

cw_error cw_node_destroy(cw_node node)
{
    cw_node_state *state = NULL;
    CW_CHECK(cw_node_lock(node, &state));
    cw_graph_state *graph = state->graph;
    if (cw_graph_has(graph, CW_MEMORY_KINDS)) {
        return cw_unlock_with(CW_ERROR_NOT_SUPPORTED);
    }
    CW_ERASE(graph->nodes, state->index);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        graph->nodes.items[i]->index = i;
        remove_edge(state, graph->nodes.items[i]);
    }
    cw_node_free(state);
    return cw_unlock_with(CW_SUCCESS);
}

static cw_error replace_child(cw_node_state *node, const cw_operation *operation)
{
    cw_graph_state *child = NULL;
    CW_CHECK(take_child(node->graph, operation, &child));
    cw_graph_free(cw_graph_find(node->bodies.items[0]));
    node->bodies.count = 0;
    return cw_node_add_body(node, child);
}

cw_error cw_node_replace_task(cw_node_state *node, cw_task *task)
{
    cw_operation *operation = &task->operation;
    cw_error error = operation->kind != cw_node_kind(node) || node->resource
                         ? CW_ERROR_INVALID_VALUE
                         : cw_task_check(task);
    if (error == CW_SUCCESS && operation->kind == CW_OPERATION_GRAPH) {
        error = replace_child(node, operation);
    }
    if (error != CW_SUCCESS) {
        free(task);
        return error;
    }
    if (operation->kind == CW_OPERATION_KERNEL) {
        operation->kernel.is_cooperative = node->task->operation.kernel.is_cooperative;
    }
    cw_node_set_task(node, task);
    return CW_SUCCESS;
}

cw_error cw_node_change(cw_node node, const cw_operation *operation)
{
    cw_task *task = NULL;
    cw_node_state *state = NULL;
    CW_CHECK(cw_task_create(operation, &task));
    if (cw_node_lock(node, &state) != CW_SUCCESS) {
        free(task);
        return CW_ERROR_INVALID_VALUE;
    }
    return cw_unlock_with(cw_node_replace_task(state, task));
}

cw_error cw_node_set_attributes(cw_node node, bool is_cooperative, const cw_hints *hints)
{
    cw_operation operation;
    cw_hints old;
    CW_CHECK(cw_node_describe(node, &operation, &old));
    if (operation.kind != CW_OPERATION_KERNEL) {
        return CW_ERROR_INVALID_VALUE;
    }
    CW_CHECK(is_cooperative ? cw_launch_check_cooperative(&operation.kernel) : CW_SUCCESS);
    cw_node_state *state = NULL;
    CW_CHECK(cw_node_lock(node, &state));
    state->task->operation.kernel.is_cooperative = is_cooperative;
    state->hints = *hints;
    return cw_unlock_with(CW_SUCCESS);
}
