#include "web/device/wasm.h"

#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "pipeline/web.h"

/*
 * Device memory has the same addresses here and in WebAssembly, and server.mjs knows their end.
 * They lie above the heap of a program that is not position-independent, and below ASan's shadow.
 */
enum { FIRST_ADDRESS = 0x48000000, END_ADDRESS = 0x7f000000, MEMORY_DESCRIPTOR = 3 };
enum { MAX_ALLOCATIONS = 4096, GAP = 256, THREADS = 2 };

struct cw_device_kernel {
    const cw_program *program;
    cw_wasm_options options;
    uint32_t code; /* the server's number for what those options gave, or 0 */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *requests;
static FILE *answers;
static cw_address_range allocations[MAX_ALLOCATIONS];
static size_t allocation_count;
static uint64_t next_address = FIRST_ADDRESS;

static void start(void)
{
    int ends[2];
    int memory = memfd_create("wasm-device", MFD_CLOEXEC);
    if (ftruncate(memory, END_ADDRESS) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        mmap((void *)FIRST_ADDRESS, END_ADDRESS - FIRST_ADDRESS, PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_FIXED_NOREPLACE, memory, FIRST_ADDRESS) == MAP_FAILED) {
        return;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, memory, MEMORY_DESCRIPTOR);
    pid_t child;
    char *const arguments[] = {"node", CW_SERVER, NULL};
    if (posix_spawnp(&child, "node", &actions, NULL, arguments, environ) == 0) {
        requests = fdopen(ends[0], "w");
        answers = fdopen(ends[0], "r");
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
}

static cw_status connect_once(cw_diagnostic *diagnostic)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return answers ? CW_OK : cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE, "cannot start Node");
}

static cw_status allocate(size_t size, uint64_t *address, cw_diagnostic *diagnostic)
{
    CW_TRY(connect_once(diagnostic));
    pthread_mutex_lock(&lock);
    bool fits = size <= END_ADDRESS - next_address && allocation_count < MAX_ALLOCATIONS;
    if (fits) {
        *address = next_address;
        allocations[allocation_count++] = (cw_address_range){*address, *address + size};
        next_address = CW_MIN(cw_align_up(next_address + size + GAP, GAP), END_ADDRESS);
    }
    pthread_mutex_unlock(&lock);
    return fits ? CW_OK : cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
}

static void release(uint64_t address, size_t size)
{
    (void)size;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < allocation_count; i++) {
        if (allocations[i].begin == address) {
            allocations[i] = allocations[--allocation_count];
        }
    }
    pthread_mutex_unlock(&lock);
}

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    CW_TRY(cw_wasm_check(program, diagnostic));
    *kernel = calloc(1, sizeof **kernel);
    (*kernel)->program = program;
    return connect_once(diagnostic);
}

static void unload(cw_device_kernel *kernel)
{
    free(kernel);
}

static void send_bytes(const char *name, const void *data, size_t size)
{
    fprintf(requests, "\"%s\": \"", name);
    for (size_t i = 0; i < size; i++) {
        fprintf(requests, "%02x", ((const uint8_t *)data)[i]);
    }
    fputs("\", ", requests);
}

static void send_launch(const cw_program *program, const cw_launch *launch)
{
    send_bytes("parameters", launch->parameters, program->parameter_size);
    fprintf(requests,
            "\"grid\": [%u, %u, %u], \"block\": [%u, %u, %u], \"sharedMemory\": %u, \"number\": "
            "%u, \"workspace\": %ju, "
            "\"constants\": {\"address\": %ju, \"size\": %ju}, \"poolSize\": %ju, \"variables\": [",
            launch->grid.x, launch->grid.y, launch->grid.z, launch->block.x, launch->block.y,
            launch->block.z, launch->dynamic_shared_size, launch->number, launch->workspace,
            launch->constants.begin, launch->constants.end - launch->constants.begin,
            cw_uses_heap(program) ? launch->heap_size : 0);
    CW_EACH (variable, program->variables) {
        if (cw_is_module_variable(variable)) {
            fprintf(requests, "[%u, %ju], ", variable->place, launch->variables[variable->place]);
        }
    }
    fputs("[]], \"allocations\": [", requests);
    for (size_t i = 0; i < allocation_count; i++) {
        fprintf(requests, "%s[%ju, %ju]", i ? ", " : "", allocations[i].begin, allocations[i].end);
    }
    fputs("]}\n", requests);
    fflush(NULL); /* Node prints to our stdout too */
}

static cw_status read_answer(cw_diagnostic *diagnostic)
{
    static const struct {
        const char *word;
        cw_status status;
    } causes[] = {
        {"assertion", CW_ASSERTION_FAILED},    {"deadlocked", CW_DEADLOCK},
        {"executed a trap", CW_TRAPPED},       {"its stack", CW_STACK_OVERFLOW},
        {"misaligned", CW_MISALIGNED_ADDRESS}, {"out of bounds", CW_ILLEGAL_ADDRESS},
        {"bad ", CW_ILLEGAL_INSTRUCTION},      {"no module", CW_NOT_FOUND},
    };
    char line[sizeof diagnostic->message] = "Node has ended";
    if (fgets(line, sizeof line, answers) && *line == '\n') {
        return CW_OK;
    }
    size_t i = 0;
    while (i < CW_COUNT_OF(causes) && !strstr(line, causes[i].word)) {
        i++;
    }
    return cw_fail(diagnostic, i < CW_COUNT_OF(causes) ? causes[i].status : CW_SYSTEM_ERROR,
                   CW_NOWHERE, "%s", line);
}

typedef struct {
    cw_arena *arena;
    cw_device_kernel *kernel;
    const cw_launch *launch;
    cw_wasm_options options;
} job;

static cw_status run(void *context, cw_diagnostic *diagnostic)
{
    static uint32_t code_count;
    const job *self = context;
    cw_device_kernel *kernel = self->kernel;
    cw_file module = {0};
    if (!kernel->code || kernel->options.openness != self->options.openness ||
        memcmp(kernel->options.block, self->options.block, sizeof self->options.block) != 0) {
        CW_TRY(cw_wasm_build(self->arena, kernel->program, &self->options, &module, diagnostic));
        kernel->options = self->options;
        kernel->code = ++code_count;
    }
    fprintf(requests, "{\"code\": %u, ", kernel->code);
    send_bytes("module", module.data, module.size);
    cw_file_release(&module);
    send_launch(kernel->program, self->launch);
    return read_answer(diagnostic);
}

cw_status cw_wasm_launch_with(cw_device_kernel *kernel, const cw_launch *launch,
                              cw_wasm_options options, cw_diagnostic *diagnostic)
{
    if (options.openness == CW_BLOCK_FIXED) {
        memcpy(options.block, &launch->block, sizeof options.block);
    } else if (launch->block.x % CW_REGULAR_ROW || cw_volume(launch->block) % CW_WARP_SIZE) {
        options.openness = CW_BLOCK_ANY;
    }
    job self = {cw_arena_create(), kernel, launch, options};
    pthread_mutex_lock(&lock);
    cw_status status = cw_arena_guard(run, &self, diagnostic);
    if (status == CW_NOT_FOUND) { /* a translation would have this module ready */
        self.options.openness = CW_BLOCK_ANY;
        status = cw_arena_guard(run, &self, diagnostic);
    }
    pthread_mutex_unlock(&lock);
    cw_arena_destroy(self.arena);
    return status;
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    const char *floats = getenv("CROSSWARP_EXACT_FLOATS");
    cw_wasm_options options = {getenv("WASM_FIXES_BLOCK") ? CW_BLOCK_FIXED : CW_BLOCK_REGULAR,
                               .exact_floats = floats && *floats == '1'};
    return cw_wasm_launch_with(kernel, launch, options, diagnostic);
}

static uint32_t processor_count(void)
{
    return THREADS;
}

const cw_device cw_wasm_device = {
    .name = "wasm",
    .processor_count = processor_count,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
};
