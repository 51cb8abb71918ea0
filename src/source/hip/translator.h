/* What the files of the HIP translator share. */
#ifndef CW_SOURCE_HIP_TRANSLATOR_H
#define CW_SOURCE_HIP_TRANSLATOR_H

#include <string.h>

#include "source/hip/hip.h"

typedef enum { CW_TOKEN_NAME, CW_TOKEN_LITERAL, CW_TOKEN_PUNCTUATION } cw_token_kind;

typedef struct {
    cw_token_kind kind;
    uint32_t offset;
    uint32_t length;
    bool starts_line; /* of those that are left when backslashes have joined them */
} cw_token;

/* Of bytes in a file. */
typedef struct {
    uint32_t begin;
    uint32_t end;
    const char *name;
} cw_span;

typedef CW_ARRAY(cw_span) cw_span_list;

typedef struct {
    const char *path; /* as it is shown to the user */
    const char *real_path;
    const char *name;            /* within the output; NULL if it is not translated */
    cw_file text;                /* in the arena; its data is NULL until it has been parsed */
    CW_ARRAY(cw_token) tokens;   /* without comments */
    bool *is_active;             /* by token: whether some compilation did not skip it */
    cw_span_list own_names;      /* where each of CUDA's names means a thing of the user's */
    cw_span_list host_functions; /* these two leave out those that are for both sides */
    cw_span_list device_functions;
} cw_source_file;

typedef struct {
    const char *counterpart; /* empty if there is none */
    bool is_type;
} cw_hip_name;

typedef struct {
    cw_arena *arena;
    const cw_hip_request *request;
    cw_hip_result *result;
    cw_map names;              /* of cw_hip_name */
    cw_map headers;            /* the same */
    cw_text type_declarations; /* for clang, which has no CUDA headers */
    cw_words flags;            /* clang's */
    cw_words include_folders;

    cw_map files; /* by real path */
    CW_ARRAY(cw_source_file *) outputs;
    CW_ARRAY(cw_source_file *) parsed;
    cw_map declared;       /* every name that the user declares anywhere */
    cw_map own_functions;  /* those of CUDA's names that the user defines as global functions */
    cw_map pasting_macros; /* the user's macros that use ## */
} cw_hip_translator;

static inline const char *cw_token_text(const cw_source_file *file, uint32_t index)
{
    return file->text.data + file->tokens.items[index].offset;
}

/* An index beyond either end has no token. */
static inline bool cw_token_is(const cw_source_file *file, uint32_t index, const char *text)
{
    return index < file->tokens.count && file->tokens.items[index].length == strlen(text) &&
           memcmp(cw_token_text(file, index), text, strlen(text)) == 0;
}

static inline bool cw_starts_directive(const cw_source_file *file, uint32_t index)
{
    return cw_token_is(file, index, "#") && file->tokens.items[index].starts_line;
}

/* The index after the line's last token. */
static inline uint32_t cw_end_of_line(const cw_source_file *file, uint32_t index)
{
    do {
        index++;
    } while (index < file->tokens.count && !file->tokens.items[index].starts_line);
    return index;
}

/* names.c */

cw_status cw_load_hip_names(cw_hip_translator *self, cw_diagnostic *diagnostic);
/* These two return NULL for what the tables do not have. */
const cw_hip_name *cw_find_hip_name(const cw_hip_translator *self, const char *name);
const cw_hip_name *cw_find_hip_header(const cw_hip_translator *self, const char *name);
/* The name with HIP's prefix, or NULL if it has none of CUDA's. */
const char *cw_with_hip_prefix(cw_arena *arena, const char *name);
bool cw_looks_like_cuda(const char *name);
/* Whether nvcc declares it in every file, so that a global declaration can only add to it. */
bool cw_is_always_declared(const char *name);

/* files.c */

/* Finds or adds the file. Returns NULL if it does not exist. */
cw_source_file *cw_source_file_at(cw_hip_translator *self, const char *path);
/* Gives the file a place in the output, unless it has one. */
void cw_add_output(cw_hip_translator *self, cw_source_file *file, const char *name);
/* With the suffix that HIP has for it. `path` is where the file is. */
const char *cw_hip_file_name(cw_arena *arena, const char *name, const char *path);
/* What to write for `name` in an #include, or NULL to keep it. It may set `problem` too. */
const char *cw_follow_include(cw_hip_translator *self, const cw_source_file *from, const char *name,
                              bool is_quoted, const char **problem);
/* How the file includes a support header, in quotes. */
const char *cw_support_include(cw_arena *arena, const cw_source_file *from, const char *header);

/* survey.c */

/* Parses the file, and notes what it learns of each of the user's files that it includes. */
cw_status cw_survey(cw_hip_translator *translator, cw_source_file *file, cw_diagnostic *diagnostic);

/* rewrite.c */

cw_text cw_rewrite_for_hip(cw_hip_translator *translator, const cw_source_file *file);

#endif
