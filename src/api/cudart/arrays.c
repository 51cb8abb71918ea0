/* Arrays, and the formats of their texels. */
#include "api/cudart/images.h"

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

/* Unsigned before signed, 8 bits before 16, and then 1, 2 and 4 channels. */
cw_texel_format cw_cudart_normalised_format(unsigned number)
{
    return (cw_texel_format){number < 6 ? CW_CHANNEL_UNSIGNED : CW_CHANNEL_SIGNED,
                             8U << (number / 3 % 2), 1U << (number % 3), true};
}

unsigned cw_cudart_normalised_number(cw_texel_format format)
{
    return (format.kind == CW_CHANNEL_SIGNED ? 6 : 0) + (format.bits / 16 * 3) +
           (format.channels / 2);
}

struct cudaChannelFormatDesc cw_cudart_write_format(cw_texel_format format)
{
    int bits = (int)format.bits;
    unsigned kind = format.is_normalised ? cudaChannelFormatKindUnsignedNormalized8X1 +
                                               cw_cudart_normalised_number(format)
                                         : format.kind;
    return (struct cudaChannelFormatDesc){bits, format.channels > 1 ? bits : 0,
                                          format.channels > 2 ? bits : 0,
                                          format.channels > 3 ? bits : 0, kind};
}

cw_error cw_cudart_read_format(const struct cudaChannelFormatDesc *channels,
                               cw_texel_format *format)
{
    static _Atomic bool said;
    if (!channels) {
        return CW_ERROR_INVALID_VALUE;
    }
    unsigned number = (unsigned)channels->f - cudaChannelFormatKindUnsignedNormalized8X1;
    if (number < CW_NORMALISED_FORMAT_COUNT) {
        *format = cw_cudart_normalised_format(number);
    } else if ((unsigned)channels->f > cudaChannelFormatKindNone) {
        return cw_unsupported("a compressed, packed or planar texel format", &said);
    } else {
        *format = (cw_texel_format){(cw_channel_kind)channels->f, (uint32_t)channels->x,
                                    .channels = 1 + !!channels->y + !!channels->z + !!channels->w};
    }
    struct cudaChannelFormatDesc usual = cw_cudart_write_format(*format);
    bool is_usual = usual.x == channels->x && usual.y == channels->y && usual.z == channels->z &&
                    usual.w == channels->w;
    return is_usual && channels->f != cudaChannelFormatKindNone ? CW_SUCCESS
                                                                : CW_ERROR_INVALID_FORMAT;
}

static cudaError_t create(void *handle, const struct cudaChannelFormatDesc *channels,
                          struct cudaExtent extent, unsigned level_count, unsigned flags)
{
    REQUIRE(handle);
    cw_array_description description = {
        .extent = extent_of(extent), .flags = flags, .level_count = level_count};
    TRY(cw_cudart_read_format(channels, &description.format));
    return finish(cw_array_create(description, handle));
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent extent, unsigned flags)
{
    return create((void *)array, channels, extent, 0, flags);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *channels,
                            size_t width, size_t height, unsigned flags)
{
    return cudaMalloc3DArray(array, channels, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *array,
                                     const struct cudaChannelFormatDesc *channels,
                                     struct cudaExtent extent, unsigned level_count, unsigned flags)
{
    return create((void *)array, channels, extent, CW_MAX(level_count, 1), flags);
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    return finish(array ? cw_array_destroy((uintptr_t)array, false) : cw_runtime_check());
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array)
{
    return finish(array ? cw_array_destroy((uintptr_t)array, true) : cw_runtime_check());
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t whole,
                                       unsigned level)
{
    REQUIRE(array);
    return finish(cw_array_level((uintptr_t)whole, level, (cw_array *)array));
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array)
{
    cw_array_description description;
    TRY(cw_array_describe((uintptr_t)array, false, &description));
    cw_extent size = description.extent;
    STORE(channels, cw_cudart_write_format(description.format));
    STORE(extent, ((struct cudaExtent){size.width, size.height, size.depth}));
    STORE(flags, description.flags);
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *channels, cudaArray_const_t array)
{
    REQUIRE(channels);
    return cudaArrayGetInfo(channels, NULL, NULL, (cudaArray_t)array);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                 const struct cudaChannelFormatDesc *channels,
                                                 int device)
{
    REQUIRE(width);
    TRY(cw_cudart_read_format(channels, &(cw_texel_format){0}));
    *width = CW_MAX_BUFFER_TEXELS;
    return finish(cw_runtime_check_device(device));
}
