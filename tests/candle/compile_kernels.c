/*
 * Lowers and validates every kernel of a PTX file, and compiles some or all for the cpu device.
 * Prints a line for each kernel that passes: its name, then its compile time if it was compiled.
 */
#include <getopt.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "devices/cpu/cpu.h"
#include "ptx/ptx.h"

enum { ARCHITECTURE = 80 };

static const char usage[] =
    "usage: compile_kernels [-s STRIDE] [-x WIDTH] [-y HEIGHT] FILE.ptx\n"
    "  -s      compile the first kernel and every STRIDE-th after it (default 1; 0 for none)\n"
    "  -x, -y  the block shape to compile for (default 256 by 1)\n";

typedef struct {
    const char *path;
    uint32_t stride;
    cw_dim3 block;
} settings;

typedef struct {
    const cw_ptx_module *module;
    const cw_ptx_kernel *kernel;
    cw_arena *arena;
    cw_program *program;
} lowering;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static cw_status lower(void *context, cw_diagnostic *diagnostic)
{
    lowering *job = context;
    CW_TRY(cw_ptx_lower(job->module, job->kernel, job->arena, &job->program, diagnostic));
    return cw_program_validate(job->program, diagnostic);
}

static cw_status compile(const cw_program *program, cw_dim3 block, cw_diagnostic *diagnostic)
{
    cw_device_kernel *kernel = NULL;
    CW_TRY(cw_cpu_device.load(program, &kernel, diagnostic));
    cw_status status = cw_cpu_compile(kernel, block, diagnostic);
    cw_cpu_device.unload(kernel);
    return status;
}

static cw_status check_kernel(const cw_ptx_module *module, size_t index, const settings *chosen,
                              cw_diagnostic *diagnostic)
{
    lowering job = {module, cw_ptx_kernel_at(module, index), cw_arena_create(), NULL};
    if (job.arena == NULL) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    bool compiling = chosen->stride != 0 && index % chosen->stride == 0;
    double start = milliseconds();
    cw_status status = cw_arena_guard(lower, &job, diagnostic);
    if (status == CW_OK && compiling) {
        status = compile(job.program, chosen->block, diagnostic);
    }
    if (status == CW_OK && compiling) {
        printf("%s %.0f ms\n", job.kernel->name, milliseconds() - start);
    } else if (status == CW_OK) {
        printf("%s\n", job.kernel->name);
    }
    cw_arena_destroy(job.arena);
    return status;
}

/* Goes on after a failure, so that one run shows them all. */
static bool check_kernels(const cw_ptx_module *module, const settings *chosen)
{
    bool passed = true;
    for (size_t index = 0; index < cw_ptx_kernel_count(module); index++) {
        cw_diagnostic diagnostic;
        if (check_kernel(module, index, chosen, &diagnostic) != CW_OK) {
            fprintf(stderr, "%s: ", cw_ptx_kernel_at(module, index)->name);
            cw_diagnostic_print(&diagnostic, stderr);
            passed = false;
        }
    }
    return passed;
}

static bool check_file(const settings *chosen)
{
    cw_diagnostic diagnostic;
    cw_file file = {0};
    cw_ptx_module *module = NULL;
    cw_status status = cw_file_read(chosen->path, &file, &diagnostic);
    if (status == CW_OK) {
        cw_image image = {chosen->path, file.data, file.size};
        status = cw_ptx_module_open(&image, 1, ARCHITECTURE, &module, &diagnostic);
    }
    bool passed = false;
    if (status == CW_OK) {
        passed = check_kernels(module, chosen);
        cw_ptx_module_close(module);
    } else {
        cw_diagnostic_print(&diagnostic, stderr);
    }
    cw_file_release(&file);
    return passed;
}

static bool parse_number(const char *text, uint32_t *number)
{
    char *end = NULL;
    unsigned long value = strtoul(text, &end, 10);
    *number = (uint32_t)value;
    return end != text && *end == '\0' && value <= UINT32_MAX;
}

static bool parse_arguments(int count, char **arguments, settings *chosen)
{
    for (int option; (option = getopt(count, arguments, "s:x:y:")) != -1;) {
        bool parsed = (option == 's' && parse_number(optarg, &chosen->stride)) ||
                      (option == 'x' && parse_number(optarg, &chosen->block.x)) ||
                      (option == 'y' && parse_number(optarg, &chosen->block.y));
        if (!parsed) {
            return false;
        }
    }
    chosen->path = arguments[optind];
    uint64_t threads = (uint64_t)chosen->block.x * chosen->block.y;
    return optind + 1 == count && threads > 0 && threads <= CW_MAX_BLOCK_THREADS;
}

int main(int argc, char **argv)
{
    settings chosen = {.stride = 1, .block = {256, 1, 1}};
    if (!parse_arguments(argc, argv, &chosen)) {
        fputs(usage, stderr);
        return 2;
    }
    /* A crash or a time limit then still shows how far the run came. */
    setlinebuf(stdout);
    return check_file(&chosen) ? 0 : 1;
}
