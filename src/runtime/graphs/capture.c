#include "runtime/graphs/capture.h"

#include "runtime/graphs/graph.h"
#include "runtime/streams.h"

typedef struct capture capture;

/* A stream's part in a capture. */
typedef struct cw_capture_member {
    capture *capture;
    cw_queue *queue;
    CW_ARRAY(cw_node) frontier;
    CW_ARRAY(cw_edge_data) frontier_data;
    struct cw_capture_member *next;
} member;

struct capture {
    uint64_t id;
    cw_capture_mode mode;
    pthread_t thread;
    cw_graph graph;
    bool owns_graph;
    bool is_invalid;
    const cw_queue *origin;
    member *members;
    capture *next;
};

/* Atomic so that a program that captures nothing takes no lock to find that out. */
static _Atomic(capture *) captures;
static _Thread_local cw_capture_mode thread_mode;

static cw_error invalidate(capture *self, cw_error error)
{
    self->is_invalid |= error != CW_SUCCESS;
    return error;
}

/* Gives NULL once the capture has failed, or the program has destroyed its graph. */
static cw_graph_state *graph_of(const capture *self)
{
    return self->is_invalid ? NULL : cw_graph_find(self->graph);
}

static capture *find_capture(uint64_t id)
{
    capture *found = captures;
    while (found && found->id != id) {
        found = found->next;
    }
    return found;
}

/* Members and their frontiers */

static cw_dependencies frontier_of(const member *self)
{
    return (cw_dependencies){self->frontier.items, self->frontier_data.items, self->frontier.count};
}

static cw_error extend_frontier(member *self, cw_dependencies dependencies)
{
    for (size_t i = 0; i < dependencies.count; i++) {
        cw_node node = dependencies.nodes[i];
        cw_edge_data data = dependencies.data ? dependencies.data[i] : (cw_edge_data){0};
        bool is_known = false;
        CW_EACH (known, self->frontier) {
            is_known |= *known == node;
        }
        if (!is_known &&
            !(CW_APPEND(self->frontier_data, data) && CW_APPEND(self->frontier, node))) {
            return invalidate(self->capture, CW_ERROR_OUT_OF_MEMORY);
        }
    }
    return CW_SUCCESS;
}

/* The dependencies may be the frontier itself, as a query gave it. */
static cw_error replace_frontier(member *self, cw_dependencies dependencies)
{
    self->frontier.count = self->frontier_data.count = 0;
    return extend_frontier(self, dependencies);
}

static cw_error join(capture *self, cw_queue *queue)
{
    member *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return invalidate(self, CW_ERROR_OUT_OF_MEMORY);
    }
    *fresh = (member){.capture = self, .queue = queue, .next = self->members};
    self->members = queue->capture = fresh;
    return CW_SUCCESS;
}

static void finish(capture *self, bool keeps_graph)
{
    while (self->members) {
        member *gone = self->members;
        self->members = gone->next;
        if (gone->queue) {
            gone->queue->capture = NULL;
        }
        CW_DISCARD(gone->frontier);
        CW_DISCARD(gone->frontier_data);
        free(gone);
    }
    cw_graph_state *graph = cw_graph_find(self->graph);
    if (graph && !graph->owner && self->owns_graph && !keeps_graph) {
        cw_graph_free(graph);
    }
    if (captures == self) {
        captures = self->next;
    }
    for (capture *other = captures; other; other = other->next) {
        other->next = other->next == self ? self->next : other->next;
    }
    free(self);
}

void cw_capture_forget_queue(cw_queue *queue)
{
    member *own = queue->capture;
    if (own && own->capture->origin == queue) {
        finish(own->capture, false);
    } else if (own) {
        own->queue = NULL;
        queue->capture = NULL;
    }
}

/* Checks */

/* The legacy stream waits for every blocking stream, so it cannot be used while one is captured. */
static bool has_member_in(const capture *self, const cw_context *context, bool only_blocking)
{
    for (const member *other = self->members; other; other = other->next) {
        const cw_queue *queue = other->queue;
        if (queue && queue->context == context && !(only_blocking && queue->options.non_blocking)) {
            return true;
        }
    }
    return false;
}

cw_error cw_capture_check_queue(const cw_queue *queue)
{
    if (queue->capture) {
        return invalidate(queue->capture->capture, CW_ERROR_CAPTURE_UNSUPPORTED);
    }
    cw_error error = CW_SUCCESS;
    for (capture *other = captures; other && queue == queue->legacy; other = other->next) {
        if (has_member_in(other, queue->context, true)) {
            error = invalidate(other, CW_ERROR_CAPTURE_IMPLICIT);
        }
    }
    return error;
}

cw_error cw_capture_check_context(const cw_context *context)
{
    if (!captures) {
        return CW_SUCCESS;
    }
    cw_error error = CW_SUCCESS;
    cw_scheduler_lock();
    for (capture *other = captures; other; other = other->next) {
        if (has_member_in(other, context, false)) {
            error = invalidate(other, CW_ERROR_CAPTURE_UNSUPPORTED);
        }
    }
    return cw_unlock_with(error);
}

cw_error cw_capture_check_thread(void)
{
    if (!captures || thread_mode == CW_CAPTURE_RELAXED) {
        return CW_SUCCESS;
    }
    cw_error error = CW_SUCCESS;
    cw_scheduler_lock();
    for (capture *other = captures; other; other = other->next) {
        bool forbids = pthread_equal(other->thread, pthread_self())
                           ? other->mode != CW_CAPTURE_RELAXED
                           : other->mode == CW_CAPTURE_GLOBAL && thread_mode == CW_CAPTURE_GLOBAL;
        if (forbids) {
            error = invalidate(other, CW_ERROR_CAPTURE_UNSUPPORTED);
        }
    }
    return cw_unlock_with(error);
}

cw_capture_mode cw_capture_exchange_mode(cw_capture_mode mode)
{
    cw_capture_mode old = thread_mode;
    thread_mode = mode;
    return old;
}

bool cw_stream_is_capturing(cw_stream stream)
{
    cw_queue *queue = NULL;
    if (!captures || cw_stream_lock(stream, &queue) != CW_SUCCESS) {
        return false;
    }
    bool is_capturing = queue->capture != NULL;
    cw_scheduler_unlock();
    return is_capturing;
}

/* Events */

void cw_capture_point_clear(cw_capture_point *point)
{
    point->id = 0;
    CW_DISCARD(point->nodes);
}

cw_error cw_capture_check_point(const cw_capture_point *point)
{
    capture *owner = find_capture(point->id);
    return owner ? invalidate(owner, CW_ERROR_CAPTURED_EVENT) : CW_SUCCESS;
}

cw_error cw_capture_record(const cw_queue *queue, cw_capture_point *point)
{
    capture *self = queue->capture->capture;
    if (!graph_of(self)) {
        return CW_ERROR_CAPTURE_INVALIDATED;
    }
    point->id = self->id;
    point->nodes.count = 0;
    CW_EACH (node, queue->capture->frontier) {
        if (!CW_APPEND(point->nodes, *node)) {
            return invalidate(self, CW_ERROR_OUT_OF_MEMORY);
        }
    }
    return CW_SUCCESS;
}

cw_error cw_capture_wait(cw_queue *queue, const cw_capture_point *point, bool is_reached)
{
    capture *source = find_capture(point->id);
    capture *own = queue->capture ? queue->capture->capture : NULL;
    if (!source) {
        return own && !is_reached ? invalidate(own, CW_ERROR_CAPTURE_ISOLATION) : CW_SUCCESS;
    }
    if (own && own != source) {
        return invalidate(own, invalidate(source, CW_ERROR_CAPTURE_MERGE));
    }
    if (queue == queue->legacy) {
        return invalidate(source, CW_ERROR_CAPTURE_IMPLICIT);
    }
    if (!graph_of(source)) {
        return CW_ERROR_CAPTURE_INVALIDATED;
    }
    CW_CHECK(own ? CW_SUCCESS : join(source, queue));
    return extend_frontier(queue->capture,
                           (cw_dependencies){point->nodes.items, NULL, point->nodes.count});
}

/* Nodes */

cw_error cw_capture_add(const cw_queue *queue, cw_task *task, cw_operation *result)
{
    member *self = queue->capture;
    cw_graph_state *graph = self ? graph_of(self->capture) : NULL;
    if (!graph) {
        free(task);
        return CW_ERROR_CAPTURE_INVALIDATED;
    }
    cw_node_state *node = NULL;
    CW_CHECK(invalidate(self->capture, cw_graph_insert(graph, frontier_of(self), task, &node)));
    node->hints = queue->hints;
    if (result) {
        *result = cw_node_operation(node);
    }
    return replace_frontier(self, (cw_dependencies){&node->handle, NULL, 1});
}

cw_error cw_capture_operation(cw_stream stream, cw_operation *operation)
{
    cw_task *task = NULL;
    cw_queue *queue = NULL;
    CW_CHECK(cw_task_create(operation, &task));
    cw_error error = cw_stream_lock(stream, &queue);
    if (error != CW_SUCCESS) {
        free(task);
        return error;
    }
    return cw_unlock_with(cw_capture_add(queue, task, operation));
}

static cw_error depend(member *self, cw_dependencies dependencies, bool replaces)
{
    if (!self) {
        return CW_ERROR_ILLEGAL_STATE;
    }
    const cw_graph_state *graph = graph_of(self->capture);
    CW_CHECK(graph ? cw_graph_check_dependencies(graph, dependencies)
                   : CW_ERROR_CAPTURE_INVALIDATED);
    return (replaces ? replace_frontier : extend_frontier)(self, dependencies);
}

cw_error cw_capture_depend(cw_stream stream, cw_dependencies dependencies, bool replaces)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock(stream, &queue));
    return cw_unlock_with(depend(queue->capture, dependencies, replaces));
}

/* Beginning and ending */

static cw_error set_up(capture *self, cw_queue *queue, cw_dependencies dependencies)
{
    cw_graph_state *graph = cw_graph_find(self->graph);
    if (self->owns_graph) {
        CW_CHECK(cw_graph_make(&graph));
        self->graph = graph->handle;
    }
    CW_CHECK(graph ? join(self, queue) : CW_ERROR_INVALID_VALUE);
    return depend(queue->capture, dependencies, true);
}

static cw_error begin(cw_queue *queue, cw_capture_mode mode, cw_graph graph,
                      cw_dependencies dependencies)
{
    static uint64_t last_id;
    if (queue->capture || queue == queue->legacy) {
        return queue->capture ? CW_ERROR_ILLEGAL_STATE : CW_ERROR_CAPTURE_UNSUPPORTED;
    }
    capture *self = malloc(sizeof *self);
    if (!self) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *self = (capture){++last_id,       mode, pthread_self(), graph, !graph, .origin = queue,
                      .next = captures};
    captures = self;
    cw_error error = set_up(self, queue, dependencies);
    if (error != CW_SUCCESS) {
        finish(self, false);
    }
    return error;
}

cw_error cw_capture_begin(cw_stream stream, cw_capture_mode mode, cw_graph graph,
                          cw_dependencies dependencies)
{
    cw_queue *queue = NULL;
    CW_CHECK((unsigned)mode <= CW_CAPTURE_RELAXED ? cw_stream_lock(stream, &queue)
                                                  : CW_ERROR_INVALID_VALUE);
    return cw_unlock_with(begin(queue, mode, graph, dependencies));
}

/* Whether the first stream waits for all that the others did. */
static cw_error check_joined(const capture *self, cw_node_list *awaited)
{
    cw_walk_begin(graph_of(self));
    CW_EACH (handle, self->origin->capture->frontier) {
        cw_node_state *node = cw_node_find(*handle);
        CW_CHECK(node ? cw_walk_from(node, awaited) : CW_SUCCESS);
    }
    for (const member *other = self->members; other; other = other->next) {
        CW_EACH (handle, other->frontier) {
            const cw_node_state *node = cw_node_find(*handle);
            if (node && node->visit != CW_LISTED) {
                return CW_ERROR_CAPTURE_UNJOINED;
            }
        }
    }
    return CW_SUCCESS;
}

static cw_error end(const cw_queue *queue, cw_graph *graph)
{
    if (!queue->capture) {
        return CW_ERROR_ILLEGAL_STATE;
    }
    capture *self = queue->capture->capture;
    if (self->origin != queue) {
        return invalidate(self, CW_ERROR_CAPTURE_UNMATCHED);
    }
    if (self->mode != CW_CAPTURE_RELAXED && !pthread_equal(self->thread, pthread_self())) {
        return invalidate(self, CW_ERROR_CAPTURE_WRONG_THREAD);
    }
    cw_node_list awaited = {0};
    cw_error error = graph_of(self) ? check_joined(self, &awaited) : CW_ERROR_CAPTURE_INVALIDATED;
    CW_DISCARD(awaited);
    *graph = error == CW_SUCCESS ? self->graph : 0;
    finish(self, error == CW_SUCCESS);
    return error;
}

cw_error cw_capture_end(cw_stream stream, cw_graph *graph)
{
    cw_queue *queue = NULL;
    *graph = 0;
    CW_CHECK(cw_stream_lock(stream, &queue));
    return cw_unlock_with(end(queue, graph));
}

cw_error cw_capture_describe(cw_stream stream, cw_capture_description *description)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock(stream, &queue));
    *description = (cw_capture_description){.status = CW_CAPTURE_NONE};
    for (const capture *other = captures; other && queue == queue->legacy; other = other->next) {
        if (has_member_in(other, queue->context, true)) {
            return cw_unlock_with(CW_ERROR_CAPTURE_IMPLICIT);
        }
    }
    if (queue->capture) {
        const capture *self = queue->capture->capture;
        *description =
            (cw_capture_description){graph_of(self) ? CW_CAPTURE_ACTIVE : CW_CAPTURE_INVALIDATED,
                                     self->id, self->graph, frontier_of(queue->capture)};
    }
    return cw_unlock_with(CW_SUCCESS);
}
