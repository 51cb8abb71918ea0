#include "base/elf_file.h"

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

cw_file cw_elf_section(cw_file file, const char *name)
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
