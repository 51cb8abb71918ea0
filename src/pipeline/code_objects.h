/* From PTX or the IR to a code object for an AMD GPU, through the cache and clang. */
#ifndef CW_PIPELINE_CODE_OBJECTS_H
#define CW_PIPELINE_CODE_OBJECTS_H

#include "base/cache.h"
#include "ptx/ptx.h"
#include "targets/amdgpu/amdgpu.h"

/* Adds all the variables and kernels of the PTX. */
cw_status cw_amdgpu_add_ptx(cw_arena *arena, cw_amdgpu_module *module, const cw_ptx_module *ptx,
                            cw_diagnostic *diagnostic);

/* Covers the options and the compilers. The caller adds the input. */
cw_cache_key cw_code_object_key(const cw_amdgpu_options *options);
/* Compiles what cw_amdgpu_finish() gave, and stores the result under the key. */
cw_status cw_code_object_build(cw_text llvm, const cw_amdgpu_options *options, cw_cache_key key,
                               cw_file *object, cw_diagnostic *diagnostic);

/* The code object of one kernel. The caller releases it, as it does the one above. */
cw_status cw_code_object_of(const cw_program *program, const cw_amdgpu_options *options,
                            cw_file *object, cw_diagnostic *diagnostic);

#endif
