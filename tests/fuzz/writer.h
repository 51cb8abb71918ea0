/* Writing statements as PTX. */
#ifndef CW_FUZZ_WRITER_H
#define CW_FUZZ_WRITER_H

#include "base/random.h"
#include "fuzz/kernel.h"

enum {
    CW_FUZZ_MAX_DEPTH = 5,
    CW_FUZZ_LOCAL_SIZE = 64, /* of each local array */
    CW_FUZZ_WIDEST_ACCESS = 16,
};

/* What all the functions of a kernel share. */
typedef struct {
    const cw_fuzz_kernel *kernel;
    uint32_t block_threads;
    uint32_t grid_threads;
    bool has_exits;
    bool is_called[CW_FUZZ_FUNCTION_COUNT];
    uint32_t label_count;
    uint32_t output_size;
    /* Shared memory is an array that phases write, and then the cells of single statements. */
    uint32_t array_size;
    uint32_t cell_size;
    bool uses_shared;
} cw_fuzz_module;

/* The place where a statement stands. */
typedef struct cw_fuzz_scope {
    const struct cw_fuzz_scope *outer;
    cw_fuzz_level level;
    uint32_t depth;
    uint32_t loop_count;
    uint32_t loop_depth; /* the depth of the innermost loop, which numbers its registers */
    uint32_t mask_depth; /* the same for the mask, at the masked level */
    uint32_t exits[2];   /* labels that a break may go to; else 0 */
    uint64_t phase;      /* the seed of the enclosing phase; else 0 */
} cw_fuzz_scope;

typedef enum {
    CW_FUZZ_WORD,
    CW_FUZZ_LONG,
    CW_FUZZ_HALF,
    CW_FUZZ_FLOAT,
    CW_FUZZ_DOUBLE,
    CW_FUZZ_PREDICATE,
    CW_FUZZ_UNIFORM, /* the same in all of a block */
    CW_FUZZ_INDEX,   /* small enough to index the input */
    CW_FUZZ_CLASS_COUNT,
} cw_fuzz_class;

/* Writes one function. */
struct cw_fuzz_writer {
    cw_fuzz_module *module;
    uint32_t function;
    cw_text text;
    cw_random random; /* the current statement's */
    cw_fuzz_scope scope;
    uint32_t used_variables[CW_FUZZ_CLASS_COUNT]; /* masks */
    bool uses_local[2];
    bool has_recursed;
};

/*
 * Writes instructions, each ending in a semicolon. After printf has done its part:
 *
 *   <a|b|c>                  is one of those
 *   $W $L $H $F $D $P $U $Y  is a variable of that cw_fuzz_class; the last is an index
 *   $l $h $f $d $p $u $y     is the same, to be read
 *   $w                       is any 32-bit register;   $v  is that or a constant
 *   $k                       is a small constant;      $K  is any 32-bit constant
 *   $i                       is the innermost loop's counter, if there is one
 *   $m                       is the mask of the lanes that are here
 *   $r                       is a rounding mode;       $z  is .ftz or nothing
 *
 * These registers never change: source and sink (the buffers), salt (the seed), tx, ty, tz, id (in
 * the block), gid (in the grid), lane, warp, block, threads (in a block) and total.
 * These are scratch, within one statement: x, t0-t3 (b32), a0-a3 (b64), s0-s3 (b16), g0-g3 (f32),
 * e0-e1 (f64) and q0-q3 (predicates). Each depth has a counter i, a bound n, a mask m, an index k
 * and a pointer c.
 */
void cw_fuzz_emit(cw_fuzz_writer *writer, const char *format, ...) CW_PRINTF(2, 3);
#define CW_FUZZ_EMIT_ONE(writer, table) \
    cw_fuzz_emit(writer, "%s", CW_RANDOM_PICK(&(writer)->random, table))

/* A NaN's sign and payload are unspecified, so these come before anything that shows its bits. */
#define CW_FUZZ_TIDY_F32(r) "setp.nan.f32 q3, " r ", " r "; selp.f32 " r ", 0f7FC00000, " r ", q3;"
#define CW_FUZZ_TIDY_F64(r) \
    "setp.nan.f64 q3, " r ", " r "; selp.f64 " r ", 0d7FF8000000000000, " r ", q3;"

/* Sets t0 to a bound that leaves out the last few threads of the grid. */
#define CW_FUZZ_NEAR_TOTAL \
    "rem.u32 t0, salt, <7|41|70>; min.u32 t0, t0, total; sub.s32 t0, total, t0;"

uint32_t cw_fuzz_new_label(cw_fuzz_writer *writer);
void cw_fuzz_place_label(cw_fuzz_writer *writer, uint32_t label);
void cw_fuzz_write_body(cw_fuzz_writer *writer, const cw_fuzz_statement *first,
                        cw_fuzz_scope scope);
/* A scope one deeper, at that level or looser. */
cw_fuzz_scope cw_fuzz_inner_scope(const cw_fuzz_writer *writer, cw_fuzz_level level);

/* These two return an offset, of bytes that no other statement touches. */
uint32_t cw_fuzz_take_output(cw_fuzz_writer *writer, uint32_t size);
uint32_t cw_fuzz_take_shared(cw_fuzz_writer *writer, uint32_t size);

/* variables.c */
/* Appends the name of a variable of the class with that letter. */
void cw_fuzz_name_variable(cw_fuzz_writer *writer, char letter);
void cw_fuzz_declare_variables(cw_fuzz_writer *writer);
void cw_fuzz_initialise_variables(cw_fuzz_writer *writer);
/* Calls `save` with the bits of each variable that is used, in a1. */
void cw_fuzz_save_variables(cw_fuzz_writer *writer, void (*save)(cw_fuzz_writer *writer));

/* values.c */
/* Sets q0, alike in all the threads that the level keeps together. */
void cw_fuzz_write_condition(cw_fuzz_writer *writer, cw_fuzz_level level);
/* Sometimes writes a condition. Returns what to put before an instruction to obey it. */
const char *cw_fuzz_write_guard(cw_fuzz_writer *writer);
/* Sets x to an index into the input. Returns whether it may be negative. */
bool cw_fuzz_write_index(cw_fuzz_writer *writer);
/* Sets x to an index that differs in each thread of the block or the grid, and is below the span.
 */
void cw_fuzz_write_own_index(cw_fuzz_writer *writer, bool in_grid);
uint32_t cw_fuzz_span(uint32_t threads);

/* memory.c */
/* Sets a0 to the place in a new region of the output that belongs to this thread. */
void cw_fuzz_write_own_address(cw_fuzz_writer *writer, uint32_t size);

/* The kinds of statement. generate.c lists them. */
typedef void cw_fuzz_write_statement(cw_fuzz_writer *writer, const cw_fuzz_statement *statement);

/* arithmetic.c */
cw_fuzz_write_statement cw_fuzz_integer, cw_fuzz_mixed_widths, cw_fuzz_float, cw_fuzz_conversion,
    cw_fuzz_uniform, cw_fuzz_index_arithmetic;
/* control.c */
cw_fuzz_write_statement cw_fuzz_if, cw_fuzz_region, cw_fuzz_loop, cw_fuzz_irreducible_loop,
    cw_fuzz_pointer_loop, cw_fuzz_index_loop, cw_fuzz_grid_stride_loop, cw_fuzz_break, cw_fuzz_exit,
    cw_fuzz_call;
/* memory.c */
cw_fuzz_write_statement cw_fuzz_load, cw_fuzz_wrapping_load, cw_fuzz_store, cw_fuzz_local,
    cw_fuzz_generic, cw_fuzz_shared, cw_fuzz_phase;
/* idioms.c */
cw_fuzz_write_statement cw_fuzz_guard, cw_fuzz_assertion, cw_fuzz_stencil, cw_fuzz_records,
    cw_fuzz_narrow_gather, cw_fuzz_stream, cw_fuzz_network, cw_fuzz_transpose;
/* structures.c */
cw_fuzz_write_statement cw_fuzz_fields, cw_fuzz_tile_product, cw_fuzz_warp_sum;
/* cooperation.c */
cw_fuzz_write_statement cw_fuzz_barrier, cw_fuzz_shuffle, cw_fuzz_vote, cw_fuzz_warp_exchange,
    cw_fuzz_atomic, cw_fuzz_lock;

/* What the word of shared memory at an offset holds at first is the offset times this. */
#define CW_FUZZ_SHARED_FILL 0x9e3779b1U

#endif
