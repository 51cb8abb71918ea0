/* Textures and surfaces: from what a program asks for to the descriptor that kernels read. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "devlib/images.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/arrays.h"
#include "runtime/memory/storage.h"
#include "runtime/process.h"
#include "runtime/streams.h"

static cw_error place_in_memory(const cw_texels *texels, cw_image_level *level)
{
    CW_CHECK(cw_texel_format_check(texels->format));
    uint64_t texel_size = cw_texel_size(texels->format);
    bool is_pitched = texels->kind == CW_TEXELS_PITCHED;
    uint64_t width = is_pitched ? texels->width : texels->size / texel_size;
    uint64_t height = is_pitched ? texels->height : 1;
    bool fits = is_pitched ? width <= CW_MAX_IMAGE_WIDTH && height <= CW_MAX_IMAGE_HEIGHT &&
                                 texels->size <= CW_MAX_IMAGE_PITCH &&
                                 width * texel_size <= texels->size &&
                                 texels->size % CW_IMAGE_PITCH_ALIGNMENT == 0
                           : width <= CW_MAX_BUFFER_TEXELS;
    cw_allocation allocation;
    if (!fits || !width || !height || texels->address % CW_IMAGE_ALIGNMENT ||
        !cw_memory_find(texels->address, &allocation)) {
        return CW_ERROR_INVALID_VALUE;
    }
    *level = (cw_image_level){texels->address,
                              0,
                              is_pitched ? (uint32_t)texels->size : 0,
                              {(uint32_t)width, (uint32_t)height, 1}};
    return CW_SUCCESS;
}

static cw_error check_view(const cw_view *view, const cw_array_description *array,
                           uint32_t layer_count)
{
    bool has_same_size =
        !view->format.bits || cw_texel_size(view->format) == cw_texel_size(array->format);
    bool fits = view->first_level <= view->last_level &&
                view->last_level < CW_MAX(array->level_count, 1) &&
                view->first_layer <= view->last_layer && view->last_layer < CW_MAX(layer_count, 1);
    return has_same_size && fits && view->extent.width == array->extent.width
               ? CW_SUCCESS
               : CW_ERROR_INVALID_VALUE;
}

static cw_image_level describe_level(cw_array_description level, uint32_t first_slice,
                                     uint32_t slice_count)
{
    uint32_t height = (uint32_t)CW_MAX(level.extent.height, 1);
    uint32_t row_pitch = (uint32_t)level.extent.width * cw_texel_size(level.format);
    uint64_t slice_pitch = (uint64_t)row_pitch * height;
    return (cw_image_level){level.address + (first_slice * slice_pitch),
                            slice_pitch,
                            row_pitch,
                            {(uint32_t)level.extent.width, height,
                             slice_count ? slice_count : (uint32_t)CW_MAX(level.extent.depth, 1)}};
}

static cw_error place_in_array(const cw_texture_description *texture, cw_image_descriptor *image,
                               cw_texel_format *format)
{
    cw_array_description array;
    CW_CHECK(cw_array_describe(texture->texels.array, texture->texels.kind == CW_TEXELS_MIPMAPPED,
                               &array));
    if (texture->sampler.is_seamless && !(array.flags & CW_ARRAY_CUBE)) {
        return CW_ERROR_INVALID_VALUE;
    }
    uint32_t faces = array.flags & CW_ARRAY_CUBE ? CW_CUBE_FACES : 1;
    uint32_t layer_count =
        array.flags & CW_ARRAY_LAYERED ? (uint32_t)array.extent.depth / faces : 0;
    cw_view view = {.last_level = CW_MAX(array.level_count, 1) - 1,
                    .last_layer = CW_MAX(layer_count, 1) - 1};
    if (texture->has_view) {
        view = texture->view;
        CW_CHECK(check_view(&view, &array, layer_count));
    }
    *format = view.format.bits ? view.format : array.format;
    image->layer_count = layer_count ? view.last_layer - view.first_layer + 1 : 0;
    image->level_count = array.level_count ? view.last_level - view.first_level + 1 : 0;
    for (uint32_t level = view.first_level; level <= view.last_level; level++) {
        image->levels[level - view.first_level] = describe_level(
            cw_level_of(&array, level), view.first_layer * faces, image->layer_count * faces);
    }
    return CW_SUCCESS;
}

static cw_channel_reading reading_of(cw_texel_format format, const cw_sampler *sampler)
{
    if (format.bits == 32) {
        return CW_READ_BITS;
    }
    bool reads_fractions = sampler->reads_fractions || format.is_normalised;
    switch (format.kind) {
    case CW_CHANNEL_FLOAT: return CW_READ_HALF;
    case CW_CHANNEL_SIGNED: return reads_fractions ? CW_READ_SIGNED_FRACTION : CW_READ_SIGNED;
    case CW_CHANNEL_UNSIGNED: break;
    }
    if (!reads_fractions) {
        return CW_READ_BITS;
    }
    return sampler->is_srgb && format.bits == 8 ? CW_READ_SRGB : CW_READ_FRACTION;
}

static cw_error describe_sampling(const cw_sampler *sampler, cw_image_descriptor *image)
{
    if (sampler->filters && !image->is_float) {
        return CW_ERROR_INVALID_FILTER;
    }
    for (size_t axis = 0; axis < CW_COUNT_OF(image->address_modes); axis++) {
        uint32_t mode = sampler->address_modes[axis];
        if (mode > CW_ADDRESS_BORDER) {
            return CW_ERROR_INVALID_VALUE;
        }
        bool is_honoured = sampler->has_normalised_coordinates || mode == CW_ADDRESS_BORDER;
        image->address_modes[axis] = is_honoured && !sampler->is_seamless ? mode : CW_ADDRESS_CLAMP;
    }
    image->has_normalised_coordinates = sampler->has_normalised_coordinates;
    image->filters = sampler->filters;
    image->filters_levels = sampler->filters_levels && image->is_float;
    image->is_seamless = sampler->is_seamless;
    memcpy(image->border, sampler->border, sizeof image->border);
    float last_level = (float)(CW_MAX(image->level_count, 1) - 1);
    image->level_bias = sampler->level_bias;
    image->min_level = fminf(fmaxf(sampler->min_level, 0), last_level);
    image->max_level = fminf(fmaxf(sampler->max_level, image->min_level), last_level);
    return CW_SUCCESS;
}

static cw_error describe(const cw_texture_description *texture, cw_image_descriptor *image)
{
    const cw_texels *texels = &texture->texels;
    bool is_array = texels->kind == CW_TEXELS_ARRAY || texels->kind == CW_TEXELS_MIPMAPPED;
    if ((texture->has_view && !is_array) ||
        (texture->is_surface && texels->kind != CW_TEXELS_ARRAY)) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_texel_format format = texels->format;
    CW_CHECK(is_array ? place_in_array(texture, image, &format)
                      : place_in_memory(texels, image->levels));
    image->is_surface = texture->is_surface;
    image->reading = reading_of(format, &texture->sampler);
    image->is_float = format.kind == CW_CHANNEL_FLOAT || image->reading >= CW_READ_FRACTION;
    image->is_signed = format.kind == CW_CHANNEL_SIGNED;
    image->channel_bits = format.bits;
    image->channels = format.channels;
    for (unsigned code = 0; image->reading == CW_READ_SRGB && code <= UINT8_MAX; code++) {
        double x = code / (double)UINT8_MAX;
        image->srgb[code] = (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
    }
    /* Linear memory ignores the sampler, and gives zeros beyond its ends. */
    static const cw_sampler unsampled = {
        .address_modes = {CW_ADDRESS_BORDER, CW_ADDRESS_BORDER, CW_ADDRESS_BORDER}};
    return describe_sampling(texels->kind == CW_TEXELS_LINEAR ? &unsampled : &texture->sampler,
                             image);
}

cw_error cw_texture_create(const cw_texture_description *description, cw_texture *texture)
{
    CW_CHECK(cw_runtime_check());
    static _Atomic bool said;
    CW_CHECK(cw_device_runs_ptx() ? cw_unsupported("a texture or surface on the cuda device", &said)
                                  : CW_SUCCESS);
    cw_image_descriptor image = {0};
    CW_CHECK(describe(description, &image));
    cw_allocation allocation = cw_allocation_here(CW_MEMORY_TEXTURE, sizeof image);
    allocation.attachment = malloc(sizeof *description);
    if (!allocation.attachment) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    memcpy(allocation.attachment, description, sizeof *description);
    CW_CHECK(cw_allocations_create(&allocation));
    cw_diagnostic diagnostic;
    if (cw_storage_write(allocation.address, &image, sizeof image, &diagnostic) != CW_OK) {
        cw_allocations_remove(allocation.address);
        return cw_report(&diagnostic);
    }
    *texture = allocation.address;
    return CW_SUCCESS;
}

cw_error cw_texture_describe(cw_texture texture, bool is_surface,
                             cw_texture_description *description)
{
    cw_allocation allocation;
    if (!cw_allocations_find_start(CW_MEMORY_TEXTURE, texture, &allocation)) {
        return CW_ERROR_INVALID_VALUE;
    }
    *description = *(cw_texture_description *)allocation.attachment;
    return description->is_surface == is_surface ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

cw_error cw_texture_destroy(cw_texture texture, bool is_surface)
{
    CW_CHECK(cw_runtime_check());
    if (!texture) {
        return CW_SUCCESS;
    }
    cw_texture_description description;
    CW_CHECK(cw_texture_describe(texture, is_surface, &description));
    /* Programs destroy a texture right after launching with it, and a GPU has read it by then. */
    CW_CHECK(cw_streams_drain());
    cw_allocations_remove(texture);
    return CW_SUCCESS;
}
