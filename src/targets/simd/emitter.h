/* What the emit_*.c files share. They write the function that runs one group of lanes. */
#ifndef CW_TARGETS_SIMD_EMITTER_H
#define CW_TARGETS_SIMD_EMITTER_H

#include "targets/llvm/llvm.h"
#include "targets/simd/bit_tests.h"
#include "targets/simd/plan.h"

/* The forms in which a value is at hand. Those without a name are made when they are asked for. */
typedef struct {
    cw_llvm_value scalars[CW_MAX_SEGMENTS]; /* of a structured value: each segment's first lane */
    cw_llvm_value vector;
    cw_llvm_value bits;   /* of an i1: an i32 with a bit for each lane */
    cw_llvm_value origin; /* of a load from global memory: where its lanes lie in a row */
} cw_forms;

/* The last time that a value's low bits were checked. */
typedef struct {
    const cw_block *block;
    unsigned size;
} cw_alignment_check;

typedef struct {
    const cw_plan *plan;
    unsigned width;
    cw_llvm_writer *out;
    cw_text prologue; /* the function's variables */

    cw_forms *forms;                        /* by value id */
    CW_ARRAY(cw_llvm_value *) remembered;   /* the forms with a name, oldest first */
    cw_forms components[CW_MAX_COMPONENTS]; /* of the last load */
    cw_alignment_check *alignment_checks;   /* by value id */

    const cw_block *block;
    cw_llvm_value mask; /* an i32, never zero */
    bool is_full;       /* the mask is known to hold every lane */
    bool is_rare;       /* size matters more than speed here */
    uint32_t unrolled;
    uint32_t resume_count;
    uint32_t *resumes;     /* by a barrier's id: the number that it is resumed by */
    uint32_t scratch_used; /* arrays, by this instruction */
    uint32_t scratch_count;
    const char *scratch_name;

    /* The function's arguments. */
    cw_llvm_value context; /* the cw_simd_block */
    cw_llvm_value group;
    cw_llvm_value common; /* the group's record, or in a stage a variable laid out like one */
    cw_llvm_value block_x;
    cw_llvm_value first_thread;
    cw_llvm_value group_mask;
    cw_llvm_value windows[CW_SPACE_COUNT];
    cw_llvm_value misaligned; /* a variable: nonzero once an access was */
} cw_emitter;

/* emit_values.c */

cw_llvm_value cw_lane_value(cw_emitter *self, const cw_value *value, unsigned lane);
cw_llvm_value cw_vector_value(cw_emitter *self, const cw_value *value);
cw_llvm_value cw_bits_value(cw_emitter *self, const cw_value *condition);
/* Records a value that has just been computed, and stores it in its home. */
void cw_define(cw_emitter *self, const cw_value *value, const cw_forms *forms);
void cw_define_one(cw_emitter *self, const cw_value *value, cw_llvm_value scalar_or_vector);
/* Drops the forms made since `remembered` had that count: later code is not dominated by them. */
void cw_forget(cw_emitter *self, uint32_t count);
cw_llvm_value cw_count_threads(cw_emitter *self); /* in the block */

/* A value is stored in one part for each segment, or else as one vector or one set of bits. */
unsigned cw_part_count(const cw_emitter *self, const cw_value *value);
cw_llvm_type cw_part_type(const cw_emitter *self, const cw_value *value);
cw_llvm_value *cw_part_of(const cw_emitter *self, const cw_value *value, cw_forms *forms,
                          unsigned part);

/* A variable of the function, which starts as zero. */
cw_llvm_value cw_add_variable(cw_emitter *self, cw_llvm_type type, const char *name);
cw_llvm_value cw_variable_named(cw_emitter *self, const char *name);
/* A pointer to a member of the cw_simd_block or the cw_simd_group. */
#define CW_IN_BLOCK(self, member) \
    cw_llvm_offset((self)->out, (self)->context, offsetof(cw_simd_block, member))
#define CW_IN_GROUP(self, member) \
    cw_llvm_offset((self)->out, (self)->group, offsetof(cw_simd_group, member))
#define CW_IN_COMMON(self, member) \
    cw_llvm_offset((self)->out, (self)->common, offsetof(cw_simd_group, member))
/* Loads what does not change while the kernel runs. */
cw_llvm_value cw_load_fixed(cw_emitter *self, cw_llvm_type type, cw_llvm_value pointer);
/* Calls through a function pointer of the cw_simd_block. */
cw_llvm_value cw_call_host(cw_emitter *self, cw_llvm_type result, cw_llvm_value member,
                           unsigned count, const cw_llvm_value *arguments);

static inline cw_llvm_value cw_word(cw_emitter *self, uint64_t bits)
{
    return cw_llvm_constant(self->out, CW_LLVM_I32, bits);
}

/* emit_lanes.c */

cw_llvm_value cw_bits_to_vector(cw_emitter *self, cw_llvm_value bits);
cw_llvm_value cw_vector_to_bits(cw_emitter *self, cw_llvm_value conditions);

cw_llvm_value cw_mask_is_full(cw_emitter *self);
/* Whether any of these lanes is active. */
cw_llvm_value cw_any_active(cw_emitter *self, unsigned first, unsigned count);
/* Lane i gets the lane of `vector` that `indexes[i]` names, from 0 to 31. */
cw_llvm_value cw_permute_lanes(cw_emitter *self, cw_llvm_value vector, cw_llvm_value indexes);
/* The same for eight 32-bit lanes, with AVX2. */
cw_llvm_value cw_permute_register(cw_emitter *self, cw_llvm_value vector, cw_llvm_value indexes);
cw_llvm_value cw_lowest_lane(cw_emitter *self, cw_llvm_value mask);
/* Whether that many instructions are worth writing out for each lane. Compile time sets a limit. */
bool cw_may_unroll(cw_emitter *self, uint32_t instructions);
/* Combines the active lanes of an integer vector. */
cw_llvm_value cw_reduce_lanes(cw_emitter *self, cw_combine combine, cw_llvm_value vector);

/* A loop of scalar code over the active lanes, lowest first. */
typedef struct {
    cw_llvm_value lane;  /* an i32 */
    cw_llvm_value state; /* the lane if it counts, else the mask of those that remain */
    bool counts;
    cw_llvm_label head; /* NULL if it runs once */
    uint32_t remembered;
} cw_lane_loop;

cw_lane_loop cw_begin_lanes(cw_emitter *self);
cw_lane_loop cw_begin_first_lane(cw_emitter *self);
void cw_end_lanes(cw_emitter *self, const cw_lane_loop *loop);

/* A value that such a loop reads or writes: `first + lane * stride`, or an element of `array`. */
typedef struct {
    cw_llvm_type type;
    cw_llvm_value first;
    int64_t stride;
    cw_llvm_value array;
    const cw_value *recipe; /* if not NULL, the elements are a load's, and this follows from them */
} cw_lane_operand;

/* These two come before the loop. */
cw_lane_operand cw_spread(cw_emitter *self, const cw_value *value);
/* The same for an access to a window. It may read the lanes again from where they were loaded. */
cw_lane_operand cw_spread_for(cw_emitter *self, const cw_value *value,
                              const cw_instruction *access);
cw_lane_operand cw_lane_results(cw_emitter *self, cw_llvm_type type);
cw_llvm_value cw_read_lane(cw_emitter *self, const cw_lane_operand *operand, cw_llvm_value lane);
void cw_write_lane(cw_emitter *self, const cw_lane_operand *results, cw_llvm_value lane,
                   cw_llvm_value value);
/* The results as a vector, or as a scalar if there is one lane. */
cw_llvm_value cw_collect(cw_emitter *self, const cw_lane_operand *results);

/* emit_compare.c */

/* The ends of some lanes of a segment, as long as they do not straddle a wrap. */
typedef struct {
    unsigned lowest;
    unsigned highest;
    cw_llvm_value no_wrap; /* without a name if they cannot */
} cw_lane_range;

cw_lane_range cw_range_of(cw_emitter *self, const cw_value *value, unsigned first, unsigned count,
                          bool is_signed);
/* Joins two conditions, of which one without a name is true. */
cw_llvm_value cw_both(cw_emitter *self, cw_llvm_value a, cw_llvm_value b);
/* The bits of a comparison such as `i < n`. It gives no name for any other instruction. */
cw_llvm_value cw_compare_counter(cw_emitter *self, const cw_instruction *instruction);

/* A bit for each lane that passes. */
cw_llvm_value cw_test_bits(cw_emitter *self, const cw_bit_test *test);

/* emit_address.c */

/* The address of a lane that is structured, or in a run that holds. */
cw_llvm_value cw_address_at(cw_emitter *self, const cw_instruction *access, unsigned lane);
/* Whether the lanes lie as the plan's runs say. It has no name if they always do. */
cw_llvm_value cw_runs_hold(cw_emitter *self, const cw_instruction *access);
cw_llvm_value cw_address_vector(cw_emitter *self, const cw_instruction *access);
void cw_check_alignment(cw_emitter *self, const cw_instruction *access);

typedef struct {
    const cw_instruction *access;
    cw_lane_operand terms[CW_MAX_TERMS];
} cw_lane_address;

cw_lane_address cw_spread_address(cw_emitter *self, const cw_instruction *access);
cw_llvm_value cw_read_address(cw_emitter *self, const cw_lane_address *address, cw_llvm_value lane);
/* Whether a generic address, an i64 or a vector of them, lies in the space. */
cw_llvm_value cw_in_space(cw_emitter *self, cw_llvm_value address, cw_space space);

/* Only this core can reach the block's windows, so they need no atomic operations or masks. */
static inline bool cw_is_private(const cw_instruction *access)
{
    return cw_address_type(access->attributes.space) == CW_I32;
}

/* Instructions, by kind. */

/* One lane of a pure operation on structured values. */
cw_llvm_value cw_compute_lane(cw_emitter *self, const cw_instruction *instruction, unsigned lane);
void cw_emit_arithmetic(cw_emitter *self, const cw_instruction *instruction);
/* A varying quotient or remainder. */
cw_llvm_value cw_divide_vectors(cw_emitter *self, const cw_instruction *division);
void cw_emit_all_compare(cw_emitter *self, const cw_instruction *all);
void cw_emit_load(cw_emitter *emitter, const cw_instruction *load);
void cw_emit_store(cw_emitter *emitter, const cw_instruction *store);
void cw_emit_atomic(cw_emitter *self, const cw_instruction *atomic);
void cw_emit_fence(cw_emitter *self, const cw_instruction *fence);
void cw_emit_service(cw_emitter *self, const cw_instruction *service);
void cw_emit_barrier(cw_emitter *self, const cw_instruction *barrier);
void cw_emit_pause(cw_emitter *self, const cw_instruction *pause);
void cw_emit_matrix(cw_emitter *self, const cw_instruction *matrix);
void cw_emit_matrix_put(cw_emitter *self, const cw_instruction *put);
void cw_emit_matrix_get(cw_emitter *self, const cw_instruction *get);
void cw_emit_warp_operation(cw_emitter *self, const cw_instruction *instruction);

/* emit_module.c */

/* Comes before a function's code. See cw_llvm_describe_function(). */
const char *cw_describe_function(cw_emitter *self);

/* emit_entry.c */

void cw_emit_entry_point(cw_emitter *self, cw_text *module);

static inline uint32_t cw_resume_of(const cw_emitter *self, const cw_stage *stage)
{
    return stage->barrier ? self->resumes[stage->barrier->id] : 0;
}

/* emit_control.c */

/* An if and an else within one instruction's code. */
typedef struct {
    cw_llvm_label otherwise;
    cw_llvm_label after;
    uint32_t remembered;
    bool is_likely; /* the else is then rare */
    bool was_rare;
} cw_choice;

cw_choice cw_begin_choice(cw_emitter *self, cw_llvm_value condition, bool is_likely);
/* These end a side, and return the label that it ended in. */
cw_llvm_label cw_otherwise(cw_emitter *self, const cw_choice *choice);
cw_llvm_label cw_end_choice(cw_emitter *self, const cw_choice *choice);

void cw_emit_instruction(cw_emitter *self, const cw_instruction *instruction);
void cw_emit_blocks(cw_emitter *self);
/* Goes on with the lanes that are pending elsewhere. */
void cw_leave_block(cw_emitter *self);
/* A pointer to the mask of this warp's lanes that have not exited. */
cw_llvm_value cw_live_lanes(cw_emitter *self);

#endif
