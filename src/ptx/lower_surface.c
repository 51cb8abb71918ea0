/* Surface instructions (ISA 9.7.11). */
#include "ptx/texels.h"

typedef enum { TRAP, CLAMP, ZERO } boundary;

typedef struct {
    cw_value *image;
    cw_value *address; /* of the nearest place that there is; with .trap, null if that is another */
    cw_value *is_inside;
    boundary mode;
} target;

/* `size` is that of the access, or NULL for a whole texel. With `scales`, x counts those. */
static target locate(cw_ptx_lowering *self, uint32_t index, cw_value *size, bool scales)
{
    cw_builder *builder = self->builder;
    cw_ptx_geometry geometry = cw_ptx_take_geometry(self, false);
    cw_ptx_texel texel = cw_ptx_texel_at(self, index, geometry, CW_PTX_S32);
    int mode = cw_ptx_take_one_of(self, "trap clamp zero");
    cw_value *image = texel.image;
    cw_value *bits = CW_PTX_MEMBER(builder, image, CW_I32, channel_bits);
    cw_value *channels = CW_PTX_MEMBER(builder, image, CW_I32, channels);
    cw_value *texel_size =
        cw_binary(builder, CW_OP_MUL, cw_binary_constant(builder, CW_OP_SHR_U, bits, 3), channels);
    size = size ? size : texel_size;

    cw_value *places[3] = {texel.coordinates[0], texel.coordinates[1],
                           geometry.is_layered ? texel.layer : texel.coordinates[2]};
    places[0] = scales ? cw_binary(builder, CW_OP_MUL, places[0], size) : places[0];
    cw_value *pitches[3] = {cw_constant(builder, CW_I64, 1)};
    pitches[1] = cw_resize(builder, CW_I64,
                           CW_PTX_MEMBER(builder, image, CW_I32, levels[0].row_pitch), false);
    pitches[2] = CW_PTX_MEMBER(builder, image, CW_I64, levels[0].slice_pitch);
    target found = {image, CW_PTX_MEMBER(builder, image, CW_I64, levels[0].address),
                    cw_constant(builder, CW_I1, true), (boundary)CW_MAX(mode, TRAP)};
    for (size_t axis = 0; axis < 3; axis++) {
        cw_value *length = cw_ptx_load_member(builder, image, CW_I32,
                                              offsetof(cw_image_descriptor, levels[0].sizes) +
                                                  (axis * sizeof(uint32_t)));
        cw_value *last = axis ? cw_binary_constant(builder, CW_OP_SUB, length, 1)
                              : cw_binary(builder, CW_OP_SUB,
                                          cw_binary(builder, CW_OP_MUL, length, texel_size), size);
        cw_value *nearest = cw_binary_constant(
            builder, CW_OP_MAX_S, cw_binary(builder, CW_OP_MIN_S, places[axis], last), 0);
        found.is_inside = cw_binary(builder, CW_OP_AND, found.is_inside,
                                    cw_binary(builder, CW_OP_EQ, nearest, places[axis]));
        cw_value *offset = cw_binary(builder, CW_OP_MUL, cw_resize(builder, CW_I64, nearest, false),
                                     pitches[axis]);
        found.address = cw_binary(builder, CW_OP_ADD, found.address, offset);
    }
    /* A GPU reports the trap as an illegal address. */
    if (found.mode == TRAP) {
        found.address =
            cw_select(builder, found.is_inside, found.address, cw_constant(builder, CW_I64, 0));
    }
    return found;
}

/* What follows, up to end_write(), is skipped if `.zero` drops it. */
static cw_block *begin_write(cw_ptx_lowering *self, const target *place)
{
    cw_block *write = cw_add_block(self->function->ir);
    cw_block *after = cw_add_block(self->function->ir);
    cw_branch(self->builder, place->is_inside, write, place->mode == ZERO ? after : write);
    self->builder->block = write;
    return after;
}

static void end_write(cw_ptx_lowering *self, cw_block *after)
{
    cw_jump(self->builder, after);
    self->builder->block = after;
}

static cw_value *size_of_elements(cw_ptx_lowering *self, uint32_t count)
{
    return cw_constant(self->builder, CW_I32, count * cw_ptx_type_bits(self->type) / 8);
}

static cw_value *element_address(cw_ptx_lowering *self, const target *place, uint32_t index)
{
    return cw_binary_constant(self->builder, CW_OP_ADD, place->address,
                              index * cw_ptx_type_bits(self->type) / 8);
}

static uint32_t take_count(cw_ptx_lowering *self)
{
    self->allows_wider_registers = true;
    return 1U << (cw_ptx_take_one_of(self, "v2 v4") + 1);
}

static void lower_load(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_ptx_require_one_of(self, "b");
    cw_ptx_take_one_of(self, "ca cg cs cv");
    uint32_t count = take_count(self);
    target place = locate(self, 1, size_of_elements(self, count), false);
    const cw_ptx_operand *results = cw_ptx_elements(self, 0, count);
    for (uint32_t i = 0; results && i < count; i++) {
        cw_value *value = cw_load(builder, CW_SPACE_GLOBAL, cw_ptx_ir_type(self->type),
                                  element_address(self, &place, i));
        if (place.mode == ZERO) {
            value =
                cw_select(builder, place.is_inside, value, cw_constant(builder, value->type, 0));
        }
        cw_ptx_write(self, &results[i], value);
    }
}

static void store_formatted(cw_ptx_lowering *self, const target *place,
                            const cw_ptx_operand *values, uint32_t count)
{
    cw_ptx_library_call call;
    if (!cw_ptx_begin_library_call(self, "cw_write_texel", &call)) {
        return;
    }
    cw_ptx_pass_member(&call, offsetof(cw_texel_store, image), place->image);
    cw_ptx_pass_member(&call, offsetof(cw_texel_store, address), place->address);
    for (size_t i = 0; i < CW_MAX_COMPONENTS; i++) {
        cw_value *value = i < count ? cw_ptx_read(self, &values[i], CW_PTX_B32)
                                    : cw_constant(self->builder, CW_I32, 0);
        cw_ptx_pass_member(&call, offsetof(cw_texel_store, texel) + (i * sizeof(uint32_t)), value);
    }
    cw_ptx_end_library_call(&call);
}

static void lower_store(cw_ptx_lowering *self)
{
    bool is_formatted = cw_ptx_require_one_of(self, "b p");
    cw_ptx_take_one_of(self, "wb cg cs wt");
    uint32_t count = take_count(self);
    target place =
        locate(self, 0, is_formatted ? NULL : size_of_elements(self, count), is_formatted);
    const cw_ptx_operand *values = cw_ptx_elements(self, 1, count);
    cw_block *after = begin_write(self, &place);
    if (values && is_formatted) {
        store_formatted(self, &place, values, count);
    }
    for (uint32_t i = 0; values && !is_formatted && i < count; i++) {
        cw_value *value = cw_ptx_read(self, &values[i], self->type);
        cw_store(self->builder, CW_SPACE_GLOBAL, element_address(self, &place, i), value);
    }
    end_write(self, after);
}

static void reduce(cw_ptx_lowering *self, const target *place, cw_combine combine, cw_value *value)
{
    cw_attributes attributes = {
        .space = CW_SPACE_GLOBAL, .order = CW_ORDER_RELAXED, .combine = combine};
    cw_build(self->builder, CW_OP_ATOMIC, value->type, attributes, 2,
             (cw_value *[]){place->address, value});
}

static void lower_reduction(cw_ptx_lowering *self)
{
    static const cw_combine combines[][2] = {{CW_COMBINE_ADD, CW_COMBINE_ADD},
                                             {CW_COMBINE_MIN_U, CW_COMBINE_MIN_S},
                                             {CW_COMBINE_MAX_U, CW_COMBINE_MAX_S},
                                             {CW_COMBINE_AND, CW_COMBINE_AND},
                                             {CW_COMBINE_OR, CW_COMBINE_OR}};
    cw_builder *builder = self->builder;
    bool is_formatted = cw_ptx_require_one_of(self, "b p");
    const cw_combine *by_sign = combines[cw_ptx_require_one_of(self, "add min max and or")];
    target place = locate(self, 0, size_of_elements(self, 1), is_formatted);
    cw_value *value = cw_ptx_source(self, 1);
    cw_block *after = begin_write(self, &place);
    if (is_formatted) {
        cw_block *sides[2] = {cw_add_block(self->function->ir), cw_add_block(self->function->ir)};
        cw_value *is_signed = CW_PTX_MEMBER(builder, place.image, CW_I32, is_signed);
        cw_branch(builder, cw_binary_constant(builder, CW_OP_NE, is_signed, 0), sides[1], sides[0]);
        builder->block = sides[1];
        reduce(self, &place, by_sign[1], value);
        cw_jump(builder, after);
        builder->block = sides[0];
    }
    reduce(self, &place, by_sign[!is_formatted && cw_ptx_is_signed(self->type)], value);
    end_write(self, after);
}

static void lower_query(cw_ptx_lowering *self)
{
    cw_value *zero = cw_constant(self->builder, CW_I32, 0);
    cw_value *answer = cw_ptx_query_image(self, cw_ptx_image_at(self, 1), zero);
    if (!answer) {
        /* A surface is always an array, whose layout is not the program's to know. */
        cw_ptx_require_one_of(self, "memory_layout");
    }
    cw_ptx_result(self, answer ? answer : zero);
}

const cw_ptx_row cw_ptx_surface_instructions[] = {
    {"suld", CW_PTX_B8 | CW_PTX_BITS, lower_load, 0},
    {"sust", CW_PTX_B8 | CW_PTX_BITS, lower_store, 0},
    {"sured", CW_PTX_B32 | CW_PTX_B64 | CW_PTX_U32 | CW_PTX_U64 | CW_PTX_S32 | CW_PTX_S64,
     lower_reduction, 0},
    {"suq", CW_PTX_B32, lower_query, 0},
    {0},
};
