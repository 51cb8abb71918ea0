#include "corpus/runner.h"

#include <dlfcn.h>

#include "base/process.h"
#include "runtime/runtime.h"
#include "source/scratch.h"
#include "source/source.h"

/* Fewer threads than any launch has, so that the grid-stride loop goes round. */
enum { BLOCKS = 2, THREADS = 3 };

/* C cannot call a function whose parameters it learns at run time, so each gets an entry like this.
 */
typedef void entry_point(void **arguments);
static const char entry_template[] =
    "#include <utility>\n"
    "template <typename... T, std::size_t... I>\n"
    "void call(void (*kernel)(T...), void **arguments, std::index_sequence<I...>)\n"
    "{ kernel(*(T *)arguments[I]...); }\n"
    "template <typename... T> void call(void (*kernel)(T...), void **arguments)\n"
    "{ call(kernel, arguments, std::index_sequence_for<T...>{}); }\n";

typedef struct {
    cw_runner *runner;
    cw_text source;
    char folder[PATH_MAX];
} build;

static void add_code(build *self, const cw_py_routine *kernel, cw_text code)
{
    cw_text_append(&self->source, code.data, code.length);
    if (self->runner->device == CW_PY_CPU) {
        const char *symbol = cw_py_symbol(self->runner->arena, kernel, CW_PY_CPU);
        cw_text_format(&self->source,
                       "extern \"C\" void %s_entry(void **arguments) { call(%s, arguments); }\n",
                       symbol, symbol);
    }
}

static cw_status conclude(cw_error error, cw_diagnostic *diagnostic)
{
    if (error == CW_SUCCESS) {
        return CW_OK;
    }
    return cw_runtime_explain(error, diagnostic) ? diagnostic->status
                                                 : cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE,
                                                           "the vm gave CUDA error %d", error);
}

static cw_status compile(const char *const *arguments, cw_diagnostic *diagnostic)
{
    cw_process_result result;
    CW_TRY(cw_process_run(&(cw_command){.arguments = arguments}, &result, diagnostic));
    return result.exit_status == 0 ? CW_OK
                                   : cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                                             "%s could not compile the pairs", arguments[0]);
}

static cw_status build_cuda(build *self, const char *source, const char *output,
                            cw_diagnostic *diagnostic)
{
    /* nvcc's optimiser would take three times as long as all the rest. */
    const char *flags[] = {"-ptx", "-w", "-Xcicc", "-O0", "-arch=compute_80", "-o", output, source};
    cw_words words = {.items = flags, .count = CW_COUNT_OF(flags)};
    CW_TRY(cw_source_compile(self->runner->arena, words, diagnostic));
    cw_file ptx;
    CW_TRY(cw_read_into_arena(self->runner->arena, output, &ptx, diagnostic));
    CW_TRY(cw_runtime_open("vm", diagnostic));
    cw_code code = {.data = ptx.data, .size = ptx.size, .name = "the pairs' PTX"};
    return conclude(cw_module_load(code, true, (cw_module **)&self->runner->code, diagnostic),
                    diagnostic);
}

static cw_status build_cpu(build *self, const char *source, const char *output,
                           cw_diagnostic *diagnostic)
{
    CW_TRY(compile((const char *[]){CW_CLANG, "-xc++", "-std=c++17", "-w", "-shared", "-fPIC", "-o",
                                    output, source, "-lm", NULL},
                   diagnostic));
    self->runner->code = dlopen(output, RTLD_NOW | RTLD_LOCAL);
    return self->runner->code ? CW_OK
                              : cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE, "%s", dlerror());
}

static cw_status build_in_folder(void *context, cw_diagnostic *diagnostic)
{
    build *self = context;
    const char *source = cw_arena_format(self->runner->arena, "%s/pairs.cu", self->folder);
    const char *output = cw_arena_format(self->runner->arena, "%s/pairs.out", self->folder);
    CW_TRY(cw_file_write(source, self->source.data, self->source.length, 0600, diagnostic));
    return (self->runner->device == CW_PY_CUDA ? build_cuda : build_cpu)(self, source, output,
                                                                         diagnostic);
}

cw_status cw_runner_open(cw_runner *runner, const cw_pair *pairs, uint32_t count,
                         cw_diagnostic *diagnostic)
{
    build self = {.runner = runner, .source.arena = runner->arena};
    cw_text_add(&self.source, runner->device == CW_PY_CPU ? entry_template : "");
    for (const cw_pair *pair = pairs; pair < pairs + count; pair++) {
        add_code(&self, pair->kernel, pair->forward);
        if (pair->backward.length) {
            add_code(&self, pair->kernel->adjoint, pair->backward);
        }
    }
    return cw_with_scratch(self.folder, build_in_folder, &self, diagnostic);
}

/* Each array has an allocation of its own, so the vm sees any access beyond one. */
static cw_error launch_on_vm(cw_module *module, const char *symbol, cw_buffers arguments,
                             void **values, void **arrays)
{
    const void *kernel = NULL;
    cw_error error = cw_module_find_kernel(module, symbol, &kernel);
    uint32_t ready = 0;
    for (; ready < arguments.count && error == CW_SUCCESS; ready++) {
        const cw_buffer *buffer = &arguments.items[ready];
        uint64_t address = 0;
        error = buffer->is_array ? cw_memory_allocate(CW_MEMORY_MANAGED, buffer->size, 0, &address)
                                 : CW_SUCCESS;
        arrays[ready] = address ? memcpy(cw_pointer_to(address), buffer->data, buffer->size) : NULL;
    }
    cw_operation launch = {
        CW_OPERATION_KERNEL,
        .kernel = {kernel, {{BLOCKS, 1, 1}, {THREADS, 1, 1}, 0}, false, .arguments = values}};
    error = error == CW_SUCCESS ? cw_operation_submit(&launch, CW_THREAD_STREAM) : error;
    error = error == CW_SUCCESS ? cw_stream_synchronise(CW_THREAD_STREAM) : error;
    while (ready-- > 0) {
        if (arrays[ready]) {
            memcpy(arguments.items[ready].data, arrays[ready], arguments.items[ready].size);
            (void)cw_memory_free(CW_MEMORY_DEVICE, (uintptr_t)arrays[ready]);
        }
    }
    return error;
}

cw_status cw_runner_launch(const cw_runner *runner, const char *symbol, cw_buffers arguments,
                           cw_diagnostic *diagnostic)
{
    void **values = CW_NEW_ARRAY(runner->arena, void *, arguments.count);
    void **arrays = CW_NEW_ARRAY(runner->arena, void *, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++) {
        arrays[i] = arguments.items[i].data;
        values[i] = arguments.items[i].is_array ? (void *)&arrays[i] : arrays[i];
    }
    if (runner->device == CW_PY_CUDA) {
        return conclude(launch_on_vm(runner->code, symbol, arguments, values, arrays), diagnostic);
    }
    entry_point *entry =
        (entry_point *)dlsym(runner->code, cw_arena_format(runner->arena, "%s_entry", symbol));
    if (!entry) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "the code has no kernel '%s'", symbol);
    }
    entry(values);
    return CW_OK;
}

void cw_runner_close(cw_runner *runner)
{
    if (runner->device == CW_PY_CUDA) {
        (void)cw_module_unload(runner->code);
    } else {
        dlclose(runner->code);
    }
}
