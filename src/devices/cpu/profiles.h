/* What a kernel's launches have shown so far, for each kind of launch. Any thread may call these.
 */
#ifndef CW_DEVICES_CPU_PROFILES_H
#define CW_DEVICES_CPU_PROFILES_H

#include <pthread.h>

#include "devices/cpu/strategy.h"

typedef struct cw_cpu_profile cw_cpu_profile;

typedef struct {
    pthread_mutex_t lock;
    cw_cpu_profile *first;
    uint32_t code_trials; /* of changes that need code of their own */
} cw_cpu_profiles;

typedef struct {
    cw_cpu_strategy strategy;
    cw_cpu_profile *profile; /* NULL if the launch's time is of no interest */
} cw_cpu_advice;

void cw_cpu_profiles_create(cw_cpu_profiles *profiles);
void cw_cpu_profiles_destroy(cw_cpu_profiles *profiles);

/* `usual` is the code that the static rules choose for the launch. */
cw_cpu_advice cw_cpu_advise(cw_cpu_profiles *profiles, const cw_native_kernel *usual,
                            const cw_launch *launch);
/* The time is in nanoseconds, or UINT64_MAX if the advice could not be followed. */
void cw_cpu_report_time(cw_cpu_profiles *profiles, const cw_cpu_advice *advice,
                        const cw_launch *launch, uint64_t time);

#endif
