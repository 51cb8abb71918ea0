/*
 * A device for tests. It translates each kernel to Rust and has rustc compile that, with warnings
 * as errors, so that whole CUDA programs and the fuzzer can check the translation and the crate.
 *
 * If RUST_SOURCE names the program's source, kernels follow that where they can. With RUST_INSISTS
 * set too, one that cannot is an error. With RUST_WRAPS, an overflow wraps as in a release build.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"
#include "devices/host.h"
#include "targets/rust/original/original.h"

enum { MAX_ARGUMENTS = 32 };

/* shim.rs has these two. */
typedef struct {
    const void *data;
    size_t size;
    cw_address_range bounds;
} argument;

typedef struct {
    cw_dim3 grid;
    cw_dim3 block;
    uint32_t shared_memory;
    uint32_t is_cooperative;
    const argument *arguments;
    size_t argument_count;
    const uint64_t *variables;
    size_t variable_count;
    cw_address_range variable_bounds;
    cw_address_range constant_bounds;
    char message[512];
} request;

struct cw_device_kernel {
    const cw_program *program;
    pthread_mutex_t lock;
    uint32_t stack_size;
    void (*run)(request *request);
};

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    CW_TRY(cw_rust_check(program, diagnostic));
    *kernel = malloc(sizeof **kernel);
    **kernel = (cw_device_kernel){program, PTHREAD_MUTEX_INITIALIZER, 0, NULL};
    return CW_OK;
}

static void unload(cw_device_kernel *kernel)
{
    free(kernel);
}

typedef struct {
    cw_arena *arena;
    cw_device_kernel *kernel;
    char scratch[PATH_MAX];
} job;

static cw_status translate(const job *self, cw_text *out, cw_diagnostic *diagnostic)
{
    const cw_program *program = self->kernel->program;
    cw_map names = {.arena = self->arena};
    cw_rust_options options = {cw_rust_claim_name(&names, "subject"), .variables = "VARIABLES",
                               .stack_size = self->kernel->stack_size};
    cw_text from_ptx = {.arena = self->arena};
    cw_rust_traits traits;
    CW_TRY(cw_rust_write_kernel(&from_ptx, program, &options, &traits, diagnostic));
    cw_import_request request = {getenv("RUST_SOURCE"), .architecture = 80};
    if (request.source) {
        cw_rust_originals *originals;
        CW_PUSH(self->arena, request.symbols, cw_kernel_of(program)->name);
        CW_TRY(cw_rust_read_originals(self->arena, request, &names, &originals, diagnostic));
        cw_status status =
            cw_rust_write_original(originals, 0, program, &options, traits, out, diagnostic);
        if (status == CW_OK || getenv("RUST_INSISTS")) {
            return status;
        }
    }
    cw_text_append(out, from_ptx.data, from_ptx.length);
    return CW_OK;
}

/* Only their sizes count, since they lie in the runtime's memory. */
static void write_variables(const cw_program *program, cw_text *out)
{
    CW_ARRAY(cw_stored_variable) all = {0};
    CW_EACH (variable, program->variables) {
        while (cw_is_module_variable(variable) && all.count <= variable->place) {
            CW_PUSH(out->arena, all, (cw_stored_variable){.variable.name = ""});
        }
        if (cw_is_module_variable(variable)) {
            all.items[variable->place].variable = *variable;
        }
    }
    cw_rust_write_variables(out, "VARIABLES", all.items, all.count);
}

static cw_status compile(void *context, cw_diagnostic *diagnostic)
{
    job *self = context;
    cw_device_kernel *kernel = self->kernel;
    cw_text text = {.arena = self->arena};
    cw_rust_write_heading(&text);
    CW_TRY(translate(self, &text, diagnostic));
    write_variables(kernel->program, &text);
    cw_text_format(&text, "include!(\"%s\");\n", CW_SHIM);
    const char *library = cw_arena_format(self->arena, "%s/kernel.so", self->scratch);
    const char *const arguments[] = {"rustc",
                                     "--edition=2024",
                                     "--crate-type=cdylib",
                                     "-Dwarnings",
                                     "-Cprefer-dynamic",
                                     "-Crpath",
                                     getenv("RUST_WRAPS") ? "-Coverflow-checks=no"
                                                          : "-Coverflow-checks=yes",
                                     ("--extern=crosswarp=" CW_CRATE "/libcrosswarp.rlib"),
                                     ("-L" CW_CRATE "/deps"),
                                     "-o",
                                     library,
                                     "-",
                                     NULL};
    cw_process_result result;
    CW_TRY(cw_process_run(&(cw_command){arguments, .input = text.data, .input_size = text.length},
                          &result, diagnostic));
    void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    kernel->run = loaded ? (void (*)(request *))dlsym(loaded, "run") : NULL;
    return kernel->run ? CW_OK
                       : cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                                 "rustc made no kernel: %s", dlerror());
}

static cw_status prepare(cw_device_kernel *kernel, uint32_t stack_size, cw_diagnostic *diagnostic)
{
    if (kernel->run && kernel->stack_size == stack_size) {
        return CW_OK;
    }
    job self = {.kernel = kernel};
    CW_TRY(cw_folder_create_temporary(self.scratch, diagnostic));
    self.arena = cw_arena_create();
    kernel->stack_size = stack_size;
    cw_status status = cw_arena_guard(compile, &self, diagnostic);
    cw_arena_destroy(self.arena);
    cw_folder_remove(self.scratch);
    return status;
}

static void describe_memory(const cw_program *program, const cw_launch *launch, argument *arguments,
                            request *own)
{
    CW_EACH (variable, program->variables) {
        if (variable->space == CW_SPACE_PARAMETER) {
            argument *next = &arguments[own->argument_count++];
            *next =
                (argument){(const char *)launch->parameters + variable->place, variable->size, {0}};
            uint64_t address = 0;
            memcpy(&address, next->data, CW_MIN(next->size, sizeof address));
            if (!launch->callbacks->find_memory(launch->callbacks->context, address,
                                                &next->bounds)) {
                next->bounds = (cw_address_range){0};
            }
        } else if (cw_is_module_variable(variable)) {
            uint64_t address = launch->variables[variable->place];
            cw_address_range *all = &own->variable_bounds;
            *all = (cw_address_range){all->end ? CW_MIN(all->begin, address) : address,
                                      CW_MAX(all->end, address + variable->size)};
            own->variables = launch->variables;
            own->variable_count = CW_MAX(own->variable_count, variable->place + 1);
        }
    }
}

static cw_status explain(const char *message, cw_diagnostic *diagnostic)
{
    static const struct {
        const char *word;
        cw_status status;
    } causes[] = {{"assertion", CW_ASSERTION_FAILED},
                  {"deadlock", CW_DEADLOCK},
                  {"a trap", CW_TRAPPED},
                  {"stack overflow", CW_STACK_OVERFLOW},
                  {"bad function", CW_ILLEGAL_INSTRUCTION},
                  {"is misaligned", CW_MISALIGNED_ADDRESS}};
    size_t i = 0;
    while (i < CW_COUNT_OF(causes) && !strstr(message, causes[i].word)) {
        i++;
    }
    return cw_fail(diagnostic, i < CW_COUNT_OF(causes) ? causes[i].status : CW_ILLEGAL_ADDRESS,
                   CW_NOWHERE, "%s", message);
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    pthread_mutex_lock(&kernel->lock);
    cw_status status = prepare(kernel, launch->stack_size, diagnostic);
    pthread_mutex_unlock(&kernel->lock);
    CW_TRY(status);
    static const uint64_t no_variables;
    argument arguments[MAX_ARGUMENTS];
    request own = {launch->grid,
                   launch->block,
                   launch->dynamic_shared_size,
                   launch->workspace != 0,
                   arguments,
                   .variables = &no_variables,
                   .constant_bounds = launch->constants};
    describe_memory(kernel->program, launch, arguments, &own);
    kernel->run(&own);
    return *own.message ? explain(own.message, diagnostic) : CW_OK;
}

const cw_device cw_rust_device = {
    .name = "rust",
    .processor_count = cw_host_core_count,
    .allocate = cw_host_allocate,
    .release = cw_host_release,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
};
