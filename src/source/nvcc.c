#include "source/nvcc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/process.h"
#include "source/scratch.h"
#include "source/stand_in.h"
#include "source/standalone/standalone.h"

cw_status cw_find_nvcc(char *path, cw_diagnostic *diagnostic)
{
    const char *home = getenv("CUDA_HOME");
    char in_home[PATH_MAX];
    /* .deps has an nvcc only where the user's own was absent or unsuitable, so it precedes PATH. */
    if ((home && cw_path_format(in_home, "%s/bin/nvcc", home) && cw_find_program(in_home, path)) ||
        cw_find_program(CW_DEPS_DIR "/cuda/bin/nvcc", path) || cw_find_program("nvcc", path) ||
        cw_find_program("/usr/local/cuda/bin/nvcc", path)) {
        return CW_OK;
    }
    return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "cannot find nvcc; " CW_HOW_TO_GET_NVCC);
}

cw_status cw_find_compiler(char *path, bool *is_clang, cw_diagnostic *diagnostic)
{
    const char *chosen = getenv("CROSSWARP_COMPILER");
    chosen = chosen ? chosen : "";
    if (strcmp(chosen, "nvcc") == 0) {
        *is_clang = false;
        return cw_find_nvcc(path, diagnostic);
    }
    if (*chosen && strcmp(chosen, "clang") != 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "there is no compiler '%s'; choose nvcc or clang", chosen);
    }
    *is_clang = *chosen || cw_find_nvcc(path, diagnostic) != CW_OK;
    if (*is_clang && !cw_find_program(CW_CLANG, path)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "cannot find '" CW_CLANG "'; install the version of clang that it names");
    }
    return CW_OK;
}

cw_status cw_nvcc_prepare(cw_nvcc_job *job, cw_arena *arena, const char *source, cw_words flags,
                          cw_diagnostic *diagnostic)
{
    *job = (cw_nvcc_job){.arena = arena};
    CW_TRY(cw_nvcc_parse(arena, flags, &job->arguments, diagnostic));
    if (source) {
        CW_PUSH(arena, job->arguments.inputs, job->arguments.words.count);
        cw_nvcc_add(job, source[0] == '-' ? cw_arena_format(arena, "./%s", source) : source);
    }
    CW_EACH (index, job->arguments.inputs) {
        const char *input = job->arguments.words.items[*index];
        if (cw_is_source_name(input) && access(input, R_OK) != 0) {
            return cw_fail_errno(diagnostic, "read", input);
        }
    }
    cw_nvcc_add(job, job->arguments.architecture);
    return cw_find_compiler(job->compiler, &job->uses_clang, diagnostic);
}

void cw_nvcc_add(cw_nvcc_job *job, const char *word)
{
    CW_PUSH(job->arena, job->arguments.words, word);
}

void cw_nvcc_add_linker_flag(cw_nvcc_job *job, const char *flag, const char *value)
{
    /* Without the quotes, nvcc would split the value at spaces and commas. */
    cw_nvcc_add(job, "-Xlinker");
    cw_nvcc_add(job, cw_arena_format(job->arena, "\"%s=%s\"", flag, value));
}

cw_status cw_nvcc_add_runtime(cw_nvcc_job *job, cw_diagnostic *diagnostic)
{
    char library[PATH_MAX];
    CW_TRY(cw_require_installed(library, "lib/libptxrt.so", diagnostic));
    const char *folder = cw_arena_copy(job->arena, library, strrchr(library, '/') - library);
    /*
     * -cudart=none would also switch off the device link that -rdc needs. So nvcc asks for its
     * shared runtime after ours, and what it finds under that name is ours too.
     */
    const char *folders[] = {folder, cw_arena_format(job->arena, "%s/crosswarp", folder)};
    for (size_t i = 0; i < CW_COUNT_OF(folders); i++) {
        cw_nvcc_add(job, cw_arena_format(job->arena, "-L\"%s\"", folders[i]));
        cw_nvcc_add_linker_flag(job, "-rpath", folders[i]);
    }
    cw_nvcc_add(job, "-lptxrt");
    cw_nvcc_add(job, "-cudart=shared");
    return CW_OK;
}

typedef struct {
    cw_nvcc_job *job;
    cw_nvcc_work *work;
    void *context;
} guarded_work;

static cw_status call_work(void *context, cw_diagnostic *diagnostic)
{
    guarded_work *guarded = context;
    return guarded->work(guarded->job, guarded->context, diagnostic);
}

cw_status cw_nvcc_with_scratch(cw_nvcc_job *job, cw_nvcc_work *work, void *context,
                               cw_diagnostic *diagnostic)
{
    return cw_with_scratch(job->scratch, call_work, &(guarded_work){job, work, context},
                           diagnostic);
}

const char *cw_nvcc_scratch_file(cw_nvcc_job *job, const char *name)
{
    return cw_arena_format(job->arena, "%s/%s", job->scratch, name);
}

/* A backslash before the character is how a user of nvcc already says -rpath=\$ORIGIN. */
static cw_status check_not_expanded(const char *word, cw_diagnostic *diagnostic)
{
    for (const char *at = word; *at; at++) {
        if (at[0] == '\\' && at[1]) {
            at++;
        } else if (*at == '$' || *at == '`') {
            return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                           "nvcc would let a shell expand the %c in '%s'; put a backslash before "
                           "it, or use another name",
                           *at, word);
        }
    }
    return CW_OK;
}

static cw_status execute(cw_nvcc_job *job, cw_diagnostic *diagnostic)
{
    cw_words command = {0};
    CW_PUSH(job->arena, command, job->compiler);
    CW_EACH (word, job->arguments.words) {
        CW_TRY(check_not_expanded(*word, diagnostic));
        CW_PUSH(job->arena, command, *word);
    }
    CW_PUSH(job->arena, command, NULL);

    cw_process_result result;
    CW_TRY(cw_process_run(&(cw_command){.arguments = command.items}, &result, diagnostic));
    if (result.exit_status != 0) {
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "nvcc failed with status %d",
                       result.exit_status);
    }
    return CW_OK;
}

cw_status cw_nvcc_run(cw_nvcc_job *job, cw_diagnostic *diagnostic)
{
    if (job->uses_clang) {
        return cw_build_with_clang(job, diagnostic);
    }
    CW_TRY(cw_stand_in_for_sources(job, diagnostic));
    const char *output = job->arguments.output;
    if (!output) {
        return execute(job, diagnostic);
    }
    const char *written = cw_is_plain_name(output) ? output : cw_nvcc_scratch_file(job, "output");
    cw_nvcc_add(job, "-o");
    cw_nvcc_add(job, written);
    CW_TRY(execute(job, diagnostic));
    return written == output ? CW_OK : cw_copy_product(written, output, diagnostic);
}
