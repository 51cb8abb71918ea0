/* Searching and ordering a graph's nodes. */
#include "runtime/graphs/graph.h"

bool cw_graph_has(const cw_graph_state *graph, unsigned kinds)
{
    CW_EACH (node, graph->nodes) {
        if (kinds >> cw_node_kind(*node) & 1) {
            return true;
        }
        CW_EACH (body, (*node)->bodies) {
            if (cw_graph_has(cw_graph_find(*body), kinds)) {
                return true;
            }
        }
    }
    return false;
}

cw_node_state *cw_graph_copy_of(const cw_graph_state *graph, cw_node original)
{
    CW_EACH (node, graph->nodes) {
        if (original && (*node)->original == original) {
            return *node;
        }
        CW_EACH (body, (*node)->bodies) {
            cw_node_state *found = cw_graph_copy_of(cw_graph_find(*body), original);
            if (found) {
                return found;
            }
        }
    }
    return NULL;
}

void cw_walk_begin(const cw_graph_state *graph)
{
    CW_EACH (node, graph->nodes) {
        (*node)->visit = CW_UNSEEN;
    }
}

static cw_node_state *enter(cw_node_state *node, cw_node_state *from)
{
    node->visit = CW_ON_PATH;
    node->position = 0;
    node->reached_from = from;
    return node;
}

/* The path is linked through the nodes, since a capture can be too long a chain to recurse on. */
cw_error cw_walk_from(cw_node_state *node, cw_node_list *order)
{
    node = node->visit == CW_UNSEEN ? enter(node, NULL) : NULL;
    while (node) {
        if (node->position < node->inputs.count) {
            cw_node_state *input = node->inputs.items[node->position++].from;
            if (input->visit == CW_ON_PATH) {
                return CW_ERROR_INVALID_VALUE;
            }
            node = input->visit == CW_UNSEEN ? enter(input, node) : node;
            continue;
        }
        node->visit = CW_LISTED;
        node->position = order->count;
        if (!CW_APPEND(*order, node)) {
            return CW_ERROR_OUT_OF_MEMORY;
        }
        node = node->reached_from;
    }
    return CW_SUCCESS;
}

cw_error cw_graph_order(const cw_graph_state *graph, cw_node_list *order)
{
    cw_walk_begin(graph);
    CW_EACH (node, graph->nodes) {
        CW_CHECK(cw_walk_from(*node, order));
    }
    return CW_SUCCESS;
}

cw_error cw_graph_order_by_shape(const cw_graph_state *graph, cw_node_list *order)
{
    cw_walk_begin(graph);
    CW_EACH (node, graph->nodes) {
        (*node)->reached_from = NULL;
    }
    CW_EACH (node, graph->nodes) {
        CW_EACH (edge, (*node)->inputs) {
            edge->from->reached_from = *node;
        }
    }
    /* Nothing reaches a last node, before the walk or during it. */
    CW_EACH (node, graph->nodes) {
        CW_CHECK((*node)->reached_from ? CW_SUCCESS : cw_walk_from(*node, order));
    }
    return order->count == graph->nodes.count ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}
