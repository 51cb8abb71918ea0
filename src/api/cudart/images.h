/* The formats of texels, for both APIs. */
#ifndef CW_API_CUDART_IMAGES_H
#define CW_API_CUDART_IMAGES_H

#include "api/cudart/cudart.h"

cw_error cw_cudart_read_format(const struct cudaChannelFormatDesc *channels,
                               cw_texel_format *format);
struct cudaChannelFormatDesc cw_cudart_write_format(cw_texel_format format);

/* Both APIs number the normalised formats in one order. These count from 0. */
enum { CW_NORMALISED_FORMAT_COUNT = 12 };

cw_texel_format cw_cudart_normalised_format(unsigned number);
unsigned cw_cudart_normalised_number(cw_texel_format format);

/* `view` may be NULL. */
cw_error cw_cudart_read_view(const struct cudaResourceViewDesc *view,
                             cw_texture_description *texture);

#endif
