#include "pipeline/code_objects.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/process.h"

#define LIBRARY "lib/crosswarp/amdgpu.bc"

cw_status cw_amdgpu_add_ptx(cw_arena *arena, cw_amdgpu_module *module, const cw_ptx_module *ptx,
                            cw_diagnostic *diagnostic)
{
    cw_stored_variable *variables = NULL;
    CW_TRY(cw_ptx_store_variables(arena, ptx, &variables, diagnostic));
    cw_amdgpu_add_variables(module, variables, (uint32_t)cw_ptx_variable_count(ptx));
    for (size_t i = 0; i < cw_ptx_kernel_count(ptx); i++) {
        cw_arena *scratch = cw_arena_child(arena);
        const cw_ptx_kernel *kernel = cw_ptx_kernel_at(ptx, i);
        cw_program *program = NULL;
        CW_TRY(cw_ptx_lower(ptx, kernel, scratch, &program, diagnostic));
        CW_TRY(cw_amdgpu_add_kernel(module, program, cw_ptx_thread_limit(kernel), diagnostic));
        cw_arena_destroy(scratch);
    }
    return CW_OK;
}

cw_cache_key cw_code_object_key(const cw_amdgpu_options *options)
{
    cw_cache_key key = {0};
    char library[PATH_MAX];
    cw_install_path(library, sizeof library, LIBRARY);
    const char *overrides = getenv("CCC_OVERRIDE_OPTIONS"); /* clang reads it */
    uint32_t settings[] = {options->stack_size, options->fast_math, options->is_hosted};
    cw_cache_key_add_string(&key, options->architecture->name);
    cw_cache_key_add(&key, settings, sizeof settings);
    cw_cache_key_add_string(&key, overrides ? overrides : "");
    cw_cache_key_add_file_state(&key, CW_CLANG);
    cw_cache_key_add_file_state(&key, library);
    return key;
}

cw_status cw_code_object_build(cw_text llvm, const cw_amdgpu_options *options, cw_cache_key key,
                               cw_file *object, cw_diagnostic *diagnostic)
{
    char library[PATH_MAX];
    if (!cw_install_path(library, sizeof library, LIBRARY)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "'%s' is missing; build or install Crosswarp again", library);
    }
    char processor[32];
    (void)snprintf(processor, sizeof processor, "-mcpu=%s", options->architecture->name);
    /* NVIDIA's compiler has unrolled all that it should, and fused all that it may. */
    const char *const arguments[] = {
        CW_CLANG,
        "--target=amdgcn-amd-amdhsa",
        processor,
        "-nogpulib",
        "-O2",
        "-fno-unroll-loops",
        "-ffp-contract=off",
        "-Xclang",
        "-mlink-builtin-bitcode",
        "-Xclang",
        library,
        "-xir",
        "-",
        "-o",
        "-",
        NULL,
    };
    cw_command command = {.arguments = arguments,
                          .input = llvm.data,
                          .input_size = llvm.length,
                          .capture_output = true,
                          .capture_errors = true};
    cw_process_result result;
    CW_TRY(cw_process_run(&command, &result, diagnostic));
    cw_status status = CW_OK;
    if (result.exit_status > 0 || result.output.size == 0) {
        status =
            cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "clang made no code for %s: %s",
                    options->architecture->name, result.errors.data);
    } else {
        char path[PATH_MAX];
        cw_diagnostic ignored;
        (void)cw_cache_store(key, result.output.data, result.output.size, path, &ignored);
        *object = result.output;
        result.output = (cw_file){0};
    }
    cw_process_result_release(&result);
    return status;
}

typedef struct {
    cw_arena *arena;
    const cw_program *program;
    const cw_amdgpu_options *options;
    cw_file *object;
} job;

static cw_status find_or_build(void *context, cw_diagnostic *diagnostic)
{
    const job *self = context;
    cw_amdgpu_module *module = cw_amdgpu_begin(self->arena, self->options);
    CW_TRY(cw_amdgpu_add_kernel(module, self->program, 0, diagnostic));
    cw_text llvm = cw_amdgpu_finish(module);
    cw_cache_key key = cw_code_object_key(self->options);
    cw_cache_key_add(&key, llvm.data, llvm.length);
    return cw_cache_read(key, self->object)
               ? CW_OK
               : cw_code_object_build(llvm, self->options, key, self->object, diagnostic);
}

cw_status cw_code_object_of(const cw_program *program, const cw_amdgpu_options *options,
                            cw_file *object, cw_diagnostic *diagnostic)
{
    job self = {cw_arena_create(), program, options, object};
    cw_status status = self.arena
                           ? cw_arena_guard(find_or_build, &self, diagnostic)
                           : cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    cw_arena_destroy(self.arena);
    return status;
}
