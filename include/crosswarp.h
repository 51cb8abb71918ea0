/* Crosswarp's own API, for C and C++. Link with -lcrosswarp. */
#ifndef CROSSWARP_H
#define CROSSWARP_H

#include <stddef.h>

#ifdef __cplusplus
#define CROSSWARP_EXTERN extern "C"
#else
#define CROSSWARP_EXTERN extern
#endif

/* Later versions may add values. */
typedef enum crosswarp_status {
    CROSSWARP_OK = 0,
    CROSSWARP_ERROR_INVALID_ARGUMENT = 1,
    CROSSWARP_ERROR_OUT_OF_MEMORY = 2,
    CROSSWARP_ERROR_NO_DEVICE = 3, /* there is no GPU, or no runtime for it */
    CROSSWARP_ERROR_NOT_FOUND = 4, /* there is no such kernel, or no code for this GPU */
    CROSSWARP_ERROR_BACKEND = 5,   /* the device or the GPU's runtime failed */
    CROSSWARP_ERROR_PARSE = 6,     /* PTX or a fat binary is damaged */
    CROSSWARP_ERROR_TRANSLATION = 7,
    CROSSWARP_ERROR_FAULT = 8 /* of a kernel; all later work on the device fails too */
} crosswarp_status;

/* Explains this thread's last failure. The text lasts until its next one. */
CROSSWARP_EXTERN const char *crosswarp_error_message(void);

/* A file's contents. The suffix of an input's name says what it is, as on the command line. */
typedef struct crosswarp_file {
    const char *name;
    const void *data;
    size_t size;
} crosswarp_file;

/* Results, in the order of their names. A NUL that `size` does not count follows each one's data.
 */
typedef struct crosswarp_files {
    const crosswarp_file *items;
    size_t count;
} crosswarp_files;

/*
 * These do what the commands of the same names do, and run the `crosswarp` program for it.
 * `options` is NULL, or the command's other words and then NULL. Inspection gives one file, of
 * JSON.
 */
CROSSWARP_EXTERN crosswarp_status crosswarp_translate(const crosswarp_file *input,
                                                      const char *target,
                                                      const char *const *options,
                                                      crosswarp_files **result);
CROSSWARP_EXTERN crosswarp_status crosswarp_inspect(const crosswarp_file *input,
                                                    const char *const *options,
                                                    crosswarp_files **result);
/* It accepts NULL. */
CROSSWARP_EXTERN void crosswarp_files_destroy(crosswarp_files *files);

/*
 * Chooses the device for the calls below, in the place of CROSSWARP_DEVICE. A process has one,
 * which it shares with the CUDA libraries, so this fails if another is in use. Each call waits for
 * its work.
 */
CROSSWARP_EXTERN crosswarp_status crosswarp_open(const char *device);

typedef enum crosswarp_placement {
    CROSSWARP_DEVICE_MEMORY = 0,
    CROSSWARP_PINNED_MEMORY = 1,
    CROSSWARP_UNIFIED_MEMORY = 2
} crosswarp_placement;

CROSSWARP_EXTERN crosswarp_status crosswarp_allocate(size_t size, crosswarp_placement placement,
                                                     void **memory);
CROSSWARP_EXTERN crosswarp_status crosswarp_free(void *memory);
/* Either side may be the host's or the device's. */
CROSSWARP_EXTERN crosswarp_status crosswarp_copy(void *target, const void *source, size_t size);
CROSSWARP_EXTERN crosswarp_status crosswarp_clear(void *memory, size_t size);
/*
 * Lets kernels reach the caller's own memory, at `*on_device`, with no copy on the cpu and vm
 * devices. Ranges must not overlap.
 */
CROSSWARP_EXTERN crosswarp_status crosswarp_register(void *memory, size_t size, void **on_device);
CROSSWARP_EXTERN crosswarp_status crosswarp_unregister(void *memory);

typedef struct crosswarp_module crosswarp_module;

/* Takes a copy of CUDA source, PTX or a fat binary. The options are nvcc's, for source. */
CROSSWARP_EXTERN crosswarp_status crosswarp_module_load(const crosswarp_file *input,
                                                        const char *const *options,
                                                        crosswarp_module **module);
/* It accepts NULL. */
CROSSWARP_EXTERN void crosswarp_module_unload(crosswarp_module *module);
CROSSWARP_EXTERN crosswarp_status crosswarp_module_variable(crosswarp_module *module,
                                                            const char *symbol, void **memory,
                                                            size_t *size);

typedef struct crosswarp_shape {
    unsigned grid[3];
    unsigned block[3];
    size_t shared_memory; /* dynamic, in bytes */
    int is_cooperative;
} crosswarp_shape;

typedef struct crosswarp_argument {
    const void *data;
    size_t size;
} crosswarp_argument;

/* It refuses arguments whose number or sizes are not the kernel's. */
CROSSWARP_EXTERN crosswarp_status crosswarp_launch(crosswarp_module *module, const char *symbol,
                                                   const crosswarp_shape *shape,
                                                   const crosswarp_argument *arguments,
                                                   size_t count);

/* The machine code of one source file for one AMD architecture. */
typedef struct crosswarp_code_object {
    const char *module;       /* the source's path within its folder, without the suffix */
    const char *architecture; /* such as "gfx90a" */
    const void *data;
    size_t size;
} crosswarp_code_object;

/* Declares what `crosswarp translate --to hsaco --embed c -o NAME.c` defines. */
#define CROSSWARP_DECLARE_CODE_OBJECTS(name)                       \
    CROSSWARP_EXTERN const crosswarp_code_object name##_objects[]; \
    CROSSWARP_EXTERN const size_t name##_object_count

/*
 * Loads each module once for each GPU, at its first use, through AMD's HIP runtime. Threads may
 * share one. The objects must outlive it.
 */
typedef struct crosswarp_kernel_cache crosswarp_kernel_cache;

CROSSWARP_EXTERN crosswarp_status crosswarp_kernel_cache_create(
    const crosswarp_code_object *objects, size_t count, crosswarp_kernel_cache **cache);
/* Unloads its modules. It accepts NULL. */
CROSSWARP_EXTERN void crosswarp_kernel_cache_destroy(crosswarp_kernel_cache *cache);

/* These give a hipModule_t and a hipFunction_t, for the GPU that is current in this thread. */
CROSSWARP_EXTERN crosswarp_status crosswarp_kernel_cache_module(crosswarp_kernel_cache *cache,
                                                                const char *module, void **handle);
CROSSWARP_EXTERN crosswarp_status crosswarp_kernel_cache_function(crosswarp_kernel_cache *cache,
                                                                  const char *module,
                                                                  const char *kernel,
                                                                  void **handle);

#endif
