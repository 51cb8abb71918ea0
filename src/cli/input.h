/* The device code of any file that a command may be given. */
#ifndef CW_CLI_INPUT_H
#define CW_CLI_INPUT_H

#include "cli/cli.h"
#include "ptx/ptx.h"

/* A module, and the PTX of each image that was linked to make it. */
typedef struct {
    const cw_ptx_module *module;
    cw_image_list images;
    unsigned architecture;
} cw_input_module;

typedef cw_status cw_module_visitor(const cw_input_module *input, void *context,
                                    cw_diagnostic *diagnostic);

/* The one that --arch names, or else the device's. */
cw_status cw_input_architecture(const cw_options *options, unsigned *architecture,
                                cw_diagnostic *diagnostic);

/*
 * Visits each module of the options' file that has PTX. The file is CUDA source, PTX, a fat binary
 * or an ELF file. Fails if it has no such module.
 */
cw_status cw_visit_modules(cw_arena *arena, const cw_options *options, cw_module_visitor *visit,
                           void *context, cw_diagnostic *diagnostic);

/* Fails with CW_NO_PTX if there is device code and none of it is PTX. */
cw_status cw_check_for_ptx(cw_arena *arena, cw_image_groups groups, cw_diagnostic *diagnostic);

#endif
