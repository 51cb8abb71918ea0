/* Compiles each CUDA source twice: to PTX, and then for the host with that PTX inside it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/process.h"
#include "base/walk.h"
#include "ptx/ptx.h"
#include "source/stand_in.h"
#include "source/standalone/standalone.h"

typedef struct {
    cw_nvcc_job *job;
    cw_arena *arena;
    cw_clang_plan plan;
    const char *headers;
    const char *product; /* what the user will find */
    cw_text rules;       /* for make, from each compilation so far */
    unsigned file_count;
    cw_diagnostic *diagnostic;
} build;

#define ADD(self, command, ...) add_words(self, command, (const char *[]){__VA_ARGS__, NULL})

static void add_words(build *self, cw_words *command, const char *const *words)
{
    for (; *words; words++) {
        CW_PUSH(self->arena, *command, *words);
    }
}

static void add_list(build *self, cw_words *command, cw_words list)
{
    CW_EACH (word, list) {
        CW_PUSH(self->arena, *command, *word);
    }
}

static const char *new_file(build *self, const char *suffix)
{
    return cw_nvcc_scratch_file(self->job,
                                cw_arena_format(self->arena, "%u%s", self->file_count++, suffix));
}

static cw_status find_installed(build *self, const char *relative, const char **found)
{
    char path[PATH_MAX];
    CW_TRY(cw_require_installed(path, relative, self->diagnostic));
    *found = cw_arena_format(self->arena, "%s", path);
    return CW_OK;
}

static cw_status explain(const char *errors, cw_diagnostic *diagnostic)
{
    static const char *const prefixes[] = {
        "cu", "nv", "npp", "nccl", "thrust/", "mma.h", "cooperative_groups/", "crt/", "sm_"};
    const char *end = strstr(errors, "' file not found");
    const char *quote = end ? memrchr(errors, '\'', (size_t)(end - errors)) : NULL;
    for (size_t i = 0; quote && i < CW_COUNT_OF(prefixes); i++) {
        if (strncmp(quote + 1, prefixes[i], strlen(prefixes[i])) == 0) {
            return cw_fail(
                diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                "Crosswarp has no header %.*s'; if it is one of NVIDIA's, " CW_HOW_TO_GET_NVCC,
                (int)(end - quote), quote);
        }
    }
    if (strstr(errors, "reference to __global__ function")) {
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                       "clang failed; a launch from device code needs -rdc=true");
    }
    return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                   "clang failed; for code that only nvcc accepts, " CW_HOW_TO_GET_NVCC);
}

static cw_status execute(build *self, cw_words command, const char *output)
{
    add_list(self, &command, self->plan.warnings);
    ADD(self, &command, "-Qunused-arguments", "-o", output);
    CW_PUSH(self->arena, command, NULL);
    cw_process_result result;
    CW_TRY(cw_process_run(&(cw_command){.arguments = command.items, .capture_errors = true},
                          &result, self->diagnostic));
    fputs(result.errors.data, stderr);
    cw_status status = result.exit_status ? explain(result.errors.data, self->diagnostic) : CW_OK;
    cw_process_result_release(&result);
    return status;
}

/* clang would read a file of arguments for a name that starts with @. */
static const char *as_file(build *self, const char *path)
{
    return path[0] == '@' ? cw_arena_format(self->arena, "./%s", path) : path;
}

static cw_status compile(build *self, cw_words command, const char *source, const char *output)
{
    const cw_clang_plan *plan = &self->plan;
    const char *rule_path = new_file(self, ".d");
    add_list(self, &command, plan->macros);
    ADD(self, &command, "-isystem", self->headers, "-MD", "-MF", rule_path, "-MQ",
        plan->rule_target ? plan->rule_target : self->product, as_file(self, source));
    CW_TRY(execute(self, command, output));
    cw_file rule;
    CW_TRY(cw_read_into_arena(self->arena, rule_path, &rule, self->diagnostic));
    cw_text_append(&self->rules, rule.data, rule.size);
    return CW_OK;
}

static cw_words cuda_command(build *self, const char *source)
{
    cw_words command = {0};
    char full_path[PATH_MAX];
    ADD(self, &command, CW_CLANG, "-xcuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
        "-Wno-unknown-cuda-version", "-Wno-c++11-narrowing", "--cuda-feature=+ptx85", "-Xclang",
        "-target-sdk-version=12.0",
        cw_arena_format(self->arena, "--cuda-gpu-arch=%s", self->plan.architecture),
        /* The two sides name the file's static variables alike by this. */
        "-fuse-cuid=none", "-Xclang",
        cw_arena_format(self->arena, "-cuid=%s", realpath(source, full_path) ? full_path : source));
    if (self->plan.is_relocatable) {
        ADD(self, &command, "-Xclang", "-fgpu-rdc");
    }
    add_list(self, &command, self->plan.cxx);
    return command;
}

typedef enum { DEVICE_SIDE, HOST_SIDE, HOST_SIDE_WITH_MANAGED_VARIABLES } side;

static cw_words with_headers(build *self, cw_words command, side which)
{
    cw_words whole = {0};
    add_list(self, &whole, command);
    ADD(self, &whole,
        cw_arena_format(self->arena, "-D__CW_MANAGED_ALIGNMENT=%d", CW_MANAGED_ALIGNMENT),
        "-include", cw_arena_format(self->arena, "%s/cuda_runtime.h", self->headers));
    if (which == HOST_SIDE_WITH_MANAGED_VARIABLES) {
        ADD(self, &whole, "-include",
            cw_arena_format(self->arena, "%s/crosswarp/managed.h", self->headers));
    }
    return whole;
}

static cw_status compile_side(build *self, cw_words command, side which, const char *source,
                              const char *output)
{
    const char *path = new_file(self, ".cu");
    const char *rewritten = NULL;
    if (self->plan.is_relocatable) {
        cw_words preprocess = with_headers(self, command, which);
        cw_file text;
        ADD(self, &preprocess, "-E", "-w");
        CW_TRY(compile(self, preprocess, source, path));
        CW_TRY(cw_read_into_arena(self->arena, path, &text, self->diagnostic));
        rewritten = cw_rewrite_child_launches(self->arena, text.data, which == DEVICE_SIDE);
    }
    if (!rewritten) {
        return compile(self, with_headers(self, command, which), source, output);
    }
    /* clang would compile -xcuda-cpp-output for the host alone, so this is plain source again. */
    CW_TRY(cw_file_write(path, rewritten, strlen(rewritten), 0600, self->diagnostic));
    ADD(self, &command, "-undef", path);
    return execute(self, command, output);
}

typedef struct {
    const char *text;
    bool has_managed_variables;
} device_code;

static cw_status compile_for_device(build *self, const char *source, device_code *code)
{
    const char *path = new_file(self, ".ptx");
    cw_words command = cuda_command(self, source);
    cw_file ptx;
    ADD(self, &command, "--cuda-device-only", "-S", "-O3", "-fno-math-errno");
    add_list(self, &command, self->plan.device);
    CW_TRY(compile_side(self, command, DEVICE_SIDE, source, path));
    CW_TRY(cw_read_into_arena(self->arena, path, &ptx, self->diagnostic));
    const char *text =
        self->plan.is_relocatable ? cw_mend_static_names(self->arena, ptx.data) : ptx.data;
    const char *marked = cw_mark_managed_variables(self->arena, text);
    *code = (device_code){marked ? marked : text, marked != NULL};
    return CW_OK;
}

static cw_status compile_ptx(build *self, const char *source, const char *output)
{
    device_code code;
    CW_TRY(compile_for_device(self, source, &code));
    return cw_file_write(output, code.text, strlen(code.text), 0666, self->diagnostic);
}

static cw_status compile_cuda_object(build *self, const char *source, const char *output)
{
    device_code code;
    CW_TRY(compile_for_device(self, source, &code));
    unsigned architecture = strtoul(self->plan.architecture + strlen("sm_"), NULL, 10);
    cw_image image =
        cw_image_wrap(self->arena, (cw_image){source, code.text, strlen(code.text)}, architecture);
    const char *path = new_file(self, ".fatbin");
    CW_TRY(cw_file_write(path, image.data, image.size, 0600, self->diagnostic));
    cw_words command = cuda_command(self, source);
    ADD(self, &command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", path,
        "-c");
    add_list(self, &command, self->plan.host);
    side which = code.has_managed_variables ? HOST_SIDE_WITH_MANAGED_VARIABLES : HOST_SIDE;
    return compile_side(self, command, which, source, output);
}

static cw_status compile_object(build *self, const char *source, const char *output)
{
    if (self->plan.is_all_cuda || cw_path_has_suffix(source, ".cu")) {
        return compile_cuda_object(self, source, output);
    }
    cw_words command = {0};
    ADD(self, &command, CW_CLANG, "-c");
    add_list(self, &command, cw_path_has_suffix(source, ".c") ? (cw_words){0} : self->plan.cxx);
    add_list(self, &command, self->plan.host);
    return compile(self, command, source, output);
}

/* Each object built with -rdc calls a function that is named for it. See support/link.c. */
static cw_status name_parts(build *self, const char *object, cw_words *aliases)
{
    static const char prefix[] = "__cudaRegisterLinkedBinary";
    cw_file file;
    CW_TRY(cw_read_into_arena(self->arena, object, &file, self->diagnostic));
    const char *end = file.data + file.size;
    for (const char *at = file.data;
         (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix)));) {
        const char *name = at;
        while (at < end && (isalnum((unsigned char)*at) || *at == '_')) {
            at++;
        }
        ADD(self, aliases,
            cw_arena_format(self->arena, "-Wl,--defsym=%.*s=__crosswarp_add_part", (int)(at - name),
                            name));
    }
    return CW_OK;
}

static cw_status link_program(build *self)
{
    cw_words command = {0};
    cw_words aliases = {0};
    ADD(self, &command, CW_CLANG, "--driver-mode=g++");
    CW_EACH (input, self->plan.inputs) {
        const char *object = as_file(self, *input);
        if (cw_is_source_name(*input)) {
            object = new_file(self, ".o");
            CW_TRY(compile_object(self, *input, object));
        }
        CW_TRY(name_parts(self, object, &aliases));
        ADD(self, &command, object);
    }
    if (aliases.count) {
        const char *joiner = NULL;
        CW_TRY(find_installed(self, "share/crosswarp/clang/link.c", &joiner));
        ADD(self, &command, "-fPIC", "-xc", joiner);
        add_list(self, &command, aliases);
    }
    add_list(self, &command, self->plan.host);
    add_list(self, &command, self->plan.link);
    return execute(self, command, self->product);
}

static cw_status write_rules(build *self)
{
    const char *path =
        self->plan.rule_path
            ? self->plan.rule_path
            : cw_arena_format(self->arena, "%s.d", cw_without_suffix(self->arena, self->product));
    return self->plan.wants_rule
               ? cw_file_write(path, self->rules.data, self->rules.length, 0666, self->diagnostic)
               : CW_OK;
}

static cw_status compile_each(build *self, const char *chosen)
{
    bool makes_ptx = self->plan.goal == CW_MAKES_PTX;
    if (chosen && self->plan.inputs.count > 1) {
        return cw_fail(self->diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "-o names one file, and these sources would make several");
    }
    CW_EACH (input, self->plan.inputs) {
        const char *output = chosen
                                 ? chosen
                                 : cw_arena_format(self->arena, "./%s.%s",
                                                   cw_without_suffix(self->arena, basename(*input)),
                                                   makes_ptx ? "ptx" : "o");
        self->product = output;
        CW_TRY((makes_ptx ? compile_ptx : compile_object)(self, *input, output));
        CW_TRY(write_rules(self));
    }
    return CW_OK;
}

cw_status cw_build_with_clang(cw_nvcc_job *job, cw_diagnostic *diagnostic)
{
    build self = {job, job->arena, .rules = {.arena = job->arena}, .diagnostic = diagnostic};
    CW_TRY(cw_plan_for_clang(job, &self.plan, diagnostic));
    CW_TRY(find_installed(&self, "include/crosswarp/standalone", &self.headers));
    if (self.plan.inputs.count == 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE, "no file given");
    }
    const char *output = job->arguments.output ? as_file(&self, job->arguments.output) : NULL;
    if (self.plan.goal != CW_MAKES_PROGRAM) {
        return compile_each(&self, output);
    }
    self.product = output ? output : "a.out";
    CW_TRY(link_program(&self));
    return write_rules(&self);
}
