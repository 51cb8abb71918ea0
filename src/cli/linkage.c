#include "cli/linkage.h"

#include <string.h>

#include "base/elf_file.h"

static bool mentions(cw_file section, const char *text)
{
    return section.data && memmem(section.data, section.size, text, strlen(text));
}

cw_linkage cw_find_linkage(cw_file program)
{
    /* The names of the libraries and symbols that it imports. Stripping leaves these. */
    cw_file imports = cw_elf_section(program, ".dynstr");
    if (mentions(imports, "libptxrt.so")) {
        return CW_LINKAGE_CROSSWARP;
    }
    if (mentions(imports, "libcudart.so.13") || mentions(imports, "libcudart.so.12")) {
        return CW_LINKAGE_CUDA;
    }
    if (mentions(imports, "libcudart.so.1")) {
        return CW_LINKAGE_OLDER_CUDA;
    }
    if (!cw_elf_section(program, ".nvFatBinSegment").data ||
        mentions(imports, "__cudaRegisterFatBinary")) {
        return CW_LINKAGE_UNKNOWN;
    }
    /* It registers device code with a runtime inside itself. Ours shows by the variable it reads.
     */
    return mentions(cw_elf_section(program, ".rodata"), "CROSSWARP_DEVICE")
               ? CW_LINKAGE_CROSSWARP
               : CW_LINKAGE_STATIC_CUDA;
}
