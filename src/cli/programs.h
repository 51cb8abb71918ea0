/* The user's program, made ready to run on our runtime. */
#ifndef CW_CLI_PROGRAMS_H
#define CW_CLI_PROGRAMS_H

#include "cli/cli.h"

typedef struct {
    char path[PATH_MAX];
    char *const *arguments;
} cw_user_program;

/* Sets CROSSWARP_DEVICE, from the option if there is one. */
cw_status cw_choose_device(const char *option, cw_diagnostic *diagnostic);
/* Builds a .cu file, or finds and checks a program and sets the environment for it. */
cw_status cw_prepare_program(cw_arena *arena, const cw_options *options, cw_user_program *program,
                             cw_diagnostic *diagnostic);

#endif
