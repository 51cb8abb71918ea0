/* The environment in which `crosswarp run` starts a program. Its children inherit it. */
#ifndef CW_CLI_ENVIRONMENT_H
#define CW_CLI_ENVIRONMENT_H

#include "base/arena.h"
#include "cli/linkage.h"

/* Has the loader find our libraries in place of NVIDIA's. */
cw_status cw_redirect_libraries(cw_arena *arena, cw_linkage linkage, cw_diagnostic *diagnostic);
/* Has any nvcc that the program starts embed PTX and link to the shared runtime. */
cw_status cw_prepare_for_builds(cw_arena *arena, cw_diagnostic *diagnostic);

/* For a program that we have built with NVRTC from nvcc's toolkit. */
cw_status cw_prepare_for_nvrtc(cw_arena *arena, cw_diagnostic *diagnostic);

#endif
