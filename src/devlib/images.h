/*
 * The descriptor of a texture or a surface. The runtime writes it in device memory, its address is
 * the handle that kernels get, and the device library reads it.
 */
#ifndef CW_DEVLIB_IMAGES_H
#define CW_DEVLIB_IMAGES_H

#include <stdint.h>

enum { CW_MAX_IMAGE_LEVELS = 18, CW_CUBE_FACES = 6 };

/* They have CUDA's numbers. */
typedef enum {
    CW_ADDRESS_WRAP,
    CW_ADDRESS_CLAMP,
    CW_ADDRESS_MIRROR,
    CW_ADDRESS_BORDER
} cw_address_mode;

/* What a fetch makes of a channel's bits. */
typedef enum {
    CW_READ_BITS, /* zero-extended; also for 32-bit floats */
    CW_READ_SIGNED,
    CW_READ_HALF,
    CW_READ_FRACTION,
    CW_READ_SIGNED_FRACTION,
    CW_READ_SRGB,
} cw_channel_reading;

/* A missing dimension has size 1. Layers and faces are slices. */
typedef struct {
    uint64_t address;
    uint64_t slice_pitch;
    uint32_t row_pitch;
    uint32_t sizes[3];
} cw_image_level;

typedef struct {
    uint32_t is_surface;
    uint32_t is_float;
    uint32_t is_signed;
    uint32_t reading; /* a cw_channel_reading */
    uint32_t channel_bits;
    uint32_t channels;
    uint32_t layer_count; /* 0 unless it is layered */
    uint32_t level_count; /* 0 unless it is mipmapped */

    uint32_t address_modes[3];
    uint32_t has_normalised_coordinates;
    uint32_t filters;
    uint32_t filters_levels;
    uint32_t is_seamless;
    uint32_t border[4]; /* as a fetch returns it */
    float level_bias;
    float min_level; /* both within the levels that there are */
    float max_level;

    cw_image_level levels[CW_MAX_IMAGE_LEVELS];
    float srgb[256]; /* for CW_READ_SRGB: the value of each code */
} cw_image_descriptor;

/* Four channels, as bits. */
typedef struct {
    uint32_t channels[4];
} cw_texel;

/* The operands of a texture instruction. Those that it lacks are zero. */
typedef struct {
    uint64_t image;
    union {
        float real;
        int32_t whole;
    } coordinates[3];
    uint32_t layer;
    int32_t offsets[3];
    uint32_t channel;   /* to gather */
    uint32_t has_level; /* else it is the first, whatever the sampler says */
    float level;
    uint32_t has_gradients;
    float gradients[2][3];
    uint32_t compares;
    float reference;
} cw_lookup;

/* The operands of `sust.p`, once the texel has been found. */
typedef struct {
    uint64_t image;
    uint64_t address;
    cw_texel texel;
} cw_texel_store;

#endif
