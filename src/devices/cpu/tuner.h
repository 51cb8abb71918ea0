/*
 * Finds the best strategy for launches of one kind, by timing one change at a time on launches that
 * the program makes anyway. It only keeps accounts: the caller runs, times and locks.
 */
#ifndef CW_DEVICES_CPU_TUNER_H
#define CW_DEVICES_CPU_TUNER_H

#include "devices/cpu/strategy.h"

/* What is worth remembering in the cache. */
typedef struct {
    cw_cpu_strategy best;
    uint32_t doubts; /* the changes that are still to be tried */
} cw_cpu_findings;

/* Start with the findings, and the rest zero. Times are in nanoseconds. */
typedef struct {
    cw_cpu_findings findings;
    uint64_t savings;   /* run time that has not yet been set against the cost of a trial */
    uint32_t rival;     /* the change on trial, or 0 */
    uint64_t blocks;    /* in the launches that the trial compares */
    uint32_t skipped;   /* launches of another size since the last that counted */
    uint32_t counts[2]; /* of the best strategy's launches, and of the rival's */
    uint64_t least[2];
} cw_cpu_tuner;

/* The changes for a launch of that many blocks. It can pay for `compile_time` only if it is hot. */
uint32_t cw_cpu_tuner_choose(cw_cpu_tuner *tuner, uint64_t blocks, uint64_t compile_time);
/* Returns whether the findings changed. A time of UINT64_MAX says that the changes cannot be made.
 */
bool cw_cpu_tuner_record(cw_cpu_tuner *tuner, uint32_t changes, uint64_t blocks, uint64_t time);

#endif
