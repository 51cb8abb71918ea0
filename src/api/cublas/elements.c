#include "api/cublas/elements.h"

#include <complex.h>
#include <math.h>

size_t cw_element_size(cudaDataType type)
{
    static const uint8_t sizes[] = {
        [CUDA_R_8I] = 1,  [CUDA_R_16F] = 2, [CUDA_R_16BF] = 2, [CUDA_R_32F] = 4,
        [CUDA_R_32I] = 4, [CUDA_R_64F] = 8, [CUDA_C_32F] = 8,  [CUDA_C_64F] = 16,
    };
    return (size_t)type < CW_COUNT_OF(sizes) ? sizes[type] : 0;
}

cudaDataType cw_real_type(cudaDataType type)
{
    if (type == CUDA_C_32F) {
        return CUDA_R_32F;
    }
    return type == CUDA_C_64F ? CUDA_R_64F : type;
}

typedef union {
    uint32_t bits;
    float value;
} float_bits;

static float from_bfloat(uint16_t bits)
{
    return (float_bits){.bits = (uint32_t)bits << 16}.value;
}

static uint16_t to_bfloat(float value)
{
    uint32_t bits = (float_bits){.value = value}.bits;
    return isnan(value) ? 0x7fff : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

cw_number cw_element_read(cudaDataType type, const void *elements, int64_t index)
{
    switch (type) {
    case CUDA_R_8I: return ((const int8_t *)elements)[index];
    case CUDA_R_16F: return (float)((const _Float16 *)elements)[index];
    case CUDA_R_16BF: return from_bfloat(((const uint16_t *)elements)[index]);
    case CUDA_R_32F: return ((const float *)elements)[index];
    case CUDA_R_32I: return ((const int32_t *)elements)[index];
    case CUDA_R_64F: return ((const double *)elements)[index];
    case CUDA_C_32F: return ((const float _Complex *)elements)[index];
    default: return ((const cw_number *)elements)[index];
    }
}

void cw_element_write(cudaDataType type, void *elements, int64_t index, cw_number value)
{
    double real = creal(value);
    switch (type) {
    case CUDA_R_8I:
        ((int8_t *)elements)[index] = (int8_t)fmax(fmin(rint(real), INT8_MAX), INT8_MIN);
        break;
    case CUDA_R_16F: ((_Float16 *)elements)[index] = (_Float16)(float)real; break;
    case CUDA_R_16BF: ((uint16_t *)elements)[index] = to_bfloat((float)real); break;
    case CUDA_R_32F: ((float *)elements)[index] = (float)real; break;
    case CUDA_R_32I:
        ((int32_t *)elements)[index] = (int32_t)fmax(fmin(rint(real), INT32_MAX), INT32_MIN);
        break;
    case CUDA_R_64F: ((double *)elements)[index] = real; break;
    case CUDA_C_32F: ((float _Complex *)elements)[index] = (float _Complex)value; break;
    default: ((cw_number *)elements)[index] = value; break;
    }
}

__attribute__((always_inline)) static inline void widen(cudaDataType type, const void *from,
                                                        void *to, int count)
{
    float *floats = to;
    for (int i = 0; type == CUDA_R_16F && i < count; i++) {
        floats[i] = (float)((const _Float16 *)from)[i];
    }
    for (int i = 0; type == CUDA_R_16BF && i < count; i++) {
        floats[i] = from_bfloat(((const uint16_t *)from)[i]);
    }
    for (int i = 0; type == CUDA_R_8I && i < count; i++) {
        ((double *)to)[i] = ((const int8_t *)from)[i];
    }
}

#if defined(__x86_64__)
/* Every processor with AVX2 converts halves itself. */
__attribute__((target("avx2,f16c"))) static void widen_quickly(cudaDataType type, const void *from,
                                                               void *to, int count)
{
    widen(type, from, to, count);
}
#endif

void cw_elements_widen(cudaDataType type, const void *from, void *to, int count)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        widen_quickly(type, from, to, count);
        return;
    }
#endif
    widen(type, from, to, count);
}
