/* Devices, their contexts, and errors. Include runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_CONTEXTS_H
#define CW_RUNTIME_INTERFACE_CONTEXTS_H

/* What we report, beyond the limits in device.h and those of the architecture. */
enum {
    CW_MAX_DEVICES = 16,
    CW_MAX_BLOCK_DEPTH = 64,
    CW_MAX_GRID_WIDTH = INT32_MAX,
    CW_MAX_GRID_HEIGHT = 65535, /* and depth */
    CW_MAX_PARAMETER_SIZE = 32764,
    CW_DEFAULT_SHARED_SIZE = 48 << 10,
};

/* All the devices are alike, and share the same processors and memory. */
typedef struct {
    const char *name;
    bool is_gpu;
    uint32_t processor_count;
    uint64_t memory_size;
    uint64_t free_memory;
} cw_device_description;

/* Reads the environment, at the first call. */
cw_error cw_runtime_start(void);
/* Starts it on that device, whatever the environment says. */
cw_status cw_runtime_open(const char *name, cw_diagnostic *diagnostic);
/* Gives what was printed about an error that this thread has just had, if anything was. */
bool cw_runtime_explain(cw_error error, cw_diagnostic *diagnostic);
bool cw_runtime_has_started(void);
/* The same, but it also gives the thread a context if it has none, and fails after a fault. */
cw_error cw_runtime_check(void);
cw_error cw_runtime_check_device(int device);
cw_error cw_runtime_describe(cw_device_description *description);
/* These two are valid once the runtime has started. */
int cw_runtime_device_count(void);
const cw_architecture *cw_runtime_architecture(void);
/* Takes the process for one copy of the runtime, which `owner` stands for, unless another has it.
 */
bool cw_runtime_claim(const void *owner);

/* A context owns memory, streams, events and a copy of each module's variables. */
typedef struct cw_context cw_context;

/* What a program may set in a context, and a reset puts back. */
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

typedef struct {
    int device;
    uint64_t id;
    bool is_active; /* neither destroyed, nor a primary context that nothing uses */
} cw_context_description;

cw_context *cw_primary_context(int device);
/* Makes the device's primary context the thread's, and keeps it active as the runtime API does. */
cw_error cw_context_use_device(int device);
cw_error cw_context_retain_primary(int device);
/* The last release resets it. */
cw_error cw_context_release_primary(int device);
cw_error cw_context_create(int device, cw_context **context);
cw_error cw_context_destroy(cw_context *context);
cw_error cw_context_describe(const cw_context *context, cw_context_description *description);

/* Each thread has a stack of contexts. The current one is its top, or NULL. */
cw_context *cw_context_current(void);
cw_error cw_context_push(cw_context *context);
cw_error cw_context_pop(cw_context **context);
/* Replaces the top. */
cw_error cw_context_make_current(cw_context *context);

uint64_t cw_context_setting(const cw_context *context, cw_setting setting);
cw_error cw_context_set(cw_context *context, cw_setting setting, uint64_t value);
/* Lets the current context's kernels use another device's memory, or stops them. */
cw_error cw_context_set_peer(int device, bool enabled);
/* Waits for all the work that has been submitted. */
cw_error cw_context_synchronise(cw_context *context);
/* Waits, then drops all that the context owns and any fault, and initialises variables again. */
cw_error cw_context_reset(cw_context *context);

/* Keeps a failure as this thread's last error. Not being ready is no failure. */
void cw_remember_error(cw_error error);
/* A kernel's fault cannot be cleared. */
cw_error cw_last_error(bool clear);
/* Says on stderr, once for each `*said`, that a feature is missing. Gives CW_ERROR_NOT_SUPPORTED.
 */
cw_error cw_unsupported(const char *feature, _Atomic bool *said);
/* Prints the diagnostic on stderr, and gives the error for its status. */
cw_error cw_report(const cw_diagnostic *diagnostic);
/* Finds one of the files that are installed with the runtime. See cw_install_path(). */
bool cw_runtime_find_file(char *path, size_t size, const char *relative);

#endif
