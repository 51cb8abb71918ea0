#include <string.h>

#include "targets/amdgpu/amdgpu.h"

static const cw_amd_architecture architectures[] = {
    {"gfx900", false}, {"gfx906", true}, {"gfx908", true},  {"gfx90a", true},
    {"gfx940", true},  {"gfx942", true}, {"gfx1030", true}, {"gfx1100", true},
};

cw_status cw_find_amd_architecture(const char *name, const cw_amd_architecture **architecture,
                                   cw_diagnostic *diagnostic)
{
    char names[128] = "";
    for (size_t i = 0; i < CW_COUNT_OF(architectures); i++) {
        const char *own = architectures[i].name;
        if (strcspn(name, ":") == strlen(own) && strncmp(name, own, strlen(own)) == 0) {
            *architecture = &architectures[i];
            return CW_OK;
        }
        size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, " %s", own);
    }
    return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                   "the AMD architecture is '%s', but must be one of%s", name, names);
}
