/* Runs clang on CUDA source, with the toolkit's headers. */
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/process.h"
#include "base/walk.h"
#include "source/import/importer.h"

/* One that may change what the source means, and that clang does not get, ends the import. */
static cw_status add_flags(cw_arena *arena, cw_words flags, cw_words *words,
                           cw_diagnostic *diagnostic)
{
    static const char *const shared[] = {"-D", "-U", "-I", "-std=", "-isystem", "-include"};
    static const char *const harmless[] = {
        "-O",
        "-g",
        "-G",
        "-w",
        "-arch",
        "-lineinfo",
        "-expt-",
        "-extended-lambda",
        "-rdc",
        "-fmad",
        "-use_fast_math",
        "-Xptxas",
        "-maxrregcount",
        "-diag-suppress",
    };
    for (uint32_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (cw_nvcc_flag_takes_value(flag) && i + 1 < flags.count) {
            flag = cw_arena_format(arena, strcmp(flag, "-std") == 0 ? "%s=%s" : "%s%s", flag,
                                   flags.items[++i]);
        }
        bool is_known = false;
        for (size_t k = 0; k < CW_COUNT_OF(shared) && !strchr(flag, ','); k++) {
            if (cw_starts_with(flag, shared[k])) {
                CW_PUSH(arena, *words, flag);
                is_known = true;
            }
        }
        for (size_t k = 0; k < CW_COUNT_OF(harmless); k++) {
            is_known |= cw_starts_with(flag + (flag[1] == '-'), harmless[k]);
        }
        if (!is_known) {
            return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE, "clang cannot be given '%s'",
                           flag);
        }
    }
    return CW_OK;
}

static cw_status find_toolkit(cw_importer *self, cw_diagnostic *diagnostic)
{
    char nvcc[PATH_MAX];
    char real[PATH_MAX];
    bool is_clang = false;
    CW_TRY(cw_find_compiler(nvcc, &is_clang, diagnostic));
    if (is_clang) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                       "following the source needs nvcc's headers");
    }
    const char *const places[] = {nvcc, realpath(nvcc, real)};
    for (size_t i = 0; i < CW_COUNT_OF(places) && places[i]; i++) {
        self->toolkit = cw_folder_of(self->arena, cw_folder_of(self->arena, places[i]));
        if (cw_is_regular_file(cw_arena_format(self->arena, "%s/include/cuda.h", self->toolkit))) {
            return CW_OK;
        }
    }
    return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE, "there are no headers beside '%s'",
                   nvcc);
}

static cw_status explain(const char *errors, cw_diagnostic *diagnostic)
{
    const char *first = strstr(errors, "error: ");
    while (first && first > errors && first[-1] != '\n') {
        first--;
    }
    first = first ? first : errors;
    return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE, "clang says: %.*s",
                   (int)strcspn(first, "\n"), first);
}

cw_status cw_run_clang(cw_importer *self, cw_file *bitcode, cw_diagnostic *diagnostic)
{
    cw_arena *arena = self->arena;
    const char *source = self->request->source;
    char stubs[PATH_MAX];
    (void)cw_install_path(stubs, sizeof stubs, "share/crosswarp/clang");
    CW_TRY(find_toolkit(self, diagnostic));
    const char *const usual[] = {
        CW_CLANG, "-xcuda", "-std=c++17", "-w", "--cuda-device-only", "-nocudalib",
        cw_arena_format(arena, "--cuda-path=%s", self->toolkit),
        cw_arena_format(arena, "--cuda-gpu-arch=sm_%u", self->request->architecture),
        cw_arena_format(arena, "-isystem%s/include/cccl", self->toolkit),
        cw_arena_format(arena, "-idirafter%s", stubs),
        cw_arena_format(arena, "-include%s/prelude.cuh", stubs),
        /* Else a toolkit that is newer than clang counts as very old. */
        "--cuda-feature=+ptx80", "-Xclang", "-target-sdk-version=12.0",
        /* Any pass would merge variables and lose their types. */
        "-O0", "-Xclang", "-disable-llvm-passes", "-ffp-contract=off", "-g", "-fstandalone-debug",
        "-fdebug-compilation-dir=/", "-fno-discard-value-names", "-Xclang", "-mconstructor-aliases",
        "-emit-llvm", "-c", "-o", "-"};
    cw_words words = {0};
    for (size_t i = 0; i < CW_COUNT_OF(usual); i++) {
        CW_PUSH(arena, words, usual[i]);
    }
    CW_TRY(add_flags(arena, self->request->flags, &words, diagnostic));
    CW_PUSH(arena, words, strchr("-@", *source) ? cw_arena_format(arena, "./%s", source) : source);
    CW_PUSH(arena, words, NULL);
    cw_process_result result;
    CW_TRY(
        cw_process_run(&(cw_command){words.items, .capture_output = true, .capture_errors = true},
                       &result, diagnostic));
    cw_status status = result.exit_status == 0 ? CW_OK : explain(result.errors.data, diagnostic);
    *bitcode = result.output;
    cw_file_release(&result.errors);
    return status;
}
