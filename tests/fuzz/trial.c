#include "fuzz/trial.h"

#include <fcntl.h>
#include <signal.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "devices/vm/vm.h"
#include "ptx/ptx.h"

enum {
    ARCHITECTURE = 80,
    STACK_SIZE = 8 << 10,
    /* Above what a sanitizer exits with. */
    FIRST_VERDICT_STATUS = 40,
};

typedef struct {
    cw_arena *arena;
    uint32_t seed;
    uint32_t output_size;
    cw_launch launch;
    cw_ptx_module *module;
    cw_program *program;
    cw_diagnostic diagnostic;
} trial;

static cw_status launch_descending(cw_device_kernel *kernel, const cw_launch *launch,
                                   cw_diagnostic *diagnostic)
{
    return cw_vm_launch(kernel, launch, CW_VM_DESCENDING, diagnostic);
}

const cw_device *cw_fuzz_descending_vm(void)
{
    static cw_device device;
    device = cw_vm_device;
    device.launch = launch_descending;
    return &device;
}

/* Random bits alone would seldom be an edge case, or a float of ordinary size. */
static uint32_t draw_word(cw_random *random)
{
    static const uint32_t edges[] = {0,          1,          0xffffffff, 0x80000000, 0x7fffffff,
                                     0x7f800000, 0xff800000, 0x7fc00000, 0x00800000, 0x7f7fffff,
                                     0x3f800000, 0x3f000000, 0x4f000000, 0x7ff00000, 0x000fffff};
    uint64_t bits = cw_random_bits(random);
    switch (bits >> 61) {
    case 0: return edges[(uint32_t)bits % CW_COUNT_OF(edges)];
    case 1: return bits & 0xff;
    case 2:
    case 3:
    case 4: return (bits & 0x87ffffff) + 0x3c000000;
    default: return (uint32_t)bits;
    }
}

static const uint32_t *input_words(void)
{
    static uint32_t words[CW_FUZZ_INPUT_SIZE / 4];
    static cw_random random;
    if (!random.state) {
        for (size_t i = 0; i < CW_COUNT_OF(words); i++) {
            words[i] = draw_word(&random);
        }
    }
    return words;
}

static cw_status prepare(trial *self, const char *ptx, const char *name)
{
    cw_launch *launch = &self->launch;
    enum { HEADING_FIELDS = 9 };
    if (sscanf(ptx, CW_FUZZ_HEADING, &self->seed, &launch->grid.x, &launch->grid.y, &launch->grid.z,
               &launch->block.x, &launch->block.y, &launch->block.z, &launch->dynamic_shared_size,
               &self->output_size) != HEADING_FIELDS) {
        return cw_fail(&self->diagnostic, CW_INVALID_ARGUMENT, (cw_location){name, 1, 1},
                       "the first line does not describe a launch");
    }
    cw_image image = {name, ptx, strlen(ptx)};
    CW_TRY(cw_ptx_module_open(&image, 1, ARCHITECTURE, &self->module, &self->diagnostic));
    const cw_ptx_kernel *kernel = cw_ptx_find_kernel(self->module, "fuzz");
    if (!kernel) {
        return cw_fail(&self->diagnostic, CW_NOT_FOUND, CW_NOWHERE, "there is no kernel 'fuzz'");
    }
    CW_TRY(cw_ptx_lower(self->module, kernel, self->arena, &self->program, &self->diagnostic));
    return cw_program_validate(self->program, &self->diagnostic);
}

static bool find_memory(void *context, uint64_t address, cw_address_range *range)
{
    *range = *(const cw_address_range *)context;
    return range->begin <= address && address < range->end;
}

/* The input and the output lie one after the other, so the comparison covers both. */
static size_t memory_size(const trial *self)
{
    return CW_FUZZ_INPUT_SIZE + (size_t)self->output_size;
}

static cw_status launch_on(trial *self, const cw_device *device, uint64_t address)
{
    cw_fuzz_parameters parameters = {address + CW_FUZZ_INPUT_SIZE / 2, address + CW_FUZZ_INPUT_SIZE,
                                     self->seed};
    cw_address_range memory = {address, address + memory_size(self)};
    cw_device_callbacks callbacks = {.context = &memory, .find_memory = find_memory};
    cw_launch launch = self->launch;
    launch.stack_size = STACK_SIZE;
    launch.parameters = &parameters;
    launch.callbacks = &callbacks;
    cw_device_kernel *kernel;
    CW_TRY(device->load(self->program, &kernel, &self->diagnostic));
    cw_status status = device->launch(kernel, &launch, &self->diagnostic);
    device->unload(kernel);
    return status;
}

static cw_status run_on_gpu(trial *self, const cw_device *device, char *memory)
{
    uint64_t address;
    CW_TRY(device->gpu->open(&self->diagnostic));
    CW_TRY(device->gpu->allocate(CW_PLACE_DEVICE, memory_size(self), &address, &self->diagnostic));
    cw_transfer copy = cw_plain_copy(address, (uintptr_t)memory, memory_size(self));
    CW_TRY(device->gpu->transfer(&copy, &self->diagnostic));
    CW_TRY(launch_on(self, device, address));
    copy = cw_plain_copy((uintptr_t)memory, address, memory_size(self));
    return device->gpu->transfer(&copy, &self->diagnostic);
}

/* Returns the memory afterwards, which lasts as long as the process, or NULL. */
static const uint32_t *run_on(trial *self, const cw_device *device)
{
    uint64_t address;
    if ((device->gpu ? &cw_vm_device : device)
            ->allocate(memory_size(self), &address, &self->diagnostic) != CW_OK) {
        return NULL;
    }
    char *memory = (char *)(uintptr_t)address;
    memcpy(memory, input_words(), CW_FUZZ_INPUT_SIZE);
    memset(memory + CW_FUZZ_INPUT_SIZE, CW_FUZZ_OUTPUT_FILL, self->output_size);
    cw_status status =
        device->gpu ? run_on_gpu(self, device, memory) : launch_on(self, device, address);
    return status == CW_OK ? (const uint32_t *)memory : NULL;
}

static void list_differences(trial *self, const uint32_t *expected, const uint32_t *actual)
{
    enum { MOST_LISTED = 8 };
    cw_text list = {.arena = self->arena};
    size_t count = 0;
    for (size_t i = 0; i < memory_size(self) / 4; i++) {
        if (expected[i] != actual[i] && count++ < MOST_LISTED) {
            cw_text_format(&list, "\n  output byte %lld: 0x%08x, but the vm has 0x%08x",
                           (long long)i * 4 - CW_FUZZ_INPUT_SIZE, actual[i], expected[i]);
        }
    }
    cw_fail(&self->diagnostic, CW_ASSERTION_FAILED, CW_NOWHERE, "%zu words differ%s", count,
            cw_text_string(&list));
}

static bool fits(trial *self, const cw_gpu *gpu)
{
    enum { DEVICE_SHARE = 13 << 10 }; /* what webgpu takes, at most, for its warps and barriers */
    return !gpu || self->diagnostic.status != CW_UNSUPPORTED ||
           self->program->shared_size + self->launch.dynamic_shared_size + DEVICE_SHARE <=
               gpu->measure().max_shared_size;
}

static cw_fuzz_verdict compare(trial *self, const cw_device *device)
{
    const uint32_t *expected = run_on(self, &cw_vm_device);
    if (!expected) {
        return CW_FUZZ_REFERENCE_FAILS;
    }
    const uint32_t *actual = run_on(self, device);
    if (!actual) {
        return fits(self, device->gpu) ? CW_FUZZ_DEVICE_FAILS : CW_FUZZ_DOES_NOT_FIT;
    }
    if (memcmp(expected, actual, memory_size(self)) == 0) {
        return CW_FUZZ_AGREES;
    }
    list_differences(self, expected, actual);
    return CW_FUZZ_DIFFERS;
}

static cw_fuzz_verdict judge(const cw_device *device, const char *ptx, const char *name)
{
    trial self = {.arena = cw_arena_create()};
    cw_fuzz_verdict verdict = prepare(&self, ptx, name ? name : "fuzz.ptx") == CW_OK
                                  ? compare(&self, device)
                                  : CW_FUZZ_REFERENCE_FAILS;
    if (verdict != CW_FUZZ_AGREES && name) {
        cw_diagnostic_print(&self.diagnostic, stderr);
    }
    if (self.module) {
        cw_ptx_module_close(self.module);
    }
    cw_arena_destroy(self.arena);
    return verdict;
}

cw_fuzz_verdict cw_fuzz_try(cw_fuzz_subject subject, const char *ptx, const char *name)
{
    input_words(); /* once here, not once in each child */
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        if (!name && nowhere >= 0) {
            dup2(nowhere, STDERR_FILENO);
        }
        alarm(subject.seconds);
        exit(FIRST_VERDICT_STATUS + (int)judge(subject.device, ptx, name));
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("cannot run a trial");
        exit(EXIT_FAILURE);
    }
    if (WIFSIGNALED(status)) {
        return WTERMSIG(status) == SIGALRM ? CW_FUZZ_HANGS : CW_FUZZ_CRASHES;
    }
    int verdict = WEXITSTATUS(status) - FIRST_VERDICT_STATUS;
    return verdict >= 0 && verdict < CW_FUZZ_CRASHES ? (cw_fuzz_verdict)verdict : CW_FUZZ_CRASHES;
}

typedef struct {
    cw_arena *arena;
    cw_fuzz_subject subject;
    cw_fuzz_verdict verdict;
    const char *smallest;
} failure;

static bool still_fails(const cw_fuzz_kernel *kernel, void *context)
{
    failure *self = context;
    const char *ptx = cw_fuzz_write(self->arena, kernel);
    if (strcmp(ptx, self->smallest) != 0 &&
        cw_fuzz_try(self->subject, ptx, NULL) != self->verdict) {
        return false;
    }
    self->smallest = ptx;
    return true;
}

const char *cw_fuzz_minimise(cw_arena *arena, cw_fuzz_subject subject, cw_fuzz_kernel *kernel,
                             cw_fuzz_verdict verdict)
{
    failure self = {arena, subject, verdict, cw_fuzz_write(arena, kernel)};
    cw_fuzz_shrink(kernel, still_fails, &self);
    return self.smallest;
}
