/* A block's memory, and the calls that compiled code makes to the host. */
#include "devices/cpu/block.h"

#include "ir/matrices.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

/* Offsets are 32 bits, so with this much reserved on each side of a window a wild one always
 * faults. */
#define OFFSET_REACH ((size_t)1 << 31)

enum { GRANULE = 64 << 10, SPARE_COUNT = 256 };
_Static_assert((int)CW_SIMD_WINDOW_MARGIN <= GRANULE, "a window's margins must be mapped");

typedef struct {
    alignas(64) pthread_mutex_t lock;
    cw_cpu_block *blocks;
    uint32_t count;
} spare_list;

/* By worker, so that a block's memory stays in the cache of the core that last used it. */
static spare_list spares[SPARE_COUNT] = {
    [0 ... SPARE_COUNT - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};

static cw_dim3 block_index(const cw_cpu_block *block)
{
    const uint32_t *specials = block->schedule.abi.specials;
    return (cw_dim3){specials[CW_SPECIAL_BLOCK_X], specials[CW_SPECIAL_BLOCK_Y],
                     specials[CW_SPECIAL_BLOCK_Z]};
}

void cw_cpu_block_report(const cw_cpu_block *block, cw_status status, const char *problem)
{
    cw_status none = CW_OK;
    if (atomic_compare_exchange_strong(&block->grid->status, &none, status)) {
        cw_dim3 index = block_index(block);
        cw_fail(block->grid->diagnostic, status, CW_NOWHERE,
                "%s, in block (%u,%u,%u) of kernel '%s'; the vm device can name the thread and the "
                "line",
                problem, index.x, index.y, index.z, cw_kernel_of(block->grid->program)->name);
    }
}

_Noreturn void cw_cpu_block_fail(cw_cpu_block *block, cw_status status, const char *problem)
{
    block->recovery->in_kernel = false;
    cw_cpu_block_report(block, status, problem);
    siglongjmp(block->recovery->jump, CW_CPU_FAILED);
}

static void fail(cw_schedule *block, cw_status status, const char *problem)
{
    cw_cpu_block_fail((cw_cpu_block *)block, status, problem);
}

static void trap(cw_simd_block *abi, cw_trap reason)
{
    static const struct {
        cw_status status;
        const char *problem;
    } traps[] = {
        [CW_TRAP_EXPLICIT] = {CW_TRAPPED, "trap"},
        [CW_TRAP_STACK_OVERFLOW] = {CW_STACK_OVERFLOW, "stack overflow"},
        [CW_TRAP_BAD_CALL] = {CW_ILLEGAL_INSTRUCTION, "call through a bad function pointer"},
    };
    cw_cpu_block_fail((cw_cpu_block *)abi, traps[reason].status, traps[reason].problem);
}

static void misaligned(cw_simd_block *abi)
{
    cw_cpu_block_fail((cw_cpu_block *)abi, CW_MISALIGNED_ADDRESS, "misaligned address");
}

static uint64_t read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static size_t bytes_within(uint64_t address, const void *begin, size_t size)
{
    uint64_t offset = address - (uintptr_t)begin;
    return offset < size ? size - offset : 0;
}

static size_t window_bytes(const void *state, uint64_t address)
{
    const cw_cpu_block *block = state;
    const cw_program *program = block->grid->program;
    return bytes_within(address, block->schedule.abi.local, block->local.size) +
           bytes_within(address, block->schedule.abi.shared,
                        program->shared_size + block->grid->launch->dynamic_shared_size) +
           bytes_within(address, block->schedule.abi.parameters, program->parameter_size);
}

static uint64_t serve(cw_simd_block *abi, uint32_t thread, cw_service service)
{
    cw_cpu_block *block = (cw_cpu_block *)abi;
    const cw_launch *launch = block->grid->launch;
    cw_service_request request = {
        .service = service,
        .block = block_index(block),
        .thread = {thread % launch->block.x, thread / launch->block.x % launch->block.y,
                   thread / launch->block.x / launch->block.y},
        .window_bytes = window_bytes,
        .device_state = block,
    };
    for (size_t i = 0; i < CW_MAX_SERVICE_ARGUMENTS; i++) {
        request.arguments[i] = abi->operands[i][0];
    }
    uint64_t result = 0;
    block->recovery->in_kernel = false;
    cw_status status = launch->callbacks->serve(launch->callbacks->context, &request, &result);
    if (status != CW_OK) {
        cw_cpu_block_fail(block, status,
                          status == CW_ASSERTION_FAILED
                              ? "failed assertion"
                              : "bad call to printf, free or the runtime API");
    }
    block->recovery->in_kernel = true;
    return result;
}

static void unmap_window(cw_cpu_window *window)
{
    if (window->memory) {
        munmap(window->memory - window->guard, window->size + 2 * window->guard);
    }
    *window = (cw_cpu_window){0};
}

static bool map_window(cw_cpu_window *window, size_t size, size_t guard)
{
    char *reserved =
        mmap(NULL, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED) {
        return false;
    }
    *window = (cw_cpu_window){reserved + guard, size, guard};
    if (mprotect(window->memory - GRANULE, size + (size_t)2 * GRANULE, PROT_READ | PROT_WRITE) !=
        0) {
        unmap_window(window);
    }
    return window->memory != NULL;
}

/* Makes a window at least that large. Under a limit on address space its guards are short. */
static bool provide_window(cw_cpu_window *window, size_t size, size_t guard)
{
    enum { SHORT_GUARD = 4 * GRANULE };
    if (window->memory && window->size >= size) {
        return true;
    }
    unmap_window(window);
    size = cw_align_up(size, GRANULE);
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return (!is_limited && guard && map_window(window, size, guard)) ||
           map_window(window, size, SHORT_GUARD);
}

static void destroy(cw_cpu_block *block)
{
    unmap_window(&block->shared);
    unmap_window(&block->local);
    unmap_window(&block->groups);
    unmap_window(&block->boards);
    free(block);
}

static cw_cpu_block *create(void)
{
    cw_cpu_block *block = calloc(1, sizeof *block);
    if (block) {
        block->schedule.fail = fail;
        block->schedule.abi = (cw_simd_block){
            .wait = cw_simd_wait_at,
            .exchange = cw_simd_exchange,
            .serve = serve,
            .matrix = cw_cpu_run_matrix_job,
            .clock = read_clock,
            .trap = trap,
            .misaligned = misaligned,
        };
    }
    return block;
}

static void describe_launch(cw_simd_block *abi, const cw_cpu_grid *grid, uint32_t worker)
{
    const cw_launch *launch = grid->launch;
    abi->specials[CW_SPECIAL_GRID_SIZE_X] = launch->grid.x;
    abi->specials[CW_SPECIAL_GRID_SIZE_Y] = launch->grid.y;
    abi->specials[CW_SPECIAL_GRID_SIZE_Z] = launch->grid.z;
    abi->specials[CW_SPECIAL_DYNAMIC_SHARED_SIZE] = launch->dynamic_shared_size;
    abi->specials[CW_SPECIAL_PROCESSOR_COUNT] = cw_cpu_device.processor_count();
    abi->specials[CW_SPECIAL_PROCESSOR] = worker % abi->specials[CW_SPECIAL_PROCESSOR_COUNT];
    abi->specials[CW_SPECIAL_LAUNCH_NUMBER] = launch->number;
    abi->specials[CW_SPECIAL_WORKSPACE_HIGH] = (uint32_t)(launch->workspace >> 32);
    abi->specials[CW_SPECIAL_WORKSPACE_LOW] = (uint32_t)launch->workspace;
    /* Compiled code may read a byte of it even if the kernel has no parameter. */
    abi->parameters = launch->parameters ? launch->parameters : abi;
    abi->variables = launch->variables;
    abi->cached_stores = !grid->streams;
    abi->constants_begin = launch->constants.begin;
    abi->constants_size = launch->constants.end - launch->constants.begin;
}

cw_cpu_block *cw_cpu_block_acquire(cw_cpu_grid *grid, uint32_t worker, cw_cpu_recovery *recovery)
{
    spare_list *list = &spares[worker % SPARE_COUNT];
    pthread_mutex_lock(&list->lock);
    cw_cpu_block *block = list->blocks;
    if (block) {
        list->blocks = block->next;
        list->count--;
    }
    pthread_mutex_unlock(&list->lock);
    block = block ? block : create();
    if (!block) {
        return NULL;
    }
    /* At worst, each thread ends up in a group of its own. */
    const cw_simd_layout *layout = &grid->code->layout;
    size_t threads = cw_align_up(grid->thread_count, CW_WARP_SIZE);
    if (!provide_window(&block->shared, CW_MAX_SHARED_SIZE, OFFSET_REACH) ||
        !provide_window(&block->local, threads * layout->local_size, OFFSET_REACH) ||
        !provide_window(&block->groups, threads * layout->group_size, 0) ||
        (layout->has_boards &&
         !provide_window(&block->boards, threads / CW_WARP_SIZE * CW_BOARD_SIZE, 0))) {
        destroy(block);
        return NULL;
    }
    block->schedule.abi.shared = block->shared.memory;
    block->schedule.abi.local = block->local.memory;
    block->schedule.abi.groups = block->groups.memory;
    block->schedule.abi.boards = block->boards.memory;
    block->schedule.entry = grid->code->entry;
    block->schedule.layout = layout;
    block->schedule.thread_count = grid->thread_count;
    block->grid = grid;
    block->recovery = recovery;
    describe_launch(&block->schedule.abi, grid, worker);
    return block;
}

void cw_cpu_block_release(cw_cpu_block *block, uint32_t worker)
{
    spare_list *list = &spares[worker % SPARE_COUNT];
    pthread_mutex_lock(&list->lock);
    bool is_kept = list->count < CW_CPU_SPARE_BLOCKS;
    if (is_kept) {
        block->next = list->blocks;
        list->blocks = block;
        list->count++;
    }
    pthread_mutex_unlock(&list->lock);
    if (!is_kept) {
        destroy(block);
    }
}
