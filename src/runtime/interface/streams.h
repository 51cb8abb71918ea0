/* Streams and events. Include runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_STREAMS_H
#define CW_RUNTIME_INTERFACE_STREAMS_H

typedef uint64_t cw_stream;
typedef uint64_t cw_event;

enum { CW_LEGACY_STREAM = 1, CW_THREAD_STREAM = 2 };

/* Attributes of a stream or a node that change nothing here. The front end reads them back. */
typedef struct {
    uint64_t words[8];
} cw_hints;

typedef struct {
    bool non_blocking; /* not ordered against the legacy stream */
    int priority;      /* only remembered */
} cw_stream_options;

typedef struct {
    cw_stream_options options;
    cw_hints hints;
    uint64_t id;
    cw_context *context;
} cw_stream_description;

cw_error cw_stream_create(cw_stream_options options, cw_stream *stream);
/* Work that is pending still runs. */
cw_error cw_stream_destroy(cw_stream stream);
cw_error cw_stream_describe(cw_stream stream, cw_stream_description *description);
cw_error cw_stream_set_hints(cw_stream stream, int priority, const cw_hints *hints);
cw_error cw_stream_synchronise(cw_stream stream);
cw_error cw_stream_query(cw_stream stream);

/*
 * Has a thread of the runtime make a call in the stream's order, with a copy of `data` and the
 * fault of earlier work, if any. It cannot be captured.
 */
typedef void (*cw_host_function)(const void *data, cw_error fault);
cw_error cw_stream_call(cw_stream stream, cw_host_function function, const void *data, size_t size);

cw_error cw_event_create(bool timed, cw_event *event);
cw_error cw_event_destroy(cw_event event);
/* During a capture these two only order the graph's nodes. To get a node, submit an operation. */
cw_error cw_event_record(cw_event event, cw_stream stream);
/* Holds the stream's later work back until the event's latest record so far is reached. */
cw_error cw_event_hold_stream(cw_event event, cw_stream stream);
cw_error cw_event_synchronise(cw_event event);
cw_error cw_event_query(cw_event event);
cw_error cw_event_elapsed(cw_event start, cw_event end, int64_t *nanoseconds);

#endif
