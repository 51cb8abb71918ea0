#include "unit/ptx/containers.h"

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

static void put(cw_text *out, uint64_t value, size_t size)
{
    cw_text_append(out, &value, size);
}

static void pad(cw_text *out)
{
    put(out, 0, cw_align_up(out->length, 8) - out->length);
}

static void put_entry(cw_text *out, fat_entry entry)
{
    static const uint64_t flags[] = {[PLAIN] = 0x11, [LZ4] = 0x2011, [ZSTD] = 0x8011, 0x11};
    size_t size = strlen(entry.text) + 1;
    size_t room = size * 2 + 100;
    char *payload = cw_arena_allocate(arena, room, 1);
    size_t packed = 0;
    if (entry.kind == LZ4) {
        packed = (size_t)LZ4_compress_default(entry.text, payload, (int)size, (int)room);
    } else if (entry.kind == ZSTD) {
        packed = ZSTD_compress(payload, room, entry.text, size, 1);
    } else {
        memcpy(payload, entry.text, size);
    }
    size_t payload_size = cw_align_up(packed ? packed : size, 8);
    size_t name_length = entry.source_name ? strlen(entry.source_name) : 0;
    put(out, entry.kind == MACHINE_CODE ? 2 : 1, 2);
    put(out, 0x0101, 2);
    put(out, 64 + cw_align_up(name_length, 8), 4);
    put(out, payload_size, 8);
    put(out, packed, 4);
    put(out, 0, 8); /* the options and the PTX version */
    put(out, entry.architecture, 4);
    put(out, name_length ? 64 : 0, 4);
    put(out, name_length, 4);
    put(out, flags[entry.kind], 8);
    put(out, 0, 8);
    put(out, packed ? size : 0, 8);
    cw_text_append(out, name_length ? entry.source_name : "", name_length);
    pad(out);
    cw_text_append(out, payload, payload_size);
}

cw_image fat_binary(const fat_entry *entries, size_t count)
{
    cw_text body = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        put_entry(&body, entries[i]);
    }
    cw_text out = {.arena = arena};
    put(&out, 0xba55ed50, 4);
    put(&out, 1, 2);
    put(&out, 16, 2);
    put(&out, body.length, 8);
    cw_text_append(&out, cw_text_string(&body), body.length);
    return (cw_image){"program", out.data, out.length};
}

enum { NAMES = 1, IMAGES, WRAPPERS, RELOCATIONS, SYMBOLS, SECTION_COUNT };

static cw_image join_sections(uint16_t type, Elf64_Shdr *sections, const cw_text *contents)
{
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
        .e_type = type,
        .e_machine = EM_X86_64,
        .e_shoff = sizeof header,
        .e_shentsize = sizeof *sections,
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = NAMES,
    };
    cw_text out = {.arena = arena};
    cw_text_append(&out, &header, sizeof header);
    size_t offset = sizeof header + SECTION_COUNT * sizeof *sections;
    for (int i = 0; i < SECTION_COUNT; offset += contents[i++].length) {
        sections[i].sh_offset = offset;
        sections[i].sh_size = contents[i].length;
        cw_text_append(&out, &sections[i], sizeof *sections);
    }
    for (int i = 0; i < SECTION_COUNT; i++) {
        cw_text_append(&out, cw_text_string(&contents[i]), contents[i].length);
    }
    return (cw_image){"program", out.data, out.length};
}

/* An executable holds each pointer in place. A library and an object have it in a relocation. */
cw_image host_file(uint16_t type, const char *section, const cw_image *images, size_t count)
{
    static const char names[] = "\0.nvFatBinSegment";
    uint64_t base = type == ET_REL ? 0 : 0x100000;
    Elf64_Shdr sections[SECTION_COUNT] = {
        [NAMES] = {.sh_type = SHT_STRTAB},
        [IMAGES] = {.sh_name = sizeof names,
                    .sh_type = SHT_PROGBITS,
                    .sh_flags = SHF_ALLOC,
                    .sh_addr = base},
        [WRAPPERS] = {.sh_name = 1,
                      .sh_type = SHT_PROGBITS,
                      .sh_flags = SHF_ALLOC,
                      .sh_addr = 2 * base},
        [RELOCATIONS] = {.sh_type = SHT_RELA, .sh_link = SYMBOLS, .sh_info = WRAPPERS},
        [SYMBOLS] = {.sh_type = SHT_SYMTAB},
    };
    cw_text contents[SECTION_COUNT];
    for (int i = 0; i < SECTION_COUNT; i++) {
        contents[i] = (cw_text){.arena = arena};
    }
    cw_text_append(&contents[NAMES], names, sizeof names);
    cw_text_append(&contents[NAMES], section, strlen(section) + 1);
    Elf64_Sym symbols[] = {{0}, {.st_shndx = IMAGES}};
    cw_text_append(&contents[SYMBOLS], symbols, sizeof symbols);
    for (size_t i = 0; i < count; i++) {
        uint64_t address = base + contents[IMAGES].length;
        cw_text_append(&contents[IMAGES], images[i].data, images[i].size);
        Elf64_Rela relocation = {
            .r_offset = 2 * base + contents[WRAPPERS].length + 8,
            .r_info = type == ET_REL ? ELF64_R_INFO(1, R_X86_64_64) : R_X86_64_RELATIVE,
            .r_addend = (int64_t)address,
        };
        cw_text_append(&contents[RELOCATIONS], &relocation,
                       type == ET_EXEC ? 0 : sizeof relocation);
        put(&contents[WRAPPERS], WRAPPER_MAGIC, 4);
        put(&contents[WRAPPERS], 1, 4);
        put(&contents[WRAPPERS], type == ET_EXEC ? address : 0, 8);
        put(&contents[WRAPPERS], 0, 8);
    }
    return join_sections(type, sections, contents);
}
