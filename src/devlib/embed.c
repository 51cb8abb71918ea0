#include "base/embed.h"

#define WGSL(stem) CW_CONTENTS_OF(CW_WGSL_FOLDER "/" stem ".wgsl") ".byte 10\n"

CW_EMBED(cw_devlib_ptx, CW_DEVLIB_FILE);
CW_EMBED_PARTS(cw_devlib_wgsl, WGSL("basics") WGSL("longs") WGSL("reals") WGSL("singles")
                                   WGSL("doubles") WGSL("floats") WGSL("memory") WGSL("textures")
                                       WGSL("services") WGSL("warps") WGSL("meetings"));
