#include "pipeline/code_objects.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/process.h"

#define LIBRARY "lib/crosswarp/amdgpu.bc"

/* A stand-in for a variable's address. It is odd, so it changes the first byte of what holds it. */
static uint64_t mark_of(size_t index)
{
    return (index << 1) + 1;
}

/* Initialises the variable twice. Where the two results differ, it holds an address. */
static cw_status read_contents(cw_arena *arena, const cw_ptx_module *ptx, size_t index,
                               const uint64_t *const addresses[2], cw_amdgpu_variable *result,
                               cw_diagnostic *diagnostic)
{
    uint64_t size = result->variable.size;
    char *plain = cw_arena_allocate(arena, size + sizeof(uint64_t), 1);
    char *marked = cw_arena_allocate(arena, size + sizeof(uint64_t), 1);
    CW_TRY(cw_ptx_initialise_variable(ptx, index, addresses[0], plain, diagnostic));
    CW_TRY(cw_ptx_initialise_variable(ptx, index, addresses[1], marked, diagnostic));
    for (uint64_t at = 0; at < size; at++) {
        if (plain[at] == marked[at]) {
            continue;
        }
        uint64_t words[2];
        memcpy(&words[0], plain + at, sizeof *words);
        memcpy(&words[1], marked + at, sizeof *words);
        uint64_t target = (words[1] - words[0]) >> 1;
        if (size - at < sizeof *words || target >= cw_ptx_variable_count(ptx)) {
            return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                           "'%s' holds only a part of an address", result->variable.name);
        }
        CW_PUSH(arena, result->references, (cw_amdgpu_reference){at, (uint32_t)target});
        at += sizeof *words - 1;
    }
    result->contents = plain;
    return CW_OK;
}

static cw_status add_variables(cw_arena *arena, cw_amdgpu_module *module, const cw_ptx_module *ptx,
                               cw_diagnostic *diagnostic)
{
    size_t count = cw_ptx_variable_count(ptx);
    uint64_t *marks = CW_NEW_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        marks[i] = mark_of(i);
    }
    const uint64_t *const addresses[] = {CW_NEW_ARRAY(arena, uint64_t, count), marks};
    cw_amdgpu_variable *variables = CW_NEW_ARRAY(arena, cw_amdgpu_variable, count);
    for (size_t i = 0; i < count; i++) {
        const cw_ptx_variable *own = cw_ptx_variable_at(ptx, i);
        variables[i].variable =
            (cw_variable){own->name, own->space, own->size, own->alignment, (uint32_t)i};
        CW_TRY(own->is_initialised
                   ? read_contents(arena, ptx, i, addresses, &variables[i], diagnostic)
                   : CW_OK);
    }
    cw_amdgpu_add_variables(module, variables, (uint32_t)count);
    return CW_OK;
}

cw_status cw_amdgpu_add_ptx(cw_arena *arena, cw_amdgpu_module *module, const cw_ptx_module *ptx,
                            cw_diagnostic *diagnostic)
{
    CW_TRY(add_variables(arena, module, ptx, diagnostic));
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
