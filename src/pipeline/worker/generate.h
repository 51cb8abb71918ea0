/* LLVM IR to a shared object for this machine. */
#ifndef CW_PIPELINE_WORKER_GENERATE_H
#define CW_PIPELINE_WORKER_GENERATE_H

#include "base/file.h"

void cw_start_llvm(void);

/* `text` is NUL-terminated. */
cw_status cw_generate(const char *text, size_t length, cw_file *shared_object,
                      cw_diagnostic *diagnostic);

#endif
