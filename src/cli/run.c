/* crosswarp run. The program replaces our process, so its status and signals are its own. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/process.h"
#include "cli/cli.h"
#include "cli/environment.h"
#include "cli/input.h"
#include "cli/linkage.h"
#include "devices/device.h"

static cw_status choose_device(const char *option, cw_diagnostic *diagnostic)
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

static cw_status run_program(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    char path[PATH_MAX];
    CW_TRY(find_program(options->file, path, diagnostic));
    cw_file file;
    CW_TRY(cw_file_map(path, &file, diagnostic));
    cw_linkage linkage = cw_find_linkage(file);
    cw_image image = {options->file, file.data, file.size};
    cw_status status = check_program(arena, image, linkage, diagnostic);
    cw_file_release(&file);
    CW_TRY(status);

    CW_TRY(cw_redirect_libraries(arena, linkage, diagnostic));
    CW_TRY(linkage == CW_LINKAGE_UNKNOWN ? cw_prepare_for_builds(arena, diagnostic) : CW_OK);
    execv(path, program_arguments(arena, options->file, options));
    return cw_fail_errno(diagnostic, "run", options->file);
}

static cw_status run_source(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    char path[PATH_MAX];
    CW_TRY(cw_source_build_cached(arena, options->file, options->nvcc_flags, path, diagnostic));
    const char *name = cw_arena_copy(arena, options->file, strlen(options->file) - strlen(".cu"));
    char *const *arguments = program_arguments(arena, name, options);

    /* Run by descriptor, so that a temporary cache can go first: nobody is left to remove it. */
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor < 0) {
        return cw_fail_errno(diagnostic, "open", path);
    }
    cw_cache_drop_temporary();
    fexecve(descriptor, arguments, environ);
    cw_status status = cw_fail_errno(diagnostic, "run the program built from", options->file);
    close(descriptor);
    return status;
}

static cw_status run(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    CW_TRY(choose_device(options->device, diagnostic));
    return cw_is_cuda_source(options->file) ? run_source(arena, options, diagnostic)
                                            : run_program(arena, options, diagnostic);
}

const cw_cli_command cw_run_command = {
    .name = "run",
    .summary = "run a .cu file or a CUDA program",
    .help = "usage: crosswarp run [--device DEVICE] [NVCC FLAGS] FILE.cu [ARGUMENTS]\n"
            "       crosswarp run [--device DEVICE] PROGRAM [ARGUMENTS]\n"
            "\n"
            "A .cu file is built once, and again when it or a file that it uses changes.\n"
            "A program must hold PTX, and be linked with -cudart=shared or to libptxrt.\n"
            "A build tool, such as make or cmake, gets the settings that give it such programs.\n"
            "What follows the file belongs to the program, and the exit status is the program's.\n"
            "\n"
            "  --device DEVICE   cpu (the default); vm, the slow reference interpreter;\n"
            "                    webgpu, for any GPU with Vulkan; hip, for one of AMD's;\n"
            "                    cuda, for one of NVIDIA's\n"
            "  NVCC FLAGS        in their form with one dash, such as -O3 -DN=4 -I include -lpng\n",
    .takes = CW_TAKES_FILE | CW_TAKES_PROGRAM_ARGUMENTS | CW_TAKES_DEVICE,
    .run = run,
};
