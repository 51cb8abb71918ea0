/*
 * Kernels as their author wrote them, from clang's unoptimised LLVM IR and its debug information.
 *
 * The result is for writing source, and cannot be run or validated. Each variable is a `frame` that
 * stands where it is declared, each address is an i64, a value may be a whole structure or array,
 * and a note on each value says what the IR cannot.
 */
#ifndef CW_SOURCE_IMPORT_H
#define CW_SOURCE_IMPORT_H

#include "ir/ir.h"
#include "source/source.h"

typedef enum {
    CW_KIND_VOID,
    CW_KIND_BOOL, /* only of a value, or of a variable whose address is not taken */
    CW_KIND_SIGNED,
    CW_KIND_UNSIGNED,
    CW_KIND_FLOAT,
    CW_KIND_POINTER,
    CW_KIND_ARRAY,
    CW_KIND_STRUCTURE,
    CW_KIND_OTHER, /* such as a union; the name says what */
} cw_kind;

/* Equal types are one object. */
typedef struct cw_source_type cw_source_type;

typedef struct {
    const char *name;
    uint64_t offset;
    const cw_source_type *type;
} cw_member;

struct cw_source_type {
    cw_kind kind;
    uint64_t size;
    uint32_t alignment;
    const cw_source_type *element; /* of a pointer or an array; `void` counts as a byte */
    uint64_t count;
    bool is_const; /* what a pointer points at is */
    const char *name;
    bool is_library;             /* from CUDA's or the system's headers */
    CW_ARRAY(cw_member) members; /* by offset */
};

/* What gives an address from the address that is its first source. */
typedef enum {
    CW_ROLE_NONE,
    CW_ROLE_MEMBER,
    CW_ROLE_ELEMENT, /* of an array, by the second source */
    CW_ROLE_STEP,    /* on by as many elements as the second source says */
    CW_ROLE_CAST,
} cw_role;

typedef struct {
    const char *symbol;
    const char *name;
    const cw_source_type *type;
    cw_space space;
    const char *contents; /* if they never change */
} cw_source_variable;

typedef struct cw_source_function cw_source_function;

typedef struct {
    const cw_source_type *type; /* a computed integer's sign is only a guess */
    cw_role role;
    const cw_member *member;
    const char *name;     /* of a frame; NULL for a temporary */
    const char *contents; /* of a constant structure or array; NULL for zeros */
    const cw_source_variable *variable;
    cw_source_function *callee;
    bool is_reference;   /* of a frame that holds one, or `this` */
    bool is_swapped;     /* the source has this comparison the other way round */
    bool cannot_wrap;    /* as signed arithmetic */
    bool is_lazy;        /* an `and`, `or` or `select` evaluates only the sources that it needs */
    bool is_conditional; /* it is part of such a source */
} cw_source_note;

struct cw_source_function {
    const char *name;  /* without its scope */
    const char *owner; /* the class of a method, or NULL */
    cw_location location;
    bool is_library;
    bool is_constructor;
    const cw_source_type *result;
    CW_ARRAY(const cw_source_type *) parameters;
    /* NULL for a routine of the target's. It starts by storing each argument in a frame. */
    cw_function *code;
    CW_ARRAY(cw_source_note *) notes;
    const cw_diagnostic *refusal; /* why it or a function that it calls cannot be used */
    void *own;                    /* for the target */
};

/* Whether the target has a routine for that library function or LLVM intrinsic. */
typedef bool cw_routine_test(const cw_source_function *function);

typedef struct {
    cw_arena *arena;
    cw_map types;
    CW_ARRAY(cw_source_function *) functions; /* those with code, each after all that it calls */
    cw_source_function **kernels;             /* for each symbol */
} cw_imported;

typedef struct {
    const char *source;
    cw_words flags; /* nvcc's */
    unsigned architecture;
    cw_words symbols; /* of the kernels */
    cw_routine_test *has_routine;
} cw_import_request;

/* Fails with CW_UNSUPPORTED if clang cannot read the file. A kernel may yet have a refusal. */
cw_status cw_import_source(cw_arena *arena, const cw_import_request *request, cw_imported *result,
                           cw_diagnostic *diagnostic);

/* For any kind that has no element or members. */
const cw_source_type *cw_scalar_type(cw_imported *imported, cw_kind kind, uint64_t size);
const cw_source_type *cw_pointer_type(cw_imported *imported, const cw_source_type *element,
                                      bool is_const);

static inline bool cw_is_integer_kind(cw_kind kind)
{
    return kind == CW_KIND_SIGNED || kind == CW_KIND_UNSIGNED;
}

static inline bool cw_is_aggregate(const cw_source_type *type)
{
    return type->kind == CW_KIND_ARRAY || type->kind == CW_KIND_STRUCTURE;
}

/* A value that a pass has added starts with one that is empty, and of no type. */
cw_source_note *cw_note_of(cw_source_function *function, const cw_value *value);

/* Adds a value of that type. */
cw_value *cw_build_typed(cw_source_function *function, cw_builder *builder, cw_op op,
                         const cw_source_type *type, uint32_t count, cw_value *const *sources);

#endif
