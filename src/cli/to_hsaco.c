/* crosswarp translate --to hsaco. What is up to date comes from the cache, and is not written
 * again. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/elf_file.h"
#include "base/walk.h"
#include "cli/batch.h"
#include "cli/embed.h"
#include "cli/input.h"
#include "cli/translate.h"
#include "pipeline/code_objects.h"

enum { STACK_SIZE = 1024 }; /* CUDA's default */

typedef struct {
    const char *path;
    const char *name;   /* within the folder that was given */
    const char *module; /* that, without its suffix */
    uint64_t size;
    bool has_no_ptx; /* nvcc failed */
    uint64_t kernel_count;
    bool has_changed;
    cw_text failures; /* the architectures */
} source;

typedef struct {
    cw_arena *arena;
    const cw_options *options;
    CW_ARRAY(const cw_amd_architecture *) architectures;
    CW_ARRAY(source) sources;
    CW_ARRAY(source *) queue; /* for the step at hand, the largest first */
    const char *folder;       /* NULL if the output is one file */
    const cw_embedding *embedding;
    uint32_t finished;
} translation;

/* One code object */

static bool is_hip(const source *input)
{
    return cw_path_has_suffix(input->path, ".hip");
}

static cw_options options_for(const translation *self, const source *input)
{
    cw_options options = {.file = input->path};
    CW_EACH (flag, self->options->nvcc_flags) {
        CW_PUSH(self->arena, options.nvcc_flags, *flag);
    }
    if (!is_hip(input)) {
        /* clang allows this, so both routes take the same sources. */
        CW_PUSH(self->arena, options.nvcc_flags, "-expt-relaxed-constexpr");
        if (self->options->fast_math) {
            CW_PUSH(self->arena, options.nvcc_flags, "-use_fast_math");
        }
    }
    return options;
}

typedef struct {
    cw_arena *arena;
    cw_cache_key key;
    cw_amdgpu_module *module;
} compilation;

static cw_status add_to_key(const cw_input_module *input, void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    compilation *self = context;
    cw_cache_key_add(&self->key, &input->architecture, sizeof input->architecture);
    CW_EACH (image, input->images) {
        cw_cache_key_add(&self->key, image->data, image->size);
    }
    return CW_OK;
}

static cw_status add_to_module(const cw_input_module *input, void *context,
                               cw_diagnostic *diagnostic)
{
    const compilation *self = context;
    return cw_amdgpu_add_ptx(self->arena, self->module, input->module, diagnostic);
}

static cw_status compile(const translation *self, const source *input,
                         const cw_amd_architecture *architecture, cw_file *object,
                         cw_diagnostic *diagnostic)
{
    cw_options options = options_for(self, input);
    bool fast_math = self->options->fast_math;
    if (is_hip(input)) {
        return cw_hip_to_code_object(self->arena, input->path, architecture->name, fast_math,
                                     options.nvcc_flags, object, diagnostic);
    }
    cw_amdgpu_options settings = {
        .architecture = architecture, .stack_size = STACK_SIZE, .fast_math = fast_math};
    compilation job = {self->arena, cw_code_object_key(&settings),
                       cw_amdgpu_begin(self->arena, &settings)};
    cw_cache_key_add_file_state(&job.key, "/proc/self/exe");
    CW_TRY(cw_visit_modules(self->arena, &options, add_to_key, &job, diagnostic));
    if (cw_cache_read(job.key, object)) {
        return CW_OK;
    }
    CW_TRY(cw_visit_modules(self->arena, &options, add_to_module, &job, diagnostic));
    return cw_code_object_build(cw_amdgpu_finish(job.module), &settings, job.key, object,
                                diagnostic);
}

/* Each has a descriptor among the exported symbols. */
static uint64_t count_kernels(cw_file object)
{
    cw_file names = cw_elf_section(object, ".dynstr");
    uint64_t count = 0;
    for (size_t at = 0; at + sizeof ".kd" <= names.size; at++) {
        count += memcmp(names.data + at, ".kd", sizeof ".kd") == 0;
    }
    return count;
}

/* The two steps */

static cw_status make_ptx(void *context, uint32_t job, uint64_t *size, cw_diagnostic *diagnostic)
{
    const translation *self = context;
    cw_options options = options_for(self, self->queue.items[job]);
    cw_file ptx;
    CW_TRY(cw_source_to_ptx(self->arena, options.file, options.nvcc_flags, &ptx, diagnostic));
    *size = ptx.size;
    cw_file_release(&ptx);
    return CW_OK;
}

static void show_progress(translation *self, uint32_t total, const source *input,
                          const char *product, const cw_diagnostic *failure)
{
    fprintf(stderr, "[%u/%u] %s: %s%s\n", ++self->finished, total, input->name, product,
            failure ? " failed" : "");
    if (failure) {
        cw_diagnostic_print(failure, stderr);
    }
}

static void finish_ptx(void *context, uint32_t job, uint64_t size, const cw_diagnostic *failure)
{
    translation *self = context;
    source *input = self->queue.items[job];
    input->size = size;
    input->has_no_ptx = failure != NULL;
    show_progress(self, self->queue.count, input, "PTX", failure);
}

/* The answer is twice the number of kernels, plus one if the output changed. */
static cw_status make_object(void *context, uint32_t job, uint64_t *answer,
                             cw_diagnostic *diagnostic)
{
    const translation *self = context;
    const source *input = self->queue.items[job / self->architectures.count];
    const cw_amd_architecture *architecture =
        self->architectures.items[job % self->architectures.count];
    const char *path = self->folder ? cw_arena_format(self->arena, "%s/%s.%s.hsaco", self->folder,
                                                      input->module, architecture->name)
                                    : self->options->output;
    cw_file object;
    CW_TRY(compile(self, input, architecture, &object, diagnostic));
    bool changed = false;
    cw_status status = self->folder || !self->embedding
                           ? cw_update_file(self->arena, path, object, &changed, diagnostic)
                           : CW_OK;
    *answer = (2 * count_kernels(object)) + changed;
    cw_file_release(&object);
    return status;
}

static void finish_object(void *context, uint32_t job, uint64_t answer,
                          const cw_diagnostic *failure)
{
    translation *self = context;
    source *input = self->queue.items[job / self->architectures.count];
    const char *architecture = self->architectures.items[job % self->architectures.count]->name;
    if (failure) {
        cw_text_format(&input->failures, " %s", architecture);
    } else {
        input->kernel_count = answer / 2;
        input->has_changed |= answer % 2;
    }
    show_progress(self, self->queue.count * self->architectures.count, input, architecture,
                  failure);
}

static int largest_first(const void *a, const void *b)
{
    uint64_t sizes[] = {(*(source *const *)a)->size, (*(source *const *)b)->size};
    return (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

static cw_status run_step(translation *self, bool makes_ptx, cw_diagnostic *diagnostic)
{
    self->queue.count = self->finished = 0;
    CW_EACH (input, self->sources) {
        if (makes_ptx ? cw_is_cuda_source(input->path) : !input->has_no_ptx) {
            CW_PUSH(self->arena, self->queue, input);
        }
    }
    if (self->queue.count) {
        qsort((void *)self->queue.items, self->queue.count, sizeof *self->queue.items,
              largest_first);
    }
    cw_batch batch = makes_ptx ? (cw_batch){self->queue.count, self, make_ptx, finish_ptx, NULL}
                               : (cw_batch){self->queue.count * self->architectures.count, self,
                                            make_object, finish_object, NULL};
    return cw_run_batch(&batch, diagnostic);
}

/* The results */

static cw_status embed(const translation *self, cw_diagnostic *diagnostic)
{
    cw_arena *arena = self->arena;
    CW_ARRAY(cw_embedded) objects = {0};
    CW_EACH (input, self->sources) {
        CW_EACH (architecture, self->architectures) {
            cw_file object;
            CW_TRY(compile(self, input, *architecture, &object, diagnostic));
            cw_file copy = {.data = cw_arena_copy(arena, object.data, object.size),
                            .size = object.size};
            cw_file_release(&object);
            CW_PUSH(arena, objects, (cw_embedded){input->module, (*architecture)->name, copy});
        }
    }
    const char *path =
        self->folder ? cw_arena_format(arena, "%s/kernels%s", self->folder, self->embedding->suffix)
                     : self->options->output;
    cw_text text = {.arena = arena};
    self->embedding->write(&text, cw_without_suffix(arena, basename(path)), objects.items,
                           objects.count);
    bool changed = false;
    CW_TRY(cw_update_file(arena, path, (cw_file){.data = text.data, .size = text.length}, &changed,
                          diagnostic));
    CW_EACH (input, self->sources) {
        input->has_changed |= changed && !self->folder;
    }
    return CW_OK;
}

static bool has_failed(const source *input)
{
    return input->has_no_ptx || input->failures.length;
}

static void print_table(const translation *self)
{
    int width = (int)strlen("file");
    CW_EACH (input, self->sources) {
        width = CW_MAX(width, (int)strlen(input->name));
    }
    printf("%-*s  kernels  status\n", width, "file");
    CW_EACH (input, self->sources) {
        const char *success = input->has_changed ? "built" : "up to date";
        printf("%-*s  %7ju  %s%s%s\n", width, input->name, (uintmax_t)input->kernel_count,
               has_failed(input) ? "failed" : success, input->failures.length ? " for" : "",
               cw_text_string(&input->failures));
    }
}

/* The command line */

static cw_status add_source(translation *self, const char *path, const char *name,
                            cw_diagnostic *diagnostic)
{
    struct stat about;
    if (stat(path, &about) != 0) {
        return cw_fail_errno(diagnostic, "read", path);
    }
    const char *module = cw_without_suffix(self->arena, name);
    CW_EACH (other, self->sources) {
        if (strcmp(other->module, module) == 0) {
            return CW_MISUSE(diagnostic, "'%s' and '%s' would have the same output", other->path,
                             path);
        }
    }
    CW_PUSH(self->arena, self->sources,
            (source){.path = path,
                     .name = name,
                     .module = module,
                     .size = about.st_size,
                     .failures.arena = self->arena});
    return CW_OK;
}

static cw_status find_sources(translation *self, cw_diagnostic *diagnostic)
{
    const char *given = self->options->file;
    if (!cw_is_folder(given)) {
        return add_source(self, given, basename(given), diagnostic);
    }
    static const char *const suffixes[] = {".cu", ".hip", ".ptx", ".fatbin"};
    cw_paths names = {0};
    CW_TRY(cw_list_files(self->arena, given, NULL, &names, diagnostic));
    CW_EACH (name, names) {
        for (size_t i = 0; i < CW_COUNT_OF(suffixes); i++) {
            if (cw_path_has_suffix(*name, suffixes[i])) {
                CW_TRY(add_source(self, cw_arena_format(self->arena, "%s/%s", given, *name), *name,
                                  diagnostic));
            }
        }
    }
    return self->sources.count ? CW_OK
                               : cw_fail(diagnostic, CW_NOT_FOUND, (cw_location){.file = given},
                                         "the folder holds no .cu, .hip, .ptx or .fatbin file");
}

static cw_status add_architecture(translation *self, const char *name, cw_diagnostic *diagnostic)
{
    const cw_amd_architecture *architecture = NULL;
    CW_TRY(cw_find_amd_architecture(name, &architecture, diagnostic));
    CW_EACH (known, self->architectures) {
        if (*known == architecture) {
            return CW_OK;
        }
    }
    CW_PUSH(self->arena, self->architectures, architecture);
    return CW_OK;
}

static cw_status read_options(translation *self, cw_diagnostic *diagnostic)
{
    const cw_options *options = self->options;
    CW_EACH (name, options->architectures) {
        CW_TRY(add_architecture(self, *name, diagnostic));
    }
    CW_TRY(self->architectures.count
               ? CW_OK
               : add_architecture(self, CW_DEFAULT_AMD_ARCHITECTURE, diagnostic));
    self->embedding = options->embed ? cw_find_embedding(options->embed) : NULL;
    if (options->embed && !self->embedding) {
        return CW_MISUSE(diagnostic, "--embed is '%s', but must be c or rust", options->embed);
    }
    if (cw_output_is_stdout(options)) {
        return CW_MISUSE(diagnostic, "-o must say where the code objects go");
    }
    bool is_one = self->architectures.count == 1 && !cw_is_folder(options->file);
    bool is_file =
        self->embedding ? cw_path_has_suffix(options->output, self->embedding->suffix) : is_one;
    if (is_file && !cw_output_is_folder(options)) {
        return CW_OK;
    }
    self->folder = options->output;
    return cw_path_has_suffix(self->folder, ".hsaco") && !cw_is_folder(self->folder)
               ? CW_MISUSE(diagnostic, "there will be several files, so -o must name a folder")
               : CW_OK;
}

cw_status cw_translate_to_hsaco(cw_arena *arena, const cw_options *options,
                                cw_diagnostic *diagnostic)
{
    translation self = {.arena = arena, .options = options};
    CW_TRY(read_options(&self, diagnostic));
    CW_TRY(find_sources(&self, diagnostic));
    CW_TRY(run_step(&self, true, diagnostic));
    CW_TRY(run_step(&self, false, diagnostic));
    uint32_t failed = 0;
    CW_EACH (input, self.sources) {
        failed += has_failed(input);
    }
    CW_TRY(self.embedding && !failed ? embed(&self, diagnostic) : CW_OK);
    print_table(&self);
    return failed ? cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "%u of %u files failed",
                            failed, self.sources.count)
                  : CW_OK;
}
