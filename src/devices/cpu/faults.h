/* Turns a bad memory access in compiled code into a jump, and leaves all others to the host. */
#ifndef CW_DEVICES_CPU_FAULTS_H
#define CW_DEVICES_CPU_FAULTS_H

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

/* What sigsetjmp() returns after the jump. */
enum { CW_CPU_FAULTED = 1, CW_CPU_FAILED };

typedef struct {
    sigjmp_buf jump;
    volatile sig_atomic_t in_kernel; /* a fault at any other time is not ours */
    volatile uintptr_t address;      /* that faulted */
} cw_cpu_recovery;

/*
 * Our handlers are in place between these two, which nest and may overlap among threads. If the
 * host has handlers of its own, it gets them back afterwards.
 */
void cw_cpu_begin_catching(void);
void cw_cpu_end_catching(void);

/* Where this thread's faults go, or NULL. */
void cw_cpu_set_recovery(cw_cpu_recovery *recovery);

#endif
