/*
 * What compiled kernels and the code that runs them agree on.
 *
 * A block's threads run in groups, one thread to a vector lane. A group starts as `width`
 * consecutive threads. When only some of its lanes must wait, they leave as a group of their own.
 */
#ifndef CW_TARGETS_SIMD_ABI_H
#define CW_TARGETS_SIMD_ABI_H

#include <stdalign.h>

#include "base/bits.h"
#include "ir/ops.h"

/* The two symbols of a compiled kernel. The first points to a cw_simd_entry, or in WebAssembly is
 * one. */
#define CW_SIMD_ENTRY_SYMBOL "crosswarp_kernel"
#define CW_SIMD_LAYOUT_SYMBOL "crosswarp_layout"

/* LLVM IR that starts with this is to be compiled as quickly as can be. */
#define CW_SIMD_QUICK_HEADING "; quick\n"

/* LLVM IR that starts with this is for WebAssembly. */
#define CW_SIMD_WASM_HEADING "; wasm\n"

/* Idle lanes may read and rewrite memory this far beyond either end of a window. */
enum { CW_SIMD_WINDOW_MARGIN = 4096 };

/* Addresses this far from the start of the shared window count as shared. */
enum { CW_SIMD_SHARED_EXTENT = 256 << 10 };

/* A mask of pointer parameters has a bit for each of the first so many 8-byte words. */
enum { CW_SIMD_TRACKED_POINTERS = 31, CW_SIMD_ALIGNMENT_BITS = 5 };

/* All the members are 32-bit. */
typedef struct {
    uint32_t width;
    uint32_t group_size;     /* bytes, with the saved values; 0 if no thread ever waits */
    uint32_t local_size;     /* bytes of local memory for each thread */
    uint32_t has_passes;     /* whether it needs its groups started, and may need the scheduler */
    uint32_t may_spin;       /* whether a thread may wait in a loop for another */
    uint32_t counts_threads; /* whether a barrier may be for only some threads */
    uint32_t has_boards;     /* whether it has matrix operations */
    uint32_t interleaves;    /* whether neighbouring blocks do best to take turns */
    uint32_t joins_blocks;   /* whether it obeys `span` */
    uint32_t
        walks_rows; /* it has no long loop, and its lanes are not scattered over global memory */

    /* Where the compiler's choice may not be the best. */
    uint32_t rival_widths;    /* their sum */
    uint32_t takes_turns;     /* it interchanged a loop */
    uint32_t has_atomics;     /* on global memory */
    uint32_t narrow_integers; /* a bit for each word of the parameters that it reads as an i32 */
    uint32_t wide_integers;   /* the same for the low word of an i64 */

    /* By bit: the pointers that must have it clear, or else the code may miss a misaligned access.
     */
    uint32_t aligned_parameters[CW_SIMD_ALIGNMENT_BITS];

    /* What streaming stores would write. */
    uint32_t streamed_size; /* bytes for each thread, counting a loop once */
    uint32_t streams_in_loop;
    uint32_t streamed_parameters; /* pointers that only those stores use */
    uint32_t read_parameters;
} cw_simd_layout;

/* Whether the code would notice every misaligned access in a launch with these parameters. */
static inline bool cw_simd_checks_suffice(const cw_simd_layout *layout, const uint8_t *parameters)
{
    unsigned wrong_bits = 0;
    for (unsigned bit = 0; bit < CW_SIMD_ALIGNMENT_BITS; bit++) {
        for (uint32_t rest = layout->aligned_parameters[bit]; rest; rest &= rest - 1) {
            wrong_bits |= parameters[cw_trailing_zeros(rest) * sizeof(uint64_t)] >> bit & 1;
        }
    }
    return !wrong_bits;
}

typedef enum {
    CW_GROUP_READY,  /* runs in the next pass */
    CW_GROUP_TURNED, /* so does this, but it is not at a barrier */
    CW_GROUP_FINISHED,
    CW_GROUP_HELD, /* by the scheduler */
} cw_simd_group_state;

enum {
    CW_SOME_AT_BARRIER = 1 << CW_GROUP_READY, /* one for all threads */
    CW_SOME_TURNED = 1 << CW_GROUP_TURNED,    /* to let the others run */
};

/* The values that outlive a wait follow this header. */
typedef struct {
    uint32_t state;
    uint32_t resume; /* where to go on; 0 is the start */
    uint32_t mask;   /* bit 0 is the first thread */
    uint32_t first_thread;
    alignas(64) uint32_t results[CW_WARP_SIZE]; /* of the operation that it waited at, by lane */
} cw_simd_group;

/* A pointer takes 8 bytes, so that the offsets here are the same in WebAssembly. */
#define CW_WIDE alignas(8)

typedef struct cw_simd_block cw_simd_block;

struct cw_simd_block {
    uint32_t specials[CW_SPECIAL_COUNT]; /* those that all the block's threads share */
    CW_WIDE const void *parameters;
    CW_WIDE const uint64_t *variables;
    uint64_t constants_begin;
    uint64_t constants_size;
    CW_WIDE char *shared;
    CW_WIDE char *local;
    CW_WIDE char *groups;
    CW_WIDE char *boards;  /* of matrix operations, by warp */
    CW_WIDE uint32_t span; /* blocks along x to run together, a group's threads of each in turn */
    uint32_t
        cached_stores; /* nonzero to keep all stores in the cache; else end with a store fence */
    uint32_t group_count;
    uint32_t states;    /* why groups stopped in the last pass: the bits above */
    uint32_t scheduled; /* the scheduler holds a group, and so decides after each pass */
    uint32_t live_lanes[CW_WARP_SIZE]; /* by warp */

    /* The sources of an operation that the calls below carry out, by source and lane. */
    uint64_t operands[CW_MAX_SERVICE_ARGUMENTS][CW_WARP_SIZE];
    uint32_t results[CW_WARP_SIZE];

    /* Holds those lanes of the group at an operation. They go on at `resume` once it is complete.
     */
    CW_WIDE void (*wait)(cw_simd_block *block, cw_simd_group *group, uint32_t mask, uint32_t resume,
                         cw_op op, cw_combine combine);
    /* Fills in `results` for a warp-wide operation whose lanes are all here. */
    CW_WIDE void (*exchange)(cw_simd_block *block, uint32_t mask, cw_op op, cw_combine combine);
    /* The arguments are the first lane of `operands`. */
    CW_WIDE uint64_t (*serve)(cw_simd_block *block, uint32_t thread, cw_service service);
    CW_WIDE void (*matrix)(char *board, uint64_t job, uint64_t address, uint32_t stride);
    CW_WIDE uint64_t (*clock)(void);
    /* These do not return. */
    CW_WIDE void (*trap)(cw_simd_block *block, cw_trap reason);
    CW_WIDE void (*misaligned)(cw_simd_block *block);
};

#undef CW_WIDE

/*
 * Runs each ready group until it finishes or waits. It repeats that while barriers for all threads
 * are the only waits, so the block is done unless a group turned or `scheduled` is set.
 */
typedef void cw_simd_entry(cw_simd_block *block);

/* UBSan would look for a signature just before the code, where nothing need be mapped. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static inline void
cw_simd_enter(cw_simd_entry *entry, cw_simd_block *block)
{
    entry(block);
}

#endif
