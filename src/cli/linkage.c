#include "cli/linkage.h"

#include <elf.h>
#include <string.h>

static cw_file slice(cw_file file, uint64_t offset, uint64_t size)
{
    bool inside = offset <= file.size && size <= file.size - offset;
    return inside ? (cw_file){.data = file.data + offset, .size = size} : (cw_file){0};
}

static bool read_at(cw_file file, uint64_t offset, void *value, size_t size)
{
    cw_file bytes = slice(file, offset, size);
    return bytes.data && memcpy(value, bytes.data, size);
}

static bool read_section_header(cw_file file, const Elf64_Ehdr *header, unsigned index,
                                Elf64_Shdr *section)
{
    return index < header->e_shnum &&
           read_at(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

/* The result's data is NULL if there is no such section. */
static cw_file find_section(cw_file file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!read_at(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !read_section_header(file, &header, header.e_shstrndx, &section)) {
        return (cw_file){0};
    }
    cw_file names = slice(file, section.sh_offset, section.sh_size);
    for (unsigned i = 0; names.data && read_section_header(file, &header, i, &section); i++) {
        cw_file candidate = slice(names, section.sh_name, strlen(name) + 1);
        if (candidate.data && memcmp(candidate.data, name, candidate.size) == 0) {
            return slice(file, section.sh_offset, section.sh_size);
        }
    }
    return (cw_file){0};
}

static bool mentions(cw_file section, const char *text)
{
    return section.data && memmem(section.data, section.size, text, strlen(text));
}

cw_linkage cw_find_linkage(cw_file program)
{
    /* The names of the libraries and symbols that it imports. Stripping leaves these. */
    cw_file imports = find_section(program, ".dynstr");
    if (mentions(imports, "libptxrt.so")) {
        return CW_LINKAGE_CROSSWARP;
    }
    if (mentions(imports, "libcudart.so.13") || mentions(imports, "libcudart.so.12")) {
        return CW_LINKAGE_CUDA;
    }
    if (mentions(imports, "libcudart.so.1")) {
        return CW_LINKAGE_OLDER_CUDA;
    }
    if (!find_section(program, ".nvFatBinSegment").data ||
        mentions(imports, "__cudaRegisterFatBinary")) {
        return CW_LINKAGE_UNKNOWN;
    }
    /* It registers device code with a runtime inside itself. Ours shows by the variable it reads.
     */
    return mentions(find_section(program, ".rodata"), "CROSSWARP_DEVICE") ? CW_LINKAGE_CROSSWARP
                                                                          : CW_LINKAGE_STATIC_CUDA;
}
