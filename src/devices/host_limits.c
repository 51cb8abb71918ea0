/* How much of the machine this process may use. */
#include "devices/host.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CPUS = 8192, USUAL_CACHE_SIZE = 32 << 20 };

static pthread_once_t measured = PTHREAD_ONCE_INIT;
static uint64_t core_count;
static uint64_t memory_size;
static uint64_t cache_size;

/* The numbers on a cgroup file's line. One that is absent, negative or "max" is left as 0. */
static void read_numbers(const char *root, const char *group, const char *name, uint64_t numbers[2])
{
    numbers[0] = numbers[1] = 0;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s/%s", root, group, name) >= (int)sizeof path) {
        return;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char line[64];
    if (fgets(line, sizeof line, file) && line[0] != '-') {
        char *rest = NULL;
        numbers[0] = strtoull(line, &rest, 10);
        numbers[1] = strtoull(rest, NULL, 10);
    }
    (void)fclose(file);
}

static void limit_cores(uint64_t quota, uint64_t period)
{
    if (quota && period) {
        core_count = CW_MIN(core_count, (quota + period - 1) / period);
    }
}

static void limit_memory(const char *root, const char *group, const char *name)
{
    uint64_t limit[2];
    read_numbers(root, group, name, limit);
    if (limit[0]) {
        memory_size = CW_MIN(memory_size, limit[0]);
    }
}

/* Version 2 of cgroups names no controller, and version 1 has a tree for each. */
static void apply_group(const char *controllers, const char *group)
{
    uint64_t quota[2];
    if (!*controllers) {
        read_numbers("/sys/fs/cgroup", group, "cpu.max", quota);
        limit_cores(quota[0], quota[1]);
        limit_memory("/sys/fs/cgroup", group, "memory.max");
    } else if (strcmp(controllers, "memory") == 0) {
        limit_memory("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    } else if (strcmp(controllers, "cpu") == 0 || strcmp(controllers, "cpu,cpuacct") == 0) {
        uint64_t period[2];
        read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", quota);
        read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", period);
        limit_cores(quota[0], period[0]);
    }
}

/* A line reads "number:controllers:group". The limits of the group's ancestors bind too. */
static void apply_membership(char *line)
{
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char *group = strsep(&line, "\n");
    if (!group) {
        return;
    }
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        apply_group(controllers, group);
    }
}

/* Ranks that are not bound to cores of their own share those of the machine. */
static void share_among_ranks(uint64_t machine_cores)
{
    static const char *const counts[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"};
    for (size_t i = 0; i < CW_COUNT_OF(counts); i++) {
        const char *text = getenv(counts[i]);
        long ranks = text ? strtol(text, NULL, 10) : 0;
        if (ranks > 1) {
            core_count = CW_MIN(core_count, CW_MAX(machine_cores / (uint64_t)ranks, 1));
        }
    }
}

static void measure(void)
{
    cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
    long cores = sched_getaffinity(0, sizeof allowed, allowed) == 0
                     ? CPU_COUNT_S(sizeof allowed, allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    core_count = (uint64_t)CW_MAX(cores, 1);
    memory_size = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file) {
        char line[PATH_MAX];
        while (fgets(line, sizeof line, file)) {
            apply_membership(line);
        }
        (void)fclose(file);
    }
    bool has_quota = core_count < (uint64_t)cores;
    share_among_ranks(has_quota ? core_count : (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
}

uint32_t cw_host_core_count(void)
{
    pthread_once(&measured, measure);
    return (uint32_t)core_count;
}

uint64_t cw_host_memory_size(void)
{
    pthread_once(&measured, measure);
    return memory_size;
}

/* A server's cache is larger, but has many other users. */
static void measure_cache(void)
{

    uint64_t kibibytes[2];
    read_numbers("/sys/devices/system/cpu/cpu0/cache/", "index3", "size", kibibytes);
    cache_size = kibibytes[0] ? CW_MIN(kibibytes[0] << 10, 2 * USUAL_CACHE_SIZE) : USUAL_CACHE_SIZE;
}

uint64_t cw_host_cache_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_cache);
    return cache_size;
}
