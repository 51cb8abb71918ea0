#include "cli/programs.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/process.h"
#include "base/walk.h"
#include "cli/environment.h"
#include "cli/input.h"
#include "cli/linkage.h"
#include "devices/device.h"

cw_status cw_choose_device(const char *option, cw_diagnostic *diagnostic)
{
    const cw_device *device = NULL;
    if (cw_find_device(option ? option : getenv("CROSSWARP_DEVICE"), &device, diagnostic) !=
        CW_OK) {
        return CW_MISUSE(diagnostic, "%s", diagnostic->message);
    }
    /* Many programs ignore errors, and would go on to print wrong answers. */
    CW_TRY(device->gpu ? device->gpu->open(diagnostic) : CW_OK);
    if (setenv("CROSSWARP_DEVICE", device->name, true) != 0) {
        return cw_fail_errno(diagnostic, "set", "CROSSWARP_DEVICE");
    }
    return CW_OK;
}

/* Any other fault of the device code is the runtime's to report, if the program comes to use it. */
static cw_status check_for_ptx(cw_arena *arena, cw_image program, cw_diagnostic *diagnostic)
{
    cw_image_groups groups = {0};
    cw_status status = cw_images_of_file(arena, program, &groups, diagnostic);
    if (status == CW_OK) {
        status = cw_check_for_ptx(arena, groups, diagnostic);
    }
    return status == CW_NO_PTX ? status : CW_OK;
}

static cw_status check_program(cw_arena *arena, cw_image program, cw_linkage linkage,
                               cw_diagnostic *diagnostic)
{
    cw_location place = {.file = program.name};
    switch (linkage) {
    case CW_LINKAGE_STATIC_CUDA:
        return cw_fail(diagnostic, CW_UNSUPPORTED, place,
                       "the program holds NVIDIA's static CUDA runtime, which cannot be replaced; "
                       "link it again with nvcc -cudart=shared (in CMake, "
                       "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared), or build it with 'crosswarp cc'");
    case CW_LINKAGE_OLDER_CUDA:
        return cw_fail(
            diagnostic, CW_UNSUPPORTED, place,
            "the program needs a CUDA runtime other than version 12 or 13; build it again "
            "with 'crosswarp cc', or with nvcc 13 and -cudart=shared");
    case CW_LINKAGE_CROSSWARP:
    case CW_LINKAGE_CUDA: return check_for_ptx(arena, program, diagnostic);
    case CW_LINKAGE_UNKNOWN: break;
    }
    return CW_OK;
}

/* A file in the current folder comes before PATH, as it does for any other file argument. */
static cw_status find_program(const char *name, char *path, cw_diagnostic *diagnostic)
{
    bool is_here = cw_path_format(path, "%s%s", strchr(name, '/') ? "" : "./", name);
    char found[PATH_MAX];
    if (is_here && cw_find_program(path, found)) {
        return CW_OK;
    }
    char stand_in[PATH_MAX];
    if (strcmp(name, "nvidia-smi") == 0 &&
        cw_install_path(stand_in, sizeof stand_in, "libexec/crosswarp/nvidia-smi")) {
        name = stand_in;
    }
    if (cw_find_program(name, path)) {
        return CW_OK;
    }
    if (access(name, F_OK) != 0) {
        return cw_fail_errno(diagnostic, "run", name);
    }
    return cw_fail(diagnostic, CW_INVALID_IMAGE, (cw_location){.file = name},
                   "this is neither a .cu file nor an executable program");
}

static char *const *program_arguments(cw_arena *arena, const char *name, const cw_options *options)
{
    cw_words arguments = {0};
    CW_PUSH(arena, arguments, name);
    CW_EACH (argument, options->program_arguments) {
        CW_PUSH(arena, arguments, *argument);
    }
    CW_PUSH(arena, arguments, NULL);
    return (char *const *)arguments.items;
}

cw_status cw_prepare_program(cw_arena *arena, const cw_options *options, cw_user_program *program,
                             cw_diagnostic *diagnostic)
{
    if (cw_is_cuda_source(options->file)) {
        program->arguments =
            program_arguments(arena, cw_without_suffix(arena, options->file), options);
        CW_TRY(cw_source_build_cached(arena, options->file, options->nvcc_flags, program->path,
                                      diagnostic));
        CW_EACH (flag, options->nvcc_flags) {
            if (strstr(*flag, "nvrtc")) {
                return cw_prepare_for_nvrtc(arena, diagnostic);
            }
        }
        return CW_OK;
    }
    program->arguments = program_arguments(arena, options->file, options);
    CW_TRY(find_program(options->file, program->path, diagnostic));
    cw_file file;
    CW_TRY(cw_file_map(program->path, &file, diagnostic));
    cw_linkage linkage = cw_find_linkage(file);
    cw_image image = {options->file, file.data, file.size};
    cw_status status = check_program(arena, image, linkage, diagnostic);
    cw_file_release(&file);
    CW_TRY(status);

    CW_TRY(cw_redirect_libraries(arena, linkage, diagnostic));
    return linkage == CW_LINKAGE_UNKNOWN ? cw_prepare_for_builds(arena, diagnostic) : CW_OK;
}
