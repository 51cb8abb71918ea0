/* What the instructions for textures and for surfaces share. */
#ifndef CW_PTX_TEXELS_H
#define CW_PTX_TEXELS_H

#include "devlib/images.h"
#include "ptx/state.h"

typedef struct {
    const char *name; /* without the layers */
    unsigned axes;
    bool is_layered;
} cw_ptx_geometry;

/* An operand `[image, {coordinates}]`. What the geometry lacks is zero. */
typedef struct {
    cw_value *image;
    cw_value *layer;
    cw_value *coordinates[3];
} cw_ptx_texel;

cw_ptx_geometry cw_ptx_take_geometry(cw_ptx_lowering *self, bool allows_cubes);
cw_ptx_texel cw_ptx_texel_at(cw_ptx_lowering *self, uint32_t index, cw_ptx_geometry geometry,
                             cw_ptx_type type);
/* The first `count` elements of a vector, which may have more. The rest of the three are zero. */
void cw_ptx_read_axes(cw_ptx_lowering *self, const cw_ptx_operand *vector, uint32_t skipped,
                      uint32_t count, cw_ptx_type type, cw_value *values[3]);
/* The handle in an operand `[image]`. */
cw_value *cw_ptx_image_at(cw_ptx_lowering *self, uint32_t index);

cw_value *cw_ptx_load_member(cw_builder *builder, cw_value *image, cw_type type, size_t offset);
#define CW_PTX_MEMBER(builder, image, type, member) \
    cw_ptx_load_member(builder, image, type, offsetof(cw_image_descriptor, member))

/* For `txq` and `suq`. Takes a query that both have, or else returns NULL. */
cw_value *cw_ptx_query_image(cw_ptx_lowering *self, cw_value *image, cw_value *level);

#endif
