#include "ptx/texels.h"

cw_ptx_geometry cw_ptx_take_geometry(cw_ptx_lowering *self, bool allows_cubes)
{
    static const cw_ptx_geometry geometries[] = {
        {"1d", 1, false}, {"2d", 2, false},   {"3d", 3, false}, {"1d", 1, true},
        {"2d", 2, true},  {"cube", 3, false}, {"cube", 3, true}};
    return geometries[cw_ptx_require_one_of(self, allows_cubes ? "1d 2d 3d a1d a2d cube acube"
                                                               : "1d 2d 3d a1d a2d")];
}

void cw_ptx_read_axes(cw_ptx_lowering *self, const cw_ptx_operand *vector, uint32_t skipped,
                      uint32_t count, cw_ptx_type type, cw_value *values[3])
{
    bool is_vector = vector->kind == CW_PTX_OPERAND_VECTOR;
    const cw_ptx_operand *elements = is_vector ? vector->elements.items : vector;
    if ((is_vector ? vector->elements.count : 1) < skipped + count) {
        cw_ptx_fail_at(self, vector, CW_INVALID_PTX, "expected a vector of at least %u elements",
                       skipped + count);
        count = 0;
    }
    for (uint32_t i = 0; i < 3; i++) {
        values[i] = i < count ? cw_ptx_read(self, &elements[skipped + i], type)
                              : cw_constant(self->builder, cw_ptx_ir_type(type), 0);
    }
}

cw_ptx_texel cw_ptx_texel_at(cw_ptx_lowering *self, uint32_t index, cw_ptx_geometry geometry,
                             cw_ptx_type type)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    const cw_ptx_operand *image = operand;
    const cw_ptx_operand *coordinates = operand;
    if (operand->kind != CW_PTX_OPERAND_TEXEL) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX,
                       "expected an image and coordinates in brackets");
    } else if (operand->elements.count > 2) {
        cw_ptx_fail_at(self, operand, CW_UNSUPPORTED, "separate samplers are not implemented");
    } else {
        image = &operand->elements.items[0];
        coordinates = &operand->elements.items[1];
    }
    cw_ptx_texel texel = {.image = cw_ptx_read(self, image, CW_PTX_U64)};
    cw_value *layers[3];
    cw_ptx_read_axes(self, coordinates, 0, geometry.is_layered, CW_PTX_U32, layers);
    cw_ptx_read_axes(self, coordinates, geometry.is_layered, geometry.axes, type,
                     texel.coordinates);
    texel.layer = layers[0];
    return texel;
}

cw_value *cw_ptx_image_at(cw_ptx_lowering *self, uint32_t index)
{
    return cw_ptx_address_at(self, index, CW_SPACE_GLOBAL).value;
}

cw_value *cw_ptx_load_member(cw_builder *builder, cw_value *image, cw_type type, size_t offset)
{
    return cw_load(builder, CW_SPACE_GLOBAL, type,
                   cw_binary_constant(builder, CW_OP_ADD, image, offset));
}

cw_value *cw_ptx_query_image(cw_ptx_lowering *self, cw_value *image, cw_value *level)
{
    cw_builder *builder = self->builder;
    int axis = cw_ptx_take_one_of(self, "width height depth");
    if (axis >= 0) {
        level = cw_binary_constant(builder, CW_OP_MIN_U, level, CW_MAX_IMAGE_LEVELS - 1);
        level = cw_binary_constant(builder, CW_OP_MUL, level, sizeof(cw_image_level));
        image = cw_binary(builder, CW_OP_ADD, image, cw_resize(builder, CW_I64, level, false));
        return cw_ptx_load_member(builder, image, CW_I32,
                                  offsetof(cw_image_descriptor, levels[0].sizes) +
                                      ((size_t)axis * sizeof(uint32_t)));
    }
    if (cw_ptx_take_one_of(self, "channel_data_type channel_order") >= 0) {
        cw_ptx_fail(self, CW_UNSUPPORTED, "this query is OpenCL's, and is not implemented");
    }
    return cw_ptx_take(self, "array_size") ? CW_PTX_MEMBER(builder, image, CW_I32, layer_count)
                                           : NULL;
}
