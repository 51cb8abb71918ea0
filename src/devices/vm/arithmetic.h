/* The meaning of the pure operations. Values are bits, zero-extended. */
#ifndef CW_DEVICES_VM_ARITHMETIC_H
#define CW_DEVICES_VM_ARITHMETIC_H

#include "devices/vm/code.h"

uint64_t cw_vm_integer(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c);
uint64_t cw_vm_combine_integers(cw_combine combine, unsigned bits, uint64_t old, uint64_t value);

/* These need the host's default floating-point mode, and leave it so. */
uint64_t cw_vm_float(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c);
uint64_t cw_vm_add_floats(unsigned bits, uint64_t a, uint64_t b);
uint64_t cw_vm_flush(unsigned bits, uint64_t value);

#endif
