#include "devices/cpu/variants.h"

#include <stdlib.h>
#include <string.h>

#include "devices/host.h"

struct cw_cpu_variant {
    cw_cpu_variant *next;
    cw_simd_options options;
    cw_native_kernel code;
};

typedef __typeof__(cw_native_load) loader;

void cw_cpu_variants_create(cw_cpu_variants *variants, const cw_program *program)
{
    variants->program = program;
    variants->first = NULL;
    pthread_mutex_init(&variants->compiling, NULL);
}

void cw_cpu_variants_destroy(cw_cpu_variants *variants)
{
    for (cw_cpu_variant *current = variants->first, *next; current; current = next) {
        next = current->next;
        cw_native_unload(&current->code);
        free(current);
    }
    pthread_mutex_destroy(&variants->compiling);
}

const cw_native_kernel *cw_cpu_find_variant(cw_cpu_variants *variants,
                                            const cw_simd_options *options)
{
    const cw_cpu_variant *found = variants->first;
    while (found && memcmp(&found->options, options, sizeof *options) != 0) {
        found = found->next;
    }
    return found ? &found->code : NULL;
}

static cw_status add(cw_cpu_variants *variants, const cw_simd_options *options, loader *load,
                     cw_diagnostic *diagnostic)
{
    cw_cpu_variant *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    *fresh = (cw_cpu_variant){.next = variants->first, .options = *options};
    uint64_t start = cw_host_now();
    cw_status status = load(variants->program, options, &fresh->code, diagnostic);
    fresh->code.load_time = cw_host_now() - start;
    if (status == CW_OK) {
        variants->first = fresh;
    } else {
        free(fresh);
    }
    return status;
}

static cw_status get(cw_cpu_variants *variants, const cw_simd_options *options, loader *load,
                     const cw_native_kernel **code, cw_diagnostic *diagnostic)
{
    *code = cw_cpu_find_variant(variants, options);
    if (*code) {
        return CW_OK;
    }
    pthread_mutex_lock(&variants->compiling);
    cw_status status =
        cw_cpu_find_variant(variants, options) ? CW_OK : add(variants, options, load, diagnostic);
    pthread_mutex_unlock(&variants->compiling);
    *code = cw_cpu_find_variant(variants, options);
    return status;
}

const cw_native_kernel *cw_cpu_fetch_variant(cw_cpu_variants *variants,
                                             const cw_simd_options *options)
{
    const cw_native_kernel *code;
    cw_diagnostic ignored;
    get(variants, options, cw_native_load_cached, &code, &ignored);
    return code;
}

cw_status cw_cpu_get_variant(cw_cpu_variants *variants, const cw_simd_options *options,
                             const cw_native_kernel **code, cw_diagnostic *diagnostic)
{
    return get(variants, options, cw_native_load, code, diagnostic);
}
