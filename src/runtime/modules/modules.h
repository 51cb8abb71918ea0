/* Modules, and the kernels and variables that a program has registered in them. */
#ifndef CW_RUNTIME_MODULES_MODULES_H
#define CW_RUNTIME_MODULES_MODULES_H

#include <pthread.h>
#include <stdatomic.h>

#include "ptx/ptx.h"
#include "runtime/runtime.h"

/* Work that is done once, by the first thread to need it. A zeroed one has not been tried. */
typedef struct {
    atomic_bool tried;
    cw_error error;
} cw_lazy_step;

/* Runs the step under the lock unless it has been tried. A lack of memory is tried again. */
cw_error cw_run_once(cw_lazy_step *step, pthread_mutex_t *lock, cw_error (*run)(void *object),
                     void *object);

typedef struct {
    pthread_mutex_t lock; /* each has its own, so that threads compile different kernels at once */
    cw_lazy_step lowering;
    const cw_ptx_kernel *entry;
    cw_arena *arena;
    cw_program *program;
    cw_lazy_step loading;
    cw_device_kernel *loaded;
    _Atomic uint32_t max_dynamic_shared_size;
    _Atomic int shared_carveout;
} cw_kernel;

typedef enum { CW_SYMBOL_KERNEL, CW_SYMBOL_VARIABLE, CW_SYMBOL_MANAGED } cw_symbol_kind;

typedef struct cw_symbol {
    cw_symbol_kind kind;
    const void *address;
    const char *name;
    cw_module *module;
    struct cw_symbol *next;
    union {
        cw_kernel kernel;
        struct {
            void **pointer;
            size_t size;
        } managed;
    };
} cw_symbol;

/* A context's copy of a module's variables. They lie in one block, the constants first. */
typedef struct cw_variables {
    cw_context *context;
    cw_address_range block;
    cw_address_range constants;
    uint64_t device_module; /* it holds them instead, on a device that runs the PTX itself */
    uint64_t *addresses;
    size_t published; /* how many are in the table of allocations */
    struct cw_variables *next;
} cw_variables;

struct cw_module {
    const void *wrapper; /* NULL if the program loaded it */
    cw_context *owner;   /* if it goes with a context */
    cw_symbol *symbols;
    cw_symbol **kernels; /* by their index in the PTX; filled in as they are asked for */
    cw_module *next;
    pthread_mutex_t lock;
    cw_lazy_step opening;
    cw_arena *arena;
    cw_ptx_module *ptx;
    cw_variables variables; /* the first copy, whose managed variables serve all the others */
};

/* registry.c */
void cw_modules_add(cw_module *module);
bool cw_module_is_loaded(const cw_module *module);
cw_symbol *cw_symbol_find(const void *address, cw_symbol_kind kind);
/* The symbol of an open module's kernel, which is made if the program has none. NULL for no memory.
 */
const void *cw_symbol_for_kernel(cw_module *module, size_t index);
/* Unloads the context's own modules. Its variables in the others start again, or else go. */
cw_error cw_modules_reset(cw_context *context, bool is_reused);

/* modules.c */
/* Lists the images, in the module's arena, and opens them. It needs no arena guard. */
typedef cw_status cw_image_lister(const void *source, cw_arena *arena, cw_image_list *images,
                                  cw_diagnostic *diagnostic);
cw_status cw_module_read(cw_module *module, cw_image_lister *list, const void *source,
                         cw_diagnostic *diagnostic);
cw_error cw_module_reset(cw_module *module, cw_context *context, bool is_reused);
void cw_module_close(cw_module *module);

/* variables.c */
cw_status cw_variables_create(cw_module *module, cw_diagnostic *diagnostic);
/* The current context's copy, which is made at its first use. */
cw_error cw_variables_here(cw_module *module, const cw_variables **variables);
cw_error cw_variables_find(cw_module *module, const char *name, uint64_t *address, uint64_t *size);
cw_error cw_variables_reset(cw_module *module, const cw_context *context, bool is_reused);
void cw_variables_destroy(cw_module *module);

/* kernels.c */
/* Finds a kernel and lowers it. Loading then readies it for the device. */
cw_error cw_kernel_lower(const void *address, cw_symbol **symbol);
cw_error cw_kernel_load(cw_kernel *kernel);
void cw_kernel_reset(cw_kernel *kernel);
void cw_kernel_unload(cw_kernel *kernel);

#endif
