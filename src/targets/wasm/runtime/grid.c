/* The exports. Each thread of the page calls `run`, and takes blocks until none is left. */
#include <string.h>

#include "targets/wasm/runtime/launch.h"

/* Blocks that wait for others stay resident: at most so many for each thread, and in so many bytes.
 */
enum { MAX_RESIDENT = 64, RESIDENT_BUDGET = 64 << 20 };

enum { CHUNKS_PER_WORKER = 16, JOINED_THREADS = 4096, MARGIN = CW_SIMD_WINDOW_MARGIN };

extern cw_simd_entry crosswarp_kernel;
extern const cw_simd_layout crosswarp_layout;

static uint32_t thread_count(const cw_wasm_launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static uint64_t block_count(const cw_wasm_launch *launch)
{
    return (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

/* Offsets in a block's memory. */
typedef struct {
    uint64_t groups;
    uint64_t local;
    uint64_t shared;
    uint64_t end;
} block_plan;

static block_plan plan_block(const cw_wasm_launch *launch)
{
    uint64_t threads = cw_align_up(thread_count(launch), CW_WARP_SIZE);
    block_plan plan = {.groups = cw_align_up(sizeof(cw_wasm_block), MARGIN)};
    plan.local =
        cw_align_up(plan.groups + (threads * crosswarp_layout.group_size), MARGIN) + MARGIN;
    plan.shared =
        cw_align_up(plan.local + (threads * crosswarp_layout.local_size), MARGIN) + MARGIN;
    plan.end = plan.shared + CW_SIMD_SHARED_EXTENT;
    return plan;
}

static uint32_t resident_limit(const cw_wasm_launch *launch)
{
    uint64_t affordable = CW_MAX(RESIDENT_BUDGET / plan_block(launch).end, 1);
    return crosswarp_layout.may_spin
               ? (uint32_t)CW_MIN(CW_MIN(affordable, MAX_RESIDENT), block_count(launch))
               : 1;
}

/* If not, a pointer is less aligned than this module assumes, and the next module should run. */
__attribute__((export_name("takes_pointers"))) bool
cw_wasm_takes_pointers(const cw_wasm_launch *launch)
{
    return cw_simd_checks_suffice(&crosswarp_layout, launch->parameters);
}

/* The bytes that each call of `run` needs, aligned to 256. */
__attribute__((export_name("scratch_size"))) double
cw_wasm_scratch_size(const cw_wasm_launch *launch)
{
    return (double)(plan_block(launch).end * resident_limit(launch));
}

/* How many blocks each call of `run` is sure to keep going at once. */
__attribute__((export_name("resident_limit"))) uint32_t
cw_wasm_resident_limit(const cw_wasm_launch *launch)
{
    return crosswarp_layout.may_spin ? resident_limit(launch) : UINT32_MAX >> 1;
}

static cw_wasm_block *prepare_block(cw_wasm_launch *launch, char *scratch, uint32_t slot,
                                    uint32_t worker)
{
    block_plan plan = plan_block(launch);
    char *memory = scratch + (slot * plan.end);
    cw_wasm_block *block = (cw_wasm_block *)memory;
    cw_simd_block *abi = &block->schedule.abi;
    *abi = (cw_simd_block){
        .specials = {[CW_SPECIAL_DYNAMIC_SHARED_SIZE] = launch->dynamic_shared_size,
                     [CW_SPECIAL_PROCESSOR] = worker,
                     [CW_SPECIAL_PROCESSOR_COUNT] = launch->worker_count,
                     [CW_SPECIAL_LAUNCH_NUMBER] = launch->number,
                     [CW_SPECIAL_WORKSPACE_LOW] = launch->workspace},
        .parameters = launch->parameters,
        .variables = launch->variables,
        .constants_begin = launch->constants,
        .constants_size = launch->constants_size,
        .shared = memory + plan.shared,
        .local = memory + plan.local,
        .groups = memory + plan.groups,
        .span = 1,
        .cached_stores = true,
    };
    memcpy(&abi->specials[CW_SPECIAL_BLOCK_SIZE_X], launch->block, sizeof launch->block);
    memcpy(&abi->specials[CW_SPECIAL_GRID_SIZE_X], launch->grid, sizeof launch->grid);
    block->schedule.entry = crosswarp_kernel;
    block->schedule.layout = &crosswarp_layout;
    block->schedule.thread_count = thread_count(launch);
    block->launch = launch;
    cw_wasm_offer_services(block);
    return block;
}

static void place_block(cw_wasm_block *block, uint64_t number)
{
    uint32_t *index = &block->schedule.abi.specials[CW_SPECIAL_BLOCK_X];
    for (int axis = 0; axis < 3; number /= block->launch->grid[axis++]) {
        index[axis] = (uint32_t)(number % block->launch->grid[axis]);
    }
}

static bool has_failed(cw_wasm_launch *launch)
{
    return atomic_load_explicit(&launch->cause, memory_order_relaxed) != 0;
}

static void run_in_turn(cw_wasm_block *block, uint64_t first, uint64_t end)
{
    const cw_wasm_launch *launch = block->launch;
    cw_simd_block *abi = &block->schedule.abi;
    uint32_t most = crosswarp_layout.walks_rows ? JOINED_THREADS / launch->block[0] : 1;
    uint32_t x = launch->grid[0];
    for (uint64_t number = first; number < end; number += abi->span, x += abi->span) {
        if (x == launch->grid[0]) {
            place_block(block, number);
            x = abi->specials[CW_SPECIAL_BLOCK_X];
        }
        abi->specials[CW_SPECIAL_BLOCK_X] = x;
        abi->span = (uint32_t)CW_MIN(CW_MIN(most, launch->grid[0] - x), end - number);
        if (crosswarp_layout.has_passes) {
            cw_simd_start_groups(&block->schedule);
            while (!cw_simd_run_groups(&block->schedule)) {
            }
        } else {
            crosswarp_kernel(abi);
        }
    }
}

/* A new block starts whenever the others have all had a turn without ending. */
static void run_side_by_side(cw_wasm_launch *launch, char *scratch, uint32_t worker)
{
    cw_wasm_block *blocks[MAX_RESIDENT] = {0}; /* the running ones come first */
    uint32_t running = 0;
    for (bool has_more = true; (has_more || running) && !has_failed(launch);) {
        if (has_more && running < resident_limit(launch)) {
            uint64_t number = atomic_fetch_add(&launch->next_block, 1);
            has_more = number < block_count(launch);
            if (has_more) {
                blocks[running] = blocks[running] ? blocks[running]
                                                  : prepare_block(launch, scratch, running, worker);
                place_block(blocks[running], number);
                cw_simd_start_groups(&blocks[running++]->schedule);
            }
        }
        for (uint32_t i = running; i-- > 0;) {
            if (cw_simd_run_groups(&blocks[i]->schedule)) {
                cw_wasm_block *ended = blocks[i];
                blocks[i] = blocks[--running];
                blocks[running] = ended;
            }
        }
    }
}

__attribute__((export_name("run"))) void cw_wasm_run(cw_wasm_launch *launch, char *scratch,
                                                     uint32_t worker)
{
    if (crosswarp_layout.may_spin) {
        run_side_by_side(launch, scratch, worker);
        return;
    }
    cw_wasm_block *block = prepare_block(launch, scratch, 0, worker);
    uint64_t count = block_count(launch);
    uint64_t chunk = CW_MAX(count / launch->worker_count / CHUNKS_PER_WORKER, 1);
    for (uint64_t first;
         !has_failed(launch) && (first = atomic_fetch_add(&launch->next_block, chunk)) < count;) {
        run_in_turn(block, first, CW_MIN(first + chunk, count));
    }
}
