/* Texture and surface objects. */
#include <string.h>

#include "api/cudart/images.h"

static cw_error read_texels(const struct cudaResourceDesc *resource, cw_texels *texels)
{
    if (!resource) {
        return CW_ERROR_INVALID_VALUE;
    }
    *texels = (cw_texels){.kind = (cw_texels_kind)resource->resType};
    switch (resource->resType) {
    case cudaResourceTypeArray:
    case cudaResourceTypeMipmappedArray:
        texels->array = (uintptr_t)resource->res.array.array;
        return CW_SUCCESS;
    case cudaResourceTypeLinear: texels->size = resource->res.linear.sizeInBytes; break;
    case cudaResourceTypePitch2D:
        texels->size = resource->res.pitch2D.pitchInBytes;
        texels->width = resource->res.pitch2D.width;
        texels->height = resource->res.pitch2D.height;
        break;
    default: return CW_ERROR_INVALID_VALUE;
    }
    texels->address = (uintptr_t)resource->res.linear.devPtr;
    return cw_cudart_read_format(&resource->res.linear.desc, &texels->format);
}

static cudaError_t write_texels(struct cudaResourceDesc *resource, cw_texture texture,
                                bool is_surface)
{
    REQUIRE(resource);
    cw_texture_description description;
    TRY(cw_texture_describe(texture, is_surface, &description));
    const cw_texels *texels = &description.texels;
    memset(resource, 0, sizeof *resource);
    resource->resType = (enum cudaResourceType)texels->kind;
    if (texels->array) {
        resource->res.array.array = cw_pointer_to(texels->array);
        return cudaSuccess;
    }
    resource->res.pitch2D.devPtr = cw_pointer_to(texels->address);
    resource->res.pitch2D.desc = cw_cudart_write_format(texels->format);
    resource->res.pitch2D.width = texels->width;
    resource->res.pitch2D.height = texels->height;
    *(texels->kind == CW_TEXELS_LINEAR ? &resource->res.linear.sizeInBytes
                                       : &resource->res.pitch2D.pitchInBytes) = texels->size;
    return cudaSuccess;
}

/* After the first come unsigned and signed integers of each size, then halves, then floats. */
static cw_texel_format format_of_view(enum cudaResourceViewFormat format)
{
    if (format == cudaResViewFormatNone) {
        return (cw_texel_format){0};
    }
    unsigned type = (format - 1) / 3;
    uint32_t channels = 1U << ((format - 1) % 3);
    if (format >= cudaResViewFormatHalf1) {
        return (cw_texel_format){CW_CHANNEL_FLOAT, type % 2 ? 32 : 16, channels, false};
    }
    return (cw_texel_format){type % 2 ? CW_CHANNEL_SIGNED : CW_CHANNEL_UNSIGNED, 8U << (type / 2),
                             channels, false};
}

cw_error cw_cudart_read_view(const struct cudaResourceViewDesc *view,
                             cw_texture_description *texture)
{
    static _Atomic bool said;
    if (view && (unsigned)view->format > cudaResViewFormatFloat4) {
        return cw_unsupported("a view with a compressed format", &said);
    }
    texture->has_view = view != NULL;
    if (view) {
        texture->view = (cw_view){format_of_view(view->format),
                                  {view->width, view->height, view->depth},
                                  view->firstMipmapLevel,
                                  view->lastMipmapLevel,
                                  view->firstLayer,
                                  view->lastLayer};
    }
    return CW_SUCCESS;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    REQUIRE(texture && sampling);
    REQUIRE((unsigned)(sampling->filterMode | sampling->mipmapFilterMode | sampling->readMode) <=
            1);
    cw_texture_description description = {
        .sampler = {
            .address_modes = {sampling->addressMode[0], sampling->addressMode[1],
                              sampling->addressMode[2]},
            .filters = sampling->filterMode == cudaFilterModeLinear,
            .filters_levels = sampling->mipmapFilterMode == cudaFilterModeLinear,
            .reads_fractions = sampling->readMode == cudaReadModeNormalizedFloat,
            .is_srgb = sampling->sRGB,
            .has_normalised_coordinates = sampling->normalizedCoords,
            .is_seamless = sampling->seamlessCubemap,
            .level_bias = sampling->mipmapLevelBias,
            .min_level = sampling->minMipmapLevelClamp,
            .max_level = sampling->maxMipmapLevelClamp,
            .max_anisotropy = sampling->maxAnisotropy,
            .is_fully_trilinear = sampling->disableTrilinearOptimization,
        }};
    memcpy(description.sampler.border, sampling->borderColor, sizeof sampling->borderColor);
    TRY(read_texels(resource, &description.texels));
    TRY(cw_cudart_read_view(view, &description));
    return finish(cw_texture_create(&description, (cw_texture *)texture));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture)
{
    return finish(cw_texture_destroy(texture, false));
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t texture)
{
    return write_texels(resource, texture, false);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t texture)
{
    REQUIRE(sampling);
    cw_texture_description description;
    TRY(cw_texture_describe(texture, false, &description));
    const cw_sampler *sampler = &description.sampler;
    *sampling = (struct cudaTextureDesc){
        .addressMode = {sampler->address_modes[0], sampler->address_modes[1],
                        sampler->address_modes[2]},
        .filterMode = sampler->filters,
        .mipmapFilterMode = sampler->filters_levels,
        .readMode = sampler->reads_fractions,
        .sRGB = sampler->is_srgb,
        .normalizedCoords = sampler->has_normalised_coordinates,
        .seamlessCubemap = sampler->is_seamless,
        .mipmapLevelBias = sampler->level_bias,
        .minMipmapLevelClamp = sampler->min_level,
        .maxMipmapLevelClamp = sampler->max_level,
        .maxAnisotropy = sampler->max_anisotropy,
        .disableTrilinearOptimization = sampler->is_fully_trilinear,
    };
    memcpy(sampling->borderColor, sampler->border, sizeof sampler->border);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *view,
                                                 cudaTextureObject_t texture)
{
    cw_texture_description description;
    TRY(cw_texture_describe(texture, false, &description));
    REQUIRE(view && description.has_view);
    const cw_view *own = &description.view;
    *view = (struct cudaResourceViewDesc){
        cudaResViewFormatFloat4, own->extent.width, own->extent.height,
        own->extent.depth,       own->first_level,  own->last_level,
        own->first_layer,        own->last_layer,   {0}};
    for (; view->format != cudaResViewFormatNone; view->format--) {
        cw_texel_format format = format_of_view(view->format);
        if (format.kind == own->format.kind && format.bits == own->format.bits &&
            format.channels == own->format.channels) {
            break;
        }
    }
    return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const struct cudaResourceDesc *resource)
{
    REQUIRE(surface);
    cw_texture_description description = {.is_surface = true};
    TRY(read_texels(resource, &description.texels));
    return finish(cw_texture_create(&description, (cw_texture *)surface));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface)
{
    return finish(cw_texture_destroy(surface, true));
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t surface)
{
    return write_texels(resource, surface, true);
}
