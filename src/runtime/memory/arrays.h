/* What textures and copies need to know about arrays. */
#ifndef CW_RUNTIME_MEMORY_ARRAYS_H
#define CW_RUNTIME_MEMORY_ARRAYS_H

#include "runtime/runtime.h"

cw_error cw_texel_format_check(cw_texel_format format);
/* A level of a mipmapped array, as an array of its own. Any other array is its own level 0. */
cw_array_description cw_level_of(const cw_array_description *array, uint32_t level);

#endif
