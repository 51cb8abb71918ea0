/* What a name in PTX stands for, and the declarations that introduce one. */
#ifndef CW_PTX_SYMBOL_H
#define CW_PTX_SYMBOL_H

#include "ptx/constant.h"

typedef struct cw_ptx_symbol cw_ptx_symbol;
typedef CW_ARRAY(cw_ptx_symbol *) cw_ptx_symbol_list;

typedef enum {
    CW_PTX_SYMBOL_REGISTER,
    CW_PTX_SYMBOL_VARIABLE,
    CW_PTX_SYMBOL_OPAQUE, /* a texture, sampler or surface reference */
    CW_PTX_SYMBOL_FUNCTION,
    CW_PTX_SYMBOL_KERNEL,
} cw_ptx_symbol_kind;

/* Of two definitions with one name, the one that is later in this list wins. */
typedef enum {
    CW_PTX_LINK_LOCAL,
    CW_PTX_LINK_EXTERN,
    CW_PTX_LINK_WEAK,
    CW_PTX_LINK_COMMON,
    CW_PTX_LINK_VISIBLE,
} cw_ptx_linkage;

typedef struct {
    cw_ptx_symbol_list formals; /* the results, then the parameters */
    uint32_t result_count;
} cw_ptx_signature;

enum { CW_PTX_MAX_DIMENSIONS = 8, CW_PTX_MAX_REGISTERS = 1 << 22 };

/* Of a register or variable. */
typedef struct {
    cw_space space;
    cw_ptx_type type;
    uint32_t components; /* 1 unless it is a vector */
    uint32_t alignment;
    uint64_t size; /* 0 for an array of no given length */
    uint32_t dimension_count;
    uint64_t dimensions[CW_PTX_MAX_DIMENSIONS];
    bool managed;
} cw_ptx_layout;

struct cw_ptx_symbol {
    cw_ptx_symbol_kind kind;
    cw_ptx_word name;
    cw_location location;
    cw_ptx_layout layout;
    bool is_range; /* as in `%r<100>` */
    uint32_t range;
    bool is_formal;
    uint32_t position; /* among the formals */
    /* Of a register, in its function. Of anything at module scope, among those of its kind. */
    uint32_t number;

    /* The rest is for symbols at module scope. */
    cw_ptx_linkage linkage;
    const struct cw_ptx_unit *unit;
    bool is_defined;
    const cw_ptx_reader *contents; /* the body or initialiser, if there is one */
    cw_ptx_signature signature;
    const cw_ptx_symbol *aliased;
    uint32_t max_threads;
    uint32_t required_block[3];
    cw_ptx_token unsupported_directive;
};

/* Whether the reader is at a state space, which starts a declaration. */
bool cw_ptx_at_declaration(const cw_ptx_reader *reader);
/* Parses the part such as `.shared .align 8 .v2 .f32` that several names may have in common. */
cw_ptx_symbol cw_ptx_parse_specifiers(cw_ptx_reader *reader);
/* Parses one name with its range or dimensions. */
cw_ptx_symbol *cw_ptx_parse_declarator(cw_arena *arena, cw_ptx_reader *reader,
                                       const cw_ptx_symbol *specifiers);
/* Works out the size from the dimensions. */
void cw_ptx_measure(cw_ptx_reader *reader, cw_ptx_symbol *variable);
/* Parses what follows `.func`, `.entry` or `.callprototype`, up to the body or the `;`. */
cw_ptx_symbol *cw_ptx_parse_function_header(cw_arena *arena, cw_ptx_reader *reader,
                                            cw_ptx_symbol_kind kind);

#endif
