/* crosswarp cc */
#include "cli/cli.h"

static cw_status compile(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    if (options->nvcc_flags.count == 0) {
        return CW_MISUSE(diagnostic, "no file given");
    }
    return cw_source_compile(arena, options->nvcc_flags, diagnostic);
}

const cw_cli_command cw_cc_command = {
    .name = "cc",
    .summary = "build a program that runs as it is, with nvcc's flags",
    .help = "usage: crosswarp cc [NVCC FLAGS] FILE... -o PROGRAM\n"
            "\n"
            "Compiles so that the program holds PTX and is linked to Crosswarp's runtime.\n"
            "It stands in for nvcc in a build: -c, -rdc=true and several files all work.\n"
            "Flags that would leave out the PTX or bring in NVIDIA's runtime are overridden.\n"
            "\n"
            "The program uses the cpu device, or the one that CROSSWARP_DEVICE names.\n"
            "\n" CW_COMPILER_HELP,
    .takes = CW_TAKES_NVCC_ARGUMENTS,
    .run = compile,
};
