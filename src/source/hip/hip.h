/* From CUDA source to HIP source. Only tokens change, so the layout and the comments stay. */
#ifndef CW_SOURCE_HIP_H
#define CW_SOURCE_HIP_H

#include "base/base.h"
#include "base/walk.h"
#include "source/source.h"

#define CW_SUPPORT_FOLDER "crosswarp_hip"

typedef struct {
    const char *folder; /* the output has its layout */
    cw_paths names;     /* of the files in it to translate; the headers that they include follow */
    cw_words flags;     /* nvcc's; those that affect the preprocessor are used */
    unsigned architecture;
    /* Gets each thing that cannot be translated. It is no error in code that is switched off. */
    void (*report)(const cw_diagnostic *diagnostic, bool is_error);
} cw_hip_request;

typedef struct {
    const char *input; /* NULL for a support header */
    const char *name;  /* within the output's folder */
    cw_text text;
} cw_hip_output;

typedef struct {
    CW_ARRAY(cw_hip_output) files; /* those of the request come first */
    uint32_t error_count;
} cw_hip_result;

/* It relies on the caller's cw_arena_guard(). */
cw_status cw_translate_source_to_hip(cw_arena *arena, const cw_hip_request *request,
                                     cw_hip_result *result, cw_diagnostic *diagnostic);

#endif
