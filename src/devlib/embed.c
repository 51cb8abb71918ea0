#include "devlib/devlib.h"

#define BEGIN(name) ".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n"
#define END ".byte 0\n.popsection\n"
#define WGSL(stem) ".incbin \"" CW_WGSL_FOLDER "/" stem ".wgsl\"\n.byte 10\n"

__asm__(BEGIN(cw_devlib_ptx) ".incbin \"" CW_DEVLIB_FILE "\"\n" END);

__asm__(BEGIN(cw_devlib_wgsl) WGSL("basics") WGSL("longs") WGSL("reals") WGSL("singles")
            WGSL("doubles") WGSL("floats") WGSL("memory") WGSL("textures") WGSL("services")
                WGSL("warps") WGSL("meetings") END);
