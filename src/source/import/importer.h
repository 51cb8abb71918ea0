/* What the importer's files share. */
#ifndef CW_SOURCE_IMPORTER_H
#define CW_SOURCE_IMPORTER_H

#include "source/import/import.h"
#include "source/import/llvm.h"

typedef struct {
    cw_arena *arena;
    const cw_import_request *request;
    cw_imported *result;
    cw_libllvm llvm;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    const char *toolkit;
    cw_program *program;
    CW_ARRAY(const cw_source_function *) open; /* those being imported, callers first */
    cw_map known; /* for each of LLVM's types, debug nodes, variables and functions, our own */
} cw_importer;

/* One function that is being imported. */
typedef struct {
    cw_importer *file;
    cw_source_function *function;
    cw_builder builder;
    cw_map known;        /* for each of LLVM's values and blocks, our own */
    cw_map declarations; /* the debug node of each variable, by its address */
} cw_body;

static inline void *cw_recall(const cw_map *map, const void *key)
{
    return cw_map_get(map, (const void *)&key, sizeof key);
}

static inline void cw_remember(cw_map *map, const void *key, const void *value)
{
    *cw_map_slot(map, (const void *)&key, sizeof key) = (void *)value;
}

static inline const cw_source_type *cw_type_of(const cw_body *self, const cw_value *value)
{
    return cw_note_of(self->function, value)->type;
}

/* clang.c */

/* The caller releases `bitcode`. */
cw_status cw_run_clang(cw_importer *self, cw_file *bitcode, cw_diagnostic *diagnostic);

/* debug_types.c */

/* Where the fields of debug nodes lie. LLVM's C interface has names for few of them. */
enum {
    CW_FIELD_FILE = 0,
    CW_FIELD_SCOPE = 1,
    CW_FIELD_NAME = 2,
    CW_FIELD_BASE = 3, /* also a subroutine type's list */
    CW_FIELD_MEMBERS = 4,
    CW_FIELD_SIGNATURE = 4,
    CW_FIELD_VARIABLE_NAME = 1,
    CW_FIELD_VARIABLE_TYPE = 3,
    CW_FIELD_UNIT_CASTS = 5,
};

/* "" if there is none. */
const char *cw_debug_text(const cw_importer *self, LLVMValueRef node, unsigned field);
bool cw_is_in_library(const cw_importer *self, LLVMValueRef node);
bool cw_declares_reference(const cw_importer *self, LLVMValueRef variable);
/* NULL is `void`. */
const cw_source_type *cw_read_debug_type(cw_importer *self, LLVMValueRef node);
/* Reads the class that a function belongs to, and gives its name, or NULL. */
const char *cw_read_owner(cw_importer *self, LLVMValueRef subprogram);

/* types.c */

const cw_source_type *cw_array_type(cw_imported *imported, const cw_source_type *element,
                                    uint64_t count);
const cw_source_type *cw_other_type(cw_arena *arena, const char *what);
/* Memory may hold any bits, so a `bool` there is a byte. */
const cw_source_type *cw_stored_type(cw_imported *imported, const cw_source_type *type);
/* Notes that the two are one type, and so are their parts. */
void cw_pair_types(cw_importer *self, LLVMTypeRef own, const cw_source_type *type);
bool cw_types_agree(const cw_importer *self, LLVMTypeRef own, const cw_source_type *type);
/* The best that LLVM's type alone can tell. */
const cw_source_type *cw_guess_type(cw_importer *self, LLVMTypeRef own);

/* constants.c */

cw_value *cw_import_constant(cw_body *self, LLVMValueRef constant);
cw_value *cw_import_variable(cw_body *self, LLVMValueRef global);
cw_value *cw_typed_constant(cw_body *self, const cw_source_type *type, uint64_t bits);

/* addresses.c */

/* Its frame stands at the declaration or the first use, whichever comes first. */
cw_value *cw_import_frame(cw_body *self, LLVMValueRef address);
cw_value *cw_import_offsets(cw_body *self, LLVMValueRef offsets);
/* The same address, as that of the first part with this type, or else by a cast. */
cw_value *cw_point_at(cw_body *self, cw_value *address, const cw_source_type *type);
cw_value *cw_point_at_own(cw_body *self, cw_value *address, LLVMTypeRef own);
/* Makes a pointer suit a place of that type. Any other value stays as it is. */
cw_value *cw_fit(cw_body *self, cw_value *value, const cw_source_type *type);
cw_value *cw_load_whole(cw_body *self, cw_value *address);
cw_value *cw_store_whole(cw_body *self, cw_value *address, cw_value *value);
/* memcpy, or with `is_fill` memset. */
cw_value *cw_import_copy(cw_body *self, LLVMValueRef call, bool is_fill);

/* instructions.c */

/* Refuses the function. The value only lets the caller finish its instruction. */
cw_value *cw_refuse_import(cw_body *self, const char *what);
cw_value *cw_import_operand(cw_body *self, LLVMValueRef user, unsigned index);
cw_value *cw_import_value(cw_body *self, LLVMValueRef value);
cw_value *cw_add_typed(cw_body *self, cw_op op, const cw_source_type *type, cw_value *first,
                       cw_value *second);
/* Any but a terminator. */
void cw_import_instruction(cw_body *self, LLVMValueRef instruction);

/* blocks.c */

void cw_import_blocks(cw_body *self, LLVMValueRef function);

/* functions.c */

const char *cw_llvm_name(const cw_importer *self, LLVMValueRef value);
cw_location cw_llvm_location(const cw_importer *self, LLVMValueRef value);
cw_value *cw_import_call(cw_body *self, LLVMValueRef call);
cw_source_function *cw_import_function(cw_importer *self, LLVMValueRef own);

#endif
