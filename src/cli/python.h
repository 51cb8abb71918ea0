/* Python kernels as a command's input. */
#ifndef CW_CLI_PYTHON_H
#define CW_CLI_PYTHON_H

#include "cli/cli.h"

/* translate --to cuda and --to cpp */
cw_status cw_translate_python(cw_arena *arena, const cw_options *options,
                              cw_diagnostic *diagnostic);

/* Runs the command on a .cu file of the same name, which holds the kernels and their adjoints. */
cw_status cw_run_on_python(cw_arena *arena, cw_cli_action *action, const cw_options *options,
                           cw_diagnostic *diagnostic);

#endif
