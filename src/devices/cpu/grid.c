/* Shares a launch's blocks among the cores. A block is one worker's job from start to end. */
#include "devices/cpu/block.h"

#include <inttypes.h>
#include <sched.h>

#include "devices/host.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <fenv.h>
#endif

enum {
    SHARES = 8,          /* a worker takes this fraction of its part of what is left */
    MAX_RESIDENT = 1024, /* spinning blocks of one worker */
    INTERLEAVED_THREADS = 4096,
    FUSED_THREADS = 2048, /* at a time: what they touch stays in the first level of cache */
    STALL_NANOSECONDS = 200000,
};

typedef struct {
    cw_cpu_grid *grid;
    uint32_t number;
    cw_cpu_recovery recovery;
    cw_cpu_block *blocks;
    uint32_t block_count;
    cw_cpu_block *volatile running;
} worker;

static bool has_failed(cw_cpu_grid *grid)
{
    return atomic_load_explicit(&grid->status, memory_order_relaxed) != CW_OK;
}

/* Takes the next `count` blocks, or those that are left. Returns how many. */
static uint64_t claim(cw_cpu_grid *grid, uint64_t count, uint64_t *first)
{
    *first = atomic_fetch_add_explicit(&grid->next_block, count, memory_order_relaxed);
    return *first < grid->block_count ? CW_MIN(count, grid->block_count - *first) : 0;
}

static void place_block(cw_cpu_block *block, uint64_t number)
{
    cw_dim3 grid = block->grid->launch->grid;
    block->schedule.abi.specials[CW_SPECIAL_BLOCK_X] = (uint32_t)(number % grid.x);
    block->schedule.abi.specials[CW_SPECIAL_BLOCK_Y] = (uint32_t)(number / grid.x % grid.y);
    block->schedule.abi.specials[CW_SPECIAL_BLOCK_Z] = (uint32_t)(number / grid.x / grid.y);
}

static void run_range(cw_cpu_block *block, uint64_t first, uint64_t count)
{
    cw_cpu_grid *grid = block->grid;
    uint32_t most = grid->code->layout.joins_blocks ? grid->span : 1;
    uint32_t x = grid->launch->grid.x;
    for (uint64_t done = 0; done < count && !has_failed(grid); done += block->schedule.abi.span) {
        if (x == grid->launch->grid.x) {
            place_block(block, first + done);
            x = block->schedule.abi.specials[CW_SPECIAL_BLOCK_X];
        }
        block->schedule.abi.specials[CW_SPECIAL_BLOCK_X] = x;
        block->schedule.abi.span =
            (uint32_t)CW_MIN(CW_MIN(most, grid->launch->grid.x - x), count - done);
        x += block->schedule.abi.span;
        if (grid->code->layout.has_passes) {
            cw_simd_start_groups(&block->schedule);
            while (!cw_simd_run_groups(&block->schedule)) {
            }
        } else {
            cw_simd_enter(grid->code->entry, &block->schedule.abi);
        }
    }
}

/* The worker has a block of each grid, the earliest first. Returns false after a failure. */
static bool run_fused_range(worker *self, uint64_t first, uint64_t count)
{
    uint64_t part = FUSED_THREADS / self->grid->thread_count;
    for (uint64_t done = 0; done < count; done += part) {
        for (cw_cpu_block *block = self->blocks; block; block = block->next) {
            self->running = block;
            run_range(block, first + done, CW_MIN(part, count - done));
            if (has_failed(block->grid)) {
                return false;
            }
        }
    }
    return true;
}

/* Large ranges first, for the caches, and small ones last, so that the workers end together. */
static void run_in_ranges(worker *self)
{
    cw_cpu_grid *grid = self->grid;
    uint64_t first = 0;
    for (uint64_t count = 1; count && !has_failed(grid);) {
        uint64_t left = grid->block_count - first;
        count = claim(grid, grid->worker_count == 1 ? left : left / SHARES / grid->worker_count + 1,
                      &first);
        if (!grid->earlier) {
            run_range(self->blocks, first, count);
        } else if (!run_fused_range(self, first, count)) {
            return;
        }
    }
}

static bool is_overdue(const cw_cpu_grid *grid)
{
    return grid->deadline && cw_host_now() > grid->deadline;
}

static void run_until_deadline(worker *self)
{
    for (uint64_t first;
         !is_overdue(self->grid) && !has_failed(self->grid) && claim(self->grid, 1, &first);) {
        run_range(self->blocks, first, 1);
    }
}

static bool start_next(cw_cpu_block *block)
{
    uint64_t number;
    if (!claim(block->grid, 1, &number)) {
        return false;
    }
    place_block(block, number);
    cw_simd_start_groups(&block->schedule);
    return true;
}

static bool add_block(worker *self, cw_cpu_grid *grid)
{
    cw_cpu_block *block = cw_cpu_block_acquire(grid, self->number, &self->recovery);
    if (block) {
        block->next = self->blocks;
        self->blocks = block;
        self->block_count++;
    }
    return block != NULL;
}

static void drop_block(worker *self, cw_cpu_block **link)
{
    cw_cpu_block *block = *link;
    *link = block->next;
    self->block_count--;
    cw_cpu_block_release(block, self->number);
}

/* The blocks here may be waiting for some that have not started, so start as many again. */
static void admit_blocks(worker *self)
{
    uint32_t wanted = CW_MIN(2 * self->block_count, MAX_RESIDENT);
    while (self->block_count < wanted &&
           atomic_load(&self->grid->next_block) < self->grid->block_count &&
           add_block(self, self->grid)) {
        if (!start_next(self->blocks)) {
            drop_block(self, &self->blocks);
        }
    }
}

/* Gives each block a turn. Returns whether one ended. */
static bool run_round(worker *self)
{
    bool progress = false;
    for (cw_cpu_block **link = &self->blocks; *link;) {
        self->running = *link;
        bool ended = cw_simd_run_groups(&(*link)->schedule);
        progress |= ended;
        if (ended && (self->block_count > 1 || !start_next(*link))) {
            drop_block(self, link);
        } else {
            link = &(*link)->next;
        }
    }
    return progress;
}

/* Whether it is a cooperative launch with blocks still to start, which the others surely await. */
static bool is_incomplete(cw_cpu_grid *grid)
{
    return grid->launch->workspace && atomic_load(&grid->next_block) < grid->block_count;
}

static uint64_t digest_blocks(const worker *self)
{
    uint64_t digest = 0;
    for (const cw_cpu_block *block = self->blocks; block; block = block->next) {
        digest = cw_digest(digest, block->groups.memory, block->groups.size);
        digest = cw_digest(digest, block->shared.memory, block->shared.size);
        digest = cw_digest(digest, block->local.memory, block->local.size);
    }
    return digest;
}

static void look_for_deadlock(worker *self, cw_stall *stall)
{
    if (cw_stall_look(stall, digest_blocks(self), self->grid->program, self->grid->launch)) {
        cw_cpu_block_report(self->blocks, CW_DEADLOCK, CW_SPIN_DEADLOCK);
    }
}

static void run_in_turns(worker *self)
{
    if (!start_next(self->blocks)) {
        return;
    }
    cw_stall stall;
    cw_stall_join(&stall, &self->grid->stalls);
    uint64_t stalled_since = 0;
    while (self->blocks && !has_failed(self->grid)) {
        if (run_round(self)) {
            stalled_since = 0;
            cw_stall_is_due(&stall, true);
        } else if (!stalled_since) {
            stalled_since = cw_host_now();
        } else if (is_incomplete(self->grid) || cw_host_now() - stalled_since > STALL_NANOSECONDS) {
            if (cw_stall_is_due(&stall, false)) {
                look_for_deadlock(self, &stall);
            }
            admit_blocks(self);
            sched_yield();
            stalled_since = 0;
        }
    }
    cw_stall_leave(&stall);
}

/* Neighbouring blocks advance through a grid-stride loop together, so memory is walked in order. */
static void run_interleaved(worker *self)
{
    cw_cpu_grid *grid = self->grid;
    uint64_t wanted = CW_MIN(INTERLEAVED_THREADS / grid->thread_count, CW_CPU_SPARE_BLOCKS);
    wanted = CW_MIN(wanted, grid->block_count / grid->worker_count / 2 + 1);
    while (self->block_count < wanted && add_block(self, self->grid)) {
    }
    uint64_t first;
    for (uint64_t count; !has_failed(grid) && (count = claim(grid, self->block_count, &first));) {
        cw_cpu_block *running[CW_CPU_SPARE_BLOCKS];
        cw_cpu_block *block = self->blocks;
        for (uint64_t i = 0; i < count; i++, block = block->next) {
            place_block(block, first + i);
            cw_simd_start_groups(&block->schedule);
            running[i] = block;
        }
        while (count && !has_failed(grid)) {
            uint64_t unfinished = 0;
            for (uint64_t i = 0; i < count; i++) {
                self->running = running[unfinished] = running[i];
                unfinished += !cw_simd_run_groups(&running[i]->schedule);
            }
            count = unfinished;
        }
    }
}

static void run_blocks(worker *self)
{
    const cw_simd_layout *layout = &self->grid->code->layout;
    if (self->grid->earlier) {
        run_in_ranges(self);
    } else if (layout->may_spin) {
        run_in_turns(self);
    } else if (self->grid->deadline) {
        run_until_deadline(self);
    } else {
        (layout->interleaves ? run_interleaved : run_in_ranges)(self);
    }
}

static void run_guarded(worker *self)
{
    int outcome = sigsetjmp(self->recovery.jump, false);
    if (outcome == CW_CPU_FAULTED) {
        char problem[64];
        (void)snprintf(problem, sizeof problem, "illegal address 0x%" PRIxPTR,
                       self->recovery.address);
        /* The processor does not report an address that is beyond its address space. */
        cw_cpu_block_report(self->running, CW_ILLEGAL_ADDRESS,
                            self->recovery.address ? problem : "null or wild address");
    } else if (outcome == 0) {
        self->recovery.in_kernel = true;
        run_blocks(self);
        self->recovery.in_kernel = false;
    }
}

/* Kernels need rounding to nearest, subnormals and no traps, whatever the host has chosen. */
static void run_in_default_mode(worker *self)
{
#if defined(__x86_64__)
    unsigned host_mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    run_guarded(self);
    _mm_setcsr(host_mode);
    /* Streaming stores must be visible before the launch ends. */
    _mm_sfence();
#else
    fenv_t host_mode;
    fegetenv(&host_mode);
    fesetenv(FE_DFL_ENV);
    run_guarded(self);
    fesetenv(&host_mode);
#endif
}

static void work(void *context, uint32_t number)
{
    worker self = {.grid = context, .number = number};
    cw_cpu_grid *lacking = self.grid;
    while (lacking && add_block(&self, lacking)) {
        lacking = lacking->earlier;
    }
    if (!lacking) {
        self.running = self.blocks;
        cw_cpu_set_recovery(&self.recovery);
        run_in_default_mode(&self);
        cw_cpu_set_recovery(NULL);
    }
    while (self.blocks) {
        drop_block(&self, &self.blocks);
    }
}

cw_status cw_cpu_run_grid(cw_cpu_grid *grid)
{
    cw_cpu_begin_catching();
    cw_host_run_parallel(work, grid, grid->worker_count - 1);
    cw_cpu_end_catching();
    if (!has_failed(grid) && grid->next_block < grid->block_count && !is_overdue(grid)) {
        return cw_fail(grid->diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE,
                       "no memory or address space for a block of kernel '%s'",
                       cw_kernel_of(grid->program)->name);
    }
    return grid->status;
}
