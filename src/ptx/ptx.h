/* The PTX front end: from a fat binary or PTX text to the IR of one kernel. */
#ifndef CW_PTX_H
#define CW_PTX_H

#include "ir/ir.h"

/* For an image in a program's own memory, whose size only its contents give. */
#define CW_UNKNOWN_SIZE SIZE_MAX

/* A fat binary container, or PTX text, which ends at a NUL if its size is unknown. */
typedef struct {
    const char *name; /* for diagnostics, unless the image names its own source */
    const void *data;
    size_t size;
} cw_image;

typedef struct {
    const char *name;
    const char *text;
    size_t length;
} cw_ptx_text;

/*
 * Unpacks the image's best PTX for a device of that architecture, such as 80. The text is in the
 * arena or in the image. Fails with CW_NO_PTX, naming the flag that fixes it, if there is none.
 */
cw_status cw_image_extract_ptx(cw_arena *arena, cw_image image, unsigned architecture,
                               cw_ptx_text *ptx, cw_diagnostic *diagnostic);

typedef CW_ARRAY(cw_image) cw_image_list;

/*
 * The images behind the wrapper that a program registers: one, or one an object with -rdc. Unlike
 * the other functions here, it relies on the caller's cw_arena_guard().
 */
cw_status cw_images_of_wrapper(cw_arena *arena, const void *wrapper, const char *name,
                               cw_image_list *images, cw_diagnostic *diagnostic);

/* Images that are linked together, and so make one module. */
typedef CW_ARRAY(cw_image_list) cw_image_groups;

/*
 * The modules in a file's bytes: PTX text, a fat binary, or an ELF program, library or object. The
 * images point into `file`. An ELF file with no device code gives no group.
 */
cw_status cw_images_of_file(cw_arena *arena, cw_image file, cw_image_groups *groups,
                            cw_diagnostic *diagnostic);

/*
 * Adds a copy of each PTX text in anything that a program can load: what cw_images_of_file() takes,
 * a wrapper, or a joined image. This and the next rely on the caller's cw_arena_guard().
 */
cw_status cw_image_copy_ptx(cw_arena *arena, cw_image image, unsigned architecture,
                            cw_image_list *texts, cw_diagnostic *diagnostic);
/* One image that holds the texts, and marks its own end. Programs may store it, so it has a
 * version. */
cw_image cw_image_join(cw_arena *arena, cw_image_list texts);
/* A fat binary whose one entry is the text. */
cw_image cw_image_wrap(cw_arena *arena, cw_image text, unsigned architecture);

/* One or more images, indexed and linked. It never changes, so threads may share it. */
typedef struct cw_ptx_module cw_ptx_module;

/* The images must outlive the module. No function's body is parsed yet. */
cw_status cw_ptx_module_open(const cw_image *images, size_t image_count, unsigned architecture,
                             cw_ptx_module **module, cw_diagnostic *diagnostic);
void cw_ptx_module_close(cw_ptx_module *module);

/* The texts that were linked. */
size_t cw_ptx_text_count(const cw_ptx_module *module);
const cw_ptx_text *cw_ptx_text_at(const cw_ptx_module *module, size_t index);

/* A global or constant variable. Its index is the `place` of the IR's variable. */
typedef struct {
    const char *name;
    cw_space space;
    uint64_t size;
    uint32_t alignment;
    bool managed;
    bool is_initialised; /* else it starts as zeros */
} cw_ptx_variable;

size_t cw_ptx_variable_count(const cw_ptx_module *module);
const cw_ptx_variable *cw_ptx_variable_at(const cw_ptx_module *module, size_t index);
bool cw_ptx_find_variable(const cw_ptx_module *module, const char *name, size_t *index);

/* Writes the initial value into zeroed `memory`, given the addresses of all the variables. */
cw_status cw_ptx_initialise_variable(const cw_ptx_module *module, size_t index,
                                     const uint64_t *addresses, void *memory,
                                     cw_diagnostic *diagnostic);

/* All the variables, by index. It relies on the caller's cw_arena_guard(). */
cw_status cw_ptx_store_variables(cw_arena *arena, const cw_ptx_module *ptx,
                                 cw_stored_variable **result, cw_diagnostic *diagnostic);

typedef struct {
    const char *name;
    cw_variable_list parameters;       /* `place` is the offset in the parameter buffer */
    CW_ARRAY(cw_type) parameter_types; /* CW_VOID for a structure */
    uint32_t parameter_size;
    uint32_t max_threads;       /* from .maxntid; 0 if not given */
    uint32_t required_block[3]; /* from .reqntid; zeros if not given */
    unsigned architecture;      /* the PTX's target */
} cw_ptx_kernel;

/* The most threads that a block may have by the kernel's own word, or 0. */
static inline uint32_t cw_ptx_thread_limit(const cw_ptx_kernel *kernel)
{
    const uint32_t *required = kernel->required_block;
    return required[0] ? required[0] * required[1] * required[2] : kernel->max_threads;
}

size_t cw_ptx_kernel_count(const cw_ptx_module *module);
const cw_ptx_kernel *cw_ptx_kernel_at(const cw_ptx_module *module, size_t index);
const cw_ptx_kernel *cw_ptx_find_kernel(const cw_ptx_module *module, const char *name);
/* By the address that device code has for it. */
bool cw_ptx_find_kernel_at(const cw_ptx_module *module, uint64_t address, size_t *index);

/* Parses the kernel and all that it can call, and builds valid SSA form in the arena. */
cw_status cw_ptx_lower(const cw_ptx_module *module, const cw_ptx_kernel *kernel, cw_arena *arena,
                       cw_program **program, cw_diagnostic *diagnostic);
/* The same, but for a target with a matrix unit it uses the IR's matrix operations. */
cw_status cw_ptx_lower_for(const cw_ptx_module *module, const cw_ptx_kernel *kernel,
                           bool has_matrix_unit, cw_arena *arena, cw_program **program,
                           cw_diagnostic *diagnostic);

#endif
