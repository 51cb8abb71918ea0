/* What emit_memory.c, which chooses the path for an access, shares with emit_runs.c. */
#ifndef CW_TARGETS_SIMD_EMIT_RUNS_H
#define CW_TARGETS_SIMD_EMIT_RUNS_H

#include "targets/simd/emitter.h"

typedef struct {
    cw_emitter *emitter;
    cw_llvm_writer *out;
    const cw_instruction *instruction;
    const cw_access_plan *plan;
    cw_llvm_type element;
    unsigned element_size;
    unsigned components;
} cw_access;

/* Lanes that are all idle may hold any address, so this points them at harmless memory. */
cw_llvm_value cw_unless_idle(const cw_access *self, cw_llvm_value pointer, unsigned first,
                             unsigned count);
/* Calls llvm.masked.NAME. `stored` has no name for a load. */
cw_llvm_value cw_call_masked(const cw_access *self, const char *name, cw_llvm_type data,
                             cw_llvm_value pointer, cw_llvm_value mask, cw_llvm_value stored);

/* These have a vector for each component, and need the runs to hold. */
void cw_load_runs(const cw_access *self, bool masked, cw_llvm_value *vectors);
void cw_store_runs(const cw_access *self, const cw_llvm_value *vectors, bool masked);

/* The elements that a lane's components take up in a packed array. */
static inline unsigned cw_structure_length(const cw_access *self)
{
    return self->components == 3 ? 4 : self->components;
}

/* Between a vector for each component and such an array. Packing takes four, and overwrites them.
 */
void cw_unpack_structures(const cw_access *self, cw_llvm_value array, cw_llvm_value *vectors);
cw_llvm_value cw_pack_structures(const cw_access *self, cw_llvm_value *vectors);

#endif
