/* Runs generated PTX on a device and on the vm, and compares what they write. */
#ifndef CW_FUZZ_TRIAL_H
#define CW_FUZZ_TRIAL_H

#include "fuzz/kernel.h"

typedef enum {
    CW_FUZZ_AGREES,
    CW_FUZZ_DOES_NOT_FIT, /* in the GPU's shared memory */
    CW_FUZZ_DIFFERS,
    CW_FUZZ_DEVICE_FAILS,
    CW_FUZZ_REFERENCE_FAILS, /* a fault of the generator, the front end or the vm */
    CW_FUZZ_CRASHES,
    CW_FUZZ_HANGS,
} cw_fuzz_verdict;

typedef struct {
    const cw_device *device;
    unsigned seconds; /* after which a trial counts as hanging */
} cw_fuzz_subject;

/* The vm with its threads in the other order, which shows up a race in a generated kernel. */
const cw_device *cw_fuzz_descending_vm(void);

/*
 * Each trial has a process of its own, so the caller must have no threads. Given a name for the
 * PTX, it explains a failure on stderr.
 */
cw_fuzz_verdict cw_fuzz_try(cw_fuzz_subject subject, const char *ptx, const char *name);

/* Shrinks the kernel while it keeps that verdict, and returns its PTX. */
const char *cw_fuzz_minimise(cw_arena *arena, cw_fuzz_subject subject, cw_fuzz_kernel *kernel,
                             cw_fuzz_verdict verdict);

#endif
