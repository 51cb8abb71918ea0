/* The form of a program that the interpreter runs: steps that read and write numbered slots. */
#ifndef CW_DEVICES_VM_CODE_H
#define CW_DEVICES_VM_CODE_H

#include "ir/ir.h"

/* Each call has its own slots, and these come first. A slot holds a value's bits, zero-extended. */
enum {
    CW_VM_SLOT_CALL,       /* the index of the caller's step */
    CW_VM_SLOT_STACK_TOP,  /* the caller's */
    CW_VM_SLOT_FRAME,      /* the local address of the frame objects */
    CW_VM_SLOT_COMPONENTS, /* where a load of several components leaves them */
    CW_VM_SLOT_ARGUMENTS = CW_VM_SLOT_COMPONENTS + CW_MAX_COMPONENTS,
};

typedef enum {
    CW_VM_CONSTANT,
    CW_VM_COPY,
    CW_VM_INTEGER,
    CW_VM_FLOAT,
    CW_VM_QUERY, /* a value that depends on the thread or the launch */
    CW_VM_LOAD,
    CW_VM_STORE,
    CW_VM_JUMP,   /* forwards, to the step that the immediate names */
    CW_VM_BRANCH, /* the same, if the source is true */
    CW_VM_LOOP,   /* the only way backwards, so it is where time slices end */
    CW_VM_GATHER, /* waits for the warp's other lanes to catch up */
    CW_VM_EFFECT, /* all the rest, by its op */

    /* Only as a step's `shortcut`: the commonest kinds of the above, which then need one dispatch.
     */
    CW_VM_ADD,
    CW_VM_MUL,
    CW_VM_AND,
    CW_VM_XOR,
    CW_VM_EXTEND_S,
    CW_VM_EQ,
    CW_VM_NE,
    CW_VM_LT_S,
    CW_VM_FADD32,
    CW_VM_FMUL32,
    CW_VM_FMA32,
    CW_VM_LOAD_SHARED32, /* these two are weak, with one component */
    CW_VM_LOAD_GLOBAL32,
} cw_vm_action;

typedef struct {
    uint8_t action;      /* a cw_vm_action */
    uint8_t shortcut;    /* the same, or a narrower one */
    uint8_t op;          /* a cw_op */
    uint8_t bits;        /* of the result, or of each component that is stored */
    uint8_t source_bits; /* of the first source */
    uint8_t rounding;    /* a cw_rounding */
    uint8_t space;       /* a cw_space */
    uint8_t components;
    bool is_weak;
    uint32_t result;
    uint32_t sources[1 + CW_MAX_COMPONENTS];
    uint64_t immediate;
    const cw_instruction *origin;
} cw_vm_step;

typedef struct {
    uint32_t entry;       /* the index of its first step */
    uint32_t slot_count;  /* a callee's slots follow these */
    uint32_t slot_extent; /* with the arguments that it writes for its callees */
    uint32_t frame_size;
    uint32_t frame_alignment;
} cw_vm_function;

typedef struct {
    cw_arena *arena;
    const cw_program *program;
    bool keeps_lanes_together; /* at every branch, and every access that is not to local memory */
    CW_ARRAY(cw_vm_step) steps;
    cw_vm_function *functions; /* by id */
    bool uses_local;
    uint32_t local_size; /* enough for any chain of calls without recursion */
    uint32_t local_alignment;
} cw_vm_code;

/* Fills in `code`, whose first three members are set. */
cw_status cw_vm_decode(cw_vm_code *code, cw_diagnostic *diagnostic);

/* The reachable blocks, in an order where only a loop leads backwards and its exits follow it. */
cw_block_list cw_vm_order_blocks(cw_arena *arena, const cw_function *function);

typedef struct {
    uint32_t *slots;  /* by value id */
    bool *is_hoisted; /* by value id: a constant in a loop, which shares a slot that is set once */
    cw_value_list hoisted; /* one for each of those slots */
} cw_vm_slots;

/*
 * Gives each value a slot, from `*slot_count` on. A phi also owns the slot after its own, where
 * each predecessor leaves its source.
 */
cw_vm_slots cw_vm_assign_slots(cw_arena *arena, const cw_function *function, uint32_t *slot_count);

#endif
