/* Arrays, textures and surfaces. */
#include <string.h>

#include "api/cudart/images.h"
#include "api/driver/driver.h"

static const struct {
    CUarray_format number;
    cw_channel_kind kind;
    uint32_t bits;
} plain_formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, CW_CHANNEL_UNSIGNED, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, CW_CHANNEL_UNSIGNED, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, CW_CHANNEL_UNSIGNED, 32},
    {CU_AD_FORMAT_SIGNED_INT8, CW_CHANNEL_SIGNED, 8},
    {CU_AD_FORMAT_SIGNED_INT16, CW_CHANNEL_SIGNED, 16},
    {CU_AD_FORMAT_SIGNED_INT32, CW_CHANNEL_SIGNED, 32},
    {CU_AD_FORMAT_HALF, CW_CHANNEL_FLOAT, 16},
    {CU_AD_FORMAT_FLOAT, CW_CHANNEL_FLOAT, 32},
};

static cw_error read_format(CUarray_format number, unsigned channels, cw_texel_format *format)
{
    static _Atomic bool said;
    if (number - CU_AD_FORMAT_UNORM_INT8X1 < (unsigned)CW_NORMALISED_FORMAT_COUNT) {
        *format = cw_cudart_normalised_format(number - CU_AD_FORMAT_UNORM_INT8X1);
        return format->channels == channels ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
    }
    for (size_t i = 0; i < CW_COUNT_OF(plain_formats); i++) {
        if (plain_formats[i].number == number) {
            *format =
                (cw_texel_format){plain_formats[i].kind, plain_formats[i].bits, channels, false};
            return CW_SUCCESS;
        }
    }
    return number > CU_AD_FORMAT_FLOAT
               ? cw_unsupported("a compressed, packed or planar texel format", &said)
               : CW_ERROR_INVALID_VALUE;
}

static CUarray_format number_of(cw_texel_format format)
{
    for (size_t i = 0; i < CW_COUNT_OF(plain_formats) && !format.is_normalised; i++) {
        if (plain_formats[i].kind == format.kind && plain_formats[i].bits == format.bits) {
            return plain_formats[i].number;
        }
    }
    return CU_AD_FORMAT_UNORM_INT8X1 + cw_cudart_normalised_number(format);
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format number, unsigned channels,
                                            int device)
{
    TRY(check_started());
    cw_texel_format format;
    TRY(read_format(number, channels, &format));
    struct cudaChannelFormatDesc description = cw_cudart_write_format(format);
    return cudaDeviceGetTexture1DLinearMaxWidth(width, &description, device);
}

/* Arrays */

static CUresult create_array(cw_array *array, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                             unsigned level_count)
{
    TRY(check_context());
    REQUIRE(array && shape);
    cw_array_description description = {.extent = {shape->Width, shape->Height, shape->Depth},
                                        .flags = shape->Flags,
                                        .level_count = level_count};
    TRY(read_format(shape->Format, shape->NumChannels, &description.format));
    return finish(cw_array_create(description, array));
}

CUresult cuArray3DCreate_v2(cw_array *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    return create_array(array, shape, 0);
}

CUresult cuMipmappedArrayCreate(cw_array *array, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned level_count)
{
    return create_array(array, shape, CW_MAX(level_count, 1));
}

CUresult cuArrayCreate_v2(cw_array *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    REQUIRE(shape);
    return cuArray3DCreate_v2(array,
                              &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0,
                                                         shape->Format, shape->NumChannels, 0});
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, cw_array array)
{
    TRY(check_context());
    REQUIRE(shape);
    cw_array_description own;
    TRY(cw_array_describe(array, false, &own));
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){own.extent.width,      own.extent.height,   own.extent.depth,
                                       number_of(own.format), own.format.channels, own.flags};
    return cudaSuccess;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *shape, cw_array array)
{
    CUDA_ARRAY3D_DESCRIPTOR full;
    TRY(cuArray3DGetDescriptor_v2(&full, array));
    REQUIRE(shape && full.Depth == 0);
    *shape = (CUDA_ARRAY_DESCRIPTOR){full.Width, full.Height, full.Format, full.NumChannels};
    return cudaSuccess;
}

/* Textures and surfaces */

static cw_error read_texels(const CUDA_RESOURCE_DESC *resource, cw_texels *texels)
{
    if (!resource || resource->flags || (unsigned)resource->resType > cudaResourceTypePitch2D) {
        return CW_ERROR_INVALID_VALUE;
    }
    *texels = (cw_texels){.kind = (cw_texels_kind)resource->resType};
    if (texels->kind < CW_TEXELS_LINEAR) {
        texels->array = (uintptr_t)resource->res.array.hArray;
        return CW_SUCCESS;
    }
    texels->address = resource->res.linear.devPtr;
    texels->size = resource->res.linear.sizeInBytes;
    if (texels->kind == CW_TEXELS_PITCHED) {
        texels->size = resource->res.pitch2D.pitchInBytes;
        texels->width = resource->res.pitch2D.width;
        texels->height = resource->res.pitch2D.height;
    }
    return read_format(resource->res.linear.format, resource->res.linear.numChannels,
                       &texels->format);
}

static CUresult write_texels(CUDA_RESOURCE_DESC *resource, cw_texture texture, bool is_surface)
{
    TRY(check_context());
    REQUIRE(resource);
    cw_texture_description description;
    TRY(cw_texture_describe(texture, is_surface, &description));
    const cw_texels *own = &description.texels;
    memset(resource, 0, sizeof *resource);
    resource->resType = (enum cudaResourceType)own->kind;
    if (own->array) {
        resource->res.array.hArray = cw_pointer_to(own->array);
    } else if (own->kind == CW_TEXELS_LINEAR) {
        resource->res.linear = (__typeof__(resource->res.linear)){
            own->address, number_of(own->format), own->format.channels, own->size};
    } else {
        resource->res.pitch2D = (__typeof__(resource->res.pitch2D)){
            own->address, number_of(own->format), own->format.channels, own->width, own->height,
            own->size};
    }
    return cudaSuccess;
}

CUresult cuTexObjectCreate(cw_texture *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling,
                           const struct cudaResourceViewDesc *view)
{
    TRY(check_context());
    REQUIRE(texture && sampling && (sampling->filterMode | sampling->mipmapFilterMode) <= 1);
    cw_texture_description description = {
        .sampler = {
            .address_modes = {sampling->addressMode[0], sampling->addressMode[1],
                              sampling->addressMode[2]},
            .filters = sampling->filterMode,
            .filters_levels = sampling->mipmapFilterMode,
            .reads_fractions = !(sampling->flags & CU_TRSF_READ_AS_INTEGER),
            .is_srgb = sampling->flags & CU_TRSF_SRGB,
            .has_normalised_coordinates = sampling->flags & CU_TRSF_NORMALIZED_COORDINATES,
            .is_seamless = sampling->flags & CU_TRSF_SEAMLESS_CUBEMAP,
            .is_fully_trilinear = sampling->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION,
            .level_bias = sampling->mipmapLevelBias,
            .min_level = sampling->minMipmapLevelClamp,
            .max_level = sampling->maxMipmapLevelClamp,
            .max_anisotropy = sampling->maxAnisotropy,
        }};
    memcpy(description.sampler.border, sampling->borderColor, sizeof sampling->borderColor);
    TRY(read_texels(resource, &description.texels));
    TRY(cw_cudart_read_view(view, &description));
    return finish(cw_texture_create(&description, texture));
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling, cw_texture texture)
{
    TRY(check_context());
    REQUIRE(sampling);
    cw_texture_description description;
    TRY(cw_texture_describe(texture, false, &description));
    const cw_sampler *own = &description.sampler;
    *sampling = (CUDA_TEXTURE_DESC){
        .addressMode = {own->address_modes[0], own->address_modes[1], own->address_modes[2]},
        .filterMode = own->filters,
        .flags = (!own->reads_fractions * CU_TRSF_READ_AS_INTEGER) | (own->is_srgb * CU_TRSF_SRGB) |
                 (own->has_normalised_coordinates * CU_TRSF_NORMALIZED_COORDINATES) |
                 (own->is_seamless * CU_TRSF_SEAMLESS_CUBEMAP) |
                 (own->is_fully_trilinear * CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        .maxAnisotropy = own->max_anisotropy,
        .mipmapFilterMode = own->filters_levels,
        .mipmapLevelBias = own->level_bias,
        .minMipmapLevelClamp = own->min_level,
        .maxMipmapLevelClamp = own->max_level,
    };
    memcpy(sampling->borderColor, own->border, sizeof own->border);
    return cudaSuccess;
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, cw_texture texture)
{
    return write_texels(resource, texture, false);
}

CUresult cuSurfObjectCreate(cw_texture *surface, const CUDA_RESOURCE_DESC *resource)
{
    TRY(check_context());
    REQUIRE(surface);
    cw_texture_description description = {.is_surface = true};
    TRY(read_texels(resource, &description.texels));
    return finish(cw_texture_create(&description, surface));
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, cw_texture surface)
{
    return write_texels(resource, surface, true);
}
