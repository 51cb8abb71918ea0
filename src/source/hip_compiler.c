/* From HIP source to a code object, by way of clang. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "source/recipes.h"
#include "source/scratch.h"

static bool holds(const char *folder, const char *relative)
{
    char path[PATH_MAX];
    return folder && *folder && cw_path_format(path, "%s/%s", folder, relative) &&
           access(path, F_OK) == 0;
}

static bool find_bitcode(const char *root, char *bitcode)
{
    const char *chosen = getenv("HIP_DEVICE_LIB_PATH");
    if (holds(chosen, "ocml.bc")) {
        return cw_path_format(bitcode, "%s", chosen);
    }
    static const char *const places[] = {"amdgcn/bitcode", "lib/amdgcn/bitcode",
                                         "lib/x86_64-linux-gnu/amdgcn/bitcode",
                                         "lib/llvm-19/lib/clang/19/amdgcn/bitcode"};
    for (size_t i = 0; i < CW_COUNT_OF(places); i++) {
        if (cw_path_format(bitcode, "%s/%s", root, places[i]) && holds(bitcode, "ocml.bc")) {
            return true;
        }
    }
    return false;
}

cw_status cw_find_hip(char *root, char *bitcode, cw_diagnostic *diagnostic)
{
    const char *const roots[] = {getenv("HIP_PATH"), getenv("ROCM_PATH"), (CW_DEPS_DIR "/hip"),
                                 "/opt/rocm", "/usr"};
    for (size_t i = 0; i < CW_COUNT_OF(roots); i++) {
        if (!holds(roots[i], "include/hip/hip_runtime.h") ||
            !cw_path_format(root, "%s", roots[i])) {
            continue;
        }
        return find_bitcode(root, bitcode) ? CW_OK
                                           : cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                                                     "the HIP in '%s' has no device libraries; set "
                                                     "HIP_DEVICE_LIB_PATH to the folder of ocml.bc",
                                                     root);
    }
    return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                   "cannot find HIP's headers; run './dev hip' in Crosswarp's checkout to install "
                   "them, or set ROCM_PATH to a ROCm installation");
}

typedef struct {
    cw_arena *arena;
    cw_words words;
    cw_recipe recipe;
    char scratch[PATH_MAX];
} job;

static void add(job *self, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        CW_PUSH(self->arena, self->words, words[i]);
    }
}

static cw_status build(void *context, cw_diagnostic *diagnostic)
{
    job *self = context;
    const char *rule = cw_arena_format(self->arena, "%s/headers.d", self->scratch);
    const char *object = cw_arena_format(self->arena, "%s/object", self->scratch);
    const char *const words[] = {"-MD", "-MF", rule, "-o", object, NULL};
    add(self, words, CW_COUNT_OF(words));
    cw_process_result result;
    CW_TRY(cw_process_run(&(cw_command){.arguments = self->words.items}, &result, diagnostic));
    if (result.exit_status != 0) {
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "clang failed with status %d",
                       result.exit_status);
    }
    CW_TRY(cw_recipe_add_rule(&self->recipe, rule, self->scratch, diagnostic));
    return cw_recipe_store(&self->recipe, object, diagnostic);
}

cw_status cw_hip_to_code_object(cw_arena *arena, const char *source, const char *architecture,
                                bool fast_math, cw_words flags, cw_file *object,
                                cw_diagnostic *diagnostic)
{
    char root[PATH_MAX];
    char bitcode[PATH_MAX];
    CW_TRY(cw_find_hip(root, bitcode, diagnostic));
    const char *const usual[] = {
        CW_CLANG,
        "-xhip",
        "-std=c++17",
        "-O3",
        "--cuda-device-only",
        "--no-gpu-bundle-output",
        cw_arena_format(arena, "--offload-arch=%s", architecture),
        cw_arena_format(arena, "--rocm-path=%s", root),
        cw_arena_format(arena, "--rocm-device-lib-path=%s", bitcode),
        /* Else another HIP in the system's folders would come first. */
        cw_arena_format(arena, "-isystem%s/include", root),
    };
    /* What nvcc's -use_fast_math does. Infinities and NaNs keep their meaning. */
    static const char *const fast[] = {"-fgpu-flush-denormals-to-zero",
                                       "-fgpu-approx-transcendentals", "-freciprocal-math",
                                       "-fapprox-func", "-munsafe-fp-atomics"};
    job self = {.arena = arena};
    add(&self, usual, CW_COUNT_OF(usual) - (strcmp(root, "/usr") == 0));
    add(&self, fast, fast_math ? CW_COUNT_OF(fast) : 0);
    add(&self, flags.items, flags.count);
    CW_PUSH(arena, self.words, source[0] == '/' ? source : cw_arena_format(arena, "./%s", source));

    self.recipe = cw_recipe_begin(arena, CW_CLANG, self.words);
    cw_recipe_add_file(&self.recipe, source);
    CW_TRY(cw_recipe_find(&self.recipe) ? CW_OK
                                        : cw_with_scratch(self.scratch, build, &self, diagnostic));
    return cw_recipe_read(&self.recipe, object, diagnostic);
}
