/* Texture instructions (ISA 9.7.10). A lookup is a call to the device library. */
#include "ptx/formats.h"
#include "ptx/texels.h"

enum { WORDS = CW_PTX_U32 | CW_PTX_S32 | CW_PTX_F32, CHANNELS = 4 };

typedef enum { BASE, LEVEL, GRADIENTS } level_mode;

typedef struct {
    const char *kind;
    cw_ptx_geometry geometry;
    cw_ptx_type coordinate_type;
    level_mode mode;
    uint32_t channel;
} lookup;

#define PASS(member, value) cw_ptx_pass_member(call, offsetof(cw_lookup, member), value)

static void pass_word(const cw_ptx_library_call *call, size_t offset, uint32_t word)
{
    cw_ptx_pass_member(call, offset, cw_constant(call->builder, CW_I32, word));
}

static void pass_axes(const cw_ptx_library_call *call, size_t offset, cw_value *const *values)
{
    for (size_t axis = 0; axis < 3; axis++) {
        cw_ptx_pass_member(call, offset + (axis * sizeof(uint32_t)), values[axis]);
    }
}

/* Passes an operand that the instruction may lack, and moves on from it if it does not. */
static void pass_vector(cw_ptx_lowering *self, const cw_ptx_library_call *call, size_t offset,
                        uint32_t count, cw_ptx_type type, uint32_t *index)
{
    cw_value *values[3];
    cw_ptx_read_axes(self, cw_ptx_operand_at(self, count ? (*index)++ : 0), 0, count, type, values);
    pass_axes(call, offset, values);
}

static void pass_level(cw_ptx_lowering *self, const cw_ptx_library_call *call,
                       const lookup *request, uint32_t *index)
{
    cw_value *level = cw_constant(self->builder, CW_F32, 0);
    if (request->mode == LEVEL) {
        level = cw_ptx_source_as(self, (*index)++, request->coordinate_type);
        level = cw_convert(self->builder, CW_OP_S_TO_FLOAT, CW_F32, level);
    }
    PASS(level, level);
    pass_word(call, offsetof(cw_lookup, has_level), request->mode != BASE);
    pass_word(call, offsetof(cw_lookup, has_gradients), request->mode == GRADIENTS);
    uint32_t count = request->mode == GRADIENTS ? request->geometry.axes : 0;
    pass_vector(self, call, offsetof(cw_lookup, gradients[0]), count, CW_PTX_F32, index);
    pass_vector(self, call, offsetof(cw_lookup, gradients[1]), count, CW_PTX_F32, index);
}

/* Offsets and a reference depth may each follow. In one dimension, only their types tell them
 * apart. */
static void pass_extras(cw_ptx_lowering *self, const cw_ptx_library_call *call, unsigned axes,
                        uint32_t index)
{
    uint32_t count = cw_ptx_operand_count(self);
    const cw_ptx_operand *next = index < count ? &self->instruction->operands.items[index] : NULL;
    bool has_offsets = next && (next->kind == CW_PTX_OPERAND_VECTOR ||
                                (axes == 1 && !(next->type & CW_PTX_FLOATS)));
    pass_vector(self, call, offsetof(cw_lookup, offsets), has_offsets ? axes : 0, CW_PTX_S32,
                &index);
    pass_word(call, offsetof(cw_lookup, compares), index < count);
    PASS(reference, index < count ? cw_ptx_source_as(self, index, CW_PTX_F32)
                                  : cw_constant(self->builder, CW_F32, 0));
}

static void write_channels(cw_ptx_lowering *self, cw_value *texel)
{
    cw_builder *builder = self->builder;
    const cw_ptx_operand *results = cw_ptx_operand_at(self, 0);
    results = results->kind == CW_PTX_OPERAND_PAIR ? results->elements.items : results;
    uint32_t per_result = cw_ptx_element_count(self->type);
    if (cw_ptx_take_vector(self) * per_result != CHANNELS ||
        results->kind != CW_PTX_OPERAND_VECTOR ||
        results->elements.count * per_result != CHANNELS) {
        cw_ptx_fail(self, CW_INVALID_PTX, "its result is a vector of four channels");
        return;
    }
    cw_value *channels[CHANNELS];
    for (size_t i = 0; i < CHANNELS; i++) {
        channels[i] = cw_load(builder, CW_SPACE_LOCAL, CW_I32,
                              cw_binary_constant(builder, CW_OP_ADD, texel, i * sizeof(uint32_t)));
        if (self->type & CW_PTX_HALVES) {
            channels[i] = cw_ptx_narrow(builder, CW_PTX_F16,
                                        cw_bitcast(builder, CW_F32, channels[i]), CW_ROUND_NEAREST);
        }
    }
    for (size_t i = 0; i < results->elements.count; i++) {
        cw_ptx_write(self, &results->elements.items[i],
                     cw_ptx_join_elements(builder, self->type, &channels[i * per_result]));
    }
    /* All texels are resident. */
    cw_ptx_second_result(self, cw_constant(builder, CW_I1, true));
}

static void look_up(cw_ptx_lowering *self, const lookup *request)
{
    char name[32];
    (void)snprintf(name, sizeof name, "cw_%s_%s", request->kind, request->geometry.name);
    cw_ptx_library_call *call = &(cw_ptx_library_call){0};
    if (!cw_ptx_begin_library_call(self, name, call)) {
        return;
    }
    cw_ptx_texel texel = cw_ptx_texel_at(self, 1, request->geometry, request->coordinate_type);
    PASS(image, texel.image);
    PASS(layer, texel.layer);
    pass_axes(call, offsetof(cw_lookup, coordinates), texel.coordinates);
    pass_word(call, offsetof(cw_lookup, channel), request->channel);
    uint32_t index = 2;
    pass_level(self, call, request, &index);
    pass_extras(self, call, request->geometry.axes, index);
    cw_ptx_end_library_call(call);
    write_channels(self, call->result);
}

static void lower_fetch(cw_ptx_lowering *self)
{
    int mode = cw_ptx_take_one_of(self, "base level grad");
    lookup request = {.kind = "filtered",
                      .geometry = cw_ptx_take_geometry(self, true),
                      .mode = (level_mode)CW_MAX(mode, BASE)};
    request.coordinate_type = cw_ptx_take_type(self, CW_PTX_S32 | CW_PTX_F32);
    if (request.coordinate_type == CW_PTX_S32) {
        request.kind = "indexed";
    } else if (request.mode != BASE) {
        request.kind = "mipmapped";
    } else if (self->type & CW_PTX_INTEGERS) {
        request.kind = "nearest";
    }
    look_up(self, &request);
}

static void lower_gather(cw_ptx_lowering *self)
{
    lookup request = {.kind = "gathered",
                      .channel = (uint32_t)cw_ptx_require_one_of(self, "r g b a")};
    request.geometry = cw_ptx_take_geometry(self, true);
    request.coordinate_type = cw_ptx_take_type(self, CW_PTX_F32);
    look_up(self, &request);
}

/* PTX numbers the modes as wrap, mirror, clamp_ogl, clamp_to_edge and clamp_to_border. */
static cw_value *renumber_mode(cw_builder *builder, cw_value *mode)
{
    enum {
        NUMBERS =
            1 << 4 * CW_ADDRESS_MIRROR | 3 << 4 * CW_ADDRESS_CLAMP | 4 << 4 * CW_ADDRESS_BORDER
    };
    cw_value *numbers = cw_binary(builder, CW_OP_SHR_U, cw_constant(builder, CW_I32, NUMBERS),
                                  cw_binary_constant(builder, CW_OP_MUL, mode, 4));
    return cw_binary_constant(builder, CW_OP_AND, numbers, 0xf);
}

static cw_value *query_sampling(cw_ptx_lowering *self, cw_value *image)
{
    enum { MODE = 3, NEVER = 6 };
    static const size_t offsets[] = {offsetof(cw_image_descriptor, has_normalised_coordinates),
                                     offsetof(cw_image_descriptor, level_count),
                                     offsetof(cw_image_descriptor, filters),
                                     offsetof(cw_image_descriptor, address_modes[0]),
                                     offsetof(cw_image_descriptor, address_modes[1]),
                                     offsetof(cw_image_descriptor, address_modes[2])};
    int query = cw_ptx_require_one_of(
        self, "normalized_coords num_mipmap_levels filter_mode addr_mode_0 addr_mode_1 addr_mode_2 "
              "num_samples force_unnormalized_coords");
    if (query >= NEVER) {
        return cw_constant(self->builder, CW_I32, 0);
    }
    cw_value *value = cw_ptx_load_member(self->builder, image, CW_I32, offsets[query]);
    return query >= MODE ? renumber_mode(self->builder, value) : value;
}

static void lower_query(cw_ptx_lowering *self)
{
    cw_value *image = cw_ptx_image_at(self, 1);
    cw_value *level = cw_ptx_take(self, "level") ? cw_ptx_source_as(self, 2, CW_PTX_S32)
                                                 : cw_constant(self->builder, CW_I32, 0);
    cw_value *answer = cw_ptx_query_image(self, image, level);
    cw_ptx_result(self, answer ? answer : query_sampling(self, image));
}

/* A sampler is never an object of its own. */
static void lower_type_test(cw_ptx_lowering *self)
{
    int kind = cw_ptx_require_one_of(self, "texref surfref samplerref");
    cw_value *is_surface =
        CW_PTX_MEMBER(self->builder, cw_ptx_source_as(self, 1, CW_PTX_U64), CW_I32, is_surface);
    cw_ptx_result(self, cw_binary_constant(self->builder, CW_OP_EQ, is_surface, (uint64_t)kind));
}

const cw_ptx_row cw_ptx_texture_instructions[] = {
    {"tex", WORDS | CW_PTX_F16 | CW_PTX_F16X2, lower_fetch, 0},
    {"tld4", WORDS, lower_gather, 0},
    {"txq", CW_PTX_B32, lower_query, 0},
    {"istypep", 0, lower_type_test, 0},
    {0},
};
