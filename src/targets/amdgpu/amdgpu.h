/* From the IR to LLVM IR for AMD's GPUs. The result calls the routines in devlib/amdgpu. */
#ifndef CW_TARGETS_AMDGPU_H
#define CW_TARGETS_AMDGPU_H

#include "ir/ir.h"

#define CW_DEFAULT_AMD_ARCHITECTURE "gfx90a"

enum { CW_AMD_SHARED_SIZE = 64 << 10 };

typedef struct {
    const char *name;
    bool has_dot4;
} cw_amd_architecture;

/* The name may end in features, as that of "gfx90a:xnack-" does. */
cw_status cw_find_amd_architecture(const char *name, const cw_amd_architecture **architecture,
                                   cw_diagnostic *diagnostic);

typedef struct {
    const cw_amd_architecture *architecture;
    uint32_t stack_size;
    bool fast_math;
    /*
     * Our runtime launches the kernel, and owns its variables. A cw_hosted_launch then follows the
     * parameters, and a fault ends only its own thread.
     */
    bool is_hosted;
} cw_amdgpu_options;

typedef struct {
    uint64_t report; /* the address of a cw_fault_report */
    uint64_t workspace;
    uint64_t number;
    uint64_t heap; /* for malloc; its first 16 bytes start as zeros */
    uint64_t heap_size;
    uint64_t variables[]; /* the addresses of the program's global and constant ones, in order */
} cw_hosted_launch;

static inline uint32_t cw_hosted_launch_offset(const cw_program *program)
{
    return (uint32_t)cw_align_up(program->parameter_size, sizeof(uint64_t));
}

/* Refuses a kernel that needs what the target lacks. */
cw_status cw_amdgpu_check(const cw_program *program, cw_diagnostic *diagnostic);

/* The text of one code object, while it grows. */
typedef struct cw_amdgpu_module cw_amdgpu_module;

cw_amdgpu_module *cw_amdgpu_begin(cw_arena *arena, const cw_amdgpu_options *options);
/*
 * Adds the variables of the kernels that follow, by their `place`. A name that is taken, here or by
 * a kernel, gets a dot and a number after it.
 */
void cw_amdgpu_add_variables(cw_amdgpu_module *module, const cw_stored_variable *variables,
                             uint32_t count);
/* `max_threads` is 0 for no limit of the kernel's own. After a failure the module is of no use. */
cw_status cw_amdgpu_add_kernel(cw_amdgpu_module *module, const cw_program *program,
                               uint32_t max_threads, cw_diagnostic *diagnostic);
cw_text cw_amdgpu_finish(cw_amdgpu_module *module);

#endif
