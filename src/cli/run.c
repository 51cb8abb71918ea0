/* crosswarp run. The program replaces our process, so its status and signals are its own. */
#include <fcntl.h>
#include <unistd.h>

#include "base/cache.h"
#include "cli/programs.h"

static cw_status run(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    cw_user_program program;
    CW_TRY(cw_choose_device(options->device, diagnostic));
    CW_TRY(cw_prepare_program(arena, options, &program, diagnostic));
    if (!cw_is_cuda_source(options->file)) {
        execv(program.path, program.arguments);
        return cw_fail_errno(diagnostic, "run", options->file);
    }
    /* Run by descriptor, so that a temporary cache can go first: nobody is left to remove it. */
    int descriptor = open(program.path, O_PATH | O_CLOEXEC);
    if (descriptor < 0) {
        return cw_fail_errno(diagnostic, "open", program.path);
    }
    cw_cache_drop_temporary();
    fexecve(descriptor, program.arguments, environ);
    cw_status status = cw_fail_errno(diagnostic, "run the program built from", options->file);
    close(descriptor);
    return status;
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
            "  NVCC FLAGS        in their form with one dash, such as -O3 -DN=4 -I include -lpng\n"
            "\n" CW_COMPILER_HELP,
    .takes = CW_TAKES_FILE | CW_TAKES_PROGRAM_ARGUMENTS | CW_TAKES_DEVICE,
    .run = run,
};
