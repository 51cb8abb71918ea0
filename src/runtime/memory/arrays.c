/*
 * Arrays. The levels of a mipmapped one lie one after another in an allocation. The handle of an
 * array or a level is the address of its texels, and that of a mipmapped array is one more.
 */
#include "runtime/memory/arrays.h"

#include <stdlib.h>

#include "devlib/images.h"
#include "runtime/graphs/capture.h"
#include "runtime/memory/allocations.h"
#include "runtime/streams.h"

cw_error cw_texel_format_check(cw_texel_format format)
{
    bool has_size = format.bits == 16 || format.bits == 32 ||
                    (format.bits == 8 && format.kind != CW_CHANNEL_FLOAT);
    return has_size && cw_is_power_of_two(format.channels) && format.channels <= 4
               ? CW_SUCCESS
               : CW_ERROR_INVALID_FORMAT;
}

static bool has_slices_of_its_own(const cw_array_description *array)
{
    return array->flags & (CW_ARRAY_LAYERED | CW_ARRAY_CUBE);
}

static bool has_valid_extent(const cw_array_description *array)
{
    cw_extent size = array->extent;
    uint64_t side = CW_MAX(size.width, size.height);
    if (array->flags & CW_ARRAY_GATHER) {
        return size.height && !size.depth && !has_slices_of_its_own(array) &&
               side <= CW_MAX_LAYERED_SIDE;
    }
    if ((array->flags & CW_ARRAY_CUBE) &&
        (size.width != size.height || size.depth % CW_CUBE_FACES)) {
        return false;
    }
    if (has_slices_of_its_own(array)) {
        uint64_t most = array->flags & CW_ARRAY_LAYERED ? CW_MAX_LAYERS : CW_CUBE_FACES;
        return side <= CW_MAX_LAYERED_SIDE && size.depth >= 1 && size.depth <= most;
    }
    if (size.depth) {
        return size.height && CW_MAX(side, size.depth) <= CW_MAX_VOLUME_SIDE;
    }
    return size.width <= CW_MAX_IMAGE_WIDTH && size.height <= CW_MAX_IMAGE_HEIGHT;
}

static uint64_t halve(uint64_t size)
{
    return size > 1 ? size / 2 : size;
}

static uint64_t size_of(const cw_array_description *level)
{
    cw_extent size = level->extent;
    return cw_texel_size(level->format) * size.width * CW_MAX(size.height, 1) *
           CW_MAX(size.depth, 1);
}

cw_array_description cw_level_of(const cw_array_description *array, uint32_t level)
{
    cw_array_description result = *array;
    result.level_count = 0;
    for (uint32_t i = 0; i < level; i++) {
        cw_extent size = result.extent;
        result.address += cw_align_up(size_of(&result), CW_IMAGE_ALIGNMENT);
        result.extent = (cw_extent){halve(size.width), halve(size.height),
                                    has_slices_of_its_own(array) ? size.depth : halve(size.depth)};
    }
    return result;
}

cw_error cw_array_create(cw_array_description description, cw_array *array)
{
    CW_CHECK(cw_runtime_check());
    CW_CHECK(cw_capture_check_thread());
    CW_CHECK(cw_texel_format_check(description.format));
    if (!description.extent.width || description.flags >= 2 * CW_ARRAY_GATHER ||
        !has_valid_extent(&description)) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_extent size = description.extent;
    uint64_t sides =
        size.width | size.height | (has_slices_of_its_own(&description) ? 0 : size.depth);
    description.level_count = CW_MIN(description.level_count, cw_bit_length(sides));
    description.address = 0;
    cw_array_description last = cw_level_of(&description, CW_MAX(description.level_count, 1) - 1);

    cw_array_description *kept = malloc(sizeof *kept);
    if (!kept) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    cw_allocation allocation =
        cw_allocation_here(CW_MEMORY_ARRAY, CW_MAX(last.address + size_of(&last), 2));
    allocation.attachment = kept;
    CW_CHECK(cw_allocations_create(&allocation));
    *kept = description;
    kept->address = allocation.address;
    *array = allocation.address + (description.level_count != 0);
    return CW_SUCCESS;
}

/* The whole array that has that handle, or a level with it. */
static const cw_array_description *find_whole(cw_array array)
{
    cw_allocation allocation;
    return cw_memory_find(array, &allocation) && allocation.kind == CW_MEMORY_ARRAY
               ? allocation.attachment
               : NULL;
}

static bool is_handle_of(const cw_array_description *whole, cw_array array, bool is_mipmapped)
{
    return whole && is_mipmapped == (whole->level_count != 0) &&
           array == whole->address + is_mipmapped;
}

cw_error cw_array_describe(cw_array array, bool is_mipmapped, cw_array_description *description)
{
    const cw_array_description *whole = find_whole(array);
    if (is_handle_of(whole, array, is_mipmapped)) {
        *description = *whole;
        return CW_SUCCESS;
    }
    for (uint32_t level = 0; whole && !is_mipmapped && level < whole->level_count; level++) {
        *description = cw_level_of(whole, level);
        if (description->address == array) {
            return CW_SUCCESS;
        }
    }
    return CW_ERROR_INVALID_HANDLE;
}

cw_error cw_array_level(cw_array mipmapped, uint32_t level, cw_array *array)
{
    cw_array_description whole;
    CW_CHECK(cw_array_describe(mipmapped, true, &whole));
    if (level >= whole.level_count) {
        return CW_ERROR_INVALID_VALUE;
    }
    *array = cw_level_of(&whole, level).address;
    return CW_SUCCESS;
}

cw_error cw_array_destroy(cw_array array, bool is_mipmapped)
{
    CW_CHECK(cw_runtime_check());
    CW_CHECK(cw_capture_check_thread());
    if (!is_handle_of(find_whole(array), array, is_mipmapped)) {
        return CW_ERROR_INVALID_HANDLE;
    }
    CW_CHECK(cw_streams_drain());
    cw_allocations_remove(array);
    return CW_SUCCESS;
}
