/* The inside of a graph. All of it needs the scheduler's lock. */
#ifndef CW_RUNTIME_GRAPHS_GRAPH_H
#define CW_RUNTIME_GRAPHS_GRAPH_H

#include "runtime/graphs/resources.h"
#include "runtime/tasks.h"

typedef struct cw_graph_state cw_graph_state;
typedef struct cw_node_state cw_node_state;
typedef CW_ARRAY(cw_node_state *) cw_node_list;

typedef struct {
    cw_node_state *from;
    cw_edge_data data;
} cw_edge;

struct cw_node_state {
    cw_node handle;
    cw_node original; /* the node that this is a copy of */
    cw_graph_state *graph;
    uint32_t index; /* in its graph's list */
    CW_ARRAY(cw_edge) inputs;

    cw_task *task;
    cw_hints hints;
    bool is_disabled;
    void **arguments;          /* of a kernel: where each lies in the task */
    CW_ARRAY(cw_graph) bodies; /* a child graph, or those of a conditional */
    cw_resource *resource;     /* its memory or its condition, which a graph holds */

    /* Set by a walk. */
    enum { CW_UNSEEN, CW_ON_PATH, CW_LISTED } visit;
    uint32_t position; /* the next input to follow, and then its place in the order */
    cw_node_state *reached_from;
};

struct cw_graph_state {
    cw_graph handle;
    cw_node_state *owner;
    cw_node_list nodes;
    cw_hold_list holds;
    cw_executable latest_executable;
};

/* graph.c. The first two give NULL for a stale handle. */

cw_graph_state *cw_graph_find(cw_graph graph);
cw_node_state *cw_node_find(cw_node node);
/* These two take the lock, and keep it only if they succeed. */
cw_error cw_graph_lock(cw_graph graph, cw_graph_state **state);
cw_error cw_node_lock(cw_node node, cw_node_state **state);

cw_error cw_graph_make(cw_graph_state **graph);
void cw_graph_free(cw_graph_state *graph);
cw_error cw_graph_copy(const cw_graph_state *graph, cw_graph_state **copy);
/* Takes the task over. The node has no edges yet. */
cw_error cw_node_make(cw_graph_state *graph, cw_task *task, cw_node_state **node);
void cw_node_free(cw_node_state *node);
/* Takes the task over. The same kernel's arguments keep their addresses, which programs rely on. */
void cw_node_set_task(cw_node_state *node, cw_task *task);
/* Takes the body over. */
cw_error cw_node_add_body(cw_node_state *node, cw_graph_state *body);

static inline cw_operation_kind cw_node_kind(const cw_node_state *node)
{
    return node->task->operation.kind;
}

/* walks.c */

/* Whether it, or a graph within it, has a node whose kind's bit is in `kinds`. */
bool cw_graph_has(const cw_graph_state *graph, unsigned kinds);
/* The node in it, or in a graph within it, that is a copy of `original`; else NULL. */
cw_node_state *cw_graph_copy_of(const cw_graph_state *graph, cw_node original);

enum {
    CW_MEMORY_KINDS = 1 << CW_OPERATION_ALLOCATE | 1 << CW_OPERATION_FREE,
    /* A graph with one of these has state of its own, so it cannot be cloned. */
    CW_STATEFUL_KINDS = CW_MEMORY_KINDS | 1 << CW_OPERATION_CONDITIONAL,
    /* What does not run on the device, and so not in the body of a conditional. */
    CW_HOST_KINDS = CW_MEMORY_KINDS | 1 << CW_OPERATION_HOST | 1 << CW_OPERATION_WAIT |
                    1 << CW_OPERATION_RECORD,
};

void cw_walk_begin(const cw_graph_state *graph);
/* Appends the node, after all that it waits for, skipping those that this walk has listed. */
cw_error cw_walk_from(cw_node_state *node, cw_node_list *order);
/* Lists each node after its inputs, and otherwise as they were added. A cycle is an invalid value.
 */
cw_error cw_graph_order(const cw_graph_state *graph, cw_node_list *order);
/* The same, but the order depends only on that of the edges and of the last nodes. */
cw_error cw_graph_order_by_shape(const cw_graph_state *graph, cw_node_list *order);

/* editing.c */

/* These two take the task over. */
cw_error cw_graph_insert(cw_graph_state *graph, cw_dependencies dependencies, cw_task *task,
                         cw_node_state **node);
cw_error cw_node_replace_task(cw_node_state *node, cw_task *task);
cw_error cw_graph_check_dependencies(const cw_graph_state *graph, cw_dependencies dependencies);

/* queries.c */

/* With the results of adding it, but not a kernel's arguments. */
cw_operation cw_node_operation(const cw_node_state *node);

#endif
