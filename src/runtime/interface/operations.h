/* What a stream or a graph does: launches, copies and the rest. Include runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_OPERATIONS_H
#define CW_RUNTIME_INTERFACE_OPERATIONS_H

typedef uint64_t cw_graph;

typedef struct {
    cw_dim3 grid;
    cw_dim3 block;
    uint64_t dynamic_shared_size;
} cw_configuration;

typedef struct {
    const void *symbol;
    cw_configuration configuration;
    bool is_cooperative;
    void *const *arguments; /* points at each argument's value */
    const void *packed;     /* or else, the arguments laid out as the kernel's parameters */
    size_t packed_size;
} cw_kernel_call;

/* One side of a copy: an array or else an address, and a position in it. */
typedef struct {
    cw_array array;
    uint64_t address;
    uint64_t row_pitch;  /* matters only if there is more than one row */
    uint64_t slice_rows; /* and this if there is more than one slice */
    uint64_t x;          /* in bytes */
    uint64_t y;
    uint64_t z;
    bool on_device; /* the program says so, and the runtime must therefore know the memory */
} cw_region;

/* The width of the extent is in bytes, here and in a fill. */
typedef struct {
    cw_region target;
    cw_region source;
    cw_extent extent;
    unsigned direction; /* the front end's */
} cw_copy;

typedef struct {
    cw_region target;
    cw_extent extent;
    uint32_t value;
    uint32_t value_size; /* 1, 2 or 4 */
} cw_fill;

/* These two have CUDA's numbers. */
typedef enum {
    CW_OPERATION_KERNEL,
    CW_OPERATION_COPY,
    CW_OPERATION_FILL,
    CW_OPERATION_HOST,
    CW_OPERATION_GRAPH,
    CW_OPERATION_EMPTY,
    CW_OPERATION_WAIT,
    CW_OPERATION_RECORD,
    CW_OPERATION_ALLOCATE = 10,
    CW_OPERATION_FREE,
    CW_OPERATION_CONDITIONAL = 13,
} cw_operation_kind;

typedef enum { CW_CONDITION_IF, CW_CONDITION_WHILE, CW_CONDITION_SWITCH } cw_condition_kind;

typedef struct {
    cw_operation_kind kind;
    union {
        cw_kernel_call kernel;
        cw_copy copy;
        cw_fill fill;
        struct {
            void (*function)(void *data);
            void *data;
            /* These make it a routine: a library's work on the device's memory. Its data is copied.
             */
            const char *routine;
            size_t size;
        } host;
        struct {
            cw_graph graph;
            bool is_moved; /* and not copied */
        } child;
        cw_event event;
        struct {
            uint64_t address; /* a result of allocating */
            uint64_t size;
            int device;
            cw_memory_access access;
        } memory;
        struct {
            uint64_t handle;
            cw_condition_kind kind;
            uint32_t body_count;
            cw_graph *bodies; /* a result */
        } conditional;
    };
} cw_operation;

typedef struct {
    cw_stream stream;
    bool asynchronous; /* as the call was named; the kinds of memory decide whether it waits */
} cw_ordering;

/* Queues a launch, a host function, or an event's record or wait. A capture makes a node of it. */
cw_error cw_operation_submit(const cw_operation *operation, cw_stream stream);
/* The same for a copy or a fill, which may have to be done before the call returns. */
cw_error cw_transfer_submit(const cw_operation *operation, cw_ordering ordering);

/*
 * For a routine while it runs, before it touches the memory. If the device does not have all of it,
 * that is a fault, and this gives false.
 */
bool cw_routine_uses(const char *routine, cw_layout layout, cw_extent extent, bool is_written);
/* The fault of a routine that has no memory for its work. */
void cw_routine_run_out(const char *routine);
uint32_t cw_routine_core_count(void);
/* Shares out the numbers below `count` among the cores that are idle. */
void cw_routine_for_each(uint64_t count, void (*work)(void *context, uint64_t number),
                         void *context);

/* The calls that `<<<>>>` compiles to pass a launch along on a stack, one for each thread. */
cw_error cw_call_push(const cw_configuration *configuration, cw_stream stream);
cw_error cw_call_pop(cw_configuration *configuration, cw_stream *stream);
cw_error cw_call_set_argument(const void *value, size_t size, size_t offset);
/* A launch in stream 0 goes to `default_stream`. */
cw_error cw_call_launch(const void *symbol, cw_stream default_stream);

/*
 * Dynamic parallelism. A front end answers the calls that kernels make to the runtime API, with the
 * functions above. Meanwhile the thread has the kernel's context and the calling thread's last
 * error, and what it submits runs when the kernel has ended, whatever the stream.
 */
typedef uint64_t cw_device_call_handler(cw_device_call call, const cw_device_argument *arguments);

enum { CW_TAIL_STREAM = 3 }; /* after all the kernel's other work */

/* The first handler stays. */
void cw_device_calls_answer_with(cw_device_call_handler *handler);
/* The rest are for the handler. This one says whether the calling thread may use the memory. */
bool cw_device_calls_may_use(uint64_t address, uint64_t size);
/* The symbol for a kernel's address in device code, or NULL. */
const void *cw_device_calls_find_kernel(uint64_t address);
/* Zeroed memory that lasts until the kernel ends, or NULL. */
void *cw_device_calls_allocate(uint64_t size);
/* These two are the kernel's malloc, which gives 0 when the heap is full, and its free. */
uint64_t cw_heap_allocate(uint64_t size);
bool cw_heap_free(uint64_t address);

#endif
