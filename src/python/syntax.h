/* The typed tree of a kernel. Expressions may be shared; a statement lies in one block. */
#ifndef CW_PYTHON_SYNTAX_H
#define CW_PYTHON_SYNTAX_H

#include "base/base.h"

enum {
    CW_PY_MAX_DIMENSIONS = 4,
    CW_PY_MAX_SIZE = 4, /* of a vector, or of a matrix's side */
    CW_PY_MAX_NUMBERS = CW_PY_MAX_SIZE * CW_PY_MAX_SIZE,
    CW_PY_MAX_PARAMETERS = 64,
};

typedef enum { CW_PY_NOTHING, CW_PY_BOOL, CW_PY_INT, CW_PY_FLOAT, CW_PY_DOUBLE } cw_py_scalar;

typedef struct {
    uint8_t scalar;
    uint8_t rank;       /* 1 for a vector, 2 for a square matrix */
    uint8_t size;       /* of those */
    uint8_t dimensions; /* if it is an array of the above */
} cw_py_type;

#define CW_PY_TYPE(name) ((cw_py_type){.scalar = CW_PY_##name})

typedef struct cw_py_variable cw_py_variable;
typedef struct cw_py_expression cw_py_expression;
typedef struct cw_py_statement cw_py_statement;
typedef struct cw_py_routine cw_py_routine;

struct cw_py_variable {
    const char *name;
    cw_py_type type;
    uint32_t id;          /* within its routine */
    uint32_t writes;      /* how many statements change it */
    uint32_t tape_length; /* of an array that is a local */
    bool is_reference;    /* a parameter through which a function's adjoint gives a result */

    /* Of an array. */
    bool is_read;
    bool has_shape;   /* its extents are passed with it */
    bool is_shared;   /* a thread may reach other elements than its own */
    bool is_extremum; /* the target of an atomic minimum or maximum */
    bool is_stored;   /* the target of any other change */
    bool is_restored; /* the kernel changes it, and the adjoint reads what it held before */

    /* For differentiation, which gives each value of a variable a version of its own. */
    cw_py_variable *original; /* itself, unless it is a version or an adjoint */
    cw_py_variable *version;  /* the current one */
    cw_py_variable *adjoint;
    bool is_varied;          /* it depends on something that has a gradient */
    bool is_useful;          /* and something that has a gradient depends on it */
    bool is_lost;            /* a version that only the forward kernel had */
    bool is_copy;            /* a version that starts as the one before it */
    cw_py_variable *same_as; /* another, whose storage it uses */
    uint32_t mark;

    /* For the emitter. */
    const char *spelling;
    const char *extent_spellings[CW_PY_MAX_DIMENSIONS];
};

typedef enum {
    CW_PY_LITERAL,
    CW_PY_VARIABLE,
    CW_PY_THREAD,    /* its index along `axis` */
    CW_PY_EXTENT,    /* of `variable` along `axis` */
    CW_PY_ELEMENT,   /* of `variable`, with the operands as indices */
    CW_PY_COMPONENT, /* of the first operand, at the second */
    CW_PY_CONSTRUCT, /* a vector or a matrix, from all its numbers */
    CW_PY_CONVERT,
    CW_PY_CHOICE, /* evaluates the second or the third operand, as the first says */
    CW_PY_BUILTIN,
    CW_PY_CALL,
} cw_py_expression_kind;

struct cw_py_expression {
    cw_py_expression_kind kind;
    cw_py_type type;
    uint32_t line;
    uint32_t column;
    uint32_t weight; /* how many nodes it has when written out */
    uint16_t depth;
    uint8_t axis;
    uint8_t count;
    bool is_weak; /* a float literal, which takes the precision of what it meets */
    union {
        struct {
            double number;      /* of every component */
            const char *digits; /* as the source had them, if C++ reads them alike */
        };
        cw_py_variable *variable;
        const struct cw_py_builtin *builtin;
        cw_py_routine *function;
    };

    /* For differentiation. */
    bool is_varied;
    bool is_gradient;
    uint32_t uses;
    cw_py_variable *holder;

    cw_py_expression *operands[];
};

typedef struct {
    cw_py_statement *first;
    cw_py_statement *last;
} cw_py_block;

typedef enum {
    CW_PY_DECLARE, /* with zeros, if there is no value */
    CW_PY_ASSIGN,
    CW_PY_ACCUMULATE, /* atomic, if the target is in a shared array */
    CW_PY_EVALUATE,
    CW_PY_IF,
    CW_PY_FOR, /* declares `variable`, which goes from `value` by `step` while `condition` holds */
    CW_PY_WHILE,
    CW_PY_BREAK,
    CW_PY_CONTINUE,
    CW_PY_RETURN,
} cw_py_statement_kind;

struct cw_py_statement {
    cw_py_statement_kind kind;
    cw_py_statement *previous;
    cw_py_statement *next;
    cw_py_variable *variable;
    cw_py_expression *target;
    cw_py_expression *value;
    cw_py_expression *condition;
    cw_py_expression *step;
    cw_py_block body;
    cw_py_block otherwise;
    uint64_t *live; /* for the removal of dead code */
};

struct cw_py_routine {
    const char *name;
    const char *summary; /* the first line of its docstring, or NULL */
    uint32_t line;
    uint32_t first_line; /* of a kernel's decorators */
    uint32_t last_line;
    uint32_t number; /* of a function, within its module */
    bool is_kernel;
    CW_ARRAY(cw_py_variable *) parameters;
    cw_py_type result;
    uint32_t dimensions; /* of a kernel's launch */
    cw_py_variable *indices[CW_PY_MAX_DIMENSIONS];
    uint32_t variable_count;
    uint32_t depth; /* of its deepest expression, with the blocks around it */
    bool has_jumps;
    bool returns_from_loop;
    bool has_extremum;
    cw_py_block body;
    cw_py_block straight_body; /* the same without jumps; a return only gives the result */
    cw_py_routine *adjoint;
    const cw_py_routine *primal; /* of an adjoint */
};

typedef struct {
    cw_arena *arena;
    const char *file;
    const char *source;
    size_t size;
    CW_ARRAY(cw_py_routine *) kernels;
    CW_ARRAY(cw_py_routine *) functions; /* each after those that it calls */
} cw_py_module;

/* Types */

static inline bool cw_py_same_type(cw_py_type one, cw_py_type other)
{
    return memcmp(&one, &other, sizeof one) == 0;
}

static inline bool cw_py_is_real(cw_py_type type)
{
    return type.scalar >= CW_PY_FLOAT;
}

/* In one element. */
static inline unsigned cw_py_number_count(cw_py_type type)
{
    return type.rank == 0 ? 1 : type.rank == 1 ? type.size : type.size * type.size;
}

cw_py_type cw_py_component_type(cw_py_type type);
/* As Warp names it. */
const char *cw_py_type_name(cw_arena *arena, cw_py_type type);

/* Construction. None of these checks types. */

cw_py_variable *cw_py_new_variable(cw_arena *arena, cw_py_routine *routine, const char *name,
                                   cw_py_type type);
cw_py_expression *cw_py_node(cw_arena *arena, cw_py_expression_kind kind, cw_py_type type,
                             unsigned count, cw_py_expression *const *operands);
/* The same node with other operands, and nothing that a pass has noted in it. */
cw_py_expression *cw_py_rebuild(cw_arena *arena, const cw_py_expression *model,
                                cw_py_expression *const *operands);
cw_py_expression *cw_py_literal(cw_arena *arena, cw_py_type type, double number);
cw_py_expression *cw_py_reference(cw_arena *arena, cw_py_variable *variable);
cw_py_expression *cw_py_element(cw_arena *arena, cw_py_variable *array,
                                cw_py_expression *const *indices);
cw_py_expression *cw_py_component(cw_arena *arena, cw_py_expression *whole,
                                  cw_py_expression *index);

/* Puts it before `next`, or last if that is NULL. */
cw_py_statement *cw_py_insert(cw_arena *arena, cw_py_block *block, cw_py_statement *next,
                              const cw_py_statement *model);
#define CW_PY_APPEND(arena, block, ...) \
    cw_py_insert(arena, block, NULL, &(cw_py_statement){.kind = __VA_ARGS__})
void cw_py_remove(cw_py_block *block, cw_py_statement *statement);
#define CW_PY_EACH(statement, block) \
    for (cw_py_statement *statement = (block).first; statement; (statement) = (statement)->next)

/* Queries */

/* The variable that holds a place: a variable, an element, or a component of one. Else NULL. */
cw_py_variable *cw_py_root(const cw_py_expression *place);
bool cw_py_mentions(const cw_py_expression *expression, const cw_py_variable *variable);
/* Whether the block holds a statement of that kind. `in_loops` includes its loops' bodies. */
bool cw_py_contains(cw_py_block block, cw_py_statement_kind kind, bool in_loops);
/* The variable or array that a statement itself changes, or NULL. An atomic function's is apart. */
cw_py_variable *cw_py_changed(const cw_py_statement *statement);
bool cw_py_always_jumps(cw_py_block block);

static inline bool cw_py_is_loop(const cw_py_statement *statement)
{
    return statement->kind == CW_PY_FOR || statement->kind == CW_PY_WHILE;
}

/* Any of them may be NULL. */
#define CW_PY_PARTS(statement) \
    {(statement)->target, (statement)->value, (statement)->condition, (statement)->step}

static inline bool cw_py_is_zero(const cw_py_expression *expression)
{
    return expression->kind == CW_PY_LITERAL && expression->number == 0;
}

static inline bool cw_py_has_variable(const cw_py_expression *expression)
{
    return expression->kind == CW_PY_VARIABLE || expression->kind == CW_PY_ELEMENT;
}

#endif
