/* What the checker keeps beside the vm's kernels, launches, blocks and threads, and its hooks. */
#ifndef CW_CHECKS_THREADS_H
#define CW_CHECKS_THREADS_H

#include "checks/regions.h"
#include "devices/vm/observer.h"

/* Bytes left unused after each object in a frame. */
enum { CW_FRAME_GAP = 32 };

typedef struct {
    cw_vm_code code;
    cw_site_id *sites; /* by step; 0 until it is needed */
} cw_checked_kernel;

typedef struct {
    cw_checked_kernel *kernel;
    cw_job job;
    uint64_t refusals;
    _Alignas(32) char scratch[32]; /* what a refused access gets */
} cw_launch_notes;

/* The bits of a value that are undefined, and where they come from. */
typedef struct {
    uint64_t bits;
    uint64_t address;
    const cw_vm_step *source; /* a load or a shuffle */
    uint16_t thread;
    bool may_be_padding; /* it lay among written bytes, and has only been moved since */
} cw_poison;

typedef enum { CW_LOCAL_UNUSED, CW_LOCAL_UNWRITTEN, CW_LOCAL_WRITTEN } cw_local_state;

typedef struct {
    cw_clock *known;
    cw_clock *seen[CW_LEVEL_COUNT]; /* through relaxed reads; a fence makes it known */
    cw_clock
        *fenced[CW_LEVEL_COUNT]; /* what it knew at its last fence; a relaxed write passes it on */

    /* The kernel's own steps: for what happens in a function, the outermost call. */
    const cw_vm_step *call;
    const cw_vm_step *last_store; /* since the last barrier */
    const cw_vm_step *store_itself;

    uint8_t *local;     /* a cw_local_state for each byte */
    cw_poison *poisons; /* by slot */
    size_t poison_count;
    cw_poison *local_poisons; /* by word; NULL until one is stored */
    const cw_vm_step *spill;  /* the last such store, since printf's arguments go there */
    uint64_t spill_address;
} cw_thread_notes;

typedef struct {
    uint64_t key; /* of its first thread */
    uint32_t now;
    uint32_t barrier_time;
    uint32_t warp_times[CW_MAX_BLOCK_THREADS / CW_WARP_SIZE];
    uint32_t exchange_times[CW_MAX_BLOCK_THREADS / CW_WARP_SIZE];
    bool has_clocks;
    cw_clock *finished_reads;
    cw_clock *arrivals[CW_BARRIER_COUNT]; /* at barriers for some of the threads */

    cw_history shared_history;
    uint64_t *shared_written;
    cw_poison *shared_poisons; /* by word; NULL until one is stored */
    CW_ARRAY(cw_object) shared_objects;
    cw_thread_notes threads[];
} cw_block_notes;

static inline cw_launch_notes *cw_launch_notes_of(const cw_vm_thread *thread)
{
    return cw_vm_grid_of(thread)->notes;
}

static inline cw_block_notes *cw_block_notes_of(const cw_vm_thread *thread)
{
    return thread->block->notes;
}

static inline cw_thread_notes *cw_notes_of(const cw_vm_thread *thread)
{
    return &cw_block_notes_of(thread)->threads[thread->index];
}

static inline cw_site_id cw_site_of(const cw_vm_thread *thread, const cw_vm_step *step)
{
    const cw_checked_kernel *kernel = cw_launch_notes_of(thread)->kernel;
    cw_site_id *site = &kernel->sites[step - kernel->code.steps.items];
    return *site ? *site : (*site = cw_site_in_kernel(step->origin));
}

static inline cw_place cw_place_of(const cw_vm_thread *thread, const cw_vm_step *step)
{
    return (cw_place){cw_site_of(thread, step), thread->block->index,
                      cw_vm_position(thread->index, cw_vm_grid_of(thread)->launch->block)};
}

static inline cw_plain_read cw_plain_read_by(const cw_vm_thread *thread, const cw_vm_step *step)
{
    const cw_block_notes *block = cw_block_notes_of(thread);
    return (cw_plain_read){&cw_launch_notes_of(thread)->job, block->key + thread->index, block->now,
                           block->barrier_time, cw_site_of(thread, step)};
}

/* prepare.c */
/* A copy that is easier to check, and does the same. */
cw_program *cw_prepare_for_checks(cw_arena *arena, const cw_program *program);

/* windows.c: shared and local memory */
void cw_start_shared(cw_vm_block *block);
void cw_destroy_shared(cw_block_notes *notes);
void cw_note_stack(cw_vm_thread *thread, uint32_t old_top, const cw_function *function);
/* The object in that space that is nearest to the address. It may be none. */
cw_object cw_object_near(const cw_vm_thread *thread, cw_space space, uint64_t address);
/* Where the cause of an undefined word in a window is kept. Unless it `creates`, it may give NULL.
 */
cw_poison *cw_poison_at(const cw_vm_thread *thread, uint64_t address, bool creates);

/* accesses.c */
void *cw_check_access(cw_vm_thread *thread, uint64_t address, cw_status verdict);
bool cw_allow_read(cw_vm_thread *thread, const cw_vm_step *step, uint64_t address);

/* poison.c */
void cw_trace_poison(cw_vm_thread *thread);
void cw_clear_poison(cw_vm_thread *thread);
void cw_exchange_poison(cw_vm_warp *warp, uint32_t peers);
/* For the current access. `unwritten` has a bit for each of its bytes. */
void cw_load_poison(cw_vm_thread *thread, uint64_t address, uint64_t unwritten,
                    bool may_be_padding);
/* Gives such bits for what a traced thread stores. */
uint64_t cw_store_poison(cw_vm_thread *thread, cw_space space, uint64_t address);

/* synchronisation.c */
/* Checks the current access for races. What it acquires or releases is passed on. */
void cw_order_access(cw_vm_thread *thread, cw_history *history, const cw_object *object,
                     uint64_t address);
void cw_order_fence(cw_vm_thread *thread);
void cw_order_lanes(cw_vm_warp *warp, uint32_t peers);
void cw_order_arrival(cw_vm_warp *warp, uint32_t barrier);
void cw_order_barrier(cw_vm_block *block, uint32_t barrier);
void cw_drop_clocks(cw_vm_block *block);

/* divergence.c */
void cw_check_meeting(const cw_vm_warp *warp, uint32_t peers);
void cw_check_barrier(const cw_vm_block *block, uint32_t barrier);

#endif
