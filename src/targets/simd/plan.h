/* All that is decided about a prepared kernel before any code is written. */
#ifndef CW_TARGETS_SIMD_PLAN_H
#define CW_TARGETS_SIMD_PLAN_H

#include "targets/simd/divergence.h"
#include "targets/simd/simd.h"

/*
 * Control flow. Blocks run in the order of their ids, under a mask. Lanes that are due at a later
 * block wait in that block's pending mask, and every path leads to the first block at which some
 * may.
 */
typedef struct {
    cw_block_list deferred; /* blocks where lanes may be pending while this one runs, by id */
    bool guarded;           /* it can be reached with no lanes, and is then skipped */
    bool whole;             /* it runs with all the lanes that the group started with */
} cw_block_plan;

/* The code from the start or a barrier to the next barrier, which all groups run in turn. */
typedef struct {
    const cw_instruction *barrier;         /* NULL for the start */
    CW_ARRAY(const cw_instruction *) ends; /* the barriers that it can stop at */
    uint32_t size;                         /* in instructions */
    int32_t foldable_branches; /* those that a group's number would settle, less the others */
    bool is_paired;            /* it is straight code, which two groups run together */
    bool is_unrolled;          /* it has a copy for each group */
} cw_stage;

/* Memory. An address is the sum of a constant and some terms. */
typedef enum { CW_TERM_PLAIN, CW_TERM_SIGNED, CW_TERM_UNSIGNED } cw_term_extension;

typedef struct {
    const cw_value *value;
    cw_term_extension extension;
    uint64_t scale;
    const cw_value *flip; /* if not NULL, the term is `value ^ flip`, and this is uniform */
    int64_t
        hoped_step; /* if not 0, the value varies, and is tested for rising by this within runs */
} cw_term;

/*
 * The run length for those two kinds of term: one AVX2 register. Flipping an index's low bits
 * permutes such a run, and flipping its high bits moves it.
 */
enum { CW_SHORT_RUN = 8 };

typedef enum {
    CW_ACCESS_SCALARS, /* one scalar access for each segment */
    CW_ACCESS_RUNS,    /* one vector access and a shuffle for each run of lanes */
    CW_ACCESS_LANES,   /* a gather, or a loop over the lanes */
} cw_access_kind;

enum { CW_MAX_TERMS = 8, CW_CACHE_LINE = 64 };

typedef struct {
    cw_access_kind kind;
    /*
     * Accesses to neighbouring fields are made as one, by the first load or the last store. It
     * lists them in the order of memory, and they are its components.
     */
    uint32_t components;
    const cw_instruction *members[CW_MAX_COMPONENTS]; /* NULL unless it is such a one */
    const cw_instruction *maker;                      /* for each of the others, that one */
    cw_term terms[CW_MAX_TERMS];
    uint32_t term_count;
    int64_t constant;
    bool is_hope;    /* a term has a hoped step */
    bool is_close;   /* all lanes, idle or not, are within a window's margin of each other */
    bool is_aligned; /* as the check of the parameters shows */
    /* For runs, provided that no extended term wraps within a segment. */
    uint32_t run;                  /* lanes */
    int64_t offsets[CW_WARP_SIZE]; /* bytes from the address of the run's first lane */
    int64_t lead;                  /* if not 0, a load prefetches this many bytes beyond each run */
    uint32_t
        sweep; /* if not 0, it prefetches for other loads too: so many bytes a thread, in order */
    bool may_stream; /* a store goes past the cache if the launch asks for that */
} cw_access_plan;

/* The elements that a run covers: from `start` bytes beyond its first lane's address. */
typedef struct {
    int64_t start;
    uint64_t count;
} cw_span;

/* Values. Where each is kept between its definition and its uses. */
typedef enum {
    CW_HOME_UNUSED,   /* no code needs it */
    CW_HOME_NONE,     /* it is made afresh where it is used */
    CW_HOME_BLOCK,    /* it is used only in its block */
    CW_HOME_REGISTER, /* a stack variable, which LLVM promotes */
    CW_HOME_GROUP,    /* the group's record, since it outlives a wait */
    CW_HOME_COMMON,   /* the same, but the block's groups agree, so within stages one copy serves */
} cw_home;

typedef struct {
    cw_home home;
    CW_ARRAY(const cw_instruction *) users; /* that need it; for a phi, the end of a predecessor */
    uint32_t offset;                        /* in the group's record */
    cw_access_plan *access;                 /* if it is one */
} cw_value_plan;

typedef struct {
    cw_arena *arena;
    const cw_function *function;
    const cw_simd_options *options;
    cw_loop_forest forest;
    cw_divergence divergence;
    cw_simd_layout layout;
    cw_block_plan *blocks;        /* by id */
    bool *is_rare;                /* by block id: it runs only when a speculation fails */
    cw_value_plan *values;        /* by id */
    CW_ARRAY(cw_stage) stages;    /* what they leave out runs in passes over the groups' records */
    bool *starts_stage;           /* by value id */
    const cw_shape *block_shapes; /* by value id, across all warps; NULL without stages */
    CW_ARRAY(const cw_value *) common_values;
} cw_plan;

static inline const cw_shape *cw_shape_of(const cw_plan *plan, const cw_value *value)
{
    return &plan->divergence.shapes[value->id];
}

/* In this order. */
void cw_plan_control(cw_plan *plan);
void cw_plan_stages(cw_plan *plan, const cw_divergence_request *request);
void cw_plan_accesses(cw_plan *plan);
void cw_plan_merges(cw_plan *plan);
void cw_plan_alignment(cw_plan *plan);
void cw_plan_traffic(cw_plan *plan);
void cw_plan_homes(cw_plan *plan);
void cw_plan_record(cw_plan *plan);
void cw_plan_pairs(cw_plan *plan);
void cw_plan_hints(cw_plan *plan);

/* The value's bit in the layout's masks of pointer parameters, or 0 if it has none. */
static inline uint32_t cw_pointer_bit(const cw_value *value)
{
    if (value->op != CW_OP_LOAD || value->attributes.space != CW_SPACE_PARAMETER ||
        value->type != CW_I64 || !cw_is_constant(cw_source(value, 0))) {
        return 0;
    }
    uint64_t offset = cw_source(value, 0)->attributes.immediate;
    bool is_tracked = offset % sizeof(uint64_t) == 0 &&
                      offset / sizeof(uint64_t) < CW_SIMD_TRACKED_POINTERS &&
                      offset + sizeof(uint64_t) <= value->block->function->program->parameter_size;
    return is_tracked ? UINT32_C(1) << offset / sizeof(uint64_t) : 0;
}

/* Whether it is a barrier for all threads, whose number does not matter. */
static inline bool cw_is_plain_barrier(const cw_plan *plan, const cw_instruction *instruction)
{
    return instruction->op == CW_OP_BARRIER && !plan->layout.counts_threads;
}

/* Whether lanes may have to stop at the instruction, and go on later. */
bool cw_may_wait(const cw_plan *plan, const cw_instruction *instruction);

/* The block that runs next when lanes go to `target`, which may be NULL. NULL if none is left. */
const cw_block *cw_next_block(const cw_plan *plan, const cw_block *block, const cw_block *target);

/* For an access of that many components, from `shift` bytes beyond the instruction's address. */
cw_access_plan cw_plan_access(const cw_plan *plan, const cw_instruction *instruction,
                              uint32_t components, int64_t shift);
/* The address as one term and a small constant. */
cw_access_plan cw_keep_address_whole(const cw_value *address);

cw_span cw_span_of_run(const cw_instruction *access, const cw_access_plan *plan,
                       unsigned first_lane);

typedef struct {
    unsigned best;
    unsigned rivals; /* the sum of the other widths that are close enough to be worth timing */
} cw_width_choice;

/* Judges by a finished plan for 32 lanes. */
cw_width_choice cw_choose_width(const cw_plan *plan, bool has_call_stack);
/* The width that takes the least time to compile. */
unsigned cw_quickest_width(const cw_function *kernel, bool assumes_lockstep);

/* Writes the LLVM module. */
void cw_emit_module(const cw_plan *plan, cw_text *llvm);

#endif
