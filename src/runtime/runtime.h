/*
 * The runtime: what CUDA's APIs do, without their types. Any thread may call any function.
 *
 * Whatever needs the device starts the runtime itself, and fails once a kernel's fault has been
 * reported. Pointers to results are never NULL.
 */
#ifndef CW_RUNTIME_H
#define CW_RUNTIME_H

#include "devices/device.h"
#include "runtime/errors.h"

#pragma GCC visibility push(default)

/* The device that we report, beyond the limits in device.h. */
enum {
    CW_ARCHITECTURE = 80,
    CW_THREADS_PER_WARP = 32,
    CW_MAX_BLOCK_DEPTH = 64,
    CW_MAX_GRID_WIDTH = INT32_MAX,
    CW_MAX_GRID_HEIGHT = 65535, /* and depth */
    CW_MAX_PARAMETER_SIZE = 32764,
    CW_DEFAULT_SHARED_SIZE = 48 << 10,
    CW_RESERVED_SHARED_SIZE = 1 << 10,
    CW_PROCESSOR_SHARED_SIZE = CW_MAX_SHARED_SIZE + CW_RESERVED_SHARED_SIZE,
    CW_PROCESSOR_THREADS = 2048,
    CW_PROCESSOR_BLOCKS = 32,
};

/* The context */

typedef struct {
    const char *name;
    uint32_t processor_count;
    uint64_t memory_size;
    uint64_t free_memory;
} cw_device_description;

/* What a program may set, and a reset puts back. */
typedef enum {
    CW_SETTING_STACK_SIZE,
    CW_SETTING_OUTPUT_SIZE,
    CW_SETTING_HEAP_SIZE,
    /* These are only remembered. */
    CW_SETTING_FETCH_SIZE,
    CW_SETTING_PENDING_LAUNCHES,
    CW_SETTING_SYNCHRONISATION_DEPTH,
    CW_SETTING_PERSISTING_CACHE_SIZE,
    CW_SETTING_DEVICE_FLAGS,
    CW_SETTING_CACHE_PREFERENCE,
    CW_SETTING_COUNT
} cw_setting;

/* Chooses the device, at the first call. */
cw_error cw_runtime_start(void);
/* The same, but it also fails after a fault. */
cw_error cw_runtime_check(void);
cw_error cw_runtime_describe(cw_device_description *description);
uint64_t cw_runtime_setting(cw_setting setting);
cw_error cw_runtime_set(cw_setting setting, uint64_t value);
/* Waits for all the work that has been submitted. */
cw_error cw_runtime_synchronise(void);
/* Waits, then drops all memory, streams, events and faults, and initialises variables again. */
cw_error cw_runtime_reset(void);
/* Takes the process for one copy of the runtime, which `owner` stands for, unless another has it.
 */
bool cw_runtime_claim(const void *owner);

/* Keeps a failure as this thread's last error. Not being ready is no failure. */
void cw_remember_error(cw_error error);
/* A kernel's fault cannot be cleared. */
cw_error cw_last_error(bool clear);
/* Says on stderr, once for each `*said`, that a feature is missing. Gives CW_ERROR_NOT_SUPPORTED.
 */
cw_error cw_unsupported(const char *feature, _Atomic bool *said);

/* Streams and events. Their handles are checked, so a stale or invented one is only an error. */

typedef uint64_t cw_stream;
typedef uint64_t cw_event;

enum { CW_LEGACY_STREAM = 1, CW_THREAD_STREAM = 2 };

typedef struct {
    bool non_blocking; /* not ordered against the legacy stream */
    int priority;      /* only remembered */
} cw_stream_options;

cw_error cw_stream_create(cw_stream_options options, cw_stream *stream);
/* Work that is pending still runs. */
cw_error cw_stream_destroy(cw_stream stream);
cw_error cw_stream_describe(cw_stream stream, cw_stream_options *options, uint64_t *id);
cw_error cw_stream_synchronise(cw_stream stream);
cw_error cw_stream_query(cw_stream stream);

/*
 * Has a thread of the runtime make a call in the stream's order, with a copy of `data` and the
 * fault of earlier work, if any.
 */
typedef void (*cw_host_function)(const void *data, cw_error fault);
cw_error cw_stream_call(cw_stream stream, cw_host_function function, const void *data, size_t size);

cw_error cw_event_create(bool timed, cw_event *event);
cw_error cw_event_destroy(cw_event event);
cw_error cw_event_record(cw_event event, cw_stream stream);
/* Holds the stream's later work back until the event's latest record so far is reached. */
cw_error cw_event_hold_stream(cw_event event, cw_stream stream);
cw_error cw_event_synchronise(cw_event event);
cw_error cw_event_query(cw_event event);
cw_error cw_event_elapsed(cw_event start, cw_event end, int64_t *nanoseconds);

/* Memory */

typedef enum {
    CW_MEMORY_DEVICE,
    CW_MEMORY_MANAGED,
    CW_MEMORY_PINNED,
    CW_MEMORY_REGISTERED, /* the program's own */
    CW_MEMORY_HEAP,       /* from a kernel's malloc */
} cw_memory_kind;

typedef struct {
    uint64_t address;
    uint64_t size;
    cw_memory_kind kind;
    bool is_variable;
    unsigned flags; /* the front end's */
} cw_allocation;

/* So far every device's addresses are the host's. */
static inline void *cw_pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* No bytes give address 0. */
cw_error cw_memory_allocate(cw_memory_kind kind, uint64_t size, unsigned flags, uint64_t *address);
cw_error cw_memory_register(uint64_t address, uint64_t size, unsigned flags);
/* Waits for all work first. CW_MEMORY_DEVICE covers managed memory too. */
cw_error cw_memory_free(cw_memory_kind kind, uint64_t address);
cw_error cw_memory_free_in_stream(uint64_t address, cw_stream stream);
bool cw_memory_find(uint64_t address, cw_allocation *allocation);

typedef struct {
    uint64_t width; /* in bytes */
    uint64_t height;
    uint64_t depth;
} cw_extent;

/* One side of a copy. A pitch matters only if the extent has more than one row or slice. */
typedef struct {
    uint64_t address;
    uint64_t row_pitch;
    uint64_t slice_pitch;
    bool on_device; /* the program says so, and the runtime must therefore know the memory */
} cw_region;

typedef struct {
    cw_stream stream;
    bool asynchronous; /* as the call was named; the kinds of memory decide whether it waits */
} cw_ordering;

cw_error cw_memory_copy(cw_region target, cw_region source, cw_extent extent, cw_ordering ordering);
cw_error cw_memory_fill(cw_region target, uint8_t value, cw_extent extent, cw_ordering ordering);

/* Modules. A symbol is the host address that stands for a kernel or a variable. */

typedef struct cw_module cw_module;

/* Reads nothing yet. The wrapper and the names must outlive the module. Accepts a NULL module. */
cw_module *cw_module_register(const void *wrapper);
void cw_module_register_kernel(cw_module *module, const void *symbol, const char *name);
void cw_module_register_variable(cw_module *module, const void *symbol, const char *name);
/* `*pointer` gets the variable's address when the module is opened. */
void cw_module_register_managed(cw_module *module, void **pointer, const char *name, size_t size);
void cw_module_unregister(cw_module *module);
/* Indexes the module and sets up its variables, at the first call. */
cw_error cw_module_open(cw_module *module);

cw_error cw_variable_find(const void *symbol, uint64_t *address, uint64_t *size);

typedef struct {
    const char *name;
    const cw_variable_list *parameters;
    unsigned architecture;
    uint32_t max_threads;
    uint32_t shared_size;
    uint32_t max_dynamic_shared_size;
    int shared_carveout;
    uint64_t constant_size;
    uint64_t local_size;
} cw_kernel_description;

bool cw_kernel_exists(const void *symbol);
cw_error cw_kernel_describe(const void *symbol, cw_kernel_description *description);
cw_error cw_kernel_set_max_dynamic_shared_size(const void *symbol, uint64_t size);
cw_error cw_kernel_set_shared_carveout(const void *symbol, int percent);

/* Launches */

typedef struct {
    cw_dim3 grid;
    cw_dim3 block;
    uint64_t dynamic_shared_size;
    cw_stream stream;
} cw_configuration;

/* `arguments` points at each argument's value. */
cw_error cw_kernel_launch(const void *symbol, const cw_configuration *configuration,
                          void *const *arguments);
/* The arguments are already laid out as the kernel's parameters. */
cw_error cw_kernel_launch_packed(const void *symbol, const cw_configuration *configuration,
                                 const void *parameters, size_t size);

/* The calls that `<<<>>>` compiles to pass a launch along on a stack, one for each thread. */
cw_error cw_call_push(const cw_configuration *configuration);
cw_error cw_call_pop(cw_configuration *configuration);
cw_error cw_call_set_argument(const void *value, size_t size, size_t offset);
/* A configuration with stream 0 goes to `default_stream`. */
cw_error cw_call_launch(const void *symbol, cw_stream default_stream);

#pragma GCC visibility pop

#endif
