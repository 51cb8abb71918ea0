/* The device library: operations that are written as device code, and that lowering calls. */
#ifndef CW_DEVLIB_H
#define CW_DEVLIB_H

/* Its PTX, which ends with a NUL. */
extern const char cw_devlib_ptx[];
/* The files of wgsl/, each with a blank line after it, and then a NUL. */
extern const char cw_devlib_wgsl[];

#endif
