/* A graph as text for Graphviz. */
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "runtime/graphs/graph.h"

static const char *const kind_names[] = {
    [CW_OPERATION_KERNEL] = "kernel",
    [CW_OPERATION_COPY] = "memcpy",
    [CW_OPERATION_FILL] = "memset",
    [CW_OPERATION_HOST] = "host",
    [CW_OPERATION_GRAPH] = "graph",
    [CW_OPERATION_EMPTY] = "empty",
    [CW_OPERATION_WAIT] = "event wait",
    [CW_OPERATION_RECORD] = "event record",
    [CW_OPERATION_ALLOCATE] = "allocate",
    [CW_OPERATION_FREE] = "free",
    [CW_OPERATION_CONDITIONAL] = "conditional",
};

static void write_graph(FILE *out, const cw_graph_state *graph)
{
    (void)fprintf(out, "subgraph cluster_%" PRIx64 " {\n", graph->handle);
    CW_EACH (item, graph->nodes) {
        const cw_node_state *node = *item;
        (void)fprintf(out, "n%" PRIx64 " [label=\"%u: %s", node->handle, node->index,
                      kind_names[cw_node_kind(node)]);
        if (cw_node_kind(node) == CW_OPERATION_KERNEL && cw_task_check(node->task) == CW_SUCCESS) {
            /* A name in PTX has nothing that needs quoting. */
            (void)fprintf(out, "\\n%s", node->task->kernel.symbol->kernel.entry->name);
        }
        (void)fputs("\"];\n", out);
        CW_EACH (edge, node->inputs) {
            (void)fprintf(out, "n%" PRIx64 " -> n%" PRIx64 ";\n", edge->from->handle, node->handle);
        }
        CW_EACH (body, node->bodies) {
            write_graph(out, cw_graph_find(*body));
        }
    }
    (void)fputs("}\n", out);
}

static cw_error write_text(FILE *out, cw_graph graph)
{
    cw_graph_state *state = NULL;
    CW_CHECK(cw_graph_lock(graph, &state));
    (void)fputs("digraph dot {\n", out);
    write_graph(out, state);
    (void)fputs("}\n", out);
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_graph_write_dot(cw_graph graph, const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    cw_error error = write_text(out, graph);
    if (fclose(out) != 0) {
        error = CW_ERROR_OUT_OF_MEMORY;
    }
    cw_diagnostic diagnostic;
    if (error == CW_SUCCESS && cw_file_write(path, text, size, 0666, &diagnostic) != CW_OK) {
        cw_report(&diagnostic);
        error = CW_ERROR_OPERATING_SYSTEM;
    }
    free(text);
    return error;
}
