/* Graphs, their executable copies, and stream capture. Include runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_GRAPHS_H
#define CW_RUNTIME_INTERFACE_GRAPHS_H

typedef uint64_t cw_node;
typedef uint64_t cw_executable;
typedef uint64_t cw_user_object;

/* An edge's ports and type. Every edge waits for its node to end, so they are only remembered. */
typedef struct {
    uint8_t bytes[8];
} cw_edge_data;

/* Nodes to wait for. `data` may be NULL. */
typedef struct {
    const cw_node *nodes;
    const cw_edge_data *data;
    size_t count;
} cw_dependencies;

cw_error cw_graph_create(cw_graph *graph);
cw_error cw_graph_destroy(cw_graph graph);
cw_error cw_graph_clone(cw_graph graph, cw_graph *clone);
cw_error cw_graph_find_copy(cw_graph clone, cw_node original, cw_node *node);
/* Fills in the operation's results. */
cw_error cw_graph_add(cw_graph graph, cw_dependencies dependencies, cw_operation *operation,
                      cw_node *node);
/* Adds or removes an edge from each of `from` to the same place in `to`. */
cw_error cw_graph_connect(cw_graph graph, cw_dependencies from, const cw_node *to, bool connected);
/* A word for conditional nodes. The handle is its address, which kernels write to. */
cw_error cw_graph_add_condition(cw_graph graph, uint32_t value, bool is_reset, uint64_t *handle);
cw_error cw_graph_write_dot(cw_graph graph, const char *path);

/*
 * Where a query puts its edges, or its nodes alone. Any array may be NULL. With neither `from` nor
 * `to`, it just sets the count. Else the count is their room, and becomes the number filled in.
 */
typedef struct {
    cw_node *from;
    cw_node *to;
    cw_edge_data *data;
    size_t *count;
} cw_edge_query;

cw_error cw_graph_list_nodes(cw_graph graph, bool only_roots, cw_edge_query query);
cw_error cw_graph_list_edges(cw_graph graph, cw_edge_query query);
cw_error cw_node_list_inputs(cw_node node, cw_edge_query query);
cw_error cw_node_list_outputs(cw_node node, cw_edge_query query);

cw_error cw_node_destroy(cw_node node);
/* The operation's pointers belong to the node. */
cw_error cw_node_describe(cw_node node, cw_operation *operation, cw_hints *hints);
/* The kind must stay, and so does whether a launch is cooperative. */
cw_error cw_node_change(cw_node node, const cw_operation *operation);
cw_error cw_node_set_attributes(cw_node node, bool is_cooperative, const cw_hints *hints);

enum { CW_FREE_ON_LAUNCH = 1 }; /* CUDA's number; other flags are only remembered */

/* They have CUDA's numbers. */
typedef enum {
    CW_UPDATE_DONE,
    CW_UPDATE_FAILED,
    CW_UPDATE_NEW_TOPOLOGY,
    CW_UPDATE_NEW_KIND,
    CW_UPDATE_NEW_PARAMETERS = 5,
    CW_UPDATE_NEW_ATTRIBUTES = 8,
} cw_update_result;

typedef struct {
    cw_update_result result;
    cw_node node;
    cw_node dependency;
} cw_update_outcome;

/* Fails with CW_ERROR_INVALID_VALUE if the graph has a cycle. */
cw_error cw_executable_create(cw_graph graph, uint64_t flags, cw_executable *executable);
cw_error cw_executable_destroy(cw_executable executable);
cw_error cw_executable_flags(cw_executable executable, uint64_t *flags);
cw_error cw_executable_launch(cw_executable executable, cw_stream stream);
/* Changes leave the launches so far as they were. A node is one of the original graph. */
cw_error cw_executable_update(cw_executable executable, cw_graph graph, cw_update_outcome *outcome);
cw_error cw_executable_change(cw_executable executable, cw_node node,
                              const cw_operation *operation);
cw_error cw_executable_set_enabled(cw_executable executable, cw_node node, bool enabled);
cw_error cw_executable_is_enabled(cw_executable executable, cw_node node, bool *enabled);

/* The bytes of the graph allocations that have been launched and not trimmed since. */
typedef struct {
    uint64_t now;
    uint64_t most;
} cw_graph_memory_use;

cw_error cw_graph_memory_measure(int device, cw_graph_memory_use *use);
cw_error cw_graph_memory_forget_most(int device);
cw_error cw_graph_memory_trim(int device);

/* Something of the program's, which a thread of the runtime destroys when nothing holds it. */
cw_error cw_user_object_create(void (*destroy)(void *data), void *data, uint32_t count,
                               cw_user_object *object);
/* A negative count releases. With graph 0, it is the program that holds the object. */
cw_error cw_user_object_retain(cw_user_object object, cw_graph graph, int64_t count);

/* These two have CUDA's numbers. */
typedef enum { CW_CAPTURE_GLOBAL, CW_CAPTURE_THREAD_LOCAL, CW_CAPTURE_RELAXED } cw_capture_mode;
typedef enum { CW_CAPTURE_NONE, CW_CAPTURE_ACTIVE, CW_CAPTURE_INVALIDATED } cw_capture_status;

typedef struct {
    cw_capture_status status;
    uint64_t id;
    cw_graph graph;
    cw_dependencies frontier; /* valid until the next call on the stream */
} cw_capture_description;

/* With graph 0, it makes a new one. */
cw_error cw_capture_begin(cw_stream stream, cw_capture_mode mode, cw_graph graph,
                          cw_dependencies dependencies);
cw_error cw_capture_end(cw_stream stream, cw_graph *graph);
cw_error cw_capture_describe(cw_stream stream, cw_capture_description *description);
/* Changes what the stream's next node will wait for. */
cw_error cw_capture_depend(cw_stream stream, cw_dependencies dependencies, bool replaces);
/* Sets which captures forbid this thread to allocate and free, and returns the old mode. */
cw_capture_mode cw_capture_exchange_mode(cw_capture_mode mode);

#endif
