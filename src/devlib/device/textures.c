/*
 * The texture unit, as the appendix on texture fetching in the CUDA programming guide defines it.
 * This is device code. The build compiles it to PTX, and a texture instruction becomes a call to
 * one of the functions at the end. Each is a copy of the rest for one geometry and one kind of
 * lookup, so that a kernel gets no more code than it needs.
 */
#include <stdbool.h>

#include "devlib/images.h"

#define GLOBAL __attribute__((address_space(1)))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable)")

typedef const GLOBAL cw_image_descriptor *image_pointer;

enum { CHANNELS = 4, ALPHA = 3, CUBE = 4 /* a geometry, beside 1, 2 and 3 dimensions */ };

INLINE uint32_t bits_of(float value)
{
    return __builtin_bit_cast(uint32_t, value);
}

INLINE float float_of(uint32_t bits)
{
    return __builtin_bit_cast(float, bits);
}

INLINE float clamp(float x, float least, float most)
{
    return __builtin_fminf(__builtin_fmaxf(x, least), most);
}

INLINE int32_t clamp_whole(int32_t x, int32_t least, int32_t most)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(x, least), most);
}

/* Texels */

INLINE uint32_t load_channel(uint64_t address, uint32_t bits)
{
    if (bits == 32) {
        return *(const GLOBAL uint32_t *)address;
    }
    return bits == 16 ? *(const GLOBAL uint16_t *)address : *(const GLOBAL uint8_t *)address;
}

INLINE uint32_t interpret(image_pointer image, uint32_t code, int channel)
{
    uint32_t reading = image->reading;
    uint32_t unused = 32 - image->channel_bits;
    int32_t extended = image->is_signed ? (int32_t)(code << unused) >> unused : (int32_t)code;
    if (reading <= CW_READ_SIGNED) {
        return (uint32_t)extended;
    }
    if (reading == CW_READ_HALF) {
        return bits_of((float)__builtin_bit_cast(_Float16, (uint16_t)code));
    }
    if (reading == CW_READ_SRGB && channel != ALPHA) {
        return bits_of(image->srgb[code]);
    }
    float most = (float)(UINT32_MAX >> (unused + image->is_signed));
    return bits_of(__builtin_fmaxf((float)extended / most, -1));
}

/* A texel's indexes within its level. */
typedef struct {
    int32_t indexes[3];
    bool is_border;
} place;

INLINE cw_texel fetch(image_pointer image, const GLOBAL cw_image_level *level, place at)
{
    uint32_t size = image->channel_bits / 8;
    uint64_t address = level->address + ((uint32_t)at.indexes[2] * level->slice_pitch) +
                       ((uint64_t)(uint32_t)at.indexes[1] * level->row_pitch) +
                       (uint32_t)((uint32_t)at.indexes[0] * size * image->channels);
    cw_texel texel = {{0, 0, 0, image->is_float ? bits_of(1) : 1}};
    UNROLLED for (uint32_t i = 0; i < CHANNELS; i++)
    {
        if (i < image->channels) {
            texel.channels[i] = interpret(
                image, load_channel(address + (uint32_t)(i * size), image->channel_bits), (int)i);
        }
        uint32_t border = image->border[i];
        texel.channels[i] = at.is_border ? border : texel.channels[i];
    }
    return texel;
}

/* Addressing */

INLINE bool repeats(uint32_t mode)
{
    return mode == CW_ADDRESS_WRAP || mode == CW_ADDRESS_MIRROR;
}

/* An index that repeats is small, so a float holds it exactly. */
INLINE int32_t apply_mode(int32_t index, int32_t size, uint32_t mode, bool *is_border)
{
    if (repeats(mode)) {
        int32_t period = mode == CW_ADDRESS_MIRROR ? 2 * size : size;
        index -= period * (int32_t)__builtin_floorf(((float)index + 0.5F) / (float)period);
        index = index < size ? index : period - 1 - index;
    }
    *is_border |= mode == CW_ADDRESS_BORDER && (uint32_t)index >= (uint32_t)size;
    return clamp_whole(index, 0, size - 1);
}

/* In texels. A NaN gives 0. */
INLINE float scale(float x, uint32_t size, uint32_t mode, bool is_normalised)
{
    enum { FAR = 1 << 22 };
    if (repeats(mode)) {
        x -= 2 * __builtin_floorf(x / 2);
    }
    x = is_normalised ? x * (float)size : x;
    return __builtin_isnan(x) ? 0 : clamp(x, -FAR, FAR);
}

/* Weights have eight fractional bits. */
INLINE float quantise(float fraction)
{
    return __builtin_floorf((fraction * 256) + 0.5F) / 256;
}

/* Cubes. Faces are +x, -x, +y, -y, +z and -z, and their coordinates go from 0 to 1. */

typedef struct {
    float coordinates[3];
    int32_t slice;
} point;

INLINE point project(float x, float y, float z)
{
    bool is_x = __builtin_fabsf(x) > __builtin_fmaxf(__builtin_fabsf(y), __builtin_fabsf(z));
    bool is_y = !is_x && __builtin_fabsf(y) > __builtin_fabsf(z);
    float major = z;
    float s = z < 0 ? -x : x;
    float t = -y;
    if (is_x) {
        major = x;
        s = x < 0 ? z : -z;
    } else if (is_y) {
        major = y;
        s = x;
        t = y < 0 ? -z : z;
    }
    float size = __builtin_fabsf(major);
    return (point){{((s / size) + 1) / 2, ((t / size) + 1) / 2, 0},
                   (2 * (is_y + (2 * (!is_x && !is_y)))) + (major < 0)};
}

/* Moves a texel that lies beyond its face's edge to the face that is there. */
INLINE void cross_edge(place *at, int32_t size)
{
    int32_t face = at->indexes[2] % CW_CUBE_FACES;
    float sign = face % 2 ? -1 : 1;
    float s = ((float)((2 * at->indexes[0]) + 1) / (float)size) - 1;
    float t = ((float)((2 * at->indexes[1]) + 1) / (float)size) - 1;
    point beyond = project(sign * s, -t, sign);
    if (face < 4) {
        beyond = face < 2 ? project(sign, -t, -sign * s) : project(s, sign, sign * t);
    }
    at->indexes[0] = (int32_t)(beyond.coordinates[0] * (float)size);
    at->indexes[1] = (int32_t)(beyond.coordinates[1] * (float)size);
    at->indexes[2] += beyond.slice - face;
}

/* Sampling */

typedef struct {
    image_pointer image;
    const cw_lookup *lookup;
    int geometry;
    int axes;
    point at;
} job;

INLINE job begin(const cw_lookup *lookup, int geometry)
{
    job self = {
        (image_pointer)lookup->image,
        lookup,
        geometry,
        geometry == CUBE ? 2 : geometry,
        {{lookup->coordinates[0].real, lookup->coordinates[1].real, lookup->coordinates[2].real},
         0}};
    uint32_t last_layer = self.image->layer_count - (self.image->layer_count > 0);
    int32_t layer = (int32_t)__builtin_elementwise_min(lookup->layer, last_layer);
    if (geometry == CUBE) {
        self.at = project(self.at.coordinates[0], self.at.coordinates[1], self.at.coordinates[2]);
        layer *= CW_CUBE_FACES;
    }
    self.at.slice += layer;
    return self;
}

/* The texels around a point: the first, and how far the point is towards the next on each axis. */
typedef struct {
    const GLOBAL cw_image_level *level;
    place first;
    float weights[3];
} neighbourhood;

INLINE neighbourhood surround(const job *self, uint32_t level, bool filters)
{
    image_pointer image = self->image;
    neighbourhood around = {&image->levels[level], {{0, 0, self->at.slice}, false}, {0}};
    bool is_normalised = self->geometry == CUBE || image->has_normalised_coordinates;
    UNROLLED for (int axis = 0; axis < self->axes; axis++)
    {
        float x = scale(self->at.coordinates[axis], around.level->sizes[axis],
                        image->address_modes[axis], is_normalised);
        x -= filters ? 0.5F : 0;
        around.first.indexes[axis] = (int32_t)__builtin_floorf(x) + self->lookup->offsets[axis];
        around.weights[axis] = filters ? quantise(x - __builtin_floorf(x)) : 0;
    }
    return around;
}

/* Each bit of `corner` takes a step along its axis. */
INLINE cw_texel fetch_corner(const job *self, const neighbourhood *around, uint32_t corner)
{
    place at = around->first;
    UNROLLED for (int axis = 0; axis < self->axes; axis++)
    {
        at.indexes[axis] += (int32_t)(corner >> axis & 1);
    }
    if (self->geometry == CUBE && self->image->is_seamless) {
        cross_edge(&at, (int32_t)around->level->sizes[0]);
    }
    UNROLLED for (int axis = 0; axis < self->axes; axis++)
    {
        at.indexes[axis] = apply_mode(at.indexes[axis], (int32_t)around->level->sizes[axis],
                                      self->image->address_modes[axis], &at.is_border);
    }
    cw_texel texel = fetch(self->image, around->level, at);
    if (self->lookup->compares) {
        texel.channels[0] = bits_of(self->lookup->reference <= float_of(texel.channels[0]));
    }
    return texel;
}

/* A texel with no weight adds nothing, even if it is infinite, and a whole one keeps its bits. */
INLINE void accumulate(cw_texel *sum, cw_texel texel, float weight)
{
    UNROLLED for (int i = 0; i < CHANNELS; i++)
    {
        float blend =
            __builtin_fmaf(weight, float_of(texel.channels[i]), float_of(sum->channels[i]));
        uint32_t changed = weight == 1 ? texel.channels[i] : bits_of(blend);
        sum->channels[i] = weight == 0 ? sum->channels[i] : changed;
    }
}

INLINE cw_texel filter(const job *self, uint32_t level)
{
    bool filters = self->image->filters;
    neighbourhood around = surround(self, level, filters);
    cw_texel sum = {{0}};
    uint32_t corner = 0;
    ROLLED do
    {
        float weight = 1;
        UNROLLED for (int axis = 0; axis < self->axes; axis++)
        {
            weight *= corner >> axis & 1 ? around.weights[axis] : 1 - around.weights[axis];
        }
        accumulate(&sum, fetch_corner(self, &around, corner), weight);
    }
    while (++corner < (filters ? 1U << self->axes : 1))
        ;
    return sum;
}

/* The square of how many texels of the first level a step across the screen covers. */
INLINE float squared_stretch(const job *self, const float *gradient)
{
    const cw_lookup *lookup = self->lookup;
    float major = 0;
    float sum = 0;
    UNROLLED for (int axis = 0; axis < (self->geometry == CUBE ? 3 : self->axes); axis++)
    {
        float size = (float)self->image->levels[0].sizes[self->geometry == CUBE ? 0 : axis];
        bool is_normalised = self->geometry == CUBE || self->image->has_normalised_coordinates;
        float step = is_normalised ? gradient[axis] * size : gradient[axis];
        sum += step * step;
        major = __builtin_fmaxf(major, __builtin_fabsf(lookup->coordinates[axis].real));
    }
    return self->geometry == CUBE ? sum / (4 * major * major) : sum;
}

INLINE float choose_level(const job *self)
{
    const cw_lookup *lookup = self->lookup;
    float level = lookup->level;
    if (lookup->has_gradients) {
        float most = __builtin_fmaxf(squared_stretch(self, lookup->gradients[0]),
                                     squared_stretch(self, lookup->gradients[1]));
        level = __nvvm_lg2_approx_f(most) / 2;
    }
    return clamp(level + self->image->level_bias, self->image->min_level, self->image->max_level);
}

/* The kinds of lookup */

INLINE cw_texel indexed(const cw_lookup *lookup, int geometry)
{
    job self = begin(lookup, geometry);
    neighbourhood around = {self.image->levels, {{0, 0, self.at.slice}, false}, {0}};
    around.level += lookup->has_level ? (uint32_t)choose_level(&self) : 0;
    UNROLLED for (int axis = 0; axis < self.axes; axis++)
    {
        around.first.indexes[axis] =
            (int32_t)((uint32_t)lookup->coordinates[axis].whole + (uint32_t)lookup->offsets[axis]);
    }
    return fetch_corner(&self, &around, 0);
}

/* Integers are never filtered. */
INLINE cw_texel nearest(const cw_lookup *lookup, int geometry)
{
    job self = begin(lookup, geometry);
    neighbourhood around = surround(&self, 0, false);
    return fetch_corner(&self, &around, 0);
}

INLINE cw_texel filtered(const cw_lookup *lookup, int geometry)
{
    job self = begin(lookup, geometry);
    return filter(&self, 0);
}

INLINE cw_texel mipmapped(const cw_lookup *lookup, int geometry)
{
    job self = begin(lookup, geometry);
    bool blends = self.image->filters_levels;
    float level = choose_level(&self);
    float first = __builtin_floorf(blends ? level : level + 0.5F);
    float weight = blends ? quantise(level - first) : 0;
    cw_texel sum = {{0}};
    uint32_t step = 0;
    ROLLED do
    {
        cw_texel texel = filter(&self, (uint32_t)first + (weight > 0 ? step : 0));
        accumulate(&sum, texel, step ? weight : 1 - weight);
    }
    while (++step <= blends)
        ;
    return sum;
}

/* Anticlockwise from the lower left, where rows count downwards. */
INLINE cw_texel gathered(const cw_lookup *lookup, int geometry)
{
    job self = begin(lookup, geometry);
    neighbourhood around = surround(&self, 0, true);
    cw_texel result = {{0}};
    ROLLED for (uint32_t i = 0; i < CHANNELS; i++)
    {
        cw_texel texel = fetch_corner(&self, &around, (i ^ (i >> 1)) ^ 2);
        uint32_t value = texel.channels[0];
        UNROLLED for (uint32_t channel = 1; channel < CHANNELS; channel++)
        {
            value = channel == lookup->channel ? texel.channels[channel] : value;
        }
        result = (cw_texel){{result.channels[1], result.channels[2], result.channels[3], value}};
    }
    return result;
}

#define ENTRY(kind, name, geometry)               \
    cw_texel cw_##kind##_##name(cw_lookup lookup) \
    {                                             \
        return kind(&lookup, geometry);           \
    }
#define FLAT_ENTRIES(kind) ENTRY(kind, 1d, 1) ENTRY(kind, 2d, 2) ENTRY(kind, 3d, 3)

/* clang-format off */
FLAT_ENTRIES(indexed)
FLAT_ENTRIES(nearest)   ENTRY(nearest, cube, CUBE)
FLAT_ENTRIES(filtered)  ENTRY(filtered, cube, CUBE)
FLAT_ENTRIES(mipmapped) ENTRY(mipmapped, cube, CUBE)
ENTRY(gathered, 2d, 2)  ENTRY(gathered, cube, CUBE)
    /* clang-format on */

    /* Surfaces */

    /* Converts the values to the surface's format. */
    void cw_write_texel(cw_texel_store store)
{
    image_pointer image = (image_pointer)store.image;
    uint32_t bits = image->channel_bits;
    int32_t most = (int32_t)(UINT32_MAX >> (32 - bits + image->is_signed));
    UNROLLED for (uint32_t i = 0; i < CHANNELS; i++)
    {
        uint32_t code = store.texel.channels[i];
        if (image->reading == CW_READ_HALF) {
            code = __builtin_bit_cast(uint16_t, (_Float16)float_of(code));
        } else if (image->reading >= CW_READ_FRACTION) {
            code = (uint32_t)(int32_t)__builtin_rintf(
                clamp(float_of(code), image->is_signed ? -1 : 0, 1) * (float)most);
        } else if (bits < 32) {
            code = image->is_signed ? (uint32_t)clamp_whole((int32_t)code, -most - 1, most)
                                    : __builtin_elementwise_min(code, (uint32_t)most);
        }
        ROLLED for (uint32_t byte = 0; i < image->channels && byte < bits / 8; byte++)
        {
            ((GLOBAL uint8_t *)store.address)[(i * bits / 8) + byte] =
                (uint8_t)(code >> (8 * byte));
        }
    }
}
