/* The compiled forms of one kernel. Any thread may ask for one. */
#ifndef CW_DEVICES_CPU_VARIANTS_H
#define CW_DEVICES_CPU_VARIANTS_H

#include <pthread.h>
#include <stdatomic.h>

#include "pipeline/pipeline.h"

typedef struct cw_cpu_variant cw_cpu_variant;

typedef struct {
    const cw_program *program;
    pthread_mutex_t compiling;
    _Atomic(cw_cpu_variant *) first; /* the list only grows, so finding takes no lock */
} cw_cpu_variants;

void cw_cpu_variants_create(cw_cpu_variants *variants, const cw_program *program);
void cw_cpu_variants_destroy(cw_cpu_variants *variants);

/* NULL unless it is loaded already. */
const cw_native_kernel *cw_cpu_find_variant(cw_cpu_variants *variants,
                                            const cw_simd_options *options);
/* NULL unless it is loaded or in the cache. */
const cw_native_kernel *cw_cpu_fetch_variant(cw_cpu_variants *variants,
                                             const cw_simd_options *options);
/* Compiles it if need be. */
cw_status cw_cpu_get_variant(cw_cpu_variants *variants, const cw_simd_options *options,
                             const cw_native_kernel **code, cw_diagnostic *diagnostic);

#endif
