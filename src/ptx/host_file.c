/* Finds the device code in a host program, library or object, without loading it. */
#include <elf.h>
#include <stddef.h>
#include <string.h>

#include "ptx/image.h"

typedef struct {
    cw_arena *arena;
    cw_image file;
    cw_image_groups *groups;
    Elf64_Ehdr header;
    CW_ARRAY(Elf64_Shdr) sections;
    cw_image names; /* of the sections */
} host_file;

/* The part of the file, or an empty image if it does not lie within the file. */
static cw_image slice(cw_image whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset) {
        return (cw_image){whole.name, whole.data, 0};
    }
    return (cw_image){whole.name, (const char *)whole.data + offset, size};
}

static bool read_at(cw_image whole, uint64_t offset, void *out, size_t size)
{
    cw_image part = slice(whole, offset, size);
    memcpy(out, part.data, part.size);
    return part.size == size;
}

static cw_image contents_of(const host_file *self, const Elf64_Shdr *section)
{
    return slice(self->file, section->sh_offset,
                 section->sh_type == SHT_NOBITS ? 0 : section->sh_size);
}

static const Elf64_Shdr *section_at(const host_file *self, uint64_t index)
{
    static const Elf64_Shdr none = {0};
    return index < self->sections.count ? &self->sections.items[index] : &none;
}

static bool is_named(const host_file *self, const Elf64_Shdr *section, const char *name)
{
    cw_image found = slice(self->names, section->sh_name, strlen(name) + 1);
    return found.size && memcmp(found.data, name, found.size) == 0;
}

static bool read_sections(host_file *self)
{
    const Elf64_Ehdr *header = &self->header;
    Elf64_Shdr section;
    if (!header->e_shoff || !read_at(self->file, header->e_shoff, &section, sizeof section)) {
        return false;
    }
    /* Numbers too large for the file's header are kept in the first section's. */
    uint64_t count = header->e_shnum ? header->e_shnum : section.sh_size;
    uint32_t names = header->e_shstrndx == SHN_XINDEX ? section.sh_link : header->e_shstrndx;
    for (uint64_t i = 0; i < count; i++) {
        if (!read_at(self->file, header->e_shoff + i * sizeof section, &section, sizeof section)) {
            return false;
        }
        CW_PUSH(self->arena, self->sections, section);
    }
    self->names = contents_of(self, section_at(self, names));
    return self->names.size > 0;
}

/* A place in the file. An object's sections all have address 0, so an address is not enough. */
typedef struct {
    const Elf64_Shdr *section;
    uint64_t offset;
} place;

static place place_of_address(const host_file *self, uint64_t address)
{
    CW_EACH (section, self->sections) {
        if ((section->sh_flags & SHF_ALLOC) && section->sh_type != SHT_NOBITS &&
            address - section->sh_addr < section->sh_size) {
            return (place){section, address - section->sh_addr};
        }
    }
    return (place){section_at(self, UINT64_MAX), 0};
}

static place target_of(const host_file *self, const Elf64_Shdr *table, Elf64_Rela relocation)
{
    Elf64_Sym symbol = {0};
    read_at(contents_of(self, section_at(self, table->sh_link)),
            ELF64_R_SYM(relocation.r_info) * sizeof symbol, &symbol, sizeof symbol);
    uint64_t value = symbol.st_value + (uint64_t)relocation.r_addend;
    return self->header.e_type == ET_REL ? (place){section_at(self, symbol.st_shndx), value}
                                         : place_of_address(self, value);
}

/* By offset in the section. A pointer with no relocation holds its target's address already. */
static cw_map find_relocations(const host_file *self, const Elf64_Shdr *wrappers)
{
    cw_map targets = {.arena = self->arena};
    CW_EACH (table, self->sections) {
        if (table->sh_type != SHT_RELA ||
            (self->header.e_type == ET_REL && section_at(self, table->sh_info) != wrappers)) {
            continue;
        }
        cw_image entries = contents_of(self, table);
        Elf64_Rela entry;
        for (size_t at = 0; read_at(entries, at, &entry, sizeof entry); at += sizeof entry) {
            uint64_t offset = entry.r_offset - wrappers->sh_addr;
            if (offset < wrappers->sh_size) {
                place target = target_of(self, table, entry);
                void *copy = cw_arena_copy(self->arena, &target, sizeof target);
                *cw_map_slot(&targets, &offset, sizeof offset) = copy;
            }
        }
    }
    return targets;
}

static cw_status fail_damaged(const host_file *self, const char *cause, cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_INVALID_IMAGE, (cw_location){.file = self->file.name},
                   "cannot read this ELF file: %s", cause);
}

static void add_lone_image(host_file *self, cw_image image)
{
    cw_image_list group = {0};
    CW_PUSH(self->arena, group, image);
    CW_PUSH(self->arena, *self->groups, group);
}

static cw_status follow_wrappers(host_file *self, const Elf64_Shdr *section,
                                 cw_diagnostic *diagnostic)
{
    cw_map targets = find_relocations(self, section);
    cw_image wrappers = contents_of(self, section);
    if (wrappers.size != section->sh_size) {
        return fail_damaged(self, "its fat binary wrappers are cut short", diagnostic);
    }
    cw_image_list linked = {0};
    cw_wrapper wrapper;
    for (size_t at = 0; read_at(wrappers, at, &wrapper, sizeof wrapper); at += sizeof(uint64_t)) {
        /* A linked wrapper lists nothing until the program runs, but its objects have their own. */
        if (wrapper.magic != CW_WRAPPER_MAGIC || wrapper.version != CW_WRAPPER_PLAIN) {
            continue;
        }
        uint64_t pointer = at + offsetof(cw_wrapper, data);
        const place *relocated = cw_map_get(&targets, &pointer, sizeof pointer);
        place target = relocated ? *relocated : place_of_address(self, (uintptr_t)wrapper.data);
        cw_image rest = contents_of(self, target.section);
        cw_image image = slice(rest, target.offset, rest.size - target.offset);
        if (image.size == 0) {
            return fail_damaged(self, "a fat binary's wrapper points at nothing", diagnostic);
        }
        if (is_named(self, target.section, "__nv_relfatbin")) {
            CW_PUSH(self->arena, linked, image);
        } else {
            add_lone_image(self, image);
        }
    }
    if (linked.count) {
        CW_PUSH(self->arena, *self->groups, linked);
    }
    return CW_OK;
}

static cw_status find_images(void *context, cw_diagnostic *diagnostic)
{
    host_file *self = context;
    const Elf64_Ehdr *header = &self->header;
    bool is_elf = cw_image_starts_with(self->file, ELFMAG);
    if (is_elf && !read_at(self->file, 0, &self->header, sizeof *header)) {
        return fail_damaged(self, "its header is cut short", diagnostic);
    }
    if (!is_elf || header->e_machine == EM_CUDA) {
        add_lone_image(self, self->file);
        return CW_OK;
    }
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB) {
        return fail_damaged(self, "it is not 64-bit and little-endian", diagnostic);
    }
    if (!read_sections(self)) {
        return fail_damaged(self, "its table of sections is missing or cut short", diagnostic);
    }
    CW_EACH (section, self->sections) {
        if (is_named(self, section, ".nvFatBinSegment")) {
            return follow_wrappers(self, section, diagnostic);
        }
    }
    return CW_OK;
}

cw_status cw_images_of_file(cw_arena *arena, cw_image file, cw_image_groups *groups,
                            cw_diagnostic *diagnostic)
{
    *groups = (cw_image_groups){0};
    host_file self = {.arena = arena, .file = file, .groups = groups};
    return cw_arena_guard(find_images, &self, diagnostic);
}
