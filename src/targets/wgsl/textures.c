/*
 * Gives WebGPU's textures the lookups that they can do: plain ones in two or three dimensions,
 * through a handle that is a parameter. The others stay calls to the device library.
 */
#include <string.h>

#include "devlib/images.h"
#include "targets/wgsl/translator.h"

enum { WORD = 4, CHANNELS = 4, MAX_TEXTURES = 16 };

#define MEMBER(name) (offsetof(cw_lookup, name) / WORD)

/* Lowering stores each member of the lookup just before the call. */
static void find_members(const cw_instruction *call, cw_value **members)
{
    for (const cw_instruction *store = call->previous; store && store->op != CW_OP_CALL;
         store = store->previous) {
        const cw_value *address = store->op == CW_OP_STORE ? cw_source(store, 0) : NULL;
        bool is_sum = address && address->op == CW_OP_ADD && cw_is_constant(cw_source(address, 1));
        uint64_t offset = is_sum ? cw_source(address, 1)->attributes.immediate : 0;
        if (address && (is_sum ? cw_source(address, 0) : address) == cw_source(call, 1) &&
            offset < sizeof(cw_lookup)) {
            members[offset / WORD] = cw_source(store, 1);
        }
    }
}

static bool is_plain(cw_value *const *members)
{
    const cw_value *image = members[MEMBER(image)];
    bool result = image && image->op == CW_OP_LOAD && cw_wgsl_is_atom(image) &&
                  image->attributes.immediate == 1;
    for (size_t i = MEMBER(coordinates); i < MEMBER(reference); i++) {
        result = result && members[i] &&
                 (i < MEMBER(layer) ||
                  (cw_is_constant(members[i]) && !members[i]->attributes.immediate));
    }
    return result;
}

static uint32_t number_of(cw_wgsl *self, cw_wgsl_texture wanted)
{
    cw_wgsl_shader *shader = self->shader;
    for (uint32_t i = 0; i < shader->textures.count; i++) {
        if (shader->textures.items[i].offset == wanted.offset &&
            shader->textures.items[i].axes == wanted.axes) {
            return i;
        }
    }
    CW_PUSH(self->arena, shader->textures, wanted);
    return shader->textures.count - 1;
}

static void sample(cw_wgsl *self, cw_instruction *call, uint32_t axes)
{
    cw_value *members[sizeof(cw_lookup) / WORD] = {0};
    find_members(call, members);
    if (!is_plain(members) || self->shader->textures.count == MAX_TEXTURES) {
        return;
    }
    uint32_t offset = (uint32_t)cw_source(members[MEMBER(image)], 0)->attributes.immediate;
    uint64_t number = number_of(self, (cw_wgsl_texture){offset, axes});
    cw_builder builder = cw_builder_before(call);
    for (uint64_t channel = 0; channel < CHANNELS; channel++) {
        cw_value *value = cw_build(&builder, CW_OP_SAMPLE, CW_F32,
                                   (cw_attributes){.immediate = (number * CHANNELS) + channel},
                                   axes, &members[MEMBER(coordinates)]);
        cw_store(&builder, CW_SPACE_LOCAL,
                 cw_binary_constant(&builder, CW_OP_ADD, cw_source(call, 0), channel * WORD),
                 cw_bitcast(&builder, CW_I32, value));
    }
    cw_remove(call);
}

void cw_wgsl_bind_textures(cw_wgsl *self)
{
    cw_simplify(self->function, NULL);
    cw_value_list calls = cw_find_instructions(self->arena, self->function, CW_OP_CALL);
    CW_EACH (call, calls) {
        const char *name = cw_callee_name(*call);
        if (strcmp(name, "cw_filtered_2d") == 0 || strcmp(name, "cw_filtered_3d") == 0) {
            sample(self, *call, strchr(name, '2') ? 2 : 3);
        }
    }
}

void cw_wgsl_name_textures(cw_wgsl *self)
{
    CW_EACH (texture, self->shader->textures) {
        const char *name = cw_wgsl_claim_name(self, cw_wgsl_parameter_name(self, texture->offset));
        CW_PUSH(self->arena, self->texture_names, name);
        CW_PUSH(self->arena, self->launch_words, cw_arena_format(self->arena, "_mode_of_%s", name));
    }
}
