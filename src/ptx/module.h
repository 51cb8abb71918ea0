/* The inside of a module: each text's symbols, and how they are linked. */
#ifndef CW_PTX_MODULE_H
#define CW_PTX_MODULE_H

#include "ptx/ptx.h"
#include "ptx/symbol.h"

/* The PTX of one image. */
typedef struct cw_ptx_unit {
    const cw_ptx_module *module;
    cw_ptx_text source;
    unsigned architecture;
    bool narrows_doubles;       /* its target says map_f64_to_f32 */
    cw_ptx_symbol_list symbols; /* in order; a declaration and its definition are both here */
    cw_map symbols_by_name;
    cw_map files; /* from the number in a .file directive to its name */
} cw_ptx_unit;

struct cw_ptx_module {
    cw_arena *arena;
    CW_ARRAY(cw_ptx_unit *) units;
    cw_map exported; /* the definitions that all the units see, by name */
    /* The definitions that survived linking. A symbol's number is its index here. */
    cw_ptx_symbol_list functions;
    cw_ptx_symbol_list kernel_symbols;
    cw_ptx_symbol_list variable_symbols;
    CW_ARRAY(cw_ptx_kernel) kernels;
    CW_ARRAY(cw_ptx_variable) variables;
    cw_map names; /* what the host can ask for, exported or not */
};

/* Reads the unit's directives and declarations, and skips its functions' bodies. */
void cw_ptx_index_unit(cw_arena *arena, cw_ptx_unit *unit, cw_diagnostic *diagnostic);

/* The definition that the name has in that unit, else its declaration, else NULL. */
const cw_ptx_symbol *cw_ptx_find_symbol(const cw_ptx_unit *unit, cw_ptx_word name);

/* What a pointer to a function or kernel holds. */
uint64_t cw_ptx_function_address(const cw_ptx_symbol *function);

/* Checks and steps over the initialiser. An array of no given length gets its length from it. */
void cw_ptx_skip_initialiser(cw_ptx_reader *reader, cw_ptx_symbol *variable);

/* Adds the line to a diagnostic about the unit's text. Returns the diagnostic's status. */
cw_status cw_ptx_quote(const cw_ptx_unit *unit, cw_diagnostic *diagnostic);

/*
 * cw_arena_guard() for the front end's entry points. `work` starts with a status of CW_OK in its
 * diagnostic, and with the default floating-point mode, on which constants depend.
 */
cw_status cw_ptx_guard(cw_status (*work)(void *context, cw_diagnostic *diagnostic), void *context,
                       cw_diagnostic *diagnostic);

#endif
