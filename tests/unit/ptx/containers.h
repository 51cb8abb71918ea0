/* Builds fat binaries and ELF files, field by field. */
#ifndef CW_TESTS_UNIT_PTX_CONTAINERS_H
#define CW_TESTS_UNIT_PTX_CONTAINERS_H

#include "unit/ptx/harness.h"

enum { WRAPPER_MAGIC = 0x466243b1 };

typedef enum { PLAIN, LZ4, ZSTD, MACHINE_CODE } entry_kind;

typedef struct {
    entry_kind kind;
    uint32_t architecture;
    const char *text;
    const char *source_name; /* optional */
} fat_entry;

cw_image fat_binary(const fat_entry *entries, size_t count);
#define FAT_BINARY(...) \
    fat_binary((fat_entry[]){__VA_ARGS__}, CW_COUNT_OF(((fat_entry[]){__VA_ARGS__})))

/* An ELF file of that type, such as ET_DYN, with a wrapper for each image in the named section. */
cw_image host_file(uint16_t type, const char *section, const cw_image *images, size_t count);

#endif
