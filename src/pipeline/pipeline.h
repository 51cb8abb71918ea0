/* From a program to code for a target, through the cache and the compiler worker. */
#ifndef CW_PIPELINE_H
#define CW_PIPELINE_H

#include "base/cache.h"
#include "targets/simd/simd.h"

/* A kernel's machine code, loaded into this process. */
typedef struct {
    void *library;
    cw_simd_entry *entry;
    cw_simd_layout layout;
    uint64_t load_time; /* in nanoseconds; the caller measures it */
    cw_cache_key key;   /* of the program, the options and the compiler */
} cw_native_kernel;

/* Fills in the options that depend on this processor. */
void cw_native_features(cw_simd_options *options);

/* Loads the kernel from the cache, after compiling it if it is not there. */
cw_status cw_native_load(const cw_program *program, const cw_simd_options *options,
                         cw_native_kernel *kernel, cw_diagnostic *diagnostic);
/* The same, but it gives CW_NOT_FOUND and no diagnostic if the kernel is not in the cache. */
cw_status cw_native_load_cached(const cw_program *program, const cw_simd_options *options,
                                cw_native_kernel *kernel, cw_diagnostic *diagnostic);
void cw_native_unload(cw_native_kernel *kernel);

#endif
