/* Finds the pointer that each address was computed from. */
#ifndef CW_PASSES_ORIGINS_H
#define CW_PASSES_ORIGINS_H

#include "ir/ir.h"

typedef enum {
    CW_ORIGIN_ANY,     /* undefined */
    CW_ORIGIN_INTEGER, /* not an address */
    CW_ORIGIN_PARAMETER,
    CW_ORIGIN_VARIABLE, /* some global or constant one */
    CW_ORIGIN_WINDOW,
    CW_ORIGIN_UNKNOWN,
} cw_origin_kind;

typedef struct {
    cw_origin_kind kind;
    uint32_t detail; /* the parameter's offset, or the window's space */
    bool is_ragged;  /* it may not be a whole number of words from its origin, or from zero */
} cw_origin;

/*
 * By value id. Any 64-bit parameter counts as a pointer, so an offset in bytes that is passed as
 * one makes the origin unknown.
 */
cw_origin *cw_find_origins(cw_arena *arena, const cw_function *function);

#endif
