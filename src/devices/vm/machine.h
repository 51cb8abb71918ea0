/* The state of a running launch, and what the interpreter's parts ask of one another. */
#ifndef CW_DEVICES_VM_MACHINE_H
#define CW_DEVICES_VM_MACHINE_H

#include <stdatomic.h>

#include "devices/host_stall.h"
#include "devices/vm/code.h"
#include "devices/vm/vm.h"

/* Rounds of loops, and calls, that a thread makes before the others get a turn. */
enum { CW_VM_TIME_SLICE = 4096 };

typedef struct cw_vm_observer cw_vm_observer;

typedef struct {
    cw_vm_order order;
    const cw_vm_observer *observer; /* or NULL */
    void *notes;                    /* the observer's */
} cw_vm_settings;

/* One launch. All workers share it. */
typedef struct {
    const cw_vm_code *code;
    const cw_launch *launch;
    cw_vm_order order;
    const cw_vm_observer *observer;
    void *notes;
    uint64_t block_count;
    uint32_t block_threads;
    uint32_t shared_size;
    uint32_t local_size;
    uint32_t processor_count;
    atomic_uint frees; /* each one outdates what the workers know of memory */
    atomic_bool failed;
    cw_diagnostic *diagnostic; /* written by whoever sets `failed` */
    cw_stall_group stalls;
    _Alignas(64) atomic_uint_least64_t next_block;
} cw_vm_grid;

/* What a thread needs only between its first step and its last, so that it can be handed on. */
typedef struct cw_vm_stack {
    struct cw_vm_stack *next_spare;
    uint64_t *slots;
    size_t slot_capacity;
    char *local;
} cw_vm_stack;

enum { CW_VM_KNOWN_RANGES = 8 };

/* One host thread's part in a launch. */
typedef struct {
    cw_vm_grid *grid;
    uint32_t processor;
    cw_vm_stack *spare_stacks;
    cw_address_range known_ranges[CW_VM_KNOWN_RANGES];
    uint32_t ranges_found;
    uint32_t frees_seen;
} cw_vm_worker;

typedef struct cw_vm_block cw_vm_block;

typedef struct {
    cw_vm_block *block;
    const cw_vm_step *step; /* the next to run, or the one that it waits at */
    cw_vm_stack *stack;     /* NULL before its first step and after its last */
    uint64_t *slots;        /* of the innermost call */
    uint32_t index;         /* within the block */
    uint32_t call_depth;
    uint32_t stack_top;
    uint32_t time_left;
    uint32_t companions; /* the lanes that it last gathered with */
    bool is_traced;
    /* A thread spins if each round of a loop sees the same through atomic and volatile accesses. */
    uint32_t same_rounds;
    uint64_t seen;
    uint64_t seen_before;
} cw_vm_thread;

/* Masks of lanes. A live lane that is not running is in just one of the others. */
typedef struct {
    cw_vm_thread *threads;
    uint32_t live;
    uint32_t ready;
    uint32_t ready_later; /* from the warp's next turn on */
    uint32_t gathering;
    uint32_t meeting; /* at a warp-wide operation */
    uint32_t
        arriving[CW_BARRIER_COUNT];     /* at a barrier that the rest of the warp has not reached */
    uint32_t waiting[CW_BARRIER_COUNT]; /* at a barrier, for other warps */
    uint32_t turns_held; /* for how long busy lanes have kept gathering ones waiting */
} cw_vm_warp;

typedef struct {
    uint32_t warps; /* a mask of those that have arrived */
    uint32_t arrivals;
    uint32_t expected;
    uint32_t true_count;
} cw_vm_barrier;

struct cw_vm_block {
    cw_vm_worker *worker;
    cw_vm_block *next;
    uint64_t number; /* in the grid */
    cw_dim3 index;
    void *notes;
    char *shared;
    uint32_t warp_count;
    uint32_t live_warps; /* a mask */
    uint32_t idleness;   /* grows while no thread exits; fast if they spin */
    cw_vm_barrier barriers[CW_BARRIER_COUNT];
    cw_vm_warp warps[CW_MAX_BLOCK_THREADS / CW_WARP_SIZE];
    cw_vm_thread threads[];
};

/* How a step, or a thread's turn, ends. */
typedef enum {
    CW_VM_CONTINUE,
    CW_VM_WAITING,
    CW_VM_SPINNING,
    CW_VM_POLLING,   /* out of time, in a loop with atomic or volatile accesses */
    CW_VM_COMPUTING, /* out of time elsewhere */
    CW_VM_EXITED,
    CW_VM_FAULTED,
} cw_vm_outcome;

/* Loops with `index` at each set bit of a 32-bit mask, from the lowest. */
#define CW_VM_EACH_BIT(index, mask)                                               \
    for (uint32_t index##_rest = (mask), index;                                   \
         index##_rest && ((index) = (uint32_t)__builtin_ctz(index##_rest), true); \
         index##_rest &= index##_rest - 1)

static inline const cw_vm_grid *cw_vm_grid_of(const cw_vm_thread *thread)
{
    return thread->block->worker->grid;
}

static inline bool cw_vm_holds(cw_address_range range, uint64_t address, uint32_t size)
{
    return range.begin <= address && address < range.end && size <= range.end - address;
}

/* Whether the worker already knows that memory to be allocated. */
static inline bool cw_vm_knows(const cw_vm_worker *worker, uint64_t address, uint32_t size)
{
    if (worker->frees_seen != atomic_load_explicit(&worker->grid->frees, memory_order_relaxed)) {
        return false;
    }
    for (uint32_t i = 0; i < CW_VM_KNOWN_RANGES; i++) {
        if (cw_vm_holds(worker->known_ranges[i], address, size)) {
            return true;
        }
    }
    return false;
}

static inline cw_vm_warp *cw_vm_warp_of(const cw_vm_thread *thread)
{
    return &thread->block->warps[thread->index / CW_WARP_SIZE];
}

static inline uint32_t cw_vm_lane_bit(const cw_vm_thread *thread)
{
    return UINT32_C(1) << thread->index % CW_WARP_SIZE;
}

static inline uint64_t cw_vm_source(const cw_vm_thread *thread, uint32_t index)
{
    return thread->slots[thread->step->sources[index]];
}

/* Of a load, store or atomic operation. */
static inline uint32_t cw_vm_access_size(const cw_vm_step *step)
{
    return step->bits / 8U * step->components;
}

static inline void cw_vm_give(cw_vm_thread *thread, uint64_t result)
{
    thread->slots[thread->step->result] = result;
}

/* Adds to what the thread has seen in this round of its loop. */
static inline void cw_vm_see(cw_vm_thread *thread, uint64_t value)
{
    uint64_t mixed = (thread->seen ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    thread->seen = (mixed ^ mixed >> 32) | 1;
}

/*
 * The functions that take a thread work on its current step. With CW_VM_CONTINUE they leave it at
 * the next step to run.
 */

/* interpret.c */
cw_vm_outcome cw_vm_run_thread(cw_vm_thread *thread);

/* thread.c */
cw_dim3 cw_vm_position(uint64_t index, cw_dim3 shape);
uint64_t cw_vm_query(const cw_vm_thread *thread);
cw_vm_outcome cw_vm_serve(cw_vm_thread *thread);
/* Whether this is the launch's first failure, whose diagnostic the caller then writes. */
bool cw_vm_claim_failure(cw_vm_grid *grid);
/* Ends the launch. The message goes on to say which thread it was. */
cw_vm_outcome cw_vm_fault(const cw_vm_thread *thread, cw_status status, const char *format, ...)
    CW_PRINTF(3, 4);

/* stack.c */
cw_vm_outcome cw_vm_start(cw_vm_thread *thread);
cw_vm_outcome cw_vm_call(cw_vm_thread *thread);
cw_vm_outcome cw_vm_return(cw_vm_thread *thread);
cw_vm_outcome cw_vm_set_stack_top(cw_vm_thread *thread);
/* Negative if `a` is at an earlier place in the program, calls included, and 0 at the same. */
int cw_vm_compare_places(const cw_vm_thread *a, const cw_vm_thread *b);
void cw_vm_release_stack(cw_vm_thread *thread);
void cw_vm_free_stacks(cw_vm_worker *worker);
/* Adds its place, its slots and its local memory to a digest. */
uint64_t cw_vm_digest_thread(uint64_t digest, const cw_vm_thread *thread);

/* memory.c */
/* The generic addresses of the shared, local or parameter space. */
cw_address_range cw_vm_window(const cw_vm_thread *thread, cw_space space);
cw_vm_outcome cw_vm_load(cw_vm_thread *thread);
cw_vm_outcome cw_vm_store(cw_vm_thread *thread);
cw_vm_outcome cw_vm_update(cw_vm_thread *thread);
/* The shared, local or parameter space if a generic address is in its window, and else global. */
cw_space cw_vm_space_of(const cw_vm_thread *thread, uint64_t address);

/* warp.c */
cw_vm_outcome cw_vm_meet(cw_vm_thread *thread);
/* After a lane's exit, completes the warp-wide operations that waited only for it. */
void cw_vm_review_meetings(cw_vm_warp *warp);
/* Lets the gathering lanes that are furthest behind go on. */
void cw_vm_release_gathering(cw_vm_warp *warp);

/* barrier.c */
cw_vm_outcome cw_vm_arrive(cw_vm_thread *thread);
/* After a lane's exit, completes the barriers that waited only for it. */
void cw_vm_review_barriers(cw_vm_block *block, cw_vm_warp *warp);

/* block.c */
/* Returns NULL when there is no memory. */
cw_vm_block *cw_vm_block_create(cw_vm_worker *worker);
void cw_vm_block_destroy(cw_vm_block *block);
void cw_vm_block_start(cw_vm_block *block, uint64_t index);
/* Runs it until it ends, the launch fails, or a thread has spun or used up its time. */
void cw_vm_block_run(cw_vm_block *block);
/* Whether it has got nowhere for so long that it may be waiting for a block that has not started.
 */
bool cw_vm_block_is_idle(const cw_vm_block *block);

/* grid.c */
cw_status cw_vm_run_grid(const cw_vm_code *code, const cw_launch *launch, cw_vm_settings settings,
                         cw_diagnostic *diagnostic);

#endif
