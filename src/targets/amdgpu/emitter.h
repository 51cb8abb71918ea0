/* What the files of the AMD target share. */
#ifndef CW_TARGETS_AMDGPU_EMITTER_H
#define CW_TARGETS_AMDGPU_EMITTER_H

#include "devlib/amdgpu/abi.h"
#include "passes/passes.h"
#include "targets/amdgpu/amdgpu.h"
#include "targets/llvm/llvm.h"

/* LLVM's numbers. */
enum { CW_AMD_FLAT, CW_AMD_GLOBAL, CW_AMD_SHARED = 3, CW_AMD_CONSTANT, CW_AMD_PRIVATE };

struct cw_amdgpu_module {
    cw_amdgpu_options options;
    cw_llvm_writer out;
    cw_map names;
    const char **variables; /* their symbols, by place */
    const char *heap;       /* its symbol, once there is one */
    bool prints;
};

/* One kernel. Its function has registers in place of phis. */
typedef struct {
    cw_amdgpu_module *module;
    cw_llvm_writer *out;
    cw_function *function;
    const char *workspace; /* its symbol, once there is one */
    uint32_t max_threads;
    uint32_t local_size;
    uint32_t reserved_size; /* of shared memory, ahead of the kernel's own */
    bool takes_turns;

    cw_llvm_value *values;                 /* by id */
    cw_llvm_value windows[CW_SPACE_COUNT]; /* of the spaces whose addresses are offsets */
    cw_llvm_value barriers;
    cw_llvm_value meeting;
    cw_text resumptions; /* the cases of the switch that ends a meeting */
    uint32_t wait_count;
    uint32_t wait_kinds; /* see cw_meeting_bit() */
} cw_amd_emitter;

static inline cw_llvm_value cw_amd_source(const cw_amd_emitter *self, const cw_instruction *user,
                                          uint32_t index)
{
    return self->values[cw_source(user, index)->id];
}

static inline cw_llvm_value cw_amd_word(const cw_amd_emitter *self, uint64_t bits)
{
    return cw_llvm_constant(self->out, CW_LLVM_I32, bits);
}

/* module.c */

/* Takes a global name that is still free, and spells it for LLVM. */
const char *cw_amd_new_symbol(cw_amdgpu_module *module, const char *name, const char *suffix);
/* As an i64. */
cw_llvm_value cw_amd_symbol_address(cw_llvm_writer *out, const char *symbol);

/* emit_kernel.c */

void cw_amd_emit_kernel(cw_amd_emitter *self);

/* emit_memory.c */

void cw_amd_emit_windows(cw_amd_emitter *self);
cw_llvm_value cw_amd_to_flat(cw_amd_emitter *self, cw_llvm_value pointer);
/* A word of the cw_hosted_launch. */
cw_llvm_value cw_amd_hosted_word(cw_amd_emitter *self, size_t offset);
cw_llvm_value cw_amd_emit_variable(cw_amd_emitter *self, const cw_instruction *instruction);
/* For `to_generic`, `from_generic` and `in_space`. */
cw_llvm_value cw_amd_emit_space(cw_amd_emitter *self, const cw_instruction *instruction);
cw_llvm_value cw_amd_emit_access(cw_amd_emitter *self, const cw_instruction *access);
void cw_amd_emit_fence(cw_amd_emitter *self, const cw_instruction *fence);

/* emit_waits.c */

/* The first ends the entry block, and the second follows all other blocks. */
void cw_amd_emit_start(cw_amd_emitter *self);
void cw_amd_emit_meeting_place(cw_amd_emitter *self);
cw_llvm_value cw_amd_emit_wait(cw_amd_emitter *self, const cw_instruction *wait);
/* Ends the thread, and the LLVM block. */
void cw_amd_emit_exit(cw_amd_emitter *self);

#endif
