/* The last error, and the names and descriptions of errors. */
#include "api/cudart/cudart.h"

typedef struct {
    const char *name;
    const char *text;
} error_words;

/* A switch, so that the compiler checks that no code is left out. */
static error_words words_for(cudaError_t error)
{
    switch (error) {
#define ERROR(code, text) \
    case code: return (error_words){#code, text};
#include "api/cudart/errors.def"
#undef ERROR
    }
    return (error_words){"unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error)
{
    return words_for(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return words_for(error).text;
}

cudaError_t cudaGetLastError(void)
{
    return (cudaError_t)cw_last_error(true);
}

cudaError_t cudaPeekAtLastError(void)
{
    return (cudaError_t)cw_last_error(false);
}
