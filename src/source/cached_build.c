/* nvcc's products that are kept in the cache. */
#include <unistd.h>

#include "source/nvcc.h"
#include "source/recipes.h"

typedef struct {
    bool links;
    cw_recipe recipe;
} build_request;

static cw_status build_and_store(cw_nvcc_job *job, void *context, cw_diagnostic *diagnostic)
{
    build_request *build = context;
    const char *headers = cw_nvcc_scratch_file(job, "headers.d");
    const char *libraries = cw_nvcc_scratch_file(job, "libraries.d");
    job->arguments.output = cw_nvcc_scratch_file(job, "product");
    cw_nvcc_add(job, "-MD");
    cw_nvcc_add(job, "-MF");
    cw_nvcc_add(job, headers);
    if (build->links) {
        cw_nvcc_add_linker_flag(job, "--dependency-file", libraries);
    }
    CW_TRY(cw_nvcc_run(job, diagnostic));
    if (build->links && access(libraries, F_OK) != 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "with these flags nvcc links no program; use 'crosswarp cc'");
    }
    CW_TRY(cw_recipe_add_rule(&build->recipe, headers, job->scratch, diagnostic));
    CW_TRY(build->links ? cw_recipe_add_rule(&build->recipe, libraries, job->scratch, diagnostic)
                        : CW_OK);
    return cw_recipe_store(&build->recipe, job->arguments.output, diagnostic);
}

static cw_status find_or_build(cw_nvcc_job *job, const char *source, build_request *build,
                               cw_diagnostic *diagnostic)
{
    build->recipe = cw_recipe_begin(job->arena, job->compiler, job->arguments.words);
    cw_recipe_add_file(&build->recipe, source);
    return cw_recipe_find(&build->recipe)
               ? CW_OK
               : cw_nvcc_with_scratch(job, build_and_store, build, diagnostic);
}

cw_status cw_source_build_cached(cw_arena *arena, const char *source, cw_words flags, char *program,
                                 cw_diagnostic *diagnostic)
{
    cw_nvcc_job job;
    build_request build = {.links = true};
    CW_TRY(cw_nvcc_prepare(&job, arena, source, flags, diagnostic));
    CW_TRY(cw_nvcc_add_runtime(&job, diagnostic));
    CW_TRY(find_or_build(&job, source, &build, diagnostic));
    cw_path_format(program, "%s", build.recipe.path);
    return CW_OK;
}

cw_status cw_source_to_ptx(cw_arena *arena, const char *source, cw_words flags, cw_file *ptx,
                           cw_diagnostic *diagnostic)
{
    cw_nvcc_job job;
    build_request build = {.links = false};
    CW_TRY(cw_nvcc_prepare(&job, arena, source, flags, diagnostic));
    cw_nvcc_add(&job, "-ptx");
    CW_TRY(find_or_build(&job, source, &build, diagnostic));
    return cw_recipe_read(&build.recipe, ptx, diagnostic);
}
