#include "devices/cpu/profiles.h"

#include <stdlib.h>
#include <string.h>

#include "devices/cpu/tuner.h"
#include "devices/host.h"

enum {
    SIZE_CLASS_BITS = 3, /* launches within about a factor of eight are of one kind */
    MOST_CODE_TRIALS = 8,
    LEAST_COMPILE_TIME = 50000000, /* nanoseconds to assume, since the code may have been cached */
};

struct cw_cpu_profile {
    cw_cpu_profile *next;
    const cw_native_kernel *usual;
    uint32_t size_class;
    cw_cpu_tuner tuner;
};

void cw_cpu_profiles_create(cw_cpu_profiles *profiles)
{
    *profiles = (cw_cpu_profiles){0};
    pthread_mutex_init(&profiles->lock, NULL);
}

void cw_cpu_profiles_destroy(cw_cpu_profiles *profiles)
{
    for (cw_cpu_profile *current = profiles->first, *next; current; current = next) {
        next = current->next;
        free(current);
    }
    pthread_mutex_destroy(&profiles->lock);
}

static cw_cache_key key_of(const cw_cpu_profile *profile)
{
    cw_cache_key key = profile->usual->key;
    uint32_t kind[] = {profile->size_class, cw_host_core_count()};
    cw_cache_key_add(&key, kind, sizeof kind);
    return key;
}

static cw_cpu_findings recall(const cw_cpu_profile *profile, const cw_launch *launch)
{
    const cw_simd_layout *layout = &profile->usual->layout;
    cw_cpu_findings findings = {.best.arguments = cw_cpu_read_integers(layout, launch),
                                .doubts = cw_cpu_find_doubts(layout, launch)};
    cw_file stored;
    if (findings.doubts && cw_cache_read(key_of(profile), &stored)) {
        if (stored.size == sizeof findings) {
            memcpy(&findings, stored.data, sizeof findings);
        }
        cw_file_release(&stored);
    }
    return findings;
}

/* NULL if there is no memory, and then the static choice will do. */
static cw_cpu_profile *find_profile(cw_cpu_profiles *profiles, const cw_native_kernel *usual,
                                    const cw_launch *launch)
{
    uint32_t size_class = cw_bit_length(cw_volume(launch->grid)) / SIZE_CLASS_BITS;
    cw_cpu_profile *found = profiles->first;
    while (found && (found->usual != usual || found->size_class != size_class)) {
        found = found->next;
    }
    if (found) {
        return found;
    }
    found = malloc(sizeof *found);
    if (found) {
        *found =
            (cw_cpu_profile){.next = profiles->first, .usual = usual, .size_class = size_class};
        found->tuner.findings = recall(found, launch);
        profiles->first = found;
    }
    return found;
}

/* Drops the doubts that can no longer be settled, or be paid for. It is for between trials. */
static void review_doubts(const cw_cpu_profiles *profiles, cw_cpu_findings *findings,
                          const cw_launch *launch)
{
    if (findings->doubts & CW_FIX_ARGUMENTS) {
        cw_cpu_keep_equal_words(&findings->best.arguments, launch);
        findings->doubts &=
            findings->best.arguments.mask ? UINT32_MAX : ~(uint32_t)CW_FIX_ARGUMENTS;
    }
    if (profiles->code_trials >= MOST_CODE_TRIALS) {
        findings->doubts &= CW_FREE_CHANGES;
    }
}

static cw_cpu_advice advise(cw_cpu_profiles *profiles, cw_cpu_profile *profile,
                            const cw_launch *launch)
{
    cw_cpu_tuner *tuner = &profile->tuner;
    bool was_on_trial = tuner->rival;
    if (!was_on_trial) {
        review_doubts(profiles, &tuner->findings, launch);
    }
    uint32_t changes = cw_cpu_tuner_choose(tuner, cw_volume(launch->grid),
                                           CW_MAX(profile->usual->load_time, LEAST_COMPILE_TIME));
    profiles->code_trials += !was_on_trial && (tuner->rival & ~CW_FREE_CHANGES);
    return (cw_cpu_advice){{changes, tuner->findings.best.arguments},
                           tuner->findings.doubts ? profile : NULL};
}

cw_cpu_advice cw_cpu_advise(cw_cpu_profiles *profiles, const cw_native_kernel *usual,
                            const cw_launch *launch)
{
    pthread_mutex_lock(&profiles->lock);
    cw_cpu_profile *profile = find_profile(profiles, usual, launch);
    cw_cpu_advice advice = profile ? advise(profiles, profile, launch) : (cw_cpu_advice){0};
    pthread_mutex_unlock(&profiles->lock);
    return advice;
}

void cw_cpu_report_time(cw_cpu_profiles *profiles, const cw_cpu_advice *advice,
                        const cw_launch *launch, uint64_t time)
{
    if (!advice->profile) {
        return;
    }
    cw_cpu_tuner *tuner = &advice->profile->tuner;
    pthread_mutex_lock(&profiles->lock);
    if (cw_cpu_tuner_record(tuner, advice->strategy.changes, cw_volume(launch->grid), time)) {
        /* If it cannot be stored, the next process finds it out again. */
        char path[PATH_MAX];
        cw_diagnostic ignored;
        cw_cache_store(key_of(advice->profile), &tuner->findings, sizeof tuner->findings, path,
                       &ignored);
    }
    pthread_mutex_unlock(&profiles->lock);
}
