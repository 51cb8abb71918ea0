/* The layouts that compilers embed in a host program. All are little-endian. */
#ifndef CW_PTX_IMAGE_H
#define CW_PTX_IMAGE_H

#include "ptx/ptx.h"

enum { CW_WRAPPER_MAGIC = 0x466243b1 };

typedef enum { CW_WRAPPER_PLAIN = 1, CW_WRAPPER_LINKED = 2 } cw_wrapper_version;

/* What a program passes to __cudaRegisterFatBinary. */
typedef struct {
    uint32_t magic;
    uint32_t version;
    const void *data;
    /* If linked: each object's container, then NULL. The program fills this in as it starts. */
    const void *const *objects;
} cw_wrapper;

/* Whether the image starts with those bytes, none of which is a NUL. */
bool cw_image_starts_with(cw_image image, const char *magic);

#endif
