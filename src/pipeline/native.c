#include "pipeline/pipeline.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "pipeline/worker_client.h"

void cw_native_features(cw_simd_options *options)
{
#if defined(__x86_64__)
    options->has_avx2 = __builtin_cpu_supports("avx2") != 0;
#else
    options->has_avx2 = false;
#endif
}

/* Machines may share a cache, and code for one processor may not run on another. */
static void add_processor(cw_cache_key *key)
{
    unsigned long identity[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    cw_cache_key_add(key, identity, sizeof identity);
#if defined(__x86_64__)
    static const unsigned leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0xd, 0}, {0x80000001, 0}};
    for (size_t i = 0; i < CW_COUNT_OF(leaves); i++) {
        unsigned words[4] = {0};
        __get_cpuid_count(leaves[i][0], leaves[i][1], &words[0], &words[1], &words[2], &words[3]);
        /* That word of leaf 1 numbers the core that asked. */
        words[1] = leaves[i][0] == 1 ? 0 : words[1];
        cw_cache_key_add(key, words, sizeof words);
    }
#endif
}

/* Finds the binary that holds this code, and adds the state of its file. */
static int add_own_build(struct dl_phdr_info *info, size_t size, void *key)
{
    (void)size;
    uintptr_t address = (uintptr_t)&add_own_build - info->dlpi_addr;
    bool is_ours = false;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        is_ours |= address - info->dlpi_phdr[i].p_vaddr < info->dlpi_phdr[i].p_memsz;
    }
    if (is_ours) {
        cw_cache_key_add_file_state(key, info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe");
    }
    return is_ours;
}

static cw_cache_key compiler_key;

static void identify_compiler(void)
{
    char worker[PATH_MAX];
    cw_diagnostic reported_when_compiling;
    cw_find_worker(worker, &reported_when_compiling);
    cw_cache_key_add_string(&compiler_key, "native kernel");
    cw_cache_key_add_file_state(&compiler_key, worker);
    dl_iterate_phdr(add_own_build, &compiler_key);
    add_processor(&compiler_key);
}

typedef struct {
    cw_arena *arena;
    const cw_program *program;
    const cw_simd_options *options;
    bool may_compile;
    cw_text text;
} job;

static cw_status print_program(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    job *self = context;
    cw_program_print(&self->text, self->program, self->program->has_source_lines);
    return CW_OK;
}

static cw_status write_llvm(void *context, cw_diagnostic *diagnostic)
{
    job *self = context;
    self->text.length = 0;
    return cw_simd_compile(self->arena, self->program, self->options, &self->text, diagnostic);
}

static bool open_library(const char *path, cw_native_kernel *kernel)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return false;
    }
    const cw_simd_layout *layout = dlsym(library, CW_SIMD_LAYOUT_SYMBOL);
    kernel->library = library;
    kernel->entry = *(cw_simd_entry *const *)dlsym(library, CW_SIMD_ENTRY_SYMBOL);
    kernel->layout = *layout;
    return true;
}

/*
 * For when the cache is full, or on a file system that forbids execution. The descriptor stays
 * open, since the loader would take another file of the same name for this one.
 */
static bool open_from_memory(const cw_file *shared_object, cw_native_kernel *kernel)
{
    char path[PATH_MAX];
    int descriptor = memfd_create("crosswarp-kernel", MFD_CLOEXEC);
    bool opened =
        descriptor >= 0 && cw_write_all(descriptor, shared_object->data, shared_object->size) &&
        cw_path_format(path, "/proc/self/fd/%d", descriptor) && open_library(path, kernel);
    if (!opened && descriptor >= 0) {
        close(descriptor);
    }
    return opened;
}

static cw_status load(job *self, cw_native_kernel *kernel, cw_diagnostic *diagnostic)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_compiler);
    CW_TRY(cw_arena_guard(print_program, self, diagnostic));
    cw_cache_key key = compiler_key;
    cw_cache_key_add(&key, self->options, sizeof *self->options);
    cw_cache_key_add(&key, self->text.data, self->text.length);
    kernel->key = key;
    char path[PATH_MAX];
    if (cw_cache_find(key, path) && open_library(path, kernel)) {
        return CW_OK;
    }
    if (!self->may_compile) {
        return CW_NOT_FOUND;
    }

    cw_file shared_object;
    CW_TRY(cw_arena_guard(write_llvm, self, diagnostic));
    CW_TRY(cw_worker_compile(self->text.data, self->text.length, &shared_object, diagnostic));
    bool stored =
        cw_cache_store(key, shared_object.data, shared_object.size, path, diagnostic) == CW_OK;
    bool opened =
        (stored && open_library(path, kernel)) || open_from_memory(&shared_object, kernel);
    cw_file_release(&shared_object);
    if (!opened) {
        const char *reason = dlerror();
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "cannot load its code: %s",
                       reason ? reason : strerror(errno));
    }
    return CW_OK;
}

static cw_status load_in_arena(job self, cw_native_kernel *kernel, cw_diagnostic *diagnostic)
{
    self.arena = cw_arena_create();
    if (!self.arena) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    self.text.arena = self.arena;
    cw_status status = load(&self, kernel, diagnostic);
    cw_arena_destroy(self.arena);
    if (status == CW_COMPILER_FAILED) {
        cw_fail(diagnostic, status, CW_NOWHERE, "cannot compile kernel '%s': %s",
                cw_kernel_of(self.program)->name, diagnostic->message);
    }
    return status;
}

cw_status cw_native_load(const cw_program *program, const cw_simd_options *options,
                         cw_native_kernel *kernel, cw_diagnostic *diagnostic)
{
    return load_in_arena((job){.program = program, .options = options, .may_compile = true}, kernel,
                         diagnostic);
}

cw_status cw_native_load_cached(const cw_program *program, const cw_simd_options *options,
                                cw_native_kernel *kernel, cw_diagnostic *diagnostic)
{
    return load_in_arena((job){.program = program, .options = options}, kernel, diagnostic);
}

void cw_native_unload(cw_native_kernel *kernel)
{
    dlclose(kernel->library);
}
