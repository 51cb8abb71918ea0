/* What kernels print. As on a GPU, it reaches stdout when the program next waits for them. */
#ifndef CW_RUNTIME_OUTPUT_H
#define CW_RUNTIME_OUTPUT_H

#include <stddef.h>

/* The text stays in one piece. */
void cw_output_write(const char *text, size_t length);
void cw_output_flush(void);

#endif
