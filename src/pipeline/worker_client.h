/* The library's side of the compiler worker. */
#ifndef CW_PIPELINE_WORKER_CLIENT_H
#define CW_PIPELINE_WORKER_CLIENT_H

#include "base/file.h"

/* `path` holds PATH_MAX bytes. */
cw_status cw_find_worker(char *path, cw_diagnostic *diagnostic);

/* Compiles LLVM IR to a shared object, or to WebAssembly. Threads that call at once each get a
 * worker. */
cw_status cw_worker_compile(const char *text, size_t length, cw_file *shared_object,
                            cw_diagnostic *diagnostic);

#endif
