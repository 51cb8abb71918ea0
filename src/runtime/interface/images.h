/* Arrays, textures and surfaces. Include runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_IMAGES_H
#define CW_RUNTIME_INTERFACE_IMAGES_H

enum {
    CW_MAX_IMAGE_WIDTH = 1 << 17,
    CW_MAX_IMAGE_HEIGHT = 1 << 16,
    CW_MAX_VOLUME_SIDE = 1 << 14,
    CW_MAX_LAYERED_SIDE = 1 << 15, /* also of a cube map, and for gathering */
    CW_MAX_LAYERS = 2048,
    CW_MAX_BUFFER_TEXELS = 1 << 28,
    CW_MAX_IMAGE_PITCH = (2 << 20) - 32,
    CW_IMAGE_ALIGNMENT = 256,
    CW_IMAGE_PITCH_ALIGNMENT = 32,
};

typedef enum { CW_CHANNEL_SIGNED, CW_CHANNEL_UNSIGNED, CW_CHANNEL_FLOAT } cw_channel_kind;

typedef struct {
    cw_channel_kind kind;
    uint32_t bits;
    uint32_t channels;
    bool is_normalised; /* always read as fractions */
} cw_texel_format;

static inline uint32_t cw_texel_size(cw_texel_format format)
{
    return format.bits / 8 * format.channels;
}

/* An array, a mipmapped array, or one of its levels. */
typedef uint64_t cw_array;

/* They have CUDA's numbers. */
enum { CW_ARRAY_LAYERED = 1, CW_ARRAY_SURFACE = 2, CW_ARRAY_CUBE = 4, CW_ARRAY_GATHER = 8 };

typedef struct {
    cw_texel_format format;
    cw_extent extent; /* in texels; 0 for a dimension that it lacks; layers and faces are depth */
    unsigned flags;
    uint32_t level_count; /* 0 unless it is mipmapped */
    uint64_t address;     /* of its texels, which have no padding; a result only */
} cw_array_description;

cw_error cw_array_create(cw_array_description description, cw_array *array);
cw_error cw_array_destroy(cw_array array, bool is_mipmapped);
cw_error cw_array_describe(cw_array array, bool is_mipmapped, cw_array_description *description);
cw_error cw_array_level(cw_array mipmapped, uint32_t level, cw_array *array);

/* They have CUDA's numbers. */
typedef enum {
    CW_TEXELS_ARRAY,
    CW_TEXELS_MIPMAPPED,
    CW_TEXELS_LINEAR,
    CW_TEXELS_PITCHED
} cw_texels_kind;

typedef struct {
    cw_texels_kind kind;
    cw_array array;
    /* The rest is for memory. */
    uint64_t address;
    cw_texel_format format;
    uint64_t size; /* in bytes: of linear memory, or of a row with its padding */
    uint64_t width;
    uint64_t height;
} cw_texels;

typedef struct {
    uint32_t address_modes[3]; /* cw_address_mode */
    bool filters;
    bool filters_levels;
    bool reads_fractions;
    bool is_srgb;
    bool has_normalised_coordinates;
    bool is_seamless;
    float border[4];
    float level_bias;
    float min_level;
    float max_level;
    /* These are only remembered. */
    uint32_t max_anisotropy;
    bool is_fully_trilinear;
} cw_sampler;

/* Part of an array, perhaps in another format of the same size. */
typedef struct {
    cw_texel_format format; /* zeroed for the array's own */
    cw_extent extent;
    uint32_t first_level;
    uint32_t last_level;
    uint32_t first_layer;
    uint32_t last_layer;
} cw_view;

typedef struct {
    bool is_surface;
    cw_texels texels;
    cw_sampler sampler;
    bool has_view;
    cw_view view;
} cw_texture_description;

/* A texture or a surface. The number is what kernels use. */
typedef uint64_t cw_texture;

cw_error cw_texture_create(const cw_texture_description *description, cw_texture *texture);
cw_error cw_texture_destroy(cw_texture texture, bool is_surface);
cw_error cw_texture_describe(cw_texture texture, bool is_surface,
                             cw_texture_description *description);

#endif
