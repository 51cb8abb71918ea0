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
    CROSSWARP_ERROR_BACKEND = 5    /* the GPU's runtime failed */
} crosswarp_status;

/* Explains this thread's last failure. The text lasts until its next one. */
CROSSWARP_EXTERN const char *crosswarp_error_message(void);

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
