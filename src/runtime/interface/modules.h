/* Modules and kernels. A symbol is a host address that stands for a kernel or a variable. Include
 * runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_MODULES_H
#define CW_RUNTIME_INTERFACE_MODULES_H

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

/* Device code that a program hands over: a file, or else data whose size may be SIZE_MAX, unknown.
 */
typedef struct {
    const char *path;
    const void *data;
    size_t size;
    const char *name; /* of the data; may be NULL */
} cw_code;

/*
 * Opens a copy of the code. Unless it is a library, the module goes with the current context. The
 * diagnostic, which has been printed, has a status other than CW_OK if the code is at fault.
 */
cw_error cw_module_load(cw_code code, bool is_library, cw_module **module,
                        cw_diagnostic *diagnostic);
cw_error cw_module_unload(cw_module *module);
cw_error cw_module_kernel_count(cw_module *module, size_t *count);
cw_error cw_module_kernel_at(cw_module *module, size_t index, const void **symbol);
cw_error cw_module_find_kernel(cw_module *module, const char *name, const void **symbol);
cw_error cw_module_find_variable(cw_module *module, const char *name, uint64_t *address,
                                 uint64_t *size);

/* Gathers code into one image for cw_module_load(). The diagnostic is as above. */
typedef uint64_t cw_linker;

cw_error cw_linker_create(cw_linker *linker);
cw_error cw_linker_add(cw_linker linker, cw_code code, cw_diagnostic *diagnostic);
/* The image belongs to the linker. */
cw_error cw_linker_complete(cw_linker linker, void **image, size_t *size,
                            cw_diagnostic *diagnostic);
cw_error cw_linker_destroy(cw_linker linker);

cw_error cw_variable_find(const void *symbol, uint64_t *address, uint64_t *size);

typedef struct {
    const char *name;
    cw_module *module;
    const cw_variable_list *parameters;
    uint32_t parameter_size;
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
/* How many such blocks a multiprocessor of our architecture would hold. */
uint32_t cw_kernel_occupancy(const cw_kernel_description *kernel, uint32_t threads,
                             uint64_t dynamic_shared_size);
/* The most dynamic shared memory that each of so many blocks could have. */
uint64_t cw_kernel_shared_room(const cw_kernel_description *kernel, uint32_t blocks);

#endif
