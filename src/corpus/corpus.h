/*
 * Datasets of Python kernels paired with their code. docs/corpus.md defines the format.
 * Everything here is arena memory, and wants a guard.
 */
#ifndef CW_CORPUS_H
#define CW_CORPUS_H

#include "base/walk.h"
#include "python/python.h"

enum { CW_CORPUS_FORMAT_VERSION = 1 };

typedef enum {
    CW_CATEGORY_ARITHMETIC,
    CW_CATEGORY_MATH,
    CW_CATEGORY_VECTOR,
    CW_CATEGORY_MATRIX,
    CW_CATEGORY_CONTROL_FLOW,
    CW_CATEGORY_ATOMIC,
    CW_CATEGORY_COUNT
} cw_category;

extern const char *const cw_category_names[CW_CATEGORY_COUNT];

/* The source of one kernel, which depends on nothing but these three. */
cw_text cw_corpus_generate(cw_arena *arena, uint64_t seed, uint64_t index, cw_category category);

/* What a corpus holds. */
typedef struct {
    const char *folder;
    uint64_t count;
    uint64_t seed;
    CW_ARRAY(cw_category) categories; /* which take turns */
    cw_py_module *given;              /* a user's kernels, in the place of generated ones */
    cw_py_device device;
    bool is_jsonl;
    bool verifies;
    bool uses_warp;
} cw_corpus;

typedef struct {
    uint64_t index;
    const char *category;
    cw_text source;
    cw_py_module *module;
    cw_py_routine *kernel;
    cw_text forward;
    cw_text backward; /* empty if a user's kernel has no derivative */
} cw_pair;

/* It leaves the code out if Warp is to write that. */
cw_status cw_pair_make(cw_arena *arena, const cw_corpus *corpus, uint64_t index, cw_pair *pair,
                       cw_diagnostic *diagnostic);
/* Adds one line of JSON. */
void cw_pair_write(cw_text *out, const cw_corpus *corpus, const cw_pair *pair);

/* Compiles and runs the pairs' code. It fails at the first that disagrees with its Python. */
cw_status cw_pairs_verify(cw_arena *arena, cw_py_device device, const cw_pair *pairs,
                          uint32_t count, cw_diagnostic *diagnostic);
/* Fills in the code that Warp emits. */
cw_status cw_pairs_ask_warp(cw_arena *arena, cw_py_device device, cw_pair *pairs, uint32_t count,
                            cw_diagnostic *diagnostic);

/* A corpus is made in parts, which are ranges of indices, in any order and by any process. */
uint32_t cw_corpus_part_count(const cw_corpus *corpus);
/* Where that part starts. It accepts the one past the last. */
uint64_t cw_corpus_part_start(const cw_corpus *corpus, uint32_t part);
/* Makes the folder, or checks that what it holds is the start of this corpus. */
cw_status cw_corpus_prepare(cw_arena *arena, const cw_corpus *corpus, cw_diagnostic *diagnostic);
/* Writes those of the part's files that are missing, and counts their pairs. */
cw_status cw_corpus_write_part(cw_arena *arena, const cw_corpus *corpus, uint32_t part,
                               uint64_t *written, cw_diagnostic *diagnostic);

#endif
