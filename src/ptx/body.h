/* The parsed body of a function. */
#ifndef CW_PTX_BODY_H
#define CW_PTX_BODY_H

#include "ptx/module.h"

typedef enum {
    CW_PTX_OPERAND_REGISTER,
    CW_PTX_OPERAND_NAME, /* a variable, function, label or special register */
    CW_PTX_OPERAND_LITERAL,
    CW_PTX_OPERAND_SINK,    /* _ */
    CW_PTX_OPERAND_ADDRESS, /* [a+4], whose one element is a register, name or literal */
    CW_PTX_OPERAND_TEXEL,   /* [image, {x, y}] */
    CW_PTX_OPERAND_VECTOR,  /* {a, b}; also a vector register, or the halves of a .b128 one */
    CW_PTX_OPERAND_LIST,    /* (a, b) in a call */
    CW_PTX_OPERAND_PAIR,    /* d|p */
} cw_ptx_operand_kind;

typedef struct cw_ptx_operand cw_ptx_operand;
typedef CW_ARRAY(cw_ptx_operand) cw_ptx_operand_list;

struct cw_ptx_operand {
    cw_ptx_operand_kind kind;
    bool is_negated; /* by a `!` */
    bool has_minus;  /* this and the selector, such as .b0, are for video instructions */
    cw_ptx_word selector;
    cw_location location;
    cw_ptx_word name;
    const cw_ptx_symbol *symbol; /* NULL for a label, a special register or an unknown name */
    cw_ptx_type type;            /* of a register or literal */
    uint32_t register_number;
    uint64_t bits; /* a literal's value, or the offset after a register or name */
    cw_ptx_operand_list elements;
};

typedef struct {
    cw_ptx_word word; /* without its dot */
    cw_ptx_type type; /* 0 unless it names a type */
} cw_ptx_modifier;

typedef struct cw_ptx_scope cw_ptx_scope;

/* A label names a place in the code, a list of such places, or the signature of a call. */
typedef struct {
    bool is_code;
    uint32_t number; /* of a place in the code */
    const cw_ptx_scope *scope;
    cw_ptx_operand_list targets;
    const cw_ptx_signature *signature;
} cw_ptx_label;

enum { CW_PTX_MAX_MODIFIERS = 32, CW_PTX_MAX_OPERANDS = 32 };

typedef struct cw_ptx_instruction {
    const cw_ptx_label *label; /* if set, this is no instruction but the label's place */
    cw_location location;
    cw_location source_location; /* from .loc, else the same */
    const cw_ptx_scope *scope;
    const cw_ptx_operand *guard;
    cw_ptx_word opcode;
    cw_ptx_word full_name; /* with the modifiers */
    CW_ARRAY(cw_ptx_modifier) modifiers;
    cw_ptx_operand_list operands;
    struct cw_ptx_instruction *next;
} cw_ptx_instruction;

typedef struct {
    cw_ptx_symbol_list formals; /* the body's own copies of those in the signature */
    CW_ARRAY(cw_type) registers;
    uint32_t label_count;
    cw_ptx_instruction *first;
} cw_ptx_body;

/*
 * The operands of an opcode that is not a key of `opcodes` are skipped, since their syntax may be
 * its own. The outcome is the diagnostic's status.
 */
cw_ptx_body cw_ptx_parse_body(cw_arena *arena, const cw_ptx_symbol *function, const cw_map *opcodes,
                              cw_diagnostic *diagnostic);

const cw_ptx_label *cw_ptx_find_label(const cw_ptx_scope *scope, cw_ptx_word name);

/* By function number: whether any body or initialiser in the module takes its address. */
bool *cw_ptx_find_pointed_at(cw_arena *arena, const cw_ptx_module *module);

#endif
