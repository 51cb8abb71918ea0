/* The meaning of the pure operations. Values are bits, zero-extended. */
#ifndef CW_DEVICES_VM_ARITHMETIC_H
#define CW_DEVICES_VM_ARITHMETIC_H

#include "devices/vm/code.h"

typedef union {
    uint32_t bits;
    float value;
} cw_vm_float_bits;

static inline float cw_vm_as_float(uint64_t bits)
{
    return (cw_vm_float_bits){.bits = (uint32_t)bits}.value;
}

static inline uint64_t cw_vm_from_float(float value)
{
    return (cw_vm_float_bits){.value = value}.bits;
}

/* Cuts an integer down to the step's result. */
static inline uint64_t cw_vm_wrap(const cw_vm_step *step, uint64_t value)
{
    return value & UINT64_MAX >> (64 - step->bits);
}

uint64_t cw_vm_integer(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c);
uint64_t cw_vm_combine_integers(cw_combine combine, unsigned bits, uint64_t old, uint64_t value);

/* These need the host's default floating-point mode, and leave it so. */
uint64_t cw_vm_float(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c);
uint64_t cw_vm_add_floats(unsigned bits, uint64_t a, uint64_t b);
uint64_t cw_vm_flush(unsigned bits, uint64_t value);

#endif
