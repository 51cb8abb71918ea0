/* Rounding to the two 16-bit formats, in any direction, on the host or the device. */
#pragma once

#include "../cuda_runtime.h"

namespace __cw
{
enum rounding { rn, rz, rd, ru };

template <int fraction_bits> __CW_BOTH unsigned short narrow(double value, rounding mode)
{
    const int bias = (1 << (14 - fraction_bits)) - 1,
              infinity = 0x7fff >> fraction_bits << fraction_bits;
    unsigned long long bits = bits_as<unsigned long long>(value);
    int sign = bits >> 63 << 15, exponent = int(bits >> 52 & 0x7ff) - 1023 + bias;
    if (!__builtin_isfinite(value) || value == 0) {
        return value == 0 ? sign : value == value ? sign | infinity : 0x7fff;
    }
    int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    dropped = dropped < 60 ? dropped : 60;
    unsigned long long digits = (bits & ((1ull << 52) - 1)) | 1ull << 52, unit = 1ull << dropped;
    bool is_outward = mode == (sign ? rd : ru);
    digits += mode == rn ? unit / 2 - 1 + (digits >> dropped & 1) : is_outward ? unit - 1 : 0;
    int size = (digits >> dropped) + ((exponent < 1 ? 0 : exponent - 1) << fraction_bits);
    return sign | (size < infinity ? size : infinity - (mode != rn && !is_outward));
}

/* A double that rounds to 16 bits as the integer does: the bits that it drops leave a trace. */
template <class T> __CW_BOTH double widen_integer(T value)
{
    return sizeof value < 8 || ((double)value < 0x1p53 && (double)value > -0x1p53)
               ? value
               : (value & ~T(0xfff)) | (value & 0xfff ? 0x800 : 0);
}

struct binary16 {
    enum { fraction_bits = 10 };

    __CW_BOTH float widen(unsigned short bits)
    {
#ifdef __CUDA_ARCH__
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
#else
        unsigned size = (bits & 0x7fff) << 13;
        float value = size >= 0x7c00 << 13 ? bits_as<float>(size | 0x7f800000)
                                           : bits_as<float>(size) * 0x1p112f;
        return bits >> 15 ? -value : value;
#endif
    }

    __CW_BOTH unsigned short nearest(float value)
    {
#ifdef __CUDA_ARCH__
        unsigned short bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
#else
        return narrow<fraction_bits>(value, rn);
#endif
    }
};

struct brain16 {
    enum { fraction_bits = 7 };

    __CW_BOTH float widen(unsigned short bits)
    {
        return bits_as<float>((unsigned)bits << 16);
    }

    __CW_BOTH unsigned short nearest(float value)
    {
        unsigned bits = bits_as<unsigned>(value);
        return value == value ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : 0x7fff;
    }
};
} // namespace __cw
