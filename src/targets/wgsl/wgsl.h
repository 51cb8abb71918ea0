/* From the IR to WGSL, WebGPU's language. docs/web.md describes what a shader expects. */
#ifndef CW_TARGETS_WGSL_H
#define CW_TARGETS_WGSL_H

#include "ir/ir.h"

/* The report is there only if the kernel needs it. The buffers follow, in order. */
enum { CW_WGSL_BIND_LAUNCH, CW_WGSL_BIND_ARGUMENTS, CW_WGSL_BIND_REPORT, CW_WGSL_BIND_BUFFERS };

/*
 * The words of the `launch` uniform. The low word of an address is its place in a space of 4 GiB,
 * which all the device's memory shares. The address of each buffer follows, then each variable's.
 */
enum {
    CW_WGSL_FIRST_BLOCK = 0, /* x, y and z, of this dispatch */
    CW_WGSL_ZERO = 3,
    CW_WGSL_GRID = 4,
    CW_WGSL_NUMBER = 7,
    CW_WGSL_SPACE, /* the high word of every address */
    CW_WGSL_WORKSPACE,
    CW_WGSL_CONSTANTS,
    CW_WGSL_CONSTANTS_SIZE,
    CW_WGSL_POOL, /* for malloc; its first 16 bytes start as zeros */
    CW_WGSL_POOL_SIZE,
    CW_WGSL_ADDRESSES,
};

/* The words of the report. It starts as zeros. */
enum {
    CW_WGSL_CAUSE = 0,
    CW_WGSL_CULPRIT_BLOCK = 1,
    CW_WGSL_CULPRIT_THREAD = 4,
    CW_WGSL_PRINTED = 7,   /* words of records, including those that found no room */
    CW_WGSL_ASSERTION = 8, /* the low words of the service's arguments */
    CW_WGSL_RECORDS = 128, /* each is the number of its words, a format, and the arguments */
};

enum { CW_WGSL_MAX_RECORD = 66 };

enum { CW_WGSL_NO_FAULT, CW_WGSL_ASSERTED, CW_WGSL_DEADLOCK, CW_WGSL_TRAP /* plus a cw_trap */ };

enum { CW_WGSL_PORTABLE_BUFFERS = 7 }; /* what every adapter can bind beside the report */

typedef struct {
    const char *name;              /* for the entry point; NULL for the kernel's own */
    const char *const *parameters; /* their names in the source, or NULL */
    uint32_t stack_size;
    uint32_t max_buffers; /* with 0, it takes the heap, where pointers may alias */
    bool exact_floats;
    bool binds_textures; /* not with exact floats */
    /* NULL, or for each 8 bytes of the parameters: the offset of the first pointer into its buffer.
     */
    const uint32_t *leaders;
} cw_wgsl_options;

/* What a buffer must hold, if not the allocation behind the pointer at some offset. */
#define CW_WGSL_HEAP UINT32_MAX
#define CW_WGSL_VARIABLES (UINT32_MAX - 1)

typedef struct {
    const char *name;
    uint32_t source; /* an offset in the parameters, or one of the two above */
} cw_wgsl_buffer;

/* Each has two bindings after the buffers', for itself and its sampler, and a word of `launch`. */
typedef struct {
    uint32_t offset; /* of its handle, in the parameters */
    uint32_t axes;
} cw_wgsl_texture;

typedef struct {
    cw_text text;
    const char *entry;
    CW_ARRAY(cw_wgsl_buffer) buffers;
    CW_ARRAY(uint32_t) variables; /* their places */
    CW_ARRAY(cw_wgsl_texture) textures;
    bool has_report;
    bool follows_pointers; /* beyond those in its parameters and its variables' addresses */
    bool prints;
    bool allocates;
    /* Workgroup memory, without the dynamic part. Threads are counted in whole warps. */
    uint32_t workgroup_size;
    uint32_t workgroup_size_per_thread;
} cw_wgsl_shader;

static inline bool cw_wgsl_uses_heap(const cw_wgsl_shader *shader)
{
    return shader->buffers.count && shader->buffers.items[0].source == CW_WGSL_HEAP;
}

/* Refuses a kernel that needs what WebGPU lacks. */
cw_status cw_wgsl_check(const cw_program *program, cw_diagnostic *diagnostic);

/* Call it under cw_arena_guard(). It does not change the program. Only the shader stays in the
 * arena. */
cw_status cw_wgsl_compile(cw_arena *arena, const cw_program *source, const cw_wgsl_options *options,
                          cw_wgsl_shader *shader, cw_diagnostic *diagnostic);

/*
 * The shader's text with constants in the place of its overrides, which naga 27 gets wrong. The
 * values are the block's three sizes and the dynamic shared size.
 */
const char *cw_wgsl_specialise(cw_arena *arena, const cw_wgsl_shader *shader,
                               const uint32_t values[4]);

#endif
