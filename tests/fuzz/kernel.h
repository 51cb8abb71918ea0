/*
 * A generated kernel: a tree of statements, and its PTX.
 *
 * A statement holds only its kind and a seed. Its details are drawn as it is written, to suit the
 * place where it stands, and it writes nothing where it would be unsafe. So every tree gives a
 * kernel that ends, has no race and has one right answer, and the shrinker can cut anywhere.
 */
#ifndef CW_FUZZ_KERNEL_H
#define CW_FUZZ_KERNEL_H

#include <stdalign.h>

#include "devices/device.h"

/* Which threads are sure to run a piece of code together, not counting those that have exited. */
typedef enum {
    CW_FUZZ_BLOCK,
    CW_FUZZ_WARP,
    CW_FUZZ_MASKED, /* some lanes of a warp, and a register says which */
    CW_FUZZ_FREE,
} cw_fuzz_level;

typedef struct cw_fuzz_writer cw_fuzz_writer;
typedef struct cw_fuzz_statement cw_fuzz_statement;

typedef struct {
    void (*write)(cw_fuzz_writer *writer, const cw_fuzz_statement *statement);
    cw_fuzz_level loosest; /* the loosest level at which it may stand */
    uint32_t body_count;
    uint32_t weight;  /* among the kinds that a kernel has */
    uint32_t percent; /* of kernels that have it */
} cw_fuzz_kind;

struct cw_fuzz_statement {
    const cw_fuzz_kind *kind;
    uint64_t seed;
    cw_fuzz_level level; /* that its bodies have, unless its surroundings are looser */
    cw_fuzz_statement *bodies[2];
    cw_fuzz_statement *next;
};

/* A function calls only itself and later ones. */
enum {
    CW_FUZZ_ENTRY,
    CW_FUZZ_BLOCK_FUNCTION, /* all of a block call it together, so it may hold barriers */
    CW_FUZZ_FIRST_FREE_FUNCTION,
    CW_FUZZ_FUNCTION_COUNT = CW_FUZZ_FIRST_FREE_FUNCTION + 2,
};

static inline cw_fuzz_level cw_fuzz_level_of_function(uint32_t function)
{
    return function < CW_FUZZ_FIRST_FREE_FUNCTION ? CW_FUZZ_BLOCK : CW_FUZZ_FREE;
}

typedef struct {
    uint32_t seed;
    cw_dim3 grid;
    cw_dim3 block;
    cw_fuzz_statement *functions[CW_FUZZ_FUNCTION_COUNT];
} cw_fuzz_kernel;

enum {
    /* A kernel gets the middle of its input, since indexes may be negative. */
    CW_FUZZ_INPUT_SIZE = 4 << 20,
    /* What each byte of the output holds before the launch. */
    CW_FUZZ_OUTPUT_FILL = 0xa5,
};

/* The PTX starts with a comment in this form, so that a file holds all that is needed to run it. */
#define CW_FUZZ_HEADING "// seed %u grid %u,%u,%u block %u,%u,%u shared %u output %u\n"

cw_fuzz_kernel cw_fuzz_generate(cw_arena *arena, uint32_t seed);

typedef struct {
    alignas(16) uint64_t input;
    uint64_t output;
    uint32_t seed;
} cw_fuzz_parameters;

/* The entry is `fuzz`, and has those parameters. */
const char *cw_fuzz_write(cw_arena *arena, const cw_fuzz_kernel *kernel);

/* Makes the kernel smaller for as long as `still_fails` says yes. */
void cw_fuzz_shrink(cw_fuzz_kernel *kernel,
                    bool (*still_fails)(const cw_fuzz_kernel *kernel, void *context),
                    void *context);

#endif
