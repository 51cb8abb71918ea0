/* Understands as much of nvcc's command line as it takes to redirect a build to Crosswarp. */
#ifndef CW_SOURCE_ARGUMENTS_H
#define CW_SOURCE_ARGUMENTS_H

#include "source/source.h"

typedef struct {
    cw_words words;            /* all that we pass on, in order */
    CW_ARRAY(uint32_t) inputs; /* which of the words are input files */
    const char *output;        /* NULL if nvcc is to choose */
    const char *architecture;  /* the one flag that replaces all the user's choices of one */
} cw_nvcc_arguments;

/* Leaves out the flags that choose NVIDIA's runtime or an architecture. */
cw_status cw_nvcc_parse(cw_arena *arena, cw_words given, cw_nvcc_arguments *arguments,
                        cw_diagnostic *diagnostic);

/* The form with one dash. */
const char *cw_nvcc_short_name(const char *flag);

#endif
