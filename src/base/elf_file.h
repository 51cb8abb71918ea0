/* The sections of a 64-bit ELF file that is in memory. The file may be damaged, or no ELF file. */
#ifndef CW_BASE_ELF_FILE_H
#define CW_BASE_ELF_FILE_H

#include "base/file.h"

/* The result points into the file. Its data is NULL if there is no such section. */
cw_file cw_elf_section(cw_file file, const char *name);

#endif
