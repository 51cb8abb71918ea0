/* Compiles many pairs at once and runs their kernels: CUDA on the vm, and C++ in this process. */
#ifndef CW_CORPUS_RUNNER_H
#define CW_CORPUS_RUNNER_H

#include "corpus/corpus.h"

/* An argument's bytes, or those of the array that it points to. */
typedef struct {
    void *data;
    size_t size;
    bool is_array;
} cw_buffer;

typedef CW_ARRAY(cw_buffer) cw_buffers;

typedef struct {
    cw_arena *arena;
    cw_py_device device;
    void *code;
} cw_runner;

cw_status cw_runner_open(cw_runner *runner, const cw_pair *pairs, uint32_t count,
                         cw_diagnostic *diagnostic);
/* It waits, and leaves the results in the buffers. */
cw_status cw_runner_launch(const cw_runner *runner, const char *symbol, cw_buffers arguments,
                           cw_diagnostic *diagnostic);
void cw_runner_close(cw_runner *runner);

#endif
