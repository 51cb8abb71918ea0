/*
 * From source to programs and device code, by way of nvcc or clang, whose messages go to stderr.
 * Flags that make no sense give CW_INVALID_ARGUMENT, and a failed compilation gives
 * CW_COMPILER_FAILED.
 */
#ifndef CW_SOURCE_H
#define CW_SOURCE_H

#include "base/base.h"
#include "base/file.h"
#include "ptx/architectures.h"

/* nvcc 13 compiles for nothing older. */
enum { CW_OLDEST_ARCHITECTURE = 75 };

typedef CW_ARRAY(const char *) cw_words;

/* Looks in CUDA_HOME, in the checkout's .deps, on PATH and in /usr/local/cuda, in that order. */
cw_status cw_find_nvcc(char *path, cw_diagnostic *diagnostic);
/* The one that CROSSWARP_COMPILER names. By default, nvcc if it is there and clang if not. */
cw_status cw_find_compiler(char *path, bool *is_clang, cw_diagnostic *diagnostic);

#define CW_HOW_TO_GET_NVCC                                                                  \
    "install a CUDA 13 toolkit and set CUDA_HOME to it, or run './dev env' in Crosswarp's " \
    "checkout"

/* Whether the word after this nvcc flag is its value. */
bool cw_nvcc_flag_takes_value(const char *flag);

/* Does what nvcc would with these arguments, but always embeds PTX and links to libptxrt. */
cw_status cw_source_compile(cw_arena *arena, cw_words arguments, cw_diagnostic *diagnostic);

/* Gives the path of the program in the cache, and builds it first if any of its inputs changed. */
cw_status cw_source_build_cached(cw_arena *arena, const char *source, cw_words flags, char *program,
                                 cw_diagnostic *diagnostic);

/* This too goes through the cache. The caller releases `ptx`. */
cw_status cw_source_to_ptx(cw_arena *arena, const char *source, cw_words flags, cw_file *ptx,
                           cw_diagnostic *diagnostic);

/* Looks in HIP_PATH, ROCM_PATH, the checkout's .deps, /opt/rocm and /usr, in that order. */
cw_status cw_find_hip(char *root, char *bitcode, cw_diagnostic *diagnostic);
/* The flags are clang's. The caller releases `object`, which comes through the cache. */
cw_status cw_hip_to_code_object(cw_arena *arena, const char *source, const char *architecture,
                                bool fast_math, cw_words flags, cw_file *object,
                                cw_diagnostic *diagnostic);

#endif
