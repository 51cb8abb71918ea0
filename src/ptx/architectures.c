#include "ptx/architectures.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

/* From the table of compute capabilities in the CUDA programming guide. */
static const cw_architecture architectures[] = {
    {52, 48 << 10, 0, 2048, 32},       {60, 48 << 10, 0, 2048, 32},
    {61, 48 << 10, 0, 2048, 32},       {70, 96 << 10, 0, 2048, 32},
    {75, 64 << 10, 0, 1024, 16},       {80, 163 << 10, 1 << 10, 2048, 32},
    {86, 99 << 10, 1 << 10, 1536, 16}, {87, 163 << 10, 1 << 10, 1536, 16},
    {89, 99 << 10, 1 << 10, 1536, 24},
};

static bool is_called(unsigned number, const char *name)
{
    char spellings[3][16];
    (void)snprintf(spellings[0], sizeof *spellings, "%u", number);
    (void)snprintf(spellings[1], sizeof *spellings, "sm_%u", number);
    (void)snprintf(spellings[2], sizeof *spellings, "%u.%u", number / 10, number % 10);
    for (size_t i = 0; i < CW_COUNT_OF(spellings); i++) {
        if (strcmp(name, spellings[i]) == 0) {
            return true;
        }
    }
    return false;
}

cw_status cw_chosen_architecture(const cw_architecture **architecture, cw_diagnostic *diagnostic)
{
    const char *name = getenv("CROSSWARP_ARCH");
    char names[128] = "";
    for (size_t i = 0; i < CW_COUNT_OF(architectures); i++) {
        unsigned number = architectures[i].number;
        if (name && *name ? is_called(number, name) : number == CW_DEFAULT_ARCHITECTURE) {
            *architecture = &architectures[i];
            return CW_OK;
        }
        size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, " sm_%u", number);
    }
    return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                   "CROSSWARP_ARCH is '%s', but must be one of%s", name, names);
}
