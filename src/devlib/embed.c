#include "devlib/devlib.h"

__asm__(".pushsection .rodata\n"
        ".global cw_devlib_ptx\n"
        ".hidden cw_devlib_ptx\n"
        "cw_devlib_ptx:\n"
        ".incbin \"" CW_DEVLIB_FILE "\"\n"
        ".byte 0\n"
        ".popsection\n");
