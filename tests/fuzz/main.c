/* The differential fuzzer's command line. README.md explains it. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "devices/cpu/cpu.h"
#include "devices/host.h"
#include "devices/webgpu/webgpu.h"
#include "fuzz/trial.h"
#include "web/device/wasm.h"

enum { MISUSE = 2, FILE_MODE = 0666 };

extern const cw_device cw_rust_device;

/* For LeakSanitizer. Crosswarp has no C++, and lavapipe's LLVM keeps some objects for ever. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:operator new\n";
}

static const char usage[] =
    "usage: fuzz [options]\n"
    "  --device NAME   compare this device with the vm: cpu (the default), cpu-1, cpu-8,\n"
    "                  cpu-16 or cpu-32 (with that many lanes), cpu-quick, cpu-portable,\n"
    "                  webgpu, wasm, rust or vm-descending\n"
    "  --seed N        start at this seed (default 1)\n"
    "  --count N       try this many kernels (default 100)\n"
    "  --jobs N        try this many at once (default: one a core)\n"
    "  --timeout N     count a kernel as hanging after this many seconds (default 120)\n"
    "  --print         print the first seed's PTX, and run nothing\n"
    "  --replay FILE   run PTX that the fuzzer wrote, instead of generating any\n";

static const char *const verdicts[] = {
    [CW_FUZZ_AGREES] = "the device agrees with the vm",
    [CW_FUZZ_DOES_NOT_FIT] = "the device has too little shared memory",
    [CW_FUZZ_DIFFERS] = "the device and the vm differ",
    [CW_FUZZ_DEVICE_FAILS] = "the device fails",
    [CW_FUZZ_REFERENCE_FAILS] = "the kernel does not run on the vm",
    [CW_FUZZ_CRASHES] = "the process crashes",
    [CW_FUZZ_HANGS] = "the process hangs",
};

typedef struct {
    const char *device;
    const char *replay;
    uint32_t seed;
    uint32_t count;
    uint32_t jobs;
    uint32_t timeout;
    bool print;
} options;

static bool parse_number(const char *text, uint32_t least, uint32_t *value)
{
    char *end;
    errno = 0;
    unsigned long number = strtoul(text, &end, 10);
    if (errno || end == text || *end || number < least || number > INT32_MAX) {
        fprintf(stderr, "fuzz: '%s' is not a number from %u to %d\n", text, least, INT32_MAX);
        return false;
    }
    *value = (uint32_t)number;
    return true;
}

static bool parse_option(int letter, options *chosen)
{
    switch (letter) {
    case 'd': chosen->device = optarg; return true;
    case 'r': chosen->replay = optarg; return true;
    case 'p': chosen->print = true; return true;
    case 's': return parse_number(optarg, 0, &chosen->seed);
    case 'c': return parse_number(optarg, 1, &chosen->count);
    case 'j': return parse_number(optarg, 1, &chosen->jobs);
    case 't': return parse_number(optarg, 1, &chosen->timeout);
    default: return false;
    }
}

static bool parse_options(int count, char **arguments, options *chosen)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'}, {"replay", required_argument, NULL, 'r'},
        {"seed", required_argument, NULL, 's'},   {"count", required_argument, NULL, 'c'},
        {"jobs", required_argument, NULL, 'j'},   {"timeout", required_argument, NULL, 't'},
        {"print", no_argument, NULL, 'p'},        {0},
    };
    for (int letter; (letter = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        if (!parse_option(letter, chosen)) {
            return false;
        }
    }
    return optind == count;
}

static bool report(cw_status status, const cw_diagnostic *diagnostic)
{
    if (status != CW_OK) {
        cw_diagnostic_print(diagnostic, stderr);
    }
    return status == CW_OK;
}

static void save(const char *path, const char *ptx)
{
    cw_diagnostic diagnostic;
    report(cw_file_write(path, ptx, strlen(ptx), FILE_MODE, &diagnostic), &diagnostic);
}

static cw_fuzz_verdict try_seed(cw_arena *arena, cw_fuzz_subject subject, uint32_t seed)
{
    cw_fuzz_kernel kernel = cw_fuzz_generate(arena, seed);
    const char *ptx = cw_fuzz_write(arena, &kernel);
    const char *path = cw_arena_format(arena, "fuzz-%u.ptx", seed);
    /* It reports a failure at once, since that may not come again. */
    cw_fuzz_verdict verdict = cw_fuzz_try(subject, ptx, path);
    if (verdict <= CW_FUZZ_DOES_NOT_FIT) {
        return verdict;
    }
    save(path, ptx);
    fprintf(stderr, "seed %u: %s; shrinking %s\n", seed, verdicts[verdict], path);
    ptx = cw_fuzz_minimise(arena, subject, &kernel, verdict);
    save(path, ptx);
    fprintf(stderr, "%s: %.*s\n", path, (int)strcspn(ptx, "\n"), ptx);
    cw_fuzz_try(subject, ptx, path);
    return verdict;
}

/* It stops at its first failure, since the next is likely to have the same cause. */
static bool run_job(const options *chosen, cw_fuzz_subject subject, uint32_t job)
{
    uint32_t seed = chosen->seed + job;
    for (uint32_t i = job; i < chosen->count; seed += chosen->jobs) {
        cw_arena *arena = cw_arena_create();
        cw_fuzz_verdict verdict = try_seed(arena, subject, seed);
        cw_arena_destroy(arena);
        if (verdict == CW_FUZZ_DOES_NOT_FIT) {
            printf("seed %u: %s, so another takes its place\n", seed, verdicts[verdict]);
        } else if (verdict == CW_FUZZ_AGREES) {
            i += chosen->jobs;
        } else {
            return false;
        }
    }
    return true;
}

static bool run_jobs(const options *chosen, cw_fuzz_subject subject)
{
    bool agrees = true;
    for (uint32_t job = 0; agrees && job < CW_MIN(chosen->jobs, chosen->count); job++) {
        pid_t child = fork();
        if (child == 0) {
            exit(run_job(chosen, subject, job) ? EXIT_SUCCESS : EXIT_FAILURE);
        }
        if (child < 0) {
            perror("fuzz: cannot start a job");
            agrees = false;
        }
    }
    for (int status; wait(&status) > 0;) {
        agrees &= status == 0;
    }
    if (agrees) {
        printf("%s agrees with the vm on %u kernels, from seed %u\n", chosen->device, chosen->count,
               chosen->seed);
    }
    return agrees;
}

static bool replay(const char *path, cw_fuzz_subject subject)
{
    cw_diagnostic diagnostic;
    cw_file file;
    if (!report(cw_file_read(path, &file, &diagnostic), &diagnostic)) {
        return false;
    }
    cw_fuzz_verdict verdict = cw_fuzz_try(subject, file.data, path);
    printf("%s: %s\n", path, verdicts[verdict]);
    cw_file_release(&file);
    return verdict == CW_FUZZ_AGREES;
}

/* The user's cache would fill up with these kernels, and could hide a change to the compiler. */
static bool run_with_own_cache(const options *chosen, cw_fuzz_subject subject)
{
    cw_diagnostic diagnostic;
    char cache[PATH_MAX];
    if (!report(cw_folder_create_temporary(cache, &diagnostic), &diagnostic)) {
        return false;
    }
    setenv("CROSSWARP_CACHE", cache, true);
    bool agrees = chosen->replay ? replay(chosen->replay, subject) : run_jobs(chosen, subject);
    cw_folder_remove(cache);
    return agrees;
}

static void print_kernel(uint32_t seed)
{
    cw_arena *arena = cw_arena_create();
    cw_fuzz_kernel kernel = cw_fuzz_generate(arena, seed);
    fputs(cw_fuzz_write(arena, &kernel), stdout);
    cw_arena_destroy(arena);
}

static uint32_t forced_changes;

/* The seed chooses the rest of the strategy, so that a saved kernel runs in the same way again. */
static cw_status launch_on_cpu(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    static const struct {
        cw_cpu_change change;
        uint32_t percent;
    } chances[] = {{CW_FLIP_STREAMING, 50},
                   {CW_FLIP_JOINING, 50},
                   {CW_ONE_CORE, 50},
                   {CW_FIX_ARGUMENTS, 15},
                   {CW_KEEP_LOOPS, 10}};
    enum { SEED_WORD = offsetof(cw_fuzz_parameters, seed) / sizeof(uint32_t) };
    uint32_t seed = ((const cw_fuzz_parameters *)launch->parameters)->seed;
    cw_random random = {seed};
    cw_cpu_strategy strategy = {forced_changes, {1 << SEED_WORD, {[SEED_WORD] = seed}}};
    for (size_t i = 0; i < CW_COUNT_OF(chances); i++) {
        strategy.changes |= cw_random_chance(&random, chances[i].percent) ? chances[i].change : 0;
    }
    cw_launch changed = *launch;
    changed.largest_allocation = cw_random_chance(&random, 20) ? UINT64_MAX : 0;
    return cw_cpu_launch_with(kernel, &changed, &strategy, diagnostic);
}

/* The web's own floats are too loose for a comparison of bits. */
static cw_status launch_on_webgpu(cw_device_kernel *kernel, const cw_launch *launch,
                                  cw_diagnostic *diagnostic)
{
    uint32_t seed = ((const cw_fuzz_parameters *)launch->parameters)->seed;
    cw_webgpu_strategy strategy = {.exact_floats = true, .separate_buffers = seed % 2};
    return cw_webgpu_launch_with(kernel, launch, strategy, diagnostic);
}

static cw_status launch_on_wasm(cw_device_kernel *kernel, const cw_launch *launch,
                                cw_diagnostic *diagnostic)
{
    uint32_t seed = ((const cw_fuzz_parameters *)launch->parameters)->seed;
    cw_wasm_options options = {seed % 3 ? CW_BLOCK_REGULAR : CW_BLOCK_FIXED, .exact_floats = true};
    return cw_wasm_launch_with(kernel, launch, options, diagnostic);
}

static bool find_device(const char *name, const cw_device **device)
{
    static const struct {
        const char *name;
        const cw_device *device;
        __typeof__(launch_on_cpu) *launch;
        uint32_t changes;
    } forms[] = {
        {"cpu", &cw_cpu_device, launch_on_cpu, 0},
        {"cpu-1", &cw_cpu_device, launch_on_cpu, CW_WIDTH_1},
        {"cpu-8", &cw_cpu_device, launch_on_cpu, CW_WIDTH_8},
        {"cpu-16", &cw_cpu_device, launch_on_cpu, CW_WIDTH_16},
        {"cpu-32", &cw_cpu_device, launch_on_cpu, CW_WIDTH_32},
        {"cpu-quick", &cw_cpu_device, launch_on_cpu, CW_QUICK_CODE},
        {"cpu-portable", &cw_cpu_device, launch_on_cpu, CW_PORTABLE_CODE},
        {"webgpu", &cw_webgpu_device, launch_on_webgpu, 0},
        {"wasm", &cw_wasm_device, launch_on_wasm, 0},
        {"rust", &cw_rust_device, NULL, 0},
    };
    static cw_device forced;
    for (size_t i = 0; i < CW_COUNT_OF(forms); i++) {
        if (strcmp(name, forms[i].name) == 0) {
            forced_changes = forms[i].changes;
            forced = *forms[i].device;
            forced.launch = forms[i].launch ? forms[i].launch : forced.launch;
            *device = &forced;
            return true;
        }
    }
    if (strcmp(name, "vm-descending") == 0) {
        *device = cw_fuzz_descending_vm();
        return true;
    }
    cw_diagnostic diagnostic;
    return report(cw_find_device(name, device, &diagnostic), &diagnostic);
}

int main(int count, char **arguments)
{
    options chosen = {
        .device = "cpu", .seed = 1, .count = 100, .jobs = cw_host_core_count(), .timeout = 120};
    if (!parse_options(count, arguments, &chosen)) {
        fputs(usage, stderr);
        return MISUSE;
    }
    if (chosen.print) {
        print_kernel(chosen.seed);
        return EXIT_SUCCESS;
    }
    cw_fuzz_subject subject = {.seconds = chosen.timeout};
    if (!find_device(chosen.device, &subject.device)) {
        return MISUSE;
    }
    return run_with_own_cache(&chosen, subject) ? EXIT_SUCCESS : EXIT_FAILURE;
}
