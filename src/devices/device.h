/* What the runtime asks of a device. Any thread may call any function, and each call blocks. */
#ifndef CW_DEVICES_DEVICE_H
#define CW_DEVICES_DEVICE_H

#include "devices/transfer.h"
#include "ptx/ptx.h"

/* The limits of compute capability 8.0. */
enum {
    CW_MAX_SHARED_SIZE = 163 << 10,
    CW_MAX_LOCAL_SIZE = 512 << 10,
};

enum { CW_MAX_FUSED = 16 };

typedef struct {
    uint32_t x, y, z;
} cw_dim3;

static inline uint64_t cw_volume(cw_dim3 shape)
{
    return (uint64_t)shape.x * shape.y * shape.z;
}

/* A thread's call to `service`. On cpu and vm, generic addresses are host addresses. */
typedef struct {
    cw_service service;
    uint64_t arguments[CW_MAX_SERVICE_ARGUMENTS];
    cw_dim3 block;
    cw_dim3 thread;
    /* How many bytes the thread may read from an address in its own windows; else 0. */
    size_t (*window_bytes)(const void *device_state, uint64_t address);
    const void *device_state;
} cw_service_request;

typedef struct {
    uint64_t begin;
    uint64_t end;
} cw_address_range;

/* A device's only way back into the runtime. Several threads may call at once. */
typedef struct {
    void *context;
    /* Any status but CW_OK ends the launch with that status. */
    cw_status (*serve)(void *context, const cw_service_request *request, uint64_t *result);
    /* The allocation or variable that holds the address, if a kernel may use it. */
    bool (*find_memory)(void *context, uint64_t address, cw_address_range *range);
    /*
     * May be NULL. Called again and again while all the launch's threads spin and get nowhere. The
     * episode changes if any got on in between.
     */
    bool (*is_deadlocked)(void *context, uint32_t episode);
} cw_device_callbacks;

/* The runtime has checked the shape and sizes against the limits. */
typedef struct {
    cw_dim3 grid;
    cw_dim3 block;
    uint32_t dynamic_shared_size;
    uint32_t stack_size;       /* bytes a thread may use for recursion, beyond its fixed needs */
    uint64_t heap_size;        /* for a device that serves malloc itself */
    uint32_t number;           /* CW_SPECIAL_LAUNCH_NUMBER */
    uint64_t workspace;        /* CW_SPECIAL_WORKSPACE_HIGH and _LOW */
    const void *parameters;    /* the program's parameter_size bytes, aligned to 16 */
    const uint64_t *variables; /* addresses, by a global or constant variable's `place` */
    cw_address_range constants;
    uint64_t module;             /* from open_module(), on a GPU that has it */
    uint64_t largest_allocation; /* in bytes, of all that there have been */
    const cw_device_callbacks *callbacks;
    uint64_t *compile_time; /* if not NULL, a device that compiles now adds the nanoseconds */
} cw_launch;

typedef enum { CW_PLACE_DEVICE, CW_PLACE_PINNED, CW_PLACE_MANAGED } cw_placement;

typedef struct {
    uint64_t memory_size;
    uint64_t free_memory;
    uint32_t max_shared_size;
} cw_gpu_limits;

/* What a device has besides if its memory is its own. The host cannot touch CW_PLACE_DEVICE. */
typedef struct {
    /* Comes before any other call to the device. It fails if the GPU or its library is absent. */
    cw_status (*open)(cw_diagnostic *diagnostic);
    cw_gpu_limits (*measure)(void);
    cw_status (*allocate)(cw_placement placement, size_t size, uint64_t *address,
                          cw_diagnostic *diagnostic);
    void (*release)(cw_placement placement, uint64_t address);
    /* Lets kernels use the host's memory, at an address that may differ from the host's. */
    cw_status (*pin)(uint64_t address, size_t size, uint64_t *on_device, cw_diagnostic *diagnostic);
    void (*unpin)(uint64_t address);
    cw_status (*transfer)(const cw_transfer *transfer, cw_diagnostic *diagnostic);

    /* NULL unless it runs the PTX itself. It then places and initialises the variables too. */
    cw_status (*open_module)(const cw_ptx_module *ptx, uint64_t *module, cw_diagnostic *diagnostic);
    void (*close_module)(uint64_t module);
    /* Gives 0 for one that it does not show. */
    uint64_t (*find_variable)(uint64_t module, const char *name);
} cw_gpu;

/* A device's own form of a program. */
typedef struct cw_device_kernel cw_device_kernel;

typedef struct {
    const char *name;
    const cw_gpu *gpu;    /* NULL if its memory is the host's */
    bool has_matrix_unit; /* it takes the IR's matrix operations */
    /* How many blocks are sure to run at once. */
    uint32_t (*processor_count)(void);

    /* Not on a GPU. Memory is zeroed when it is new, not when it is reused, and aligned to 256. */
    cw_status (*allocate)(size_t size, uint64_t *address, cw_diagnostic *diagnostic);
    void (*release)(uint64_t address, size_t size);

    /* May be NULL. Says why load() would refuse the program, without needing the device. */
    cw_status (*check)(const cw_program *program, cw_diagnostic *diagnostic);
    /* The program must outlive the kernel, and is not changed. */
    cw_status (*load)(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic);
    void (*unload)(cw_device_kernel *kernel);
    /*
     * Runs the whole grid. Launches from different threads make progress together. It leaves the
     * calling thread's floating-point mode as it was, and does not depend on it.
     */
    cw_status (*launch)(cw_device_kernel *kernel, const cw_launch *launch,
                        cw_diagnostic *diagnostic);
    /*
     * May be NULL. Runs launches that have the same grid, where a block need wait only for the
     * blocks of the earlier launches that have its index. A failure sets `culprit`.
     */
    cw_status (*launch_fused)(cw_device_kernel *const *kernels, const cw_launch *launches,
                              uint32_t count, uint32_t *culprit, cw_diagnostic *diagnostic);
} cw_device;

extern const cw_device cw_cpu_device;
extern const cw_device cw_vm_device;
extern const cw_device cw_webgpu_device;
extern const cw_device cw_hip_device;
extern const cw_device cw_cuda_device;

/* Fails with a list of the names if there is no such device. NULL or "" gives the default. */
cw_status cw_find_device(const char *name, const cw_device **device, cw_diagnostic *diagnostic);

/* Lists the devices, the default first. Gives NULL past the last. */
const cw_device *cw_device_at(size_t index);

#endif
