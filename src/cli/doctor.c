/* crosswarp doctor. Each check tries the thing itself, where it can, instead of looking for it. */
#include <string.h>

#include "base/cache.h"
#include "base/paths.h"
#include "base/process.h"
#include "cli/cli.h"
#include "devices/device.h"
#include "ptx/ptx.h"

/* A check describes what it found in `finding`, or fails with the problem and its fix. */
typedef cw_status health_check(const char *subject, cw_text *finding, cw_diagnostic *diagnostic);

static cw_status check_installed(const char *relative, cw_text *finding, cw_diagnostic *diagnostic)
{
    char path[PATH_MAX];
    CW_TRY(cw_require_installed(path, relative, diagnostic));
    cw_text_format(finding, "%s", path);
    return CW_OK;
}

static cw_status check_nvcc(const char *subject, cw_text *finding, cw_diagnostic *diagnostic)
{
    (void)subject;
    char path[PATH_MAX];
    bool is_clang = false;
    CW_TRY(cw_find_compiler(path, &is_clang, diagnostic));
    if (is_clang) {
        cw_text_format(finding, "not in use; %s compiles with Crosswarp's headers", path);
        return CW_OK;
    }
    const char *arguments[] = {path, "--version", NULL};
    cw_command command = {.arguments = arguments, .capture_output = true, .capture_errors = true};
    cw_process_result result;
    CW_TRY(cw_process_run(&command, &result, diagnostic));
    const char *found = strstr(result.output.data, "release ");
    char release[32] = "an unknown release";
    if (found) {
        snprintf(release, sizeof release, "%.*s", (int)strcspn(found, ",\n"), found);
    }
    cw_process_result_release(&result);
    if (!strstr(release, "release 13.")) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                       "'%s' is %s; set CUDA_HOME to a CUDA 13 toolkit, or unset it and run "
                       "'./dev env' to install one",
                       path, release);
    }
    char host_compiler[PATH_MAX];
    if (!cw_find_program("g++", host_compiler)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "it needs g++ on PATH; on Debian, run 'apt-get install g++'");
    }
    cw_text_format(finding, "%s, %s", path, release);
    return CW_OK;
}

static cw_status check_cache(const char *subject, cw_text *finding, cw_diagnostic *diagnostic)
{
    (void)subject;
    char path[PATH_MAX];
    cw_status status = cw_cache_folder(path, diagnostic);
    if (status != CW_OK) {
        return cw_fail(diagnostic, status, CW_NOWHERE,
                       "%s, so every run compiles afresh; set CROSSWARP_CACHE to a folder of yours",
                       diagnostic->message);
    }
    cw_text_format(finding, "%s", path);
    return CW_OK;
}

/* The test kernel's threads each write their own number. */
enum { TEST_THREADS = 64 };
static const char test_ptx[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                               ".visible .entry count(.param .u64 numbers) {\n"
                               "  .reg .u32 %thread;\n"
                               "  .reg .u64 %address;\n"
                               "  mov.u32 %thread, %tid.x;\n"
                               "  ld.param.u64 %address, [numbers];\n"
                               "  mad.wide.u32 %address, %thread, 4, %address;\n"
                               "  st.global.u32 [%address], %thread;\n"
                               "  ret;\n"
                               "}\n";

static bool find_test_memory(void *context, uint64_t address, cw_address_range *range)
{
    *range = *(const cw_address_range *)context;
    return range->begin <= address && address < range->end;
}

static cw_status launch_test_kernel(const cw_device *device, cw_device_kernel *kernel,
                                    uint64_t module, cw_address_range memory,
                                    cw_diagnostic *diagnostic)
{
    _Alignas(16) uint64_t parameter = memory.begin;
    cw_launch launch = {
        .grid = {1, 1, 1},
        .block = {TEST_THREADS, 1, 1},
        .parameters = &parameter,
        .module = module,
        .callbacks = &(cw_device_callbacks){.context = &memory, .find_memory = find_test_memory},
    };
    uint32_t *numbers = (uint32_t *)(uintptr_t)memory.begin;
    memset(numbers, 0xff, memory.end - memory.begin);
    CW_TRY(device->launch(kernel, &launch, diagnostic));
    for (uint32_t i = 0; i < TEST_THREADS; i++) {
        if (numbers[i] != i) {
            return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                           "a test kernel gave a wrong answer; please report this");
        }
    }
    return CW_OK;
}

/* The process is about to end, so what the device gives is not given back. */
static cw_status run_test_kernel(cw_arena *arena, const cw_device *device, const cw_ptx_module *ptx,
                                 cw_diagnostic *diagnostic)
{
    const cw_gpu *gpu = device->gpu;
    size_t size = TEST_THREADS * sizeof(uint32_t);
    uint64_t address = 0;
    uint64_t module = 0;
    cw_program *program = NULL;
    cw_device_kernel *kernel = NULL;
    CW_TRY(cw_ptx_lower(ptx, cw_ptx_kernel_at(ptx, 0), arena, &program, diagnostic));
    CW_TRY(gpu ? gpu->allocate(CW_PLACE_PINNED, size, &address, diagnostic)
               : device->allocate(size, &address, diagnostic));
    CW_TRY(gpu && gpu->open_module ? gpu->open_module(ptx, &module, diagnostic) : CW_OK);
    CW_TRY(device->load(program, &kernel, diagnostic));
    cw_status status = launch_test_kernel(device, kernel, module,
                                          (cw_address_range){address, address + size}, diagnostic);
    device->unload(kernel);
    return status;
}

static cw_status check_device(const char *name, cw_text *finding, cw_diagnostic *diagnostic)
{
    const cw_device *device = NULL;
    cw_ptx_module *ptx = NULL;
    cw_image image = {"the test kernel", test_ptx, strlen(test_ptx)};
    CW_TRY(cw_find_device(name, &device, diagnostic));
    CW_TRY(cw_ptx_module_open(&image, 1, CW_DEFAULT_ARCHITECTURE, &ptx, diagnostic));
    cw_status status = run_test_kernel(finding->arena, device, ptx, diagnostic);
    cw_ptx_module_close(ptx);
    CW_TRY(status);
    uint32_t processors = device->processor_count();
    cw_text_format(finding, "ran a test kernel; %u processor%s", processors,
                   processors == 1 ? "" : "s");
    return CW_OK;
}

static void print_line(const char *verdict, const char *label, const char *text)
{
    printf("%-8s %-11s %s\n", verdict, label, text);
}

/* Prints the outcome, and returns whether it was good. */
static bool examine(cw_arena *arena, const char *label, health_check *check, const char *subject)
{
    cw_text finding = {.arena = arena};
    cw_diagnostic problem;
    bool good = check(subject, &finding, &problem) == CW_OK;
    print_line(good ? "ok" : "problem", label, good ? cw_text_string(&finding) : problem.message);
    return good;
}

static cw_status doctor(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    static const struct {
        const char *label;
        health_check *check;
        const char *subject;
    } checks[] = {
        {"libptxrt", check_installed, "lib/libptxrt.so"},
        {"libcudart", check_installed, "lib/" CW_DROP_IN_RUNTIME},
        {"nvcc", check_nvcc, NULL},
        {"cache", check_cache, NULL},
    };
    (void)options;
    puts("crosswarp " CW_VERSION);
    unsigned problems = 0;
    for (size_t i = 0; i < CW_COUNT_OF(checks); i++) {
        problems += !examine(arena, checks[i].label, checks[i].check, checks[i].subject);
    }
    for (size_t i = 0; cw_device_at(i); i++) {
        const char *name = cw_device_at(i)->name;
        const char *label = cw_arena_format(arena, "device %s", name);
        const cw_gpu *gpu = cw_device_at(i)->gpu;
        cw_diagnostic absence;
        if (gpu && gpu->open(&absence) != CW_OK) {
            print_line("absent", label, absence.message);
        } else {
            problems += !examine(arena, label, check_device, name);
        }
    }
    if (problems) {
        return cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE, "found %u problem%s", problems,
                       problems == 1 ? "" : "s");
    }
    return CW_OK;
}

const cw_cli_command cw_doctor_command = {
    .name = "doctor",
    .summary = "say what is installed, what is missing and how to get it",
    .help = "usage: crosswarp doctor\n"
            "\n"
            "Checks the libraries, the compilers and the cache, and runs a small kernel on each\n"
            "device. The exit status is 1 if there is a problem.\n",
    .run = doctor,
};
